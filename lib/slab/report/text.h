/* SPDX-License-Identifier: MIT */
/* Writing a cache's name, which may hold any bytes, so that it stays a name in any report. */
#ifndef IL_LIB_SLAB_TEXT_H_
#define IL_LIB_SLAB_TEXT_H_

#include <stdio.h>

/*
 * Between double quotes, on one line, in valid UTF-8. Quotes, backslashes and newlines are escaped
 * as Prometheus reads them. Other controls and invalid bytes become the text \xNN, escaped too.
 */
void il_text_quoted(const char *text, size_t bytes, FILE *out);

/*
 * As one word of printable ASCII that does not start a comment. Returns its length, which is at
 * most 128: a longer one is cut between two characters, and ends in '~' and a hash of all @name.
 */
size_t il_text_word(const char *name, FILE *out);

struct il_text_hold {
	FILE *out;
	int cancel_state;
	int saved_errno;
};

/*
 * What is written between these two comes out in one piece, and the thread cannot be cancelled
 * with the stream locked. il_text_end() returns as il_text_finish() does, and restores errno.
 */
struct il_text_hold il_text_begin(FILE *out);
int il_text_end(struct il_text_hold hold);

/* Flushes. 0, or the negative errno of any write that failed; errno must have been 0 before. */
int il_text_finish(FILE *out);

#endif
