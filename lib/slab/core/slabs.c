// SPDX-License-Identifier: MIT
#include "slabs.h"

#include "../../checker.h"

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
		 * At least 8 cells, and at most 1/256 wasted. Of what is left over at the end, only
		 * the part in the last cell's page is ever resident.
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

	/* Newton's iteration doubles the number of correct bits each time. */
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

/* With no lock held. */
static struct il_slab *slab_create(struct il_cache *cache)
{
	const size_t cells = cache->slab_cells;
	const size_t words = slabs_bitmap_words(cache);
	const size_t bytes = sizeof(struct il_slab) + words * sizeof(unsigned long);
	struct il_slab *const slab = calloc(1, bytes + cells * cache->side_bytes);

	if (!slab)
		return NULL;
	slab->cache = cache;
	slab->side = (char *)&slab->bitmap[words];
	memset(slab->bitmap, 0xff, words * sizeof(unsigned long));
	slab->bitmap[words - 1] >>= words * IL_WORD_BITS - cells;

	if (il_slabs_are_huge(cache) ?
		    il_pages_map(&slab->span, cache->slab_bytes, cache->align) :
		    il_pages_carve(&slab->span, cache->slab_bytes, &cache->share))
		goto fail;
	if (il_map_insert(&slab->span, slab)) {
		il_pages_put(&slab->span, slab_count_resident(slab), &cache->share, false);
		goto fail;
	}
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_NO_ACCESS);
	return slab;
fail:
	free(slab);
	return NULL;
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

	il_assert_locked(&cache->lock);
	if (bin != slab_bin(cache, slab->free_cells)) {
		cache->slabs.nr_empty += free_cells == cache->slab_cells;
		cache->slabs.nr_empty -= slab->free_cells == cache->slab_cells;
		il_list_del(&slab->bin_link);
		il_park("slab-refile");
		if (bin)
			il_list_add(&slab->bin_link, bin);
	}
	cache->slabs.free_cells += free_cells - slab->free_cells;
	slab->free_cells = (uint32_t)free_cells;

	const size_t next_bin = ((free_cells >> cache->bin_shift) + 1) << cache->bin_shift;

	slab->refile_at = free_cells ? (uint32_t)il_size_min_(next_bin, cache->slab_cells) : 1;
}

static void slab_add_resident(struct il_cache *cache, struct il_slab *slab, size_t bytes)
{
	struct il_slabs *const slabs = &cache->slabs;

	slab->resident_bytes += bytes;
	slabs->bytes += bytes;
	slabs->peak_bytes =
		il_size_max_(slabs->peak_bytes, slabs->bytes + il_read(cache->share.bytes));
}

/* Enters a slab, with @free_cells, in the cache's bins and counts. */
static void slabs_count_in(struct il_cache *cache, struct il_slab *slab, size_t free_cells)
{
	il_list_node_init(&slab->bin_link);
	slab->free_cells = 0;
	slab->first_word = 0;
	slab->resident_prefix = 0;
	slab->resident_bytes = 0;
	cache->slabs.count++;
	slab_set_free_cells(cache, slab, free_cells);
	slab_add_resident(cache, slab, slab_count_resident(slab));
}

