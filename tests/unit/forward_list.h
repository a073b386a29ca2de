/* SPDX-License-Identifier: MIT */
/*
 * The model that hlist and slist are both held to, and the checks of what they have in common.
 * The includer defines LIST(name) to paste its prefix on, and LIST_HEAD_TYPE.
 */
#ifndef TEST_FORWARD_LIST_H
#define TEST_FORWARD_LIST_H

#include <string.h>

#include "support/support.h"

enum {
	ITEMS = 9,
	LISTS = 3,
	STEPS = 10000
};

struct item {
	char name;
	struct LIST(node) link;
};

/* Real lists of items named from 'a' on, beside the model: a string of names for each list. */
struct world {
	struct item items[ITEMS];
	LIST_HEAD_TYPE lists[LISTS];
	char model[LISTS][ITEMS + 1];
};

static inline struct LIST(node) * node_of(struct world *w, char name)
{
	return name ? &w->items[name - 'a'].link : NULL;
}

static inline void model_insert(char *at, const char *names, size_t count)
{
	memmove(at + count, at, strlen(at) + 1);
	memcpy(at, names, count);
}

static inline void model_remove(char *at, size_t count)
{
	memmove(at, at + count, strlen(at + count) + 1);
}

static inline char *model_find(struct world *w, char name)
{
	char *at = NULL;

	for (int l = 0; l < LISTS && !at; l++)
		at = strchr(w->model[l], name);
	return at;
}

/* Moves the first @count names of @from to one end of @to, which may be the same. */
static inline void model_move(char *to, char *from, size_t count, bool tail)
{
	char run[ITEMS];

	memcpy(run, from, count);
	model_remove(from, count);
	model_insert(tail ? to + strlen(to) : to, run, count);
}

/* All heads are zeroed memory and nothing more. The first list gets @names. */
static inline void set_up(struct world *w, const char *names)
{
	memset(w, 0, sizeof(*w));
	for (int i = 0; i < ITEMS; i++)
		w->items[i].name = (char)('a' + i);
	model_insert(w->model[0], names, strlen(names));
	for (size_t i = strlen(names); i--;)
		LIST(add)(node_of(w, names[i]), &w->lists[0]);
}

static inline bool all_zero(const void *object, size_t bytes)
{
	static const char zero[2 * sizeof(void *)];

	return !memcmp(object, zero, bytes);
}

/* The loop must visit @names, and leave @cursor NULL. */
#define VISITS(names, cursor, name, loop)            \
	do {                                         \
		const char *expected = names;        \
                                                     \
		loop require((name) == *expected++); \
		require(!*expected && !(cursor));    \
	} while (0)

static inline void check_list(const LIST_HEAD_TYPE *list, const char *names)
{
	const struct LIST(node) * node, *ahead;
	const struct item *pos, *next, *first = LIST(first_entry)(list, struct item, link);
	size_t count = strlen(names);

	VISITS(names, node, LIST(entry)(node, struct item, link)->name, LIST(for_each)(node, list));
	VISITS(names, node, LIST(entry)(node, struct item, link)->name,
	       LIST(for_each_safe)(node, ahead, list));
	VISITS(names, pos, pos->name, LIST(for_each_entry)(pos, list, link));
	VISITS(names, pos, pos->name, LIST(for_each_entry_safe)(pos, next, list, link));
	VISITS(names, pos, pos->name, for (pos = first; pos; pos = LIST(next_entry)(pos, link)));
	pos = first;
	VISITS(names, pos, pos->name, LIST(for_each_entry_from)(pos, link));
	pos = first;
	VISITS(names + !!count, pos, pos->name, LIST(for_each_entry_continue)(pos, link));
	require(LIST(count_nodes)(list) == count);
	require(LIST(empty)(list) == !count && all_zero(list, sizeof(*list)) == !count);
	require(LIST(is_singular)(list) == (count == 1));
}

static inline void check_world(struct world *w)
{
	for (int l = 0; l < LISTS; l++)
		check_list(&w->lists[l], w->model[l]);
	for (struct item *item = w->items; item < w->items + ITEMS; item++) {
		bool linked = model_find(w, item->name);

		require(LIST(linked)(&item->link) == linked);
		require(all_zero(&item->link, sizeof(item->link)) == !linked);
		require(LIST(is_first)(&item->link, &w->lists[0]) ==
			(w->model[0][0] == item->name));
	}
}

/* Each item in turn has a callback that frees each other one. @del deletes from either list. */
static inline void check_callbacks(void (*del)(struct item *, LIST_HEAD_TYPE *, LIST_HEAD_TYPE *))
{
	enum {
		COUNT = 4
	};

	for (int round = 0; round < COUNT * COUNT; round++) {
		int killer = round / COUNT, victim = round % COUNT, visits[COUNT] = { 0 };
		LIST_HEAD_TYPE list = { 0 }, pending = { 0 };
		struct item *items[COUNT], *pos, *next;

		for (int i = COUNT; i--;) {
			items[i] = calloc(1, sizeof(*pos));
			items[i]->name = (char)i;
			LIST(add)(&items[i]->link, &list);
		}
		LIST(splice)(&list, &pending);
		while ((pos = LIST(pop_entry)(&pending, struct item, link))) {
			LIST(add)(&pos->link, &list);
			visits[(int)pos->name]++;
			if (pos->name == killer) {
				del(items[victim], &list, &pending);
				free(items[victim]);
			}
		}
		for (int i = 0; i < COUNT; i++)
			require(visits[i] == (i != victim || victim <= killer));
		require(LIST(count_nodes)(&list) == COUNT - 1);
		LIST(for_each_entry_safe)(pos, next, &list, link)
		{
			explicit_bzero(pos, sizeof(*pos));
			free(pos);
		}
	}
}

static inline void check_report(const char *where, const char *phrase)
{
	cr_assert_eq(test_bug_count(), 1, "%s: %u reports", where, test_bug_count());
	cr_assert_not_null(strstr(test_last_bug().where, where), "%s", test_last_bug().where);
	cr_assert_not_null(strstr(test_last_bug().what, phrase), "%s", test_last_bug().what);
}

/* The call must be reported once, in its own name, and leave the world `w` as it was. */
#define REFUSED(verb, arguments, phrase)                         \
	do {                                                     \
		struct world before;                             \
                                                                 \
		memcpy(&before, &w, sizeof(w));                  \
		test_catch_bugs();                               \
		LIST(verb) arguments;                            \
		check_report(#verb, phrase);                     \
		cr_assert_arr_eq(&before, &w, sizeof(w), #verb); \
	} while (0)

/* Under IL_DEBUG, a loop whose next step was taken off the list reports it and ends. */
static inline void check_broken_loops(void)
{
	struct item *pos, *next;
	struct world w;

	set_up(&w, "abcd");
	test_catch_bugs();
	LIST(for_each_entry)
	(pos, &w.lists[0], link) require(LIST(pop)(&w.lists[0]) == node_of(&w, 'a'));
	check_report("for_each", "not linked");

	test_catch_bugs();
	LIST(for_each_entry_safe)(pos, next, &w.lists[0], link)
	{
		require(LIST(pop)(&w.lists[0]) == node_of(&w, 'b'));
		LIST(pop)(&w.lists[0]);
	}
	check_report("for_each", "not linked");
}

#endif
