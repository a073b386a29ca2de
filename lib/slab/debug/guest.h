/* SPDX-License-Identifier: MIT */
/*
 * A guest is a sampled object that lives between guard pages, outside its cache's slabs. Its room
 * is the address space that holds it and those pages.
 *
 * Each guest keeps one ordinary cell out of the slabs, unused, as its stand-in, so that limits and
 * counts need not know about guests. A guest also has a slab of one cell in the address map. So
 * once sampling has stopped it can be freed inline, cached, and handed out like any other cell. It
 * is closed when il_sample_end() sees its free, or else when it comes down to the slabs.
 *
 * Call these functions with no lock held, unless a comment says otherwise.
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
 * One entry of the table of guests. The object lies at the end of its open pages:
 *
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
	size_t closed_at; /* atomic: guest_attempts when it was closed */
	struct il_sample_group group;
	char side; /* its state byte, in a checked cache */

	/* These are valid while it is marked as a sample, and after it was freed as one. */
	size_t size;
	const struct il_stack *allocated;
	const struct il_stack *freed;

	char name[64]; /* the cache's name, cut short; a fault may come after the cache is gone */
};

/* The table of IL_GUEST_ROOMS guests, or NULL before the first. Takes no lock; signal-safe. */
struct il_guest *il_guests(void);

/*
 * Returns a guest to hand out in place of the newly allocated @object, which becomes its stand-in.
 * Returns @object itself if no guest can be made. May run the constructor and the destructor.
 */
void *il_guest_replace(struct il_cache *cache, void *object);

/*
 * If @object is a guest, records its allocation, and paints the slack between its @size and the
 * guard page, for il_guest_verify().
 */
void il_guest_watch(void *object, size_t size, const struct il_stack *allocated);

/* What il_usable_size() returns, or 0 if @object is not this guest's or has been freed. */
static inline size_t il_guest_size_of(const struct il_guest *guest, const void *object)
{
	const struct il_slab *const slab = guest->slab;

	if (object != slab->span.base || !il_read(slab->cells))
		return 0;
	return il_read(guest->group.marks) ? guest->size : slab->cache->size;
}

/* If the slack after the object has been written to, reports that and returns false. */
bool il_guest_verify(const struct il_guest *guest);

/* Destructs and closes a guest, and frees its stand-in. The caller has set slab->cells to 0. */
void il_guest_free(struct il_guest *guest, const struct il_stack *freed);

/* The dismiss() operation of the plain and the checked mode. */
void *il_guest_dismiss(struct il_guest *guest);

/* Takes the closed guests of a dying cache out of the address map. */
void il_guests_forget(const struct il_cache *cache);

#endif
