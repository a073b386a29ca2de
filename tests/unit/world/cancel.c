// SPDX-License-Identifier: MIT
/* A thread is cancelled inside a store's call or a hook, where the world holds a lock. */
#include "regions.h"
#include "support/mock_store.h"

#include <pthread.h>

static const struct il_world_type types[] = { { .size = 8 } };
static struct mock_store mock;
static struct il_world *world;
static size_t requests;
static bool finished;

static void be_cancelled(void)
{
	requests++;
	require(!pthread_cancel(pthread_self()));
	pthread_testcancel();
}

static int cancelled_get(struct il_world_store *store, const struct il_world_key *key,
			 int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	be_cancelled();
	return mock_get(store, key, take, arg);
}

static void cancelled_commit(struct mock_store *store)
{
	(void)store;
	be_cancelled();
}

static void cancelled_move(const struct il_world_record *record, const struct il_world_chunk *to,
			   void *arg)
{
	(void)record, (void)to, (void)arg;
	be_cancelled();
}

/* Creates the world, loads a chunk, reserves ids, tells of a move and saves. */
__attribute__((__noinline__)) static void play(void)
{
	world = make_world(
		types, COUNT(types),
		(struct il_world_options){ .store = &mock.store, .moved = cancelled_move });

	struct il_region *const region = begin(world, ROW(0, 0), 0);

	add(region, 0, 0, 0);
	require(!il_region_end(region) && !il_world_commit(world));
	finished = true;
}

/* ASan leaves a cancelled frame poisoned, so this one has no variable. */
static void *play_and_end(void *unused)
{
	play();
	pthread_testcancel();
	return unused;
}

Test(world, cancellation_waits_for_the_store_and_the_hooks)
{
	pthread_t thread;
	void *result;

	mock_init(&mock, NULL);
	mock.store.get = cancelled_get;
	mock.committed = cancelled_commit;
	require(!pthread_create(&thread, NULL, play_and_end, NULL) &&
		!pthread_join(thread, &result));
	require(result == PTHREAD_CANCELED && finished && requests);

	struct il_region *const region = begin(world, ROW(0, 0), 0);

	require(population(region) == 1 && !il_world_commit(world));
	finish(world, region);
	mock_destroy(&mock);
}
