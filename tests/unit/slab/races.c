// SPDX-License-Identifier: MIT
/* The races of the core, each with its interleaving forced. fork_races.c has those with fork(). */
#include "../../../lib/slab/internal.h"
#include "racer.h"

#ifdef IL_PARK_POINTS

/* A bulk call has the inline path's steps, in a function that can have points. */
static void fill_magazine_then_pop(void *arg)
{
	struct lot *lot = arg;

	cycle_widgets(lot->cache, 5);
	racer_pass("ready");
	require(il_cache_alloc_bulk(lot->cache, 1, lot->objects));
}

Test(slab, take_back_at_any_step_of_a_pop_neither_shares_nor_loses_the_cell, WITH_SLABS)
{
	static const struct {
		const char *point;
		long left; /* by the shrink: a pop that has stored its top keeps that cell */
		bool misses;
	} steps[] = {
		{ "pop-begun", 0, true },
		{ "pop-stored", 1, true },
		{ "pop-checked", 1, false },
	};

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		struct census census = { 0 };
		void *object = NULL;
		struct lot lot = { widget_cache(&census, 0), 1, &object };
		struct racer owner;

		racer_start(&owner, fill_magazine_then_pop, &lot, "ready");
		expect_stop(racer_run_to(&owner, steps[i].point), steps[i].point);
		il_cache_shrink(lot.cache);
		cr_assert_eq(widgets_in_being(&census), steps[i].left, "at %s", steps[i].point);
		expect_stop(racer_run_to(&owner, "pop-failed"),
			    steps[i].misses ? "pop-failed" : "end");
		racer_finish(&owner);

		il_cache_shrink(lot.cache);
		cr_assert_eq(((struct widget *)object)->self, object);
		cr_assert(widgets_in_being(&census) == 1 && stats_of(lot.cache).live == 1);
		il_cache_free(lot.cache, object);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}

static void shrink_lot(void *arg)
{
	il_cache_shrink(((struct lot *)arg)->cache);
}

