/* SPDX-License-Identifier: MIT */
/*
 * The kernel's spelling of the lock-free stack: singly linked, and ended by NULL.
 *
 * May run at once   add, add_batch   del_all   del_first*
 * add, add_batch    yes              yes       yes
 * del_all           yes              yes       no
 * del_first*        yes              no        no
 *
 * Only nodes that have been taken off the stack can be walked. Unlike in <inlay/llist.h>, a node
 * that is on no list points to itself, and only llist_del_first_init() leaves it so.
 *
 * Everything is O(1) except llist_reverse_order() and the loops.
 */
#ifndef IL_LINUX_LLIST_H_
#define IL_LINUX_LLIST_H_

#include <inlay/compat/linux/container_of.h>

/**
 * struct llist_node - The link to embed.
 * @next: The next node, or NULL after the last.
 */
struct llist_node {
	struct llist_node *next;
};

/**
 * struct llist_head - The head of a lock-free stack.
 * @first: The newest node, or NULL.
 */
struct llist_head {
	struct llist_node *first;
};

/* clang-format off */
/**
 * LLIST_HEAD_INIT() - The initialiser of an empty stack.
 * @name: The head's name. Unused.
 */
#define LLIST_HEAD_INIT(name) { NULL }
/* clang-format on */

/**
 * LLIST_HEAD() - Define an empty stack.
 * @name: The variable's name.
 */
#define LLIST_HEAD(name) struct llist_head name = LLIST_HEAD_INIT(name)

/**
 * init_llist_head() - Make a head an empty stack.
 * @list: The head, not yet shared.
 */
static inline void init_llist_head(struct llist_head *list)
{
	list->first = NULL;
}

/**
 * init_llist_node() - Mark a node as being on no list.
 * @node: The node.
 */
static inline void init_llist_node(struct llist_node *node)
{
	__atomic_store_n(&node->next, node, __ATOMIC_RELAXED);
}

/**
 * llist_next() - Step along nodes that have been taken off a stack.
 * @node: One of them.
 *
 * Return: The next, or NULL after the last.
 */
static inline struct llist_node *llist_next(const struct llist_node *node)
{
	return __atomic_load_n(&node->next, __ATOMIC_RELAXED);
}

/**
 * llist_on_list() - Test whether a node has been added since it was marked as being on no list.
 * @node: A node that init_llist_node() or llist_del_first_init() has marked.
 *
 * Return: True if it has.
 */
static inline bool llist_on_list(const struct llist_node *node)
{
	return llist_next(node) != node;
}

/**
 * llist_empty() - Test whether a stack has no nodes.
 * @head: The stack.
 *
 * Return: True if it had none at some moment during the call.
 */
static inline bool llist_empty(const struct llist_head *head)
{
	return !__atomic_load_n(&head->first, __ATOMIC_RELAXED);
}

/*
 * Callers written for the kernel count on a full barrier from every change of the head. A locked
 * instruction of x86 is one. Elsewhere, as on ARMv8.0, a later plain access may pass the atomic
 * operation's store. TSan does not model fences, and gcc warns of one.
 */
