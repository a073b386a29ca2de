// SPDX-License-Identifier: MIT
/* Aligned anonymous mappings, and giving their pages back to the system. */
#include "mapping.h"

#include <sys/mman.h>
#include <unistd.h>

/* Linux has it since 5.18, and the C library's header may be older. */
#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24
#endif

size_t il_page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static void *mapping_create(struct il_mapping *mapping, size_t bytes, size_t align, int access)
{
	const size_t page = il_page_size();
	const size_t slack = il_size_max_(align, page) - page;
	char *const start = mmap(NULL, bytes + slack, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return NULL;

	const size_t before = -(uintptr_t)start & (align - 1);
	const size_t after = slack - before;

	*mapping = (struct il_mapping){ start, bytes + slack };
	if (after && munmap(start + before + bytes, after) == 0)
		mapping->bytes -= after;
	if (before && munmap(start, before) == 0)
		*mapping = (struct il_mapping){ start + before, mapping->bytes - before };

	/*
	 * Touching one object must not make a whole huge page resident. A kernel without huge pages
	 * refuses this call, which does no harm.
	 */
	madvise(mapping->start, mapping->bytes, MADV_NOHUGEPAGE);
	return start + before;
}

void *il_mapping_create(struct il_mapping *mapping, size_t bytes, size_t align)
{
	return mapping_create(mapping, bytes, align, PROT_READ | PROT_WRITE);
}

void *il_mapping_reserve(struct il_mapping *mapping, size_t bytes, size_t align)
{
	return mapping_create(mapping, bytes, align, PROT_NONE);
}

bool il_mapping_protect(void *start, size_t bytes, bool open)
{
	return mprotect(start, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

bool il_mapping_destroy(const struct il_mapping *mapping)
{
	return munmap(mapping->start, mapping->bytes) == 0;
}

/* MADV_DONTNEED answers EINVAL for pages that mlock() or mlockall() has locked. */
bool il_mapping_release(void *start, size_t bytes)
{
	return madvise(start, bytes, MADV_DONTNEED) == 0 ||
	       (errno == EINVAL && madvise(start, bytes, MADV_DONTNEED_LOCKED) == 0);
}
