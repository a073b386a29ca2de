// SPDX-License-Identifier: MIT
/* The calls that allocate and free, for all that the inline path does not handle. */
#include "alloc.h"

#include "../bug.h"
#include "debug/faults.h"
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

/* Gets all @n objects, or returns false with errno and gets none. */
static bool alloc_objects(struct il_cache *cache, size_t n, void **objects,
			  struct il_request request)
{
	const void *const outer = il_caller_enter(request.caller);
	const bool done = alloc_get(cache, n, objects, request);

	il_caller_leave(outer);
	return done;
}

/* None of @objects is NULL. */
static void alloc_free_objects(struct il_cache *cache, size_t n, void *const *objects,
			       const void *caller)
{
	const void *const outer = il_caller_enter(caller);
	const int saved_errno = errno;

	cache->ops->put(cache, n, objects, caller);
	il_reclaim_note_use(cache);
	errno = saved_errno;
	il_caller_leave(outer);
}

void *il_alloc_object(struct il_cache *cache, struct il_request request)
{
	void *object;

	return alloc_objects(cache, 1, &object, request) ? object : NULL;
}

void il_free_object(struct il_cache *cache, void *object, const void *caller)
{
	alloc_free_objects(cache, 1, &object, caller);
}

void *il_cache_alloc_slow_(struct il_cache *cache)
{
	return il_alloc_object(cache, (struct il_request){ IL_CALLER, cache->size });
}

void il_cache_free_slow_(struct il_cache *cache, void *object)
{
	il_free_object(cache, object, IL_CALLER);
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

/* Frees a run at a time. A repeat starts a run of its own, since the first of each is checked. */
void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects)
{
	for (size_t first = 0, end = 1; first < n; first = end++) {
		if (!objects[first])
			continue;
		while (end < n && objects[end] && objects[end] != objects[end - 1])
			end++;
		alloc_free_objects(cache, end - first, objects + first, IL_CALLER);
	}
}
