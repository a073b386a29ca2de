// SPDX-License-Identifier: MIT
/* Busy threads fill slabs of their own, as long as that costs little memory. */
#include "fixture.h"

#define SIZE ((size_t)64)
#define SLAB (64 * KIB)
#define CELLS (SLAB / SIZE)

static struct worker workers[8];
static void *objects[2][16 * CELLS];

static void on(size_t worker, void (*job)(void *lot), struct il_cache *cache, size_t n, void **at)
{
	worker_run(&workers[worker], job, &(struct lot){ cache, n, at });
}

static void start(size_t n)
{
	while (n--)
		worker_start(&workers[n]);
}

static void stop(size_t n, struct il_cache *cache)
{
	while (n--)
		worker_stop(&workers[n]);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

/* How many of objects[0][@from...@end) lie in a slab with one of objects[1][@from...@end). */
static size_t in_shared_slabs(size_t from, size_t end)
{
	size_t count = 0;

	for (size_t i = from; i < end; i++) {
		size_t k = from;

		while (k < end &&
		       (uintptr_t)objects[0][i] / SLAB != (uintptr_t)objects[1][k] / SLAB)
			k++;
		count += k < end;
	}
	return count;
}

Test(slab, busy_threads_that_grow_in_turn_fill_different_slabs, WITHOUT_CHECKER)
{
	const size_t step = 100, each = 30 * step;
	struct il_cache *cache = plain_cache(SIZE);

	start(2);
	for (size_t turn = 0; turn < 2 * each / step; turn++)
		on(turn % 2, take_lot, cache, step, &objects[turn % 2][turn / 2 * step]);
	cr_assert_eq(in_shared_slabs(step, each), 0);
	cr_assert_leq(stats_of(cache).slabs, 2 * (each / CELLS + 1) + 1);
	il_cache_free_bulk(cache, each, objects[0]);
	il_cache_free_bulk(cache, each, objects[1]);
	stop(2, cache);
}

Test(slab, threads_with_few_objects_share_a_slab, WITHOUT_CHECKER)
{
	const size_t few = 50;

	for (unsigned checked = 0; checked < 2; checked++) {
		const struct il_cache_options options = { .flags = checked * IL_CACHE_CHECK_FREE };
		struct il_cache *cache = il_cache_create("few", SIZE, 8, &options);

		start(COUNT_OF(workers));
		for (size_t i = 0; i < COUNT_OF(workers); i++)
			on(i, take_lot, cache, few, &objects[0][i * few]);
		cr_assert_eq(stats_of(cache).slabs, 1, "checked: %u", checked);
		il_cache_free_bulk(cache, COUNT_OF(workers) * few, objects[0]);
		stop(COUNT_OF(workers), cache);
	}
}

/* Frees the objects[0][@i] below @n for which @i % @period is below @holes, down to their slabs. */
static void make_holes(struct il_cache *cache, size_t n, size_t period, size_t holes)
{
	for (size_t i = 0; i < n; i++) {
		if (i % period < holes) {
			il_cache_free(cache, objects[0][i]);
			objects[0][i] = NULL;
		}
	}
	il_cache_shrink(cache);
}

static void free_the_rest(struct il_cache *cache)
{
	for (size_t i = 0; i < COUNT_OF(objects[0]); i++)
		il_cache_free(cache, objects[0][i]);
}

Test(slab, claim_does_not_keep_others_from_many_holes, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(SIZE);

	start(2);
	on(0, take_lot, cache, 4 * CELLS, objects[0]);
	make_holes(cache, 4 * CELLS, 32, 31);

	const size_t before = stats_of(cache).bytes;

	on(1, take_lot, cache, CELLS, objects[1]);
	cr_assert_eq(stats_of(cache).bytes, before);
	on(1, give_lot, cache, CELLS, objects[1]);
	free_the_rest(cache);
	stop(2, cache);
}

Test(slab, batch_is_gathered_from_many_slabs_with_few_holes, WITHOUT_CHECKER)
{
	const size_t slabs = 16, holes = 4;
	struct il_cache *cache = plain_cache(SIZE);

	take(cache, SIZE, objects[0], slabs * CELLS);
	make_holes(cache, slabs * CELLS, CELLS, holes);

	const long before = ledger().locks;

	take(cache, SIZE, objects[1], slabs * holes);
	cr_assert_lt(ledger().locks - before, 6);
	give(cache, SIZE, objects[1], slabs * holes);
	free_the_rest(cache);
	stop(0, cache);
}

/* Until their bursts coincide, an exact peak makes the threads steal the same cells to and fro. */
Test(slab, threads_that_have_robbed_each_other_end_up_in_their_own_slabs, WITHOUT_CHECKER)
{
	const size_t burst = 900;
	struct il_cache *cache = limited_cache(SIZE, 2 * (burst + 1));

	start(2);
	on(0, take_lot, cache, 1, objects[0]);
	on(1, take_lot, cache, 1, objects[1]);
	for (size_t turn = 0; turn < 8; turn++)
		on(turn % 2, cycle_lot, cache, burst, NULL);
	on(0, take_lot, cache, burst, &objects[0][1]);
	on(1, take_lot, cache, burst, &objects[1][1]);
	cr_assert_eq(in_shared_slabs(0, burst + 1), 0);
	cr_assert_eq(room_in(cache, 1), 0);
	il_cache_free_bulk(cache, burst + 1, objects[0]);
	il_cache_free_bulk(cache, burst + 1, objects[1]);
	stop(2, cache);
}

Test(slab, robbed_consumer_still_hands_objects_back_through_the_depot, WITHOUT_CHECKER)
{
	const size_t burst = 900;
	struct il_cache *cache = limited_cache(SIZE, burst + 1);

	start(2);
	on(0, take_lot, cache, 1, objects[1]);
	for (size_t turn = 0; turn < 8; turn++) {
		on(0, take_lot, cache, burst, objects[0]);
		on(1, give_lot, cache, burst, objects[0]);
	}
	cr_assert_eq(stats_of(cache).cached, burst);
	on(0, give_lot, cache, 1, objects[1]);
	stop(2, cache);
}

Test(slab, thread_that_was_never_robbed_spills_its_own_cells_to_the_depot, WITHOUT_CHECKER)
{
	const size_t burst = 65600; /* too many for a magazine, but not with the depot */
	struct il_cache *cache = plain_cache(SIZE);

	for (size_t turn = 0; turn < 4; turn++)
		cycle(cache, SIZE, burst);
	cr_assert_geq(stats_of(cache).cached, burst);
	stop(0, cache);
}

Test(slab, generous_limit_lets_holes_grow_to_twice_the_peak_only, WITHOUT_CHECKER)
{
	const size_t burst = 400;
	struct il_cache *cache = limited_cache(SIZE, 1000000);
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);

	start(COUNT_OF(workers));
	for (size_t turn = 0; turn < 2 * COUNT_OF(workers); turn++)
		on(turn % COUNT_OF(workers), cycle_lot, cache, burst, NULL);
	cr_assert_leq(stats_of(cache).peak_bytes, 2 * burst * SIZE + 16 * KIB + 2 * page);
	stop(COUNT_OF(workers), cache);
}

