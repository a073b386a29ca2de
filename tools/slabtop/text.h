/* SPDX-License-Identifier: MIT */
/* Making any bytes into plain text, and fitting that text to a terminal. */
#ifndef SLABTOP_TEXT_H
#define SLABTOP_TEXT_H

#include <stddef.h>
#include <stdio.h>

/* The room that text_escape() needs for all of a string that fits in @bytes. */
#define ESCAPED_BYTES(bytes) (4 * (bytes))

/*
 * Copies the characters that the locale shows as something, and writes each byte of the rest as
 * \xNN. Stops early if @room runs out. Returns @to.
 */
char *text_escape(char *to, size_t room, const char *raw);

/* Writes at most @columns columns of @plain, the last a '>' if it is cut. Returns how many. */
size_t text_put_clipped(const char *plain, size_t columns, FILE *out);

/* One line on standard error, escaped, after the program's name. */
__attribute__((__format__(__printf__, 1, 2))) void complain(const char *format, ...);

#endif
