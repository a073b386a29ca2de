// SPDX-License-Identifier: MIT
/* Everything that leaves the shape of an idr's tree alone: lookups, searches and the check. */
#include "idr_tree.h"

/* Where the pointer of @id is, or NULL. For a free id it may be a slot of a page, holding NULL. */
static IL_INLINE_ void **idr_lookup(void *tree, uint32_t id)
{
	/* The usual miss is an id above all the others. The root alone can reject it. */
	if (idr_level(tree) && !idr_covers(tree, id))
		return NULL;
	while (idr_level(tree) > IDR_PAGE)
		tree = idr_node(tree)->slots[idr_digit(id, idr_level(tree))];
	if (idr_level(tree) == IDR_PAGE)
		return idr_covers(tree, id) ? &idr_node(tree)->slots[id % IDR_SLOTS] : NULL;
	if (!tree)
		return NULL;

	struct idr_list *const list = tree;
	const size_t at = idr_list_search(list, id);

	return list->ids[at] == id ? &idr_ptrs(list)[at] : NULL;
}

void *il_idr_find(const struct il_idr *idr, uint32_t id)
{
	void *const *const slot = idr_lookup(idr->root_, id);

	return slot ? *slot : NULL;
}

/* As idr_lookup(), but NULL for every free id. */
static void **idr_lookup_used(void *tree, uint32_t id)
{
	void **const slot = idr_lookup(tree, id);

	return slot && (*slot || il_idr_seek_free(tree, id) != id) ? slot : NULL;
}

bool il_idr_contains(const struct il_idr *idr, uint32_t id)
{
	return idr_lookup_used(idr->root_, id);
}

int il_idr_replace(struct il_idr *idr, uint32_t id, void *ptr, void **old)
{
	void **const slot = idr_lookup_used(idr->root_, id);

	if (!slot)
		return -ENOENT;
	if (old)
		*old = *slot;
	*slot = ptr;
	return 0;
}

/*
 * The lowest id from @id on whose slot in the node @tree has its bit set in @wanted, or else the
 * first id past the node. The node must cover @id.
 */
static uint64_t idr_skip_to(void *tree, uint32_t id, uint32_t wanted)
{
	const unsigned int level = idr_level(tree), digit = idr_digit(id, level);
	const uint32_t ahead = wanted >> digit;
	const unsigned int skipped = ahead ? (unsigned int)__builtin_ctz(ahead) : IDR_SLOTS - digit;

	if (!skipped)
		return id;
	return idr_node(tree)->base + ((uint64_t)(digit + skipped) << idr_shift(level));
}

/*
 * This and il_idr_seek_free() raise @first as they go down, and start again from the root if that
 * takes it out of the block that they are in. It is then at the start of a slot, which the level
 * above either skips or finds the answer in. So they start again at most once for each level.
 */
uint64_t il_idr_seek_used(void *tree, uint64_t first, void **ptr)
{
	void *const root = tree;
	uint64_t end = IDR_NONE; /* the first id past the slot that holds @tree */

	while (tree && first < IDR_NONE) {
		const unsigned int level = idr_level(tree);

		if (level) {
			const struct idr_node *const node = idr_node(tree);
			const uint32_t last = node->base | idr_mask(level);

			if (first < node->base)
				first = node->base;
			if (first <= last)
				first = idr_skip_to(tree, (uint32_t)first, node->used);
			if (first <= last) {
				tree = node->slots[idr_digit((uint32_t)first, level)];
				if (level == IDR_PAGE) {
					*ptr = tree;
					return first;
				}
				end = (first | idr_mask(level - 1)) + 1;
				continue;
			}
		} else {
			struct idr_list *const list = tree;
			const size_t at = idr_list_rank(list, (uint32_t)first);

			if (at < list->count) {
				*ptr = idr_ptrs(list)[at];
				return list->ids[at];
			}
		}
		first = end;
		end = IDR_NONE;
		tree = root;
	}
	return IDR_NONE;
}

uint64_t il_idr_seek_free(void *tree, uint64_t first)
{
	void *const root = tree;

	while (tree && first < IDR_NONE) {
		const unsigned int level = idr_level(tree);

		if (!level) {
			const struct idr_list *const list = tree;
			const uint64_t start = first;

			for (size_t at = idr_list_rank(list, (uint32_t)first);
			     at < list->count && list->ids[at] == first; at++)
				first++;
			/* The ids can continue in another block only at a multiple of 32. */
			if (first == start || first % IDR_SLOTS)
				break;
			tree = root;
		} else if (idr_covers(tree, (uint32_t)first)) {
			const struct idr_node *const node = idr_node(tree);

			first = idr_skip_to(tree, (uint32_t)first, ~node->full);
			if (first > (node->base | idr_mask(level)))
				tree = root;
			else if (level == IDR_PAGE)
				break;
			else
				tree = node->slots[idr_digit((uint32_t)first, level)];
		} else {
			break;
		}
	}
	return first;
}

int il_idr_find_from(const struct il_idr *idr, uint32_t first, uint32_t *id, void **ptr)
{
	void *unwanted;
	const uint64_t found = il_idr_seek_used(idr->root_, first, ptr ? ptr : &unwanted);

	if (found == IDR_NONE)
		return -ENOENT;
	if (id)
		*id = (uint32_t)found;
	return 0;
}

static bool idr_list_valid(const struct idr_list *list, uint32_t first, uint32_t last)
{
	if (!list->count || list->count > list->room || list->room > IDR_SLOTS ||
	    list->room != idr_rooms[idr_size_for(list->room)])
		return false;
	for (size_t at = 1; at < list->count; at++)
		if (list->ids[at - 1] >= list->ids[at])
			return false;
	return list->ids[0] >= first && list->ids[list->count - 1] <= last;
}

/* Whether @tree is sound and has only ids from @first to @last. Each recursion covers fewer. */
static bool idr_tree_valid(void *tree, uint32_t first, uint32_t last)
{
	const unsigned int level = idr_level(tree);

	if (!level)
		return !tree || idr_list_valid(tree, first, last);

	const struct idr_node *const node = idr_node(tree);
	const uint32_t span = 1U << idr_shift(level);
	size_t count = 0;

	if (!node || node->base & idr_mask(level) || node->base < first ||
	    (node->base | idr_mask(level)) > last)
		return false;
	for (unsigned int digit = 0; digit < IDR_SLOTS; digit++) {
		const uint64_t start = node->base + (uint64_t)digit * span;
		const bool used = node->used >> digit & 1, full = node->full >> digit & 1;
		void *const slot = node->slots[digit];

		if (slot && (!used || start >= IDR_NONE))
			return false;
		if (level != IDR_PAGE &&
		    !idr_tree_valid(slot, (uint32_t)start, (uint32_t)start + (span - 1)))
			return false;

		const size_t below = level == IDR_PAGE ? used : idr_count(slot);

		if (used != (below != 0) || full != (below == span))
			return false;
		count += below;
	}
	return count && count == node->count &&
	       (level == IDR_PAGE || node->used & (node->used - 1));
}

int il_idr_check(const struct il_idr *idr)
{
	if (!idr_tree_valid(idr->root_, 0, IL_U32_MAX_) || idr_count(idr->root_) != idr->count_)
		return -EINVAL;
	return 0;
}
