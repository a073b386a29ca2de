/* SPDX-License-Identifier: MIT */
/*
 * Guests: sampled objects that live between guard pages, outside their cache's slabs.
 *
 * An ordinary cell stands in for each, unused, so that limits and counts need not know. A guest has
 * a slab of one cell in the address map, so that it may be freed inline once sampling has stopped,
 * and be cached and handed out like any cell. It ends when it is freed as a sample, or when it
 * reaches the slabs. No lock may be held, unless a comment says otherwise.
 */
#ifndef IL_LIB_SLAB_GUEST_H_
#define IL_LIB_SLAB_GUEST_H_

#include "../core/slabs.h"

#define IL_GUEST_ROOMS 2048U

enum il_guest_state {
	IL_GUEST_VACANT,
	IL_GUEST_BUSY, /* one thread is changing it */
	IL_GUEST_OPEN,
	IL_GUEST_CLOSED,
};

/*
 *   room:  | guard | padding, object, slack | guard ... |
 *
 * Neither this nor its slab is ever freed, so a signal handler or a stale pointer may look at them.
 */
struct il_guest {
	enum il_guest_state state; /* atomic; a release of OPEN or CLOSED publishes the rest */
	struct il_cache *cache;	   /* atomic; NULL while the slab is not in the address map */
	struct il_slab *slab;
	struct il_mapping mapping;
	struct il_span room; /* whole units, inside the mapping */
	char *open_start;    /* the pages that the object reaches into */
	char *open_end;
	void *stand_in;
	size_t closed_at; /* atomic: the count of attempts to find a room, at the time */
	struct il_sample_group group;
	char side; /* its state byte, in a checked cache */

	/* These hold while it is marked as a sample, and after it was freed as one. */
	size_t size;
	const struct il_stack *allocated;
	const struct il_stack *freed;

	char name[64]; /* the start of the cache's, which may be gone by the time of a fault */
};

/* IL_GUEST_ROOMS of them, or NULL before the first. Safe in a signal handler. */
struct il_guest *il_guests(void);

/* Returns a guest in place of a new @object, or else @object. May run both callbacks. */
void *il_guest_replace(struct il_cache *cache, void *object);

/* If @object is a guest, notes its allocation and paints the slack after its @size. */
void il_guest_watch(void *object, size_t size, const struct il_stack *allocated);

/* As il_usable_size(), or 0 if @object is not this guest, or it is closed. */
static inline size_t il_guest_size_of(const struct il_guest *guest, const void *object)
{
	const struct il_slab *const slab = guest->slab;

	if (object != slab->span.base || !il_read(slab->cells))
		return 0;
	return il_read(guest->group.marks) ? guest->size : slab->cache->size;
}

/* False, and a report, if the slack has been written. */
bool il_guest_verify(const struct il_guest *guest);

/* For a guest whose slab has been given 0 cells: destructs and closes it, and frees its stand-in. */
void il_guest_free(struct il_guest *guest, const struct il_stack *freed);

/* As the dismiss of struct il_cache_ops. */
void *il_guest_dismiss(struct il_guest *guest);

/* Takes the closed guests of a dying cache out of the address map. */
void il_guests_forget(const struct il_cache *cache);

#endif
