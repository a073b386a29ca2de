// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/rbtree.h>

struct item {
	struct il_rb_node node;
	uint32_t key;
};

static struct il_rbtree tree;

static int compare(const void *key, const struct il_rb_node *node)
{
	const uint32_t a = *(const uint32_t *)key,
		       b = il_rbtree_entry(node, struct item, node)->key;

	return (a > b) - (a < b);
}

static bool less(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return compare(&il_rbtree_entry(a, struct item, node)->key, b) < 0;
}

/* Item i gets the key i & @mask. They are added in @order, or else ascending. */
static struct item *fill(uint32_t n, uint32_t mask, const uint32_t *order)
{
	struct item *const items = cost_array(struct item, n);

	il_rbtree_init(&tree);
	for_each_index(i, n) {
		struct item *const item = &items[order ? order[i] : i];

		item->key = (uint32_t)(item - items) & mask;
		il_rbtree_add(&item->node, &tree, less);
	}
	return items;
}

COST(add_find_and_erase_at_random, N_LOG_N)
{
	const uint32_t *const order = cost_shuffled(n);
	struct item *const items = fill(n, -1U, cost_shuffled(n));
	struct il_rb_node **const found = cost_array(struct il_rb_node *, n);

	require(il_rbtree_find_many(order, sizeof(*order), n, &tree, compare, found) == n);
	for_each_index(i, n) {
		require(il_rbtree_find(&order[i], &tree, compare) == &items[order[i]].node);
		il_rbtree_erase(found[i], &tree);
	}
}

COST(add_in_order_and_take_the_last, N_LOG_N)
{
	struct item *const items = fill(n, -1U, NULL);

	while (n--) {
		require(il_rbtree_last(&tree) == &items[n].node);
		il_rbtree_erase(&items[n].node, &tree);
	}
}

COST(search_and_erase_among_equal_keys, N_LOG_N)
{
	const uint32_t zero = 0;
	struct item *const items = fill(n, 1, NULL);

	for (uint32_t i = 0; i < n; i += 2) {
		require(il_rbtree_find_first(&zero, &tree, compare) == &items[i].node);
		require(il_rbtree_upper_bound(&zero, &tree, compare) == &items[1].node);
		il_rbtree_erase(&items[i].node, &tree);
	}
}

COST(walk_check_replace_and_take_the_first, LINEAR)
{
	struct item *const items = fill(n, 1, NULL), *item, *next, heir = { IL_RB_NODE_INIT, 0 };
	uint32_t seen = 0;

	cost_begin();
	il_rbtree_for_each_entry_reverse(item, &tree, node)
		seen++;
	il_rbtree_postorder_for_each_entry_safe(item, next, &tree, node)
		seen++;
	require(seen == 2 * n && !il_rbtree_check(&tree, less));
	for_each_index(i, n) {
		il_rbtree_replace(&items[i].node, &heir.node, &tree);
		il_rbtree_replace(&heir.node, &items[i].node, &tree);
	}
	for_each_index(i, n)
		il_rbtree_erase(il_rbtree_first(&tree), &tree);
	require(il_rbtree_empty(&tree));
}
