/* SPDX-License-Identifier: MIT */
/*
 * The red-black tree in the kernel's spelling, on the algorithms of <inlay/rbtree.h>.
 *
 * Unlike there, a node needs no initialising before it is added and keeps its stale links after it
 * is erased, and only a struct rb_root_cached knows its first node.
 *
 * Adding, erasing and searching are O(log n), replacing is O(1) and a whole walk O(n). Any number
 * of threads may read a tree at once. One that changes it needs the tree to itself.
 */
#ifndef IL_LINUX_RBTREE_H_
#define IL_LINUX_RBTREE_H_

#include <inlay/compat/linux/container_of.h>
#include <inlay/compat/linux/rbtree_types.h>
#include <inlay/rbtree_core.h>

IL_STATIC_ASSERT_(sizeof(unsigned long) == sizeof(void *) &&
			  sizeof(struct rb_node) == sizeof(struct il_rb_node),
		  "struct rb_node must be laid out as struct il_rb_node is");

/* Only the core may follow these pointers: it does so through may_alias types. */
static inline struct il_rb_node *il_linux_rb_in_(const struct rb_node *node)
{
	return (struct il_rb_node *)il_unconst_(node);
}

static inline il_rb_link_ *il_linux_rb_root_(struct rb_root *root)
{
	return (il_rb_link_ *)(void *)&root->rb_node;
}

static inline struct rb_node *il_linux_rb_out_(struct il_rb_node *node)
{
	return (struct rb_node *)(void *)node;
}

/* One step of a descent, without a branch. Returns the link to follow. */
static IL_INLINE_ struct rb_node **il_linux_rb_down_(struct rb_node *node, bool left)
{
	return (struct rb_node **)(void *)il_rb_link_of_(il_linux_rb_in_(node), left);
}

/**
 * rb_parent() - Get a node's parent.
 * @r: The node.
 *
 * Return: The parent, or NULL for the root.
 */
#define rb_parent(r) ((struct rb_node *)((r)->__rb_parent_color & ~3UL))

/**
 * rb_entry() - Get the entry that a node is embedded in.
 * @ptr: The node.
 * @type: The entry's type.
 * @member: The node's name in @type.
 *
 * Return: The entry.
 */
#define rb_entry(ptr, type, member) IL_LINUX_ENTRY_(ptr, type, member)

/**
 * rb_entry_safe() - Get the entry that a node is embedded in, or pass NULL on.
 * @ptr: The node, or NULL.
 * @type: The entry's type.
 * @member: The node's name in @type.
 *
 * Return: The entry, or NULL.
 */
#define rb_entry_safe(ptr, type, member) IL_LINUX_ENTRY_OR_NULL_(ptr, type, member)

/**
 * RB_EMPTY_ROOT() - Test whether a tree has no nodes.
 * @root: The tree.
 */
#define RB_EMPTY_ROOT(root) (READ_ONCE((root)->rb_node) == NULL)

/**
 * RB_EMPTY_NODE() - Test whether a node bears the mark of RB_CLEAR_NODE().
 * @node: The node.
 */
#define RB_EMPTY_NODE(node) ((node)->__rb_parent_color == (unsigned long)(node))

/**
 * RB_CLEAR_NODE() - Mark a node as being in no tree. Erasing does not do that.
 * @node: The node.
 */
#define RB_CLEAR_NODE(node) ((node)->__rb_parent_color = (unsigned long)(node))

/**
 * rb_first() - Get the least node.
 * @root: The tree.
 *
 * Return: The node, or NULL.
 */
static inline struct rb_node *rb_first(const struct rb_root *root)
{
	return il_linux_rb_out_(il_rb_outermost_(il_linux_rb_in_(root->rb_node), IL_RB_LEFT_));
}

/**
 * rb_last() - Get the greatest node.
 * @root: The tree.
 *
 * Return: The node, or NULL.
 */
static inline struct rb_node *rb_last(const struct rb_root *root)
{
	return il_linux_rb_out_(il_rb_outermost_(il_linux_rb_in_(root->rb_node), IL_RB_RIGHT_));
}

/**
 * rb_first_cached() - Get the least node, or NULL, in O(1).
 * @root: A cached tree.
 */
#define rb_first_cached(root) ((root)->rb_leftmost)

/**
 * rb_next() - Get the next node in order.
 * @node: The node.
 *
 * Return: That node, or NULL if there is none or @node is cleared.
 */
static inline struct rb_node *rb_next(const struct rb_node *node)
{
	if (RB_EMPTY_NODE(node))
		return NULL;
	return il_linux_rb_out_(il_rb_step_(il_linux_rb_in_(node), IL_RB_RIGHT_));
}

