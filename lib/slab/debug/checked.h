/* SPDX-License-Identifier: MIT */
/*
 * The checked mode, for IL_CACHE_CHECK_FREE with no other check. Each cell has a state byte in
 * slab->side, which is true while its object is live. The byte needs no lock, and lies away from
 * the object, where no stray write reaches it.
 */
#ifndef IL_LIB_SLAB_CHECKED_H_
#define IL_LIB_SLAB_CHECKED_H_

#include "../core/slabs.h"

/* Is the process known to have only one thread? glibc tells since 2.32. */
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IL_SINGLE_THREADED __libc_single_threaded
#else
#define IL_SINGLE_THREADED false
#endif

/* Gives a new cache its state bytes. */
void il_checked_plan(struct il_cache *cache);

static inline char *il_checked_state(struct il_place place)
{
	return &place.slab->side[place.index];
}

static inline void il_checked_set(struct il_place place, bool live)
{
	il_write(*il_checked_state(place), live);
}

/*
 * Marks @cell, which must be one of the cache's, as live. il_carved_base() does not work for a huge
 * object or a guest, but their slabs have only one cell.
 */
static IL_INLINE_ void il_checked_open(const struct il_cache *cache, const void *cell)
{
	struct il_slab *const slab = il_map_find_near(&cache->home, cell);

	if (il_unlikely_(il_read(slab->cells) == 1))
		il_write(slab->side[0], true);
	else
		il_write(slab->side[il_cell_index(cache->divisor, cell,
						  il_carved_base(cache, cell))],
			 true);
}

/*
 * Marks an object as free. Returns false if it was not live. Of two racing frees, one succeeds. That
 * takes an atomic operation, which can be a quarter of a checked pair's time, so a process of one
 * thread does without.
 */
static inline bool il_checked_claim(char *state)
{
	char live = true;

	if (IL_SINGLE_THREADED) {
		live = *state;
		*state = false;
		return live;
	}
	return __atomic_compare_exchange_n(state, &live, false, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED);
}

#endif
