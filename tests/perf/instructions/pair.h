/* SPDX-License-Identifier: MIT */
#ifndef TESTS_INSTRUCTIONS_PAIR_H
#define TESTS_INSTRUCTIONS_PAIR_H

#include <inlay/slab.h>

/* The compiler must produce @value, and may carry nothing in memory across this point. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

static inline void pairs(struct il_cache *cache, size_t n)
{
	while (n--) {
		void *const object = il_cache_alloc(cache);

		USE(object);
		il_cache_free(cache, object);
		USE(cache);
	}
}

/* pairs(), compiled with -fPIC into a shared object. */
void plugin_pairs(struct il_cache *cache, size_t n);

#endif
