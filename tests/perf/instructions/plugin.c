// SPDX-License-Identifier: MIT
#include "pair.h"

void plugin_pairs(struct il_cache *cache, size_t n)
{
	pairs(cache, n);
}
