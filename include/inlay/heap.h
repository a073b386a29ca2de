/* SPDX-License-Identifier: MIT */
/*
 * A priority queue whose nodes live inside your structs.
 *
 * It is a complete binary tree of pointers with the least entry on top. Looking at that entry is
 * O(1). Adding, deleting any node and changing a key are O(log n) in the worst case, not merely on
 * average, so no call pauses to make up for earlier ones. Nothing allocates or recurses.
 *
 * Entries with equal keys leave in no particular order. An empty head and an unlinked node are
 * all-zero. No node points at the head, so even a head with nodes may be moved.
 *
 * Any number of threads may read a heap at once. One that changes it needs the heap to itself.
 *
 * Under IL_DEBUG, whatever is given a linked node checks its links and that it is in this heap.
 */
#ifndef IL_HEAP_H_
#define IL_HEAP_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_heap_node - The link to embed, one for each heap that an entry is in at a time.
 * @parent_: The node above, the node itself on top, or NULL while unlinked. Internal.
 * @child_: The left and right nodes below. Internal.
 */
struct il_heap_node {
	struct il_heap_node *parent_;
	struct il_heap_node *child_[2];
};

/**
 * struct il_heap - The head of a heap.
 * @top_: The least node. Internal.
 * @count_: The number of nodes, which fixes the tree's shape. Internal.
 */
struct il_heap {
	struct il_heap_node *top_;
	size_t count_;
};

/**
 * typedef il_heap_less_fn - The order of a heap. Give the same one to every call on that heap.
 * @a: A node.
 * @b: Another node.
 *
 * It may read the keys of the two entries, but must not use the heap.
 *
 * Return: True if @a must leave the heap before @b.
 */
typedef bool (*il_heap_less_fn)(const struct il_heap_node *a, const struct il_heap_node *b);

/* clang-format off */
/**
 * define IL_HEAP_INIT - The initialiser of an empty heap.
 */
#define IL_HEAP_INIT { NULL, 0 }

/**
 * define IL_HEAP_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_HEAP_NODE_INIT { NULL, { NULL, NULL } }
/* clang-format on */

/**
 * il_heap_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_heap_node_init(struct il_heap_node *node)
{
	node->parent_ = NULL;
	node->child_[0] = NULL;
	node->child_[1] = NULL;
}

/**
 * il_heap_init() - Make a head in fresh memory an empty heap.
 * @heap: The head. Its old contents are ignored.
 */
static inline void il_heap_init(struct il_heap *heap)
{
	heap->top_ = NULL;
	heap->count_ = 0;
}

/**
 * il_heap_empty() - Test whether a heap has no nodes.
 * @heap: The heap.
 *
 * Return: True if it has none.
 */
static inline bool il_heap_empty(const struct il_heap *heap)
{
	return !heap->top_;
}

/**
 * il_heap_count() - Get the number of nodes, in O(1).
 * @heap: The heap.
 *
 * Return: The number.
 */
static inline size_t il_heap_count(const struct il_heap *heap)
{
	return heap->count_;
}

/**
 * il_heap_linked() - Test whether a node is in a heap.
 * @node: The node.
 *
 * Return: True if it is in any.
 */
static inline bool il_heap_linked(const struct il_heap_node *node)
{
	return node->parent_ != NULL;
}

/**
 * il_heap_first() - Get the least node.
 * @heap: The heap.
 *
 * Return: The node that il_heap_pop() would delete, or NULL if @heap is empty.
 */
static inline struct il_heap_node *il_heap_first(const struct il_heap *heap)
{
	return heap->top_;
}

/* The parts that need no comparator. All but the last leave the order for the caller to mend. */
IL_API_ void il_heap_append_(struct il_heap_node *node, struct il_heap *heap);
IL_API_ struct il_heap_node *il_heap_unlink_(struct il_heap_node *node, struct il_heap *heap);
IL_API_ void il_heap_promote_(struct il_heap_node *node, struct il_heap *heap);
IL_API_ void il_heap_replace_(struct il_heap_node *old, struct il_heap_node *node,
			      struct il_heap *heap);
IL_API_ bool il_heap_holds_(const struct il_heap_node *node, const struct il_heap *heap);

static IL_INLINE_ bool il_heap_stray_(const struct il_heap_node *node, const struct il_heap *heap,
				      const char *where)
{
	return IL_DEBUG_ &&
	       il_bug_if_(!il_heap_holds_(node, heap),
			  "node is not in this heap, or corrupt heap links", where, node);
}

/* Returns whether @node moved. */
static IL_INLINE_ bool il_heap_rise_(struct il_heap_node *node, struct il_heap *heap,
				     il_heap_less_fn less)
{
	bool moved = false;

	while (node->parent_ != node && less(node, node->parent_)) {
		il_heap_promote_(node, heap);
		moved = true;
	}
	return moved;
}

static IL_INLINE_ void il_heap_settle_(struct il_heap_node *node, struct il_heap *heap,
				       il_heap_less_fn less)
{
	if (il_heap_rise_(node, heap, less))
		return;
	while (node->child_[0]) {
		struct il_heap_node *left = node->child_[0], *right = node->child_[1];
		struct il_heap_node *least = right && less(right, left) ? right : left;

		if (!less(least, node))
			return;
		il_heap_promote_(least, heap);
	}
}

