// SPDX-License-Identifier: MIT
#include <inlay/list.h>

#include <string.h>

#include "support/support.h"

SUITE(list);

enum {
	ITEMS = 9,
	LISTS = 3
};

struct item {
	char name;
	struct il_list_node link;
};

/* Real lists of items named from 'a' on, beside the model: a string of names for each list. */
struct world {
	struct item items[ITEMS];
	struct il_list lists[LISTS];
	char model[LISTS][ITEMS + 1];
};

static void set_up(struct world *w, const char *first, const char *second)
{
	const char *names[] = { first, second };

	memset(w, 0, sizeof(*w));
	for (int i = 0; i < ITEMS; i++)
		w->items[i].name = (char)('a' + i);
	for (int l = 0; l < 2; l++) {
		memcpy(w->model[l], names[l], strlen(names[l]));
		for (const char *name = names[l]; *name; name++)
			il_list_add_tail(&w->items[*name - 'a'].link, &w->lists[l]);
	}
}

static struct item *item_of(struct world *w, char name)
{
	return name ? &w->items[name - 'a'] : NULL;
}

static struct il_list_node *node_of(struct world *w, char name)
{
	return name ? &item_of(w, name)->link : NULL;
}

static char *model_find(struct world *w, char name)
{
	for (int l = 0; l < LISTS; l++)
		if (strchr(w->model[l], name))
			return strchr(w->model[l], name);
	return NULL;
}

static void model_insert(char *at, const char *names, size_t count)
{
	memmove(at + count, at, strlen(at) + 1);
	memcpy(at, names, count);
}

static void model_remove(char *at, size_t count)
{
	if (at)
		memmove(at, at + count, strlen(at + count) + 1);
}

static void model_move(char *from, size_t count, char *list, bool tail)
{
	char run[ITEMS];

	memcpy(run, from, count);
	model_remove(from, count);
	model_insert(tail ? list + strlen(list) : list, run, count);
}

static void check_list(struct world *w, const struct il_list *list, const char *model)
{
	const size_t count = strlen(model);
	struct item *first = item_of(w, model[0]);
	struct item *last = count ? item_of(w, model[count - 1]) : NULL;

	require(il_list_first_entry(list, struct item, link) == first);
	require(il_list_last_entry(list, struct item, link) == last);
	require(il_list_empty(list) == !count);
	require(il_list_is_singular(list) == (count == 1));
	for (size_t i = 0; i < count; i++) {
		const struct item *pos = item_of(w, model[i]);
		const struct item *next = item_of(w, model[i + 1]);
		const struct item *prev = i ? item_of(w, model[i - 1]) : NULL;

		require(il_list_next_entry(pos, list, link) == next);
		require(il_list_prev_entry(pos, list, link) == prev);
		require(il_list_next_entry_circular(pos, list, link) == (next ? next : first));
		require(il_list_prev_entry_circular(pos, list, link) == (prev ? prev : last));
		require(il_list_is_first(&pos->link, list) == !prev);
		require(il_list_is_last(&pos->link, list) == !next);
	}
	require(il_list_count_nodes(list) == count);
}

static void check_world(struct world *w)
{
	for (int l = 0; l < LISTS; l++)
		check_list(w, &w->lists[l], w->model[l]);
	for (int i = 0; i < ITEMS; i++) {
		const bool linked = model_find(w, w->items[i].name);

		require(il_list_linked(&w->items[i].link) == linked);
		require(linked || !w->items[i].link.prev);
	}
}

