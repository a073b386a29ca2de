// SPDX-License-Identifier: MIT
/* The system as the library sees it. slab.mk routes these calls here with the linker's --wrap. */
#include <sys/mman.h>

#include "fixture.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

static _Thread_local long successes_left = -1;
static _Thread_local long refusals;
static size_t fake_page;

void fault_after(long successes)
{
	successes_left = successes;
	refusals = 0;
}

long fault_clear(void)
{
	successes_left = -1;
	return refusals;
}

static bool refused(void)
{
	if (successes_left > 0) {
		successes_left--;
	} else if (!successes_left) {
		refusals++;
		errno = ENOMEM;
		return true;
	}
	return false;
}

void pretend_page_size(size_t size)
{
	fake_page = size;
}

static bool whole_pages(const void *start, size_t length)
{
	return !fake_page || ((uintptr_t)start | length) % fake_page == 0;
}

WRAP(void *, malloc, size_t size)
{
	return refused() ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, size_t n, size_t size)
{
	return refused() ? NULL : __real_calloc(n, size);
}

WRAP(int, posix_memalign, void **out, size_t align, size_t size)
{
	return refused() ? ENOMEM : __real_posix_memalign(out, align, size);
}

WRAP(long, sysconf, int name)
{
	return name == _SC_PAGESIZE && fake_page ? (long)fake_page : __real_sysconf(name);
}

WRAP(int, munmap, void *start, size_t length)
{
	require(whole_pages(start, length));
	return __real_munmap(start, length);
}

WRAP(int, madvise, void *start, size_t length, int advice)
{
	require(whole_pages(start, length));
	return __real_madvise(start, length, advice);
}

WRAP(void *, mmap, void *hint, size_t length, int prot, int flags, int fd, off_t offset)
{
	if (refused())
		return MAP_FAILED;
	if (!fake_page)
		return __real_mmap(hint, length, prot, flags, fd, offset);
	require(whole_pages(hint, length));

	char *area = __real_mmap(hint, length + fake_page, prot, flags, fd, offset);

	if (area == MAP_FAILED)
		return area;

	size_t lead = -(uintptr_t)area % fake_page;

	if (lead)
		__real_munmap(area, lead);
	__real_munmap(area + lead + length, fake_page - lead);
	return area + lead;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static size_t proc_bytes(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	size_t kib = 0;
	char line[256];

	require(file);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			kib = strtoul(line + strlen(key), NULL, 10);
	fclose(file);
	require(kib);
	return kib * KIB;
}

/* This file is counted from the page tables; the figures in status and statm lag. */
size_t resident_bytes(void)
{
	return proc_bytes("/proc/self/smaps_rollup", "Anonymous:");
}

size_t address_space_bytes(void)
{
	return proc_bytes("/proc/self/status", "VmSize:");
}
