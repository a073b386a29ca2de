/* SPDX-License-Identifier: MIT */
/* What the targets share: each obeys lines on standard input, and ends every answer with "ok". */
#ifndef TEST_SLABTOP_SERVE_H
#define TEST_SLABTOP_SERVE_H

#include "support/require.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

struct command {
	const char *word;
	void (*run)(const char *argument);
};

/* @commands ends with one that has no word. */
static inline _Noreturn void serve(const struct command *commands)
{
	char line[4096];

	/* Under Yama only an ancestor could read us otherwise. Without Yama the call fails. */
	prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
	while (puts("ok"), fflush(stdout), fgets(line, sizeof(line), stdin)) {
		char *rest = line;
		const char *const word = strsep(&rest, " \n");
		const struct command *command = commands;

		while (command->word && strcmp(command->word, word) != 0)
			command++;
		require(command->word && rest, "%s", word);
		command->run(strsep(&rest, "\n"));
	}
	_exit(0);
}

#endif
