/* SPDX-License-Identifier: MIT */
/*
 * A set of closed 64-bit intervals, which may overlap or repeat, searched by overlap.
 *
 * It is a red-black tree sorted by start, in which each node also knows how far its subtree
 * reaches. Inserting, erasing and finding the first or the next overlap are O(log n). Nothing
 * allocates or recurses.
 *
 * An empty tree is all-zero, and a head may be moved at any time. An unlinked node is all-zero
 * except for its endpoints, which are yours and outlast an erase.
 *
 * Any number of threads may search a tree at once. One that changes it needs the tree to itself.
 *
 * Under IL_DEBUG, whatever changes a tree checks the links around the node that it is given.
 */
#ifndef IL_INTERVAL_TREE_H_
#define IL_INTERVAL_TREE_H_

#include <inlay/rbtree.h>

IL_BEGIN_DECLS_

/**
 * struct il_interval_node - The interval and link to embed.
 * @start: The first point. To change either endpoint, erase the node and insert it again.
 * @last: The last point, which belongs to the interval.
 * @reach_: The greatest @last in the node's subtree. Internal.
 * @rb_: Its place in the tree. Internal.
 */
struct il_interval_node {
	uint64_t start;
	uint64_t last;
	uint64_t reach_;
	struct il_rb_node rb_;
};

/**
 * struct il_interval_tree - The head of an interval tree.
 * @rb_: The nodes, by start. Internal.
 */
struct il_interval_tree {
	struct il_rbtree rb_;
};

/* clang-format off */
/**
 * define IL_INTERVAL_TREE_INIT - The initialiser of an empty tree.
 */
#define IL_INTERVAL_TREE_INIT { IL_RBTREE_INIT }

/**
 * IL_INTERVAL_NODE_INIT() - The initialiser of an unlinked node.
 * @start: Its first point.
 * @last: Its last point.
 */
#define IL_INTERVAL_NODE_INIT(start, last) { (start), (last), 0, IL_RB_NODE_INIT }
/* clang-format on */

/**
 * il_interval_tree_node_init() - Give a node in fresh memory its interval, and mark it unlinked.
 * @node: The node. Its old contents are ignored.
 * @start: Its first point.
 * @last: Its last point.
 */
static inline void il_interval_tree_node_init(struct il_interval_node *node, uint64_t start,
					      uint64_t last)
{
	node->start = start;
	node->last = last;
	node->reach_ = 0;
	il_rbtree_node_init(&node->rb_);
}

/**
 * il_interval_tree_init() - Make a head in fresh memory an empty tree.
 * @tree: The head. Its old contents are ignored.
 */
static inline void il_interval_tree_init(struct il_interval_tree *tree)
{
	il_rbtree_init(&tree->rb_);
}

/**
 * il_interval_tree_empty() - Test whether a tree has no nodes.
 * @tree: The tree.
 *
 * Return: True if it has none.
 */
static inline bool il_interval_tree_empty(const struct il_interval_tree *tree)
{
	return il_rbtree_empty(&tree->rb_);
}

/**
 * il_interval_tree_linked() - Test whether a node is in a tree.
 * @node: The node.
 *
 * Return: True if it is in any.
 */
static inline bool il_interval_tree_linked(const struct il_interval_node *node)
{
	return il_rbtree_linked(&node->rb_);
}

IL_API_ bool il_interval_tree_update_(struct il_rb_node *rb);

static inline bool il_interval_tree_less_(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return il_container_of(a, struct il_interval_node, rb_)->start <
	       il_container_of(b, struct il_interval_node, rb_)->start;
}

/**
 * il_interval_tree_insert() - Add an interval, after any with the same start.
 * @node: An unlinked node, with its endpoints set.
 * @tree: The tree.
 *
 * Return: 0, or -EINVAL with nothing changed if the node's start is greater than its last.
 */
static inline int il_interval_tree_insert(struct il_interval_node *node,
					  struct il_interval_tree *tree)
{
	if (IL_DEBUG_ON_(il_interval_tree_linked(node), "node is already in a tree", node) ||
	    node->start > node->last)
		return -EINVAL;
	node->reach_ = 0;
	il_rbtree_add_augmented(&node->rb_, &tree->rb_, il_interval_tree_less_,
				il_interval_tree_update_);
	return IL_DEBUG_ && !il_interval_tree_linked(node) ? -EINVAL : 0;
}

/**
 * il_interval_tree_erase() - Take a node out of its tree and leave it unlinked.
 * @node: A node of @tree, or an unlinked one, to which nothing happens.
 * @tree: The tree.
 */
static inline void il_interval_tree_erase(struct il_interval_node *node,
					  struct il_interval_tree *tree)
{
	il_rbtree_erase_augmented(&node->rb_, &tree->rb_, il_interval_tree_update_);
	if (!il_interval_tree_linked(node))
		node->reach_ = 0;
}

/**
 * il_interval_tree_replace() - Put a node in the place of another, in O(1).
 * @old: A node of @tree. It is left unlinked, and keeps its endpoints.
 * @node: An unlinked node. It is given the endpoints of @old.
 * @tree: The tree.
 */
