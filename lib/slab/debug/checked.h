/* SPDX-License-Identifier: MIT */
/*
 * IL_CACHE_CHECK_FREE alone: a byte beside the slab for each cell, which says whether it is live.
 * No lock is needed. The byte is away from the object, where no stray write reaches it.
 */
#ifndef IL_LIB_SLAB_CHECKED_H_
#define IL_LIB_SLAB_CHECKED_H_

#include "../core/slabs.h"

/* Gives a new cache its state bytes. */
void il_checked_plan(struct il_cache *cache);

static inline char *il_checked_state(struct il_place place)
{
	return &place.slab->side[place.index];
}

static inline void il_checked_set(struct il_place place, bool live)
{
	il_write(*il_checked_state(place), live);
}

/* @cell must be one of the cache's. A slab that was not carved has no other. */
static IL_INLINE_ void il_checked_open(const struct il_cache *cache, const void *cell)
{
	struct il_slab *const slab = il_map_find_near(&cache->home, cell);

	if (il_unlikely_(il_read(slab->cells) == 1))
		il_write(slab->side[0], true);
	else
		il_write(slab->side[il_cell_index(cache->divisor, cell,
						  il_carved_base(cache, cell))],
			 true);
}

/* Ends an object's life; of two racing calls one does. False if it had none. */
static inline bool il_checked_claim(char *state)
{
	char live = true;

	return __atomic_compare_exchange_n(state, &live, false, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED);
}

#endif
