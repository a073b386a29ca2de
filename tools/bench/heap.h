/* SPDX-License-Identifier: MIT */
/*
 * One interface to every allocator, so that they all run the same workload source.
 *
 * HEAP_glibc, HEAP_tcmalloc, HEAP_mimalloc, HEAP_mimalloc3, HEAP_jemalloc or HEAP_floor picks a
 * contender, and inlay is the default. HEAP_linked is inlay with two links in each object, and
 * HEAP_typed is the same through IL_CACHE_DEFINE(). Each supplies:
 *
 *   heap_open(heap, size)    prepare for objects of that size
 *   heap_get_(heap)          allocate; workloads call heap_alloc()
 *   heap_put_(heap, object)  free; workloads call heap_free()
 *   heap_release(heap)       give the system all that can be spared
 *   heap_identify()          fail unless the intended library answers, and report its version
 */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <dlfcn.h>

#include "bench.h"

#define HEAP_MAX_SIZE 65536

/* Where objects of one size come from. */
struct heap {
	size_t size;		/* for a peer */
	struct il_cache *cache; /* for inlay */
};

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

/* mimalloc 3 is usually built to leave malloc() alone. */
#if defined(HEAP_mimalloc3)
#include <mimalloc.h>

#define HEAP_MALLOC_ mi_malloc
#define HEAP_FREE_ mi_free
#elif defined(HEAP_glibc) || defined(HEAP_tcmalloc) || defined(HEAP_mimalloc) || \
	defined(HEAP_jemalloc)
#define HEAP_MALLOC_ malloc
#define HEAP_FREE_ free
#endif

#ifdef HEAP_MALLOC_
static inline void heap_open(struct heap *heap, size_t size)
{
	heap->size = size;
}

static BENCH_INLINE void *heap_get_(const struct heap *heap)
{
	return HEAP_MALLOC_(heap->size);
}

static BENCH_INLINE void heap_put_(const struct heap *heap, void *object)
{
	(void)heap;
	HEAP_FREE_(object);
}

static inline void heap_expect_peer_(const char *library)
{
	heap_expect_((uintptr_t)HEAP_MALLOC_, library);
	heap_expect_((uintptr_t)HEAP_FREE_, library);
}
#endif

#if defined(HEAP_glibc)
#include <gnu/libc-version.h>
#include <malloc.h>

static inline void heap_release(const struct heap *heap)
{
	(void)heap;
	malloc_trim(0);
}

static inline void heap_identify(void)
{
	heap_expect_peer_("libc.so");
	bench_version("glibc", gnu_get_libc_version());
}

#elif defined(HEAP_tcmalloc)
#include <gperftools/malloc_extension_c.h>
#include <gperftools/tcmalloc.h>

static inline void heap_release(const struct heap *heap)
{
	(void)heap;
	MallocExtension_MarkThreadIdle();
	MallocExtension_ReleaseFreeMemory();
}

static inline void heap_identify(void)
{
	heap_expect_peer_("libtcmalloc_minimal.so");
	bench_version("tcmalloc_minimal from", tc_version(NULL, NULL, NULL));
}

#elif defined(HEAP_mimalloc) || defined(HEAP_mimalloc3)
#include <mimalloc.h>

static inline void heap_release(const struct heap *heap)
{
	(void)heap;
	mi_collect(true);
}

static inline void heap_identify(void)
{
	const int number = mi_version();
	/* The patch level has one digit or two, and so has the minor version. */
	const int patches = number < 1000 ? 10 : 100;
	const int minors = number < 10000 ? 10 : 100;
	const int major = number / patches / minors;
	char version[48];

	heap_expect_peer_("libmimalloc.so");
	snprintf(version, sizeof(version), "%d.%d.%d", major, number / patches % minors,
		 number % patches);
#ifdef HEAP_mimalloc3
	if (major != 3)
		bench_fail("mimalloc %s answers in place of mimalloc 3", version);
#endif
	bench_version("mimalloc", version);
}

#elif defined(HEAP_jemalloc)
#include <jemalloc/jemalloc.h>

