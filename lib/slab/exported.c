// SPDX-License-Identifier: MIT
/*
 * The inline calls as exported functions, for -DIL_CACHE_NO_INLINE and other languages, and the
 * thread-local table that binaries built for release 1.0 link against.
 */
#ifndef IL_CACHE_NO_INLINE
#define IL_CACHE_NO_INLINE
#endif
#include "alloc.h"

/* The table of release 1.0. It stays empty, so the inline path of its binaries always misses. */
struct il_cache_table_ {
	char *slots;
	size_t size;
};

extern IL_API_ __thread struct il_cache_table_ il_cache_table_v1_;
__thread struct il_cache_table_ il_cache_table_v1_;

/*
 * These are never inlined, even by link-time optimisation. A fiber may move to another thread
 * between two calls, so the compiler must not reuse the address of the thread-local table.
 */
__attribute__((__noinline__)) void *il_cache_alloc(struct il_cache *cache)
{
	return il_alloc_for(cache, IL_CALLER);
}

__attribute__((__noinline__)) void il_cache_free(struct il_cache *cache, void *object)
{
	if (il_likely_(object))
		il_free_for(cache, object, IL_CALLER);
}

__attribute__((__noinline__)) void *il_zone_alloc(struct il_zone *zone, size_t size)
{
	return il_zone_alloc_for(zone, size, IL_CALLER);
}

__attribute__((__noinline__)) void il_zone_free(struct il_zone *zone, void *object, size_t size)
{
	if (il_likely_(object) &&
	    !il_cache_slot_push_(il_cache_own_table_(), il_zone_slot_offset_(zone, size), object))
		il_zone_free_object(zone, object, size, IL_CALLER);
}
