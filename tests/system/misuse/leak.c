// SPDX-License-Identifier: MIT
/* For a heap profiler: leaks 51.2 MB at one call site, and makes more calls that leak nothing. */
#include "planted.h"

#define SIZE 512
#define LEAKS 100000

static void lose_object(struct il_cache *cache)
{
	require(il_cache_alloc(cache), "allocation");
}

static void borrow_object(struct il_cache *cache)
{
	il_cache_free(cache, il_cache_alloc(cache));
}

int main(void)
{
	struct il_cache *const cache = il_cache_create("leaky", SIZE, 0, NULL);

	require(cache, "creation");
	for (int i = 0; i < LEAKS; i++) {
		borrow_object(cache);
		lose_object(cache);
		borrow_object(cache);
	}
	return 0;
}
