// SPDX-License-Identifier: MIT
/* Preloaded into slabtop, which takes no file name, so that it reads standard input. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

FILE *fopen(const char *path, const char *mode)
{
	FILE *(*next)(const char *path, const char *mode);

	if (!strcmp(path, "/proc/slabinfo"))
		return stdin;
	*(void **)&next = dlsym(RTLD_NEXT, "fopen");
	return next(path, mode);
}
