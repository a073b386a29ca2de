/* SPDX-License-Identifier: MIT */
/* The four lists with RCU forms behind one set of calls, so that one test body serves them all. */
#ifndef TEST_RCU_LISTS_H
#define TEST_RCU_LISTS_H

#include <inlay/compat/linux/rculist.h>
#include <inlay/rculist.h>

enum spelling {
	LIST,
	HLIST,
	LINUX_LIST,
	LINUX_HLIST,
	SPELLINGS
};

enum change {
	ADD,
	ADD_TAIL,
	/* The rest need a linked entry. */
	ADD_BEFORE,
	ADD_AFTER,
	REPLACE,
	DEL,
	CHANGES
};

struct entry {
	long key;
	struct il_list_node list;
	struct il_hlist_node hlist;
	struct list_head linux_list;
	struct hlist_node linux_hlist;
};

struct heads {
	enum spelling spelling; /* the one in use */
	struct il_list list;
	struct il_hlist hlist;
	struct list_head linux_list;
	struct hlist_head linux_hlist;
};

static inline void heads_init(struct heads *heads, enum spelling spelling)
{
	*heads = (struct heads){ .spelling = spelling };
	INIT_LIST_HEAD(&heads->linux_list);
}

static inline bool has_change(const struct heads *heads, enum change change)
{
	if (heads->spelling == LINUX_HLIST)
		return change == ADD || change >= REPLACE;
	return heads->spelling != HLIST || change != ADD_TAIL;
}

/* clang-format off */
#define CASE(spelling, change, call) case (spelling) * CHANGES + (change): call; break
/* clang-format on */

/* @at is the linked entry, if @change needs one, and @fresh the one to put in, if it does that. */
static inline void make_change(struct heads *heads, enum change change, struct entry *at,
			       struct entry *fresh)
{
	switch (heads->spelling * CHANGES + change) {
		CASE(LIST, ADD, il_list_add_rcu(&fresh->list, &heads->list));
		CASE(LIST, ADD_TAIL, il_list_add_tail_rcu(&fresh->list, &heads->list));
		CASE(LIST, ADD_BEFORE, il_list_add_before_rcu(&fresh->list, &at->list));
		CASE(LIST, ADD_AFTER, il_list_add_after_rcu(&fresh->list, &at->list));
		CASE(LIST, REPLACE, il_list_replace_rcu(&at->list, &fresh->list));
		CASE(LIST, DEL, il_list_del_rcu(&at->list));
		CASE(HLIST, ADD, il_hlist_add_rcu(&fresh->hlist, &heads->hlist));
		CASE(HLIST, ADD_BEFORE, il_hlist_add_before_rcu(&fresh->hlist, &at->hlist));
		CASE(HLIST, ADD_AFTER, il_hlist_add_after_rcu(&fresh->hlist, &at->hlist));
		CASE(HLIST, REPLACE, il_hlist_replace_rcu(&at->hlist, &fresh->hlist));
		CASE(HLIST, DEL, il_hlist_del_rcu(&at->hlist));
		CASE(LINUX_LIST, ADD, list_add_rcu(&fresh->linux_list, &heads->linux_list));
		CASE(LINUX_LIST, ADD_TAIL,
		     list_add_tail_rcu(&fresh->linux_list, &heads->linux_list));
		CASE(LINUX_LIST, ADD_BEFORE,
		     list_add_tail_rcu(&fresh->linux_list, &at->linux_list));
		CASE(LINUX_LIST, ADD_AFTER, list_add_rcu(&fresh->linux_list, &at->linux_list));
		CASE(LINUX_LIST, REPLACE, list_replace_rcu(&at->linux_list, &fresh->linux_list));
		CASE(LINUX_LIST, DEL, list_del_rcu(&at->linux_list));
		CASE(LINUX_HLIST, ADD,
		     hlist_add_head_rcu(&fresh->linux_hlist, &heads->linux_hlist));
		CASE(LINUX_HLIST, REPLACE,
		     hlist_replace_rcu(&at->linux_hlist, &fresh->linux_hlist));
		CASE(LINUX_HLIST, DEL,
		     (at->key % 2 ? hlist_del_rcu : hlist_del_init_rcu)(&at->linux_hlist));
	default:
		__builtin_trap();
	}
}

static inline void read_all(const struct heads *heads,
			    void (*visit)(const struct entry *entry, void *arg), void *arg)
{
	const struct entry *pos;

	if (heads->spelling == LIST)
		il_list_for_each_entry_rcu(pos, &heads->list, list)
			visit(pos, arg);
	else if (heads->spelling == HLIST)
		il_hlist_for_each_entry_rcu(pos, &heads->hlist, hlist)
			visit(pos, arg);
	else if (heads->spelling == LINUX_LIST)
		list_for_each_entry_rcu(pos, &heads->linux_list, linux_list)
			visit(pos, arg);
	else
		hlist_for_each_entry_rcu(pos, &heads->linux_hlist, linux_hlist)
			visit(pos, arg);
}

static inline const struct entry *read_first(const struct heads *heads)
{
	if (heads->spelling == LIST)
		return il_list_first_entry_rcu(&heads->list, struct entry, list);
	if (heads->spelling == HLIST)
		return il_hlist_first_entry_rcu(&heads->hlist, struct entry, hlist);
	if (heads->spelling == LINUX_LIST)
		return list_first_or_null_rcu(&heads->linux_list, struct entry, linux_list);

	const struct entry *pos;

	hlist_for_each_entry_rcu(pos, &heads->linux_hlist, linux_hlist)
		break;
	return pos;
}

#endif
