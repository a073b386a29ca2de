/* SPDX-License-Identifier: MIT */
/*
 * Moving free cells down: from a magazine to the depot, and from either through the destructor to
 * the slabs. Every function needs the cache's lock, and may drop it.
 */
#ifndef IL_LIB_SLAB_SPILL_H_
#define IL_LIB_SLAB_SPILL_H_

#include "magazine.h"
#include "slabs.h"

/* Have so many cells gone to the slabs, with no allocation between, that the load is falling? */
static inline bool il_spill_is_flood(const struct il_cache *cache,
				     const struct il_magazine *magazine)
{
	return cache->max_depot != SIZE_MAX &&
	       cache->depot.overflow >
		       cache->depot.room + magazine->rounds + 4 * cache->base_rounds;
}

/*
 * Makes some room in the caller's magazine, which it has entered, and which is not empty. With
 * @past_depot, the cells go to the slabs even if the depot has room.
 */
void il_spill_step(struct il_cache *cache, struct il_magazine *magazine, bool past_depot);

/* @cells do not count in cache->held, and are not in a magazine's or the depot's array. */
void il_spill_to_slabs(struct il_cache *cache, size_t n, void *const *cells,
		       struct il_yield *yield);

/* Frees live cells that no magazine takes. */
void il_spill_cells(struct il_cache *cache, size_t n, void *const *cells);

/*
 * Empties the caller's own magazine, into the depot as far as possible. Without @may_destruct,
 * cells that would need their destructor stay behind.
 */
void il_spill_hand_in(struct il_cache *cache, struct il_magazine *magazine, bool may_destruct);

/*
 * Sends to the slabs the free cells of the depot and of every thread's magazine. If yield->idle is
 * set, takes only those that were not needed since the last such call. Returns how many cells.
 */
size_t il_spill_drain(struct il_cache *cache, struct il_yield *yield);

#endif
