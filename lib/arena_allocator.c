// SPDX-License-Identifier: MIT
/*
 * il_arena_allocator(), which lets a container take its memory from an arena.
 *
 * A container that fills and empties asks for the same few sizes again and again. So the blocks
 * that it frees are kept in a stack for each size, and the tops of the stacks form a list from
 * arena->freed_. Not even the newest block is given back by rewinding the arena, since that would
 * make any later mark stale.
 */
#include "arena.h"
#include "checker.h"

/* The most stacks, which keeps each call O(1). A freed block of any further size is not reused. */
#define ARENA_MAX_SIZES 64U

/*
 * Stored at the start of a freed block. A memory checker is told that all of the block is out of
 * bounds, so go through arena_freed_read() and arena_freed_write().
 */
struct il_arena_freed_ {
	struct il_arena_freed_ *under; /* the next block of the same size */
	struct il_arena_freed_ *next;  /* the top of the next stack; valid only in a top */
	size_t size;
};

static struct il_arena_freed_ arena_freed_read(const struct il_arena_freed_ *block)
{
	il_checker_mark(block, sizeof(*block), IL_MARK_DEFINED);

	const struct il_arena_freed_ contents = *block;

	il_checker_mark(block, sizeof(*block), IL_MARK_NO_ACCESS);
	return contents;
}

static void arena_freed_write(struct il_arena_freed_ *block, struct il_arena_freed_ contents)
{
	il_checker_mark(block, sizeof(*block), IL_MARK_UNDEFINED);
	*block = contents;
	il_checker_mark(block, sizeof(*block), IL_MARK_NO_ACCESS);
}

static void arena_freed_link(struct il_arena_freed_ *top, struct il_arena_freed_ *next)
{
	struct il_arena_freed_ contents = arena_freed_read(top);

	contents.next = next;
	arena_freed_write(top, contents);
}

/*
 * Takes the stack of blocks of @size off the list, and returns its top, or NULL if there is none.
 * Sets @passed to the number of stacks that the search passed.
 */
static struct il_arena_freed_ *arena_take_stack(struct il_arena *arena, size_t size, size_t *passed)
{
	struct il_arena_freed_ *top = arena->freed_, *before = NULL;

	for (*passed = 0; top; ++*passed) {
		const struct il_arena_freed_ contents = arena_freed_read(top);

		if (contents.size == size && before)
			arena_freed_link(before, contents.next);
		else if (contents.size == size)
			arena->freed_ = contents.next;
		if (contents.size == size)
			break;
		before = top;
		top = contents.next;
	}
	return top;
}

static void arena_put_stack(struct il_arena *arena, struct il_arena_freed_ *top)
{
	if (!top)
		return;
	arena_freed_link(top, arena->freed_);
	arena->freed_ = top;
}

static size_t arena_block_bytes(size_t size)
{
	return il_size_max_(size, sizeof(struct il_arena_freed_));
}

static void *arena_allocator_alloc(void *arena, size_t size, size_t align)
{
	const size_t bytes = arena_block_bytes(size);
	size_t passed;
	struct il_arena_freed_ *const top = arena_take_stack(arena, bytes, &passed);
	void *block = top;

	if (top && !((uintptr_t)top & (align - 1))) {
		arena_put_stack(arena, arena_freed_read(top).under);
	} else {
		arena_put_stack(arena, top);
		block = il_arena_alloc(
			arena, bytes,
			align ? il_size_max_(align, IL_ALIGNOF_(struct il_arena_freed_)) : 0);
	}
	if (block) {
		il_checker_mark(block, bytes, IL_MARK_NO_ACCESS);
		il_checker_mark(block, size, IL_MARK_UNDEFINED);
	}
	return block;
}

/*
 * A container may be destroyed just after its arena was cleared. Its blocks are then no longer in
 * use, il_arena_end_of() returns 0 for them, and they must not be kept for reuse.
 */
static void arena_allocator_free(void *arg, void *block, size_t size)
{
	struct il_arena *const arena = arg;
	const size_t bytes = arena_block_bytes(size);
	const size_t end = il_arena_end_of(arena, block, bytes);
	size_t passed;

	il_checker_mark(block, size, IL_MARK_NO_ACCESS);
	if (!end || (uintptr_t)block % IL_ALIGNOF_(struct il_arena_freed_))
		return;

	struct il_arena_freed_ *const under = arena_take_stack(arena, bytes, &passed);

	if (!under && passed >= ARENA_MAX_SIZES)
		return;
	arena_freed_write(block, (struct il_arena_freed_){ under, arena->freed_, bytes });
	arena->freed_ = block;
	arena->freed_end_ = il_size_max_(arena->freed_end_, end);
}

const struct il_allocator *il_arena_allocator(struct il_arena *arena)
{
	arena->as_allocator_ =
		(struct il_allocator){ arena_allocator_alloc, arena_allocator_free, arena };
	return &arena->as_allocator_;
}

struct il_arena *il_arena_behind(const struct il_allocator *allocator)
{
	return allocator && allocator->alloc == arena_allocator_alloc ? allocator->arg : NULL;
}
