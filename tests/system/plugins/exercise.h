/* SPDX-License-Identifier: MIT */
/* Two threads use the caches of some sides by turns, and check the objects and the statistics. */
#ifndef TEST_EXERCISE_H
#define TEST_EXERCISE_H

#include <pthread.h>
#include <string.h>

#include "side.h"
#include "support/require.h"

#define MAX_SIDES 2
#define OBJECTS 700 /* for each thread and side: several magazines */

struct exercise {
	const struct side *const *sides;
	size_t nr_sides;
	pthread_barrier_t barrier;
	unsigned char *objects[2][OBJECTS][MAX_SIDES];
};

static inline unsigned char exercise_mark(size_t thread, size_t object, size_t side)
{
	return (unsigned char)((object * 2 + thread) * MAX_SIDES + side);
}

static inline void exercise_expect_live(struct exercise *run, size_t live)
{
	pthread_barrier_wait(&run->barrier);
	for (size_t s = 0; s < run->nr_sides; s++)
		run->sides[s]->expect_live(live);
	pthread_barrier_wait(&run->barrier);
}

static inline void exercise_fill(struct exercise *run, size_t thread)
{
	for (size_t i = 0; i < OBJECTS; i++) {
		for (size_t s = 0; s < run->nr_sides; s++) {
			unsigned char *object = run->sides[s]->alloc();

			require(object);
			memset(object, exercise_mark(thread, i, s), run->sides[s]->size);
			run->objects[thread][i][s] = object;
		}
	}
}

/* An object that is smaller than its side asked for has been overwritten by a neighbour. */
static inline void exercise_drain(struct exercise *run, size_t thread)
{
	for (size_t i = 0; i < OBJECTS; i++) {
		for (size_t s = 0; s < run->nr_sides; s++) {
			unsigned char *object = run->objects[thread][i][s];

			for (size_t byte = 0; byte < run->sides[s]->size; byte++)
				require(object[byte] == exercise_mark(thread, i, s),
					"objects of %zu bytes overlap", run->sides[s]->size);
			run->sides[s]->free(object);
		}
	}
}

/* A thread frees its own objects in the first round, and the other thread's in the second. */
static inline void exercise_rounds(struct exercise *run, size_t thread)
{
	for (size_t round = 0; round < 2; round++) {
		exercise_fill(run, thread);
		exercise_expect_live(run, (size_t)2 * OBJECTS);
		exercise_drain(run, thread ^ round);
		exercise_expect_live(run, 0);
	}
}

static inline void *exercise_second_thread(void *run)
{
	exercise_rounds(run, 1);
	return NULL;
}

/* Each side has created its cache, and has no live object. */
static inline void exercise(const struct side *const *sides, size_t nr_sides)
{
	struct exercise run = { .sides = sides, .nr_sides = nr_sides };
	pthread_t thread;

	require(nr_sides <= MAX_SIDES && !pthread_barrier_init(&run.barrier, NULL, 2));
	require(!pthread_create(&thread, NULL, exercise_second_thread, &run));
	exercise_rounds(&run, 0);
	require(!pthread_join(thread, NULL));
	for (size_t s = 0; s < nr_sides; s++)
		sides[s]->expect_live(0);
	pthread_barrier_destroy(&run.barrier);
}

#endif
