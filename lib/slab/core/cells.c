// SPDX-License-Identifier: MIT
/*
 * An allocation or a free that has missed the inline path. This file moves cells between the
 * caller's magazine and the layers below it, and decides how many that magazine may hold.
 */
#include "cells.h"

#include "apart.h"
#include "count.h"
#include "depot.h"
#include "spill.h"
#include "thread.h"

/* Bounds on the objects that are constructed together, ahead of need. */
#define CELLS_AHEAD 16U
#define CELLS_AHEAD_BYTES ((size_t)4 << 10)

void il_cells_plan(struct il_cache *cache)
{
	il_magazines_plan(cache);
	il_depot_plan(cache);
}

/*
 * The rounds for a magazine that has missed again: twice as many, or just one more if other threads
 * have had to steal from it to stay within a limit.
 */
static size_t cells_next_rounds(const struct il_cache *cache, const struct il_magazine *magazine)
{
	const size_t rounds = magazine->rounds;
	const size_t next = magazine->robbed ? rounds + 1 : 2 * rounds;
	const size_t least = magazine->robbed ? IL_MIN_ROUNDS : cache->min_rounds;

	return il_size_max_(rounds, il_clamp(next, least, cache->base_rounds));
}

/* The capacity that suits @rounds: the present one, unless it is too small or far too large. */
static size_t cells_capacity_for(const struct il_cache *cache, const struct il_magazine *magazine,
				 size_t rounds)
{
	const size_t capacity = magazine->capacity;

	if (rounds > capacity && rounds <= cache->base_rounds)
		return il_clamp(2 * capacity, rounds, cache->base_rounds);
	if (rounds > capacity)
		return il_size_min_(rounds + rounds / 8, cache->max_rounds);
	if (capacity > 2 * cache->base_rounds && rounds < capacity / 4)
		return il_size_max_(rounds, cache->base_rounds);
	return capacity;
}

/* Resizes the array to suit @rounds. If it cannot grow enough, magazine->rounds stays as it is. */
static void cells_set_rounds(struct il_cache *cache, struct il_magazine *magazine, size_t rounds)
{
	const size_t capacity = cells_capacity_for(cache, magazine, rounds);

	if (capacity != magazine->capacity)
		il_thread_resize(magazine, capacity);
	if (rounds <= magazine->capacity)
		magazine->rounds = rounds;
}

/*
 * Grows a magazine that has run empty. If it has spilled since it last did, its thread works in
 * bursts that are larger than it. Then it gets room for a whole burst, if max_rounds allows.
 */
static void cells_note_empty(struct il_cache *cache, struct il_magazine *magazine)
{
	const size_t burst = magazine->rounds + magazine->spilled;
	const size_t next = cells_next_rounds(cache, magazine);

	magazine->spilled = 0;
	if (burst > next && burst <= cache->max_rounds)
		cells_set_rounds(cache, magazine, burst);
	if (next > magazine->rounds)
		cells_set_rounds(cache, magazine, next);
}

/* Makes room in a full magazine, and enters it again. False if it may hold no cell at all. */
static bool cells_make_room(struct il_cache *cache, struct il_magazine *magazine)
{
	if (magazine->rounds < cache->base_rounds &&
	    (!magazine->rounds || !il_spill_is_flood(cache, magazine))) {
		const size_t before = magazine->floor;

		cells_set_rounds(cache, magazine, cells_next_rounds(cache, magazine));
		magazine->spilled += il_less(before, magazine->floor);
	}
	if (magazine->floor && magazine->floor >= magazine->rounds) {
		il_spill_step(cache, magazine, il_apart_skips_depot(cache, magazine));
		il_magazine_enter(magazine);
	}
	return magazine->rounds != 0;
}

/*
 * Frees @n cells: into @magazine as far as room can be made there, and the rest to the layers
 * below. @magazine is NULL or has been entered, and is left entered. True if it took all the cells.
 */
static bool cells_put_locked(struct il_cache *cache, struct il_magazine *magazine, size_t n,
			     void *const *cells)
{
	il_assert_locked(&cache->lock);
	while (n && magazine && !il_count_has_excess(cache)) {
		const size_t some = il_size_min_(n, il_less(magazine->rounds, magazine->floor));

		if (some)
			il_magazine_push(magazine, some, cells);
		else if (!cells_make_room(cache, magazine))
			break;
		cells += some;
		n -= some;
	}
	if (n) {
		il_spill_cells(cache, n, cells);
		if (magazine)
			il_magazine_enter(magazine);
	}
	return !n;
}

