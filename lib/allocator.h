/* SPDX-License-Identifier: MIT */
/* Telling an allocator that reuses memory from one that only ever hands it out. */
#ifndef IL_LIB_ALLOCATOR_H_
#define IL_LIB_ALLOCATOR_H_

#include <inlay/allocator.h>

/* The free function of an allocator that reuses nothing. It only tells the checkers. */
void il_allocator_abandon(void *arg, void *block, size_t size);

/* If not, a container keeps what it has: whatever it gave back it would have to ask for again. */
static inline bool il_allocator_reuses(const struct il_allocator *allocator)
{
	return !allocator || (allocator->free && allocator->free != il_allocator_abandon);
}

#endif
