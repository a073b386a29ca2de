// SPDX-License-Identifier: MIT
/* Payloads here are plain memory, so TSan sees any ordering that free list or ring fails to give. */
#include <inlay/atomic_freelist.h>
#include <inlay/index_ring.h>
#include <pthread.h>
#include <sched.h>

#include "support/random.h"
#include "support/require.h"

#define THREADS 4
#define SLOTS 16
#define LENGTH 13
#define ROUNDS 20000

static struct il_atomic_freelist fl;
static struct il_index_ring ring;
static uint32_t entries[LENGTH], freed, finished;
static uint64_t seed;
static struct {
	uint32_t value;
	struct il_atomic_freelist_node link;
} slots[SLOTS];

static uint32_t take(void)
{
	return il_atomic_freelist_alloc(&fl, slots, link, SLOTS);
}

static int give(uint32_t index)
{
	return il_atomic_freelist_free(&fl, slots, link, SLOTS, index);
}

/* The threads need every slot and no more, so an alloc that fails is a false "full". */
static void churn(uint32_t self)
{
	uint32_t held[SLOTS / THREADS];
	uint64_t state = seed + self;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t n = 1 + test_below(&state, SLOTS / THREADS);

		for (uint64_t i = 0; i < n; i++) {
			held[i] = take();
			require(held[i] < SLOTS);
			slots[held[i]].value = self;
		}
		for (uint64_t i = 0; i < n; i++)
			require(slots[held[i]].value == self && !give(held[i]));
	}
}

static void free_all(uint32_t self)
{
	for (uint32_t i = 0; i < SLOTS; i++)
		__atomic_fetch_add(&freed, !give((i + self / 2) % SLOTS), __ATOMIC_RELAXED);
}

static void pass_on(uint32_t self)
{
	for (uint32_t serial = 0, i = 0; serial < ROUNDS; serial++) {
		if (self) {
			i = take();
			require(i < SLOTS);
			slots[i].value = serial;
			while (il_index_ring_push(&ring, entries, LENGTH, i))
				sched_yield();
		} else {
			while (il_index_ring_pop(&ring, entries, LENGTH, SLOTS, &i))
				sched_yield();
			require(slots[i].value == serial && !give(i));
		}
	}
}

/* A peer gone wrong. Mostly small values, which pass one test and fail the next. */
static void scribble(void)
{
	uint64_t state = seed;

	while (!__atomic_load_n(&finished, __ATOMIC_RELAXED)) {
		uint32_t *words[] = { &fl.capacity,
				      &fl.mark,
				      &ring.in,
				      &ring.out,
				      &entries[test_below(&state, LENGTH)],
				      &slots[test_below(&state, SLOTS)].link.next };
		uint64_t value = test_random(&state), which = test_below(&state, 7);

		if (test_below(&state, 8))
			value %= SLOTS + 2;
		if (which < 6)
			__atomic_store_n(words[which], (uint32_t)value, __ATOMIC_RELAXED);
		else
			__atomic_store_n(&fl.top, value, __ATOMIC_RELAXED);
	}
}

static void endure(uint32_t self)
{
	if (self) {
		scribble();
		return;
	}
	for (uint32_t round = 0; round < ROUNDS; round++) {
		struct il_index_report report;
		uint32_t i = take();

		require(i < SLOTS || i == IL_NO_INDEX);
		il_index_ring_push(&ring, entries, LENGTH, i);
		require(il_index_ring_pop(&ring, entries, LENGTH, SLOTS, &i) || i < SLOTS);
		give(round % SLOTS);
		il_index_ring_check(&ring, entries, LENGTH, SLOTS, NULL);
		il_atomic_freelist_check(&fl, slots, link, SLOTS, &report);
		require(report.index < SLOTS || report.index == IL_NO_INDEX);
	}
	__atomic_store_n(&finished, 1, __ATOMIC_RELAXED);
}

struct job {
	pthread_t thread;
	pthread_barrier_t *start;
	void (*body)(uint32_t self);
	uint32_t self;
};

static void *work(void *arg)
{
	const struct job *job = arg;

	pthread_barrier_wait(job->start);
	job->body(job->self);
	return NULL;
}

static void run(void (*body)(uint32_t self), uint32_t threads)
{
	struct job jobs[THREADS];
	pthread_barrier_t start;

	require(!pthread_barrier_init(&start, NULL, threads));
	for (uint32_t i = 0; i < threads; i++) {
		jobs[i] = (struct job){ .start = &start, .body = body, .self = i };
		require(!pthread_create(&jobs[i].thread, NULL, work, &jobs[i]));
	}
	for (uint32_t i = 0; i < threads; i++)
		require(!pthread_join(jobs[i].thread, NULL));
	pthread_barrier_destroy(&start);
}

static void all_free(void)
{
	require(!il_atomic_freelist_check(&fl, slots, link, SLOTS, NULL));
	require(!il_atomic_freelist_count(&fl, slots, link, SLOTS));
}

int main(void)
{
	seed = test_seed();
	il_atomic_freelist_init(&fl, SLOTS);
	run(churn, THREADS);
	all_free();
	run(pass_on, 2);
	all_free();
	for (uint32_t round = 1; round <= 50; round++) {
		for (int i = 0; i < SLOTS; i++)
			require(take() < SLOTS);
		run(free_all, THREADS);
		require(freed == round * SLOTS);
		all_free();
	}
	run(endure, 2);
	return 0;
}
