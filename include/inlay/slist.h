/* SPDX-License-Identifier: MIT */
/*
 * A singly linked list with one-word nodes: a stack, a queue, or both at once.
 *
 * An empty head and an unlinked node are all-zero. The last node points to itself, which tells it
 * from an unlinked one without a sentinel. No node points to the head, so a head may be moved by
 * assignment even while it has nodes; only one of the copies may be used afterwards.
 *
 * Everything is O(1) unless it says otherwise or is a loop, and nothing allocates. Any number of
 * threads may read a list at once. One that changes it needs the list to itself.
 *
 * Under IL_DEBUG, whatever changes or walks a list checks the links that it is about to use. A
 * position on the wrong list is reported only if it is the last node there, or if the list given is
 * empty.
 */
#ifndef IL_SLIST_H_
#define IL_SLIST_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_slist_node - The link to embed, one for each list that an entry is on at a time.
 * @next_: The next node, this one if it is the last, or NULL while unlinked. Internal.
 */
struct il_slist_node {
	struct il_slist_node *next_;
};

/**
 * struct il_slist - The head of a list.
 * @first_: The first node. Internal.
 * @last_: The last node. Internal.
 */
struct il_slist {
	struct il_slist_node *first_;
	struct il_slist_node *last_;
};

/* clang-format off */
/**
 * define IL_SLIST_INIT - The initialiser of an empty list.
 */
#define IL_SLIST_INIT { NULL, NULL }

/**
 * define IL_SLIST_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_SLIST_NODE_INIT { NULL }
/* clang-format on */

/**
 * il_slist_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_slist_node_init(struct il_slist_node *node)
{
	node->next_ = NULL;
}

/**
 * il_slist_init() - Make a head in fresh memory an empty list.
 * @list: The head. Its old contents are ignored.
 */
static inline void il_slist_init(struct il_slist *list)
{
	list->first_ = NULL;
	list->last_ = NULL;
}

/**
 * il_slist_empty() - Test whether a list has no nodes.
 * @list: The list.
 *
 * Return: True if it has none.
 */
static inline bool il_slist_empty(const struct il_slist *list)
{
	return !list->first_;
}

/**
 * il_slist_linked() - Test whether a node is on a list.
 * @node: The node.
 *
 * Return: True if it is on any.
 */
static inline bool il_slist_linked(const struct il_slist_node *node)
{
	return node->next_ != NULL;
}

/**
 * il_slist_is_first() - Test whether a node is the first of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list.
 *
 * Return: True if it is.
 */
static inline bool il_slist_is_first(const struct il_slist_node *node, const struct il_slist *list)
{
	return node == list->first_;
}

/**
 * il_slist_first() - Get the first node.
 * @list: The list.
 *
 * Return: The node, or NULL if @list is empty.
 */
static inline struct il_slist_node *il_slist_first(const struct il_slist *list)
{
	return list->first_;
}

/**
 * il_slist_is_last() - Test whether a node is the last of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list.
 *
 * Return: True if it is.
 */
static inline bool il_slist_is_last(const struct il_slist_node *node, const struct il_slist *list)
{
	return node == list->last_;
}

/**
 * il_slist_last() - Get the last node.
 * @list: The list.
 *
 * Return: The node, or NULL if @list is empty.
 */
static inline struct il_slist_node *il_slist_last(const struct il_slist *list)
{
	return list->last_;
}

/**
 * il_slist_next() - Get the node after another.
 * @node: A linked node.
 *
 * Return: The next node, or NULL after the last.
 */
static inline struct il_slist_node *il_slist_next(const struct il_slist_node *node)
{
	return node->next_ == node ? NULL : node->next_;
}

/**
 * il_slist_is_singular() - Test whether a list has exactly one node.
 * @list: The list.
 *
 * Return: True if it has.
 */
static inline bool il_slist_is_singular(const struct il_slist *list)
{
	return list->first_ && list->first_ == list->last_;
}

/* The IL_DEBUG checks. Each reports in the name of @where, and returns true if it did. */

static IL_INLINE_ bool il_slist_bad_head_(const struct il_slist *list, const char *where)
{
	const struct il_slist_node *first = list->first_, *last = list->last_;

	if (!IL_DEBUG_ || (!first && !last))
		return false;
	return il_bug_if_(!first || !last || !first->next_ || last->next_ != last ||
				  (first->next_ == first && first != last),
			  "corrupt list links", where, list);
}

