/* SPDX-License-Identifier: MIT */
/*
 * Holding off pthread_cancel() while the library does I/O, or calls the program, in the middle of
 * an operation. A request that arrives meanwhile acts at the thread's next cancellation point.
 */
#ifndef IL_LIB_CANCEL_H_
#define IL_LIB_CANCEL_H_

#include <inlay/compiler.h>

#if IL_HOSTED && (defined(__unix__) || defined(__APPLE__))
#include <pthread.h>

/* Returns the state to give il_cancel_restore(). Pairs may nest. */
static inline int il_cancel_disable(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void il_cancel_restore(int state)
{
	pthread_setcancelstate(state, &state);
}
#else
static inline int il_cancel_disable(void)
{
	return 0;
}

static inline void il_cancel_restore(int state)
{
	(void)state;
}
#endif

#endif
