// SPDX-License-Identifier: MIT
#include "uncached.h"

#include "../core/count.h"

static void uncached_count_out(struct il_cache *cache, size_t n)
{
	il_lock(&cache->lock);
	cache->held -= (ptrdiff_t)n;
	il_unlock(&cache->lock);
}

int il_uncached_get(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		    void **objects, const void *caller)
{
	il_lock(&cache->lock);

	const ptrdiff_t admitted = il_count_admit(cache, n, 0);

	if (admitted >= 0)
		cache->held += (ptrdiff_t)n;

	const ptrdiff_t live = cache->held;

	il_unlock(&cache->lock);
	if (admitted < 0)
		return (int)admitted;
	for (size_t done = 0; done < n; done++) {
		const int err = mode->get(cache, &objects[done], caller);

		if (err) {
			while (done)
				mode->put(cache, objects[--done], caller);
			uncached_count_out(cache, n);
			return err;
		}
	}
	il_lock(&cache->lock);
	il_count_raise_peak(cache, live);
	il_unlock(&cache->lock);
	return 0;
}

void il_uncached_put(const struct il_uncached *mode, struct il_cache *cache, size_t n,
		     void *const *objects, const void *caller)
{
	for (size_t i = 0; i < n; i++) {
		if (mode->put(cache, objects[i], caller))
			uncached_count_out(cache, 1);
	}
}
