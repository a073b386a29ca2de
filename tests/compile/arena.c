// SPDX-License-Identifier: MIT
/* Every arena macro compiles cleanly, and gives a pointer to the type that it was asked for. */
#include <inlay/arena.h>

struct point {
	int x, y;
};

int use(size_t n);

int use(size_t n)
{
	struct il_arena arena = IL_ARENA_INIT;
	const struct il_arena_mark mark = il_arena_get_mark(&arena);
	struct point *point = il_arena_new(&arena, struct point);
	const char **names = il_arena_alloc_array(&arena, const char *, n);
	int(*rows)[4] = il_arena_zalloc_array(&arena, int[4], n);

#if FAIL == 1 /* warning: wrong-pointer */
	point = il_arena_new(&arena, int);
#elif FAIL == 2 /* warning: wrong-pointer */
	point = il_arena_alloc_array(&arena, struct point *, n);
#elif FAIL == 3 /* error: wrong-value */
	il_arena_rewind(&arena, n);
#elif FAIL == 4 /* error: incomplete */
	(void)il_arena_new(&arena, struct incomplete);
#endif

	const int made = point && names && rows;

	il_arena_rewind(&arena, mark);
	il_arena_destroy(&arena);
	return made;
}
