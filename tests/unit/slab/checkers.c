// SPDX-License-Identifier: MIT
#include <malloc.h>

#include <inlay/object.h>
#include <inlay/zone.h>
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

static size_t malloc_bytes(void)
{
	return mallinfo2().uordblks;
}

Test(slab, passthrough_needs_no_checker_and_still_knows_each_object, WITHOUT_CHECKER)
{
	setenv("INLAY_CHECKER", "passthrough", 1);

	struct il_zone *zone = il_zone_create("zone", NULL);
	struct il_cache *cache = plain_cache(5000);
	const size_t before = malloc_bytes();
	void *large = il_cache_alloc(cache);

	cr_assert_geq(malloc_bytes() - before, 5000);
	il_free(large);
	cr_assert_eq(malloc_bytes(), before);

	char *odd = il_zone_alloc(zone, 45);

	cr_assert_eq(il_usable_size(odd), 45);
	test_catch_bugs();
	il_zone_free(zone, odd, 46);
	cr_assert_str_eq(test_last_bug().what, "free with the wrong size");
	il_cache_free(cache, odd);
	cr_assert_str_eq(test_last_bug().what, "free to the wrong cache");
	il_cache_free(cache, odd + 16);
	cr_assert(strstr(test_last_bug().what, "interior pointer"));
	il_zone_free(zone, odd, 45);
	cr_assert_eq(test_bug_count(), 3);
	il_free(odd);
	cr_assert_str_eq(test_last_bug().what, "double free");
	cr_assert(!il_zone_destroy(zone) && !il_cache_destroy(cache));
}
