/* SPDX-License-Identifier: MIT */
/*
 * A magazine: one thread's stack of free cells for one cache, and the protocol by which other
 * threads take those cells back. Functions here need the cache's lock unless they say otherwise.
 */
#ifndef IL_LIB_SLAB_MAGAZINE_H_
#define IL_LIB_SLAB_MAGAZINE_H_

#include "../internal.h"

#include <string.h>

/* The most cells that move between two layers in one step. */
#define IL_BATCH 256U

/* The least size at which a magazine starts. Stealing from it does not push it below this. */
#define IL_MIN_ROUNDS 16U

/* The most that the objects in one thread's magazines, of all caches, may add up to. */
#define IL_THREAD_MAX_BYTES ((size_t)4 << 20)

/* An entry of a thread's table. Its size is a power of two, so none straddles a cache line. */
struct il_slot {
	struct il_cache_slot_v2_ stack;
	struct il_magazine *magazine;
};

/*
 * On the heap, and the only way by which others reach the table: a thread whose first call comes
 * in the last round of key destructors is never seen out, and its thread-local memory vanishes.
 */
struct il_thread {
	struct il_slot *slots; /* by cache id */
	size_t nr_slots;
	struct il_mapping mapping; /* of the slots, if they are too many for malloc() */
	size_t bytes;		   /* atomic: what its magazines have the capacity for */
	unsigned denials;	   /* how often its bound has kept a magazine from growing */
	bool gone;		   /* atomic: it did not survive a fork() */

	/* Under il_registry.lock. */
	struct il_hlist_node link;
	struct il_hlist magazines;
	struct il_magazine *victim; /* the next to give up its share of the bound */
	unsigned generation;
};

/*
 *   cells:  | taken | sealed | open to the inline path | room |
 *           0       first    floor                     top    rounds <= capacity
 *
 * Only the owner moves top, and it does so without the lock. It never pops below floor without the
 * lock, so any holder of the lock may take the sealed cells.
 */
struct il_magazine {
	struct il_cache_slot_v2_ *stack; /* in the owner's table, or else orphaned_stack */
	struct il_cache_slot_v2_ orphaned_stack;
	void **array; /* a NULL, which a push compares with when the stack is empty, and then cells */
	void **cells;
	size_t first;
	size_t floor;
	size_t rounds;
	size_t capacity;
	size_t idle;	/* the cells, from first up, that were not needed since the last reap */
	size_t woken;	/* how many of those its owner was given at its last miss */
	size_t spilled; /* the cells that it has had no room for since it last ran empty */
	bool robbed;	/* another thread has needed its cells to stay within a limit */
	bool open;	/* if not, the owner's inline calls all miss */
	struct il_cache *cache;
	struct il_hlist_node cache_link;

	/* Changed under both il_registry.lock and the cache's. NULL once it is an orphan. */
	struct il_thread *thread;
	struct il_hlist_node thread_link;
};

/* NULL before the thread's first call, and after its exit. */
extern __thread struct il_thread *il_self;

/* Has the calling thread's inline path use @thread's table, or none if that is NULL. No lock. */
void il_magazines_publish(const struct il_thread *thread);

/* False if the inline path reads another copy's table, or a checker must hear of each push. No lock. */
bool il_magazines_can_inline(void);

/* Chooses the sizes of a new cache's magazines. */
void il_magazines_plan(struct il_cache *cache);

/* For the owner, without the lock: the inline path for @n cells at once, or for none. */
bool il_magazine_try_pop(struct il_magazine *magazine, size_t n, void **cells);
bool il_magazine_try_push(struct il_magazine *magazine, size_t n, void *const *cells);

/* Includes cells that are not sealed, so it can be out of date unless the owner is at rest. */
size_t il_magazine_count(const struct il_magazine *magazine);

/* The cell that was pushed last, or NULL if there is none. For the owner. */
static inline const void *il_magazine_peek(const struct il_magazine *magazine)
{
	const size_t count = il_magazine_count(magazine);

	return count ? magazine->cells[magazine->first + count - 1] : NULL;
}

static inline size_t il_magazine_sealed(const struct il_magazine *magazine)
{
	return magazine->floor - magazine->first;
}

