// SPDX-License-Identifier: MIT
/*
 * The pass-through mode, for a checker or a heap profiler. Each object is a malloc() block. The
 * library keeps no pointer to it, so a leak checker can tell when the program has lost it.
 */
#include "../../checker.h"
#include "../core/charge.h"
#include "misuse.h"
#include "modes.h"
#include "shadow.h"
#include "uncached.h"

#include <stdlib.h>

/* Memcheck ends the program if it is asked for a stricter alignment than this. */
#define PASSTHROUGH_MEMCHECK_MAX_ALIGN ((size_t)16 << 20)

/* There are no pages, so a budget pays for the size of each object. */
static int passthrough_get_block(struct il_cache *cache, void **block, size_t size)
{
	if (il_checker() == IL_CHECKER_MEMCHECK && cache->align > PASSTHROUGH_MEMCHECK_MAX_ALIGN)
		return -ENOMEM;
	if (!il_budget_charge(cache->budget, cache->size))
		return IL_OVER_BUDGET;
	if (!posix_memalign(block, il_size_max_(cache->align, IL_SHADOW_GRAIN), size)) {
		if (il_shadow_insert(*block, cache, size))
			return 0;
		free(*block);
	}
	il_budget_refund(cache->budget, cache->size);
	return -ENOMEM;
}

/* @block has left the shadow tree. */
static void passthrough_put_block(struct il_cache *cache, void *block)
{
	free(block);
	il_budget_refund(cache->budget, cache->size);
}

static int passthrough_make(struct il_cache *cache, void **object, size_t size)
{
	int err = passthrough_get_block(cache, object, size);

	if (err)
		return err;
	il_checker_before_callback();
	err = il_cache_construct(cache, *object);
	if (err) {
		il_shadow_erase(*object);
		passthrough_put_block(cache, *object);
	}
	return err;
}

static size_t passthrough_size_of(const struct il_cache *cache, const void *object)
{
	return il_shadow_size(object, cache);
}

static const char *passthrough_diagnose(const void *object)
{
	if (il_shadow_find(object))
		return "free to the wrong cache";
	if (il_shadow_was_erased(object))
		return "double free or invalid pointer";
	return "free of a foreign pointer, or an interior pointer";
}

static bool passthrough_unmake(struct il_cache *cache, void *object)
{
	if (passthrough_size_of(cache, object)) {
		il_checker_before_callback();
		il_cache_destruct(cache, object);
		il_shadow_erase(object);
		return true;
	}

	const char *const what = passthrough_diagnose(object);

	/* Let the checker report first, since only it has the object's stacks. */
	if (!il_checker_block_size(object))
		il_checker_complain_of_free(object);
	il_misuse(cache, what, "il_cache_free", object);
	return false;
}

static size_t passthrough_charged(const struct il_cache *cache)
{
	return (size_t)cache->held * cache->size;
}

/*
 * uncached.c takes cache->lock at every call, to count the objects. TSan would conclude that this
 * orders all the threads that use the cache, and would miss the program's races. So
 * passthrough_get() and passthrough_put() hide from TSan, and these three functions show it only the
 * work on the object itself.
 */
static int passthrough_get_one(struct il_cache *cache, void **object, struct il_request request)
{
	il_checker_show();

	const int err = passthrough_make(cache, object, request.size);

	il_checker_hide();
	return err;
}

static bool passthrough_put_one(struct il_cache *cache, void *object)
{
	il_checker_show();

	const bool freed = passthrough_unmake(cache, object);

	il_checker_hide();
	return freed;
}

static void passthrough_recycle(struct il_cache *cache, void *object)
{
	il_checker_show();
	passthrough_put_block(cache, object);
	il_checker_hide();
}

static const struct il_uncached passthrough_uncached = {
	.get = passthrough_get_one,
	.put = passthrough_put_one,
	.recycle = passthrough_recycle,
};

static int passthrough_get(struct il_cache *cache, size_t n, void **objects,
			   struct il_request request)
{
	il_checker_hide();

	const int err = il_uncached_get(&passthrough_uncached, cache, n, objects, request);

	il_checker_show();
	return err;
}

static void passthrough_put(struct il_cache *cache, size_t n, void *const *objects)
{
	il_checker_hide();
	il_uncached_put(&passthrough_uncached, cache, n, objects);
	il_checker_show();
}

const struct il_cache_ops il_passthrough_ops = {
	.name = "passthrough",
	.thorough = true,
	.get = passthrough_get,
	.put = passthrough_put,
	.size_of = passthrough_size_of,
	.charged = passthrough_charged,
};
