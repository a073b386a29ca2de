// SPDX-License-Identifier: MIT
/* Growing and shrinking the depot and its array. depot.h has the push and the pop. */
#include "depot.h"

#include "../os/meta.h"
#include "slabs.h"

/* Bounds on a depot whose cells are cheap to make again. */
#define DEPOT_MAX_BYTES ((size_t)4 << 20)
#define DEPOT_MAX_CELLS 65536U

void il_depot_plan(struct il_cache *cache)
{
	if (cache->ctor || cache->dtor || il_slabs_are_huge(cache))
		cache->max_depot = SIZE_MAX;
	else
		cache->max_depot = il_size_min_(DEPOT_MAX_BYTES / cache->stride, DEPOT_MAX_CELLS);
}

/* Gives the depot an array of @capacity cells, if it can. Drops cache->lock meanwhile. */
static void depot_resize(struct il_cache *cache, size_t capacity)
{
	struct il_depot *const depot = &cache->depot;
	const size_t old_capacity = depot->capacity;

	il_unlock(&cache->lock);

	void **array = capacity ? il_meta_alloc(capacity * sizeof(void *)) : NULL;

	il_lock(&cache->lock);

	/* Another thread may have resized the depot meanwhile, or filled it. */
	if ((array || !capacity) && depot->capacity == old_capacity && depot->count <= capacity) {
		void **const old = depot->cells;

		if (array && old)
			memcpy(array, old, depot->count * sizeof(*array));

		/* The child of a fork() must never see more room or capacity than the array has. */
		depot->room = il_size_min_(depot->room, capacity);
		depot->capacity = il_size_min_(old_capacity, capacity);
		il_fork_order();
		depot->cells = array;
		il_fork_order();
		depot->capacity = capacity;
		array = old;
	}
	il_unlock(&cache->lock);
	il_meta_free(array);
	il_lock(&cache->lock);
}

void il_depot_widen(struct il_cache *cache, size_t room)
{
	struct il_depot *const depot = &cache->depot;

	il_assert_locked(&cache->lock);
	room = il_size_min_(room, cache->max_depot);
	if (room > depot->capacity)
		depot_resize(cache, il_clamp(2 * depot->capacity, room, cache->max_depot));
	depot->room = il_clamp(room, depot->room, depot->capacity);
}

void il_depot_note_miss(struct il_cache *cache, size_t n)
{
	struct il_depot *const depot = &cache->depot;
	const size_t regretted = il_size_min_(n, depot->regret);

	il_assert_locked(&cache->lock);
	if (!regretted)
		return;
	depot->regret -= regretted;
	il_depot_widen(cache, depot->room + regretted);
}

void il_depot_trim(struct il_cache *cache)
{
	struct il_depot *const depot = &cache->depot;
	const size_t needed = il_size_max_(depot->room, depot->count);

	il_assert_locked(&cache->lock);
	if (depot->capacity && needed <= depot->capacity / 4)
		depot_resize(cache, needed);
}
