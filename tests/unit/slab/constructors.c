// SPDX-License-Identifier: MIT
#include <inlay/bug.h>

#include "fixture.h"

Test(slab, objects_stay_constructed_until_their_memory_goes)
{
	struct census census = { 0 };
	struct il_cache *cache = widget_cache(&census, 0);

	cr_assert_eq(census.built, 0);
	for (int i = 0; i < 1000; i++)
		cycle_widgets(cache, 1);
	if (passing_through())
		cr_assert_eq(census.built, 1000);
	else
		cr_assert_leq(census.built, 64, "one small batch serves them all");

	test_catch_bugs();
	cr_assert_null(il_cache_zalloc(cache));
	cr_assert_eq(errno, EINVAL);
	cr_assert_eq(test_bug_count(), 1);

	cycle_widgets(cache, scaled(200000));
	il_cache_shrink(cache);
	cr_assert_eq(widgets_in_being(&census), 0);
	cycle_widgets(cache, 500);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(widgets_in_being(&census), 0);
}

Test(slab, constructor_failure_reaches_the_caller_and_loses_nothing)
{
	for (long room = 1; room < 90; room += 4) {
		struct census census = { .fail_from = room };
		struct il_cache *cache = widget_cache(&census, room % 8 == 1 ? 0 : 100);
		void *objects[100];

		cr_assert_eq(il_cache_alloc_bulk(cache, (size_t)room + 1, objects), 0);
		cr_assert_eq(errno, EIO);

		/* A batch that fails part of the way must not cost the objects before the failure. */
		for (long i = 0; i < room; i++)
			require((objects[i] = il_cache_alloc(cache)));
		cr_assert_null(il_cache_alloc(cache));
		cr_assert_eq(errno, EIO);
		il_cache_free_bulk(cache, (size_t)room, objects);

		census.fail_from = 0;
		cycle_widgets(cache, 100);
		cr_assert_eq(il_cache_destroy(cache), 0);
		cr_assert_eq(widgets_in_being(&census), 0);
	}
}

Test(slab, last_cells_of_a_slab_are_handed_out_though_there_is_no_memory_for_more, WITH_SLABS)
{
	struct census census = { 0 };
	struct il_cache *cache = widget_cache(&census, 0);
	const size_t n = stats_of(cache).slab_objects;
	void **objects = new_array(n);

	cr_assert_eq(il_cache_alloc_bulk(cache, n - 3, objects), n - 3);
	fault_after(0);
	for (size_t i = n - 3; i < n; i++)
		require((objects[i] = il_cache_alloc(cache)));
	fault_clear();
	il_cache_free_bulk(cache, n, objects);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

static void count_call(void *object, void *calls)
{
	(void)object;
	++*(int *)calls;
}

/* With no constructor, a cell that was fetched ahead of need holds stale bytes, or none. */
Test(slab, destructor_never_sees_an_object_that_nobody_prepared)
{
	int calls = 0;
	struct il_cache *cache = IL_CACHE(void *, .dtor = count_call, .arg = &calls);

	cr_assert_not_null(cache);
	cycle(cache, sizeof(void *), 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(calls, 1, "%d calls for one object", calls);
}

/* Callbacks that make, use and destroy caches, and so move the thread's table under the caller. */
struct nest {
	struct il_cache *outer, *parts, *made[150];
	size_t count;
	struct census census;
	void *objects[60];
};

static void use_other_caches(struct nest *nest)
{
	struct il_cache *passing = plain_cache(32);

	cycle(passing, 32, 2);
	require(!il_cache_destroy(passing));
	for (int i = 0; i < 3 && nest->count < COUNT_OF(nest->made); i++) {
		nest->made[nest->count] = plain_cache(16);
		cycle(nest->made[nest->count++], 16, 1);
	}
}

static int nest_ctor(void *object, void *arg)
{
	struct nest *nest = arg;

	use_other_caches(nest);
	*(void **)object = il_cache_alloc(nest->parts);
	return *(void **)object ? 0 : -errno;
}

static void nest_dtor(void *object, void *arg)
{
	struct nest *nest = arg;

	use_other_caches(nest);
	il_cache_free(nest->parts, *(void **)object);
	il_cache_shrink(nest->parts);
}

static void fill_nest(struct nest *nest)
{
	for (size_t i = 0; i < COUNT_OF(nest->objects); i++) {
		require((nest->objects[i] = il_cache_alloc(nest->outer)));

		const struct widget *part = *(void **)nest->objects[i];

		require(part->self == part);
	}
	while (nest->count)
		require(!il_cache_destroy(nest->made[--nest->count]));
}

static void *empty_nest(void *arg)
{
	struct nest *nest = arg;

	for (size_t i = 0; i < COUNT_OF(nest->objects); i++)
		il_cache_free(nest->outer, nest->objects[i]);
	return NULL;
}

Test(slab, callbacks_may_use_and_create_other_caches)
{
	enum {
		BY_DESTROY,
		BY_SHRINK,
		BY_REAP,
		BY_EXIT,
		WAYS
	};
	/* The depot keeps the small objects, and must spill the large ones during a free. */
	const size_t sizes[] = { sizeof(void *), 100 * KIB };

	for (size_t i = 0; i < WAYS * COUNT_OF(sizes); i++) {
		struct nest nest = { 0 };
		const struct il_cache_options options = { .ctor = nest_ctor,
							  .dtor = nest_dtor,
							  .arg = &nest };

		nest.outer = il_cache_create("outer", sizes[i / WAYS], 0, &options);
		nest.parts = widget_cache(&nest.census, 0);
		fill_nest(&nest);
		/* A new thread's table is small, so there it is the destructors that move it. */
		if (i % WAYS == BY_EXIT)
			join(spawn(empty_nest, &nest));
		else
			empty_nest(&nest);
		if (i % WAYS == BY_SHRINK)
			il_cache_shrink(nest.outer);
		for (int pass = 0; i % WAYS == BY_REAP && pass < 3; pass++)
			il_cache_reap_all();

		cr_assert_eq(il_cache_destroy(nest.outer), 0);
		cr_assert_eq(il_cache_destroy(nest.parts), 0);
		cr_assert_eq(widgets_in_being(&nest.census), 0);
		while (nest.count)
			require(!il_cache_destroy(nest.made[--nest.count]));
	}
}
