// SPDX-License-Identifier: MIT
#include "allocator.h"

#if IL_HOSTED && defined(_WIN32)
#include <malloc.h>

/* free() cannot take an aligned block here, and a free is not told the alignment: so all are. */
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

	/* Not aligned_alloc(), which wants a multiple of the alignment and so hides an overflow. */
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

	/* It fails on locked pages, which then stay as they were. */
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
