// SPDX-License-Identifier: MIT
/*
 * A daemon's life, sped up, under one budget and with sampling on. In each phase the load moves to
 * other sizes and another level. Short-lived threads replace objects at random while the main
 * thread forks, compacts and reaps. After a busy phase three objects in four expire. Then
 * long-lived threads fill their magazines and go to sleep.
 *
 * At the end of a phase, and in each forked child, one pass of il_move() and the reaper must bring
 * resident memory close to the live bytes: the sizes that were asked for, added up here. Nothing
 * calls il_cache_shrink() or il_cache_flush_thread().
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <inlay/inlay.h>

#include "support/random.h"
#include "support/require.h"

#define MIB ((size_t)1 << 20)
#define PEAK (96 * MIB)	  /* of one pool */
#define BOUND (256 * MIB) /* of the budget; every rush asks for more */
#define SLACK (6 * MIB)	  /* for stacks, bookkeeping and guarded objects */
#define THREADS 6
#define STEPS 20000 /* in the life of a short-lived thread */
#define SLEEPERS 16
#define BURST 1024 /* objects that a sleeper holds at once, at most */
#define SAMPLE_EVERY 2000

struct pool {
	size_t size;   /* of its objects, or their mean size */
	size_t spread; /* if not 0, they come from the zone and differ from @size by up to this */
	struct il_cache *cache;
	void *_Atomic *places;
	size_t nr_places;
	size_t wanted; /* places from here on are to be empty */
};

struct census {
	size_t objects;
	size_t bytes;
};

enum phase {
	RUSH,
	BUSY,
	LULL,
	NIGHT,
	PHASES
};

static struct pool pools[] = {
	{ .size = 72 },	    { .size = 200 },  { .size = 1024, .spread = 1000 },
	{ .size = 1000 },   { .size = 5000 }, { .size = 40000 },
	{ .size = 700000 },
};

#define POOLS (sizeof(pools) / sizeof(pools[0]))

static struct il_budget *budget;
static struct il_zone *zone;
static size_t baseline;
static atomic_size_t allocations, refusals;
static size_t moves, forks, threads_ended;
static pthread_barrier_t wake, sleep_again;
static bool closing;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Above the baseline. */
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
	return kib * 1024 > baseline ? kib * 1024 - baseline : 0;
}

static double mib(size_t bytes)
{
	return (double)bytes / MIB;
}

static size_t size_at(const struct pool *pool, size_t place)
{
	return pool->size - pool->spread + place * 7919 % (2 * pool->spread + 1);
}

/* Returns an object with every page written, or NULL at the budget's bound. */
static size_t *object_new(struct pool *pool, size_t place)
{
	const size_t size = size_at(pool, place), last = size / sizeof(size_t) - 1;
	size_t *object = pool->cache ? il_cache_alloc(pool->cache) : il_zone_alloc(zone, size);

	if (!object) {
		require(errno == ENOSPC, "out of memory");
		refusals++;
		return NULL;
	}
	for (size_t i = 0; i < last; i += 512)
		object[i] = ~place;
	object[last] = ~place;
	allocations++;
	return object;
}

static void object_free(struct pool *pool, size_t place, size_t *object)
{
	const size_t size = size_at(pool, place), last = size / sizeof(size_t) - 1;

	require(!object || (object[0] == ~place && object[last] == ~place),
		"an object was damaged");
	if (pool->cache)
		il_cache_free(pool->cache, object);
	else
		il_zone_free(zone, object, size);
}

static void put(struct pool *pool, size_t place, size_t *object)
{
	object_free(pool, place, atomic_exchange(&pool->places[place], object));
}

/* A refusal empties the place, which is this daemon's eviction. */
static void renew(struct pool *pool, size_t place)
{
	put(pool, place, place < pool->wanted ? object_new(pool, place) : NULL);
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

/* Magazines grow when a burst comes again. */
static void fill_magazines(struct pool *pool)
{
	const size_t n = MIB / 2 / pool->size < BURST ? MIB / 2 / pool->size : BURST;
	size_t *objects[BURST];

	for (int round = 0; round < 8; round++) {
		for (size_t i = 0; i < n; i++)
			objects[i] = object_new(pool, i);
		for (size_t i = 0; i < n; i++)
			object_free(pool, i, objects[i]);
	}
}

static void *sleeper(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&wake);
		if (closing)
			return unused;
		for (struct pool *pool = pools; pool < pools + POOLS; pool++)
			fill_magazines(pool);
		pthread_barrier_wait(&sleep_again);
	}
}

