// SPDX-License-Identifier: MIT
/* Statistics, iteration, limits that change, and failed reports. tests/system/report has the formats. */
#include "fixture.h"

static void check_geometry(const struct il_cache_info *info, size_t size)
{
	static const uintptr_t zeros[COUNT_OF(info->reserved_)];

	cr_assert_str_eq(info->name, "watched");
	cr_assert(info->size == size && info->stride >= size && info->stride % 16 == 0);
	cr_assert_eq(info->slab_objects, info->slab_bytes / info->stride);
	cr_assert(!memcmp(info->reserved_, zeros, sizeof(zeros)));
}

Test(slab, statistics_follow_objects_across_threads)
{
	static const struct {
		size_t size, n;
		struct il_cache_options options;
	} cases[] = {
		{ 100, 300, { .limit = 0 } },
		{ 100, 300, { .limit = 500 } },
		{ 100, 300, { .flags = IL_CACHE_DEBUG } },
		{ 3 * MIB, 2, { .limit = 0 } },
	};
	void *objects[300];
	struct worker worker;

	worker_start(&worker);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const size_t size = cases[i].size, n = cases[i].n;
		struct il_cache *cache = il_cache_create("watched", size, 16, &cases[i].options);
		struct lot batch = { cache, n, objects };
		struct il_cache_info info = stats_of(cache);

		check_geometry(&info, size);
		cr_assert_eq(info.limit, cases[i].options.limit);
		cr_assert(!(info.live | info.cached | info.peak | info.bytes | info.peak_bytes));
		cr_assert(!(info.slabs | info.empty_slabs));

		worker_run(&worker, take_lot, &batch);

		const struct il_cache_info full = stats_of(cache);

		cr_assert_eq(full.live, n);
		cr_assert(full.peak >= n && full.peak <= n + (i ? 0 : full.cached));
		cr_assert(full.bytes >= n * size && full.peak_bytes == full.bytes);
		if (!passing_through()) {
			cr_assert_eq(full.slabs, (n + full.cached - 1) / full.slab_objects + 1);
			cr_assert(full.bytes <= full.slabs * full.slab_bytes && !full.empty_slabs);
		}

		give_lot(&batch);
		info = stats_of(cache);
		cr_assert_eq(info.live, 0);
		cr_assert_eq(info.cached, passing_through() || size > MIB ? 0 : n + full.cached);
		cr_assert_eq(info.empty_slabs, info.cached ? 0 : info.slabs);

		worker_stop(&worker);
		worker_start(&worker);
		cr_assert_eq(il_cache_shrink(cache), info.bytes);
		info = stats_of(cache);
		cr_assert(!(info.live | info.cached | info.bytes | info.slabs | info.empty_slabs));
		cr_assert(info.peak >= full.peak && info.peak <= n + full.cached);
		cr_assert_eq(info.peak_bytes, full.bytes);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}

	/* One thread only allocates and another only frees. */
	struct lot batch = { plain_cache(8), 300, objects };

	for (size_t i = 0; i < scaled(500); i++) {
		worker_run(&worker, take_lot, &batch);
		require(stats_of(batch.cache).live == 300);
		give_lot(&batch);
	}
	cr_assert(stats_of(batch.cache).live == 0 && stats_of(batch.cache).peak <= 300 + 4 * 256);
	cr_assert_eq(il_cache_destroy(batch.cache), 0);
	worker_stop(&worker);
}

static int fail_as_told(void *object, void *error)
{
	(void)object;
	return *(int *)error;
}

static void expect_refusals(struct il_cache *cache, int times, int error)
{
	void *objects[2];

	/* A bulk call is one failure, whatever its size. */
	cr_assert(!il_cache_alloc_bulk(cache, 2, objects) && errno == error);
	while (--times)
		cr_assert(!il_cache_alloc(cache) && errno == error);
}

