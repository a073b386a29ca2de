// SPDX-License-Identifier: MIT
/* The pointer-linked lists and queues. */
#include "perf/scaling/cost.h"

#include <inlay/hlist.h>
#include <inlay/list.h>
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/slist.h>

struct item {
	struct il_list_node link;
	uint32_t key;
};

static struct item *fill(struct il_list *list, uint32_t n)
{
	struct item *const items = cost_array(struct item, n);

	il_list_init(list);
	for_each_index(i, n)
		il_list_add_tail(&items[i].link, list);
	return items;
}

COST(list_move_walk_and_delete, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_list list;
	struct item *const items = fill(&list, n);

	for_each_index(i, n) {
		il_list_move_tail(&items[order[i]].link, &list);
		il_list_swap(&items[i].link, &items[n - 1 - i].link);
	}
	require(il_list_count_nodes(&list) == n);
	for_each_index(i, n)
		il_list_del(&items[order[i]].link);
	require(il_list_empty(&list));
}

COST(list_cut_splice_and_rotate_long_runs, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_list list, front = IL_LIST_INIT;
	struct item *const items = fill(&list, n);

	for_each_index(i, n) {
		il_list_cut_position(&front, &list, &items[order[i]].link);
		il_list_splice_tail(&front, &list);
		il_list_rotate_to_front(&items[i].link, &list);
		il_list_bulk_move_tail(&list, &items[i].link, &items[(i + n / 2) % n].link);
	}
	require(il_list_count_nodes(&list) == n);
}

static int compare(void *priv, const struct il_list_node *a, const struct il_list_node *b)
{
	(void)priv;
	return il_list_entry(a, struct item, link)->key > il_list_entry(b, struct item, link)->key;
}

static void sort(struct il_list *list, uint32_t n)
{
	const struct item *item;
	uint32_t last = 0;

	cost_begin();
	il_list_sort(NULL, list, compare);
	il_list_for_each_entry(item, list, link) {
		require(item->key >= last);
		last = item->key;
		n--;
	}
	require(!n);
}

#define SORT(name, growth, key_of_i)                       \
	COST(name, growth)                                 \
	{                                                  \
		struct il_list list;                       \
		struct item *const items = fill(&list, n); \
                                                           \
		for_each_index(i, n)                       \
			items[i].key = key_of_i;           \
		sort(&list, n);                            \
	}

SORT(sort_scattered, N_LOG_N, 2654435761U * i)
SORT(sort_reversed, N_LOG_N, n - i)
SORT(sort_sawtooth, N_LOG_N, i % 3)
SORT(sort_sorted, LINEAR, i)
SORT(sort_equal, LINEAR, 7)

COST(hlist_hand_over_and_delete_from_one_long_chain, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_hlist_node *const nodes = cost_array(struct il_hlist_node, n);
	struct il_hlist list = IL_HLIST_INIT, other = IL_HLIST_INIT;

	for_each_index(i, n) {
		il_hlist_add(&nodes[i], &other);
		il_hlist_splice(&other, &list);
		il_hlist_splice(&list, &other);
		il_hlist_splice(&other, &list);
	}
	require(il_hlist_count_nodes(&list) == n);
	for_each_index(i, n)
		il_hlist_del(&nodes[order[i]]);
	require(il_hlist_empty(&list));
}

COST(slist_queue_cut_splice_and_reverse, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_slist_node *const nodes = cost_array(struct il_slist_node, n);
	struct il_slist list = IL_SLIST_INIT, front = IL_SLIST_INIT;

	for_each_index(i, n)
		il_slist_add_tail(&nodes[i], &list);
	for_each_index(i, n) {
		il_slist_cut_position(&front, &list, &nodes[order[i]]);
		il_slist_splice_tail(&front, &list);
		il_slist_rotate_left(&list);
	}
	il_slist_reverse(&list);
	require(il_slist_count_nodes(&list) == n);
	for_each_index(i, n)
		require(il_slist_del(il_slist_first(&list), &list));
}

COST(llist_take_all_reverse_and_put_back, LINEAR)
{
	struct il_llist_node *const nodes = cost_array(struct il_llist_node, n);
	struct il_llist list = IL_LLIST_INIT;

	for_each_index(i, n)
		il_llist_add(&nodes[i], &list);
	require(il_llist_reverse_order(il_llist_del_all(&list)) == nodes);
	il_llist_add_batch(nodes, &nodes[n - 1], &list);
	for_each_index(i, n) {
		il_llist_add_batch(il_llist_del_all(&list), &nodes[n - 1], &list);
		require(il_llist_pop(&list) == &nodes[i]);
	}
}

COST(mpsc_pop_and_push_behind_a_backlog, LINEAR)
{
	struct il_mpsc_node *const nodes = cost_array(struct il_mpsc_node, n);
	struct il_mpsc queue = IL_MPSC_INIT;

	for_each_index(i, n) {
		il_mpsc_push(&nodes[i], &queue);
		require(il_mpsc_first(&queue) == nodes);
	}
	for_each_index(i, 2 * n) {
		require(il_mpsc_pop(&queue) == &nodes[i % n]);
		il_mpsc_push(&nodes[i % n], &queue);
	}
}
