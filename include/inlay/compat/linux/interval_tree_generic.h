/* SPDX-License-Identifier: MIT */
/*
 * The kernel's template for a tree of closed intervals, over any struct and any endpoint type.
 *
 * Insert, remove and each step of a search are O(log n), and nothing allocates. Any number of
 * threads may search a tree at once. One that changes it needs the tree to itself.
 */
#ifndef IL_LINUX_INTERVAL_TREE_GENERIC_H_
#define IL_LINUX_INTERVAL_TREE_GENERIC_H_

#include <inlay/compat/linux/rbtree_augmented.h>

/**
 * DOC: The root
 *
 * The functions take a struct rb_root_cached. Define IL_LINUX_PLAIN_INTERVAL_ROOT before the first
 * include, and they take a plain struct rb_root, as before Linux 4.14.
 */

/* clang-format off */
#ifdef IL_LINUX_PLAIN_INTERVAL_ROOT
#define IL_LINUX_INTERVAL_ROOT_ struct rb_root
#define IL_LINUX_INTERVAL_TOP_(root) ((root)->rb_node)
#define IL_LINUX_INTERVAL_LINK_(node, root, first, augment) \
	((void)(first), rb_insert_augmented(node, root, augment))
#define IL_LINUX_INTERVAL_ERASE_ rb_erase_augmented
#else
#define IL_LINUX_INTERVAL_ROOT_ struct rb_root_cached
#define IL_LINUX_INTERVAL_TOP_(root) ((root)->rb_root.rb_node)
#define IL_LINUX_INTERVAL_LINK_ rb_insert_augmented_cached
#define IL_LINUX_INTERVAL_ERASE_ rb_erase_augmented_cached
#endif

/*
 * The wrong kind of root would be written past its end, and older C compilers only warn of it. No
 * macro can stand in for a function whose name the caller picks, so the warning becomes an error
 * for the rest of the file, as it is by default from gcc 14. In clang it has a part about const.
 */
#if defined(__cplusplus)
#define IL_LINUX_STRICT_POINTERS_
#elif defined(__clang__)
#define IL_LINUX_STRICT_POINTERS_ \
	_Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"") \
	_Pragma("GCC diagnostic warning \"-Wincompatible-pointer-types-discards-qualifiers\"")
#else
#define IL_LINUX_STRICT_POINTERS_ _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"")
#endif

#define IL_LINUX_INTERVAL_UPDATES_(type, rb, value, subtree, start_of, last_of, linkage, prefix) \
linkage void prefix##_insert(type *il_new, IL_LINUX_INTERVAL_ROOT_ *il_root) \
{ \
	struct rb_node **il_link = &IL_LINUX_INTERVAL_TOP_(il_root), *il_parent = NULL; \
	value il_start = start_of(il_new); \
	value il_last = last_of(il_new); \
	bool il_leftmost = true; \
\
	il_new->subtree = il_last; \
	while (*il_link) { \
		type *il_at = rb_entry(*il_link, type, rb); \
		bool il_left = il_start < start_of(il_at); \
\
		if (il_at->subtree < il_last) \
			il_at->subtree = il_last; \
		il_leftmost = il_leftmost && il_left; \
		il_parent = *il_link; \
		il_link = il_left ? &il_parent->rb_left : &il_parent->rb_right; \
	} \
	rb_link_node(&il_new->rb, il_parent, il_link); \
	IL_LINUX_INTERVAL_LINK_(&il_new->rb, il_root, il_leftmost, &prefix##_augment); \
} \
\
linkage void prefix##_remove(type *il_old, IL_LINUX_INTERVAL_ROOT_ *il_root) \
{ \
	IL_LINUX_INTERVAL_ERASE_(&il_old->rb, il_root, &prefix##_augment); \
}

/* The search is that of lib/interval_tree.c, which explains it. */
#define IL_LINUX_INTERVAL_SEARCH_(type, rb, value, subtree, start_of, last_of, linkage, prefix) \
static inline bool prefix##_reaches_(struct rb_node *il_top, value il_start) \
{ \
	return il_top && il_start <= rb_entry(il_top, type, rb)->subtree; \
} \
\
static inline type *prefix##_descend_(struct rb_node *il_top, value il_start, value il_last) \
{ \
	while (prefix##_reaches_(il_top, il_start)) { \
		type *il_at = rb_entry(il_top, type, rb); \
\
		if (prefix##_reaches_(il_top->rb_left, il_start)) \
			il_top = il_top->rb_left; \
		else if (il_last < start_of(il_at)) \
			break; \
		else if (il_start <= last_of(il_at)) \
			return il_at; \
		else \
			il_top = il_top->rb_right; \
	} \
	return NULL; \
} \
\
linkage type *prefix##_iter_first(IL_LINUX_INTERVAL_ROOT_ *il_root, value il_start, value il_last) \
{ \
	return prefix##_descend_(IL_LINUX_INTERVAL_TOP_(il_root), il_start, il_last); \
} \
\
linkage type *prefix##_iter_next(type *il_at, value il_start, value il_last) \
{ \
	struct rb_node *il_done = &il_at->rb; \
\
	while (!prefix##_reaches_(il_done->rb_right, il_start)) { \
		while (rb_parent(il_done) && rb_parent(il_done)->rb_right == il_done) \
			il_done = rb_parent(il_done); \
		il_done = rb_parent(il_done); \
		if (!il_done) \
			return NULL; \
		il_at = rb_entry(il_done, type, rb); \
		if (il_last < start_of(il_at)) \
			return NULL; \
		if (il_start <= last_of(il_at)) \
			return il_at; \
	} \
	return prefix##_descend_(il_done->rb_right, il_start, il_last); \
}

/**
 * INTERVAL_TREE_DEFINE() - Define the functions of an interval tree.
 * @type: The type of an entry.
 * @rb: The name of its struct rb_node.
 * @value: The type of an endpoint.
 * @subtree: The name of a @value in the entry, where the tree keeps a subtree's greatest endpoint.
 * @start_of: A function or macro that gives an entry's first point.
 * @last_of: A function or macro that gives its last point, which belongs to the interval.
 * @linkage: What precedes each function: static, static inline or nothing.
 * @prefix: The start of each function's name.
 *
 * Defines prefix_insert(node, root), prefix_remove(node, root),
 * prefix_iter_first(root, start, last) and prefix_iter_next(node, start, last), and the static
 * callbacks prefix_augment. A search yields the entries that begin at or before last and end at or
 * after start, by their first point and then in order of insertion, and then NULL. As in the
 * kernel, nothing checks that start <= last, and a removed node is not cleared.
 *
 * In the rest of the file an incompatible pointer, such as the wrong kind of root, is an error.
 */
#define INTERVAL_TREE_DEFINE(type, rb, value, subtree, start_of, last_of, linkage, prefix) \
	IL_LINUX_STRICT_POINTERS_ \
	RB_DECLARE_CALLBACKS_MAX(static, prefix##_augment, type, rb, value, subtree, last_of) \
	IL_LINUX_INTERVAL_UPDATES_(type, rb, value, subtree, start_of, last_of, linkage, prefix) \
	IL_LINUX_INTERVAL_SEARCH_(type, rb, value, subtree, start_of, last_of, linkage, prefix)
/* clang-format on */

#endif
