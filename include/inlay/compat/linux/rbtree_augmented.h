/* SPDX-License-Identifier: MIT */
/*
 * Red-black trees that keep a summary of each subtree, in the kernel's spelling.
 *
 * To insert, bring the summaries of the ancestors up to date on the way down and set the new
 * node's own, then call rb_link_node() and rb_insert_augmented(). Erasing needs no preparation.
 * The costs and the rules for threads are those of <linux/rbtree.h>.
 */
#ifndef IL_LINUX_RBTREE_AUGMENTED_H_
#define IL_LINUX_RBTREE_AUGMENTED_H_

#include <inlay/compat/linux/rbtree.h>

/**
 * struct rb_augment_callbacks - How a tree's summaries are kept.
 * @propagate: Recomputes them from a node, which may be NULL, up to but excluding another.
 * @copy: Gives the summary of a node being erased to the one that takes its place.
 * @rotate: Gives a node's summary to the one that is now its parent, then recomputes the former.
 */
struct rb_augment_callbacks {
	void (*propagate)(struct rb_node *node, struct rb_node *stop);
	void (*copy)(struct rb_node *old, struct rb_node *heir);
	void (*rotate)(struct rb_node *old, struct rb_node *heir);
};

/**
 * define RB_RED - The colour bit of a red node.
 */
#define RB_RED 0

/**
 * define RB_BLACK - The colour bit of a black node.
 */
#define RB_BLACK 1

/**
 * rb_color() - Get a node's colour: RB_RED or RB_BLACK.
 * @rb: The node.
 */
#define rb_color(rb) ((rb)->__rb_parent_color & 1)

/**
 * rb_is_red() - Test whether a node is red.
 * @rb: The node.
 */
#define rb_is_red(rb) (!rb_color(rb))

/**
 * rb_is_black() - Test whether a node is black.
 * @rb: The node.
 */
#define rb_is_black(rb) rb_color(rb)

/**
 * rb_set_parent_color() - Set a node's parent and colour.
 * @rb: The node.
 * @p: The parent, or NULL.
 * @color: RB_RED or RB_BLACK.
 */
static inline void rb_set_parent_color(struct rb_node *rb, struct rb_node *p, int color)
{
	rb->__rb_parent_color = (unsigned long)p | (unsigned long)color;
}

/**
 * rb_set_parent() - Set a node's parent and keep its colour.
 * @rb: The node.
 * @p: The parent, or NULL.
 */
static inline void rb_set_parent(struct rb_node *rb, struct rb_node *p)
{
	rb_set_parent_color(rb, p, (int)rb_color(rb));
}

/* Trampolines, so that each callback is called through its own type. */
struct il_linux_rb_hooks_ {
	struct il_rb_hooks_ hooks;
	const struct rb_augment_callbacks *augment;
};

static inline const struct rb_augment_callbacks *
il_linux_rb_augment_(const struct il_rb_hooks_ *hooks)
{
	return il_container_of(hooks, struct il_linux_rb_hooks_, hooks)->augment;
}

static inline void il_linux_rb_propagate_(const struct il_rb_hooks_ *hooks, struct il_rb_node *node,
					  struct il_rb_node *stop)
{
	il_linux_rb_augment_(hooks)->propagate(il_linux_rb_out_(node), il_linux_rb_out_(stop));
}

static inline void il_linux_rb_copy_(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
				     struct il_rb_node *heir)
{
	il_linux_rb_augment_(hooks)->copy(il_linux_rb_out_(old), il_linux_rb_out_(heir));
}

static inline void il_linux_rb_rotate_(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
				       struct il_rb_node *heir)
{
	il_linux_rb_augment_(hooks)->rotate(il_linux_rb_out_(old), il_linux_rb_out_(heir));
}

static inline struct il_linux_rb_hooks_
il_linux_rb_wrap_(const struct rb_augment_callbacks *augment)
{
	struct il_linux_rb_hooks_ wrapped = {
		{ il_linux_rb_propagate_, il_linux_rb_copy_, il_linux_rb_rotate_ },
		augment,
	};

	return wrapped;
}