void il_slab_retire(struct il_slab *slab, struct il_yield *yield)
{
	struct il_cache *const cache = slab->cache;

	slab_set_free_cells(cache, slab, 0);
	il_chain_del(&slab->link);
	cache->slabs.count--;
	cache->slabs.bytes -= slab->resident_bytes;
	il_unlock(&cache->lock);

	/* ASan's poison would outlive the mapping. */
	il_checker_mark(slab->span.base, slab->span.bytes, IL_MARK_DEFINED);
	il_map_erase(&slab->span);
	yield->released += il_pages_put(&slab->span, slab->resident_bytes, &cache->share,
					yield->idle && !slab->active);
	free(slab);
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

/* Cells leave lowest first, so all that lies below the last one to leave is in use. */
static void slab_mark_resident(struct il_cache *cache, struct il_slab *slab, size_t end)
{
	size_t added = 0;

	if (slab->resident_prefix >= end || slab->resident_bytes == cache->slab_bytes)
		return;
	for (size_t i = slab->resident_prefix / cache->grain; slab->resident_prefix < end; i++) {
		added += slab->span.resident[i] ? 0 : cache->grain;
		slab->span.resident[i] = true;
		slab->resident_prefix += cache->grain;
	}
	slab_add_resident(cache, slab, added);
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
#pragma GCC unroll 8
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
	slab->first_word = (uint16_t)at;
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

size_t il_slabs_take(struct il_cache *cache, size_t n, void **cells)
{
	il_assert_locked(&cache->lock);
	n = il_size_min_(n, cache->slabs.free_cells);
	for (size_t left = n; left;) {
		struct il_slab *const slab = slabs_fullest(cache);
		const size_t some = il_size_min_(left, slab->free_cells);

		left -= some;
		slab_take(cache, slab, some, cells + left);
	}
	return n;
}

/* Drops the lock meanwhile. True if there are free cells now, whoever provided them. */
static bool slabs_grow(struct il_cache *cache)
{
	il_unlock(&cache->lock);

	struct il_slab *const slab = slab_create(cache);

	il_lock(&cache->lock);
	if (slab) {
		il_chain_add(&slab->link, &cache->slabs.all);
		slabs_count_in(cache, slab, cache->slab_cells);
	}
	return cache->slabs.free_cells;
}

static void slabs_reverse(void **cells, size_t n)
{
	for (size_t low = 0, high = n - 1; low < high; low++, high--) {
		void *const cell = cells[low];

		cells[low] = cells[high];
		cells[high] = cell;
	}
}

bool il_slabs_get(struct il_cache *cache, size_t n, void **cells)
{
	for (size_t done = 0; done < n;) {
		if (!cache->slabs.free_cells && !slabs_grow(cache)) {
			il_slabs_put(cache, done, cells, &(struct il_yield){ .idle = false });
			return false;
		}

		const size_t some = il_slabs_take(cache, n - done, cells + done);

		slabs_reverse(cells + done, some);
		done += some;
	}
	return true;
}

/* Cells that lie end to end in one slab, as they do if they die in the order of their birth. */
struct slab_run {
	size_t first; /* the lowest index */
	size_t count;
};

/* The run, upward or downward, that the first of the @n cells begins. That one has @index. */
static struct slab_run slab_find_run(const struct il_cache *cache, size_t index, size_t n,
				     void *const *cells)
{
	if (n < 2 || !il_are_adjacent(cells[0], cells[1], cache->stride))
		return (struct slab_run){ index, 1 };

	const uintptr_t step = (uintptr_t)cells[1] - (uintptr_t)cells[0];
	const bool up = step == cache->stride;
	const size_t most = il_size_min_(n, up ? cache->slab_cells - index : index + 1);
	uintptr_t next = (uintptr_t)cells[0];
	size_t count = 0;

#pragma GCC unroll 4
	for (; count < most; count++, next += step) {
		if ((uintptr_t)cells[count] != next)
			break;
	}
	return (struct slab_run){ up ? index : index + 1 - count, count };
}

/* The bits of @run in the bitmap's word @at, which it must reach. */
static unsigned long slab_run_mask(struct slab_run run, size_t at)
{
	const size_t skip = il_less(run.first, at * IL_WORD_BITS);
	const size_t spare = il_less((at + 1) * IL_WORD_BITS, run.first + run.count);

	return ~0UL << skip & ~0UL >> spare;
}

/* Marks a run as free, and returns its length. If any of it is free already, marks just @index. */
static size_t slab_give_run(struct il_slab *slab, size_t index, struct slab_run run)
{
	for (size_t at = run.first / IL_WORD_BITS; at * IL_WORD_BITS < run.first + run.count;
	     at++) {
		if (slab->bitmap[at] & slab_run_mask(run, at)) {
			run = (struct slab_run){ index, 1 };
			break;
		}
	}
	for (size_t at = run.first / IL_WORD_BITS; at * IL_WORD_BITS < run.first + run.count; at++)
		slab->bitmap[at] |= slab_run_mask(run, at);
	return run.count;
}

static void slab_note_given(struct il_slab *slab, bool active)
{
	slab->first_word = 0;
	slab->trimmed = false;
	slab->active |= active;
}

/* Frees the first of @n cells, and any run that it begins. Returns how many cells that was. */
static size_t slabs_put_first(struct il_cache *cache, size_t n, void *const *cells,
			      struct il_yield *yield)
{
	struct il_slab *const slab = il_map_find(cells[0]);
	const size_t index =
		slab && slab->cache == cache ? il_slab_index(slab, cells[0]) : SIZE_MAX;

	if (il_unlikely_(index >= cache->slab_cells || il_bit_test(slab->bitmap, index))) {
		yield->rejected++;
		il_unlock(&cache->lock);
		cache->ops->reject(cache, cells[0]);
		il_lock(&cache->lock);
		return 1;
	}

	const size_t given = slab_give_run(slab, index, slab_find_run(cache, index, n, cells));

	slab_note_given(slab, !yield->idle);
	slab_set_free_cells(cache, slab, slab->free_cells + given);

	/* A slab with side records stays, since the checks need them to catch a late use of a cell. */
	if (slab->free_cells == cache->slab_cells && !slab->walkers && !cache->side_bytes)
		il_slab_retire(slab, yield);
	return given;
}

void il_slabs_put(struct il_cache *cache, size_t n, void *const *cells, struct il_yield *yield)
{
	il_assert_locked(&cache->lock);
	for (size_t done = 0; done < n;)
		done += slabs_put_first(cache, n - done, cells + done, yield);
}

/*
 * A flood runs this loop once for each object, so it has no call in it and few branches. It stops
 * before a cell that is bad or changes its slab's bin, and returns how many it has freed.
 */
static size_t slabs_put_easy(struct il_cache *cache, size_t n, void *const *cells)
{
	const struct il_cell_divisor divisor = cache->divisor;
	const size_t slab_cells = cache->slab_cells;
	const void *const first = cells[0];
	void *const *const leaf = il_map_leaf(first);
	size_t done = 0;

	if (!leaf)
		return 0;
	for (; done < n; done++) {
		const void *const cell = cells[done];
		struct il_slab *const slab = il_map_same_leaf(cell, first) ?
						     il_map_find_in(leaf, cell) :
						     il_map_find(cell);

		if (il_unlikely_(!slab || slab->cache != cache))
			break;

		const size_t index = il_cell_index(divisor, cell, slab->span.base);
		const uint32_t free_cells = slab->free_cells + 1;

		if (il_unlikely_(index >= slab_cells || free_cells >= slab->refile_at ||
				 il_bit_test(slab->bitmap, index)))
			break;
		slab->bitmap[index / IL_WORD_BITS] |= 1UL << index % IL_WORD_BITS;
		slab->free_cells = free_cells;
		slab_note_given(slab, true);
	}
	cache->slabs.free_cells += done;
	return done;
}

void il_slabs_put_scattered(struct il_cache *cache, size_t n, void *const *cells,
			    struct il_yield *yield)
{
	il_assert_locked(&cache->lock);
	for (size_t done = 0; done < n;) {
		done += slabs_put_easy(cache, n - done, cells + done);
		if (done < n)
			done += slabs_put_first(cache, n - done, cells + done, yield);
	}
}
