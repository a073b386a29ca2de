/* SPDX-License-Identifier: MIT */
/*
 * struct il_cache, and the helpers that every file of the slab cache uses.
 *
 * docs/slab/design.md explains the layers, the protocols, the order of the locks and the terms.
 * Read it first: the comments in this folder rely on it.
 */
#ifndef IL_LIB_SLAB_INTERNAL_H_
#define IL_LIB_SLAB_INTERNAL_H_

#include "caller.h"
#include "core/lock.h"
#include "debug/links.h"
#include "os/map.h"

#include <inlay/list.h>
#include <inlay/zone.h>

#if defined(__s390x__)
#define IL_CACHE_LINE 256U
#elif defined(__powerpc64__)
#define IL_CACHE_LINE 128U
#else
#define IL_CACHE_LINE 64U
#endif

/* The value of cache->limit when there is none. */
#define IL_NO_LIMIT PTRDIFF_MAX

struct il_guest;

/* What the checking modes need to know about an allocation. */
struct il_request {
	const void *caller; /* the public call's return address, where a recorded stack starts */
	size_t size;	    /* what the program asked for: cache->size, or less in a zone */
};

/*
 * A cache's mode: how it hands out and takes back objects. cache.c has the plain mode, and
 * debug/modes.h lists the others. The operations are called with no lock held, except charged() and
 * mend(), which the child of a fork() calls during its repair.
 *
 * An operation that fails returns one of the library's own errors as a negative errno, or a
 * constructor's error as a positive one. That keeps a constructor's ENOMEM apart from ours.
 */
struct il_cache_ops {
	const char *name; /* for the gdb commands */

	/*
	 * The mode watches the bytes of each object. Such a cache has no slot, keeps its empty
	 * slabs until a shrink or a reap, and uses the exact size that was asked for. il_move()
	 * moves its objects however dense their slab is.
	 */
	bool thorough;

	/* get() gets all @n objects and returns 0, or gets none and returns an error. */
	int (*get)(struct il_cache *cache, size_t n, void **objects, struct il_request request);
	void (*put)(struct il_cache *cache, size_t n, void *const *objects);

	/* The size of a live @object, or 0 for any other pointer. NULL in the plain mode. */
	size_t (*size_of)(const struct il_cache *cache, const void *object);

	/* How core/ runs cache->ctor and cache->dtor on a cell. Needed only if they are set. */
	int (*construct)(const struct il_cache *cache, void *cell);
	void (*destruct)(const struct il_cache *cache, void *cell);

	/* Reports the free of a cell that is already free, or is not one of this cache's. */
	void (*reject)(const struct il_cache *cache, const void *cell);

	/*
	 * Closes a guest that has come back to the slabs, and returns its stand-in. NULL in the
	 * thorough modes, which have no guests.
	 */
	void *(*dismiss)(struct il_guest *guest);

	/* Optional: sends to the slabs any free cells that the mode keeps for itself. */
	void (*drain)(struct il_cache *cache, bool idle, const char *where);

	/* Optional: the bytes that the mode has charged to the budget, apart from slabs. */
	size_t (*charged)(const struct il_cache *cache);

	/* Optional: repairs the mode's own state in a child that found cache->lock held. */
	void (*mend)(struct il_cache *cache);
};

/* Free, constructed cells that belong to no thread. */
struct il_depot {
	void **cells; /* a stack */
	size_t count;
	size_t room;	 /* the most cells that it accepts at present; at most capacity */
	size_t capacity; /* of the array */
	size_t idle;	 /* the least that count has been since the last reap */
	size_t overflow; /* cells sent on to the slabs since the last allocation took the lock */
	size_t regret;	 /* cells sent on to the slabs, less those fetched from there since */
};

/* Constants for dividing by cache->stride with a multiplication: see il_cell_index(). */
struct il_cell_divisor {
	uintptr_t inverse;
	unsigned shift;
};

/*
 * The indexes of slabs.bins. The first IL_PARTIAL_BINS hold the partly used slabs, the fullest
 * first. The next holds the cold slabs, which have no free cell in resident pages, and the last the
 * empty slabs. A full slab is in no bin.
 */
