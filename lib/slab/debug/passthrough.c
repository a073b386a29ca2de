// SPDX-License-Identifier: MIT
#include "passthrough.h"

#include "../../checker.h"
#include "misuse.h"

#include <stdlib.h>

/* Valgrind ends the program if asked for more. */
#define PASSTHROUGH_MEMCHECK_MAX_ALIGN ((size_t)16 << 20)

int il_passthrough_get(const struct il_cache *cache, void **object)
{
	if (il_checker() == IL_CHECKER_MEMCHECK && cache->align > PASSTHROUGH_MEMCHECK_MAX_ALIGN)
		return -ENOMEM;
	if (posix_memalign(object, il_size_max_(cache->align, sizeof(void *)), cache->size))
		return -ENOMEM;

	const int err = il_cache_construct(cache, *object);

	if (err)
		free(*object);
	return err;
}

bool il_passthrough_put(const struct il_cache *cache, void *object)
{
	const size_t size = il_checker_block_size(object);

	if (size == cache->size && il_read(cache->live) > 0) {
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
