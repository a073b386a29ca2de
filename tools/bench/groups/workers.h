/* SPDX-License-Identifier: MIT */
/* Threads that run one workload side by side on one heap, each with a live set of its own. */
#ifndef BENCH_WORKERS_H
#define BENCH_WORKERS_H

#include <pthread.h>

#include "objects.h"

#define TURNOVERS 4	    /* how many times the warm-up replaces a random live set */
#define MAX_WARM_UP 2500000 /* replacements, since each takes long in a huge live set */
#define MAX_THREADS 64
#define MAX_LIVE 100000000

struct worker {
	pthread_t thread;
	unsigned id;
	void **objects;
	uint64_t random;
	uint64_t balance; /* words written less words read */
	double ns;
} APART;

static void (*job)(struct worker *worker);
static size_t live; /* objects of each thread */
static size_t threads;
static pthread_barrier_t warm;

static void measure(struct worker *worker, size_t (*batch)(void *arg))
{
	bench_time(batch, worker, BENCH_WARM_UP_NS);
	pthread_barrier_wait(&warm);
	worker->ns = bench_time(batch, worker, BENCH_MEASURE_NS);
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

/* Measures a @batch that replaces random members of the live set, once that is well mixed. */
static void measure_mixed(struct worker *worker, size_t (*batch)(void *arg))
{
	fill(&worker->balance, worker->objects, live);
	for (size_t done = 0; done < TURNOVERS * live && done < MAX_WARM_UP;)
		done += batch(worker);
	measure(worker, batch);

	/* A thread that finished first would otherwise take the allocator's locks from the rest. */
	pthread_barrier_wait(&warm);
	drain(&worker->balance, worker->objects, live);
}

static void *work(void *arg)
{
	struct worker *const worker = arg;

	/* Left alone, the scheduler may keep two threads on one CPU for a whole measurement. */
	if (threads > 1)
		bench_pin(worker->id);
	worker->objects = bench_map(live * sizeof(void *));
	worker->random = worker->id + 1;
	job(worker);
	return NULL;
}

/* Runs @run on every thread, and reports the mean time of the threads that took one. */
static void run_workers(void (*run)(struct worker *worker))
{
	static struct worker workers[MAX_THREADS];
	uint64_t balance = 0;
	double ns = 0;
	unsigned timed = 0;

	job = run;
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
}

#endif
