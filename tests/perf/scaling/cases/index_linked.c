// SPDX-License-Identifier: MIT
/* The free lists, the index list and ring, and the static list. */
#include "perf/scaling/cost.h"

#include <inlay/atomic_freelist.h>
#include <inlay/freelist.h>
#include <inlay/index_list.h>
#include <inlay/index_ring.h>
#include <inlay/static_list.h>

struct slot {
	struct il_freelist_node free;
	struct il_atomic_freelist_node shared;
	struct il_index_list_node link;
};

static bool keep_odd(void *priv, uint32_t index)
{
	(void)priv;
	return index % 2;
}

COST(freelist_grow_by_one_rebuild_walk_and_free, LINEAR)
{
	struct slot *const slots = cost_array(struct slot, n);
	struct il_freelist fl = IL_FREELIST_INIT;
	uint32_t index;

	for_each_index(i, n)
		require(!il_freelist_grow(&fl, i + 1) && il_freelist_alloc(&fl, slots, free) == i);
	require(il_freelist_rebuild(&fl, slots, free, n, keep_odd, NULL) == n / 2);
	il_freelist_for_each(index, &fl, slots, free)
		require(!il_freelist_free(&fl, slots, free, index));
	for_each_index(i, n)
		require(il_freelist_free(&fl, slots, free, i) == -EINVAL);
	require(!il_freelist_count(&fl) && !il_freelist_check(&fl, slots, free, n, NULL));
}

COST(freelist_name_a_lost_slot, N_LOG_N)
{
	struct slot *const slots = cost_array(struct slot, n);
	struct il_freelist fl = IL_FREELIST_INIT_CAPACITY(n), before;
	struct il_index_report report;

	for_each_index(i, n)
		require(il_freelist_alloc(&fl, slots, free) == i);
	for_each_index(i, n) {
		before = fl;
		require(!il_freelist_free(&fl, slots, free, i));
	}
	require(il_freelist_check(&before, slots, free, n, &report) && report.index == n - 1);
}

COST(atomic_freelist_alloc_rebuild_walk_and_free, LINEAR)
{
	struct slot *const slots = cost_array(struct slot, n);
	struct il_atomic_freelist fl = IL_ATOMIC_FREELIST_INIT_CAPACITY(n);

	for_each_index(i, n)
		require(il_atomic_freelist_alloc(&fl, slots, shared, n) == i);
	for_each_index(i, n)
		require(il_atomic_freelist_alloc(&fl, slots, shared, n) == IL_NO_INDEX);
	require(il_atomic_freelist_rebuild(&fl, slots, shared, n, keep_odd, NULL) == n / 2);
	for (uint32_t i = 0;
	     (i = il_atomic_freelist_next_used(&fl, slots, shared, n, i)) != IL_NO_INDEX;)
		require(!il_atomic_freelist_free(&fl, slots, shared, n, i));
	require(!il_atomic_freelist_count(&fl, slots, shared, n));
	require(!il_atomic_freelist_check(&fl, slots, shared, n, NULL));
}

static struct slot *link_at_random(struct il_index_list *list, uint32_t n)
{
	const uint32_t *const order = cost_shuffled(n);
	struct slot *const slots = cost_array(struct slot, n);

	il_index_list_init(list);
	for_each_index(i, n)
		require(!il_index_list_add_tail(list, slots, link, n, order[i]));
	return slots;
}

COST(index_list_move_splice_rebuild_and_delete, LINEAR)
{
	struct il_index_list list, other = IL_INDEX_LIST_INIT;
	struct slot *const slots = link_at_random(&list, n);

	for_each_index(i, n) {
		require(!il_index_list_move_tail(&other, &list, slots, link, n, i));
		require(!il_index_list_splice(&list, &other, slots, link, n));
		require(!il_index_list_splice_tail(&other, &list, slots, link, n));
	}
	require(il_index_list_rebuild(&list, slots, link, n) == n);
	require(!il_index_list_check(&list, slots, link, n, NULL));
	for_each_index(i, n)
		require(!il_index_list_del(&list, slots, link, n, i));
}

