/* SPDX-License-Identifier: MIT */
/*
 * A circular, doubly linked list whose nodes live inside your structs.
 *
 * A list with nodes is one ring through them and the head. An empty head and an unlinked node are
 * all-zero, however they came to be so, and may be copied or moved. A head with nodes may not:
 * hand its nodes over with il_list_splice(). NULL stands for "past either end". A const head or
 * node does not make its neighbours const; declare the cursor const for that.
 *
 * Everything is O(1) except il_list_count_nodes(), il_list_sort() and the loops, and nothing
 * allocates. Any number of threads may read a list at once. One that changes it needs the list to
 * itself, unless both sides use <inlay/rculist.h>.
 *
 * Under IL_DEBUG, whatever changes or walks a list checks the links that it is about to use.
 */
#ifndef IL_LIST_H_
#define IL_LIST_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_list_node - The link to embed, one for each list that an entry is on at a time.
 * @next: The next node or the head, or NULL while unlinked.
 * @prev: The previous node or the head, or NULL while unlinked.
 */
struct il_list_node {
	struct il_list_node *next;
	struct il_list_node *prev;
};

/**
 * struct il_list - The head of a list.
 * @head_: Its place in the ring. Internal.
 */
struct il_list {
	struct il_list_node head_;
};

/* clang-format off */
/**
 * define IL_LIST_INIT - The initialiser of an empty list.
 */
#define IL_LIST_INIT { { NULL, NULL } }

/**
 * define IL_LIST_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_LIST_NODE_INIT { NULL, NULL }
/* clang-format on */

/**
 * il_list_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_list_node_init(struct il_list_node *node)
{
	node->next = NULL;
	node->prev = NULL;
}

/**
 * il_list_init() - Make a head in fresh memory an empty list.
 * @list: The head. Its old contents are ignored.
 */
static inline void il_list_init(struct il_list *list)
{
	il_list_node_init(&list->head_);
}

/**
 * il_list_empty() - Test whether a list has no nodes.
 * @list: The list.
 *
 * Return: True if it has none.
 */
static inline bool il_list_empty(const struct il_list *list)
{
	return !list->head_.next;
}

/**
 * il_list_linked() - Test whether a node is on a list.
 * @node: The node.
 *
 * Return: True if it is on any. False after il_list_del_rcu() too.
 */
static inline bool il_list_linked(const struct il_list_node *node)
{
	return (uintptr_t)node->prev > IL_RETIRED_;
}

/* A retired node is unlinked, but keeps a stale next for RCU readers. */
static inline bool il_list_retired_(const struct il_list_node *node)
{
	return (uintptr_t)node->prev == IL_RETIRED_;
}

/**
 * il_list_is_first() - Test whether a node is the first of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list.
 *
 * Return: True if it is.
 */
static inline bool il_list_is_first(const struct il_list_node *node, const struct il_list *list)
{
	return node->prev == &list->head_;
}

/**
 * il_list_is_last() - Test whether a node is the last of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list.
 *
 * Return: True if it is.
 */
static inline bool il_list_is_last(const struct il_list_node *node, const struct il_list *list)
{
	return node->next == &list->head_ && !il_list_retired_(node);
}

/**
 * il_list_is_singular() - Test whether a list has exactly one node.
 * @list: The list.
 *
 * Return: True if it has.
 */
static inline bool il_list_is_singular(const struct il_list *list)
{
	return !il_list_empty(list) && list->head_.next == list->head_.prev;
}

/**
 * il_list_first() - Get the first node.
 * @list: The list.
 *
 * Return: The node, or NULL if @list is empty.
 */
static inline struct il_list_node *il_list_first(const struct il_list *list)
{
	return list->head_.next;
}

/**
 * il_list_last() - Get the last node.
 * @list: The list.
 *
 * Return: The node, or NULL if @list is empty.
 */
static inline struct il_list_node *il_list_last(const struct il_list *list)
{
	return list->head_.prev;
}

