// SPDX-License-Identifier: MIT
/* Capturing call stacks with backtrace(3), storing them in a hash table, and printing them. */
#include "stack.h"

#include "../../checker.h"

#include <stdlib.h>
#include <string.h>

#if __has_include(<execinfo.h>)
#include <execinfo.h>
#define STACK_CAN_UNWIND 1
#else
#define STACK_CAN_UNWIND 0
#endif

#define STACK_BUCKETS 4096U

/*
 * il_stack_capture_bounded() stores whole stacks until there are this many, which take 5 MiB.
 * Recursion can make any number of stacks, but there are only as many callers as call sites.
 */
#define STACK_MANY 32768U

/* Room for the frames of the library itself, which are then dropped. */
#define STACK_OWN_FRAMES 12U

/* Stacks are pushed on a bucket atomically and never removed, so the table needs no lock. */
static const struct il_stack *stack_buckets[STACK_BUCKETS];
static size_t stack_last_id;

/* Without an unwinder, the caller is all that is known. */
static void stack_unwind(struct il_stack *stack, const void *caller)
{
	stack->frames[0] = il_unconst_(caller);
	stack->depth = 1;
#if STACK_CAN_UNWIND
	void *frames[STACK_OWN_FRAMES + IL_STACK_DEPTH];
	const size_t count = (size_t)backtrace(frames, STACK_OWN_FRAMES + IL_STACK_DEPTH);

	for (size_t first = 0; first < count; first++) {
		if (frames[first] == caller) {
			stack->depth = il_size_min_(count - first, IL_STACK_DEPTH);
			memcpy(stack->frames, frames + first, stack->depth * sizeof(*frames));
			break;
		}
	}
#endif
}

void il_stack_prepare(void)
{
	struct il_stack unused;

	stack_unwind(&unused, NULL);
}

static const struct il_stack **stack_bucket(const struct il_stack *stack)
{
	uintptr_t hash = 0;

	for (size_t i = 0; i < stack->depth; i++)
		hash = hash * 31 + (uintptr_t)stack->frames[i];
	return &stack_buckets[(hash ^ hash >> 12) % STACK_BUCKETS];
}

/* Avoids memcmp(): TSan intercepts its reads, but cannot see the atomics that order them. */
static bool stack_equals(const struct il_stack *a, const struct il_stack *b)
{
	size_t depth = 0;

	while (depth < a->depth && a->frames[depth] == b->frames[depth])
		depth++;
	return depth == a->depth && depth == b->depth;
}

/*
 * Returns the stored stack that equals @wanted. If there is none, stores a copy if @may_add.
 * Returns NULL if it may not, or if there is no memory.
 */
static const struct il_stack *stack_intern(struct il_stack wanted, bool may_add)
{
	struct il_stack *copy = NULL;
	const struct il_stack **const bucket = stack_bucket(&wanted);

	wanted.next = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	do {
		il_checker_acquire(bucket);
		for (const struct il_stack *known = wanted.next; known; known = known->next) {
			if (stack_equals(known, &wanted)) {
				free(copy);
				return known;
			}
		}
		if (!may_add || (!copy && !(copy = malloc(sizeof(*copy)))))
			return NULL;
		wanted.id = il_add(stack_last_id, 1);
		*copy = wanted;
		il_checker_mark(copy, sizeof(*copy), IL_MARK_WRITTEN);
		il_checker_release(bucket);
	} while (!__atomic_compare_exchange_n(bucket, &wanted.next, copy, false, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	return copy;
}

const struct il_stack *il_stack_capture(const void *caller)
{
	struct il_stack wanted = { .next = NULL };

	stack_unwind(&wanted, caller);
	return stack_intern(wanted, true);
}

const struct il_stack *il_stack_capture_bounded(const void *caller)
{
	struct il_stack wanted = { .next = NULL };

	stack_unwind(&wanted, caller);

	const struct il_stack *const whole = stack_intern(wanted, il_stack_last_id() < STACK_MANY);

	wanted.depth = 1;
	return whole ? whole : stack_intern(wanted, true);
}

size_t il_stack_last_id(void)
{
	return il_read(stack_last_id);
}

void il_stack_print(const struct il_stack *stack, FILE *out)
{
	char **names = NULL;

	if (!stack) {
		fputs("    (not recorded)\n", out);
		return;
	}
#if STACK_CAN_UNWIND
	names = backtrace_symbols(stack->frames, (int)stack->depth);
#endif
	for (size_t i = 0; i < stack->depth; i++) {
		if (names)
			fprintf(out, "    #%zu %s\n", i, names[i]);
		else
			fprintf(out, "    #%zu [%p]\n", i, stack->frames[i]);
	}
	free(names);
}

bool il_stack_write_frame(const struct il_stack *stack, size_t depth, int fd)
{
#if STACK_CAN_UNWIND
	backtrace_symbols_fd(&stack->frames[depth], 1, fd);
#else
	(void)stack, (void)depth, (void)fd;
#endif
	return STACK_CAN_UNWIND;
}
