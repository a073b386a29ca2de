/* SPDX-License-Identifier: MIT */
/*
 * Allocating and freeing one object from inside the library, on behalf of a public call on a cache,
 * a zone or a bare object. Call these with no lock held.
 */
#ifndef IL_LIB_SLAB_ALLOC_H_
#define IL_LIB_SLAB_ALLOC_H_

#include "internal.h"

/*
 * Set once this copy of the library has created a cache.
 *
 * A process may also hold a copy of release 1.0, whose il_cache_create() overrides ours. That
 * release has no il_cache_alloc_miss_() or il_cache_free_miss_(), so inline calls on its caches
 * arrive at ours. While this flag is false, ours pass them on to il_cache_alloc_slow_() and
 * il_cache_free_slow_(), which that release overrides as well.
 */
extern bool il_made_a_cache;

static inline bool il_makes_caches(void)
{
	return il_read(il_made_a_cache);
}

/* Allocates after the inline pop has missed. Returns the object, or NULL and sets errno. */
void *il_alloc_object(struct il_cache *cache, struct il_cache_thread_v2_ *table,
		      struct il_request request);

/* Frees @object, which is not NULL, after the inline push has missed. Leaves errno alone. */
void il_free_object(struct il_cache *cache, void *object, const struct il_cache_thread_v2_ *table,
		    const void *caller);

/*
 * These two do what il_cache_alloc() and il_cache_free() do, but bug reports and recorded stacks
 * start at the return address @caller, and not inside the library.
 */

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

/* In zone.c: the counterparts of il_alloc_for() and il_free_object() for a zone. */
void *il_zone_alloc_for(struct il_zone *zone, size_t size, const void *caller);
void il_zone_free_object(struct il_zone *zone, void *object, size_t size, const void *caller);

#endif
