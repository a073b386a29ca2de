/* SPDX-License-Identifier: MIT */
/* Under a checker: each object is a malloc() block, and the cache keeps no trace of it. */
#ifndef IL_LIB_SLAB_PASSTHROUGH_H_
#define IL_LIB_SLAB_PASSTHROUGH_H_

#include "../internal.h"

/* 0 or a failure. */
int il_passthrough_get(const struct il_cache *cache, void **object);

/* False if @object is not a live object of @cache, which has then been reported. */
bool il_passthrough_put(const struct il_cache *cache, void *object);

#endif
