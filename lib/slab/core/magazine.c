// SPDX-License-Identifier: MIT
#include "magazine.h"

#include "slabs.h"

#include <stdlib.h>
#include <string.h>

#define MAGAZINE_MIN_ROUNDS 8U
#define MAGAZINE_MAX_ROUNDS 256U

/* Bounds on the objects in one magazine, in the depot, and in a batch of constructor calls. */
#define MAGAZINE_BYTES ((size_t)128 << 10)
#define MAGAZINE_DEPOT_BYTES ((size_t)1 << 20)
#define MAGAZINE_BATCH_BYTES ((size_t)4 << 10)

/* A thread that only allocates, or only frees, would overflow a 32-bit tally within minutes. */
#define MAGAZINE_MAX_TALLY 0x10000

IL_CACHE_TLS_ struct il_cache_table_ il_cache_table_v1_;

void il_magazines_plan(struct il_cache *cache)
{
	cache->max_rounds = il_size_min_(MAGAZINE_BYTES / cache->stride, MAGAZINE_MAX_ROUNDS);
	if (!cache->max_rounds)
		return;
	cache->max_depot =
		il_size_min_(MAGAZINE_DEPOT_BYTES / (cache->max_rounds * cache->stride), 64);
	cache->max_batch = cache->max_rounds;
	if (cache->ctor)
		cache->max_batch = il_clamp(MAGAZINE_BATCH_BYTES / cache->stride, 1, 16);
	else if (cache->dtor)
		cache->max_batch = 1; /* or it would run on cells that nobody has prepared */
}

static size_t magazine_count(const struct il_magazine *magazine, void *const *top)
{
	if (!magazine)
		return 0;

	const size_t loaded = ((uintptr_t)top - (uintptr_t)magazine->cells) / sizeof(void *);

	return loaded <= magazine->capacity ? loaded : il_read(magazine->count);
}

ptrdiff_t il_slot_cells(const struct il_slot *slot)
{
	void *const *const top = __atomic_load_n(&slot->loaded.top, __ATOMIC_ACQUIRE);

	return (ptrdiff_t)(magazine_count(slot->pair[0], top) + magazine_count(slot->pair[1], top));
}

void il_slot_settle(struct il_cache *cache, struct il_slot *slot, ptrdiff_t counted)
{
	const ptrdiff_t cells = il_slot_cells(slot);
	const ptrdiff_t uncounted = slot->tally - cells - counted;

	if (!il_read(cache->counted))
		il_write(cache->tallies, cache->tallies - uncounted);
	slot->tally = cells;
	if (uncounted)
		il_add(cache->live, uncounted);
}

/* Records that @n cells came to the slot from below, or went down. Under the cache's lock. */
static void slot_tally(struct il_cache *cache, struct il_slot *slot, ptrdiff_t n)
{
	slot->tally += n;
	if (cache->counted)
		return;
	il_write(cache->tallies, cache->tallies + n);
	if (slot->tally > MAGAZINE_MAX_TALLY || slot->tally < -MAGAZINE_MAX_TALLY)
		il_slot_settle(cache, slot, 0);
	il_cache_raise_peak(cache);
}

static void slot_tally_locked(struct il_cache *cache, ptrdiff_t n)
{
	il_cache_lock(cache);
	slot_tally(cache, il_own_slot(cache), n);
	il_cache_unlock(cache);
}

/* The index in the pair of the spare, or of the place for one. */
static size_t slot_spare(const struct il_slot *slot)
{
	return slot->pair[0] && slot->loaded.base == slot->pair[0]->cells;
}

static void slot_swap(struct il_slot *slot)
{
	const size_t spare = slot_spare(slot);
	struct il_magazine *const in = slot->pair[spare];
	struct il_magazine *const out = slot->pair[!spare];

	if (out)
		il_write(out->count, (size_t)(slot->loaded.top - slot->loaded.base));
	slot->loaded.base = in->cells;
	slot->loaded.end = in->cells + in->capacity;
	il_slot_set_top(slot, in->cells + in->count);
}

/* Loads @magazine into a slot that has no spare. Under the cache's lock. */
static void slot_load(struct il_cache *cache, struct il_slot *slot, struct il_magazine *magazine)
{
	slot->pair[slot_spare(slot)] = magazine;
	slot_swap(slot);
	slot_tally(cache, slot, (ptrdiff_t)magazine->count);
}

/* Takes a magazine, if there is one, out of the pair. Under the cache's lock. */
static struct il_magazine *slot_remove(struct il_cache *cache, struct il_slot *slot, size_t which)
{
	struct il_magazine *const magazine = slot->pair[which];

	if (magazine) {
		magazine->count = magazine_count(magazine, slot->loaded.top);
		slot->pair[which] = NULL;
		slot_tally(cache, slot, -(ptrdiff_t)magazine->count);
	}
	return magazine;
}

/* Gives the spare to the depot, or returns it if there is no room. Under the cache's lock. */
static struct il_magazine *slot_deposit_spare(struct il_cache *cache, struct il_slot *slot)
{
	struct il_magazine *const spare = slot_remove(cache, slot, slot_spare(slot));

	if (!spare || !il_depot_has_room(cache, spare))
		return spare;
	il_depot_put(cache, spare);
	return NULL;
}

void il_slot_hand_in(struct il_cache *cache, struct il_slot *slot)
{
	for (size_t which = 0; which < 2; which++) {
		struct il_magazine *const magazine = slot_remove(cache, slot, which);

		if (magazine)
			il_depot_put(cache, magazine);
	}
	slot->loaded = (struct il_cache_slot_){ NULL, NULL, NULL };
}