static inline void heap_release(const struct heap *heap)
{
	char purge[32];

	(void)heap;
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

	heap_expect_peer_("libjemalloc.so");
	if (mallctl("version", &full, &size, NULL, 0))
		bench_fail("jemalloc does not tell its version");
	snprintf(version, sizeof(version), "%.*s", (int)strcspn(full, "-"), full);
	bench_version("jemalloc", version);
}

#elif defined(HEAP_floor)
/* The least an allocator can do: a thread's own stack, linked through the objects, for ever. */
#define HEAP_CHUNK_ (1U << 20)

static _Thread_local void *heap_top_; /* so a program may open only one heap */

static inline void heap_open(struct heap *heap, size_t size)
{
	heap->size = (size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
}

static BENCH_INLINE void heap_put_(const struct heap *heap, void *object)
{
	(void)heap;
	memcpy(object, &heap_top_, sizeof(heap_top_));
	heap_top_ = object;
}

__attribute__((__noinline__, __cold__)) static void heap_refill_(const struct heap *heap)
{
	char *const chunk = bench_map(HEAP_CHUNK_);

	for (size_t n = HEAP_CHUNK_ / heap->size; n--;)
		heap_put_(heap, chunk + n * heap->size);
}

static BENCH_INLINE void *heap_get_(const struct heap *heap)
{
	if (!heap_top_)
		heap_refill_(heap);

	void *const object = heap_top_;

	memcpy(&heap_top_, object, sizeof(heap_top_));
	return object;
}

static inline void heap_release(const struct heap *heap)
{
	(void)heap;
}

static inline void heap_identify(void)
{
}

#else
#include <inlay/links.h>

#define HEAP_IS_INLAY

static inline void heap_open_with(struct heap *heap, size_t size,
				  const struct il_cache_options *options)
{
	heap->cache = il_cache_create("bench", size, 0, options);
	if (!heap->cache)
		bench_fail("il_cache_create: %s", strerror(errno));
}

#if defined(HEAP_linked) || defined(HEAP_typed)
struct heap_object {
	uint64_t word;
	struct il_list_node lru;
	struct il_timer idle;
	uint64_t rest[2];
};

IL_CACHE_DEFINE(heap_objects, struct heap_object, lru, idle);

static inline void heap_open(struct heap *heap, size_t size)
{
	struct heap_objects *const typed = heap_objects_create(NULL);

	if (!typed || size != sizeof(struct heap_object))
		bench_fail("no typed cache for objects of %zu bytes", size);
	heap->cache = heap_objects_cache(typed);
}
#else
static inline void heap_open(struct heap *heap, size_t size)
{
	heap_open_with(heap, size, NULL);
}
#endif

static BENCH_INLINE void *heap_get_(const struct heap *heap)
{
#ifdef HEAP_typed
	return heap_objects_alloc((void *)heap->cache);
#else
	return il_cache_alloc(heap->cache);
#endif
}

static BENCH_INLINE void heap_put_(const struct heap *heap, void *object)
{
#ifdef HEAP_typed
	heap_objects_free((void *)heap->cache, object);
#else
	il_cache_free(heap->cache, object);
#endif
}

static inline void heap_release(const struct heap *heap)
{
	il_cache_shrink(heap->cache);
}

static inline void heap_identify(void)
{
	heap_expect_((uintptr_t)il_cache_create, "libinlay.so");
	/* A sanitizer's malloc would turn the cache into a pass-through. */
	heap_expect_((uintptr_t)malloc, "libc.so");
}
#endif

/*
 * The barriers stand for a real program's code between two calls. Without them the compiler could
 * cancel an inline alloc against its free, or keep the allocator's state in registers.
 */
static BENCH_INLINE void *heap_alloc(const struct heap *heap)
{
	void *const object = heap_get_(heap);

	if (!object)
		bench_fail("out of memory");
	return bench_hide(object);
}

static BENCH_INLINE void heap_free(const struct heap *heap, void *object)
{
	heap_put_(heap, bench_hide(object));
	bench_barrier();
}

#endif
