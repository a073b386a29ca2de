// SPDX-License-Identifier: MIT
#define IL_CACHE_NO_INLINE
#include "fixture.h"

/* take() and give() are compiled with the inline path. */
Test(slab, exported_and_inline_calls_share_objects)
{
	struct il_cache *cache = plain_cache(48);
	void *objects[700];

	take(cache, 48, objects, COUNT_OF(objects));
	for (size_t i = 0; i < COUNT_OF(objects); i++)
		il_cache_free(cache, objects[i]);
	il_cache_free(cache, NULL);
	for (size_t i = 0; i < COUNT_OF(objects); i++) {
		objects[i] = il_cache_alloc(cache);
		require(objects[i]);
		stamp(objects[i], 48, i);
	}
	cr_assert_eq(il_cache_destroy(cache), -EBUSY);
	give(cache, 48, objects, COUNT_OF(objects));
	cr_assert_eq(il_cache_destroy(cache), 0);
}