/**
 * il_list_next() - Get the node after another.
 * @node: A node of @list.
 * @list: The list.
 *
 * Return: The next node, or NULL after the last.
 */
static inline struct il_list_node *il_list_next(const struct il_list_node *node,
						const struct il_list *list)
{
	return node->next == &list->head_ ? NULL : node->next;
}

/**
 * il_list_prev() - Get the node before another.
 * @node: A node of @list.
 * @list: The list.
 *
 * Return: The previous node, or NULL before the first.
 */
static inline struct il_list_node *il_list_prev(const struct il_list_node *node,
						const struct il_list *list)
{
	return il_list_is_first(node, list) ? NULL : node->prev;
}

/**
 * il_list_next_circular() - Get the node after another, wrapping round.
 * @node: A node of @list.
 * @list: The list.
 *
 * Return: The next node, or the first after the last.
 */
static inline struct il_list_node *il_list_next_circular(const struct il_list_node *node,
							 const struct il_list *list)
{
	return node->next == &list->head_ ? il_list_first(list) : node->next;
}

/**
 * il_list_prev_circular() - Get the node before another, wrapping round.
 * @node: A node of @list.
 * @list: The list.
 *
 * Return: The previous node, or the last before the first.
 */
static inline struct il_list_node *il_list_prev_circular(const struct il_list_node *node,
							 const struct il_list *list)
{
	return il_list_is_first(node, list) ? il_list_last(list) : node->prev;
}

/* The IL_DEBUG checks. Each reports in the name of @where, and returns true if it did. */

/* A node or head is sound if it is all-zero or retired, or both of its neighbours point back at it. */
static IL_INLINE_ bool il_list_corrupt_(const struct il_list_node *node, const char *where)
{
	if (!IL_DEBUG_ || (!node->next && !node->prev) || il_list_retired_(node))
		return false;
	return il_bug_if_(!node->next || !node->prev || node->next->prev != node ||
				  node->prev->next != node,
			  "corrupt list links", where, node);
}

static IL_INLINE_ bool il_list_not_linked_(const struct il_list_node *node, const char *where)
{
	return IL_DEBUG_ && (il_bug_if_(!node->next || il_list_retired_(node), "node is not linked",
					where, node) ||
			     il_list_corrupt_(node, where));
}

static IL_INLINE_ bool il_list_not_unlinked_(const struct il_list_node *node, const char *where)
{
	return IL_DEBUG_ && il_bug_if_((node->next || node->prev) && !il_list_retired_(node),
				       "node is already linked, or was never zeroed", where, node);
}

/* Adds to a long list are limited by the stores in flight, so where it can, this makes only one. */
static inline void il_list_set_links_(struct il_list_node *node, struct il_list_node *prev,
				      struct il_list_node *next)
{
#if defined(__SSE2__) && defined(__LP64__)
	typedef uintptr_t il_pair __attribute__((__vector_size__(16))) IL_ALIGNED_(8) IL_MAY_ALIAS_;
	const il_pair links = { (uintptr_t)next, (uintptr_t)prev };

	*(il_pair *)node = links;
#else
	node->next = next;
	node->prev = prev;
#endif
}

/*
 * The primitives work on a run of nodes, @first to @last. Only they know that an empty head is
 * zero and not a ring of one.
 */

static inline void il_list_link_(struct il_list_node *first, struct il_list_node *last,
				 struct il_list_node *prev, struct il_list_node *next)
{
	prev->next = first;
	if (__builtin_constant_p(first == last) && first == last) {
		il_list_set_links_(first, prev, next);
	} else {
		first->prev = prev;
		last->next = next;
	}
	next->prev = last;
}

/* The head, as a pointer to store in a node. */
static inline struct il_list_node *il_list_head_(struct il_list *list)
{
	struct il_list_node *head = &list->head_;

#if __GNUC__ >= 12 && !defined(__clang__)
	/*
	 * gcc cannot tell that a head on the stack is drained before it goes out of scope, and
	 * would give the caller a false -Wdangling-pointer. This emits no instruction.
	 */
	__asm__("" : "+r"(head));
#endif
	return head;
}

