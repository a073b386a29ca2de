/* SPDX-License-Identifier: MIT */
/*
 * A magazine is one thread's stack of free cells for one cache. This file has its operations, and
 * the protocol by which other threads take those cells back. Functions need cache->lock unless
 * their comment says otherwise.
 */
#ifndef IL_LIB_SLAB_MAGAZINE_H_
#define IL_LIB_SLAB_MAGAZINE_H_

#include "../internal.h"

#include <string.h>

/* The most cells that move between two layers in one step. */
#define IL_BATCH 256U

/* The fewest rounds with which a magazine starts. A limit's stealing leaves it at least these. */
#define IL_MIN_ROUNDS 16U

/* The most that the objects in one thread's magazines, of all caches, may add up to. */
#define IL_THREAD_MAX_BYTES ((size_t)4 << 20)

/* An entry of a thread's table. Its size is a power of two, so none straddles a cache line. */
struct il_slot {
	struct il_cache_slot_v2_ stack;
	struct il_magazine *magazine;
};

/*
 * A thread that has magazines.
 *
 * This is not thread-local, and other threads never touch the thread's thread-local memory. If a
 * thread's first call comes in the last round of pthread key destructors, thread_exit() never runs
 * for it, and that memory vanishes without notice.
 */
struct il_thread {
	struct il_slot *slots; /* by cache id */
	size_t nr_slots;
	size_t bytes;	  /* atomic: the sum of capacity * stride over its magazines */
	unsigned denials; /* how often its bound has kept a magazine from growing */
	bool gone;	  /* atomic: it did not survive a fork() */

	/* Under il_registry.lock. */
	struct il_hlist_node link;
	struct il_hlist magazines;
	struct il_magazine *victim; /* the next magazine for thread_evict() to empty */

	/* il_generation when it was made, which tells a child's threads from its parent's. */
	unsigned generation;
};

/*
 * The array of a magazine, in which first, floor and rounds are indexes:
 *
 *   cells:  | taken | sealed | open to the inline path | room |
 *           0       first    floor                     top    rounds <= capacity
 *
 * Only the owner moves top, and it does so without the lock. It never pops below floor without the
 * lock, so any holder of the lock may take the sealed cells.
 */
struct il_magazine {
	struct il_cache_slot_v2_ *stack; /* in the owner's table, or else orphaned_stack */
	struct il_cache_slot_v2_ orphaned_stack;

	/*
	 * The allocation: a NULL, and then the cells. A push on an empty stack compares its object
	 * with that NULL, in the check for a double free.
	 */
	void **array;

	void **cells;
	size_t first;
	size_t floor;
	size_t rounds;
	size_t capacity;
	size_t idle;	/* how many cells, from first up, were not needed since the last reap */
	size_t woken;	/* how many idle cells the owner's last miss unsealed */
	size_t spilled; /* cells that it had no room for, since it last ran empty */
	bool allocates; /* its owner has allocated from the cache; until then, no pop is inline */
	bool robbed;	/* another thread has stolen from it, to stay within a limit */
	uint8_t wary_spills; /* see il_apart_skips_depot() */
	bool open;	     /* if not, the owner's inline calls all miss */
	struct il_cache *cache;
	struct il_hlist_node cache_link;

	/* Changed under both il_registry.lock and cache->lock. thread is NULL in an orphan. */
	struct il_thread *thread;
	struct il_hlist_node thread_link;
};

/* The calling thread's record. NULL until it first needs a magazine, and again after its exit. */
extern __thread struct il_thread *il_self;

/*
 * Points the calling thread's il_cache_table_v2_ at the slots of @thread, or empties it if @thread
 * is NULL. Needs no lock.
 */
void il_magazines_publish(const struct il_thread *thread);

/*
 * Returns false if il_cache_table_v2_ belongs to another copy of the library, or if TSan or
 * Helgrind must be told of each push. Needs no lock.
 */
bool il_magazines_can_inline(void);

/* Chooses the sizes of a new cache's magazines. */
void il_magazines_plan(struct il_cache *cache);

/* The inline pop and push, for all @n cells or none. For the owner, without cache->lock. */
bool il_magazine_try_pop(struct il_magazine *magazine, size_t n, void **cells);
bool il_magazine_try_push(struct il_magazine *magazine, size_t n, void *const *cells);

/* How many cells the magazine has, sealed or not. Its owner may be changing that. */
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

/* Takes @n sealed cells from the bottom. The result is valid until cache->lock is dropped. */
void *const *il_magazine_steal(struct il_magazine *magazine, size_t n);

/* Closes all the cache's magazines, so that each owner's next call takes the slow path. */
void il_magazines_close(struct il_cache *cache);

/* What il_magazines_seal() has found. */
struct il_sealing {
	size_t sealed;	 /* the sealed cells of all magazines */
	size_t stranded; /* the cells of closed magazines that only a barrier could have sealed */
	bool costly;	 /* it had to run a barrier */
};

/* Seals the cells of every closed magazine. Runs a barrier if an owner might still be popping. */
struct il_sealing il_magazines_seal(struct il_cache *cache);

/* For the owner: gives its empty magazine a new @array, or NULL and 0. Returns the old array. */
void **il_magazine_replace_array(struct il_magazine *magazine, void **array, size_t capacity);

/*
 * For the child of a fork() that found cache->lock held: rolls back any transfer that was in
 * progress, and closes every magazine.
 */
void il_magazines_mend(struct il_cache *cache);

/*
 * Moving cells changes two counts, and the child of a fork() must see both changes or neither. So
 * every such move stands between il_transfer_begin() and il_transfer_end(), and leaves the cells
 * intact at their source until the end. @magazine is NULL if none takes part. @as_owner says that
 * the caller owns it, and so may move its top.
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
 * The rest is for the owner's slow path, which begins with il_magazine_enter(). That closes and
 * seals the magazine, for which the owner needs no barrier, and has il_magazine_compact() move the
 * cells to the start of the array. magazine->floor is then the number of cells. The owner must
 * enter again whenever it has dropped cache->lock, since another thread may have stolen some.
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

/* Takes @n cells from the top. The result is valid until the next push or unlock. */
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

/*
 * Lets the owner's inline calls use the magazine again. The idle cells stay sealed, so an owner
 * that needs them takes the slow path, which is how the next reap knows that they were needed.
 */
static inline void il_magazine_open(struct il_magazine *magazine)
{
	il_assert_locked(&magazine->cache->lock);
	magazine->idle = il_size_min_(magazine->idle, magazine->floor);
	magazine->floor = magazine->idle;
	if (il_likely_(magazine->allocates))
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
