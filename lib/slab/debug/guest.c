// SPDX-License-Identifier: MIT
/* The table of guests, their rooms, and opening and closing their pages. See guest.h. */
#include "guest.h"

#include "../../checker.h"
#include "../core/count.h"
#include "checked.h"
#include "misuse.h"
#include "record.h"

#include <stdlib.h>
#include <string.h>

/* Each open guest costs two of the process's mappings, of which Linux allows 65,530 by default. */
#define GUEST_MAX_OPEN (IL_GUEST_ROOMS / 2)

/*
 * A freed guest's room is not reused until guest_attempts has risen by this much, so that a use
 * after free keeps faulting for a while.
 */
#define GUEST_QUARANTINE (IL_GUEST_ROOMS / 4)

/* The most address space for all large rooms together. Rooms of the least size do not count. */
#define GUEST_MAX_LARGE_BYTES ((size_t)128 << 20)

/* All atomic. With no lock to inherit, the worst that a fork() can do is leave a room busy. */
static void *guest_table;
static size_t guest_attempts;
static size_t guest_open;
static size_t guest_large_bytes;

struct il_guest *il_guests(void)
{
	return __atomic_load_n(&guest_table, __ATOMIC_ACQUIRE);
}

static void guest_set_state(struct il_guest *guest, enum il_guest_state state)
{
	il_checker_release(&guest->state);
	il_publish(guest->state, state);
}

