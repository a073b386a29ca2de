// SPDX-License-Identifier: MIT
/* Making a cache, choosing its mode and its layout, setting its limit, and destroying it. */
#include "../checker.h"
#include "alloc.h"
#include "core/cells.h"
#include "core/count.h"
#include "core/registry.h"
#include "core/thread.h"
#include "debug/checked.h"
#include "debug/env.h"
#include "debug/faults.h"
#include "debug/guest.h"
#include "debug/misuse.h"
#include "debug/modes.h"
#include "debug/record.h"
#include "debug/sample.h"
#include "debug/stack.h"
#include "life.h"
#include "os/meta.h"
#include "reclaim.h"

#include <stdlib.h>
#include <string.h>

static int cache_plain_get(struct il_cache *cache, size_t n, void **objects,
			   struct il_request request)
{
	(void)request;
	return il_cells_get(cache, n, objects);
}

/* The plain mode: nothing is checked, and a cell holds only its object. */
static const struct il_cache_ops cache_plain_ops = {
	.name = "plain",
	.get = cache_plain_get,
	.put = il_cells_put,
	.construct = il_cache_construct,
	.destruct = il_cache_destruct,
	.reject = il_misuse_cell,
	.dismiss = il_guest_dismiss,
};

/* Sets cache->ops and cache->checks from the flags, the environment and any checker present. */
static void cache_choose_mode(struct il_cache *cache, unsigned flags, const struct il_env *env)
{
	const unsigned checks = (flags | env->checks) & IL_CACHE_DEBUG;

	cache->ops = &cache_plain_ops;
	if (il_checker_wants_blocks(env->checker))
		cache->ops = &il_passthrough_ops;
	else if (il_checker_wants_marks())
		cache->ops = &il_annotated_ops;
	if (checks && cache->ops != &il_passthrough_ops) {
		const bool cheap = checks == IL_CACHE_CHECK_FREE &&
				   cache->ops == &cache_plain_ops && !cache->ctor && !cache->dtor;

		cache->ops = cheap ? &il_checked_ops : &il_debug_ops;
		cache->checks = checks | IL_CACHE_CHECK_FREE;
	}
	if (cache->checks & IL_CACHE_TRACK)
		il_stack_prepare();
}

/*
 * Gives the cache a slot in the threads' tables, so that calls can pop and push without going
 * through cache->ops. A cache whose mode or injected failures must see every call gets none.
 */
static void cache_take_slot(struct il_cache *cache)
{
	il_lock(&cache->lock);
	if (!cache->ops->thorough && cache->base_rounds && !il_faults_armed(cache) &&
	    il_magazines_can_inline()) {
		il_publish(cache->slot, cache->id * sizeof(struct il_slot));
		il_cache_route(cache);
	}
	il_unlock(&cache->lock);
}

/* Works out the layout of a cell, and from that the sizes of the slabs, magazines and depot. */
static void cache_plan(struct il_cache *cache, size_t align, unsigned flags)
{
	/* A type's alignment divides its size, so the lowest set bit of the size is enough. */
	cache->align =
		align ? align : il_size_min_(cache->size & -cache->size, IL_MAX_DEFAULT_ALIGN);
	if (flags & IL_CACHE_HWALIGN)
		cache->align = il_size_max_(cache->align, IL_CACHE_LINE);
	cache->stride = il_round_up(cache->size, cache->align);
	if (cache->ops == &il_annotated_ops)
		il_records_plan(cache, cache->ctor || cache->dtor);
	else if (cache->ops == &il_debug_ops)
		il_records_plan(cache, false);
	else if (cache->ops == &il_checked_ops)
		il_checked_plan(cache);
	il_slabs_plan(cache);
	if (!cache->ops->thorough || cache->ops == &il_annotated_ops)
		il_cells_plan(cache);
}

void il_cache_set_limit(struct il_cache *cache, size_t limit)
{
	/* A limited cache runs inline only if membarrier() works, so find that out first. */
	if (limit && cache->base_rounds)
		il_barrier_prepare();
	il_lock(&cache->lock);
	il_count_set_limit(cache, limit);
	il_unlock(&cache->lock);
}

static void cache_release(struct il_cache *cache)
{
	pthread_cond_destroy(&cache->destructed);
	pthread_mutex_destroy(&cache->lock.mutex);
	free(cache->links);
	free(cache);
}

struct il_cache *il_cache_make(const char *name, size_t size, size_t align,
			       const struct il_cache_options *options, const struct il_env *env,
			       struct il_zone_head_ *zone)
{
	const size_t name_bytes = strlen(name) + 1;
	struct il_links *links = NULL;
	void *memory;