static inline void il_list_link_front_(struct il_list_node *first, struct il_list_node *last,
				       struct il_list *list)
{
	struct il_list_node *head = il_list_head_(list);

	il_list_link_(first, last, head, head->next ? head->next : head);
}

static inline void il_list_link_tail_(struct il_list_node *first, struct il_list_node *last,
				      struct il_list *list)
{
	struct il_list_node *head = il_list_head_(list);

	il_list_link_(first, last, head->prev ? head->prev : head, head);
}

/* Closes the ring behind the run, whose own links go stale. */
static inline void il_list_unlink_(const struct il_list_node *first,
				   const struct il_list_node *last)
{
	struct il_list_node *prev = first->prev;
	struct il_list_node *next = last->next;

	if (!prev)
		__builtin_unreachable(); /* the nodes are linked, which an analyser cannot see */
	/* Stores reach the cache in order; these let the two misses start at once. */
	__builtin_prefetch(prev, 1);
	__builtin_prefetch(next, 1);
	/* The head is always in the ring, so a lone survivor can be nothing else. */
	if (prev == next) {
		il_list_node_init(prev);
	} else {
		prev->next = next;
		next->prev = prev;
	}
}

/**
 * il_list_add() - Add a node at the front.
 * @node: An unlinked node.
 * @list: The list that takes it.
 */
static inline void il_list_add(struct il_list_node *node, struct il_list *list)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_corrupt_(&list->head_, __func__))
		return;
	il_list_link_front_(node, node, list);
}

/**
 * il_list_add_tail() - Add a node at the back.
 * @node: An unlinked node.
 * @list: The list that takes it.
 */
static inline void il_list_add_tail(struct il_list_node *node, struct il_list *list)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_corrupt_(&list->head_, __func__))
		return;
	il_list_link_tail_(node, node, list);
}

/**
 * il_list_add_before() - Add a node just before another.
 * @node: An unlinked node.
 * @next: The linked node that will follow it.
 */
static inline void il_list_add_before(struct il_list_node *node, struct il_list_node *next)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_not_linked_(next, __func__))
		return;
	il_list_link_(node, node, next->prev, next);
}

/**
 * il_list_add_after() - Add a node just after another.
 * @node: An unlinked node.
 * @prev: The linked node that it will follow.
 */
static inline void il_list_add_after(struct il_list_node *node, struct il_list_node *prev)
{
	if (il_list_not_unlinked_(node, __func__) || il_list_not_linked_(prev, __func__))
		return;
	il_list_link_(node, node, prev, prev->next);
}

/**
 * il_list_del() - Take a node off its list and leave it unlinked.
 * @node: A node of any list. Nothing happens to an unlinked one.
 */
static inline void il_list_del(struct il_list_node *node)
{
	if (il_list_corrupt_(node, __func__) || !il_list_linked(node))
		return;
	il_list_unlink_(node, node);
	il_list_node_init(node);
}

/* Deletes @node, the first or last of @list, if there is one. */
static inline struct il_list_node *il_list_take_(struct il_list_node *node,
						 const struct il_list *list, const char *where)
{
	if (il_list_corrupt_(&list->head_, where) || !node || il_list_corrupt_(node, where))
		return NULL;
	il_list_unlink_(node, node);
	il_list_node_init(node);
	return node;
}

/**
 * il_list_pop() - Delete the first node.
 * @list: The list.
 *
 * Return: The node, now unlinked, or NULL if @list is empty.
 */
static inline struct il_list_node *il_list_pop(struct il_list *list)
{
	return il_list_take_(il_list_first(list), list, __func__);
}

/**
 * il_list_pop_tail() - Delete the last node.
 * @list: The list.
 *
 * Return: The node, now unlinked, or NULL if @list is empty.
 */
static inline struct il_list_node *il_list_pop_tail(struct il_list *list)
{
	return il_list_take_(il_list_last(list), list, __func__);
}

/**
 * il_list_move() - Make a node the first of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list that takes it.
 */
