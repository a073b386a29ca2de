/* SPDX-License-Identifier: MIT */
/* Making caches, zones and budgets from requests that create.c has found valid. No lock is held. */
#ifndef IL_LIB_SLAB_LIFE_H_
#define IL_LIB_SLAB_LIFE_H_

#include "debug/env.h"

/* The largest size or alignment of a cache. It leaves room to add margins without overflow. */
#define IL_CACHE_MAX_BYTES ((size_t)PTRDIFF_MAX / 4)

/* Nobody aligns a type beyond this without saying so. */
#define IL_MAX_DEFAULT_ALIGN 4096U

/* These return NULL without memory. @zone is the one that the cache is a class of, or NULL. */
struct il_cache *il_cache_make(const char *name, size_t size, size_t align,
			       const struct il_cache_options *options, const struct il_env *env,
			       struct il_zone_head_ *zone);
struct il_zone *il_zone_make(const char *name, const struct il_cache_options *options,
			     const struct il_env *env);
struct il_budget *il_budget_make(const char *name, size_t bytes);

/* Would il_cache_unmake() say -EBUSY? If so, also lists the objects of a cache that tracks them. */
bool il_cache_is_busy(struct il_cache *cache);

/* il_cache_destroy(), also for a class of a zone. */
int il_cache_unmake(struct il_cache *cache, const void *caller);

#endif
