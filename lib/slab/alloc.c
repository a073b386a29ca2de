// SPDX-License-Identifier: MIT
/* Allocation and freeing, for all that the inline path does not handle. */
#include "core/slabs.h"
#include "core/thread.h"
#include "debug/debug.h"
#include "debug/faults.h"
#include "debug/guard.h"
#include "debug/passthrough.h"
#include "reclaim.h"

#include <string.h>

/* Pairs with the store that ends the settling of every slot. Ask before il_thread_slot(). */
static bool alloc_is_counted(const struct il_cache *cache)
{
	return __atomic_load_n(&cache->counted, __ATOMIC_ACQUIRE);
}

/* After an uncounted call through a slot, during which the cache may have become counted. */
static void alloc_look_again(struct il_cache *cache)
{
	if (il_likely_(il_read(cache->head.slot) != SIZE_MAX))
		return;
	il_cache_lock(cache);
	il_slot_settle(cache, il_own_slot(cache), 0);
	il_cache_raise_peak(cache);
	il_cache_unlock(cache);
}

/* Never overshoots, not even for a moment, or another thread could be refused under the limit. */
static IL_INLINE_ bool alloc_try_reserve(struct il_cache *cache, ptrdiff_t n)
{
	const ptrdiff_t most = il_read(cache->limit) - n;
	ptrdiff_t live = il_read(cache->live);

	do {
		if (live > most)
			return false;
	} while (!il_cas(cache->live, &live, live + n));
	return true;
}

static bool alloc_reserve(struct il_cache *cache, ptrdiff_t n)
{
	const ptrdiff_t most = il_read(cache->limit) - n;
	const ptrdiff_t doubt = il_read(cache->stragglers);
	const ptrdiff_t live = il_read(cache->live);

	/* Their objects matter only this close to the limit, on either side. */
	if (il_unlikely_(doubt) && live + doubt > most && live - doubt <= most)
		il_threads_settle_stragglers(cache);
	return alloc_try_reserve(cache, n);
}

/* Without a slot, an object at a time. False if it was refused. */
static bool alloc_put_one(struct il_cache *cache, void *cell, const void *caller)
{
	if (cache->mode == IL_MODE_PASSTHROUGH)
		return il_passthrough_put(cache, cell);
	if (cache->mode == IL_MODE_DEBUG)
		return il_debug_put(cache, cell, caller);
	il_slabs_put(cache, 1, &cell, false);
	return true;
}

static int alloc_get_one(struct il_cache *cache, void **cell, const void *caller)
{
	size_t one = 1;

	if (cache->mode == IL_MODE_PASSTHROUGH)
		return il_passthrough_get(cache, cell);
	if (cache->mode == IL_MODE_DEBUG)
		return il_debug_get(cache, cell, caller);
	return il_slabs_get(cache, &one, cell);
}

static int alloc_get_direct(struct il_cache *cache, size_t n, void **cells, const void *caller)
{
	for (size_t done = 0; done < n; done++) {
		const int err = alloc_get_one(cache, &cells[done], caller);

		if (err) {
			while (done)
				alloc_put_one(cache, cells[--done], caller);
			return err;
		}
	}
	return 0;
}

static void alloc_raise_peak(struct il_cache *cache, bool counted)
{
	if (!counted)
		il_cache_lock(cache);
	il_cache_raise_peak(cache);
	if (!counted)
		il_cache_unlock(cache);
}

static int alloc_get_cells(struct il_cache *cache, size_t n, void **cells, const void *caller)
{
	const bool counted = alloc_is_counted(cache);
	const struct il_slot *const slot = il_thread_slot(cache);
	int err;

	if (slot && !counted) {
		err = il_magazines_get(cache, n, cells);
		alloc_look_again(cache);
		return err;
	}
	if (!alloc_reserve(cache, (ptrdiff_t)n))
		return -ENOSPC;
	err = slot ? il_magazines_get(cache, n, cells) : alloc_get_direct(cache, n, cells, caller);
	if (slot)
		il_slot_settle(cache, il_own_slot(cache), (ptrdiff_t)n);
	else if (err)
		il_add(cache->live, -(ptrdiff_t)n);
	if (!err)
		alloc_raise_peak(cache, counted);
	return err;
}

static void alloc_put_cells(struct il_cache *cache, size_t n, void *const *cells,
			    const void *caller)
{
	const bool counted = alloc_is_counted(cache);

	if (il_thread_slot(cache)) {
		il_magazines_put(cache, n, cells);
		if (counted)
			il_slot_settle(cache, il_own_slot(cache), 0);
		else
			alloc_look_again(cache);
		return;
	}
	for (size_t i = 0; i < n; i++) {
		if (alloc_put_one(cache, cells[i], caller))
			il_add(cache->live, -1);
	}
}

static bool alloc_fail(struct il_cache *cache, enum il_failure cause, int error)
{
	il_add(cache->failures[cause], 1);
	errno = error;
	return false;
}

