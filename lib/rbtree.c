// SPDX-License-Identifier: MIT
/*
 * Bottom-up red-black balancing. The root is black, no red node has a red child, and every path
 * down to a NULL passes equally many black nodes. Each case is written once for both mirror
 * images, with the side as an index.
 *
 * The il_rb_*() functions also serve struct rb_node, so they keep to the may_alias accessors.
 */
#include <inlay/rbtree.h>

IL_STATIC_ASSERT_(offsetof(struct il_rb_node, child_) == sizeof(struct il_rb_node *),
		  "il_rb_link_of_() counts in pointers");

#define RBTREE_NOINLINE __attribute__((__noinline__))

static bool rbtree_is_red(const struct il_rb_node *node)
{
	return node && !(*il_rb_word_of_(node) & IL_RB_BLACK_);
}

static void rbtree_paint_black(struct il_rb_node *node)
{
	*il_rb_word_of_(node) |= IL_RB_BLACK_;
}

static void rbtree_paint_red(struct il_rb_node *node)
{
	*il_rb_word_of_(node) &= ~IL_RB_BLACK_;
}

/* Which child of @parent is @node? It may be NULL if its sibling is not. */
static bool rbtree_side(const struct il_rb_node *parent, const struct il_rb_node *node)
{
	return il_rb_child_(parent, IL_RB_LEFT_) == node;
}

/* Makes @child, which may be NULL and keeps its colour, a child of @parent. */
static IL_INLINE_ void rbtree_adopt(struct il_rb_node *parent, bool side, struct il_rb_node *child)
{
	*il_rb_link_of_(parent, side) = child;
	if (child)
		*il_rb_word_of_(child) =
			(uintptr_t)parent | (*il_rb_word_of_(child) & IL_RB_BLACK_);
}

/* Gives @heir, which may be NULL, the parent and the colour of @old. */
static IL_INLINE_ void rbtree_succeed(const struct il_rb_node *old, struct il_rb_node *heir,
				      il_rb_link_ *root)
{
	struct il_rb_node *parent = il_rb_parent_(old);

	if (heir)
		*il_rb_word_of_(heir) = *il_rb_word_of_(old);
	if (parent)
		*il_rb_link_of_(parent, rbtree_side(parent, old)) = heir;
	else
		*root = heir;
}

/* Lifts the child on @side into the place and colour of @old, which turns red. Returns it. */
static IL_INLINE_ struct il_rb_node *
rbtree_lift(struct il_rb_node *old, bool side, il_rb_link_ *root, const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *heir = il_rb_child_(old, side);

	rbtree_adopt(old, side, il_rb_child_(heir, !side));
	rbtree_succeed(old, heir, root);
	*il_rb_link_of_(heir, !side) = old;
	*il_rb_word_of_(old) = (uintptr_t)heir;
	if (hooks)
		hooks->rotate(hooks, old, heir);
	return heir;
}

static IL_INLINE_ void rbtree_balance(struct il_rb_node *node, il_rb_link_ *root,
				      const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *parent;

	while (rbtree_is_red(parent = il_rb_parent_(node))) {
		struct il_rb_node *grandparent = il_rb_parent_(parent);
		bool side = rbtree_side(grandparent, parent);
		struct il_rb_node *uncle = il_rb_child_(grandparent, !side);

		if (!rbtree_is_red(uncle)) {
			if (il_rb_child_(parent, side) != node)
				rbtree_lift(parent, !side, root, hooks);
			rbtree_lift(grandparent, side, root, hooks);
			return;
		}
		rbtree_paint_black(parent);
		rbtree_paint_black(uncle);
		rbtree_paint_red(grandparent);
		node = grandparent;
	}
	if (!parent)
		rbtree_paint_black(node);
}

void il_rb_insert_(struct il_rb_node *node, il_rb_link_ *root, const struct il_rb_hooks_ *hooks)
{
	/* Inline a second copy for NULL hooks. It makes no calls, and so saves no registers. */
	if (hooks)
		rbtree_balance(node, root, hooks);
	else
		rbtree_balance(node, root, NULL);
}

/* Rebalances after @parent has lost a black leaf, which left one side a black node short. */
static IL_INLINE_ void rbtree_refill(struct il_rb_node *parent, il_rb_link_ *root,
				     const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *node = NULL;

	for (; parent; node = parent, parent = il_rb_parent_(node)) {
		bool far = !rbtree_side(parent, node);
		struct il_rb_node *sibling = il_rb_child_(parent, far);

		if (rbtree_is_red(sibling)) {
			rbtree_lift(parent, far, root, hooks);
			sibling = il_rb_child_(parent, far);
		}
		if (!rbtree_is_red(il_rb_child_(sibling, far))) {
			if (!rbtree_is_red(il_rb_child_(sibling, !far))) {
				/* Nothing to borrow: shorten that side too. */
				rbtree_paint_red(sibling);
				if (!rbtree_is_red(parent))
					continue;
				rbtree_paint_black(parent);
				return;
			}
			sibling = rbtree_lift(sibling, !far, root, hooks);
		}
		rbtree_paint_black(il_rb_child_(sibling, far));
		rbtree_lift(parent, far, root, hooks);
		rbtree_paint_black(parent);
		return;
	}
}

