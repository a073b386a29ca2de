/* SPDX-License-Identifier: MIT */
/* Pools on an allocator that the tests can watch. Each file of the suite has its own. */
#ifndef POOL_FIXTURE_H
#define POOL_FIXTURE_H

#include <inlay/pool.h>
#include <string.h>

#include "support/support.h"

/* An allocator that counts, and that fails its fail_in'th call from now. */
static struct {
	size_t bytes, peak;
	unsigned int fail_in;
} heap;

static inline void *heap_alloc(void *arg, size_t size, size_t align)
{
	require(arg == &heap);
	if (heap.fail_in && !--heap.fail_in)
		return NULL;
	heap.bytes += size;
	if (heap.peak < heap.bytes)
		heap.peak = heap.bytes;
	return il_allocator_alloc(NULL, size, align);
}

static inline void heap_free(void *arg, void *block, size_t size)
{
	require(arg == &heap);
	heap.bytes -= size;
	if (size < 65536)
		memset(block, 0xff, size); /* a checker objects if it comes back still marked */
	free(block);
}

static const struct il_allocator counted = { heap_alloc, heap_free, &heap };

#define OPTIONS(...) (&(struct il_pool_options){ .allocator = &counted, __VA_ARGS__ })

static inline il_handle add(struct il_pool *pool)
{
	il_handle handle;

	require(il_pool_add(pool, &handle));
	return handle;
}

static inline struct il_pool *filled(size_t count)
{
	struct il_pool *pool = il_pool_create(16, 0, OPTIONS());

	while (count--)
		add(pool);
	return pool;
}

static inline void finish(struct il_pool *pool)
{
	il_pool_clear(pool);
	il_pool_destroy(pool);
	require(heap.bytes == 0);
}

#endif
