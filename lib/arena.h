/* SPDX-License-Identifier: MIT */
/* Private calls on an arena, for arena_allocator.c and reservation.c. */
#ifndef IL_LIB_ARENA_H_
#define IL_LIB_ARENA_H_

#include <inlay/arena.h>

/* What il_arena_used() was just after @object was allocated, or 0 if @object is not in use. */
size_t il_arena_end_of(const struct il_arena *arena, const void *object, size_t size);

/* The arena for which il_arena_allocator() returned @allocator, or NULL for any other. */
struct il_arena *il_arena_behind(const struct il_allocator *allocator);

#endif
