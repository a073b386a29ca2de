/* SPDX-License-Identifier: MIT */
#include <linux/list.h>
#include <linux/list_sort.h>
#include <string.h>

#include "support/support.h"

SUITE(compat);

/* Over-aligned, so that UBSan objects to any member access through a pseudo-entry. */
struct item {
	_Alignas(64) int key;
	struct list_head link;
};

static struct item items[300];
static struct list_head one, two;

/* Entries are written as letters. */
#define AT(letter) (&items[(letter) - 'a'])
#define LINK(letter) (&AT(letter)->link)

static void fill(struct list_head *head, const char *letters)
{
	INIT_LIST_HEAD(head);
	for (; *letters; letters++) {
		AT(*letters)->key = (unsigned char)*letters;
		list_add_tail(LINK(*letters), head);
	}
}

static bool reads(const struct list_head *head, const char *letters)
{
	const struct list_head *link = head;
	size_t length = letters ? strlen(letters) : 0;

	if (!letters)
		return true;
	for (; *letters; letters++, link = link->next)
		if (link->next != LINK(*letters) || link->next->prev != link)
			return false;
	return link->next == head && head->prev == link && list_count_nodes(head) == length &&
	       list_empty(head) == !length && list_empty_careful(head) == !length &&
	       list_is_singular(head) == (length == 1);
}

/* From two lists, @call makes two others. NULL stands for a head that is left stale. */
#define TURNS(one_before, two_before, call, one_after, two_after) \
	do {                                                      \
		fill(&one, one_before);                           \
		fill(&two, two_before);                           \
		call;                                             \
		require(reads(&one, one_after));                  \
		require(reads(&two, two_after));                  \
	} while (0)

