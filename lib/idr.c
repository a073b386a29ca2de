// SPDX-License-Identifier: MIT
/*
 * Adding ids to an idr and removing them. idr_tree.h has the layout.
 *
 * A part of the tree that has become too small or too large for its ids is rebuilt: the ids are
 * copied to a struct idr_batch, a new tree is made of the batch, and only then is the old one
 * freed. Such a part has at most 32 ids, and the one being added, so the work is bounded, and a
 * refused block leaves everything as it was.
 */
#include "allocator.h"
#include "idr_tree.h"

/* A list becomes a page above this many ids, if they fit in one, and a branch above 32. */
#define IDR_DENSE 12U

/*
 * A block is rebuilt smaller when it is down to this many ids. These are well below the counts at
 * which blocks grow, so that adding and removing one id in turn does not rebuild each time.
 */
#define IDR_THIN_PAGE (IDR_DENSE / 2)
#define IDR_THIN_BRANCH (IDR_SLOTS / 2)
#define IDR_THIN_LIST(room) ((room) / 3)

/* A block's "size" is an index: into idr_rooms[] for a list, or IDR_NODE_SIZE for a node. */
#define IDR_NODE_SIZE ((unsigned int)sizeof(idr_rooms))

IL_STATIC_ASSERT_(sizeof(((struct il_idr *)NULL)->spare_) == (IDR_NODE_SIZE + 1) * sizeof(void *),
		  "a chain of spare blocks for each size");

/* Ids in order, on their way to a new tree. */
struct idr_batch {
	size_t count;
	uint32_t ids[IDR_SLOTS + 1];
	void *ptrs[IDR_SLOTS + 1];
};

/* The way to an id. links[0] is the root, and each before links[depth] holds a branch. */
struct idr_path {
	void **links[IDR_LEVELS];
	unsigned int depth;
};

static size_t idr_block_bytes(unsigned int size)
{
	if (size == IDR_NODE_SIZE)
		return sizeof(struct idr_node);
	return sizeof(struct idr_list) + idr_rooms[size] * (sizeof(uint32_t) + sizeof(void *));
}

static void *idr_block_alloc(struct il_idr *idr, unsigned int size)
{
	void *const block = idr->spare_[size];

	if (!block)
		return il_allocator_alloc(idr->allocator_, idr_block_bytes(size), IDR_ALIGN);
	__builtin_memcpy(&idr->spare_[size], block, sizeof(void *));
	return block;
}

static void idr_block_free(struct il_idr *idr, void *block, unsigned int size)
{
	if (il_allocator_reuses(idr->allocator_)) {
		il_allocator_free(idr->allocator_, block, idr_block_bytes(size));
		return;
	}
	__builtin_memcpy(block, &idr->spare_[size], sizeof(void *));
	idr->spare_[size] = block;
}

static void idr_tree_free(struct il_idr *idr, void *tree)
{
	const struct idr_list *const list = tree;

	if (!idr_level(tree)) {
		if (list)
			idr_block_free(idr, tree, idr_size_for(list->room));
		return;
	}

	struct idr_node *const node = idr_node(tree);

	if (idr_level(tree) != IDR_PAGE)
		for (uint32_t left = node->used; left; left &= left - 1)
			idr_tree_free(idr, node->slots[__builtin_ctz(left)]);
	idr_block_free(idr, node, IDR_NODE_SIZE);
}

/* The level of the lowest node that would cover both ids. */
static unsigned int idr_common_level(uint32_t a, uint32_t b)
{
	unsigned int level = IDR_PAGE;

	for (uint32_t differing = a ^ b; differing >= IDR_SLOTS; differing >>= IDR_BITS)
		level++;
	return level;
}

/* Makes an empty node that covers @id. Returns it tagged with @level, or NULL without memory. */
static void *idr_node_create(struct il_idr *idr, uint32_t id, unsigned int level)
{
	struct idr_node *const node = idr_block_alloc(idr, IDR_NODE_SIZE);

	if (!node)
		return NULL;
	__builtin_memset(node, 0, sizeof(*node));
	node->base = id & ~idr_mask(level);
	return (char *)node + level;
}

