// SPDX-License-Identifier: MIT
/* Many caches, many threads and many holes, and what each of them costs. */
#include <malloc.h>

#include "fixture.h"

/* The mean resident bytes of @n caches with an object each. */
static size_t cost_of_caches(size_t n, size_t size, size_t align)
{
	const bool has_huge_pages = !access("/sys/kernel/mm/transparent_hugepage", F_OK);
	void **caches = new_array(n), **objects = new_array(n);

	malloc_trim(0);

	const size_t before = resident_bytes();

	for (size_t i = 0; i < n; i++) {
		caches[i] = il_cache_create("one of many", size, align, NULL);
		require(caches[i]);
		take(caches[i], size, &objects[i], 1);
	}

	const size_t cost = resident_since(before) / n;

	/* Where huge pages are only on request, the resident size alone would prove nothing. */
	if (has_huge_pages)
		cr_assert(refuses_huge_pages(objects[0]) && refuses_huge_pages(objects[n - 1]),
			  "size %zu, align %zu", size, align);
	il_cache_reap_all();
	il_cache_reap_all();
	for (size_t i = 0; i < n; i++) {
		give(caches[i], size, &objects[i], 1);
		require(!il_cache_destroy(caches[i]));
	}
	free(caches);
	free(objects);
	cr_log_info("%zu caches of size %zu, align %zu: %zu bytes each", n, size, align, cost);
	return cost;
}

Test(slab, ten_thousand_caches_with_one_object_cost_under_four_pages_each, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 1, 2, 3, 8, 24, 64, 200, 1000, 4096, 5000, 8192, 12000 };
	const size_t most = 4 * (size_t)sysconf(_SC_PAGESIZE);

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		cr_assert_lt(cost_of_caches(100, sizes[i], 0), most, "size %zu", sizes[i]);
	cr_assert_lt(cost_of_caches(100, 8, 64 * KIB), most);
	cr_assert_lt(cost_of_caches(100, 8, 2 * MIB), most);
	cr_assert_lt(cost_of_caches(10000, 64, 0), most);
}

/* The bitmap of 65,536 cells is 8 KiB, and the fields before it must not round that up by much. */
Test(slab, cache_of_single_bytes_costs_little_more_than_its_page_and_bitmap, WITHOUT_CHECKER)
{
	if (sysconf(_SC_PAGESIZE) != 4096)
		cr_skip_test("needs pages of 4 KiB");
	cr_assert_lt(cost_of_caches(100, 1, 0), (4 + 8 + 3) * KIB);
}

enum {
	CROWD = 400,
	HANDFUL = 200
};

static struct {
	struct il_cache *cache;
	pthread_barrier_t all;
	size_t threads;
	atomic_size_t arrived;
	void *objects[CROWD][HANDFUL];
} crowd;

/* All are alive at once, and each frees what its neighbour allocated. */
static void *join_the_crowd(void *unused)
{
	const size_t me = crowd.arrived++;

	take(crowd.cache, 96, crowd.objects[me], HANDFUL);
	pthread_barrier_wait(&crowd.all);
	pthread_barrier_wait(&crowd.all);
	give(crowd.cache, 96, crowd.objects[(me + 1) % crowd.threads], HANDFUL);
	cycle(crowd.cache, 96, HANDFUL);
	return unused;
}

Test(slab, hundreds_of_threads_trade_objects_and_leave_nothing)
{
	pthread_t threads[CROWD];
	struct il_cache_info info;

	crowd.cache = plain_cache(96);
	crowd.threads = scaled(CROWD);
	require(!pthread_barrier_init(&crowd.all, NULL, (unsigned)crowd.threads + 1));
	for (size_t i = 0; i < crowd.threads; i++)
		threads[i] = spawn(join_the_crowd, NULL);
	pthread_barrier_wait(&crowd.all);
	il_cache_stats(crowd.cache, &info);
	require(info.live == crowd.threads * HANDFUL);
	pthread_barrier_wait(&crowd.all);
	for (size_t i = 0; i < crowd.threads; i++) {
		il_cache_reap_all();
		join(threads[i]);
	}
	il_cache_shrink(crowd.cache);
	il_cache_stats(crowd.cache, &info);
	cr_assert_eq(info.live + info.cached + info.bytes, 0);
	cr_assert_eq(il_cache_destroy(crowd.cache), 0);
	pthread_barrier_destroy(&crowd.all);
}

