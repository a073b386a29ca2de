// SPDX-License-Identifier: MIT
/* Reads an object after its free, but only if the cache is on real slabs. */
#include <inlay/slab.h>

int main(void)
{
	struct il_cache *const cache = il_cache_create("stale", sizeof(int), 0, NULL);
	int *const object = cache ? il_cache_zalloc(cache) : NULL;
	struct il_cache_info info;

	if (!object)
		return 1;
	il_cache_stats(cache, &info);
	il_cache_free(cache, object);
	return info.slabs ? *object : 0;
}
