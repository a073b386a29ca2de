// SPDX-License-Identifier: MIT
/*
 * Counting and the limit for the debug and pass-through modes, which handle one object at a time.
 */
#include "uncached.h"

#include "../../checker.h"
#include "../core/count.h"

static void uncached_recycle(const struct il_uncached *mode, struct il_cache *cache, void *object)
{
	if (mode->recycle)
		mode->recycle(cache, object);
}

static int uncached_get_all(const struct il_uncached *mode, struct il_cache *cache, size_t n,
			    void **objects, struct il_request request)
{
	for (size_t done = 0; done < n; done++) {
		const int err = mode->get(cache, &objects[done], request);

		if (err) {
			while (done--) {
				if (mode->put(cache, objects[done]))
					uncached_recycle(mode, cache, objects[done]);
			}
			return err;
		}
	}
	il_checker_mark(objects, n * sizeof(*objects), IL_MARK_WRITTEN);
	return 0;
}

int il_uncached_get(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		    void **objects, struct il_request request)
{
	int err = -ENOSPC;

	il_lock(&cache->lock);
	if (il_count_admit(cache, n, 0) != IL_REFUSED) {
		il_count_begin_making(cache, n, n);
		il_unlock(&cache->lock);
		err = uncached_get_all(mode, cache, n, objects, request);
		il_lock(&cache->lock);
		il_count_end_making(cache, n, err ? n : 0);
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
		uncached_recycle(mode, cache, objects[i]);
	}
}