static void take_in_bulk(void *arg)
{
	const struct lot *lot = arg;

	require(il_cache_alloc_bulk(lot->cache, lot->n, lot->objects));
}

static void give_in_bulk(void *arg)
{
	const struct lot *lot = arg;

	il_cache_free_bulk(lot->cache, lot->n, lot->objects);
}

/* Worker 0 keeps its claims, but from the robbery on it only frees what worker 1 allocates. */
Test(slab, robbed_thread_returns_to_the_depot_in_time, WITHOUT_CHECKER)
{
	const size_t burst = 256;
	struct il_cache *cache = limited_cache(SIZE, burst + 1);
	size_t free_bytes = 0;

	start(2);
	on(0, take_lot, cache, 1, objects[1]);
	on(0, cycle_lot, cache, burst, NULL);
	for (size_t turn = 0; turn < 100; turn++) {
		il_cache_set_limit(cache, turn ? 0 : burst + 1);
		on(1, take_in_bulk, cache, burst, objects[0]);
		free_bytes = stats_of(cache).fragmented_bytes;
		on(0, give_in_bulk, cache, burst, objects[0]);
	}
	cr_assert_eq(stats_of(cache).fragmented_bytes, free_bytes);
	on(0, give_lot, cache, 1, objects[1]);
	stop(2, cache);
}
