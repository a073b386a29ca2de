// SPDX-License-Identifier: MIT
/*
 * Claiming slabs for threads, and exchanging cells that lie among another thread's. An exchange
 * takes the new cell before it gives the old one, so the child of a fork() may find a cell in no
 * place, but never in two.
 */
#include "apart.h"

#include "count.h"
#include "spill.h"

/* Larger cells are far enough apart, even for a processor that fetches the next lines ahead. */
#define APART_MAX_STRIDE (4 * (size_t)IL_CACHE_LINE)

/* With more slabs that have free cells, claims would cut batches short and take long to find. */
#define APART_MAX_SLABS 8U

/* Once a cache has so many free bytes resident, threads fill them whoever has claimed them. */
#define APART_MAX_FREE (2 * IL_UNIT)

/* What apart_may_leave_hole() allows any cache, however few its objects. */
#define APART_HOLE_SLACK ((size_t)16 << 10)

static bool apart_is_cheap(const struct il_cache *cache)
{
	return !cache->ctor && !cache->dtor && !cache->budget;
}

/* How many slabs have a free cell. It stops counting above APART_MAX_SLABS. */
static size_t apart_open_slabs(const struct il_cache *cache)
{
	const struct il_slab *slab;
	size_t count = 0;

	for (size_t bin = 0; bin < IL_NO_BIN; bin++) {
		il_list_for_each_entry(slab, &cache->slabs.bins[bin], bin_link) {
			if (++count > APART_MAX_SLABS)
				return count;
		}
	}
	return count;
}

static bool apart_honours_claims(const struct il_cache *cache)
{
	return cache->stride <= APART_MAX_STRIDE && apart_is_cheap(cache) &&
	       il_slabs_fragmented(cache) <= APART_MAX_FREE &&
	       apart_open_slabs(cache) <= APART_MAX_SLABS;
}

/*
 * Exchanging a cell that was in use leaves a resident hole. That may take the slabs to the size of
 * the limit, or of twice the peak, which two threads reach when their bursts coincide.
 */
static bool apart_may_leave_hole(const struct il_cache *cache)
{
	return il_less(cache->slabs.bytes, APART_HOLE_SLACK) / cache->stride <=
	       il_size_min_((size_t)cache->limit, 2 * (size_t)cache->peak);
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

static bool apart_is_own(const struct il_slab *slab)
{
	return slab && slab->claimant == (uintptr_t)pthread_self();
}

/* Makes @slab the calling thread's, unless it is another's. Returns whether it is the caller's. */
static bool apart_claim(struct il_slab *slab)
{
	if (!slab->claimant)
		slab->claimant = (uintptr_t)pthread_self();
	return apart_is_own(slab);
}

/* A slab of the calling thread's that has a free cell, or NULL. Drops the lock to make one. */
static struct il_slab *apart_own_slab(struct il_cache *cache)
{
	struct il_slab *slab;

	for (size_t bin = 0; bin < IL_NO_BIN; bin++) {
		il_list_for_each_entry(slab, &cache->slabs.bins[bin], bin_link) {
			if (apart_claim(slab))
				return slab;
		}
	}
	slab = apart_open_slabs(cache) < APART_MAX_SLABS ? il_slabs_grow(cache) : NULL;
	return slab && apart_claim(slab) ? slab : NULL;
}

/*
 * The last cell that is out of a slab is kept. Threads that take turns with a few objects would
 * otherwise make and retire a slab at each turn.
 */
void *il_apart_single_cell(struct il_cache *cache, struct il_magazine *magazine, void *cell,
			   bool is_new)
{
	if (!apart_honours_claims(cache) || (!is_new && !apart_may_leave_hole(cache)))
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

size_t il_apart_batch(struct il_cache *cache, const void *taken, size_t n, void **cells)
{
	struct il_slab *const slab = il_place_of(cache, taken).slab;

	if (!apart_is_own(slab) || !apart_honours_claims(cache))
		return il_slabs_take(cache, n, cells);
	n = il_size_min_(n, slab->free_cells);
	if (n)
		il_slab_take_from(cache, slab, slab->first_word, n, cells);
	return n;
}

bool il_apart_skips_depot(const struct il_cache *cache, struct il_magazine *magazine)
{
	if (!magazine->wary_spills)
		return false;
	magazine->wary_spills--;
	return apart_honours_claims(cache) &&
	       apart_is_own(il_place_of(cache, il_magazine_peek(magazine)).slab);
}
