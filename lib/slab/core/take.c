// SPDX-License-Identifier: MIT
/* Taking free cells out of slabs, and paying for the pages that they need. */
#include "charge.h"
#include "slabs.h"

/* Counts the pages from byte @start up to byte @end of the slab as resident. */
static void slab_mark_resident(struct il_cache *cache, struct il_slab *slab, size_t start,
			       size_t end)
{
	size_t added = 0;

	if (slab->resident_prefix >= end || slab->resident_bytes == cache->slab_bytes)
		return;
	for (size_t i = il_size_max_(start, slab->resident_prefix) / cache->grain;
	     i * cache->grain < end; i++) {
		added += slab->span.resident[i] ? 0 : cache->grain;
		slab->span.resident[i] = true;
	}
	if (start <= slab->resident_prefix)
		slab->resident_prefix = (end + cache->grain - 1) / cache->grain * cache->grain;
	il_slab_add_resident(cache, slab, added);
}

void il_slab_take_from(struct il_cache *cache, struct il_slab *slab, size_t from, size_t n,
		       void **cells)
{
	const size_t stride = cache->stride;
	size_t at = from;

	for (size_t left = n;; at++) {
		char *const base = slab->span.base + at * IL_WORD_BITS * stride;
		unsigned long word = slab->bitmap[at];

		/* A full word needs no search for bits, in which each step waits for the last. */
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

	/* If the slab's lowest free cells have left, everything below them is in use. */
	const bool lowest = from == slab->first_word;

	if (lowest)
		slab->first_word = (uint16_t)at;
	slab->active = true;
	slab_mark_resident(cache, slab, lowest ? 0 : from * IL_WORD_BITS * stride,
			   (size_t)((char *)cells[0] - slab->span.base) + stride);
	il_slab_set_free_cells(cache, slab, slab->free_cells - n);
}

static void slab_take(struct il_cache *cache, struct il_slab *slab, size_t n, void **cells)
{
	il_slab_take_from(cache, slab, slab->first_word, n, cells);
}

/* The fullest slab in the bins below @end, or NULL. Using it gives the others a chance to empty. */
static struct il_slab *slabs_fullest(struct il_cache *cache, size_t end)
{
	for (size_t bin = 0; bin < end; bin++) {
		if (!il_list_empty(&cache->slabs.bins[bin]))
			return il_list_first_entry(&cache->slabs.bins[bin], struct il_slab,
						   bin_link);
	}
	return NULL;
}

static void slabs_reverse(void **cells, size_t n)
{
	for (size_t low = 0, high = n; low + 1 < high; low++) {
		void *const cell = cells[low];

		cells[low] = cells[--high];
		cells[high] = cell;
	}
}

/* The first free cell from @index on, or slab_cells if there is none. */
static size_t slab_next_free(const struct il_slab *slab, size_t index)
{
	const size_t cells = slab->cache->slab_cells;

	for (; index < cells; index = il_round_up(index + 1, IL_WORD_BITS)) {
		const unsigned long word =
			slab->bitmap[index / IL_WORD_BITS] >> index % IL_WORD_BITS;

		if (word)
			return index + (size_t)__builtin_ctzl(word);
	}
	return cells;
}

/* The grains that a cell reaches into: from first up to end. */
struct slab_grains {
	size_t first;
	size_t end;
};

static struct slab_grains slab_grains_of(const struct il_cache *cache, size_t index)
{
	const size_t offset = index * cache->stride;

	return (struct slab_grains){ offset / cache->grain,
				     (offset + cache->stride - 1) / cache->grain + 1 };
}

/* The bytes of the pages that the cell at @index needs, and that are not resident. */
static size_t slab_missing_bytes(const struct il_slab *slab, size_t index)
{
	const struct slab_grains grains = slab_grains_of(slab->cache, index);
	size_t missing = 0;

	for (size_t i = grains.first; i < grains.end; i++)
		missing += !slab->span.resident[i];
	return missing * slab->cache->grain;
}

/* Takes up to @n free cells that need no new page, the lowest first. Returns how many. */
static size_t slab_take_resident(struct il_cache *cache, struct il_slab *slab, size_t n,
				 void **cells)
{
	const bool all_resident = slab->resident_bytes == cache->slab_bytes;
	size_t index = slab_next_free(slab, slab->first_word * IL_WORD_BITS);
	size_t done = 0;

	for (; done < n && index < cache->slab_cells; index = slab_next_free(slab, index + 1)) {
		if (all_resident || !slab_missing_bytes(slab, index)) {
			slab->bitmap[index / IL_WORD_BITS] &= ~(1UL << index % IL_WORD_BITS);
			cells[done++] = slab->span.base + index * cache->stride;
			continue;
		}

		/* Skip the other cells that start in the same page, if that is the missing one. */
		const size_t grain = slab_grains_of(cache, index).first;

		if (!slab->span.resident[grain])
			index = ((grain + 1) * cache->grain - 1) / cache->stride;
	}
	slab->active |= done != 0;
	slab->cold = done < n;
	il_slab_set_free_cells(cache, slab, slab->free_cells - done);
	return done;
}

/* Charges the budget for the pages of a slab's lowest free cell. False if it cannot pay. */
static bool slab_pay_for_lowest(struct il_cache *cache, struct il_slab *slab)
{
	const size_t index = slab_next_free(slab, slab->first_word * IL_WORD_BITS);
	const struct slab_grains grains = slab_grains_of(cache, index);
	const size_t missing = slab_missing_bytes(slab, index);

	if (!il_budget_charge(cache->budget, missing))
		return false;
	for (size_t i = grains.first; i < grains.end; i++)
		slab->span.resident[i] = true;
	il_slab_add_resident(cache, slab, missing);
	return true;
}

/* Takes up to @n cells that need no new page from the partly used slabs, until it meets @stop. */
static size_t slabs_take_resident(struct il_cache *cache, size_t n, void **cells,
				  const struct il_slab *stop)
{
	struct il_slab *slab;
	size_t done = 0;

	while (done < n && (slab = slabs_fullest(cache, IL_PARTIAL_BINS)) && slab != stop)
		done += slab_take_resident(cache, slab, n - done, cells + done);
	return done;
}

/*
 * One cell of @slab, which has a free one. NULL if it needs a page that the budget cannot pay for.
 */
static void *slab_take_one(struct il_cache *cache, struct il_slab *slab)
{
	void *cell = NULL;

	if (!cache->budget)
		slab_take(cache, slab, 1, &cell);
	else if (!slab_take_resident(cache, slab, 1, &cell) && slab_pay_for_lowest(cache, slab))
		slab_take_resident(cache, slab, 1, &cell);
	return cell;
}

size_t il_slabs_take(struct il_cache *cache, size_t n, void **cells)
{
	il_assert_locked(&cache->lock);
	if (cache->budget) {
		n = slabs_take_resident(cache, n, cells, NULL);
		slabs_reverse(cells, n);
		return n;
	}
	n = il_size_min_(n, cache->slabs.free_cells);
	for (size_t left = n; left;) {
		struct il_slab *const slab = slabs_fullest(cache, IL_NO_BIN);
		const size_t some = il_size_min_(left, slab->free_cells);

		left -= some;
		slab_take(cache, slab, some, cells + left);
	}
	return n;
}

/* Can the budget pay for the first cell of a new slab? The cache's spare pages are paid for. */
static bool slabs_can_afford_one(const struct il_cache *cache)
{
	return il_budget_room(cache->budget) >=
	       il_less(slab_grains_of(cache, 0).end * cache->grain, il_read(cache->share.bytes));
}

/* Gets at least one of @n cells, the lowest first, and adds their number to *@done. */
static int slabs_get_some(struct il_cache *cache, size_t n, void **cells, size_t *done)
{
	if (!cache->slabs.free_cells && !slabs_can_afford_one(cache))
		return IL_OVER_BUDGET;

	/* Another thread may provide free cells while the lock is dropped. */
	if (!cache->slabs.free_cells && !il_slabs_grow(cache) && !cache->slabs.free_cells)
		return -ENOMEM;

	const size_t some = il_slabs_take(cache, n, cells);

	slabs_reverse(cells, some);
	if (!some && !(cells[0] = slab_take_one(cache, slabs_fullest(cache, IL_NO_BIN))))
		return IL_OVER_BUDGET;
	*done += some ? some : 1;
	return 0;
}

int il_slabs_get(struct il_cache *cache, size_t n, void **cells)
{
	il_assert_locked(&cache->lock);
	for (size_t done = 0; done < n;) {
		const int err = slabs_get_some(cache, n - done, cells + done, &done);

		if (err) {
			il_slabs_put(cache, done, cells, &(struct il_yield){ .idle = false });
			return err;
		}
	}
	return 0;
}

void *il_slabs_take_for_move(struct il_cache *cache, const struct il_slab *source)
{
	struct il_slab *target = cache->slabs.move_target;
	void *cell = NULL;

	il_assert_locked(&cache->lock);
	if (!target || !target->free_cells) {
		target = slabs_can_afford_one(cache) ? il_slabs_grow(cache) : NULL;
		cache->slabs.move_target = target;
	}
	if (target)
		cell = slab_take_one(cache, target);
	if (!cell)
		slabs_take_resident(cache, 1, &cell, source);
	return cell;
}