static inline void il_list_move(struct il_list_node *node, struct il_list *list)
{
	if (il_list_corrupt_(node, __func__) || il_list_corrupt_(&list->head_, __func__))
		return;
	if (il_list_linked(node))
		il_list_unlink_(node, node);
	il_list_link_front_(node, node, list);
}

/**
 * il_list_move_tail() - Make a node the last of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list that takes it.
 *
 * The usual way to mark an LRU entry as just used.
 */
static inline void il_list_move_tail(struct il_list_node *node, struct il_list *list)
{
	if (il_list_corrupt_(node, __func__) || il_list_corrupt_(&list->head_, __func__))
		return;
	if (il_list_linked(node))
		il_list_unlink_(node, node);
	il_list_link_tail_(node, node, list);
}

static inline void il_list_move_run_(struct il_list *list, struct il_list_node *first,
				     struct il_list_node *last, const char *where)
{
	if (il_list_corrupt_(&list->head_, where) || il_list_not_linked_(first, where) ||
	    il_list_not_linked_(last, where))
		return;
	il_list_unlink_(first, last);
	il_list_link_tail_(first, last, list);
}

/**
 * il_list_bulk_move_tail() - Move a run of nodes to the back of a list.
 * @list: The list that takes them: their own or another.
 * @first: The first node of the run.
 * @last: The last: @first itself, or a later node of the same list.
 */
static inline void il_list_bulk_move_tail(struct il_list *list, struct il_list_node *first,
					  struct il_list_node *last)
{
	il_list_move_run_(list, first, last, __func__);
}

/**
 * il_list_replace() - Put a node in the place of another.
 * @old: A linked node. It ends up unlinked.
 * @node: An unlinked node.
 */
static inline void il_list_replace(struct il_list_node *old, struct il_list_node *node)
{
	if (il_list_not_linked_(old, __func__) || il_list_not_unlinked_(node, __func__))
		return;
	il_list_link_(node, node, old->prev, old->next);
	il_list_node_init(old);
}

/* Gives @node the place that @was describes, which may be on no list. */
static inline void il_list_assume_(struct il_list_node *node, struct il_list_node was)
{
	if (il_list_linked(&was))
		il_list_link_(node, node, was.prev, was.next);
	else
		il_list_node_init(node);
}

/**
 * il_list_swap() - Make two nodes change places.
 * @a: A node of any list, or an unlinked one.
 * @b: Likewise. It may be @a, or its neighbour.
 */
static inline void il_list_swap(struct il_list_node *a, struct il_list_node *b)
{
	const struct il_list_node was_a = *a, was_b = *b;

	if (il_list_corrupt_(a, __func__) || il_list_corrupt_(b, __func__))
		return;
	if (was_a.next == b && il_list_linked(a)) {
		il_list_unlink_(a, a);
		il_list_link_(a, a, b, b->next);
	} else if (was_a.prev == b) {
		il_list_unlink_(a, a);
		il_list_link_(a, a, b->prev, b);
	} else {
		il_list_assume_(a, was_b);
		il_list_assume_(b, was_a);
	}
}

/**
 * il_list_rotate_left() - Move the first node to the back.
 * @list: The list. It may be empty.
 */
static inline void il_list_rotate_left(struct il_list *list)
{
	if (!il_list_empty(list))
		il_list_move_run_(list, il_list_first(list), il_list_first(list), __func__);
}

/**
 * il_list_rotate_to_front() - Rotate a list until a node is its first.
 * @node: A node of @list.
 * @list: The list.
 */
static inline void il_list_rotate_to_front(struct il_list_node *node, struct il_list *list)
{
	if (il_list_not_linked_(node, __func__) || il_list_not_linked_(&list->head_, __func__))
		return;
	if (!il_list_is_first(node, list))
		il_list_move_run_(list, il_list_first(list), node->prev, __func__);
}

/**
 * il_list_cut_position() - Move the front of a list, up to and including a node, to another.
 * @to: The list that takes the nodes, behind any that it has.
 * @from: The list to cut.
 * @node: The last node of @from to move, or NULL to move none.
 */
