// SPDX-License-Identifier: MIT
#include "../core/registry.h"
#include "../core/thread.h"

/* A count taken while threads move can be out by what they had in hand. */
static size_t stats_live(const struct il_cache *cache, size_t out)
{
	const ptrdiff_t live = cache->counted ? il_read(cache->live) : il_threads_count_live(cache);

	return il_size_min_(live < 0 ? 0 : (size_t)live, out);
}

void il_cache_stats(struct il_cache *cache, struct il_cache_info *info)
{
	const struct il_slabs *const slabs = &cache->slabs;
	const ptrdiff_t limit = il_read(cache->limit);

	*info = (struct il_cache_info){
		.name = cache->name,
		.id = cache->id,
		.size = cache->size,
		.stride = cache->stride,
		.limit = limit == PTRDIFF_MAX ? 0 : (size_t)limit,
		.slab_objects = cache->slab_cells,
		.slab_bytes = cache->slab_bytes,
		.limit_failures = il_read(cache->failures[IL_FAILURE_LIMIT]),
		.memory_failures = il_read(cache->failures[IL_FAILURE_MEMORY]),
		.ctor_failures = il_read(cache->failures[IL_FAILURE_CTOR]),
		.injected_failures = il_read(cache->failures[IL_FAILURE_INJECTED]),
	};

	il_threads_settle_stragglers(cache);
	il_registry_lock();
	il_cache_lock(cache);

	const size_t out = slabs->count * cache->slab_cells - slabs->free_cells;

	info->live = stats_live(cache, cache->mode == IL_MODE_PASSTHROUGH ? SIZE_MAX : out);
	info->cached = out - il_size_min_(info->live, out);
	info->peak = il_size_max_((size_t)il_read(cache->peak), info->live);
	info->bytes = slabs->bytes;
	info->peak_bytes = slabs->peak_bytes;
	info->slabs = slabs->count;
	info->empty_slabs = slabs->nr_empty;
	il_cache_unlock(cache);
	il_registry_unlock();

	if (cache->mode == IL_MODE_PASSTHROUGH) {
		info->bytes = info->live * cache->size;
		info->peak_bytes = info->peak * cache->size;
	}
}
