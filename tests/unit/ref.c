// SPDX-License-Identifier: MIT
#include <inlay/ref.h>

#include "support/support.h"

SUITE(ref);

Test(ref, counts_exactly_until_it_is_released_or_saturates)
{
	static const unsigned int starts[] = { 0, 1, 3, IL_REF_MAX - 2, IL_REF_MAX, ~0U };
	uint64_t seed = test_seed(), model = 1;
	struct il_ref ref = IL_REF_INIT;
	unsigned int bugs = 0;

	test_catch_bugs();
	for (int step = 0; step < 10000; step++) {
		const uint64_t choice = test_below(&seed, 13);
		const bool counting = model && model <= IL_REF_MAX;

		if (choice == 0) {
			model = starts[test_below(&seed, sizeof(starts) / sizeof(*starts))];
			il_ref_set(&ref, (unsigned int)model);
		} else if (choice < 4) {
			il_ref_get(&ref);
			bugs += !model;
			model += counting;
		} else if (choice < 7) {
			require(il_ref_get_unless_zero(&ref) == (model != 0));
			model += counting;
		} else {
			require(il_ref_put(&ref) == (model == 1));
			bugs += !model;
			model -= counting;
		}
		require(il_ref_read(&ref) == (model > IL_REF_MAX ? IL_REF_SATURATED : model));
		require(test_bug_count() == bugs);
	}
}

Test(ref, report_names_the_call_and_the_count)
{
	struct il_ref ref;

	test_catch_bugs();
	il_ref_init(&ref);
	cr_assert(il_ref_put(&ref));
	cr_assert_not(il_ref_put(&ref));
	cr_assert_str_eq(test_last_bug().where, "il_ref_put");
	il_ref_get(&ref);
	cr_assert_str_eq(test_last_bug().where, "il_ref_get");
	cr_assert_eq(test_last_bug().object, &ref);
}
