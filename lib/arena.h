/* SPDX-License-Identifier: MIT */
/* What the library knows of an arena beyond its public calls. */
#ifndef IL_LIB_ARENA_H_
#define IL_LIB_ARENA_H_

#include <inlay/arena.h>

/* The arena whose il_arena_allocator() this is, or NULL. */
struct il_arena *il_arena_behind(const struct il_allocator *allocator);

#endif
