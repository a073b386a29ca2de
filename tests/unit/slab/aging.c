// SPDX-License-Identifier: MIT
/* A load that shifts: what passes from one cache to the next, and what follows the working set. */
#include "fixture.h"

Test(slab, phases_of_different_sizes_reuse_each_others_memory_without_a_reap, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 64, 96, 520, 1024, 5000, 200 * KIB, 3 * MIB, 128 };
	const size_t phase = 48 * MIB;
	struct il_cache *caches[COUNT_OF(sizes)];
	uint64_t random = test_seed();

	void **objects = new_array(phase / sizes[0]);
	const size_t before = resident_bytes();

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const size_t n = phase / sizes[i];

		caches[i] = plain_cache(sizes[i]);
		for (size_t j = 0; j < n; j++)
			objects[j] = memset(il_cache_alloc(caches[i]), 1, sizes[i]);
		cr_assert_leq(resident_since(before), phase + phase / 4, "size %zu takes %zu",
			      sizes[i], resident_since(before));
		if (i % 2 == 0)
			shuffle(objects, n, &random);
		il_cache_free_bulk(caches[i], n, objects);
	}
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		require(!il_cache_destroy(caches[i]));
	cr_assert_lt(resident_since(before), MIB);
	free(objects);
}

Test(slab, empty_slabs_count_for_their_cache_until_another_takes_them_in_address_order,
     WITHOUT_CHECKER)
{
	enum {
		N = 200000
	};
	uint64_t random = test_seed();
	size_t backward = 0;

	struct il_cache *first = plain_cache(64), *second = plain_cache(32);
	void **objects = new_array(N);

	take(first, 64, objects, N);

	const size_t full = stats_of(first).bytes;

	shuffle(objects, N, &random);
	il_cache_free_bulk(first, N, objects);
	cr_assert_eq(stats_of(first).bytes, full);

	const struct ledger before = ledger();

	/* The only calls are the few for each new sheet of bookkeeping. */
	take(second, 32, objects, N);

	const long sheets = (ledger().mapped - before.mapped) / (long)(64 * KIB);

	cr_assert_leq(sheets, 4);
	cr_assert_leq(ledger().system_calls - before.system_calls, 4 * sheets);
	cr_assert_eq(stats_of(first).bytes + stats_of(second).bytes, full);
	for (size_t i = 1; i < N; i++)
		backward += (uintptr_t)objects[i] < (uintptr_t)objects[i - 1];
	cr_assert_eq(backward, 0);

	/* Neither the shrink nor the end of one cache costs another its spare pages. */
	const size_t kept = stats_of(first).bytes;

	give(second, 32, objects, N);
	cr_assert_eq(il_cache_destroy(second), 0);
	cr_assert_eq(il_cache_shrink(first), kept);
	cr_assert_eq(il_cache_destroy(first), 0);
	free(objects);
}

static int count_call(void *object, void *calls)
{
	(void)object;
	++*(long *)calls;
	return 0;
}

static void do_nothing(void *object, void *arg)
{
	(void)object;
	(void)arg;
}

Test(slab, steady_load_stays_constructed_whatever_its_size, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 64, 512, 16 * KIB, 128 * KIB + 1, MIB };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		long calls = 0;
		const struct il_cache_options options = { .ctor = count_call,
							  .dtor = do_nothing,
							  .arg = &calls };
		struct lot lot = { il_cache_create("steady", sizes[i], 0, &options),
				   10 * MIB / sizes[i], NULL };

		for (int round = -3; round < 5; round++) {
			calls = round ? calls : 0;
			cycle_lot(&lot);
			il_cache_reap_all();
		}
		cr_assert_eq(calls, 0, "size %zu: %ld constructions", sizes[i], calls);
		il_cache_reap_all();
		cr_assert_eq(stats_of(lot.cache).bytes, 0, "size %zu", sizes[i]);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}

static long locks_for(struct lot *lot)
{
	const long before = ledger().locks;

	cycle_lot(lot);
	return ledger().locks - before;
}

