// SPDX-License-Identifier: MIT
/*
 * A daemon's life, sped up. In each phase the load moves to other caches and another level, and
 * short-lived threads replace objects at random while the main thread reaps. At the end of a phase
 * resident memory must be close to what the live objects need.
 *
 * An object cannot move, so a survivor keeps its pages. "pinned" is the size of the pages that live
 * objects touch, worked out here from their addresses: the least that any reaper could reach.
 * It stands well above "live" after a fall in load, whose survivors are scattered at random.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <inlay/slab.h>

#include "support/random.h"
#include "support/require.h"

#define MIB ((size_t)1 << 20)
#define PEAK (96 * MIB) /* of one cache */
#define THREADS 6
#define STEPS 20000 /* in the life of a thread */

struct pool {
	size_t size;
	struct il_cache *cache;
	void *_Atomic *places;
	size_t nr_places;
	size_t wanted; /* places from here on are to be empty */
};

static struct pool pools[] = { { .size = 72 },	 { .size = 200 },   { .size = 1000 },
			       { .size = 5000 }, { .size = 40000 }, { .size = 700000 } };

#define POOLS (sizeof(pools) / sizeof(pools[0]))

static atomic_size_t allocations;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static size_t resident_bytes(void)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	size_t kib = 0;
	char line[256];

	require(file, "cannot read /proc/self/smaps_rollup");
	while (!kib && fgets(line, sizeof(line), file))
		if (!strncmp(line, "Anonymous:", 10))
			kib = strtoul(line + 10, NULL, 10);
	fclose(file);
	return kib * 1024;
}

/* Gives a place a new object, or none if it is not wanted, and frees the old one. */
static void renew(struct pool *pool, size_t place)
{
	const size_t last = pool->size / sizeof(size_t) - 1;
	size_t *object = NULL;

	if (place < pool->wanted) {
		object = il_cache_alloc(pool->cache);
		require(object, "out of memory");
		for (size_t i = 0; i < last; i += 512)
			object[i] = ~place;
		object[last] = ~place;
		allocations++;
	}
	object = atomic_exchange(&pool->places[place], object);
	require(!object || (object[0] == ~place && object[last] == ~place),
		"an object was damaged");
	il_cache_free(pool->cache, object);
}

static void *churn(void *random)
{
	for (int step = 0; step < STEPS; step++) {
		/* The larger the objects, the rarer. */
		struct pool *pool =
			&pools[__builtin_ctzll(test_random(random) | 1U << (POOLS - 1))];

		if (pool->wanted)
			renew(pool, test_below(random, pool->wanted));
	}
	return NULL;
}

static void shift_load(size_t phase, uint64_t *random)
{
	/* Of PEAK, in 64ths: a rush, a busy time, a lull and a night. */
	static const size_t levels[] = { 64, 24, 4, 0 };

	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		const size_t old = pool->wanted;
		const size_t level = levels[phase % 4] >> test_below(random, 4);

		pool->wanted = pool->nr_places * level / 64;
		for (size_t place = old; place < pool->wanted; place++)
			renew(pool, place);
		for (size_t place = pool->wanted; place < old; place++)
			renew(pool, place);
	}
}

static size_t run_threads(double until, uint64_t *random)
{
	pthread_t threads[THREADS];
	uint64_t seeds[THREADS];
	size_t started = 0, ended = 0;

	do {
		for (; started < ended + THREADS && (!started || now() < until); started++) {
			const size_t i = started % THREADS;

			seeds[i] = test_random(random);
			require(!pthread_create(&threads[i], NULL, churn, &seeds[i]), "no thread");
		}
		pthread_join(threads[ended++ % THREADS], NULL);
		if (ended % THREADS == 0)
			il_cache_reap_all();
	} while (ended < started);
	return ended;
}

static int compare_addresses(const void *a, const void *b)
{
	const uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;

	return (left > right) - (left < right);
}

static size_t pinned_bytes(const struct pool *pool, uintptr_t *scratch)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t pages = 0, next = 0;

	for (size_t i = 0; i < pool->wanted; i++)
		scratch[i] = (uintptr_t)pool->places[i];
	qsort(scratch, pool->wanted, sizeof(*scratch), compare_addresses);
	for (size_t i = 0; i < pool->wanted; i++) {
		const size_t first = scratch[i] / page > next ? scratch[i] / page : next;

		next = (scratch[i] + pool->size - 1) / page + 1;
		pages += next - first;
	}
	return pages * page;
}

/* Resident from the start, so that it is part of the baseline. */
static void *new_table(size_t n)
{
	void *table = malloc(n * sizeof(void *));

	require(table, "out of memory");
	explicit_bzero(table, n * sizeof(void *));
	return table;
}

static void judge(double time, bool scattered, size_t threads, size_t baseline, uintptr_t *scratch)
{
	size_t live = 0, pinned = 0;
	struct il_cache_info info;

	il_cache_reap_all();
	il_cache_reap_all();

	const size_t total = resident_bytes(), resident = total > baseline ? total - baseline : 0;

	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		il_cache_stats(pool->cache, &info);
		require(info.live == pool->wanted, "the count of live objects is wrong");
		live += info.live * pool->size;
		pinned += pinned_bytes(pool, scratch);
	}
	printf("%8.1f %8zu %12zu %9.1f %9.1f %9.1f\n", time, threads, (size_t)allocations,
	       (double)live / MIB, (double)pinned / MIB, (double)resident / MIB);
	fflush(stdout);
	require(resident <= pinned + pinned / 20 + 6 * MIB, "free pages stay resident");
	require(scattered || resident <= live + live / 20 + 6 * MIB,
		"resident memory does not follow the live objects");
}

int main(int argc, char **argv)
{
	char *end = NULL;
	const double seconds = argc == 2 ? strtod(argv[1], &end) : 0;

	if (!(seconds > 0 && seconds < 1e9) || *end) {
		fputs("usage: soak SECONDS\n", stderr);
		return 1;
	}

	/* Or glibc would raise it, and keep the megabytes that our own qsort() borrows. */
	mallopt(M_MMAP_THRESHOLD, 128 * 1024);

	uint64_t random = test_seed();
	uintptr_t *scratch = new_table(PEAK / pools[0].size);

	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		pool->cache = il_cache_create("soak", pool->size, 0, NULL);
		require(pool->cache, "out of memory");
		pool->nr_places = PEAK / pool->size;
		pool->places = new_table(pool->nr_places);
	}

	const size_t baseline = resident_bytes();
	const double start = now();
	size_t threads = 0;

	printf("%8s %8s %12s %9s %9s %9s (MiB)\n", "seconds", "threads", "allocations", "live",
	       "pinned", "resident");
	/* Whole days only, so that the last phase leaves nothing live. */
	for (size_t phase = 0; phase % 4 || now() - start < seconds; phase++) {
		shift_load(phase, &random);
		threads += run_threads(now() + (phase % 4 == 3 ? 0.1 : 1), &random);
		judge(now() - start, phase % 4 == 1 || phase % 4 == 2, threads, baseline, scratch);
	}
	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		require(!il_cache_destroy(pool->cache), "objects were lost");
		free(pool->places);
	}
	free(scratch);
	puts("resident memory followed the live objects");
	return 0;
}
