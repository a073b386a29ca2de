// SPDX-License-Identifier: MIT
/* What each call makes of a retired node, and the loops that start anywhere or cover a table. */
#include <inlay/compat/linux/hashtable.h>

#include <string.h>

#include "support/rcu_lists.h"
#include "support/support.h"

static struct il_list list;
static struct il_hlist hlist;
static struct entry e[5];

/* The keys that @loop meets, as the digits of a number. */
#define MET(loop)                                     \
	__extension__({                               \
		long digits = 0;                      \
		loop digits = digits * 10 + pos->key; \
		require(!pos);                        \
		digits;                               \
	})

/* Both lists get 1, 2 and 3. */
static void fill(void)
{
	il_list_init(&list);
	il_hlist_init(&hlist);
	for (long i = 4; i; i--) {
		e[i] = (struct entry){ .key = i };
		if (i < 4) {
			il_list_add_rcu(&e[i].list, &list);
			il_hlist_add_rcu(&e[i].hlist, &hlist);
		}
	}
}

static void retire(struct entry *entry)
{
	il_list_del_rcu(&entry->list);
	il_hlist_del_rcu(&entry->hlist);
}

static void expect_both(long keys)
{
	const struct entry *pos;

	require(MET(il_list_for_each_entry(pos, &list, list)) == keys);
	require(MET(il_hlist_for_each_entry(pos, &hlist, hlist)) == keys);
}

Test(rculist, a_retired_node_counts_as_unlinked_and_can_be_added_again)
{
	fill();
	retire(&e[3]);

	const struct entry retired = e[3];

	cr_assert(!il_list_linked(&e[3].list) && !il_hlist_linked(&e[3].hlist));
	cr_assert(!il_list_is_last(&e[3].list, &list) && il_list_is_last(&e[2].list, &list));
	retire(&e[3]);
	retire(&e[4]);
	il_list_del(&e[3].list);
	il_hlist_del(&e[3].hlist);
	cr_assert(!memcmp(&e[3], &retired, sizeof(retired)), "a reader lost its way forward");
	expect_both(12);

	il_list_add_rcu(&e[3].list, &list);
	il_hlist_add_rcu(&e[3].hlist, &hlist);
	retire(&e[1]);
	il_list_add(&e[1].list, &list);
	il_hlist_add(&e[1].hlist, &hlist);
	retire(&e[3]);
	il_list_move(&e[3].list, &list);
	il_hlist_move(&e[3].hlist, &hlist);
	expect_both(312);

	/* The stale link of 1 leads to 2, which does not make them neighbours. */
	for (int way = 0; way < 2; way++) {
		fill();
		retire(&e[1]);
		il_list_swap(&e[1 + way].list, &e[2 - way].list);
		il_hlist_replace(&e[2].hlist, &e[1].hlist);
		cr_assert(!il_list_linked(&e[2].list));
		expect_both(13);
	}
}

Test(rculist, loops_go_on_from_a_retired_entry_and_cover_a_table)
{
	struct il_hlist table[4] = { IL_HLIST_INIT };
	const struct entry *pos;
	int evaluated = 0;

	fill();
	retire(&e[1]);
	cr_assert_eq((pos = &e[1], MET(il_list_for_each_entry_continue_rcu(pos, &list, list))), 23);
	cr_assert_eq(MET(il_list_for_each_entry_continue_rcu(pos, (evaluated++, &list), list)), 23);
	cr_assert_eq((pos = &e[1], MET(il_list_for_each_entry_from_rcu(pos, &list, list))), 123);
	cr_assert_eq(MET(il_list_for_each_entry_from_rcu(pos, (evaluated++, &list), list)), 0);
	cr_assert_eq((pos = &e[1], MET(il_hlist_for_each_entry_continue_rcu(pos, hlist))), 23);
	cr_assert_eq(MET(il_hlist_for_each_entry_continue_rcu(pos, hlist)), 0);
	cr_assert_eq((pos = &e[1], MET(il_hlist_for_each_entry_from_rcu(pos, hlist))), 123);
	cr_assert_eq(MET(il_hlist_for_each_entry_from_rcu(pos, hlist)), 0);
	cr_assert_eq(evaluated, 2);

	/* An empty list still has an end for a reader that stands on what it held. */
	retire(&e[2]);
	retire(&e[3]);
	cr_assert_eq((pos = &e[1], MET(il_list_for_each_entry_continue_rcu(pos, &list, list))), 23);
	cr_assert_eq(MET(il_list_for_each_entry_rcu(pos, &list, list)), 0);

	for (uint64_t i = 1; i <= 4; i++)
		il_hlist_table_add_rcu(&e[i].hlist, table, i % 2 * 3);
	cr_assert_eq(MET(il_hlist_table_for_each_possible_rcu(pos, table, hlist, (evaluated++, 7))),
		     31);
	cr_assert_eq(evaluated, 3);
	il_hlist_table_for_each_entry_rcu(pos, table, hlist)
		if (pos->key == 2)
			break;
	cr_assert_eq(pos, &e[2]);
	cr_assert_eq(MET(il_hlist_table_for_each_entry_rcu(
			     pos, table, hlist) if (il_hlist_del_rcu(&e[pos->key].hlist), true)),
		     4231);
	cr_assert(il_hlist_table_empty(table));
}

