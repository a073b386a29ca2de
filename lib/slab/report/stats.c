// SPDX-License-Identifier: MIT
/* il_cache_stats(): a cache's counts, read under its lock. */
#include "../../checker.h"
#include "../core/count.h"
#include "../core/slabs.h"
#include "../debug/modes.h"

/*
 * The empty slabs that a cache has given to the page layer still count as its memory, through
 * cache->share, until they are reused or released.
 */
static void stats_read_memory(struct il_cache *cache, struct il_cache_info *info)
{
	struct il_slabs *const slabs = &cache->slabs;
	const size_t spare_bytes = il_read(cache->share.bytes);
	const size_t spare_slabs = (spare_bytes + cache->slab_bytes - 1) / cache->slab_bytes;

	info->cached = il_less(il_slabs_out(cache), info->live);
	info->bytes = slabs->bytes + spare_bytes;
	slabs->peak_bytes = il_size_max_(slabs->peak_bytes, info->bytes);
	info->peak_bytes = slabs->peak_bytes;
	if (!cache->ctor && !cache->dtor)
		info->fragmented_bytes = il_slabs_fragmented(cache);
	info->slabs = slabs->count + spare_slabs;
	info->empty_slabs = slabs->nr_empty + spare_slabs;
}

void il_cache_stats(struct il_cache *cache, struct il_cache_info *info)
{
	const bool has_slabs = cache->ops != &il_passthrough_ops;

	il_lock(&cache->lock);

	const ptrdiff_t live = il_count_live(cache) - (ptrdiff_t)cache->making;

	*info = (struct il_cache_info){
		.name = cache->name,
		.id = cache->id,
		.size = cache->size,
		.stride = cache->stride,
		.limit = cache->limit == IL_NO_LIMIT ? 0 : (size_t)cache->limit,
		.live = live < 0 ? 0 : (size_t)live,
		.slab_objects = cache->slab_cells,
		.slab_bytes = cache->slab_bytes,
		.limit_failures = il_read(cache->failures[IL_FAILURE_LIMIT]),
		.memory_failures = il_read(cache->failures[IL_FAILURE_MEMORY]),
		.ctor_failures = il_read(cache->failures[IL_FAILURE_CTOR]),
		.injected_failures = il_read(cache->failures[IL_FAILURE_INJECTED]),
	};
	il_checker_mark(info, sizeof(*info), IL_MARK_WRITTEN);
	if (has_slabs)
		stats_read_memory(cache, info);
	info->peak = il_size_max_((size_t)cache->peak, info->live);
	il_unlock(&cache->lock);

	if (!has_slabs) {
		info->bytes = info->live * cache->size;
		info->peak_bytes = info->peak * cache->size;
	}
}
