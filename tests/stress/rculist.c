// SPDX-License-Identifier: MIT
/*
 * Readers walk each of the four lists while a writer changes it, and reuses or frees what it took
 * out. Keys are plain memory, so TSan sees any order that the lists fail to give.
 *
 * TSan cannot see into liburcu, so it is told the one thing that a grace period means: read-side
 * sections that have ended come before whatever follows synchronize_rcu(). Nothing tells it of any
 * order from the writer to a reader. That must come from the links alone.
 */
#include <pthread.h>
#include <sched.h>
#include <urcu.h>

#include "support/random.h"
#include "support/rcu_lists.h"
#include "support/require.h"

#define READERS 2
#define ROUNDS 200
#define CHANGES_A_ROUND 16
#define MOST_LINKED 4

void __tsan_acquire(void *address);
void __tsan_release(void *address);

static struct heads heads;
static char ended_sections;
/* Relaxed, so that they order nothing. */
static bool stop;
static unsigned long walks;

static struct entry *linked[MOST_LINKED], *retired[CHANGES_A_ROUND], *spare;
static size_t linked_count, retired_count;

/* Lets the writer in while this reader stands on an entry, even on one core. */
static void visit(const struct entry *entry, void *random)
{
	if (!test_below(random, 8))
		sched_yield();
	require(entry->key > 0);
}

static void *read_until_stopped(void *random)
{
	rcu_register_thread();
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		rcu_read_lock();

		const struct entry *const first = read_first(&heads);

		if (first)
			visit(first, random);
		read_all(&heads, visit, random);
		__tsan_release(&ended_sections);
		rcu_read_unlock();
		__atomic_fetch_add(&walks, 1, __ATOMIC_RELAXED);
		sched_yield();
	}
	rcu_unregister_thread();
	return NULL;
}

static void change_at_random(uint64_t *random)
{
	const enum change change =
		test_below(random, 3) ? (enum change)test_below(random, CHANGES) : DEL;
	const bool grows = change < REPLACE;

	if (!has_change(&heads, change) || (change >= ADD_BEFORE && !linked_count) ||
	    (grows && linked_count == MOST_LINKED))
		return;

	struct entry **const at = &linked[linked_count ? test_below(random, linked_count) : 0];
	struct entry *fresh = NULL;

	if (change != DEL) {
		fresh = spare ? spare : calloc(1, sizeof(*fresh));
		require(fresh);
		spare = NULL;
		fresh->key = 1 + (long)test_below(random, 100);
	}
	make_change(&heads, change, *at, fresh);
	if (grows) {
		linked[linked_count++] = fresh;
	} else {
		retired[retired_count++] = *at;
		*at = fresh ? fresh : linked[--linked_count];
	}
}

/* Keeps one entry, with its stale links, to be added again. */
static void reclaim(void)
{
	synchronize_rcu();
	__tsan_acquire(&ended_sections);
	while (retired_count) {
		free(spare);
		spare = retired[--retired_count];
		spare->key = 0;
	}
}

static void stress(enum spelling spelling, uint64_t *random)
{
	pthread_t readers[READERS];
	uint64_t states[READERS];

	heads_init(&heads, spelling);
	stop = false;
	for (size_t i = 0; i < READERS; i++) {
		states[i] = test_random(random);
		require(!pthread_create(&readers[i], NULL, read_until_stopped, &states[i]));
	}
	for (int round = 0; round < ROUNDS; round++) {
		const unsigned long before = __atomic_load_n(&walks, __ATOMIC_RELAXED);

		for (int i = 0; i < CHANGES_A_ROUND; i++)
			change_at_random(random);
		while (__atomic_load_n(&walks, __ATOMIC_RELAXED) - before <= READERS)
			sched_yield();
		reclaim();
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < READERS; i++)
		require(!pthread_join(readers[i], NULL));
	while (linked_count)
		free(linked[--linked_count]);
}

int main(void)
{
	uint64_t random = test_seed();

	for (enum spelling spelling = LIST; spelling < SPELLINGS; spelling++)
		stress(spelling, &random);
	free(spare);
	return 0;
}
