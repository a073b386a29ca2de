/* SPDX-License-Identifier: MIT */
/*
 * A red-black tree whose nodes live inside your structs: a sorted set or multiset.
 *
 * An empty tree and an unlinked node are all-zero. No node points at the head, so a head may be
 * moved at any time. The searches are inline, so a comparator that is named in the call is inlined
 * too. A node's key must not change while it is linked. A const tree or node does not make other
 * nodes const; declare the cursor const for that.
 *
 * Adding, erasing and searching are O(log n). il_rbtree_first() and il_rbtree_replace() are O(1),
 * and a whole walk is O(n). Nothing allocates or recurses. Any number of threads may read a tree
 * at once. One that changes it needs the tree to itself.
 *
 * An augmented tree keeps in each entry a summary of its subtree, such as a count or a maximum:
 * see il_rbtree_update_fn. Change such a tree only through the _augmented functions.
 *
 * Under IL_DEBUG, whatever changes a tree checks the links around the node that it is given.
 */
#ifndef IL_RBTREE_H_
#define IL_RBTREE_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>
#include <inlay/rbtree_core.h>

IL_BEGIN_DECLS_

/**
 * struct il_rbtree - The head of a tree.
 * @root_: Internal: see il_rbtree_root().
 * @first_: Internal: see il_rbtree_first().
 */
struct il_rbtree {
	struct il_rb_node *root_;
	struct il_rb_node *first_;
};

/* clang-format off */
/**
 * define IL_RBTREE_INIT - The initialiser of an empty tree.
 */
#define IL_RBTREE_INIT { NULL, NULL }

/**
 * define IL_RB_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_RB_NODE_INIT { 0, { NULL, NULL } }
/* clang-format on */

/**
 * typedef il_rbtree_less_fn - Tell whether one node sorts strictly before another.
 * @a: The first node; when adding, the new one.
 * @b: The second node.
 */
typedef bool (*il_rbtree_less_fn)(const struct il_rb_node *a, const struct il_rb_node *b);

/**
 * typedef il_rbtree_cmp_fn - Order two nodes, with a result like strcmp()'s.
 * @a: The new node.
 * @b: A node of the tree.
 */
typedef int (*il_rbtree_cmp_fn)(const struct il_rb_node *a, const struct il_rb_node *b);

/**
 * typedef il_rbtree_key_fn - Order a key and a node, with a result like strcmp()'s.
 * @key: What the caller of the search passed.
 * @node: A node of the tree.
 */
typedef int (*il_rbtree_key_fn)(const void *key, const struct il_rb_node *node);

/**
 * typedef il_rbtree_update_fn - Recompute the summary in an entry of an augmented tree.
 * @node: The entry's node. The summaries of its children are up to date.
 *
 * The summary must depend only on the entries of the subtree, not on its shape. A new entry's may
 * start with any value, but must have one: this may read it.
 *
 * Return: Whether the summary changed. True is always safe; false spares the ancestors.
 */
typedef bool (*il_rbtree_update_fn)(struct il_rb_node *node);

IL_API_ void il_rbtree_link_(struct il_rb_node *node, struct il_rb_node *parent, bool left,
			     struct il_rbtree *tree, il_rbtree_update_fn update);
IL_API_ void il_rbtree_erase_(struct il_rb_node *node, struct il_rbtree *tree,
			      il_rbtree_update_fn update);

/**
 * il_rbtree_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_rbtree_node_init(struct il_rb_node *node)
{
	node->parent_color_ = 0;
	node->child_[IL_RB_RIGHT_] = NULL;
	node->child_[IL_RB_LEFT_] = NULL;
}

/**
 * il_rbtree_init() - Make a head an empty tree.
 * @tree: The head. Its old contents are ignored.
 */
static inline void il_rbtree_init(struct il_rbtree *tree)
{
	tree->root_ = NULL;
	tree->first_ = NULL;
}

/**
 * il_rbtree_empty() - Test whether a tree has no nodes.
 * @tree: The tree.
 *
 * Return: True if it has none.
 */
static inline bool il_rbtree_empty(const struct il_rbtree *tree)
{
	return !tree->root_;
}

