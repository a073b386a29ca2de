/* SPDX-License-Identifier: MIT */
/* For a container that takes many blocks in one call, and must get all of them or none. */
#ifndef IL_LIB_RESERVATION_H_
#define IL_LIB_RESERVATION_H_

#include <inlay/arena.h>

struct il_reservation {
	struct il_arena *arena; /* the arena behind the allocator, or NULL */
	struct il_arena_mark mark;
};

/*
 * Call this before taking blocks of @bytes in all. Returns -ENOMEM if they cannot possibly be had,
 * which taking them one by one would show only once memory was full. After 0, any of them may still
 * be refused.
 */
int il_reservation_begin(struct il_reservation *reservation, const struct il_allocator *allocator,
			 uint64_t bytes);

/*
 * After a failure, free every block taken since il_reservation_begin() and then call this. If the
 * allocator is an arena, it rewinds that to where it was.
 */
void il_reservation_cancel(const struct il_reservation *reservation);

#endif
