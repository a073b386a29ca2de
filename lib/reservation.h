/* SPDX-License-Identifier: MIT */
/* For a container that takes many blocks in one call, and must get all of them or none. */
#ifndef IL_LIB_RESERVATION_H_
#define IL_LIB_RESERVATION_H_

#include <inlay/arena.h>

struct il_reservation {
	struct il_arena *arena; /* that the allocator stands for, or NULL */
	struct il_arena_mark mark;
};

/*
 * Returns -ENOMEM if blocks of @bytes in all are hopeless, which taking them one by one would show
 * only once memory was full. After 0, any of them may still be refused.
 */
int il_reservation_begin(struct il_reservation *reservation, const struct il_allocator *allocator,
			 uint64_t bytes);

/* Call this after freeing every block taken since the beginning, so that an arena regains them. */
void il_reservation_cancel(const struct il_reservation *reservation);

#endif