#define IL_PARTIAL_BINS 8U
#define IL_COLD_BIN IL_PARTIAL_BINS
#define IL_EMPTY_BIN (IL_COLD_BIN + 1)
#define IL_NO_BIN (IL_EMPTY_BIN + 1)

/* All the slabs of one cache. */
struct il_slabs {
	size_t free_cells;
	size_t count;
	size_t nr_empty;
	size_t bytes; /* in resident pages */
	size_t peak_bytes;
	size_t walkers;	     /* calls of il_slabs_for_each() in progress */
	struct il_hlist all; /* a chain */
	struct il_list bins[IL_NO_BIN];
	struct il_list untrimmed;    /* slabs that may have pages to release, oldest first */
	struct il_slab *move_target; /* the slab that il_move() is filling, or NULL */
};

/*
 * The counts as il_transfer_begin() found them. If a fork() interrupts the transfer,
 * il_magazines_mend() restores them in the child.
 */
struct il_transfer {
	struct il_magazine *magazine; /* NULL if none takes part */
	ptrdiff_t held;
	size_t depot_count;
	size_t first;
	uintptr_t top; /* 0 unless the magazine's owner is making the transfer */
	bool active;
};

/* Freed cells that a debug cache keeps from reuse, oldest first, linked by il_record.next. */
struct il_quarantine {
	void *first;
	struct il_record *last;
	size_t count;
};

/* Injected failures: which allocations are to fail. See debug/faults.c. */
struct il_faults {
	size_t every;
	uint32_t chance; /* out of IL_FAULT_CERTAIN */
	uint32_t seed;
	size_t calls;
};

#define IL_FAULT_CERTAIN 0x80000000U

/* Which allocations are to be sampled. */
struct il_sampling {
	size_t every; /* one in so many; 0 for none */
	bool guard;

	/* Orders the calls that change sampling, so that the latest wins. 0 for INLAY_DEBUG. */
	size_t serial;
};

enum il_failure {
	IL_FAILURE_LIMIT,
	IL_FAILURE_MEMORY,
	IL_FAILURE_CTOR,
	IL_FAILURE_INJECTED,
	IL_FAILURE_CAUSES
};

/*
 * The bits of cache->watch: what a call must do besides a pop or a push. Any of them makes the
 * inline path miss, except that the calls of IL_CACHE_DEFINE() handle the links inline.
 */
#define IL_WATCH_LINKS 0x1U
#define IL_WATCH_STATES 0x2U  /* debug/checked.h */
#define IL_WATCH_SAMPLES 0x4U /* debug/sample.h */

struct il_cache {
	struct il_cache_head_v2_ head;

	/*
	 * Changed under cache->lock, and read without it. Unlike head.slot, slot stays valid while
	 * the cache is watched, for alloc_short() and free_short().
	 */
	size_t slot;		 /* a byte offset into each thread's table, or SIZE_MAX for none */
	unsigned watch;		 /* IL_WATCH_* */
	size_t sample_chance;	 /* out of SIZE_MAX */
	struct il_map_hint home; /* the map's leaf for its first slab, and usually the others */

	/* Fixed at creation. */
	const struct il_cache_ops *ops;
	size_t id;
	size_t stride; /* the size of a cell */
	struct il_cell_divisor divisor;
	unsigned bin_shift; /* a partly used slab is in bin free_cells >> bin_shift */
	size_t slab_bytes;
	size_t slab_cells;
	size_t grain;	    /* the unit of release: a page, or all of a huge object */
	size_t min_rounds;  /* a new magazine's rounds, unless base_rounds is less */
	size_t base_rounds; /* the rounds of a busy magazine; 0 for no magazines */
	size_t max_rounds;  /* the most rounds that a thread's bursts can earn */
	size_t max_depot;   /* in cells; SIZE_MAX if a cell is costly to make again */
	int (*ctor)(void *object, void *arg);
	void (*dtor)(void *object, void *arg);
	void *arg;
	struct il_links *links; /* NULL if it has none */
	struct il_link_words link_words;
	struct il_budget *budget;
	struct il_zone_head_ *zone; /* the zone that it is a class of, or NULL */
	const char *name;
	size_t size;
	size_t align;
	size_t margin;	   /* from the start of a cell to its object */
	size_t side_bytes; /* the bytes that the mode keeps in slab->side for each cell */
	bool rough_peak;   /* IL_CACHE_ROUGH_PEAK */
	unsigned checks;   /* the IL_CACHE_DEBUG flags that ops carries out */

