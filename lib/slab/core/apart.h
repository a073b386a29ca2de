/* SPDX-License-Identifier: MIT */
/*
 * Keeping the objects of different threads out of each other's cache lines.
 *
 * A thread reuses the cells that it frees, so two threads that once get neighbouring cells may write
 * to the same lines for as long as they run. Even runs of cells that only meet are costly, since a
 * processor fetches lines beyond the end of its own. So a thread claims the slabs that it fills, and
 * exchanges cells that lie among another's, if that needs no constructor, destructor or budget.
 *
 * These functions are for the owner of a magazine, which it has entered. The two that exchange may
 * drop cache->lock, and then enter the magazine again.
 */
#ifndef IL_LIB_SLAB_APART_H_
#define IL_LIB_SLAB_APART_H_

#include "magazine.h"

/*
 * Before a thread's first allocation. What it has freed so far came from other threads, as the
 * arguments of new workers do. Exchanges up to IL_BATCH of those cells.
 */
void il_apart_first_cells(struct il_cache *cache, struct il_magazine *magazine);

/* A magazine grows to this at about its thread's 60th object, unless it starts as large. */
#define IL_APART_BUSY_ROUNDS 128U

/* Is the thread worth a slab of its own? */
static inline bool il_apart_is_busy(const struct il_cache *cache,
				    const struct il_magazine *magazine)
{
	return magazine->rounds >= IL_APART_BUSY_ROUNDS && magazine->rounds > cache->min_rounds;
}

/*
 * Returns @cell, or one from a slab of the caller's own. @is_new says that @cell has just come from
 * the slabs. Call it when a busy thread starts a batch, and for each cell at a limit or an exact
 * peak, where threads take turns at the slabs and steal from each other.
 */
void *il_apart_single_cell(struct il_cache *cache, struct il_magazine *magazine, void *cell,
			   bool is_new);

/*
 * Like il_slabs_take(). But if claims count at present, and the cell @taken is in a slab of the
 * caller's own, it takes from that slab alone.
 */
size_t il_apart_batch(struct il_cache *cache, const void *taken, size_t n, void **cells);

/* For so many spills after a robbery, il_apart_skips_depot() may say yes. */
#define IL_APART_WARY_SPILLS 64U

/*
 * Counts a spill, and says whether it should go straight to the slabs. A magazine that has just been
 * robbed is too small for its thread's objects, and the robber would take them from the depot.
 */
bool il_apart_skips_depot(const struct il_cache *cache, struct il_magazine *magazine);

#endif
