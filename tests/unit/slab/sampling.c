// SPDX-License-Identifier: MIT
/* Sampling, and the profile that comes of it. guests.c has the guard pages. */
#include <inlay/object.h>

#include "profile.h"
#include "racer.h"

static bool runs_inline(struct il_cache *cache)
{
	return il_cache_slot_offset_(cache) != SIZE_MAX;
}

Test(slab, the_profile_holds_the_samples_that_are_live, WITH_SLABS)
{
	const unsigned modes[] = { 0, IL_CACHE_CHECK_FREE, IL_CACHE_DEBUG };

	for (size_t mode = 0; mode < 2 * COUNT_OF(modes); mode++) {
		struct il_cache *cache = IL_CACHE(char[40], .flags = modes[mode / 2]);
		void *unseen = il_cache_alloc(cache), *objects[300];

		cr_assert_eq(il_cache_sample(cache, 1, mode % 2 ? IL_SAMPLE_GUARD : 0), 0);
		cr_assert_eq(profile_totals().objects, 0);
		take(cache, 40, objects, 200);
		cr_assert(il_cache_alloc_bulk(cache, 100, objects + 200));

		const struct totals all = profile_totals();

		cr_assert(all.objects == 300 && all.bytes == 12000 && all.sites == 2);
		il_cache_free(cache, unseen);
		give(cache, 40, objects, 200);
		il_free(objects[200]);
		cr_assert_eq(profile_totals().objects, 99);
		il_cache_free_bulk(cache, 99, objects + 201);
		cr_assert_eq(profile_totals().sites, 0);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

static void *take_one_and_exit(void *cache)
{
	return il_cache_alloc(cache);
}

/* The bounds are over six standard deviations wide. */
Test(slab, one_in_n_is_sampled_whatever_the_pattern_or_the_thread, WITHOUT_CHECKER)
{
	enum {
		N = 200000,
		THREADS = 600
	};
	struct il_cache *cache = plain_cache(8);
	void **objects = new_array(N);

	cr_assert_eq(il_cache_sample(cache, 100, 0), 0);
	for (size_t i = 0; i < N; i++) {
		objects[i] = il_cache_alloc(cache);
		il_cache_free(cache, il_cache_alloc(cache));
	}

	size_t estimate = profile_totals().objects;

	cr_assert(estimate > N * 0.85 && estimate < N * 1.15 && estimate % 100 == 0, "%zu",
		  estimate);
	cr_assert_eq(profile_totals().bytes, 8 * estimate);
	il_cache_free_bulk(cache, N, objects);

	cr_assert_eq(il_cache_sample(cache, 2, 0), 0);
	for (size_t i = 0; i < THREADS; i++)
		cr_assert_eq(pthread_join(spawn(take_one_and_exit, cache), &objects[i]), 0);
	estimate = profile_totals().objects;
	cr_assert(estimate > THREADS * 0.7 && estimate < THREADS * 1.3, "%zu", estimate);
	il_cache_free_bulk(cache, THREADS, objects);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

Test(slab, unsampled_calls_take_no_lock, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(8);
	long locks = 0;

	cr_assert_eq(il_cache_sample(cache, 1, 0), 0);

	void *const sampled = il_cache_alloc(cache);

	cr_assert_eq(il_cache_sample(cache, SIZE_MAX, 0), 0);
	for (int round = 0; round < 4; round++) {
		locks = ledger().locks;
		cycle(cache, 8, 20);
	}
	cr_assert_eq(ledger().locks, locks);

	/* A change of rate keeps the samples, and still follows their frees. */
	cr_assert_eq(profile_totals().objects, 1);
	il_cache_free(cache, sampled);
	cr_assert_eq(profile_totals().objects, 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, stopping_runs_inline_at_once_and_keeps_the_profile_until_the_next_start, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(64);
	void *objects[3000];

	cr_assert(il_cache_sample(cache, 1, 2) == -EINVAL && runs_inline(cache));
	cr_assert(!il_cache_sample(cache, 1, 0) && !runs_inline(cache));
	take(cache, 64, objects, COUNT_OF(objects));
	cr_assert(!il_cache_sample(cache, 0, 0) && runs_inline(cache));
	il_cache_free_bulk(cache, COUNT_OF(objects) - 1, objects + 1);
	il_cache_shrink(cache);
	cr_assert_eq(profile_totals().objects, COUNT_OF(objects));

	cr_assert_eq(il_cache_sample(cache, 1, 0), 0);
	cr_assert_eq(profile_totals().objects, 0);
	take(cache, 64, objects + 1, 10);
	il_cache_free(cache, objects[0]);
	cr_assert_eq(profile_totals().objects, 10);
	il_cache_free_bulk(cache, 10, objects + 1);

	/* Injected failures still keep it out of line. */
	il_cache_fail_every(cache, 1);
	cr_assert(!il_cache_sample(cache, 0, 0) && !il_cache_alloc(cache));
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, the_latest_call_decides_for_caches_and_classes_old_and_new, WITHOUT_CHECKER)
{
	setenv("INLAY_DEBUG", "sample=1:env*", 1);

	struct il_cache *env = il_cache_create("env", 1, 0, NULL), *old = plain_cache(2);
	struct il_zone *zone = il_zone_create("zone", NULL);

	cr_assert(!runs_inline(env) && runs_inline(old));
	il_zone_free(zone, il_zone_alloc(zone, 100), 100);
	cr_assert_eq(il_cache_sample(NULL, 1, 0), 0);

	struct il_cache *young = plain_cache(4);
	void *const first[] = { il_cache_alloc(env), il_cache_alloc(old), il_cache_alloc(young),
				il_zone_alloc(zone, 100), il_zone_alloc(zone, 2000) };

	cr_assert_eq(profile_totals().bytes, 1 + 2 + 4 + 100 + 2000);
	il_zone_free(zone, first[3], 100);
	for (size_t i = 0; i < COUNT_OF(first); i++)
		il_free(i == 3 ? NULL : first[i]);
	cr_assert_eq(profile_totals().bytes, 0);

	cr_assert(il_zone_sample(zone, 1, 2) == -EINVAL && !il_zone_sample(zone, 0, 0));

	void *const second[] = { il_zone_alloc(zone, 100), il_zone_alloc(zone, 500) };

	cr_assert_eq(profile_totals().bytes, 0);
	cr_assert(!il_cache_sample(NULL, 0, 0) && !il_zone_sample(zone, 1, 0));

	struct il_cache *late = il_cache_create("env-late", 1, 0, NULL);
	void *const third[] = { il_zone_realloc(zone, second[0], 300),
				il_zone_realloc(zone, second[1], 7000) };

	cr_assert(runs_inline(env) && runs_inline(late) && runs_inline(young));
	cr_assert_eq(profile_totals().bytes, 7300);
	il_free(third[0]);
	il_free(third[1]);
	cr_assert(!il_cache_destroy(env) && !il_cache_destroy(old) && !il_cache_destroy(young));
	cr_assert(!il_cache_destroy(late) && !il_zone_destroy(zone));
}

Test(slab, a_sample_follows_an_object_that_moves, WITH_SLABS)
{
	struct il_cache *cache = plain_cache(1000);
	void *objects[60];

	cr_assert_eq(il_cache_sample(cache, 1, 0), 0);
	take(cache, 1000, objects, 60);
	il_cache_free_bulk(cache, 58, objects + 1);
	il_cache_shrink(cache);

	void *const moved = il_move(objects[0], NULL, NULL);

	cr_assert(moved != objects[0] && profile_totals().objects == 2);
	il_cache_free(cache, moved);
	il_cache_free(cache, objects[59]);
	cr_assert_eq(profile_totals().objects, 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, an_allocation_succeeds_without_memory_for_its_sample, WITHOUT_CHECKER)
{
	long refused = 1;

	for (long successes = 0; refused; successes++) {
		struct il_cache *cache = plain_cache(64);

		cycle(cache, 64, 1);
		cr_assert_eq(il_cache_sample(cache, 1, IL_SAMPLE_GUARD), 0);
		fault_any_after(successes, false);
		errno = EDOM;

		void *const object = il_cache_alloc(cache);

		require(object && errno == EDOM);
		stamp(object, 64, 0);
		il_cache_free(cache, object);
		refused = fault_clear();
		cr_assert_eq(profile_totals().objects, 0);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

/* Allocates and frees by each of 4^depth paths. */
__attribute__((__noinline__)) static void wander(struct il_cache *cache, int depth)
{
	void (*volatile const again)(struct il_cache * cache, int depth) = wander;

	if (!depth) {
		il_cache_free(cache, il_cache_alloc(cache));
		return;
	}
	again(cache, depth - 1);
	again(cache, depth - 1);
	again(cache, depth - 1);
	again(cache, depth - 1);
	__asm__ volatile("");
}

Test(slab, sampling_keeps_a_bounded_number_of_stacks, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(8);
	const long before = ledger().blocks;

	cr_assert_eq(il_cache_sample(cache, 1, 0), 0);
	wander(cache, 8);

	void *const object = il_cache_alloc(cache);
	const long stacks = ledger().blocks - before;

	cr_assert(stacks > 32000 && stacks < 33000, "%ld", stacks);
	cr_assert_eq(profile_totals().objects, 1);
	il_cache_free(cache, object);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, a_profile_reports_what_stopped_it, WITHOUT_CHECKER)
{
	FILE *const full = fopen("/dev/full", "w");

	cr_assert_eq(il_cache_print_profile(full), -ENOSPC);
	fault_after(0);

	const int err = il_cache_print_profile(full);

	cr_assert(fault_clear() && err == -ENOMEM);
	fclose(full);
}

#ifdef IL_PARK_POINTS
Test(slab, a_sample_that_overlaps_the_stop_leaves_no_record, WITHOUT_CHECKER)
{
	for (unsigned flags = 0; flags <= IL_SAMPLE_GUARD; flags++) {
		struct il_cache *cache = plain_cache(64);
		void *object;
		struct lot lot = { cache, 1, &object };
		struct racer racer;

		cr_assert_eq(il_cache_sample(cache, 1, flags), 0);
		expect_stop(racer_start(&racer, take_lot, &lot, "sample-made"), "sample-made");
		cr_assert_eq(il_cache_sample(cache, 0, 0), 0);
		racer_finish(&racer);
		give_lot(&lot);
		cr_assert_eq(profile_totals().objects, 0);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

static void create_cache(void *cache)
{
	*(struct il_cache **)cache = plain_cache(8);
}

Test(slab, a_new_cache_does_not_go_back_to_an_older_setting, WITHOUT_CHECKER)
{
	struct il_cache *cache;
	struct racer racer;

	cr_assert_eq(il_cache_sample(NULL, 1, 0), 0);
	expect_stop(racer_start(&racer, create_cache, &cache, "sampling-read"), "sampling-read");
	cr_assert_eq(il_cache_sample(NULL, 0, 0), 0);
	racer_finish(&racer);
	cr_assert(runs_inline(cache));
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static void use_zone(void *zone)
{
	il_zone_free(zone, il_zone_alloc(zone, 400), 400);
}

/* 400 and 416 are of one class, and have a short cut each. */
Test(slab, a_zones_short_cut_is_not_opened_after_sampling_has_closed_it, WITHOUT_CHECKER)
{
	struct il_zone *zone = il_zone_create("zone", NULL);
	struct racer racer;

	il_zone_free(zone, il_zone_alloc(zone, 416), 416);
	expect_stop(racer_start(&racer, use_zone, zone, "lock"), "lock");
	cr_assert_eq(il_zone_sample(zone, 1, 0), 0);
	racer_finish(&racer);
	cr_assert_eq(il_zone_slot_offset_(zone, 400), SIZE_MAX);
	cr_assert_eq(il_zone_destroy(zone), 0);
}
#endif