static void shift_load(enum phase phase, uint64_t *random)
{
	static const size_t levels[PHASES] = { 64, 48, 4, 0 }; /* of PEAK, in 64ths */
	const size_t first = test_below(random, POOLS); /* the last may find the budget used up */

	for (size_t i = 0; i < POOLS; i++) {
		struct pool *pool = &pools[(first + i) % POOLS];
		const size_t old = pool->wanted;
		const size_t level = levels[phase] >> test_below(random, phase == RUSH ? 2 : 4);

		pool->wanted = pool->nr_places * level / 64;
		for (size_t place = old; place < pool->wanted; place++)
			renew(pool, place);
		for (size_t place = pool->wanted; place < old; place++)
			renew(pool, place);
	}
}

/* Leaves scattered survivors, which only a move can bring together. */
static void expire(uint64_t *random)
{
	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		for (size_t place = 0; place < pool->wanted; place++) {
			if (test_below(random, 4))
				put(pool, place, NULL);
		}
	}
}

/* An object is out of its place while it moves, so other threads may go on. */
static void compact(void)
{
	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		for (size_t place = 0; place < pool->wanted; place++) {
			void *const object = atomic_exchange(&pool->places[place], NULL);
			void *const moved = il_move(object, NULL, NULL);

			moves += moved != object;
			put(pool, place, moved);
		}
	}
}

/* A reap takes what has been idle since the one before. */
static void reap(void)
{
	il_cache_reap_all();
	il_cache_reap_all();
}

static struct census take_census(const struct pool *pool)
{
	struct census live = { 0, 0 };

	for (size_t place = 0; place < pool->wanted; place++) {
		if (pool->places[place]) {
			live.objects++;
			live.bytes += size_at(pool, place);
		}
	}
	return live;
}

static size_t live_bytes(void)
{
	size_t bytes = 0;

	for (const struct pool *pool = pools; pool < pools + POOLS; pool++)
		bytes += take_census(pool).bytes;
	return bytes;
}

/* il_move() leaves a slab that is four fifths used, so a quarter more than @live may stay. */
static void require_close(size_t resident, size_t live)
{
	require(resident <= live + live / 4 + SLACK, "%.1f MiB are resident for %.1f MiB live",
		mib(resident), mib(live));
}

/* The child has no other thread, but has their magazines and the object that each was holding. */
static pid_t fork_and_judge(void)
{
	const pid_t child = fork();

	require(child >= 0, "cannot fork");
	if (child)
		return child;
	reap();
	compact();
	reap();
	require_close(resident_bytes(), live_bytes() + THREADS * pools[POOLS - 1].size);
	_exit(0);
}

static void run_threads(double until, uint64_t *random)
{
	pthread_t threads[THREADS];
	uint64_t seeds[THREADS];
	size_t started = 0, ended = 0;
	pid_t child = 0;
	int status;

	do {
		for (; started < ended + THREADS && (started < THREADS || now() < until);
		     started++) {
			const size_t i = started % THREADS;

			seeds[i] = test_random(random);
			require(!pthread_create(&threads[i], NULL, churn, &seeds[i]), "no thread");
		}
		if (!child)
			child = fork_and_judge();
		if (ended == THREADS)
			compact();
		pthread_join(threads[ended++ % THREADS], NULL);
		require(il_budget_held(budget) <= BOUND, "the budget is overdrawn");
		if (ended % THREADS == 0)
			il_cache_reap_all();
	} while (ended < started);
	require(waitpid(child, &status, 0) == child && !status, "the forked child failed");
	threads_ended += ended;
	forks++;
}

/* The heap profile's estimate of the live objects. */
static size_t profiled_objects(void)
{
	char *text;
	size_t length, objects;
	FILE *out = open_memstream(&text, &length);

	require(out && !il_cache_print_profile(out) && !fclose(out), "no profile");
	require(sscanf(text, "heap profile: %zu", &objects) == 1, "a profile without a total");
	free(text);
	return objects;
}

