// SPDX-License-Identifier: MIT
/*
 * Exchanging cells that lie among another thread's. An exchange takes the new cell before it gives
 * the old one, so the child of a fork() may find a cell in no place, but never in two.
 */
#include "apart.h"

#include "count.h"
#include "spill.h"

/* Larger cells are far enough apart, even for a processor that fetches the next lines ahead. */
#define APART_MAX_STRIDE (4 * (size_t)IL_CACHE_LINE)

/* No slab is made for one thread while so many of other threads have free cells. */
#define APART_MAX_SLABS 8U

/*
 * Single cells are not exchanged once the cache has so many free bytes resident. A cell that was in
 * use leaves a hole each time. A new one leaves none, but a new slab may come with spare pages.
 */
#define APART_SLACK_FOR_USED ((size_t)16 << 10)
#define APART_SLACK_FOR_NEW (2 * IL_UNIT)

static bool apart_is_cheap(const struct il_cache *cache)
{
	return !cache->ctor && !cache->dtor && !cache->budget;
}

/* The partly used slab with the most free cells, roughly, or NULL. */
static struct il_slab *apart_emptiest(struct il_cache *cache)
{
	struct il_slab *slab = NULL;

	for (size_t bin = IL_PARTIAL_BINS; !slab && bin--;)
		slab = il_list_first_entry(&cache->slabs.bins[bin], struct il_slab, bin_link);
	return slab;
}

/*
 * Takes up to @n cells from the words of one slab's bitmap that are wholly free, and returns how
 * many. Such a word is whole cache lines on most machines, and no object in use shares them.
 */
static size_t apart_take_words(struct il_cache *cache, size_t n, void **cells)
{
	struct il_slab *const slab = apart_emptiest(cache);
	size_t done = 0;

	for (size_t word = 0; slab && done < n && word < cache->slab_cells / IL_WORD_BITS; word++) {
		const size_t some = il_size_min_(n - done, IL_WORD_BITS);

		if (slab->bitmap[word] == ~0UL) {
			il_slab_take_from(cache, slab, word, some, cells + done);
			done += some;
		}
	}
	return done;
}

static void apart_give(struct il_cache *cache, struct il_magazine *magazine, size_t n,
		       void *const *cells)
{
	il_park("exchanged");
	il_spill_to_slabs(cache, n, cells, &(struct il_yield){ .idle = false });
	il_magazine_enter(magazine);
}

/* It also fills the magazine, or its next miss would fetch the old cells from the slabs again. */
void il_apart_first_cells(struct il_cache *cache, struct il_magazine *magazine)
{
	if (!magazine->floor || !(cache->stride % IL_CACHE_LINE) || !apart_is_cheap(cache))
		return;

	void *batch[IL_BATCH];
	const size_t room =
		il_size_min_(il_less(magazine->rounds, magazine->floor), il_count_headroom(cache));
	const size_t got =
		apart_take_words(cache, il_size_min_(magazine->floor + room, IL_BATCH), batch);
	const size_t n = il_size_min_(got, magazine->floor);
	void **const top = magazine->cells + magazine->floor - n;

	il_transfer_begin(cache, magazine, true);
	for (size_t i = 0; i < n; i++) {
		void *const old = top[i];

		top[i] = batch[i];
		batch[i] = old;
	}
	il_magazine_push(magazine, got - n, batch + n);
	cache->held += (ptrdiff_t)(got - n);
	il_transfer_end(cache);
	apart_give(cache, magazine, n, batch);
}

/* Makes @slab the calling thread's, unless it is another's. Returns whether it is the caller's. */
static bool apart_claim(struct il_slab *slab)
{
	if (!slab->claimant)
		slab->claimant = (uintptr_t)pthread_self();
	return slab->claimant == (uintptr_t)pthread_self();
}

/* A slab of the calling thread's that has a free cell, or NULL. Drops the lock to make one. */
static struct il_slab *apart_own_slab(struct il_cache *cache)
{
	struct il_slab *slab;
	size_t others = 0;

	for (size_t bin = 0; bin < IL_NO_BIN; bin++) {
		il_list_for_each_entry(slab, &cache->slabs.bins[bin], bin_link) {
			if (apart_claim(slab))
				return slab;
			if (++others == APART_MAX_SLABS)
				return NULL;
		}
	}
	slab = il_slabs_grow(cache);
	return slab && apart_claim(slab) ? slab : NULL;
}

/*
 * The last cell that is out of a slab is kept. Threads that take turns with a few objects would
 * otherwise make and retire a slab at each turn.
 */
void *il_apart_single_cell(struct il_cache *cache, struct il_magazine *magazine, void *cell,
			   bool is_new)
{
	if (cache->stride > APART_MAX_STRIDE || !apart_is_cheap(cache) ||
	    il_slabs_fragmented(cache) > (is_new ? APART_SLACK_FOR_NEW : APART_SLACK_FOR_USED))
		return cell;

	struct il_slab *const from = il_place_of(cache, cell).slab;

	if (!from || from->guest || apart_claim(from) || from->free_cells + 1 == cache->slab_cells)
		return cell;

	struct il_slab *const own = apart_own_slab(cache);
	void *fresh = cell;

	if (own)
		il_slab_take_from(cache, own, own->first_word, 1, &fresh);
	apart_give(cache, magazine, own ? 1 : 0, &cell);
	return fresh;
}