/**
 * rb_insert_augmented() - Rebalance after rb_link_node(), with every summary up to date.
 * @node: The node.
 * @root: The tree.
 * @augment: The callbacks. Only rotate is called.
 */
static inline void rb_insert_augmented(struct rb_node *node, struct rb_root *root,
				       const struct rb_augment_callbacks *augment)
{
	struct il_linux_rb_hooks_ wrapped = il_linux_rb_wrap_(augment);

	il_rb_insert_(il_linux_rb_in_(node), il_linux_rb_root_(root), &wrapped.hooks);
}

/**
 * rb_insert_augmented_cached() - Like rb_insert_augmented(), for a cached tree.
 * @node: The node.
 * @root: The tree.
 * @newleft: Whether the descent only went left.
 * @augment: The callbacks.
 */
static inline void rb_insert_augmented_cached(struct rb_node *node, struct rb_root_cached *root,
					      bool newleft,
					      const struct rb_augment_callbacks *augment)
{
	if (newleft)
		root->rb_leftmost = node;
	rb_insert_augmented(node, &root->rb_root, augment);
}

/**
 * rb_add_augmented_cached() - Add a node after any that equal it, and update its ancestors.
 * @node: The node, with its summary set to that of a leaf.
 * @tree: The tree.
 * @less: Whether the new node sorts before one of the tree.
 * @augment: The callbacks.
 *
 * Return: @node if it is now the first, or else NULL.
 */
static IL_INLINE_ struct rb_node *
rb_add_augmented_cached(struct rb_node *node, struct rb_root_cached *tree,
			bool (*less)(struct rb_node *, const struct rb_node *),
			const struct rb_augment_callbacks *augment)
{
	bool first = il_linux_rb_place_(node, &tree->rb_root, less);

	augment->propagate(rb_parent(node), NULL);
	rb_insert_augmented_cached(node, tree, first, augment);
	return first ? node : NULL;
}

/**
 * rb_erase_augmented() - Take a node out of its tree, and update the summaries.
 * @node: A node of @root. Nothing is written to it.
 * @root: The tree.
 * @augment: The callbacks.
 */
static inline void rb_erase_augmented(struct rb_node *node, struct rb_root *root,
				      const struct rb_augment_callbacks *augment)
{
	struct il_linux_rb_hooks_ wrapped = il_linux_rb_wrap_(augment);

	il_rb_erase_(il_linux_rb_in_(node), il_linux_rb_root_(root), &wrapped.hooks);
}

/**
 * rb_erase_augmented_cached() - Like rb_erase_augmented(), for a cached tree.
 * @node: A node of @root. Nothing is written to it.
 * @root: The tree.
 * @augment: The callbacks.
 */
static inline void rb_erase_augmented_cached(struct rb_node *node, struct rb_root_cached *root,
					     const struct rb_augment_callbacks *augment)
{
	il_linux_rb_uncache_(node, root);
	rb_erase_augmented(node, &root->rb_root, augment);
}

/* clang-format off */
/**
 * RB_DECLARE_CALLBACKS() - Define a struct rb_augment_callbacks from one function.
 * @...: Their linkage (static, or nothing), their name, the entry's type, the names of its node and
 *       of its summary, and the function.
 *
 * The function is bool (type *entry, bool may_stop). It recomputes the entry's summary, and returns
 * true if may_stop is set and the summary was right already. Before Linux 5.4 the summary's type
 * stood before its name, and the function took only the entry and returned the summary: that works
 * too. Also defines name_propagate(), name_copy() and name_rotate().
 */
#define RB_DECLARE_CALLBACKS(...) \
	IL_LINUX_PICK_6_(__VA_ARGS__, IL_LINUX_RB_OLD_HOOKS_, IL_LINUX_RB_HOOKS_, )(__VA_ARGS__)

