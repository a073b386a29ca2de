// SPDX-License-Identifier: MIT
/*
 * Searching and checking an interval tree. A node's reach_ is the highest last in its subtree.
 *
 * A search for [start, last] looks for the first node in order that ends at or after start, and
 * reach_ tells whether a subtree has one. That node overlaps unless it begins after last, in which
 * case all later nodes do too. So a descent never has to turn back.
 */
#include <inlay/interval_tree.h>

static struct il_interval_node *interval_node(const struct il_rb_node *rb)
{
	return il_container_of((struct il_rb_node *)il_unconst_(rb), struct il_interval_node, rb_);
}

static bool interval_reaches(const struct il_rb_node *subtree, uint64_t point)
{
	return subtree && interval_node(subtree)->reach_ >= point;
}

static uint64_t interval_true_reach(const struct il_rb_node *rb)
{
	uint64_t reach = interval_node(rb)->last;

	if (interval_reaches(il_rbtree_left(rb), reach))
		reach = interval_node(il_rbtree_left(rb))->reach_;
	if (interval_reaches(il_rbtree_right(rb), reach))
		reach = interval_node(il_rbtree_right(rb))->reach_;
	return reach;
}

bool il_interval_tree_update_(struct il_rb_node *rb)
{
	struct il_interval_node *node = interval_node(rb);
	uint64_t before = node->reach_;

	node->reach_ = interval_true_reach(rb);
	return node->reach_ != before;
}

static struct il_interval_node *interval_descend(const struct il_rb_node *rb, uint64_t start,
						 uint64_t last)
{
	while (interval_reaches(rb, start)) {
		struct il_interval_node *node = interval_node(rb);

		if (interval_reaches(il_rbtree_left(rb), start))
			rb = il_rbtree_left(rb);
		else if (node->start > last)
			break;
		else if (node->last >= start)
			return node;
		else
			rb = il_rbtree_right(rb);
	}
	return NULL;
}

/* The node that follows the whole subtree of @rb, or NULL. */
static const struct il_rb_node *interval_climb(const struct il_rb_node *rb)
{
	const struct il_rb_node *parent;

	while ((parent = il_rbtree_parent(rb)) && il_rbtree_right(parent) == rb)
		rb = parent;
	return parent;
}

struct il_interval_node *il_interval_tree_iter_first(const struct il_interval_tree *tree,
						     uint64_t start, uint64_t last)
{
	return start <= last ? interval_descend(il_rbtree_root(&tree->rb_), start, last) : NULL;
}

struct il_interval_node *il_interval_tree_iter_next(const struct il_interval_node *node,
						    uint64_t start, uint64_t last)
{
	const struct il_rb_node *rb = &node->rb_;

	if (start > last)
		return NULL;
	while (!interval_reaches(il_rbtree_right(rb), start)) {
		rb = interval_climb(rb);
		if (!rb || interval_node(rb)->start > last)
			return NULL;
		if (interval_node(rb)->last >= start)
			return interval_node(rb);
	}
	return interval_descend(il_rbtree_right(rb), start, last);
}

int il_interval_tree_check(const struct il_interval_tree *tree)
{
	const struct il_interval_node *node;

	if (il_rbtree_check(&tree->rb_, il_interval_tree_less_))
		return -EINVAL;
	il_rbtree_for_each_entry(node, &tree->rb_, rb_)
		if (node->start > node->last || node->reach_ != interval_true_reach(&node->rb_))
			return -EINVAL;
	return 0;
}
