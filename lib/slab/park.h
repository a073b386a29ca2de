/* SPDX-License-Identifier: MIT */
/*
 * Named points at which a test can stop a thread, so that it can force one interleaving of a race.
 * They exist only with -DIL_PARK_POINTS, which the library that users get is never built with.
 */
#ifndef IL_LIB_SLAB_PARK_H_
#define IL_LIB_SLAB_PARK_H_

#ifdef IL_PARK_POINTS
/* If set, every thread calls it at every point. Set it before those threads start. */
extern void (*il_park_hook)(const char *point);

#define il_park(point) (il_park_hook ? il_park_hook(point) : (void)0)
#else
#define il_park(point) ((void)0)
#endif

#endif
