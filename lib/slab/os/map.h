/* SPDX-License-Identifier: MIT */
/*
 * Which slab an address is in: a radix tree with an entry for each unit of address space.
 *
 * It lets a slab's description live away from its cells, where no overflow reaches it and where
 * the descriptions do not all compete for one cache set. Any address is safe to look up, without
 * a lock: nodes are added atomically and never removed. They take 1/8192 of the space they cover.
 */
#ifndef IL_LIB_SLAB_MAP_H_
#define IL_LIB_SLAB_MAP_H_

#include "pages.h"

/* Three levels reach 58 bits of address. */
#define IL_MAP_LEVELS (UINTPTR_MAX > UINT32_MAX ? 3 : 2)
#define IL_MAP_BITS (UINTPTR_MAX > UINT32_MAX ? 14 : 8)
#define IL_MAP_FANOUT ((size_t)1 << IL_MAP_BITS)

struct il_slab;

extern void *il_map_root[IL_MAP_FANOUT];

/* Level 0 holds the slabs. */
static inline size_t il_map_index(const void *address, int level)
{
	return (uintptr_t)address >> (IL_UNIT_SHIFT + level * IL_MAP_BITS) & (IL_MAP_FANOUT - 1);
}

/* The node of level 0 that covers @address, or NULL. */
static inline void **il_map_leaf(const void *address)
{
	void **node = il_map_root;

#pragma GCC unroll 2
	for (int level = IL_MAP_LEVELS - 1; level > 0; level--) {
		node = __atomic_load_n(&node[il_map_index(address, level)], __ATOMIC_ACQUIRE);
		if (!node)
			break;
	}
	return node;
}

static inline bool il_map_same_leaf(const void *a, const void *b)
{
	return ((uintptr_t)a ^ (uintptr_t)b) < (uintptr_t)1 << (IL_UNIT_SHIFT + IL_MAP_BITS);
}

static inline struct il_slab *il_map_find_in(void *const *leaf, const void *address)
{
	return __atomic_load_n(&leaf[il_map_index(address, 0)], __ATOMIC_ACQUIRE);
}

/* Ignores any higher bits: the caller checks that @address is one of the slab's cells. */
static inline struct il_slab *il_map_find(const void *address)
{
	void *const *const leaf = il_map_leaf(address);

	return leaf ? il_map_find_in(leaf, address) : NULL;
}

/* A short cut to one leaf, which saves a lookup two loads that depend on each other. */
struct il_map_hint {
	uintptr_t number; /* of the leaf, from 1; 0 for none */
	void *const *leaf;
};

static inline uintptr_t il_map_leaf_number(const void *address)
{
	return ((uintptr_t)address >> (IL_UNIT_SHIFT + IL_MAP_BITS)) + 1;
}

/* Only the first call counts. Calls must not overlap each other, and @address must be in a slab. */
static inline void il_map_hint_set(struct il_map_hint *hint, const void *address)
{
	if (hint->number)
		return;
	il_publish(hint->leaf, il_map_leaf(address));
	il_publish(hint->number, il_map_leaf_number(address));
}

static IL_INLINE_ struct il_slab *il_map_find_near(const struct il_map_hint *hint,
						   const void *address)
{
	if (il_likely_(il_map_leaf_number(address) ==
		       __atomic_load_n(&hint->number, __ATOMIC_ACQUIRE)))
		return il_map_find_in(hint->leaf, address);
	return il_map_find(address);
}

/* The node of a radix tree that @link points to, mapped with @bytes if need be. NULL if it cannot be. */
void **il_map_node(void **link, size_t bytes);

/* 0, or -ENOMEM with nothing entered. */
int il_map_insert(const struct il_span *span, struct il_slab *slab);
void il_map_erase(const struct il_span *span);

#endif
