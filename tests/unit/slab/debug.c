// SPDX-License-Identifier: MIT
#include "../../../lib/checker.h"
#include "fixture.h"

#define SIZE 45

/* Under a checker the checks yield to it unless it annotates, so ask for that. */
static struct il_cache *checked_cache(const char *name, size_t size,
				      struct il_cache_options options)
{
	setenv("INLAY_CHECKER", "annotate", 1);

	struct il_cache *cache = il_cache_create(name, size, 0, &options);

	cr_assert(cache);
	test_catch_bugs();
	return cache;
}

static struct il_cache *flagged_cache(const char *name, unsigned flags)
{
	return checked_cache(name, SIZE, (struct il_cache_options){ .flags = flags });
}

/* A stray write that a checker does not see. Returns the byte that was there. */
static unsigned char scribble(unsigned char *at, unsigned char byte)
{
	il_checker_mark(at, 1, IL_MARK_DEFINED);

	const unsigned char old = *at;

	*at = byte;
	return old;
}

static void expect_report(const char *what, const void *object, const char *detail)
{
	const struct il_bug bug = test_last_bug();

	cr_assert_eq(test_bug_count(), 1, "%u reports for %s", test_bug_count(), what);
	cr_assert_str_eq(bug.what, what);
	cr_assert_eq(bug.object, object);
	cr_assert(strstr(bug.detail, "cache \"mine\"") && strstr(bug.detail, detail), "%s",
		  bug.detail);
	test_catch_bugs();
}

static struct il_cache_info info_of(struct il_cache *cache)
{
	struct il_cache_info info;

	il_cache_stats(cache, &info);
	return info;
}

Test(slab, every_check_refuses_a_bad_free_and_changes_nothing)
{
	const unsigned flags[] = { IL_CACHE_CHECK_FREE, IL_CACHE_RED_ZONE, IL_CACHE_POISON,
				   IL_CACHE_TRACK, IL_CACHE_DEBUG };

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		struct il_cache *mine = flagged_cache("mine", flags[i]);
		struct il_cache *theirs = flagged_cache("theirs", flags[i]);
		char *live = il_cache_alloc(mine), *dead = il_cache_alloc(mine);
		void *stranger = il_cache_alloc(theirs);
		void *const foreign[] = { &mine, (void *)1, (void *)UINTPTR_MAX };

		il_cache_free(mine, dead);
		il_cache_free(mine, dead);
		expect_report("double free", dead,
			      flags[i] & IL_CACHE_TRACK ? "freed at:\n    #0" : "");
		il_cache_free(mine, live + 8);
		expect_report("free of an interior pointer", live + 8, "offset 8 of");
		il_cache_free_bulk(mine, 1, &stranger);
		expect_report("free to the wrong cache", stranger, "belongs to cache \"theirs\"");
		for (size_t j = 0; j < COUNT_OF(foreign); j++) {
			il_cache_free(mine, foreign[j]);
			expect_report("free of a foreign pointer", foreign[j], "");
		}

		cr_assert(info_of(mine).live == 1 && info_of(theirs).live == 1);
		il_cache_free(mine, live);
		il_cache_free(theirs, stranger);
		cr_assert(!il_cache_destroy(mine) && !il_cache_destroy(theirs));
		cr_assert_eq(test_bug_count(), 0);
	}
}

Test(slab, red_zones_cover_16_bytes_on_each_side)
{
	struct il_cache *cache = flagged_cache("mine", IL_CACHE_RED_ZONE);

	for (int offset = -16; offset < SIZE + 16; offset = offset == -1 ? SIZE : offset + 1) {
		unsigned char *object = il_cache_alloc(cache);
		const unsigned char old = scribble(object + offset, 7);
		char detail[64];

		snprintf(detail, sizeof(detail), "offset %d: 0x07 for 0xcc; bytes changed: 1\n",
			 offset);
		il_cache_free(cache, object);
		expect_report(offset < 0 ? "write before the start of an object" :
					   "write past the end of an object",
			      object, detail);

		/* The refused free left it live and usable. */
		memset(object, 0, SIZE);
		scribble(object + offset, old);
		il_cache_free(cache, object);
		cr_assert(!test_bug_count() && !info_of(cache).live);
	}
	cr_assert_eq(il_cache_destroy(cache), 0);
}

