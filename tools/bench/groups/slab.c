/* SPDX-License-Identifier: MIT */
/* Allocator speed: nanoseconds for one alloc and one free, in a steady state. */
#include <stdbool.h>

#include "workers.h"

#define PARCEL 256 /* objects that change threads at once */
#define SPINS 4096 /* before a waiting thread yields its CPU */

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
	measure_mixed(worker, replace_batch);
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

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(struct worker *worker);
	} all[] = {
		{ "pair", pair },
		{ "burst", burst },
		{ "replace", replace },
		{ "handoff", handoff },
	};

	if (argc != 5)
		bench_fail("usage: %s pair|burst|replace|handoff SIZE LIVE THREADS", argv[0]);
	live = bench_number(argv[3], 1, MAX_LIVE);
	threads = bench_number(argv[4], 1, MAX_THREADS);
	heap_identify();
	heap_open(&heap, object_size(argv[2]));
	for (size_t i = 0; i < COUNT(all); i++) {
		if (strcmp(all[i].name, argv[1]) == 0) {
			run_workers(all[i].run);
			return 0;
		}
	}
	bench_fail("no workload is called '%s'", argv[1]);
}
