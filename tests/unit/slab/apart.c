// SPDX-License-Identifier: MIT
/* Threads that get their cells one by one still end up with cache lines of their own. */
#include <sys/wait.h>

#include "racer.h"

enum {
	SIZE = 24,
	LINE = 64,
	EACH = 100
};

static struct hand {
	struct worker worker;
	struct il_cache *cache;
	void *objects[EACH + 1];
	size_t n;
} hands[12];

static void start_hands(struct il_cache *cache, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		hands[i].cache = cache;
		worker_start(&hands[i].worker);
	}
}

static void take_one(void *arg)
{
	struct hand *hand = arg;

	take(hand->cache, SIZE, &hand->objects[hand->n++], 1);
}

static void give_all(void *arg)
{
	for (struct hand *hand = arg; hand->n;)
		give(hand->cache, SIZE, &hand->objects[--hand->n], 1);
}

static void renew_all(void *arg)
{
	struct hand *hand = arg;
	size_t n = hand->n;

	give_all(hand);
	while (n--)
		take_one(hand);
}

static void renew_and_add(void *hand)
{
	renew_all(hand);
	take_one(hand);
}

static void stop_hands(size_t n)
{
	for (size_t i = 0; i < n; i++) {
		give_all(&hands[i]);
		worker_stop(&hands[i].worker);
	}
	cr_assert_eq(il_cache_destroy(hands[0].cache), 0);
}

static bool share_a_line(const void *a, const void *b)
{
	return (uintptr_t)a / LINE <= ((uintptr_t)b + SIZE - 1) / LINE &&
	       (uintptr_t)b / LINE <= ((uintptr_t)a + SIZE - 1) / LINE;
}

/* How many pairs of objects, in different hands of the first @n, share a cache line. */
static size_t clashes(size_t n)
{
	size_t count = 0;

	for (const struct hand *a = hands; a < hands + n; a++)
		for (const struct hand *b = hands; b < a; b++)
			for (size_t i = 0; i < a->n * b->n; i++)
				count += share_a_line(a->objects[i % a->n], b->objects[i / a->n]);
	return count;
}

static void deal(size_t n, size_t each)
{
	for (size_t i = 0; i < n * each; i++)
		take_one(&hands[i % n]);
	require(clashes(n) >= n * each / 2);
}

Test(slab, new_workers_do_not_keep_the_neighbours_that_they_were_dealt, WITHOUT_CHECKER)
{
	static const size_t cases[][2] = { { 2, EACH }, { 4, 50 }, { COUNT_OF(hands), 1 } };

	for (size_t c = 0; c < COUNT_OF(cases); c++) {
		const size_t n = cases[c][0], each = cases[c][1];
		struct il_cache *cache = plain_cache(SIZE);

		start_hands(cache, n);
		deal(n, each);
		for (size_t i = 0; i < n; i++)
			worker_run(&hands[i].worker, renew_and_add, &hands[i]);
		cr_assert_eq(clashes(n), 0, "%zu workers", n);
		cr_assert_eq(stats_of(cache).live, n * (each + 1));
		cr_assert_eq(stats_of(cache).slabs, 1);
		stop_hands(n);
	}
}

Test(slab, threads_that_raise_an_exact_peak_in_turn_get_lines_of_their_own, WITH_SLABS)
{
	struct il_cache *cache = limited_cache(SIZE, 3 * (size_t)EACH);

	start_hands(cache, 3);
	for (size_t i = 0; i < 3 * (size_t)EACH; i++)
		worker_run(&hands[i % 3].worker, take_one, &hands[i % 3]);
	cr_assert_eq(clashes(3), 0);
	cr_assert_eq(stats_of(cache).peak, 3 * EACH);
	cr_assert_eq(room_in(cache, 1), 0);
	stop_hands(3);
}

Test(slab, slabs_are_kept_apart_for_a_few_threads_only, WITH_SLABS)
{
	struct il_cache *cache = limited_cache(SIZE, 1000);

	start_hands(cache, COUNT_OF(hands));
	for (size_t i = 0; i < 2 * COUNT_OF(hands); i++)
		worker_run(&hands[i / 2].worker, take_one, &hands[i / 2]);
	cr_assert_eq(stats_of(cache).slabs, 8);
	stop_hands(COUNT_OF(hands));
}

Test(slab, threads_that_take_turns_with_one_object_keep_it, WITH_SLABS)
{
	struct il_cache *cache = limited_cache(SIZE, 1);

	start_hands(cache, 2);
	for (size_t turn = 0; turn < 4; turn++) {
		worker_run(&hands[turn % 2].worker, take_one, &hands[turn % 2]);
		worker_run(&hands[turn % 2].worker, give_all, &hands[turn % 2]);
	}
	cr_assert_eq(hands[0].objects[0], hands[1].objects[0]);
	stop_hands(2);
}

