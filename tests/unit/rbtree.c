// SPDX-License-Identifier: MIT
#include <inlay/rbtree.h>

#include <string.h>

#include "support/support.h"

SUITE(rbtree);

enum {
	ITEMS = 80,
	KEYS = 60
};

/* The summaries: a count, which always changes, or a maximum, which lets updates stop early. */
struct item {
	int key, weight, summary;
	struct il_rb_node link;
};

/* A real tree beside the model: a sorted array. */
struct world {
	struct item items[ITEMS], *model[ITEMS];
	int count;
	struct il_rbtree tree;
	il_rbtree_update_fn update;
};

static const struct il_rb_node unlinked;

static int by_key(const void *key, const struct il_rb_node *node)
{
	return *(const int *)key - il_rbtree_entry(node, struct item, link)->key;
}

static int by_node(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return by_key(&il_rbtree_entry(a, struct item, link)->key, b);
}

static bool less(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return by_node(a, b) < 0;
}

static int summary_of(const struct il_rb_node *node)
{
	return node ? il_rbtree_entry(node, struct item, link)->summary : 0;
}

static bool store(struct il_rb_node *node, int summary)
{
	bool changed = summary != summary_of(node);

	il_rbtree_entry(node, struct item, link)->summary = summary;
	return changed;
}

static bool update_count(struct il_rb_node *node)
{
	return store(node,
		     1 + summary_of(il_rbtree_left(node)) + summary_of(il_rbtree_right(node)));
}

static bool update_max(struct il_rb_node *node)
{
	int max = il_rbtree_entry(node, struct item, link)->weight;
	int left = summary_of(il_rbtree_left(node)), right = summary_of(il_rbtree_right(node));

	max = left > max ? left : max;
	return store(node, right > max ? right : max);
}

static int count_below(const struct world *w, int key)
{
	int i = 0;

	while (i < w->count && w->model[i]->key < key)
		i++;
	return i;
}

static struct il_rb_node *node_at(const struct world *w, int i)
{
	return i >= 0 && i < w->count ? &w->model[i]->link : NULL;
}

static void add(struct world *w, struct item *item, bool unique)
{
	int at = count_below(w, item->key + 1);

	if (unique) {
		bool taken = count_below(w, item->key) != at;
		struct il_rb_node *twin =
			w->update ? il_rbtree_find_add_augmented(&item->link, &w->tree, by_node,
								 w->update) :
				    il_rbtree_find_add(&item->link, &w->tree, by_node);

		require(taken ? twin && !by_key(&item->key, twin) : !twin);
		require(il_rbtree_linked(&item->link) == !taken);
		if (taken)
			return;
	} else if (w->update) {
		il_rbtree_add_augmented(&item->link, &w->tree, less, w->update);
	} else {
		il_rbtree_add(&item->link, &w->tree, less);
	}
	memmove(&w->model[at + 1], &w->model[at], (size_t)(w->count++ - at) * sizeof(void *));
	w->model[at] = item;
}

static void erase(struct world *w, int at)
{
	struct il_rb_node *node = node_at(w, at);

	il_rbtree_erase_augmented(node, &w->tree, w->update);
	require(!memcmp(node, &unlinked, sizeof(unlinked)));
	il_rbtree_erase(node, &w->tree);
	memmove(&w->model[at], &w->model[at + 1], (size_t)(--w->count - at) * sizeof(void *));
}

static void replace(struct world *w, int at, struct item *item)
{
	item->key = w->model[at]->key;
	il_rbtree_replace(node_at(w, at), &item->link, &w->tree);
	require(!memcmp(node_at(w, at), &unlinked, sizeof(unlinked)));
	if (w->update)
		il_rbtree_propagate(&item->link, w->update);
	w->model[at] = item;
}

