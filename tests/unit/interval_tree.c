// SPDX-License-Identifier: MIT
#include <inlay/interval_tree.h>

#include <string.h>

#include "support/support.h"

SUITE(interval_tree);

enum {
	SPANS = 64
};

struct span {
	int payload;
	struct il_interval_node node;
};

/* The spans in the tree, by start and then by age. */
struct model {
	struct span *spans[SPANS];
	size_t count;
};

static void model_insert(struct model *model, struct span *span)
{
	size_t at = model->count++;

	for (; at && model->spans[at - 1]->node.start > span->node.start; at--)
		model->spans[at] = model->spans[at - 1];
	model->spans[at] = span;
}

static void erase_from_both(struct span *span, struct il_interval_tree *tree, struct model *model)
{
	struct il_interval_node unlinked = IL_INTERVAL_NODE_INIT(span->node.start, span->node.last);
	size_t kept = 0;

	il_interval_tree_erase(&span->node, tree);
	require(!memcmp(&span->node.rb_, &unlinked.rb_, sizeof(unlinked.rb_)) &&
		!span->node.reach_);
	require(span->node.start == unlinked.start && span->node.last == unlinked.last);
	for (size_t i = 0; i < model->count; i++)
		if (model->spans[i] != span)
			model->spans[kept++] = model->spans[i];
	model->count = kept;
}

static bool overlaps(const struct span *span, uint64_t start, uint64_t last)
{
	return start <= last && span->node.start <= last && start <= span->node.last;
}

static void search_matches(const struct il_interval_tree *tree, const struct model *model,
			   uint64_t start, uint64_t last)
{
	const struct il_interval_node *following = NULL;
	const struct span *pos;
	size_t count = 0;

	for (size_t i = model->count; i--;) {
		require(il_interval_tree_iter_next(&model->spans[i]->node, start, last) ==
			following);
		if (overlaps(model->spans[i], start, last)) {
			following = &model->spans[i]->node;
			count++;
		}
	}
	require(il_interval_tree_iter_first(tree, start, last) == following);
	il_interval_tree_for_each_overlap(pos, tree, start, last, node)
		require(count-- && overlaps(pos, start, last));
	require(!pos && !count);
	il_interval_tree_for_each_entry(pos, tree, node)
		require(count < model->count && pos == model->spans[count++]);
	require(count == model->count && il_interval_tree_empty(tree) == !count);
}

/* Points crowd both ends of the 64 bits. A range that wraps or shrinks has start > last. */
static void draw_range(uint64_t *rng, uint64_t *start, uint64_t *last)
{
	*start = test_below(rng, 100) - 50;
	*last = *start + test_below(rng, test_below(rng, 8) ? 6 : 60) - 1;
	if (!test_below(rng, 50))
		*last = UINT64_MAX;
}

Test(interval_tree, follows_its_model_up_to_both_ends_of_the_range)
{
	struct il_interval_tree tree = IL_INTERVAL_TREE_INIT, empty = IL_INTERVAL_TREE_INIT;
	struct span spans[SPANS] = { 0 }, *pos, *next;
	struct model model = { 0 };
	uint64_t rng = test_seed(), start, last;

	for (int step = 0; step < 4000; step++) {
		struct span *span = &spans[test_below(&rng, SPANS)];

		draw_range(&rng, &start, &last);
		if (step % 40 == 0) {
			uint64_t once = start;

			il_interval_tree_for_each_overlap_safe(pos, next, &tree, once++, last,
							       node) {
				require(overlaps(pos, start, last));
				erase_from_both(pos, &tree, &model);
			}
			require(!pos && !next && once == start + 1);
			require(!il_interval_tree_iter_first(&tree, start, last));
		} else if (il_interval_tree_linked(&span->node) || step % 9 == 0) {
			erase_from_both(span, &tree, &model);
			require(!il_interval_tree_iter_next(&span->node, 0, UINT64_MAX));
		} else {
			il_interval_tree_node_init(&span->node, start, last);
			require(il_interval_tree_insert(&span->node, &tree) ==
				(start > last ? -EINVAL : 0));
			require(il_interval_tree_linked(&span->node) == (start <= last));
			if (start <= last)
				model_insert(&model, span);
		}
		require(il_interval_tree_check(&tree) == 0);
		draw_range(&rng, &start, &last);
		search_matches(&tree, &model, start, last);
	}
	il_interval_tree_for_each_entry_safe(pos, next, &tree, node)
		erase_from_both(pos, &tree, &model);
	cr_assert_eq(model.count, 0);
	cr_assert_arr_eq(&tree, &empty, sizeof(tree));
}