Test(slab, failures_are_counted_by_cause_and_not_by_errno)
{
	int error = 0;
	struct il_cache *cache = IL_CACHE(long, .ctor = fail_as_told, .arg = &error);
	void *objects[2];

	fault_after(0);
	const size_t got = il_cache_alloc_bulk(cache, 2, objects);

	fault_clear();
	cr_assert_eq(got, 0);

	error = -ENOMEM;
	expect_refusals(cache, 1, ENOMEM);
	error = -ENOSPC;
	expect_refusals(cache, 1, ENOSPC);
	error = 0;

	il_cache_fail_every(cache, 1);
	expect_refusals(cache, 3, ENOMEM);
	il_cache_fail_every(cache, 0);

	il_cache_set_limit(cache, 1);
	take(cache, 8, objects, 1);
	expect_refusals(cache, 4, ENOSPC);

	const struct il_cache_info info = stats_of(cache);

	cr_assert(info.memory_failures == 1 && info.ctor_failures == 2);
	cr_assert(info.injected_failures == 3 && info.limit_failures == 4);
	cr_assert(info.live == 1 && info.peak == 1);
	give(cache, 8, objects, 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, a_limit_is_set_lowered_raised_and_removed_on_a_live_cache)
{
	static const size_t limits[][2] = {
		{ 0, 50 },   { 110, 10 }, { 100, 0 },	    { 1, 0 },
		{ 130, 30 }, { 0, 50 },	  { SIZE_MAX, 50 }, { 101, 1 },
	};
	void *objects[100];
	struct lot batch = { plain_cache(8), 100, objects };
	struct worker worker;

	worker_start(&worker);
	worker_run(&worker, take_lot, &batch);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		il_cache_set_limit(batch.cache, limits[i][0]);
		cr_assert_eq(room_in(batch.cache, 50), limits[i][1], "limit %zu", limits[i][0]);
		cr_assert_eq(stats_of(batch.cache).limit, limits[i][0] % SIZE_MAX);
		cr_assert_eq(stats_of(batch.cache).live, 100);
	}
	il_cache_set_limit(batch.cache, 7);
	worker_run(&worker, give_lot, &batch);
	cr_assert_eq(room_in(batch.cache, 50), 7);
	cr_assert_eq(il_cache_destroy(batch.cache), 0);
	worker_stop(&worker);
}

struct tour {
	size_t seen, stop_at;
	size_t ids[40];
};

static int note_cache(struct il_cache *cache, void *arg)
{
	struct tour *tour = arg;

	tour->ids[tour->seen++] = stats_of(cache).id;
	il_cache_shrink(cache);
	require(il_cache_destroy(cache) == -EBUSY);
	return tour->seen == tour->stop_at ? 42 : 0;
}

Test(slab, iteration_visits_each_cache_in_order_until_told_to_stop)
{
	struct tour all = { .seen = 0 }, some = { .stop_at = 3 };
	struct il_cache *caches[40];

	cr_assert(!il_cache_for_each(note_cache, &all) && !all.seen);
	for (size_t i = 0; i < 40; i++)
		caches[i] = plain_cache(8);
	for (size_t i = 0; i < 40; i += 2)
		cr_assert_eq(il_cache_destroy(caches[i]), 0);
	cr_assert(!il_cache_for_each(note_cache, &all) && all.seen == 20);
	cr_assert(il_cache_for_each(note_cache, &some) == 42 && some.seen == 3);
	for (size_t i = 0; i < 20; i++) {
		cr_assert_eq(all.ids[i], 2 * i + 1);
		cr_assert_eq(il_cache_destroy(caches[2 * i + 1]), 0);
	}
}

static void check_report_errors(int (*print)(FILE *out))
{
	static const int buffering[] = { _IOFBF, _IOLBF, _IONBF };
	FILE *out;

	for (size_t i = 0; i < COUNT_OF(buffering); i++) {
		out = fopen("/dev/full", "w");
		cr_assert(out && !setvbuf(out, NULL, buffering[i], BUFSIZ));
		cr_assert_eq(print(out), -ENOSPC);
		fclose(out);
	}
	out = fopen("/dev/null", "r");
	cr_assert_eq(print(out), -EBADF);
	fclose(out);

	/* Without memory for the second cache's row, not even the first is written. */
	out = tmpfile();
	fault_after(1);
	const int err = print(out);

	fault_clear();
	cr_assert(err == -ENOMEM && ftell(out) == 0);
	errno = EDOM;
	require(print(out) == 0 && errno == EDOM);
	cr_assert_gt(lseek(fileno(out), 0, SEEK_END), 0);
	fclose(out);
}

Test(slab, a_report_that_cannot_be_written_says_why)
{
	struct il_cache *first = plain_cache(8), *second = plain_cache(16);

	check_report_errors(il_cache_print_slabinfo);
	check_report_errors(il_cache_print_prometheus);
	cr_assert(!il_cache_destroy(first) && !il_cache_destroy(second));
}