/**
 * il_rbtree_linked() - Test whether a node is in a tree.
 * @node: The node.
 *
 * Return: True if it is in any.
 */
static inline bool il_rbtree_linked(const struct il_rb_node *node)
{
	/* The one node without a parent is the root, which is black. */
	return node->parent_color_ != 0;
}

/**
 * il_rbtree_root() - Get the node at which a descent of your own starts.
 * @tree: The tree.
 *
 * Return: The root, or NULL if @tree is empty.
 */
static inline struct il_rb_node *il_rbtree_root(const struct il_rbtree *tree)
{
	return tree->root_;
}

/**
 * il_rbtree_left() - Get the child whose subtree sorts before a node.
 * @node: The node.
 *
 * Return: The child, or NULL.
 */
static inline struct il_rb_node *il_rbtree_left(const struct il_rb_node *node)
{
	return node->child_[IL_RB_LEFT_];
}

/**
 * il_rbtree_right() - Get the child whose subtree sorts after a node.
 * @node: The node.
 *
 * Return: The child, or NULL.
 */
static inline struct il_rb_node *il_rbtree_right(const struct il_rb_node *node)
{
	return node->child_[IL_RB_RIGHT_];
}

/**
 * il_rbtree_parent() - Get a node's parent.
 * @node: The node.
 *
 * Return: The parent, or NULL for the root and for an unlinked node.
 */
static inline struct il_rb_node *il_rbtree_parent(const struct il_rb_node *node)
{
	return il_rb_parent_(node);
}

/**
 * il_rbtree_first() - Get the least node, in O(1).
 * @tree: The tree.
 *
 * Return: The node, or NULL if @tree is empty.
 */
static inline struct il_rb_node *il_rbtree_first(const struct il_rbtree *tree)
{
	return tree->first_;
}

/**
 * il_rbtree_last() - Get the greatest node, in O(log n).
 * @tree: The tree.
 *
 * Return: The node, or NULL if @tree is empty.
 */
static inline struct il_rb_node *il_rbtree_last(const struct il_rbtree *tree)
{
	return il_rb_outermost_(tree->root_, IL_RB_RIGHT_);
}

/**
 * il_rbtree_next() - Get the next node in order.
 * @node: The node.
 *
 * Return: The next, or NULL if @node is the last or unlinked.
 */
static inline struct il_rb_node *il_rbtree_next(const struct il_rb_node *node)
{
	return il_rb_step_(node, IL_RB_RIGHT_);
}

/**
 * il_rbtree_prev() - Get the previous node in order.
 * @node: The node.
 *
 * Return: The previous, or NULL if @node is the first or unlinked.
 */
static inline struct il_rb_node *il_rbtree_prev(const struct il_rb_node *node)
{
	return il_rb_step_(node, IL_RB_LEFT_);
}

/**
 * il_rbtree_first_postorder() - Start a walk that visits children before their parent.
 * @tree: The tree.
 *
 * Return: The first node, or NULL if @tree is empty.
 */
static inline struct il_rb_node *il_rbtree_first_postorder(const struct il_rbtree *tree)
{
	return il_rb_first_leaf_(tree->root_);
}

/**
 * il_rbtree_next_postorder() - Continue such a walk, without reading the nodes already passed.
 * @node: The node.
 *
 * Return: The next, or NULL after the root.
 */
static inline struct il_rb_node *il_rbtree_next_postorder(const struct il_rb_node *node)
{
	return il_rb_next_postorder_(node);
}

/**
 * il_rbtree_find() - Find a node that equals a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: The order.
 *
 * Return: Any one of the equal nodes, or NULL.
 */
static IL_INLINE_ struct il_rb_node *il_rbtree_find(const void *key, const struct il_rbtree *tree,
						    il_rbtree_key_fn cmp)
{
	struct il_rb_node *node = tree->root_;

	while (node) {
		const int order = cmp(key, node);
		struct il_rb_node *next = il_rb_descend_(node, order < 0);

		if (!order)
			break;
		node = next;
	}
	return node;
}

