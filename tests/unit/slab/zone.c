// SPDX-License-Identifier: MIT
/* Zones, and the calls that need only an object. */
#include <stdalign.h>

#include <inlay/inlay.h>

#include "racer.h"

static struct il_zone *new_zone(unsigned flags)
{
	struct il_zone *zone = il_zone_create("zone", &(struct il_cache_options){ .flags = flags });

	require(zone);
	return zone;
}

static void expect_bug(const char *what)
{
	require(test_bug_count() == 1 && !strcmp(test_last_bug().what, what), "%u, last: %s",
		test_bug_count(), test_last_bug().what);
	test_catch_bugs();
}

/* Returns the usable size. */
static size_t check_size(struct il_zone *zone, size_t size, bool exact)
{
	unsigned char *object = il_zone_zalloc(zone, size);
	const size_t usable = il_usable_size(object), least = size ? size : 1;

	require(object && (uintptr_t)object % alignof(max_align_t) == 0, "size %zu", size);
	require(exact ? usable == least : usable >= least, "size %zu has %zu", size, usable);
	require(usable - least < (size > 128 ? size / 8 + 1 : 16), "size %zu has %zu", size,
		usable);
	require(!size || (!object[0] && !object[size - 1]));
	object[usable - 1] = 1;
	il_zone_free(zone, object, size % 2 ? size : usable);
	return usable;
}

Test(slab, zone_serves_any_size_aligned_with_an_eighth_of_waste_at_most)
{
	for (unsigned flags = 0; flags <= IL_CACHE_DEBUG; flags += IL_CACHE_DEBUG) {
		struct il_zone *zone = new_zone(flags);
		const bool exact = flags || test_under_checker();
		struct il_zone_info info;

		for (size_t size = 0; size < 300; size++)
			check_size(zone, size, exact);

		/* Both ends of every class. */
		for (size_t size = 300; size < scaled(8 * MIB); size++) {
			const size_t usable = check_size(zone, size, exact);

			size = check_size(zone, exact ? size + size / 5 : usable, exact);
		}
		il_zone_stats(zone, &info);
		cr_assert(!strcmp(info.name, "zone") && !info.live && !info.live_bytes);
		cr_assert_eq(il_zone_shrink(zone) >= info.bytes, true);
		il_zone_stats(zone, &info);
		cr_assert_eq(info.bytes, 0);
		cr_assert_eq(il_zone_destroy(zone), 0);
	}
}

static int note_cache(struct il_cache *cache, void *found)
{
	*(struct il_cache **)found = cache;
	return 0;
}

static void check_failures_of_all_classes_add_up(void)
{
	struct il_budget *budget = il_budget_create("one byte", 1);
	struct il_zone *zone =
		il_zone_create("zone", &(struct il_cache_options){ .budget = budget });
	struct il_zone_info info;

	for (size_t size = 100; size <= 300; size += 100)
		cr_assert(!il_zone_alloc(zone, size) && errno == ENOSPC);
	il_zone_stats(zone, &info);
	cr_assert(info.limit_failures == 3 && !info.memory_failures);
	cr_assert(!il_zone_destroy(zone) && !il_budget_destroy(budget));
}