static inline void il_list_cut_position(struct il_list *to, struct il_list *from,
					struct il_list_node *node)
{
	if (node && !il_list_not_linked_(&from->head_, __func__))
		il_list_move_run_(to, il_list_first(from), node, __func__);
}

/**
 * il_list_cut_before() - Move the front of a list, up to but without a node, to another.
 * @to: The list that takes the nodes, behind any that it has.
 * @from: The list to cut.
 * @node: The first node of @from to stay, or NULL to move all.
 */
static inline void il_list_cut_before(struct il_list *to, struct il_list *from,
				      struct il_list_node *node)
{
	struct il_list_node *first = il_list_first(from);

	if (node &&
	    (il_list_not_linked_(node, __func__) || il_list_not_linked_(&from->head_, __func__)))
		return;
	if (first != node)
		il_list_move_run_(to, first, node ? node->prev : il_list_last(from), __func__);
}

/**
 * il_list_splice() - Move all nodes of a list to the front of another, in order.
 * @from: The list that gives them. It ends up empty, unless it is @to.
 * @to: The list that takes them.
 */
static inline void il_list_splice(struct il_list *from, struct il_list *to)
{
	struct il_list_node *first = il_list_first(from), *last = il_list_last(from);

	if (il_list_corrupt_(&from->head_, __func__) || il_list_corrupt_(&to->head_, __func__) ||
	    !first)
		return;
	il_list_init(from);
	il_list_link_front_(first, last, to);
}

/**
 * il_list_splice_tail() - Move all nodes of a list to the back of another, in order.
 * @from: The list that gives them. It ends up empty, unless it is @to.
 * @to: The list that takes them.
 */
static inline void il_list_splice_tail(struct il_list *from, struct il_list *to)
{
	struct il_list_node *first = il_list_first(from), *last = il_list_last(from);

	if (il_list_corrupt_(&from->head_, __func__) || il_list_corrupt_(&to->head_, __func__) ||
	    !first)
		return;
	il_list_init(from);
	il_list_link_tail_(first, last, to);
}

/* Where the node is in what a cursor points to: an entry, or the node itself. */
#define IL_LIST_IN_(pos, member) IL_NODE_OFFSET_(il_list_node, __typeof__(*(pos)), member)
#define IL_LIST_BARE_(pos) ((void)(IL_CONTAINER_TYPE_(pos, struct il_list, head_))0, (size_t)0)

static inline struct il_list_node *il_list_node_of_(const void *entry, size_t offset)
{
	return (struct il_list_node *)(void *)((char *)il_unconst_(entry) + offset);
}

#define IL_LIST_ENTRY_(node, type, member)               \
	((__typeof__(type) *)il_container_or_null_(node, \
						   IL_NODE_OFFSET_(il_list_node, type, member)))

#define IL_LIST_NEIGHBOUR_(step, pos, list, member)                                 \
	IL_LIST_ENTRY_(step(il_list_node_of_(pos, IL_LIST_IN_(pos, member)), list), \
		       __typeof__(*(pos)), member)

/**
 * il_list_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_list_entry(node, type, member) IL_NODE_ENTRY_(il_list_node, node, type, member)

/**
 * il_list_first_entry() - Get the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_list_first_entry(list, type, member) IL_LIST_ENTRY_(il_list_first(list), type, member)

/**
 * il_list_last_entry() - Get the last entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_list_last_entry(list, type, member) IL_LIST_ENTRY_(il_list_last(list), type, member)

/**
 * il_list_pop_entry() - Delete the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @list is empty.
 */
#define il_list_pop_entry(list, type, member) IL_LIST_ENTRY_(il_list_pop(list), type, member)

/**
 * il_list_pop_tail_entry() - Delete the last entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @list is empty.
 */
#define il_list_pop_tail_entry(list, type, member) \
	IL_LIST_ENTRY_(il_list_pop_tail(list), type, member)

