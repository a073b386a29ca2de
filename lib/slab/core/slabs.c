// SPDX-License-Identifier: MIT
#include "slabs.h"

#include "../../checker.h"
#include "../debug/guard.h"
#include "../debug/misuse.h"

#include <stdlib.h>
#include <string.h>

/* An object of which a slab would hold only one gets a mapping of its own instead. */
static bool slabs_are_huge(const struct il_cache *cache)
{
	return cache->stride > IL_SPAN_MAX / 2;
}

void il_slabs_plan(struct il_cache *cache)
{
	const size_t stride = cache->stride;
	const size_t page = il_page_size();
	size_t bytes = il_size_max_(IL_UNIT, page);

	cache->grain = page;
	if (slabs_are_huge(cache)) {
		bytes = il_round_up(stride, bytes);
		cache->grain = il_round_up(stride, page);
	} else {
		/* Of what is left over at the end, only the part in the last cell's page costs. */
		while (bytes < IL_SPAN_MAX &&
		       (bytes / stride < 8 || bytes % stride % page > bytes / 256))
			bytes *= 2;
	}
	cache->slab_bytes = bytes;
	cache->slab_cells = bytes / stride;
	while ((cache->slab_cells - 1) >> cache->bin_shift >= IL_PARTIAL_BINS)
		cache->bin_shift++;

	/* Newton's iteration doubles the number of correct bits each time. */
	cache->stride_shift = (unsigned)__builtin_ctzl(stride);
	const uintptr_t odd = stride >> cache->stride_shift;

	cache->stride_inverse = odd;
	while (cache->stride_inverse * odd != 1)
		cache->stride_inverse *= 2 - cache->stride_inverse * odd;
}

static struct il_slab *slab_create(struct il_cache *cache)
{
	const size_t cells = cache->slab_cells;
	const size_t words = (cells + IL_WORD_BITS - 1) / IL_WORD_BITS;
	const size_t bytes = sizeof(struct il_slab) + words * sizeof(unsigned long);
	struct il_slab *slab = calloc(1, bytes + cells * cache->side_bytes);

	if (!slab)
		return NULL;
	slab->cache = cache;
	slab->side = (char *)&slab->bitmap[words];
	slab->free_cells = (uint32_t)cells;
	memset(slab->bitmap, 0xff, words * sizeof(unsigned long));
	slab->bitmap[words - 1] >>= words * IL_WORD_BITS - cells;

	if (slabs_are_huge(cache) ? il_pages_map(&slab->span, cache->slab_bytes, cache->align) :
				    il_pages_carve(&slab->span, cache->slab_bytes))
		goto fail;
	if (il_map_insert(&slab->span, slab)) {
		il_pages_put(&slab->span, 0);
		goto fail;
	}
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_NO_ACCESS);
	return slab;
fail:
	free(slab);
	return NULL;
}

size_t il_slab_destroy(struct il_slab *slab, size_t resident)
{
	/* ASan's poison would outlive the mapping. */
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_DEFINED);
	il_map_erase(&slab->span);

	const size_t released = il_pages_put(&slab->span, resident);

	free(slab);
	return released;
}

static struct il_list *slab_bin(struct il_cache *cache, size_t free_cells)
{
	if (!free_cells)
		return NULL;
	if (free_cells == cache->slab_cells)
		return &cache->slabs.bins[IL_EMPTY_BIN];
	return &cache->slabs.bins[free_cells >> cache->bin_shift];
}

static void slab_set_free_cells(struct il_cache *cache, struct il_slab *slab, size_t free_cells)
{
	struct il_list *const bin = slab_bin(cache, free_cells);

	if (bin != slab_bin(cache, slab->free_cells)) {
		cache->slabs.nr_empty += free_cells == cache->slab_cells;
		cache->slabs.nr_empty -= slab->free_cells == cache->slab_cells;
		il_list_del(&slab->bin_link);
		if (bin)
			il_list_add(&slab->bin_link, bin);
	}
	cache->slabs.free_cells += free_cells - slab->free_cells;
	slab->free_cells = (uint32_t)free_cells;
}

static void slabs_adopt(struct il_cache *cache, struct il_slab *slab)
{
	il_list_add(&slab->link, &cache->slabs.all);
	il_list_add(&slab->bin_link, &cache->slabs.bins[IL_EMPTY_BIN]);
	cache->slabs.count++;
	cache->slabs.nr_empty++;
	cache->slabs.free_cells += cache->slab_cells;
}

/* Cells leave lowest first, so all that lies below the last one to leave is in use. */
static void slab_mark_resident(struct il_cache *cache, struct il_slab *slab, size_t end)
{
	if (slab->resident_prefix >= end)
		return;
	for (size_t i = slab->resident_prefix / cache->grain; slab->resident_prefix < end; i++) {
		if (!il_bit_test(slab->resident, i))
			cache->slabs.bytes += cache->grain;
		slab->resident[i / IL_WORD_BITS] |= 1UL << i % IL_WORD_BITS;
		slab->resident_prefix += cache->grain;
	}
	cache->slabs.peak_bytes = il_size_max_(cache->slabs.peak_bytes, cache->slabs.bytes);
}

