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

/* After a limit was lowered, or an allocation failed. Frees then skip the caching layers. */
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

/* Notes the end of a call that took the lock, and opens the caller's magazine if it may. */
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
	IL_ADMITTED_TO_STEAL, /* it must use the sealed cells of other magazines before new ones */
};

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
 * Brackets the part of an allocation of @n objects that drops the lock, to come by @missing more
 * cells. They are held from the start, so that the limit holds meanwhile. At the end, @missing is
 * how many the caller still lacks.
 */
void il_count_begin_making(struct il_cache *cache, size_t n, size_t missing);
void il_count_end_making(struct il_cache *cache, size_t n, size_t missing);

/*
 * After an allocation. If held is above an exact peak, every magazine is closed, and so the count
 * of live objects is exact too.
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

/* Takes @n cells off cache->destructing. */
void il_count_end_destructing(struct il_cache *cache, size_t n);

/* Before a constructor runs: waits while destructors keep more objects in being than the limit. */
void il_count_await_destructors(struct il_cache *cache);

/* @limit is in the API's form, in which 0 is none. */
void il_count_set_limit(struct il_cache *cache, size_t limit);

#endif
