/* SPDX-License-Identifier: MIT */
/* The slow path, for the entry points of caches, zones and single objects. No lock may be held. */
#ifndef IL_LIB_SLAB_ALLOC_H_
#define IL_LIB_SLAB_ALLOC_H_

#include "internal.h"

/*
 * False if the program's il_cache_create() is that of another copy of the library. If that is
 * release 1.0, it has no il_cache_alloc_miss_() to stand in for ours, and its caches arrive here.
 */
extern bool il_made_a_cache;

static inline bool il_makes_caches(void)
{
	return il_read(il_made_a_cache);
}

/* For a call that has missed the inline path. NULL, with errno, on failure. */
void *il_alloc_object(struct il_cache *cache, struct il_cache_thread_v2_ *table,
		      struct il_request request);

/* @object is not NULL. Leaves errno alone. */
void il_free_object(struct il_cache *cache, void *object, const struct il_cache_thread_v2_ *table,
		    const void *caller);

/* The inline calls, but reports and stacks start at @caller and not in the library. */

static IL_INLINE_ void *il_alloc_for(struct il_cache *cache, const void *caller)
{
	struct il_cache_thread_v2_ *const table = il_cache_own_table_();
	void *const object = il_cache_slot_pop_(table, il_cache_slot_offset_(cache));

	return il_likely_(object) ?
		       object :
		       il_alloc_object(cache, table, (struct il_request){ caller, cache->size });
}

static IL_INLINE_ void il_free_for(struct il_cache *cache, void *object, const void *caller)
{
	const struct il_cache_thread_v2_ *const table = il_cache_own_table_();

	if (il_unlikely_(!il_cache_slot_push_(table, il_cache_slot_offset_(cache), object)))
		il_free_object(cache, object, table, caller);
}

/* These are in zone.c. */
void *il_zone_alloc_for(struct il_zone *zone, size_t size, const void *caller);
void il_zone_free_object(struct il_zone *zone, void *object, size_t size, const void *caller);

#endif