/* A thread that keeps missing earns larger magazines. */
static void slot_missed(const struct il_cache *cache, struct il_slot *slot)
{
	slot->rounds = il_size_min_(il_size_max_(2 * slot->rounds, MAGAZINE_MIN_ROUNDS),
				    cache->max_rounds);
}

/* The loaded magazine is empty: load one that is not, if the slot or the depot has one. */
static bool slot_load_full(struct il_cache *cache, struct il_slot *slot)
{
	const struct il_magazine *const spare = slot->pair[slot_spare(slot)];
	struct il_magazine *full, *unwanted = NULL;

	if (spare && spare->count) {
		slot_swap(slot);
		return true;
	}
	slot_missed(cache, slot);
	il_cache_lock(cache);
	full = il_depot_get_full(cache);
	if (full) {
		unwanted = slot_deposit_spare(cache, slot);
		slot_load(cache, slot, full);
	}
	il_cache_unlock(cache);
	if (unwanted)
		free(unwanted);
	return full != NULL;
}

/* Trades an empty @magazine, or NULL, for one of @rounds. Settles for it if memory is short. */
static struct il_magazine *magazine_enlarge(struct il_magazine *magazine, size_t rounds)
{
	if (magazine && magazine->capacity >= rounds)
		return magazine;

	struct il_magazine *const larger = malloc(sizeof(*larger) + rounds * sizeof(void *));

	if (!larger)
		return magazine;
	free(magazine);
	*larger = (struct il_magazine){ .capacity = rounds };
	return larger;
}

/* The loaded magazine is full: make room. False only if there is no memory for a magazine. */
static bool slot_load_empty(struct il_cache *cache, struct il_slot *slot)
{
	struct il_magazine *magazine = slot->pair[slot_spare(slot)];

	if (magazine && !magazine->count && magazine->capacity >= slot->rounds) {
		slot_swap(slot);
		return true;
	}
	if (!slot->rounds || (magazine && magazine->count))
		slot_missed(cache, slot);

	il_cache_lock(cache);
	magazine = slot_deposit_spare(cache, slot);
	if (!magazine)
		magazine = il_depot_get_empty(cache);
	if (magazine && !magazine->count && magazine->capacity >= slot->rounds) {
		slot_load(cache, slot, magazine);
		il_cache_unlock(cache);
		return true;
	}

	const bool flooded = magazine && magazine->count && il_depot_note_spill(cache);

	il_cache_unlock(cache);
	if (magazine && magazine->count) {
		il_slabs_put(cache, magazine->count, magazine->cells, false);
		magazine->count = 0;
		if (flooded)
			il_depot_drain(cache, IL_DRAIN_ALL);
		slot = il_own_slot(cache);
	}
	magazine = magazine_enlarge(magazine, slot->rounds);
	if (!magazine)
		return false;

	/* A destructor may have come back to this cache and filled the place. */
	if (slot->pair[slot_spare(slot)]) {
		free(magazine);
		return true;
	}
	il_cache_lock(cache);
	slot_load(cache, slot, magazine);
	il_cache_unlock(cache);
	return true;
}

void il_magazines_put(struct il_cache *cache, size_t n, void *const *cells)
{
	while (n) {
		struct il_slot *const slot = il_own_slot(cache);
		void **const top = slot->loaded.top;

		if (top != slot->loaded.end) {
			const size_t some = il_size_min_(n, (size_t)(slot->loaded.end - top));

			memcpy(top, cells, some * sizeof(*cells));
			il_slot_set_top(slot, top + some);
			cells += some;
			n -= some;
		} else if (!slot_load_empty(cache, slot)) {
			slot_tally_locked(cache, -(ptrdiff_t)n);
			il_slabs_put(cache, n, cells, false);
			return;
		}
	}
}

/* Copies up to @n cells from below @top in the order of popping. Returns how many. */
static size_t magazine_copy(void **cells, size_t n, void *const *base, void *const *top)
{
	n = il_size_min_(n, (size_t)(top - base));
	for (size_t i = 0; i < n; i++)
		cells[i] = *--top;
	return n;
}

/* Gets a batch from the slabs: up to *@n for the caller, and the rest for the magazines. */
static int magazines_refill(struct il_cache *cache, size_t *n, void **cells)
{
	void *batch[MAGAZINE_MAX_ROUNDS];
	size_t count = il_size_min_(il_size_max_(il_own_slot(cache)->rounds, *n), cache->max_batch);
	const int err = il_slabs_get(cache, &count, batch);

	if (err)
		return err;
	slot_tally_locked(cache, (ptrdiff_t)count);
	*n = magazine_copy(cells, *n, batch, batch + count);
	il_magazines_put(cache, count - *n, batch);
	il_park("refilled");
	return 0;
}

int il_magazines_get(struct il_cache *cache, size_t n, void **cells)
{
	for (size_t done = 0; done < n;) {
		struct il_slot *const slot = il_own_slot(cache);
		void **const top = slot->loaded.top;
		size_t some = n - done;

		if (top != slot->loaded.base) {
			some = magazine_copy(cells + done, some, slot->loaded.base, top);
			il_slot_set_top(slot, top - some);
			done += some;
		} else if (!slot_load_full(cache, slot)) {
			const int err = magazines_refill(cache, &some, cells + done);

			if (err) {
				il_magazines_put(cache, done, cells);
				return err;
			}
			done += some;
		}
	}
	return 0;
}