Test(rculist, the_kernels_spelling_leaves_its_own_marks)
{
	DEFINE_HASHTABLE(table, 3);
	LIST_HEAD(head);
	const struct entry *pos;
	int bucket;

	fill();
	for (int i = 1; i <= 3; i++) {
		list_add_tail_rcu(&e[i].linux_list, &head);
		hash_add_rcu(table, &e[i].linux_hlist, 5);
	}
	list_del_rcu(&e[1].linux_list);
	list_replace_rcu(&e[2].linux_list, &e[4].linux_list);
	cr_assert(e[1].linux_list.prev == LIST_POISON2 && e[2].linux_list.prev == LIST_POISON2);
	cr_assert_eq(list_entry_rcu(e[1].linux_list.next, struct entry, linux_list), &e[2]);
	list_for_each_entry_rcu(pos, &head, linux_list, lockdep_is_held(&no_such_lock))
		cr_assert_geq(pos->key, 3);
	cr_assert(list_entry_is_head(pos, &head, linux_list));

	cr_assert_eq(MET(hash_for_each_possible_rcu(table, pos, linux_hlist, 5)), 321);
	hash_del_rcu(&e[3].linux_hlist);
	hash_del_rcu(&e[3].linux_hlist);
	cr_assert(!hash_hashed(&e[3].linux_hlist) && e[3].linux_hlist.next == &e[2].linux_hlist);
	hlist_replace_rcu(&e[2].linux_hlist, &e[4].linux_hlist);
	hlist_del_rcu(&e[1].linux_hlist);
	cr_assert(e[1].linux_hlist.pprev == LIST_POISON2 && e[2].linux_hlist.pprev == LIST_POISON2);
	cr_assert_eq(MET(hash_for_each_rcu(table, bucket, pos, linux_hlist)), 4);
}

#ifdef IL_DEBUG
#define REFUSED(call, phrase)                                                           \
	do {                                                                            \
		test_catch_bugs();                                                      \
		call;                                                                   \
		require(test_bug_count() == 1 && strstr(test_last_bug().what, phrase)); \
	} while (0)

Test(rculist, misuse_is_reported_and_changes_nothing)
{
	struct heads heads;
	const struct entry *pos;

	for (enum spelling spelling = LIST; spelling <= LINUX_LIST; spelling++) {
		memset(e, 0, sizeof(e));
		heads_init(&heads, spelling);
		make_change(&heads, ADD, NULL, &e[1]);
		make_change(&heads, ADD, NULL, &e[2]);
		make_change(&heads, DEL, &e[2], NULL);
		for (enum change change = ADD; change < DEL; change++) {
			if (change >= ADD_BEFORE)
				REFUSED(make_change(&heads, change, &e[2], &e[3]),
					spelling == LINUX_LIST ? "" : "not linked");
			if (has_change(&heads, change) && spelling != LINUX_LIST)
				REFUSED(make_change(&heads, change, &e[1], &e[1]),
					"already linked");
		}
		cr_assert_eq(read_first(&heads), &e[1]);
	}
	REFUSED(list_del_rcu(&e[2].linux_list), "already deleted");
	REFUSED(list_add_rcu(&e[1].linux_list, &heads.linux_list), "added twice");

	/* The plain loops do not follow a stale link. */
	fill();
	retire(&e[2]);
	pos = &e[2];
	REFUSED(require(!MET(il_list_for_each_entry_from_reverse(pos, &list, list))), "not linked");
	pos = &e[2];
	REFUSED(require(!MET(il_hlist_for_each_entry_from(pos, hlist))), "not linked");

	/* A back link that was zeroed by mistake does not pass for a retired node's. */
	e[1].list.prev = NULL;
	e[1].hlist.pprev = NULL;
	REFUSED(il_list_del_rcu(&e[1].list), "corrupt");
	REFUSED(il_hlist_del_rcu(&e[1].hlist), "not linked");

	fill();
	REFUSED(il_list_for_each_entry_rcu(pos, &list, list) il_list_del(&e[1].list),
		"zeroed under a reader");
}
#endif
