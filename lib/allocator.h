/* SPDX-License-Identifier: MIT */
/* Private helpers for containers that give memory back to their il_allocator. */
#ifndef IL_LIB_ALLOCATOR_H_
#define IL_LIB_ALLOCATOR_H_

#include <inlay/allocator.h>

/*
 * Whether @allocator can use a freed block again. If it cannot, a container should keep its spare
 * blocks, since freeing them would only waste them.
 */
static inline bool il_allocator_reuses(const struct il_allocator *allocator)
{
	return !allocator || allocator->free;
}

/*
 * Gives the system the pages that lie wholly in the range, and loses their contents. A shrink calls
 * this before it frees a block or leaves part of one unused, because malloc() keeps most freed
 * pages resident. Does nothing unless @allocator is the default and the system is Linux.
 */
void il_allocator_purge(const struct il_allocator *allocator, void *start, size_t bytes);

#endif