#ifdef IL_DEBUG
/* With @damage done to the list "abc", @call is reported once and changes no link. */
#define REFUSED(damage, call, phrase)                                                   \
	do {                                                                            \
		struct item before[4];                                                  \
                                                                                        \
		fill(&one, "abc");                                                      \
		fill(&two, "");                                                         \
		damage;                                                                 \
		memcpy(before, items, sizeof(before));                                  \
		test_catch_bugs();                                                      \
		call;                                                                   \
		require(test_bug_count() == 1 && strstr(test_last_bug().what, phrase)); \
		cr_assert_arr_eq(before, items, sizeof(before), #call);                 \
		require(list_empty(&two));                                              \
	} while (0)

Test(compat, debug_refuses_damaged_links_and_changes_nothing)
{
	struct list_head *const a = LINK('a'), *const b = LINK('b'), *const c = LINK('c');
	struct list_head *const spare = LINK('d');

	REFUSED(list_del(b), list_del(b), "already deleted");
	REFUSED(b->prev = LIST_POISON2, list_del_init(b), "already deleted");
	REFUSED(b->next = NULL, list_del_init_careful(b), "corrupt");
	REFUSED(b->prev = NULL, list_move(b, &two), "corrupt");
	REFUSED(c->prev = a, list_move_tail(b, &two), "corrupt");
	REFUSED(a->next = c, __list_del_entry(b), "corrupt");
	REFUSED(b->prev = NULL, list_add_tail(spare, b), "uninitialised");
	REFUSED(b->next = NULL, list_add(spare, b), "uninitialised");
	REFUSED(a->next = c, list_add_tail(spare, b), "corrupt");
	REFUSED(c->prev = a, list_add(spare, b), "corrupt");
	REFUSED((void)0, list_add(a, &one), "twice");
	REFUSED((void)0, list_add_tail(c, &one), "twice");
}
#endif

Test(compat, each_list_change_gives_the_kernels_result)
{
	TURNS("abcd", "", __list_del(LINK('a'), LINK('d')), "ad", "");
	TURNS("abc", "", __list_del_entry(LINK('b')), "ac", "");
	TURNS("ab", "", list_add(LINK('c'), &one), "cab", "");
	TURNS("abc", "", list_del(LINK('b')), "ac", "");
	require(LINK('b')->next == LIST_POISON1 && LINK('b')->prev == LIST_POISON2);
	TURNS("abc", "", (list_del_init(LINK('a')), list_del_init(LINK('a'))), "bc", "");
	TURNS("abc", "", list_del_init_careful(LINK('c')), "ab", "");
	require(reads(LINK('c'), ""));
	TURNS("abc", "", list_replace(LINK('b'), LINK('d')), "adc", "");
	TURNS("ab", "x", list_replace_init(&one, &two), "", "ab");
	TURNS("", "x", list_replace_init(&one, &two), "", "");
	TURNS("abc", "", list_swap(LINK('a'), LINK('b')), "bac", "");
	TURNS("abc", "", list_swap(LINK('b'), LINK('a')), "bac", "");
	TURNS("abc", "", list_swap(LINK('a'), LINK('c')), "cba", "");
	TURNS("a", "xy", list_swap(LINK('a'), LINK('y')), "y", "xa");
	TURNS("abc", "x", list_move(LINK('b'), &two), "ac", "bx");
	TURNS("abc", "x", list_move_tail(LINK('b'), &two), "ac", "xb");
	TURNS("abc", "", list_move_tail(LINK('c'), &one), "abc", "");
	TURNS("abcd", "", list_bulk_move_tail(&one, LINK('b'), LINK('c')), "adbc", "");
	TURNS("abc", "", list_bulk_move_tail(&one, LINK('a'), LINK('c')), "abc", "");
	TURNS("abc", "", (list_rotate_left(&one), list_rotate_left(&two)), "bca", "");
	TURNS("abcd", "", list_rotate_to_front(LINK('c'), &one), "cdab", "");
	TURNS("abc", "x", list_cut_position(&two, &one, LINK('b')), "c", "ab");
	TURNS("abc", "x", list_cut_position(&two, &one, LINK('c')), "", "abc");
	TURNS("abc", "x", list_cut_position(&two, &one, &one), "abc", "");
	TURNS("", "x", list_cut_position(&two, &one, &one), "", "x");
	TURNS("a", "x", list_cut_position(&two, &one, LINK('x')), "a", "x");
	TURNS("abc", "x", list_cut_before(&two, &one, LINK('c')), "c", "ab");
	TURNS("abc", "x", list_cut_before(&two, &one, LINK('a')), "abc", "");
	TURNS("abc", "x", list_cut_before(&two, &one, &one), "", "abc");
	TURNS("", "x", list_cut_before(&two, &one, &one), "", "");
	TURNS("ab", "xy", list_splice(&one, &two), NULL, "abxy");
	TURNS("ab", "xy", list_splice_tail(&one, &two), NULL, "xyab");
	TURNS("", "xy", list_splice_init(&one, &two), "", "xy");
	TURNS("ab", "", list_splice_init(&one, &two), "", "ab");
	TURNS("ab", "xy", list_splice_tail_init(&one, &two), "", "xyab");
	require(list_is_first(LINK('x'), &two) && !list_is_first(LINK('y'), &two));
	require(list_is_last(LINK('b'), &two) && !list_is_last(LINK('a'), &two));
#ifdef IL_DEBUG
	test_catch_bugs();
	TURNS("ab", "", (list_del(LINK('a')), list_del(LINK('a'))), "b", "");
	TURNS("ab", "", list_add_tail(LINK('b'), &one), "ab", "");
	require(test_bug_count() == 2);
#endif
}

/* On "abcd" and with the cursor at 'b', @loop sees @letters and stops at the head. */
#define VISITS(loop, entry, then, letters)                       \
	do {                                                     \
		char seen[8] = "", *end = seen;                  \
                                                                 \
		fill(&head, "abcd");                             \
		pos = AT('b');                                   \
		link = LINK('b');                                \
		loop                                             \
		{                                                \
			*end++ = (char)(entry)->key;             \
			then;                                    \
		}                                                \
		require(!strcmp(seen, letters));                 \
		require(list_entry_is_head(entry, &head, link)); \
	} while (0)
#define LINKS(loop, then, letters) VISITS(loop, list_entry(link, struct item, link), then, letters)

Test(compat, each_list_loop_visits_its_range_and_ends_at_the_head)
{
	struct list_head head, *link, *next;
	struct item *pos, *n;

	LINKS(list_for_each(link, &head), , "abcd");
	LINKS(list_for_each_prev(link, &head), , "dcba");
	LINKS(list_for_each_reverse(link, &head), , "dcba");
	LINKS(list_for_each_continue(link, &head), , "cd");
	LINKS(list_for_each_safe(link, next, &head), list_del(link), "abcd");
	LINKS(list_for_each_prev_safe(link, next, &head), list_del(link), "dcba");
	VISITS(list_for_each_entry(pos, &head, link), pos, , "abcd");
	VISITS(list_for_each_entry_reverse(pos, &head, link), pos, , "dcba");
	VISITS(list_for_each_entry_continue(pos, &head, link), pos, , "cd");
	VISITS(list_for_each_entry_continue_reverse(pos, &head, link), pos, , "a");
	VISITS(list_for_each_entry_from(pos, &head, link), pos, , "bcd");
	VISITS(list_for_each_entry_from_reverse(pos, &head, link), pos, , "ba");
	VISITS(list_for_each_entry_safe(pos, n, &head, link), pos, list_del(&pos->link), "abcd");
	require(!list_first_entry_or_null(&head, struct item, link));
	VISITS(list_for_each_entry_safe_reverse(pos, n, &head, link), pos, list_del(&pos->link),
	       "dcba");
	VISITS(list_for_each_entry_safe_continue(pos, n, &head, link), pos, list_del(&pos->link),
	       "cd");
	VISITS(list_for_each_entry_safe_from(pos, n, &head, link), pos, list_del(&pos->link),
	       "bcd");
	VISITS(list_for_each_entry_safe(pos, n, &head, link), pos,
	       (list_del(&n->link), list_safe_reset_next(pos, n, link)), "ac");

	fill(&head, "abc");
	require(list_next_entry(pos, link) == AT('a') && list_prev_entry(pos, link) == AT('c'));
	n = NULL;
	require(list_prepare_entry(n, &head, link) == pos);
	n = list_first_entry_or_null(&head, struct item, link);
	require(list_prepare_entry(n, &head, link) == AT('a'));
	require(list_next_entry_circular(n, &head, link) == AT('b'));
	require(list_prev_entry_circular(n, &head, link) == AT('c'));
	require(list_next_entry_circular(AT('c'), &head, link) == AT('a'));
	require(list_prev_entry_circular(AT('c'), &head, link) == AT('b'));
}

/* Returns 1 or @priv's value. The entries start in the order of their addresses. */
static int goes_after(void *priv, const struct list_head *a, const struct list_head *b)
{
	require(a < b);
	if (container_of(a, struct item, link)->key > container_of(b, struct item, link)->key)
		return 1;
	return *(const int *)priv;
}

Test(compat, list_sort_is_stable_and_passes_the_earlier_entry_first)
{
	uint64_t random = test_seed();

	for (size_t count = 0; count <= 300; count += count < 70 ? 1 : 23) {
		int otherwise = -(int)test_below(&random, 2);
		struct item *pos, *last = NULL;
		LIST_HEAD(head);

		for (size_t i = 0; i < count; i++) {
			items[i].key = (int)test_below(&random, count / 3 + 2);
			list_add_tail(&items[i].link, &head);
		}
		list_sort(&otherwise, &head, goes_after);
		list_for_each_entry(pos, &head, link) {
			require(pos->link.prev == (last ? &last->link : &head));
			require(!last || last->key < pos->key ||
				(last->key == pos->key && last < pos));
			last = pos;
		}
		require(head.prev == (last ? &last->link : &head));
		require(list_count_nodes(&head) == count);
	}
}
