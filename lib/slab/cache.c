// SPDX-License-Identifier: MIT
/* The life of a cache: its creation, settings and destruction. */
#include "../checker.h"
#include "core/registry.h"
#include "core/slabs.h"
#include "core/thread.h"
#include "debug/debug.h"
#include "debug/env.h"
#include "debug/guard.h"
#include "debug/misuse.h"
#include "debug/stack.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

#define CACHE_KNOWN_FLAGS (IL_CACHE_HWALIGN | IL_CACHE_DEBUG)

/* Leaves room to add margins and alignment without overflow. */
#define CACHE_MAX_BYTES ((size_t)PTRDIFF_MAX / 4)

/* Nobody aligns a type beyond this without saying so. */
#define CACHE_MAX_DEFAULT_ALIGN 4096U

static bool cache_request_is_valid(const char *name, size_t size, size_t align,
				   const struct il_cache_options *options)
{
	static const struct il_cache_options zero;

	return name && size && size <= CACHE_MAX_BYTES && align <= CACHE_MAX_BYTES &&
	       !(align & (align - 1)) && !(options->flags & ~CACHE_KNOWN_FLAGS) &&
	       !memcmp(options->reserved_, zero.reserved_, sizeof(zero.reserved_));
}

static void cache_choose_mode(struct il_cache *cache, unsigned flags)
{
	const struct il_env env = il_env_read(cache->name);
	const unsigned checks = (flags | env.checks) & IL_CACHE_DEBUG;

	if (il_checker() != IL_CHECKER_NONE)
		cache->mode = env.annotate ? IL_MODE_ANNOTATED : IL_MODE_PASSTHROUGH;
	if (checks && cache->mode != IL_MODE_PASSTHROUGH) {
		cache->mode = IL_MODE_DEBUG;
		cache->checks = checks | IL_CACHE_CHECK_FREE;
	}
	if (cache->checks & IL_CACHE_TRACK)
		il_stack_prepare();
	cache->faults = env.faults;
	cache->counted = cache->limit < PTRDIFF_MAX || cache->mode != IL_MODE_PLAIN ||
			 env.faults.every || env.faults.chance;
}

static void cache_plan(struct il_cache *cache, size_t align, unsigned flags)
{
	/* A type's alignment divides its size. */
	cache->align =
		align ? align : il_size_min_(cache->size & -cache->size, CACHE_MAX_DEFAULT_ALIGN);
	if (flags & IL_CACHE_HWALIGN)
		cache->align = il_size_max_(cache->align, IL_CACHE_LINE);
	cache->stride = il_round_up(cache->size, cache->align);
	if (cache->mode == IL_MODE_ANNOTATED || cache->mode == IL_MODE_DEBUG)
		il_guard_plan(cache);
	il_slabs_plan(cache);
	if (cache->mode == IL_MODE_PLAIN || cache->mode == IL_MODE_ANNOTATED)
		il_magazines_plan(cache);
}

struct il_cache *il_cache_create(const char *name, size_t size, size_t align,
				 const struct il_cache_options *options)
{
	static const struct il_cache_options defaults;
	void *memory;

	if (!options)
		options = &defaults;
	if (!cache_request_is_valid(name, size, align, options)) {
		errno = EINVAL;
		return NULL;
	}

	const size_t name_bytes = strlen(name) + 1;

	if (il_process_attach() ||
	    posix_memalign(&memory, IL_CACHE_LINE, sizeof(struct il_cache) + name_bytes)) {
		errno = ENOMEM;
		return NULL;
	}

	struct il_cache *const cache = memory;

	*cache = (struct il_cache){
		.name = memcpy(cache + 1, name, name_bytes),
		.size = size,
		.ctor = options->ctor,
		.dtor = options->dtor,
		.arg = options->arg,
		.limit = il_limit(options->limit),
	};
	cache_choose_mode(cache, options->flags);
	cache_plan(cache, align, options->flags);
	il_cache_init_lock(cache);
	if (il_registry_add(cache)) {
		free(cache);
		errno = ENOMEM;
		return NULL;
	}
	return cache;
}

void il_cache_set_limit(struct il_cache *cache, size_t limit)
{
	if (limit)
		il_threads_start_counting(cache);
	il_write(cache->limit, il_limit(limit));
}

/*
 * Commits to destruction if no object is live: afterwards every cached cell is in the depot, and
 * no other thread has anything to do with the cache. Returns the count of live objects.
 */
static ptrdiff_t cache_close(struct il_cache *cache)
{
	il_registry_lock();
	il_cache_lock(cache);

	/* A callback of this cache is working on an object, which is as good as live. */
	const ptrdiff_t live = il_registry_pinned_by_caller(cache) || cache->dying ?
				       1 :
				       il_threads_count_live(cache);

	if (!live)
		il_threads_clear(cache);
	il_cache_unlock(cache);
	if (!live)
		il_registry_close(cache);
	il_registry_unlock();
	return live;
}

int il_cache_destroy(struct il_cache *cache)
{
	if (!cache)
		return 0;

	ptrdiff_t live = cache_close(cache);

	/* More frees than allocations. Let the bitmap name the culprits, and correct the count. */
	if (live < 0) {
		il_cache_shrink(cache);
		live = cache_close(cache);
	}
	if (live < 0)
		il_misuse(cache, "more frees than allocations", __func__, cache);
	if (live > 0 && cache->checks & IL_CACHE_TRACK)
		il_cache_print_live(cache, stderr);
	if (live)
		return -EBUSY;

	il_debug_drain(cache, false, __func__);
	il_depot_drain(cache, IL_DRAIN_ALL);
	il_slabs_sweep(cache, IL_SWEEP_ALL);
	il_registry_del(cache);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
	return 0;
}
