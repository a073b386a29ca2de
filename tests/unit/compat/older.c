// SPDX-License-Identifier: MIT
/* A port from an older kernel: it has its own types, and uses each older spelling. */
#define IL_LINUX_OWN_HLIST
#define IL_LINUX_OWN_LIST_HEAD
#define IL_LINUX_PLAIN_INTERVAL_ROOT
#define IL_LINUX_RCU_NODE_CURSOR

struct list_head {
	struct list_head *next, *prev;
};

struct hlist_node {
	struct hlist_node *next, **pprev;
};

struct hlist_head {
	struct hlist_node *first;
};

#include <linux/hashtable.h>
#include <linux/interval_tree_generic.h>
#include <linux/list_sort.h>
#include <linux/llist.h>
#include <linux/rculist.h>

#include "support/support.h"

#define ITEMS 40

SUITE(compat_older);

struct item {
	int key, last, reach, weight;
	struct list_head link;
	struct hlist_node node;
	struct rb_node rb;
};

struct order {
	int sign, modulus;
};

static int compare(void *priv, struct list_head *a, struct list_head *b)
{
	const struct order *const order = priv;

	return order->sign * (list_entry(a, struct item, link)->key % order->modulus -
			      list_entry(b, struct item, link)->key % order->modulus);
}

static int compare_const(void *priv, const struct list_head *a, const struct list_head *b)
{
	return compare(priv, il_unconst_(a), il_unconst_(b));
}

static void check_sort(struct item *items)
{
	struct item *pos;
	int digits = 0;
	LIST_HEAD(list);

	for (int i = 1; i <= 5; i++)
		list_add_tail(&items[i].link, &list);
	list_sort(&(struct order){ 1, 2 }, &list, compare_const);
	list_sort((&(struct order){ -1, 3 }), &list, compare);
	list_for_each_entry(pos, &list, link)
		digits = 10 * digits + pos->key;
	cr_assert_eq(digits, 25413);
}

/* clang-format off */
#define DIGITS(...) ({ int digits = 0; __VA_ARGS__ digits = 10 * digits + pos->key; digits; })

static void check_hlist_loops(struct item *items)
{
	struct hlist_node *node, *ahead;
	struct item *pos = NULL;
	HLIST_HEAD(list);

	for (int i = 1; i <= 3; i++)
		hlist_add_head(&items[i].node, &list);
	require(DIGITS(hlist_for_each_entry_rcu(pos, node, &list, node)) == 321);

	/* Any bucket of this table leads to the list. */
	struct hlist_head table[] = { list, list };
	int bucket;

	require(DIGITS(hash_for_each_possible_rcu(table, pos, node, node, 7)) == 321);
	require(DIGITS(hash_for_each_rcu(table, bucket, node, pos, node)) == 321321);

	/* Callers test the node to learn whether the loop ran to its end. */
	require(DIGITS(hlist_for_each_entry(pos, node, &list, node)) == 321);
	require(!node && pos == &items[1]);
	node = &items[2].node;
	require(DIGITS(hlist_for_each_entry_from(pos, node, node)) == 21);
	node = &items[3].node;
	require(DIGITS(hlist_for_each_entry_continue(pos, node, node)) == 21);
	require(DIGITS(hlist_for_each_entry_safe(pos, node, ahead, &list, node)
		       if (hlist_del(node), true)) == 321);
	require(hlist_empty(&list));
}

static void check_table_loops(struct item *items)
{
	DEFINE_HASHTABLE(table, 3);
	struct hlist_node *node, *ahead;
	int bucket, sum = 0;
	struct item *pos;

	for (int i = 0; i < ITEMS; i++)
		hash_add(table, &items[i].node, i / 2);
	hash_for_each(table, bucket, node, pos, node)
		sum += pos->key;
	require(sum == ITEMS * (ITEMS - 1) / 2);
	hash_for_each(table, bucket, node, pos, node)
		if (pos->key == 7)
			break;
	require(node == &items[7].node);
	require(DIGITS(hash_for_each_possible(table, pos, node, node, 3)
		       if (pos->key / 2 == 3)) == 76);
	hash_for_each_possible_safe(table, pos, node, ahead, node, 3)
		hash_del(node);
	require(!hash_hashed(&items[6].node) && !hash_empty(table));
	hash_for_each_safe(table, bucket, node, ahead, pos, node)
		hash_del(node);
	require(hash_empty(table));
}

