/* SPDX-License-Identifier: MIT */
/*
 * How the slab workloads use an object.
 *
 * Its first word is written after alloc and read before free. The words read must add up to the
 * words written, which fails an allocator that hands an object out twice.
 */
#ifndef BENCH_OBJECTS_H
#define BENCH_OBJECTS_H

#include "../heap.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define BATCH 32768 /* operations between two readings of the clock */

/* Two cache lines, since processors fetch them in pairs. */
#define APART __attribute__((__aligned__(128)))

/* Each timed loop starts on a line, so that no contender gains by where the linker put it. */
#define TIMED __attribute__((__noinline__, __aligned__(64)))

/* The heap of every workload that needs only one. */
static struct heap heap;

static BENCH_INLINE void *create(const struct heap *from, uint64_t *balance, uint64_t word)
{
	uint64_t *const object = heap_alloc(from);

	*object = word;
	*balance += word;
	bench_barrier();
	return object;
}

static BENCH_INLINE void destroy(const struct heap *from, uint64_t *balance, void *object)
{
	*balance -= *(const uint64_t *)object;
	heap_free(from, object);
}

TIMED __attribute__((__unused__)) static void fill(uint64_t *total, void **objects, size_t n)
{
	uint64_t balance = 0;

	for (size_t i = 0; i < n; i++)
		objects[i] = create(&heap, &balance, i);
	*total += balance;
}

TIMED __attribute__((__unused__)) static void drain(uint64_t *total, void **objects, size_t n)
{
	uint64_t balance = 0;

	for (size_t i = 0; i < n; i++)
		destroy(&heap, &balance, objects[i]);
	*total += balance;
}

static inline void shuffle(void **objects, size_t n, uint64_t *seed)
{
	for (; n > 1; n--) {
		void **const other = &objects[bench_random_below(seed, (uint32_t)n)];
		void *const object = *other;

		*other = objects[n - 1];
		objects[n - 1] = object;
	}
}

/* A command-line argument that gives the size of an object. */
static inline size_t object_size(const char *text)
{
	return bench_number(text, sizeof(uint64_t), HEAP_MAX_SIZE);
}

static inline void expect_balanced(uint64_t balance)
{
	if (balance)
		bench_fail("objects changed while they were live");
}

#endif