/* Fills the empty slot for @id: with a pointer in a page, or a tree of @count ids in a branch. */
static void idr_node_fill(void *tree, uint32_t id, void *value, size_t count)
{
	struct idr_node *const node = idr_node(tree);
	const unsigned int digit = idr_digit(id, idr_level(tree));

	node->slots[digit] = value;
	node->used |= 1U << digit;
	if (count == 1U << idr_shift(idr_level(tree)))
		node->full |= 1U << digit;
	node->count += count;
}

/* Makes a list or a page of 1 to 32 sorted ids. Returns NULL if memory was refused. */
static void *idr_leaf_create(struct il_idr *idr, const uint32_t *ids, void *const *ptrs,
			     size_t count)
{
	if (count > IDR_DENSE && idr_common_level(ids[0], ids[count - 1]) == IDR_PAGE) {
		void *const page = idr_node_create(idr, ids[0], IDR_PAGE);

		for (size_t at = 0; page && at < count; at++)
			idr_node_fill(page, ids[at], ptrs[at], 1);
		return page;
	}

	const unsigned int size = idr_size_for(count);
	struct idr_list *const list = idr_block_alloc(idr, size);

	if (!list)
		return NULL;
	list->count = (uint32_t)count;
	list->room = idr_rooms[size];
	for (size_t at = 0; at < count; at++) {
		list->ids[at] = ids[at];
		idr_ptrs(list)[at] = ptrs[at];
	}
	return list;
}

/* Makes a tree of the ids in @batch, which is not empty. Returns NULL if memory was refused. */
static void *idr_tree_create(struct il_idr *idr, const struct idr_batch *batch)
{
	const uint32_t *const ids = batch->ids;

	if (batch->count <= IDR_SLOTS)
		return idr_leaf_create(idr, ids, batch->ptrs, batch->count);

	/* The first id and the last get different slots, so no slot gets more than a leaf holds. */
	const unsigned int level = idr_common_level(ids[0], ids[batch->count - 1]);
	void *const branch = idr_node_create(idr, ids[0], level);

	for (size_t at = 0, end = 0; branch && at < batch->count; at = end) {
		while (end < batch->count &&
		       idr_digit(ids[end], level) == idr_digit(ids[at], level))
			end++;

		void *const leaf = idr_leaf_create(idr, &ids[at], &batch->ptrs[at], end - at);

		if (!leaf) {
			idr_tree_free(idr, branch);
			return NULL;
		}
		idr_node_fill(branch, ids[at], leaf, end - at);
	}
	return branch;
}

/* Copies the ids and pointers of @tree, which has at most 32, to @batch. */
static void idr_gather(struct idr_batch *batch, void *tree)
{
	struct idr_list *const list = idr_level(tree) ? NULL : tree;
	uint64_t first = 0;

	batch->count = idr_count(tree);
	for (size_t at = 0; at < batch->count; at++) {
		if (list) {
			batch->ids[at] = list->ids[at];
			batch->ptrs[at] = idr_ptrs(list)[at];
		} else {
			batch->ids[at] = (uint32_t)il_idr_seek_used(tree, first, &batch->ptrs[at]);
			first = (uint64_t)batch->ids[at] + 1;
		}
	}
}

static int idr_rebuild(struct il_idr *idr, void **link, const struct idr_batch *batch)
{
	void *const tree = idr_tree_create(idr, batch);

	if (!tree)
		return -ENOMEM;
	idr_tree_free(idr, *link);
	*link = tree;
	return 0;
}

/*
 * Follows @id down from the root, and records the way in @path. Returns the link at which it stops:
 * one that is empty, or holds a list, a page, or a branch that does not cover @id.
 */
static IL_INLINE_ void **idr_descend(struct il_idr *idr, uint32_t id, struct idr_path *path)
{
	void **link = &idr->root_;

	for (path->depth = 0;; path->depth++) {
		path->links[path->depth] = link;
		if (idr_level(*link) <= IDR_PAGE || !idr_covers(*link, id))
			return link;
		link = &idr_node(*link)->slots[idr_digit(id, idr_level(*link))];
	}
}

