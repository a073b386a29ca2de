/* SPDX-License-Identifier: MIT */
/* A thread's table and magazines, from its first call to its exit, and the bound on their bytes. */
#ifndef IL_LIB_SLAB_THREAD_H_
#define IL_LIB_SLAB_THREAD_H_

#include "magazine.h"

/* Creates the pthread key whose destructor runs at each thread's exit. Returns 0 or an errno. */
int il_threads_init(void);

/* The slow half of il_thread_magazine(). */
struct il_magazine *il_thread_add_magazine(struct il_cache *cache);

/*
 * The calling thread's magazine, made on first use. NULL if the cache has no magazines, the thread
 * is past its exit, or there is no memory. No lock may be held.
 */
static inline struct il_magazine *il_thread_magazine(struct il_cache *cache)
{
	const struct il_thread *const thread = il_self;

	if (il_likely_(thread && cache->id < thread->nr_slots && thread->slots[cache->id].magazine))
		return thread->slots[cache->id].magazine;
	return cache->base_rounds ? il_thread_add_magazine(cache) : NULL;
}

/*
 * Changes the capacity of the caller's magazine, which it has entered, and enters it again.
 * Does nothing if the thread's bound or the lack of memory forbids it.
 * Needs the cache's lock, and drops it meanwhile.
 */
void il_thread_resize(struct il_magazine *magazine, size_t capacity);

/* Takes each magazine of a dying cache from its thread. Needs il_registry.lock and cache->lock. */
void il_threads_orphan_all(struct il_cache *cache);

/* Frees the orphans of a cache that nobody else can reach any more. No lock may be held. */
void il_threads_free_orphans(struct il_cache *cache);

/* The rest are for the child of a fork(), and need il_registry.lock. */

/* If that lock was held at the fork: rebuilds each thread's list of magazines from the caches. */
void il_threads_mend(void);

/* On the thread that forked: marks the parent's other threads as gone. They need no barrier. */
void il_threads_mark_others_gone(void);

#endif
