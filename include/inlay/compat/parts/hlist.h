/* SPDX-License-Identifier: MIT */
/* Part of <linux/list.h>: the hlist. Its loops end with the cursor NULL. */
#ifndef IL_LINUX_HLIST_H_
#define IL_LINUX_HLIST_H_

#include <inlay/compat/linux/container_of.h>
#include <inlay/compat/parts/list_types.h>

/**
 * define HLIST_HEAD_INIT - The initialiser of an empty hlist.
 */
/* clang-format off */
#define HLIST_HEAD_INIT { NULL }
/* clang-format on */

/**
 * HLIST_HEAD() - Define an empty hlist.
 * @name: The variable's name.
 */
#define HLIST_HEAD(name) struct hlist_head name = HLIST_HEAD_INIT

/**
 * INIT_HLIST_HEAD() - Make an hlist empty.
 * @ptr: The list.
 */
#define INIT_HLIST_HEAD(ptr) ((ptr)->first = NULL)

/* Makes @slot lead to @node, which may be NULL. Either link may have a reader without a lock. */
static inline void il_linux_hlist_join_(struct hlist_node **slot, struct hlist_node *node)
{
	if (node)
		IL_LINUX_STORE_(&node->pprev, slot);
	IL_LINUX_STORE_(slot, node);
}

/* Puts the chain from @first to @last in front of what @slot leads to. */
static inline void il_linux_hlist_insert_(struct hlist_node **slot, struct hlist_node *first,
					  struct hlist_node *last)
{
	il_linux_hlist_join_(&last->next, *slot);
	il_linux_hlist_join_(slot, first);
}

/**
 * INIT_HLIST_NODE() - Mark a node as on no list.
 * @h: The node.
 */
static inline void INIT_HLIST_NODE(struct hlist_node *h)
{
	h->next = NULL;
	IL_LINUX_STORE_(&h->pprev, (struct hlist_node **)NULL);
}

/**
 * hlist_unhashed() - Test whether a node is marked as on no list.
 * @h: The node.
 *
 * Return: 1 after INIT_HLIST_NODE() or hlist_del_init(), but 0 after hlist_del().
 */
static inline int hlist_unhashed(const struct hlist_node *h)
{
	return h->pprev == NULL;
}

/**
 * hlist_unhashed_lockless() - As hlist_unhashed(), without the list's lock.
 * @h: The node.
 *
 * Return: 1 or 0.
 */
static inline int hlist_unhashed_lockless(const struct hlist_node *h)
{
	return IL_LINUX_LOAD_(&h->pprev) == NULL;
}

/**
 * hlist_empty() - Test whether an hlist has no nodes.
 * @h: The list.
 *
 * Return: 1 or 0.
 */
static inline int hlist_empty(const struct hlist_head *h)
{
	return IL_LINUX_LOAD_(&h->first) == NULL;
}

/**
 * __hlist_del() - Take a node off its list, and leave its own links as they are.
 * @n: The node.
 */
static inline void __hlist_del(struct hlist_node *n)
{
	il_linux_hlist_join_(n->pprev, n->next);
}

/**
 * hlist_del() - Take a node off its list and poison its links.
 * @n: The node. It may be added again, but not deleted again.
 */
static inline void hlist_del(struct hlist_node *n)
{
	__hlist_del(n);
	n->next = (struct hlist_node *)LIST_POISON1;
	IL_LINUX_STORE_(&n->pprev, (struct hlist_node **)LIST_POISON2);
}

/**
 * hlist_del_init() - Take a node off its list, if it is on one, and mark it so.
 * @n: The node.
 */
static inline void hlist_del_init(struct hlist_node *n)
{
	if (hlist_unhashed(n))
		return;
	__hlist_del(n);
	INIT_HLIST_NODE(n);
}

/**
 * hlist_add_head() - Insert a node at the front of an hlist.
 * @n: A node that is on no list.
 * @h: The list.
 */
static inline void hlist_add_head(struct hlist_node *n, struct hlist_head *h)
{
	il_linux_hlist_insert_(&h->first, n, n);
}