	if (il_links_extent(options->links) && !(links = il_links_copy(options->links)))
		return NULL;
	if (posix_memalign(&memory, IL_CACHE_LINE, sizeof(struct il_cache) + name_bytes)) {
		free(links);
		return NULL;
	}

	struct il_cache *const cache = memory;

	*cache = (struct il_cache){
		.head = { .v1_slot = SIZE_MAX,
			  .slot = SIZE_MAX,
			  .typed_slot = SIZE_MAX,
			  .constructs = options->ctor != NULL },
		.slot = SIZE_MAX,
		.watch = links ? IL_WATCH_LINKS : 0,
		.links = links,
		.name = memcpy(cache + 1, name, name_bytes),
		.size = size,
		.ctor = options->ctor,
		.dtor = options->dtor,
		.arg = options->arg,
		.rough_peak = options->flags & IL_CACHE_ROUGH_PEAK,
		.budget = options->budget,
		.zone = zone,
		.share = { .account = options->budget ? &options->budget->held : NULL },
		.faults = env->faults,
		.lock = IL_LOCK_INIT,
	};
	il_checker_mark(cache, sizeof(*cache), IL_MARK_WRITTEN);
	if (links)
		cache->link_words = il_link_words_of(links);
	if (!il_makes_caches())
		il_publish(il_made_a_cache, true);
	il_cond_init(&cache->destructed);
	cache_choose_mode(cache, options->flags, env);
	cache_plan(cache, align, options->flags);
	il_cache_set_limit(cache, options->limit);
	if (il_registry_add(cache)) {
		cache_release(cache);
		return NULL;
	}
	cache_take_slot(cache);
	il_sampling_start(cache, &env->sampling);
	return cache;
}

/*
 * Counts the live objects for il_cache_destroy(). Returns 1 if the call comes from a visitor of
 * this cache, or from a destructor while the cache is being destroyed: the code that called that
 * callback still needs the cache.
 */
static ptrdiff_t cache_count_live(struct il_cache *cache)
{
	il_assert_locked(&il_registry.lock);
	il_lock(&cache->lock);

	const ptrdiff_t live =
		il_registry_pinned_by_caller(cache) || cache->dying ? 1 : il_count_live(cache);

	il_unlock(&cache->lock);
	return live;
}

static void cache_list_leaks(struct il_cache *cache, ptrdiff_t live)
{
	if (live > 0 && cache->checks & IL_CACHE_TRACK)
		il_cache_print_live(cache, stderr);
}

bool il_cache_is_busy(struct il_cache *cache)
{
	il_lock(&il_registry.lock);

	const ptrdiff_t live = cache_count_live(cache);

	il_unlock(&il_registry.lock);
	cache_list_leaks(cache, live);
	return live > 0;
}

/*
 * Returns the number of live objects. If that is 0, the destruction can no longer fail: the cache
 * is marked as dying, its visitors have finished, and no thread owns a magazine of it.
 */
static ptrdiff_t cache_close(struct il_cache *cache)
{
	il_lock(&il_registry.lock);

	const ptrdiff_t live = cache_count_live(cache);

	if (!live) {
		il_registry_close(cache);
		il_lock(&cache->lock);
		il_threads_orphan_all(cache);
		il_unlock(&cache->lock);
	}
	il_unlock(&il_registry.lock);
	return live;
}

int il_cache_unmake(struct il_cache *cache, const void *caller)
{
	const void *const outer = il_caller_enter(caller);
	ptrdiff_t live = cache_close(cache);

	/*
	 * There were more frees than allocations. Send the cached cells to the slabs, whose bitmaps
	 * reject and report each bad one. That also corrects cache->held.
	 */
	if (live < 0) {
		il_reclaim_cache(cache, caller);
		live = cache_close(cache);
	}
	if (live < 0)
		il_misuse(cache, "more frees than allocations", "il_cache_destroy", cache);
	cache_list_leaks(cache, live);
	if (!live)
		il_reclaim_dying(cache);
	il_caller_leave(outer);
	if (live)
		return -EBUSY;

	il_threads_free_orphans(cache);
	il_registry_del(cache);
	il_sampling_stop(cache);
	cache_release(cache);
	il_meta_trim_if_worthwhile();
	return 0;
}

int il_cache_destroy(struct il_cache *cache)
{
	if (!cache)
		return 0;
	return cache->zone ? -EBUSY : il_cache_unmake(cache, IL_CALLER);
}
