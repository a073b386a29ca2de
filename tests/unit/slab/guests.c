// SPDX-License-Identifier: MIT
/* Sampled objects against guard pages, and the explanation of a fault. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include <inlay/inlay.h>

#include "profile.h"
#include "racer.h"

static sigjmp_buf escape;
static int sink;
static char explanation[8192];

static void on_fault(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)context;
	errno = EDOM;
	require(il_explain_fault(info->si_addr, sink) && errno == EDOM);
	siglongjmp(escape, 1);
}

/* Whether a read of @at faults. If so, explanation says why. */
static bool faults(const volatile char *at)
{
	const struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };
	const long blocks = ledger().blocks, locks = ledger().locks;
	struct sigaction old;

	memset(explanation, 0, sizeof(explanation));
	sink = memfd_create("explanation", 0);
	require(sink >= 0 && !sigaction(SIGSEGV, &action, &old));
	if (!sigsetjmp(escape, 1))
		(void)*at;
	require(pread(sink, explanation, sizeof(explanation) - 1, 0) >= 0);
	require(!close(sink) && !sigaction(SIGSEGV, &old, NULL));
	require(ledger().blocks == blocks && ledger().locks == locks);
	return explanation[0];
}

#define expect_in(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)

static struct il_cache *guarded(struct il_cache *cache)
{
	cr_assert(cache && !il_cache_sample(cache, 1, IL_SAMPLE_GUARD));
	test_catch_bugs();
	return cache;
}

static bool has_guard(const void *object, size_t size)
{
	errno = EDOM;

	const bool explained = il_explain_fault((const char *)object + size, -1);

	require(errno == EDOM, "a failed write has changed errno");
	return explained;
}

Test(slab, an_overflow_and_a_use_after_free_fault_and_are_explained, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 1, 45, 4096, 70000, 3 * MIB };

	for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
		const size_t size = sizes[i / 2];
		const struct il_cache_options options = { .flags =
								  i % 2 ? IL_CACHE_CHECK_FREE : 0 };
		struct il_cache *cache = guarded(il_cache_create("a\"\n\xe9", size, 0, &options));
		char *const object = il_cache_alloc(cache);
		char place[100];

		stamp(object, size, 0);
		cr_assert(!il_explain_fault(object, 2) && !il_explain_fault(NULL, 2));
		cr_assert(faults(object + size));
		snprintf(place, sizeof(place), "offset %zu of object %p, of %zu bytes\n", size,
			 (void *)object, size);
		expect_in(explanation, "inlay: BUG: access past the end of an object at 0x");
		expect_in(explanation, "\n  cache \"a\\x22\\x0a\\xe9\"\n");
		expect_in(explanation, place);
		expect_in(explanation, "allocated at:\n    #0 ");
		cr_assert(!strstr(explanation, "freed at"));
		cr_assert(faults(object - (uintptr_t)object % (size_t)getpagesize() - 1));
		expect_in(explanation, "access before the start of an object");
		expect_in(explanation, "offset -");

		cr_assert(stats_of(cache).live == 1 && il_move(object, NULL, NULL) == object);
		il_cache_free(cache, object);
		il_cache_free(cache, object);
		cr_assert(test_bug_count() == 1 && !strcmp(test_last_bug().what, "double free"));
		expect_in(test_last_bug().detail, "freed at:\n    #0 ");
		cr_assert(!il_usable_size(object) && test_bug_count() == 2);

		/* The explanation outlasts the cache. */
		cr_assert_eq(il_cache_destroy(cache), 0);
		cr_assert(faults(object + size - 1));
		expect_in(explanation, "inlay: BUG: use after free at 0x");
		expect_in(explanation, "allocated at:\n    #0 ");
		expect_in(explanation, "freed at:\n    #0 ");
		il_free(object);
		cr_assert_str_eq(test_last_bug().what, "foreign pointer");
	}
}

Test(slab, a_write_to_the_slack_before_a_guard_is_found_at_the_free, WITHOUT_CHECKER)
{
	struct il_zone *zone = il_zone_create("zone", NULL);

	cr_assert_eq(il_zone_sample(zone, 1, IL_SAMPLE_GUARD), 0);
	test_catch_bugs();

	char *object = il_zone_alloc(zone, 100);

	cr_assert((uintptr_t)object % 16 == 0 && il_usable_size(object) == 100);
	cr_assert(has_guard(object, 112) && !il_usable_size(object + 112));
	stamp(object, 100, 0);

	const char red = object[100];

	test_catch_bugs();
	object[100] = 7;
	il_zone_free(zone, object, 100);
	cr_assert_str_eq(test_last_bug().what, "write past the end of an object");
	expect_in(test_last_bug().detail, "offset 100: 0x07 for 0xcc");
	object[100] = red;

	char *const larger = il_zone_realloc(zone, object, 101);

	cr_assert(larger != object && faults(object));
	larger[100] = 7;
	il_zone_free(zone, larger, 101);
	cr_assert(test_bug_count() == 1 && !il_zone_destroy(zone));
}

