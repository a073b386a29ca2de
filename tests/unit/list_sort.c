// SPDX-License-Identifier: MIT
#include <inlay/list.h>

#include <limits.h>

#include "support/support.h"

SUITE(list_sort);

#define MOST 4100

struct item {
	uint64_t key;
	struct il_list_node link;
};

/* Items join the list in the order of their addresses. */
static struct item items[MOST];

struct judge {
	int after, otherwise;
	size_t calls;
};

enum shape {
	RANDOM,
	FEW_KEYS,
	EQUAL,
	ASCENDING,
	DESCENDING,
	SAWTOOTH,
	NEARLY_SORTED,
	SHAPES
};

static uint64_t key_for(enum shape shape, size_t i, uint64_t *state)
{
	switch (shape) {
	case RANDOM:
		return test_random(state);
	case FEW_KEYS:
		return test_below(state, 4);
	case ASCENDING:
		return i;
	case DESCENDING:
		return (MOST - i) / 2;
	case SAWTOOTH:
		return i % 37;
	case NEARLY_SORTED:
		return test_below(state, 50) ? i : test_below(state, MOST);
	default:
		return 0;
	}
}

static void fill(struct il_list *list, size_t count, enum shape shape, uint64_t *state)
{
	il_list_init(list);
	for (size_t i = 0; i < count; i++) {
		items[i] = (struct item){ .key = key_for(shape, i, state) };
		il_list_add_tail(&items[i].link, list);
	}
}

static int by_key(void *priv, const struct il_list_node *a, const struct il_list_node *b)
{
	const struct item *x = il_container_of(a, struct item, link);
	const struct item *y = il_container_of(b, struct item, link);
	struct judge *judge = priv;

	require(items <= x && x < y && y < items + MOST);
	judge->calls++;
	return x->key > y->key ? judge->after : judge->otherwise;
}

static void check_ring(const struct il_list *list, size_t count)
{
	const struct il_list_node *node = &list->head_;

	if (!count) {
		require(!node->next && !node->prev);
		return;
	}
	for (size_t i = 0; i <= count; i++) {
		require(node->next->prev == node);
		node = node->next;
		require((node == &list->head_) == (i == count));
	}
}

/* Returns the number of comparisons. */
static size_t sort_and_check(size_t count, enum shape shape, struct judge judge, uint64_t *state)
{
	const struct item *item, *last = NULL;
	struct il_list list;

	fill(&list, count, shape, state);
	il_list_sort(&judge, &list, by_key);
	check_ring(&list, count);
	il_list_for_each_entry(item, &list, link) {
		require(!last || last->key < item->key || (last->key == item->key && last < item));
		last = item;
	}
	return judge.calls;
}

Test(list_sort, is_stable_at_every_length_whatever_the_comparator_returns)
{
	static const struct judge judges[] = { { 1, 0, 0 },
					       { 256, -1, 0 },
					       { INT_MAX, INT_MIN, 0 } };
	uint64_t state = test_seed();

	for (enum shape shape = RANDOM; shape < SHAPES; shape++)
		for (size_t count = 0; count <= 140; count++)
			sort_and_check(count, shape, judges[count % 3], &state);
}

Test(list_sort, comparisons_are_n_log_n_and_linear_on_sorted_input)
{
	const struct judge judge = { 1, 0, 0 };
	uint64_t state = test_seed();

	for (enum shape shape = RANDOM; shape < SHAPES; shape++) {
		const size_t each = shape == ASCENDING || shape == EQUAL ? 3 : 13;

		for (size_t count = 4095; count <= 4098; count++)
			cr_assert_leq(sort_and_check(count, shape, judge, &state), each * count);
	}
	cr_assert_eq(sort_and_check(1, RANDOM, judge, &state), 0);
}

static int by_chance(void *priv, const struct il_list_node *a, const struct il_list_node *b)
{
	require(a < b);
	return (int)test_below(priv, 2);
}

Test(list_sort, a_comparator_that_contradicts_itself_loses_no_node)
{
	uint64_t state = test_seed();
	struct il_list list;

	for (size_t count = 0; count < MOST; count += 1 + count / 4) {
		fill(&list, count, EQUAL, &state);
		il_list_sort(&state, &list, by_chance);
		check_ring(&list, count);
	}
}

Test(list_sort, the_core_leaves_a_head_that_is_linked_to_itself_alone)
{
	struct il_list_alias_ head = { &head, &head };

	il_list_sort_chain_(NULL, &head, by_key);
	cr_assert(head.next == &head && head.prev == &head);
}

#ifdef IL_DEBUG
Test(list_sort, a_copied_head_is_reported_and_nothing_moves)
{
	struct judge judge = { 1, 0, 0 };
	uint64_t state = test_seed();
	struct il_list list, copy;

	fill(&list, 5, DESCENDING, &state);
	copy = list;
	test_catch_bugs();
	il_list_sort(&judge, &copy, by_key);
	cr_assert_eq(test_bug_count(), 1);
	cr_assert_eq(judge.calls, 0);
	check_ring(&list, 5);
}
#endif
