// SPDX-License-Identifier: MIT
/* Fork handlers that were registered before the library's, and so run between its two halves. */
#include <sys/wait.h>

#include "racer.h"

static void (*in_prepare)(void), (*in_parent)(void), (*in_child)(void);
static struct lot lot;
static struct worker helper;

static void run_prepare(void)
{
	if (in_prepare)
		in_prepare();
}

static void run_parent(void)
{
	if (in_parent)
		in_parent();
}

static void run_child(void)
{
	if (in_child)
		in_child();
}

static void register_first(void)
{
	pthread_atfork(run_prepare, run_parent, run_child);
}

/* Before any constructor. */
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = register_first;

static void make_every_call(void *unused)
{
	struct il_cache *brief = limited_cache(100, 10);

	(void)unused;
	cycle(brief, 100, 10);
	cycle_lot(&lot);
	il_cache_shrink(lot.cache);
	il_cache_reap_all();
	require(stats_of(lot.cache).live <= 1 && !il_cache_destroy(brief));
}

static void call_here(void)
{
	make_every_call(NULL);
}

static void wait_for_calls_and_an_exit(void)
{
	call_here();
	worker_run(&helper, make_every_call, NULL);
	worker_stop(&helper);
}

static void call_on_a_new_thread(void)
{
	worker_start(&helper);
	wait_for_calls_and_an_exit();
}

static void fork_and_call(void)
{
	const pid_t child = fork();
	int status;

	require(child >= 0);
	if (!child) {
		call_here();
		_exit(0);
	}
	in_prepare = in_parent = in_child = NULL;
	require(waitpid(child, &status, 0) == child);
	cr_assert_eq(status, 0);
}

Test(slab, earlier_fork_handler_may_call_the_library_and_wait_for_threads_that_do)
{
	lot = (struct lot){ plain_cache(64), 2000, NULL };
	worker_start(&helper);
	worker_run(&helper, cycle_lot, &lot);
	in_prepare = wait_for_calls_and_an_exit;
	in_parent = call_on_a_new_thread;
	in_child = call_here;
	fork_and_call();
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}

static int fork_in_visit(struct il_cache *cache, void *child)
{
	*(pid_t *)child = fork();
	if (!*(pid_t *)child)
		alarm(20);
	return il_cache_destroy(cache);
}

Test(slab, child_of_a_fork_in_a_visitor_ends_the_visit_and_may_then_destroy)
{
	struct il_cache *cache = plain_cache(8);
	pid_t child = -1;
	int status;

	require(il_cache_for_each(fork_in_visit, &child) == -EBUSY && child >= 0);
	require(!il_cache_destroy(cache));
	if (!child)
		_exit(0);
	require(waitpid(child, &status, 0) == child);
	cr_assert_eq(status, 0);
}

#ifdef IL_PARK_POINTS
static void arm_and_call_here(void)
{
	alarm(20);
	call_here();
}

static void arm_and_call_on_a_new_thread(void)
{
	alarm(20);
	call_on_a_new_thread();
}

static void arm_and_fork_again(void)
{
	alarm(20);
	in_child = NULL;

	const pid_t grandchild = fork();

	call_here();
	if (!grandchild)
		_exit(0);

	int status;

	require(waitpid(grandchild, &status, 0) == grandchild && !status);
}

Test(slab, earlier_child_handler_finds_a_cache_repaired_whose_lock_was_held, WITHOUT_CHECKER)
{
	void (*const handlers[])(void) = { arm_and_call_here, arm_and_call_on_a_new_thread,
					   arm_and_fork_again };

	for (size_t i = 0; i < COUNT_OF(handlers); i++) {
		struct racer holder;

		lot = (struct lot){ plain_cache(64), 2000, NULL };
		expect_stop(racer_start(&holder, cycle_lot, &lot, "slab-take"), "slab-take");
		in_child = handlers[i];
		fork_and_call();
		racer_finish(&holder);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
}
#endif
