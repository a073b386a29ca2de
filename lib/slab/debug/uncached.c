// SPDX-License-Identifier: MIT
/*
 * Counting and the limit for the debug and pass-through modes, which handle one object at a time.
 */
#include "uncached.h"

#include "../../checker.h"
#include "../core/count.h"

/* Undoes get() for @n objects. Returns how many stay live, because put() found them damaged. */
static size_t uncached_undo(const struct il_uncached *mode, struct il_cache *cache, size_t n,
			    void *const *objects)
{
	size_t damaged = 0;

	while (n--) {
		if (mode->put(cache, objects[n]))
			mode->recycle(cache, objects[n]);
		else
			damaged++;
	}
	return damaged;
}

/* Gets all @n objects or returns an error. Sets *@live to how many objects it leaves live. */
static int uncached_get_all(const struct il_uncached *mode, struct il_cache *cache, size_t n,
			    void **objects, struct il_request request, size_t *live)
{
	for (size_t done = 0; done < n; done++) {
		const int err = mode->get(cache, &objects[done], request);

		if (err) {
			*live = uncached_undo(mode, cache, done, objects);
			return err;
		}
	}
	il_checker_mark(objects, n * sizeof(*objects), IL_MARK_WRITTEN);
	*live = n;
	return 0;
}

int il_uncached_get(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		    void **objects, struct il_request request)
{
	int err = -ENOSPC;

	il_lock(&cache->lock);
	if (il_count_admit(cache, n, 0) != IL_REFUSED) {
		size_t live;

		il_count_begin_making(cache, n, n);
		il_unlock(&cache->lock);
		err = uncached_get_all(mode, cache, n, objects, request, &live);
		il_lock(&cache->lock);
		il_count_end_making(cache, n, n - live);
		il_count_raise_peak(cache);
	}
	il_unlock(&cache->lock);
	return err;
}

void il_uncached_put(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		     void *const *objects)
{
	for (size_t i = 0; i < n; i++) {
		if (!mode->put(cache, objects[i]))
			continue;
		il_lock(&cache->lock);
		cache->held--;
		il_unlock(&cache->lock);
		mode->recycle(cache, objects[i]);
	}
}
