// SPDX-License-Identifier: MIT
/* il_move(): copying an object out of a sparse slab. */
#include "alloc.h"
#include "core/charge.h"
#include "debug/misuse.h"
#include "owner.h"
#include "reclaim.h"

#include <inlay/object.h>

#include <string.h>

/*
 * Over a fifth of its pages is free, and the cache has a page to gain. The slab that moves are
 * filling does not count, so an object that has moved stays where it is.
 */
static bool move_is_sparse(const struct il_slab *slab)
{
	const struct il_cache *const cache = slab->cache;
	const size_t used = (cache->slab_cells - slab->free_cells) * cache->stride;

	il_assert_locked(&cache->lock);
	return slab != cache->slabs.move_target && il_slabs_fragmented(cache) >= cache->grain &&
	       used < slab->resident_bytes - slab->resident_bytes / 5;
}

/* The new cell stands in for the old one, so neither counts as an allocation or a free. */
static void *move_get_cell(struct il_slab *slab, const void *object)
{
	struct il_cache *const cache = slab->cache;
	void *cell = NULL;

	il_lock(&cache->lock);

	const bool is_free = il_bit_test(slab->bitmap, il_slab_index(slab, object));

	if (!is_free && move_is_sparse(slab))
		cell = il_slabs_take_for_move(cache, slab);
	il_unlock(&cache->lock);
	if (is_free)
		il_misuse_object(object, "il_move");
	return cell;
}

static void move_put_cell(struct il_cache *cache, void *cell)
{
	il_lock(&cache->lock);
	il_slabs_put(cache, 1, &cell, &(struct il_yield){ .idle = false });
	il_unlock(&cache->lock);
}

void *il_move(void *object, void (*relink)(void *from, void *to, void *arg), void *arg)
{
	if (!object)
		return NULL;

	const struct il_owned owned = il_owner_of(object, __func__, IL_CALLER);
	struct il_cache *const cache = owned.cache;

	if (!cache || cache->ctor || cache->dtor)
		return object;

	const struct il_request request = { IL_CALLER, owned.size };
	const void *const outer = il_caller_enter(IL_CALLER);
	const bool checked = cache->ops->size_of;
	const int saved_errno = errno;
	void *copy = NULL;

	if (!checked)
		copy = move_get_cell(owned.slab, object);
	else if (cache->ops->get(cache, 1, &copy, request))
		copy = NULL;
	if (copy) {
		memcpy(copy, object, owned.size);
		if (relink)
			relink(object, copy, arg);
		if (checked)
			cache->ops->put(cache, 1, &object, request.caller);
		else
			move_put_cell(cache, object);
		il_reclaim_note_use(cache);
	}
	errno = saved_errno;
	il_caller_leave(outer);
	return copy ? copy : object;
}