/* How many searches take turns: enough to fill the processor's queue of cache misses. */
#define IL_RBTREE_LANES_ 32

/*
 * il_rbtree_find_many() for at most IL_RBTREE_LANES_ keys. Each pass takes every unfinished search
 * one level down, so a node has a whole pass to arrive in the cache.
 *
 * The end of a search is a branch on purpose. The processor guesses that the search goes on, and so
 * starts the next pass without waiting for the slowest node of this one.
 */
static IL_INLINE_ size_t il_rbtree_find_lanes_(const char *keys, size_t key_bytes, size_t n,
					       struct il_rb_node *root, il_rbtree_key_fn cmp,
					       struct il_rb_node **found)
{
	struct {
		struct il_rb_node *node;
		size_t index;
	} lanes[IL_RBTREE_LANES_];
	size_t busy = root ? n : 0, hits = 0, i;

	for (i = 0; i < n; i++) {
		lanes[i].node = root;
		lanes[i].index = i;
		found[i] = NULL;
	}
	while (busy) {
		size_t kept = 0;

		for (i = 0; i < busy; i++) {
			struct il_rb_node *node = lanes[i].node;
			const size_t index = lanes[i].index;
			const int order = cmp(keys + index * key_bytes, node);
			struct il_rb_node *next = il_rb_pick_child_(node, order < 0);

			if (il_unlikely_(!order)) {
				found[index] = node;
				hits++;
			} else if (il_likely_(next != NULL)) {
				__builtin_prefetch(next);
				lanes[kept].node = next;
				lanes[kept++].index = index;
			}
		}
		busy = kept;
	}
	return hits;
}

/**
 * il_rbtree_find_many() - Do il_rbtree_find() for each key of an array.
 * @keys: The first key. @cmp is given the address of each, and nothing else reads them.
 * @key_bytes: The distance from one key to the next.
 * @n: The number of keys, which may be any.
 * @tree: The tree.
 * @cmp: The order.
 * @found: Takes @n results, each the node or NULL. It must not overlap the keys.
 *
 * The searches take turns, so that their waits for memory overlap. In a tree too large for the
 * processor's caches, that is several times faster than one search after another.
 *
 * Each node is prefetched, so keep the key next to the node in your struct. If the keys are
 * pointers to strings, @cmp is given the address of each pointer, not the string.
 *
 * Return: How many of the results are not NULL.
 */
static IL_INLINE_ size_t il_rbtree_find_many(const void *keys, size_t key_bytes, size_t n,
					     const struct il_rbtree *tree, il_rbtree_key_fn cmp,
					     struct il_rb_node **found)
{
	size_t hits = 0, done, step;

	for (done = 0; done < n; done += step) {
		step = il_size_min_(n - done, IL_RBTREE_LANES_);
		hits += il_rbtree_find_lanes_((const char *)keys + done * key_bytes, key_bytes,
					      step, tree->root_, cmp, found + done);
	}
	return hits;
}

/* The first node for which @cmp returns less than @limit. */
static IL_INLINE_ struct il_rb_node *il_rbtree_bound_(const void *key, const struct il_rbtree *tree,
						      il_rbtree_key_fn cmp, int limit)
{
	struct il_rb_node *node = tree->root_, *bound = NULL;

	while (node) {
		bool left = cmp(key, node) < limit;

		bound = il_rb_pick_(left, node, bound);
		node = il_rb_descend_(node, left);
	}
	return bound;
}

