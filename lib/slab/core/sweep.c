// SPDX-License-Identifier: MIT
/* The slab layer's way back: empty slabs, and the free pages of the others, go to the system. */
#include "slabs.h"

static size_t sweep_resident_bytes(const struct il_slab *slab)
{
	size_t grains = 0;

	for (size_t i = 0; i < IL_SLAB_GRAINS / IL_WORD_BITS; i++)
		grains += (size_t)__builtin_popcountl(slab->resident[i]);
	return grains * slab->cache->grain;
}

/* Is this grain resident, and every cell that reaches into it free? */
static bool sweep_can_release(const struct il_cache *cache, const struct il_slab *slab,
			      size_t grain)
{
	if (!il_bit_test(slab->resident, grain))
		return false;

	const size_t start = grain * cache->grain;
	const size_t end =
		il_size_min_((start + cache->grain - 1) / cache->stride + 1, cache->slab_cells);

	for (size_t cell = start / cache->stride; cell < end; cell++) {
		if (!il_bit_test(slab->bitmap, cell))
			return false;
	}
	return true;
}

/* Under the cache's lock, or a cell could be handed out of a page that is about to go. */
static size_t sweep_trim(struct il_cache *cache, struct il_slab *slab)
{
	const size_t grains = cache->slab_bytes / cache->grain;
	size_t released = 0;

	slab->trimmed = true;
	for (size_t first = 0, end = 0; first < grains; first = ++end) {
		while (end < grains && sweep_can_release(cache, slab, end))
			end++;

		const size_t bytes = (end - first) * cache->grain;

		if (!bytes)
			continue;
		if (!il_pages_release(slab->span.base + first * cache->grain, bytes)) {
			slab->trimmed = false;
			break;
		}
		for (size_t i = first; i < end; i++)
			slab->resident[i / IL_WORD_BITS] &= ~(1UL << i % IL_WORD_BITS);
		slab->resident_prefix = 0;
		il_write(slab->trims, slab->trims + 1);
		released += bytes;
	}
	cache->slabs.bytes -= released;
	return released;
}

static void sweep_disown(struct il_cache *cache, struct il_slab *slab, struct il_list *doomed)
{
	il_list_move(&slab->link, doomed);
	il_list_del(&slab->bin_link);
	cache->slabs.count--;
	cache->slabs.nr_empty -= slab->free_cells == cache->slab_cells;
	cache->slabs.free_cells -= slab->free_cells;
	cache->slabs.bytes -= sweep_resident_bytes(slab);
}

void il_slabs_for_each(struct il_cache *cache, void (*visit)(struct il_slab *slab, void *arg),
		       void *arg)
{
	struct il_slab *slab, *next;

	pthread_mutex_lock(&il_sweep_lock);
	il_cache_lock(cache);
	il_list_for_each_entry_safe(slab, next, &cache->slabs.all, link) {
		visit(slab, arg);

		/* Let other threads in. They may add slabs, but only behind us. */
		il_cache_unlock(cache);
		il_cache_lock(cache);
	}
	il_cache_unlock(cache);
	pthread_mutex_unlock(&il_sweep_lock);
}

struct sweep {
	enum il_sweep what;
	struct il_list doomed;
	size_t released;
};

static void sweep_slab(struct il_slab *slab, void *arg)
{
	struct il_cache *const cache = slab->cache;
	struct sweep *const sweep = arg;

	if (sweep->what == IL_SWEEP_IDLE && slab->active)
		slab->active = false;
	else if (sweep->what == IL_SWEEP_ALL || slab->free_cells == cache->slab_cells)
		sweep_disown(cache, slab, &sweep->doomed);
	else if (slab->free_cells && !slab->trimmed)
		sweep->released += sweep_trim(cache, slab);
}

size_t il_slabs_sweep(struct il_cache *cache, enum il_sweep what)
{
	struct sweep sweep = { .what = what };
	struct il_slab *slab, *next;

	il_slabs_for_each(cache, sweep_slab, &sweep);
	il_list_for_each_entry_safe(slab, next, &sweep.doomed, link)
		sweep.released += il_slab_destroy(slab, sweep_resident_bytes(slab));
	return sweep.released;
}
