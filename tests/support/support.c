// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probes.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int count;
static char what[256], where[256], detail[8192];
static struct il_bug last = { .what = what, .where = where, .detail = detail };

static void record(const struct il_bug *bug)
{
	pthread_mutex_lock(&lock);
	count++;
	snprintf(what, sizeof(what), "%s", bug->what);
	snprintf(where, sizeof(where), "%s", bug->where);
	snprintf(detail, sizeof(detail), "%s", bug->detail);
	last.object = bug->object;
	last.caller = bug->caller;
	pthread_mutex_unlock(&lock);
}

void test_catch_bugs(void)
{
	pthread_mutex_lock(&lock);
	count = 0;
	what[0] = where[0] = detail[0] = '\0';
	last.object = last.caller = NULL;
	pthread_mutex_unlock(&lock);
	il_bug_set_handler(record);
}

unsigned int test_bug_count(void)
{
	pthread_mutex_lock(&lock);
	unsigned int copy = count;

	pthread_mutex_unlock(&lock);
	return copy;
}

struct il_bug test_last_bug(void)
{
	pthread_mutex_lock(&lock);
	struct il_bug copy = last;

	pthread_mutex_unlock(&lock);
	return copy;
}

bool test_under_valgrind(void)
{
	const char *preload = getenv("LD_PRELOAD");

	return preload && strstr(preload, "vgpreload_memcheck");
}

/* The runtimes of both ASan and LSan define it. */
extern void __lsan_do_leak_check(void) __attribute__((weak));

bool test_under_checker(void)
{
	return __lsan_do_leak_check || test_under_valgrind();
}
