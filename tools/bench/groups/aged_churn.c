/* SPDX-License-Identifier: MIT */
/* Loads that go on and on, in nanoseconds for one alloc and one free on each thread. */
#include <stdbool.h>

#include "aged.h"
#include "workers.h"

#define EXPIRING 10 /* one object in so many */
#define LINE 64	    /* bytes of a cache line */
#define WRITES 8    /* to a neighbour, each time that it is allocated */

/* Frees @n random members of the live set, and moves the survivors to the front. */
TIMED static void expire_some(struct worker *worker, size_t n)
{
	void **const objects = worker->objects;
	const size_t survivors = live - n;
	uint64_t random = worker->random;
	uint64_t balance = 0;

	for (size_t left = live; left > survivors; left--) {
		void **const victim = &objects[bench_random_below(&random, (uint32_t)left)];

		destroy(&heap, &balance, *victim);
		*victim = objects[left - 1];
	}
	worker->random = random;
	worker->balance += balance;
}

static size_t expire_batch(void *arg)
{
	struct worker *const worker = arg;
	const size_t n = live / EXPIRING;
	size_t done;

	for (done = 0; done < BATCH; done += n) {
		expire_some(worker, n);
		fill(&worker->balance, worker->objects + live - n, n);
	}
	return done;
}

static void expire(struct worker *worker)
{
	measure_mixed(worker, expire_batch);
}

/* A tenth of the live set is freed at random, and only then are as many allocated. */
void aged_expire(char *const *args)
{
	heap_open(&heap, object_size(args[0]));
	live = bench_number(args[1], EXPIRING, MAX_LIVE);
	threads = 1;
	run_workers(expire);
}

/* Bursts on a cache with a limit, or with none if that is 0. The peers never have one. */
void aged_bursts(char *const *args)
{
	const size_t size = object_size(args[0]);
	const size_t limit = bench_number(args[3], 0, SIZE_MAX);

	live = bench_number(args[1], 1, MAX_LIVE);
	threads = bench_number(args[2], 1, MAX_THREADS);
	if (limit && limit < live * threads)
		bench_fail("the bursts do not fit under a limit of %zu", limit);
#ifdef HEAP_IS_INLAY
	const unsigned flags = bench_number(args[4], 0, 1) ? IL_CACHE_ROUGH_PEAK : 0;

	heap_open_with(&heap, size,
		       &(const struct il_cache_options){ .flags = flags, .limit = limit });
#else
	heap_open(&heap, size);
#endif
	run_workers(burst);
}

static bool seasoned; /* each thread has allocated before the deal */
static void **dealt;  /* allocated one after the other, and taken by the threads in turn */

TIMED static void scribble(void *const *objects, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		volatile uint64_t *const word = objects[i];

		*word = *word;
	}
}

static size_t reuse_batch(void *arg)
{
	struct worker *const worker = arg;
	uint64_t balance = 0;
	size_t done;

	for (done = 0; done < BATCH; done += live) {
		drain(&balance, worker->objects, live);
		fill(&balance, worker->objects, live);
		for (unsigned pass = 0; pass < WRITES; pass++)
			scribble(worker->objects, live);
	}
	worker->balance += balance;
	return done;
}

static void reuse(struct worker *worker)
{
	if (seasoned) {
		fill(&worker->balance, worker->objects, 1);
		drain(&worker->balance, worker->objects, 1);
	}
	if (worker->id == 0)
		fill(&worker->balance, dealt, threads * live);
	pthread_barrier_wait(&warm);
	for (size_t i = 0; i < live; i++)
		worker->objects[i] = dealt[i * threads + worker->id];
	measure(worker, reuse_batch);
	drain(&worker->balance, worker->objects, live);
}

/*
 * Two threads are dealt alternate objects, and from then on each frees, allocates and writes its
 * own. An allocator that gives a thread back what it freed keeps both writing to the same lines.
 * With HWALIGN, inlay's cache has that flag and the peers are asked for whole lines.
 */
void aged_neighbours(char *const *args)
{
	const size_t size = object_size(args[0]);
	const size_t hwalign = bench_number(args[2], 0, 1);

	live = bench_number(args[1], 1, MAX_LIVE);
	seasoned = bench_number(args[3], 0, 1);
	threads = 2;
	dealt = bench_map(threads * live * sizeof(*dealt));
#ifdef HEAP_IS_INLAY
	const struct il_cache_options options = { .flags = hwalign ? IL_CACHE_HWALIGN : 0 };

	heap_open_with(&heap, size, &options);
#else
	heap_open(&heap, hwalign ? (size + LINE - 1) / LINE * LINE : size);
#endif
	run_workers(reuse);
}
