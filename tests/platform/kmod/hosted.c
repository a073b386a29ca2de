// SPDX-License-Identifier: MIT
/* The self-test as a program. SEED in the environment replaces the seed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftest.h"

static void say(const char *line)
{
	puts(line);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	const char *seed = getenv("SEED");
	int failures;

	il_selftest_sabotage = argc == 2 && !strcmp(argv[1], "--sabotage");
	if (argc > 1 && !il_selftest_sabotage) {
		fprintf(stderr, "Usage: %s [--sabotage]\n", argv[0]);
		return 2;
	}
	if (seed && *seed)
		il_selftest_seed = strtoull(seed, NULL, 0);
	failures = il_selftest(say);
	printf("verdict: %s, %d failures\n", failures ? "FAIL" : "PASS", failures);
	return failures != 0;
}
