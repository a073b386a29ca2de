/* SPDX-License-Identifier: MIT */
/*
 * Changing an il_list or an il_hlist while other threads walk it with no lock.
 *
 * There is no RCU here: these calls order the links, and any RCU supplies the read-side sections
 * and the grace periods. Writers exclude each other with a lock of yours, change the list only by
 * the _rcu calls, and may read it by any call. Readers use only the _rcu loops and
 * _first_entry_rcu(), inside a read-side section. They go forwards, and see all that was written to
 * an entry before it was added.
 *
 * A node that is deleted or replaced here is "retired". It counts as unlinked, but is not all-zero:
 * it keeps its next, for a reader that stands on it. Only after a grace period may it be freed,
 * initialised or added again. A head may not move or be freed while a reader is in its list.
 *
 * Everything is O(1) but the loops, and nothing allocates or waits. A change costs one release
 * store, and a reader's step one acquire load. Under IL_DEBUG, changes check the links as the plain
 * calls do, and a reader of an il_list reports a node that il_list_del() has zeroed under it.
 */
#ifndef IL_RCULIST_H_
#define IL_RCULIST_H_

#include <inlay/hlist.h>
#include <inlay/list.h>

IL_BEGIN_DECLS_

/*
 * Readers load only forward links, and each change publishes exactly one. A delete needs release
 * order as much as an add does: it gives readers a new way to a node that may be new itself.
 */

static inline void il_list_link_rcu_(struct il_list_node *node, struct il_list_node *prev,
				     struct il_list_node *next)
{
	node->next = next;
	node->prev = prev;
	IL_PUBLISH_(&prev->next, node);
	next->prev = node;
}

static inline void il_list_retire_(struct il_list_node *node)
{
	node->prev = (struct il_list_node *)IL_RETIRED_;
}

/**
 * il_list_add_rcu() - Add a node at the front, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @list: The list that takes it.
 */
static inline void il_list_add_rcu(struct il_list_node *node, struct il_list *list)
{
	struct il_list_node *head = il_list_head_(list);

	if (il_list_not_unlinked_(node, __func__) || il_list_corrupt_(head, __func__))
		return;
	il_list_link_rcu_(node, head, head->next ? head->next : head);
}

/**
 * il_list_add_tail_rcu() - Add a node at the back, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @list: The list that takes it.
 */
static inline void il_list_add_tail_rcu(struct il_list_node *node, struct il_list *list)
{
	struct il_list_node *head = il_list_head_(list);

	if (il_list_not_unlinked_(node, __func__) || il_list_corrupt_(head, __func__))
		return;
	il_list_link_rcu_(node, head->prev ? head->prev : head, head);
}

/**
 * il_list_add_before_rcu() - Add a node just before another, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @next: The linked node that will follow it.
 */
static inline void il_list_add_before_rcu(struct il_list_node *node, struct il_list_node *next)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_not_linked_(next, __func__))
		return;
	il_list_link_rcu_(node, next->prev, next);
}

/**
 * il_list_add_after_rcu() - Add a node just after another, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @prev: The linked node that it will follow.
 */
static inline void il_list_add_after_rcu(struct il_list_node *node, struct il_list_node *prev)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_not_linked_(prev, __func__))
		return;
	il_list_link_rcu_(node, prev, prev->next);
}

/**
 * il_list_del_rcu() - Take a node off its list, and leave readers their way on from it.
 * @node: A node of any list. Nothing happens to an unlinked one, or to one that is retired.
 *
 * @node is then retired: il_list_linked() is false of it and il_list_del() ignores it, but it may
 * be freed, initialised or added again only after a grace period.
 */
static inline void il_list_del_rcu(struct il_list_node *node)
{
	if (il_list_corrupt_(node, __func__) || !il_list_linked(node))
		return;

	struct il_list_node *prev = node->prev, *next = node->next;
	/* If only the head is left, it must become all-zero. */
	const bool emptied = prev == next;

	IL_PUBLISH_(&prev->next, emptied ? NULL : next);
	next->prev = emptied ? NULL : prev;
	il_list_retire_(node);
}

/**
 * il_list_replace_rcu() - Put a node in the place of another, so that a reader meets one of them.
 * @old: A linked node. It ends up retired, as by il_list_del_rcu().
 * @node: An unlinked node that no reader can still reach.
 */
static inline void il_list_replace_rcu(struct il_list_node *old, struct il_list_node *node)
{
	if (il_list_not_linked_(old, __func__) || il_list_not_unlinked_(node, __func__))
		return;
	il_list_link_rcu_(node, old->prev, old->next);
	il_list_retire_(old);
}

static inline struct il_list_node *il_list_first_rcu_(const struct il_list *list)
{
	return IL_FOLLOW_(&list->head_.next);
}

