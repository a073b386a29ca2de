// SPDX-License-Identifier: MIT
/*
 * The operations of the checked mode, which checked.h describes. Most calls on such a cache never
 * get here: alloc_short() and free_short() handle the state bytes themselves.
 */
#include "checked.h"

#include "../core/cells.h"
#include "guest.h"
#include "misuse.h"
#include "modes.h"

/*
 * An empty magazine is stocked with half its rounds. With this min_rounds, each thread therefore
 * starts with a whole cache line of state bytes, and threads seldom write to the same line.
 */
void il_checked_plan(struct il_cache *cache)
{
	cache->side_bytes = 1;
	cache->min_rounds = 2 * (size_t)IL_CACHE_LINE;
	cache->watch |= IL_WATCH_STATES;
}

static int checked_get(struct il_cache *cache, size_t n, void **objects, struct il_request request)
{
	const int err = il_cells_get(cache, n, objects);

	(void)request;
	for (size_t i = 0; !err && i < n; i++)
		il_checked_open(cache, objects[i]);
	return err;
}

static bool checked_claim(const struct il_cache *cache, const void *object)
{
	const struct il_place place = il_place_of(cache, object);

	return place.slab && il_checked_claim(il_checked_state(place));
}

static void checked_put(struct il_cache *cache, size_t n, void *const *objects)
{
	for (size_t first = 0, end = 0; first < n; first = ++end) {
		while (end < n && checked_claim(cache, objects[end]))
			end++;
		if (end > first)
			il_cells_put(cache, end - first, objects + first);
		if (end < n)
			il_misuse_free(cache, objects[end]);
	}
}

static size_t checked_size_of(const struct il_cache *cache, const void *object)
{
	const struct il_place place = il_place_of(cache, object);

	return place.slab && il_read(*il_checked_state(place)) ? cache->size : 0;
}

const struct il_cache_ops il_checked_ops = {
	.name = "checked",
	.get = checked_get,
	.put = checked_put,
	.size_of = checked_size_of,
	.reject = il_misuse_cell,
	.dismiss = il_guest_dismiss,
};