/* A constructor that fails leaves a cell that has lost its poison, through no fault of the user. */
static void check_failed_constructor_is_no_stray_write(void)
{
	struct census census = { 0 };
	const struct il_cache_options options = {
		.flags = IL_CACHE_POISON, .ctor = widget_ctor, .dtor = widget_dtor, .arg = &census
	};
	struct il_cache *cache = checked_cache("mine", sizeof(struct widget), options);
	void *const neighbour = il_cache_alloc(cache), *const object = il_cache_alloc(cache);

	il_cache_free(cache, object);
	il_cache_reap_all(); /* ends the quarantine, and releases nothing yet */
	census.fail_from = 1;
	cr_assert(!il_cache_alloc(cache) && errno == EIO);
	census.fail_from = 0;
	cr_assert_eq(il_cache_alloc(cache), object);
	cr_assert_eq(test_bug_count(), 0, "%s", test_last_bug().what);
	il_cache_free(cache, object);
	il_cache_free(cache, neighbour);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, poison_is_checked_on_leaving_quarantine_and_on_reuse)
{
	struct il_cache *cache = flagged_cache("mine", IL_CACHE_POISON);
	unsigned char *object = il_cache_alloc(cache);
	const size_t quarantine = 4096;
	void **later = new_array(quarantine);

	cr_assert_eq(scribble(object + SIZE - 1, 0), 0x5a);
	il_cache_free(cache, object);
	cr_assert_eq(scribble(object + SIZE - 1, 7), 0x6b);
	cr_assert(il_cache_alloc_bulk(cache, quarantine, later));
	il_cache_free_bulk(cache, quarantine - 1, later);
	cr_assert_eq(test_bug_count(), 0);
	il_cache_free(cache, later[quarantine - 1]);
	expect_report("write after free", object, "offset 44:");

	/* Reported damage is not reported again, but damage after the quarantine is. */
	cr_assert_eq(il_cache_alloc(cache), object);
	il_cache_free(cache, object);
	scribble(later[0], 7);
	cr_assert_eq(il_cache_alloc(cache), later[0]);
	cr_assert_str_eq(test_last_bug().where, "il_cache_alloc");
	expect_report("write after free", later[0], "offset 0:");
	il_cache_free(cache, later[0]);

	scribble(object + 3, 7);
	cr_assert_eq(il_cache_destroy(cache), 0);
	expect_report("write after free", object, "offset 3:");
	free(later);
	check_failed_constructor_is_no_stray_write();
}

Test(slab, live_objects_are_listed_by_stack_on_demand_and_by_destroy)
{
	setenv("INLAY_DEBUG", "track:mine", 1);

	struct il_cache *cache = flagged_cache("mine", 0), *untracked = flagged_cache("other", 0);
	char listed[8192] = "", refused[8192] = "", total[256] = "";
	FILE *const real = stderr;
	void *objects[8];

	cr_assert(il_cache_alloc_bulk(cache, 2, objects));
	cr_assert(il_cache_alloc_bulk(cache, 6, objects + 2));
	il_cache_free(cache, objects[7]);

	FILE *out = fmemopen(listed, sizeof(listed), "w");

	cr_assert_eq(il_cache_print_live(cache, out), 0);
	fclose(out);

	const char *five = strstr(listed, "45 bytes: 7 live\n  5, such as 0x");

	cr_assert(five && strstr(five, "\n  2, such as 0x") && strstr(five, "at:\n    #0 "), "%s",
		  listed);

	stderr = fmemopen(refused, sizeof(refused), "w");
	const int err = il_cache_destroy(cache);

	fclose(stderr);
	stderr = real;
	cr_assert_eq(err, -EBUSY);
	cr_assert_str_eq(refused, listed);

	objects[7] = il_cache_alloc(untracked);
	out = fmemopen(total, sizeof(total), "w");
	cr_assert_eq(il_cache_print_live(untracked, out), 0);
	fclose(out);
	cr_assert_str_eq(total, "inlay: cache \"other\", objects of 45 bytes: 1 live\n");

	out = fopen("/dev/full", "w");
	cr_assert_eq(il_cache_print_live(cache, out), -ENOSPC);
	fclose(out);

	il_cache_free_bulk(cache, 7, objects);
	il_cache_free(untracked, objects[7]);
	cr_assert(!il_cache_destroy(cache) && !il_cache_destroy(untracked));
}

/* A bit for each of 64 allocations, set if it failed. */
static uint64_t failures_of(struct il_cache *cache)
{
	uint64_t failures = 0;

	for (int i = 0; i < 64; i++) {
		errno = 0;

		void *object = il_cache_alloc(cache);

		cr_assert(object || errno == ENOMEM);
		failures |= (uint64_t)!object << i;
		il_cache_free(cache, object);
	}
	return failures;
}

