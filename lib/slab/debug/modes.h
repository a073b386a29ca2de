/* SPDX-License-Identifier: MIT */
/* The checking modes. Each is a table of operations that a cache picks when it is created. */
#ifndef IL_LIB_SLAB_MODES_H_
#define IL_LIB_SLAB_MODES_H_

#include "../internal.h"

/* checked.c: all the layers, and a byte for each cell that tells a good free from a bad one. */
extern const struct il_cache_ops il_checked_ops;

/* annotated.c: all the layers, with each cell's state told to the checker. */
extern const struct il_cache_ops il_annotated_ops;

/* debug.c: slabs alone, with red zones, poison and a quarantine, and annotated too. */
extern const struct il_cache_ops il_debug_ops;

/* passthrough.c: no layers. Each object is a malloc() block, which the checker watches. */
extern const struct il_cache_ops il_passthrough_ops;

#endif
