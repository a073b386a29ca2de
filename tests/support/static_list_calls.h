/* SPDX-License-Identifier: MIT */
/* Arbitrary calls on a static list of arbitrary bytes, for the fuzzer and the suite alike. */
#ifndef TEST_STATIC_LIST_CALLS_H
#define TEST_STATIC_LIST_CALLS_H

#include <inlay/static_list.h>
#include <string.h>

#define SUBJECT_CAPACITY 6
#define SUBJECT_CURSORS 2

IL_STATIC_LIST_DEFINE(subject, uint32_t, SUBJECT_CAPACITY);

static inline bool subject_equals(void *priv, const uint32_t *value)
{
	return *value == *(const uint32_t *)priv;
}

static inline int subject_call(struct subject *list, struct il_static_list_cursor *cursor,
			       uint8_t call, uint32_t arg)
{
	const size_t position = arg % (SUBJECT_CAPACITY + 2);

	switch (call % 16) {
	case 0:
		return subject_push_front(list, arg);
	case 1:
		return subject_push_back(list, arg);
	case 2:
		return subject_pop_front(list, &arg);
	case 3:
		return subject_pop_back(list, &arg);
	case 4:
		return subject_insert(list, position, arg);
	case 5:
		return subject_remove(list, position, &arg);
	case 6:
		return subject_get(list, position, &arg);
	case 7:
		return subject_set(list, position, arg);
	case 8:
		return subject_find(list, subject_equals, &arg);
	case 9:
		return subject_cursor_init(list, cursor, position, 1 + arg / 64);
	case 10:
		return subject_cursor_next(list, cursor);
	case 11:
		return subject_cursor_get(list, cursor, &arg);
	case 12:
		return subject_cursor_insert(list, cursor, arg);
	case 13:
	case 14:
		return subject_cursor_remove(list, cursor, &arg);
	default:
		if (!position)
			subject_clear(list);
		return 0;
	}
}

/* Whether both kinds of loop stay among the values and end, after the length if @sound. */
static inline bool subject_loops_end(struct subject *list, bool sound)
{
	struct il_static_list_cursor cursor;
	size_t values = 0, moves = 0;
	uint32_t *pos;

	il_static_list_for_each(pos, list)
		if (pos < list->values_ || pos >= list->values_ + SUBJECT_CAPACITY ||
		    ++values > SUBJECT_CAPACITY)
			return false;
	subject_cursor_init(list, &cursor, 0, 1);
	for (; !subject_cursor_end(list, &cursor); subject_cursor_next(list, &cursor))
		if (++moves > SUBJECT_CAPACITY + 1)
			return false;
	return !sound || (values == subject_length(list) && moves == values);
}

/* Makes one call for each two bytes. Returns the promise that broke, or NULL. */
static inline const char *subject_run(struct subject *list, const uint8_t *calls, size_t size)
{
	struct il_static_list_cursor cursors[SUBJECT_CURSORS] = { 0 };

	for (; size >= 2; calls += 2, size -= 2) {
		const bool sound = subject_check(list, NULL) == 0;
		uint8_t before[sizeof(*list)];
		int result;

		if (!subject_loops_end(list, sound))
			return "a loop went astray";
		memcpy(before, list, sizeof(before));
		result = subject_call(list, &cursors[calls[0] / 16 % SUBJECT_CURSORS], calls[0],
				      calls[1]);
		if (result < 0 && memcmp(before, (const uint8_t *)list, sizeof(before)) != 0)
			return "a call that failed changed the list";
		if (sound && result == -EINVAL)
			return "a call found damage that the check missed";
		if (sound && subject_check(list, NULL))
			return "a call damaged a sound list";
	}
	return NULL;
}

#endif
