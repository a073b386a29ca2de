/* SPDX-License-Identifier: MIT */
/* Red zones, poison and quarantine: a debug cache's way to and from the slabs. */
#ifndef IL_LIB_SLAB_DEBUG_H_
#define IL_LIB_SLAB_DEBUG_H_

#include "../internal.h"

/* 0 or a failure. */
int il_debug_get(struct il_cache *cache, void **object, const void *caller);

/* False if @object is not live or is damaged, which has then been reported. */
bool il_debug_put(struct il_cache *cache, void *object, const void *caller);

/* Checks and frees all that is in quarantine, in any cache. @idle is as for il_slabs_put(). */
void il_debug_drain(struct il_cache *cache, bool idle, const char *where);

#endif
