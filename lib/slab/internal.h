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

struct il_request {
	const void
		*caller; /* the return address of the public call: a tracked stack starts there */
	size_t size;	 /* that a checker is to see: cache->size, or less in a zone */
};

/*
 * How a cache hands out and takes back objects, which differs when it is being checked. Each is
 * called with no lock held, except the last two, which a child calls while it repairs.
 *
 * A failure is an int: a negative errno of our own, or, positive, the errno of a constructor. That
 * keeps a constructor's ENOMEM apart from ours.
 */
struct il_cache_ops {
	const char *name; /* for the gdb commands */

	/* It watches an object's very bytes: sizes are as asked, objects always move, and slabs stay. */
	bool thorough;

	/* Gets all @n objects and returns 0, or gets none and returns a failure. */
	int (*get)(struct il_cache *cache, size_t n, void **objects, struct il_request request);
	void (*put)(struct il_cache *cache, size_t n, void *const *objects, const void *caller);

	/* Only if objects are checked: the size of a live @object, or 0 for any other pointer. */
	size_t (*size_of)(const struct il_cache *cache, const void *object);

	/* Run cache->ctor or cache->dtor for il_cells_get() and il_cells_put(), if there is one. */
	int (*construct)(const struct il_cache *cache, void *cell);
	void (*destruct)(const struct il_cache *cache, void *cell);

	/* Reports a cell that came back to the slabs, but was not one that they had handed out. */
	void (*reject)(const struct il_cache *cache, const void *cell);

	/* Only if it has guests: ends one that came back to the slabs, and returns its stand-in. */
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
	size_t room;	 /* the most that it takes at present; not above capacity */
	size_t capacity; /* of the array */
	size_t idle;	 /* the least that count has been since the last reap */
	size_t overflow; /* cells sent on to the slabs since the last allocation took the lock */
	size_t regret;	 /* cells sent on to the slabs, less those fetched from there since */
};

/* Divides by the stride: see il_cell_index(). */
struct il_cell_divisor {
	uintptr_t inverse;
	unsigned shift;
};

/*
 * Partly used slabs are filed by how many cells they have free. After them come the cold ones,
 * which have no free cell in resident pages, and then the empty ones.
 */
#define IL_PARTIAL_BINS 8U
#define IL_COLD_BIN IL_PARTIAL_BINS
#define IL_EMPTY_BIN (IL_COLD_BIN + 1)
#define IL_NO_BIN (IL_EMPTY_BIN + 1)

struct il_slabs {
	size_t free_cells;
	size_t count;
	size_t nr_empty;
	size_t bytes; /* in resident pages */
	size_t peak_bytes;
	size_t walkers;	     /* in il_slabs_for_each() */
	struct il_hlist all; /* a chain */
	struct il_list bins[IL_NO_BIN];
	struct il_list untrimmed;    /* those that may have free pages to release, oldest first */
	struct il_slab *move_target; /* the one that il_move() is filling, or NULL */
};

/* The counts as they were when the transfer of cells that is in progress began. */
struct il_transfer {
	struct il_magazine *magazine; /* NULL if none takes part */
	ptrdiff_t held;
	size_t depot_count;
	size_t first;
	uintptr_t top; /* 0 unless the magazine's owner is making the transfer */
	bool active;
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

/* Which allocations are to be sampled. */
struct il_sampling {
	size_t every; /* one in so many; 0 for none */
	bool guard;
	size_t serial; /* of the call that asked for it, so that the latest wins; 0 for INLAY_DEBUG */
};

enum il_failure {
	IL_FAILURE_LIMIT,
	IL_FAILURE_MEMORY,
	IL_FAILURE_CTOR,
	IL_FAILURE_INJECTED,
	IL_FAILURE_CAUSES
};

/* What a call must do besides a pop or a push. Any of these keeps the untyped calls out of line. */
#define IL_WATCH_LINKS 0x1U
#define IL_WATCH_STATES 0x2U  /* debug/checked.h */
#define IL_WATCH_SAMPLES 0x4U /* debug/sample.h */

struct il_cache {
	struct il_cache_head_v2_ head;