static inline void il_interval_tree_replace(struct il_interval_node *old,
					    struct il_interval_node *node,
					    struct il_interval_tree *tree)
{
	if (IL_DEBUG_ON_(il_interval_tree_linked(node), "node is already in a tree", node))
		return;
	il_rbtree_replace(&old->rb_, &node->rb_, &tree->rb_);
	if (IL_DEBUG_ && !il_interval_tree_linked(node))
		return;
	node->start = old->start;
	node->last = old->last;
	node->reach_ = old->reach_;
	old->reach_ = 0;
}

/**
 * il_interval_tree_iter_first() - Find the first interval that shares a point with a range.
 * @tree: The tree.
 * @start: The range's first point.
 * @last: Its last point. If that is less than @start, the range is empty and overlaps nothing.
 *
 * Return: The overlapping node with the least start, or NULL.
 */
IL_API_ struct il_interval_node *il_interval_tree_iter_first(const struct il_interval_tree *tree,
							     uint64_t start, uint64_t last);

/**
 * il_interval_tree_iter_next() - Find the next interval that shares a point with a range.
 * @node: The node to search after. It need not overlap the range itself.
 * @start: The range's first point.
 * @last: Its last point. If that is less than @start, the range is empty and overlaps nothing.
 *
 * Return: The node, or NULL if there is none or @node is unlinked.
 */
IL_API_ struct il_interval_node *il_interval_tree_iter_next(const struct il_interval_node *node,
							    uint64_t start, uint64_t last);

/**
 * il_interval_tree_check() - Verify a tree's links, balance, order and endpoints, in O(n).
 * @tree: The tree. Its links may be wrong or form cycles, but must be NULL or point at nodes.
 *
 * Return: 0 if the tree is sound, or -EINVAL.
 */
IL_API_ int il_interval_tree_check(const struct il_interval_tree *tree);

/**
 * il_interval_tree_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_interval_tree_entry(node, type, member) \
	IL_NODE_ENTRY_(il_interval_node, node, type, member)

/* A loop's own state, which lets it evaluate the range once. */
struct il_interval_walk_ {
	struct il_interval_node *at;
	uint64_t start;
	uint64_t last;
};

static inline struct il_interval_walk_ il_interval_walk_begin_(const struct il_interval_tree *tree,
							       uint64_t start, uint64_t last)
{
	struct il_interval_walk_ walk = { il_interval_tree_iter_first(tree, start, last), start,
					  last };

	return walk;
}

static inline void il_interval_walk_step_(struct il_interval_walk_ *walk)
{
	if (walk->at)
		walk->at = il_interval_tree_iter_next(walk->at, walk->start, walk->last);
}

#define IL_INTERVAL_AT_(walk, pos, member) \
	((pos) = il_interval_tree_entry((walk).at, __typeof__(*(pos)), member))

#define IL_INTERVAL_LOOP_(walk, pos, tree, start, last, member)                          \
	for (struct il_interval_walk_ walk = il_interval_walk_begin_(tree, start, last); \
	     IL_INTERVAL_AT_(walk, pos, member) != NULL; il_interval_walk_step_(&(walk)))

#define IL_INTERVAL_SAFE_(walk, pos, next, tree, start, last, member)                     \
	for (struct il_interval_walk_ walk = il_interval_walk_begin_(tree, start, last);  \
	     IL_INTERVAL_AT_(walk, pos, member), il_interval_walk_step_(&(walk)),         \
				      IL_INTERVAL_AT_(walk, next, member), (pos) != NULL; \
	     (walk).at = (next) ? (struct il_interval_node *)il_unconst_(&(next)->member) : NULL)

/**
 * il_interval_tree_for_each_overlap() - Walk the entries that share a point with a range, by start.
 * @pos: The cursor: a pointer to the entry's type. NULL after a whole walk, as in every loop here.
 * @tree: The tree.
 * @start: The range's first point.
 * @last: Its last point.
 * @member: The node's name in the entry.
 */
#define il_interval_tree_for_each_overlap(pos, tree, start, last, member) \
	IL_INTERVAL_LOOP_(IL_UNIQUE_(il_walk), pos, tree, start, last, member)

/**
 * il_interval_tree_for_each_overlap_safe() - Walk the entries that share a point with a range.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may erase and free @pos.
 * @tree: The tree.
 * @start: The range's first point.
 * @last: Its last point.
 * @member: The node's name in the entry.
 *
 * A node that the body erases, changes and inserts again is met again if it still overlaps and now
 * sorts after @next.
 */
#define il_interval_tree_for_each_overlap_safe(pos, next, tree, start, last, member) \
	IL_INTERVAL_SAFE_(IL_UNIQUE_(il_walk), pos, next, tree, start, last, member)

/**
 * il_interval_tree_for_each_entry() - Walk all entries, by start.
 * @pos: The cursor: a pointer to the entry's type.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_interval_tree_for_each_entry(pos, tree, member) \
	il_interval_tree_for_each_overlap(pos, tree, 0, ~(uint64_t)0, member)

/**
 * il_interval_tree_for_each_entry_safe() - Walk all entries, by start.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may erase and free @pos.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_interval_tree_for_each_entry_safe(pos, next, tree, member) \
	il_interval_tree_for_each_overlap_safe(pos, next, tree, 0, ~(uint64_t)0, member)

IL_END_DECLS_

#endif
