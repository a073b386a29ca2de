// SPDX-License-Identifier: MIT
#include <limits.h>
#include <linux/slab.h>
#include <signal.h>
#include <string.h>

#include "support/support.h"

#define BATCH 20

SUITE(compat_slab);

struct name {
	char text[12];
};

static const char zeros[sizeof(struct name)];

static void construct(void *object)
{
	memcpy(object, "made", 5);
}

static void zeroes_and_aligns(slab_flags_t flags, size_t align)
{
	struct kmem_cache *const cache = KMEM_CACHE(name, flags);
	void *objects[BATCH];

	for (int round = 0; round < 2; round++) {
		require(kmem_cache_alloc_bulk(cache, GFP_NOFS | __GFP_ZERO, BATCH, objects) ==
			BATCH);
		for (size_t i = 0; i < BATCH; i++) {
			require(!memcmp(objects[i], zeros, sizeof(zeros)));
			kmem_cache_free(cache, memset(objects[i], 1, sizeof(zeros)));
			objects[i] = kmem_cache_zalloc(cache, GFP_ATOMIC);
			require(!memcmp(objects[i], zeros, sizeof(zeros)));
			require((uintptr_t)memset(objects[i], 1, sizeof(zeros)) % align == 0);
		}
		kmem_cache_free_bulk(cache, BATCH, objects);
	}
	kmem_cache_destroy(cache);
}

static void constructs_and_retries(void)
{
	struct kmem_cache *const cache = kmem_cache_create("made", 5, 0, 0, construct);
	void *objects[BATCH], *extra;

	il_cache_fail_every(cache->cache_, 2);
	for (size_t i = 0; i < BATCH; i++) {
		objects[i] = kmem_cache_alloc(cache, GFP_KERNEL | __GFP_NOFAIL);
		require(!strcmp(objects[i], "made"));
	}
	require(!kmem_cache_alloc(cache, GFP_KERNEL) && kmem_cache_shrink(cache));
	il_cache_fail_every(cache->cache_, 1);
	require(!kmem_cache_alloc_bulk(cache, GFP_KERNEL, 1, &extra));
	il_cache_fail_every(cache->cache_, 0);
	require(!kmem_cache_alloc_bulk(cache, GFP_KERNEL | __GFP_NOFAIL, 0, &extra));
	require(!kmem_cache_alloc_bulk(cache, GFP_KERNEL | __GFP_NOFAIL, (size_t)INT_MAX + 1,
				       &extra));
	require(kmem_cache_alloc_bulk(cache, GFP_KERNEL, 1, &extra) == 1 && !strcmp(extra, "made"));
	kmem_cache_free(cache, extra);
	kmem_cache_destroy(cache); /* refused, so that the objects stay good */
	kmem_cache_free_bulk(cache, BATCH, objects);
	require(!kmem_cache_shrink(cache));
	kmem_cache_destroy(cache);
}

Test(compat_slab, behaves_as_the_kernels)
{
	void *blocks[] = { kmalloc(0, GFP_KERNEL), kzalloc(12, GFP_KERNEL), kcalloc(3, 4, 0) };

	require(blocks[0] && !memcmp(blocks[1], zeros, 12) && !memcmp(blocks[2], zeros, 12));
	kmem_cache_free_bulk(NULL, 3, blocks);
	require(!kcalloc(SIZE_MAX / 2 + 2, 2, __GFP_NOFAIL) && !kmalloc(SIZE_MAX, GFP_KERNEL));
	require(!kmem_cache_create("empty", 0, 0, 0, NULL));
	kfree(NULL);
	kmem_cache_destroy(NULL);

	zeroes_and_aligns(0, 8);
	zeroes_and_aligns(SLAB_HWCACHE_ALIGN, 64);
	zeroes_and_aligns(SLAB_POISON | SLAB_RED_ZONE, 8);
	constructs_and_retries();
}

Test(compat_slab, nofail_aborts_rather_than_return_null, .signal = SIGABRT)
{
	kfree(kmalloc(SIZE_MAX, GFP_KERNEL | __GFP_NOFAIL));
}
