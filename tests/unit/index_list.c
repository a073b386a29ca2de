// SPDX-License-Identifier: MIT
#include <inlay/index_list.h>

#include <string.h>

#include "support/index_list_calls.h"
#include "support/support.h"

SUITE(index_list);

#define N 10

/* A list is modelled as the string of its indices. */
static void fill(struct il_index_list *list, struct slot *slots, const char *order)
{
	for (; *order; order++)
		require(!il_index_list_add_tail(list, slots, link, N, (uint32_t)(*order - '0')));
}

static void check_reads_as(const struct il_index_list *list, const struct slot *slots,
			   const char *order)
{
	uint32_t i;

	require(!il_index_list_check(list, slots, link, N, NULL));
	require(il_index_list_count_nodes(list, slots, link, N) == strlen(order));
	il_index_list_for_each(i, list, slots, link, N)
		require(*order++ == '0' + (int)i);
	require(!*order);
}

/* Moves @count characters from @from to position @at of @to, or to its end if @at is negative. */
static void shift(char *to, int at, char *from, size_t count)
{
	char run[N];

	memcpy(run, from, count);
	memmove(from, from + count, strlen(from + count) + 1);
	to += at < 0 ? (int)strlen(to) : at;
	memmove(to + count, to, strlen(to) + 1);
	memcpy(to, run, count);
}

/* Does @call to the model. @list[@p] is its slot i; returns its slot j, or -1 to skip the call. */
static int model_call(enum call call, char *list, char *to, char *spare, int p, uint64_t *rng)
{
	const int n = (int)strlen(list);
	char *other = call == SWAP ? to : call == BULK_MOVE ? list + p : spare;
	const bool needs_j = call <= ADD_AFTER || (call >= BULK_MOVE && call <= SWAP);

	if ((needs_j && !*other) || (!n && call > ADD_TAIL && call < SPLICE))
		return -1;
	other += needs_j ? test_below(rng, strlen(other)) : 0;

	const char j = needs_j ? *other : '0';

	if (call <= ADD_AFTER) {
		shift(list, (int[]){ 0, -1, p, p + 1 }[call], other, 1);
	} else if (call <= POP_TAIL) {
		shift(spare, 0, list + (int[]){ p, 0, n - 1 }[call - DEL], 1);
	} else if (call <= MOVE_TAIL) {
		shift(to, call == MOVE ? 0 : -1, list + p, 1);
	} else if (call == BULK_MOVE) {
		shift(to, -1, list + p, other - list - p + 1);
	} else if (call <= SWAP) {
		*other = list[p];
		list[p] = j;
	} else if (call <= ROTATE_TO_FRONT) {
		shift(list, -1, list, call == ROTATE_LEFT ? 1 : p);
	} else if (call <= CUT_BEFORE) {
		shift(to, -1, list, p + (call == CUT_POSITION));
	} else if (call <= SPLICE_TAIL) {
		shift(to, call == SPLICE ? 0 : -1, list, n);
	} else {
		for (int key = 0; key < 3; key++)
			for (int k = 0, at = 0; k < n; k++)
				if ((list[at] - '0') % 3 == key)
					shift(list, -1, list + at, 1);
				else
					at++;
	}
	return j - '0';
}

Test(index_list, lists_in_one_array_follow_a_model)
{
	struct il_index_list lists[3] = { IL_INDEX_LIST_INIT };
	char model[3][N + 1] = { "" }, spare[N + 1] = "0123456789";
	struct slot slots[N] = { { 0 } };
	uint64_t rng = test_seed();

	for (uint32_t i = 0; i < N; i++)
		slots[i].key = i % 3;
	for (int step = 0; step < 20000; step++) {
		const enum call call = test_below(&rng, CALLS);
		const int a = test_below(&rng, 3), b = test_below(&rng, 3);
		const int p = *model[a] ? test_below(&rng, strlen(model[a])) : 0;
		const uint32_t i = model[a][p] - '0';
		const int j = model_call(call, model[a], model[b], spare, p, &rng);

		if (j < 0)
			continue;
		require(!make_call(call, &lists[a], &lists[b], slots, N, i, j));
		for (int k = 0; k < 3; k++)
			check_reads_as(&lists[k], slots, model[k]);
		for (const char *c = spare; *c; c++)
			require(!slots[*c - '0'].link.next && !slots[*c - '0'].link.prev);
	}
}

