/* SPDX-License-Identifier: MIT */
/*
 * The kernel's ready-made interval tree: INTERVAL_TREE_DEFINE() over unsigned long.
 *
 * Insert, remove and each step of a search are O(log n), and nothing allocates. Any number of
 * threads may search a tree at once. One that changes it needs the tree to itself.
 */
#ifndef IL_LINUX_INTERVAL_TREE_H_
#define IL_LINUX_INTERVAL_TREE_H_

#include <inlay/compat/linux/interval_tree_generic.h>

/**
 * struct interval_tree_node - An interval to embed.
 * @rb: Its link.
 * @start: Its first point. Set it before the insert.
 * @last: Its last point, which belongs to it. Likewise.
 * @__subtree_last: Kept by the tree.
 *
 * Use it with interval_tree_insert(node, root), interval_tree_remove(node, root),
 * interval_tree_iter_first(root, start, last) and interval_tree_iter_next(node, start, last), which
 * INTERVAL_TREE_DEFINE() describes.
 */
struct interval_tree_node {
	struct rb_node rb;
	unsigned long start;
	unsigned long last;
	unsigned long __subtree_last;
};

#define IL_LINUX_START_(node) ((node)->start)
#define IL_LINUX_LAST_(node) ((node)->last)

/* clang-format off */
INTERVAL_TREE_DEFINE(struct interval_tree_node, rb, unsigned long, __subtree_last, IL_LINUX_START_,
		     IL_LINUX_LAST_, static inline, interval_tree)
/* clang-format on */

#endif
