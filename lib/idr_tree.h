/* SPDX-License-Identifier: MIT */
/*
 * The layout of an idr: a radix tree on digits of five bits, whose thin parts are sorted arrays.
 *
 * A "tree" is NULL, or a pointer to a block with the block's level in its low bits:
 *
 *   level 0       a list    up to 32 whole ids in order, and their pointers
 *   level 1       a page    a node whose slots are the pointers of 32 consecutive ids
 *   level 2 to 7  a branch  a node whose slots are trees, of any lower level
 *
 * A branch has two children at least, so levels that would tell no ids apart are skipped. Lists and
 * pages know their ids in full. A lookup therefore reads only one slot of each branch below the
 * root, and learns at the bottom whether it has come to the right place.
 */
#ifndef IL_LIB_IDR_TREE_H_
#define IL_LIB_IDR_TREE_H_

#include <inlay/idr.h>

#define IDR_BITS 5U
#define IDR_SLOTS (1U << IDR_BITS)
#define IDR_PAGE 1U
#define IDR_LEVELS 7U
#define IDR_ALIGN 8U	      /* of a block, to leave room for its level */
#define IDR_NONE (1ULL << 32) /* the result of a search that finds no id */

struct idr_node {
	uint32_t base; /* the lowest id that it covers */
	uint32_t used; /* a bit for each slot that holds an id */
	uint32_t full; /* a bit for each slot that covers no free id */
	size_t count;  /* of all the ids below it */
	void *slots[IDR_SLOTS];
};

struct idr_list {
	uint32_t count;
	uint32_t room;	/* one of idr_rooms[] */
	uint32_t ids[]; /* @room of them, and then as many pointers */
};

/* The capacities of lists. Each is even, so that the pointers after the ids are aligned. */
static const unsigned char idr_rooms[] = { 2, 4, 8, 12, 16, 24, IDR_SLOTS };

/* The index in idr_rooms[] of the smallest list that holds @count ids, which is 32 at most. */
static inline unsigned int idr_size_for(size_t count)
{
	unsigned int size = 0;

	while (idr_rooms[size] < count)
		size++;
	return size;
}

static inline unsigned int idr_level(const void *tree)
{
	return (uintptr_t)tree % IDR_ALIGN;
}

static inline struct idr_node *idr_node(void *tree)
{
	return (void *)((char *)tree - idr_level(tree));
}

static inline void **idr_ptrs(struct idr_list *list)
{
	return (void *)&list->ids[list->room];
}

/* One slot of a node of @level covers 1 << idr_shift(level) ids. */
static inline unsigned int idr_shift(unsigned int level)
{
	return (level - 1) * IDR_BITS;
}

static inline unsigned int idr_digit(uint32_t id, unsigned int level)
{
	return (id >> idr_shift(level)) % IDR_SLOTS;
}

/* The bits in which the ids of one node of @level may differ. */
static inline uint32_t idr_mask(unsigned int level)
{
	return ((IDR_SLOTS - 1) << idr_shift(level)) | ((1U << idr_shift(level)) - 1);
}

static inline bool idr_covers(void *tree, uint32_t id)
{
	return (id ^ idr_node(tree)->base) >> idr_shift(idr_level(tree)) < IDR_SLOTS;
}

static inline size_t idr_count(void *tree)
{
	const struct idr_list *const list = tree;

	if (idr_level(tree))
		return idr_node(tree)->count;
	return list ? list->count : 0;
}

/*
 * The place of the last id that is not above @id, or 0. It takes the same steps whatever the count
 * is, so that no mispredicted branch waits for the list to arrive from memory.
 */
static IL_INLINE_ size_t idr_list_search(const struct idr_list *list, uint32_t id)
{
	size_t at = 0, left = list->count;

#pragma GCC unroll 4
	for (unsigned int step = 1; step < IDR_BITS; step++) {
		const size_t half = left / 2;

		at = list->ids[at + half] <= id ? at + half : at;
		left -= half;
	}
	/* One or two candidates are left. gcc would compile another ?: here to a branch. */
	return at + (left / 2 & (list->ids[at + left / 2] <= id));
}

/* The number of ids below @id, which is the place that it has or would get. */
static inline size_t idr_list_rank(const struct idr_list *list, uint32_t id)
{
	const size_t at = idr_list_search(list, id);

	return at + (list->ids[at] < id);
}

/* The lowest id of @tree from @first on, with its pointer in @ptr, or IDR_NONE. */
uint64_t il_idr_seek_used(void *tree, uint64_t first, void **ptr);

/* The lowest id from @first on that is not in @tree, or IDR_NONE. */
uint64_t il_idr_seek_free(void *tree, uint64_t first);

#endif