/**
 * il_rbtree_lower_bound() - Find the first node that is not less than a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: The order.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct il_rb_node *
il_rbtree_lower_bound(const void *key, const struct il_rbtree *tree, il_rbtree_key_fn cmp)
{
	return il_rbtree_bound_(key, tree, cmp, 1);
}

/**
 * il_rbtree_upper_bound() - Find the first node that is greater than a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: The order.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct il_rb_node *
il_rbtree_upper_bound(const void *key, const struct il_rbtree *tree, il_rbtree_key_fn cmp)
{
	return il_rbtree_bound_(key, tree, cmp, 0);
}

/**
 * il_rbtree_find_first() - Find the first node that equals a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: The order.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct il_rb_node *
il_rbtree_find_first(const void *key, const struct il_rbtree *tree, il_rbtree_key_fn cmp)
{
	struct il_rb_node *node = il_rbtree_lower_bound(key, tree, cmp);

	return node && !cmp(key, node) ? node : NULL;
}

/**
 * il_rbtree_next_match() - Get the next node, if it equals a key.
 * @key: The key, which only @cmp reads.
 * @node: The previous match.
 * @cmp: The order.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct il_rb_node *
il_rbtree_next_match(const void *key, const struct il_rb_node *node, il_rbtree_key_fn cmp)
{
	struct il_rb_node *next = il_rbtree_next(node);

	return next && !cmp(key, next) ? next : NULL;
}

/* Whether @node's parent and children agree with it. */
static inline bool il_rbtree_attached_(const struct il_rb_node *node, const struct il_rbtree *tree)
{
	const struct il_rb_node *parent = il_rbtree_parent(node);
	const struct il_rb_node *left = il_rbtree_left(node), *right = il_rbtree_right(node);

	if ((left && il_rbtree_parent(left) != node) || (right && il_rbtree_parent(right) != node))
		return false;
	if (!parent)
		return tree->root_ == node;
	return il_rbtree_left(parent) == node || il_rbtree_right(parent) == node;
}

/* il_rbtree_link_() behind its checks. Returns false if they refused. */
static inline bool il_rbtree_try_link_(struct il_rb_node *node, struct il_rb_node *parent,
				       bool left, struct il_rbtree *tree,
				       il_rbtree_update_fn update)
{
	if (IL_DEBUG_ON_(il_rbtree_linked(node), "node is already in a tree", node) ||
	    IL_DEBUG_ON_(parent && !il_rbtree_attached_(parent, tree), "corrupt tree link",
			 parent) ||
	    IL_DEBUG_ON_((parent ? parent->child_[left] : tree->root_) != NULL,
			 "place in the tree is taken", node))
		return false;
	il_rbtree_link_(node, parent, left, tree, update);
	return true;
}

/**
 * il_rbtree_link_augmented() - Like il_rbtree_link(), and bring the summaries up to date.
 * @node: An unlinked node.
 * @parent: The last node of the descent, or NULL if @tree is empty.
 * @left: True for @parent's left child, false for its right. That child must be NULL.
 * @tree: The tree.
 * @update: Recomputes one summary. NULL if there are none.
 */
static inline void il_rbtree_link_augmented(struct il_rb_node *node, struct il_rb_node *parent,
					    bool left, struct il_rbtree *tree,
					    il_rbtree_update_fn update)
{
	il_rbtree_try_link_(node, parent, left, tree, update);
}

/**
 * il_rbtree_link() - Add a node where a descent of your own ended, and rebalance.
 * @node: An unlinked node.
 * @parent: The last node of the descent, or NULL if @tree is empty.
 * @left: True for @parent's left child, false for its right. That child must be NULL.
 * @tree: The tree.
 */
static inline void il_rbtree_link(struct il_rb_node *node, struct il_rb_node *parent, bool left,
				  struct il_rbtree *tree)
{
	il_rbtree_try_link_(node, parent, left, tree, NULL);
}

/**
 * il_rbtree_add_augmented() - Like il_rbtree_add(), and bring the summaries up to date.
 * @node: An unlinked node.
 * @tree: The tree.
 * @less: The order.
 * @update: Recomputes one summary. NULL if there are none.
 */
static IL_INLINE_ void il_rbtree_add_augmented(struct il_rb_node *node, struct il_rbtree *tree,
					       il_rbtree_less_fn less, il_rbtree_update_fn update)
{
	struct il_rb_node *parent = NULL, *pos;
	bool left = false;

	for (pos = tree->root_; pos; pos = il_rb_descend_(pos, left)) {
		parent = pos;
		left = less(node, pos);
	}
	il_rbtree_try_link_(node, parent, left, tree, update);
}

/**
 * il_rbtree_add() - Add a node, after any that equal it.
 * @node: An unlinked node.
 * @tree: The tree.
 * @less: The order.
 */
