/* SPDX-License-Identifier: MIT */
/*
 * Making and destroying caches, zones and budgets, once create.c has checked the arguments. Call
 * these with no lock held.
 */
#ifndef IL_LIB_SLAB_LIFE_H_
#define IL_LIB_SLAB_LIFE_H_

#include "debug/env.h"

/* The largest size or alignment of a cache. It leaves room to add margins without overflow. */
#define IL_CACHE_MAX_BYTES ((size_t)PTRDIFF_MAX / 4)

/* The most alignment that a cache gets by default. A type that needs more has to ask for it. */
#define IL_MAX_DEFAULT_ALIGN 4096U

/* These return NULL if there is no memory. @zone is NULL unless the cache is a zone's class. */
struct il_cache *il_cache_make(const char *name, size_t size, size_t align,
			       const struct il_cache_options *options, const struct il_env *env,
			       struct il_zone_head_ *zone);
struct il_zone *il_zone_make(const char *name, const struct il_cache_options *options,
			     const struct il_env *env);
struct il_budget *il_budget_make(const char *name, size_t bytes);

/*
 * Returns true if objects are live, so that il_cache_unmake() would return -EBUSY. With
 * IL_CACHE_TRACK it then lists them on stderr.
 */
bool il_cache_is_busy(struct il_cache *cache);

/* Does the work of il_cache_destroy(), and also accepts a class of a zone. */
int il_cache_unmake(struct il_cache *cache, const void *caller);

#endif
