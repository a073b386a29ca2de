// SPDX-License-Identifier: MIT
#include <inlay/static_list.h>

#include "support/static_list_calls.h"
#include "support/support.h"

SUITE(static_list);

#define CURSORS 3
#define END 0

/* Values are unique, so a model cursor is the value that it stands on. */
struct model {
	uint32_t values[SUBJECT_CAPACITY + 1];
	size_t length;
	uint32_t on[CURSORS];
	size_t step[CURSORS];
};

static int model_find(const struct model *m, uint32_t value)
{
	for (size_t i = 0; i < m->length; i++)
		if (m->values[i] == value)
			return (int)i;
	return value == END ? (int)m->length : -ENOENT;
}

static uint32_t model_at(const struct model *m, size_t position)
{
	return position < m->length ? m->values[position] : END;
}

static int model_insert(struct model *m, size_t position, uint32_t value)
{
	if (position > m->length)
		return -ERANGE;
	if (m->length == SUBJECT_CAPACITY)
		return -ENOSPC;
	memmove(m->values + position + 1, m->values + position,
		(m->length++ - position) * sizeof(value));
	m->values[position] = value;
	return 0;
}

static int model_remove(struct model *m, size_t position, uint32_t *out)
{
	if (position >= m->length)
		return -ERANGE;
	*out = m->values[position];
	memmove(m->values + position, m->values + position + 1,
		(--m->length - position) * sizeof(*out));
	return 0;
}

static void compare(struct subject *list, const struct il_static_list_cursor *cursors,
		    const struct model *m)
{
	const uint32_t *pos;
	uint32_t value;
	size_t n = 0;

	require(subject_check(list, NULL) == 0 && subject_length(list) == m->length);
	require(subject_empty(list) == !m->length);
	require(subject_full(list) == (m->length == SUBJECT_CAPACITY));
	il_static_list_for_each(pos, list) {
		require(subject_get(list, n, &value) == 0 && value == *pos &&
			value == m->values[n]);
		require(subject_find(list, subject_equals, &value) == (int)n++);
	}
	require(!pos && n == m->length);
	require(subject_get(list, n, &value) == -ERANGE);
	require(subject_get(list, SIZE_MAX, &value) == -ERANGE);
	value = END;
	require(subject_find(list, subject_equals, &value) == -ENOENT);
	for (size_t c = 0; c < CURSORS; c++) {
		const int err = m->on[c] == END		    ? -ERANGE :
				model_find(m, m->on[c]) < 0 ? -ENOENT :
							      0;

		pos = subject_cursor_current(list, &cursors[c]);
		require(subject_cursor_get(list, &cursors[c], &value) == err);
		require(subject_cursor_end(list, &cursors[c]) == (err != 0));
		require(err ? !pos : pos && *pos == m->on[c] && value == *pos);
	}
}

Test(static_list, list_and_cursors_follow_an_array)
{
	struct il_static_list_cursor cursors[CURSORS] = { 0 };
	struct subject copies[2] = { 0 }, *list = copies;
	struct model m = { 0 };
	uint64_t seed = test_seed();

	for (uint32_t v = 1; v < 30000; v++) {
		const size_t p = test_below(&seed, m.length + 2), c = test_below(&seed, CURSORS);
		struct il_static_list_cursor *cursor = &cursors[c];
		const int at = model_find(&m, m.on[c]);
		uint32_t got = 0, want = 0;
		int err;

		switch (test_below(&seed, 12)) {
		case 0:
			require(subject_push_front(list, v) == model_insert(&m, 0, v));
			break;
		case 1:
			require(subject_push_back(list, v) == model_insert(&m, m.length, v));
			break;
		case 2:
			require(subject_insert(list, p, v) == model_insert(&m, p, v));
			break;
		case 3:
			require(subject_pop_front(list, &got) == model_remove(&m, 0, &want));
			break;
		case 4:
			require(subject_pop_back(list, &got) ==
				model_remove(&m, m.length - 1, &want));
			break;
		case 5:
			require(subject_remove(list, p, &got) == model_remove(&m, p, &want));
			break;
		case 6:
			require(subject_set(list, p, v) == (p < m.length ? 0 : -ERANGE));
			for (size_t i = 0; i < CURSORS; i++)
				if (p < m.length && m.on[i] == m.values[p])
					m.on[i] = v;
			if (p < m.length)
				m.values[p] = v;
			break;
		case 7:
			m.step[c] = test_below(&seed, 4);
			err = !m.step[c] ? -EINVAL : p > m.length ? -ERANGE : 0;
			require(subject_cursor_init(list, cursor, p, m.step[c]) == err);
			m.on[c] = err ? END : model_at(&m, p);
			break;
		case 8:
			err = at < 0 ? at : m.on[c] == END ? -ERANGE : 0;
			require(subject_cursor_next(list, cursor) == err);
			if (!err)
				m.on[c] = model_at(&m, at + m.step[c]);
			break;
		case 9:
			err = at < 0 ? at : model_insert(&m, at, v);
			require(subject_cursor_insert(list, cursor, v) == err);
			break;
		case 10:
			err = at < 0 ? at : model_remove(&m, at, &want);
			require(subject_cursor_remove(list, cursor, &got) == err);
			if (!err)
				m.on[c] = model_at(&m, at);
			break;
		default:
			copies[list == copies] = *list;
			memset(list, 0xa5, sizeof(*list));
			list = &copies[list == copies];
			if (!test_below(&seed, 8)) {
				subject_clear(list);
				m.length = 0;
			}
		}
		require(got == want);
		compare(list, cursors, &m);
	}
}

