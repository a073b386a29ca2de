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

/* Does the thread use so many objects that a slab of its own is worth a page or two? */
static inline bool il_apart_is_busy(const struct il_magazine *magazine)
{
	return magazine->rounds >= 64;
}

/*
 * Returns @cell, or one from a slab of the caller's own. @is_new says that @cell has just come from
 * the slabs. Call it when a busy thread starts a batch, and for each cell at a limit or an exact
 * peak, where threads take turns at the slabs and steal from each other.
 */
void *il_apart_single_cell(struct il_cache *cache, struct il_magazine *magazine, void *cell,
			   bool is_new);

/* Like il_slabs_take(), but from the slab of the cell @taken alone, if that is the caller's own. */
size_t il_apart_batch(struct il_cache *cache, const void *taken, size_t n, void **cells);

/*
 * Should a spill go past the depot? A magazine that has been robbed is too small for its thread's
 * objects, and from the depot the robber would get them without an exchange.
 */
bool il_apart_skips_depot(const struct il_cache *cache, const struct il_magazine *magazine);

#endif
