/* SPDX-License-Identifier: MIT */
/* Getting and freeing constructed cells through all the layers. No lock may be held. */
#ifndef IL_LIB_SLAB_CELLS_H_
#define IL_LIB_SLAB_CELLS_H_

#include "../internal.h"

/* Gives a new cache, whose slabs are planned, magazines and a depot. */
void il_cells_plan(struct il_cache *cache);

/* Gets all @n cells and returns 0, or gets none and returns a failure. */
int il_cells_get(struct il_cache *cache, size_t n, void **cells);

void il_cells_put(struct il_cache *cache, size_t n, void *const *cells);

#endif
