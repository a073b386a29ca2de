// SPDX-License-Identifier: MIT
#include <linux/llist.h>

#include "support/support.h"

SUITE(compat_llist);

struct work {
	long id;
	struct llist_node node;
};

/* The ids along a chain, as decimal digits. All four loops must agree on them. */
static long digits(struct llist_node *first)
{
	struct llist_node *node, *after;
	struct work *pos, *next;
	long ids[4] = { 0 };

	llist_for_each(node, first)
		ids[0] = ids[0] * 10 + llist_entry(node, struct work, node)->id;
	llist_for_each_safe(node, after, first)
		ids[1] = ids[1] * 10 + llist_entry(node, struct work, node)->id;
	llist_for_each_entry(pos, first, node)
		ids[2] = ids[2] * 10 + pos->id;
	llist_for_each_entry_safe(pos, next, first, node)
		ids[3] = ids[3] * 10 + pos->id;
	require(ids[0] == ids[1] && ids[1] == ids[2] && ids[2] == ids[3]);
	return ids[0];
}

Test(compat_llist, behaves_as_the_kernels)
{
	struct work a = { .id = 1 }, b = { .id = 2 }, c = { .id = 3 }, *pos, *next;
	struct llist_head other = { &a.node };
	LLIST_HEAD(head);

	init_llist_head(&other);
	require(llist_empty(&other) && !llist_del_first_init(&head) && !llist_del_all(&head));
	require(!llist_del_first_this(&head, &a.node) && !digits(llist_reverse_order(NULL)));

	init_llist_node(&a.node);
	require(!llist_on_list(&a.node));
	require(llist_add(&a.node, &head) && llist_on_list(&a.node) && !llist_next(&a.node));
	c.node.next = &b.node;
	require(!llist_add_batch(&c.node, &b.node, &head) && digits(head.first) == 321);

	require(!llist_del_first_this(&head, &b.node) && llist_del_first_this(&head, &c.node));
	require(llist_del_first(&head) == &b.node && b.node.next == &a.node);
	require(llist_del_first_init(&head) == &a.node && !llist_on_list(&a.node));
	require(llist_add_batch(&c.node, &a.node, &head) && digits(head.first) == 321);

	llist_for_each_entry_safe(pos, next, llist_del_all(&head), node)
		llist_add(&pos->node, &other);
	require(llist_empty(&head) && digits(other.first) == 123);
	require(digits(llist_reverse_order(llist_del_all(&other))) == 321);
}