/* Half of the slots have a list each, and the rest are one run that has fallen off its list. */
COST(index_list_recover_many_lists_and_a_long_run, LINEAR)
{
	struct il_index_list *const heads = cost_array(struct il_index_list, n / 2), strays;
	struct il_index_list **const lists = cost_array(struct il_index_list *, n / 2);
	struct slot *const slots = link_at_random(&strays, n);

	for_each_index(i, n / 2) {
		lists[i] = &heads[i];
		require(!il_index_list_move(lists[i], &strays, slots, link, n, i));
	}
	il_index_list_init(&strays);
	require(il_index_list_recover(lists, n / 2, slots, link, n, &strays) == n - n / 2);
}

/* Each of these costs the slots that it moves, and not the list's or the array's length. */
COST(index_list_cut_rotate_and_move_short_runs, LINEAR)
{
	struct il_index_list list, front = IL_INDEX_LIST_INIT;
	struct slot *const slots = link_at_random(&list, n);

	for_each_index(i, n) {
		const uint32_t first = il_index_list_first(&list, slots, link, n);
		const uint32_t second = il_index_list_next(slots, link, n, first);

		require(!il_index_list_rotate_to_front(&list, slots, link, n, second));
		require(!il_index_list_cut_position(&front, &list, slots, link, n, second));
		require(il_index_list_count_nodes(&front, slots, link, n) == 1);
		require(!il_index_list_bulk_move_tail(&list, &front, slots, link, n, second,
						      second));
	}
}

static int compare_indices(void *priv, uint32_t a, uint32_t b)
{
	(void)priv;
	return (a > b) - (a < b);
}

COST(index_list_sort, N_LOG_N)
{
	struct il_index_list list;
	struct slot *const slots = link_at_random(&list, n);

	require(!il_index_list_sort(&list, slots, link, n, compare_indices, NULL));
	for_each_index(i, n)
		require(il_index_list_pop(&list, slots, link, n) == i);
}

COST(ring_go_round_while_full_and_rebuild, LINEAR)
{
	uint32_t *const entries = cost_array(uint32_t, n), index;
	struct il_index_ring ring = IL_INDEX_RING_INIT;

	for_each_index(i, n)
		require(!il_index_ring_push(&ring, entries, n, i));
	for_each_index(i, n + n / 2) {
		require(il_index_ring_push(&ring, entries, n, 0));
		require(!il_index_ring_pop(&ring, entries, n, n, &index) && index == i % n);
		require(!il_index_ring_push(&ring, entries, n, index));
	}
	require(!il_index_ring_check(&ring, entries, n, n, NULL));
	require(il_index_ring_rebuild(&ring, entries, n, n, keep_odd, NULL) == n / 2);
}

IL_STATIC_LIST_DEFINE(numbers, uint32_t, 3 * COST_MOST);

static struct numbers *count_up(uint32_t n)
{
	struct numbers *const list = cost_array(struct numbers, 1);

	for_each_index(i, n)
		require(!numbers_insert(list, i, i));
	return list;
}

COST(static_list_queue_recover_check_and_clear, LINEAR)
{
	struct numbers *const list = count_up(n);
	uint32_t value;

	for_each_index(i, n)
		require(!numbers_pop_front(list, &value) && !numbers_push_back(list, value));
	require(!il_static_list_recover(list) && !numbers_check(list, NULL));
	for_each_index(i, n) {
		numbers_clear(list);
		require(!numbers_push_front(list, i) && numbers_length(list) == 1);
	}
}

COST(static_list_insert_and_remove_at_a_cursor, LINEAR)
{
	struct numbers *const list = count_up(n);
	struct il_static_list_cursor cursor;
	uint32_t value;

	require(!numbers_cursor_init(list, &cursor, 0, 1));
	for_each_index(i, n) {
		require(!numbers_cursor_insert(list, &cursor, n) && !numbers_push_front(list, n));
		require(!numbers_cursor_remove(list, &cursor, &value) && value == i);
	}
	require(numbers_cursor_end(list, &cursor));
}
