// SPDX-License-Identifier: MIT
/*
 * Calls on a struct il_allocator, and the default allocator that NULL stands for: malloc() where
 * there is a C library, and elsewhere one that always fails.
 */
#include "allocator.h"

#if IL_HOSTED && defined(_WIN32)
#include <malloc.h>

/*
 * On Windows an aligned block must go to _aligned_free(), not free(). il_allocator_free() is not
 * told a block's alignment, so every block comes from _aligned_malloc().
 */
static void *allocator_default_alloc(size_t size, size_t align)
{
	return _aligned_malloc(size, align);
}

static void allocator_default_free(void *block)
{
	_aligned_free(block);
}
#elif IL_HOSTED
#include <stdlib.h>

static void *allocator_default_alloc(size_t size, size_t align)
{
	if (align <= sizeof(void *))
		return malloc(size);

	/*
	 * Not aligned_alloc(): it needs the size rounded up to a multiple of @align, and that
	 * padding would hide a buffer overflow from a memory checker.
	 */
	void *block;

	return posix_memalign(&block, align, size) ? NULL : block;
}

static void allocator_default_free(void *block)
{
	free(block);
}
#else
static void *allocator_default_alloc(size_t size, size_t align)
{
	(void)size;
	(void)align;
	return NULL;
}

static void allocator_default_free(void *block)
{
	(void)block;
}
#endif

#if IL_HOSTED && defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>

void il_allocator_purge(const struct il_allocator *allocator, void *start, size_t bytes)
{
	if (allocator)
		return;

	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	const size_t before = -(uintptr_t)start & (page - 1);

	/* madvise() fails on locked pages. They then stay resident, which does no harm. */
	if (bytes >= before + page)
		madvise((char *)start + before, (bytes - before) & -page, MADV_DONTNEED);
}
#else
void il_allocator_purge(const struct il_allocator *allocator, void *start, size_t bytes)
{
	(void)allocator;
	(void)start;
	(void)bytes;
}
#endif

void *il_allocator_alloc(const struct il_allocator *allocator, size_t size, size_t align)
{
	if (!size || size > IL_SIZE_MAX_ / 2 || !align || align & (align - 1))
		return NULL;
	if (!allocator)
		return allocator_default_alloc(size, align);
	return allocator->alloc(allocator->arg, size, align);
}

void il_allocator_free(const struct il_allocator *allocator, void *block, size_t size)
{
	if (!allocator)
		allocator_default_free(block);
	else if (block && allocator->free)
		allocator->free(allocator->arg, block, size);
}
