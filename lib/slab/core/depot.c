// SPDX-License-Identifier: MIT
#include "depot.h"

#include "slabs.h"

#include <stdlib.h>

/*
 * So many depots' worth of frees, with no allocation between, mean that the load is falling. What
 * the depot kept would then only pin its slabs, and scatter the objects of the next rise.
 */
#define DEPOT_FLOOD 4U

static struct il_magazine *depot_pop(struct il_list *list, size_t *count)
{
	struct il_magazine *const magazine = il_list_first_entry(list, struct il_magazine, link);

	if (magazine) {
		il_list_del(&magazine->link);
		--*count;
	}
	return magazine;
}

struct il_magazine *il_depot_get_full(struct il_cache *cache)
{
	struct il_depot *const depot = &cache->depot;
	struct il_magazine *const magazine = depot_pop(&depot->full, &depot->nr_full);

	depot->nr_idle = il_size_min_(depot->nr_idle, depot->nr_full);
	depot->nr_spilled = 0;
	return magazine;
}

struct il_magazine *il_depot_get_empty(struct il_cache *cache)
{
	return depot_pop(&cache->depot.empty, &cache->depot.nr_empty);
}

bool il_depot_has_room(const struct il_cache *cache, const struct il_magazine *magazine)
{
	const struct il_depot *const depot = &cache->depot;

	if (!magazine->count)
		return depot->nr_empty < cache->max_depot;
	return depot->nr_full < cache->max_depot &&
	       depot->nr_spilled < DEPOT_FLOOD * cache->max_depot;
}

bool il_depot_note_spill(struct il_cache *cache)
{
	const size_t flood = DEPOT_FLOOD * cache->max_depot;

	return cache->depot.nr_spilled < flood && ++cache->depot.nr_spilled == flood;
}

bool il_depot_overflows(const struct il_cache *cache)
{
	return il_size_max_(cache->depot.nr_full, cache->depot.nr_empty) > cache->max_depot;
}

void il_depot_put(struct il_cache *cache, struct il_magazine *magazine)
{
	struct il_depot *const depot = &cache->depot;

	if (magazine->count) {
		il_list_add(&magazine->link, &depot->full);
		depot->nr_full++;
	} else {
		il_list_add(&magazine->link, &depot->empty);
		depot->nr_empty++;
	}
}

static void depot_keep_newest(struct il_list *list, size_t *count, size_t keep,
			      struct il_list *rest)
{
	for (; *count > keep; --*count)
		il_list_move(&il_list_last_entry(list, struct il_magazine, link)->link, rest);
}

void il_depot_drain(struct il_cache *cache, enum il_drain what)
{
	struct il_depot *const depot = &cache->depot;
	struct il_list drained = IL_LIST_INIT;
	struct il_magazine *magazine, *next;
	size_t keep = what == IL_DRAIN_ALL ? 0 : cache->max_depot;

	il_cache_lock(cache);
	if (what == IL_DRAIN_IDLE)
		keep = il_size_min_(keep, depot->nr_full - depot->nr_idle);

	/* The idle ones are the oldest, so they are the first to go. */
	depot->nr_idle -=
		il_size_min_(depot->nr_idle, depot->nr_full - il_size_min_(keep, depot->nr_full));
	depot_keep_newest(&depot->full, &depot->nr_full, keep, &drained);
	depot_keep_newest(&depot->empty, &depot->nr_empty, keep, &drained);
	il_cache_unlock(cache);

	il_list_for_each_entry_safe(magazine, next, &drained, link) {
		il_slabs_put(cache, magazine->count, magazine->cells, what == IL_DRAIN_IDLE);
		free(magazine);
	}
}

void il_depot_start_interval(struct il_cache *cache)
{
	il_cache_lock(cache);
	cache->depot.nr_idle = cache->depot.nr_full;
	il_cache_unlock(cache);
}