Test(index_list, bytes_are_pinned_and_survive_copy_and_realloc)
{
	static const uint32_t head[] = { 3, 4 }, nodes[] = { 0, 4, 3, 0, 0, 0, 0, 1, 3, 0, 4, 1 };
	struct il_index_list list = IL_INDEX_LIST_INIT, copy;
	struct slot *slots = calloc(N, sizeof(*slots)), other[N] = { { 0 } };

	fill(&list, slots, "203");
	require(sizeof(list) == 8 && sizeof(slots->link) == 8 &&
		_Alignof(struct il_index_list) == 4);
	require(!memcmp(&list, head, sizeof(head)) && !memcmp(slots, nodes, sizeof(nodes)));
	memcpy(&copy, head, sizeof(head));
	memcpy(other, nodes, sizeof(nodes));
	check_reads_as(&copy, other, "203");

	slots = realloc(slots, 10000 * sizeof(*slots));
	il_index_list_node_init(&slots[9999].link);
	require(!il_index_list_add_after(&list, slots, link, 10000, 9999, 0));
	require(il_index_list_prev(slots, link, 10000, 3) == 9999);
	require(!il_index_list_del(&list, slots, link, 10000, 9999));
	check_reads_as(&list, slots, "203");
	free(slots);
}

Test(index_list, bad_indices_and_wrong_lists_are_refused_and_change_nothing)
{
	static const struct {
		enum call call;
		uint32_t i, j;
		int err;
	} cases[] = {
		{ ADD, 0, N, -EINVAL },
		{ ADD, 0, IL_NO_INDEX, -EINVAL },
		{ ADD_TAIL, 0, 4, -EEXIST },
		{ ADD_AFTER, 8, 9, -ENOENT },
		{ DEL, N, 0, -EINVAL },
		{ DEL, 3, 0, -ENOENT },
		{ DEL, 6, 0, -ENOENT },
		{ DEL, 9, 0, 0 },
		{ MOVE, 3, 0, -ENOENT },
		{ REPLACE, 0, 1, -EEXIST },
		{ SWAP, 0, 2, -ENOENT },
		{ BULK_MOVE, 2, 0, -ENOENT },
		{ BULK_MOVE, 0, N, -EINVAL },
		{ BULK_MOVE, 8, 2, -ENOENT },
		{ CUT_POSITION, 8, 0, -ENOENT },
		{ CUT_POSITION, 3, 0, -ENOENT },
		{ SWAP, 8, 3, -ENOENT },
		{ CUT_POSITION, 4, 0, -ENOENT },
		{ CUT_BEFORE, 5, 0, -ENOENT },
		{ ROTATE_TO_FRONT, 5, 0, -ENOENT },
		{ ROTATE_TO_FRONT, IL_NO_INDEX, 0, -EINVAL },
	};
	struct il_index_list a = IL_INDEX_LIST_INIT, b = IL_INDEX_LIST_INIT, copy;
	struct slot slots[N] = { { 0 } };

	fill(&a, slots, "012");
	fill(&b, slots, "3456");
	for (size_t k = 0; k < sizeof(cases) / sizeof(*cases); k++) {
		cr_assert_eq(make_call(cases[k].call, &a, &b, slots, N, cases[k].i, cases[k].j),
			     cases[k].err, "case %zu", k);
		check_reads_as(&a, slots, "012");
		check_reads_as(&b, slots, "3456");
	}
	copy = a;
	require(il_index_list_splice(&copy, &a, slots, link, N) == -EINVAL);
	require(!il_index_list_del(&a, slots, link, N, 4));
	check_reads_as(&a, slots, "012");
	check_reads_as(&b, slots, "356");

	/* A head that points outside the array is refused on either side of a call. */
	copy.last = N + 1;
	require(il_index_list_splice(&copy, &b, slots, link, N) == -EINVAL);
	require(il_index_list_splice(&b, &copy, slots, link, N) == -EINVAL);
	require(il_index_list_sort(&copy, slots, link, N, by_key, slots) == -EINVAL);
	check_reads_as(&a, slots, "012");
	check_reads_as(&b, slots, "356");

	/* So is one whose two ends are each a list of their own. */
	struct slot pair[2] = { { .link = { 1, 1 } }, { .link = { 2, 2 } } };
	struct il_index_list split = { 1, 2 }, none = { 0, 0 };

	require(il_index_list_splice(&split, &none, pair, link, 2) == -EINVAL);
	require(il_index_list_rotate_left(&split, pair, link, 2) == -EINVAL);

	il_index_list_init(&copy);
	require(il_index_list_empty(&copy) && !il_index_list_is_singular(&copy));
	require(!il_index_list_move(&copy, &a, slots, link, N, 4));
	require(il_index_list_is_singular(&copy) && !il_index_list_is_singular(&a));
	require(!il_index_list_cut_before(&copy, &b, slots, link, N, IL_NO_INDEX));
	check_reads_as(&copy, slots, "4356");
	check_reads_as(&b, slots, "");
}

