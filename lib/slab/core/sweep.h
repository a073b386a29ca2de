/* SPDX-License-Identifier: MIT */
/*
 * Walking a cache's slabs, to take memory from them. Every function needs cache->lock, and drops it
 * between slabs. For a reap, yield->idle is set: il_sweep_free_pages() and il_sweep_empty_slabs()
 * then skip the slabs that have been used since the last reap.
 */
#ifndef IL_LIB_SLAB_SWEEP_H_
#define IL_LIB_SLAB_SWEEP_H_

#include "slabs.h"

/* Calls @visit, under the lock, on each slab that the cache has throughout the walk. */
void il_slabs_for_each(struct il_cache *cache, void (*visit)(struct il_slab *slab, void *arg),
		       void *arg);

/* Releases the free pages of the partly used slabs. A reap also clears each slab's active flag. */
void il_sweep_free_pages(struct il_cache *cache, struct il_yield *yield);

/* Releases free pages however recently they were used, and visits only slabs.untrimmed. */
void il_sweep_untrimmed(struct il_cache *cache, struct il_yield *yield);

/* Retires the empty slabs that il_slabs_put() has left with the cache. */
void il_sweep_empty_slabs(struct il_cache *cache, struct il_yield *yield);

/* Retires every slab of a cache that is being destroyed. */
void il_sweep_all_slabs(struct il_cache *cache, struct il_yield *yield);

#endif