static void judge_counts(void)
{
	size_t objects = 0;

	for (const struct pool *pool = pools; pool < pools + POOLS; pool++) {
		struct il_cache_info cache_info;
		struct il_zone_info zone_info;
		const size_t live = take_census(pool).objects;

		if (pool->cache)
			il_cache_stats(pool->cache, &cache_info);
		else
			il_zone_stats(zone, &zone_info);
		require((pool->cache ? cache_info.live : zone_info.live) == live,
			"the count of live objects is wrong");
		objects += live;
	}

	/* Within eight standard deviations, which is exact when nothing is live. */
	const size_t estimate = profiled_objects();
	const double error = (double)estimate - (double)objects;

	require(error * error <= 64.0 * SAMPLE_EVERY * (double)objects,
		"the profile has %zu objects for %zu", estimate, objects);
}

static void judge_memory(double time)
{
	const size_t live = live_bytes(), untended = resident_bytes();

	reap();

	const size_t reaped = resident_bytes();

	compact();
	reap();

	const size_t resident = resident_bytes();

	printf("%8.1f %9.1f %9.1f %9.1f %9.1f\n", time, mib(live), mib(untended), mib(reaped),
	       mib(resident));
	fflush(stdout);
	/* Bookkeeping and up to 1,024 guarded objects, of any size, lie outside the budget. */
	require(untended <= BOUND + BOUND / 16, "resident memory is over the budget");
	require_close(resident, live);
}

/* Resident from the start, so that it is part of the baseline. */
static void *new_table(size_t n)
{
	void *table = malloc(n * sizeof(void *));

	require(table, "out of memory");
	explicit_bzero(table, n * sizeof(void *));
	return table;
}

static void set_up(void)
{
	budget = il_budget_create("soak", BOUND);

	const struct il_cache_options options = { .budget = budget };

	zone = il_zone_create("soak", &options);
	require(budget && zone, "out of memory");
	require(!il_cache_sample(NULL, SAMPLE_EVERY, IL_SAMPLE_GUARD));
	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		if (!pool->spread) {
			pool->cache = il_cache_create("soak", pool->size, 0, &options);
			require(pool->cache, "out of memory");
		}
		pool->nr_places = PEAK / pool->size;
		pool->places = new_table(pool->nr_places);
	}
	require(!pthread_barrier_init(&wake, NULL, SLEEPERS + 1));
	require(!pthread_barrier_init(&sleep_again, NULL, SLEEPERS + 1));
	baseline = resident_bytes();
}

static void tear_down(void)
{
	for (struct pool *pool = pools; pool < pools + POOLS; pool++) {
		require(!il_cache_destroy(pool->cache), "objects were lost");
		free(pool->places);
	}
	require(!il_zone_destroy(zone) && !il_budget_destroy(budget), "objects were lost");
}

static void run_phase(enum phase phase, double start, uint64_t *random)
{
	const size_t refused = refusals;

	shift_load(phase, random);
	run_threads(now() + (phase == NIGHT ? 0.1 : 1), random);
	if (phase == BUSY)
		expire(random);
	pthread_barrier_wait(&wake);
	pthread_barrier_wait(&sleep_again);
	judge_memory(now() - start);
	judge_counts();
	require(phase != RUSH || refusals > refused, "the rush did not reach the budget's bound");
}

int main(int argc, char **argv)
{
	char *end = NULL;
	const double seconds = argc == 2 ? strtod(argv[1], &end) : 0;

	if (!(seconds > 0 && seconds < 1e9) || *end) {
		fputs("usage: soak SECONDS\n", stderr);
		return 1;
	}

	uint64_t random = test_seed();
	pthread_t sleepers[SLEEPERS];
	const double start = now();

	set_up();
	for (size_t i = 0; i < SLEEPERS; i++)
		require(!pthread_create(&sleepers[i], NULL, sleeper, NULL), "no thread");
	printf("%8s %9s %9s %9s %9s (MiB)\n", "seconds", "live", "resident", "reaped", "compacted");
	/* Whole days only, so that the last phase leaves nothing live. */
	do {
		for (enum phase phase = RUSH; phase < PHASES; phase++)
			run_phase(phase, start, &random);
	} while (now() - start < seconds);
	closing = true;
	pthread_barrier_wait(&wake);
	for (size_t i = 0; i < SLEEPERS; i++)
		pthread_join(sleepers[i], NULL);
	tear_down();
	printf("%zu allocations, %zu refusals, %zu moves, %zu threads, %zu forks\n",
	       (size_t)allocations, (size_t)refusals, moves, threads_ended, forks);
	puts("resident memory followed the live bytes");
	return 0;
}
