// SPDX-License-Identifier: MIT
#include <inlay/zone.h>
#include <limits.h>
#include <linux/slab.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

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

static bool all_are(const void *memory, int byte, size_t size)
{
	const unsigned char *const bytes = memory;

	return !size || (bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1));
}

static void aligns_and_shares_with_malloc(void)
{
	for (size_t size = 1; size <= 1 << 20; size += size < 200 ? 1 : size & -size) {
		void *const blocks[] = { kmalloc(size, GFP_NOWAIT | __GFP_NOWARN),
					 kzalloc(size, 0),
					 kmalloc_array(1, size, 0),
					 kvmalloc(size, 0),
					 kvzalloc(size, 0),
					 krealloc(malloc(1), size, 0) };

		require(all_are(blocks[1], 0, size) && all_are(blocks[4], 0, size));
		for (size_t i = 0; i < 6; i++) {
			require((uintptr_t)memset(blocks[i], 1, size) % (size & -size) == 0);
			(i % 2 ? kvfree(blocks[i]) : free(blocks[i]));
		}
	}
	free(kmalloc(0, GFP_KERNEL));
	kfree(ZERO_SIZE_PTR);
	require(ZERO_OR_NULL_PTR(NULL) && ZERO_OR_NULL_PTR(ZERO_SIZE_PTR) &&
		!ZERO_OR_NULL_PTR(zeros));

	char *const text = kstrdup("word", 0), *const bytes = kmemdup(text, 3, 0);

	require(!strcmp(text, "word") && !memcmp(bytes, "wor", 3) && !kstrdup(NULL, 0));
	require(!kmalloc_array(SIZE_MAX / 2 + 2, 2, __GFP_NOFAIL));
	require(!krealloc_array(text, SIZE_MAX / 2 + 2, 2, 0) && !krealloc(text, SIZE_MAX, 0));
	require(!strcmp(text, "word") && krealloc(text, 0, 0) == ZERO_SIZE_PTR);
	kfree(bytes);
}

static long peak_kib(void)
{
	struct rusage usage;

	require(!getrusage(RUSAGE_SELF, &usage));
	return usage.ru_maxrss;
}

/* Valgrind aborts on an alignment above 16 MiB. */
static void large_blocks_cost_what_calloc_does(void)
{
	const size_t size = 32 << 20;
	const long before = peak_kib();
	char *block = kzalloc(size, GFP_KERNEL);

	require(block && (uintptr_t)block % (4 << 20) == 0 && !block[0] && !block[size - 1]);
	require(peak_kib() - before < 16 << 10 || test_under_checker());
	kfree(block);
	for (size_t dirty = 0; dirty < 16384; dirty += 1489) {
		block = kzalloc(16384, GFP_KERNEL);
		require(all_are(block, 0, 16384));
		block[dirty] = 1;
		kfree(block);
	}
}

static void resizes(void)
{
	uint64_t state = test_seed();
	size_t size = 0, moves = 0;
	char *block = ZERO_SIZE_PTR;

	for (int step = 0; step < 600; step++) {
		const size_t next =
			step < 400 ? size + 24 : 1 + test_below(&state, 3 * size / 2 + 99);
		const uintptr_t was = (uintptr_t)block;

		block = krealloc(block, next, __GFP_ZERO);
		require((uintptr_t)block % (next & -next) == 0);
		require(all_are(block, 1, size < next ? size : next));
		require(next < size || all_are(block + size, 0, next - size));
		memset(block, 1, size = next);
		moves += step < 400 && (uintptr_t)block != was;
	}
	require(moves < 15 || test_under_checker(), "%zu moves", moves);
	kfree(block);
}

static void takes_objects_of_caches(slab_flags_t flags)
{
	struct kmem_cache_args args = { .align = 256, .ctor = construct };
	struct kmem_cache *const cache = kmem_cache_create("args", 12, &args, flags);
	struct kmem_cache *const plain = kmem_cache_create("plain", 12, NULL, flags);
	struct il_zone *const zone = il_zone_create("zone", NULL);
	void *objects[] = { kmem_cache_alloc(cache, 0), kmem_cache_alloc(plain, 0),
			    il_zone_alloc(zone, 1 << 20), kmalloc(1 << 20, 0) };

	require((uintptr_t)objects[0] % 256 == 0 && kmem_cache_size(cache) == 12);
	require(kmem_cache_shrink(cache) && kmem_cache_shrink(plain));
	objects[0] = krealloc(objects[0], 100, 0);
	require(!strcmp(objects[0], "made") && !kmem_cache_shrink(cache));
	kfree(objects[1]);
	objects[1] = kmem_cache_zalloc(plain, 0);
	kmem_cache_free_bulk(NULL, 4, objects);
	require(!kmem_cache_shrink(plain) && !il_zone_destroy(zone));
	kmem_cache_destroy(cache);
	kmem_cache_destroy(plain);
}

Test(compat_slab, kmalloc_is_aligned_and_kfree_takes_any_memory)
{
	aligns_and_shares_with_malloc();
	large_blocks_cost_what_calloc_does();
	resizes();
	takes_objects_of_caches(SLAB_PANIC | SLAB_ACCOUNT | SLAB_RECLAIM_ACCOUNT);
	takes_objects_of_caches(SLAB_POISON | SLAB_RED_ZONE);
}

Test(compat_slab, panic_aborts_rather_than_return_null, .signal = SIGABRT)
{
	kmem_cache_destroy(kmem_cache_create("empty", 0, 0, SLAB_PANIC, NULL));
}

Test(compat_slab, nofail_aborts_rather_than_return_null, .signal = SIGABRT)
{
	kfree(kmalloc(SIZE_MAX, GFP_KERNEL | __GFP_NOFAIL));
}
