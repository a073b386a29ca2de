/* SPDX-License-Identifier: MIT */
/*
 * How the slab cache works.
 *
 * A cell is the place of one object: the object itself and, when it is guarded, a margin on each
 * side. Cells move through four layers, each of which calls only those below it.
 *
 *   magazine.c  Two arrays of constructed cells for each thread and cache. The inline path pops
 *               and pushes the loaded one; the spare keeps a thread at the boundary off the lock.
 *   depot.c     A bounded stack of whole magazines for each cache, by which cells pass from the
 *               threads that free to those that allocate.
 *   slabs.c     Runs of cells with a bitmap of the free ones. Cells are constructed as they leave
 *               and destructed as they return, so a free cell holds nothing of value.
 *   pages.c     Chunks of address space, shared by all caches. map.c finds an address's slab.
 *
 * alloc.c is the way in for whatever misses the inline path; guard.c, debug.c and passthrough.c
 * stand in that way when a cache is being checked. thread.c owns the tables of magazines,
 * registry.c the set of caches, and reclaim.c pushes memory back down.
 *
 * Counting. The inline path counts nothing, so the live objects of a cache are
 *
 *   live + the sum over all threads of (slot's tally - cells in its magazines)
 *
 * A slot's tally follows the cells that cross between it and the layers below, under the cache's
 * lock. A call that has no slot adds to `live` itself. So does every call once the cache is
 * `counted`, which a limit makes it for good, and `live` alone is then exact. Cells that are being
 * constructed or destructed appear in no term, so a fork() that cuts such work short loses only
 * their memory.
 *
 * A cache may become counted under a thread that is half way through an uncounted call. A slow
 * call looks again when it ends, and settles its slot. An inline call cannot, so each thread is a
 * straggler, whose slot may hide one object, until its next slow call on any cache. Meanwhile its
 * tally changes only under the lock, and whoever needs the exact count settles the slot for it.
 *
 * Locks, in the order in which they are taken:
 *
 *   il_sweep_lock     Keeps slabs from vanishing under a walk that drops the cache's lock.
 *   il_registry.lock  The caches by id, the threads, the place of each thread's table, the pins.
 *   cache->lock       The depot, the slabs, and which magazines each slot has.
 *   il_pages_lock     The chunks.
 *
 * A fork() takes them all, but for the caches' own, in place of which it freezes each cache.
 *
 * No callback, bug handler, malloc() or free() runs under any of them. That lets a callback use
 * the library, and frees our fork handlers from any order with those of the program's malloc.
 */
#ifndef IL_LIB_SLAB_INTERNAL_H_
#define IL_LIB_SLAB_INTERNAL_H_

#include "park.h"

#include <inlay/bug.h>
#include <inlay/list.h>
#include <inlay/slab.h>

#include <pthread.h>

#if defined(__s390x__)
#define IL_CACHE_LINE 256U
#elif defined(__powerpc64__)
#define IL_CACHE_LINE 128U
#else
#define IL_CACHE_LINE 64U
#endif

