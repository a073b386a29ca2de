// SPDX-License-Identifier: MIT
/* A fork() at the moment when another thread is half way through changing a cache. */
#include <sys/wait.h>

#include "racer.h"

#ifdef IL_PARK_POINTS

enum {
	SIZE = 64,
	MANY = 3000
};

struct scene {
	struct il_cache *cache;
	void *first;
	int child_status;
};

static void set_scene(struct scene *scene)
{
	if (passing_through())
		cr_skip_test("needs real slabs");
	*scene = (struct scene){ .cache = plain_cache(SIZE), .child_status = -1 };
	take(scene->cache, SIZE, &scene->first, 1);
}

static void use_cache(void *arg)
{
	cycle(((struct scene *)arg)->cache, SIZE, 1);
}

/* The child uses up several slabs, which overruns one whose count disagrees with its bitmap. */
static void fork_and_use_cache(void *arg)
{
	struct scene *scene = arg;
	const pid_t child = fork();

	require(child >= 0);
	if (!child) {
		alarm(20);
		cycle(scene->cache, SIZE, MANY);
		give(scene->cache, SIZE, &scene->first, 1);
		_exit(0);
	}
	require(waitpid(child, &scene->child_status, 0) == child);
}

static void end_scene(struct scene *scene)
{
	cr_assert_eq(scene->child_status, 0);
	give(scene->cache, SIZE, &scene->first, 1);
	cr_assert_eq(il_cache_destroy(scene->cache), 0);
}

Test(slab, fork_while_a_thread_holds_a_caches_lock_gives_the_child_a_whole_cache)
{
	struct racer user, forker;
	struct scene scene;

	set_scene(&scene);
	expect_stop(racer_start(&user, use_cache, &scene, "slab-take"), "slab-take");
	expect_stop(racer_start(&forker, fork_and_use_cache, &scene, "fork-freeze"), "fork-freeze");
	racer_release(&forker, "");
	racer_finish(&user);
	expect_stop(racer_await(&forker), "end");
	racer_finish(&forker);
	end_scene(&scene);
}

static void use_cache_twice(void *arg)
{
	use_cache(arg);
	cycle(((struct scene *)arg)->cache, SIZE, 100);
}

Test(slab, thread_that_wants_a_caches_lock_during_a_fork_leaves_the_child_a_whole_cache)
{
	struct racer user, forker;
	struct scene scene;

	/* The user has its magazines by the time of the fork, so it needs only the cache's lock. */
	set_scene(&scene);
	expect_stop(racer_start(&user, use_cache_twice, &scene, "refilled"), "refilled");
	expect_stop(racer_start(&forker, fork_and_use_cache, &scene, "fork-prepared"),
		    "fork-prepared");
	racer_run_to(&user, "slab-take fork-wait");
	racer_finish(&forker);
	racer_finish(&user);
	end_scene(&scene);
}

#endif
