// SPDX-License-Identifier: MIT
/*
 * Wrong on purpose. Every assertion here holds, so only a checker can fail these tests, and
 * check-canaries fails the run unless it does.
 */
#include <limits.h>

#include "support.h"

SUITE(canary);

/* Through these, neither the optimiser nor a linter can see the mistakes. */
static void *(*volatile obtain)(size_t) = malloc;
static void (*volatile release)(void *) = free;
static volatile int sink;

Test(canary, clean)
{
	int *number = obtain(sizeof(*number));

	cr_assert(test_under_checker());
	*number = 1;
	sink = *number;
	release(number);
}

Test(canary, use_after_free)
{
	int *number = obtain(sizeof(*number));

	*number = 1;
	release(number);
	sink = *number;
}

/* Many blocks, since a stale register or stack slot may keep the last few reachable. */
Test(canary, leak)
{
	for (int i = 0; i < 100; i++)
		cr_assert_not_null(obtain(40));
}

Test(canary, uninitialised_read)
{
	int *number = obtain(sizeof(*number));

	if (*number == 7)
		sink = 1;
	release(number);
}

Test(canary, signed_overflow)
{
	sink = INT_MAX;
	sink = sink + 1;
}
