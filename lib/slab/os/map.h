/* SPDX-License-Identifier: MIT */
/*
 * The address map finds the slab that an address is in. It is a radix tree with an entry for each
 * unit of address space.
 *
 * It lets a struct il_slab live away from its cells, where no overflow reaches it, and where those
 * of all slabs do not compete for one set of the processor's cache. Any address is safe to look up
 * without a lock, because nodes are added atomically and never removed. The nodes take 1/8192 of
 * the space that they cover.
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

/* The index of @address in its node at @level. Level 0 is the leaves, which point to slabs. */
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

/*
 * The slab whose units cover @address, or NULL. Address bits beyond the tree's reach are ignored,
 * so the caller must check that @address really is one of the slab's cells.
 */
static inline struct il_slab *il_map_find(const void *address)
{
	void *const *const leaf = il_map_leaf(address);

	return leaf ? il_map_find_in(leaf, address) : NULL;
}

/* Remembers one leaf, so that il_map_find_near() can skip the loads of the upper levels. */
struct il_map_hint {
	uintptr_t number; /* of the leaf, from 1; 0 for none */
	void *const *leaf;
};

static inline uintptr_t il_map_leaf_number(const void *address)
{
	return ((uintptr_t)address >> (IL_UNIT_SHIFT + IL_MAP_BITS)) + 1;
}

/*
 * Points @hint at the leaf for @address, which must be in a slab, unless @hint is set already.
 * Calls on one hint must not overlap each other.
 */
static inline void il_map_hint_set(struct il_map_hint *hint, const void *address)
{
	if (hint->number)
		return;
	il_publish(hint->leaf, il_map_leaf(address));
	il_publish(hint->number, il_map_leaf_number(address));
}

/* The leaf of the process's first slab, for a lookup that does not know its cache yet. */
extern struct il_map_hint il_map_home;

static IL_INLINE_ struct il_slab *il_map_find_near(const struct il_map_hint *hint,
						   const void *address)
{
	if (il_likely_(il_map_leaf_number(address) ==
		       __atomic_load_n(&hint->number, __ATOMIC_ACQUIRE)))
		return il_map_find_in(hint->leaf, address);
	return il_map_find(address);
}

/*
 * Returns the node at *@link, after mapping @bytes of zeros for it if there is none. NULL if there
 * is no memory. debug/shadow.c and debug/guest.c use this too.
 */
void **il_map_node(void **link, size_t bytes);

/* Enters @slab for each unit of @span. Returns 0, or -ENOMEM with nothing entered. */
int il_map_insert(const struct il_span *span, struct il_slab *slab);
void il_map_erase(const struct il_span *span);

#endif