static void change_nodes(struct world *w, uint64_t *seed)
{
	const char a = (char)('a' + test_below(seed, ITEMS));
	const char b = (char)('a' + test_below(seed, ITEMS));
	const uint64_t l = test_below(seed, LISTS);
	const bool tail = test_below(seed, 2);
	char *at_a = model_find(w, a), *at_b = model_find(w, b), *model = w->model[l];

	switch (test_below(seed, 6)) {
	case 0:
		if (at_a)
			break;
		(tail ? il_list_add_tail : il_list_add)(node_of(w, a), &w->lists[l]);
		model_insert(model + (tail ? strlen(model) : 0), &a, 1);
		break;
	case 1:
		if (at_a || !at_b)
			break;
		(tail ? il_list_add_after : il_list_add_before)(node_of(w, a), node_of(w, b));
		model_insert(at_b + tail, &a, 1);
		break;
	case 2:
		il_list_del(node_of(w, a));
		model_remove(at_a, 1);
		break;
	case 3:
		(tail ? il_list_move_tail : il_list_move)(node_of(w, a), &w->lists[l]);
		model_remove(at_a, 1);
		model_insert(model + (tail ? strlen(model) : 0), &a, 1);
		break;
	case 4:
		if (!at_a || at_b)
			break;
		il_list_replace(node_of(w, a), node_of(w, b));
		*at_a = b;
		break;
	default:
		il_list_swap(node_of(w, a), node_of(w, b));
		if (at_a)
			*at_a = b;
		if (at_b)
			*at_b = a;
	}
}

static void change_lists(struct world *w, uint64_t *seed)
{
	const uint64_t f = test_below(seed, LISTS), t = test_below(seed, LISTS);
	struct il_list *from = &w->lists[f], *to = &w->lists[t];
	char *source = w->model[f], *target = w->model[t];
	const size_t count = strlen(source), at = test_below(seed, count + 1);
	const size_t start = test_below(seed, at + 1);
	const bool tail = test_below(seed, 2);
	struct il_list_node *node = node_of(w, source[at]);

	switch (test_below(seed, 7)) {
	case 0:
		(tail ? il_list_splice_tail : il_list_splice)(from, to);
		model_move(source, count, target, tail);
		break;
	case 1:
		il_list_cut_position(to, from, node);
		model_move(source, node ? at + 1 : 0, target, true);
		break;
	case 2:
		il_list_cut_before(to, from, node);
		model_move(source, at, target, true);
		break;
	case 3:
		il_list_rotate_left(from);
		model_move(source, count != 0, source, true);
		break;
	case 4:
		if (!node)
			break;
		il_list_rotate_to_front(node, from);
		model_move(source, at, source, true);
		break;
	case 5:
		if (!node)
			break;
		il_list_bulk_move_tail(to, node_of(w, source[start]), node);
		model_move(source + start, at - start + 1, target, true);
		break;
	default:
		source += tail && count ? count - 1 : 0;
		require((tail ? il_list_pop_tail_entry(from, struct item, link) :
				il_list_pop_entry(from, struct item, link)) == item_of(w, *source));
		model_remove(source, count != 0);
	}
}

Test(list, random_operations_on_zeroed_heads_match_a_model)
{
	uint64_t seed = test_seed();
	struct world w;

	set_up(&w, "", "");
	for (int i = 0; i < 20000; i++) {
		(test_below(&seed, 2) ? change_nodes : change_lists)(&w, &seed);
		check_world(&w);
	}
}

Test(list, second_delete_is_harmless_and_the_emptied_head_may_move)
{
	const struct il_list zero = IL_LIST_INIT;
	struct world w;

	set_up(&w, "ab", "");
	il_list_del(node_of(&w, 'b'));
	il_list_del(node_of(&w, 'a'));
	il_list_del(node_of(&w, 'b'));
	cr_assert_arr_eq(&w.lists[0], &zero, sizeof(zero));

	w.lists[1] = w.lists[0];
	memset(&w.lists[0], 0xff, sizeof(zero));
	memset(node_of(&w, 'c'), 0xff, sizeof(struct il_list_node));
	il_list_node_init(node_of(&w, 'c'));
	il_list_add(node_of(&w, 'c'), &w.lists[1]);
	check_list(&w, &w.lists[1], "c");
	il_list_init(&w.lists[0]);
	cr_assert_arr_eq(&w.lists[0], &zero, sizeof(zero));
}

struct trail {
	char names[ITEMS + 1];
	size_t count;
};

static void visit(struct trail *trail, struct il_list_node *node, bool delete)
{
	require(trail->count < ITEMS);
	trail->names[trail->count++] = il_container_of(node, struct item, link)->name;
	if (delete)
		il_list_del(node);
}

