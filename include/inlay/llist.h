/* SPDX-License-Identifier: MIT */
/*
 * A lock-free stack whose nodes live inside your structs: any thread adds, and a consumer takes the
 * newest node or all of them at once. For first in, first out, see mpsc.h.
 *
 * May run at once   add, add_batch   del_all   pop   empty
 * add, add_batch    yes              yes       yes   yes
 * del_all           yes              yes       no    yes
 * pop               yes              no        no    yes
 *
 * A pop reads the top node before it swaps the head, so nobody else may take that node meanwhile:
 * where the table says no, give the consumers a lock. What was written before an add is visible to
 * whoever takes the node. A signal handler may add.
 *
 * A chain is a run of nodes that is on no stack, named by its first node, or NULL if it has none.
 * It belongs to one thread. Only chains can be walked. The last node of a stack or chain points to
 * itself, so that only an unlinked node is all-zero. An empty head is all-zero too.
 *
 * Everything is O(1) except il_llist_reverse_order() and the loops, and nothing allocates. A call
 * retries only if the head has changed. IL_DEBUG reports the add of a node that is linked.
 */
#ifndef IL_LLIST_H_
#define IL_LLIST_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

/**
 * define IL_HAVE_LLIST - 1 if the target has a lock-free compare-and-swap of a pointer.
 *
 * Where it is 0, as on Cortex-M0, this header declares nothing else.
 */
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
#define IL_HAVE_LLIST 1
#else
#define IL_HAVE_LLIST 0
#endif

#if IL_HAVE_LLIST

IL_BEGIN_DECLS_

/**
 * struct il_llist_node - The link to embed.
 * @next_: The next node, this one if it is the last, or NULL while unlinked. Internal.
 */
struct il_llist_node {
	struct il_llist_node *next_;
};

/**
 * struct il_llist - The head of a lock-free stack.
 * @first_: The newest node, or NULL. Internal.
 */
struct il_llist {
	struct il_llist_node *first_;
};

/* clang-format off */
/**
 * define IL_LLIST_INIT - The initialiser of an empty stack.
 */
#define IL_LLIST_INIT { NULL }

/**
 * define IL_LLIST_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_LLIST_NODE_INIT { NULL }
/* clang-format on */

/**
 * il_llist_init() - Make a head in fresh memory an empty stack.
 * @list: The head, not yet shared. Its old contents are ignored.
 */
static inline void il_llist_init(struct il_llist *list)
{
	list->first_ = NULL;
}

/**
 * il_llist_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_llist_node_init(struct il_llist_node *node)
{
	node->next_ = NULL;
}

/**
 * il_llist_empty() - Test whether a stack has no nodes.
 * @list: The stack.
 *
 * Return: True if it had none at some moment during the call.
 */
static inline bool il_llist_empty(const struct il_llist *list)
{
	return !__atomic_load_n(&list->first_, __ATOMIC_ACQUIRE);
}

/**
 * il_llist_linked() - Test whether a node is on a stack or in a chain.
 * @node: A node that no other thread can be adding or taking.
 *
 * Return: True if it is.
 */
static inline bool il_llist_linked(const struct il_llist_node *node)
{
	return node->next_ != NULL;
}

/**
 * il_llist_next() - Step along a chain.
 * @node: A node of a chain.
 *
 * Return: The next node, or NULL after the last.
 */
static inline struct il_llist_node *il_llist_next(const struct il_llist_node *node)
{
	return node->next_ == node ? NULL : node->next_;
}

static inline void il_llist_link_(struct il_llist_node *node, struct il_llist_node *next)
{
	node->next_ = next ? next : node;
}

static inline bool il_llist_publish_(struct il_llist_node *first, struct il_llist_node *last,
				     struct il_llist *list)
{
	struct il_llist_node *top = __atomic_load_n(&list->first_, __ATOMIC_RELAXED);

	do
		il_llist_link_(last, top);
	while (!__atomic_compare_exchange_n(&list->first_, &top, first, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED));
	return !top;
}

/**
 * il_llist_add() - Put a node on top of a stack.
 * @node: An unlinked node. A consumer may take and free it before this call returns.
 * @list: The stack.
 *
 * Return: True if the stack was empty.
 */
static inline bool il_llist_add(struct il_llist_node *node, struct il_llist *list)
{
	if (IL_DEBUG_ON_(il_llist_linked(node), "node is already linked", node))
		return false;
	return il_llist_publish_(node, node, list);
}

/**
 * il_llist_add_batch() - Put a whole chain on top of a stack, in one step.
 * @first: The chain's first node, which becomes the top.
 * @last: Its last node, which may be @first.
 * @list: The stack.
 *
 * Return: True if the stack was empty.
 */
static inline bool il_llist_add_batch(struct il_llist_node *first, struct il_llist_node *last,
				      struct il_llist *list)
{
	if (IL_DEBUG_ON_(!il_llist_linked(first), "node is not linked", first) ||
	    IL_DEBUG_ON_(il_llist_next(last) != NULL, "node is not the last of a chain", last))
		return false;
	return il_llist_publish_(first, last, list);
}

/**
 * il_llist_pop() - Take the newest node.
 * @list: The stack. No other pop or del_all may be running on it.
 *
 * Return: The node, now unlinked, or NULL if @list is empty.
 */
