// SPDX-License-Identifier: MIT
/*
 * Linked between a program and the system, to be as strict as a kernel whose pages are
 * TEST_PAGE_SIZE bytes. An emulator accepts a misaligned range, and may ignore MADV_DONTNEED.
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/require.h"

int real_madvise(void *start, size_t bytes, int advice) __asm__("__real_madvise");
int strict_madvise(void *start, size_t bytes, int advice) __asm__("__wrap_madvise");
int real_munmap(void *start, size_t bytes) __asm__("__real_munmap");
int strict_munmap(void *start, size_t bytes) __asm__("__wrap_munmap");

static atomic_bool released;

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

int strict_madvise(void *start, size_t bytes, int advice)
{
	require((uintptr_t)start % page_size() == 0, "madvise() at %p", start);
	if (advice == MADV_DONTNEED) {
		/* A kernel would round it up, and wipe whatever follows. */
		require(bytes % page_size() == 0, "MADV_DONTNEED of %zu bytes", bytes);
		memset(start, 0, bytes);
		released = true;
	}
	return real_madvise(start, bytes, advice);
}

int strict_munmap(void *start, size_t bytes)
{
	require((uintptr_t)start % page_size() == 0, "munmap() at %p", start);
	return real_munmap(start, bytes);
}

__attribute__((constructor)) static void require_page_size(void)
{
	const char *const wanted = getenv("TEST_PAGE_SIZE");

	require(wanted && strtoul(wanted, NULL, 10) == page_size(),
		"pages are %zu bytes, and TEST_PAGE_SIZE is %s", page_size(),
		wanted ? wanted : "not set");
}

__attribute__((destructor)) static void require_a_release(void)
{
	require(released, "no page was given back, so nothing was checked");
}
