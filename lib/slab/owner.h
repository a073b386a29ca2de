/* SPDX-License-Identifier: MIT */
/* Finding the cache of an object that the program has named by its address alone. */
#ifndef IL_LIB_SLAB_OWNER_H_
#define IL_LIB_SLAB_OWNER_H_

#include "core/slabs.h"

struct il_owned {
	struct il_cache *cache; /* NULL for a bad pointer, which has been reported */
	struct il_slab *slab;	/* NULL in pass-through */
	size_t size;		/* what il_usable_size() returns */
};

static inline bool il_is_guest(struct il_owned owned)
{
	return owned.slab && owned.slab->guest;
}

/* The slow half of il_owner_of(): for checking modes, guests and bad pointers. */
struct il_owned il_owner_of_checked(const void *object, const char *where, const void *caller);

/*
 * Finds the cache of @object, or reports a bad pointer. @where is the name of the public call and
 * @caller its return address, for that report. Call it with no lock held.
 */
static inline struct il_owned il_owner_of(const void *object, const char *where, const void *caller)
{
	struct il_slab *const slab = il_map_find_near(&il_map_home, object);

	if (il_likely_(slab && !slab->guest && !slab->cache->ops->size_of &&
		       il_slab_index(slab, object) < slab->cache->slab_cells))
		return (struct il_owned){ slab->cache, slab, slab->cache->size };
	return il_owner_of_checked(object, where, caller);
}

#endif
