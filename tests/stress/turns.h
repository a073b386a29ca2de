/* SPDX-License-Identifier: MIT */
/*
 * Two calls on two threads, the second strictly after the first. The threads take turns through
 * relaxed atomics, which TSan does not count as order. So it reports whatever the calls share and
 * the library itself leaves unordered, on every run.
 */
#ifndef STRESS_TURNS_H
#define STRESS_TURNS_H

#include <pthread.h>
#include <sched.h>

#include "support/require.h"

struct turns {
	void (*first)(void);
	unsigned done;
};

static inline void turns_await(const struct turns *turns, unsigned done)
{
	while (__atomic_load_n(&turns->done, __ATOMIC_RELAXED) < done)
		sched_yield();
}

static inline void *turns_go_first(void *arg)
{
	struct turns *const turns = arg;

	turns->first();
	__atomic_store_n(&turns->done, 1, __ATOMIC_RELAXED);

	/* A thread takes the library's locks as it exits, and they would give the order. */
	turns_await(turns, 2);
	return NULL;
}

/* @first runs on a new thread, and @second on this one. */
static inline void take_turns(void (*first)(void), void (*second)(void))
{
	struct turns turns = { first, 0 };
	pthread_t thread;

	require(!pthread_create(&thread, NULL, turns_go_first, &turns));
	turns_await(&turns, 1);
	second();
	__atomic_store_n(&turns.done, 2, __ATOMIC_RELAXED);
	require(!pthread_join(thread, NULL));
}

#endif
