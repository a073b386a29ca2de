// SPDX-License-Identifier: MIT
/* The system as the library sees it. slab.mk routes these calls here with the linker's --wrap. */
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "fixture.h"

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

static _Thread_local long successes_left = -1;
static _Thread_local long refusals;
static _Thread_local bool any_call, only_once;
static atomic_long blocks, mapped, system_calls, barriers;
static _Thread_local long locks;
static atomic_bool no_membarrier, no_locked_release, unregistered;
static size_t fake_page;

void fault_after(long successes)
{
	successes_left = successes;
	refusals = 0;
	any_call = only_once = false;
}

void fault_any_after(long successes, bool once)
{
	fault_after(successes);
	any_call = true;
	only_once = once;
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
		successes_left -= only_once;
		errno = ENOMEM;
		return true;
	}
	return false;
}

struct ledger ledger(void)
{
	return (struct ledger){ blocks, mapped, system_calls, barriers, locks };
}

static void *counted(void *block)
{
	blocks += block != NULL;
	return block;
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
	return refused() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t n, size_t size)
{
	return refused() ? NULL : counted(__real_calloc(n, size));
}

WRAP(int, posix_memalign, void **out, size_t align, size_t size)
{
	const int err = refused() ? ENOMEM : __real_posix_memalign(out, align, size);

	blocks += !err;
	return err;
}

WRAP(void, free, void *block)
{
	blocks -= block != NULL;
	__real_free(block);
}

WRAP(int, pthread_setspecific, pthread_key_t key, const void *value)
{
	return any_call && refused() ? ENOMEM : __real_pthread_setspecific(key, value);
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
	locks++;
	return __real_pthread_mutex_lock(mutex);
}

void refuse_membarrier(void)
{
	no_membarrier = true;
}

void forget_membarrier_registration(void)
{
	unregistered = true;
}

WRAP(long, syscall, long number, int command, int flags, int cpu)
{
	require(number == SYS_membarrier);
	if (no_membarrier) {
		errno = ENOSYS;
		return -1;
	}
	if (command == MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
		unregistered = false;
	if (unregistered) {
		errno = EPERM;
		return -1;
	}
	barriers += command == MEMBARRIER_CMD_PRIVATE_EXPEDITED;
	return __real_syscall(number, command, flags, cpu);
}

WRAP(long, sysconf, int name)
{
	return name == _SC_PAGESIZE && fake_page ? (long)fake_page : __real_sysconf(name);
}

WRAP(int, munmap, void *start, size_t length)
{
	require(whole_pages(start, length));
	system_calls++;
	if ((any_call && refused()) || __real_munmap(start, length))
		return -1;
	mapped -= (long)length;
	return 0;
}

void refuse_locked_pages(void)
{
	no_locked_release = true;
}

WRAP(int, madvise, void *start, size_t length, int advice)
{
	require(whole_pages(start, length));
	system_calls++;
	if (advice == MADV_DONTNEED_LOCKED && no_locked_release) {
		errno = EINVAL;
		return -1;
	}
	return any_call && refused() ? -1 : __real_madvise(start, length, advice);
}

WRAP(int, mprotect, void *start, size_t length, int prot)
{
	require(whole_pages(start, length));
	system_calls++;
	return any_call && refused() ? -1 : __real_mprotect(start, length, prot);
}

/* An empty range is enough for the kernel to check the advice. */
bool kernel_releases_locked_pages(void)
{
	return !__real_madvise(NULL, 0, MADV_DONTNEED_LOCKED);
}

WRAP(void *, mmap, void *hint, size_t length, int prot, int flags, int fd, off_t offset)
{
	system_calls++;
	if (refused())
		return MAP_FAILED;
	require(whole_pages(hint, length));

	char *area = __real_mmap(hint, length + fake_page, prot, flags, fd, offset);

	if (area == MAP_FAILED)
		return area;
	mapped += (long)length;
	if (!fake_page)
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

size_t resident_since(size_t before)
{
	size_t now = resident_bytes();

	return now > before ? now - before : 0;
}

size_t address_space_bytes(void)
{
	return proc_bytes("/proc/self/status", "VmSize:");
}

size_t mapping_count(void)
{
	FILE *file = fopen("/proc/self/maps", "r");
	size_t lines = 0;

	require(file);
	for (int c; (c = getc(file)) != EOF;)
		lines += c == '\n';
	fclose(file);
	return lines;
}

bool refuses_huge_pages(const void *address)
{
	FILE *file = fopen("/proc/self/smaps", "r");
	bool inside = false, refuses = false;
	char line[512], *rest;

	require(file);
	while (fgets(line, sizeof(line), file)) {
		const uintptr_t start = strtoul(line, &rest, 16);

		if (*rest == '-')
			inside = (uintptr_t)address - start < strtoul(rest + 1, NULL, 16) - start;
		else if (inside && !strncmp(line, "VmFlags:", 8))
			refuses = strstr(line, " nh") != NULL;
	}
	fclose(file);
	return refuses;
}
