/* SPDX-License-Identifier: MIT */
/* Watching each cell of a real slab: its state in a record beside the slab, and in the checker. */
#ifndef IL_LIB_SLAB_GUARD_H_
#define IL_LIB_SLAB_GUARD_H_

#include "cache.h"

/* Adds margins and side records to the layout of a cache that is annotated. */
void il_guard_plan(struct il_cache *cache);

/* Run the callbacks on a cell of any cache that has slabs. */
int il_guard_construct(const struct il_cache *cache, void *cell);
void il_guard_destruct(const struct il_cache *cache, void *cell);

/* Annotated caches only. From a cell to its object, and back: NULL if that was reported. */
void *il_guard_open(const struct il_cache *cache, void *cell);
void *il_guard_close(const struct il_cache *cache, void *object);

/* Reports the free of something that is not a live object of @cache, and says what it is. */
void il_guard_report_free(const struct il_cache *cache, const void *object);

#endif