/**
 * il_list_next_entry() - Get the entry after another.
 * @pos: An entry of @list.
 * @list: The list.
 * @member: The node's name in the entry.
 *
 * Return: The next entry, or NULL after the last.
 */
#define il_list_next_entry(pos, list, member) IL_LIST_NEIGHBOUR_(il_list_next, pos, list, member)

/**
 * il_list_prev_entry() - Get the entry before another.
 * @pos: An entry of @list.
 * @list: The list.
 * @member: The node's name in the entry.
 *
 * Return: The previous entry, or NULL before the first.
 */
#define il_list_prev_entry(pos, list, member) IL_LIST_NEIGHBOUR_(il_list_prev, pos, list, member)

/**
 * il_list_next_entry_circular() - Get the entry after another, wrapping round.
 * @pos: An entry of @list.
 * @list: The list.
 * @member: The node's name in the entry.
 *
 * Return: The next entry, or the first after the last.
 */
#define il_list_next_entry_circular(pos, list, member) \
	IL_LIST_NEIGHBOUR_(il_list_next_circular, pos, list, member)

/**
 * il_list_prev_entry_circular() - Get the entry before another, wrapping round.
 * @pos: An entry of @list.
 * @list: The list.
 * @member: The node's name in the entry.
 *
 * Return: The previous entry, or the last before the first.
 */
#define il_list_prev_entry_circular(pos, list, member) \
	IL_LIST_NEIGHBOUR_(il_list_prev_circular, pos, list, member)

/**
 * DOC: Loops
 *
 * A loop that runs to its end leaves its cursor NULL, and break leaves it where it was. The body of
 * a plain loop may delete any node but the cursor's. The body of a _safe loop may delete, move or
 * free the cursor's, but must leave @next on the list or call il_list_safe_reset_next(). To
 * be rid of a whole list, it may free every entry without deleting it; the head is then stale.
 */

/* A loop's own state. It is over when @at comes round to @head. */
struct il_list_walk_ {
	const struct il_list_node *head;
	const struct il_list_node *at;
	size_t offset;
	bool reverse;
};

/* Goes to the node of @pos, or to the end if @pos is NULL. */
static inline void il_list_walk_to_(struct il_list_walk_ *walk, const void *pos)
{
	walk->at = pos ? il_list_node_of_(pos, walk->offset) : walk->head;
}

/* Looks only ahead, since what lies behind may have been freed without being deleted. */
static IL_INLINE_ bool il_list_walk_broken_(const struct il_list_node *node, bool reverse)
{
	if (!IL_DEBUG_)
		return false;

	const struct il_list_node *ahead = reverse ? node->prev : node->next;
	const bool retired = il_list_retired_(node);

	if (il_likely_(!retired && ahead && (reverse ? ahead->next : ahead->prev) == node))
		return false;
	il_bug_report_(!retired && (node->next || node->prev) ? "corrupt list links" :
								"node is not linked",
		       "il_list_for_each", node, "");
	return true;
}

static inline void il_list_walk_past_(struct il_list_walk_ *walk, const void *pos)
{
	const struct il_list_node *node = il_list_node_of_(pos, walk->offset);

	if (il_list_walk_broken_(node, walk->reverse))
		walk->at = walk->head;
	else
		walk->at = walk->reverse ? node->prev : node->next;
}

static inline bool il_list_walk_more_(const struct il_list_walk_ *walk)
{
	return walk->at != walk->head && !il_list_walk_broken_(walk->at, walk->reverse);
}

/* The entry after @pos, or NULL. */
static inline void *il_list_walk_peek_(struct il_list_walk_ walk, const void *pos)
{
	il_list_walk_past_(&walk, pos);
	return walk.at == walk.head ? NULL : il_container_(walk.at, walk.offset);
}

static inline struct il_list_walk_ il_list_from_(const struct il_list *list, const void *pos,
						 size_t offset, bool reverse)
{
	struct il_list_walk_ walk = { &list->head_, &list->head_, offset, reverse };

	if (!il_list_corrupt_(walk.head, "il_list_for_each"))
		il_list_walk_to_(&walk, pos);
	return walk;
}