/**
 * il_heap_add() - Add a node.
 * @node: An unlinked node, whose entry has its key.
 * @heap: The heap.
 * @less: The heap's order.
 */
static IL_INLINE_ void il_heap_add(struct il_heap_node *node, struct il_heap *heap,
				   il_heap_less_fn less)
{
	if (IL_DEBUG_ON_(il_heap_linked(node), "node is already linked, or was never zeroed", node))
		return;
	il_heap_append_(node, heap);
	il_heap_rise_(node, heap, less);
}

/**
 * il_heap_del() - Delete a node, wherever it stands.
 * @node: A node of @heap, or an unlinked one, to which nothing is done. Its key is not read.
 * @heap: The heap.
 * @less: The heap's order.
 */
static IL_INLINE_ void il_heap_del(struct il_heap_node *node, struct il_heap *heap,
				   il_heap_less_fn less)
{
	if (!il_heap_linked(node) || il_heap_stray_(node, heap, __func__))
		return;

	struct il_heap_node *heir = il_heap_unlink_(node, heap);

	if (heir)
		il_heap_settle_(heir, heap, less);
}

/**
 * il_heap_pop() - Delete the least node.
 * @heap: The heap.
 * @less: The heap's order.
 *
 * Return: The node, now unlinked, or NULL if @heap is empty.
 */
static IL_INLINE_ struct il_heap_node *il_heap_pop(struct il_heap *heap, il_heap_less_fn less)
{
	struct il_heap_node *node = il_heap_first(heap);

	if (!node || il_heap_stray_(node, heap, __func__))
		return NULL;
	il_heap_del(node, heap, less);
	return node;
}

/**
 * il_heap_update() - Move a node to where its new key belongs, be that greater or less.
 * @node: A node of @heap, or an unlinked one, which is added.
 * @heap: The heap.
 * @less: The heap's order.
 *
 * Change one key, then call this before anything else changes the heap.
 */
static IL_INLINE_ void il_heap_update(struct il_heap_node *node, struct il_heap *heap,
				      il_heap_less_fn less)
{
	if (!il_heap_linked(node))
		il_heap_append_(node, heap);
	else if (il_heap_stray_(node, heap, __func__))
		return;
	il_heap_settle_(node, heap, less);
}

/**
 * il_heap_replace() - Put a node in the place of another, in O(1).
 * @old: A node of @heap. It is left unlinked.
 * @node: An unlinked node. If its key differs from that of @old, call il_heap_update() on it next.
 * @heap: The heap.
 */
static inline void il_heap_replace(struct il_heap_node *old, struct il_heap_node *node,
				   struct il_heap *heap)
{
	if (IL_DEBUG_ON_(il_heap_linked(node), "node is already linked, or was never zeroed",
			 node) ||
	    il_heap_stray_(old, heap, __func__))
		return;
	il_heap_replace_(old, node, heap);
}

/**
 * il_heap_check() - Verify a heap's links, shape, count and order, in O(n).
 * @heap: The heap. Its links may be wrong or form cycles, but must be NULL or point at nodes.
 * @less: The heap's order, or NULL to check all but that.
 *
 * Return: 0 if the heap is sound, or -EINVAL.
 */
IL_API_ int il_heap_check(const struct il_heap *heap, il_heap_less_fn less);

/* The node after @node in pre-order, or NULL. */
IL_API_ struct il_heap_node *il_heap_next_(const struct il_heap_node *node);

#define IL_HEAP_ENTRY_(node, type, member)               \
	((__typeof__(type) *)il_container_or_null_(node, \
						   IL_NODE_OFFSET_(il_heap_node, type, member)))

/**
 * il_heap_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_heap_entry(node, type, member) IL_NODE_ENTRY_(il_heap_node, node, type, member)

/**
 * il_heap_first_entry() - Get the least entry.
 * @heap: The heap.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @heap is empty.
 */
#define il_heap_first_entry(heap, type, member) IL_HEAP_ENTRY_(il_heap_first(heap), type, member)

/**
 * il_heap_pop_entry() - Delete the least entry.
 * @heap: The heap.
 * @less: The heap's order.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @heap is empty.
 */
#define il_heap_pop_entry(heap, less, type, member) \
	IL_HEAP_ENTRY_(il_heap_pop(heap, less), type, member)

/**
 * il_heap_for_each_entry() - Walk all entries, in no particular order, in O(n).
 * @pos: The cursor: a pointer to the entry's type. NULL once the loop has run to its end.
 * @heap: The heap.
 * @member: The node's name in the entry.
 *
 * Any change reshapes the heap, so a body that makes one must then leave the loop.
 */
#define il_heap_for_each_entry(pos, heap, member)                                  \
	for ((pos) = il_heap_first_entry(heap, __typeof__(*(pos)), member); (pos); \
	     (pos) = IL_HEAP_ENTRY_(il_heap_next_(&(pos)->member), __typeof__(*(pos)), member))

IL_END_DECLS_

#endif
