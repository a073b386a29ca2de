// SPDX-License-Identifier: MIT
/* Linked into the sample, it sends SIGKILL in the middle of write number $KILL_AT. */
#include "writes.h"

#include <signal.h>

static long countdown;

static ssize_t on_write(int fd, const void *data, size_t bytes, off64_t at)
{
	if (--countdown)
		return pwrite64(fd, data, bytes, at);
	if (pwrite64(fd, data, bytes / 2, at) >= 0)
		raise(SIGKILL);
	abort();
}

__attribute__((constructor)) static void arm(void)
{
	const char *text = getenv("KILL_AT");

	countdown = text ? strtol(text, NULL, 10) : 0;
	intercept_writes();
}
