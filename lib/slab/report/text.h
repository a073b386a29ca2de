/* SPDX-License-Identifier: MIT */
/*
 * What all reports need: writing a name that may hold any bytes so that it cannot break the
 * report's format, and keeping a report in one piece.
 */
#ifndef IL_LIB_SLAB_TEXT_H_
#define IL_LIB_SLAB_TEXT_H_

#include <stdio.h>

/*
 * Writes @text between double quotes, on one line, in valid UTF-8. Quotes, backslashes and newlines
 * are escaped as Prometheus reads them. Other control characters and invalid bytes become the text
 * \xNN, with that backslash escaped too.
 */
void il_text_quoted(const char *text, size_t bytes, FILE *out);

/*
 * Writes @name as one word of printable ASCII that does not start with '#'. Returns the word's
 * length, which is at most 128: a longer one is cut between two characters, and ends in '~' and a
 * hash of the whole name.
 */
size_t il_text_word(const char *name, FILE *out);

struct il_text_hold {
	FILE *out;
	int cancel_state;
	int saved_errno;
};

/*
 * What is written between these two calls comes out in one piece, and the thread cannot be
 * cancelled while it has the stream locked. il_text_end() flushes the stream and restores errno. It
 * returns 0, or the negative errno of any write that failed.
 */
struct il_text_hold il_text_begin(FILE *out);
int il_text_end(struct il_text_hold hold);

#endif
