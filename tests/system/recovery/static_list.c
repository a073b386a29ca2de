// SPDX-License-Identifier: MIT
/* Every call of the static list, with values too wide for one store. */
#include <inlay/static_list.h>
#include <string.h>

#include "step.h"

#define CAPACITY 4
#define WORDS 5

/* Every word holds the same letter. */
struct wide {
	uint64_t words[WORDS];
};

IL_STATIC_LIST_DEFINE(letters, struct wide, CAPACITY);

/* clang-format off */
enum call {
	PUSH_FRONT, PUSH_BACK, INSERT, CURSOR_INSERT, POP_FRONT, POP_BACK, REMOVE, CURSOR_REMOVE, SET,
	CLEAR, INIT
};
/* clang-format on */

/* In @before, a '-' is an element that has been removed again. */
static const struct step {
	enum call call;
	size_t position;
	const char *before, *after;
	unsigned int kills;
} * step, steps[] = {
	{ PUSH_FRONT, 0, "", "x", ANY_NUMBER },
	{ PUSH_FRONT, 0, "a-b", "xab", 1 },
	{ PUSH_BACK, 0, "", "x", 1 },
	{ PUSH_BACK, 0, "abc", "abcx", 1 },
	{ PUSH_BACK, 0, "-a-", "ax", 2 },
	{ INSERT, 1, "ab", "axb", 1 },
	{ INSERT, 2, "a-b", "abx", 1 },
	{ CURSOR_INSERT, 1, "-ab", "axb", 1 },
	{ CURSOR_INSERT, 2, "ab", "abx", 1 },
	{ POP_FRONT, 0, "a", "", ANY_NUMBER },
	{ POP_FRONT, 0, "ab-c", "bc", 1 },
	{ POP_BACK, 0, "abcd", "abc", 1 },
	{ REMOVE, 1, "abc", "ac", 2 },
	{ CURSOR_REMOVE, 1, "a-bc", "ac", 1 },
	{ SET, 1, "abc", "axc", 1 },
	{ CLEAR, 0, "a-b", "", 2 },
	{ INIT, 0, "a-b", "", 1 },
};

static struct il_static_list_cursor cursor;

static struct wide widen(char letter)
{
	struct wide value;

	for (int i = 0; i < WORDS; i++)
		value.words[i] = (uint64_t)letter;
	return value;
}

static int try_call(struct letters *list, struct wide value)
{
	switch (step->call) {
	case PUSH_FRONT:
		return letters_push_front(list, value);
	case PUSH_BACK:
		return letters_push_back(list, value);
	case INSERT:
		return letters_insert(list, step->position, value);
	case CURSOR_INSERT:
		return letters_cursor_insert(list, &cursor, value);
	case POP_FRONT:
		return letters_pop_front(list, &value);
	case POP_BACK:
		return letters_pop_back(list, &value);
	case REMOVE:
		return letters_remove(list, step->position, &value);
	case CURSOR_REMOVE:
		return letters_cursor_remove(list, &cursor, &value);
	case SET:
		return letters_set(list, step->position, value);
	case CLEAR:
		letters_clear(list);
		return 0;
	default:
		letters_init(list);
		return 0;
	}
}

static void call(void *list)
{
	require(!try_call(list, widen('x')));
}

static void recover(void *list)
{
	require(!il_static_list_recover((struct letters *)list));
}

static char start[CAPACITY + 1];

static const char *judge(void *state)
{
	struct letters *list = state;
	char now[CAPACITY + 1] = "";
	const struct wide *value;
	size_t length = 0;

	if (letters_check(list, NULL))
		return "the list is not sound";
	il_static_list_for_each(value, list) {
		const struct wide whole = widen((char)value->words[0]);

		if (memcmp(value, &whole, sizeof(whole)) != 0 &&
		    (step->call != SET || length != step->position))
			return "a value is torn";
		now[length++] = (char)value->words[0];
	}
	if (strcmp(now, start) != 0 && strcmp(now, step->after) != 0)
		return "the call is neither done nor undone";
	while (!letters_push_back(list, widen('y')))
		length++;
	return length == CAPACITY ? NULL : "a node is lost";
}

void prove_static_list(void)
{
	static const struct proof proof = { sizeof(struct letters), call, recover, judge };
	struct letters before;

	for (size_t k = 0; k < sizeof(steps) / sizeof(*steps); k++) {
		size_t length = 0;

		step = &steps[k];
		/* Nodes that were never used may hold anything. */
		memset(&before, 0xee, sizeof(before));
		letters_init(&before);
		for (const char *at = step->before; *at; at++)
			require(!letters_push_back(&before, widen(*at)));
		for (const char *at = step->before; *at; at++) {
			if (*at == '-')
				require(!letters_remove(&before, length, NULL));
			else
				start[length++] = *at;
		}
		start[length] = 0;
		require(!letters_cursor_init(&before, &cursor, step->position, 1));
		prove(&proof, &before, step->kills, "step %zu", k);
	}
}
