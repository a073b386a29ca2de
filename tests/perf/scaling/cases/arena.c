// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/arena.h>

static void fill(struct il_arena *arena, uint32_t n, size_t size)
{
	for_each_index(i, n)
		require(il_arena_alloc(arena, size, 0));
}

COST(fill_clear_and_refill, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	for_each_index(round, 3) {
		fill(&arena, n, 40);
		il_arena_clear(&arena);
	}
	il_arena_destroy(&arena);
}

COST(copy_strings, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	for_each_index(i, n)
		require(il_arena_strdup(&arena, "a name") && il_arena_strndup(&arena, "a name", 3));
	il_arena_destroy(&arena);
}

COST(rewind_over_the_end_of_a_block, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	for_each_index(i, n) {
		fill(&arena, 1, 40);

		const struct il_arena_mark mark = il_arena_get_mark(&arena);

		fill(&arena, 1, 1 << 20);
		il_arena_rewind(&arena, mark);
	}
	il_arena_destroy(&arena);
}

COST(clear_after_each_object_of_a_rising_size, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	for_each_index(i, n) {
		fill(&arena, 1, (size_t)16 * i);
		il_arena_clear(&arena);
	}
	il_arena_destroy(&arena);
}

static void *at_most_a_page(void *arg, size_t size, size_t align)
{
	(void)arg;
	(void)align;
	return size <= 4096 ? cost_alloc(size) : NULL;
}

/* Each block is asked for at half the size until it is granted. */
COST(grow_on_an_allocator_of_small_blocks, N_LOG_N)
{
	const struct il_allocator pages = { .alloc = at_most_a_page };
	struct il_arena arena;

	require(!il_arena_init(&arena, &(struct il_arena_options){ .allocator = &pages }));
	for_each_index(round, 2) {
		fill(&arena, n, 200);
		il_arena_clear(&arena);
	}
	il_arena_destroy(&arena);
}
