/* SPDX-License-Identifier: MIT */
/*
 * The library's mutex, and the tools for data that must survive a fork().
 *
 * No lock is taken for a fork(), so a child may find one held by a thread that no longer exists,
 * with the data half changed. The child repairs such data before it first takes any lock.
 */
#ifndef IL_LIB_SLAB_LOCK_H_
#define IL_LIB_SLAB_LOCK_H_

#include "../park.h"

#include <inlay/bug.h>
#include <inlay/hlist.h>

#include <pthread.h>
#include <time.h>

/* For words that are read outside the lock, or outside the thread, that writes them. */
#define il_read(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define il_write(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define il_add(word, n) __atomic_add_fetch(&(word), n, __ATOMIC_RELAXED)

/*
 * A release store for cold paths. It is an exchange, the only store that Helgrind knows as atomic.
 */
#define il_publish(word, value) ((void)__atomic_exchange_n(&(word), value, __ATOMIC_RELEASE))

/*
 * A child sees another thread's stores up to some point in program order, as a signal handler
 * would. So a compiler barrier is all that it takes to order two stores for the child.
 */
#define il_fork_order() __atomic_signal_fence(__ATOMIC_SEQ_CST)

struct il_lock {
	pthread_mutex_t mutex;
	uintptr_t owner; /* its pthread_t or 0; kept only under IL_DEBUG */
};

/* Locks are held for less time than it takes to sleep, so spin first where the C library can. */
/* clang-format off */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define IL_LOCK_INIT { PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, 0 }
#else
#define IL_LOCK_INIT { PTHREAD_MUTEX_INITIALIZER, 0 }
#endif
/* clang-format on */

/* The fork() calls that are between their handlers. A child has it above 0 until it is repaired. */
extern unsigned il_forks;

/* Goes up by one in each child, when it is repaired. */
extern unsigned il_generation;

/* The three fork handlers. @mend is what repairs the child. */
void il_fork_prepare(void (*mend)(void));
void il_fork_parent(void);
void il_fork_child(void);

/* Repairs the child at once if this is one: other people's handlers may run before ours. */
IL_COLD_ void il_fork_check(void);

static inline void il_lock_set_owner(struct il_lock *lock, bool held)
{
	if (IL_DEBUG_)
		il_write(lock->owner, held ? (uintptr_t)pthread_self() : 0);
}

static inline bool il_lock_is_mine(const struct il_lock *lock)
{
	return il_read(lock->owner) == (uintptr_t)pthread_self();
}

#define il_assert_locked(lock) \
	((void)IL_DEBUG_ON_(!il_lock_is_mine(lock), "a lock of the slab cache is not held", lock))

static inline void il_lock(struct il_lock *lock)
{
	if (il_unlikely_(__atomic_load_n(&il_forks, __ATOMIC_ACQUIRE)))
		il_fork_check();
	il_park("lock");
	pthread_mutex_lock(&lock->mutex);
	il_lock_set_owner(lock, true);
}

static inline void il_unlock(struct il_lock *lock)
{
	il_assert_locked(lock);
	il_lock_set_owner(lock, false);
	pthread_mutex_unlock(&lock->mutex);
}

/* Sets up a condition variable for il_lock_wait(). */
void il_cond_init(pthread_cond_t *cond);

/*
 * Waits for @cond, and cannot be cancelled. Returns false once @deadline has passed, which is a
 * time of CLOCK_MONOTONIC, or NULL for none.
 */
bool il_lock_wait(struct il_lock *lock, pthread_cond_t *cond, const struct timespec *deadline);

/* In a child: takes @lock for the repair. Returns true if a vanished thread was holding it. */
bool il_lock_recover(struct il_lock *lock);

/*
 * A chain is an il_hlist whose forward links are whole at every instant. Walk it as any il_hlist.
 * In a child, il_chain_mend() restores the backward links.
 */
void il_chain_add(struct il_hlist_node *node, struct il_hlist *chain);
void il_chain_del(struct il_hlist_node *node);
void il_chain_mend(struct il_hlist *chain);

#endif