	/* Atomic. */
	struct il_faults faults;
	size_t failures[IL_FAILURE_CAUSES];

	/* Under il_registry.lock. */
	size_t pins; /* visits in progress, which il_cache_destroy() waits for */
	bool dying;
	bool unsettled; /* budget_link is linked; may be read without the lock */
	struct il_list_node budget_link;

	/* Under pages_lock: the spare bytes that its empty slabs have left in the page layer. */
	struct il_share share;

	/* The rest is under this lock. */
	IL_ALIGNED_(IL_CACHE_LINE) struct il_lock lock;
	ptrdiff_t held; /* cells that are live, in a magazine or in the depot */
	size_t making;	/* the part of held in allocations that are under way and may fail */
	ptrdiff_t limit;
	ptrdiff_t peak;
	unsigned closed_calls; /* magazines stay closed for so many more calls */
	bool exact_peak;       /* it has always had a limit, and rough_peak is not set */
	struct il_transfer transfer;
	struct il_depot depot;
	struct il_slabs slabs;
	struct il_hlist magazines;  /* a chain */
	struct il_magazine *cursor; /* the next magazine for il_spill_drain() */
	unsigned long ticket;	    /* from il_barrier_ticket(), when a magazine last closed */
	size_t destructing;	    /* cells whose destructor is running, without the lock */
	pthread_cond_t destructed;
	struct il_quarantine quarantine;
	struct il_sampling sampling;
	struct il_hlist samples; /* a chain */
};

/* Clears the links and runs the constructor, if any. Returns 0, or its error made positive. */
static inline int il_cache_construct(const struct il_cache *cache, void *object)
{
	if (!cache->ctor)
		return 0;
	if (cache->links)
		il_links_init(cache->links, object);

	const int err = cache->ctor(object, cache->arg);

	return err < 0 ? -err : err;
}

static inline void il_cache_destruct(const struct il_cache *cache, void *object)
{
	if (cache->dtor)
		cache->dtor(object, cache->arg);
}

/*
 * Empties a zone's table of slots for small sizes. The inline call for each size then misses once,
 * and the slow path fills its entry in again.
 */
static inline void il_zone_forget_slots(struct il_zone_head_ *zone)
{
	for (size_t i = 0; i < IL_ZONE_SMALL_ / 16; i++) {
		if (il_read(zone->slots[i]) != SIZE_MAX)
			il_publish(zone->slots[i], SIZE_MAX);
	}
}

/* Updates the offsets that the inline paths read, after cache->slot or cache->watch changed. */
static inline void il_cache_route(struct il_cache *cache)
{
	il_assert_locked(&cache->lock);
	if (cache->zone && cache->head.slot != SIZE_MAX)
		il_zone_forget_slots(cache->zone);
	il_publish(cache->head.slot, cache->watch ? SIZE_MAX : cache->slot);
	il_publish(cache->head.typed_slot, cache->watch & ~IL_WATCH_LINKS ? SIZE_MAX : cache->slot);
}

/* @value, brought within @low and @high. If @high is below @low, the result is @high. */
static inline size_t il_clamp(size_t value, size_t low, size_t high)
{
	return il_size_min_(il_size_max_(value, low), high);
}

/* Subtracts @amount from @value, but stops at 0. */
static inline size_t il_less(size_t value, size_t amount)
{
	return value - il_size_min_(value, amount);
}

/* @align is a power of two. */
static inline size_t il_round_up(size_t value, size_t align)
{
	return (value + align - 1) & ~(align - 1);
}

#endif