/* Holes of each size, from a page up. The objects are not touched, so a gibibyte is cheap. */
Test(slab, no_pattern_of_holes_needs_more_than_a_mapping_for_4_mib, WITHOUT_CHECKER)
{
	const size_t size = 4 * KIB, n = 1024 * MIB / size;

	void **objects = new_array(n);

	for (size_t hole = 1; hole <= 8 * MIB / size; hole *= hole < 256 ? 16 : 2) {
		const size_t before = mapping_count();
		struct il_cache *cache = plain_cache(size);

		cr_assert_eq(il_cache_alloc_bulk(cache, n, objects), n);
		for (size_t i = 0; i < n; i += 2 * hole) {
			il_cache_free_bulk(cache, hole, objects + i);
			memset(objects + i, 0, hole * sizeof(*objects));
		}
		cr_assert_geq(il_cache_shrink(cache), n * size / 2 - MIB);
		cr_assert_leq(mapping_count(), before + n * size / 2 / (4 * MIB) + 16);
		cr_log_info("holes of %zu: %zu mappings", hole * size, mapping_count() - before);
		il_cache_free_bulk(cache, n, objects);
		cr_assert_eq(il_cache_destroy(cache), 0);
		cr_assert_leq(mapping_count(), before + 8);
	}
	free(objects);
}

struct load {
	struct il_cache *cache;
	size_t n;
};

static void run_load(void *arg)
{
	const struct load *load = arg;

	for (int i = 0; i < 3; i++)
		cycle_widgets(load->cache, load->n);
}

struct expense {
	long system_calls;
	long constructions;
};

enum reaper {
	NOBODY,
	THE_USER,
	ANOTHER_THREAD
};

/* What twenty intervals of a load cost, once it has settled. */
static struct expense expense_of_load(size_t n, enum reaper reaper)
{
	struct census census = { 0 };
	struct load load = { widget_cache(&census, 0), n };
	struct expense start = { 0 };
	struct worker user;

	worker_start(&user);
	for (int interval = -10; interval < 20; interval++) {
		if (!interval)
			start = (struct expense){ ledger().system_calls, census.built };
		if (reaper == THE_USER)
			run_load(&load);
		else
			worker_run(&user, run_load, &load);
		if (reaper != NOBODY)
			il_cache_reap_all();
	}

	const struct expense spent = { ledger().system_calls - start.system_calls,
				       census.built - start.constructions };

	worker_stop(&user);
	require(!il_cache_destroy(load.cache));
	return spent;
}

Test(slab, reaping_costs_a_steady_load_no_system_call_and_no_construction, WITHOUT_CHECKER)
{
	/* Within a batch, a small magazine, and a large one. */
	const size_t loads[] = { 1, 7, 100, 300, 600, 5000, 15000, 40000 };

	for (size_t i = 0; i < COUNT_OF(loads); i++) {
		const struct expense alone = expense_of_load(loads[i], NOBODY);

		for (enum reaper reaper = THE_USER; reaper <= ANOTHER_THREAD; reaper++) {
			const struct expense reaped = expense_of_load(loads[i], reaper);

			cr_log_info("load %zu, reaper %d: %ld calls, %ld constructions for %ld",
				    loads[i], reaper, reaped.system_calls, reaped.constructions,
				    alone.constructions);
			cr_expect_eq(reaped.system_calls, 0, "load %zu", loads[i]);
			cr_expect_leq(reaped.constructions, alone.constructions * 102 / 100,
				      "load %zu", loads[i]);
		}
	}
}

struct heap {
	struct il_cache *cache;
	size_t n;
	void **objects;
};

static void free_heap(void *arg)
{
	const struct heap *heap = arg;

	for (size_t i = 0; i < heap->n; i++)
		il_cache_free(heap->cache, heap->objects[i]);
}

Test(slab, thread_that_only_frees_and_then_sleeps_keeps_nothing_past_two_reaps, WITHOUT_CHECKER)
{
	const size_t sizes[] = { 16, 512, 5000, 100 * KIB, MIB };
	struct worker consumer;
	struct il_cache_info info;

	worker_start(&consumer);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const size_t size = sizes[i], n = 16 * MIB / size;
		struct heap heap = { plain_cache(size), n, new_array(n) };
		const size_t before = resident_bytes();

		for (int round = 0; round < 5; round++) {
			take(heap.cache, size, heap.objects, n);
			worker_run(&consumer, free_heap, &heap);
		}
		il_cache_reap_all();
		il_cache_reap_all();
		il_cache_stats(heap.cache, &info);
		cr_assert_leq(info.peak_bytes, 17 * MIB, "size %zu", size);
		cr_assert_eq(info.cached, 0, "size %zu", size);
		cr_assert_lt(resident_since(before), MIB, "size %zu", size);
		cr_log_info("size %zu: peak %zu, then %zu", size, info.peak_bytes, info.bytes);
		cr_assert_eq(il_cache_destroy(heap.cache), 0);
		free(heap.objects);
	}
	worker_stop(&consumer);
}
