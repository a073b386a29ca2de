/* SPDX-License-Identifier: MIT */
/* Allocator speed where a slab cache might be at its worst. A pair is an alloc and a free. */
#include <pthread.h>

#include "objects.h"

#define SIZE 64 /* of an object, unless the workload has its own */
#define BURST 1000
#define MIXED_LIVE 1000 /* in each cache */
#define CROWD 8
#define CROWD_CORES 2
#define CROWD_BURST 10000
#define CROWD_SHARED 32000
#define CROWD_BURST_PAIRS 1000000 /* for each thread */
#define CROWD_SWAP_PAIRS 125000
#define BULK 32
#define BULK_BURST 1024

static void **objects;
static uint64_t seed = 1;
static uint64_t unread; /* words written less words read */

static void report_steady(size_t (*batch)(void *arg))
{
	bench_time(batch, NULL, BENCH_WARM_UP_NS);
	bench_result("time", bench_time(batch, NULL, BENCH_MEASURE_NS));
}

static const size_t mixed_sizes[] = { 16,  24,	32,  40,  48,  64,  72,	 96,  112, 128,
				      160, 200, 256, 320, 384, 448, 520, 640, 800, 1024 };
static struct heap mixed_heaps[COUNT(mixed_sizes)];

TIMED static size_t mixed_batch(void *arg)
{
	void **const all = objects;
	uint64_t random = seed;
	uint64_t balance = 0;
	size_t done;

	(void)arg;
	for (done = 0; done < BATCH; done += COUNT(mixed_heaps)) {
		for (size_t n = 0; n < COUNT(mixed_heaps); n++) {
			void **const victim =
				&all[n * MIXED_LIVE + bench_random_below(&random, MIXED_LIVE)];

			destroy(&mixed_heaps[n], &balance, *victim);
			*victim = create(&mixed_heaps[n], &balance, done);
		}
	}
	seed = random;
	unread += balance;
	return done;
}

/* Replace a random object of each cache in turn. */
static void mixed(void)
{
	const size_t live = COUNT(mixed_heaps) * MIXED_LIVE;

	for (size_t n = 0; n < COUNT(mixed_heaps); n++)
		heap_open(&mixed_heaps[n], mixed_sizes[n]);
	for (size_t i = 0; i < live; i++)
		objects[i] = create(&mixed_heaps[i / MIXED_LIVE], &unread, i);
	report_steady(mixed_batch);
	for (size_t i = 0; i < live; i++)
		destroy(&mixed_heaps[i / MIXED_LIVE], &unread, objects[i]);
}

struct member {
	pthread_t thread;
	unsigned id;
	void (*work)(struct member *member, size_t pairs);
	size_t pairs;
	uint64_t random;
	uint64_t balance;
	uint64_t start;
	uint64_t end;
} APART;

static pthread_barrier_t crowd_gate;

static void *crowd_member(void *arg)
{
	struct member *const member = arg;

	bench_pin(member->id % CROWD_CORES);
	member->work(member, member->pairs / 10);
	pthread_barrier_wait(&crowd_gate);
	member->start = bench_now_ns();
	member->work(member, member->pairs);
	member->end = bench_now_ns();
	pthread_barrier_wait(&crowd_gate); /* so that no thread's exit is timed */
	return NULL;
}

/* Threads wait for a core, so the time is from the first start to the last end, over all pairs. */
static void crowd(void (*work)(struct member *member, size_t pairs), size_t pairs)
{
	static struct member members[CROWD];
	uint64_t start = UINT64_MAX;
	uint64_t end = 0;

	if (pthread_barrier_init(&crowd_gate, NULL, CROWD))
		bench_fail("cannot make a barrier");
	for (unsigned id = 0; id < CROWD; id++) {
		members[id] =
			(struct member){ .id = id, .work = work, .pairs = pairs, .random = id + 1 };
		if (pthread_create(&members[id].thread, NULL, crowd_member, &members[id]))
			bench_fail("cannot start a thread");
	}
	for (const struct member *member = members; member < members + CROWD; member++) {
		pthread_join(member->thread, NULL);
		unread += member->balance;
		start = member->start < start ? member->start : start;
		end = member->end > end ? member->end : end;
	}
	bench_result("time", (double)(end - start) / (double)(CROWD * pairs));
}

static void member_bursts(struct member *member, size_t pairs)
{
	void **const own = objects + (size_t)member->id * CROWD_BURST;

	for (size_t done = 0; done < pairs; done += CROWD_BURST) {
		fill(&member->balance, own, CROWD_BURST);
		drain(&member->balance, own, CROWD_BURST);
	}
}

/* Bursts overflow what a thread caches, so it may be preempted while it holds a shared lock. */
static void crowd_bursts(void)
{
	heap_open(&heap, SIZE);
	crowd(member_bursts, CROWD_BURST_PAIRS);
}

