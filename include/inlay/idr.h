/* SPDX-License-Identifier: MIT */
/*
 * A map from 32-bit ids to pointers that also hands the ids out: the lowest free one, or the next
 * in a cycle. Every uint32_t is an id. Memory follows the number of ids in use, not their values.
 *
 * A pointer is stored as it is and never followed. NULL reserves an id: the id is in use, and is
 * counted, but il_idr_find() and il_idr_for_each_entry() show nothing until it is replaced.
 *
 * The map is a tree of at most seven levels, so a call on one id is O(1), and so is the search for
 * a free id. Clear, destroy, check and a whole loop are O(n).
 *
 * An all-zero idr is empty. Nothing points to an idr, so it may be moved outside of a loop over it.
 *
 * Any number of threads may use what takes a const idr. Anything else needs the idr to itself.
 */
#ifndef IL_IDR_H_
#define IL_IDR_H_

#include <inlay/allocator.h>

IL_BEGIN_DECLS_

/**
 * struct il_idr_options - How to set up an idr. Zero means the default.
 * @allocator: The source of all its memory. If it has no free function, the idr
 *             keeps the blocks that it no longer needs and uses them again.
 * @reserved_: Must be zero.
 *
 * Blocks have eight sizes, from 32 to 392 bytes on a 64-bit machine, and are aligned to 8. Without
 * a free function, memory is bounded by the most ids that were held at once; to empty such an idr
 * and fill it again, use il_idr_clear(), since il_idr_destroy() forgets the blocks.
 */
struct il_idr_options {
	const struct il_allocator *allocator;
	uintptr_t reserved_[4];
};

/**
 * struct il_idr - A map from ids to pointers. Its members are internal.
 */
struct il_idr {
	/* private: */
	void *root_;
	size_t count_;
	const struct il_allocator *allocator_;
	uint32_t cursor_; /* where il_idr_alloc_cyclic() looks first */
	void *spare_[8];  /* blocks kept for reuse, by size, if the allocator cannot free */
	uintptr_t reserved_[2];
};

/**
 * define IL_IDR_INIT - The initialiser of an empty idr that uses the default allocator.
 */
#define IL_IDR_INIT IL_ZERO_INIT_

/**
 * il_idr_init() - Make an empty idr in fresh memory. Allocates nothing.
 * @idr: The idr. Its old contents are ignored.
 * @options: Its options, or NULL.
 *
 * Return: 0, or -EINVAL if a reserved word is set or the allocator has no alloc function.
 */
IL_API_ int il_idr_init(struct il_idr *idr, const struct il_idr_options *options);

/**
 * il_idr_destroy() - Remove every id, and let go of all memory.
 * @idr: The idr. It is left as il_idr_init() left it, with the same allocator.
 *
 * What the pointers lead to is not touched.
 */
IL_API_ void il_idr_destroy(struct il_idr *idr);

/**
 * il_idr_clear() - Remove every id.
 * @idr: The idr.
 *
 * Unlike il_idr_destroy(), it keeps the place of il_idr_alloc_cyclic(), and keeps for reuse the
 * blocks that its allocator cannot take back.
 */
IL_API_ void il_idr_clear(struct il_idr *idr);

/**
 * il_idr_alloc() - Give a pointer the lowest free id of a range.
 * @idr: The idr.
 * @ptr: The pointer, or NULL to reserve the id.
 * @first: The lowest id that will do.
 * @last: The highest id that will do.
 * @id: Receives the id. It is not written on failure.
 *
 * Return: 0, -ENOSPC if the whole range is in use, -ENOMEM, or -EINVAL if @first is above @last or
 * @id is NULL.
 */
IL_API_ IL_MUST_CHECK_ int il_idr_alloc(struct il_idr *idr, void *ptr, uint32_t first,
					uint32_t last, uint32_t *id);

/**
 * il_idr_alloc_cyclic() - Give a pointer the next free id of a range, so that reuse comes late.
 * @idr: The idr.
 * @ptr: The pointer, or NULL to reserve the id.
 * @first: The lowest id that will do.
 * @last: The highest id that will do.
 * @id: Receives the id. It is not written on failure.
 *
 * It takes the lowest free id of the range that is above the one it gave last, or else the lowest
 * free id of the range. An idr has one such place, whatever the ranges.
 *
 * Return: As il_idr_alloc().
 */
IL_API_ IL_MUST_CHECK_ int il_idr_alloc_cyclic(struct il_idr *idr, void *ptr, uint32_t first,
					       uint32_t last, uint32_t *id);

/**
 * il_idr_add() - Give a pointer the id that you choose.
 * @idr: The idr.
 * @id: The id.
 * @ptr: The pointer, or NULL to reserve the id.
 *
 * Return: 0, -EEXIST if the id is in use, or -ENOMEM.
 */
IL_API_ IL_MUST_CHECK_ int il_idr_add(struct il_idr *idr, uint32_t id, void *ptr);

/**
 * il_idr_find() - Get the pointer of an id.
 * @idr: The idr.
 * @id: Any id.
 *
 * Return: The pointer, or NULL if the id is free or reserved.
 */