static void compare(struct world *w, int key)
{
	int low = count_below(w, key), high = count_below(w, key + 1), i = 0;
	struct il_rb_node *node = il_rbtree_find(&key, &w->tree, by_key);
	struct item *pos;

	require(il_rbtree_check(&w->tree, less) == 0);
	require(il_rbtree_empty(&w->tree) == !w->count);
	require(low == high ? !node : node && !by_key(&key, node));
	require(il_rbtree_lower_bound(&key, &w->tree, by_key) == node_at(w, low));
	require(il_rbtree_upper_bound(&key, &w->tree, by_key) == node_at(w, high));
	for (node = il_rbtree_find_first(&key, &w->tree, by_key); node;
	     node = il_rbtree_next_match(&key, node, by_key))
		require(node == node_at(w, low++));
	require(low == high);
	il_rbtree_for_each_entry(pos, &w->tree, link) {
		require(&pos->link == node_at(w, i++));
		require(!w->update || !w->update(&pos->link));
	}
	require(i == w->count);
	il_rbtree_for_each_entry_reverse(pos, &w->tree, link)
		require(&pos->link == node_at(w, --i));
	require(i == 0);
}

Test(rbtree, plain_and_augmented_trees_agree_with_a_sorted_array)
{
	static const il_rbtree_update_fn updates[] = { NULL, update_count, update_max };
	int steps = test_under_valgrind() ? 1000 : 20000;
	uint64_t state = test_seed();

	for (int kind = 0; kind < 3; kind++) {
		struct world w = { .update = updates[kind] };

		for (int step = 0; step < steps; step++) {
			struct item *item = &w.items[test_below(&state, ITEMS)];
			int at = w.count ? (int)test_below(&state, (unsigned int)w.count) : -1;
			bool draining = step % 1000 >= 700;

			if (draining || il_rbtree_linked(&item->link)) {
				if (w.count)
					erase(&w, at);
			} else {
				item->key = (int)test_below(&state, KEYS);
				item->weight = (int)test_below(&state, 20);
				item->summary = (int)test_below(&state, 20);
				if (w.count && step % 7 == 0)
					replace(&w, at, item);
				else
					add(&w, item, step % 3 == 0);
			}
			compare(&w, (int)test_below(&state, KEYS + 2) - 1);
		}
	}
}

static void fill(struct world *w, int count)
{
	memset(w, 0, sizeof(*w));
	for (int i = 0; i < count; i++) {
		w->items[i].key = i;
		il_rbtree_link(&w->items[i].link, il_rbtree_last(&w->tree), false, &w->tree);
	}
	require(il_rbtree_check(&w->tree, less) == 0);
}

Test(rbtree, find_many_gives_what_find_gives_for_any_number_of_keys)
{
	uint64_t state = test_seed();
	struct item wanted[ITEMS];
	struct world w = { 0 };

	require(il_rbtree_find_many(NULL, sizeof(int), 0, &w.tree, by_key, NULL) == 0);
	for (int count = 0; count < ITEMS; count++) {
		/* Every length comes up, and the empty tree meets the longest. */
		size_t n = (size_t)(ITEMS - 1 - count * 7 % ITEMS), hits = 0, said;
		struct il_rb_node *found[ITEMS];

		for (int i = 0; i < ITEMS; i++) {
			wanted[i].key = (int)test_below(&state, KEYS + 2) - 1;
			found[i] = &wanted[i].link;
		}
		said = il_rbtree_find_many(&wanted->key, sizeof(*wanted), n, &w.tree, by_key,
					   found);
		for (size_t i = 0; i < n; i++) {
			require(found[i] == il_rbtree_find(&wanted[i].key, &w.tree, by_key));
			hits += found[i] != NULL;
		}
		require(said == hits && found[n] == &wanted[n].link);
		w.items[count].key = (int)test_below(&state, KEYS);
		il_rbtree_add(&w.items[count].link, &w.tree, less);
	}
}

