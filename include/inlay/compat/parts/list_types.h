/* SPDX-License-Identifier: MIT */
/* Part of <linux/list.h>: the links, and what deletion leaves in them. */
#ifndef IL_LINUX_LIST_TYPES_H_
#define IL_LINUX_LIST_TYPES_H_

/**
 * DOC: A project's own types
 *
 * Define IL_LINUX_OWN_LIST_HEAD if your project defines struct list_head before it includes this,
 * and IL_LINUX_OWN_HLIST if it defines struct hlist_head and struct hlist_node.
 */

#ifndef IL_LINUX_OWN_LIST_HEAD
/**
 * struct list_head - A circular list's head, and also the link in each of its entries.
 * @next: The next link. From the head, the first entry; from the last entry, the head.
 * @prev: The previous link.
 */
struct list_head {
	struct list_head *next;
	struct list_head *prev;
};
#endif

#ifndef IL_LINUX_OWN_HLIST
/**
 * struct hlist_node - The link in an entry of an hlist.
 * @next: The next node, or NULL.
 * @pprev: The pointer that leads to this node, or NULL if the node is on no list.
 */
struct hlist_node {
	struct hlist_node *next;
	struct hlist_node **pprev;
};

/**
 * struct hlist_head - An hlist. All-zero bytes are an empty one.
 * @first: The first node, or NULL.
 */
struct hlist_head {
	struct hlist_node *first;
};
#endif

/**
 * DOC: Poison
 *
 * list_del() and hlist_del() leave LIST_POISON1 in the forward link and LIST_POISON2 in the
 * backward one. Both lie in the first page, so following either faults.
 */
#ifndef LIST_POISON1
#define LIST_POISON1 ((void *)0x100)
#endif
#ifndef LIST_POISON2
#define LIST_POISON2 ((void *)0x122)
#endif

/* For links that are read without a lock. Atomics satisfy TSan, but are calls on some targets. */
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
#define IL_LINUX_LOAD_(link) __atomic_load_n(link, __ATOMIC_RELAXED)
#define IL_LINUX_STORE_(link, value) __atomic_store_n(link, value, __ATOMIC_RELAXED)
#else
#define IL_LINUX_LOAD_(link) (*(const volatile __typeof__(*(link)) *)(link))
#define IL_LINUX_STORE_(link, value) ((void)(*(volatile __typeof__(*(link)) *)(link) = (value)))
#endif

#endif
