/* SPDX-License-Identifier: MIT */
/* What becomes of the memory that a container gives back to its allocator. */
#ifndef IL_LIB_ALLOCATOR_H_
#define IL_LIB_ALLOCATOR_H_

#include <inlay/allocator.h>

/* If not, a container keeps what it has: whatever it gave back it would have to ask for again. */
static inline bool il_allocator_reuses(const struct il_allocator *allocator)
{
	return !allocator || allocator->free;
}

/*
 * For a shrink, before it frees a block or leaves part of one unused. malloc() keeps most freed
 * pages resident, so this gives the system those that lie wholly in the range, and loses their
 * contents. The memory of any other allocator is its own business.
 */
void il_allocator_purge(const struct il_allocator *allocator, void *start, size_t bytes);

#endif
