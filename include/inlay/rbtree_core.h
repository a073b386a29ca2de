/* SPDX-License-Identifier: MIT */
/*
 * The red-black algorithms behind <inlay/rbtree.h> and <linux/rbtree.h>. Include one of those:
 * they give the costs and the rules for threads, and only the node type here is public.
 *
 * A "node" below may really be a struct rb_node, which has the same layout and another type. So
 * this code never names a field: it reaches every word through a may_alias type.
 */
#ifndef IL_RBTREE_CORE_H_
#define IL_RBTREE_CORE_H_

#include <inlay/compiler.h>

IL_BEGIN_DECLS_

/**
 * struct il_rb_node - The link to embed, one for each tree that an entry is in at a time.
 * @parent_color_: Internal: see il_rbtree_parent().
 * @child_: Internal: see il_rbtree_left() and il_rbtree_right().
 */
struct il_rb_node {
	uintptr_t parent_color_;
	struct il_rb_node *child_[2];
};

/* The sides are in the kernel's order, which also makes "is less" the index of the way to go. */
#define IL_RB_RIGHT_ false
#define IL_RB_LEFT_ true

/* The low bit of the parent's address. Clear means red. */
#define IL_RB_BLACK_ ((uintptr_t)1)

typedef uintptr_t il_rb_word_ IL_MAY_ALIAS_;
typedef struct il_rb_node *il_rb_link_ IL_MAY_ALIAS_;

/*
 * How an augmented tree hears of changes. Embed it beside what the functions need.
 *
 * propagate: the subtrees from @node, which may be NULL, up to but excluding @stop have changed.
 * copy:      @heir has taken the place of @old, which is being erased.
 * rotate:    @heir has taken the place of @old, which is now its child.
 */
struct il_rb_hooks_ {
	void (*propagate)(const struct il_rb_hooks_ *hooks, struct il_rb_node *node,
			  struct il_rb_node *stop);
	void (*copy)(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
		     struct il_rb_node *heir);
	void (*rotate)(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
		       struct il_rb_node *heir);
};

/* Rebalances after @node became a red leaf. @hooks may be NULL. */
IL_API_ void il_rb_insert_(struct il_rb_node *node, il_rb_link_ *root,
			   const struct il_rb_hooks_ *hooks);

/* These two write nothing to the node that leaves. */
IL_API_ void il_rb_erase_(struct il_rb_node *node, il_rb_link_ *root,
			  const struct il_rb_hooks_ *hooks);
IL_API_ void il_rb_replace_(const struct il_rb_node *old, struct il_rb_node *node,
			    il_rb_link_ *root);

static inline il_rb_word_ *il_rb_word_of_(const struct il_rb_node *node)
{
	return (il_rb_word_ *)il_unconst_(node);
}

static inline il_rb_link_ *il_rb_link_of_(const struct il_rb_node *node, bool side)
{
	return (il_rb_link_ *)il_unconst_(node) + 1 + side;
}

static inline struct il_rb_node *il_rb_parent_(const struct il_rb_node *node)
{
	return (struct il_rb_node *)(*il_rb_word_of_(node) & ~IL_RB_BLACK_);
}

static inline struct il_rb_node *il_rb_child_(const struct il_rb_node *node, bool side)
{
	return *il_rb_link_of_(node, side);
}

/*
 * @yes if @condition, else @no, without a branch: one on a comparison of keys is mispredicted half
 * the time, and each time throws away the processor's start on the caller's next search. Left to
 * itself, gcc makes a branch of ?:.
 */
static IL_INLINE_ struct il_rb_node *il_rb_pick_(bool condition, struct il_rb_node *yes,
						 struct il_rb_node *no)
{
	uintptr_t result = (uintptr_t)no;

#if defined(__x86_64__) && !defined(__ILP32__)
	__asm__ volatile("test %1, %1\n\tcmovnz {%2, %0|%0, %2}"
			 : "+r"(result)
			 : "q"(condition), "r"(yes)
			 : "cc");
#else
	result ^= (result ^ (uintptr_t)yes) & -(uintptr_t)condition;
	__asm__ volatile("" : "+r"(result));
#endif
	return (struct il_rb_node *)result;
}

static IL_INLINE_ struct il_rb_node *il_rb_pick_child_(const struct il_rb_node *node, bool side)
{
	return il_rb_pick_(side, il_rb_child_(node, IL_RB_LEFT_), il_rb_child_(node, IL_RB_RIGHT_));
}

/* One step of a search. The prefetches do not wait for the comparison that yields @side. */
static IL_INLINE_ struct il_rb_node *il_rb_descend_(const struct il_rb_node *node, bool side)
{
	__builtin_prefetch(il_rb_child_(node, IL_RB_LEFT_));
	__builtin_prefetch(il_rb_child_(node, IL_RB_RIGHT_));
	return il_rb_pick_child_(node, side);
}

/* The last node towards @side in the subtree of @node, which may be NULL. */
static inline struct il_rb_node *il_rb_outermost_(struct il_rb_node *node, bool side)
{
	while (node && il_rb_child_(node, side))
		node = il_rb_child_(node, side);
	return node;
}

/* The neighbour in order, towards @side. */
static inline struct il_rb_node *il_rb_step_(const struct il_rb_node *node, bool side)
{
	struct il_rb_node *parent;

	if (il_rb_child_(node, side))
		return il_rb_outermost_(il_rb_child_(node, side), !side);
	while ((parent = il_rb_parent_(node)) && il_rb_child_(parent, side) == node)
		node = parent;
	return parent;
}

/* The first node in post-order of the subtree of @node, which may be NULL. */
static inline struct il_rb_node *il_rb_first_leaf_(struct il_rb_node *node)
{
	struct il_rb_node *leaf = NULL;

	for (; node; node = il_rb_child_(leaf, IL_RB_RIGHT_))
		leaf = il_rb_outermost_(node, IL_RB_LEFT_);
	return leaf;
}

static inline struct il_rb_node *il_rb_next_postorder_(const struct il_rb_node *node)
{
	struct il_rb_node *parent = il_rb_parent_(node);
	struct il_rb_node *right = parent ? il_rb_child_(parent, IL_RB_RIGHT_) : NULL;

	return right && right != node ? il_rb_first_leaf_(right) : parent;
}

IL_END_DECLS_

#endif
