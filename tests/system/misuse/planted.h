/* SPDX-License-Identifier: MIT */
#ifndef MISUSE_PLANTED_H
#define MISUSE_PLANTED_H

#include <stdio.h>
#include <stdlib.h>

#include <inlay/slab.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "planted: broken: %s\n", what);
	abort();
}

/* Does all that is allowed and might look like a bug. */
void correct_program(void);

#endif