Test(index_list, check_names_the_fault_and_rebuild_keeps_both_ends)
{
	static const struct {
		struct il_index_list head;
		uint32_t next_of_1;
		enum il_index_fault fault;
		uint32_t index;
		const char *kept;
	} cases[] = {
		{ { 1, 0 }, 3, IL_INDEX_BAD_HEAD, IL_NO_INDEX, "0123" },
		{ { 1, 3 }, 3, IL_INDEX_BAD_HEAD, IL_NO_INDEX, "0123" },
		{ { N + 1, 4 }, 3, IL_INDEX_BAD_RANGE, IL_NO_INDEX, "0123" },
		{ { 2, 4 }, 3, IL_INDEX_BAD_LINK, IL_NO_INDEX, "0123" },
		{ { 1, 4 }, N + 1, IL_INDEX_BAD_RANGE, 1, "0123" },
		{ { 1, 4 }, 8, IL_INDEX_BAD_LINK, 1, "0123" },
		{ { 1, 4 }, 1, IL_INDEX_CYCLE, 1, "0123" },
		{ { 1, 0 }, 0, IL_INDEX_BAD_HEAD, IL_NO_INDEX, "01" },
	};

	for (size_t k = 0; k < sizeof(cases) / sizeof(*cases); k++) {
		struct il_index_list list = IL_INDEX_LIST_INIT;
		struct slot slots[N] = { { 0 } };
		struct il_index_report report;

		fill(&list, slots, "0123");
		list = cases[k].head;
		slots[1].link.next = cases[k].next_of_1;
		require(il_index_list_check(&list, slots, link, N, &report) == -EINVAL);
		cr_assert(report.fault == cases[k].fault && report.index == cases[k].index,
			  "case %zu", k);
		require(il_index_list_del(&list, slots, link, N, 1) == -EINVAL);
		require(il_index_list_rebuild(&list, slots, link, N) == strlen(cases[k].kept));
		check_reads_as(&list, slots, cases[k].kept);
	}
}