/* For words that are read outside the lock, or outside the thread, that writes them. */
#define il_read(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define il_write(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define il_add(word, n) __atomic_add_fetch(&(word), n, __ATOMIC_RELAXED)
#define il_cas(word, old, value) \
	__atomic_compare_exchange_n(&(word), old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

enum il_cache_mode {
	IL_MODE_PLAIN,
	IL_MODE_ANNOTATED,   /* all four layers, with each cell's state told to the checker */
	IL_MODE_DEBUG,	     /* slabs and pages alone, with checks of our own, and annotated too */
	IL_MODE_PASSTHROUGH, /* no layers: an object is a malloc() block */
};

/* Partly used slabs are filed by how many cells they have free, and the empty ones after them. */
#define IL_PARTIAL_BINS 8U
#define IL_EMPTY_BIN IL_PARTIAL_BINS

struct il_depot {
	struct il_list full; /* newest first; none is empty, but not all are quite full */
	struct il_list empty;
	size_t nr_full;
	size_t nr_empty;
	size_t nr_spilled; /* full ones that found no room since a thread last came for one */
	size_t nr_idle;	   /* the least that nr_full has been since the last reap */
};

struct il_slabs {
	struct il_list all; /* newest first */
	struct il_list bins[IL_EMPTY_BIN + 1];
	size_t count;
	size_t nr_empty;
	size_t free_cells;
	size_t bytes; /* in pages that cells were handed out from, and that were not released */
	size_t peak_bytes;
};

/* Poisoned cells, oldest first, linked through their records. */
struct il_quarantine {
	void *first;
	struct il_record *last;
	size_t count;
};

/* Which allocations are to fail. */
struct il_faults {
	size_t every;
	uint32_t chance; /* out of IL_FAULT_CERTAIN */
	uint32_t seed;
	size_t calls;
};

#define IL_FAULT_CERTAIN 0x80000000U

enum il_failure {
	IL_FAILURE_LIMIT,
	IL_FAILURE_MEMORY,
	IL_FAILURE_CTOR,
	IL_FAILURE_INJECTED,
	IL_FAILURE_CAUSES
};

struct il_cache {
	struct il_cache_head_ head;

	/* Fixed at creation. */
	const char *name;
	size_t id;
	enum il_cache_mode mode;
	unsigned checks; /* of IL_CACHE_DEBUG; 0 in any other mode than IL_MODE_DEBUG */
	size_t size;
	size_t align;
	size_t margin; /* from the start of a cell to its object */
	size_t stride;
	uintptr_t stride_inverse; /* see il_cell_index() */
	unsigned stride_shift;
	unsigned bin_shift;
	size_t slab_bytes;
	size_t slab_cells;
	size_t grain;	   /* what a slab releases at a time: a page, or all of a huge object */
	size_t side_bytes; /* for each cell, beside the slab, for guard.c */
	size_t max_rounds; /* of a magazine; 0 for no magazines */
	size_t max_batch;  /* of cells to take from the slabs at once */
	size_t max_depot;  /* in magazines */
	int (*ctor)(void *object, void *arg);
	void (*dtor)(void *object, void *arg);
	void *arg;

	/* Seldom written. */
	bool dying; /* under the registry's lock */
	bool counted;
	ptrdiff_t limit;
	ptrdiff_t stragglers; /* at the last look; `live` may be out by as many */
	uint64_t epoch;	      /* in which it became counted, under the registry's lock */

	IL_ALIGNED_(IL_CACHE_LINE) ptrdiff_t live;
	ptrdiff_t peak;
	size_t failures[IL_FAILURE_CAUSES];
	struct il_faults faults;

	IL_ALIGNED_(IL_CACHE_LINE) pthread_mutex_t lock;
	bool frozen;	   /* for a fork(), whose caller holds il_sweep_lock */
	ptrdiff_t tallies; /* their sum, or 0 once the cache is counted */
	struct il_depot depot;
	struct il_slabs slabs;
	struct il_quarantine quarantine;
};

/*
 * Inside the cache a failure is an int: a negative errno of our own, or, positive, the errno of a
 * constructor. That keeps a constructor's ENOMEM apart from ours.
 */
static inline int il_cache_construct(const struct il_cache *cache, void *object)
{
	const int err = cache->ctor ? cache->ctor(object, cache->arg) : 0;

	return err < 0 ? -err : err;
}

static inline void il_cache_destruct(const struct il_cache *cache, void *object)
{
	if (cache->dtor)
		cache->dtor(object, cache->arg);
}

extern pthread_mutex_t il_sweep_lock;

void il_cache_wait_for_fork(struct il_cache *cache);
void il_cache_init_lock(struct il_cache *cache);

/* Under the cache's lock unless it is counted, since objects move between the two terms. */
static inline void il_cache_raise_peak(struct il_cache *cache)
{
	const ptrdiff_t now = il_read(cache->live) + il_read(cache->tallies);
	ptrdiff_t peak = il_read(cache->peak);

	while (peak < now && !il_cas(cache->peak, &peak, now))
		continue;
}

static inline void il_cache_lock(struct il_cache *cache)
{
	pthread_mutex_lock(&cache->lock);
	if (il_unlikely_(cache->frozen))
		il_cache_wait_for_fork(cache);
}

static inline void il_cache_unlock(struct il_cache *cache)
{
	pthread_mutex_unlock(&cache->lock);
}

static inline size_t il_clamp(size_t value, size_t low, size_t high)
{
	return il_size_min_(il_size_max_(value, low), high);
}

/* From the API's form, in which 0 is no limit. */
static inline ptrdiff_t il_limit(size_t limit)
{
	return limit && limit < PTRDIFF_MAX ? (ptrdiff_t)limit : PTRDIFF_MAX;
}

/* @align is a power of two. */
static inline size_t il_round_up(size_t value, size_t align)
{
	return (value + align - 1) & ~(align - 1);
}

#endif