/* Takes @n sealed cells from the bottom. They can be read until the lock is dropped. */
void *const *il_magazine_steal(struct il_magazine *magazine, size_t n);

/* Sends the owners of all the cache's magazines out of line, at their next call. */
void il_magazines_close(struct il_cache *cache);

struct il_sealing {
	size_t sealed;	 /* the sealed cells of all magazines */
	size_t stranded; /* the cells of closed magazines that only a barrier could have sealed */
	bool costly;	 /* it had to run a barrier */
};

/* Seals the cells of every magazine that is closed. */
struct il_sealing il_magazines_seal(struct il_cache *cache);

/* Gives an empty magazine @array, or NULL and 0. Returns the old array. For the owner. */
void **il_magazine_replace_array(struct il_magazine *magazine, void **array, size_t capacity);

/* In a child that found the cache's lock held: rolls back the transfer, and closes them all. */
void il_magazines_mend(struct il_cache *cache);

/*
 * Moving cells changes two counts, and a child must see both changes or neither. So every such
 * move stands between these two calls, and leaves the cells at their source intact until the end.
 */
static inline void il_transfer_begin(struct il_cache *cache, struct il_magazine *magazine,
				     bool as_owner)
{
	struct il_transfer *const before = &cache->transfer;

	il_assert_locked(&cache->lock);
	before->magazine = magazine;
	before->held = cache->held;
	before->depot_count = cache->depot.count;
	before->first = magazine ? magazine->first : 0;
	before->top = as_owner ? magazine->stack->top : 0;
	il_fork_order();
	before->active = true;
	il_fork_order();
}

static inline void il_transfer_end(struct il_cache *cache)
{
	il_park("transfer");
	il_fork_order();
	cache->transfer.active = false;
	il_fork_order();
}

/*
 * The rest is for the owner. il_magazine_enter() closes and seals its magazine, which needs no
 * barrier, and moves the cells to the start of the array; floor is then their number. The owner
 * must enter again whenever it has dropped the lock.
 */
void il_magazine_compact(struct il_magazine *magazine);

static inline uintptr_t il_magazine_address(const struct il_magazine *magazine, size_t index)
{
	return (uintptr_t)magazine->cells + index * sizeof(void *);
}

static inline void il_magazine_enter(struct il_magazine *magazine)
{
	struct il_cache_slot_v2_ *const stack = magazine->stack;

	il_assert_locked(&magazine->cache->lock);
	stack->base = UINTPTR_MAX;
	stack->end = 0;
	magazine->open = false;
	magazine->floor = (stack->top - (uintptr_t)magazine->cells) / sizeof(void *);
	if (il_unlikely_(magazine->first))
		il_magazine_compact(magazine);
}

static inline void il_magazine_set_count(struct il_magazine *magazine, size_t count)
{
	il_assert_locked(&magazine->cache->lock);
	magazine->stack->top = il_magazine_address(magazine, count);
	il_park("new-top");
	magazine->floor = count;
	magazine->idle = il_size_min_(magazine->idle, count);
}

/* Takes @n cells from the top. They can be read until the lock is dropped, or a push. */
static inline void *const *il_magazine_pop(struct il_magazine *magazine, size_t n)
{
	il_magazine_set_count(magazine, magazine->floor - n);
	return magazine->cells + magazine->floor;
}

static inline void il_magazine_push(struct il_magazine *magazine, size_t n, void *const *cells)
{
	memcpy(magazine->cells + magazine->floor, cells, n * sizeof(*cells));
	il_fork_order();
	il_magazine_set_count(magazine, magazine->floor + n);
}

/* The idle cells stay sealed, so that the owner has to come for them, and so shows its need. */
static inline void il_magazine_open(struct il_magazine *magazine)
{
	il_assert_locked(&magazine->cache->lock);
	magazine->idle = il_size_min_(magazine->idle, magazine->floor);
	magazine->floor = magazine->idle;
	magazine->stack->base = il_magazine_address(magazine, magazine->floor);
	magazine->stack->end = il_magazine_address(magazine, magazine->rounds);
	magazine->open = true;
}

/* Copies the @n cells at @from in the order in which a stack would give them up. */
static inline void il_copy_popped(void **to, void *const *from, size_t n)
{
	for (size_t i = 0; i < n; i++)
		to[i] = from[n - 1 - i];
}

#endif