/*
 * Takes out a node whose only child, if any, is @child. That is a red leaf, and makes up for the
 * node by taking its colour. Returns whether the node's place is left a black node short.
 */
static IL_INLINE_ bool rbtree_bypass(const struct il_rb_node *node, struct il_rb_node *child,
				     il_rb_link_ *root)
{
	rbtree_succeed(node, child, root);
	return !child && !rbtree_is_red(node);
}

/*
 * Moves the successor of @node, which has two children, into its place. Returns the node to pass to
 * rbtree_refill(), or NULL if the tree is still balanced.
 */
static IL_INLINE_ struct il_rb_node *rbtree_promote_next(struct il_rb_node *node, il_rb_link_ *root,
							 const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *right = il_rb_child_(node, IL_RB_RIGHT_);
	struct il_rb_node *heir = il_rb_outermost_(right, IL_RB_LEFT_);
	struct il_rb_node *orphan = il_rb_child_(heir, IL_RB_RIGHT_);
	struct il_rb_node *gap = heir;
	bool short_of_black = !orphan && !rbtree_is_red(heir);

	if (heir != right) {
		gap = il_rb_parent_(heir);
		*il_rb_link_of_(gap, IL_RB_LEFT_) = orphan;
		rbtree_adopt(heir, IL_RB_RIGHT_, right);
	}
	if (orphan)
		*il_rb_word_of_(orphan) = (uintptr_t)gap | IL_RB_BLACK_;
	rbtree_adopt(heir, IL_RB_LEFT_, il_rb_child_(node, IL_RB_LEFT_));
	rbtree_succeed(node, heir, root);
	if (hooks) {
		hooks->copy(hooks, node, heir);
		if (gap != heir)
			hooks->propagate(hooks, gap, heir);
		hooks->propagate(hooks, heir, NULL);
	}
	return short_of_black ? gap : NULL;
}

/* Unlinks @node without writing to it. Returns the node to pass to rbtree_refill(), or NULL. */
static IL_INLINE_ struct il_rb_node *rbtree_unlink(struct il_rb_node *node, il_rb_link_ *root,
						   const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *left = il_rb_child_(node, IL_RB_LEFT_);
	struct il_rb_node *right = il_rb_child_(node, IL_RB_RIGHT_);
	struct il_rb_node *parent = il_rb_parent_(node), *gap;

	if (left && right)
		return rbtree_promote_next(node, root, hooks);
	gap = rbtree_bypass(node, left ? left : right, root) ? parent : NULL;
	if (hooks)
		hooks->propagate(hooks, parent, NULL);
	return gap;
}

/* Out of line, so that an erase that needs no refill has no registers to save. */
static RBTREE_NOINLINE void rbtree_refill_plain(struct il_rb_node *parent, il_rb_link_ *root)
{
	rbtree_refill(parent, root, NULL);
}

static RBTREE_NOINLINE void rbtree_erase_hooked(struct il_rb_node *node, il_rb_link_ *root,
						const struct il_rb_hooks_ *hooks)
{
	rbtree_refill(rbtree_unlink(node, root, hooks), root, hooks);
}

void il_rb_erase_(struct il_rb_node *node, il_rb_link_ *root, const struct il_rb_hooks_ *hooks)
{
	struct il_rb_node *gap;

	if (hooks) {
		rbtree_erase_hooked(node, root, hooks);
		return;
	}
	gap = rbtree_unlink(node, root, NULL);
	if (gap)
		rbtree_refill_plain(gap, root);
}

void il_rb_replace_(const struct il_rb_node *old, struct il_rb_node *node, il_rb_link_ *root)
{
	rbtree_adopt(node, IL_RB_LEFT_, il_rb_child_(old, IL_RB_LEFT_));
	rbtree_adopt(node, IL_RB_RIGHT_, il_rb_child_(old, IL_RB_RIGHT_));
	rbtree_succeed(old, node, root);
}

/* The three hooks, made from the one callback of the native interface. */
struct rbtree_updater {
	struct il_rb_hooks_ hooks;
	il_rbtree_update_fn update;
};

static il_rbtree_update_fn rbtree_update_of(const struct il_rb_hooks_ *hooks)
{
	return il_container_of(hooks, struct rbtree_updater, hooks)->update;
}

static void rbtree_update_path(struct il_rb_node *node, const struct il_rb_node *stop,
			       il_rbtree_update_fn update)
{
	if (node == stop)
		return;
	/* Go on to the parent even if @node is unchanged, since @node may be new to its place. */
	update(node);
	do
		node = il_rbtree_parent(node);
	while (node != stop && update(node));
}