/**
 * rb_prev() - Get the previous node in order.
 * @node: The node.
 *
 * Return: That node, or NULL if there is none or @node is cleared.
 */
static inline struct rb_node *rb_prev(const struct rb_node *node)
{
	if (RB_EMPTY_NODE(node))
		return NULL;
	return il_linux_rb_out_(il_rb_step_(il_linux_rb_in_(node), IL_RB_LEFT_));
}

/**
 * rb_first_postorder() - Start a walk that visits children before their parent.
 * @root: The tree.
 *
 * Return: The first node, or NULL.
 */
static inline struct rb_node *rb_first_postorder(const struct rb_root *root)
{
	return il_linux_rb_out_(il_rb_first_leaf_(il_linux_rb_in_(root->rb_node)));
}

/**
 * rb_next_postorder() - Continue such a walk.
 * @node: The node, or NULL.
 *
 * Return: The next node, or NULL.
 */
static inline struct rb_node *rb_next_postorder(const struct rb_node *node)
{
	return node ? il_linux_rb_out_(il_rb_next_postorder_(il_linux_rb_in_(node))) : NULL;
}

/**
 * rbtree_postorder_for_each_entry_safe() - Walk children before parents, to tear a tree down.
 * @pos: The cursor: a pointer to the entry's type. The body may free it, but not erase it.
 * @n: A second cursor, kept one step ahead.
 * @root: The tree.
 * @field: The node's name in the entry.
 */
#define rbtree_postorder_for_each_entry_safe(pos, n, root, field)                               \
	for ((pos) = rb_entry_safe(rb_first_postorder(root), __typeof__(*(pos)), field);        \
	     (pos) &&                                                                           \
	     ((n) = rb_entry_safe(rb_next_postorder(&(pos)->field), __typeof__(*(pos)), field), \
	     true);                                                                             \
	     (pos) = (n))

/**
 * rb_link_node() - Hang a red leaf where a descent ended. Call rb_insert_color() next.
 * @node: The node. Its old contents are ignored.
 * @parent: The last node of the descent, or NULL if the tree is empty.
 * @rb_link: The NULL link at which the descent ended.
 */
static inline void rb_link_node(struct rb_node *node, struct rb_node *parent,
				struct rb_node **rb_link)
{
	node->__rb_parent_color = (unsigned long)parent;
	node->rb_right = NULL;
	node->rb_left = NULL;
	*rb_link = node;
}

/**
 * rb_insert_color() - Rebalance after rb_link_node().
 * @node: The node.
 * @root: The tree.
 */
static inline void rb_insert_color(struct rb_node *node, struct rb_root *root)
{
	il_rb_insert_(il_linux_rb_in_(node), il_linux_rb_root_(root), NULL);
}

/**
 * rb_insert_color_cached() - Rebalance a cached tree after rb_link_node().
 * @node: The node.
 * @root: The tree.
 * @leftmost: Whether the descent only went left.
 */
static inline void rb_insert_color_cached(struct rb_node *node, struct rb_root_cached *root,
					  bool leftmost)
{
	if (leftmost)
		root->rb_leftmost = node;
	rb_insert_color(node, &root->rb_root);
}

/**
 * rb_erase() - Take a node out of its tree.
 * @node: A node of @root. Nothing is written to it.
 * @root: The tree.
 */
static inline void rb_erase(struct rb_node *node, struct rb_root *root)
{
	il_rb_erase_(il_linux_rb_in_(node), il_linux_rb_root_(root), NULL);
}

/* Moves the cache past @node if it is the first. Returns the new first then, and else NULL. */
static inline struct rb_node *il_linux_rb_uncache_(const struct rb_node *node,
						   struct rb_root_cached *root)
{
	if (root->rb_leftmost != node)
		return NULL;
	root->rb_leftmost = rb_next(node);
	return root->rb_leftmost;
}

/**
 * rb_erase_cached() - Take a node out of a cached tree.
 * @node: A node of @root. Nothing is written to it.
 * @root: The tree.
 *
 * Return: The new first node if @node was the first, or else NULL.
 */
static inline struct rb_node *rb_erase_cached(struct rb_node *node, struct rb_root_cached *root)
{
	struct rb_node *first = il_linux_rb_uncache_(node, root);

	rb_erase(node, &root->rb_root);
	return first;
}

/**
 * rb_replace_node() - Put a node in the place of another.
 * @victim: A node of @root. Nothing is written to it.
 * @heir: A node that sorts into the same place.
 * @root: The tree.
 */
static inline void rb_replace_node(struct rb_node *victim, struct rb_node *heir,
				   struct rb_root *root)
{
	il_rb_replace_(il_linux_rb_in_(victim), il_linux_rb_in_(heir), il_linux_rb_root_(root));
}

