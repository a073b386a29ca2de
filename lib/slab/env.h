/* SPDX-License-Identifier: MIT */
/* What the environment asks of a new cache. */
#ifndef IL_LIB_SLAB_ENV_H_
#define IL_LIB_SLAB_ENV_H_

#include "cache.h"

/* By the checker that the process runs under, and INLAY_CHECKER. */
enum il_cache_mode il_env_mode(void);

#endif