static void take_all(void *hand)
{
	for (size_t i = 0; i < EACH; i++)
		take_one(hand);
}

Test(slab, stolen_cells_are_exchanged_too_if_the_cache_is_small, WITHOUT_CHECKER)
{
	struct il_cache *cache = limited_cache(SIZE, EACH);

	start_hands(cache, 2);
	worker_run(&hands[0].worker, take_all, &hands[0]);
	worker_run(&hands[0].worker, give_all, &hands[0]);
	for (size_t i = 0; i < EACH; i++)
		worker_run(&hands[i % 2].worker, take_one, &hands[i % 2]);
	if (sysconf(_SC_PAGESIZE) <= 4096)
		cr_assert_eq(clashes(2), 0);
	cr_assert_eq(room_in(cache, 1), 0);
	stop_hands(2);
}

Test(slab, threads_that_take_turns_with_many_objects_do_not_each_keep_pages, WITHOUT_CHECKER)
{
	struct lot lot = { limited_cache(256, 250), 250, NULL };
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);

	start_hands(lot.cache, 8);
	for (size_t turn = 0; turn < 16; turn++)
		worker_run(&hands[turn % 8].worker, cycle_lot, &lot);
	cr_assert_leq(stats_of(lot.cache).peak_bytes, (64 + 16) * KIB + 2 * page);
	stop_hands(8);
}

static void free_and_allocate(void *arg)
{
	const struct lot *lot = arg;

	il_cache_free(lot->cache, lot->objects[0]);
	require((lot->objects[0] = il_cache_alloc(lot->cache)));
}

Test(slab, exchange_counts_as_resident_only_the_pages_that_it_takes, WITHOUT_CHECKER)
{
	enum {
		BYTES = 200,
		N = 327 /* one slab */
	};
	struct il_cache *cache = plain_cache(BYTES);
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	void *objects[N];

	/* One cell in each of the first three words stays in use, so the fourth is taken. */
	require(il_cache_alloc_bulk(cache, N, objects));
	for (size_t i = 0; i < N; i++)
		il_cache_free(cache, i % 64 || i > 128 ? objects[i] : NULL);
	il_cache_shrink(cache);

	const size_t before = stats_of(cache).bytes;

	start_hands(cache, 1);
	worker_run(&hands[0].worker, free_and_allocate, &(struct lot){ cache, 1, &objects[64] });
	il_cache_free(cache, objects[0]);
	cr_assert_leq(stats_of(cache).bytes, before + 2 * page);
	il_cache_free(cache, objects[64]);
	il_cache_free(cache, objects[128]);
	stop_hands(1);
}

#ifdef IL_PARK_POINTS
/* The child of a fork() in mid-exchange hands out no cell twice, and counts the live ones. */
static void expect_whole_child(struct il_cache *cache, size_t live)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		void *objects[4 * EACH];

		require(stats_of(cache).live == live);
		take(cache, SIZE, objects, COUNT_OF(objects));
		give(cache, SIZE, objects, COUNT_OF(objects));
		give_all(&hands[0]);
		il_cache_shrink(cache);
		_exit(0);
	}
	require(waitpid(child, &status, 0) == child && !status);
}

Test(slab, child_has_a_whole_cache_if_another_thread_was_exchanging_cells, WITHOUT_CHECKER)
{
	struct il_cache *cache = hands[0].cache = hands[1].cache = plain_cache(SIZE);
	struct racer racer;

	deal(2, 10);
	expect_stop(racer_start(&racer, renew_all, &hands[1], "exchanged"), "exchanged");
	expect_whole_child(cache, 10);
	racer_finish(&racer);
	give_all(&hands[0]);
	give_all(&hands[1]);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

/* The racer is admitted for the last object, and then drops the lock to make a slab of its own. */
Test(slab, limit_holds_while_a_cell_is_being_exchanged, WITH_SLABS)
{
	struct il_cache *cache = hands[0].cache = hands[1].cache = limited_cache(SIZE, 2);
	struct racer racer;

	take_one(&hands[0]);
	expect_stop(racer_start(&racer, take_one, &hands[1], "pages-file"), "pages-file");
	cr_assert_eq(room_in(cache, 1), 0);
	give_all(&hands[0]);
	racer_finish(&racer);
	cr_assert_eq(stats_of(cache).live, 1);
	cr_assert_eq(stats_of(cache).peak, 2);
	give_all(&hands[1]);
	cr_assert_eq(il_cache_destroy(cache), 0);
}
#endif
