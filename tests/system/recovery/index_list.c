// SPDX-License-Identifier: MIT
/* Every call of the index list, on lists that share one array. */
#include <string.h>

#include "step.h"
#include "support/index_list_calls.h"

#define N 8
#define SPARE 7 /* the slot on no list */

enum {
	MAIN,
	OTHER,
	EMPTY,
	STRAYS,
	LISTS
};
enum {
	INIT = CALLS,
	REBUILD
};

struct state {
	struct il_index_list lists[LISTS];
	struct slot slots[N];
};

/* A list is written as the string of its indices. */
static const char *const start[LISTS] = { "30514", "62", "", "" };

/* @moved has the slots that may fall off. */
static const struct step {
	int call, from, to;
	uint32_t i, j;
	const char *moved;
	unsigned int kills;
} * step, steps[] = {
	{ ADD, MAIN, 0, 0, SPARE, "7", 1 },
	{ ADD, EMPTY, 0, 0, SPARE, "7", 2 },
	{ ADD_TAIL, MAIN, 0, 0, SPARE, "7", 1 },
	{ ADD_TAIL, EMPTY, 0, 0, SPARE, "7", 1 },
	{ ADD_BEFORE, MAIN, 0, 3, SPARE, "7", 1 },
	{ ADD_BEFORE, MAIN, 0, 5, SPARE, "7", 1 },
	{ ADD_AFTER, MAIN, 0, 5, SPARE, "7", 1 },
	{ ADD_AFTER, MAIN, 0, 4, SPARE, "7", 1 },
	{ DEL, MAIN, 0, 5, 0, "5", 2 },
	{ DEL, MAIN, 0, 3, 0, "3", 1 },
	{ DEL, MAIN, 0, 4, 0, "4", 1 },
	{ POP, MAIN, 0, 0, 0, "3", 1 },
	{ POP_TAIL, OTHER, 0, 0, 0, "2", 1 },
	{ MOVE, MAIN, MAIN, 5, 0, "5", 2 },
	{ MOVE, MAIN, MAIN, 3, 0, "3", 1 },
	{ MOVE, MAIN, MAIN, 4, 0, "4", 1 },
	{ MOVE, MAIN, OTHER, 0, 0, "0", 1 },
	{ MOVE, MAIN, EMPTY, 4, 0, "4", 1 },
	{ MOVE, MAIN, OTHER, SPARE, 0, "7", 1 },
	{ MOVE_TAIL, MAIN, MAIN, 3, 0, "3", 1 },
	{ MOVE_TAIL, MAIN, MAIN, 4, 0, "4", 1 },
	{ MOVE_TAIL, MAIN, OTHER, 1, 0, "1", 1 },
	{ BULK_MOVE, MAIN, MAIN, 0, 1, "051", 1 },
	{ BULK_MOVE, MAIN, OTHER, 0, 4, "0514", 1 },
	{ BULK_MOVE, OTHER, EMPTY, 6, 2, "62", 1 },
	{ REPLACE, MAIN, 0, 3, SPARE, "37", 1 },
	{ REPLACE, MAIN, 0, 5, SPARE, "57", 1 },
	{ REPLACE, MAIN, 0, 4, SPARE, "47", 1 },
	{ SWAP, MAIN, MAIN, 0, 1, "01", 1 },
	{ SWAP, MAIN, MAIN, 1, 0, "01", 1 },
	{ SWAP, MAIN, MAIN, 3, 0, "30", 1 },
	{ SWAP, MAIN, MAIN, 4, 1, "14", 1 },
	{ SWAP, MAIN, MAIN, 3, 4, "34", 1 },
	{ SWAP, MAIN, MAIN, 5, 5, "", 1 },
	{ SWAP, OTHER, OTHER, 6, 2, "62", 1 },
	{ SWAP, MAIN, OTHER, 5, 6, "56", 2 },
	{ SWAP, MAIN, OTHER, 3, 2, "32", 1 },
	{ ROTATE_LEFT, MAIN, 0, 0, 0, "3", 1 },
	{ ROTATE_TO_FRONT, MAIN, 0, 1, 0, "305", 1 },
	{ CUT_POSITION, MAIN, OTHER, 5, 0, "305", 1 },
	{ CUT_POSITION, MAIN, EMPTY, 4, 0, "30514", 1 },
	{ CUT_BEFORE, MAIN, EMPTY, 5, 0, "30", 1 },
	{ CUT_BEFORE, MAIN, OTHER, IL_NO_INDEX, 0, "30514", 1 },
	{ SPLICE, MAIN, OTHER, 0, 0, "30514", 2 },
	{ SPLICE, MAIN, MAIN, 0, 0, "30514", 1 },
	{ SPLICE, OTHER, EMPTY, 0, 0, "62", 1 },
	{ SPLICE_TAIL, OTHER, MAIN, 0, 0, "62", 1 },
	{ SORT, MAIN, 0, 0, 0, "30514", 1 },
	{ SORT, OTHER, 0, 0, 0, "62", 1 },
	{ INIT, OTHER, 0, 0, 0, "62", 1 },
	{ REBUILD, MAIN, 0, 0, 0, "5", 1 },
};

