// SPDX-License-Identifier: MIT
/*
 * Choosing the size of a cache's slabs, making one, filing it in the right bin, and retiring it.
 * take.c and give.c move cells out of slabs and back in.
 */
#include "slabs.h"

#include "../../checker.h"
#include "../os/meta.h"
#include "charge.h"

#include <stdlib.h>
#include <string.h>

void il_slabs_plan(struct il_cache *cache)
{
	const size_t stride = cache->stride;
	const size_t page = il_page_size();
	size_t bytes = il_size_max_(IL_UNIT, page);

	cache->grain = page;
	if (il_slabs_are_huge(cache)) {
		bytes = il_round_up(stride, bytes);
		cache->grain = il_round_up(stride, page);
	} else {
		/*
		 * Grow the slab until it has 8 cells and wastes at most 1/256. Of the bytes after
		 * the last cell, only those in that cell's page count as waste, since the others
		 * never become resident.
		 */
		while (bytes < IL_SPAN_MAX &&
		       (bytes / stride < 8 || bytes % stride % page > bytes / 256))
			bytes *= 2;
	}
	cache->slab_bytes = bytes;
	cache->slab_cells = bytes / stride;
	while ((cache->slab_cells - 1) >> cache->bin_shift >= IL_PARTIAL_BINS)
		cache->bin_shift++;

	const unsigned shift = (unsigned)__builtin_ctzl(stride);
	const uintptr_t odd = stride >> shift;
	uintptr_t inverse = odd;

	/* Invert the odd part modulo 2^N. Each of Newton's steps doubles the correct bits. */
	while (inverse * odd != 1)
		inverse *= 2 - inverse * odd;
	cache->divisor = (struct il_cell_divisor){ inverse, shift };
}

static size_t slabs_bitmap_words(const struct il_cache *cache)
{
	return (cache->slab_cells + IL_WORD_BITS - 1) / IL_WORD_BITS;
}

static size_t slab_count_resident(const struct il_slab *slab)
{
	const size_t flags =
		il_slabs_are_huge(slab->cache) ? 1 : slab->span.bytes / slab->cache->grain;
	size_t resident = 0;

	for (size_t i = 0; i < flags; i++)
		resident += slab->span.resident[i];
	return resident * slab->cache->grain;
}

/*
 * A new slab may have been carved from spare pages, which are resident already. Charges the budget
 * for them, or releases them if it cannot pay. If the system will not take them either, they are
 * charged beyond the bound.
 */
static void slab_pay_for_inherited(struct il_slab *slab)
{
	struct il_cache *const cache = slab->cache;
	const size_t inherited = cache->budget ? slab_count_resident(slab) : 0;

	if (il_budget_charge(cache->budget, inherited))
		return;
	if (il_mapping_release(slab->span.base, slab->span.bytes))
		memset(slab->span.resident, 0, slab->span.bytes / cache->grain);
	else
		il_add(cache->budget->held, inherited);
}

/* The bytes of a struct il_slab with its bitmap. */
static size_t slab_head_bytes(const struct il_cache *cache)
{
	return sizeof(struct il_slab) + slabs_bitmap_words(cache) * sizeof(unsigned long);
}

/* The same with the side bytes. They are written without the lock, so they get lines to themselves. */
static size_t slab_description_bytes(const struct il_cache *cache)
{
	const size_t side = il_round_up(cache->slab_cells * cache->side_bytes, IL_CACHE_LINE);

	return slab_head_bytes(cache) + (side ? IL_CACHE_LINE + side : 0);
}

/* A debug cache's records can be too large for a sheet, and would each need system calls. */
static struct il_slab *slab_alloc_description(const struct il_cache *cache)
{
	const size_t bytes = slab_description_bytes(cache);

	return bytes > IL_META_MAX_SHARED ? calloc(1, bytes) : il_meta_alloc(bytes);
}

static void slab_free_description(struct il_slab *slab)
{
	const size_t bytes = slab_description_bytes(slab->cache);

	free(slab->samples);
	if (bytes > IL_META_MAX_SHARED)
		free(slab);
	else
		il_meta_free(slab);
}

/* Makes a slab of free cells and enters it in the address map. Call it with no lock held. */
static struct il_slab *slab_create(struct il_cache *cache)
{
	const size_t cells = cache->slab_cells;
	const size_t words = slabs_bitmap_words(cache);
	const size_t bytes = slab_head_bytes(cache);
	struct il_slab *const slab = slab_alloc_description(cache);

	if (!slab)
		return NULL;
	slab->cache = cache;
	slab->cells = (uint32_t)cells;
	if (cache->side_bytes)
		slab->side = (char *)slab + bytes + -((uintptr_t)slab + bytes) % IL_CACHE_LINE;
	memset(slab->bitmap, 0xff, words * sizeof(unsigned long));
	slab->bitmap[words - 1] >>= words * IL_WORD_BITS - cells;