Test(slab, thread_has_one_bound_across_its_caches_and_spends_it_on_those_in_use, WITHOUT_CHECKER)
{
	struct lot lots[40];

	for (size_t i = 0; i < COUNT_OF(lots); i++) {
		long rounds = 0;

		/* However many caches it has worked before, these bursts end up inline. */
		lots[i] = (struct lot){ plain_cache(512), 2000, NULL };
		while (locks_for(&lots[i]))
			cr_assert_lt(++rounds, 200, "cache %zu", i);
	}

	/* With the depots emptied, what is cached is in this thread's magazines. */
	size_t in_magazines = 0;

	for (size_t i = 0; i < COUNT_OF(lots); i++) {
		void *objects[2000];
		size_t n = 0;

		for (const long locks = ledger().locks; ledger().locks == locks && n < 2000; n++)
			require((objects[n] = il_cache_alloc(lots[i].cache)));
		in_magazines += (n - 1) * 512;
		il_cache_free_bulk(lots[i].cache, n, objects);
		require(!il_cache_destroy(lots[i].cache));
	}
	cr_assert(in_magazines >= MIB && in_magazines <= 4 * MIB, "%zu bytes", in_magazines);
}

static size_t largest_step;

static void count_step(void *object, void *step)
{
	(void)object;
	if (++*(size_t *)step > largest_step)
		largest_step = *(size_t *)step;
}

Test(slab, one_free_sends_only_a_few_scattered_objects_to_the_slabs, WITHOUT_CHECKER)
{
	enum {
		N = 100000
	};
	uint64_t random = test_seed();
	size_t step = 0, most = 0;

	struct il_cache *plain = plain_cache(64);
	struct il_cache *slow = IL_CACHE(long, .dtor = count_step, .arg = &step);
	void **objects = new_array(N);

	take(plain, 64, objects, N);
	shuffle(objects, N, &random);
	for (size_t i = 0, cached = stats_of(plain).cached; i < N; i++) {
		il_cache_free(plain, objects[i]);

		const size_t now = stats_of(plain).cached;

		most = cached + 1 - now > most ? cached + 1 - now : most;
		cached = now;
	}
	cr_assert(most >= 1 && most <= 32, "%zu objects", most);

	take(slow, 8, objects, N);
	for (size_t i = 0; i < N; i++, step = 0)
		il_cache_free(slow, objects[i]);
	cr_assert(largest_step >= 1 && largest_step <= 32, "%zu destructors", largest_step);
	cr_assert(!il_cache_destroy(plain) && !il_cache_destroy(slow));
	free(objects);
}

Test(slab, thread_pays_for_the_caches_that_it_uses_and_a_reap_adds_nothing, WITHOUT_CHECKER)
{
	enum {
		CACHES = 10000,
		THREADS = 64
	};
	static struct il_cache *caches[CACHES];
	static struct worker threads[THREADS];

	for (size_t i = 0; i < CACHES; i++)
		caches[i] = plain_cache(64);
	for (size_t i = 0; i < THREADS; i++)
		worker_start(&threads[i]);

	const size_t before = resident_bytes();

	for (size_t i = 0; i < THREADS; i++)
		worker_run(&threads[i], cycle_lot, &(struct lot){ caches[CACHES - 1], 1, NULL });

	const size_t used = resident_bytes();

	cr_assert_lt(used - before, THREADS * 8 * (size_t)sysconf(_SC_PAGESIZE));
	il_cache_reap_all();
	cr_assert_leq(resident_bytes(), used + 64 * KIB);

	/* Nor does the shrinking of other caches cost a thread anything. */
	struct lot hot = { limited_cache(8, 100), 1, NULL };

	cycle_lot(&hot);
	cycle_lot(&hot);
	for (size_t i = 0; i < CACHES; i++) {
		il_cache_shrink(caches[i]);
		require(!locks_for(&hot) && !il_cache_destroy(caches[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		worker_stop(&threads[i]);
	cr_assert_eq(il_cache_destroy(hot.cache), 0);
}
