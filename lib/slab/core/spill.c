// SPDX-License-Identifier: MIT
/*
 * Sending free cells down a layer: a step at a time when a magazine is full, and all that can be
 * spared when a thread exits or a cache is shrunk or reaped.
 */
#include "spill.h"

#include "count.h"
#include "depot.h"

/*
 * How many cells go to the slabs at a time if they are scattered or have a destructor. One call of
 * il_cache_free() pays for the whole step. Four times as many make a flood a fifth faster, but its
 * slow calls more than twice as slow.
 */
#define SPILL_SMALL_STEP 16U

/*
 * Runs the destructors without the lock. With a limit it counts each one off as it ends, since an
 * allocation in il_count_await_destructors() may need just one.
 */
static void spill_destruct(struct il_cache *cache, size_t n, void *const *cells)
{
	const size_t step = cache->limit == IL_NO_LIMIT ? n : 1;

	cache->destructing += n;
	for (size_t done = 0; done < n; done += step) {
		il_unlock(&cache->lock);
		for (size_t i = 0; i < step; i++)
			cache->ops->destruct(cache, cells[done + i]);
		il_lock(&cache->lock);
		il_count_end_destructing(cache, step);
	}
}

/* Do the @n cells seem to be neighbours? The slabs take those back a run at a time. */
static bool spill_is_orderly(const struct il_cache *cache, size_t n, void *const *cells)
{
	return n >= 4 && il_are_adjacent(cells[n - 2], cells[n - 1], cache->stride) &&
	       il_are_adjacent(cells[n / 2], cells[n / 2 + 1], cache->stride) &&
	       il_are_adjacent(cells[0], cells[1], cache->stride);
}

void il_spill_to_slabs(struct il_cache *cache, size_t n, void *const *cells, struct il_yield *yield)
{
	const size_t rejected = yield->rejected;

	if (cache->dtor)
		spill_destruct(cache, n, cells);
	if (yield->idle || spill_is_orderly(cache, n, cells))
		il_slabs_put(cache, n, cells, yield);
	else
		il_slabs_put_scattered(cache, n, cells, yield);

	/*
	 * A double or foreign free, which the slabs reject, had no cell to take out of the count.
	 */
	cache->held += (ptrdiff_t)(yield->rejected - rejected);
}

/* Ends a transfer that has taken @cells, at most IL_BATCH, from a magazine or the depot. */
static void spill_batch(struct il_cache *cache, size_t n, void *const *cells,
			struct il_yield *yield)
{
	void *batch[IL_BATCH];

	memcpy(batch, cells, n * sizeof(*cells));
	cache->held -= (ptrdiff_t)n;
	il_transfer_end(cache);
	il_spill_to_slabs(cache, n, batch, yield);
}

/*
 * Counts @n cells that the depot had no room for. depot->regret makes the depot grow when cells are
 * next fetched from the slabs; but after a fall of twice max_depot, growing would not have helped.
 */
static void spill_note_overflow(struct il_cache *cache, size_t n)
{
	struct il_depot *const depot = &cache->depot;

	depot->overflow += n;
	depot->regret = depot->overflow / 2 > cache->max_depot ? 0 : depot->regret + n;
}

/*
 * Sends up to @n cells of the depot to the slabs. In a flood, cached cells would only keep their
 * slabs from emptying, and scatter the objects that are allocated afterwards.
 */
static void spill_flooded_depot(struct il_cache *cache, size_t n)
{
	struct il_depot *const depot = &cache->depot;

	n = il_size_min_(n, depot->count);
	if (!n)
		return;
	il_transfer_begin(cache, NULL, false);
	depot->room = depot->count - n;
	spill_note_overflow(cache, n);
	spill_batch(cache, n, il_depot_pop(cache, n), &(struct il_yield){ .idle = false });
}

static void spill_step_to_depot(struct il_cache *cache, struct il_magazine *magazine, size_t n)
{
	magazine->spilled += n;
	il_transfer_begin(cache, magazine, true);
	il_depot_push(cache, n, il_magazine_pop(magazine, n));
	il_transfer_end(cache);
}

static void spill_step_to_slabs(struct il_cache *cache, struct il_magazine *magazine, size_t n,
				bool flood)
{
	size_t least_rounds = cache->base_rounds;

	if (cache->dtor || !spill_is_orderly(cache, n, magazine->cells + magazine->floor - n)) {
		n = il_size_min_(n, SPILL_SMALL_STEP);
		least_rounds = 2 * SPILL_SMALL_STEP;
	}
	if (flood)
		magazine->rounds -= il_size_min_(n / 2, il_less(magazine->rounds, least_rounds));
	magazine->spilled += n;
	spill_note_overflow(cache, n);
	il_transfer_begin(cache, magazine, true);
	spill_batch(cache, n, il_magazine_pop(magazine, n), &(struct il_yield){ .idle = false });
	if (flood)
		spill_flooded_depot(cache, n / 2);
}

