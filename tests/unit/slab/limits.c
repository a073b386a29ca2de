// SPDX-License-Identifier: MIT
#include "fixture.h"

struct quota {
	struct il_cache *cache;
	size_t limit;
};

static void fill_to_the_limit(void *arg)
{
	const struct quota *quota = arg;
	void **objects = new_array(quota->limit + 1);

	require(!il_cache_alloc_bulk(quota->cache, quota->limit + 1, objects) && errno == ENOSPC);
	take(quota->cache, 40, objects, quota->limit);
	errno = 0;
	require(!il_cache_alloc(quota->cache) && errno == ENOSPC);
	errno = 0;
	require(!il_cache_zalloc(quota->cache) && errno == ENOSPC);
	/* A count that would wrap the sum is refused before the array is touched. */
	require(!il_cache_alloc_bulk(quota->cache, SIZE_MAX, objects + quota->limit));
	require(errno == ENOSPC || errno == ENOMEM);
	give(quota->cache, 40, objects, quota->limit);
	free(objects);
}

Test(slab, limit_is_exact_whatever_a_sleeping_thread_has_cached)
{
	const size_t limits[] = { 1, 2, 7, 8, 9, 256, 1000 };
	struct worker sleeper;

	worker_start(&sleeper);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		struct quota quota = { IL_CACHE(char[40], .limit = limits[i]), limits[i] };

		worker_run(&sleeper, fill_to_the_limit, &quota);
		fill_to_the_limit(&quota);
		worker_run(&sleeper, fill_to_the_limit, &quota);
		cr_assert_eq(il_cache_destroy(quota.cache), 0);
	}
	worker_stop(&sleeper);
}

enum {
	RACERS = 4,
	SHARE = 5
};

/* Each racer stays within its share, so none may be refused, whatever else is being refused. */
static void *use_share(void *cache)
{
	void *objects[RACERS * SHARE + 1];

	for (size_t rounds = scaled(40000); rounds; rounds--) {
		take(cache, 40, objects, SHARE);
		give(cache, 40, objects, SHARE);
		require(!il_cache_alloc_bulk(cache, COUNT_OF(objects), objects));
	}
	return NULL;
}

Test(slab, refused_requests_never_crowd_out_others)
{
	struct quota quota = { .limit = (size_t)RACERS * SHARE };
	pthread_t racers[RACERS];

	quota.cache = IL_CACHE(char[40], .limit = quota.limit);
	for (size_t i = 0; i < RACERS; i++)
		racers[i] = spawn(use_share, quota.cache);
	for (size_t i = 0; i < RACERS; i++)
		join(racers[i]);
	fill_to_the_limit(&quota);
	cr_assert_eq(il_cache_destroy(quota.cache), 0);
}