static inline struct il_list_walk_ il_list_after_(const struct il_list *list, const void *pos,
						  size_t offset, bool reverse)
{
	struct il_list_walk_ walk = { &list->head_, &list->head_, offset, reverse };

	if (il_list_corrupt_(walk.head, "il_list_for_each") || il_list_empty(list))
		return walk;
	if (pos)
		il_list_walk_past_(&walk, pos);
	else
		walk.at = reverse ? il_list_last(list) : il_list_first(list);
	return walk;
}

/* The test is on the node, not the cursor, so that a step costs one load and one comparison. */
/* clang-format off */
#define IL_LIST_LOOP_AS_(walk, pos, start)                                               \
	for (struct il_list_walk_ walk = start;                                          \
	     il_list_walk_more_(&(walk)) ?                                               \
		((pos) = (__typeof__(pos))il_container_((walk).at, (walk).offset), true) : \
		((pos) = NULL, false);                                                   \
	     il_list_walk_past_(&(walk), pos))

#define IL_LIST_SAFE_AS_(walk, pos, next, start)                                         \
	for (struct il_list_walk_ walk = start;                                          \
	     il_list_walk_more_(&(walk)) ?                                               \
		((pos) = (__typeof__(pos))il_container_((walk).at, (walk).offset),       \
		 (next) = (__typeof__(pos))il_list_walk_peek_(walk, pos), true) :        \
		((pos) = NULL, (next) = NULL, false);                                    \
	     il_list_walk_to_(&(walk), next))
/* clang-format on */

#define IL_LIST_LOOP_(pos, start) IL_LIST_LOOP_AS_(IL_UNIQUE_(il_walk), pos, start)
#define IL_LIST_SAFE_(pos, next, start) IL_LIST_SAFE_AS_(IL_UNIQUE_(il_walk), pos, next, start)

/**
 * il_list_for_each() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_list_node.
 * @list: The list.
 */
