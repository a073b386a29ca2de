// SPDX-License-Identifier: MIT
/*
 * il_cache_stats() gives figures that agree with each other, wherever another thread is in a call.
 * That thread stops each time that it is about to take a lock, so every state that it leaves
 * between two critical sections gets read.
 */
#include <inlay/budget.h>
#include <inlay/inspect.h>
#include <inlay/object.h>

#include "racer.h"

#ifdef IL_PARK_POINTS

enum {
	OBJECTS = 40
};

struct mode {
	const char *name;
	unsigned flags;
	size_t limit;
	bool constructed;
	bool guarded;
};

static const struct mode modes[] = {
	{ "plain", .flags = 0 },
	{ "limited", .limit = OBJECTS },
	{ "constructed", .constructed = true },
	{ "constructed and limited", .constructed = true, .limit = OBJECTS + 1 },
	{ "guarded", .guarded = true },
	{ "guarded and constructed", .guarded = true, .constructed = true },
	{ "checked", .flags = IL_CACHE_CHECK_FREE },
	{ "red zones", .flags = IL_CACHE_RED_ZONE },
	{ "debug", .flags = IL_CACHE_DEBUG },
	{ "debug and constructed", .flags = IL_CACHE_DEBUG, .constructed = true },
};

struct subject {
	struct il_cache *cache;
	struct census census;
};

static void use_every_call(void *arg)
{
	struct subject *subject = arg;
	struct il_cache *cache = subject->cache;
	void *objects[OBJECTS];

	/* If there is a constructor, it fails half way. */
	subject->census.fail_from = OBJECTS / 2;
	il_cache_free_bulk(cache, il_cache_alloc_bulk(cache, OBJECTS, objects), objects);
	subject->census.fail_from = 0;

	for (size_t i = 0; i < OBJECTS; i++)
		require((objects[i] = il_cache_alloc(cache)));
	il_cache_free_bulk(cache, OBJECTS - 1, objects + 1);
	il_cache_shrink(cache);
	il_cache_free(cache, il_move(objects[0], NULL, NULL));
	il_cache_flush_thread();
}

static void check_snapshot(struct il_cache *cache, const char *mode, size_t stop)
{
	const struct il_cache_info info = stats_of(cache);

	require(info.live + info.cached <= (info.slabs - info.empty_slabs) * info.slab_objects,
		"%s, stop %zu: %zu live and %zu cached in %zu slabs, %zu of them empty", mode, stop,
		info.live, info.cached, info.slabs, info.empty_slabs);
	require(info.live * info.stride <= info.bytes && info.bytes <= info.peak_bytes &&
			info.bytes <= info.slabs * info.slab_bytes,
		"%s, stop %zu: %zu live in %zu bytes", mode, stop, info.live, info.bytes);
}

static void watch(const struct mode *mode, bool shrinking)
{
	struct subject subject = { 0 };
	struct racer user;
	size_t stops = 0;

	subject.cache =
		IL_CACHE(struct widget, .flags = mode->flags, .limit = mode->limit,
			 .ctor = mode->constructed ? widget_ctor : NULL,
			 .dtor = mode->constructed ? widget_dtor : NULL, .arg = &subject.census);
	if (mode->guarded)
		cr_assert_eq(il_cache_sample(subject.cache, 1, IL_SAMPLE_GUARD), 0);
	for (const char *at = racer_start(&user, use_every_call, &subject, "lock");
	     strcmp(at, "end") != 0; at = racer_run_to(&user, "lock")) {
		if (shrinking)
			il_cache_shrink(subject.cache);
		check_snapshot(subject.cache, mode->name, stops++);
	}
	racer_finish(&user);
	cr_assert_gt(stops, 0);
	cr_assert_eq(il_cache_destroy(subject.cache), 0);
}

Test(slab, statistics_never_count_an_object_that_no_slab_holds, WITH_SLABS)
{
	for (size_t i = 0; i < COUNT_OF(modes); i++)
		watch(&modes[i], false);
}

Test(slab, statistics_never_count_an_object_whose_cell_a_shrink_has_taken, WITH_SLABS)
{
	for (size_t i = 0; i < COUNT_OF(modes); i++)
		watch(&modes[i], true);
}

Test(slab, statistics_never_count_a_block_that_the_budget_has_been_repaid_for)
{
	setenv("INLAY_CHECKER", "passthrough", 1);

	struct il_budget *budget = il_budget_create("one", sizeof(struct widget));
	void *object, *second = NULL;
	struct lot lot = { IL_CACHE(struct widget, .budget = budget), 1, &object };
	struct racer user;

	take_lot(&lot);
	for (const char *at = racer_start(&user, give_lot, &lot, "lock"); strcmp(at, "end") != 0;
	     at = racer_run_to(&user, "lock")) {
		if (!second)
			second = il_cache_alloc(lot.cache);
		cr_assert_leq(stats_of(lot.cache).bytes, sizeof(struct widget));
	}
	racer_finish(&user);
	il_cache_free(lot.cache, second);
	cr_assert_eq(stats_of(lot.cache).peak, 1);
	cr_assert(!il_cache_destroy(lot.cache) && !il_budget_destroy(budget));
}

#endif
