// SPDX-License-Identifier: MIT
/* il_free() and il_usable_size(), and the slow half of il_owner_of(), which they rely on. */
#include "alloc.h"
#include "debug/guest.h"
#include "debug/misuse.h"
#include "debug/shadow.h"
#include "owner.h"

#include <inlay/object.h>

struct il_owned il_owner_of_checked(const void *object, const char *where, const void *caller)
{
	struct il_slab *const slab = il_map_find(object);
	struct il_cache *const cache = slab ? slab->cache : il_shadow_find(object);
	size_t size = cache && cache->ops->size_of ? cache->ops->size_of(cache, object) : 0;

	if (cache && slab && slab->guest && (size || !cache->ops->size_of))
		size = il_guest_size_of(slab->guest, object);
	if (size)
		return (struct il_owned){ cache, slab, size };

	const void *const outer = il_caller_enter(caller);

	il_misuse_object(object, where);
	il_caller_leave(outer);
	return (struct il_owned){ .cache = NULL };
}

void il_free(void *object)
{
	struct il_cache *const cache =
		object ? il_owner_of(object, __func__, IL_CALLER).cache : NULL;

	if (cache)
		il_free_for(cache, object, IL_CALLER);
}

size_t il_usable_size(const void *object)
{
	return object ? il_owner_of(object, __func__, IL_CALLER).size : 0;
}
