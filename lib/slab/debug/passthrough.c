// SPDX-License-Identifier: MIT
/* Under a checker: each object is a malloc() block, and the cache keeps no trace of it. */
#include "../../checker.h"
#include "../core/charge.h"
#include "misuse.h"
#include "modes.h"
#include "shadow.h"
#include "uncached.h"

#include <stdlib.h>

/* Valgrind ends the program if asked for more. */
#define PASSTHROUGH_MEMCHECK_MAX_ALIGN ((size_t)16 << 20)

/* There are no pages, so a budget pays for the size of each object. */
static int passthrough_get_block(struct il_cache *cache, void **block, size_t size)
{
	if (il_checker() == IL_CHECKER_MEMCHECK && cache->align > PASSTHROUGH_MEMCHECK_MAX_ALIGN)
		return -ENOMEM;
	if (!il_budget_charge(cache->budget, cache->size))
		return IL_OVER_BUDGET;
	if (!posix_memalign(block, il_size_max_(cache->align, sizeof(void *)), size)) {
		if (il_shadow_insert(*block, cache))
			return 0;
		free(*block);
	}
	il_budget_refund(cache->budget, cache->size);
	return -ENOMEM;
}

static void passthrough_put_block(struct il_cache *cache, void *block)
{
	il_shadow_erase(block);
	free(block);
	il_budget_refund(cache->budget, cache->size);
}

static int passthrough_get_one(struct il_cache *cache, void **object, struct il_request request)
{
	int err = passthrough_get_block(cache, object, request.size);

	if (!err && (err = il_cache_construct(cache, *object)))
		passthrough_put_block(cache, *object);
	return err;
}

static size_t passthrough_size_of(const struct il_cache *cache, const void *object)
{
	return il_shadow_find(object) == cache ? il_checker_block_size(il_unconst_(object)) : 0;
}

/* LSan alone gives a size for a block that was freed, and for an address inside a block. */
static const char *passthrough_diagnose(void *object)
{
	if (il_shadow_find(object))
		return "free to the wrong cache";
	if (il_shadow_was_erased(object) || !il_checker_block_size(object))
		return "double free or invalid pointer";
	return "free of a foreign pointer, or an interior pointer";
}

static bool passthrough_put_one(struct il_cache *cache, void *object, const void *caller)
{
	(void)caller;
	if (passthrough_size_of(cache, object)) {
		il_cache_destruct(cache, object);
		passthrough_put_block(cache, object);
		return true;
	}

	const char *const what = passthrough_diagnose(object);

	/* The checker speaks first, since it has the stacks. */
	if (!il_checker_block_size(object))
		il_checker_complain_of_free(object);
	il_misuse(cache, what, "il_cache_free", object);
	return false;
}

static size_t passthrough_charged(const struct il_cache *cache)
{
	return (size_t)cache->held * cache->size;
}

static const struct il_uncached passthrough_uncached = { passthrough_get_one, passthrough_put_one };

static int passthrough_get(struct il_cache *cache, size_t n, void **objects,
			   struct il_request request)
{
	return il_uncached_get(&passthrough_uncached, cache, n, objects, request);
}

static void passthrough_put(struct il_cache *cache, size_t n, void *const *objects,
			    const void *caller)
{
	il_uncached_put(&passthrough_uncached, cache, n, objects, caller);
}

const struct il_cache_ops il_passthrough_ops = {
	.name = "passthrough",
	.get = passthrough_get,
	.put = passthrough_put,
	.size_of = passthrough_size_of,
	.charged = passthrough_charged,
};