/**
 * il_list_first_entry_rcu() - Get the first entry, as a reader.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * This is also a reader's test for an empty list.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_list_first_entry_rcu(list, type, member) \
	IL_LIST_ENTRY_(il_list_first_rcu_(list), type, member)

/**
 * DOC: Loops
 *
 * A reader meets, once and in order, each entry that is on the list for the whole of its walk, or
 * that entry's replacement. It may or may not meet one that is added or deleted meanwhile. A loop
 * that runs to its end leaves its cursor NULL, and break leaves it where it was. A loop may go on
 * from an entry that was found in the same read-side section, even one that is retired by now.
 */

/*
 * A walk loads the head's link once, and later only compares with the head's address. So it does
 * not matter that the head may be zeroed or filled again meanwhile.
 */
static inline struct il_list_walk_ il_list_from_rcu_(const struct il_list *list, const void *pos,
						     size_t offset)
{
	struct il_list_walk_ walk = { &list->head_, &list->head_, offset, false };

	il_list_walk_to_(&walk, pos);
	return walk;
}

static IL_INLINE_ void il_list_walk_past_rcu_(struct il_list_walk_ *walk, const void *pos)
{
	const struct il_list_node *node = il_list_node_of_(pos, walk->offset);

	walk->at = IL_FOLLOW_(&node->next);
	if (IL_DEBUG_ && il_bug_if_(!walk->at, "node was zeroed under a reader",
				    "il_list_for_each_entry_rcu", node))
		walk->at = walk->head;
}

static inline struct il_list_walk_ il_list_after_rcu_(const struct il_list *list, const void *pos,
						      size_t offset)
{
	struct il_list_walk_ walk = il_list_from_rcu_(list, NULL, offset);

	if (pos)
		il_list_walk_past_rcu_(&walk, pos);
	else
		il_list_walk_to_(&walk, il_container_or_null_(il_list_first_rcu_(list), offset));
	return walk;
}

/* clang-format off */
#define IL_LIST_LOOP_RCU_(walk, pos, start)                                                \
	for (struct il_list_walk_ walk = start;                                            \
	     (walk).at != (walk).head ?                                                    \
		((pos) = (__typeof__(pos))il_container_((walk).at, (walk).offset), true) : \
		((pos) = NULL, false);                                                     \
	     il_list_walk_past_rcu_(&(walk), pos))
/* clang-format on */

/**
 * il_list_for_each_entry_rcu() - Walk all entries, as a reader.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_rcu(pos, list, member) \
	IL_LIST_LOOP_RCU_(IL_UNIQUE_(il_walk), pos,   \
			  il_list_after_rcu_(list, NULL, IL_LIST_IN_(pos, member)))

/**
 * il_list_for_each_entry_continue_rcu() - Walk the entries after one, as a reader.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_continue_rcu(pos, list, member) \
	IL_LIST_LOOP_RCU_(IL_UNIQUE_(il_walk), pos,            \
			  il_list_after_rcu_(list, pos, IL_LIST_IN_(pos, member)))

/**
 * il_list_for_each_entry_from_rcu() - Walk the entries from one, as a reader.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_from_rcu(pos, list, member) \
	IL_LIST_LOOP_RCU_(IL_UNIQUE_(il_walk), pos,        \
			  il_list_from_rcu_(list, pos, IL_LIST_IN_(pos, member)))

/* Puts @node between @link and @next, which may be NULL. */
static inline void il_hlist_link_rcu_(struct il_hlist_node *node, struct il_hlist_node **link,
				      struct il_hlist_node *next)
{
	il_hlist_join_(&node->next, next);
	node->pprev = link;
	IL_PUBLISH_(link, node);
}

static inline void il_hlist_retire_(struct il_hlist_node *node)
{
	node->pprev = (struct il_hlist_node **)IL_RETIRED_;
}

/**
 * il_hlist_add_rcu() - Add a node at the front, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @list: The list that takes it.
 */
static inline void il_hlist_add_rcu(struct il_hlist_node *node, struct il_hlist *list)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_bad_head_(list, __func__))
		return;
	il_hlist_link_rcu_(node, &list->first_, list->first_);
}

/**
 * il_hlist_add_before_rcu() - Add a node just before another, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @next: The linked node that will follow it.
 */
static inline void il_hlist_add_before_rcu(struct il_hlist_node *node, struct il_hlist_node *next)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_not_linked_(next, __func__))
		return;
	il_hlist_link_rcu_(node, next->pprev, next);
}

/**
 * il_hlist_add_after_rcu() - Add a node just after another, while readers may be in the list.
 * @node: An unlinked node that no reader can still reach.
 * @prev: The linked node that it will follow.
 */
static inline void il_hlist_add_after_rcu(struct il_hlist_node *node, struct il_hlist_node *prev)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_not_linked_(prev, __func__))
		return;
	il_hlist_link_rcu_(node, &prev->next, prev->next);
}

/**
 * il_hlist_del_rcu() - Take a node off its list, and leave readers their way on from it.
 * @node: A node of any list or table. Nothing happens to an unlinked one, or to one that is
 *        retired.
 *
 * @node is then retired: il_hlist_linked() is false of it and il_hlist_del() ignores it, but it may
 * be freed, initialised or added again only after a grace period.
 */