#define KEY(item) ((item)->key)
#define LAST(item) ((item)->last)

static void spans_insert(struct item *item, struct rb_root *root);
static struct item *spans_iter_first(struct rb_root *root, int start, int last);

INTERVAL_TREE_DEFINE(struct item, rb, int, reach, KEY, LAST, static, spans)

static int weigh(struct item *item)
{
	const struct item *const left = rb_entry_safe(item->rb.rb_left, struct item, rb);
	const struct item *const right = rb_entry_safe(item->rb.rb_right, struct item, rb);

	return 1 + (left ? left->weight : 0) + (right ? right->weight : 0);
}

RB_DECLARE_CALLBACKS(static, weights, struct item, rb, int, weight, weigh)
/* clang-format on */

static void check_plain_interval_root(struct item *items)
{
	struct {
		struct rb_root root;
		void *neighbour;
	} tree = { RB_ROOT, &tree };
	int found = 0;

	for (int i = ITEMS; i--;) {
		items[i].last = i + 2;
		spans_insert(&items[i], &tree.root);
	}
	spans_remove(&items[0], &tree.root);
	spans_remove(&items[4], &tree.root);
	for (struct item *pos = spans_iter_first(&tree.root, 5, 6); pos;
	     pos = spans_iter_next(pos, 5, 6))
		found = 10 * found + pos->key;
	require(found == 356 && tree.neighbour == &tree);
}

static void check_callbacks(struct item *items)
{
	struct rb_root root = RB_ROOT;

	for (int i = 0; i < ITEMS; i++) {
		struct rb_node *const parent = rb_last(&root);

		items[i].weight = 1;
		rb_link_node(&items[i].rb, parent, parent ? &parent->rb_right : &root.rb_node);
		weights_propagate(parent, NULL);
		rb_insert_augmented(&items[i].rb, &root, &weights);
	}
	for (int i = 0; i < ITEMS; i++) {
		require(rb_entry(root.rb_node, struct item, rb)->weight == ITEMS - i);
		rb_erase_augmented(&items[i * 7 % ITEMS].rb, &root, &weights);
	}
}

static void check_inner_helpers(struct item *items)
{
	struct llist_node nodes[2];
	LIST_HEAD(from);
	LIST_HEAD(to);
	LLIST_HEAD(stack);

	list_add_tail(&items[1].link, &to);
	list_add_tail(&items[2].link, &from);
	list_add_tail(&items[3].link, &from);
	__list_splice(&from, &items[1].link, &to);
	require(list_count_nodes(&to) == 3 && to.prev == &items[3].link);
	require(items[2].link.prev == &items[1].link);
	require(__llist_add(&nodes[0], &stack) && !__llist_add(&nodes[1], &stack));
	require(llist_del_all(&stack) == &nodes[1] && nodes[1].next == &nodes[0] && !nodes[0].next);
	require(hash32_ptr((void *)(uintptr_t)0x1100000023ULL) ==
		(sizeof(void *) == 8 ? 0x32 : 0x23));
}

Test(compat_older, each_older_spelling_does_what_it_did)
{
	struct item items[ITEMS];

	for (int i = 0; i < ITEMS; i++)
		items[i] = (struct item){ .key = i };
	check_sort(items);
	check_hlist_loops(items);
	check_table_loops(items);
	check_plain_interval_root(items);
	check_callbacks(items);
	check_inner_helpers(items);
}