Test(index_list, recover_puts_every_linked_slot_on_one_sound_list_whatever_the_bytes)
{
	uint64_t seed = test_seed();

	for (int round = 0; round < 2000; round++) {
		struct il_index_list heads[3] = { { 0 } };
		struct il_index_list *const lists[] = { &heads[0], &heads[1], &heads[0] };
		struct slot slots[N] = { { 0 } };
		int unplaced[N];
		uint32_t i;

		fill(&heads[0], slots, "3051");
		fill(&heads[1], slots, "8624");
		for (int n = round % 8; n; n--) {
			struct il_index_list_node *node = &slots[test_below(&seed, N)].link;
			uint32_t *const words[] = { &node->next, &node->prev, &heads[n % 3].first,
						    &heads[n % 3].last };

			*words[test_below(&seed, 4)] = (uint32_t)test_below(&seed, N + 3) - 1;
		}
		for (i = 0; i < N; i++)
			unplaced[i] = il_index_list_linked(slots, link, N, i);

		const uint32_t found = il_index_list_recover(lists, 3, slots, link, N, &heads[2]);

		for (int list = 0; list < 3; list++) {
			require(!il_index_list_check(&heads[list], slots, link, N, NULL));
			il_index_list_for_each(i, &heads[list], slots, link, N)
				unplaced[i]--;
		}
		for (i = 0; i < N; i++)
			require(!unplaced[i], "round %d, slot %u", round, i);
		require(!il_index_list_recover(lists, 2, slots, link, N, &heads[2]));
		if (round % 8)
			continue;
		require(!found);
		check_reads_as(&heads[0], slots, "3051");
		/* A list that is left out is taken for strays. */
		require(il_index_list_recover(lists, 1, slots, link, N, &heads[0]) == 4);
		check_reads_as(&heads[0], slots, "30518624");
	}
}

/* Runs the four loops with one suffix, each from slot 1. */
#define CHECK_LOOPS(suffix, order)                                                              \
	do {                                                                                    \
		const char *want = order order order order;                                     \
		i = 1;                                                                          \
		il_index_list_for_each                                                          \
			##suffix(i, &list, slots, link, N) require(*want++ - '0' == (int)i);    \
		require(i == IL_NO_INDEX);                                                      \
		i = 1;                                                                          \
		il_index_list_for_each_safe                                                     \
			##suffix(i, j, &list, slots, link, N) require(*want++ - '0' == (int)i); \
		pos = &slots[1];                                                                \
		il_index_list_for_each_entry                                                    \
			##suffix(pos, &list, slots, link, N)                                    \
				require(*want++ - '0' == pos - slots);                          \
		require(!pos);                                                                  \
		pos = &slots[1];                                                                \
		il_index_list_for_each_entry_safe                                               \
			##suffix(pos, next, &list, slots, link, N)                              \
				require(*want++ - '0' == pos - slots);                          \
		require(!*want && !pos && i == IL_NO_INDEX);                                    \
	} while (0)

Test(index_list, loops_and_neighbours_go_in_order_and_always_end)
{
	struct il_index_list list = IL_INDEX_LIST_INIT;
	struct slot slots[N] = { { 0 } }, *pos, *next;
	uint32_t i, j;

	fill(&list, slots, "40132");
	CHECK_LOOPS(, "40132");
	CHECK_LOOPS(_reverse, "23104");
	CHECK_LOOPS(_continue, "32");
	CHECK_LOOPS(_continue_reverse, "04");
	CHECK_LOOPS(_from, "132");
	CHECK_LOOPS(_from_reverse, "104");
	require(il_index_list_first(&list, slots, link, N) == 4 &&
		il_index_list_is_first(&list, 4));
	require(il_index_list_last_entry(&list, slots, link, N) == &slots[2]);
	require(il_index_list_next(slots, link, N, 2) == IL_NO_INDEX);
	require(il_index_list_next_circular(&list, slots, link, N, 2) == 4);
	require(il_index_list_prev_entry_circular(&list, slots, link, N, &slots[4]) == &slots[2]);

	il_index_list_for_each_entry_safe(pos, next, &list, slots, link, N) {
		if (pos == &slots[0]) {
			require(!il_index_list_del(&list, slots, link, N, 1));
			il_index_list_safe_reset_next(pos, next, slots, link, N);
		}
		require(!il_index_list_del(&list, slots, link, N, (uint32_t)(pos - slots)));
	}
	require(il_index_list_empty(&list));

	fill(&list, slots, "012");
	slots[0].link.prev = 3;
	slots[2].link.next = 1;
	i = j = 0;
	il_index_list_for_each_from(i, &list, slots, link, N)
		require(++j <= N);
}