/* Runs one kind of loop in its four forms. The safe ones delete what they visit. */
#define CHECK_LOOPS(kind, contents, start, expected)                                          \
	do {                                                                                  \
		struct trail trails[4] = { 0 };                                               \
		struct il_list_node *node = node_of(&w, start), *next_node;                   \
		struct item *pos = item_of(&w, start), *next;                                 \
                                                                                              \
		set_up(&w, contents, "");                                                     \
		il_list_for_each                                                              \
			##kind(node, w.lists) visit(&trails[0], node, false);                 \
		il_list_for_each_entry                                                        \
			##kind(pos, w.lists, link) visit(&trails[1], &pos->link, false);      \
		require(!node && !pos);                                                       \
		node = node_of(&w, start);                                                    \
		pos = item_of(&w, start);                                                     \
		il_list_for_each_safe                                                         \
			##kind(node, next_node, w.lists) visit(&trails[2], node, true);       \
		set_up(&w, contents, "");                                                     \
		il_list_for_each_entry_safe                                                   \
			##kind(pos, next, w.lists, link) visit(&trails[3], &pos->link, true); \
		require(!node && !pos && !next_node && !next);                                \
		check_trails(trails, expected, #kind);                                        \
	} while (0)

static void check_trails(const struct trail *trails, const char *expected, const char *kind)
{
	for (int form = 0; form < 4; form++)
		cr_assert_str_eq(trails[form].names, expected, "%s, form %d: \"%s\", not \"%s\"",
				 kind, form, trails[form].names, expected);
}

Test(list, every_loop_visits_its_range_and_ends_with_a_null_cursor)
{
	static const struct {
		const char *list, *start, *reverse, *after, *before, *from, *back_from;
	} cases[] = {
		{ "", "", "", "", "", "", "" },
		{ "a", "a", "a", "", "", "a", "a" },
		{ "abcd", "", "dcba", "abcd", "dcba", "", "" },
		{ "abcd", "a", "dcba", "bcd", "", "abcd", "a" },
		{ "abcd", "c", "dcba", "d", "ba", "cd", "cba" },
		{ "abcd", "d", "dcba", "", "cba", "d", "dcba" },
	};
	struct world w;

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		const char *list = cases[i].list, start = cases[i].start[0];

		CHECK_LOOPS(, list, start, list);
		CHECK_LOOPS(_reverse, list, start, cases[i].reverse);
		CHECK_LOOPS(_continue, list, start, cases[i].after);
		CHECK_LOOPS(_continue_reverse, list, start, cases[i].before);
		CHECK_LOOPS(_from, list, start, cases[i].from);
		CHECK_LOOPS(_from_reverse, list, start, cases[i].back_from);
	}
}

Test(list, loops_nest_break_and_continue_and_arguments_are_evaluated_once)
{
	const struct item *outer, *inner, *next;
	struct trail trail = { 0 };
	struct world w;
	int n = 0;

	set_up(&w, "abcd", "efg");
	il_list_for_each_entry(outer, (n++, &w.lists[0]), link) {
		if (outer->name == 'a')
			continue;
		il_list_for_each_entry_safe(inner, next, (n++, &w.lists[1]), link) {
			if (inner->name == 'e')
				continue;
			trail.names[trail.count++] = outer->name;
			trail.names[trail.count++] = inner->name;
			break;
		}
		if (outer->name == 'c')
			break;
	}
	cr_assert_str_eq(trail.names, "bfcf");
	cr_assert_eq(outer, item_of(&w, 'c'));
	cr_assert_eq(n, 3);

	n = 0;
	require(il_list_first_entry((n++, w.lists), struct item, link)->name == 'a');
	require(il_list_pop_entry((n++, w.lists), struct item, link)->name == 'a');
	require(il_list_next_entry(item_of(&w, (char)('a' + n++)), w.lists, link)->name == 'd');
	require(il_list_prev_entry(outer, (n++, w.lists), link)->name == 'b');
	require(il_list_entry(node_of(&w, (char)('a' + n++)), struct item, link)->name == 'e');
	cr_assert_eq(n, 5);
}

