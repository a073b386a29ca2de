// SPDX-License-Identifier: MIT
#include "reclaim.h"

#include "debug.h"
#include "slabs.h"
#include "thread.h"

size_t il_cache_shrink(struct il_cache *cache)
{
	il_debug_drain(cache, false, __func__);
	il_threads_recall(cache);
	il_depot_drain(cache, IL_DRAIN_ALL);
	return il_slabs_sweep(cache, IL_SWEEP_FREE);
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
	size_t released = 0;

	il_cache_for_each(reclaim_idle, &released);
	return released;
}

static int reclaim_without_callback(struct il_cache *cache, void *unused)
{
	(void)unused;
	if (cache->dtor)
		il_slabs_sweep(cache, IL_SWEEP_FREE);
	else
		il_cache_shrink(cache);
	return 0;
}

void il_reclaim_urgently(void)
{
	il_cache_for_each(reclaim_without_callback, NULL);
}
