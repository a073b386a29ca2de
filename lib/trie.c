// SPDX-License-Identifier: MIT
/* Adding, deleting and replacing the nodes of a trie. trie.h defines the terms. */
#include "trie.h"

static void trie_add_spare(struct il_trie_node *branch, struct il_trie *trie)
{
	branch->used_ = 0;
	branch->covered_ = 0;
	branch->prev_spare_ = NULL;
	branch->next_spare_ = trie->spares_;
	if (trie->spares_)
		trie->spares_->prev_spare_ = branch;
	trie->spares_ = branch;
}

static void trie_del_spare(const struct il_trie_node *branch, struct il_trie *trie)
{
	struct il_trie_node *const prev = branch->prev_spare_, *const next = branch->next_spare_;

	if (next)
		next->prev_spare_ = prev;
	if (prev)
		prev->next_spare_ = next;
	else
		trie->spares_ = next;
}

/* Brings covered_, and the slots that are not used, up to date with the shorts. */
static void trie_spread_shorts(struct il_trie_node *branch)
{
	unsigned int covered = 0;

	for (unsigned int digit = 0; digit < IL_TRIE_SLOTS_; digit++)
		if (!trie_uses(branch, digit))
			branch->slots_[digit] = 0;
	/* A short comes before the longer ones that it covers, which overwrite it. */
	for (const struct il_trie_node *leaf = branch->shorts_; leaf; leaf = leaf->next_short_) {
		const unsigned int cover = trie_cover(leaf);

		covered |= cover;
		for (unsigned int left = cover & ~(unsigned int)branch->used_; left;
		     left &= left - 1)
			branch->slots_[__builtin_ctz(left)] = trie_leaf_link(leaf);
	}
	branch->covered_ = (uint16_t)covered;
}

/* The pointer in the list of @branch at which a short with @digit and @bits bits belongs. */
static struct il_trie_node **trie_short_place(struct il_trie_node *branch, unsigned int digit,
					      uint32_t bits)
{
	struct il_trie_node **place = &branch->shorts_;

	while (*place && trie_short_before(*place, digit, bits))
		place = &(*place)->next_short_;
	return place;
}

static void trie_use_slot(struct il_trie_node *branch, unsigned int digit, uintptr_t link)
{
	branch->slots_[digit] = link;
	branch->used_ |= (uint16_t)(1U << digit);
}

static void trie_hang_branch(struct il_trie_node *child, struct il_trie_node *branch,
			     unsigned int digit)
{
	child->parent_ = branch;
	child->slot_ = (uint8_t)digit;
	trie_use_slot(branch, digit, trie_branch_link(child));
}

static void trie_hang_leaf(struct il_trie_node *leaf, struct il_trie_node *branch,
			   unsigned int digit)
{
	leaf->holder_ = branch;
	leaf->digit_ = (uint8_t)digit;
	if (trie_is_short(leaf->bits, branch->start_)) {
		struct il_trie_node **const place = trie_short_place(branch, digit, leaf->bits);

		leaf->next_short_ = *place;
		*place = leaf;
		trie_spread_shorts(branch);
	} else {
		leaf->next_short_ = NULL;
		trie_use_slot(branch, digit, trie_leaf_link(leaf));
	}
}

/* Makes what @link leads to an item of @branch. Whatever was in its slot is dropped. */
static void trie_hang(uintptr_t link, struct il_trie_node *branch, unsigned int digit)
{
	if (trie_is_branch(link))
		trie_hang_branch(trie_node(link), branch, digit);
	else
		trie_hang_leaf(trie_node(link), branch, digit);
}

static void trie_unhang_leaf(const struct il_trie_node *leaf)
{
	struct il_trie_node *const branch = leaf->holder_;

	if (trie_is_short(leaf->bits, branch->start_))
		*trie_short_place(branch, leaf->digit_, leaf->bits) = leaf->next_short_;
	else
		branch->used_ &= (uint16_t) ~(1U << leaf->digit_);
	trie_spread_shorts(branch);
}

/* Gives @node its key, and an empty branch at @start. */
static void trie_prepare(struct il_trie_node *node, const void *key, uint32_t bits, uint32_t start)
{
	il_trie_node_init(node);
	node->key = key;
	node->bits = bits;
	node->lead_ = trie_lead(key, bits);
	node->start_ = start;
}

