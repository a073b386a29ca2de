// SPDX-License-Identifier: MIT
/* il_trie_check() and the IL_DEBUG checks. Each loop must end even if links form a cycle. */
#include "trie.h"

/* Whether the shorts of @branch belong there, in order, and match covered_ and the unused slots. */
static bool trie_shorts_sound(const struct il_trie_node *branch)
{
	uintptr_t longest[IL_TRIE_SLOTS_] = { 0 };
	const struct il_trie_node *before = NULL;
	unsigned int covered = 0;

	for (const struct il_trie_node *leaf = branch->shorts_; leaf; leaf = leaf->next_short_) {
		if (leaf->holder_ != branch || leaf->digit_ >= IL_TRIE_SLOTS_ ||
		    leaf->bits - branch->start_ >= TRIE_DIGIT_BITS ||
		    (before && !trie_short_before(before, leaf->digit_, leaf->bits)))
			return false;
		covered |= trie_cover(leaf);
		for (unsigned int digit = 0; digit < IL_TRIE_SLOTS_; digit++)
			if (trie_cover(leaf) >> digit & 1)
				longest[digit] = trie_leaf_link(leaf);
		before = leaf;
	}
	for (unsigned int digit = 0; digit < IL_TRIE_SLOTS_; digit++)
		if (!trie_uses(branch, digit) && branch->slots_[digit] != longest[digit])
			return false;
	return branch->covered_ == covered;
}

/* Whether the used slot @digit of @branch leads to a later item that links back to it. */
static bool trie_slot_sound(const struct il_trie_node *branch, unsigned int digit)
{
	const uintptr_t link = branch->slots_[digit];
	const struct il_trie_node *const item = trie_node(link);

	if (!item)
		return false;
	if (trie_is_branch(link))
		return item->parent_ == branch && item->slot_ == digit &&
		       item->start_ > branch->start_ && link == trie_branch_link(item);
	return item->holder_ == branch && item->digit_ == digit && !item->next_short_ &&
	       !trie_is_short(item->bits, branch->start_) && link == trie_leaf_link(item);
}

static bool trie_branch_sound(const struct il_trie_node *branch)
{
	if (trie_is_spare(branch) || branch->start_ % TRIE_DIGIT_BITS ||
	    branch->start_ > IL_TRIE_MAX_BITS || !trie_shorts_sound(branch))
		return false;
	for (unsigned int digit = 0; digit < IL_TRIE_SLOTS_; digit++)
		if (trie_uses(branch, digit) && !trie_slot_sound(branch, digit))
			return false;
	return branch->parent_ ? !trie_has_one_item(branch) : !branch->start_;
}

/* Whether a search of @trie can reach @branch. start_ must fall at each step, so this ends. */
static bool trie_reaches(const struct il_trie *trie, const struct il_trie_node *branch)
{
	for (; branch->parent_; branch = branch->parent_)
		if (branch->parent_->start_ >= branch->start_ || branch->slot_ >= IL_TRIE_SLOTS_ ||
		    branch->parent_->slots_[branch->slot_] != trie_branch_link(branch))
			return false;
	return branch == trie->top_;
}

/* Whether the holder of @leaf, which must be sound, has it as an item. */
static bool trie_is_held(const struct il_trie_node *leaf)
{
	const struct il_trie_node *const branch = leaf->holder_;

	for (const struct il_trie_node *each = branch->shorts_; each; each = each->next_short_)
		if (each == leaf)
			return true;
	return leaf->digit_ < IL_TRIE_SLOTS_ &&
	       branch->slots_[leaf->digit_] == trie_leaf_link(leaf);
}

static bool trie_spare_sound(const struct il_trie_node *branch, const struct il_trie *trie)
{
	const struct il_trie_node *const prev = branch->prev_spare_;
	const struct il_trie_node *const next = branch->next_spare_;

	if (next && (!trie_is_spare(next) || next->prev_spare_ != branch))
		return false;
	if (branch == trie->spares_)
		return !prev;
	return prev && trie_is_spare(prev) && prev->next_spare_ == branch;
}

bool il_trie_holds_(const struct il_trie_node *node, const struct il_trie *trie)
{
	if (!il_trie_linked(node) || !trie_branch_sound(node->holder_) || !trie_is_held(node) ||
	    !trie_reaches(trie, node->holder_))
		return false;
	if (trie_is_spare(node))
		return trie_spare_sound(node, trie);
	return trie_branch_sound(node) && trie_reaches(trie, node);
}

bool il_trie_has_key_(const struct il_trie_node *node, const void *key)
{
	return !node->bits || (key && trie_is_prefix(node, key, node->bits));
}

/* The number of branches from @top down, @top included, or 0 if one is not sound. */
static size_t trie_count_branches(const struct il_trie_node *top)
{
	const struct il_trie_node *branch = top;
	unsigned int digit = 0;
	size_t count = 1;

	if (top->parent_ || !trie_branch_sound(top))
		return 0;
	while (digit < IL_TRIE_SLOTS_ || branch != top) {
		if (digit == IL_TRIE_SLOTS_) {
			digit = branch->slot_ + 1U;
			branch = branch->parent_;
		} else if (trie_is_branch(branch->slots_[digit])) {
			branch = trie_node(branch->slots_[digit]);
			if (!trie_branch_sound(branch))
				return 0;
			digit = 0;
			count++;
		} else {
			digit++;
		}
	}
	return count;
}

/* Whether the key of @node leads to it, and shares with @before the bits that the trie skips. */
static bool trie_key_sound(const struct il_trie_node *node, const struct il_trie_node *before,
			   const struct il_trie *trie)
{
	if ((node->bits && !node->key) || il_trie_find(node->key, trie, node->bits) != node ||
	    node->digit_ != trie_digit(node->key, node->bits, node->holder_->start_))
		return false;
	return !before ||
	       !il_trie_next_under(before, trie_common(before, node->key, node->bits) + 1);
}

/* Whether the list of spares is @count nodes of @trie. */
static bool trie_spares_sound(const struct il_trie *trie, size_t count)
{
	for (const struct il_trie_node *spare = trie->spares_; spare; spare = spare->next_spare_)
		if (!count-- || !trie_is_spare(spare) || !il_trie_holds_(spare, trie))
			return false;
	return !count;
}

int il_trie_check(const struct il_trie *trie)
{
	if (il_trie_empty(trie))
		return trie->spares_ ? -EINVAL : 0;

	const size_t branches = trie_count_branches(trie->top_);
	const struct il_trie_node *before = NULL;
	size_t carried = 0, spares = 0;

	if (!branches)
		return -EINVAL;
	for (const struct il_trie_node *node = trie_first_leaf(trie_first_item(trie->top_)); node;
	     before = node, node = il_trie_next(node)) {
		if (!trie_key_sound(node, before, trie))
			return -EINVAL;
		if (trie_is_spare(node))
			spares++;
		else if (trie_reaches(trie, node))
			carried++;
		else
			return -EINVAL;
	}
	return carried == branches && trie_spares_sound(trie, spares) ? 0 : -EINVAL;
}
