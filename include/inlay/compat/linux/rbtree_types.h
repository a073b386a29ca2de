/* SPDX-License-Identifier: MIT */
/* The types of <linux/rbtree.h>, for headers that only embed them. */
#ifndef IL_LINUX_RBTREE_TYPES_H_
#define IL_LINUX_RBTREE_TYPES_H_

#include <inlay/compiler.h>

/**
 * struct rb_node - The link to embed.
 * @__rb_parent_color: The parent's address, with the colour in the low bit: 0 red, 1 black.
 * @rb_right: The child that sorts after it, or NULL.
 * @rb_left: The child that sorts before it, or NULL.
 */
struct rb_node {
	unsigned long __rb_parent_color;
	struct rb_node *rb_right;
	struct rb_node *rb_left;
} IL_ALIGNED_(sizeof(long));

/**
 * struct rb_root - The head of a tree.
 * @rb_node: The root, or NULL.
 */
struct rb_root {
	struct rb_node *rb_node;
};

/**
 * struct rb_root_cached - The head of a tree that knows its first node.
 * @rb_root: The tree.
 * @rb_leftmost: The first node, or NULL.
 */
struct rb_root_cached {
	struct rb_root rb_root;
	struct rb_node *rb_leftmost;
};

/* clang-format off */
/**
 * define RB_ROOT - An empty tree, to initialise or assign with.
 */
#define RB_ROOT (__extension__(struct rb_root){ NULL })

/**
 * define RB_ROOT_CACHED - An empty cached tree, to initialise or assign with.
 */
#define RB_ROOT_CACHED (__extension__(struct rb_root_cached){ { NULL }, NULL })
/* clang-format on */

#endif
