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
 * Warns on stderr of what it does not understand, and goes on without it. A pattern that matches
 * no @cache_name of any call is warned of at exit.
 */
struct il_env il_env_read(const char *cache_name);

#endif