/* Puts an id in order among @count others, which have room for it. */
static void idr_insert_sorted(uint32_t *ids, void **ptrs, size_t count, uint32_t id, void *ptr)
{
	for (; count && ids[count - 1] > id; count--) {
		ids[count] = ids[count - 1];
		ptrs[count] = ptrs[count - 1];
	}
	ids[count] = id;
	ptrs[count] = ptr;
}

static int idr_grow(struct il_idr *idr, void **link, uint32_t id, void *ptr)
{
	struct idr_batch batch;

	idr_gather(&batch, *link);
	idr_insert_sorted(batch.ids, batch.ptrs, batch.count++, id, ptr);
	return idr_rebuild(idr, link, &batch);
}

/* Puts a new branch above the node at @link and an id that the node does not cover. */
static int idr_fork(struct il_idr *idr, void **link, uint32_t id, void *ptr)
{
	const struct idr_node *const node = idr_node(*link);
	void *const branch = idr_node_create(idr, id, idr_common_level(id, node->base));
	void *const leaf = branch ? idr_leaf_create(idr, &id, &ptr, 1) : NULL;

	if (!leaf) {
		idr_tree_free(idr, branch);
		return -ENOMEM;
	}
	idr_node_fill(branch, id, leaf, 1);
	idr_node_fill(branch, node->base, *link, node->count);
	*link = branch;
	return 0;
}

/* Adds an id where idr_descend() stopped. */
static int idr_add_at(struct il_idr *idr, void **link, uint32_t id, void *ptr)
{
	void *const tree = *link;

	if (idr_level(tree) && idr_covers(tree, id)) {
		if (idr_node(tree)->used >> id % IDR_SLOTS & 1)
			return -EEXIST;
		idr_node_fill(tree, id, ptr, 1);
		return 0;
	}
	if (idr_level(tree) && idr_count(tree) >= IDR_SLOTS)
		return idr_fork(idr, link, id, ptr);
	if (tree && !idr_level(tree)) {
		struct idr_list *const list = tree;

		if (list->ids[idr_list_search(list, id)] == id)
			return -EEXIST;
		if (list->count < list->room) {
			idr_insert_sorted(list->ids, idr_ptrs(list), list->count++, id, ptr);
			return 0;
		}
	}
	return idr_grow(idr, link, id, ptr);
}

int il_idr_add(struct il_idr *idr, uint32_t id, void *ptr)
{
	struct idr_path path;
	void **const link = idr_descend(idr, id, &path);
	const int err = idr_add_at(idr, link, id, ptr);

	if (err)
		return err;
	for (size_t below = idr_count(*link); path.depth--;) {
		void *const branch = *path.links[path.depth];
		struct idr_node *const node = idr_node(branch);
		const uint32_t bit = 1U << idr_digit(id, idr_level(branch));

		node->used |= bit;
		if (below == 1U << idr_shift(idr_level(branch)))
			node->full |= bit;
		below = ++node->count;
	}
	idr->count_++;
	return 0;
}

int il_idr_alloc(struct il_idr *idr, void *ptr, uint32_t first, uint32_t last, uint32_t *id)
{
	if (first > last || !id)
		return -EINVAL;

	const uint64_t found = il_idr_seek_free(idr->root_, first);
	const int err = found > last ? -ENOSPC : il_idr_add(idr, (uint32_t)found, ptr);

	if (!err)
		*id = (uint32_t)found;
	return err;
}

int il_idr_alloc_cyclic(struct il_idr *idr, void *ptr, uint32_t first, uint32_t last, uint32_t *id)
{
	int err = -ENOSPC;

	if (idr->cursor_ > first && idr->cursor_ <= last)
		err = il_idr_alloc(idr, ptr, idr->cursor_, last, id);
	if (err == -ENOSPC)
		err = il_idr_alloc(idr, ptr, first, last, id);
	if (!err)
		idr->cursor_ = *id + 1;
	return err;
}

