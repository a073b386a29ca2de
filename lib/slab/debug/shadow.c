// SPDX-License-Identifier: MIT
#include "shadow.h"

#include "../os/map.h"

/* No checker puts two blocks within 16 bytes. The levels reach 60 bits of address, or all 32. */
#define SHADOW_GRAIN_SHIFT 4
#define SHADOW_BITS 14
#define SHADOW_LEVELS (UINTPTR_MAX > UINT32_MAX ? 4 : 2)
#define SHADOW_FANOUT ((size_t)1 << SHADOW_BITS)

static void *shadow_root;

/*
 * An entry is a cache's address plus the block's offset within its 16 bytes, which fits below the
 * cache's alignment. An erased block has this object's address in place of the cache's.
 */
#define SHADOW_OFFSET_MASK (((uintptr_t)1 << SHADOW_GRAIN_SHIFT) - 1)

static IL_ALIGNED_(SHADOW_OFFSET_MASK + 1) char shadow_erased[SHADOW_OFFSET_MASK + 1];

static size_t shadow_offset(const void *address)
{
	return (uintptr_t)address & SHADOW_OFFSET_MASK;
}

/* The entry for @address, or NULL if its nodes are not there and it may not or cannot @make them. */
static void **shadow_entry(const void *address, bool make)
{
	void **link = &shadow_root;

	for (int level = SHADOW_LEVELS - 1; level >= 0; level--) {
		void **const node = make ? il_map_node(link, SHADOW_FANOUT * sizeof(void *)) :
					   __atomic_load_n(link, __ATOMIC_ACQUIRE);

		if (!node)
			return NULL;
		link = &node[(uintptr_t)address >> (SHADOW_GRAIN_SHIFT + level * SHADOW_BITS) &
			     (SHADOW_FANOUT - 1)];
	}
	return link;
}

static void *shadow_read(const void *address)
{
	void *const *const entry = shadow_entry(address, false);
	char *const value = entry ? il_read(*entry) : NULL;

	return value && shadow_offset(value) == shadow_offset(address) ?
		       value - shadow_offset(value) :
		       NULL;
}

bool il_shadow_insert(const void *block, struct il_cache *cache)
{
	void **const entry = shadow_entry(block, true);

	if (entry)
		il_write(*entry, (char *)cache + shadow_offset(block));
	return entry != NULL;
}

void il_shadow_erase(const void *block)
{
	il_write(*shadow_entry(block, false), shadow_erased + shadow_offset(block));
}

struct il_cache *il_shadow_find(const void *address)
{
	void *const value = shadow_read(address);

	return value == shadow_erased ? NULL : value;
}

bool il_shadow_was_erased(const void *address)
{
	return shadow_read(address) == shadow_erased;
}