static IL_INLINE_ bool il_slist_not_linked_(const struct il_slist_node *node, const char *where)
{
	return IL_DEBUG_ && il_bug_if_(!node->next_, "node is not linked", where, node);
}

/* In O(1), a node of another list shows only if it is the last there, or if @list is empty. */
static IL_INLINE_ bool il_slist_not_on_(const struct il_slist_node *node,
					const struct il_slist *list, const char *where)
{
	return IL_DEBUG_ &&
	       (il_slist_not_linked_(node, where) ||
		il_bug_if_(!list->last_ || (node->next_ == node && node != list->last_),
			   "node is on another list", where, node));
}

static IL_INLINE_ bool il_slist_not_unlinked_(const struct il_slist_node *node, const char *where)
{
	return IL_DEBUG_ && il_bug_if_(il_slist_linked(node),
				       "node is already linked, or was never zeroed", where, node);
}

/*
 * The primitives work on the run of nodes that follows @prev, or that opens the list if @prev is
 * NULL. Only they write the link that marks the end.
 */

static inline void il_slist_link_(struct il_slist_node *first, struct il_slist_node *last,
				  struct il_slist_node *prev, struct il_slist *list)
{
	if (prev == list->last_) {
		last->next_ = last;
		list->last_ = last;
	} else {
		last->next_ = prev ? prev->next_ : list->first_;
	}
	if (prev)
		prev->next_ = first;
	else
		list->first_ = first;
}

/* Leaves the run's own links as they were. */
static inline void il_slist_unlink_(const struct il_slist_node *last, struct il_slist_node *prev,
				    struct il_slist *list)
{
	struct il_slist_node *next = il_slist_next(last);

	if (!next)
		list->last_ = prev;
	if (prev)
		prev->next_ = next ? next : prev;
	else
		list->first_ = next;
}

static inline void il_slist_put_(struct il_slist_node *node, struct il_slist_node *prev,
				 struct il_slist *list, const char *where)
{
	if (il_slist_not_unlinked_(node, where) || il_slist_bad_head_(list, where) ||
	    (prev && il_slist_not_on_(prev, list, where)))
		return;
	il_slist_link_(node, node, prev, list);
}

static inline struct il_slist_node *il_slist_take_(struct il_slist_node *prev,
						   struct il_slist *list, const char *where)
{
	struct il_slist_node *node = prev ? il_slist_next(prev) : list->first_;

	if (il_slist_bad_head_(list, where) || (prev && il_slist_not_on_(prev, list, where)) ||
	    !node || il_slist_not_on_(node, list, where))
		return NULL;
	il_slist_unlink_(node, prev, list);
	il_slist_node_init(node);
	return node;
}

/* Moves the front of @from, up to and including @last, to one end of @to. */
static inline void il_slist_move_run_(struct il_slist *to, struct il_slist *from,
				      struct il_slist_node *last, bool tail, const char *where)
{
	struct il_slist_node *first = from->first_;

	if (il_slist_bad_head_(from, where) || il_slist_bad_head_(to, where) || !last ||
	    il_slist_not_on_(last, from, where))
		return;
	il_slist_unlink_(last, NULL, from);
	il_slist_link_(first, last, tail ? to->last_ : NULL, to);
}

/**
 * il_slist_add() - Add a node at the front, as on a stack.
 * @node: An unlinked node.
 * @list: The list that takes it.
 */
static inline void il_slist_add(struct il_slist_node *node, struct il_slist *list)
{
	il_slist_put_(node, NULL, list, __func__);
}

/**
 * il_slist_add_tail() - Add a node at the back, as in a queue.
 * @node: An unlinked node.
 * @list: The list that takes it.
 */
static inline void il_slist_add_tail(struct il_slist_node *node, struct il_slist *list)
{
	il_slist_put_(node, list->last_, list, __func__);
}

/**
 * il_slist_add_after() - Add a node just after another.
 * @node: An unlinked node.
 * @prev: The node of @list that it will follow, or NULL for the front.
 * @list: The list that takes it.
 */
static inline void il_slist_add_after(struct il_slist_node *node, struct il_slist_node *prev,
				      struct il_slist *list)
{
	il_slist_put_(node, prev, list, __func__);
}

/**
 * il_slist_pop() - Delete the first node.
 * @list: The list.
 *
 * Return: The node, now unlinked, or NULL if @list is empty.
 */
static inline struct il_slist_node *il_slist_pop(struct il_slist *list)
{
	return il_slist_take_(NULL, list, __func__);
}

