// SPDX-License-Identifier: MIT
#include <inlay/slist.h>

#define LIST(name) il_slist_##name
#define LIST_HEAD_TYPE struct il_slist
#include "forward_list.h"

SUITE(slist);

static void step(struct world *w, uint64_t *state)
{
	char name = (char)('a' + test_below(state, ITEMS));
	size_t l = test_below(state, LISTS), m = test_below(state, LISTS);
	char *names = w->model[l], *at = strchr(names, name), run[ITEMS + 1];
	size_t count = strlen(names), cut = test_below(state, count + 1);
	struct il_slist_node *node = node_of(w, name);
	struct il_slist_node *prev = cut ? node_of(w, names[cut - 1]) : NULL;
	struct il_slist *list = &w->lists[l], moved = *list;
	uint64_t choice = test_below(state, 12);

	require(il_slist_last(list) == (count ? node_of(w, names[count - 1]) : NULL));
	require(il_slist_last_entry(list, struct item, link) ==
		il_slist_entry(il_slist_last(list), struct item, link));
	require(il_slist_is_last(node, list) == (at && !at[1]));
	if (choice < 3 && model_find(w, name))
		return;
	switch (choice) {
	case 0:
		il_slist_add(node, list);
		model_insert(names, &name, 1);
		break;
	case 1:
		il_slist_add_tail(node, list);
		model_insert(names + count, &name, 1);
		break;
	case 2:
		il_slist_add_after(node, prev, list);
		model_insert(names + cut, &name, 1);
		break;
	case 3:
		require(il_slist_pop(list) == node_of(w, names[0]));
		model_remove(names, count > 0);
		break;
	case 4:
		require(il_slist_del_after(prev, list) == node_of(w, names[cut]));
		model_remove(names + cut, cut < count);
		break;
	case 5:
		require(il_slist_del(node, list) == !!at);
		if (at)
			model_remove(at, 1);
		break;
	case 6:
		il_slist_rotate_left(list);
		model_move(names, names, count > 0, true);
		break;
	case 7:
		il_slist_cut_position(&w->lists[m], list, prev);
		model_move(w->model[m], names, cut, true);
		break;
	case 8:
		il_slist_splice(list, &w->lists[m]);
		model_move(w->model[m], names, count, false);
		break;
	case 9:
		il_slist_splice_tail(list, &w->lists[m]);
		model_move(w->model[m], names, count, true);
		break;
	case 10:
		il_slist_reverse(list);
		memcpy(run, names, count + 1);
		while (count--)
			*names++ = run[count];
		break;
	default:
		/* A head may be moved while it has nodes. */
		il_slist_init(list);
		check_list(&moved, names);
		il_slist_splice(&moved, list);
	}
}

Test(slist, random_operations_match_the_model)
{
	uint64_t state = test_seed();
	struct world w;

	set_up(&w, "ab");
	require(il_slist_del(node_of(&w, 'b'), &w.lists[0]));
	require(il_slist_del(node_of(&w, 'a'), &w.lists[0]));
	require(!il_slist_del(node_of(&w, 'b'), &w.lists[0]));
	w.model[0][0] = 0;
	for (int i = 0; i < STEPS; i++) {
		check_world(&w);
		step(&w, &state);
	}
}

static void del_anywhere(struct item *item, struct il_slist *list, struct il_slist *pending)
{
	require(il_slist_del(&item->link, list) || il_slist_del(&item->link, pending));
}

Test(slist, a_pending_list_lets_a_callback_free_any_entry)
{
	check_callbacks(del_anywhere);
}

#ifdef IL_DEBUG
Test(slist, debug_reports_misuse_at_that_call_and_changes_nothing)
{
	struct world w;
	struct il_slist *list = &w.lists[0], *other = &w.lists[1], *stale = &w.lists[2];
	struct il_slist_node *a = node_of(&w, 'a'), *b = node_of(&w, 'b'), *c = node_of(&w, 'c');
	struct il_slist_node *spare = node_of(&w, 'h'), *loose = node_of(&w, 'i');

	set_up(&w, "abc");
	REFUSED(add, (b, list), "already linked");
	REFUSED(add_tail, (b, other), "already linked");
	REFUSED(add_tail, (c, list), "already linked");
	REFUSED(add_after, (c, a, list), "already linked");
	REFUSED(add_after, (spare, loose, list), "not linked");
	REFUSED(del_after, (loose, list), "not linked");
	REFUSED(cut_position, (other, list, loose), "not linked");
	REFUSED(add_after, (spare, a, other), "another list");
	il_slist_add(node_of(&w, 'e'), other);
	REFUSED(add_after, (spare, c, other), "another list");
	REFUSED(del_after, (b, other), "another list");

	*stale = *list;
	il_slist_add_tail(node_of(&w, 'd'), list);
	REFUSED(add_tail, (spare, stale), "corrupt");
	REFUSED(pop, (stale), "corrupt");
	REFUSED(splice, (stale, other), "corrupt");
	REFUSED(splice_tail, (other, stale), "corrupt");
	REFUSED(rotate_left, (stale), "corrupt");

	il_slist_node_init(b);
	REFUSED(del, (c, list), "not linked");
	REFUSED(reverse, (list), "not linked");
	check_broken_loops();
}
#endif