/*
 * False if @cell is not the cache's, or is where the caller's previous free would have left it: on
 * top of the magazine, on top of the depot, or free in its slab.
 */
static bool cells_seems_live(const struct il_cache *cache, const struct il_magazine *magazine,
			     const void *cell)
{
	const struct il_depot *const depot = &cache->depot;

	return !(magazine && il_magazine_peek(magazine) == cell) &&
	       !(depot->count && depot->cells[depot->count - 1] == cell) &&
	       il_slabs_have_given(cache, cell);
}

/*
 * If a cell goes past the magazine to a lower layer, the magazine is left closed. A second free of
 * that cell then misses the inline path too, and cells_seems_live() catches it.
 */
void il_cells_put(struct il_cache *cache, size_t n, void *const *cells)
{
	struct il_magazine *const magazine = il_thread_magazine(cache);

	if (magazine && il_magazine_try_push(magazine, n, cells))
		return;
	il_lock(&cache->lock);
	for (; n && !cells_seems_live(cache, magazine, *cells); n--, cells++) {
		il_unlock(&cache->lock);
		cache->ops->reject(cache, *cells);
		il_lock(&cache->lock);
	}
	if (n && magazine)
		il_magazine_enter(magazine);
	if (n)
		il_count_end_call(cache,
				  cells_put_locked(cache, magazine, n, cells) ? magazine : NULL);
	il_unlock(&cache->lock);
}

/*
 * Near a limit: takes up to @n sealed cells from the magazines of other threads. Each victim's
 * rounds shrink by what it lost, so that the cells stay with the threads that need them.
 */
static size_t cells_steal(struct il_cache *cache, size_t n, void **cells)
{
	struct il_magazine *victim;
	size_t done = 0;

	il_hlist_for_each_entry(victim, &cache->magazines, cache_link) {
		const size_t some = il_size_min_(n - done, il_magazine_sealed(victim));

		if (!some)
			continue;
		il_copy_popped(cells + done, il_magazine_steal(victim, some), some);
		victim->rounds -= il_size_min_(some, il_less(victim->rounds, IL_MIN_ROUNDS));
		victim->robbed = true;
		victim->wary_spills = IL_APART_WARY_SPILLS;
		done += some;
	}
	return done;
}

/* Takes up to @n cells that are constructed already, from the nearest layer first. */
static size_t cells_gather(struct il_cache *cache, struct il_magazine *magazine, size_t n,
			   void **cells, bool may_steal)
{
	size_t done = magazine ? il_size_min_(n, magazine->floor) : 0;

	if (done)
		il_copy_popped(cells, il_magazine_pop(magazine, done), done);

	const size_t some = il_size_min_(n - done, cache->depot.count);

	if (some)
		il_copy_popped(cells + done, il_depot_pop(cache, some), some);
	done += some;
	return done < n && may_steal ? done + cells_steal(cache, n - done, cells + done) : done;
}

/* Fetches and constructs cells until *@done reaches @n. Returns 0 or a failure. */
static int cells_make(struct il_cache *cache, size_t n, void **cells, size_t *done)
{
	il_count_begin_making(cache, n, n - *done);

	int err = il_slabs_get(cache, n - *done, cells + *done);

	if (!err && !cache->ctor) {
		*done = n;
	} else if (!err) {
		il_count_await_destructors(cache);
		il_unlock(&cache->lock);
		while (*done < n && !(err = cache->ops->construct(cache, cells[*done])))
			++*done;
		il_lock(&cache->lock);
		il_slabs_put(cache, n - *done, cells + *done, &(struct il_yield){ .idle = false });
	}
	il_count_end_making(cache, n, n - *done);
	return err;
}

/*
 * Constructs the caller's one cell together with its neighbours, which go to the magazine. Threads
 * that each took a cell at a time would end up sharing cache lines.
 */
static int cells_make_ahead(struct il_cache *cache, struct il_magazine *magazine, void **cell,
			    size_t *made)
{
	void *batch[CELLS_AHEAD];
	size_t n = il_clamp(CELLS_AHEAD_BYTES / cache->stride, 1, CELLS_AHEAD);

	/* The neighbours are not worth a new slab, for which there may be no memory. */
	if (cache->slabs.free_cells)
		n = il_size_min_(n, cache->slabs.free_cells);

	const int err = cells_make(cache, n, batch, made);

	il_magazine_enter(magazine);
	if (!*made)
		return err;
	*cell = batch[0];
	cells_put_locked(cache, magazine, *made - 1, batch + 1);
	return 0;
}