/**
 * il_slist_del_after() - Delete the node after another.
 * @prev: A node of @list, or NULL to delete the first.
 * @list: The list.
 *
 * Return: The node, now unlinked, or NULL if there is none.
 */
static inline struct il_slist_node *il_slist_del_after(struct il_slist_node *prev,
						       struct il_slist *list)
{
	return il_slist_take_(prev, list, __func__);
}

/**
 * il_slist_del() - Find a node in a list, in O(n), and delete it.
 * @node: The node. Nothing happens if it is unlinked or on another list.
 * @list: The list.
 *
 * Return: True if it was on @list.
 */
static inline bool il_slist_del(struct il_slist_node *node, struct il_slist *list)
{
	struct il_slist_node *prev = NULL;

	if (il_slist_bad_head_(list, __func__) || !il_slist_linked(node))
		return false;
	for (struct il_slist_node *at = list->first_; at; prev = at, at = il_slist_next(at)) {
		if (il_slist_not_on_(at, list, __func__))
			return false;
		if (at == node)
			return il_slist_take_(prev, list, __func__) != NULL;
	}
	return false;
}

/**
 * il_slist_rotate_left() - Move the first node to the back.
 * @list: The list. It may be empty.
 */
static inline void il_slist_rotate_left(struct il_slist *list)
{
	il_slist_move_run_(list, list, list->first_, true, __func__);
}

/**
 * il_slist_cut_position() - Move the front of a list, up to and including a node, to another.
 * @to: The list that takes the nodes, behind any that it has.
 * @from: The list to cut.
 * @node: The last node of @from to move, or NULL to move none.
 */
static inline void il_slist_cut_position(struct il_slist *to, struct il_slist *from,
					 struct il_slist_node *node)
{
	il_slist_move_run_(to, from, node, true, __func__);
}

/**
 * il_slist_splice() - Move all nodes of a list to the front of another, in order.
 * @from: The list that gives them. It ends up empty, unless it is @to.
 * @to: The list that takes them.
 */
static inline void il_slist_splice(struct il_slist *from, struct il_slist *to)
{
	il_slist_move_run_(to, from, from->last_, false, __func__);
}

/**
 * il_slist_splice_tail() - Move all nodes of a list to the back of another, in order.
 * @from: The list that gives them. It ends up empty, unless it is @to.
 * @to: The list that takes them.
 */
static inline void il_slist_splice_tail(struct il_slist *from, struct il_slist *to)
{
	il_slist_move_run_(to, from, from->last_, true, __func__);
}

/**
 * il_slist_reverse() - Reverse the order of a list, in O(n).
 * @list: The list. It may be empty.
 */
static inline void il_slist_reverse(struct il_slist *list)
{
	struct il_slist reversed = IL_SLIST_INIT;
	struct il_slist_node *node;

	if (il_slist_bad_head_(list, __func__))
		return;
	/* Check it all first, so that a bad link leaves it as it was. */
	for (node = list->first_; IL_DEBUG_ && node; node = il_slist_next(node))
		if (il_slist_not_on_(node, list, __func__))
			return;
	while ((node = il_slist_pop(list)))
		il_slist_add(node, &reversed);
	*list = reversed;
}

/* Where the node is in what a cursor points to: an entry, or the node itself. */
#define IL_SLIST_IN_(pos, member) IL_NODE_OFFSET_(il_slist_node, __typeof__(*(pos)), member)
#define IL_SLIST_BARE_(pos) \
	((void)(IL_CONTAINER_TYPE_(pos, struct il_slist_bare_, node))0, (size_t)0)

struct il_slist_bare_ {
	struct il_slist_node node;
};

#define IL_SLIST_ENTRY_(node, type, member)              \
	((__typeof__(type) *)il_container_or_null_(node, \
						   IL_NODE_OFFSET_(il_slist_node, type, member)))

static inline const struct il_slist_node *il_slist_node_of_(const void *entry, size_t offset)
{
	return (const struct il_slist_node *)(const void *)((const char *)entry + offset);
}

/**
 * il_slist_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_slist_entry(node, type, member) IL_NODE_ENTRY_(il_slist_node, node, type, member)

/**
 * il_slist_first_entry() - Get the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_slist_first_entry(list, type, member) IL_SLIST_ENTRY_(il_slist_first(list), type, member)

/**
 * il_slist_last_entry() - Get the last entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_slist_last_entry(list, type, member) IL_SLIST_ENTRY_(il_slist_last(list), type, member)

/**
 * il_slist_pop_entry() - Delete the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @list is empty.
 */