static IL_INLINE_ void il_rbtree_add(struct il_rb_node *node, struct il_rbtree *tree,
				     il_rbtree_less_fn less)
{
	il_rbtree_add_augmented(node, tree, less, NULL);
}

/**
 * il_rbtree_find_add_augmented() - Like il_rbtree_find_add(), and bring the summaries up to date.
 * @node: An unlinked node.
 * @tree: The tree.
 * @cmp: The order.
 * @update: Recomputes one summary. NULL if there are none.
 *
 * Return: NULL if @node was added, or else the node that equals it.
 */
static IL_INLINE_ struct il_rb_node *il_rbtree_find_add_augmented(struct il_rb_node *node,
								  struct il_rbtree *tree,
								  il_rbtree_cmp_fn cmp,
								  il_rbtree_update_fn update)
{
	struct il_rb_node *parent = NULL, *below = NULL, *pos;
	bool left = false;

	/* Most adds find no equal, so test for one only once, at the bottom. */
	for (pos = tree->root_; pos; pos = il_rb_descend_(pos, left)) {
		parent = pos;
		left = cmp(node, pos) < 0;
		below = il_rb_pick_(left, below, pos);
	}
	if (below && !cmp(node, below))
		return below;
	return il_rbtree_try_link_(node, parent, left, tree, update) ? NULL : node;
}

/**
 * il_rbtree_find_add() - Add a node unless one equals it.
 * @node: An unlinked node.
 * @tree: The tree.
 * @cmp: The order.
 *
 * Return: NULL if @node was added, or else the node that equals it.
 */
static IL_INLINE_ struct il_rb_node *
il_rbtree_find_add(struct il_rb_node *node, struct il_rbtree *tree, il_rbtree_cmp_fn cmp)
{
	return il_rbtree_find_add_augmented(node, tree, cmp, NULL);
}

/**
 * il_rbtree_erase_augmented() - Like il_rbtree_erase(), and bring the summaries up to date.
 * @node: A node of @tree, or an unlinked one.
 * @tree: The tree.
 * @update: Recomputes one summary. NULL if there are none.
 */
static inline void il_rbtree_erase_augmented(struct il_rb_node *node, struct il_rbtree *tree,
					     il_rbtree_update_fn update)
{
	if (il_rbtree_linked(node) &&
	    !IL_DEBUG_ON_(!il_rbtree_attached_(node, tree), "corrupt tree link", node))
		il_rbtree_erase_(node, tree, update);
}

/**
 * il_rbtree_erase() - Take a node out of its tree and leave it unlinked.
 * @node: A node of @tree, or an unlinked one, to which nothing happens.
 * @tree: The tree.
 */
static inline void il_rbtree_erase(struct il_rb_node *node, struct il_rbtree *tree)
{
	il_rbtree_erase_augmented(node, tree, NULL);
}

/**
 * il_rbtree_replace() - Put a node in the place of another, in O(1).
 * @old: A node of @tree. It is left unlinked.
 * @node: An unlinked node that sorts into the same place.
 * @tree: The tree. If it is augmented, call il_rbtree_propagate() on @node next.
 */
static inline void il_rbtree_replace(struct il_rb_node *old, struct il_rb_node *node,
				     struct il_rbtree *tree)
{
	if (IL_DEBUG_ON_(il_rbtree_linked(node), "node is already in a tree", node) ||
	    IL_DEBUG_ON_(!il_rbtree_attached_(old, tree), "corrupt tree link", old))
		return;
	if (tree->first_ == old)
		tree->first_ = node;
	il_rb_replace_(old, node, &tree->root_);
	il_rbtree_node_init(old);
}

/**
 * il_rbtree_propagate() - Bring the summaries up to date after a change inside one entry.
 * @node: The entry's node.
 * @update: Recomputes one summary.
 */
IL_API_ void il_rbtree_propagate(struct il_rb_node *node, il_rbtree_update_fn update);

