/* SPDX-License-Identifier: MIT */
/*
 * The kernel's doubly linked lists: the circular list_head, and the hlist with a one-word head.
 *
 * Unlike <inlay/list.h>, an empty list points to itself, so it must be initialised and cannot be
 * moved, and a deleted entry is poisoned. docs/porting.md lists the differences.
 *
 * Everything is O(1) but the loops and the counts. Changes need the caller's lock; without it
 * only list_empty(), list_empty_careful(), hlist_empty() and hlist_unhashed_lockless() may run.
 * Under IL_DEBUG, adding to and deleting from a list_head check the neighbouring links.
 */
#ifndef IL_LINUX_LIST_H_
#define IL_LINUX_LIST_H_

#include <inlay/bug.h>
#include <inlay/compat/linux/container_of.h>
#include <inlay/compat/parts/hlist.h>
#include <inlay/compat/parts/list_loops.h>
#include <inlay/compat/parts/list_types.h>

/**
 * LIST_HEAD_INIT() - The initialiser of an empty list.
 * @name: The list that is being initialised.
 */
/* clang-format off */
#define LIST_HEAD_INIT(name) { &(name), &(name) }
/* clang-format on */

#define IL_LINUX_LIST_HEAD_(name) struct list_head name = LIST_HEAD_INIT(name)

#ifndef LIST_HEAD
/**
 * LIST_HEAD() - Define an empty list.
 * @name: The variable's name.
 *
 * <sys/queue.h> has a LIST_HEAD() of two arguments. Include it first, and both forms work.
 */
#define LIST_HEAD(name) IL_LINUX_LIST_HEAD_(name)
#else
#undef LIST_HEAD
#define IL_BSD_LIST_HEAD_(name, type)  \
	struct name {                  \
		struct type *lh_first; \
	}
#define IL_THIRD_(first, second, third, ...) third
#define LIST_HEAD(...) IL_THIRD_(__VA_ARGS__, IL_BSD_LIST_HEAD_, IL_LINUX_LIST_HEAD_, )(__VA_ARGS__)
#endif

/* Makes @next follow @prev. The forward link is the one that list_empty() reads without a lock. */
static inline void il_linux_list_join_(struct list_head *prev, struct list_head *next)
{
	IL_LINUX_STORE_(&next->prev, prev);
	IL_LINUX_STORE_(&prev->next, next);
}

/* Puts the chain from @first to @last between @prev and @next. */
static inline void il_linux_list_insert_(struct list_head *prev, struct list_head *first,
					 struct list_head *last, struct list_head *next)
{
	il_linux_list_join_(last, next);
	il_linux_list_join_(prev, first);
}

/* The IL_DEBUG checks. Each reports in the name of @where, and returns true if it did. */

static IL_INLINE_ bool il_linux_list_bad_del_(const struct list_head *entry, const char *where)
{
	return IL_DEBUG_ &&
	       (il_bug_if_(entry->next == LIST_POISON1 || entry->prev == LIST_POISON2,
			   "entry is already deleted", where, entry) ||
		il_bug_if_(!entry->next || !entry->prev || entry->next->prev != entry ||
				   entry->prev->next != entry,
			   "corrupt list", where, entry));
}

static IL_INLINE_ bool il_linux_list_bad_add_(const struct list_head *entry,
					      const struct list_head *prev,
					      const struct list_head *next, const char *where)
{
	return IL_DEBUG_ &&
	       (il_bug_if_(!prev || !next || prev == LIST_POISON2 || prev->next != next ||
				   next->prev != prev,
			   "corrupt or uninitialised list", where, entry) ||
		il_bug_if_(entry == prev || entry == next, "entry is added twice", where, entry));
}

/* Closes the list over @entry. False if IL_DEBUG refused. */
static inline bool il_linux_list_unlink_(struct list_head *entry)
{
	if (il_linux_list_bad_del_(entry, __func__))
		return false;
	il_linux_list_join_(entry->prev, entry->next);
	return true;
}

/**
 * INIT_LIST_HEAD() - Make a list empty, or mark an entry as on no list.
 * @list: The head or entry.
 */
static inline void INIT_LIST_HEAD(struct list_head *list)
{
	il_linux_list_join_(list, list);
}

/**
 * __list_add() - Insert an entry between two neighbours.
 * @entry: An entry that is on no list.
 * @prev: The link to go before it.
 * @next: The link that now follows @prev.
 */
static inline void __list_add(struct list_head *entry, struct list_head *prev,
			      struct list_head *next)
{
	if (il_linux_list_bad_add_(entry, prev, next, __func__))
		return;
	il_linux_list_insert_(prev, entry, entry, next);
}

/**
 * __list_del() - Drop whatever lies between two links of a list.
 * @prev: The last link to keep before the gap.
 * @next: The first link to keep after it.
 */
