// SPDX-License-Identifier: MIT
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "fixture.h"

static struct il_cache *busy, *built, *parked;
static struct census built_census, parked_census;
static atomic_bool stop;
static atomic_size_t started;

/* ASan's own malloc() does not survive a fork in mid-call, so there we fork between rounds. */
static pthread_mutex_t between_rounds = PTHREAD_MUTEX_INITIALIZER;

static void asan_gate(int (*lock_or_unlock)(pthread_mutex_t *mutex))
{
	if (test_under_checker() && !test_under_valgrind())
		lock_or_unlock(&between_rounds);
}

static void one_round(void *unused)
{
	struct il_cache *brief = plain_cache(100);

	(void)unused;
	cycle(brief, 100, 10);
	require(!il_cache_destroy(brief));
	cycle(busy, 64, scaled(1500));
	cycle_widgets(built, scaled(600));
	il_cache_shrink(busy);
	il_cache_reap_all();
}

static void *churn(void *unused)
{
	started++;
	while (!stop) {
		asan_gate(pthread_mutex_lock);
		one_round(unused);
		asan_gate(pthread_mutex_unlock);
		usleep(test_under_checker() ? 500 : 0);
	}
	return NULL;
}

static void park(void *unused)
{
	(void)unused;
	cycle_widgets(parked, 100);
}

static void be_the_child(void)
{
	alarm(20);
	one_round(NULL);
	if (!test_under_checker()) {
		struct worker heir; /* it inherits the stack and the TLS of a thread that is gone */

		worker_start(&heir);
		worker_run(&heir, one_round, NULL);
		worker_stop(&heir);
	}

	/*
	 * A thread that is gone had only cached these, so they are within reach. But those that
	 * another thread was reaping at the fork are never destructed.
	 */
	il_cache_shrink(parked);
	require(started || !widgets_in_being(&parked_census));
	require(!il_cache_destroy(parked));

	/* The others may have been holding objects of these. */
	int first = il_cache_destroy(busy), second = il_cache_destroy(built);

	require((!first || first == -EBUSY) && (!second || second == -EBUSY));
}

/* The child stops itself and is killed, since at exit a checker would miss the threads' stacks. */
static void fork_and_check(void)
{
	int status;

	asan_gate(pthread_mutex_lock);

	pid_t child = fork();

	asan_gate(pthread_mutex_unlock);
	cr_assert_geq(child, 0);
	if (!child) {
		be_the_child();
		raise(SIGSTOP);
		_exit(1);
	}
	cr_assert_eq(waitpid(child, &status, WUNTRACED), child);
	cr_assert(WIFSTOPPED(status), "the child ended with status %#x", (unsigned)status);
	kill(child, SIGKILL);
	cr_assert_eq(waitpid(child, &status, 0), child);
}

Test(slab, child_of_a_busy_process_can_use_shrink_and_destroy)
{
	struct worker sleeper;

	busy = plain_cache(64);
	built = widget_cache(&built_census, 0);
	parked = widget_cache(&parked_census, 0);
	worker_start(&sleeper);
	worker_run(&sleeper, park, NULL);
	fork_and_check();

	pthread_t threads[] = { spawn(churn, NULL), spawn(churn, NULL) };

	/* A thread also allocates while it starts, before it can reach the gate. */
	while (started < COUNT_OF(threads))
		sched_yield();
	for (size_t forks = scaled(120); forks; forks--)
		fork_and_check();
	stop = true;
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		join(threads[i]);
	worker_stop(&sleeper);
	cr_assert_eq(il_cache_destroy(busy), 0);
	cr_assert_eq(il_cache_destroy(built), 0);
	cr_assert_eq(il_cache_destroy(parked), 0);
}
