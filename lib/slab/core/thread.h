/* SPDX-License-Identifier: MIT */
/* Each thread's table of slots, from its first call to its exit. */
#ifndef IL_LIB_SLAB_THREAD_H_
#define IL_LIB_SLAB_THREAD_H_

#include "magazine.h"

/* Creates the key whose destructor sees threads out. 0 or an errno. */
int il_threads_init(void);

/*
 * The calling thread's slot, after answering any request to hand magazines in. NULL if the cache
 * has no magazines, the thread is past its exit, or there is no memory for the table.
 */
struct il_slot *il_thread_slot(const struct il_cache *cache);

/* The same if it is there already and no request is waiting, or else NULL. */
struct il_slot *il_thread_ready_slot(const struct il_cache *cache);

/* Hands in the caller's magazines, and asks every other thread to. Takes the locks. */
void il_threads_recall(struct il_cache *cache);

/* Makes @cache counted, if it is not yet, while other threads use it. Takes the locks. */
void il_threads_start_counting(struct il_cache *cache);

/* Counts what calls that overlapped that may have left uncounted. Takes the locks. */
void il_threads_settle_stragglers(struct il_cache *cache);

/* These need the registry's lock and the cache's. */

/* The objects that are live. Exact unless a call on the cache is in progress. */
ptrdiff_t il_threads_count_live(const struct il_cache *cache);

/* Takes every thread's magazines and clears its slot. No call on the cache may be in progress. */
void il_threads_clear(struct il_cache *cache);

/* In the child of a fork: no other thread will answer a request, or use its magazines. */
void il_threads_mark_others_gone(void);

#endif
