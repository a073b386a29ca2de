/* SPDX-License-Identifier: MIT */
/* Finding the cache of an object that the program has named by its address alone. */
#ifndef IL_LIB_SLAB_OWNER_H_
#define IL_LIB_SLAB_OWNER_H_

#include "core/slabs.h"

struct il_owned {
	struct il_cache *cache; /* NULL if the pointer is no object's, which has been reported */
	struct il_slab *slab;	/* NULL in pass-through */
	size_t size;		/* as il_usable_size() */
};

static inline bool il_is_guest(struct il_owned owned)
{
	return owned.slab && owned.slab->guest;
}

struct il_owned il_owner_of_checked(const void *object, const char *where, const void *caller);

/* @where and @caller are those of the public call, for the report. No lock may be held. */
static inline struct il_owned il_owner_of(const void *object, const char *where, const void *caller)
{
	struct il_slab *const slab = il_map_find(object);

	if (il_likely_(slab && !slab->guest && !slab->cache->ops->size_of &&
		       il_slab_index(slab, object) < slab->cache->slab_cells))
		return (struct il_owned){ slab->cache, slab, slab->cache->size };
	return il_owner_of_checked(object, where, caller);
}

#endif
