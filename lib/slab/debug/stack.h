/* SPDX-License-Identifier: MIT */
/* Call stacks. Each distinct one is stored once and for good, so a pointer stands for it. */
#ifndef IL_LIB_SLAB_STACK_H_
#define IL_LIB_SLAB_STACK_H_

#include "../internal.h"

#define IL_STACK_DEPTH 16U

struct il_stack {
	const struct il_stack *next; /* in its bucket */
	size_t id;		     /* from 1 */
	size_t depth;
	void *frames[IL_STACK_DEPTH];
};

/* Has the C library load its unwinder now, and not in the middle of some allocation. */
void il_stack_prepare(void);

/* The stack from the return address @caller outwards. NULL without memory. */
const struct il_stack *il_stack_capture(const void *caller);

/* The same for what runs for months: once there are many stacks, a new one is only @caller. */
const struct il_stack *il_stack_capture_bounded(const void *caller);

/* No stack captured so far has a higher id. */
size_t il_stack_last_id(void);

/* An indented line for each frame, or one that says that @stack is NULL. */
void il_stack_print(const struct il_stack *stack, FILE *out);

/* A frame's name and a newline, from a signal handler. False if there is no way to name it. */
bool il_stack_write_frame(const struct il_stack *stack, size_t depth, int fd);

#endif
