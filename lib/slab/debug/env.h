/* SPDX-License-Identifier: MIT */
/* What INLAY_CHECKER, INLAY_DEBUG and INLAY_MEMBARRIER ask of a new cache. */
#ifndef IL_LIB_SLAB_ENV_H_
#define IL_LIB_SLAB_ENV_H_

#include "../../checker.h"
#include "../internal.h"

struct il_env {
	enum il_checker_wish checker;
	bool no_membarrier;
	unsigned checks;
	struct il_faults faults;
	struct il_sampling sampling;
};

/*
 * Reads the three variables, for a cache or a zone named @cache_name. It warns on stderr of
 * anything that it does not understand, and goes on without it. A pattern that never matches a name
 * in any call gets a warning at exit.
 */
struct il_env il_env_read(const char *cache_name);

#endif