static void refuses(const struct il_interval_tree *tree, uint64_t *field, uint64_t wrong)
{
	uint64_t right = *field;

	*field = wrong;
	require(il_interval_tree_check(tree) == -EINVAL);
	*field = right;
	require(il_interval_tree_check(tree) == 0);
}

Test(interval_tree, damage_and_misuse_are_found)
{
	struct il_interval_tree tree;
	struct il_interval_node nodes[12];

	il_interval_tree_init(memset(&tree, 0xa5, sizeof(tree)));
	require(il_interval_tree_empty(&tree));
	for (uint64_t i = 0; i < 12; i++) {
		il_interval_tree_node_init(&nodes[i], 10 * i + 1, 10 * i + 5);
		cr_assert_eq(il_interval_tree_insert(&nodes[i], &tree), 0);
	}
	for (struct il_interval_node *node = nodes + 1; node < nodes + 12; node++) {
		refuses(&tree, &node->start, 0);
		refuses(&tree, &node->start, node->last + 1);
		refuses(&tree, &node->last, 1000);
		refuses(&tree, &node->reach_, node->reach_ - 1);
		refuses(&tree, &node->reach_, node->reach_ + 1);
#ifdef IL_DEBUG
		test_catch_bugs();
		cr_assert_eq(il_interval_tree_insert(node, &tree), -EINVAL);
		cr_assert_eq(test_bug_count(), 1);
		cr_assert_eq(il_interval_tree_check(&tree), 0);
#endif
	}
}

Test(interval_tree, replace_takes_over_any_place_and_its_endpoints)
{
	uint64_t rng = test_seed();

	for (size_t n = 1; n <= 16; n++) {
		struct il_interval_tree tree = IL_INTERVAL_TREE_INIT;
		struct span spans[16] = { 0 }, heirs[16] = { 0 };
		struct model model = { 0 };

		for (size_t i = 0; i < n; i++) {
			spans[i].node.start = 1 + test_below(&rng, 10);
			spans[i].node.last = spans[i].node.start + test_below(&rng, 20);
			require(!il_interval_tree_insert(&spans[i].node, &tree));
			model_insert(&model, &spans[i]);
		}
		for (size_t i = 0; i < n; i++) {
			struct il_interval_node *old = &model.spans[i]->node;

			il_interval_tree_replace(old, &heirs[i].node, &tree);
			model.spans[i] = &heirs[i];
			require(!il_interval_tree_linked(old) && !old->reach_);
			require(heirs[i].node.start == old->start &&
				heirs[i].node.last == old->last);
			require(!il_interval_tree_check(&tree));
			search_matches(&tree, &model, old->last, old->last);
		}
#ifdef IL_DEBUG
		struct il_interval_node spare = IL_INTERVAL_NODE_INIT(0, 0);

		test_catch_bugs();
		il_interval_tree_replace(&heirs[0].node, &heirs[n - 1].node, &tree);
		il_interval_tree_replace(&spans[0].node, &spare, &tree);
		cr_assert_eq(test_bug_count(), 2);
		cr_assert(!spare.start && !il_interval_tree_check(&tree));
#endif
	}
}