	/* Changed under the cache's lock, and read without it. */
	size_t slot; /* as head.slot, for the library's own pop and push */
	unsigned watch;
	size_t sample_chance;	 /* out of SIZE_MAX */
	struct il_map_hint home; /* where its first slab was, and most of the others will be */

	/* Fixed at creation. */
	const struct il_cache_ops *ops;
	size_t id;
	size_t stride; /* the size of a cell */
	struct il_cell_divisor divisor;
	unsigned bin_shift;
	size_t slab_bytes;
	size_t slab_cells;
	size_t grain;	   /* what a slab releases at a time: a page, or all of a huge object */
	size_t min_rounds; /* the size at which a magazine starts, if that is not above base_rounds */
	size_t base_rounds; /* the size that any busy magazine reaches; 0 for no magazines */
	size_t max_rounds;  /* the size that one reaches if its thread's bursts call for it */
	size_t max_depot;   /* in cells; SIZE_MAX if a cell is costly to make again */
	int (*ctor)(void *object, void *arg);
	void (*dtor)(void *object, void *arg);
	void *arg;
	struct il_links *links; /* NULL if it has none */
	struct il_link_words link_words;
	struct il_budget *budget;
	struct il_zone_head_ *zone; /* that it is a class of, or NULL */
	const char *name;
	size_t size;
	size_t align;
	size_t margin;	   /* from the start of a cell to its object */
	size_t side_bytes; /* kept beside the slab for each cell, on behalf of ops */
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

	/* Under the page layer's lock: the resident bytes of the empty slabs that it has given away. */
	struct il_share share;

	/* The rest is under this lock. */
	IL_ALIGNED_(IL_CACHE_LINE) struct il_lock lock;
	ptrdiff_t held; /* cells that are live, in a magazine or in the depot */
	size_t making; /* of those, the ones in allocations that have dropped the lock and may fail */
	ptrdiff_t limit;
	ptrdiff_t peak;
	unsigned closed_calls; /* magazines stay closed for so many more calls */
	bool exact_peak;       /* it has always had a limit, and rough_peak is not set */
	struct il_transfer transfer;
	struct il_depot depot;
	struct il_slabs slabs;
	struct il_hlist magazines;  /* a chain */
	struct il_magazine *cursor; /* the next that il_spill_drain() looks at */
	unsigned long ticket;	    /* for the barrier that the last closed magazine needs */
	size_t destructing;	    /* cells whose destructor is running, with the lock dropped */
	pthread_cond_t destructed;
	struct il_quarantine quarantine;
	struct il_sampling sampling;
	struct il_hlist samples; /* a chain */
};

/* Returns 0, or the constructor's error as a positive number. */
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

/* Sends a zone's small sizes out of line, until a slow call looks up each one's slot again. */
static inline void il_zone_forget_slots(struct il_zone_head_ *zone)
{
	for (size_t i = 0; i < IL_ZONE_SMALL_ / 16; i++) {
		if (il_read(zone->slots[i]) != SIZE_MAX)
			il_publish(zone->slots[i], SIZE_MAX);
	}
}

/* Tells the inline paths of a change to cache->slot or cache->watch. */
static inline void il_cache_route(struct il_cache *cache)
{
	il_assert_locked(&cache->lock);
	if (cache->zone && cache->head.slot != SIZE_MAX)
		il_zone_forget_slots(cache->zone);
	il_publish(cache->head.slot, cache->watch ? SIZE_MAX : cache->slot);
	il_publish(cache->head.typed_slot, cache->watch & ~IL_WATCH_LINKS ? SIZE_MAX : cache->slot);
}

/* @high wins if it is below @low. */
static inline size_t il_clamp(size_t value, size_t low, size_t high)
{
	return il_size_min_(il_size_max_(value, low), high);
}

/* @value less @amount, or 0 if that is more. */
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
