/* SPDX-License-Identifier: MIT */
/* The slow path, for the entry points of caches, zones and single objects. No lock may be held. */
#ifndef IL_LIB_SLAB_ALLOC_H_
#define IL_LIB_SLAB_ALLOC_H_

#include "internal.h"

/* The inline path alone: NULL or false if it misses. */
static IL_INLINE_ void *il_cache_try_pop(const struct il_cache *cache)
{
	return il_cache_slot_pop_(il_cache_slot_offset_(cache));
}

static IL_INLINE_ bool il_cache_try_push(const struct il_cache *cache, void *object)
{
	return il_cache_slot_push_(il_cache_slot_offset_(cache), object);
}

/* Gets all @n objects, or returns false with errno and gets none. */
bool il_alloc_objects(struct il_cache *cache, size_t n, void **objects, struct il_request request);

/* None of @objects is NULL. Leaves errno alone. */
void il_free_objects(struct il_cache *cache, size_t n, void *const *objects, const void *caller);

#endif