Test(slab, zone_refuses_bad_requests_and_keeps_what_it_has)
{
	const struct il_cache_options bad[] = {
		{ .limit = 1 },	  { .ctor = widget_ctor }, { .dtor = widget_dtor },
		{ .arg = stdin }, { .flags = 1U << 30 },   { .reserved_[1] = 1 },
	};
	const size_t huge[] = { SIZE_MAX, SIZE_MAX - 15, SIZE_MAX / 2 + 1, PTRDIFF_MAX / 8 + 1 };
	struct il_zone *zone = new_zone(0);
	void *object = il_zone_alloc(zone, 100);
	struct il_zone_info info;

	cr_assert(!il_zone_create(NULL, NULL) && errno == EINVAL);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		cr_assert(!il_zone_create("bad", &bad[i]) && errno == EINVAL, "options %zu", i);

	const long calls = ledger().system_calls;

	stamp(object, 100, 0);
	for (size_t i = 0; i < COUNT_OF(huge); i++) {
		cr_assert(!il_zone_alloc(zone, huge[i]) && errno == ENOMEM);
		cr_assert(!il_zone_zalloc(zone, huge[i]) && errno == ENOMEM);
		cr_assert(!il_zone_realloc(zone, object, huge[i]) && errno == ENOMEM);
	}
	cr_assert_eq(ledger().system_calls, calls);
	il_zone_stats(zone, &info);
	cr_assert(info.live == 1 && info.live_bytes == 112);
	cr_assert_eq(info.memory_failures, 3 * COUNT_OF(huge));
	cr_assert_eq(il_zone_destroy(zone), -EBUSY);
	cr_assert(has_stamp(object, 100, 0));
	il_zone_free(zone, object, 100);
	il_zone_free(zone, NULL, 100);
	il_free(NULL);
	cr_assert(!il_usable_size(NULL) && !il_move(NULL, NULL, NULL));

	struct il_cache *class = NULL;

	il_cache_for_each(note_cache, &class);
	cr_assert(!strcmp(stats_of(class).name, "zone-112") && il_cache_destroy(class) == -EBUSY);
	cr_assert(!il_zone_destroy(zone) && !il_zone_destroy(NULL));
	check_failures_of_all_classes_add_up();
}

Test(slab, pointer_that_is_no_objects_goes_to_the_bug_handler)
{
	struct il_zone *zone = new_zone(0), *other = new_zone(0);
	char *object = il_zone_alloc(zone, 100), on_stack[16];
	void *foreign[] = { on_stack, malloc(100), (void *)8, (void *)(UINTPTR_MAX - 15) };

	test_catch_bugs();
	for (size_t i = 0; i < COUNT_OF(foreign); i++) {
		il_free(foreign[i]);
		expect_bug("foreign pointer");
		cr_assert_eq(il_move(foreign[i], NULL, NULL), foreign[i]);
		expect_bug("foreign pointer");
		cr_assert_eq(il_usable_size(foreign[i]), 0);
		expect_bug("foreign pointer");
		cr_assert(!il_zone_realloc(zone, foreign[i], 8) && errno == EINVAL);
		expect_bug("foreign pointer");
	}
	il_free(object + 32);
	expect_bug(passing_through() ? "foreign pointer" : "interior pointer");
	cr_assert(!il_zone_realloc(other, object, 8) && errno == EINVAL);
	expect_bug("object of another zone or cache");
	il_zone_free(zone, object, 5000);
	expect_bug("free with the wrong size");
	il_free(object);
	cr_assert_eq(test_bug_count(), 0);
	free(foreign[1]);
	cr_assert(!il_zone_destroy(zone) && !il_zone_destroy(other));
}

Test(slab, checked_zone_guards_the_size_that_was_asked_for, WITHOUT_CHECKER)
{
	require(!setenv("INLAY_DEBUG", "redzone:watched", 1));

	struct il_zone *zone = il_zone_create("watched", NULL);
	unsigned char *object = il_zone_alloc(zone, 130);
	const unsigned char red = object[130];

	test_catch_bugs();
	il_zone_free(zone, object, 131);
	cr_assert(strstr(test_last_bug().detail, "freed as 131 bytes, but has 130"));
	expect_bug("free with the wrong size");
	object[130] = 0;
	il_zone_free(zone, object, 130);
	expect_bug("write past the end of an object");
	object[130] = red;
	il_free(object);
	il_free(object);
	expect_bug("double free");
	cr_assert_eq(il_zone_destroy(zone), 0);
}

static int fail_always(struct il_cache *cache, void *unused)
{
	(void)unused;
	il_cache_fail_every(cache, 1);
	return 0;
}

