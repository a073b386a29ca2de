/* SPDX-License-Identifier: MIT */
/*
 * The depot is a cache's stack of free, constructed cells. Cells pass through it from the threads
 * that free to the threads that allocate. Every function but il_depot_plan() needs cache->lock.
 */
#ifndef IL_LIB_SLAB_DEPOT_H_
#define IL_LIB_SLAB_DEPOT_H_

#include "../internal.h"

#include <string.h>

/* Chooses the bound on a new cache's depot. */
void il_depot_plan(struct il_cache *cache);

static inline size_t il_depot_vacancies(const struct il_cache *cache)
{
	return il_less(cache->depot.room, cache->depot.count);
}

static inline void il_depot_push(struct il_cache *cache, size_t n, void *const *cells)
{
	struct il_depot *const depot = &cache->depot;

	il_assert_locked(&cache->lock);
	memcpy(depot->cells + depot->count, cells, n * sizeof(*cells));
	il_fork_order();
	depot->count += n;
}

/* Takes @n cells from the top. The result is valid until the next push or unlock. */
static inline void *const *il_depot_pop(struct il_cache *cache, size_t n)
{
	struct il_depot *const depot = &cache->depot;

	il_assert_locked(&cache->lock);
	depot->count -= n;
	il_park("depot-pop");
	depot->idle = il_size_min_(depot->idle, depot->count);
	return depot->cells + depot->count;
}

/*
 * The rest may drop cache->lock, to get or free an array. If there is no memory, the depot stays
 * as it is.
 */

/* Lets the depot hold @room cells in all, as far as cache->max_depot allows. */
void il_depot_widen(struct il_cache *cache, size_t room);

/*
 * Records that @n cells had to come from the slabs. If the depot has earlier sent cells there for
 * lack of room, it was too small, and it now grows by up to @n.
 */
void il_depot_note_miss(struct il_cache *cache, size_t n);

/* Shrinks the array if the depot needs no more than a quarter of it. */
void il_depot_trim(struct il_cache *cache);

#endif