static inline void __list_del(struct list_head *prev, struct list_head *next)
{
	il_linux_list_join_(prev, next);
}

/**
 * __list_del_entry() - Take an entry off its list, and leave its own links as they are.
 * @entry: The entry.
 */
static inline void __list_del_entry(struct list_head *entry)
{
	il_linux_list_unlink_(entry);
}

/**
 * list_add() - Insert an entry at the front of a list.
 * @entry: An entry that is on no list.
 * @head: The list, or an entry to insert after.
 */
static inline void list_add(struct list_head *entry, struct list_head *head)
{
	__list_add(entry, head, head->next);
}

/**
 * list_add_tail() - Insert an entry at the back of a list.
 * @entry: An entry that is on no list.
 * @head: The list, or an entry to insert before.
 */
static inline void list_add_tail(struct list_head *entry, struct list_head *head)
{
	__list_add(entry, head->prev, head);
}

/**
 * list_del() - Take an entry off its list and poison its links.
 * @entry: The entry. It may be added again, but not deleted again.
 */
static inline void list_del(struct list_head *entry)
{
	if (!il_linux_list_unlink_(entry))
		return;
	entry->next = (struct list_head *)LIST_POISON1;
	entry->prev = (struct list_head *)LIST_POISON2;
}

/**
 * list_del_init() - Take an entry off its list and initialise it.
 * @entry: The entry. list_empty() is then true of it, and it may be deleted again.
 */
static inline void list_del_init(struct list_head *entry)
{
	if (il_linux_list_unlink_(entry))
		INIT_LIST_HEAD(entry);
}

/**
 * list_del_init_careful() - As list_del_init(), for an entry that another thread watches.
 * @entry: The entry.
 *
 * A thread that finds list_empty_careful() true of @entry sees all that came before this call.
 */
static inline void list_del_init_careful(struct list_head *entry)
{
	if (!il_linux_list_unlink_(entry))
		return;
	IL_LINUX_STORE_(&entry->prev, entry);
	__atomic_store_n(&entry->next, entry, __ATOMIC_RELEASE);
}

/**
 * list_empty() - Test whether a list has no entries.
 * @head: The list.
 *
 * Return: 1 or 0.
 */
static inline int list_empty(const struct list_head *head)
{
	return IL_LINUX_LOAD_(&head->next) == head;
}

/**
 * list_empty_careful() - Test whether a list is empty and no deletion is half done.
 * @head: The list, or an entry that another thread passes to list_del_init_careful().
 *
 * Return: 1 or 0.
 */
static inline int list_empty_careful(const struct list_head *head)
{
	return __atomic_load_n(&head->next, __ATOMIC_ACQUIRE) == head &&
	       IL_LINUX_LOAD_(&head->prev) == head;
}

/**
 * list_is_first() - Test whether an entry is the first of a list.
 * @list: The entry.
 * @head: The list.
 *
 * Return: 1 or 0.
 */
static inline int list_is_first(const struct list_head *list, const struct list_head *head)
{
	return list->prev == head;
}

/**
 * list_is_last() - Test whether an entry is the last of a list.
 * @list: The entry.
 * @head: The list.
 *
 * Return: 1 or 0.
 */
static inline int list_is_last(const struct list_head *list, const struct list_head *head)
{
	return list->next == head;
}

/**
 * list_is_singular() - Test whether a list has exactly one entry.
 * @head: The list.
 *
 * Return: 1 or 0.
 */
static inline int list_is_singular(const struct list_head *head)
{
	return head->next == head->prev && !list_empty(head);
}

/**
 * list_count_nodes() - Count a list's entries, in O(n).
 * @head: The list.
 *
 * Return: The count.
 */
static inline size_t list_count_nodes(const struct list_head *head)
{
	const struct list_head *link;
	size_t count = 0;

	list_for_each(link, head)
		count++;
	return count;
}

/**
 * list_replace() - Put one entry in the place of another.
 * @old: The entry, or head, to take out. Its links are then stale.
 * @entry: Its replacement, which is on no list.
 */
static inline void list_replace(struct list_head *old, struct list_head *entry)
{
	/* If @old is an empty head, the first join makes @entry its own predecessor. */
	il_linux_list_join_(entry, old->next);
	il_linux_list_join_(old->prev, entry);
}

/**
 * list_replace_init() - As list_replace(), and initialise the old entry.
 * @old: The entry, or head, to take out.
 * @entry: Its replacement, which is on no list.
 */
static inline void list_replace_init(struct list_head *old, struct list_head *entry)
{
	list_replace(old, entry);
	INIT_LIST_HEAD(old);
}