/* All @n or, with errno, none. @caller is where the stack of a tracked object starts. */
static bool alloc_objects(struct il_cache *cache, size_t n, void **objects, const void *caller)
{
	if (il_faults_armed(cache) && il_faults_strike(cache))
		return alloc_fail(cache, IL_FAILURE_INJECTED, ENOMEM);

	int err = alloc_get_cells(cache, n, objects, caller);

	if (err == -ENOMEM) {
		il_reclaim_urgently();
		err = alloc_get_cells(cache, n, objects, caller);
	}
	if (err > 0)
		return alloc_fail(cache, IL_FAILURE_CTOR, err);
	if (err)
		return alloc_fail(cache, err == -ENOSPC ? IL_FAILURE_LIMIT : IL_FAILURE_MEMORY,
				  -err);
	for (size_t i = 0; cache->mode == IL_MODE_ANNOTATED && i < n; i++)
		objects[i] = il_guard_open(cache, objects[i]);
	return true;
}

/* None of @objects is NULL. */
static void alloc_free_objects(struct il_cache *cache, size_t n, void *const *objects,
			       const void *caller)
{
	const int saved_errno = errno;

	if (cache->mode == IL_MODE_ANNOTATED) {
		for (size_t i = 0; i < n; i++) {
			void *const cell = il_guard_close(cache, objects[i]);

			if (cell)
				alloc_put_cells(cache, 1, &cell, caller);
		}
	} else {
		alloc_put_cells(cache, n, objects, caller);
	}
	errno = saved_errno;
}

/*
 * Every call on a limited cache comes this way, and most have only to count. Returns the caller's
 * slot if that is so. Without stragglers its tally is its count of cells, and the caller's alone.
 */
static IL_INLINE_ struct il_slot *alloc_counting_slot(const struct il_cache *cache)
{
	if (!alloc_is_counted(cache) || cache->mode != IL_MODE_PLAIN ||
	    __atomic_load_n(&cache->stragglers, __ATOMIC_ACQUIRE))
		return NULL;
	return il_thread_ready_slot(cache);
}

/* These two are out of line, so that the paths that only count have no registers to save. */
__attribute__((__noinline__)) static void *alloc_object(struct il_cache *cache, const void *caller)
{
	void *object;

	return alloc_objects(cache, 1, &object, caller) ? object : NULL;
}

__attribute__((__noinline__)) static void alloc_free_object(struct il_cache *cache, void *object,
							    const void *caller)
{
	alloc_free_objects(cache, 1, &object, caller);
}

void *il_cache_alloc_slow_(struct il_cache *cache)
{
	struct il_slot *const slot = alloc_counting_slot(cache);

	if (!slot || slot->loaded.top == slot->loaded.base || il_faults_armed(cache) ||
	    !alloc_try_reserve(cache, 1))
		return alloc_object(cache, __builtin_return_address(0));

	void *const object = slot->loaded.top[-1];

	il_slot_set_top(slot, slot->loaded.top - 1);
	slot->tally--;
	il_cache_raise_peak(cache);
	return object;
}

void il_cache_free_slow_(struct il_cache *cache, void *object)
{
	struct il_slot *const slot = alloc_counting_slot(cache);

	if (!slot || slot->loaded.top == slot->loaded.end) {
		alloc_free_object(cache, object, __builtin_return_address(0));
		return;
	}
	*slot->loaded.top = object;
	il_slot_set_top(slot, slot->loaded.top + 1);
	slot->tally++;
	il_add(cache->live, -1);
}

void *il_cache_zalloc(struct il_cache *cache)
{
	if (IL_BUG_ON_(cache->ctor != NULL, "zeroing would undo the cache's constructor", cache)) {
		errno = EINVAL;
		return NULL;
	}

	void *object = NULL;

	/* Not by way of the inline path, or every tracked stack would start here. */
	if (!(cache->checks & IL_CACHE_TRACK))
		object = il_cache_pop_(cache);
	else if (!alloc_objects(cache, 1, &object, __builtin_return_address(0)))
		return NULL;
	return object ? memset(object, 0, cache->size) : NULL;
}

size_t il_cache_alloc_bulk(struct il_cache *cache, size_t n, void **objects)
{
	/* More than the address space holds: refuse before trying to fill it. */
	if (n > PTRDIFF_MAX / il_size_max_(cache->stride, sizeof(*objects)))
		return alloc_fail(cache, IL_FAILURE_MEMORY, ENOMEM);
	return n && alloc_objects(cache, n, objects, __builtin_return_address(0)) ? n : 0;
}

void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects)
{
	for (size_t first = 0, end = 0; first < n; first = ++end) {
		while (end < n && objects[end])
			end++;
		if (end > first)
			alloc_free_objects(cache, end - first, objects + first,
					   __builtin_return_address(0));
	}
}
