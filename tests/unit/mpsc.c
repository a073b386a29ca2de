// SPDX-License-Identifier: MIT
#include <inlay/mpsc.h>
#include <string.h>

#include "support/support.h"

#define ITEMS 8

SUITE(mpsc);

struct item {
	bool queued;
	struct il_mpsc_node link;
};

Test(mpsc, is_fifo_and_asks_for_a_wake_up_exactly_when_it_was_empty)
{
	static const struct il_mpsc zero;
	struct item items[ITEMS] = { 0 }, *model[ITEMS];
	struct il_mpsc queue;
	uint64_t seed = test_seed();
	size_t in = 0, out = 0;

	il_mpsc_init(memset(&queue, 0xa5, sizeof(queue)));
	for (int step = 0; step < 20000; step++) {
		struct item *const item = &items[test_below(&seed, ITEMS)];
		struct item *const oldest = in == out ? NULL : model[out % ITEMS];
		const uint64_t choice = test_below(&seed, 8);

		if (choice == 0) {
			require(il_mpsc_first_entry(&queue, struct item, link) == oldest);
		} else if (choice > 2 && !item->queued) {
			require(il_mpsc_push(&item->link, &queue) == !oldest);
			model[in++ % ITEMS] = item;
			item->queued = true;
		} else {
			require(il_mpsc_pop_entry(&queue, struct item, link) == oldest);
			if (oldest)
				model[out++ % ITEMS]->queued = false;
		}
		require(il_mpsc_empty(&queue) == (in == out));
		require(!memcmp(&queue, &zero, sizeof(zero)) == (in == out));
		for (size_t i = 0; i < ITEMS; i++)
			require(il_mpsc_linked(&items[i].link) == items[i].queued);
	}
}

#ifdef IL_DEBUG
Test(mpsc, second_push_is_reported_and_changes_nothing)
{
	struct il_mpsc queue = IL_MPSC_INIT, other = IL_MPSC_INIT;
	struct il_mpsc_node nodes[3] = { 0 };

	test_catch_bugs();
	for (size_t i = 0; i < 3; i++)
		il_mpsc_push(&nodes[i], &queue);
	for (size_t i = 0; i < 3; i++) {
		cr_assert_not(il_mpsc_push(&nodes[i], &queue));
		cr_assert_not(il_mpsc_push(&nodes[i], &other));
		cr_assert_eq(il_mpsc_pop(&queue), &nodes[i]);
	}
	cr_assert_eq(test_bug_count(), 6);
	cr_assert(il_mpsc_empty(&queue) && il_mpsc_empty(&other));
}
#endif
