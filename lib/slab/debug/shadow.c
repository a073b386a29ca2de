// SPDX-License-Identifier: MIT
/* The radix tree that shadow.h describes. Its nodes are mapped on first use and never freed. */
#include "shadow.h"

#include "../os/map.h"

/* The levels cover 56 bits of address, which leaves out HWASan's tag, or all of 32 bits. */
#define SHADOW_BITS 13
#define SHADOW_LEVELS (UINTPTR_MAX > UINT32_MAX ? 4 : 3)
#define SHADOW_FANOUT ((size_t)1 << SHADOW_BITS)

#define SHADOW_TAG_MASK ((uintptr_t)(UINT64_MAX << 56))

/* All zero if no object has been at its address. An erased one keeps only its size. */
struct shadow_entry {
	struct il_cache *cache;
	size_t size; /* its top byte holds the tag of the block's address, if any */
};

static void *shadow_root;

static size_t shadow_index(const void *address, int level)
{
	return (uintptr_t)address / IL_SHADOW_GRAIN >> level * SHADOW_BITS & (SHADOW_FANOUT - 1);
}

static void *shadow_node(void **link, size_t element_bytes, bool make)
{
	return make ? il_map_node(link, SHADOW_FANOUT * element_bytes) :
		      __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

/*
 * The entry for @address. Missing nodes are mapped if @make is true. NULL if a node is still
 * missing, or if no block can start at @address.
 */
static struct shadow_entry *shadow_entry(const void *address, bool make)
{
	void **link = &shadow_root;

	if ((uintptr_t)address % IL_SHADOW_GRAIN)
		return NULL;
	for (int level = SHADOW_LEVELS - 1; level > 0; level--) {
		void **const node = shadow_node(link, sizeof(*node), make);

		if (!node)
			return NULL;
		link = &node[shadow_index(address, level)];
	}

	struct shadow_entry *const leaf = shadow_node(link, sizeof(*leaf), make);

	return leaf ? &leaf[shadow_index(address, 0)] : NULL;
}

bool il_shadow_insert(const void *block, struct il_cache *cache, size_t size)
{
	struct shadow_entry *const entry = shadow_entry(block, true);

	if (!entry)
		return false;
	il_write(entry->cache, cache);
	il_write(entry->size, size | ((uintptr_t)block & SHADOW_TAG_MASK));
	return true;
}

void il_shadow_erase(const void *block)
{
	il_write(shadow_entry(block, false)->cache, NULL);
}

struct il_cache *il_shadow_find(const void *address)
{
	const struct shadow_entry *const entry = shadow_entry(address, false);

	return entry ? il_read(entry->cache) : NULL;
}

size_t il_shadow_size(const void *address, const struct il_cache *cache)
{
	const struct shadow_entry *const entry = shadow_entry(address, false);

	return entry && il_read(entry->cache) == cache ? il_read(entry->size) & ~SHADOW_TAG_MASK :
							 0;
}

bool il_shadow_was_erased(const void *address)
{
	return il_shadow_size(address, NULL) != 0;
}

/* The first leaf whose number is at least *@number, which is set to that. NULL if there is none. */
static const struct shadow_entry *shadow_next_leaf(uint64_t *number)
{
	while (!(*number >> (SHADOW_LEVELS - 1) * SHADOW_BITS)) {
		void *node = __atomic_load_n(&shadow_root, __ATOMIC_ACQUIRE);
		int shift = (SHADOW_LEVELS - 1) * SHADOW_BITS;

		while (node && shift) {
			shift -= SHADOW_BITS;
			node = __atomic_load_n((void **)node +
						       (*number >> shift & (SHADOW_FANOUT - 1)),
					       __ATOMIC_ACQUIRE);
		}
		if (node)
			return node;
		*number = ((*number >> shift) + 1) << shift;
	}
	return NULL;
}

void il_shadow_for_each(const struct il_cache *cache, void (*visit)(void *object, void *arg),
			void *arg)
{
	const struct shadow_entry *leaf;

	for (uint64_t number = 0; (leaf = shadow_next_leaf(&number)); number++) {
		for (size_t i = 0; i < SHADOW_FANOUT; i++) {
			const uintptr_t address =
				((uintptr_t)number * SHADOW_FANOUT + i) * IL_SHADOW_GRAIN;

			if (il_read(leaf[i].cache) == cache)
				visit((void *)(address | (il_read(leaf[i].size) & SHADOW_TAG_MASK)),
				      arg);
		}
	}
}
