// SPDX-License-Identifier: MIT
#include <limits.h>
#include <malloc.h>
#include <sched.h>

#include "fixture.h"

static void use_widgets(void *cache)
{
	cycle_widgets(cache, 100);
}

static void flush(void *unused)
{
	(void)unused;
	il_cache_flush_thread();
}

Test(slab, destroy_empties_idle_threads_before_the_id_is_reused)
{
	static struct census census[100];
	struct il_cache *caches[COUNT_OF(census)];
	const size_t n = test_under_valgrind() ? 20 : COUNT_OF(census);
	struct worker idler;

	worker_start(&idler);
	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < n; i++) {
			caches[i] = widget_cache(&census[i], 0);
			worker_run(&idler, use_widgets, caches[i]);
		}
		for (size_t i = 0; i < n; i++) {
			void *live = il_cache_alloc(caches[i]);
			long before = widgets_in_being(&census[i]);

			cr_assert_eq(il_cache_destroy(caches[i]), -EBUSY);
			cr_assert_eq(widgets_in_being(&census[i]), before);
			worker_run(&idler, use_widgets, caches[i]);
			il_cache_free(caches[i], live);
			cr_assert_eq(il_cache_destroy(caches[i]), 0);
			cr_assert_eq(widgets_in_being(&census[i]), 0);
		}
	}
	worker_stop(&idler);
}

struct delivery {
	struct il_cache *cache;
	void *objects[4000];
};

static void free_delivery(void *arg)
{
	struct delivery *delivery = arg;

	for (size_t i = 0; i < COUNT_OF(delivery->objects); i++)
		il_cache_free(delivery->cache, delivery->objects[i]);
}

Test(slab, another_threads_objects_come_back_by_flush_or_exit)
{
	static struct delivery delivery;
	struct census census = { 0 };
	struct il_cache *cache = delivery.cache = widget_cache(&census, 0);
	const size_t n = COUNT_OF(delivery.objects);
	struct worker other;

	worker_start(&other);
	for (size_t rounds = scaled(80); rounds; rounds--) {
		cr_assert_eq(il_cache_alloc_bulk(cache, n, delivery.objects), n);
		worker_run(&other, free_delivery, &delivery);
		cr_assert_lt(widgets_in_being(&census), 2 * (long)n, "frees pile up in a consumer");
	}
	worker_run(&other, flush, NULL);
	il_cache_shrink(cache);
	cr_assert_eq(widgets_in_being(&census), 0);

	worker_run(&other, use_widgets, cache);
	worker_stop(&other);
	il_cache_shrink(cache);
	cr_assert_eq(widgets_in_being(&census), 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static pthread_key_t late_key;
static _Thread_local int late_rounds;

static void allocate_while_exiting(void *cache)
{
	cycle_widgets(cache, 20);
	/* ASan forgets a thread in the last round of destructors. */
	if (++late_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - test_under_checker())
		pthread_setspecific(late_key, cache);
}

static void *allocate_only_late(void *cache)
{
	pthread_setspecific(late_key, cache);
	return NULL;
}

static void *allocate_early_and_late(void *cache)
{
	cycle_widgets(cache, 20);
	return allocate_only_late(cache);
}

Test(slab, short_threads_that_allocate_in_key_destructors_leave_nothing)
{
	struct census census = { 0 };
	struct il_cache *cache = widget_cache(&census, 0);
	size_t heap = 0;

	cr_assert_eq(pthread_key_create(&late_key, allocate_while_exiting), 0);

	for (size_t i = 0; i < scaled(3000); i++) {
		join(spawn(i % 2 ? allocate_only_late : allocate_early_and_late, cache));
		if (i == 20)
			heap = mallinfo2().uordblks;
	}
	il_cache_shrink(cache);
	cr_assert_eq(widgets_in_being(&census), 0);
	if (!test_under_checker())
		cr_assert_lt(mallinfo2().uordblks, heap + 16 * KIB);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

struct farewell {
	struct il_cache *cache;
	pthread_barrier_t done;
};

static void slow_dtor(void *object, void *census)
{
	if ((uintptr_t)object / sizeof(struct widget) % 16 == 0)
		sched_yield();
	widget_dtor(object, census);
}

static void *use_and_leave(void *arg)
{
	struct farewell *farewell = arg;

	cycle_widgets(farewell->cache, 100);
	pthread_barrier_wait(&farewell->done);
	return NULL;
}

static void *use_and_reap(void *arg)
{
	use_and_leave(arg);
	for (int i = 0; i < 3; i++)
		il_cache_reap_all();
	return NULL;
}

Test(slab, destroy_waits_for_exiting_threads_and_reapers)
{
	for (size_t rounds = scaled(600); rounds; rounds--) {
		struct census census = { 0 };
		struct farewell farewell = { .cache = IL_CACHE(struct widget, .ctor = widget_ctor,
							       .dtor = slow_dtor, .arg = &census) };

		pthread_barrier_init(&farewell.done, NULL, 4);

		pthread_t threads[] = { spawn(use_and_leave, &farewell),
					spawn(use_and_reap, &farewell),
					spawn(use_and_reap, &farewell) };

		pthread_barrier_wait(&farewell.done);
		for (size_t i = 0; i < rounds % 4; i++)
			sched_yield();
		require(!il_cache_destroy(farewell.cache));
		cr_assert_eq(widgets_in_being(&census), 0);
		for (size_t i = 0; i < COUNT_OF(threads); i++)
			join(threads[i]);
		pthread_barrier_destroy(&farewell.done);
	}
}