/**
 * hlist_add_before() - Insert a node before another.
 * @n: A node that is on no list.
 * @next: A node that is on one.
 */
static inline void hlist_add_before(struct hlist_node *n, struct hlist_node *next)
{
	il_linux_hlist_insert_(next->pprev, n, n);
}

/**
 * hlist_add_behind() - Insert a node after another.
 * @n: A node that is on no list.
 * @prev: A node that is on one.
 */
static inline void hlist_add_behind(struct hlist_node *n, struct hlist_node *prev)
{
	il_linux_hlist_insert_(&prev->next, n, n);
}

/**
 * hlist_add_fake() - Make a node look hashed, and safe to delete, without any list.
 * @n: An initialised node.
 */
static inline void hlist_add_fake(struct hlist_node *n)
{
	IL_LINUX_STORE_(&n->pprev, &n->next);
}

/**
 * hlist_fake() - Test whether a node was set up by hlist_add_fake().
 * @h: The node.
 *
 * Return: True if it was.
 */
static inline bool hlist_fake(const struct hlist_node *h)
{
	return h->pprev == &h->next;
}

/**
 * hlist_is_singular_node() - Test whether a node is the only one of an hlist.
 * @n: The node.
 * @h: The list, which is not read.
 *
 * Return: True if it is.
 */
static inline bool hlist_is_singular_node(const struct hlist_node *n, const struct hlist_head *h)
{
	return n->pprev == &h->first && !n->next;
}

/**
 * hlist_move_list() - Move a whole hlist to another head.
 * @old: The list, which is left empty.
 * @to: The head that takes the nodes. What it held is forgotten.
 */
static inline void hlist_move_list(struct hlist_head *old, struct hlist_head *to)
{
	il_linux_hlist_join_(&to->first, old->first);
	il_linux_hlist_join_(&old->first, NULL);
}

/**
 * hlist_splice_init() - Move all of one hlist to the front of another.
 * @from: A list with at least one node. It is left empty.
 * @last: The last node of @from.
 * @to: The list that takes the nodes.
 */
static inline void hlist_splice_init(struct hlist_head *from, struct hlist_node *last,
				     struct hlist_head *to)
{
	il_linux_hlist_insert_(&to->first, from->first, last);
	il_linux_hlist_join_(&from->first, NULL);
}

/**
 * hlist_entry() - Get the entry that holds a node.
 * @ptr: The node.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define hlist_entry(ptr, type, member) IL_LINUX_ENTRY_(ptr, type, member)

/**
 * hlist_entry_safe() - Get the entry that holds a node, or pass NULL on.
 * @ptr: The node, or NULL. It is evaluated once.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define hlist_entry_safe(ptr, type, member) IL_LINUX_ENTRY_OR_NULL_(ptr, type, member)

/* The entry of @node, or NULL, with the type of the cursor @pos. */
#define IL_LINUX_HLIST_AT_(node, pos, member) hlist_entry_safe(node, __typeof__(*(pos)), member)

/* Before Linux 3.9 an entry loop stepped a @node, and left @pos at the last entry. */
#define IL_LINUX_HLIST_ENTER_(pos, node, member) \
	((node) && ((pos) = hlist_entry(node, __typeof__(*(pos)), member), true))

/**
 * hlist_for_each() - Visit each node.
 * @pos: The cursor, a struct hlist_node pointer.
 * @head: The list.
 */
#define hlist_for_each(pos, head) for ((pos) = (head)->first; (pos); (pos) = (pos)->next)

/**
 * hlist_for_each_safe() - Visit each node; the body may delete the cursor.
 * @pos: The cursor, a struct hlist_node pointer.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 */
#define hlist_for_each_safe(pos, n, head) \
	for ((pos) = (head)->first; (pos) && ((n) = (pos)->next, true); (pos) = (n))

/**
 * hlist_for_each_entry() - Visit each entry.
 * @...: The cursor, which points to your struct; the list; and the name of the link in the struct.
 * Older kernels have a struct hlist_node pointer after the cursor.
 */