static void rbtree_on_propagate(const struct il_rb_hooks_ *hooks, struct il_rb_node *node,
				struct il_rb_node *stop)
{
	rbtree_update_path(node, stop, rbtree_update_of(hooks));
}

/* There is nothing to copy: the propagation that follows starts at @heir and recomputes it. */
static void rbtree_on_copy(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
			   struct il_rb_node *heir)
{
	(void)hooks;
	(void)old;
	(void)heir;
}

static void rbtree_on_rotate(const struct il_rb_hooks_ *hooks, struct il_rb_node *old,
			     struct il_rb_node *heir)
{
	il_rbtree_update_fn update = rbtree_update_of(hooks);

	update(old);
	update(heir);
}

static const struct il_rb_hooks_ rbtree_hooks = {
	.propagate = rbtree_on_propagate,
	.copy = rbtree_on_copy,
	.rotate = rbtree_on_rotate,
};

/* These two are out of line, so that a plain tree does not pay for their stack frames. */
static RBTREE_NOINLINE void rbtree_balance_augmented(struct il_rb_node *node,
						     struct il_rbtree *tree,
						     il_rbtree_update_fn update)
{
	const struct rbtree_updater updater = { rbtree_hooks, update };

	rbtree_update_path(node, NULL, update);
	il_rb_insert_(node, &tree->root_, &updater.hooks);
}

static RBTREE_NOINLINE void rbtree_erase_augmented(struct il_rb_node *node, struct il_rbtree *tree,
						   il_rbtree_update_fn update)
{
	const struct rbtree_updater updater = { rbtree_hooks, update };

	rbtree_erase_hooked(node, &tree->root_, &updater.hooks);
	il_rbtree_node_init(node);
}

void il_rbtree_propagate(struct il_rb_node *node, il_rbtree_update_fn update)
{
	rbtree_update_path(node, NULL, update);
}

void il_rbtree_link_(struct il_rb_node *node, struct il_rb_node *parent, bool left,
		     struct il_rbtree *tree, il_rbtree_update_fn update)
{
	il_rbtree_node_init(node);
	node->parent_color_ = (uintptr_t)parent;
	if (parent)
		parent->child_[left] = node;
	else
		tree->root_ = node;
	/* Not &&: a branch on @left would be mispredicted, while the whole test is rarely true. */
	if ((parent == tree->first_) & (left | !parent))
		tree->first_ = node;
	if (update)
		rbtree_balance_augmented(node, tree, update);
	else
		rbtree_balance(node, &tree->root_, NULL);
}

void il_rbtree_erase_(struct il_rb_node *node, struct il_rbtree *tree, il_rbtree_update_fn update)
{
	struct il_rb_node *gap;

	if (tree->first_ == node)
		tree->first_ = il_rbtree_next(node);
	if (update) {
		rbtree_erase_augmented(node, tree, update);
		return;
	}
	gap = rbtree_unlink(node, &tree->root_, NULL);
	il_rbtree_node_init(node);
	if (gap)
		rbtree_refill_plain(gap, &tree->root_);
}

/* Whether the children of @node are distinct, point back at it and have a colour that they may. */
static bool rbtree_children_valid(const struct il_rb_node *node)
{
	for (int side = 0; side < 2; side++) {
		const struct il_rb_node *child = node->child_[side];

		if (child && (child == node->child_[!side] || il_rbtree_parent(child) != node ||
			      (rbtree_is_red(node) && rbtree_is_red(child))))
			return false;
	}
	return true;
}

/* A pre-order walk that follows only links already checked, and so cannot enter a cycle. */
static bool rbtree_shape_valid(const struct il_rb_node *node)
{
	size_t blacks = 0, height = 0;

	while (node) {
		const struct il_rb_node *left = il_rbtree_left(node),
					*right = il_rbtree_right(node);
		const struct il_rb_node *next = left ? left : right;

		if (!rbtree_children_valid(node))
			return false;
		blacks += !rbtree_is_red(node);
		if (!left || !right) {
			if (height && height != blacks)
				return false;
			height = blacks;
		}
		while (!next && node) {
			const struct il_rb_node *parent = il_rbtree_parent(node);

			blacks -= !rbtree_is_red(node);
			if (parent && il_rbtree_left(parent) == node)
				next = il_rbtree_right(parent);
			node = parent;
		}
		node = next;
	}
	return true;
}

int il_rbtree_check(const struct il_rbtree *tree, il_rbtree_less_fn less)
{
	const struct il_rb_node *node = tree->first_, *next;

	if (tree->root_ && tree->root_->parent_color_ != IL_RB_BLACK_)
		return -EINVAL;
	if (!rbtree_shape_valid(tree->root_) || node != il_rb_outermost_(tree->root_, IL_RB_LEFT_))
		return -EINVAL;
	for (; less && node; node = next) {
		next = il_rbtree_next(node);
		if (next && less(next, node))
			return -EINVAL;
	}
	return 0;
}
