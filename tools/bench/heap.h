/* SPDX-License-Identifier: MIT */
/*
 * One interface to every allocator, so that they all run the same workload source.
 *
 * HEAP_glibc, HEAP_tcmalloc, HEAP_mimalloc, HEAP_jemalloc or HEAP_floor picks a contender, and
 * inlay is the default. Each supplies:
 *
 *   heap_open(size)    prepare for objects of that size
 *   heap_get_()        allocate; workloads call heap_alloc()
 *   heap_put_(object)  free; workloads call heap_free()
 *   heap_release()     give the system all that can be spared
 *   heap_identify()    fail unless the intended library answers, and report its version
 */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <dlfcn.h>

#include "bench.h"

#define HEAP_MAX_SIZE 65536

/* The program is position-independent, so a function's address is the one that calls go to. */
static inline void heap_expect_(uintptr_t function, const char *library)
{
	Dl_info info;
	void *address;

	memcpy(&address, &function, sizeof(address));
	if (!dladdr(address, &info))
		bench_fail("cannot tell whether %s answers", library);

	const char *const slash = strrchr(info.dli_fname, '/');

	if (strncmp(slash ? slash + 1 : info.dli_fname, library, strlen(library)) != 0)
		bench_fail("%s answers in place of %s", info.dli_fname, library);
}

static inline void heap_expect_malloc_(const char *library)
{
	heap_expect_((uintptr_t)malloc, library);
	heap_expect_((uintptr_t)free, library);
}

#if defined(HEAP_glibc) || defined(HEAP_tcmalloc) || defined(HEAP_mimalloc) || \
	defined(HEAP_jemalloc)
static size_t heap_size_;

static inline void heap_open(size_t size)
{
	heap_size_ = size;
}

static BENCH_INLINE void *heap_get_(void)
{
	return malloc(heap_size_);
}

static BENCH_INLINE void heap_put_(void *object)
{
	free(object);
}
#endif

#if defined(HEAP_glibc)
#include <gnu/libc-version.h>
#include <malloc.h>

static inline void heap_release(void)
{
	malloc_trim(0);
}

static inline void heap_identify(void)
{
	heap_expect_malloc_("libc.so");
	bench_version("glibc", gnu_get_libc_version());
}

#elif defined(HEAP_tcmalloc)
#include <gperftools/malloc_extension_c.h>
#include <gperftools/tcmalloc.h>

static inline void heap_release(void)
{
	MallocExtension_MarkThreadIdle();
	MallocExtension_ReleaseFreeMemory();
}

static inline void heap_identify(void)
{
	heap_expect_malloc_("libtcmalloc_minimal.so");
	bench_version("tcmalloc_minimal from", tc_version(NULL, NULL, NULL));
}

#elif defined(HEAP_mimalloc)
#include <mimalloc.h>

static inline void heap_release(void)
{
	mi_collect(true);
}

static inline void heap_identify(void)
{
	const int number = mi_version();
	const int patches = number < 1000 ? 10 : 100; /* the patch level has one digit, or two */
	char version[48];

	heap_expect_malloc_("libmimalloc.so");
	snprintf(version, sizeof(version), "%d.%d.%d", number / patches / 10, number / patches % 10,
		 number % patches);
	bench_version("mimalloc", version);
}

#elif defined(HEAP_jemalloc)
#include <jemalloc/jemalloc.h>

static inline void heap_release(void)
{
	char purge[32];

	snprintf(purge, sizeof(purge), "arena.%d.purge", MALLCTL_ARENAS_ALL);
	if (mallctl("thread.tcache.flush", NULL, NULL, NULL, 0) ||
	    mallctl(purge, NULL, NULL, NULL, 0))
		bench_fail("jemalloc refuses to purge");
}

static inline void heap_identify(void)
{
	char version[128];
	const char *full;
	size_t size = sizeof(full);

	heap_expect_malloc_("libjemalloc.so");
	if (mallctl("version", &full, &size, NULL, 0))
		bench_fail("jemalloc does not tell its version");
	snprintf(version, sizeof(version), "%.*s", (int)strcspn(full, "-"), full);
	bench_version("jemalloc", version);
}

#elif defined(HEAP_floor)
/* The least an allocator can do: a thread's own stack, linked through the objects, for ever. */
#define HEAP_CHUNK_ (1U << 20)

static size_t heap_size_;
static _Thread_local void *heap_top_;

static inline void heap_open(size_t size)
{
	heap_size_ = (size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
}

static BENCH_INLINE void heap_put_(void *object)
{
	memcpy(object, &heap_top_, sizeof(heap_top_));
	heap_top_ = object;
}

__attribute__((__noinline__, __cold__)) static void heap_refill_(void)
{
	char *const chunk = bench_map(HEAP_CHUNK_);

	for (size_t n = HEAP_CHUNK_ / heap_size_; n--;)
		heap_put_(chunk + n * heap_size_);
}

static BENCH_INLINE void *heap_get_(void)
{
	if (!heap_top_)
		heap_refill_();

	void *const object = heap_top_;

	memcpy(&heap_top_, object, sizeof(heap_top_));
	return object;
}

static inline void heap_release(void)
{
}

static inline void heap_identify(void)
{
}

#else
#include <inlay/slab.h>

static struct il_cache *heap_cache_;

static inline void heap_open(size_t size)
{
	heap_cache_ = il_cache_create("bench", size, 0, NULL);
	if (!heap_cache_)
		bench_fail("il_cache_create: %s", strerror(errno));
}

static BENCH_INLINE void *heap_get_(void)
{
	return il_cache_alloc(heap_cache_);
}

static BENCH_INLINE void heap_put_(void *object)
{
	il_cache_free(heap_cache_, object);
}

static inline void heap_release(void)
{
	il_cache_shrink(heap_cache_);
}

static inline void heap_identify(void)
{
	heap_expect_((uintptr_t)il_cache_create, "libinlay.so");
	/* A sanitizer's malloc would turn the cache into a pass-through. */
	heap_expect_malloc_("libc.so");
}
#endif

/*
 * The barriers stand for a real program's code between two calls. Without them the compiler could
 * cancel an inline alloc against its free, or keep the allocator's state in registers.
 */
static BENCH_INLINE void *heap_alloc(void)
{
	void *const object = heap_get_();

	if (!object)
		bench_fail("out of memory");
	return bench_hide(object);
}

static BENCH_INLINE void heap_free(void *object)
{
	heap_put_(bench_hide(object));
	bench_barrier();
}

#endif
