// SPDX-License-Identifier: MIT
/* On its own, so that a test can link another. */
#include "store.h"

#include <time.h>

uint64_t store_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
