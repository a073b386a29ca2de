/* SPDX-License-Identifier: MIT */
/* Layer 1: a thread's magazines for one cache. */
#ifndef IL_LIB_SLAB_MAGAZINE_H_
#define IL_LIB_SLAB_MAGAZINE_H_

#include "depot.h"

/*
 * The loaded magazine is the one that `loaded.top` points into, and the other is the spare. So one
 * store swaps them, and the slot makes sense at any instant to another thread or to a fork's child.
 */
struct il_slot {
	struct il_cache_slot_ loaded;
	struct il_magazine *pair[2]; /* changed only under the cache's lock */
	ptrdiff_t tally;	     /* see "Counting" in internal.h */
	size_t rounds;		     /* the capacity to ask for; 0 until the slot is first used */
	bool asked;		     /* to hand its magazines in */
};

/* The calling thread's slot, which must exist. A callback may move it. */
static inline struct il_slot *il_own_slot(const struct il_cache *cache)
{
	return il_container_of(il_cache_slot_at_(cache->id * sizeof(struct il_slot)),
			       struct il_slot, loaded);
}

static inline void il_slot_set_top(struct il_slot *slot, void **top)
{
	__atomic_store_n(&slot->loaded.top, top, __ATOMIC_RELEASE);
}

/* Chooses the sizes of magazines and depot from the cache's stride. */
void il_magazines_plan(struct il_cache *cache);

/* Through the calling thread's slot. Getting is all or nothing, and returns 0 or a failure. */
int il_magazines_get(struct il_cache *cache, size_t n, void **cells);
void il_magazines_put(struct il_cache *cache, size_t n, void *const *cells);

/* For the slot's owner, or under the cache's lock. */
ptrdiff_t il_slot_cells(const struct il_slot *slot);

/*
 * Moves into cache->live what the slot's tally says is live, less the @counted already there.
 * Under the cache's lock, unless the cache is counted and the slot is the caller's.
 */
void il_slot_settle(struct il_cache *cache, struct il_slot *slot, ptrdiff_t counted);

/* Puts both magazines in the depot. Under the cache's lock, while the owner is not using them. */
void il_slot_hand_in(struct il_cache *cache, struct il_slot *slot);

#endif
