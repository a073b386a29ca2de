/* SPDX-License-Identifier: MIT */
/*
 * The shadow tree finds the cache and the size of each malloc() block of the pass-through mode. It
 * is a radix tree indexed by address, and needs no lock.
 *
 * A header in the block would hide an underflow from the checker, and a table of pointers would
 * hide a leak. The tree stores no address, and leaves the block untouched.
 */
#ifndef IL_LIB_SLAB_SHADOW_H_
#define IL_LIB_SLAB_SHADOW_H_

#include "../internal.h"

/* The tree has an entry for each multiple of this, so a block must start at one. */
#define IL_SHADOW_GRAIN 16U

/* Enters a block, whose @size is not 0. Returns false if there is no memory. */
bool il_shadow_insert(const void *block, struct il_cache *cache, size_t size);
void il_shadow_erase(const void *block);

/* The cache whose live object starts at @address, or NULL. Any address is safe to look up. */
struct il_cache *il_shadow_find(const void *address);

/* The size of the object of @cache at @address, or 0 if there is none. */
size_t il_shadow_size(const void *address, const struct il_cache *cache);

/* Was the last object at @address erased? */
bool il_shadow_was_erased(const void *address);

/* Calls @visit on each object of @cache. It scans the whole tree, not only this cache's part. */
void il_shadow_for_each(const struct il_cache *cache, void (*visit)(void *object, void *arg),
			void *arg);

#endif
