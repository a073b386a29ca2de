// SPDX-License-Identifier: MIT
/* The calls that allocate, for all that the inline path does not handle. */
#include "alloc.h"

#include "../bug.h"
#include "debug/checked.h"
#include "debug/faults.h"
#include "debug/sample.h"
#include "reclaim.h"

#include <string.h>

static bool alloc_fail(struct il_cache *cache, enum il_failure cause, int error)
{
	il_add(cache->failures[cause], 1);
	errno = error;
	return false;
}

struct alloc_attempt {
	struct il_cache *cache;
	size_t n;
	void **objects;
	struct il_request request;
	int err;
};

/* True unless the budget has refused. */
static bool alloc_try(void *arg)
{
	struct alloc_attempt *const attempt = arg;
	struct il_cache *const cache = attempt->cache;

	attempt->err = cache->ops->get(cache, attempt->n, attempt->objects, attempt->request);
	return attempt->err != IL_OVER_BUDGET;
}

/* Reclaims what may help an attempt that has failed, and tries again. */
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

	/* A failed attempt may have paid for pages, and left them free. */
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

/* Returns the object, or the guest that takes its place. */
__attribute__((__noinline__)) static void *alloc_finish(struct il_cache *cache, void *object,
							bool sample, struct il_request request)
{
	if (sample)
		object = il_sample_begin(cache, object, request);
	if (cache->links && !cache->ctor)
		il_links_init(cache->links, object);
	return object;
}

/* Gets all @n objects, or returns false with errno and gets none. */
static bool alloc_objects(struct il_cache *cache, size_t n, void **objects,
			  struct il_request request)
{
	const void *const outer = il_caller_enter(request.caller);
	const bool done = alloc_get(cache, n, objects, request);
	const unsigned watch = il_read(cache->watch);

	for (size_t i = 0; done && watch & ~IL_WATCH_STATES && i < n; i++)
		objects[i] =
			alloc_finish(cache, objects[i],
				     watch & IL_WATCH_SAMPLES && il_sample_roll(cache), request);
	il_caller_leave(outer);
	return done;
}

/* Apart, so that the callers' short way needs no frame. */
__attribute__((__noinline__)) static void *alloc_long(struct il_cache *cache,
						      struct il_request request)
{
	void *object;

	return alloc_objects(cache, 1, &object, request) ? object : NULL;
}

/* A watched cache comes here at every call, and still uses its magazine as the inline path does. */
static IL_INLINE_ void *alloc_one(struct il_cache *cache, struct il_request request)
{
	void *const object = il_cache_slot_pop_(il_read(cache->slot));
	const unsigned watch = il_read(cache->watch);

	if (il_unlikely_(!object))
		return alloc_long(cache, request);
	if (watch & IL_WATCH_STATES)
		il_checked_open(cache, object);
	if (watch & IL_WATCH_SAMPLES && il_unlikely_(il_sample_roll(cache)))
		return alloc_finish(cache, object, true, request);
	if (watch & IL_WATCH_LINKS && !cache->ctor)
		return il_links_clear(cache->links, object);
	return object;
}

void *il_alloc_object(struct il_cache *cache, struct il_request request)
{
	return alloc_one(cache, request);
}

void *il_cache_alloc_slow_(struct il_cache *cache)
{
	return alloc_one(cache, (struct il_request){ IL_CALLER, cache->size });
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
	/* More than the address space holds: refuse before trying to fill it. */
	if (n > PTRDIFF_MAX / il_size_max_(cache->stride, sizeof(*objects)))
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);

	const struct il_request request = { IL_CALLER, cache->size };

	return n && alloc_objects(cache, n, objects, request) ? n : 0;
}
