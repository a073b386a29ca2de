/* SPDX-License-Identifier: MIT */
/*
 * A thread that the test moves from one il_park() point of the library to another. Only the debug
 * and ASan builds have the points, so a file that uses this is inside #ifdef IL_PARK_POINTS.
 */
#ifndef SLAB_RACER_H
#define SLAB_RACER_H

#include <semaphore.h>

#include "fixture.h"

struct racer {
	pthread_t thread;
	sem_t go, stopped;
	void (*job)(void *arg);
	void *arg;
	const char *points; /* where to stop next */
	const char *at;
};

/*
 * Both let the thread run until it reaches one of @points, which are separated by spaces, and
 * return that point's name. "*" means any point. They return "end" if the job ends first.
 */
const char *racer_start(struct racer *racer, void (*job)(void *arg), void *arg, const char *points);
const char *racer_run_to(struct racer *racer, const char *points);

/* racer_run_to() in two halves, for a thread that will block until the test moves another. */
void racer_release(struct racer *racer, const char *points);
const char *racer_await(struct racer *racer);

/* For a job or a callback that wants a point of its own. */
void racer_pass(const char *point);

/* Runs the job to its end, and lets the thread exit. */
void racer_finish(struct racer *racer);

/* Fails the test unless @step, one of the calls above, stops at @point. */
#define expect_stop(step, point)                  \
	do {                                      \
		const char *const stop_ = (step); \
                                                  \
		cr_assert_str_eq(stop_, point);   \
	} while (0)

#endif
