// SPDX-License-Identifier: MIT
#include "../../../lib/slab/core/count.h"
#include "fixture.h"

static void expect_in_report(int (*print)(FILE *out), const char *expected)
{
	char *text;
	size_t size;
	FILE *const out = open_memstream(&text, &size);

	require(out && !print(out) && !fclose(out));
	cr_assert_not_null(strstr(text, expected), "no %s in:\n%s", expected, text);
	free(text);
}

Test(slab, no_name_can_break_a_line_a_column_or_the_utf8_of_a_report)
{
	static const struct {
		const char *name, *word, *label;
	} cases[] = {
		{ "#a b#", "\\x23a_b#", "#a b#" },
		{ "\"\\\n", "\"\\x5c\\x0a", "\\\"\\\\\\n" },
		{ "\t\x7f", "\\x09\\x7f", "\\\\x09\\\\x7f" },
		{ "\xc3\xa9", "\\xc3\\xa9", "\xc3\xa9" },
		{ "\xef\xbf\xbd", "\\xef\\xbf\\xbd", "\xef\xbf\xbd" },
		{ "\xf4\x8f\xbf\xbf", "\\xf4\\x8f\\xbf\\xbf", "\xf4\x8f\xbf\xbf" },
		/* Past the last character, a surrogate, too long a form, and the line breaks. */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\\\\xf4\\\\x90\\\\x80\\\\x80" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\\\\xed\\\\xa0\\\\x80" },
		{ "\xc0\xaf", "\\xc0\\xaf", "\\\\xc0\\\\xaf" },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\\\\xe2\\\\x80\\\\xa8" },
		{ "\xe2\x80\xa9", "\\xe2\\x80\\xa9", "\\\\xe2\\\\x80\\\\xa9" },
		/* Cut short by another character and by the end; and a byte that starts nothing. */
		{ "\xc3z\xe2\x82", "\\xc3z\\xe2\\x82", "\\\\xc3z\\\\xe2\\\\x82" },
		{ "\xf8\x90\x80\x80", "\\xf8\\x90\\x80\\x80", "\\\\xf8\\\\x90\\\\x80\\\\x80" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct il_cache *const cache = il_cache_create(cases[i].name, 8, 0, NULL);
		char expected[64];

		require(cache);
		snprintf(expected, sizeof(expected), "\n%s ", cases[i].word);
		expect_in_report(il_cache_print_slabinfo, expected);
		snprintf(expected, sizeof(expected), "{cache=\"%s\",", cases[i].label);
		expect_in_report(il_cache_print_prometheus, expected);
		require(!il_cache_destroy(cache));
	}
}

Test(slab, a_flood_of_frees_empties_the_depot_until_it_is_needed_again, WITHOUT_CHECKER)
{
	enum {
		FEW = 10000,
		MANY = 120000,
		MAGAZINES = 512
	};
	static void *objects[MANY];
	struct il_cache_info info;

	struct il_cache *cache = il_cache_create("flood", 64, 0, NULL);

	cr_assert_eq(il_cache_alloc_bulk(cache, MANY, objects), MANY);
	il_cache_free_bulk(cache, MANY, objects);
	il_cache_stats(cache, &info);
	cr_assert_leq(info.cached, MAGAZINES);

	cr_assert_eq(il_cache_alloc_bulk(cache, FEW, objects), FEW);
	il_cache_free_bulk(cache, FEW, objects);
	il_cache_stats(cache, &info);
	cr_assert_geq(info.cached, FEW);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

#ifdef IL_DEBUG
Test(slab, core_function_reports_a_lock_that_is_not_held)
{
	struct il_cache *cache = plain_cache(8);

	test_catch_bugs();
	il_lock(&cache->lock);
	il_count_live(cache);
	il_unlock(&cache->lock);
	cr_assert_eq(test_bug_count(), 0);
	il_count_live(cache);
	cr_assert_eq(test_bug_count(), 1);
	cr_assert_str_eq(test_last_bug().where, "il_count_live");
	cr_assert_eq(il_cache_destroy(cache), 0);
}
#endif
