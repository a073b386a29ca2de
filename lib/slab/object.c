// SPDX-License-Identifier: MIT
/* il_free() and il_usable_size(), and the search for an object's cache that they need. */
#include "alloc.h"
#include "debug/misuse.h"
#include "debug/shadow.h"
#include "owner.h"

#include <inlay/object.h>

struct il_owned il_owner_of_checked(const void *object, const char *where)
{
	struct il_slab *const slab = il_map_find(object);
	struct il_cache *const cache = slab ? slab->cache : il_shadow_find(object);
	const size_t size = cache && cache->ops->size_of ? cache->ops->size_of(cache, object) : 0;

	if (size)
		return (struct il_owned){ cache, slab, size };
	il_misuse_object(object, where);
	return (struct il_owned){ .cache = NULL };
}

void il_free(void *object)
{
	struct il_cache *const cache = object ? il_owner_of(object, __func__).cache : NULL;

	if (cache && !il_cache_try_push(cache, object))
		il_free_objects(cache, 1, &object, __builtin_return_address(0));
}

size_t il_usable_size(const void *object)
{
	return object ? il_owner_of(object, __func__).size : 0;
}