static void free_item(struct item **items, int i)
{
	if (!items[i])
		return;
	il_list_del(&items[i]->link);
	free(items[i]);
	items[i] = NULL;
}

/* Every visit frees the item @distance further on: with 0, the visited one itself. */
static void walk_while_freeing(int way, int distance)
{
	struct il_list list = IL_LIST_INIT, pending = IL_LIST_INIT;
	struct item *items[ITEMS], *pos, *next;
	bool dead[ITEMS] = { false };
	char expected[ITEMS + 1] = "";
	struct trail trail = { 0 };

	for (int i = 0; i < ITEMS; i++) {
		items[i] = calloc(1, sizeof(*items[i]));
		require(items[i]);
		items[i]->name = (char)('a' + i);
		(way == 3 ? il_list_add : il_list_add_tail)(&items[i]->link, &list);
		if (!dead[i]) {
			expected[strlen(expected)] = items[i]->name;
			dead[(i + distance) % ITEMS] = true;
		}
	}
	if (way == 0) {
		il_list_splice(&list, &pending);
		while ((pos = il_list_first_entry(&pending, struct item, link))) {
			il_list_move_tail(&pos->link, &list);
			visit(&trail, &pos->link, false);
			free_item(items, (pos->name - 'a' + distance) % ITEMS);
		}
	} else if (way == 1) {
		il_list_for_each_entry(pos, &list, link) {
			visit(&trail, &pos->link, false);
			free_item(items, (pos->name - 'a' + distance) % ITEMS);
		}
	} else if (way == 2) {
		il_list_for_each_entry_safe(pos, next, &list, link) {
			visit(&trail, &pos->link, false);
			free_item(items, (pos->name - 'a' + distance) % ITEMS);
			il_list_safe_reset_next(pos, next, &list, link);
		}
	} else {
		il_list_for_each_entry_safe_reverse(pos, next, &list, link) {
			visit(&trail, &pos->link, false);
			free_item(items, (pos->name - 'a' + distance) % ITEMS);
			il_list_safe_reset_next_reverse(pos, next, &list, link);
		}
	}
	cr_assert_str_eq(trail.names, expected);
	for (int i = 0; i < ITEMS; i++)
		free_item(items, i);
	cr_assert(il_list_empty(&list));
}

Test(list, walk_visits_each_survivor_once_while_a_callback_frees_others)
{
	walk_while_freeing(0, 0);
	for (int way = 0; way < 4; way++)
		for (int distance = 1; distance < ITEMS; distance++)
			walk_while_freeing(way, distance);
}