static char goal[LISTS][N + 1];
static int strays;

static void call(void *state)
{
	struct state *s = state;

	if (step->call == INIT) {
		il_index_list_init(&s->lists[step->from]);
	} else if (step->call == REBUILD) {
		s->slots[0].link.next = 1 + 1; /* as a killed delete of slot 5 leaves it */
		il_index_list_rebuild(&s->lists[step->from], s->slots, link, N);
	} else {
		require(!make_call(step->call, &s->lists[step->from], &s->lists[step->to], s->slots,
				   N, step->i, step->j));
	}
}

static void recover(void *state)
{
	struct state *s = state;
	struct il_index_list *const lists[] = { &s->lists[MAIN], &s->lists[OTHER],
						&s->lists[EMPTY] };

	il_index_list_recover(lists, 3, s->slots, link, N, &s->lists[strays]);
}

static void spell(const struct state *s, int list, char *text)
{
	uint32_t i;

	il_index_list_for_each(i, &s->lists[list], s->slots, link, N)
		*text++ = (char)('0' + i);
	*text = 0;
}

static bool same_but_for(const char *a, const char *b, const char *ignored)
{
	for (;; a++, b++) {
		a += strspn(a, ignored);
		b += strspn(b, ignored);
		if (*a != *b || !*a)
			return *a == *b;
	}
}

static int list_of(const char *const lists[LISTS], uint32_t index)
{
	for (int list = 0; list < LISTS; list++)
		if (strchr(lists[list], '0' + (int)index))
			return list;
	return -1;
}

static const char *judge_slot(const struct state *s, const char *const now[LISTS], uint32_t index)
{
	const char *const goals[LISTS] = { goal[MAIN], goal[OTHER], goal[EMPTY], goal[STRAYS] };
	const int list = list_of(now, index);

	if (il_index_list_linked(s->slots, link, N, index) != (list >= 0))
		return "a slot is linked but on no list";
	if (list != list_of(start, index) && list != list_of(goals, index) && list != strays)
		return "a slot is lost, or on a list that the call had nothing to do with";
	return NULL;
}

static const char *judge(void *state)
{
	const struct state *s = state;
	char text[LISTS][N + 1];
	const char *const now[LISTS] = { text[MAIN], text[OTHER], text[EMPTY], text[STRAYS] };
	const char *broken = NULL;
	size_t listed = 0;

	for (int list = 0; list < LISTS; list++) {
		if (il_index_list_check(&s->lists[list], s->slots, link, N, NULL))
			return "a list is not sound";
		spell(s, list, text[list]);
		listed += strlen(text[list]);
		if (!same_but_for(now[list], start[list], step->moved))
			return "slots that the call did not move have changed their list or order";
	}
	for (uint32_t i = 0; i < N && !broken; i++) {
		broken = judge_slot(s, now, i);
		listed -= list_of(now, i) >= 0;
	}
	if (broken || listed)
		return broken ? broken : "a slot is on two lists";
	if (step->call == SORT)
		return strlen(now[STRAYS]) > 1 ? "a sort dropped more than one slot" : NULL;
	if (step->call == SWAP || step->call == REPLACE || strays != STRAYS)
		return NULL;
	if (*now[STRAYS] && strcmp(now[STRAYS], step->moved) != 0)
		return "a run was split or reordered";
	for (int list = 0; list < STRAYS; list++)
		if (!same_but_for(now[list], start[list], now[STRAYS]) &&
		    strcmp(now[list], goal[list]) != 0)
			return "a slot is neither where it was nor where it was going";
	return NULL;
}

/* The older repair, which a program may still run first. */
static void rebuild_and_recover(void *state)
{
	struct state *s = state;

	il_index_list_rebuild(&s->lists[MAIN], s->slots, link, N);
	recover(state);
}

void prove_index_list(void)
{
	static const struct proof proof = { sizeof(struct state), call, recover, judge };
	static const struct proof rebuilt = { sizeof(struct state), call, rebuild_and_recover,
					      judge };
	struct state before = { 0 }, after;
	unsigned int untried = (1U << CALLS) - 1;

	for (int list = 0; list < LISTS; list++)
		for (const char *at = start[list]; *at; at++)
			require(!il_index_list_add_tail(&before.lists[list], before.slots, link, N,
							(uint32_t)(*at - '0')));
	for (uint32_t i = 0; i < N; i++)
		before.slots[i].key = i;

	for (size_t k = 0; k < sizeof(steps) / sizeof(*steps); k++) {
		step = &steps[k];
		untried &= ~(1U << step->call);
		after = before;
		call(&after);
		for (int list = 0; list < LISTS; list++)
			spell(&after, list, goal[list]);
		strays = STRAYS;
		prove(&proof, &before, step->kills, "step %zu", k);
		if (step->call <= MOVE_TAIL)
			prove(&rebuilt, &before, 1, "step %zu and a rebuild", k);
		strays = step->from;
		if (step->call == MOVE || step->call == SPLICE_TAIL)
			prove(&proof, &before, step->kills, "step %zu, strays to their own list",
			      k);
	}
	require(!untried, "calls %#x have no step", untried);
}