/*
 * Makes the cells that the caller still lacks: it wants @n, and has @done. Sets @fetched to how
 * many came from the slabs. On failure, frees all that the caller had.
 */
static int cells_fetch(struct il_cache *cache, struct il_magazine *magazine, size_t n, void **cells,
		       size_t done, size_t *fetched)
{
	if (n == 1 && magazine && cache->ctor && cache->limit == IL_NO_LIMIT && !cache->budget)
		return cells_make_ahead(cache, magazine, cells, fetched);
	*fetched = n - done;

	const int err = cells_make(cache, n, cells, &done);

	if (magazine)
		il_magazine_enter(magazine);
	if (err) {
		cells_put_locked(cache, magazine, done, cells);
		il_count_raise_peak(cache);
	}
	return err;
}

/*
 * Half fills an empty magazine, less the one cell that the caller has @taken: batches of a power of
 * two seldom make threads share a cache line. Returns how many cells came from the slabs, which is
 * none if they would need a constructor, or would later meet a destructor unprepared.
 */
static size_t cells_stock(struct il_cache *cache, struct il_magazine *magazine, const void *taken)
{
	const size_t headroom = il_count_headroom(cache);
	size_t n = il_less(il_size_min_(magazine->rounds / 2, IL_BATCH), 1);
	size_t fetched = 0;

	/* Near a limit, leave half for the other threads. */
	if (headroom < 2 * n)
		n = il_size_min_(n, (headroom + cache->depot.count + 1) / 2);

	il_transfer_begin(cache, magazine, true);
	if (n && cache->depot.count) {
		n = il_size_min_(n, cache->depot.count);
		il_magazine_push(magazine, n, il_depot_pop(cache, n));
	} else if (!cache->ctor && !cache->dtor) {
		fetched = il_apart_batch(cache, taken, il_size_min_(n, headroom), magazine->cells);
		cache->held += (ptrdiff_t)fetched;
		il_magazine_set_count(magazine, fetched);
	}
	il_transfer_end(cache);
	return fetched;
}

/*
 * The owner has missed because the cells that a reap marked as idle are sealed. Each such miss
 * gives it twice as many of them back as the last, up to IL_BATCH.
 */
static void cells_wake_idle(struct il_magazine *magazine)
{
	magazine->woken = il_clamp(2 * magazine->woken, 1, IL_BATCH);
	magazine->idle = il_size_min_(magazine->idle, il_less(magazine->floor, magazine->woken));
}

/*
 * After a failure the magazine stays closed. The caller's next free then takes the slow path, and
 * tells il_reclaim_everything() that there is something to find again.
 */
static int cells_get_locked(struct il_cache *cache, struct il_magazine *magazine, size_t n,
			    void **cells)
{
	il_assert_locked(&cache->lock);
	cache->depot.overflow = 0;
	if (magazine) {
		il_magazine_enter(magazine);
		if (il_unlikely_(!magazine->allocates))
			il_apart_first_cells(cache, magazine);
		magazine->allocates = true;
		if (magazine->floor < n)
			cells_note_empty(cache, magazine);
	}

	const enum il_admission admission =
		il_count_admit(cache, n, cache->depot.count + (magazine ? magazine->floor : 0));

	if (admission == IL_REFUSED)
		return -ENOSPC;

	const size_t done =
		cells_gather(cache, magazine, n, cells, admission == IL_ADMITTED_TO_STEAL);
	size_t fetched = 0;
	const int err = done < n ? cells_fetch(cache, magazine, n, cells, done, &fetched) : 0;

	if (err)
		return err;
	if (magazine && n == 1 &&
	    (admission == IL_ADMITTED_TO_STEAL || (fetched && il_apart_is_busy(cache, magazine)))) {
		il_count_raise_peak(cache); /* now, since the exchange may drop the lock */
		*cells = il_apart_single_cell(cache, magazine, *cells, fetched != 0);
	}
	if (magazine && magazine->idle)
		cells_wake_idle(magazine);
	else if (magazine && !magazine->floor && il_count_allows_inline(cache))
		fetched += cells_stock(cache, magazine, *cells);
	il_count_raise_peak(cache);
	il_count_end_call(cache, magazine);
	il_depot_note_miss(cache, fetched);
	return 0;
}

int il_cells_get(struct il_cache *cache, size_t n, void **cells)
{
	struct il_magazine *const magazine = il_thread_magazine(cache);

	if (magazine && il_magazine_try_pop(magazine, n, cells))
		return 0;
	il_lock(&cache->lock);

	const int err = cells_get_locked(cache, magazine, n, cells);

	il_unlock(&cache->lock);
	return err;
}
