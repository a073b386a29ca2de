// SPDX-License-Identifier: MIT
#include <inlay/bug.h>

#include "fixture.h"

static void expect_einval(const char *name, size_t size, size_t align,
			  const struct il_cache_options *options)
{
	errno = 0;
	cr_assert_null(il_cache_create(name, size, align, options), "size %zu, align %zu", size,
		       align);
	cr_assert_eq(errno, EINVAL);
}

Test(slab, bad_arguments_give_einval_and_null_is_ignored)
{
	const size_t most = PTRDIFF_MAX / 4;
	const size_t sizes[] = { 0, most + 1, SIZE_MAX / 2 + 1, SIZE_MAX - 7, SIZE_MAX };
	const size_t aligns[] = { 3, 12, 24, 4097, most + 1, SIZE_MAX / 2 + 1, SIZE_MAX };

	expect_einval(NULL, 8, 0, NULL);
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		expect_einval("size", sizes[i], 0, NULL);
	for (size_t i = 0; i < COUNT_OF(aligns); i++)
		expect_einval("align", 8, aligns[i], NULL);
	expect_einval("flag", 8, 0, &(struct il_cache_options){ .flags = 1U << 31 });
	for (size_t i = 0; i < 2; i++) {
		struct il_cache_options options = { 0 };

		options.reserved_[i] = 1;
		expect_einval("reserved", 8, 0, &options);
	}

	struct il_cache *cache = IL_CACHE(long);
	void *none[2] = { NULL, NULL };

	il_cache_free(cache, NULL);
	il_cache_free_bulk(cache, 2, none);
	il_cache_free_bulk(cache, 0, NULL);
	cr_assert_eq(il_cache_alloc_bulk(cache, 0, NULL), 0);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(il_cache_destroy(NULL), 0);

	/* The largest legal size is accepted. ASan would abort at a malloc() of it. */
	cache = il_cache_create("vast", most, (most + 1) / 2, NULL);
	cr_assert_not_null(cache);
	if (!passing_through()) {
		cr_assert_null(il_cache_alloc(cache));
		cr_assert_eq(errno, ENOMEM);
	}
	cr_assert_eq(il_cache_destroy(cache), 0);
}

static void check_geometry(size_t size, size_t align, unsigned flags, size_t expected)
{
	const struct il_cache_options options = { .flags = flags };
	struct il_cache *cache = il_cache_create("geometry", size, align, &options);
	size_t n = 3 + scaled(512 * KIB) / (size + align + 32);
	void **objects = new_array(n);

	cr_assert_not_null(cache, "size %zu, align %zu", size, align);
	take(cache, size, objects, n);
	for (size_t i = 0; i < n; i++)
		require((uintptr_t)objects[i] % expected == 0);
	give(cache, size, objects, n);
	cr_assert_eq(il_cache_destroy(cache), 0, "size %zu, align %zu", size, align);
	free(objects);
}

Test(slab, objects_of_any_size_are_aligned_and_disjoint)
{
	const size_t sizes[] = { 1,   2,    3,	  4,	7,     8,     12,  24,		100,
				 520, 4095, 4096, 4097, 40000, 65536, MIB, 3 * MIB + 1, 17 * MIB };
	const size_t aligns[] = { 1, 2, 8, 64, 4096, 64 * KIB, 2 * MIB, 8 * MIB };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		size_t size = sizes[i], natural = size & -size;

		check_geometry(size, 0, 0,
			       natural < _Alignof(max_align_t) ? natural : _Alignof(max_align_t));
		check_geometry(size, 0, IL_CACHE_HWALIGN, 64);
		for (size_t j = 0; j < COUNT_OF(aligns); j++)
			if (!test_under_checker() || j == i % COUNT_OF(aligns))
				check_geometry(size, aligns[j], 0, aligns[j]);
	}
	check_geometry(8, 256, IL_CACHE_HWALIGN, 256);
	for (size_t size = 5; size < scaled(600); size++)
		check_geometry(size, 1, 0, 1);
}

Test(slab, zalloc_clears_every_byte_of_a_used_object)
{
	static const char zeros[5000];
	const size_t sizes[] = { 1, 4, 13, 200, sizeof(zeros) };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		struct il_cache *cache = plain_cache(sizes[i]);
		void *objects[40];

		for (int round = 0; round < 3; round++) {
			for (size_t j = 0; j < COUNT_OF(objects); j++) {
				objects[j] = il_cache_zalloc(cache);
				require(objects[j] && !memcmp(objects[j], zeros, sizes[i]));
				memset(objects[j], 0xa5, sizes[i]);
			}
			il_cache_free_bulk(cache, COUNT_OF(objects), objects);
		}
		cr_assert_eq(il_cache_destroy(cache), 0);
	}
}

Test(slab, second_free_is_reported_and_no_object_is_doubled)
{
	/* Here the second free is a second free(), which the checker reports by itself. */
	if (passing_through())
		cr_skip_test("the checker's own report would fail the run");

	struct il_cache *cache = plain_cache(64);
	void *keep, *twice = il_cache_alloc(cache);

	take(cache, 64, &keep, 1);
	test_catch_bugs();
	il_cache_free(cache, twice);
	il_cache_shrink(cache);
	il_cache_free(cache, twice);
	il_cache_shrink(cache);
	cr_assert_eq(test_bug_count(), 1);
	cr_assert_str_eq(test_last_bug().what, "double free");
	cr_assert_eq(test_last_bug().object, twice);

	cycle(cache, 64, 2000);
	cr_assert_eq(il_cache_destroy(cache), -EBUSY);

	/* With another free between them, both copies sit in a magazine until destroy finds them. */
	void *const between = il_cache_alloc(cache);

	give(cache, 64, &keep, 1);
	il_cache_free(cache, between);
	il_cache_free(cache, keep);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_eq(test_bug_count(), 2);
	cr_assert_eq(test_last_bug().object, keep);
}
