/* SPDX-License-Identifier: MIT */
/*
 * Part of <linux/list.h>: from links to entries, and the loops over a list_head.
 *
 * An entry loop that runs to its end leaves the cursor at the pseudo-entry: the address that an
 * entry would have if the head were its link. No struct lives there, so these macros never write
 * pos->member. They add the offset to a char pointer, which neither UBSan nor type-based alias
 * analysis takes for an access to the struct.
 */
#ifndef IL_LINUX_LIST_LOOPS_H_
#define IL_LINUX_LIST_LOOPS_H_

#include <inlay/compat/linux/container_of.h>
#include <inlay/compat/parts/list_types.h>

static inline void *il_linux_member_(const void *entry, size_t offset)
{
	return (char *)il_unconst_(entry) + offset;
}

static inline struct list_head *il_linux_list_first_or_null_(const struct list_head *head)
{
	struct list_head *first = IL_LINUX_LOAD_(&head->next);

	return first == head ? NULL : first;
}

/* The link of @pos, which may be the pseudo-entry. */
#define IL_LINUX_LINK_(pos, member)                         \
	((__typeof__((pos)->member) *)il_linux_member_(pos, \
						       IL_OFFSETOF_(__typeof__(*(pos)), member)))

/**
 * list_is_head() - Test whether a link is a list's head.
 * @list: The link.
 * @head: The list.
 *
 * Return: 1 or 0.
 */
static inline int list_is_head(const struct list_head *list, const struct list_head *head)
{
	return list == head;
}

/**
 * list_entry() - Get the entry that holds a link.
 * @ptr: The link.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_entry(ptr, type, member) IL_LINUX_ENTRY_(ptr, type, member)

/**
 * list_first_entry() - Get a list's first entry, or the pseudo-entry if it is empty.
 * @ptr: The list.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_first_entry(ptr, type, member) list_entry((ptr)->next, type, member)

/**
 * list_last_entry() - Get a list's last entry, or the pseudo-entry if it is empty.
 * @ptr: The list.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_last_entry(ptr, type, member) list_entry((ptr)->prev, type, member)

/**
 * list_first_entry_or_null() - Get a list's first entry, or NULL if it is empty.
 * @ptr: The list.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_first_entry_or_null(ptr, type, member) \
	IL_LINUX_ENTRY_OR_NULL_(il_linux_list_first_or_null_(ptr), type, member)

/**
 * list_next_entry() - Get the next entry, or the pseudo-entry after the last.
 * @pos: An entry, or the pseudo-entry.
 * @member: The name of the link in the struct.
 */
#define list_next_entry(pos, member) \
	list_entry(IL_LINUX_LINK_(pos, member)->next, __typeof__(*(pos)), member)

/**
 * list_prev_entry() - Get the previous entry, or the pseudo-entry before the first.
 * @pos: An entry, or the pseudo-entry.
 * @member: The name of the link in the struct.
 */
#define list_prev_entry(pos, member) \
	list_entry(IL_LINUX_LINK_(pos, member)->prev, __typeof__(*(pos)), member)

/**
 * list_next_entry_circular() - Get the next entry, or the first after the last.
 * @pos: An entry.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_next_entry_circular(pos, head, member)                   \
	(IL_LINUX_LINK_(pos, member)->next == (head) ?                \
		 list_first_entry(head, __typeof__(*(pos)), member) : \
		 list_next_entry(pos, member))

/**
 * list_prev_entry_circular() - Get the previous entry, or the last before the first.
 * @pos: An entry.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_prev_entry_circular(pos, head, member)                  \
	(IL_LINUX_LINK_(pos, member)->prev == (head) ?               \
		 list_last_entry(head, __typeof__(*(pos)), member) : \
		 list_prev_entry(pos, member))

/**
 * list_entry_is_head() - Test whether a cursor is the pseudo-entry, as after a whole loop.
 * @pos: The cursor.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_entry_is_head(pos, head, member) list_is_head(IL_LINUX_LINK_(pos, member), head)

/**
 * list_prepare_entry() - Get a cursor for list_for_each_entry_continue().
 * @pos: The entry to go on after, or NULL to start with the first.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_prepare_entry(pos, head, member) \
	((pos) ? (pos) : list_entry(head, __typeof__(*(pos)), member))

/**
 * list_safe_reset_next() - Renew a safe loop's look-ahead, after the list has changed.
 * @pos: The cursor, which must still be on the list.
 * @n: The look-ahead.
 * @member: The name of the link in the struct.
 */
#define list_safe_reset_next(pos, n, member) ((n) = list_next_entry(pos, member))

/**
 * list_for_each() - Visit each link, front to back.
 * @pos: The cursor, a struct list_head pointer.
 * @head: The list.
 */
#define list_for_each(pos, head) \
	for ((pos) = (head)->next; !list_is_head(pos, head); (pos) = (pos)->next)

/**
 * list_for_each_prev() - Visit each link, back to front.
 * @pos: The cursor, a struct list_head pointer.
 * @head: The list.
 */
#define list_for_each_prev(pos, head) \
	for ((pos) = (head)->prev; !list_is_head(pos, head); (pos) = (pos)->prev)

