// SPDX-License-Identifier: MIT
/* IL_CACHE_CHECK_FREE alone, which keeps the magazines. debug.c has each kind of bad free. */
#include <inlay/object.h>
#include <inlay/zone.h>

#include "racer.h"

static struct il_cache *checked_cache(size_t size)
{
	struct il_cache *cache = il_cache_create(
		"mine", size, 0, &(struct il_cache_options){ .flags = IL_CACHE_CHECK_FREE });

	cr_assert(cache);
	test_catch_bugs();
	return cache;
}

Test(slab, a_checked_free_takes_no_lock_and_no_room_in_the_cell, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(64);
	struct il_zone *zone =
		il_zone_create("zone", &(struct il_cache_options){ .flags = IL_CACHE_CHECK_FREE });
	long locks = 0;

	for (int round = 0; round < 4; round++) {
		locks = ledger().locks;
		cycle(cache, 64, 100);
		il_free(il_cache_zalloc(cache));
		il_zone_free(zone, il_zone_realloc(zone, il_zone_alloc(zone, 50), 60), 60);
	}
	cr_assert_eq(ledger().locks, locks);
	cr_assert(stats_of(cache).stride == 64 && !test_bug_count());
	cr_assert(!il_cache_destroy(cache) && !il_zone_destroy(zone));
}

static void free_each(void *arg)
{
	const struct lot *const lot = arg;

	for (size_t i = 0; i < lot->n; i++)
		il_cache_free(lot->cache, lot->objects[i]);
}

Test(slab, a_checked_free_refuses_any_second_free_from_any_thread, WITHOUT_CHECKER)
{
	enum {
		N = 20000
	};
	struct il_cache *cache = checked_cache(24);
	struct lot lot = { cache, N, new_array(N) };
	uint64_t random = test_seed();
	struct worker worker;

	/* The first frees leave them in a magazine, in the depot and in slabs, some of them gone. */
	take(cache, 24, lot.objects, N);
	free_each(&lot);
	shuffle(lot.objects, N, &random);
	worker_start(&worker);
	worker_run(&worker, free_each, &lot);
	worker_stop(&worker);
	cr_assert_eq(test_bug_count(), N);
	il_cache_free_bulk(cache, N, lot.objects);
	cr_assert_eq(test_bug_count(), 2 * N);

	cycle(cache, 24, N);
	cr_assert_eq(test_bug_count(), 2 * N);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(lot.objects);
}

Test(slab, a_checked_free_refuses_what_lies_deep_in_its_own_magazine, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(24);
	void *objects[3];

	take(cache, 24, objects, 3);
	free_each(&(struct lot){ cache, 3, objects });
	il_cache_free(cache, objects[0]);
	cr_assert(test_bug_count() == 1 && !strcmp(test_last_bug().what, "double free"));
	cr_assert(!il_cache_destroy(cache) && test_bug_count() == 1);
}

Test(slab, a_checked_free_refuses_the_place_that_an_object_moved_from, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(1000);
	void *objects[60];

	take(cache, 1000, objects, 60);
	il_cache_free_bulk(cache, 58, objects + 1);
	il_cache_shrink(cache);

	void *const moved = il_move(objects[0], NULL, NULL);

	cr_assert_neq(moved, objects[0]);
	il_cache_free(cache, moved);
	il_cache_free(cache, objects[0]);
	cr_assert(test_bug_count() == 1 && test_last_bug().object == objects[0]);
	il_cache_free(cache, objects[59]);
	cr_assert(!il_cache_destroy(cache) && test_bug_count() == 1);
}

Test(slab, a_checked_bulk_free_skips_only_the_bad_entries, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(24);
	void *o[3];

	cr_assert(il_cache_alloc_bulk(cache, 3, o));
	il_cache_free_bulk(cache, 6, (void *[]){ &cache, o[0], o[1], o[0], o[2], o[1] });
	cr_assert_eq(test_bug_count(), 3);
	cr_assert(!il_usable_size(o[2]) && test_bug_count() == 4);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, a_checked_cache_gives_its_empty_slabs_to_others, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(64), *other = plain_cache(128);

	cycle(cache, 64, 200000);
	cycle(other, 128, 100000);
	cr_assert_lt(stats_of(cache).bytes, MIB);
	cr_assert(!il_cache_destroy(cache) && !il_cache_destroy(other));
}

#ifdef IL_PARK_POINTS
static void get_and_free(void *lot)
{
	take_lot(lot);
	free_each(lot);
}

Test(slab, of_two_checked_frees_at_once_one_is_refused, WITHOUT_CHECKER)
{
	struct il_cache *cache = checked_cache(24);
	void *object;
	struct racer racer;

	expect_stop(
		racer_start(&racer, get_and_free, &(struct lot){ cache, 1, &object }, "claimed"),
		"claimed");
	il_cache_free(cache, object);
	cr_assert_eq(test_bug_count(), 1);
	racer_finish(&racer);
	cr_assert_eq(test_bug_count(), 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
}
#endif
