/* SPDX-License-Identifier: MIT */
/* The slow path, for the entry points of caches, zones and single objects. No lock may be held. */
#ifndef IL_LIB_SLAB_ALLOC_H_
#define IL_LIB_SLAB_ALLOC_H_

#include "internal.h"

/* Gets all @n objects, or returns false with errno and gets none. */
bool il_alloc_objects(struct il_cache *cache, size_t n, void **objects, struct il_request request);

/* None of @objects is NULL. Leaves errno alone. */
void il_free_objects(struct il_cache *cache, size_t n, void *const *objects, const void *caller);

#endif
