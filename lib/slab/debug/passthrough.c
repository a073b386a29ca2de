// SPDX-License-Identifier: MIT
/* Under a checker: each object is a malloc() block, and the cache keeps no trace of it. */
#include "../../checker.h"
#include "misuse.h"
#include "modes.h"
#include "uncached.h"

#include <stdlib.h>

/* Valgrind ends the program if asked for more. */
#define PASSTHROUGH_MEMCHECK_MAX_ALIGN ((size_t)16 << 20)

static int passthrough_get_one(struct il_cache *cache, void **object, const void *caller)
{
	(void)caller;
	if (il_checker() == IL_CHECKER_MEMCHECK && cache->align > PASSTHROUGH_MEMCHECK_MAX_ALIGN)
		return -ENOMEM;
	if (posix_memalign(object, il_size_max_(cache->align, sizeof(void *)), cache->size))
		return -ENOMEM;

	const int err = il_cache_construct(cache, *object);

	if (err)
		free(*object);
	return err;
}

static bool passthrough_has_live(struct il_cache *cache)
{
	il_lock(&cache->lock);

	const bool any = cache->held > 0;

	il_unlock(&cache->lock);
	return any;
}

static bool passthrough_put_one(struct il_cache *cache, void *object, const void *caller)
{
	const size_t size = il_checker_block_size(object);

	(void)caller;
	if (size == cache->size && passthrough_has_live(cache)) {
		il_cache_destruct(cache, object);
		free(object);
		return true;
	}

	/* If the size is right, the fault may lie with an earlier free, and not with this one. */
	const char *what =
		size == cache->size ? "more frees than allocations" : "free to the wrong cache";

	if (!size) {
		/* The checker speaks first, since it has the stacks. */
		il_checker_complain_of_free(object);
		what = "double free or invalid pointer";
	}
	il_misuse(cache, what, "il_cache_free", object);
	return false;
}

static const struct il_uncached passthrough_uncached = { passthrough_get_one, passthrough_put_one };

static int passthrough_get(struct il_cache *cache, size_t n, void **objects, const void *caller)
{
	return il_uncached_get(&passthrough_uncached, cache, n, objects, caller);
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
};
