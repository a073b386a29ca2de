// SPDX-License-Identifier: MIT
/* The inline path as exported functions, for -DIL_CACHE_NO_INLINE and for other languages. */
#ifndef IL_CACHE_NO_INLINE
#define IL_CACHE_NO_INLINE
#endif
#include <inlay/slab.h>

/* Never inlined, even by link-time optimisation: a fiber may have changed thread between calls. */
__attribute__((__noinline__)) void *il_cache_alloc(struct il_cache *cache)
{
	return il_cache_pop_(cache);
}

__attribute__((__noinline__)) void il_cache_free(struct il_cache *cache, void *object)
{
	il_cache_push_(cache, object);
}