/* Takes the @n lowest free cells, of which there are enough, and stores the lowest last. */
static void slab_take(struct il_cache *cache, struct il_slab *slab, size_t n, void **cells)
{
	const size_t stride = cache->stride;
	size_t at = slab->first_word;

	for (size_t left = n;; at++) {
		char *const base = slab->span.base + at * IL_WORD_BITS * stride;
		unsigned long word = slab->bitmap[at];

		/* A whole word needs no search, whose steps would wait for each other. */
		if (!~word && left >= IL_WORD_BITS) {
			left -= IL_WORD_BITS;
			for (size_t i = 0; i < IL_WORD_BITS; i++)
				cells[left + i] = base + (IL_WORD_BITS - 1 - i) * stride;
			word = 0;
		}
		for (; word && left; word &= word - 1)
			cells[--left] = base + (size_t)__builtin_ctzl(word) * stride;
		slab->bitmap[at] = word;
		if (!left)
			break;
	}
	il_park("slab-take");
	slab->first_word = (uint32_t)at;
	slab->active = true;
	slab_mark_resident(cache, slab, (size_t)((char *)cells[0] - slab->span.base) + stride);
	slab_set_free_cells(cache, slab, slab->free_cells - n);
}

/* Drawing on the fullest slabs leaves the others a chance to empty. */
static struct il_slab *slabs_fullest(struct il_cache *cache)
{
	struct il_list *bin = cache->slabs.bins;

	while (il_list_empty(bin))
		bin++;
	return il_list_first_entry(bin, struct il_slab, bin_link);
}

/* Returns how many it took: 0 only without memory. */
static size_t slabs_take(struct il_cache *cache, size_t n, void **cells)
{
	il_cache_lock(cache);
	if (!cache->slabs.free_cells) {
		il_cache_unlock(cache);

		struct il_slab *const fresh = slab_create(cache);

		il_cache_lock(cache);
		if (fresh)
			slabs_adopt(cache, fresh);
	}
	n = il_size_min_(n, cache->slabs.free_cells);
	for (size_t left = n; left;) {
		struct il_slab *const slab = slabs_fullest(cache);
		const size_t some = il_size_min_(left, slab->free_cells);

		left -= some;
		slab_take(cache, slab, some, cells + left);
	}
	il_cache_unlock(cache);
	return n;
}

/* How many of the @most cells follow each other in memory, from the first. */
static size_t slab_count_run(size_t stride, size_t most, void *const *cells)
{
	uintptr_t next = (uintptr_t)cells[0] + stride;
	size_t run = 1;

	for (; run < most && (uintptr_t)cells[run] == next; run++)
		next += stride;
	return run;
}

/*
 * Frees cells for as long as they are cells of @slab that are in use. Returns how many. Objects
 * often die in the order of their birth, so it takes a run of neighbours in one step.
 */
static size_t slab_give(struct il_cache *cache, struct il_slab *slab, size_t n, void *const *cells)
{
	const uintptr_t base = (uintptr_t)slab->span.base;
	size_t first = slab->first_word;
	size_t i = 0;

	while (i < n) {
		const size_t index = il_cell_index(cache, (uintptr_t)cells[i] - base);

		if (index >= cache->slab_cells || il_bit_test(slab->bitmap, index))
			break;

		unsigned long *const word = &slab->bitmap[index / IL_WORD_BITS];
		const size_t bit = index % IL_WORD_BITS;

		/* A run stops before the first cell that is free already, or is not there. */
		const size_t in_use = (size_t)__builtin_ctzl(*word >> bit >> 1 |
							     1UL << (IL_WORD_BITS - 1 - bit)) +
				      1;
		const size_t run = slab_count_run(
			cache->stride,
			il_size_min_(il_size_min_(n - i, in_use), cache->slab_cells - index),
			cells + i);

		*word |= ~0UL >> (IL_WORD_BITS - run) << bit;
		first = il_size_min_(first, index / IL_WORD_BITS);
		i += run;
	}
	slab->first_word = (uint32_t)first;
	slab->trimmed = false;
	slab_set_free_cells(cache, slab, slab->free_cells + i);
	return i;
}

static void slabs_give(struct il_cache *cache, size_t n, void *const *cells, bool idle)
{
	il_cache_lock(cache);
	for (size_t i = 0; i < n;) {
		struct il_slab *const slab = il_map_find(cells[i]);
		size_t given = 0;

		if (slab && slab->cache == cache) {
			given = slab_give(cache, slab, n - i, cells + i);
			slab->active |= !idle;
		}
		i += given;
		if (il_unlikely_(!given)) {
			/* That free should not have been counted. */
			il_add(cache->live, 1);
			il_cache_unlock(cache);
			il_misuse_free(cache, (char *)cells[i++] + cache->margin);
			il_cache_lock(cache);
		}
	}
	il_cache_unlock(cache);
}

int il_slabs_get(struct il_cache *cache, size_t *n, void **cells)
{
	const size_t taken = slabs_take(cache, *n, cells);
	size_t raw = cache->ctor ? taken : 0;
	int err = taken ? 0 : -ENOMEM;

	while (raw && !(err = il_guard_construct(cache, cells[raw - 1])))
		raw--;
	*n = taken - raw;
	if (raw) {
		slabs_give(cache, raw, cells, false);
		memmove(cells, cells + raw, *n * sizeof(*cells));
	}
	return *n ? 0 : err;
}

void il_slabs_put(struct il_cache *cache, size_t n, void *const *cells, bool idle)
{
	for (size_t i = 0; cache->dtor && i < n; i++)
		il_guard_destruct(cache, cells[i]);
	slabs_give(cache, n, cells, idle);
}
