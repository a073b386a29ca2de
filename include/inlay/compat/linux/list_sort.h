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

/* The order as kernels before 5.13 had it. */
typedef int (*il_linux_list_old_cmp_)(void *priv, struct list_head *a, struct list_head *b);

/* il_list_sort_chain_() finds the links by their place, and the struct may be the project's own. */
IL_STATIC_ASSERT_(offsetof(struct list_head, next) == 0 &&
			  offsetof(struct list_head, prev) == sizeof(void *),
		  "list_sort() needs struct list_head to start with next and then prev");

struct il_linux_list_order_ {
	list_cmp_func_t cmp;
	il_linux_list_old_cmp_ old_cmp;
	void *priv;
};

/* Calling @cmp through a pointer of the native type would be undefined. */
static inline int il_linux_list_compare_(void *arg, const struct il_list_node *a,
					 const struct il_list_node *b)
{
	const struct il_linux_list_order_ *order = (const struct il_linux_list_order_ *)arg;

	return order->cmp(order->priv, (const struct list_head *)a, (const struct list_head *)b);
}

static inline int il_linux_list_compare_old_(void *arg, const struct il_list_node *a,
					     const struct il_list_node *b)
{
	const struct il_linux_list_order_ *order = (const struct il_linux_list_order_ *)arg;

	return order->old_cmp(order->priv, (struct list_head *)il_unconst_(a),
			      (struct list_head *)il_unconst_(b));
}

/**
 * list_sort() - Sort a list, keeping equal entries in their order.
 * @priv: Passed to @cmp.
 * @head: The list.
 * @cmp: The order. It must not use the list, or the links of any entry on it. Its entries may
 *       also be pointers that are not const, as in older kernels.
 */
static inline void list_sort(void *priv, struct list_head *head, list_cmp_func_t cmp)
{
	struct il_linux_list_order_ order = { cmp, NULL, priv };

	il_list_sort_chain_(&order, (struct il_list_alias_ *)head, il_linux_list_compare_);
}

static inline void il_linux_list_sort_old_(void *priv, struct list_head *head,
					   il_linux_list_old_cmp_ cmp)
{
	struct il_linux_list_order_ order = { NULL, cmp, priv };

	il_list_sort_chain_(&order, (struct il_list_alias_ *)head, il_linux_list_compare_old_);
}

/* clang-format off */
#ifdef __cplusplus
/* Overloads of another name, so that list_sort stays one function to take the address of. */
extern "C++" {
static inline void il_linux_list_sort_(void *priv, struct list_head *head, list_cmp_func_t cmp)
{
	list_sort(priv, head, cmp);
}

/* A template, so that it loses to the other for what fits both, such as a generic lambda. */
template <typename = void>
static inline void il_linux_list_sort_(void *priv, struct list_head *head,
				       il_linux_list_old_cmp_ cmp)
{
	il_linux_list_sort_old_(priv, head, cmp);
}
}
#define list_sort(...) il_linux_list_sort_(__VA_ARGS__)
#else
#define IL_LINUX_LIST_SORT_(priv, head, cmp)                           \
	_Generic((cmp), il_linux_list_old_cmp_: il_linux_list_sort_old_, \
		 default: list_sort)(priv, head, cmp)

/* A compound literal's commas make more arguments. Such a call goes straight to the function. */
#define IL_LINUX_PICK_12_(a, b, c, d, e, f, ...) IL_LINUX_PICK_6_(__VA_ARGS__)
#define list_sort(...)                                                                        \
	IL_LINUX_PICK_12_(__VA_ARGS__, list_sort, list_sort, list_sort, list_sort, list_sort, \
			  list_sort, list_sort, list_sort, list_sort, list_sort,              \
			  IL_LINUX_LIST_SORT_, )(__VA_ARGS__)
#endif
/* clang-format on */

#endif
