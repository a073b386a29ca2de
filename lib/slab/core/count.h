/* SPDX-License-Identifier: MIT */
/*
 * A cache's live objects, its limit and its peak. Every function needs the cache's lock.
 *
 * The inline path counts nothing. cache->held counts the cells that have left the slabs, and the
 * live objects are those less the cells in the depot and the magazines. A limit bounds held.
 */
#ifndef IL_LIB_SLAB_COUNT_H_
#define IL_LIB_SLAB_COUNT_H_

#include "../os/barrier.h"
#include "magazine.h"

/* Exact unless a call on the cache is in progress. Negative after more frees than allocations. */
ptrdiff_t il_count_live(const struct il_cache *cache);

/* What held may reach without an exact count: an exact peak acts as a second limit. */
static inline ptrdiff_t il_count_ceiling(const struct il_cache *cache)
{
	return cache->exact_peak && cache->peak < cache->limit ? cache->peak : cache->limit;
}

/* How many more cells may leave the slabs ahead of need. */
static inline size_t il_count_headroom(const struct il_cache *cache)
{
	const ptrdiff_t ceiling = il_count_ceiling(cache);

	return cache->held < ceiling ? (size_t)ceiling - (size_t)cache->held : 0;
}

static inline bool il_count_is_over_limit(const struct il_cache *cache)
{
	return cache->held > cache->limit;
}

/* May calls run inline, where nobody counts them? */
static inline bool il_count_allows_inline(const struct il_cache *cache)
{
	return cache->limit == IL_NO_LIMIT || (!cache->closed_calls && !il_barrier_is_off() &&
					       cache->held <= il_count_ceiling(cache));
}

/* Notes the end of a call that took the lock, and opens the caller's magazine if it may. */
static inline void il_count_end_call(struct il_cache *cache, struct il_magazine *magazine)
{
	if (il_count_allows_inline(cache) && magazine)
		il_magazine_open(magazine);
	cache->closed_calls -= cache->closed_calls != 0;
}

ptrdiff_t il_count_exactly(struct il_cache *cache, size_t n);

/*
 * Decides whether @n more objects may be live, of which the caller has @at_hand in its magazine or
 * the depot. Returns -ENOSPC if not, and 0 if it may fetch the rest from the slabs. Otherwise
 * returns how many objects will then be live, and the caller must first use the sealed cells of
 * other magazines.
 */
static inline ptrdiff_t il_count_admit(struct il_cache *cache, size_t n, size_t at_hand)
{
	il_assert_locked(&cache->lock);
	if (il_likely_(cache->held + (ptrdiff_t)il_less(n, at_hand) <= il_count_ceiling(cache)))
		return 0;
	return il_count_exactly(cache, n);
}

/* After an allocation has succeeded. @admitted is what il_count_admit() returned for it. */
static inline void il_count_raise_peak(struct il_cache *cache, ptrdiff_t admitted)
{
	const ptrdiff_t live =
		cache->exact_peak ? admitted : cache->held - (ptrdiff_t)cache->depot.count;

	il_assert_locked(&cache->lock);
	if (live > cache->peak)
		cache->peak = live;
}

/* Before a constructor runs: waits while destructors keep more objects in being than the limit. */
void il_count_await_destructors(struct il_cache *cache);

/* @limit is in the API's form, in which 0 is none. */
void il_count_set_limit(struct il_cache *cache, size_t limit);

#endif
