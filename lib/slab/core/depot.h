/* SPDX-License-Identifier: MIT */
/* Layer 2: the magazines that no thread has. */
#ifndef IL_LIB_SLAB_DEPOT_H_
#define IL_LIB_SLAB_DEPOT_H_

#include "../internal.h"

struct il_magazine {
	struct il_list_node link;
	size_t capacity;
	size_t count; /* stale while the magazine is loaded: the slot's top counts then */
	void *cells[];
};

/* These need the cache's lock. The two that get return NULL if there is none. */
struct il_magazine *il_depot_get_full(struct il_cache *cache);
struct il_magazine *il_depot_get_empty(struct il_cache *cache);
bool il_depot_has_room(const struct il_cache *cache, const struct il_magazine *magazine);
bool il_depot_overflows(const struct il_cache *cache);

/* Counts a full magazine that found no room. True when the depot should be drained. */
bool il_depot_note_spill(struct il_cache *cache);

/* Takes it even without room; someone must then drain the excess. */
void il_depot_put(struct il_cache *cache, struct il_magazine *magazine);

enum il_drain {
	IL_DRAIN_EXCESS, /* what is over the bound */
	IL_DRAIN_IDLE,	 /* that, and what has not been needed since il_depot_start_interval() */
	IL_DRAIN_ALL,
};

/* These take the lock. Draining sends the oldest magazines to the slabs, through the destructor. */
void il_depot_drain(struct il_cache *cache, enum il_drain what);
void il_depot_start_interval(struct il_cache *cache);

#endif
