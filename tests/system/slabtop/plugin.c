// SPDX-License-Identifier: MIT
/* A plugin with a copy of the library to itself. */
#include "support/require.h"

#include <inlay/slab.h>

__attribute__((__constructor__)) static void fill_a_cache(void)
{
	struct il_cache *const cache = il_cache_create("plugged", 40, 0, NULL);

	for (int i = 0; i < 77; i++)
		require(cache && il_cache_alloc(cache));
}
