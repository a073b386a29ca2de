// SPDX-License-Identifier: MIT
#include "env.h"

#include "../checker.h"

#include <stdlib.h>
#include <string.h>

enum il_cache_mode il_env_mode(void)
{
	if (il_checker() == IL_CHECKER_NONE)
		return IL_MODE_PLAIN;

	const char *const value = secure_getenv("INLAY_CHECKER");

	if (value && !strcmp(value, "annotate") && il_checker_takes_marks())
		return IL_MODE_ANNOTATED;
	return IL_MODE_PASSTHROUGH;
}
