/* SPDX-License-Identifier: MIT */
/*
 * Counting a cache's live objects, and keeping its limit and its peak. Every function needs
 * cache->lock.
 *
 * The inline path counts nothing. cache->held counts the cells that have left the slabs. The live
 * objects are those cells less the ones in the depot and the magazines. A limit bounds cache->held.
 */
#ifndef IL_LIB_SLAB_COUNT_H_
#define IL_LIB_SLAB_COUNT_H_

#include "../os/barrier.h"
#include "magazine.h"

/*
 * The number of live objects, which is exact unless a call on the cache is in progress. It is
 * negative after more frees than allocations.
 */
ptrdiff_t il_count_live(const struct il_cache *cache);

/* What cache->held may reach without an exact count. An exact peak acts as a second limit. */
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

/*
 * Are more cells held than the ceiling allows? That happens after a limit was lowered or an
 * allocation failed. Frees then go straight to the slabs.
 */
static inline bool il_count_has_excess(const struct il_cache *cache)
{
	return cache->held - (ptrdiff_t)cache->making > il_count_ceiling(cache);
}

/* May calls run inline, where nobody counts them? */
static inline bool il_count_allows_inline(const struct il_cache *cache)
{
	return !cache->closed_calls &&
	       (cache->limit == IL_NO_LIMIT ||
		(!il_barrier_is_off() && cache->held <= il_count_ceiling(cache)));
}

/*
 * Ends a slow call: opens the caller's @magazine, if there is one and calls may run inline, and
 * counts cache->closed_calls down.
 */
static inline void il_count_end_call(struct il_cache *cache, struct il_magazine *magazine)
{
	if (il_count_allows_inline(cache) && magazine)
		il_magazine_open(magazine);
	cache->closed_calls -= cache->closed_calls != 0;
}

/* After a barrier: keeps the magazines closed for a while, so that barriers stay rare. */
void il_count_stay_closed(struct il_cache *cache);

enum il_admission {
	IL_REFUSED,
	IL_ADMITTED,
	IL_ADMITTED_TO_STEAL, /* but it must take other magazines' sealed cells before new ones */
};

/* The slow half of il_count_admit(). Closes and seals every magazine, to count exactly. */
enum il_admission il_count_exactly(struct il_cache *cache, size_t n);

/* May @n more objects be live, of which the caller has @at_hand in its magazine or the depot? */
static inline enum il_admission il_count_admit(struct il_cache *cache, size_t n, size_t at_hand)
{
	il_assert_locked(&cache->lock);
	if (il_likely_(cache->held + (ptrdiff_t)il_less(n, at_hand) <= il_count_ceiling(cache)))
		return IL_ADMITTED;
	return il_count_exactly(cache, n);
}

/*
 * These two bracket the part of an allocation of @n objects that drops cache->lock to fetch and
 * construct the @missing ones. Those count in cache->held from the start, so that other threads
 * cannot pass the limit meanwhile. For il_count_end_making(), @missing is how many the caller
 * failed to get.
 */
void il_count_begin_making(struct il_cache *cache, size_t n, size_t missing);
void il_count_end_making(struct il_cache *cache, size_t n, size_t missing);

/*
 * Updates cache->peak after an allocation. If cache->held is above an exact peak, every magazine is
 * closed, so il_count_live() is exact here.
 */
static inline void il_count_raise_peak(struct il_cache *cache)
{
	const ptrdiff_t making = (ptrdiff_t)cache->making;
	ptrdiff_t live = cache->held - making - (ptrdiff_t)cache->depot.count;

	il_assert_locked(&cache->lock);
	if (live > cache->peak && cache->exact_peak)
		live = il_count_live(cache) - making;
	if (live > cache->peak)
		cache->peak = live;
}

/* Counts one more live object that cannot be refused, whatever the limit. */
void il_count_add_unasked(struct il_cache *cache);

/* Subtracts @n from cache->destructing, and wakes il_count_await_destructors(). */
void il_count_end_destructing(struct il_cache *cache, size_t n);

/*
 * Call this before a constructor runs. It waits, for a second at most, while cells whose destructor
 * is still running would make more objects exist than the limit allows. Drops cache->lock
 * meanwhile.
 */
void il_count_await_destructors(struct il_cache *cache);

/* @limit is as for il_cache_set_limit(): 0 means none. */
void il_count_set_limit(struct il_cache *cache, size_t limit);

#endif
