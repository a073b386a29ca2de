/* SPDX-License-Identifier: MIT */
/* dlopen() and dlsym() for tests: both abort on failure, and a symbol keeps its declared type. */
#ifndef TEST_LOOK_UP_H
#define TEST_LOOK_UP_H

#include <dlfcn.h>

#include "support/require.h"

#define LOOK_UP(library, name) (__extension__(__typeof__(&(name))) look_up(library, #name))

static inline void *look_up(void *library, const char *name)
{
	void *symbol = dlsym(library, name);

	require(symbol, "%s", dlerror());
	return symbol;
}

static inline void *load(const char *path, int mode)
{
	void *library = dlopen(path, RTLD_NOW | mode);

	require(library, "%s", dlerror());
	return library;
}

#endif
