/* SPDX-License-Identifier: MIT */
/*
 * Where the program called the library. Most entry points can end in a report from deep below, so
 * each leaves its return address here. Entries nest, since a destructor may use another cache.
 */
#ifndef IL_LIB_SLAB_CALLER_H_
#define IL_LIB_SLAB_CALLER_H_

#include "../bug.h"

/* NULL outside any call, as in the exit of a thread. */
extern __thread const void *il_caller;

/* Returns what to give to il_caller_leave(). */
static inline const void *il_caller_enter(const void *caller)
{
	const void *const outer = il_caller;

	il_caller = caller;
	return outer;
}

static inline void il_caller_leave(const void *outer)
{
	il_caller = outer;
}

#endif