/**
 * list_swap() - Exchange the places of two entries, of one list or of two.
 * @entry1: An entry.
 * @entry2: Another.
 */
static inline void list_swap(struct list_head *entry1, struct list_head *entry2)
{
	struct list_head place;

	list_replace(entry1, &place);
	list_replace(entry2, entry1);
	list_replace(&place, entry2);
}

/**
 * list_move() - Move an entry to the front of a list.
 * @list: The entry.
 * @head: The list that takes it.
 */
static inline void list_move(struct list_head *list, struct list_head *head)
{
	if (il_linux_list_unlink_(list))
		list_add(list, head);
}

/**
 * list_move_tail() - Move an entry to the back of a list.
 * @list: The entry.
 * @head: The list that takes it.
 */
static inline void list_move_tail(struct list_head *list, struct list_head *head)
{
	if (il_linux_list_unlink_(list))
		list_add_tail(list, head);
}

/**
 * list_bulk_move_tail() - Move a run of entries to the back of a list.
 * @head: The list.
 * @first: The first entry of the run.
 * @last: Its last entry, which may be @first.
 */
static inline void list_bulk_move_tail(struct list_head *head, struct list_head *first,
				       struct list_head *last)
{
	il_linux_list_join_(first->prev, last->next);
	il_linux_list_insert_(head->prev, first, last, head);
}

/**
 * list_rotate_left() - Move a list's first entry, if any, to the back.
 * @head: The list.
 */
static inline void list_rotate_left(struct list_head *head)
{
	if (!list_empty(head))
		list_move_tail(head->next, head);
}

/**
 * list_rotate_to_front() - Rotate a list until an entry is its first.
 * @list: The entry.
 * @head: The list.
 */
static inline void list_rotate_to_front(struct list_head *list, struct list_head *head)
{
	list_move_tail(head, list);
}

/* Makes @list of the entries of @head up to @last, or of none if @last is @head. */
static inline void il_linux_list_cut_(struct list_head *list, struct list_head *head,
				      struct list_head *last)
{
	INIT_LIST_HEAD(list);
	if (last != head)
		list_bulk_move_tail(list, head->next, last);
}

/**
 * list_cut_position() - Move the front of a list, up to and with an entry, to another head.
 * @list: The head that takes the entries. What it held is forgotten.
 * @head: The list to cut. If it is empty, @list is left as it is.
 * @entry: The last entry to move, or @head to move none.
 */
static inline void list_cut_position(struct list_head *list, struct list_head *head,
				     struct list_head *entry)
{
	bool foreign = list_is_singular(head) && entry != head && entry != head->next;

	if (!list_empty(head) && !foreign)
		il_linux_list_cut_(list, head, entry);
}

/**
 * list_cut_before() - Move the front of a list, up to but without an entry, to another head.
 * @list: The head that takes the entries. What it held is forgotten.
 * @head: The list to cut.
 * @entry: The first entry to stay, or @head to move all.
 */
static inline void list_cut_before(struct list_head *list, struct list_head *head,
				   struct list_head *entry)
{
	il_linux_list_cut_(list, head, entry->prev);
}

#ifndef __list_splice
/**
 * __list_splice() - Put all of one list between two neighbours.
 * @list: A list with at least one entry. Its head is then stale.
 * @prev: The link to go before the entries.
 * @next: The link that now follows @prev.
 */
static inline void __list_splice(const struct list_head *list, struct list_head *prev,
				 struct list_head *next)
{
	il_linux_list_insert_(prev, list->next, list->prev, next);
}
#endif

/**
 * list_splice() - Move all of one list to the front of another.
 * @list: The list to take from. Its head is then stale.
 * @head: The list that takes the entries.
 */
static inline void list_splice(const struct list_head *list, struct list_head *head)
{
	if (!list_empty(list))
		il_linux_list_insert_(head, list->next, list->prev, head->next);
}

/**
 * list_splice_tail() - Move all of one list to the back of another.
 * @list: The list to take from. Its head is then stale.
 * @head: The list that takes the entries.
 */
static inline void list_splice_tail(const struct list_head *list, struct list_head *head)
{
	list_splice(list, head->prev);
}

/**
 * list_splice_init() - As list_splice(), and leave the first list empty.
 * @list: The list to take from.
 * @head: The list that takes the entries.
 */
static inline void list_splice_init(struct list_head *list, struct list_head *head)
{
	list_splice(list, head);
	INIT_LIST_HEAD(list);
}

/**
 * list_splice_tail_init() - As list_splice_tail(), and leave the first list empty.
 * @list: The list to take from.
 * @head: The list that takes the entries.
 */
static inline void list_splice_tail_init(struct list_head *list, struct list_head *head)
{
	list_splice_tail(list, head);
	INIT_LIST_HEAD(list);
}

#endif