#define il_list_for_each(pos, list) \
	IL_LIST_LOOP_(pos, il_list_after_(list, NULL, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_reverse() - Walk all nodes, backwards.
 * @pos: The cursor: a pointer to struct il_list_node.
 * @list: The list.
 */
#define il_list_for_each_reverse(pos, list) \
	IL_LIST_LOOP_(pos, il_list_after_(list, NULL, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_continue() - Walk the nodes after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @list: The list.
 */
#define il_list_for_each_continue(pos, list) \
	IL_LIST_LOOP_(pos, il_list_after_(list, pos, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_continue_reverse() - Walk the nodes before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @list: The list.
 */
#define il_list_for_each_continue_reverse(pos, list) \
	IL_LIST_LOOP_(pos, il_list_after_(list, pos, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_from() - Walk the nodes from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 */
#define il_list_for_each_from(pos, list) \
	IL_LIST_LOOP_(pos, il_list_from_(list, pos, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_from_reverse() - Walk the nodes from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 */
#define il_list_for_each_from_reverse(pos, list) \
	IL_LIST_LOOP_(pos, il_list_from_(list, pos, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_safe() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_list_node.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, NULL, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_safe_reverse() - Walk all nodes, backwards.
 * @pos: The cursor: a pointer to struct il_list_node.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe_reverse(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, NULL, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_safe_continue() - Walk the nodes after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe_continue(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, pos, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_safe_continue_reverse() - Walk the nodes before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe_continue_reverse(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, pos, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_safe_from() - Walk the nodes from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe_from(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_from_(list, pos, IL_LIST_BARE_(pos), false))

/**
 * il_list_for_each_safe_from_reverse() - Walk the nodes from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_list_for_each_safe_from_reverse(pos, next, list) \
	IL_LIST_SAFE_(pos, next, il_list_from_(list, pos, IL_LIST_BARE_(pos), true))

/**
 * il_list_for_each_entry() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_after_(list, NULL, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_reverse(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_after_(list, NULL, IL_LIST_IN_(pos, member), true))

/**
 * il_list_for_each_entry_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_continue(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_after_(list, pos, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_continue_reverse() - Walk the entries before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_continue_reverse(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_after_(list, pos, IL_LIST_IN_(pos, member), true))

/**
 * il_list_for_each_entry_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_from(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_from_(list, pos, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_from_reverse() - Walk the entries from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_from_reverse(pos, list, member) \
	IL_LIST_LOOP_(pos, il_list_from_(list, pos, IL_LIST_IN_(pos, member), true))

/**
 * il_list_for_each_entry_safe() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, NULL, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_safe_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe_reverse(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, NULL, IL_LIST_IN_(pos, member), true))

/**
 * il_list_for_each_entry_safe_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe_continue(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, pos, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_safe_continue_reverse() - Walk the entries before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe_continue_reverse(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_after_(list, pos, IL_LIST_IN_(pos, member), true))

/**
 * il_list_for_each_entry_safe_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe_from(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_from_(list, pos, IL_LIST_IN_(pos, member), false))

/**
 * il_list_for_each_entry_safe_from_reverse() - Walk the entries from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_for_each_entry_safe_from_reverse(pos, next, list, member) \
	IL_LIST_SAFE_(pos, next, il_list_from_(list, pos, IL_LIST_IN_(pos, member), true))

/**
 * il_list_safe_reset_next() - Refresh the second cursor of a forward _safe loop.
 * @pos: The loop's cursor. It must still be on @list.
 * @next: The second cursor, whose entry may have left the list.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_safe_reset_next(pos, next, list, member) \
	((void)((next) = il_list_next_entry(pos, list, member)))

/**
 * il_list_safe_reset_next_reverse() - Refresh the second cursor of a backward _safe loop.
 * @pos: The loop's cursor. It must still be on @list.
 * @next: The second cursor, whose entry may have left the list.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_list_safe_reset_next_reverse(pos, next, list, member) \
	((void)((next) = il_list_prev_entry(pos, list, member)))

/**
 * il_list_count_nodes() - Count the nodes of a list, in O(n).
 * @list: The list.
 *
 * Return: Their number.
 */
static inline size_t il_list_count_nodes(const struct il_list *list)
{
	const struct il_list_node *node;
	size_t count = 0;

	il_list_for_each(node, list)
		count++;
	return count;
}

/* A view of any struct that is laid out as a node, whatever its type and that of its links. */
struct IL_MAY_ALIAS_ il_list_alias_;
typedef struct il_list_alias_ *IL_MAY_ALIAS_ il_list_alias_link_;

struct IL_MAY_ALIAS_ il_list_alias_ {
	il_list_alias_link_ next;
	il_list_alias_link_ prev;
};

/*
 * Sorts the ring through @head, which may be empty in either way: zero, or linked to itself. The
 * pointers that @cmp gets are the ring's own nodes, for it to convert back to their real type.
 */
IL_API_ void il_list_sort_chain_(void *priv, struct il_list_alias_ *head,
				 int (*cmp)(void *priv, const struct il_list_node *a,
					    const struct il_list_node *b));

/**
 * il_list_sort() - Sort a list, keeping equal nodes in their order.
 * @priv: Passed to @cmp.
 * @list: The list.
 * @cmp: Returns more than 0 if its first node must go after its second, and otherwise 0 or less.
 *       Its first node is always the one that stood earlier in @list. It must not use @list, or
 *       the links of any node on it.
 *
 * O(n log n), and O(n) if @list is sorted already. It does not allocate or recurse, never compares
 * a node with itself, and uses under 1 KiB of stack. If @cmp contradicts itself the order is
 * unspecified, but the list is sound and keeps every node.
 */
static inline void il_list_sort(void *priv, struct il_list *list,
				int (*cmp)(void *priv, const struct il_list_node *a,
					   const struct il_list_node *b))
{
	if (!il_list_corrupt_(&list->head_, __func__))
		il_list_sort_chain_(priv, (struct il_list_alias_ *)&list->head_, cmp);
}

IL_END_DECLS_

#endif