/**
 * il_rbtree_check() - Check a tree's links, colours, cached first node and order, in O(n).
 * @tree: The tree. Its links may be wrong in any way, if they point to readable nodes.
 * @less: The order, or NULL to leave that unchecked.
 *
 * Return: 0, or -EINVAL if anything is wrong.
 */
IL_API_ int il_rbtree_check(const struct il_rbtree *tree, il_rbtree_less_fn less);

/**
 * il_rbtree_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The entry's type.
 * @member: The node's name in @type.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_rbtree_entry(node, type, member) IL_NODE_ENTRY_(il_rb_node, node, type, member)

/**
 * il_rbtree_first_entry() - Get the least entry, in O(1).
 * @tree: The tree.
 * @type: The entry's type.
 * @member: The node's name in @type.
 *
 * Return: The entry, or NULL if @tree is empty.
 */
#define il_rbtree_first_entry(tree, type, member) \
	il_rbtree_entry(il_rbtree_first(tree), type, member)

/**
 * il_rbtree_last_entry() - Get the greatest entry.
 * @tree: The tree.
 * @type: The entry's type.
 * @member: The node's name in @type.
 *
 * Return: The entry, or NULL if @tree is empty.
 */
#define il_rbtree_last_entry(tree, type, member) il_rbtree_entry(il_rbtree_last(tree), type, member)

#define IL_RBTREE_AS_(pos, node, member) il_container_of_or_null(node, __typeof__(*(pos)), member)

#define IL_RBTREE_LOOP_(pos, start, step, member)              \
	for ((pos) = IL_RBTREE_AS_(pos, start, member); (pos); \
	     (pos) = IL_RBTREE_AS_(pos, step(&(pos)->member), member))

#define IL_RBTREE_SAFE_(pos, next, start, step, member)                                       \
	for ((pos) = IL_RBTREE_AS_(pos, start, member);                                       \
	     (next) = (pos) ? IL_RBTREE_AS_(pos, step(&(pos)->member), member) : NULL, (pos); \
	     (pos) = (next))

/**
 * il_rbtree_for_each_entry() - Walk all entries in order.
 * @pos: The cursor: a pointer to the entry's type. NULL after a whole walk, as in every loop here.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_rbtree_for_each_entry(pos, tree, member) \
	IL_RBTREE_LOOP_(pos, il_rbtree_first(tree), il_rbtree_next, member)

/**
 * il_rbtree_for_each_entry_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to the entry's type.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_rbtree_for_each_entry_reverse(pos, tree, member) \
	IL_RBTREE_LOOP_(pos, il_rbtree_last(tree), il_rbtree_prev, member)

/**
 * il_rbtree_for_each_entry_from() - Walk the entries from one, such as a lower bound.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_rbtree_for_each_entry_from(pos, member) \
	for (; (pos); (pos) = IL_RBTREE_AS_(pos, il_rbtree_next(&(pos)->member), member))

/**
 * il_rbtree_for_each_entry_safe() - Walk all entries in order.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may erase @pos.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_rbtree_for_each_entry_safe(pos, next, tree, member) \
	IL_RBTREE_SAFE_(pos, next, il_rbtree_first(tree), il_rbtree_next, member)

/**
 * il_rbtree_for_each_entry_safe_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may erase @pos.
 * @tree: The tree.
 * @member: The node's name in the entry.
 */
#define il_rbtree_for_each_entry_safe_reverse(pos, next, tree, member) \
	IL_RBTREE_SAFE_(pos, next, il_rbtree_last(tree), il_rbtree_prev, member)

/**
 * il_rbtree_postorder_for_each_entry_safe() - Walk children before parents, to tear a tree down.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead.
 * @tree: The tree.
 * @member: The node's name in the entry.
 *
 * The body may free @pos or pass its node to il_rbtree_node_init(); call il_rbtree_init() after
 * such a loop. The body must not erase, since a rotation would make the walk miss entries.
 */
#define il_rbtree_postorder_for_each_entry_safe(pos, next, tree, member)                      \
	IL_RBTREE_SAFE_(pos, next, il_rbtree_first_postorder(tree), il_rbtree_next_postorder, \
			member)

IL_END_DECLS_

#endif
