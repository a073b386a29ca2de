/* SPDX-License-Identifier: MIT */
/*
 * For the modes without magazines or a depot. Such a mode says how to get and free one object.
 * These functions add the counting, the limit, and bulk calls that get all or nothing.
 */
#ifndef IL_LIB_SLAB_UNCACHED_H_
#define IL_LIB_SLAB_UNCACHED_H_

#include "../internal.h"

struct il_uncached {
	/* Returns 0, or an error in the form that struct il_cache_ops describes. */
	int (*get)(struct il_cache *cache, void **object, struct il_request request);

	/* Returns false if @object is not live or is damaged, which it has then reported. */
	bool (*put)(struct il_cache *cache, void *object);

	/*
	 * Gives up the memory of an object that put() has accepted. The object is counted as freed
	 * between the two calls. Any later, il_cache_stats() could find a live object that no slab
	 * holds and no budget pays for.
	 */
	void (*recycle)(struct il_cache *cache, void *object);
};

/* The get() and put() of struct il_cache_ops, built from @mode. */
int il_uncached_get(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		    void **objects, struct il_request request);
void il_uncached_put(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		     void *const *objects);

#endif
