/* SPDX-License-Identifier: MIT */
/* Having callgrind dump the cost of a statement under a name, with the number of calls in it. */
#ifndef TESTS_INSTRUCTIONS_COUNT_H
#define TESTS_INSTRUCTIONS_COUNT_H

#include "pair.h"

#include <valgrind/callgrind.h>

#define CALLS 4096

#define LABEL(name, calls) name " " #calls
#define COUNT(name, calls, statement)                        \
	do {                                                 \
		CALLGRIND_ZERO_STATS;                        \
		statement;                                   \
		CALLGRIND_DUMP_STATS_AT(LABEL(name, calls)); \
	} while (0)
#define COUNT_EACH(name, call) COUNT(name, CALLS, for (uint32_t i = 0; i < CALLS; i++) USE(call))

/* Keeps each group's code apart from the others'. */
#define GROUP static __attribute__((__noinline__)) void

/* twins.c */
void count_twins(void);

#endif
