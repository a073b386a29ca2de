// SPDX-License-Identifier: MIT
/* The slow parts of counting: the exact count near a limit, and the wait for destructors. */
#include "count.h"

/*
 * How many calls a cache stays closed for after a barrier. A barrier takes about as long as this
 * many calls under the lock, so barriers at most double the cost of those calls.
 */
#define COUNT_CLOSED_CALLS 256U

/* A destructor may want a lock that the caller holds, so the wait for one has to end. */
#define COUNT_DESTRUCTOR_SECONDS 1

ptrdiff_t il_count_live(const struct il_cache *cache)
{
	const struct il_magazine *magazine;
	size_t cached = cache->depot.count;

	il_assert_locked(&cache->lock);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link)
		cached += il_magazine_count(magazine);
	return cache->held - (ptrdiff_t)cached;
}

void il_count_stay_closed(struct il_cache *cache)
{
	il_assert_locked(&cache->lock);
	if (cache->closed_calls < COUNT_CLOSED_CALLS)
		cache->closed_calls = COUNT_CLOSED_CALLS;
}

/*
 * No pop succeeds on a closed magazine, so the number of cells in each can only rise while the
 * others are read. A refusal was therefore right at the moment when they were all closed. A cell
 * that is pushed after its magazine was read counts as live, which is fair: that free has
 * overlapped this call.
 */
enum il_admission il_count_exactly(struct il_cache *cache, size_t n)
{
	il_magazines_close(cache);

	const struct il_sealing found = il_magazines_seal(cache);
	const size_t cached = cache->depot.count + found.sealed + found.stranded;
	const ptrdiff_t live = (ptrdiff_t)(il_less((size_t)cache->held, cached) + n);

	if (found.costly)
		il_count_stay_closed(cache);
	return live <= cache->limit ? IL_ADMITTED_TO_STEAL : IL_REFUSED;
}

void il_count_begin_making(struct il_cache *cache, size_t n, size_t missing)
{
	il_assert_locked(&cache->lock);
	cache->held += (ptrdiff_t)missing;
	cache->making += n;
}

/* il_less(), because if a constructor has forked, the child's repair has zeroed cache->making. */
void il_count_end_making(struct il_cache *cache, size_t n, size_t missing)
{
	il_assert_locked(&cache->lock);
	cache->held -= (ptrdiff_t)missing;
	cache->making = il_less(cache->making, n);
}

void il_count_add_unasked(struct il_cache *cache)
{
	il_assert_locked(&cache->lock);
	cache->held++;
	if (!il_count_allows_inline(cache))
		il_magazines_close(cache);
	il_count_raise_peak(cache);
}

/* il_less(), because if a destructor has forked, the child's repair has zeroed the count. */
void il_count_end_destructing(struct il_cache *cache, size_t n)
{
	il_assert_locked(&cache->lock);
	cache->destructing = il_less(cache->destructing, n);
	pthread_cond_broadcast(&cache->destructed);
}

static bool count_waits_for_destructors(const struct il_cache *cache)
{
	return cache->destructing && cache->held + (ptrdiff_t)cache->destructing > cache->limit;
}

void il_count_await_destructors(struct il_cache *cache)
{
	struct timespec deadline;

	il_assert_locked(&cache->lock);
	if (!count_waits_for_destructors(cache))
		return;
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += COUNT_DESTRUCTOR_SECONDS;
	while (count_waits_for_destructors(cache) &&
	       il_lock_wait(&cache->lock, &cache->destructed, &deadline))
		continue;
}

void il_count_set_limit(struct il_cache *cache, size_t limit)
{
	il_assert_locked(&cache->lock);
	cache->limit = limit && limit < IL_NO_LIMIT ? (ptrdiff_t)limit : IL_NO_LIMIT;
	cache->exact_peak = cache->limit != IL_NO_LIMIT && !cache->rough_peak &&
			    (cache->exact_peak || (!cache->peak && !cache->held));
	if (cache->limit == IL_NO_LIMIT)
		cache->closed_calls = 0;
	if (!il_count_allows_inline(cache))
		il_magazines_close(cache);
}
