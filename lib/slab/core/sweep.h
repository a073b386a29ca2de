/* SPDX-License-Identifier: MIT */
/*
 * Walking a cache's slabs, to take memory from them. Every function needs the cache's lock, and
 * drops it between slabs. If yield->idle is set, slabs used since the last reap are left alone.
 */
#ifndef IL_LIB_SLAB_SWEEP_H_
#define IL_LIB_SLAB_SWEEP_H_

#include "slabs.h"

/* Calls @visit, under the lock, on each slab that the cache has throughout the walk. */
void il_slabs_for_each(struct il_cache *cache, void (*visit)(struct il_slab *slab, void *arg),
		       void *arg);

/* Releases the free pages of the slabs that are partly in use. If idle, starts a new interval. */
void il_sweep_free_pages(struct il_cache *cache, struct il_yield *yield);

/* The same at any age, in time that follows the slabs that have had cells back, and not all. */
void il_sweep_untrimmed(struct il_cache *cache, struct il_yield *yield);

/* Retires the empty slabs that il_slabs_put() has left with the cache. */
void il_sweep_empty_slabs(struct il_cache *cache, struct il_yield *yield);

/* Retires every slab of a cache that is being destroyed. */
void il_sweep_all_slabs(struct il_cache *cache, struct il_yield *yield);

#endif
