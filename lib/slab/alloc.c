// SPDX-License-Identifier: MIT
/*
 * The out-of-line half of allocation: what happens when the inline pop in <inlay/slab.h> misses,
 * and the allocating calls that are never inline.
 */
#include "alloc.h"

#include "../bug.h"
#include "debug/checked.h"
#include "debug/faults.h"
#include "debug/sample.h"
#include "reclaim.h"

#include <string.h>

bool il_made_a_cache;

static bool alloc_fail(struct il_cache *cache, enum il_failure cause, int error)
{
	il_add(cache->failures[cause], 1);
	errno = error;
	return false;
}

/* The arguments and the latest result of cache->ops->get(), so that it can be called again. */
struct alloc_attempt {
	struct il_cache *cache;
	size_t n;
	void **objects;
	struct il_request request;
	int err;
};

/* Repeats the attempt. Returns false if the budget refused, so il_reclaim_budget() goes on. */
static bool alloc_try(void *arg)
{
	struct alloc_attempt *const attempt = arg;
	struct il_cache *const cache = attempt->cache;

	attempt->err = cache->ops->get(cache, attempt->n, attempt->objects, attempt->request);
	return attempt->err != IL_OVER_BUDGET;
}

/*
 * After a failed attempt, reclaims memory if that can help, and tries again. If the allocation
 * still fails, counts the failure, sets errno and returns false.
 */
IL_COLD_ static bool alloc_recover(struct alloc_attempt *attempt)
{
	struct il_cache *const cache = attempt->cache;

	if (attempt->err == -ENOMEM) {
		il_reclaim_everything();
		alloc_try(attempt);
	}
	if (attempt->err == IL_OVER_BUDGET)
		il_reclaim_budget(cache->budget, alloc_try, attempt);
	if (!attempt->err)
		return true;

	/* The attempt may have charged the budget for pages that it then left unused. */
	il_budget_note_use(cache);
	if (attempt->err > 0)
		return alloc_fail(cache, IL_FAILURE_CTOR, attempt->err);
	if (attempt->err == -ENOMEM)
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);
	if (attempt->err == IL_OVER_BUDGET)
		il_add(cache->budget->failures, 1);
	return alloc_fail(cache, IL_FAILURE_LIMIT, ENOSPC);
}

static bool alloc_get(struct il_cache *cache, size_t n, void **objects, struct il_request request)
{
	if (il_faults_armed(cache) && il_faults_strike(cache))
		return alloc_fail(cache, IL_FAILURE_INJECTED, ENOMEM);

	const int err = cache->ops->get(cache, n, objects, request);

	if (err && !alloc_recover(&(struct alloc_attempt){ cache, n, objects, request, err }))
		return false;
	il_reclaim_note_use(cache);
	return true;
}

/* Gets all @n objects, or gets none, sets errno and returns false. */
static bool alloc_objects(struct il_cache *cache, size_t n, void **objects,
			  struct il_request request)
{
	const void *const outer = il_caller_enter(request.caller);
	const bool done = alloc_get(cache, n, objects, request);
	const unsigned watch = il_read(cache->watch);

	for (size_t i = 0; done && watch & ~IL_WATCH_STATES && i < n; i++) {
		if (watch & IL_WATCH_SAMPLES)
			objects[i] = il_sample_begin(cache, objects[i], request);
		if (watch & IL_WATCH_LINKS && !cache->ctor)
			il_links_init(cache->links, objects[i]);
	}
	il_caller_leave(outer);
	return done;
}

/* The general path for one object. Not inlined, so that alloc_short() needs no stack frame. */
__attribute__((__noinline__)) static void *alloc_long(struct il_cache *cache,
						      struct il_request request)
{
	void *object;

	return alloc_objects(cache, 1, &object, request) ? object : NULL;
}

/*
 * The fast path of a watched cache, whose inline calls always miss. Pops from the magazine without
 * a lock, as the inline path would, and does the extra work that @watch names.
 *
 * Returns NULL, with nothing changed, if alloc_long() is needed: the pop missed, a sample is due,
 * or the links are not listed in cache->link_words.
 */
static IL_INLINE_ void *alloc_short(const struct il_cache *cache, struct il_cache_thread_v2_ *table,
				    unsigned watch)
{
	const bool clear = watch & IL_WATCH_LINKS && !cache->ctor;
	const uint64_t dice = il_sample_roll(table->dice);

	if (il_unlikely_((watch & IL_WATCH_SAMPLES && il_sample_is_due(cache, dice)) ||
			 (clear && !cache->link_words.count)))
		return NULL;

	void *const object = il_cache_slot_pop_(table, il_read(cache->slot));

	if (il_unlikely_(!object))
		return NULL;
	if (watch & IL_WATCH_SAMPLES)
		table->dice = dice;
	if (watch & IL_WATCH_STATES)
		il_checked_open(cache, object);
	if (clear)
		il_link_words_clear(&cache->link_words, object);
	return object;
}

void *il_alloc_object(struct il_cache *cache, struct il_cache_thread_v2_ *table,
		      struct il_request request)
{
	void *const object = alloc_short(cache, table, il_read(cache->watch));

	return object ? object : alloc_long(cache, request);
}

/*
 * Binaries built for release 1.0 call this. It is weak so that the call in il_cache_alloc_miss_()
 * goes through the dynamic linker, and can reach another copy of the library: see il_made_a_cache.
 */
IL_ENTRY __attribute__((__weak__)) void *il_cache_alloc_slow_(struct il_cache *cache)
{
	return il_alloc_for(cache, IL_CALLER);
}

/*
 * Each common value of cache->watch is passed as a constant, so that the compiler makes a copy of
 * alloc_short() without the branches for the other checks.
 */
IL_ENTRY void *il_cache_alloc_miss_(struct il_cache *cache, struct il_cache_thread_v2_ *table)
{
	const unsigned watch = il_read(cache->watch);
	void *object;

	if (il_likely_(watch == IL_WATCH_STATES))
		object = alloc_short(cache, table, IL_WATCH_STATES);
	else if (watch == IL_WATCH_SAMPLES)
		object = alloc_short(cache, table, IL_WATCH_SAMPLES);
	else if (watch == IL_WATCH_LINKS)
		object = alloc_short(cache, table, IL_WATCH_LINKS);
	else
		object = alloc_short(cache, table, watch);
	if (il_likely_(object))
		return object;
	if (il_unlikely_(!il_makes_caches()))
		return il_cache_alloc_slow_(cache);
	return alloc_long(cache, (struct il_request){ IL_CALLER, cache->size });
}

void *il_cache_zalloc(struct il_cache *cache)
{
	if (il_unlikely_(cache->ctor)) {
		il_bug_report_from(IL_CALLER, "zeroing would undo the cache's constructor",
				   __func__, cache, "");
		errno = EINVAL;
		return NULL;
	}

	void *const object = il_alloc_for(cache, IL_CALLER);

	return object ? memset(object, 0, cache->size) : NULL;
}

size_t il_cache_alloc_bulk(struct il_cache *cache, size_t n, void **objects)
{
	/* The address space cannot hold so many, so refuse without trying to fill it. */
	if (n > PTRDIFF_MAX / il_size_max_(cache->stride, sizeof(*objects)))
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);

	const struct il_request request = { IL_CALLER, cache->size };

	return n && alloc_objects(cache, n, objects, request) ? n : 0;
}