IL_API_ void *il_idr_find(const struct il_idr *idr, uint32_t id);

/**
 * il_idr_contains() - Tell whether an id is in use.
 * @idr: The idr.
 * @id: Any id.
 *
 * Return: true if it has a pointer or is reserved.
 */
IL_API_ bool il_idr_contains(const struct il_idr *idr, uint32_t id);

/**
 * il_idr_replace() - Give another pointer to an id that is in use. Never allocates.
 * @idr: The idr.
 * @id: Any id.
 * @ptr: The pointer, or NULL to keep the id reserved.
 * @old: Receives the previous pointer. It may be NULL, and is not written on failure.
 *
 * Return: 0, or -ENOENT if the id is free.
 */
IL_API_ int il_idr_replace(struct il_idr *idr, uint32_t id, void *ptr, void **old);

/**
 * il_idr_remove() - Make an id free. Cannot fail for lack of memory.
 * @idr: The idr.
 * @id: Any id.
 * @old: Receives its pointer. It may be NULL, and is not written on failure.
 *
 * It may ask the allocator for a smaller block, and if that is refused it keeps the larger one
 * until a later removal from it.
 *
 * Return: 0, or -ENOENT if the id is free already.
 */
IL_API_ int il_idr_remove(struct il_idr *idr, uint32_t id, void **old);

/**
 * il_idr_find_from() - Find the lowest id in use, reserved or not, that is not below a bound.
 * @idr: The idr.
 * @first: The bound.
 * @id: Receives the id. It may be NULL, and is not written on failure.
 * @ptr: Receives its pointer, in the same way.
 *
 * Return: 0, or -ENOENT if there is none.
 */
IL_API_ IL_MUST_CHECK_ int il_idr_find_from(const struct il_idr *idr, uint32_t first, uint32_t *id,
					    void **ptr);

/**
 * il_idr_check() - Verify the order, the counts and the summaries of the whole tree.
 * @idr: The idr. Its links are followed, so they must point to readable memory.
 *
 * Return: 0, or -EINVAL if the idr is corrupt.
 */
IL_API_ IL_MUST_CHECK_ int il_idr_check(const struct il_idr *idr);

/**
 * il_idr_count() - Count the ids in use, reserved ones included, in O(1).
 * @idr: The idr.
 *
 * Return: Their number.
 */
static inline size_t il_idr_count(const struct il_idr *idr)
{
	return idr->count_;
}

/**
 * il_idr_empty() - Tell whether no id is in use.
 * @idr: The idr.
 *
 * Return: true if none is.
 */
static inline bool il_idr_empty(const struct il_idr *idr)
{
	return !idr->count_;
}

/* A loop keeps no pointer into the tree, since its body may rebuild the tree. */
struct il_idr_walk_ {
	const struct il_idr *idr;
	uint64_t first; /* the lowest id that is still to come */
};

static inline struct il_idr_walk_ il_idr_walk_start_(const struct il_idr *idr)
{
	const struct il_idr_walk_ walk = { idr, 0 };

	return walk;
}

static inline bool il_idr_walk_id_(struct il_idr_walk_ *walk, uint32_t *id, void **ptr)
{
	if (walk->first > IL_U32_MAX_ ||
	    il_idr_find_from(walk->idr, (uint32_t)walk->first, id, ptr))
		return false;
	walk->first = (uint64_t)*id + 1;
	return true;
}

static inline void *il_idr_walk_entry_(struct il_idr_walk_ *walk, uint32_t *id)
{
	void *ptr = NULL;

	while (!ptr && il_idr_walk_id_(walk, id, &ptr))
		continue;
	return ptr;
}

#define IL_IDR_IDS_(walk, id, idr)                               \
	for (struct il_idr_walk_ walk = il_idr_walk_start_(idr); \
	     il_idr_walk_id_(&(walk), &(id), NULL);)
#define IL_IDR_ENTRIES_(walk, pos, id, idr)                      \
	for (struct il_idr_walk_ walk = il_idr_walk_start_(idr); \
	     ((pos) = (__typeof__(pos))il_idr_walk_entry_(&(walk), &(id))) != NULL;)

/**
 * il_idr_for_each() - Walk the ids in use, reserved ones included, in ascending order.
 * @id: The cursor, a uint32_t.
 * @idr: The idr.
 *
 * The body may change the idr in any way. Each step goes to the lowest id that is then in use above
 * the last one, so an id that the body removes is not visited, and one that it adds ahead is.
 */
#define il_idr_for_each(id, idr) IL_IDR_IDS_(IL_UNIQUE_(il_walk), id, idr)

/**
 * il_idr_for_each_entry() - Walk the pointers that are not NULL, in ascending order of id.
 * @pos: The cursor, a pointer of the type that was stored. It ends as NULL.
 * @id: A uint32_t that receives the id.
 * @idr: The idr.
 *
 * The rules are those of il_idr_for_each().
 */
#define il_idr_for_each_entry(pos, id, idr) IL_IDR_ENTRIES_(IL_UNIQUE_(il_walk), pos, id, idr)

IL_END_DECLS_

#endif