static inline struct il_llist_node *il_llist_pop(struct il_llist *list)
{
	struct il_llist_node *top = __atomic_load_n(&list->first_, __ATOMIC_ACQUIRE);

	do {
		if (!top || IL_DEBUG_ON_(!il_llist_linked(top), "corrupt link", top))
			return NULL;
	} while (!__atomic_compare_exchange_n(&list->first_, &top, il_llist_next(top), true,
					      __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE));
	il_llist_node_init(top);
	return top;
}

/**
 * il_llist_del_all() - Take every node, in one step.
 * @list: The stack. No pop may be running on it.
 *
 * The nodes stay linked to each other until il_llist_chain_pop() or a safe loop parts them.
 *
 * Return: A chain with the newest node first, or NULL if @list was empty.
 */
static inline struct il_llist_node *il_llist_del_all(struct il_llist *list)
{
	return __atomic_exchange_n(&list->first_, NULL, __ATOMIC_ACQUIRE);
}

/**
 * il_llist_chain_add() - Make a node the first of a chain.
 * @node: An unlinked node.
 * @chain: The variable that names the chain, NULL to begin with. It is updated.
 */
static inline void il_llist_chain_add(struct il_llist_node *node, struct il_llist_node **chain)
{
	if (IL_DEBUG_ON_(il_llist_linked(node), "node is already linked", node))
		return;
	il_llist_link_(node, *chain);
	*chain = node;
}

/* Unlinks the first node of a chain, and returns the rest. */
static inline struct il_llist_node *il_llist_part_(struct il_llist_node *first)
{
	struct il_llist_node *const rest = il_llist_next(first);

	il_llist_node_init(first);
	return rest;
}

/**
 * il_llist_chain_pop() - Take the first node of a chain.
 * @chain: The variable that names the chain. It is updated.
 *
 * Return: The node, now unlinked, or NULL if the chain has none.
 */
static inline struct il_llist_node *il_llist_chain_pop(struct il_llist_node **chain)
{
	struct il_llist_node *const first = *chain;

	if (first)
		*chain = il_llist_part_(first);
	return first;
}

/**
 * il_llist_reverse_order() - Turn a chain round, to have the oldest node first.
 * @chain: The chain, or NULL.
 *
 * O(n).
 *
 * Return: Its new first node, or NULL.
 */
static inline struct il_llist_node *il_llist_reverse_order(struct il_llist_node *chain)
{
	struct il_llist_node *reversed = NULL;

	while (chain)
		il_llist_chain_add(il_llist_chain_pop(&chain), &reversed);
	return reversed;
}

/* Lets only a pointer to a node through. */
static inline struct il_llist_node *il_llist_node_(const struct il_llist_node *node)
{
	return (struct il_llist_node *)il_unconst_(node);
}

/**
 * il_llist_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_llist_entry(node, type, member) IL_NODE_ENTRY_(il_llist_node, node, type, member)

/**
 * il_llist_pop_entry() - Take the newest entry.
 * @list: The stack, as for il_llist_pop().
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @list is empty.
 */
#define il_llist_pop_entry(list, type, member) \
	il_container_of_or_null(il_llist_pop(list), type, member)

#define IL_LLIST_ENTRY_(node, pos, member) \
	il_container_of_or_null(il_llist_node_(node), __typeof__(*(pos)), member)

/**
 * il_llist_for_each() - Walk the nodes of a chain, and leave it as it is.
 * @pos: The cursor: a pointer to struct il_llist_node.
 * @chain: The chain, or NULL.
 */
#define il_llist_for_each(pos, chain) for ((pos) = (chain); (pos); (pos) = il_llist_next(pos))

/**
 * il_llist_for_each_safe() - Take a chain apart, node by node.
 * @pos: The cursor. It is unlinked before the body runs, which may free it or add it anywhere.
 * @next: A second cursor. After a break it is the first of the nodes that remain, or NULL.
 * @chain: The chain, or NULL.
 */
#define il_llist_for_each_safe(pos, next, chain) \
	for ((next) = (chain); ((pos) = il_llist_chain_pop(&(next))) != NULL;)

/**
 * il_llist_for_each_entry() - Walk the entries of a chain, and leave it as it is.
 * @pos: The cursor: a pointer to the entry's type.
 * @chain: The chain, or NULL.
 * @member: The node's name in the entry.
 */
#define il_llist_for_each_entry(pos, chain, member)              \
	for ((pos) = IL_LLIST_ENTRY_(chain, pos, member); (pos); \
	     (pos) = IL_LLIST_ENTRY_(il_llist_next(&(pos)->member), pos, member))

/**
 * il_llist_for_each_entry_safe() - Take a chain apart, entry by entry.
 * @pos: The cursor. It is unlinked before the body runs, which may free it or add it anywhere.
 * @next: A second cursor. After a break it is the first of the entries that remain, or NULL.
 * @chain: The chain, or NULL.
 * @member: The node's name in the entry.
 */
#define il_llist_for_each_entry_safe(pos, next, chain, member) \
	for ((next) = IL_LLIST_ENTRY_(chain, pos, member);     \
	     ((pos) = (next)) != NULL &&                       \
	     ((next) = IL_LLIST_ENTRY_(il_llist_part_(&(pos)->member), pos, member), true);)

IL_END_DECLS_

#endif
#endif
