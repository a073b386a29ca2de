/* SPDX-License-Identifier: MIT */
/* An assertion for inner loops: unlike cr_assert(), it costs nothing while it passes. */
#ifndef TEST_HOLDS_H
#define TEST_HOLDS_H

#include <criterion/criterion.h>
#include <stdlib.h>

static inline void test_holds(bool holds, const char *condition, const char *file, int line)
{
	if (holds)
		return;
	cr_assert_fail("%s:%d: %s", file, line, condition);
	abort();
}

#define HOLDS(condition) test_holds(condition, #condition, __FILE__, __LINE__)

#endif
