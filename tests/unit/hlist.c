// SPDX-License-Identifier: MIT
#include <inlay/hash.h>
#include <inlay/hlist.h>

#define LIST(name) il_hlist_##name
#define LIST_HEAD_TYPE struct il_hlist
#include "forward_list.h"

SUITE(hlist);

static void step(struct world *w, uint64_t *state)
{
	char name = (char)('a' + test_below(state, ITEMS));
	char other = (char)('a' + test_below(state, ITEMS));
	char *at = model_find(w, name), *beside = model_find(w, other);
	size_t l = test_below(state, LISTS), m = test_below(state, LISTS);
	struct il_hlist_node *node = node_of(w, name);

	switch (test_below(state, 8)) {
	case 0:
		if (at)
			break;
		il_hlist_add(node, &w->lists[l]);
		model_insert(w->model[l], &name, 1);
		break;
	case 1:
		if (at || !beside)
			break;
		il_hlist_add_before(node, node_of(w, other));
		model_insert(beside, &name, 1);
		break;
	case 2:
		if (at || !beside)
			break;
		il_hlist_add_after(node, node_of(w, other));
		model_insert(beside + 1, &name, 1);
		break;
	case 3:
		if (at || !beside)
			break;
		il_hlist_replace(node_of(w, other), node);
		*beside = name;
		break;
	case 4:
		il_hlist_del(node);
		if (at)
			model_remove(at, 1);
		break;
	case 5:
		il_hlist_move(node, &w->lists[l]);
		if (at)
			model_remove(at, 1);
		model_insert(w->model[l], &name, 1);
		break;
	case 6:
		require(il_hlist_pop(&w->lists[l]) == node_of(w, w->model[l][0]));
		model_remove(w->model[l], w->model[l][0] != 0);
		break;
	default:
		il_hlist_splice(&w->lists[l], &w->lists[m]);
		model_move(w->model[m], w->model[l], strlen(w->model[l]), false);
	}
}

static void del_anywhere(struct item *item, struct il_hlist *list, struct il_hlist *pending)
{
	(void)list;
	(void)pending;
	il_hlist_del(&item->link);
}

Test(hlist, random_operations_and_callbacks_match_the_model)
{
	uint64_t state = test_seed();
	struct world w;

	set_up(&w, "ab");
	for (const char *name = "bab"; *name; name++)
		il_hlist_del(node_of(&w, *name));
	w.model[0][0] = 0;
	for (int i = 0; i < STEPS; i++) {
		check_world(&w);
		step(&w, &state);
	}
	check_callbacks(del_anywhere);
}

Test(hlist, a_table_holds_the_same_keys_as_a_bit_set)
{
	uint64_t state = test_seed(), model = 0;
	struct item items[64] = { 0 }, *pos, *next;
	struct il_hlist tables[2][13];
	int evaluated = 0;

	memset(tables, 0xff, sizeof(tables));
	il_hlist_table_init(tables[evaluated++]);
	require(evaluated == 1 && il_hlist_table_size(tables[0]) == 13);
	for (int i = 0; i < STEPS / 4; i++) {
		uint64_t key = test_below(&state, 64), hash = il_hash_u64(key, 0), seen = 0;

		il_hlist_table_for_each_possible(pos, tables[0], link, hash)
			if (pos == &items[key])
				break;
		require(!!pos == (model >> key & 1));
		if (!pos)
			il_hlist_table_add(&items[key].link, tables[0], hash);
		else
			il_hlist_table_for_each_possible_safe(pos, next, tables[0], link, hash)
				if (pos == &items[key])
					il_hlist_del(&pos->link);
		model ^= 1ULL << key;

		il_hlist_table_for_each_entry(pos, tables[0], link)
			if (pos == &items[key])
				break;
		require(pos == (model >> key & 1 ? &items[key] : NULL));

		uint64_t keep = i % 100 ? ~0ULL : i % 200 ? test_random(&state) : 0;

		evaluated = 0;
		il_hlist_table_for_each_entry_safe(pos, next, tables[evaluated++], link) {
			uint64_t bit = 1ULL << (pos - items);

			require(!(seen & bit));
			seen |= bit;
			if (!(keep & bit))
				il_hlist_del(&pos->link);
		}
		require(seen == model && !pos && evaluated == 1);
		model &= keep;
		require(il_hlist_table_empty(tables[0]) == !model);
	}
}

#ifdef IL_DEBUG
Test(hlist, debug_reports_misuse_at_that_call_and_changes_nothing)
{
	struct world w;
	struct il_hlist *list = &w.lists[0], *other = &w.lists[1], *copy = &w.lists[2];
	struct il_hlist_node *a = node_of(&w, 'a'), *b = node_of(&w, 'b'), *c = node_of(&w, 'c');
	struct il_hlist_node *spare = node_of(&w, 'h'), *loose = node_of(&w, 'i');

	set_up(&w, "abc");
	REFUSED(add, (b, list), "already linked");
	REFUSED(add, (c, other), "already linked");
	REFUSED(add_before, (b, a), "already linked");
	REFUSED(add_after, (b, c), "already linked");
	REFUSED(replace, (a, b), "already linked");
	REFUSED(add_before, (spare, loose), "not linked");
	REFUSED(add_after, (spare, loose), "not linked");
	REFUSED(replace, (loose, spare), "not linked");

	*copy = *list;
	REFUSED(add, (spare, copy), "corrupt");
	REFUSED(move, (b, copy), "corrupt");
	REFUSED(pop, (copy), "corrupt");
	REFUSED(splice, (copy, other), "corrupt");

	il_hlist_add(spare, other);
	c->pprev = &a->next;
	REFUSED(del, (b), "corrupt");
	REFUSED(del, (c), "corrupt");
	REFUSED(splice, (list, other), "corrupt");
	check_broken_loops();
}
#endif
