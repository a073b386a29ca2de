// SPDX-License-Identifier: MIT
/* A fork() at every point that another thread passes, with whatever locks it then holds. */
#include <sys/wait.h>

#include "profile.h"
#include "racer.h"

#ifdef IL_PARK_POINTS

enum {
	SIZE = 8192, /* so that few objects fill a magazine or a slab */
	MANY = 100,
	OWN = 5,
	LIMIT = MANY + OWN
};

static struct scene {
	struct il_cache_options options;
	size_t sample_every;
	struct census census;
	struct il_cache *cache;
	void *own[OWN];	    /* the forking thread's */
	void *theirs[MANY]; /* the racer's */
	size_t held;	    /* how many of those are live */
	bool in_call;	    /* the racer is allocating or freeing one more */
} scene;

static void *checked_alloc(void)
{
	struct widget *widget = il_cache_alloc(scene.cache);

	require(widget && (!scene.options.ctor || widget->self == widget));
	stamp(widget->payload, sizeof(widget->payload), 0);
	return widget;
}

static void checked_free(struct widget *widget)
{
	require(has_stamp(widget->payload, sizeof(widget->payload), 0));
	memset(widget->payload, 0, sizeof(widget->payload));
	il_cache_free(scene.cache, widget);
}

static void rise_and_fall(size_t n)
{
	scene.in_call = true;
	while (scene.held < n) {
		scene.theirs[scene.held] = checked_alloc();
		scene.held++;
	}
	while (scene.held)
		checked_free(scene.theirs[--scene.held]);
	scene.in_call = false;
}

static void *use_many_caches(void *unused)
{
	struct il_cache *caches[9];

	for (size_t i = 0; i < COUNT_OF(caches); i++)
		caches[i] = plain_cache(8);
	cycle(caches[COUNT_OF(caches) - 1], 8, 1);
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		require(!il_cache_destroy(caches[i]));
	return unused;
}

static void do_everything(void *unused)
{
	rise_and_fall(MANY);
	il_cache_reap_all();
	if (scene.sample_every) {
		require(!il_cache_sample(scene.cache, 0, 0));
		require(!il_cache_sample(scene.cache, scene.sample_every, 0));
	}
	rise_and_fall(MANY / 2);
	use_many_caches(unused);
	il_cache_reap_all();
	il_cache_flush_thread();
	rise_and_fall(3);
	il_cache_shrink(scene.cache);
}

static int by_address(const void *a, const void *b)
{
	const uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;

	return (left > right) - (left < right);
}

/* The count is exact but for the one call in progress, and no cell has two owners. */
static void be_the_child(void)
{
	const size_t known = scene.held + OWN, live = stats_of(scene.cache).live;
	void *all[LIMIT];
	size_t n = known;

	require(live == known || (scene.in_call && live == known + 1), "%zu, not %zu", live, known);
	memcpy(all, scene.own, sizeof(scene.own));
	memcpy(all + OWN, scene.theirs, scene.held * sizeof(void *));
	while (n + scene.in_call < LIMIT)
		all[n++] = checked_alloc();
	if (scene.options.limit && !scene.in_call)
		require(!il_cache_alloc(scene.cache) && errno == ENOSPC);
	qsort(all, n, sizeof(*all), by_address);
	for (size_t i = 0; i < n; i++) {
		require(!i || all[i - 1] != all[i]);
		checked_free(all[i]);
	}
	if (scene.sample_every) {
		require(profile_totals().objects <= OWN + 1);
		require(!il_cache_sample(scene.cache, 0, 0));
	}
	use_many_caches(NULL);
	il_cache_reap_all();
	il_cache_shrink(scene.cache);

	/* No vanished walker keeps an empty slab, and the count agrees with destroy. */
	const struct il_cache_info info = stats_of(scene.cache);
	const int err = il_cache_destroy(scene.cache);

	require(!info.empty_slabs && !info.live == !err);
	require(!err || (scene.in_call && err == -EBUSY));
}

static void fork_at_every_point(struct il_cache_options options)
{
	struct racer racer;
	size_t forks = 0;

	scene.options = options;
	scene.cache = il_cache_create("forked", SIZE, 0, &options);
	cr_assert_eq(il_cache_sample(scene.cache, scene.sample_every, IL_SAMPLE_GUARD), 0);
	for (size_t i = 0; i < OWN; i++)
		scene.own[i] = checked_alloc();

	/* Leave cells in this thread's magazine, for the racer to take. */
	rise_and_fall(10);
	for (const char *at = racer_start(&racer, do_everything, NULL, "*"); strcmp(at, "end") != 0;
	     at = racer_run_to(&racer, "*")) {
		const pid_t child = fork();
		int status;

		require(child >= 0);
		if (!child) {
			alarm(20);
			be_the_child();
			_exit(0);
		}
		require(waitpid(child, &status, 0) == child);
		require(!status, "status %#x at point %zu, %s", (unsigned)status, forks, at);
		forks++;
	}
	racer_finish(&racer);
	cr_assert_gt(forks, 200);
	for (size_t i = 0; i < OWN; i++)
		checked_free(scene.own[i]);
	cr_assert_eq(il_cache_destroy(scene.cache), 0);
}

Test(slab, child_has_a_whole_plain_cache_wherever_another_thread_was, WITHOUT_CHECKER)
{
	fork_at_every_point((struct il_cache_options){ .limit = 0 });
}

Test(slab, child_has_a_whole_limited_cache_wherever_another_thread_was, WITHOUT_CHECKER)
{
	fork_at_every_point((struct il_cache_options){
		.limit = LIMIT, .ctor = widget_ctor, .dtor = widget_dtor, .arg = &scene.census });
}

Test(slab, child_has_a_whole_debug_cache_wherever_another_thread_was, WITHOUT_CHECKER)
{
	fork_at_every_point((struct il_cache_options){ .flags = IL_CACHE_POISON });
}

Test(slab, child_has_a_whole_sampled_cache_wherever_another_thread_was, WITHOUT_CHECKER)
{
	scene.sample_every = 1;
	fork_at_every_point((struct il_cache_options){ .flags = IL_CACHE_CHECK_FREE });
}

static void shrink(void *cache)
{
	il_cache_shrink(cache);
}

Test(slab, child_does_not_take_a_page_that_was_just_released_for_a_write_after_free, WITH_SLABS)
{
	struct il_cache *cache = IL_CACHE(char[SIZE], .flags = IL_CACHE_POISON);
	void *survivor;
	struct racer racer;
	int status;

	take(cache, SIZE, &survivor, 1);
	cycle(cache, SIZE, 3);
	expect_stop(racer_start(&racer, shrink, cache, "trimmed"), "trimmed");

	const pid_t child = fork();

	if (!child) {
		cycle(cache, SIZE, 3);
		_exit(0);
	}
	racer_finish(&racer);
	cr_assert(waitpid(child, &status, 0) == child && !status);
	give(cache, SIZE, &survivor, 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

#endif
