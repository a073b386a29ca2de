/* SPDX-License-Identifier: MIT */
/* What a test can learn about its own process. None of it needs Criterion. */
#ifndef TEST_PROBES_H
#define TEST_PROBES_H

#include <inlay/bug.h>

/* From now on reports are recorded and the process goes on. Forgets earlier ones. */
void test_catch_bugs(void);

/* The number of reports since test_catch_bugs(), from all threads. */
unsigned int test_bug_count(void);

/* A copy of the latest report, good until the next. Its strings are empty if there was none. */
struct il_bug test_last_bug(void);

bool test_under_valgrind(void);

/* Whether Valgrind, ASan or LSan is watching. */
bool test_under_checker(void);

#endif