/* Takes an id out of the tree at which idr_descend() stopped, and may leave that empty. */
static int idr_remove_from(void *tree, uint32_t id, void **ptr)
{
	if (idr_level(tree)) {
		struct idr_node *const page = idr_node(tree);
		const unsigned int digit = id % IDR_SLOTS;

		if (!idr_covers(tree, id) || !(page->used >> digit & 1))
			return -ENOENT;
		*ptr = page->slots[digit];
		page->slots[digit] = NULL;
		page->full = page->used &= ~(1U << digit);
		page->count--;
		return 0;
	}
	if (!tree)
		return -ENOENT;

	struct idr_list *const list = tree;
	void **const ptrs = idr_ptrs(list);
	size_t at = idr_list_search(list, id);

	if (list->ids[at] != id)
		return -ENOENT;
	*ptr = ptrs[at];
	for (const size_t count = --list->count; at < count; at++) {
		list->ids[at] = list->ids[at + 1];
		ptrs[at] = ptrs[at + 1];
	}
	return 0;
}

/* Frees the empty leaf at the end of @path, and its parent if that has only one child left. */
static void idr_prune(struct il_idr *idr, struct idr_path *path, uint32_t id)
{
	idr_tree_free(idr, *path->links[path->depth]);
	*path->links[path->depth] = NULL;
	if (!path->depth)
		return;

	void **const link = path->links[--path->depth];
	struct idr_node *const node = idr_node(*link);

	node->used &= ~(1U << idr_digit(id, idr_level(*link)));
	if (node->used & (node->used - 1))
		return;
	*link = node->slots[__builtin_ctz(node->used)];
	idr_block_free(idr, node, IDR_NODE_SIZE);
}

static bool idr_thin(void *tree)
{
	const struct idr_list *const list = tree;

	if (!idr_level(tree))
		return list && list->count <= IDR_THIN_LIST(list->room);
	return idr_count(tree) <= (idr_level(tree) == IDR_PAGE ? IDR_THIN_PAGE : IDR_THIN_BRANCH);
}

/* Rebuilds the thin tree at @link. If memory is refused, the next removal from it tries again. */
static void idr_shrink(struct il_idr *idr, void **link)
{
	struct idr_batch batch;

	idr_gather(&batch, *link);
	(void)idr_rebuild(idr, link, &batch);
}

int il_idr_remove(struct il_idr *idr, uint32_t id, void **old)
{
	struct idr_path path;
	void *const leaf = *idr_descend(idr, id, &path);
	void *ptr;

	if (idr_remove_from(leaf, id, &ptr))
		return -ENOENT;
	for (unsigned int i = 0; i < path.depth; i++) {
		void *const branch = *path.links[i];

		idr_node(branch)->full &= ~(1U << idr_digit(id, idr_level(branch)));
		idr_node(branch)->count--;
	}
	idr->count_--;
	if (!idr_count(leaf))
		idr_prune(idr, &path, id);

	/* Counts grow towards the root, so this finds the largest part that is thin. */
	while (path.depth && idr_thin(*path.links[path.depth - 1]))
		path.depth--;
	if (idr_thin(*path.links[path.depth]))
		idr_shrink(idr, path.links[path.depth]);
	if (old)
		*old = ptr;
	return 0;
}

int il_idr_init(struct il_idr *idr, const struct il_idr_options *options)
{
	const struct il_idr_options wanted = options ? *options : (struct il_idr_options){ 0 };

	for (size_t i = 0; i < sizeof(wanted.reserved_) / sizeof(wanted.reserved_[0]); i++)
		if (wanted.reserved_[i])
			return -EINVAL;
	if (wanted.allocator && !wanted.allocator->alloc)
		return -EINVAL;
	*idr = (struct il_idr){ .allocator_ = wanted.allocator };
	return 0;
}

void il_idr_clear(struct il_idr *idr)
{
	idr_tree_free(idr, idr->root_);
	idr->root_ = NULL;
	idr->count_ = 0;
}

void il_idr_destroy(struct il_idr *idr)
{
	il_idr_clear(idr);
	*idr = (struct il_idr){ .allocator_ = idr->allocator_ };
}
