/* SPDX-License-Identifier: MIT */
/*
 * The depot: a cache's stack of free, constructed cells, by which they pass from the threads that
 * free to those that allocate. Every function needs the cache's lock.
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

/* Takes @n cells from the top. They can be read until the lock is dropped, or a push. */
static inline void *const *il_depot_pop(struct il_cache *cache, size_t n)
{
	struct il_depot *const depot = &cache->depot;

	il_assert_locked(&cache->lock);
	depot->count -= n;
	il_park("depot-pop");
	depot->idle = il_size_min_(depot->idle, depot->count);
	return depot->cells + depot->count;
}

/* These may drop the lock, to call malloc() or free(). Without memory the depot stays as it is. */

/* Makes room for @room cells in all, as far as the cache's bound allows. */
void il_depot_widen(struct il_cache *cache, size_t room);

/* Records that @n cells came from the slabs. If it has turned cells away, it now grows. */
void il_depot_note_miss(struct il_cache *cache, size_t n);

/* Gives up an array that has become far too large. */
void il_depot_trim(struct il_cache *cache);

#endif