TIMED static void member_swaps(struct member *member, size_t pairs)
{
	void **const all = objects;
	uint64_t random = member->random;
	uint64_t balance = 0;

	for (size_t i = 0; i < pairs; i++) {
		void **const place = &all[bench_random_below(&random, CROWD_SHARED)];
		void *const object = create(&heap, &balance, i);

		destroy(&heap, &balance, __atomic_exchange_n(place, object, __ATOMIC_ACQ_REL));
	}
	member->random = random;
	member->balance += balance;
}

/* Swap a new object into a table that all threads share, and free the one that comes out. */
static void crowd_swaps(void)
{
	heap_open(&heap, SIZE);
	fill(&unread, objects, CROWD_SHARED);
	crowd(member_swaps, CROWD_SWAP_PAIRS);
	drain(&unread, objects, CROWD_SHARED);
}

struct session {
	uint64_t word;
	pthread_mutex_t lock;
	pthread_cond_t wake;
	struct queue {
		struct queue *next;
		struct queue *prev;
	} queues[32];
};

static int session_construct(void *object, void *arg)
{
	struct session *const session = object;

	(void)arg;
	if (pthread_mutex_init(&session->lock, NULL) || pthread_cond_init(&session->wake, NULL))
		bench_fail("cannot construct an object");
	for (size_t i = 0; i < COUNT(session->queues); i++)
		session->queues[i].next = session->queues[i].prev = &session->queues[i];
	return 0;
}

static void session_destruct(void *object, void *arg)
{
	struct session *const session = object;

	(void)arg;
	pthread_cond_destroy(&session->wake);
	pthread_mutex_destroy(&session->lock);
}

TIMED static size_t constructed_batch(void *arg)
{
	void **const all = objects;
	uint64_t balance = 0;
	size_t done;

	(void)arg;
	for (done = 0; done < BATCH; done += BURST) {
		for (size_t i = 0; i < BURST; i++) {
			struct session *const session = create(&heap, &balance, i);

#ifndef HEAP_IS_INLAY
			session_construct(session, NULL);
#endif
			if (session->queues[0].next != session->queues)
				bench_fail("an object is not constructed");
			all[i] = session;
		}
		for (size_t i = 0; i < BURST; i++) {
#ifndef HEAP_IS_INLAY
			session_destruct(all[i], NULL);
#endif
			destroy(&heap, &balance, all[i]);
		}
	}
	unread += balance;
	return done;
}

/* inlay keeps objects constructed. The peers construct and destruct each time. */
static void constructed(void)
{
#ifdef HEAP_IS_INLAY
	const struct il_cache_options options = { .ctor = session_construct,
						  .dtor = session_destruct };

	heap_open_with(&heap, sizeof(struct session), &options);
#else
	heap_open(&heap, sizeof(struct session));
#endif
	report_steady(constructed_batch);
}

#ifdef HEAP_IS_INLAY
TIMED static void fill_bulk(uint64_t *total, void **some, size_t n)
{
	uint64_t balance = 0;

	if (!il_cache_alloc_bulk(heap.cache, n, some))
		bench_fail("out of memory");
	for (size_t i = 0; i < n; i++) {
		*(uint64_t *)some[i] = i;
		balance += i;
	}
	*total += balance;
}

TIMED static void drain_bulk(uint64_t *total, void **some, size_t n)
{
	uint64_t balance = 0;

	for (size_t i = 0; i < n; i++)
		balance -= *(const uint64_t *)some[i];
	il_cache_free_bulk(heap.cache, n, some);
	*total += balance;
}
#else
#define fill_bulk fill
#define drain_bulk drain
#endif

static size_t bulk_batch(void *arg)
{
	size_t done;

	(void)arg;
	for (done = 0; done < BATCH; done += BULK_BURST) {
		for (size_t i = 0; i < BULK_BURST; i += BULK)
			fill_bulk(&unread, objects + i, BULK);
		for (size_t i = 0; i < BULK_BURST; i += BULK)
			drain_bulk(&unread, objects + i, BULK);
	}
	return done;
}

/* inlay makes one call for many objects. The peers loop. */
static void bulk(void)
{
	heap_open(&heap, SIZE);
	report_steady(bulk_batch);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} all[] = {
		{ "mixed", mixed },
		{ "crowd-bursts", crowd_bursts },
		{ "crowd-swaps", crowd_swaps },
		{ "constructed", constructed },
		{ "bulk", bulk },
	};

	if (argc != 2)
		bench_fail("usage: %s WORKLOAD", argv[0]);
	heap_identify();
	objects = bench_map(CROWD * CROWD_BURST * sizeof(*objects)); /* the largest live set */
	for (size_t i = 0; i < COUNT(all); i++) {
		if (strcmp(all[i].name, argv[1]) == 0) {
			all[i].run();
			expect_balanced(unread);
			return 0;
		}
	}
	bench_fail("no workload is called '%s'", argv[1]);
}
