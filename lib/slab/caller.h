/* SPDX-License-Identifier: MIT */
/*
 * Remembers where the program called the library, so that a bug report can name that place.
 *
 * A bug may be found many calls below the entry point. Each entry point therefore stores its return
 * address in il_caller, and restores the previous value when it returns: calls nest, since a
 * destructor may use another cache.
 */
#ifndef IL_LIB_SLAB_CALLER_H_
#define IL_LIB_SLAB_CALLER_H_

#include "../bug.h"

/* NULL outside a public call, for example while an exiting thread hands in its magazines. */
extern __thread const void *il_caller;

/* Returns the previous value, which the matching il_caller_leave() takes. */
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
