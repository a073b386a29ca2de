// SPDX-License-Identifier: MIT
#include <inlay/static_list.h>

struct point {
	int x, y;
};

IL_STATIC_LIST_DEFINE(points, struct point, 4);
IL_STATIC_LIST_DEFINE(words, const char *, 1);
#if FAIL == 1 /* error: capacity; no room at all */
IL_STATIC_LIST_DEFINE(none, int, 0);
#elif FAIL == 2 /* error: capacity; a position must fit in an int */
IL_STATIC_LIST_DEFINE(huge, char, 0x80000000);
#endif

bool on_axis(void *priv, const struct point *point);
bool is_blank(void *priv, const char *const *word);

int use(const struct points *fixed, struct point point)
{
	struct points list = IL_STATIC_LIST_INIT;
	struct words names = IL_STATIC_LIST_INIT;
	struct il_static_list_cursor cursor;
	const struct point *seen;
	struct point *pos;
	const char *word = "one";

	words_push_back(&names, word);
	words_pop_front(&names, &word);
	points_push_front(&list, point);
	points_cursor_init(fixed, &cursor, 0, 1);
	points_cursor_get(fixed, &cursor, &point);
	il_static_list_for_each(seen, fixed)
		il_static_list_for_each(pos, &list)
			pos->x += seen->x;
#if FAIL == 3 /* error: wrong-value; a value of another type */
	points_push_back(&list, word);
#elif FAIL == 4	 /* warning: wrong-pointer; a list of another type */
	points_clear(&names);
#elif FAIL == 5	 /* warning: wrong-pointer; a result of another type */
	points_get(&list, 0, &word);
#elif FAIL == 6	 /* warning: drops-const; a const list must not change */
	points_cursor_remove(fixed, &cursor, NULL);
#elif FAIL == 7	 /* warning: drops-const; nor must its values */
	il_static_list_for_each(pos, fixed)
		pos->x = 0;
#elif FAIL == 8	 /* warning: wrong-callback; a predicate for another type */
	points_find(&list, is_blank, NULL);
#elif FAIL == 9	 /* warning: wrong-pointer; list and cursor swapped */
	points_cursor_next(&cursor, &list);
#elif FAIL == 10 /* warning: wrong-pointer; a loop over another type */
	il_static_list_for_each(pos, &names)
		pos->x = 0;
#endif
	return points_find(&list, on_axis, NULL) + words_find(&names, is_blank, NULL);
}
