// SPDX-License-Identifier: MIT
#include <linux/rbtree_augmented.h>

#include <string.h>

#include "support/support.h"

enum {
	ITEMS = 64,
	KEYS = 40
};

struct item {
	int key, value, max;
	struct rb_node rb;
};

#define VALUE(item) ((item)->value)
RB_DECLARE_CALLBACKS_MAX(static, callbacks, struct item, rb, int, max, VALUE)

static struct item *item_of(const struct rb_node *node)
{
	return rb_entry(node, struct item, rb);
}

static int by_key(const void *key, const struct rb_node *node)
{
	return *(const int *)key - item_of(node)->key;
}

static int by_node(struct rb_node *a, const struct rb_node *b)
{
	return by_key(&item_of(a)->key, b);
}

static bool less(struct rb_node *a, const struct rb_node *b)
{
	return by_node(a, b) < 0;
}

/* Reads the fields as a user would. Returns the black height. */
static int verify(struct rb_node *node, const struct rb_node *parent, bool augmented)
{
	int height;

	if (!node)
		return 0;
	require(rb_parent(node) == parent);
	require(rb_color(node) == RB_BLACK || (parent && rb_is_black(parent)));
	require(!node->rb_left || by_node(node->rb_left, node) <= 0);
	require(!node->rb_right || by_node(node->rb_right, node) >= 0);
	height = verify(node->rb_left, node, augmented);
	require(height == verify(node->rb_right, node, augmented));
	require(!augmented || callbacks_compute_max(item_of(node), true));
	return height + (int)(node->__rb_parent_color & 1);
}

static void insert_by_hand(struct item *item, struct rb_root_cached *root)
{
	struct rb_node **link = &root->rb_root.rb_node, *parent = NULL;
	bool leftmost = true;

	while (*link) {
		parent = *link;
		if (item_of(parent)->max < item->value)
			item_of(parent)->max = item->value;
		link = less(&item->rb, parent) ? &parent->rb_left : &parent->rb_right;
		leftmost &= link == &parent->rb_left;
	}
	rb_link_node(&item->rb, parent, link);
	rb_insert_augmented_cached(&item->rb, root, leftmost, &callbacks);
}

static void insert(struct item *item, struct rb_root_cached *root, bool augmented)
{
	struct rb_node *first = rb_first_cached(root), *node = &item->rb;
	struct rb_node *expected = !first || less(node, first) ? node : NULL;

	item->max = item->value;
	if (!augmented)
		require(rb_add_cached(node, root, less) == expected);
	else if (item->value % 2)
		require(rb_add_augmented_cached(node, root, less, &callbacks) == expected);
	else
		insert_by_hand(item, root);
}

static void erase(struct rb_node *node, struct rb_root_cached *root, bool augmented)
{
	struct rb_node *expected = rb_prev(node) ? NULL : rb_next(node), before = *node;

	if (augmented)
		rb_erase_augmented_cached(node, root, &callbacks);
	else
		require(rb_erase_cached(node, root) == expected);
	require(!memcmp(node, &before, sizeof(before)) && !RB_EMPTY_NODE(node));
	RB_CLEAR_NODE(node);
	require(!rb_next(node) && !rb_prev(node));
}

Test(compat, rbtree_keeps_the_kernels_fields_results_and_summaries)
{
	int steps = test_under_valgrind() ? 1000 : 20000;
	uint64_t state = test_seed();

	for (int augmented = 0; augmented < 2; augmented++) {
		struct rb_root_cached root = RB_ROOT_CACHED;
		struct item items[ITEMS];
		int copies[KEYS] = { 0 };

		for (int i = 0; i < ITEMS; i++)
			RB_CLEAR_NODE(&items[i].rb);
		for (int step = 0; step < steps; step++) {
			struct item *item = &items[test_below(&state, ITEMS)];
			int key = (int)test_below(&state, KEYS), found = 0;
			struct rb_node *node;

			if (RB_EMPTY_NODE(&item->rb)) {
				item->key = key;
				item->value = (int)test_below(&state, 50);
				insert(item, &root, augmented);
				copies[key]++;
			} else {
				erase(&item->rb, &root, augmented);
				copies[key = item->key]--;
			}
			verify(root.rb_root.rb_node, NULL, augmented);
			require(rb_first_cached(&root) == rb_first(&root.rb_root));
			rb_for_each(node, &key, &root.rb_root, by_key)
				found++;
			require(found == copies[key]);
			require(!rb_find(&key, &root.rb_root, by_key) == !found);
		}
	}
}

Test(compat, rbtree_adds_once_replaces_and_tears_down)
{
	static struct rb_root_cached root = RB_ROOT_CACHED;
	struct item items[ITEMS], twins[ITEMS], *pos, *n;
	struct rb_root *tree = &root.rb_root;
	int seen = 0;

	require(RB_EMPTY_ROOT(tree) && !rb_last(tree) && !rb_next_postorder(NULL));
	for (int i = 0; i < ITEMS; i++) {
		items[i].key = twins[i].key = i;
		require(!rb_find_add(&items[i].rb, tree, by_node));
		require(rb_find_add(&twins[i].rb, tree, by_node) == &items[i].rb);
	}
	root.rb_leftmost = rb_first(tree);
	for (int i = 0; i < ITEMS; i++)
		rb_replace_node_cached(&items[i].rb, &twins[i].rb, &root);
	verify(tree->rb_node, NULL, false);
	require(rb_first_cached(&root) == &twins[0].rb);
	rb_add(&items[ITEMS - 1].rb, tree, less);
	require(rb_last(tree) == &items[ITEMS - 1].rb &&
		rb_prev(rb_last(tree)) == &twins[ITEMS - 1].rb);
	rbtree_postorder_for_each_entry_safe(pos, n, tree, rb) {
		memset(pos, 0xa5, sizeof(*pos));
		seen++;
	}
	require(!pos && seen == ITEMS + 1);

	rb_set_parent_color(&items[0].rb, NULL, RB_BLACK);
	rb_set_parent(&items[0].rb, &items[1].rb);
	require(items[0].rb.__rb_parent_color == (unsigned long)&items[1].rb + 1);
}
