// SPDX-License-Identifier: MIT
/*
 * The parts of a heap that link nodes without comparing them, and its check. Number the places from
 * 1, row by row: the children of place p are 2p and 2p + 1, so the bits of p after its highest
 * spell the way down to it, and the last place is count_.
 */
#include <inlay/heap.h>

#include "bug.h"

static struct il_heap_node *heap_node_at(const struct il_heap *heap, size_t place)
{
	struct il_heap_node *node = heap->top_;
	size_t bit = 1;

	while (bit <= place / 2)
		bit *= 2;
	while (bit /= 2)
		node = node->child_[(place & bit) != 0];
	return node;
}

static void heap_adopt(struct il_heap_node *node, struct il_heap_node *left,
		       struct il_heap_node *right)
{
	node->child_[0] = left;
	node->child_[1] = right;
	if (left)
		left->parent_ = node;
	if (right)
		right->parent_ = node;
}

/* Makes @heir the child of @old's parent in place of @old. The top node is its own parent. */
static void heap_succeed(const struct il_heap_node *old, struct il_heap_node *heir,
			 struct il_heap *heap)
{
	struct il_heap_node *parent = old->parent_;

	if (parent == old) {
		heap->top_ = heir;
		heir->parent_ = heir;
	} else {
		parent->child_[parent->child_[1] == old] = heir;
		heir->parent_ = parent;
	}
}

void il_heap_append_(struct il_heap_node *node, struct il_heap *heap)
{
	size_t place = ++heap->count_;

	heap_adopt(node, NULL, NULL);
	if (place == 1) {
		heap->top_ = node;
		node->parent_ = node;
	} else {
		node->parent_ = heap_node_at(heap, place / 2);
		node->parent_->child_[place % 2] = node;
	}
}

void il_heap_replace_(struct il_heap_node *old, struct il_heap_node *node, struct il_heap *heap)
{
	heap_succeed(old, node, heap);
	heap_adopt(node, old->child_[0], old->child_[1]);
	il_heap_node_init(old);
}

/* Unlinks @node and moves the last node to its place. Returns that, or NULL if @node was last. */
struct il_heap_node *il_heap_unlink_(struct il_heap_node *node, struct il_heap *heap)
{
	size_t place = heap->count_--;
	struct il_heap_node *last = heap_node_at(heap, place);

	if (place == 1)
		heap->top_ = NULL;
	else
		last->parent_->child_[place % 2] = NULL;
	if (last != node) {
		heap_succeed(node, last, heap);
		heap_adopt(last, node->child_[0], node->child_[1]);
	}
	il_heap_node_init(node);
	return last != node ? last : NULL;
}

/* Swaps @node with its parent. */
void il_heap_promote_(struct il_heap_node *node, struct il_heap *heap)
{
	struct il_heap_node *parent = node->parent_;
	struct il_heap_node *left = parent->child_[0], *right = parent->child_[1];

	heap_succeed(parent, node, heap);
	heap_adopt(parent, node->child_[0], node->child_[1]);
	heap_adopt(node, left == node ? parent : left, right == node ? parent : right);
}

IL_ENTRY struct il_heap_node *il_heap_next_(const struct il_heap_node *node)
{
	if (node->child_[0])
		return node->child_[0];
	if (IL_CALLER_BUG_ON(!il_heap_linked(node), "node is not linked", node))
		return NULL;
	for (; node->parent_ != node; node = node->parent_) {
		struct il_heap_node *right = node->parent_->child_[1];

		if (right && right != node)
			return right;
	}
	return NULL;
}

bool il_heap_holds_(const struct il_heap_node *node, const struct il_heap *heap)
{
	for (int side = 0; side < 2; side++)
		if (node->child_[side] && node->child_[side]->parent_ != node)
			return false;

	/* Climb at most one step for each row, so that a cycle of links cannot loop for ever. */
	for (size_t rows = heap->count_; rows; rows /= 2) {
		const struct il_heap_node *parent = node->parent_;

		if (parent == node)
			return node == heap->top_;
		if (!parent || (parent->child_[0] != node && parent->child_[1] != node))
			return false;
		node = parent;
	}
	return false;
}

/* Whether @node has just the children that @place calls for, linked back and in order. */
static bool heap_node_sound(const struct il_heap_node *node, size_t place, size_t count,
			    il_heap_less_fn less)
{
	for (size_t side = 0; side < 2; side++) {
		const struct il_heap_node *child = node->child_[side];

		if ((child != NULL) != (place <= (count - side) / 2))
			return false;
		if (!child)
			continue;
		if (child == node || child == node->child_[!side] || child->parent_ != node)
			return false;
		if (less && less(child, node))
			return false;
	}
	return true;
}

int il_heap_check(const struct il_heap *heap, il_heap_less_fn less)
{
	const struct il_heap_node *node = heap->top_;
	size_t place = 1;

	if (!node || !heap->count_)
		return node || heap->count_ ? -EINVAL : 0;
	if (node->parent_ != node)
		return -EINVAL;

	while (heap_node_sound(node, place, heap->count_, less)) {
		if (node->child_[0]) {
			node = node->child_[0];
			place *= 2;
			continue;
		}
		/* Climb to a left child that has a sibling. */
		for (; place % 2 || place == heap->count_; place /= 2) {
			if (place == 1)
				return 0;
			node = node->parent_;
		}
		node = node->parent_->child_[1];
		place++;
	}
	return -EINVAL;
}
