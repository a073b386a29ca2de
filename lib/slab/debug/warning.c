// SPDX-License-Identifier: MIT
/* The list of warnings about the environment that have been given, or are left for the exit. */
#include "warning.h"

#include "../report/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct warning {
	struct warning *next;
	const struct il_warning_kind *kind;
	bool settled; /* it has been printed, or cancelled by IL_WARN_NEVER */
	size_t bytes;
	char text[];
};

/*
 * Warnings are pushed atomically and never removed, so the list needs no lock and survives fork().
 */
static struct warning *warning_list;

/* Finds the warning, or adds it. NULL without memory. */
static struct warning *warning_get(const struct il_warning_kind *kind, const char *text,
				   size_t bytes)
{
	struct warning *first = __atomic_load_n(&warning_list, __ATOMIC_ACQUIRE);
	struct warning *fresh = NULL;

	do {
		for (struct warning *known = first; known; known = known->next) {
			if (known->kind == kind && known->bytes == bytes &&
			    !memcmp(known->text, text, bytes)) {
				free(fresh);
				return known;
			}
		}
		if (!fresh && !(fresh = malloc(sizeof(*fresh) + bytes)))
			return NULL;
		*fresh = (struct warning){ .next = first, .kind = kind, .bytes = bytes };
		memcpy(fresh->text, text, bytes);
	} while (!__atomic_compare_exchange_n(&warning_list, &first, fresh, false, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	return fresh;
}

/* Returns true for the first call on @warning. */
static bool warning_settle(struct warning *warning)
{
	return !__atomic_exchange_n(&warning->settled, true, __ATOMIC_RELAXED);
}

static void warning_print(const struct il_warning_kind *kind, const char *text, size_t bytes)
{
	const struct il_text_hold hold = il_text_begin(stderr);

	fprintf(stderr, "inlay: %s: %s ", kind->variable, kind->cause);
	il_text_quoted(text, bytes, stderr);
	fprintf(stderr, "; expected %s\n", kind->syntax);
	il_text_end(hold);
}

void il_warn(enum il_warning_time when, const struct il_warning_kind *kind, const char *text,
	     size_t bytes)
{
	struct warning *const warning = warning_get(kind, text, bytes);

	if (when == IL_WARN_AT_EXIT || (warning && !warning_settle(warning)))
		return;
	if (when == IL_WARN_NOW)
		warning_print(kind, text, bytes);
}

/* Priority 101 runs it after the program's own destructors, which may still create caches. */
__attribute__((__destructor__(101))) void il_warn_pending(void)
{
	struct warning *warning = __atomic_load_n(&warning_list, __ATOMIC_ACQUIRE);

	for (; warning; warning = warning->next) {
		if (warning_settle(warning))
			warning_print(warning->kind, warning->text, warning->bytes);
	}
}
