/* SPDX-License-Identifier: MIT */
/* Call stacks. Each distinct one is stored once and never freed, so a pointer identifies it. */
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

/*
 * The same with bounded memory, for sampling, which may run for months. Once many stacks are
 * stored, a new one is recorded as @caller alone.
 */
const struct il_stack *il_stack_capture_bounded(const void *caller);

/* No stack captured so far has a higher id. */
size_t il_stack_last_id(void);

/* Prints an indented line for each frame, or "(not recorded)" if @stack is NULL. */
void il_stack_print(const struct il_stack *stack, FILE *out);

/*
 * Writes one frame's name and a newline, without malloc(), for a signal handler. Returns false,
 * with nothing written, if the C library cannot name frames.
 */
bool il_stack_write_frame(const struct il_stack *stack, size_t depth, int fd);

#endif
