/* SPDX-License-Identifier: MIT */
/* Pushing memory down through the layers and back to the system. Call these with no lock held. */
#ifndef IL_LIB_SLAB_RECLAIM_H_
#define IL_LIB_SLAB_RECLAIM_H_

#include "core/charge.h"

/* Whether il_reclaim_everything() could find anything. It spares repeated failures the walk. */
enum il_reclaim_state {
	IL_RECLAIM_WORTHWHILE, /* something may have been freed since the last walk */
	IL_RECLAIM_RUNNING,
	IL_RECLAIM_EXHAUSTED, /* every cache is drained, and every magazine is closed */
};

extern enum il_reclaim_state il_reclaim_state;

/*
 * Notes that @cache may have memory to spare again. Call it after each slow call that has freed an
 * object, or may have opened a magazine for inline frees.
 */
static inline void il_reclaim_note_use(struct il_cache *cache)
{
	il_budget_note_use(cache);
	if (il_unlikely_(il_read(il_reclaim_state) != IL_RECLAIM_WORTHWHILE))
		il_write(il_reclaim_state, IL_RECLAIM_WORTHWHILE);
}

/* il_cache_shrink(), for a public call that returns to @caller. */
size_t il_reclaim_cache(struct il_cache *cache, const void *caller);

/*
 * Drains every cache and releases every spare page, for an allocation that has found no memory.
 * O(1) if no cache has been used since the last call.
 */
void il_reclaim_everything(void);

/*
 * Takes what the members of @budget can spare without running a destructor, one member at a time,
 * until @enough returns true. It visits only the unsettled members.
 */
void il_reclaim_budget(struct il_budget *budget, bool (*enough)(void *arg), void *arg);

/* Gives back all the memory of a dying cache. */
void il_reclaim_dying(struct il_cache *cache);

#endif