Test(rbtree, safe_loops_outlive_their_entries_and_end_with_null)
{
	struct item *pos, *next;
	struct world w;

	for (int count = 0; count < 20; count++) {
		int seen = 0, key = count / 2;
		struct il_rbtree *tree = &w.tree;

		fill(&w, count);
		pos = il_rbtree_entry(il_rbtree_find(&key, tree, by_key), struct item, link);
		il_rbtree_for_each_entry_from(pos, link)
			require(pos->key == key++);
		require(key == count);
		pos = il_rbtree_first_entry(tree, struct item, link);
		next = il_rbtree_last_entry(tree, struct item, link);
		require(count ? pos->key == 0 && next->key == count - 1 : !pos && !next);
		il_rbtree_for_each_entry_safe(pos, next, tree++, link) {
			require(pos->key == seen++);
			il_rbtree_erase(&pos->link, &w.tree);
		}
		require(!pos && seen == count && tree == &w.tree + 1);
		require(!il_rbtree_root(&w.tree) && !il_rbtree_first(&w.tree));

		fill(&w, count);
		il_rbtree_for_each_entry_safe_reverse(pos, next, &w.tree, link) {
			require(pos->key == --seen);
			il_rbtree_erase(&pos->link, &w.tree);
		}
		require(!pos && !seen);

		fill(&w, count);
		il_rbtree_postorder_for_each_entry_safe(pos, next, &w.tree, link) {
			struct il_rb_node *left = il_rbtree_left(&pos->link);
			struct il_rb_node *right = il_rbtree_right(&pos->link);

			require((!left || summary_of(left)) && (!right || summary_of(right)));
			memset(pos, 0xa5, sizeof(*pos));
			seen++;
		}
		require(!pos && seen == count);
	}
}

Test(rbtree, check_refuses_every_wrong_link_and_a_wrong_colour_or_key)
{
	enum {
		COUNT = 10
	};
	struct world w;

	fill(&w, COUNT);
	for (int i = 0; i < COUNT; i++) {
		struct il_rb_node *node = &w.items[i].link, good = *node;
		struct il_rb_node **links[] = { &node->child_[0], &node->child_[1], &w.tree.root_,
						&w.tree.first_ };

		for (int j = 0; j < 4 * COUNT; j++) {
			struct il_rb_node **link = links[j % 4], *was = *link;

			*link = &w.items[j / 4].link;
			require(il_rbtree_check(&w.tree, NULL) == (*link == was ? 0 : -EINVAL));
			*link = was;
		}
		node->parent_color_ ^= 1;
		require(il_rbtree_check(&w.tree, NULL) == -EINVAL);
		*node = good;
		w.items[i].key = i ? -1 : COUNT;
		require(il_rbtree_check(&w.tree, less) == -EINVAL &&
			!il_rbtree_check(&w.tree, NULL));
		w.items[i].key = i;
	}

	/* A red chain keeps the black heights equal. */
	fill(&w, 2);
	w.items[1].link.child_[IL_RB_RIGHT_] = &w.items[2].link;
	w.items[2].link.parent_color_ = (uintptr_t)&w.items[1].link;
	require(il_rbtree_check(&w.tree, NULL) == -EINVAL);
}

#ifdef IL_DEBUG
Test(rbtree, misuse_is_reported_and_changes_nothing)
{
	struct il_rbtree other = IL_RBTREE_INIT;
	struct world w, before;
	struct il_rb_node *first = &w.items[0].link, *spare = &w.items[3].link;

	fill(&w, 3);
	memcpy(&before, &w, sizeof(w));
	test_catch_bugs();
	il_rbtree_add(first, &w.tree, less);
	cr_assert_eq(il_rbtree_find_add(first, &other, by_node), first);
	il_rbtree_link(spare, il_rbtree_root(&w.tree), true, &w.tree);
	il_rbtree_erase(il_rbtree_root(&w.tree), &other);
	il_rbtree_replace(first, &w.items[2].link, &w.tree);
	il_rbtree_replace(spare, &w.items[4].link, &w.tree);
	cr_assert_eq(test_bug_count(), 6);
	for (int i = 0; i < ITEMS; i++)
		require(!memcmp(&before.items[i].link, &w.items[i].link, sizeof(unlinked)));
	cr_assert(!memcmp(&before.tree, &w.tree, sizeof(w.tree)) && il_rbtree_empty(&other));
}
#endif
