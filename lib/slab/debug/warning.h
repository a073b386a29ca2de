/* SPDX-License-Identifier: MIT */
/* Warnings about the environment. Each new cache reads it again, but a warning is given once. */
#ifndef IL_LIB_SLAB_WARNING_H_
#define IL_LIB_SLAB_WARNING_H_

#include <stddef.h>

/* Printed as: inlay: VARIABLE: CAUSE "the user's text"; expected SYNTAX. It must be static. */
struct il_warning_kind {
	const char *variable;
	const char *cause;
	const char *syntax;
};

enum il_warning_time {
	IL_WARN_NOW,
	IL_WARN_AT_EXIT,
	IL_WARN_NEVER, /* cancels an IL_WARN_AT_EXIT, whichever call comes first */
};

/* Two warnings are the same if their @kind and @text are. Takes no lock but stderr's. */
void il_warn(enum il_warning_time when, const struct il_warning_kind *kind, const char *text,
	     size_t bytes);

/* Prints the warnings that were left for the exit. It runs by itself then; tests call it sooner. */
void il_warn_pending(void);

#endif
