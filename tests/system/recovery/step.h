/* SPDX-License-Identifier: MIT */
/*
 * Kills a call at each of its instructions. A child makes the call on shared memory and is
 * single-stepped: what the memory holds after a step is what SIGKILL would have left there.
 */
#ifndef TEST_RECOVERY_STEP_H
#define TEST_RECOVERY_STEP_H

#include <stddef.h>

#include "support/require.h"

/* All three functions get a copy of the state, at an address of its own. */
struct proof {
	size_t size;
	void (*call)(void *state);
	void (*recover)(void *state);
	/* Returns the promise that a recovered state breaks, or NULL. It may change the state. */
	const char *(*judge)(void *state);
};

#define ANY_NUMBER 1000

/*
 * Recovers and judges every state that up to @kills kills can leave: the first in the call, which
 * starts from @before, and each further one in the recovery. @format names the case if it fails.
 */
__attribute__((__format__(__printf__, 4, 5))) void
prove(const struct proof *proof, const void *before, unsigned int kills, const char *format, ...);

void prove_freelists(void);
void prove_index_list(void);
void prove_index_ring(void);
void prove_static_list(void);
void prove_sample(void);

#endif
