// SPDX-License-Identifier: MIT
/* il_move(): copying an object out of a sparse slab. */
#include "../checker.h"
#include "core/count.h"
#include "debug/checked.h"
#include "debug/misuse.h"
#include "debug/sample.h"
#include "owner.h"
#include "reclaim.h"

#include <inlay/object.h>

#include <string.h>

/*
 * Is it worth moving objects out of @slab? Over a fifth of its resident bytes must be free, and the
 * cache must have at least a page to gain. move_target is never sparse, so an object that has just
 * moved stays where it is.
 */
static bool move_is_sparse(const struct il_slab *slab)
{
	const struct il_cache *const cache = slab->cache;
	const size_t used = (cache->slab_cells - slab->free_cells) * cache->stride;

	il_assert_locked(&cache->lock);
	return slab != cache->slabs.move_target && il_slabs_fragmented(cache) >= cache->grain &&
	       used < slab->resident_bytes - slab->resident_bytes / 5;
}

/*
 * Returns the cell that @object is to move to, or NULL if it is to stay. The new cell replaces the
 * old one, so cache->held does not change and the limit does not apply.
 */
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
	if (cell && il_read(cache->watch) & IL_WATCH_STATES)
		il_checked_open(cache, cell);
	return cell;
}

/*
 * Gives the old cell straight to its slab. If it must be @kept, because relink left it in a
 * container, it counts as one more live object instead.
 */
static void move_put_cell(struct il_slab *slab, void *cell, bool kept)
{
	struct il_cache *const cache = slab->cache;

	if (!kept && il_read(cache->watch) & IL_WATCH_STATES)
		il_checked_set((struct il_place){ slab, il_slab_index(slab, cell) }, false);
	il_lock(&cache->lock);
	if (kept)
		il_count_add_unasked(cache);
	else
		il_slabs_put(cache, 1, &cell, &(struct il_yield){ .idle = false });
	il_unlock(&cache->lock);
}

/* Returns the copy, or NULL if @object stays. */
static void *move_object(struct il_owned owned, void *object,
			 void (*relink)(void *from, void *to, void *arg), void *arg)
{
	struct il_cache *const cache = owned.cache;
	const struct il_request request = { il_caller, owned.size };
	void *copy = NULL;

	if (!cache->ops->thorough)
		copy = move_get_cell(owned.slab, object);
	else if (cache->ops->get(cache, 1, &copy, request))
		copy = NULL;
	if (!copy)
		return NULL;
	memcpy(copy, object, owned.size);
	if (cache->links)
		il_links_detach(cache->links, copy);
	il_sample_move(cache, object, copy);
	il_checker_before_callback();
	if (relink)
		relink(object, copy, arg);

	const bool kept =
		il_misuse_if_linked(cache, "link that relink left behind", "il_move", object);

	if (!cache->ops->thorough)
		move_put_cell(owned.slab, object, kept);
	else if (!kept)
		cache->ops->put(cache, 1, &object);
	il_reclaim_note_use(cache);
	return copy;
}

void *il_move(void *object, void (*relink)(void *from, void *to, void *arg), void *arg)
{
	if (!object)
		return NULL;

	const struct il_owned owned = il_owner_of(object, __func__, IL_CALLER);

	if (!owned.cache || owned.cache->ctor || owned.cache->dtor || il_is_guest(owned))
		return object;

	const void *const outer = il_caller_enter(IL_CALLER);
	const int saved_errno = errno;
	void *const copy = move_object(owned, object, relink, arg);

	errno = saved_errno;
	il_caller_leave(outer);
	return copy ? copy : object;
}
