// SPDX-License-Identifier: MIT
#include <linux/interval_tree.h>

#include "support/support.h"

enum {
	SPANS = 48
};

struct span {
	int offset, length, reach;
	struct rb_node rb;
};

#define START(span) ((span)->offset)

static int last(struct span *span)
{
	return span->offset + span->length - 1;
}

INTERVAL_TREE_DEFINE(struct span, rb, int, reach, START, last, static, spans)

static void reach_is_exact(struct span *span)
{
	struct span *left = rb_entry_safe(span->rb.rb_left, struct span, rb);
	struct span *right = rb_entry_safe(span->rb.rb_right, struct span, rb);
	int reach = last(span);

	if (left && left->reach > reach)
		reach = left->reach;
	if (right && right->reach > reach)
		reach = right->reach;
	require(span->reach == reach);
}

static void check_the_ready_made_tree(void)
{
	struct interval_tree_node low = { .start = 0, .last = 9 };
	struct interval_tree_node high = { .start = 9, .last = ~0UL };
	struct rb_root_cached root = RB_ROOT_CACHED;

	interval_tree_insert(&high, &root);
	interval_tree_insert(&low, &root);
	require(interval_tree_iter_first(&root, 9, 9) == &low);
	require(interval_tree_iter_next(&low, 9, 9) == &high &&
		!interval_tree_iter_next(&low, 8, 8));
	interval_tree_remove(&low, &root);
	require(interval_tree_iter_first(&root, 0, ~0UL) == &high && high.__subtree_last == ~0UL);
}

/* Endpoints are signed, and some spans and queries end before they start, as the kernel allows. */
Test(compat_interval_tree, yields_overlaps_by_start_and_then_by_age)
{
	struct span spans[SPANS], *model[SPANS];
	struct rb_root_cached root = RB_ROOT_CACHED;
	uint64_t rng = test_seed();
	int n = 0;

	check_the_ready_made_tree();
	for (int step = 0; step < 4000; step++) {
		struct span *span = &spans[test_below(&rng, SPANS)];
		int at = 0;

		while (at < n && model[at] != span)
			at++;
		if (at < n) {
			spans_remove(span, &root);
			for (n--; at < n; at++)
				model[at] = model[at + 1];
		} else {
			span->offset = (int)test_below(&rng, 64) - 32;
			span->length = (int)test_below(&rng, step % 8 ? 6 : 50);
			spans_insert(span, &root);
			for (n++; at && model[at - 1]->offset > span->offset; at--)
				model[at] = model[at - 1];
			model[at] = span;
		}
		require(rb_first_cached(&root) == (n ? &model[0]->rb : NULL));

		int from = (int)test_below(&rng, 90) - 45,
		    to = from + (int)test_below(&rng, 24) - 4;

		span = spans_iter_first(&root, from, to);
		for (int i = 0; i < n; i++) {
			reach_is_exact(model[i]);
			if (START(model[i]) <= to && from <= last(model[i])) {
				require(span == model[i]);
				span = spans_iter_next(span, from, to);
			}
		}
		require(!span);
	}
}
