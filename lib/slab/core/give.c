// SPDX-License-Identifier: MIT
/* Marking cells as free in their slabs. */
#include "slabs.h"

/* Cells that lie end to end in one slab, as they do if they die in the order of their birth. */
struct slab_run {
	size_t first; /* the lowest index */
	size_t count;
};

/* The run, upward or downward, that starts at @cells[0], whose index in its slab is @index. */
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

/* The bits of @run that lie in word @at of the bitmap. There must be some. */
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
	slab->active |= active;
}

/* Closes the guest that has @slab, and returns its stand-in to free instead. Drops the lock. */
static void *slabs_dismiss(struct il_cache *cache, struct il_slab *slab)
{
	il_publish(slab->cells, 0);
	il_unlock(&cache->lock);

	void *const stand_in = cache->ops->dismiss(slab->guest);

	il_lock(&cache->lock);
	return stand_in;
}

/* Frees the first of @n cells, and any run that it begins. Returns how many cells that was. */
static size_t slabs_put_first(struct il_cache *cache, size_t n, void *const *cells,
			      struct il_yield *yield)
{
	struct il_place place = il_place_of(cache, cells[0]);
	void *stand_in;

	if (il_unlikely_(place.slab && place.slab->guest)) {
		stand_in = slabs_dismiss(cache, place.slab);
		place = il_place_of(cache, stand_in);
		cells = &stand_in;
		n = 1;
	}

	struct il_slab *const slab = place.slab;
	const size_t index = place.index;

	if (il_unlikely_(!slab || il_bit_test(slab->bitmap, index))) {
		yield->rejected++;
		il_unlock(&cache->lock);
		cache->ops->reject(cache, cells[0]);
		il_lock(&cache->lock);
		return 1;
	}

	const size_t given = slab_give_run(slab, index, slab_find_run(cache, index, n, cells));

	slab_note_given(slab, !yield->idle);
	slab->cold = false;
	if (!il_list_linked(&slab->trim_link))
		il_list_add_tail(&slab->trim_link, &cache->slabs.untrimmed);
	il_slab_set_free_cells(cache, slab, slab->free_cells + given);

	/* Thorough checks need the records beside an empty slab, to catch a late use of a cell. */
	if (slab->free_cells == cache->slab_cells && !slab->walkers && !cache->ops->thorough)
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
 * before a cell that is bad, is not in a carved slab, or moves its slab to another list, and
 * returns how many it has freed. A cell's index comes from its address alone, as in
 * il_carved_place_of(), so the load of the bitmap need not wait for the slab's description to be
 * fetched.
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
		const void *const base = il_carved_base(cache, cell);

		if (il_unlikely_(!slab || slab->cache != cache || slab->span.base != base))
			break;

		const size_t index = il_cell_index(divisor, cell, base);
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
