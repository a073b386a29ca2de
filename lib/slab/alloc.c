// SPDX-License-Identifier: MIT
/* The calls that allocate and free, for all that the inline path does not handle. */
#include "alloc.h"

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

bool il_alloc_objects(struct il_cache *cache, size_t n, void **objects, struct il_request request)
{
	if (il_faults_armed(cache) && il_faults_strike(cache))
		return alloc_fail(cache, IL_FAILURE_INJECTED, ENOMEM);

	const int err = cache->ops->get(cache, n, objects, request);

	if (err && !alloc_recover(&(struct alloc_attempt){ cache, n, objects, request, err }))
		return false;
	il_reclaim_note_use(cache);
	return true;
}

void il_free_objects(struct il_cache *cache, size_t n, void *const *objects, const void *caller)
{
	const int saved_errno = errno;

	cache->ops->put(cache, n, objects, caller);
	il_reclaim_note_use(cache);
	errno = saved_errno;
}

static bool alloc_objects(struct il_cache *cache, size_t n, void **objects, const void *caller)
{
	return il_alloc_objects(cache, n, objects, (struct il_request){ caller, cache->size });
}

void *il_cache_alloc_slow_(struct il_cache *cache)
{
	void *object;

	return alloc_objects(cache, 1, &object, __builtin_return_address(0)) ? object : NULL;
}

void il_cache_free_slow_(struct il_cache *cache, void *object)
{
	il_free_objects(cache, 1, &object, __builtin_return_address(0));
}

void *il_cache_zalloc(struct il_cache *cache)
{
	if (IL_BUG_ON_(cache->ctor != NULL, "zeroing would undo the cache's constructor", cache)) {
		errno = EINVAL;
		return NULL;
	}

	/* Not by il_cache_pop_(), or every tracked stack would start here. */
	void *object = il_cache_try_pop(cache);

	if (!object && !alloc_objects(cache, 1, &object, __builtin_return_address(0)))
		return NULL;
	return memset(object, 0, cache->size);
}

size_t il_cache_alloc_bulk(struct il_cache *cache, size_t n, void **objects)
{
	/* More than the address space holds: refuse before trying to fill it. */
	if (n > PTRDIFF_MAX / il_size_max_(cache->stride, sizeof(*objects)))
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);
	return n && alloc_objects(cache, n, objects, __builtin_return_address(0)) ? n : 0;
}

/* Frees a run at a time. A repeat starts a run of its own, since the first of each is checked. */
void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects)
{
	for (size_t first = 0, end = 1; first < n; first = end++) {
		if (!objects[first])
			continue;
		while (end < n && objects[end] && objects[end] != objects[end - 1])
			end++;
		il_free_objects(cache, end - first, objects + first, __builtin_return_address(0));
	}
}
