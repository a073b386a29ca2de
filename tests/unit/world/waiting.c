// SPDX-License-Identifier: MIT
/* Threads that wait in a world. The tests look inside it, to know when one has begun to. */
#include "../../../lib/world/chunk.h"
#include "stored.h"

#include <sched.h>

static struct il_world *world;
static char order[8];
static unsigned served;

struct waiter {
	char name;
	struct il_world_box box;
	unsigned flags;
	pthread_t thread;
	size_t found;
	bool gave_way;
};

static _Thread_local bool gave_way;

__typeof__(pthread_cond_timedwait) __real_pthread_cond_timedwait, __wrap_pthread_cond_timedwait;

/* A begin waits with a deadline only when its box is free, and it lets another go first. */
int __wrap_pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				  const struct timespec *deadline)
{
	gave_way = true;
	return __real_pthread_cond_timedwait(cond, mutex, deadline);
}

static size_t waiting(void)
{
	il_world_lock(world);

	const size_t count = il_list_count_nodes(&world->waiters);

	il_world_unlock(world);
	return count;
}

static void *wait_and_add(void *arg)
{
	struct waiter *const waiter = arg;
	int state;

	/* Each thread must get back the state that it came with. */
	if (waiter->flags)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);

	struct il_region *const region = begin(world, &waiter->box, waiter->flags | IL_REGION_WAIT);

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	require(state == (waiter->flags ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE));
	order[__atomic_fetch_add(&served, 1, __ATOMIC_RELAXED)] = waiter->name;
	waiter->gave_way = gave_way;
	waiter->found = population(region);
	if (!waiter->flags)
		add(region, 0, 0, 0);
	require(!il_region_end(region));
	return NULL;
}

static void queue(struct waiter *waiter)
{
	const size_t before = waiting();

	require(!pthread_create(&waiter->thread, NULL, wait_and_add, waiter));
	while (waiting() == before) {
		require(!__atomic_load_n(&served, __ATOMIC_RELAXED), "%c did not wait",
			waiter->name);
		sched_yield();
	}
}

static void *locate_the_first(void *position)
{
	require(!il_world_locate(world, (il_world_id){ 1 }, position));
	return NULL;
}

static bool is_wanted(const struct il_place *place)
{
	il_world_lock(world);

	const bool wanted = il_chunk_find(world, place);

	il_world_unlock(world);
	return wanted;
}

/* The search has read the index, and waits to load the chunk. Meanwhile the record leaves that. */
Test(world, a_search_by_id_follows_a_record_that_moves)
{
	struct il_world_position at;
	struct mock_store mock;
	pthread_t thread;

	flock_save(&mock, flock_indexed);
	require((world = open_mock(&mock, flock_indexed, 0)));
	require(!il_world_locate(world, (il_world_id){ 2 }, &at));

	/* Recursive, so that this thread can load while it keeps the other waiting. */
	world->store_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	pthread_mutex_lock(&world->store_lock);
	require(!pthread_create(&thread, NULL, locate_the_first, &at));
	while (!is_wanted(&(struct il_place){ .kind = IL_PLACE_CHUNK }))
		sched_yield();

	struct il_region *const region = begin(world, ROW(0, 0), 0);

	il_region_first(region)->at[0] = 7 * 16;
	require(!il_region_end(region));
	pthread_mutex_unlock(&world->store_lock);
	require(!pthread_join(thread, NULL) && at.chunk.x == 7 && !il_world_destroy(world));
	mock_destroy(&mock);
}

Test(world, a_begin_can_wait_and_readers_do_not_starve_a_writer)
{
	struct waiter writer = { .name = 'w', .box = *ROW(0, 1) };
	struct waiter reader = { .name = 'r', .box = *ROW(0, 0), .flags = IL_REGION_READ };
	struct waiter apart = { .name = 'a', .box = *ROW(5, 5) };

	world = make_world(flock_plain, 1, (struct il_world_options){ 0 });

	struct il_region *const held = begin(world, ROW(0, 0), IL_REGION_READ | IL_REGION_WAIT);

	queue(&writer);
	queue(&reader);

	/* One that overlaps nobody passes the queue. So does a thread that the queue waits for. */
	require(!pthread_create(&apart.thread, NULL, wait_and_add, &apart));
	require(!pthread_join(apart.thread, NULL));
	il_region_abort(begin(world, ROW(1, 1), IL_REGION_WAIT));
	REFUSED(il_region_begin(world, ROW(0, 0), 0), EBUSY);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &(int){ 0 }); /* unlike the writer */
	require(waiting() == 2 && !il_region_end(held));
	require(!pthread_join(writer.thread, NULL) && !pthread_join(reader.thread, NULL));
	cr_assert_str_eq(order, "awr");
	require(writer.found == 0 && reader.found == 1);
	require(reader.gave_way && !writer.gave_way && !apart.gave_way && !gave_way);

	/*
	 * The queue waits for a region that another thread is to end, once it has had its own box.
	 */
	struct waiter heir = { .name = 'h', .box = *ROW(1, 1) };
	struct il_region *const handed_over = begin(world, ROW(0, 0), 0);

	served = 0;
	queue(&writer);
	require(!pthread_create(&heir.thread, NULL, wait_and_add, &heir));
	require(!pthread_join(heir.thread, NULL) && !il_region_end(handed_over));
	require(!pthread_join(writer.thread, NULL) && !il_world_destroy(world));
}
