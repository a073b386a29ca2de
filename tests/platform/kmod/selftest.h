/* SPDX-License-Identifier: MIT */
/* One test of all the freestanding layers, for places where no test framework runs. */
#ifndef IL_SELFTEST_H_
#define IL_SELFTEST_H_

#include <inlay/compiler.h>

/* Set before a run. The same seed gives the same keys on every machine. */
extern uint64_t il_selftest_seed;

/* If set, the run damages one link, to show that a failure reaches whoever reads the verdict. */
extern bool il_selftest_sabotage;

/* Returns the number of failures. Lines have no newline. One thread at a time may run it. */
int il_selftest(void (*say)(const char *line));

#endif
