// SPDX-License-Identifier: MIT
/* Statistics, iteration, limits that change, and failed reports. tests/system/report has the formats. */
#include "../../../lib/slab/core/magazine.h"
#include "fixture.h"

static struct il_cache_info stats_of(struct il_cache *cache)
{
	struct il_cache_info info;

	memset(&info, 0xff, sizeof(info));
	il_cache_stats(cache, &info);
	return info;
}

struct batch {
	struct il_cache *cache;
	size_t n;
	void *objects[300];
	size_t offset; /* for a call in two halves */
};

static void take_batch(void *arg)
{
	struct batch *batch = arg;

	take(batch->cache, 8, batch->objects, batch->n);
}

static void give_batch(void *arg)
{
	struct batch *batch = arg;

	give(batch->cache, 8, batch->objects, batch->n);
}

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
	struct worker worker;

	worker_start(&worker);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const size_t size = cases[i].size, n = cases[i].n;
		struct il_cache *cache = il_cache_create("watched", size, 16, &cases[i].options);
		struct batch batch = { .cache = cache, .n = n };
		struct il_cache_info info = stats_of(cache);

		check_geometry(&info, size);
		cr_assert_eq(info.limit, cases[i].options.limit);
		cr_assert(!(info.live | info.cached | info.peak | info.bytes | info.peak_bytes));
		cr_assert(!(info.slabs | info.empty_slabs));

		worker_run(&worker, take_batch, &batch);

		const struct il_cache_info full = stats_of(cache);

		cr_assert_eq(full.live, n);
		cr_assert(full.peak >= n && full.peak <= n + (i ? 0 : full.cached));
		cr_assert(full.bytes >= n * size && full.peak_bytes == full.bytes);
		if (!passing_through()) {
			cr_assert_eq(full.slabs, (n + full.cached - 1) / full.slab_objects + 1);
			cr_assert(full.bytes <= full.slabs * full.slab_bytes && !full.empty_slabs);
		}

		give_batch(&batch);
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

	/* One thread only allocates and another only frees, for longer than a slot keeps count. */
	struct batch batch = { .cache = plain_cache(8), .n = 300 };

	for (size_t i = 0; i < scaled(500); i++) {
		worker_run(&worker, take_batch, &batch);
		require(stats_of(batch.cache).live == 300);
		give_batch(&batch);
	}
	/* Unbounded, it would overflow within minutes on a 32-bit machine. */
	if (!passing_through())
		cr_assert_leq(labs(il_own_slot(batch.cache)->tally), 0x10000);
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

/* How many more objects the cache will give, up to 50. */
static size_t room_in(struct il_cache *cache)
{
	void *objects[50];
	size_t n = 0;

	while (n < COUNT_OF(objects) && (objects[n] = il_cache_alloc(cache)))
		n++;
	require(n == COUNT_OF(objects) || errno == ENOSPC);
	il_cache_free_bulk(cache, n, objects);
	return n;
}

Test(slab, a_limit_is_set_lowered_raised_and_removed_on_a_live_cache)
{
	static const size_t limits[][2] = {
		{ 0, 50 },   { 110, 10 }, { 100, 0 },	    { 1, 0 },
		{ 130, 30 }, { 0, 50 },	  { SIZE_MAX, 50 }, { 101, 1 },
	};
	struct batch batch = { .cache = plain_cache(8), .n = 100 };
	struct worker worker;

	worker_start(&worker);
	worker_run(&worker, take_batch, &batch);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		il_cache_set_limit(batch.cache, limits[i][0]);
		cr_assert_eq(room_in(batch.cache), limits[i][1], "limit %zu", limits[i][0]);
		cr_assert_eq(stats_of(batch.cache).limit, limits[i][0] % SIZE_MAX);
		cr_assert_eq(stats_of(batch.cache).live, 100);
	}
	/* What the worker had cached no longer inflates the peak. */
	struct batch more = { .cache = batch.cache, .n = 300 };

	il_cache_set_limit(batch.cache, 0);
	take_batch(&more);
	give_batch(&more);
	cr_assert_eq(stats_of(batch.cache).peak, 400);

	il_cache_set_limit(batch.cache, 7);
	worker_run(&worker, give_batch, &batch);
	cr_assert_eq(room_in(batch.cache), 7);
	cr_assert_eq(il_cache_destroy(batch.cache), 0);
	worker_stop(&worker);
}

/* The halves of an inline call, as if the thread were preempted between them. */
static void begin_inline_call(void *arg)
{
	struct batch *batch = arg;

	take_batch(batch);
	batch->offset = il_cache_slot_offset_(batch->cache);
}

static void end_inline_alloc(void *arg)
{
	struct batch *batch = arg;

	batch->objects[batch->n++] = batch->offset == SIZE_MAX ?
					     il_cache_alloc(batch->cache) :
					     *--il_cache_slot_at_(batch->offset)->top;
}

static void end_inline_free(void *arg)
{
	struct batch *batch = arg;
	void *object = batch->objects[--batch->n];

	if (batch->offset == SIZE_MAX)
		il_cache_free(batch->cache, object);
	else
		*il_cache_slot_at_(batch->offset)->top++ = object;
}

static int limit_to_40(void *object, void *arg)
{
	(void)object;
	il_cache_set_limit(((struct batch *)arg)->cache, 40);
	return 0;
}

static void take_in_bulk(void *arg)
{
	struct batch *batch = arg;

	require(il_cache_alloc_bulk(batch->cache, batch->n, batch->objects) == batch->n);
}

static void use_another_cache(void *unused)
{
	struct il_cache *other = plain_cache(8);

	(void)unused;
	cycle(other, 8, 1);
	require(!il_cache_destroy(other));
}

Test(slab, a_call_that_overlaps_the_first_limit_counts_whatever_its_thread_does_next)
{
	struct worker worker;

	worker_start(&worker);
	for (int round = 0; round < 12; round++) {
		const int i = round % 6;
		struct batch batch = { .n = i < 4 ? 3 : 30 };

		batch.cache = IL_CACHE(long, .ctor = i < 4 ? NULL : limit_to_40, .arg = &batch);
		if (i < 4) {
			worker_run(&worker, begin_inline_call, &batch);
			il_cache_set_limit(batch.cache, 40);
			worker_run(&worker, i < 2 ? end_inline_alloc : end_inline_free, &batch);
		} else {
			worker_run(&worker, take_in_bulk, &batch);
		}
		if (round >= 6)
			worker_run(&worker, use_another_cache, NULL);
		if (i % 2)
			cr_assert_eq(stats_of(batch.cache).live, batch.n, "case %d", i);
		cr_assert_eq(room_in(batch.cache), 40 - batch.n, "case %d", i);
		il_cache_free_bulk(batch.cache, batch.n, batch.objects);
		cr_assert_eq(il_cache_destroy(batch.cache), 0);
	}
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
