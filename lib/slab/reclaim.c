// SPDX-License-Identifier: MIT
#include "reclaim.h"

#include "core/slabs.h"
#include "core/thread.h"
#include "debug/debug.h"

static size_t reclaim_all(struct il_cache *cache)
{
	il_debug_drain(cache, false, "il_cache_shrink");
	il_threads_recall(cache);
	il_depot_drain(cache, IL_DRAIN_ALL);
	return il_slabs_sweep(cache, IL_SWEEP_FREE);
}

size_t il_cache_shrink(struct il_cache *cache)
{
	const size_t released = il_pages_retry();

	return released + reclaim_all(cache);
}

/* Recalled magazines spend an interval in the depot, where a thread that needs them finds them. */
static int reclaim_idle(struct il_cache *cache, void *total)
{
	size_t *const released = total;

	il_debug_drain(cache, true, "il_cache_reap_all");
	il_depot_drain(cache, IL_DRAIN_IDLE);
	il_threads_recall(cache);
	il_depot_start_interval(cache);
	*released += il_slabs_sweep(cache, IL_SWEEP_IDLE);
	return 0;
}

size_t il_cache_reap_all(void)
{
	size_t released = il_pages_retry();

	il_cache_for_each(reclaim_idle, &released);
	return released;
}

static int reclaim_without_callback(struct il_cache *cache, void *unused)
{
	(void)unused;
	if (cache->dtor)
		il_slabs_sweep(cache, IL_SWEEP_FREE);
	else
		reclaim_all(cache);
	return 0;
}

void il_reclaim_urgently(void)
{
	il_pages_retry();
	il_cache_for_each(reclaim_without_callback, NULL);
}
