/* SPDX-License-Identifier: MIT */
/*
 * The kernel's list_sort(), on the algorithm of il_list_sort(). Link with libinlay.
 *
 * O(n log n), with no allocation and no recursion. Nothing else may use the list meanwhile.
 */
#ifndef IL_LINUX_LIST_SORT_H_
#define IL_LINUX_LIST_SORT_H_

#include <inlay/compat/linux/list.h>
#include <inlay/list.h>

/**
 * typedef list_cmp_func_t - The order for list_sort().
 * @priv: What list_sort() was given.
 * @a: The entry that stood earlier in the list.
 * @b: The entry that stood later.
 *
 * Return: More than 0 if @a must go after @b, and otherwise 0 or less. So 1 and 0 are enough.
 */
typedef int (*list_cmp_func_t)(void *priv, const struct list_head *a, const struct list_head *b);

struct il_linux_list_order_ {
	list_cmp_func_t cmp;
	void *priv;
};

/* Calling @cmp through a pointer of the native type would be undefined. */
static inline int il_linux_list_compare_(void *arg, const struct il_list_node *a,
					 const struct il_list_node *b)
{
	const struct il_linux_list_order_ *order = (const struct il_linux_list_order_ *)arg;

	return order->cmp(order->priv, (const struct list_head *)a, (const struct list_head *)b);
}

/**
 * list_sort() - Sort a list, keeping equal entries in their order.
 * @priv: Passed to @cmp.
 * @head: The list.
 * @cmp: The order. It must not use the list, or the links of any entry on it.
 */
static inline void list_sort(void *priv, struct list_head *head, list_cmp_func_t cmp)
{
	struct il_linux_list_order_ order = { cmp, priv };

	il_list_sort_chain_(&order, (struct il_list_alias_ *)head, il_linux_list_compare_);
}

#endif
