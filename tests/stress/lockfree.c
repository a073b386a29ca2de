// SPDX-License-Identifier: MIT
/* Payloads are plain memory, so TSan sees any ordering that stack, queue or count fails to give. */
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/ref.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "support/random.h"
#include "support/require.h"

#define THREADS 3
#define ROUNDS 20000
#define TOTAL (THREADS * ROUNDS)

/* Only there to end the hang that a lost wake-up is. */
#define TIMEOUT_SECONDS 120

struct message {
	size_t sender, number;
	struct il_llist_node stacked;
	struct il_mpsc_node queued;
};

static struct il_llist stack;
static struct il_mpsc queue;
static sem_t wake;
static uint64_t seed;
static size_t taken, released;
static size_t popped[THREADS];
static unsigned char seen[THREADS][ROUNDS];
static struct shared {
	struct il_ref ref;
	unsigned char visits[THREADS];
} objects[ROUNDS];

/* Relaxed, so that the test's own counters order nothing. */
static size_t peek(const size_t *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

static struct message *compose(size_t sender, size_t number)
{
	struct message *const message = malloc(sizeof(*message));

	require(message);
	*message = (struct message){ .sender = sender, .number = number };
	return message;
}

static void receive(struct message *message)
{
	require(!seen[message->sender][message->number]++);
	free(message);
	__atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED);
}

/* Often waits until its message is taken, so that no later push can make up for a lost wake-up. */
static void *push(void *arg)
{
	const size_t self = (size_t)arg;
	uint64_t state = seed + self;

	for (size_t i = 0; i < ROUNDS; i++) {
		if (il_mpsc_push(&compose(self, i)->queued, &queue))
			require(!sem_post(&wake));
		if (!test_below(&state, 4))
			while (peek(&popped[self]) <= i)
				sched_yield();
	}
	return NULL;
}

static void sleep_and_pop(void)
{
	for (size_t count = 0; count < TOTAL;) {
		struct message *message;

		require(!sem_wait(&wake));
		for (; (message = il_mpsc_pop_entry(&queue, struct message, queued)); count++) {
			size_t *const next = &popped[message->sender];

			require(message->number == __atomic_fetch_add(next, 1, __ATOMIC_RELAXED));
			free(message);
		}
	}
	require(il_mpsc_empty(&queue));
}

static void take_all(void)
{
	struct message *pos, *next;

	il_llist_for_each_entry_safe(pos, next, il_llist_del_all(&stack), stacked)
		receive(pos);
}

static void add_pair(size_t self, size_t number)
{
	struct il_llist_node *const last = &compose(self, number)->stacked, *chain = NULL;

	il_llist_chain_add(last, &chain);
	il_llist_chain_add(&compose(self, number + 1)->stacked, &chain);
	il_llist_add_batch(chain, last, &stack);
}

static void *add(void *arg)
{
	for (size_t i = 0; i < ROUNDS; i++)
		il_llist_add(&compose((size_t)arg, i)->stacked, &stack);
	return NULL;
}

static void pop_one_by_one(void)
{
	while (peek(&taken) < TOTAL) {
		struct message *const message = il_llist_pop_entry(&stack, struct message, stacked);

		if (message)
			receive(message);
		else
			sched_yield();
	}
}

static void *add_and_take_all(void *arg)
{
	uint64_t state = seed + (size_t)arg;

	for (size_t i = 0; i < ROUNDS; i += 2) {
		add_pair((size_t)arg, i);
		if (!test_below(&state, 4))
			take_all();
	}
	take_all();
	return NULL;
}

static void put(struct shared *object)
{
	if (!il_ref_put(&object->ref))
		return;
	for (size_t i = 0; i < THREADS; i++)
		require(object->visits[i]-- == 1);
	__atomic_fetch_add(&released, 1, __ATOMIC_RELAXED);
}

static void *visit(void *arg)
{
	for (struct shared *object = objects; object < objects + ROUNDS; object++) {
		il_ref_get(&object->ref);
		put(object);
		object->visits[(size_t)arg]++;
		put(object);
	}
	return NULL;
}

/* Holds no reference of its own, and races with each last put. */
static void look_up(void)
{
	for (struct shared *object = objects; object < objects + ROUNDS; object++) {
		while (il_ref_get_unless_zero(&object->ref)) {
			put(object);
			sched_yield();
		}
	}
}

static void run(void *(*worker)(void *), void (*meanwhile)(void))
{
	pthread_t threads[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, worker, (void *)i));
	meanwhile();
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));
}

static void each_was_received_once(void)
{
	require(il_llist_empty(&stack));
	for (size_t i = 0; i < TOTAL; i++)
		require(seen[i / ROUNDS][i % ROUNDS]-- == 1);
}

int main(void)
{
	seed = test_seed();
	alarm(TIMEOUT_SECONDS);

	require(!sem_init(&wake, 0, 0));
	run(push, sleep_and_pop);

	run(add, pop_one_by_one);
	each_was_received_once();
	run(add_and_take_all, take_all);
	each_was_received_once();

	for (size_t i = 0; i < ROUNDS; i++)
		il_ref_set(&objects[i].ref, THREADS);
	run(visit, look_up);
	require(released == ROUNDS);
	return 0;
}
