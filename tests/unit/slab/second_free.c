// SPDX-License-Identifier: MIT
/* A second free in a row is reported at the call, wherever the first one left the object. */
#include <inlay/object.h>
#include <inlay/zone.h>

#include "fixture.h"

static void expect_refusal(const void *object)
{
	require(test_bug_count() == 1, "%u reports", test_bug_count());
	require(test_last_bug().object == object);
	test_catch_bugs();
}

/* Frees each of @n objects twice, and then sees that none has two owners. */
static void free_all_twice(struct il_cache *cache, size_t n, void **objects)
{
	test_catch_bugs();
	for (size_t i = 0; i < n; i++) {
		il_cache_free(cache, objects[i]);
		require(!test_bug_count());
		il_cache_free(cache, objects[i]);
		expect_refusal(objects[i]);
	}
	require(!stats_of(cache).live);
}

Test(slab, a_second_free_is_refused_at_every_depth_of_the_layers, WITH_SLABS)
{
	const size_t sizes[] = { 8, 64, 5000, 200 * KIB, 600 * KIB };
	uint64_t random = test_seed();

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		struct il_cache *cache = plain_cache(sizes[i]);
		const size_t n = sizes[i] < KIB ? scaled(6000) : 20;
		void **objects = new_array(n);

		for (int round = 0; round < 3; round++) {
			take(cache, 8, objects, n);
			if (round == 1)
				shuffle(objects, n, &random);
			free_all_twice(cache, n, objects);
		}
		cycle(cache, 8, n);
		cr_assert_eq(il_cache_destroy(cache), 0);
		free(objects);
	}
}

Test(slab, a_second_free_runs_no_second_destructor_while_a_limit_falls, WITH_SLABS)
{
	struct census census = { 0 };
	struct il_cache *cache = widget_cache(&census, 0);
	void *objects[40];

	cr_assert(il_cache_alloc_bulk(cache, COUNT_OF(objects), objects));
	il_cache_shrink(cache);
	il_cache_set_limit(cache, 20);
	free_all_twice(cache, COUNT_OF(objects), objects);
	cr_assert_eq(widgets_in_being(&census), 20);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(widgets_in_being(&census), 0);
}

Test(slab, a_second_free_is_refused_after_the_magazine_was_taken_back, WITH_SLABS)
{
	struct il_cache *cache = plain_cache(64);
	void *const neighbour = il_cache_alloc(cache);

	test_catch_bugs();
	for (int way = 0; way < 3; way++) {
		void *const object = il_cache_alloc(cache);

		il_cache_free(cache, object);
		if (way == 0)
			il_cache_shrink(cache);
		else if (way == 1)
			il_cache_reap_all();
		else
			il_cache_flush_thread();
		il_cache_free(cache, object);
		cr_assert_str_eq(test_last_bug().what, "double free");
		expect_refusal(object);
	}
	il_cache_free(cache, neighbour);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, a_second_free_is_refused_by_every_call, WITH_SLABS)
{
	struct il_cache *cache = plain_cache(64);
	struct il_zone *zone = il_zone_create("zone", NULL);
	void *a = il_cache_alloc(cache), *b = il_cache_alloc(cache), *c = il_cache_alloc(cache);

	test_catch_bugs();
	il_cache_free_bulk(cache, 5, (void *[]){ a, b, NULL, b, c });
	expect_refusal(b);
	cr_assert(il_cache_alloc_bulk(cache, 3, (void *[3]){ NULL }) && stats_of(cache).live == 3);
	il_cache_free_bulk(cache, 4, (void *[]){ a, b, b, c });
	expect_refusal(b);
	il_free(c);
	expect_refusal(c);

	for (size_t size = 1; size < 2 * MIB; size *= 3) {
		void *const object = il_zone_alloc(zone, size);

		il_zone_free(zone, object, size);
		il_zone_free(zone, object, size);
		expect_refusal(object);
	}
	cr_assert(!il_cache_destroy(cache) && !il_zone_destroy(zone));
}

/* The neighbour keeps the slab, so it is the bitmap that has to notice. */
Test(slab, a_second_free_that_is_not_in_a_row_is_refused_by_the_slab, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(64);
	void *const neighbour = il_cache_alloc(cache);
	void *const a = il_cache_alloc(cache), *const b = il_cache_alloc(cache);

	test_catch_bugs();
	il_cache_free_bulk(cache, 3, (void *[]){ a, b, a });
	il_cache_shrink(cache);
	cr_assert_str_eq(test_last_bug().what, "double free");
	expect_refusal(a);
	il_cache_free(cache, neighbour);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static void get_one(void *arg)
{
	struct lot *const lot = arg;

	lot->objects[0] = il_cache_alloc(lot->cache);
}

/* The word under the top of a magazine may name a cell that has long been taken from it. */
Test(slab, a_cell_that_was_taken_back_may_be_freed_by_its_old_thread, WITHOUT_CHECKER)
{
	struct il_cache *cache = limited_cache(64, 1);
	void *const object = il_cache_alloc(cache);
	void *again;
	struct worker worker;

	test_catch_bugs();
	il_cache_free(cache, object);
	worker_start(&worker);
	worker_run(&worker, get_one, &(struct lot){ cache, 1, &again });
	worker_stop(&worker);
	cr_assert_eq(again, object);
	il_cache_free(cache, again);
	cr_assert_eq(test_bug_count(), 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
}