static bool guest_claim(struct il_guest *guest, enum il_guest_state from)
{
	if (!__atomic_compare_exchange_n(&guest->state, &from, IL_GUEST_BUSY, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return false;
	il_checker_acquire(&guest->state);
	return true;
}

/*
 * Claims a vacant or closed guest, or returns NULL. Rooms are tried in turn, so the one that is
 * reused has usually been closed the longest.
 */
static struct il_guest *guest_find_room(void)
{
	struct il_guest *const table =
		(void *)il_map_node(&guest_table, IL_GUEST_ROOMS * sizeof(*table));

	for (size_t tries = 0; table && tries < IL_GUEST_ROOMS; tries++) {
		const size_t now = il_add(guest_attempts, 1);
		struct il_guest *const guest = &table[now % IL_GUEST_ROOMS];

		if (guest_claim(guest, IL_GUEST_VACANT) ||
		    (now - il_read(guest->closed_at) >= GUEST_QUARANTINE &&
		     guest_claim(guest, IL_GUEST_CLOSED)))
			return guest;
	}
	return NULL;
}

static void guest_leave_map(struct il_guest *guest)
{
	if (guest->cache)
		il_map_erase(&guest->room);
	il_publish(guest->cache, NULL);
}

static size_t guest_room_align(void)
{
	return il_size_max_(IL_UNIT, il_page_size());
}

static size_t guest_room_bytes(size_t stride)
{
	const size_t page = il_page_size();

	return il_round_up(il_round_up(stride, page) + 2 * page, guest_room_align());
}

/* What a room of @bytes counts against GUEST_MAX_LARGE_BYTES. */
static size_t guest_charge(size_t bytes)
{
	return bytes > guest_room_bytes(1) ? bytes : 0;
}

/*
 * Gives a busy guest a room of @bytes, with every page inaccessible and no entry in the address
 * map. Reuses its old room if that has the right size. Returns false if there is no room.
 */
static bool guest_fit_room(struct il_guest *guest, size_t bytes)
{
	const size_t charge = guest_charge(bytes);

	guest_leave_map(guest);
	if (guest->room.bytes == bytes)
		return true;
	if (guest->room.bytes && !il_mapping_destroy(&guest->mapping))
		return false;
	il_add(guest_large_bytes, -guest_charge(guest->room.bytes));
	guest->room.bytes = 0;
	if ((charge && il_add(guest_large_bytes, charge) > GUEST_MAX_LARGE_BYTES) ||
	    !(guest->room.base = il_mapping_reserve(&guest->mapping, bytes, guest_room_align()))) {
		il_add(guest_large_bytes, -charge);
		return false;
	}
	guest->room.bytes = bytes;
	return true;
}

/* If the system refuses, the pages stay open, and a use after free goes unnoticed. */
static void guest_close_pages(const struct il_guest *guest)
{
	const size_t bytes = (size_t)(guest->open_end - guest->open_start);

	il_mapping_protect(guest->open_start, bytes, false);
	il_mapping_release(guest->open_start, bytes);
}

static bool guest_open_pages(struct il_guest *guest, const struct il_cache *cache)
{
	const size_t page = il_page_size();
	const size_t bytes = il_round_up(cache->stride, page);

	if (!guest_fit_room(guest, guest_room_bytes(cache->stride)))
		return false;
	guest->open_start = guest->room.base + page;
	guest->open_end = guest->open_start + bytes;
	return il_mapping_protect(guest->open_start, bytes, true);
}

/*
 * Sets up the guest's slab of one cell. Its refile_at is 0, so the fast loop in give.c always
 * leaves the cell to slabs_put_first(), which knows about guests.
 */
static void guest_describe(struct il_guest *guest, struct il_cache *cache)
{
	const size_t name_bytes = strnlen(cache->name, sizeof(guest->name) - 1);

	*guest->slab = (struct il_slab){
		.guest = guest,
		.cache = cache,
		.span = { .base = guest->open_end - cache->stride, .bytes = cache->stride },
		.cells = 1,
		.side = &guest->side,
		.samples = &guest->group,
	};
	guest->group = (struct il_sample_group){ .marks = 0 };
	guest->side = true;
	memcpy(guest->name, cache->name, name_bytes);
	guest->name[name_bytes] = '\0';
}

static bool guest_move_in(struct il_guest *guest, struct il_cache *cache)
{
	if (!guest->slab)
		guest->slab = calloc(1, sizeof(struct il_slab) + sizeof(unsigned long));
	if (!guest->slab || !guest_open_pages(guest, cache))
		return false;
	guest_describe(guest, cache);
	if (!il_map_insert(&guest->room, guest->slab)) {
		il_publish(guest->cache, cache);
		if (!il_cache_construct(cache, guest->slab->span.base))
			return true;
	}
	guest_leave_map(guest);
	guest_close_pages(guest);
	return false;
}

/* Returns a guest in the state IL_GUEST_BUSY, with its object constructed, or NULL. */
static struct il_guest *guest_make(struct il_cache *cache)
{
	struct il_guest *const guest =
		il_add(guest_open, 1) <= GUEST_MAX_OPEN ? guest_find_room() : NULL;

	if (guest && guest_move_in(guest, cache))
		return guest;
	if (guest)
		guest_set_state(guest, IL_GUEST_VACANT);
	il_add(guest_open, SIZE_MAX);
	return NULL;
}

/*
 * For a cache with a constructor: constructs a guest, and then destructs @object. Both exist for a
 * while, so the limit must have room for one more, and cache->destructing counts the extra one.
 */
static struct il_guest *guest_make_instead_of(struct il_cache *cache, void *object)
{
	il_lock(&cache->lock);

	const bool allowed = cache->held + (ptrdiff_t)cache->destructing < cache->limit;

	cache->destructing += allowed;
	il_unlock(&cache->lock);
	if (!allowed)
		return NULL;

	struct il_guest *const guest = guest_make(cache);

	if (guest)
		il_cache_destruct(cache, object);
	il_lock(&cache->lock);
	il_count_end_destructing(cache, 1);
	il_unlock(&cache->lock);
	return guest;
}

void *il_guest_replace(struct il_cache *cache, void *object)
{
	const struct il_place place = il_place_of(cache, object);

	if (!place.slab || place.slab->guest || cache->align > il_page_size() ||
	    guest_room_bytes(cache->stride) > GUEST_MAX_LARGE_BYTES)
		return object;

	struct il_guest *const guest =
		cache->ctor ? guest_make_instead_of(cache, object) : guest_make(cache);

	if (!guest)
		return object;
	if (il_read(cache->watch) & IL_WATCH_STATES)
		il_checked_set(place, false);
	guest->stand_in = object;
	guest->size = cache->size;
	guest->allocated = guest->freed = NULL;
	guest_set_state(guest, IL_GUEST_OPEN);
	return guest->slab->span.base;
}

void il_guest_watch(void *object, size_t size, const struct il_stack *allocated)
{
	const struct il_slab *const slab = il_map_find(object);

	if (!slab || !slab->guest)
		return;
	slab->guest->size = size;
	slab->guest->allocated = allocated;
	memset((char *)object + size, IL_RED_BYTE, slab->span.bytes - size);
}

bool il_guest_verify(const struct il_guest *guest)
{
	const struct il_span *const cell = &guest->slab->span;
	const unsigned char *const object = (const unsigned char *)cell->base;
	struct il_damage damage = { .where = "il_cache_free" };

	if (guest->size == cell->bytes ||
	    !il_find_damage(object, (ptrdiff_t)guest->size, cell->bytes - guest->size, IL_RED_BYTE,
			    &damage))
		return true;
	il_misuse_damage(guest->slab->cache, "write past the end of an object", object, &damage);
	return false;
}

/* Closes the guest's pages and returns its stand-in. Another thread may then reuse the guest. */
static void *guest_close(struct il_guest *guest)
{
	void *const stand_in = guest->stand_in;

	guest_close_pages(guest);
	il_publish(guest->closed_at, il_read(guest_attempts));
	guest_set_state(guest, IL_GUEST_CLOSED);
	il_add(guest_open, SIZE_MAX);
	return stand_in;
}

void il_guest_free(struct il_guest *guest, const struct il_stack *freed)
{
	struct il_cache *const cache = guest->slab->cache;

	il_cache_destruct(cache, guest->slab->span.base);
	guest->freed = freed;

	void *const stand_in = guest_close(guest);

	il_lock(&cache->lock);
	cache->held--;
	il_slabs_put(cache, 1, &stand_in, &(struct il_yield){ .idle = false });
	il_unlock(&cache->lock);
}

void *il_guest_dismiss(struct il_guest *guest)
{
	guest->size = guest->slab->cache->size;
	guest->allocated = NULL;
	return guest_close(guest);
}

void il_guests_forget(const struct il_cache *cache)
{
	struct il_guest *const table = il_guests();

	for (size_t i = 0; table && i < IL_GUEST_ROOMS; i++) {
		struct il_guest *const guest = &table[i];

		if (il_read(guest->cache) != cache || !guest_claim(guest, IL_GUEST_CLOSED))
			continue;
		if (guest->cache == cache)
			guest_leave_map(guest);
		guest_set_state(guest, IL_GUEST_CLOSED);
	}
}