Test(slab, zone_calls_run_inline, WITHOUT_CHECKER)
{
	struct il_zone *zone = new_zone(0);
	long locks = 0;

	for (int round = 0; round < 2; round++) {
		locks = ledger().locks;
		for (size_t size = 1; size < 3000; size += 7) {
			void *object = il_zone_alloc(zone, size);

			require(il_zone_realloc(zone, object, il_usable_size(object)) == object);
			il_zone_free(zone, object, size);
			il_free(il_zone_alloc(zone, size));
		}
	}
	cr_assert_eq(ledger().locks, locks);

	/* Failures that are injected into a class reach those calls all the same. */
	il_cache_for_each(fail_always, NULL);
	cr_assert(!il_zone_alloc(zone, 8) && !il_zone_alloc(zone, 2000) && errno == ENOMEM);
	cr_assert_eq(il_zone_destroy(zone), 0);
}

Test(slab, containers_can_live_in_a_zone)
{
	struct il_zone *zone = new_zone(0);
	const struct il_allocator *allocator = il_zone_allocator(zone);
	struct il_zone_info info;
	struct il_arena arena;

	for (size_t align = 1; align <= 4096; align *= 2) {
		for (size_t size = 1; size < 9000; size = size * 3 + 1) {
			void *blocks[] = { il_allocator_alloc(allocator, size, align),
					   il_allocator_alloc(allocator, size, align) };

			for (size_t i = 0; i < COUNT_OF(blocks); i++) {
				require(blocks[i] && (uintptr_t)blocks[i] % align == 0);
				il_allocator_free(allocator, memset(blocks[i], 1, size), size);
			}
		}
	}
	cr_assert_null(il_allocator_alloc(allocator, 8, 8192));

	void *empty[] = { allocator->alloc(zone, 0, 256), allocator->alloc(zone, 0, 256) };

	cr_assert_eq(((uintptr_t)empty[0] | (uintptr_t)empty[1]) % 256, 0);
	il_free(empty[0]);
	il_free(empty[1]);
	require(!il_arena_init(&arena, &(struct il_arena_options){ .allocator = allocator }));
	for (int i = 0; i < 100; i++)
		require(il_arena_alloc(&arena, 1000, 8));
	il_zone_stats(zone, &info);
	cr_assert_geq(info.live_bytes, 100 * 1000);
	il_arena_destroy(&arena);
	cr_assert_eq(il_zone_destroy(zone), 0);
}

#ifdef IL_PARK_POINTS
static void allocate_and_free(void *zone)
{
	void *object = il_zone_alloc(zone, 40);

	require(object);
	il_zone_free(zone, object, 40);
}

static int count_cache(struct il_cache *cache, void *count)
{
	(void)cache;
	++*(int *)count;
	return 0;
}

Test(slab, two_threads_that_make_one_class_at_once_leave_one)
{
	struct il_zone *zone = new_zone(0);
	struct racer loser;
	int caches = 0;

	expect_stop(racer_start(&loser, allocate_and_free, zone, "class-made"), "class-made");

	void *object = il_zone_alloc(zone, 40);

	racer_finish(&loser);
	il_cache_for_each(count_cache, &caches);
	cr_assert_eq(caches, 1);
	il_zone_free(zone, object, 40);
	cr_assert_eq(il_zone_destroy(zone), 0);
}

static void allocate_beside_the_first_size(void *zone)
{
	il_free(il_zone_alloc(zone, 520));
}

/* Without the class's lock, a short cut could open just after il_cache_fail_every() closed it. */
Test(slab, short_cut_to_a_class_opens_only_under_its_lock, WITHOUT_CHECKER)
{
	struct il_zone *zone = new_zone(0);
	struct il_cache *class = NULL;
	struct racer opener;

	/* Two sizes of one class, each with a short cut of its own. */
	il_free(il_zone_alloc(zone, 576));
	il_cache_for_each(note_cache, &class);
	expect_stop(racer_start(&opener, allocate_beside_the_first_size, zone, "lock"), "lock");
	cr_assert_neq(il_zone_slot_offset_(zone, 576), SIZE_MAX);
	cr_assert_eq(il_zone_slot_offset_(zone, 520), SIZE_MAX);
	il_cache_fail_every(class, 1);
	racer_finish(&opener);
	cr_assert(!il_zone_alloc(zone, 520) && !il_zone_alloc(zone, 576) && errno == ENOMEM);
	cr_assert_eq(il_zone_destroy(zone), 0);
}
#endif
