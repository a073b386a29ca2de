// SPDX-License-Identifier: MIT
#include <valgrind/memcheck.h>

#include "fixture.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ASan's name */
__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *address);

/* Whether the checker would report an access. Asking is not an error. */
static bool forbidden(uintptr_t address)
{
	char bits;

	if (test_under_valgrind())
		return VALGRIND_GET_VBITS(address, &bits, 1) == 3;
	return __asan_address_is_poisoned((const void *)address);
}

/* These outlive the test: the run fails if the checker then reports the block as lost. */
static struct il_cache *volatile lasting_cache;
static void **volatile lasting_object;

Test(slab, checkers_see_freed_objects_and_pointers_in_live_ones)
{
	const size_t sizes[] = { 1, 4, 12, 64, 5000, MIB };

	if (!test_under_checker())
		cr_skip_test("needs a checker");
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		struct il_cache *cache = plain_cache(sizes[i]);
		void *objects[3];

		take(cache, sizes[i], objects, 3);

		const uintptr_t middle = (uintptr_t)objects[1];

		cr_assert(!forbidden(middle) && !forbidden(middle + sizes[i] - 1));
		il_cache_free(cache, objects[1]);
		cr_assert(forbidden(middle) && forbidden(middle + sizes[i] - 1), "size %zu",
			  sizes[i]);
		cr_assert(has_stamp(objects[0], sizes[i], 0) && has_stamp(objects[2], sizes[i], 2));
		objects[1] = NULL;
		il_cache_free_bulk(cache, 3, objects);
		cr_assert_eq(il_cache_destroy(cache), 0);
	}

	lasting_cache = IL_CACHE(void *);
	lasting_object = il_cache_alloc(lasting_cache);
	*lasting_object = malloc(100);
}