Test(slab, injected_failures_are_exact_and_repeatable)
{
	struct il_cache *cache = plain_cache(SIZE);
	int failed = 0;

	/* This also fills a magazine, which must not hide calls from the count. */
	cr_assert_eq(failures_of(cache), 0);
	il_cache_fail_every(cache, 4);
	cr_assert_eq(failures_of(cache), 0x8888888888888888);
	cr_assert_eq(info_of(cache).injected_failures, 16);

	/* Each setting counts from its own start: 64 calls are no multiple of 3. */
	il_cache_fail_every(cache, 3);
	cr_assert_eq(failures_of(cache), 0x4924924924924924);
	il_cache_fail_every(cache, 0);
	cr_assert_eq(failures_of(cache), 0);

	cr_assert_eq(il_cache_fail_randomly(cache, 0.25, 7), 0);

	const uint64_t seven = failures_of(cache);

	for (int i = 0; i < 50; i++)
		failed += __builtin_popcountll(failures_of(cache));
	cr_assert(failed > 700 && failed < 900, "%d of 3200", failed);
	cr_assert(!il_cache_fail_randomly(cache, 0.25, 8) && failures_of(cache) != seven);
	cr_assert(!il_cache_fail_randomly(cache, 1, 7) && failures_of(cache) == UINT64_MAX);
	cr_assert(!il_cache_fail_randomly(cache, 0, 7) && failures_of(cache) == 0);
	cr_assert_eq(il_cache_fail_randomly(cache, 1.5, 7), -EINVAL);
	cr_assert_eq(il_cache_fail_randomly(cache, __builtin_nan(""), 7), -EINVAL);
	cr_assert_eq(il_cache_destroy(cache), 0);

	setenv("INLAY_DEBUG", "fail=25%,seed=7", 1);
	cache = plain_cache(SIZE);
	cr_assert_eq(failures_of(cache), seven);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static void *churn_and_shrink(void *cache)
{
	for (size_t round = 0; round < scaled(200); round++) {
		cycle_widgets(cache, 100);
		if (round % 64 == 1)
			il_cache_shrink(cache);
	}
	return NULL;
}

Test(slab, a_debug_cache_constructs_each_time_and_raises_no_alarm_among_threads)
{
	struct census census = { .fail_from = 2 };
	struct il_cache *cache = checked_cache("mine", sizeof(struct widget),
					       (struct il_cache_options){ .flags = IL_CACHE_DEBUG,
									  .ctor = widget_ctor,
									  .dtor = widget_dtor,
									  .arg = &census });
	pthread_t threads[3];
	void *objects[3];

	cr_assert(!il_cache_alloc_bulk(cache, 3, objects) && errno == EIO);
	cr_assert(!widgets_in_being(&census) && !info_of(cache).live);
	census.fail_from = 0;

	const long before = census.built;

	for (size_t i = 0; i < COUNT_OF(threads); i++)
		threads[i] = spawn(churn_and_shrink, cache);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		join(threads[i]);
	cr_assert_eq((size_t)(census.built - before), COUNT_OF(threads) * scaled(200) * 100);
	cr_assert_eq(widgets_in_being(&census), 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(test_bug_count(), 0);
}

struct vandal {
	unsigned char *victim;
	unsigned char byte;
};

/* Succeeds once. Then it writes past the end of that first object, and fails. */
static int overrun_and_fail(void *object, void *arg)
{
	struct vandal *vandal = arg;

	if (!vandal->victim) {
		vandal->victim = object;
		return 0;
	}
	vandal->byte = scribble(vandal->victim + SIZE, 0);
	return -EIO;
}

Test(slab, damaged_object_of_a_failed_bulk_call_stays_live_as_after_a_refused_free)
{
	struct vandal vandal = { 0 };
	struct il_cache *cache = checked_cache(
		"mine", SIZE,
		(struct il_cache_options){
			.flags = IL_CACHE_RED_ZONE, .ctor = overrun_and_fail, .arg = &vandal });
	void *objects[3];

	cr_assert(!il_cache_alloc_bulk(cache, 3, objects) && errno == EIO);
	expect_report("write past the end of an object", vandal.victim, "");
	cr_assert_eq(info_of(cache).live, 1);
	cr_assert_eq(il_cache_destroy(cache), -EBUSY);
	scribble(vandal.victim + SIZE, vandal.byte);
	il_cache_free(cache, vandal.victim);
	cr_assert_eq(il_cache_destroy(cache), 0);
}
