// SPDX-License-Identifier: MIT
#include "fixture.h"

struct quota {
	struct il_cache *cache;
	size_t limit;
};

static void fill_to_the_limit(void *arg)
{
	const struct quota *quota = arg;
	void **objects = new_array(quota->limit + 1);

	require(!il_cache_alloc_bulk(quota->cache, quota->limit + 1, objects) && errno == ENOSPC);
	take(quota->cache, 40, objects, quota->limit);
	errno = 0;
	require(!il_cache_alloc(quota->cache) && errno == ENOSPC);
	errno = 0;
	require(!il_cache_zalloc(quota->cache) && errno == ENOSPC);
	/* A count that would wrap the sum is refused before the array is touched. */
	require(!il_cache_alloc_bulk(quota->cache, SIZE_MAX, objects + quota->limit));
	require(errno == ENOSPC || errno == ENOMEM);
	give(quota->cache, 40, objects, quota->limit);
	free(objects);
}

Test(slab, limit_is_exact_whatever_a_sleeping_thread_has_cached)
{
	const size_t limits[] = { 1, 2, 7, 8, 9, 256, 1000 };
	struct worker sleeper;

	worker_start(&sleeper);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		struct quota quota = { IL_CACHE(char[40], .limit = limits[i]), limits[i] };

		worker_run(&sleeper, fill_to_the_limit, &quota);
		fill_to_the_limit(&quota);
		worker_run(&sleeper, fill_to_the_limit, &quota);
		cr_assert_eq(il_cache_destroy(quota.cache), 0);
	}
	worker_stop(&sleeper);
}

enum {
	RACERS = 4,
	SHARE = 5
};

/* Each racer stays within its share, so none may be refused, whatever else is being refused. */
static void *use_share(void *cache)
{
	void *objects[RACERS * SHARE + 1];

	for (size_t rounds = scaled(40000); rounds; rounds--) {
		take(cache, 40, objects, SHARE);
		give(cache, 40, objects, SHARE);
		require(!il_cache_alloc_bulk(cache, COUNT_OF(objects), objects));
	}
	return NULL;
}

Test(slab, refused_requests_never_crowd_out_others)
{
	struct quota quota = { .limit = (size_t)RACERS * SHARE };
	pthread_t racers[RACERS];

	quota.cache = IL_CACHE(char[40], .limit = quota.limit);
	for (size_t i = 0; i < RACERS; i++)
		racers[i] = spawn(use_share, quota.cache);
	for (size_t i = 0; i < RACERS; i++)
		join(racers[i]);
	fill_to_the_limit(&quota);
	cr_assert_eq(il_cache_destroy(quota.cache), 0);
}

Test(slab, limited_cache_runs_inline_right_up_to_its_limit, WITHOUT_CHECKER)
{
	struct lot lot = { limited_cache(64, 1000), 1000, NULL };

	for (int round = 0; round < 3; round++)
		cycle_lot(&lot);

	const long locks = ledger().locks;

	cycle_lot(&lot);
	cr_assert_eq(ledger().locks, locks);
	cr_assert_eq(room_in(lot.cache, 2000), 1000);
	cr_assert_eq(ledger().barriers, 0);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

Test(slab, threads_that_take_turns_keep_the_peak_exact_and_construct_no_more, WITH_SLABS)
{
	struct census census = { 0 };
	struct lot lot = { widget_cache(&census, 1000), 0, NULL };
	uint64_t random = test_seed();
	struct worker workers[3];
	size_t peak = 0;

	for (size_t i = 0; i < COUNT_OF(workers); i++)
		worker_start(&workers[i]);
	for (size_t round = 1; round <= scaled(200); round++) {
		lot.n = 1 + (size_t)test_below(&random, 5 * round);
		peak = lot.n > peak ? lot.n : peak;
		worker_run(&workers[test_below(&random, COUNT_OF(workers))], cycle_widget_lot,
			   &lot);
		require(stats_of(lot.cache).peak == peak &&
			widgets_in_being(&census) <= (long)peak);
	}
	for (size_t i = 0; i < COUNT_OF(workers); i++)
		worker_stop(&workers[i]);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

Test(slab, evicting_at_the_limit_costs_few_barriers)
{
	void *objects[10];
	struct lot lot = { limited_cache(64, COUNT_OF(objects)), COUNT_OF(objects), objects };
	const size_t steps = scaled(4000);
	struct worker evicter;

	take_lot(&lot);
	lot.n = 1;
	worker_start(&evicter);
	for (size_t i = 0; i < steps; i++) {
		require(!il_cache_alloc(lot.cache) && errno == ENOSPC);
		worker_run(&evicter, give_lot, &lot);
		take_lot(&lot);
	}
	worker_stop(&evicter);
	cr_assert_leq(ledger().barriers, (long)steps / 100 + 1);
	il_cache_free_bulk(lot.cache, COUNT_OF(objects), objects);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static void count_locks(void *arg)
{
	struct lot *lot = arg;
	const long before = ledger().locks;

	cycle_lot(lot);
	lot->n = (size_t)(ledger().locks - before);
}

Test(slab, threads_that_take_turns_stay_inline_under_a_limit_with_a_rough_peak, WITHOUT_CHECKER)
{
	struct il_cache *cache = IL_CACHE(long, .limit = 1000, .flags = IL_CACHE_ROUGH_PEAK);
	struct worker workers[4];

	for (size_t i = 0; i < COUNT_OF(workers); i++)
		worker_start(&workers[i]);
	for (size_t turn = 0; turn < 40; turn++) {
		struct lot lot = { cache, 32, NULL };

		worker_run(&workers[turn % COUNT_OF(workers)], count_locks, &lot);
		require(turn < 20 || !lot.n, "%zu locks in turn %zu", lot.n, turn);
	}
	cr_assert(!ledger().barriers && stats_of(cache).peak >= 32);
	cr_assert_eq(room_in(cache, 2000), 1000);
	for (size_t i = 0; i < COUNT_OF(workers); i++)
		worker_stop(&workers[i]);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, failed_bulk_call_leaves_the_peak_right_and_the_cache_inline)
{
	for (size_t limit = 0; limit <= 1000; limit += 1000) {
		struct census census = { .fail_from = 30 };
		struct il_cache *cache = widget_cache(&census, limit);
		void *objects[100];

		take(cache, 0, objects, 1);
		cr_assert(!il_cache_alloc_bulk(cache, 99, objects + 1) && errno == EIO);
		give(cache, 0, objects, 1);
		cycle_widgets(cache, 25);
		cycle_widgets(cache, 25);
		cr_assert(limit ? stats_of(cache).peak == 25 : stats_of(cache).peak >= 25);

		const long locks = ledger().locks;

		cycle_widgets(cache, 25);
		cr_assert(test_under_checker() || ledger().locks == locks);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

static void expect_room_for_three(void *cache)
{
	require(room_in(cache, 100) == 3);
}

Test(slab, lowered_limit_binds_a_thread_whose_magazine_is_open_and_full)
{
	struct lot lot = { plain_cache(8), 50, NULL };
	struct worker user;

	worker_start(&user);
	worker_run(&user, cycle_lot, &lot);
	il_cache_set_limit(lot.cache, 3);
	worker_run(&user, expect_room_for_three, lot.cache);
	worker_stop(&user);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}