/* The words of a list that holds 40, 20, 30 and has one freed node. */
enum {
	CAPACITY,
	MARK,
	FREED,
	CHAINED,
	FIRST,
	LAST,
	STAMP,
	RESERVED,
	NODES
};
#define LINK(index) (NODES + 2 * (index))

/* clang-format off */
static const uint32_t golden[] = {
	6, 4, 1, 1,   4, 3, 4, 0,
	1, 0,   3, 2,   3, 3,   2, 4,   0, 0,   0, 0,
	10, 20, 30, 40, 0, 0,
};
/* clang-format on */

IL_STATIC_LIST_DEFINE(bytes, uint8_t, 3);

Test(static_list, bytes_are_the_documented_format)
{
	struct subject list = IL_STATIC_LIST_INIT;

	for (uint32_t v = 10; v <= 30; v += 10)
		cr_assert_eq(subject_push_back(&list, v), 0);
	cr_assert_eq(subject_push_front(&list, 40), 0);
	cr_assert_eq(subject_remove(&list, 1, NULL), 0);
	cr_assert_eq(sizeof(list), sizeof(golden));
	cr_assert_arr_eq(&list, golden, sizeof(golden));
	cr_assert_eq(sizeof(struct bytes), 64);
	cr_assert_eq(_Alignof(struct bytes), 8);
}

Test(static_list, check_names_each_kind_of_damage)
{
	static const struct {
		size_t word;
		uint32_t value;
		enum il_index_fault fault;
		uint32_t index;
	} cases[] = {
		{ STAMP, 99, IL_INDEX_OK, IL_NO_INDEX },
		{ CAPACITY, 7, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX },
		{ MARK, 7, IL_INDEX_BAD_HEAD, IL_NO_INDEX },
		{ LAST, 2, IL_INDEX_BAD_HEAD, IL_NO_INDEX },
		{ RESERVED, 1, IL_INDEX_BAD_HEAD, IL_NO_INDEX },
		{ FIRST, 5, IL_INDEX_BAD_RANGE, IL_NO_INDEX },
		{ LINK(1), UINT32_MAX, IL_INDEX_BAD_RANGE, 1 },
		{ LINK(2), 0, IL_INDEX_BAD_RANGE, 2 },
		{ LINK(1), 1, IL_INDEX_BAD_LINK, 1 },
		{ LINK(0), 2, IL_INDEX_BAD_LINK, 0 },
		{ LINK(2), 4, IL_INDEX_CYCLE, 3 },
		{ LINK(3), 3, IL_INDEX_LOST_SLOT, 1 },
		{ FREED, 0, IL_INDEX_LOST_SLOT, 0 },
		{ MARK, 5, IL_INDEX_LOST_SLOT, 4 },
		{ CHAINED, 0, IL_INDEX_BAD_COUNT, IL_NO_INDEX },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct il_index_report report;
		struct subject list;

		memcpy(&list, golden, sizeof(list));
		memcpy((char *)&list + 4 * cases[i].word, &cases[i].value, 4);
		cr_assert_eq(subject_check(&list, &report), cases[i].fault ? -EINVAL : 0, "%zu", i);
		cr_assert_eq(report.fault, cases[i].fault, "%zu: %s", i, report.what);
		cr_assert_eq(report.index, cases[i].index, "%zu: %u", i, report.index);
	}
}

Test(static_list, damaged_bytes_lead_no_call_astray_and_recover_mends_or_refuses_them)
{
	struct subject *list = malloc(sizeof(*list));
	uint64_t seed = test_seed();

	require(list);
	for (int round = 0; round < 3000; round++) {
		uint8_t calls[32];

		memcpy(list, golden, sizeof(*list));
		for (int n = round % 4; n >= 0; n--) {
			const uint32_t word = (uint32_t)test_below(&seed, 10) - 2;

			memcpy((char *)list + 4 * test_below(&seed, LINK(SUBJECT_CAPACITY)), &word,
			       4);
		}
		for (size_t i = 0; i < sizeof(calls); i++)
			calls[i] = (uint8_t)test_random(&seed);

		struct subject mended = *list;

		if (il_static_list_recover(&mended))
			require(subject_check(list, NULL) &&
				!memcmp(&mended, list, sizeof(mended)));
		else
			require(!subject_check(&mended, NULL), "round %d", round);

		const char *broken = subject_run(list, calls, sizeof(calls));

		if (broken)
			cr_assert_fail("round %d: %s", round, broken);
	}
	free(list);
}

Test(static_list, raw_memory_and_a_wrapping_stamp_give_a_working_list)
{
	struct subject *list = malloc(sizeof(*list));
	struct il_static_list_cursor cursor;
	uint32_t value;

	require(list);
	subject_init(list);
	list->head_.stamp = UINT32_MAX - 2;
	for (uint32_t v = 0; v < subject_capacity(list); v++)
		cr_assert_eq(subject_push_back(list, v), 0);
	cr_assert_eq(subject_check(list, NULL), 0);
	cr_assert_eq(subject_cursor_init(list, &cursor, 2, SIZE_MAX), 0);
	cr_assert(subject_cursor_get(list, &cursor, &value) == 0 && value == 2);
	cr_assert_eq(subject_cursor_next(list, &cursor), 0);
	cr_assert(subject_cursor_end(list, &cursor));
	free(list);
}
