/* SPDX-License-Identifier: MIT */
/* Warnings about the environment. Every new cache reads it again, but each warning is given once. */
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
	IL_WARN_NEVER, /* overrules IL_WARN_AT_EXIT, whichever comes first */
};

/* Two warnings are the same if their @kind and @text are. Takes no lock but stderr's. */
void il_warn(enum il_warning_time when, const struct il_warning_kind *kind, const char *text,
	     size_t bytes);

/* Gives the warnings that were left for the exit, which calls this. */
void il_warn_pending(void);

#endif