static inline void il_hlist_del_rcu(struct il_hlist_node *node)
{
	if (il_hlist_corrupt_(node, __func__) || !il_hlist_linked(node))
		return;

	struct il_hlist_node *next = node->next;

	IL_PUBLISH_(node->pprev, next);
	if (next)
		next->pprev = node->pprev;
	il_hlist_retire_(node);
}

/**
 * il_hlist_replace_rcu() - Put a node in the place of another, so that a reader meets one of them.
 * @old: A linked node. It ends up retired, as by il_hlist_del_rcu().
 * @node: An unlinked node that no reader can still reach.
 */
static inline void il_hlist_replace_rcu(struct il_hlist_node *old, struct il_hlist_node *node)
{
	if (il_hlist_not_linked_(old, __func__) || il_hlist_not_unlinked_(node, __func__))
		return;
	il_hlist_link_rcu_(node, old->pprev, old->next);
	il_hlist_retire_(old);
}

static inline void *il_hlist_first_rcu_(const struct il_hlist *list, size_t offset)
{
	return il_container_or_null_(IL_FOLLOW_(&list->first_), offset);
}

static inline void *il_hlist_next_rcu_(const void *pos, size_t offset)
{
	return il_container_or_null_(IL_FOLLOW_(&il_hlist_node_of_(pos, offset)->next), offset);
}

/**
 * il_hlist_first_entry_rcu() - Get the first entry, as a reader.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * This is also a reader's test for an empty list.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_hlist_first_entry_rcu(list, type, member) \
	IL_HLIST_ENTRY_(il_hlist_first_rcu_(list, 0), type, member)

#define IL_HLIST_NEXT_RCU_(pos, member) \
	((__typeof__(pos))il_hlist_next_rcu_(pos, IL_HLIST_IN_(pos, member)))

#define IL_HLIST_LOOP_RCU_(pos, start, member) \
	for (start; (pos) != NULL; (pos) = IL_HLIST_NEXT_RCU_(pos, member))

/**
 * il_hlist_for_each_entry_rcu() - Walk all entries, as a reader.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_rcu(pos, list, member) \
	IL_HLIST_LOOP_RCU_(                            \
		pos, (pos) = il_hlist_first_entry_rcu(list, __typeof__(*(pos)), member), member)

/**
 * il_hlist_for_each_entry_continue_rcu() - Walk the entries after one, as a reader.
 * @pos: The cursor. The walk starts after it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_continue_rcu(pos, member) \
	IL_HLIST_LOOP_RCU_(pos, (pos) = (pos) ? IL_HLIST_NEXT_RCU_(pos, member) : NULL, member)

/**
 * il_hlist_for_each_entry_from_rcu() - Walk the entries from one, as a reader.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_from_rcu(pos, member) IL_HLIST_LOOP_RCU_(pos, (void)0, member)

/**
 * il_hlist_table_add_rcu() - Add a node at the front of its bucket, while readers may be there.
 * @node: An unlinked node that no reader can still reach.
 * @table: The array of buckets.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 */
#define il_hlist_table_add_rcu(node, table, hash) \
	il_hlist_add_rcu(node, il_hlist_table_bucket(table, hash))

/**
 * il_hlist_table_for_each_possible_rcu() - Walk the entries that may have a key, as a reader.
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 *
 * Other keys share the bucket, so the body must compare.
 */
#define il_hlist_table_for_each_possible_rcu(pos, table, member, hash) \
	il_hlist_for_each_entry_rcu(pos, il_hlist_table_bucket(table, hash), member)

/* @pos, or if that is NULL the first entry of the next bucket that has one. */
static inline void *il_hlist_table_seek_rcu_(struct il_hlist_rest_ *rest, const void *pos,
					     size_t offset)
{
	for (; !pos && rest->count; rest->count--)
		pos = il_hlist_first_rcu_(rest->bucket++, offset);
	return il_unconst_(pos);
}

/* clang-format off */
#define IL_HLIST_TABLE_LOOP_RCU_(rest, pos, table, offset)                                      \
	for (struct il_hlist_rest_ rest = ((pos) = NULL, IL_HLIST_ALL_(table));                 \
	     ((pos) = (__typeof__(pos))il_hlist_table_seek_rcu_(&(rest), pos, offset)) != NULL; \
	     (pos) = (__typeof__(pos))il_hlist_next_rcu_(pos, offset))
/* clang-format on */

/**
 * il_hlist_table_for_each_entry_rcu() - Walk all entries of a table as a reader, in O(buckets + n).
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 */
#define il_hlist_table_for_each_entry_rcu(pos, table, member) \
	IL_HLIST_TABLE_LOOP_RCU_(IL_UNIQUE_(il_rest), pos, table, IL_HLIST_IN_(pos, member))

IL_END_DECLS_

#endif
