// SPDX-License-Identifier: MIT
/* The calls that allocate and free, for all that the inline path does not handle. */
#include "debug/faults.h"
#include "reclaim.h"

#include <string.h>

static bool alloc_fail(struct il_cache *cache, enum il_failure cause, int error)
{
	il_add(cache->failures[cause], 1);
	errno = error;
	return false;
}

/* All @n or, with errno, none. @caller is where the stack of a tracked object starts. */
static bool alloc_objects(struct il_cache *cache, size_t n, void **objects, const void *caller)
{
	if (il_faults_armed(cache) && il_faults_strike(cache))
		return alloc_fail(cache, IL_FAILURE_INJECTED, ENOMEM);

	int err = cache->ops->get(cache, n, objects, caller);

	if (err == -ENOMEM) {
		il_reclaim_everything();
		err = cache->ops->get(cache, n, objects, caller);
	}
	if (err > 0)
		return alloc_fail(cache, IL_FAILURE_CTOR, err);
	if (err)
		return alloc_fail(cache, err == -ENOSPC ? IL_FAILURE_LIMIT : IL_FAILURE_MEMORY,
				  -err);
	il_reclaim_note_use();
	return true;
}

/* None of @objects is NULL. */
static void alloc_free_objects(struct il_cache *cache, size_t n, void *const *objects,
			       const void *caller)
{
	const int saved_errno = errno;

	cache->ops->put(cache, n, objects, caller);
	il_reclaim_note_use();
	errno = saved_errno;
}

void *il_cache_alloc_slow_(struct il_cache *cache)
{
	void *object;

	return alloc_objects(cache, 1, &object, __builtin_return_address(0)) ? object : NULL;
}

void il_cache_free_slow_(struct il_cache *cache, void *object)
{
	alloc_free_objects(cache, 1, &object, __builtin_return_address(0));
}

void *il_cache_zalloc(struct il_cache *cache)
{
	if (IL_BUG_ON_(cache->ctor != NULL, "zeroing would undo the cache's constructor", cache)) {
		errno = EINVAL;
		return NULL;
	}

	void *object = NULL;

	/* Not by way of the inline path, or every tracked stack would start here. */
	if (!(cache->checks & IL_CACHE_TRACK))
		object = il_cache_pop_(cache);
	else if (!alloc_objects(cache, 1, &object, __builtin_return_address(0)))
		return NULL;
	return object ? memset(object, 0, cache->size) : NULL;
}

size_t il_cache_alloc_bulk(struct il_cache *cache, size_t n, void **objects)
{
	/* More than the address space holds: refuse before trying to fill it. */
	if (n > PTRDIFF_MAX / il_size_max_(cache->stride, sizeof(*objects)))
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);
	return n && alloc_objects(cache, n, objects, __builtin_return_address(0)) ? n : 0;
}

void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects)
{
	for (size_t first = 0, end = 0; first < n; first = ++end) {
		while (end < n && objects[end])
			end++;
		if (end > first)
			alloc_free_objects(cache, end - first, objects + first,
					   __builtin_return_address(0));
	}
}