#define il_slist_pop_entry(list, type, member) IL_SLIST_ENTRY_(il_slist_pop(list), type, member)

/**
 * il_slist_next_entry() - Get the entry after another.
 * @pos: A linked entry.
 * @member: The node's name in the entry.
 *
 * Return: The next entry, or NULL after the last.
 */
#define il_slist_next_entry(pos, member)                                                  \
	IL_SLIST_ENTRY_(il_slist_next(il_slist_node_of_(pos, IL_SLIST_IN_(pos, member))), \
			__typeof__(*(pos)), member)

/**
 * DOC: Loops
 *
 * A loop that runs to its end leaves its cursor NULL, and break leaves it where it was. The body of
 * a plain loop may delete any node but the cursor's. The body of a _safe loop may delete, move or
 * free the cursor's, but must leave @next on the list. To be rid of a whole list, it may free every
 * entry without deleting it; the head is then stale.
 */

/* @pos, or NULL to end the loop. Looks only ahead, since what lies behind may have been freed. */
static IL_INLINE_ void *il_slist_walk_at_(const void *pos, size_t offset)
{
	if (IL_DEBUG_ && pos &&
	    il_slist_not_linked_(il_slist_node_of_(pos, offset), "il_slist_for_each"))
		return NULL;
	return il_unconst_(pos);
}

static inline void *il_slist_walk_first_(const struct il_slist *list, size_t offset)
{
	if (il_slist_bad_head_(list, "il_slist_for_each"))
		return NULL;
	return il_container_or_null_(list->first_, offset);
}

static inline void *il_slist_walk_next_(const void *pos, size_t offset)
{
	if (!il_slist_walk_at_(pos, offset))
		return NULL;
	return il_container_or_null_(il_slist_next(il_slist_node_of_(pos, offset)), offset);
}

/* clang-format off */
#define IL_SLIST_LOOP_(pos, start, offset)                                      \
	for ((pos) = (__typeof__(pos))(start);                                  \
	     ((pos) = (__typeof__(pos))il_slist_walk_at_(pos, offset)) != NULL; \
	     (pos) = (__typeof__(pos))il_slist_walk_next_(pos, offset))

#define IL_SLIST_SAFE_(pos, next, start, offset)                                        \
	for ((pos) = (__typeof__(pos))(start);                                          \
	     (pos) = (__typeof__(pos))il_slist_walk_at_(pos, offset),                   \
	     (next) = (__typeof__(pos))il_slist_walk_next_(pos, offset), (pos) != NULL; \
	     (pos) = (next))
/* clang-format on */

/**
 * il_slist_for_each() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_slist_node.
 * @list: The list.
 */
#define il_slist_for_each(pos, list) \
	IL_SLIST_LOOP_(pos, il_slist_walk_first_(list, 0), IL_SLIST_BARE_(pos))

/**
 * il_slist_for_each_safe() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_slist_node.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_slist_for_each_safe(pos, next, list) \
	IL_SLIST_SAFE_(pos, next, il_slist_walk_first_(list, 0), IL_SLIST_BARE_(pos))

/**
 * il_slist_for_each_entry() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_slist_for_each_entry(pos, list, member)                                 \
	IL_SLIST_LOOP_(pos, il_slist_walk_first_(list, IL_SLIST_IN_(pos, member)), \
		       IL_SLIST_IN_(pos, member))

/**
 * il_slist_for_each_entry_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_slist_for_each_entry_continue(pos, member)                            \
	IL_SLIST_LOOP_(pos, il_slist_walk_next_(pos, IL_SLIST_IN_(pos, member)), \
		       IL_SLIST_IN_(pos, member))

/**
 * il_slist_for_each_entry_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_slist_for_each_entry_from(pos, member) \
	IL_SLIST_LOOP_(pos, il_unconst_(pos), IL_SLIST_IN_(pos, member))

/**
 * il_slist_for_each_entry_safe() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_slist_for_each_entry_safe(pos, next, list, member)                            \
	IL_SLIST_SAFE_(pos, next, il_slist_walk_first_(list, IL_SLIST_IN_(pos, member)), \
		       IL_SLIST_IN_(pos, member))

/**
 * il_slist_count_nodes() - Count the nodes of a list, in O(n).
 * @list: The list.
 *
 * Return: Their number.
 */
static inline size_t il_slist_count_nodes(const struct il_slist *list)
{
	const struct il_slist_node *node;
	size_t count = 0;

	il_slist_for_each(node, list)
		count++;
	return count;
}

IL_END_DECLS_

#endif
