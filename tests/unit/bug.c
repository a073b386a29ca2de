// SPDX-License-Identifier: MIT
#include <inlay/bug.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

SUITE(bug);

static int culprit;

static bool backs_out(bool broken)
{
	return IL_BUG_ON_(broken, "bent link", &culprit);
}

Test(bug, handler_learns_what_where_and_which_object)
{
	test_catch_bugs();
	cr_assert_not(backs_out(false));
	cr_assert_eq(test_bug_count(), 0);

	cr_assert(backs_out(true));
	cr_assert_eq(test_bug_count(), 1);
	cr_assert_str_eq(test_last_bug().what, "bent link");
	cr_assert_str_eq(test_last_bug().where, "backs_out");
	cr_assert_str_eq(test_last_bug().detail, "");
	cr_assert_eq(test_last_bug().object, &culprit);
	cr_assert_not_null(test_last_bug().caller);
}

Test(bug, debug_checks_are_evaluated_only_under_il_debug)
{
#ifdef IL_DEBUG
	const unsigned int expected = 1;
#else
	const unsigned int expected = 0;
#endif
	unsigned int evaluated = 0;

	test_catch_bugs();
	bool broken = IL_DEBUG_ON_(++evaluated, "bent link", &culprit);

	cr_assert_eq(broken, expected);
	cr_assert_eq(evaluated, expected);
	cr_assert_eq(test_bug_count(), expected);
}

static il_bug_handler next_handler;
static int passed_on;

static void pass_on(const struct il_bug *bug)
{
	passed_on++;
	next_handler(bug);
}

Test(bug, handlers_chain_and_null_restores_the_default)
{
	il_bug_handler original = il_bug_set_handler(pass_on);

	cr_assert(original != NULL);
	test_catch_bugs();
	next_handler = il_bug_set_handler(pass_on);
	backs_out(true);
	cr_assert_eq(passed_on, 1);
	cr_assert_eq(test_bug_count(), 1);

	cr_assert(il_bug_set_handler(NULL) == pass_on);
	cr_assert(il_bug_set_handler(NULL) == original);
}

static void be_cancelled(const struct il_bug *bug)
{
	(void)bug;
	pthread_cancel(pthread_self());
	pthread_testcancel();
}

static void *report_and_go_on(void *backed_out)
{
	*(bool *)backed_out = backs_out(true);
	pthread_testcancel();
	return NULL;
}

Test(bug, cancellation_waits_for_the_handler)
{
	bool backed_out = false;
	pthread_t thread;
	void *result;

	il_bug_set_handler(be_cancelled);
	cr_assert_eq(pthread_create(&thread, NULL, report_and_go_on, &backed_out), 0);
	cr_assert_eq(pthread_join(thread, &result), 0);
	cr_assert_eq(result, PTHREAD_CANCELED);
	cr_assert(backed_out);
}

Test(bug, default_handler_prints_the_report_and_aborts_even_a_cancelled_thread)
{
	FILE *log = tmpfile();
	char expected[128], text[4096] = "";
	int status;

	cr_assert_not_null(log);
	pid_t child = fork();

	if (child == 0) {
		dup2(fileno(log), STDERR_FILENO);
		pthread_cancel(pthread_self());
		il_bug_report_("bent link", "some_call", &culprit, "one more line\n");
		_exit(0);
	}
	cr_assert_gt(child, 0);
	cr_assert_eq(waitpid(child, &status, 0), child);
	cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);

	cr_assert_gt(pread(fileno(log), text, sizeof(text) - 1, 0), 0);
	fclose(log);
	snprintf(expected, sizeof(expected), "inlay: BUG: bent link in some_call(), object %p,",
		 (void *)&culprit);
	cr_assert_not_null(strstr(text, expected), "%s", text);
	cr_assert_not_null(strstr(text, "\none more line\n"), "%s", text);
}
