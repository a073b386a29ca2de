// SPDX-License-Identifier: MIT
/*
 * An inline cache gets its first limit under running threads, again and again. Each thread stops
 * as soon as it learns of that, so the call that the change overlapped is often its last. They
 * stay alive and idle while the count and the limit are checked to the object.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include <inlay/slab.h>

#include "support/random.h"
#include "support/require.h"

enum {
	THREADS = 3,
	ROUNDS = 200,
	HELD = 600,
	ROOM = 5
};

struct user {
	pthread_t thread;
	uint64_t random;
	size_t count;
	void *objects[HELD];
};

static struct il_cache *cache;
static pthread_barrier_t turn;
static atomic_int running;
static atomic_bool stop;

static void step(struct user *user, bool bulk)
{
	const size_t target = (size_t)test_below(&user->random, HELD);
	void **const top = user->objects + user->count;

	if (bulk && target > user->count) {
		user->count += il_cache_alloc_bulk(cache, target - user->count, top);
	} else if (bulk) {
		il_cache_free_bulk(cache, user->count - target, user->objects + target);
		user->count = target;
	} else if (target >= user->count) {
		*top = il_cache_alloc(cache);
		user->count += *top != NULL;
	} else {
		il_cache_free(cache, user->objects[--user->count]);
	}
}

static void *use(void *user)
{
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&turn);
		for (int i = 0; !atomic_load_explicit(&stop, memory_order_relaxed); i++) {
			step(user, round % 2);
			if (i == 20)
				atomic_fetch_add_explicit(&running, 1, memory_order_relaxed);
			if (i % 256 == 255)
				sched_yield();
		}
		pthread_barrier_wait(&turn);
	}
	/* Exit would settle the count by itself. */
	pthread_barrier_wait(&turn);
	return NULL;
}

static void check_statistics(size_t live)
{
	struct il_cache_info info;

	il_cache_stats(cache, &info);
	require(info.live == live, "%zu, not %zu", info.live, live);
}

static void check_limit(size_t live)
{
	void *objects[ROOM + 1];
	size_t got = 0;

	il_cache_set_limit(cache, live + ROOM);
	while (got <= ROOM && (objects[got] = il_cache_alloc(cache)))
		got++;
	require(got == ROOM, "room for %zu", got);
	il_cache_free_bulk(cache, got, objects);
}

static void run_round(struct user *users, int round)
{
	size_t live = 0;

	cache = il_cache_create("limited late", 24, 0, NULL);
	require(cache);
	running = 0;
	stop = false;
	pthread_barrier_wait(&turn);
	while (atomic_load_explicit(&running, memory_order_relaxed) < THREADS)
		sched_yield();
	il_cache_set_limit(cache, HELD);
	atomic_store_explicit(&stop, true, memory_order_relaxed);
	pthread_barrier_wait(&turn);

	for (size_t i = 0; i < THREADS; i++)
		live += users[i].count;

	/* Neither may rely on the other to put the count right. */
	(round % 4 < 2 ? check_statistics : check_limit)(live);
	for (size_t i = 0; i < THREADS; i++) {
		il_cache_free_bulk(cache, users[i].count, users[i].objects);
		users[i].count = 0;
	}
	require(!il_cache_destroy(cache));
}

int main(void)
{
	static struct user users[THREADS];
	uint64_t seed = test_seed();

	pthread_barrier_init(&turn, NULL, THREADS + 1);
	for (size_t i = 0; i < THREADS; i++) {
		users[i].random = test_random(&seed);
		if (pthread_create(&users[i].thread, NULL, use, &users[i]))
			return 1;
	}
	for (int round = 0; round < ROUNDS; round++)
		run_round(users, round);
	pthread_barrier_wait(&turn);
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(users[i].thread, NULL);
	return 0;
}