Test(slab, guests_obey_a_limit_and_are_constructed_and_destructed, WITHOUT_CHECKER)
{
	struct census census = { 0 };
	struct il_cache *cache = guarded(widget_cache(&census, 3));
	struct widget *all[3];

	/* The last has no guard: a fourth would be in being while its stand-in was destructed. */
	for (size_t i = 0; i < 3; i++) {
		all[i] = il_cache_alloc(cache);
		cr_assert(all[i]->self == all[i] && has_guard(all[i], sizeof(*all[i])) == (i < 2));
	}
	cr_assert(!il_cache_alloc(cache) && errno == ENOSPC);
	cr_assert(widgets_in_being(&census) == 3 && stats_of(cache).peak == 3);
	il_cache_free(cache, all[0]);
	cr_assert_eq(widgets_in_being(&census), 2);

	/* If the guest cannot be constructed, the ordinary object serves. */
	il_cache_set_limit(cache, 0);
	census.fail_from = 3;
	all[0] = il_cache_alloc(cache);
	cr_assert(all[0]->self == all[0] && !has_guard(all[0], sizeof(*all[0])));
	il_cache_free_bulk(cache, 3, (void **)all);
	cr_assert(!il_cache_destroy(cache) && !widgets_in_being(&census) && !test_bug_count());
}

Test(slab, a_checked_free_refuses_the_cell_that_stands_in_for_a_guest, WITHOUT_CHECKER)
{
	struct il_cache *cache = IL_CACHE(long, .flags = IL_CACHE_CHECK_FREE);
	void *const stale = il_cache_alloc(cache);

	il_cache_free(cache, stale);

	void *const guest = il_cache_alloc(guarded(cache));

	il_cache_free(cache, stale);
	cr_assert(test_bug_count() == 1 && test_last_bug().object == stale);
	il_cache_free(cache, guest);
	cr_assert(!il_cache_destroy(cache) && test_bug_count() == 1);
}

Test(slab, after_the_stop_a_guest_is_a_cell_like_any_other, WITHOUT_CHECKER)
{
	for (int mode = 0; mode < 3; mode++) {
		struct census census = { 0 };
		const size_t size = sizeof(struct widget);
		struct il_cache *cache =
			guarded(mode == 2 ? widget_cache(&census, 0) :
					    IL_CACHE(struct widget,
						     .flags = mode ? IL_CACHE_CHECK_FREE : 0));
		char *const guest = il_cache_alloc(cache);

		cr_assert_eq(il_cache_sample(cache, 0, 0), 0);
		il_cache_free(cache, guest);
		cr_assert(!stats_of(cache).live && il_cache_alloc(cache) == guest);
		cr_assert(faults(guest + size));
		expect_in(explanation, "allocated at:\n    (not recorded)\n");

		/* It may be sampled again. */
		il_cache_free(cache, guest);
		cr_assert(il_cache_alloc(guarded(cache)) == guest && profile_totals().objects == 1);
		cr_assert_eq(il_cache_sample(cache, 0, 0), 0);
		il_cache_free(cache, guest);
		il_cache_shrink(cache);
		cr_assert(faults(guest) && !stats_of(cache).bytes && !widgets_in_being(&census));
		expect_in(explanation, "(not recorded)\n  freed at:\n    (not recorded)\n");
		cr_assert(!il_cache_destroy(cache) && !test_bug_count());
	}
}

Test(slab, a_zones_guest_has_room_for_its_whole_class_after_the_stop, WITHOUT_CHECKER)
{
	struct il_zone *zone = il_zone_create("zone", NULL);

	cr_assert_eq(il_zone_sample(zone, 1, IL_SAMPLE_GUARD), 0);
	test_catch_bugs();

	void *const guest = il_zone_alloc(zone, 4097);

	cr_assert_eq(il_zone_sample(zone, 0, 0), 0);
	il_zone_free(zone, guest, 4097);
	cr_assert(il_zone_alloc(zone, 4608) == guest && il_usable_size(guest) == 4608);
	stamp(guest, 4608, 0);
	cr_assert_eq(il_zone_sample(zone, 1, IL_SAMPLE_GUARD), 0);
	il_zone_free(zone, guest, 4608);
	cr_assert(!test_bug_count() && !il_zone_destroy(zone));
}