static inline void il_linux_llist_barrier_(void)
{
#if !defined(__x86_64__) && !defined(__i386__) && !defined(__SANITIZE_THREAD__)
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

static inline bool il_linux_llist_swap_(struct llist_head *head, struct llist_node **seen,
					struct llist_node *top)
{
	if (!__atomic_compare_exchange_n(&head->first, seen, top, false, __ATOMIC_SEQ_CST,
					 __ATOMIC_ACQUIRE))
		return false;
	il_linux_llist_barrier_();
	return true;
}

/**
 * llist_add_batch() - Put a run of nodes on top of a stack, in one step.
 * @new_first: The node that becomes the top.
 * @new_last: The node that @new_first's links lead to. Its own link is overwritten.
 * @head: The stack.
 *
 * Return: True if the stack was empty.
 */
static inline bool llist_add_batch(struct llist_node *new_first, struct llist_node *new_last,
				   struct llist_head *head)
{
	struct llist_node *top = __atomic_load_n(&head->first, __ATOMIC_RELAXED);

	do
		__atomic_store_n(&new_last->next, top, __ATOMIC_RELAXED);
	while (!il_linux_llist_swap_(head, &top, new_first));
	return !top;
}

/**
 * llist_add() - Put a node on top of a stack.
 * @node: The node. Its link is overwritten.
 * @head: The stack.
 *
 * Return: True if the stack was empty.
 */
static inline bool llist_add(struct llist_node *node, struct llist_head *head)
{
	return llist_add_batch(node, node, head);
}

#ifndef __llist_add
/**
 * __llist_add() - As llist_add(), for a stack that no other thread is using. It is no barrier.
 * @node: The node. Its link is overwritten.
 * @head: The stack.
 *
 * Return: True if the stack was empty.
 */
static inline bool __llist_add(struct llist_node *node, struct llist_head *head)
{
	node->next = head->first;
	head->first = node;
	return !node->next;
}
#endif

/**
 * llist_del_all() - Take every node, in one step.
 * @head: The stack.
 *
 * Return: The newest node, which leads to the others, or NULL if there were none.
 */
static inline struct llist_node *llist_del_all(struct llist_head *head)
{
	struct llist_node *const top = __atomic_exchange_n(&head->first, NULL, __ATOMIC_SEQ_CST);

	il_linux_llist_barrier_();
	return top;
}

/**
 * llist_del_first() - Take the newest node.
 * @head: The stack, which nobody else is deleting from.
 *
 * Return: The node, with its link as it was, or NULL if there was none.
 */
static inline struct llist_node *llist_del_first(struct llist_head *head)
{
	struct llist_node *top = __atomic_load_n(&head->first, __ATOMIC_ACQUIRE);

	while (top && !il_linux_llist_swap_(head, &top, llist_next(top)))
		continue;
	return top;
}

/**
 * llist_del_first_init() - Take the newest node, and mark it as being on no list.
 * @head: The stack, which nobody else is deleting from.
 *
 * Return: The node, or NULL if there was none.
 */
static inline struct llist_node *llist_del_first_init(struct llist_head *head)
{
	struct llist_node *const top = llist_del_first(head);

	if (top)
		init_llist_node(top);
	return top;
}

/**
 * llist_del_first_this() - Take a certain node, if it is the newest.
 * @head: The stack. Calls of this function may overlap if each names a different node.
 * @node: The node.
 *
 * Return: True if it was taken.
 */
static inline bool llist_del_first_this(struct llist_head *head, struct llist_node *node)
{
	struct llist_node *top = __atomic_load_n(&head->first, __ATOMIC_ACQUIRE);

	return top == node && il_linux_llist_swap_(head, &top, llist_next(node));
}

/**
 * llist_reverse_order() - Turn round nodes that have been taken off a stack.
 * @head: The first of them, or NULL.
 *
 * Return: The new first node, or NULL.
 */
static inline struct llist_node *llist_reverse_order(struct llist_node *head)
{
	struct llist_node *reversed = NULL;

	for (struct llist_node *rest; head; head = rest) {
		rest = llist_next(head);
		__atomic_store_n(&head->next, reversed, __ATOMIC_RELAXED);
		reversed = head;
	}
	return reversed;
}

/**
 * llist_entry() - Get the entry that a node is embedded in.
 * @ptr: The node.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry.
 */
#define llist_entry(ptr, type, member) IL_LINUX_ENTRY_(ptr, type, member)

/* Gives a bare NULL the type of a node. */
static inline const struct llist_node *il_linux_llist_node_(const struct llist_node *node)
{
	return node;
}

/* Past the end the cursor is NULL: to subtract an offset from NULL would be undefined. */
#define IL_LINUX_LLIST_ENTRY_(node, pos, member) \
	IL_LINUX_ENTRY_OR_NULL_(il_linux_llist_node_(node), __typeof__(*(pos)), member)

/**
 * llist_for_each() - Walk nodes that have been taken off a stack.
 * @pos: The cursor: a pointer to struct llist_node.
 * @node: The first of them, or NULL.
 */
#define llist_for_each(pos, node) for ((pos) = (node); (pos); (pos) = llist_next(pos))

/**
 * llist_for_each_safe() - Walk nodes that have been taken off a stack.
 * @pos: The cursor: a pointer to struct llist_node.
 * @n: A second cursor, kept one step ahead so that the body may free @pos or add it anywhere.
 * @node: The first of them, or NULL.
 */
#define llist_for_each_safe(pos, n, node) \
	for ((pos) = (node); (pos) && ((n) = llist_next(pos), true); (pos) = (n))

/**
 * llist_for_each_entry() - Walk entries that have been taken off a stack.
 * @pos: The cursor: a pointer to the entry's type.
 * @node: The first one's node, or NULL.
 * @member: The node's name in the entry.
 */
#define llist_for_each_entry(pos, node, member)                       \
	for ((pos) = IL_LINUX_LLIST_ENTRY_(node, pos, member); (pos); \
	     (pos) = IL_LINUX_LLIST_ENTRY_(llist_next(&(pos)->member), pos, member))

/**
 * llist_for_each_entry_safe() - Walk entries that have been taken off a stack.
 * @pos: The cursor: a pointer to the entry's type.
 * @n: A second cursor, kept one step ahead so that the body may free @pos or add it anywhere.
 * @node: The first one's node, or NULL.
 * @member: The node's name in the entry.
 */
#define llist_for_each_entry_safe(pos, n, node, member)                                           \
	for ((pos) = IL_LINUX_LLIST_ENTRY_(node, pos, member);                                    \
	     (pos) && ((n) = IL_LINUX_LLIST_ENTRY_(llist_next(&(pos)->member), n, member), true); \
	     (pos) = (n))

#endif