/**
 * list_for_each_reverse() - Another name for list_for_each_prev().
 * @pos: The cursor, a struct list_head pointer.
 * @head: The list.
 */
#define list_for_each_reverse(pos, head) list_for_each_prev(pos, head)

/**
 * list_for_each_continue() - Visit each link after the cursor.
 * @pos: The cursor, a struct list_head pointer.
 * @head: The list.
 */
#define list_for_each_continue(pos, head) \
	for ((pos) = (pos)->next; !list_is_head(pos, head); (pos) = (pos)->next)

/**
 * list_for_each_safe() - As list_for_each(), but the body may delete the cursor.
 * @pos: The cursor, a struct list_head pointer.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 */
#define list_for_each_safe(pos, n, head) \
	for ((pos) = (head)->next; (n) = (pos)->next, !list_is_head(pos, head); (pos) = (n))

/**
 * list_for_each_prev_safe() - As list_for_each_prev(), but the body may delete the cursor.
 * @pos: The cursor, a struct list_head pointer.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 */
#define list_for_each_prev_safe(pos, n, head) \
	for ((pos) = (head)->prev; (n) = (pos)->prev, !list_is_head(pos, head); (pos) = (n))

/* Every entry loop: @start sets the cursor, and @step is list_next_entry or list_prev_entry. */
#define IL_LINUX_WALK_(start, step, pos, head, member) \
	for (start; !list_entry_is_head(pos, head, member); (pos) = step(pos, member))
#define IL_LINUX_WALK_SAFE_(start, step, pos, n, head, member) \
	for (start; (n) = step(pos, member), !list_entry_is_head(pos, head, member); (pos) = (n))

/**
 * list_for_each_entry() - Visit each entry, front to back.
 * @pos: The cursor, a pointer to the struct.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry(pos, head, member)                                     \
	IL_LINUX_WALK_((pos) = list_first_entry(head, __typeof__(*(pos)), member), \
		       list_next_entry, pos, head, member)

/**
 * list_for_each_entry_reverse() - Visit each entry, back to front.
 * @pos: The cursor, a pointer to the struct.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_reverse(pos, head, member)                                             \
	IL_LINUX_WALK_((pos) = list_last_entry(head, __typeof__(*(pos)), member), list_prev_entry, \
		       pos, head, member)

/**
 * list_for_each_entry_continue() - Visit each entry after the cursor.
 * @pos: The cursor: an entry, or the pseudo-entry to visit all.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_continue(pos, head, member) \
	IL_LINUX_WALK_((pos) = list_next_entry(pos, member), list_next_entry, pos, head, member)

/**
 * list_for_each_entry_continue_reverse() - Visit each entry before the cursor, back to front.
 * @pos: The cursor: an entry, or the pseudo-entry to visit all.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_continue_reverse(pos, head, member) \
	IL_LINUX_WALK_((pos) = list_prev_entry(pos, member), list_prev_entry, pos, head, member)

/**
 * list_for_each_entry_from() - Visit the cursor and each entry after it.
 * @pos: The cursor: an entry, or the pseudo-entry to visit none.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_from(pos, head, member) \
	IL_LINUX_WALK_(, list_next_entry, pos, head, member)

/**
 * list_for_each_entry_from_reverse() - Visit the cursor and each entry before it, back to front.
 * @pos: The cursor: an entry, or the pseudo-entry to visit none.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_from_reverse(pos, head, member) \
	IL_LINUX_WALK_(, list_prev_entry, pos, head, member)

/**
 * list_for_each_entry_safe() - Visit each entry; the body may delete the cursor.
 * @pos: The cursor, a pointer to the struct.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_safe(pos, n, head, member)                                  \
	IL_LINUX_WALK_SAFE_((pos) = list_first_entry(head, __typeof__(*(pos)), member), \
			    list_next_entry, pos, n, head, member)

/**
 * list_for_each_entry_safe_reverse() - As list_for_each_entry_safe(), back to front.
 * @pos: The cursor, a pointer to the struct.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_safe_reverse(pos, n, head, member)                         \
	IL_LINUX_WALK_SAFE_((pos) = list_last_entry(head, __typeof__(*(pos)), member), \
			    list_prev_entry, pos, n, head, member)

/**
 * list_for_each_entry_safe_continue() - As list_for_each_entry_safe(), after the cursor.
 * @pos: The cursor: an entry, or the pseudo-entry to visit all.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_safe_continue(pos, n, head, member)                                  \
	IL_LINUX_WALK_SAFE_((pos) = list_next_entry(pos, member), list_next_entry, pos, n, head, \
			    member)

/**
 * list_for_each_entry_safe_from() - As list_for_each_entry_safe(), from the cursor on.
 * @pos: The cursor: an entry, or the pseudo-entry to visit none.
 * @n: The look-ahead, of the same type.
 * @head: The list.
 * @member: The name of the link in the struct.
 */
#define list_for_each_entry_safe_from(pos, n, head, member) \
	IL_LINUX_WALK_SAFE_(, list_next_entry, pos, n, head, member)

#endif
