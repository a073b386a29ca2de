// SPDX-License-Identifier: MIT
/* gcov writes its counts in exit(). Linked into a suite, this saves them at _exit() and abort(). */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void dump_counts(void) __asm__("__gcov_dump");

void _exit(int status)
{
	dump_counts();
	_Exit(status);
}

static void on_abort(int number)
{
	dump_counts();
	raise(number);
}

__attribute__((constructor)) static void catch_abort(void)
{
	const struct sigaction once = { .sa_handler = on_abort, .sa_flags = SA_RESETHAND };

	sigaction(SIGABRT, &once, NULL);
}
