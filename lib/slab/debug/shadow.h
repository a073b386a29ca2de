/* SPDX-License-Identifier: MIT */
/*
 * Which cache a malloc() block of pass-through belongs to: a radix tree by address, with no lock.
 *
 * A header in the block would hide an underflow from the checker, and a table of pointers would
 * hide a leak. The tree holds no address, and the block is untouched.
 */
#ifndef IL_LIB_SLAB_SHADOW_H_
#define IL_LIB_SLAB_SHADOW_H_

#include "../internal.h"

/* False without memory. */
bool il_shadow_insert(const void *block, struct il_cache *cache);
void il_shadow_erase(const void *block);

/* Any address is safe to look up. */
struct il_cache *il_shadow_find(const void *address);

/* Was the last object at @address erased? */
bool il_shadow_was_erased(const void *address);

#endif
