// SPDX-License-Identifier: MIT
/* Right on Linux. Anywhere else it must draw the one error of slab.h. */
#include <inlay/slab.h>

void churn(struct il_cache *cache);

void churn(struct il_cache *cache)
{
	il_cache_free(cache, il_cache_alloc(cache));
}
