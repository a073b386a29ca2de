/* SPDX-License-Identifier: MIT */
/* Allocator speed: nanoseconds for one alloc and one free, in a steady state. */
#include <pthread.h>
#include <stdbool.h>

#include "objects.h"

#define TURNOVERS 4	    /* how many times the warm-up replaces a random live set */
#define MAX_WARM_UP 2500000 /* replacements, since each takes long in a huge live set */
#define MAX_THREADS 64
#define MAX_LIVE 100000000
#define PARCEL 256 /* objects that change threads at once */
#define SPINS 4096 /* before a waiting thread yields its CPU */

struct worker {
	pthread_t thread;
	unsigned id;
	void **objects;
	uint64_t random;
	uint64_t balance; /* words written less words read */
	double ns;
} APART;

struct workload {
	const char *name;
	void (*run)(struct worker *worker);
};

static const struct workload *workload;
static size_t live;
static size_t threads;
static pthread_barrier_t warm;

static void measure(struct worker *worker, size_t (*batch)(void *arg))
{
	bench_time(batch, worker, BENCH_WARM_UP_NS);
	pthread_barrier_wait(&warm);
	worker->ns = bench_time(batch, worker, BENCH_MEASURE_NS);
}

TIMED static size_t pair_batch(void *arg)
{
	struct worker *const worker = arg;
	uint64_t balance = 0;

	for (size_t i = 0; i < BATCH; i++)
		destroy(&heap, &balance, create(&heap, &balance, i));
	worker->balance += balance;
	return BATCH;
}

/* Allocate one object and free it. */
static void pair(struct worker *worker)
{
	measure(worker, pair_batch);
}

static size_t burst_batch(void *arg)
{
	struct worker *const worker = arg;
	size_t done;

	for (done = 0; done < BATCH; done += live) {
		fill(&worker->balance, worker->objects, live);
		drain(&worker->balance, worker->objects, live);
	}
	return done;
}

/* Allocate the whole live set, then free it in the same order. */
static void burst(struct worker *worker)
{
	measure(worker, burst_batch);
}

TIMED static size_t replace_batch(void *arg)
{
	struct worker *const worker = arg;
	void **const objects = worker->objects;
	const uint32_t bound = (uint32_t)live;
	uint64_t random = worker->random;
	uint64_t balance = 0;

	for (size_t i = 0; i < BATCH; i++) {
		void **const victim = &objects[bench_random_below(&random, bound)];

		destroy(&heap, &balance, *victim);
		*victim = create(&heap, &balance, i);
	}
	worker->random = random;
	worker->balance += balance;
	return BATCH;
}

/* Free a random member of this thread's live set and allocate another in its place. */
static void replace(struct worker *worker)
{
	fill(&worker->balance, worker->objects, live);
	for (size_t done = 0; done < TURNOVERS * live && done < MAX_WARM_UP;)
		done += replace_batch(worker);
	measure(worker, replace_batch);

	/* A thread that finished first would otherwise take the allocator's locks from the rest. */
	pthread_barrier_wait(&warm);
	drain(&worker->balance, worker->objects, live);
}

/* A ring of parcels, with one shared store for each, so that the ring itself costs little. */
static struct {
	size_t sent APART;
	bool closed;
	size_t freed APART;
	void **objects APART;
	size_t parcels;
} ring;

static void relax(unsigned *spins)
{
	if (++*spins % SPINS == 0)
		sched_yield();
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#endif
}

static void **parcel(size_t number)
{
	return ring.objects + number % ring.parcels * PARCEL;
}

static size_t send_batch(void *arg)
{
	struct worker *const worker = arg;
	const size_t first = ring.sent;
	unsigned spins = 0;

	for (size_t n = first; n < first + BATCH / PARCEL; n++) {
		while (n - __atomic_load_n(&ring.freed, __ATOMIC_ACQUIRE) == ring.parcels)
			relax(&spins);
		fill(&worker->balance, parcel(n), PARCEL);
		__atomic_store_n(&ring.sent, n + 1, __ATOMIC_RELEASE);
	}
	return BATCH;
}

static void receive(struct worker *worker)
{
	unsigned spins = 0;

	for (size_t n = 0;;) {
		const bool closed = __atomic_load_n(&ring.closed, __ATOMIC_ACQUIRE);

		if (n != __atomic_load_n(&ring.sent, __ATOMIC_ACQUIRE)) {
			drain(&worker->balance, parcel(n), PARCEL);
			__atomic_store_n(&ring.freed, ++n, __ATOMIC_RELEASE);
		} else if (closed) {
			return;
		} else {
			relax(&spins);
		}
	}
}

/* One thread allocates and the other frees, with at most the live set between them. */
static void handoff(struct worker *worker)
{
	if (threads != 2 || live < PARCEL)
		bench_fail("handoff takes 2 threads and at least %d objects", PARCEL);
	if (worker->id) {
		receive(worker);
		return;
	}
	ring.objects = worker->objects;
	ring.parcels = live / PARCEL;
	bench_time(send_batch, worker, BENCH_WARM_UP_NS);
	worker->ns = bench_time(send_batch, worker, BENCH_MEASURE_NS);
	__atomic_store_n(&ring.closed, true, __ATOMIC_RELEASE);
}

static const struct workload *find_workload(const char *name)
{
	static const struct workload all[] = {
		{ "pair", pair },
		{ "burst", burst },
		{ "replace", replace },
		{ "handoff", handoff },
	};

	for (size_t i = 0; i < sizeof(all) / sizeof(all[0]); i++)
		if (strcmp(all[i].name, name) == 0)
			return &all[i];
	bench_fail("no workload is called '%s'", name);
}

static void *work(void *arg)
{
	struct worker *const worker = arg;

	/* Left alone, the scheduler may keep two threads on one CPU for a whole measurement. */
	if (threads > 1)
		bench_pin(worker->id);
	worker->objects = bench_map(live * sizeof(void *));
	worker->random = worker->id + 1;
	workload->run(worker);
	return NULL;
}

int main(int argc, char **argv)
{
	static struct worker workers[MAX_THREADS];
	uint64_t balance = 0;
	double ns = 0;
	unsigned timed = 0;

	if (argc != 5)
		bench_fail("usage: %s pair|burst|replace|handoff SIZE LIVE THREADS", argv[0]);
	workload = find_workload(argv[1]);
	live = bench_number(argv[3], 1, MAX_LIVE);
	threads = bench_number(argv[4], 1, MAX_THREADS);
	heap_identify();
	heap_open(&heap, bench_number(argv[2], sizeof(uint64_t), HEAP_MAX_SIZE));

	if (pthread_barrier_init(&warm, NULL, (unsigned)threads))
		bench_fail("cannot make a barrier");
	for (unsigned id = 1; id < threads; id++) {
		workers[id].id = id;
		if (pthread_create(&workers[id].thread, NULL, work, &workers[id]))
			bench_fail("cannot start a thread");
	}
	work(&workers[0]);
	for (unsigned id = 0; id < threads; id++) {
		if (id)
			pthread_join(workers[id].thread, NULL);
		balance += workers[id].balance;
		ns += workers[id].ns;
		timed += workers[id].ns > 0;
	}
	expect_balanced(balance);
	bench_result("time", ns / timed);
	return 0;
}