/* The owner has lowered its top, for a moment, below cells that are sealed already. */
Test(slab, failing_pop_does_not_unseal_a_cell, WITH_SLABS)
{
	struct census census = { 0 };
	void *object = NULL, *mine[5];
	struct lot lot = { widget_cache(&census, 5), 1, &object };
	struct racer owner;

	racer_start(&owner, fill_magazine_then_pop, &lot, "ready");
	expect_stop(racer_run_to(&owner, "pop-begun"), "pop-begun");
	cr_assert(il_cache_alloc_bulk(lot.cache, 1, mine));
	expect_stop(racer_run_to(&owner, "pop-failed"), "pop-failed");
	cr_assert_eq(stats_of(lot.cache).live, 1);
	cr_assert(il_cache_alloc_bulk(lot.cache, 3, mine + 1));
	racer_finish(&owner);
	cr_assert(!il_cache_alloc(lot.cache) && errno == ENOSPC);
	cr_assert_eq(widgets_in_being(&census), 5);
	mine[4] = object;
	il_cache_free_bulk(lot.cache, 5, mine);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static void take_three_then_push(void *arg)
{
	struct lot *lot = arg;

	require(il_cache_alloc_bulk(lot->cache, 3, lot->objects));
	il_cache_free_bulk(lot->cache, 1, lot->objects);
	racer_pass("ready");
	il_cache_free_bulk(lot->cache, 1, lot->objects + 1);
}

Test(slab, push_that_lands_in_a_closed_magazine_is_found_by_the_next_allocation, WITH_SLABS)
{
	struct census census = { 0 };
	void *objects[3];
	struct lot lot = { widget_cache(&census, 3), 3, objects };
	struct racer owner;

	racer_start(&owner, take_three_then_push, &lot, "ready");
	expect_stop(racer_run_to(&owner, "push-checked"), "push-checked");
	cr_assert_eq(room_in(lot.cache, 5), 1);
	expect_stop(racer_run_to(&owner, ""), "end");
	cr_assert_eq(room_in(lot.cache, 5), 2);
	cr_assert(widgets_in_being(&census) == 3 && stats_of(lot.cache).peak == 3);
	racer_finish(&owner);
	il_cache_free(lot.cache, objects[2]);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

Test(slab, pop_that_overlaps_the_first_limit_counts_though_its_thread_goes_idle, WITH_SLABS)
{
	static const char *const points[] = { "pop-begun", "pop-stored", "pop-checked" };

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		struct census census = { 0 };
		void *object = NULL;
		struct lot lot = { widget_cache(&census, 0), 1, &object };
		struct racer owner;

		racer_start(&owner, fill_magazine_then_pop, &lot, "ready");
		expect_stop(racer_run_to(&owner, points[i]), points[i]);
		il_cache_set_limit(lot.cache, 3);
		expect_stop(racer_run_to(&owner, ""), "end");
		cr_assert_eq(room_in(lot.cache, 5), 2, "at %s", points[i]);
		racer_finish(&owner);
		il_cache_free(lot.cache, object);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}

static void parking_dtor(void *object, void *census)
{
	racer_pass("dtor");
	widget_dtor(object, census);
}

static struct il_cache *parking_cache(struct census *census, size_t limit)
{
	struct il_cache *cache = IL_CACHE(struct widget, .limit = limit, .ctor = widget_ctor,
					  .dtor = parking_dtor, .arg = census);

	require(cache);
	return cache;
}

Test(slab, allocation_at_the_limit_waits_for_a_destructor_but_not_for_ever, WITH_SLABS)
{
	for (int stuck = 0; stuck < 2; stuck++) {
		struct census census = { 0 };
		struct lot lot = { parking_cache(&census, 1), 1, NULL };
		struct racer shrinker, user;

		cycle_widget_lot(&lot);
		expect_stop(racer_start(&shrinker, shrink_lot, &lot, "dtor"), "dtor");
		expect_stop(racer_start(&user, cycle_widget_lot, &lot, "wait"), "wait");
		cr_assert_eq(census.built, 1);
		racer_release(&user, "");
		if (stuck)
			expect_stop(racer_await(&user), "end");
		racer_finish(&shrinker);
		if (!stuck)
			expect_stop(racer_await(&user), "end");
		racer_finish(&user);
		cr_assert_eq(census.built, 2);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}

Test(slab, allocation_at_the_limit_waits_for_one_destructor_and_not_for_a_batch, WITH_SLABS)
{
	struct census census = { 0 };
	struct lot lot = { parking_cache(&census, 5), 5, NULL }, one = { lot.cache, 1, NULL };
	struct racer shrinker, user;

	cycle_widget_lot(&lot);
	expect_stop(racer_start(&shrinker, shrink_lot, &lot, "dtor"), "dtor");
	expect_stop(racer_run_to(&shrinker, "dtor"), "dtor");
	expect_stop(racer_start(&user, cycle_widget_lot, &one, "wait"), "end");
	racer_finish(&user);
	racer_finish(&shrinker);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static _Thread_local bool doomed;

static int doomed_ctor(void *object, void *census)
{
	racer_pass("ctor");
	return doomed ? -EIO : widget_ctor(object, census);
}

static void allocate_and_fail(void *cache)
{
	void *objects[100];

	doomed = true;
	require(!il_cache_alloc_bulk(cache, COUNT_OF(objects), objects) && errno == EIO);
}

static void allocate_one(void *arg)
{
	struct lot *lot = arg;

	require((lot->objects[0] = il_cache_alloc(lot->cache)));
}

Test(slab, allocation_in_its_constructor_counts_in_the_peak_only_if_it_succeeds)
{
	for (size_t limit = 0; limit <= 1000; limit += 1000) {
		struct census census = { 0 };
		void *objects[2];
		struct lot lot = { IL_CACHE(struct widget, .limit = limit, .ctor = doomed_ctor,
					    .arg = &census),
				   1, objects };
		struct racer failing, succeeding;

		expect_stop(racer_start(&failing, allocate_and_fail, lot.cache, "ctor"), "ctor");
		expect_stop(racer_start(&succeeding, allocate_one, &lot, "ctor"), "ctor");
		objects[1] = il_cache_alloc(lot.cache);

		/* Without a limit, the peak includes the 15 that each call constructs ahead. */
		const size_t each = limit || passing_through() ? 1 : 16;

		cr_assert_eq(stats_of(lot.cache).peak, each);
		racer_finish(&failing);
		racer_finish(&succeeding);
		il_cache_free_bulk(lot.cache, 2, objects);
		cr_assert_eq(stats_of(lot.cache).peak, 2 * each);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}

Test(slab, thread_may_exit_while_a_shrink_is_at_its_magazine, WITH_SLABS)
{
	struct census census = { 0 };
	struct lot lot = { parking_cache(&census, 0), 10, NULL };
	struct racer owners[2], shrinker;

	for (size_t i = 0; i < COUNT_OF(owners); i++)
		racer_start(&owners[i], cycle_widget_lot, &lot, "");
	expect_stop(racer_start(&shrinker, shrink_lot, &lot, "dtor"), "dtor");
	racer_finish(&owners[1]);
	racer_finish(&shrinker);
	cr_assert_eq(widgets_in_being(&census), 0);
	racer_finish(&owners[0]);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static int wait_in_visit(struct il_cache *cache, void *unused)
{
	(void)cache;
	(void)unused;
	racer_pass("visit");
	return 0;
}

static void visit_all(void *unused)
{
	il_cache_for_each(wait_in_visit, unused);
}

static void destroy_lot(void *arg)
{
	require(!il_cache_destroy(((struct lot *)arg)->cache));
}

Test(slab, thread_that_exits_while_destroy_waits_leaves_its_cells_to_be_destructed, WITH_SLABS)
{
	struct census census = { 0 };
	struct lot lot = { widget_cache(&census, 0), 10, NULL };
	struct racer owner, visitor, destroyer;

	racer_start(&owner, cycle_widget_lot, &lot, "");
	expect_stop(racer_start(&visitor, visit_all, NULL, "visit"), "visit");
	expect_stop(racer_start(&destroyer, destroy_lot, &lot, "wait"), "wait");
	racer_release(&destroyer, "");
	racer_finish(&owner);
	cr_assert_eq(widgets_in_being(&census), census.built);
	racer_finish(&visitor);
	expect_stop(racer_await(&destroyer), "end");
	racer_finish(&destroyer);
	cr_assert_eq(widgets_in_being(&census), 0);
}

Test(slab, slab_that_empties_under_a_walker_outlasts_the_walk, WITH_SLABS)
{
	void *objects[3];
	struct lot lot = { plain_cache(200 * KIB), COUNT_OF(objects), objects };
	struct racer walker;

	take_lot(&lot);
	expect_stop(racer_start(&walker, shrink_lot, &lot, "slab-walk"), "slab-walk");
	give_lot(&lot);
	il_cache_shrink(lot.cache);
	cr_assert_eq(stats_of(lot.cache).slabs, 1);
	racer_finish(&walker);
	il_cache_shrink(lot.cache);
	cr_assert_eq(stats_of(lot.cache).slabs, 0);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

/* The shrink drops the lock to get a smaller array, and the depot is filled meanwhile. */
Test(slab, depot_that_fills_while_it_is_being_trimmed_keeps_its_cells, WITH_SLABS)
{
	void *objects[50];
	struct lot lot = { plain_cache(64), COUNT_OF(objects), objects };
	const struct il_depot *const depot = &lot.cache->depot;
	struct racer shrinker;

	take_lot(&lot);
	cycle(lot.cache, 64, 200);
	il_cache_flush_thread();
	cr_assert_geq(depot->count, lot.n);
	expect_stop(racer_start(&shrinker, shrink_lot, &lot, "lock"), "lock");
	while (depot->count)
		expect_stop(racer_run_to(&shrinker, "lock"), "lock");
	give_lot(&lot);
	il_cache_flush_thread();
	cr_assert_eq(depot->count, lot.n);
	racer_finish(&shrinker);
	cr_assert_geq(depot->capacity, depot->count);
	take_lot(&lot);
	give_lot(&lot);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static void fail_to_allocate(void *cache)
{
	fault_after(0);
	require(!il_cache_alloc(cache) && errno == ENOMEM);
	fault_clear();
}

Test(slab, free_during_a_reclaim_is_reached_by_the_next_failing_allocation, WITH_SLABS)
{
	struct il_cache *needy = plain_cache(MIB);
	void *object;
	struct lot lot = { plain_cache(64), 1, &object };
	struct racer reclaimer;

	take_lot(&lot);
	expect_stop(racer_start(&reclaimer, fail_to_allocate, needy, "reclaimed"), "reclaimed");
	give_lot(&lot);
	racer_finish(&reclaimer);
	fail_to_allocate(needy);
	cr_assert_eq(stats_of(lot.cache).bytes, 0);
	cr_assert(!il_cache_destroy(lot.cache) && !il_cache_destroy(needy));
}

#endif
