/* SPDX-License-Identifier: MIT */
/* Taking over the terminal, and giving it back however the program ends or is suspended. */
#ifndef SLABTOP_TERMINAL_H
#define SLABTOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

/* What terminal_wait() returns, other than a character. */
enum {
	KEY_NONE = 256, /* the time is up, or the screen needs drawing */
	KEY_UP,
	KEY_DOWN,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HANGUP,
};

struct screen {
	size_t lines;
	size_t columns;
};

/* Is standard output a terminal that can move its cursor? */
bool terminal_is_usable(void);

void terminal_take(void);
void terminal_give_back(void);

struct screen terminal_size(void);

/* Waits at most @seconds for a key. There are none unless standard input is a terminal. */
int terminal_wait(double seconds);

/* Replaces a line, counted from 0, if the screen has it. It shows once stdout is flushed. */
void terminal_put_line(struct screen screen, size_t line, const char *plain, bool inverse);

#endif
