// SPDX-License-Identifier: MIT
/*
 * The out-of-line half of freeing: what happens when the inline push in <inlay/slab.h> misses, and
 * il_cache_free_bulk().
 */
#include "alloc.h"
#include "debug/checked.h"
#include "debug/misuse.h"
#include "debug/sample.h"
#include "reclaim.h"

/*
 * Frees one object of a cache that has links or is being sampled.
 *
 * It first makes sure that @object is an object, since the links of a bad pointer mean nothing and
 * may not even be mapped. A mode that has size_of() reports a bad pointer itself, in put().
 */
static void free_watched(struct il_cache *cache, void *object)
{
	const struct il_cache_ops *const ops = cache->ops;
	const bool live = ops->size_of ? ops->size_of(cache, object) != 0 :
					 il_place_of(cache, object).slab != NULL;

	if (!live && !ops->size_of)
		il_misuse_free(cache, object);
	else if (!live ||
		 (!il_misuse_if_linked(cache, "free of a linked object", "il_cache_free", object) &&
		  !il_sample_end(cache, object)))
		ops->put(cache, 1, &object);
}

/* The general path, through cache->ops. None of @objects is NULL. */
static void free_objects(struct il_cache *cache, size_t n, void *const *objects, const void *caller)
{
	const void *const outer = il_caller_enter(caller);
	const int saved_errno = errno;

	if (il_read(cache->watch) & ~IL_WATCH_STATES) {
		for (size_t i = 0; i < n; i++)
			free_watched(cache, objects[i]);
	} else {
		cache->ops->put(cache, n, objects);
	}
	il_reclaim_note_use(cache);
	errno = saved_errno;
	il_caller_leave(outer);
}

/*
 * The fast path of a watched cache, whose inline calls always miss. Makes the checks that @watch
 * names, and pushes on the magazine without a lock, as the inline path would.
 *
 * Returns false, with nothing changed, if a check is in doubt or the push misses. free_long() then
 * decides whether there is a bug to report.
 */
static IL_INLINE_ bool free_short(struct il_cache *cache, void *object,
				  const struct il_cache_thread_v2_ *table, unsigned watch)
{
	const size_t slot = il_read(cache->slot);
	char *state = NULL;

	if (il_unlikely_(slot >= table->size))
		return false;
	if (watch & IL_WATCH_STATES || watch & IL_WATCH_SAMPLES) {
		const struct il_place place = il_carved_place_of(cache, object);

		if (il_unlikely_(!place.slab ||
				 (watch & IL_WATCH_SAMPLES && il_sample_is_marked(place))))
			return false;
		if (watch & IL_WATCH_STATES)
			state = il_checked_state(place);
	}
	if (watch & IL_WATCH_LINKS && !il_link_words_are_zero(&cache->link_words, object))
		return false;
	if (watch & IL_WATCH_STATES && il_unlikely_(!il_checked_claim(state)))
		return false;
	il_park("claimed");
	if (il_likely_(il_cache_slot_push_(table, slot, object)))
		return true;
	if (watch & IL_WATCH_STATES)
		il_write(*state, true);
	return false;
}

/*
 * For a free that free_short() has declined. Not inlined, so that free_short() needs no stack
 * frame.
 *
 * free_short() accepts only links that are all zero, but an unlinked node need not be, as after an
 * RCU delete. So if links are all that is watched, and il_links_find_used() finds none in use, the
 * push is tried again before the lock is taken.
 */
__attribute__((__noinline__)) static void free_long(struct il_cache *cache, void *object,
						    const struct il_cache_thread_v2_ *table,
						    const void *caller)
{
	if (il_read(cache->watch) != IL_WATCH_LINKS || il_read(cache->slot) >= table->size ||
	    il_links_find_used(cache->links, object) || !free_short(cache, object, table, 0))
		free_objects(cache, 1, &object, caller);
}

void il_free_object(struct il_cache *cache, void *object, const struct il_cache_thread_v2_ *table,
		    const void *caller)
{
	if (!free_short(cache, object, table, il_read(cache->watch)))
		free_long(cache, object, table, caller);
}

/* For binaries of release 1.0. It is weak for the same reason as il_cache_alloc_slow_(). */
IL_ENTRY __attribute__((__weak__)) void il_cache_free_slow_(struct il_cache *cache, void *object)
{
	il_free_for(cache, object, IL_CALLER);
}

IL_ENTRY void il_cache_free_miss_(struct il_cache *cache, void *object,
				  struct il_cache_thread_v2_ *table)
{
	const unsigned watch = il_read(cache->watch);
	bool done;

	if (il_likely_(watch == IL_WATCH_STATES))
		done = free_short(cache, object, table, IL_WATCH_STATES);
	else if (watch == IL_WATCH_SAMPLES)
		done = free_short(cache, object, table, IL_WATCH_SAMPLES);
	else if (watch == IL_WATCH_LINKS)
		done = free_short(cache, object, table, IL_WATCH_LINKS);
	else
		done = free_short(cache, object, table, watch);
	if (il_likely_(done))
		return;
	if (il_likely_(il_makes_caches()))
		free_long(cache, object, table, IL_CALLER);
	else
		il_cache_free_slow_(cache, object);
}

/*
 * Frees the array in runs that have no NULL in them. A pointer that repeats the one before it
 * starts a new run, because il_cells_put() checks only the start of a run for a double free.
 */
void il_cache_free_bulk(struct il_cache *cache, size_t n, void **objects)
{
	for (size_t first = 0, end = 1; first < n; first = end++) {
		if (!objects[first])
			continue;
		while (end < n && objects[end] && objects[end] != objects[end - 1])
			end++;
		free_objects(cache, end - first, objects + first, IL_CALLER);
	}
}
