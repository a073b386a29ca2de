// SPDX-License-Identifier: MIT
/* Finding the free pages inside slabs and releasing them, and retiring empty slabs. */
#include "sweep.h"

#include "charge.h"

/* Is grain number @grain of the slab resident, and is every cell that reaches into it free? */
static bool sweep_can_release(const struct il_cache *cache, const struct il_slab *slab,
			      size_t grain)
{
	if (!slab->span.resident[grain])
		return false;

	const size_t start = grain * cache->grain;
	const size_t end =
		il_size_min_((start + cache->grain - 1) / cache->stride + 1, cache->slab_cells);

	for (size_t cell = start / cache->stride; cell < end;
	     cell = il_round_up(cell + 1, IL_WORD_BITS)) {
		const unsigned long used =
			~slab->bitmap[cell / IL_WORD_BITS] >> cell % IL_WORD_BITS;

		if (used)
			return cell + (size_t)__builtin_ctzl(used) >= end;
	}
	return true;
}

/*
 * Releases the free pages of @slab, and returns their bytes. It keeps cache->lock during madvise(),
 * or another thread could be given a cell in a page that is about to be zeroed. If the system
 * refuses, the slab goes back on slabs.untrimmed.
 */
static size_t sweep_trim(struct il_cache *cache, struct il_slab *slab)
{
	const size_t grains = cache->slab_bytes / cache->grain;
	size_t released = 0;

	il_assert_locked(&cache->lock);
	il_list_del(&slab->trim_link);
	for (size_t first = 0, end = 0; first < grains; first = ++end) {
		while (end < grains && sweep_can_release(cache, slab, end))
			end++;

		const size_t bytes = (end - first) * cache->grain;

		if (!bytes)
			continue;

		/*
		 * Releasing a page wipes its poison, and debug.c excuses that only if slab->trims
		 * has changed. Count first, in case a fork() comes between the two.
		 */
		il_write(slab->trims, slab->trims + 1);
		if (!il_mapping_release(slab->span.base + first * cache->grain, bytes)) {
			il_list_add_tail(&slab->trim_link, &cache->slabs.untrimmed);
			break;
		}
		il_park("trimmed");
		for (size_t i = first; i < end; i++)
			slab->span.resident[i] = false;
		slab->resident_prefix = 0;
		released += bytes;
	}
	slab->resident_bytes -= released;
	cache->slabs.bytes -= released;
	il_budget_refund(cache->budget, released);
	il_slab_set_free_cells(cache, slab, slab->free_cells);
	return released;
}

/* slab->walkers keeps a slab from being retired, so the walk can go on from it after unlocking. */
void il_slabs_for_each(struct il_cache *cache, void (*visit)(struct il_slab *slab, void *arg),
		       void *arg)
{
	struct il_slab *slab;

	il_assert_locked(&cache->lock);
	cache->slabs.walkers++;
	il_hlist_for_each_entry(slab, &cache->slabs.all, link) {
		visit(slab, arg);
		slab->walkers++;
		il_unlock(&cache->lock);
		il_park("slab-walk");
		il_lock(&cache->lock);
		slab->walkers--;
	}
	cache->slabs.walkers--;
}

static void sweep_slab(struct il_slab *slab, void *arg)
{
	struct il_cache *const cache = slab->cache;
	struct il_yield *const yield = arg;

	if (yield->idle && slab->active)
		slab->active = false;
	else if (slab->bin < IL_EMPTY_BIN && il_list_linked(&slab->trim_link))
		yield->released += sweep_trim(cache, slab);
}

void il_sweep_free_pages(struct il_cache *cache, struct il_yield *yield)
{
	il_slabs_for_each(cache, sweep_slab, yield);
}

/*
 * Trims no more slabs than the cache has, since other threads keep adding to the list. If
 * sweep_trim() puts a slab back on the list, the system has refused, and the sweep stops.
 */
void il_sweep_untrimmed(struct il_cache *cache, struct il_yield *yield)
{
	struct il_list *const list = &cache->slabs.untrimmed;

	il_assert_locked(&cache->lock);
	for (size_t n = cache->slabs.count; n && !il_list_empty(list); n--) {
		struct il_slab *const slab = il_list_first_entry(list, struct il_slab, trim_link);

		yield->released += sweep_trim(cache, slab);
		if (il_list_linked(&slab->trim_link))
			return;
		il_unlock(&cache->lock);
		il_lock(&cache->lock);
	}
}

void il_sweep_empty_slabs(struct il_cache *cache, struct il_yield *yield)
{
	struct il_list *const bin = &cache->slabs.bins[IL_EMPTY_BIN];

	il_assert_locked(&cache->lock);
	for (size_t n = cache->slabs.nr_empty; n && !il_list_empty(bin); n--) {
		struct il_slab *const slab = il_list_first_entry(bin, struct il_slab, bin_link);

		if (slab->walkers || (yield->idle && slab->active))
			il_list_move_tail(&slab->bin_link, bin);
		else
			il_slab_retire(slab, yield);
	}
}

void il_sweep_all_slabs(struct il_cache *cache, struct il_yield *yield)
{
	struct il_slab *slab;

	il_assert_locked(&cache->lock);
	while ((slab = il_hlist_first_entry(&cache->slabs.all, struct il_slab, link)))
		il_slab_retire(slab, yield);
}