#define IL_LINUX_RB_OLD_HOOKS_(linkage, name, type, rb, value, member, compute)  \
static inline bool name##_update_(type *il_entry_, bool il_may_stop_)            \
{                                                                                \
	value il_value_ = compute(il_entry_);                                    \
                                                                                 \
	if (il_may_stop_ && il_entry_->member == il_value_)                      \
		return true;                                                     \
	il_entry_->member = il_value_;                                           \
	return false;                                                            \
}                                                                                \
IL_LINUX_RB_HOOKS_(linkage, name, type, rb, member, name##_update_)

#define IL_LINUX_RB_HOOKS_(RBSTATIC, RBNAME, RBSTRUCT, RBFIELD, RBAUGMENTED, RBCOMPUTE)   \
static inline void RBNAME##_propagate(struct rb_node *il_at_, struct rb_node *il_stop_)   \
{                                                                                         \
	for (; il_at_ != il_stop_; il_at_ = rb_parent(il_at_)) {                          \
		RBSTRUCT *il_entry_ = rb_entry(il_at_, RBSTRUCT, RBFIELD);                \
                                                                                          \
		if (RBCOMPUTE(il_entry_, true))                                           \
			return;                                                           \
	}                                                                                 \
}                                                                                         \
static inline void RBNAME##_copy(struct rb_node *il_old_, struct rb_node *il_heir_)       \
{                                                                                         \
	rb_entry(il_heir_, RBSTRUCT, RBFIELD)->RBAUGMENTED =                              \
		rb_entry(il_old_, RBSTRUCT, RBFIELD)->RBAUGMENTED;                        \
}                                                                                         \
static inline void RBNAME##_rotate(struct rb_node *il_old_, struct rb_node *il_heir_)     \
{                                                                                         \
	RBSTRUCT *il_entry_ = rb_entry(il_old_, RBSTRUCT, RBFIELD);                       \
                                                                                          \
	RBNAME##_copy(il_old_, il_heir_);                                                 \
	RBCOMPUTE(il_entry_, false);                                                      \
}                                                                                         \
RBSTATIC const struct rb_augment_callbacks RBNAME = {                                     \
	RBNAME##_propagate, RBNAME##_copy, RBNAME##_rotate                                \
};

/**
 * RB_DECLARE_CALLBACKS_MAX() - Define callbacks that keep the greatest value of each subtree.
 * @RBSTATIC: The linkage of the callbacks: static, or nothing.
 * @RBNAME: Their name.
 * @RBSTRUCT: The entry's type.
 * @RBFIELD: The node's name in the entry.
 * @RBTYPE: The summary's scalar type.
 * @RBAUGMENTED: The summary's name in the entry.
 * @RBCOMPUTE: RBTYPE (RBSTRUCT *entry): the entry's own value.
 *
 * Defines RBNAME_compute_max() besides what RB_DECLARE_CALLBACKS() does.
 */
#define RB_DECLARE_CALLBACKS_MAX(RBSTATIC, RBNAME, RBSTRUCT, RBFIELD, RBTYPE, RBAUGMENTED,   \
				 RBCOMPUTE)                                                  \
static inline bool RBNAME##_compute_max(RBSTRUCT *il_entry_, bool il_may_stop_)              \
{                                                                                            \
	RBSTRUCT *il_left_ = rb_entry_safe(il_entry_->RBFIELD.rb_left, RBSTRUCT, RBFIELD);   \
	RBSTRUCT *il_right_ = rb_entry_safe(il_entry_->RBFIELD.rb_right, RBSTRUCT, RBFIELD); \
	RBTYPE il_max_ = RBCOMPUTE(il_entry_);                                               \
                                                                                             \
	if (il_left_ && il_left_->RBAUGMENTED > il_max_)                                     \
		il_max_ = il_left_->RBAUGMENTED;                                             \
	if (il_right_ && il_right_->RBAUGMENTED > il_max_)                                   \
		il_max_ = il_right_->RBAUGMENTED;                                            \
	if (il_may_stop_ && il_entry_->RBAUGMENTED == il_max_)                               \
		return true;                                                                 \
	il_entry_->RBAUGMENTED = il_max_;                                                    \
	return false;                                                                        \
}                                                                                            \
RB_DECLARE_CALLBACKS(RBSTATIC, RBNAME, RBSTRUCT, RBFIELD, RBAUGMENTED, RBNAME##_compute_max)
/* clang-format on */

#endif