/* The short of @branch that has just @key, given that they agree up to the branch's start. */
static struct il_trie_node *trie_equal_short(struct il_trie_node *branch, const void *key,
					     uint32_t bits)
{
	const unsigned int digit = trie_digit(key, bits, branch->start_);
	struct il_trie_node *const leaf = *trie_short_place(branch, digit, bits);

	return leaf && leaf->digit_ == digit && leaf->bits == bits ? leaf : NULL;
}

struct il_trie_node *il_trie_find_add_(struct il_trie_node *node, struct il_trie *trie,
				       const void *key, uint32_t bits)
{
	if (il_trie_empty(trie)) {
		trie_prepare(node, key, bits, 0);
		trie_hang_leaf(node, node, trie_digit(key, bits, 0));
		trie->top_ = node;
		return NULL;
	}

	/* No key of the trie has more whole digits in common with @key than @nearest. */
	const struct trie_path path = trie_descend(trie, key, bits);
	struct il_trie_node *const nearest =
		trie_first_leaf(path.link ? path.link : trie_first_item(path.branch));
	const uint32_t common = trie_common(nearest, key, bits);
	const uint32_t start = common - common % TRIE_DIGIT_BITS;
	struct il_trie_node *branch = path.branch;

	if (common == bits && nearest->bits == bits)
		return nearest;
	while (branch->start_ > start)
		branch = branch->parent_;
	if (branch->start_ == start) {
		struct il_trie_node *const equal =
			trie_is_short(bits, start) ? trie_equal_short(branch, key, bits) : NULL;

		if (equal)
			return equal;
		trie_prepare(node, key, bits, 0);
		trie_add_spare(node, trie);
	} else {
		/* @key diverges inside skipped bits. Insert the branch of @node at that digit. */
		const unsigned int slot = trie_whole_digit(key, branch->start_);

		trie_prepare(node, key, bits, start);
		trie_hang(branch->slots_[slot], node,
			  trie_digit(nearest->key, nearest->bits, start));
		trie_hang_branch(node, branch, slot);
		branch = node;
	}
	trie_hang_leaf(node, branch, trie_digit(key, bits, start));
	return NULL;
}

/*
 * Moves the branch that @old carries to @heir. The branch of @heir must be neither in use nor on
 * the list of spares.
 */
static void trie_move_branch(const struct il_trie_node *old, struct il_trie_node *heir,
			     struct il_trie *trie)
{
	heir->start_ = old->start_;
	heir->used_ = old->used_;
	heir->covered_ = old->covered_;
	heir->shorts_ = old->shorts_;
	for (struct il_trie_node *leaf = old->shorts_; leaf; leaf = leaf->next_short_)
		leaf->holder_ = heir;
	for (unsigned int digit = 0; digit < IL_TRIE_SLOTS_; digit++) {
		heir->slots_[digit] = old->slots_[digit];
		if (trie_uses(old, digit))
			trie_hang(old->slots_[digit], heir, digit);
	}
	if (old->parent_) {
		trie_hang_branch(heir, old->parent_, old->slot_);
	} else {
		heir->parent_ = NULL;
		trie->top_ = heir;
	}
}

void il_trie_del_(struct il_trie_node *node, struct il_trie *trie)
{
	struct il_trie_node *const holder = node->holder_;

	trie_unhang_leaf(node);
	if (holder->parent_ && trie_has_one_item(holder)) {
		trie_hang(trie_first_item(holder), holder->parent_, holder->slot_);
		trie_add_spare(holder, trie);
	}
	if (trie_is_spare(trie->top_)) {
		trie->top_ = NULL; /* it lost its last item, so @node was the only node */
	} else if (trie_is_spare(node)) {
		trie_del_spare(node, trie);
	} else {
		/* The nodes that stay have enough branches for themselves, so one is spare. */
		struct il_trie_node *const heir = trie->spares_;

		trie_del_spare(heir, trie);
		trie_move_branch(node, heir, trie);
	}
	il_trie_node_init(node);
}

void il_trie_replace_(struct il_trie_node *old, struct il_trie_node *node, struct il_trie *trie,
		      const void *key)
{
	trie_prepare(node, key, old->bits, 0);
	trie_unhang_leaf(old);
	trie_hang_leaf(node, old->holder_, old->digit_);
	if (trie_is_spare(old)) {
		trie_del_spare(old, trie);
		trie_add_spare(node, trie);
	} else {
		trie_move_branch(old, node, trie);
	}
	il_trie_node_init(old);
}