#ifdef IL_DEBUG
#define REFUSED(function, arguments, phrase)                         \
	do {                                                         \
		struct world before;                                 \
                                                                     \
		memcpy(&before, &w, sizeof(w));                      \
		test_catch_bugs();                                   \
		function arguments;                                  \
		check_report(#function, phrase);                     \
		cr_assert_arr_eq(&before, &w, sizeof(w), #function); \
	} while (0)

static void check_report(const char *where, const char *phrase)
{
	cr_assert_eq(test_bug_count(), 1, "%s: %u reports", where, test_bug_count());
	cr_assert_str_eq(test_last_bug().where, where);
	cr_assert_not_null(strstr(test_last_bug().what, phrase), "%s", test_last_bug().what);
}

Test(list, debug_reports_misuse_at_that_call_and_changes_nothing)
{
	struct world w;
	struct il_list *list = &w.lists[0], *other = &w.lists[1], *copy = &w.lists[2];
	struct il_list_node *a = node_of(&w, 'a'), *b = node_of(&w, 'b'), *c = node_of(&w, 'c');
	struct il_list_node *spare = node_of(&w, 'h'), *loose = node_of(&w, 'i');

	set_up(&w, "abc", "d");
	REFUSED(il_list_add, (b, list), "already linked");
	REFUSED(il_list_add_tail, (b, list), "already linked");
	REFUSED(il_list_add_tail, (b, other), "already linked");
	REFUSED(il_list_add_before, (b, a), "already linked");
	REFUSED(il_list_add_after, (b, c), "already linked");
	REFUSED(il_list_replace, (a, b), "already linked");
	cr_assert_eq(test_last_bug().object, b);
	REFUSED(il_list_add_before, (spare, loose), "not linked");
	REFUSED(il_list_add_after, (spare, loose), "not linked");
	REFUSED(il_list_replace, (loose, spare), "not linked");
	REFUSED(il_list_rotate_to_front, (loose, list), "not linked");
	REFUSED(il_list_bulk_move_tail, (other, a, loose), "not linked");
	REFUSED(il_list_bulk_move_tail, (other, loose, a), "not linked");
	REFUSED(il_list_cut_position, (other, list, loose), "not linked");
	REFUSED(il_list_cut_before, (other, list, loose), "not linked");

	*copy = *list;
	REFUSED(il_list_add, (spare, copy), "corrupt");
	REFUSED(il_list_move_tail, (a, copy), "corrupt");
	REFUSED(il_list_splice, (copy, other), "corrupt");
	REFUSED(il_list_splice_tail, (other, copy), "corrupt");
	REFUSED(il_list_rotate_left, (copy), "corrupt");
	REFUSED(il_list_pop, (copy), "corrupt");
	REFUSED(il_list_add_tail, (spare, copy), "corrupt");
	REFUSED(il_list_move, (a, copy), "corrupt");
	REFUSED(il_list_splice, (other, copy), "corrupt");
	REFUSED(il_list_splice_tail, (copy, other), "corrupt");
	REFUSED(il_list_rotate_to_front, (b, copy), "corrupt");
	REFUSED(il_list_bulk_move_tail, (copy, a, b), "corrupt");
	REFUSED(il_list_cut_position, (other, copy, b), "corrupt");
	REFUSED(il_list_cut_before, (other, copy, b), "corrupt");

	c->prev = a;
	REFUSED(il_list_del, (b), "corrupt");
	REFUSED(il_list_move, (b, other), "corrupt");
	REFUSED(il_list_swap, (spare, b), "corrupt");
	REFUSED(il_list_swap, (b, spare), "corrupt");
	REFUSED(il_list_move_tail, (b, other), "corrupt");

	/* Each of the other ways in which the links around a node can disagree. */
	c->prev = b;
	a->next = c;
	REFUSED(il_list_del, (b), "corrupt");
	REFUSED(il_list_pop, (list), "corrupt");
	a->next = b;
	b->prev = NULL;
	REFUSED(il_list_del, (b), "corrupt");
	b->prev = a;
	b->next = NULL;
	REFUSED(il_list_del, (b), "corrupt");
	REFUSED(il_list_add, (b, other), "already linked");
}

Test(list, debug_ends_a_loop_whose_next_step_was_deleted)
{
	struct trail trail = { 0 };
	struct item *pos, *next;
	struct world w;

	set_up(&w, "abc", "def");
	test_catch_bugs();
	il_list_for_each_entry(pos, &w.lists[0], link)
		visit(&trail, &pos->link, true);
	check_report("il_list_for_each", "not linked");

	test_catch_bugs();
	il_list_for_each_entry_safe(pos, next, &w.lists[1], link) {
		visit(&trail, &pos->link, false);
		il_list_del(node_of(&w, 'e'));
	}
	check_report("il_list_for_each", "not linked");
	cr_assert_str_eq(trail.names, "ad");
}
#endif

Test(list, a_safe_loop_may_free_every_entry_without_deleting_it)
{
	struct entry {
		int value;
		struct il_list_node link;
	} * pos, *next;

	for (int reverse = 0; reverse < 2; reverse++) {
		struct il_list list = IL_LIST_INIT;
		int freed = 0;

		for (int i = 0; i < 5; i++) {
			pos = calloc(1, sizeof(*pos));
			il_list_add_tail(&pos->link, &list);
		}
		if (reverse) {
			il_list_for_each_entry_safe_reverse(pos, next, &list, link) {
				explicit_bzero(pos, sizeof(*pos));
				free(pos);
				freed++;
			}
		} else {
			il_list_for_each_entry_safe(pos, next, &list, link) {
				explicit_bzero(pos, sizeof(*pos));
				free(pos);
				freed++;
			}
		}
		cr_assert_eq(freed, 5);
	}
}