/**
 * rb_replace_node_cached() - Put a node in the place of another in a cached tree.
 * @victim: A node of @root. Nothing is written to it.
 * @heir: A node that sorts into the same place.
 * @root: The tree.
 */
static inline void rb_replace_node_cached(struct rb_node *victim, struct rb_node *heir,
					  struct rb_root_cached *root)
{
	if (root->rb_leftmost == victim)
		root->rb_leftmost = heir;
	rb_replace_node(victim, heir, &root->rb_root);
}

/* Links @node after its equals, without rebalancing. Returns whether it is now the first. */
static IL_INLINE_ bool il_linux_rb_place_(struct rb_node *node, struct rb_root *root,
					  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **link = &root->rb_node, *parent = NULL;
	bool first = true;

	while (*link) {
		bool left;

		parent = *link;
		left = less(node, parent);
		first &= left;
		link = il_linux_rb_down_(parent, left);
	}
	rb_link_node(node, parent, link);
	return first;
}

/**
 * rb_add() - Add a node, after any that equal it.
 * @node: The node.
 * @tree: The tree.
 * @less: Whether the new node sorts before one of the tree.
 */
static IL_INLINE_ void rb_add(struct rb_node *node, struct rb_root *tree,
			      bool (*less)(struct rb_node *, const struct rb_node *))
{
	il_linux_rb_place_(node, tree, less);
	rb_insert_color(node, tree);
}

/**
 * rb_add_cached() - Add a node to a cached tree, after any that equal it.
 * @node: The node.
 * @tree: The tree.
 * @less: Whether the new node sorts before one of the tree.
 *
 * Return: @node if it is now the first, or else NULL.
 */
static IL_INLINE_ struct rb_node *rb_add_cached(struct rb_node *node, struct rb_root_cached *tree,
						bool (*less)(struct rb_node *,
							     const struct rb_node *))
{
	bool first = il_linux_rb_place_(node, &tree->rb_root, less);

	rb_insert_color_cached(node, tree, first);
	return first ? node : NULL;
}

/**
 * rb_find_add() - Add a node unless one equals it.
 * @node: The node.
 * @tree: The tree.
 * @cmp: Orders @node and one of the tree, with a result like strcmp()'s.
 *
 * Return: NULL if @node was added, or else the node that equals it.
 */
static IL_INLINE_ struct rb_node *rb_find_add(struct rb_node *node, struct rb_root *tree,
					      int (*cmp)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **link = &tree->rb_node, *parent = NULL;

	while (*link) {
		int order;

		parent = *link;
		order = cmp(node, parent);
		if (!order)
			return parent;
		link = il_linux_rb_down_(parent, order < 0);
	}
	rb_link_node(node, parent, link);
	rb_insert_color(node, tree);
	return NULL;
}

/**
 * rb_find() - Find any node that equals a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: Orders @key and a node, with a result like strcmp()'s.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct rb_node *rb_find(const void *key, const struct rb_root *tree,
					  int (*cmp)(const void *, const struct rb_node *))
{
	struct rb_node *node = tree->rb_node;
	int order;

	while (node && (order = cmp(key, node)) != 0)
		node = *il_linux_rb_down_(node, order < 0);
	return node;
}

/**
 * rb_find_first() - Find the first node that equals a key.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: Orders @key and a node, with a result like strcmp()'s.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct rb_node *rb_find_first(const void *key, const struct rb_root *tree,
						int (*cmp)(const void *, const struct rb_node *))
{
	struct rb_node *node = tree->rb_node, *found = NULL;

	while (node) {
		int order = cmp(key, node);

		found = order ? found : node;
		node = *il_linux_rb_down_(node, order <= 0);
	}
	return found;
}

/**
 * rb_next_match() - Get the next node, if it equals a key.
 * @key: The key, which only @cmp reads.
 * @node: The previous match.
 * @cmp: Orders @key and a node, with a result like strcmp()'s.
 *
 * Return: The node, or NULL.
 */
static IL_INLINE_ struct rb_node *rb_next_match(const void *key, struct rb_node *node,
						int (*cmp)(const void *, const struct rb_node *))
{
	struct rb_node *next = rb_next(node);

	return next && !cmp(key, next) ? next : NULL;
}

/**
 * rb_for_each() - Walk the nodes that equal a key.
 * @node: The cursor: a pointer to struct rb_node.
 * @key: The key, which only @cmp reads.
 * @tree: The tree.
 * @cmp: Orders @key and a node, with a result like strcmp()'s.
 */
#define rb_for_each(node, key, tree, cmp) \
	for ((node) = rb_find_first(key, tree, cmp); (node); (node) = rb_next_match(key, node, cmp))

#endif