Test(slab, guests_are_bounded_and_their_rooms_are_reused_late, WITHOUT_CHECKER)
{
	struct il_cache *cache = guarded(plain_cache(64));
	const size_t mappings = mapping_count(), space = address_space_bytes();
	void *objects[1500];
	size_t guests = 0;

	take(cache, 64, objects, COUNT_OF(objects));
	for (size_t i = 0; i < COUNT_OF(objects); i++)
		guests += has_guard(objects[i], 64);
	cr_assert(guests == 1024 && profile_totals().objects == COUNT_OF(objects));
	cr_assert_lt(mapping_count() - mappings, 2 * 1024 + 50);
	il_cache_free_bulk(cache, COUNT_OF(objects) - 1, objects + 1);

	/* Free the first just before its room has its next turn. */
	for (size_t i = 0; i < 5000; i++) {
		void *const object = il_cache_alloc(cache);

		require(has_guard(object, 64) && (i > 1500 || object != objects[0]));
		il_cache_free(cache, object);
		if (i == 1000)
			il_cache_free(cache, objects[0]);
	}
	cr_assert_eq(il_cache_destroy(cache), 0);

	cache = guarded(plain_cache(10 * MIB));
	for (size_t i = 0; i < 100; i++)
		il_cache_free(cache, il_cache_alloc(cache));
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_lt(address_space_bytes() - space, 270 * MIB);
	cr_assert_eq(test_bug_count(), 0);
}

Test(slab, samples_that_get_no_guard_take_nothing_from_the_others, WITHOUT_CHECKER)
{
	struct il_cache *small = guarded(plain_cache(64)), *large = guarded(plain_cache(MIB));
	struct il_cache *unfit =
		guarded(il_cache_create("unfit", 8, 2 * (size_t)getpagesize(), NULL));
	char *const freed = il_cache_alloc(small);

	il_cache_free(small, freed);
	for (size_t i = 0; i < 3000; i++)
		il_cache_free(unfit, il_cache_alloc(unfit));
	cr_assert(faults(freed));
	for (size_t i = 0; i < 300; i++)
		il_cache_free(large, il_cache_alloc(large));
	for (size_t i = 0; i < 1000; i++) {
		void *const object = il_cache_alloc(small);

		require(has_guard(object, 64));
		il_cache_free(small, object);
	}
	cr_assert(!il_cache_destroy(small) && !il_cache_destroy(large) && !il_cache_destroy(unfit));
}

Test(slab, a_guest_keeps_its_alignment_or_is_not_made, WITHOUT_CHECKER)
{
	for (size_t align = 1; align <= MIB; align *= 4) {
		struct il_cache *cache = guarded(il_cache_create("aligned", 3, align, NULL));
		void *const object = il_cache_alloc(cache);
		const bool is_guest = align <= (size_t)getpagesize();

		cr_assert_eq((uintptr_t)object % align, 0);
		cr_assert(!is_guest || has_guard(object, stats_of(cache).stride));
		il_cache_free(cache, object);

		/* What follows an ordinary object may be any room, so ask about the object itself. */
		cr_assert_eq(has_guard(object, 0), is_guest);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

#ifdef IL_PARK_POINTS
/* Has a magazine by then, which would take the object without a look at its slab. */
static void free_first(void *arg)
{
	const struct lot *const lot = arg;

	il_cache_free(lot->cache, il_cache_alloc(lot->cache));
	racer_pass("warm");
	il_cache_free(lot->cache, lot->objects[0]);
}

Test(slab, of_two_frees_of_a_guest_at_once_one_is_refused, WITHOUT_CHECKER)
{
	struct il_cache *cache = guarded(plain_cache(64));
	void *guest = il_cache_alloc(cache);
	struct racer racer;

	expect_stop(racer_start(&racer, free_first, &(struct lot){ cache, 1, &guest }, "warm"),
		    "warm");
	expect_stop(racer_run_to(&racer, "lock"), "lock");
	il_cache_free(cache, guest);
	racer_finish(&racer);
	cr_assert(test_bug_count() == 1 && !stats_of(cache).live);
	cr_assert(!il_cache_destroy(cache) && test_bug_count() == 1);
}
#endif
