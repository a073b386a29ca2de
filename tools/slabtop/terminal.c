// SPDX-License-Identifier: MIT
#include "terminal.h"

#include "text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ESC '\033'

/* The alternate screen, with no cursor and no wrapping of lines; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[m\033[?7h\033[?25h\033[?1049l"

/* The bytes of one key arrive within this many milliseconds of each other. */
#define SEQUENCE_MS 50

static struct termios saved_modes;
static volatile sig_atomic_t has_keys, taken, resized, suspending, continued;

bool terminal_is_usable(void)
{
	const char *const type = getenv("TERM");

	return isatty(STDOUT_FILENO) && type && *type && strcmp(type, "dumb") != 0;
}

/* Safe in a signal handler. If it fails there is no terminal left to tell. */
static bool send_text(const char *text)
{
	return write(STDOUT_FILENO, text, strlen(text)) >= 0;
}

static void enter(void)
{
	/* In the background, tcdrain() stops us until the modes are no longer the shell's own. */
	if (!taken) {
		while (tcdrain(STDOUT_FILENO) && errno == EINTR)
			continue;
		has_keys = !tcgetattr(STDIN_FILENO, &saved_modes);
	}
	taken = true;
	if (has_keys) {
		struct termios modes = saved_modes;

		modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		modes.c_cc[VMIN] = 1;
		modes.c_cc[VTIME] = 0;
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	}
	send_text(ENTER);
}

void terminal_give_back(void)
{
	if (!taken)
		return;
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
	send_text(LEAVE);
	taken = false;
}

static void on_fatal_signal(int number)
{
	terminal_give_back();
	signal(number, SIG_DFL);
	raise(number);
}

static void on_other_signal(int number)
{
	if (number == SIGWINCH)
		resized = true;
	else if (number == SIGTSTP)
		suspending = true;
	else
		continued = true;
}

/* A signal that we were started to ignore stays ignored. */
static void catch_signal(int number, void (*handler)(int number))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART }, old;

	sigfillset(&action.sa_mask);
	if (!sigaction(number, NULL, &old) && old.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

void terminal_take(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
				     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGABRT };
	static char frame[64 << 10];

	setvbuf(stdout, frame, _IOFBF, sizeof(frame));
	for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++)
		catch_signal(fatal[i], on_fatal_signal);
	catch_signal(SIGWINCH, on_other_signal);
	catch_signal(SIGTSTP, on_other_signal);
	catch_signal(SIGCONT, on_other_signal);
	enter();
}

static void suspend(void)
{
	terminal_give_back();
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
	catch_signal(SIGTSTP, on_other_signal);
}

struct screen terminal_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row || !size.ws_col)
		return (struct screen){ 24, 80 };
	return (struct screen){ size.ws_row, size.ws_col };
}

/* The next byte of a key, or 0. */
static unsigned char next_byte(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	unsigned char byte;

	return poll(&input, 1, SEQUENCE_MS) == 1 && read(STDIN_FILENO, &byte, 1) == 1 ? byte : 0;
}

/* Takes the whole sequence even of a key that we do not know, lest its tail be taken for others. */
static int read_sequence(void)
{
	const unsigned char opener = next_byte();

	if (opener != '[' && opener != 'O')
		return KEY_NONE;

	const unsigned char first = next_byte();
	unsigned char last = first;

	while (last >= ' ' && last < '@')
		last = next_byte();
	if (last == 'A' || last == 'B')
		return last == 'A' ? KEY_UP : KEY_DOWN;
	if (last == '~' && (first == '5' || first == '6'))
		return first == '5' ? KEY_PAGE_UP : KEY_PAGE_DOWN;
	return KEY_NONE;
}

static int read_key(void)
{
	unsigned char byte;

	if (read(STDIN_FILENO, &byte, 1) != 1)
		return KEY_HANGUP;
	return byte == ESC ? read_sequence() : byte;
}

int terminal_wait(double seconds)
{
	const struct timespec timeout = { (time_t)seconds,
					  (long)((seconds - (double)(time_t)seconds) * 1e9) };
	struct pollfd ends[] = {
		{ .fd = has_keys ? STDIN_FILENO : -1, .events = POLLIN },
		{ .fd = STDOUT_FILENO },
	};
	sigset_t all, before;

	/* No signal may slip in between the test and the wait. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (!resized && !suspending && !continued)
		ppoll(ends, 2, &timeout, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);

	resized = false;
	if (suspending || continued) {
		if (suspending)
			suspend();
		suspending = false;
		enter();
		continued = false;
		return KEY_NONE;
	}
	if (ends[1].revents)
		return KEY_HANGUP;
	return ends[0].revents ? read_key() : KEY_NONE;
}

void terminal_put_line(struct screen screen, size_t line, const char *plain, bool inverse)
{
	if (line >= screen.lines)
		return;
	printf("\033[%zu;1H%s", line + 1, inverse ? "\033[7m" : "");

	const size_t rest = screen.columns - text_put_clipped(plain, screen.columns, stdout);

	/* After a full line the cursor is still on its last character, which must not be erased. */
	if (inverse)
		printf("%*s\033[m", (int)rest, "");
	else if (rest)
		fputs("\033[K", stdout);
}