	if (il_slabs_are_huge(cache) ?
		    il_pages_map(&slab->span, cache->slab_bytes, cache->align) :
		    il_pages_carve(&slab->span, cache->slab_bytes, &cache->share))
		goto fail;
	slab_pay_for_inherited(slab);
	if (il_map_insert(&slab->span, slab)) {
		il_pages_put(&slab->span, slab_count_resident(slab), &cache->share, false);
		goto fail;
	}
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_NO_ACCESS);
	return slab;
fail:
	slab_free_description(slab);
	return NULL;
}

static uint8_t slab_bin(const struct il_cache *cache, const struct il_slab *slab)
{
	if (!slab->free_cells)
		return IL_NO_BIN;
	if (slab->free_cells == cache->slab_cells)
		return IL_EMPTY_BIN;
	return slab->cold ? IL_COLD_BIN : (uint8_t)(slab->free_cells >> cache->bin_shift);
}

void il_slab_set_free_cells(struct il_cache *cache, struct il_slab *slab, size_t free_cells)
{
	il_assert_locked(&cache->lock);
	cache->slabs.free_cells += free_cells - slab->free_cells;
	slab->free_cells = (uint32_t)free_cells;

	const uint8_t bin = slab_bin(cache, slab);
	const size_t next_bin = ((free_cells >> cache->bin_shift) + 1) << cache->bin_shift;

	if (bin != slab->bin) {
		cache->slabs.nr_empty += bin == IL_EMPTY_BIN;
		cache->slabs.nr_empty -= slab->bin == IL_EMPTY_BIN;
		il_list_del(&slab->bin_link);
		il_park("slab-refile");
		if (bin != IL_NO_BIN)
			il_list_add(&slab->bin_link, &cache->slabs.bins[bin]);
		slab->bin = bin;
	}
	if (bin >= IL_PARTIAL_BINS || !il_list_linked(&slab->trim_link))
		slab->refile_at = slab->free_cells + 1;
	else
		slab->refile_at = (uint32_t)il_size_min_(next_bin, cache->slab_cells);
}

void il_slab_add_resident(struct il_cache *cache, struct il_slab *slab, size_t bytes)
{
	struct il_slabs *const slabs = &cache->slabs;

	slab->resident_bytes += bytes;
	slabs->bytes += bytes;
	slabs->peak_bytes =
		il_size_max_(slabs->peak_bytes, slabs->bytes + il_read(cache->share.bytes));
}

/* Enters @slab, which has @free_cells, in the cache's bins and counts, as if it were new. */
static void slabs_count_in(struct il_cache *cache, struct il_slab *slab, size_t free_cells)
{
	il_list_node_init(&slab->bin_link);
	il_list_node_init(&slab->trim_link);
	il_list_add_tail(&slab->trim_link, &cache->slabs.untrimmed);
	slab->bin = IL_NO_BIN;
	slab->cold = false;
	slab->free_cells = 0;
	slab->first_word = 0;
	slab->resident_prefix = 0;
	slab->resident_bytes = 0;
	cache->slabs.count++;
	il_slab_set_free_cells(cache, slab, free_cells);
	il_slab_add_resident(cache, slab, slab_count_resident(slab));
}

struct il_slab *il_slabs_grow(struct il_cache *cache)
{
	il_unlock(&cache->lock);

	struct il_slab *const slab = slab_create(cache);

	il_lock(&cache->lock);
	if (slab) {
		il_map_hint_set(&cache->home, slab->span.base);
		il_chain_add(&slab->link, &cache->slabs.all);
		slabs_count_in(cache, slab, cache->slab_cells);
	}
	return slab;
}

void il_slab_retire(struct il_slab *slab, struct il_yield *yield)
{
	struct il_cache *const cache = slab->cache;

	il_slab_set_free_cells(cache, slab, 0);
	il_list_del(&slab->trim_link);
	if (cache->slabs.move_target == slab)
		cache->slabs.move_target = NULL;
	il_chain_del(&slab->link);
	cache->slabs.count--;
	cache->slabs.bytes -= slab->resident_bytes;
	il_unlock(&cache->lock);

	/* Clear ASan's poison, which would otherwise hit the next user of these addresses. */
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_DEFINED);
	il_map_erase(&slab->span);
	yield->released += il_pages_put(&slab->span, slab->resident_bytes, &cache->share,
					yield->idle && !slab->active);

	/* A huge slab was unmapped. Other slabs' pages stay charged, as part of cache->share. */
	if (il_slabs_are_huge(cache))
		il_budget_refund(cache->budget, slab->resident_bytes);
	slab_free_description(slab);
	il_lock(&cache->lock);
}

void il_slabs_mend(struct il_cache *cache)
{
	struct il_slabs *const slabs = &cache->slabs;
	struct il_slab *slab;

	il_assert_locked(&cache->lock);
	*slabs = (struct il_slabs){ .all = slabs->all, .peak_bytes = slabs->peak_bytes };
	il_chain_mend(&slabs->all);
	il_hlist_for_each_entry(slab, &slabs->all, link) {
		size_t free_cells = 0;

		for (size_t i = 0; i < slabs_bitmap_words(cache); i++)
			free_cells += (size_t)__builtin_popcountl(slab->bitmap[i]);
		slab->walkers = 0;
		slabs_count_in(cache, slab, free_cells);
	}
}