#define hlist_for_each_entry(...) \
	IL_LINUX_PICK_3_(__VA_ARGS__, IL_LINUX_HLIST_OLD_LOOP_, IL_LINUX_HLIST_LOOP_, )(__VA_ARGS__)
#define IL_LINUX_HLIST_LOOP_(pos, head, member)                             \
	for ((pos) = IL_LINUX_HLIST_AT_((head)->first, pos, member); (pos); \
	     (pos) = IL_LINUX_HLIST_AT_((pos)->member.next, pos, member))
#define IL_LINUX_HLIST_OLD_LOOP_(pos, node, head, member)                      \
	for ((node) = (head)->first; IL_LINUX_HLIST_ENTER_(pos, node, member); \
	     (node) = (node)->next)

/**
 * hlist_for_each_entry_continue() - Visit each entry after the cursor.
 * @...: The cursor, an entry; and the name of the link in its struct. Older kernels have a struct
 * hlist_node pointer between them, and go on after that.
 */
#define hlist_for_each_entry_continue(...)                                                \
	IL_LINUX_PICK_2_(__VA_ARGS__, IL_LINUX_HLIST_OLD_AFTER_, IL_LINUX_HLIST_AFTER_, ) \
	(__VA_ARGS__)
#define IL_LINUX_HLIST_AFTER_(pos, member) \
	while (((pos) = IL_LINUX_HLIST_AT_((pos)->member.next, pos, member)))
#define IL_LINUX_HLIST_OLD_AFTER_(pos, node, member) \
	for ((node) = (node)->next; IL_LINUX_HLIST_ENTER_(pos, node, member); (node) = (node)->next)

/**
 * hlist_for_each_entry_from() - Visit the cursor and each entry after it.
 * @...: The cursor, an entry or NULL; and the name of the link in its struct. Older kernels have a
 * struct hlist_node pointer between them, and start at that.
 */
#define hlist_for_each_entry_from(...) \
	IL_LINUX_PICK_2_(__VA_ARGS__, IL_LINUX_HLIST_OLD_FROM_, IL_LINUX_HLIST_FROM_, )(__VA_ARGS__)
#define IL_LINUX_HLIST_FROM_(pos, member) \
	for (; (pos); (pos) = IL_LINUX_HLIST_AT_((pos)->member.next, pos, member))
#define IL_LINUX_HLIST_OLD_FROM_(pos, node, member) \
	for (; IL_LINUX_HLIST_ENTER_(pos, node, member); (node) = (node)->next)

/**
 * hlist_for_each_entry_safe() - Visit each entry; the body may delete the cursor.
 * @...: The cursor; a struct hlist_node pointer to look ahead with; the list; and the name of the
 * link. Older kernels have two such pointers, of which the second looks ahead.
 */
#define hlist_for_each_entry_safe(...) \
	IL_LINUX_PICK_4_(__VA_ARGS__, IL_LINUX_HLIST_OLD_SAFE_, IL_LINUX_HLIST_SAFE_, )(__VA_ARGS__)
#define IL_LINUX_HLIST_OLD_SAFE_(pos, node, n, head, member) \
	for ((node) = (head)->first;                         \
	     IL_LINUX_HLIST_ENTER_(pos, node, member) && ((n) = (node)->next, true); (node) = (n))
#define IL_LINUX_HLIST_SAFE_(pos, n, head, member)                   \
	for ((pos) = IL_LINUX_HLIST_AT_((head)->first, pos, member); \
	     (pos) && ((n) = (pos)->member.next, true);              \
	     (pos) = IL_LINUX_HLIST_AT_(n, pos, member))

/**
 * hlist_count_nodes() - Count an hlist's nodes, in O(n).
 * @head: The list.
 *
 * Return: The count.
 */
static inline size_t hlist_count_nodes(const struct hlist_head *head)
{
	const struct hlist_node *node;
	size_t count = 0;

	hlist_for_each(node, head)
		count++;
	return count;
}

#endif