void il_spill_step(struct il_cache *cache, struct il_magazine *magazine, bool past_depot)
{
	const bool flood = il_spill_is_flood(cache, magazine);
	const size_t vacancies = flood || past_depot ? 0 : il_depot_vacancies(cache);
	const size_t n = il_clamp(magazine->rounds / 2, 1, il_size_min_(magazine->floor, IL_BATCH));

	if (vacancies)
		spill_step_to_depot(cache, magazine, il_size_min_(n, vacancies));
	else
		spill_step_to_slabs(cache, magazine, n, flood);
}

void il_spill_cells(struct il_cache *cache, size_t n, void *const *cells)
{
	const size_t kept =
		il_count_has_excess(cache) ? 0 : il_size_min_(n, il_depot_vacancies(cache));

	il_assert_locked(&cache->lock);
	if (kept)
		il_depot_push(cache, kept, cells);
	if (kept == n)
		return;
	cache->held -= (ptrdiff_t)(n - kept);
	spill_note_overflow(cache, n - kept);
	il_spill_to_slabs(cache, n - kept, cells + kept, &(struct il_yield){ .idle = false });
}

void il_spill_hand_in(struct il_cache *cache, struct il_magazine *magazine, bool may_destruct)
{
	il_depot_widen(cache, cache->depot.count + il_magazine_count(magazine));

	/* Bounded, since a destructor may put cells back. */
	for (size_t left = il_magazine_count(magazine); left;) {
		il_magazine_enter(magazine);

		const size_t vacancies = il_depot_vacancies(cache);
		const size_t n = il_size_min_(il_size_min_(left, magazine->floor),
					      vacancies ? vacancies : IL_BATCH);

		if (!n || (!vacancies && cache->dtor && !may_destruct))
			return;
		left -= n;
		il_transfer_begin(cache, magazine, true);
		if (vacancies) {
			il_depot_push(cache, n, il_magazine_pop(magazine, n));
			il_transfer_end(cache);
		} else {
			spill_batch(cache, n, il_magazine_pop(magazine, n),
				    &(struct il_yield){ .idle = false });
		}
	}
}

/* Marks every cached cell as idle, and closes the magazines so that any use of one is noticed. */
static void spill_mark_idle(struct il_cache *cache)
{
	struct il_magazine *magazine;

	il_magazines_close(cache);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		magazine->idle = il_magazine_count(magazine);
		magazine->woken = 0;
	}
	cache->depot.idle = cache->depot.count;
}

/*
 * Releases the pages of a magazine's array that lie below magazine->first. Its owner will not read
 * those entries again, and may be asleep for too long to free the array itself.
 */
static void spill_release_taken(const struct il_magazine *magazine)
{
	const size_t page = il_page_size();
	const size_t skip = -(uintptr_t)magazine->cells & (page - 1);
	const size_t bytes = il_less(magazine->first * sizeof(void *), skip) & ~(page - 1);

	if (bytes)
		il_mapping_release((char *)magazine->cells + skip, bytes);
}

/*
 * spill_batch() drops the lock, and a thread may exit meanwhile. So the position is kept in
 * cache->cursor, which moves on when its magazine is removed. Drains that overlap share the work.
 */
static size_t spill_idle_magazines(struct il_cache *cache, struct il_yield *yield)
{
	struct il_magazine *magazine;
	size_t total = 0;

	cache->cursor = il_hlist_first_entry(&cache->magazines, struct il_magazine, cache_link);
	while ((magazine = cache->cursor)) {
		const size_t idle = il_size_min_(magazine->idle, il_magazine_sealed(magazine));
		const size_t n = il_size_min_(idle, IL_BATCH);

		if (!n) {
			cache->cursor = il_hlist_next_entry(magazine, cache_link);
			if (total)
				spill_release_taken(magazine);
			continue;
		}
		total += n;
		magazine->rounds = il_less(magazine->rounds, n);
		magazine->spilled = 0;
		il_transfer_begin(cache, magazine, false);
		spill_batch(cache, n, il_magazine_steal(magazine, n), yield);
	}
	return total;
}

static size_t spill_idle_depot(struct il_cache *cache, struct il_yield *yield)
{
	struct il_depot *const depot = &cache->depot;
	size_t total = 0;

	while (depot->idle && depot->count) {
		const size_t n = il_size_min_(il_size_min_(depot->idle, depot->count), IL_BATCH);

		total += n;
		depot->idle -= n;
		depot->room = n < depot->count ? il_less(depot->room, n) : 0;
		il_transfer_begin(cache, NULL, false);
		spill_batch(cache, n, il_depot_pop(cache, n), yield);
	}
	return total;
}

size_t il_spill_drain(struct il_cache *cache, struct il_yield *yield)
{
	il_assert_locked(&cache->lock);
	if (!yield->idle) {
		spill_mark_idle(cache);
		cache->depot.room = 0;
		cache->depot.regret = 0;
	}
	yield->ran_barrier |= il_magazines_seal(cache).costly;

	size_t total = spill_idle_magazines(cache, yield);

	total += spill_idle_depot(cache, yield);
	if (yield->idle)
		spill_mark_idle(cache);
	il_depot_trim(cache);
	return total;
}
