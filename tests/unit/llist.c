// SPDX-License-Identifier: MIT
#include <inlay/llist.h>

#include <string.h>

#include "support/support.h"

#define ITEMS 12

SUITE(llist);

struct item {
	int id;
	struct il_llist_node link;
};

static struct item items[ITEMS], *model[ITEMS]; /* the model's top is its last */
static struct il_llist list;
static size_t depth;

static bool modelled(const struct item *item)
{
	for (size_t i = 0; i < depth; i++)
		if (model[i] == item)
			return true;
	return false;
}

/* Takes everything off, compares it with the model, and puts it back. */
static void check(void)
{
	require(il_llist_empty(&list) == !depth);

	struct il_llist_node *const chain = il_llist_del_all(&list), *node;
	const struct item *pos;
	size_t i = depth;

	require(!list.first_);
	il_llist_for_each_entry(pos, chain, link)
		require(i && pos == model[--i]);
	require(!pos && !i);
	il_llist_for_each(node, il_llist_reverse_order(chain))
		require(i < depth && il_llist_entry(node, struct item, link) == model[i++]);
	require(!node && i == depth);
	if (depth) {
		require(il_llist_reverse_order(&model[0]->link) == chain);
		require(il_llist_add_batch(chain, &model[0]->link, &list));
	}
	for (i = 0; i < ITEMS; i++)
		require(il_llist_linked(&items[i].link) == modelled(&items[i]));
}

static void add_some(uint64_t *seed)
{
	struct il_llist_node *chain = NULL;
	const size_t before = depth;

	for (size_t i = 0; i < ITEMS; i++) {
		if (modelled(&items[i]) || test_below(seed, 4))
			continue;
		il_llist_chain_add(&items[i].link, &chain);
		model[depth++] = &items[i];
	}
	if (chain)
		require(il_llist_add_batch(chain, &model[before]->link, &list) == !before);
}

/* Breaks out of one safe loop at @stop, and finishes with the other. */
static void drain(const struct item *stop)
{
	struct il_llist_node *node, *rest;
	struct item *pos, *next;

	il_llist_for_each_entry_safe(pos, next, il_llist_del_all(&list), link) {
		require(depth && pos == model[--depth] && !il_llist_linked(&pos->link));
		if (pos == stop)
			break;
	}
	require(!pos || pos == stop);
	il_llist_for_each_safe(node, rest, next ? &next->link : NULL)
		require(depth && node == &model[--depth]->link && !il_llist_linked(node));
	require(!node && !depth);
}

Test(llist, behaves_as_a_stack)
{
	uint64_t seed = test_seed();

	il_llist_init(memset(&list, 0xa5, sizeof(list)));
	for (int step = 0; step < 4000; step++) {
		struct item *const item = &items[test_below(&seed, ITEMS)];
		const uint64_t choice = test_below(&seed, 12);

		if (choice == 0) {
			drain(item);
		} else if (choice == 1) {
			add_some(&seed);
		} else if (choice < 5 || modelled(item)) {
			require(il_llist_pop_entry(&list, struct item, link) ==
				(depth ? model[--depth] : NULL));
		} else {
			require(il_llist_add(&item->link, &list) == !depth);
			model[depth++] = item;
		}
		check();
	}
}

#ifdef IL_DEBUG
Test(llist, misuse_is_reported_and_changes_nothing)
{
	struct il_llist_node *chain = NULL;

	test_catch_bugs();
	for (; depth < 3; depth++) {
		model[depth] = &items[depth];
		il_llist_add(&items[depth].link, &list);
	}
	for (size_t i = 0; i < depth; i++) {
		cr_assert_not(il_llist_add(&items[i].link, &list));
		il_llist_chain_add(&items[i].link, &chain);
	}
	cr_assert_not(il_llist_add_batch(&items[2].link, &items[1].link, &list));
	cr_assert_not(il_llist_add_batch(&items[3].link, &items[3].link, &list));
	cr_assert_eq(test_bug_count(), 8);
	cr_assert_null(chain);
	check();
}
#endif
