/* SPDX-License-Identifier: MIT */
/* What the library knows of an arena beyond its public calls. */
#ifndef IL_LIB_ARENA_H_
#define IL_LIB_ARENA_H_

#include <inlay/arena.h>

/* What il_arena_used() was just after @object was allocated. 0 if it is not in the part in use. */
size_t il_arena_end_of(const struct il_arena *arena, const void *object, size_t size);

/* The arena whose il_arena_allocator() this is, or NULL. */
struct il_arena *il_arena_behind(const struct il_allocator *allocator);

#endif
