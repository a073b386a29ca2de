/* SPDX-License-Identifier: MIT */
/*
 * Keeping the objects of different threads out of each other's cache lines.
 *
 * A thread reuses the cells that it frees, so two threads that once get neighbouring cells may write
 * to the same lines for as long as they run. Batches keep most cells apart. These functions cover
 * the two ways in which a thread gets cells one by one: each exchanges such cells for others, if
 * that needs no constructor, destructor or budget.
 *
 * They are for the owner of @magazine, which it has entered. They may drop cache->lock, and then
 * enter the magazine again.
 */
#ifndef IL_LIB_SLAB_APART_H_
#define IL_LIB_SLAB_APART_H_

#include "magazine.h"

/*
 * Before a thread's first allocation. What it has freed so far came from other threads, as the
 * arguments of new workers do. Exchanges up to IL_BATCH of those cells.
 */
void il_apart_first_cells(struct il_cache *cache, struct il_magazine *magazine);

/*
 * At a limit or an exact peak, where no cell may be fetched ahead of need, threads take turns at
 * the slabs and steal from each other. Returns @cell, or one from a slab of the caller's own.
 * @is_new says that @cell has just come from the slabs.
 */
void *il_apart_single_cell(struct il_cache *cache, struct il_magazine *magazine, void *cell,
			   bool is_new);

#endif
