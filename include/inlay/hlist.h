/* SPDX-License-Identifier: MIT */
/*
 * A list with a one-word head, for hash buckets, and fixed-size hash tables made of it.
 *
 * A node points to the next one and to the pointer that points to itself, so it can be deleted
 * without its head. There is no way back and no quick way to the end. An empty head and an unlinked
 * node are all-zero, and may be copied or moved. A head with nodes may not: hand its nodes over
 * with il_hlist_splice().
 *
 * Everything is O(1) unless it says otherwise or is a loop, and nothing allocates. Any number of
 * threads may read a list at once. One that changes it needs the list to itself, unless both sides
 * use <inlay/rculist.h>. The buckets of a table are separate lists, so each may have its own lock.
 *
 * Under IL_DEBUG, whatever changes or walks a list checks the links that it is about to use.
 */
#ifndef IL_HLIST_H_
#define IL_HLIST_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_hlist_node - The link to embed, one for each list that an entry is on at a time.
 * @next: The next node, or NULL after the last and while unlinked.
 * @pprev: The pointer that points to this node, or NULL while unlinked.
 */
struct il_hlist_node {
	struct il_hlist_node *next;
	struct il_hlist_node **pprev;
};

/**
 * struct il_hlist - The head of a list, or one bucket of a table.
 * @first_: The first node. Internal.
 */
struct il_hlist {
	struct il_hlist_node *first_;
};

/* clang-format off */
/**
 * define IL_HLIST_INIT - The initialiser of an empty list.
 */
#define IL_HLIST_INIT { NULL }

/**
 * define IL_HLIST_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_HLIST_NODE_INIT { NULL, NULL }
/* clang-format on */

/**
 * il_hlist_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_hlist_node_init(struct il_hlist_node *node)
{
	node->next = NULL;
	node->pprev = NULL;
}

/**
 * il_hlist_init() - Make a head in fresh memory an empty list.
 * @list: The head. Its old contents are ignored.
 */
static inline void il_hlist_init(struct il_hlist *list)
{
	list->first_ = NULL;
}

/**
 * il_hlist_empty() - Test whether a list has no nodes.
 * @list: The list.
 *
 * Return: True if it has none.
 */
static inline bool il_hlist_empty(const struct il_hlist *list)
{
	return !list->first_;
}

/**
 * il_hlist_linked() - Test whether a node is on a list.
 * @node: The node.
 *
 * Return: True if it is on any. False after il_hlist_del_rcu() too.
 */
static inline bool il_hlist_linked(const struct il_hlist_node *node)
{
	return (uintptr_t)node->pprev > IL_RETIRED_;
}

/* A retired node is unlinked, but keeps a stale next for RCU readers. */
static inline bool il_hlist_retired_(const struct il_hlist_node *node)
{
	return (uintptr_t)node->pprev == IL_RETIRED_;
}

/**
 * il_hlist_is_first() - Test whether a node is the first of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list.
 *
 * Return: True if it is.
 */
static inline bool il_hlist_is_first(const struct il_hlist_node *node, const struct il_hlist *list)
{
	return node == list->first_;
}

/**
 * il_hlist_first() - Get the first node.
 * @list: The list.
 *
 * Return: The node, or NULL if @list is empty.
 */
static inline struct il_hlist_node *il_hlist_first(const struct il_hlist *list)
{
	return list->first_;
}

/**
 * il_hlist_next() - Get the node after another.
 * @node: A linked node.
 *
 * Return: The next node, or NULL after the last.
 */
static inline struct il_hlist_node *il_hlist_next(const struct il_hlist_node *node)
{
	return node->next;
}

/**
 * il_hlist_is_singular() - Test whether a list has exactly one node.
 * @list: The list.
 *
 * Return: True if it has.
 */
static inline bool il_hlist_is_singular(const struct il_hlist *list)
{
	return list->first_ && !list->first_->next;
}

/* The IL_DEBUG checks. Each reports in the name of @where, and returns true if it did. */

/* @link is the pointer in a head or a node. What it points to must point back at it. */
static IL_INLINE_ bool il_hlist_bad_link_(struct il_hlist_node *const *link, const char *where)
{
	return IL_DEBUG_ &&
	       il_bug_if_(*link && (*link)->pprev != link, "corrupt list links", where, link);
}

static IL_INLINE_ bool il_hlist_bad_head_(const struct il_hlist *list, const char *where)
{
	return il_hlist_bad_link_(&list->first_, where);
}

static IL_INLINE_ bool il_hlist_bad_step_(const struct il_hlist_node *node, const char *where)
{
	return IL_DEBUG_ &&
	       (il_bug_if_(!il_hlist_linked(node), "node is not linked", where, node) ||
		il_hlist_bad_link_(&node->next, where));
}

static IL_INLINE_ bool il_hlist_not_linked_(const struct il_hlist_node *node, const char *where)
{
	return IL_DEBUG_ && (il_hlist_bad_step_(node, where) ||
			     il_bug_if_(*node->pprev != node, "corrupt list links", where, node));
}

/* All-zero or retired. */
static IL_INLINE_ bool il_hlist_is_clear_(const struct il_hlist_node *node)
{
	return (!node->next && !node->pprev) || il_hlist_retired_(node);
}

/* A node is sound if it is clear or properly linked. */
static IL_INLINE_ bool il_hlist_corrupt_(const struct il_hlist_node *node, const char *where)
{
	return IL_DEBUG_ && !il_hlist_is_clear_(node) && il_hlist_not_linked_(node, where);
}

static IL_INLINE_ bool il_hlist_not_unlinked_(const struct il_hlist_node *node, const char *where)
{
	return IL_DEBUG_ && il_bug_if_(!il_hlist_is_clear_(node),
				       "node is already linked, or was never zeroed", where, node);
}

/* Makes @link point to @node, which may be NULL, and @node back at @link. */
static inline void il_hlist_join_(struct il_hlist_node **link, struct il_hlist_node *node)
{
	*link = node;
#if __GNUC__ >= 12 && !defined(__clang__)
	/* Spares a head on the stack a false -Wdangling-pointer. This emits no instruction. */
	__asm__("" : "+r"(link));
#endif
	if (node)
		node->pprev = link;
}

static inline void il_hlist_link_(struct il_hlist_node *node, struct il_hlist_node **link)
{
	il_hlist_join_(&node->next, *link);
	il_hlist_join_(link, node);
}

static inline void il_hlist_unlink_(struct il_hlist_node *node, struct il_hlist_node **link)
{
	il_hlist_join_(link, node->next);
	il_hlist_node_init(node);
}

/**
 * il_hlist_add() - Add a node at the front.
 * @node: An unlinked node.
 * @list: The list that takes it.
 */
static inline void il_hlist_add(struct il_hlist_node *node, struct il_hlist *list)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_bad_head_(list, __func__))
		return;
	il_hlist_link_(node, &list->first_);
}

/**
 * il_hlist_add_before() - Add a node just before another.
 * @node: An unlinked node.
 * @next: The linked node that will follow it.
 */
static inline void il_hlist_add_before(struct il_hlist_node *node, struct il_hlist_node *next)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_not_linked_(next, __func__))
		return;
	il_hlist_link_(node, next->pprev);
}

/**
 * il_hlist_add_after() - Add a node just after another.
 * @node: An unlinked node.
 * @prev: The linked node that it will follow.
 */
static inline void il_hlist_add_after(struct il_hlist_node *node, struct il_hlist_node *prev)
{
	if (il_hlist_not_unlinked_(node, __func__) || il_hlist_not_linked_(prev, __func__))
		return;
	il_hlist_link_(node, &prev->next);
}

/**
 * il_hlist_del() - Take a node off its list and leave it unlinked.
 * @node: A node of any list. Nothing happens to an unlinked one.
 */
static inline void il_hlist_del(struct il_hlist_node *node)
{
	if (il_hlist_corrupt_(node, __func__) || !il_hlist_linked(node))
		return;
	il_hlist_unlink_(node, node->pprev);
}

/**
 * il_hlist_pop() - Delete the first node.
 * @list: The list.
 *
 * Return: The node, now unlinked, or NULL if @list is empty.
 */
static inline struct il_hlist_node *il_hlist_pop(struct il_hlist *list)
{
	struct il_hlist_node *node = list->first_;

	if (!node || il_hlist_bad_head_(list, __func__) || il_hlist_not_linked_(node, __func__))
		return NULL;
	il_hlist_unlink_(node, &list->first_);
	return node;
}

/**
 * il_hlist_move() - Make a node the first of a list.
 * @node: A node of any list, or an unlinked one.
 * @list: The list that takes it.
 */
static inline void il_hlist_move(struct il_hlist_node *node, struct il_hlist *list)
{
	if (il_hlist_corrupt_(node, __func__) || il_hlist_bad_head_(list, __func__))
		return;
	if (il_hlist_linked(node))
		il_hlist_unlink_(node, node->pprev);
	il_hlist_link_(node, &list->first_);
}

/**
 * il_hlist_replace() - Put a node in the place of another.
 * @old: A linked node. It ends up unlinked.
 * @node: An unlinked node.
 */
static inline void il_hlist_replace(struct il_hlist_node *old, struct il_hlist_node *node)
{
	if (il_hlist_not_linked_(old, __func__) || il_hlist_not_unlinked_(node, __func__))
		return;
	il_hlist_join_(&node->next, old->next);
	il_hlist_join_(old->pprev, node);
	il_hlist_node_init(old);
}

/**
 * il_hlist_splice() - Move all nodes of a list to the front of another, in order.
 * @from: The list that gives them. It ends up empty, unless it is @to.
 * @to: The list that takes them.
 *
 * O(1) if @to is empty. Otherwise it has to walk to the end of @from.
 */
static inline void il_hlist_splice(struct il_hlist *from, struct il_hlist *to)
{
	struct il_hlist_node *first = from->first_, *last = first;

	if (il_hlist_bad_head_(from, __func__) || il_hlist_bad_head_(to, __func__) || !first ||
	    from == to)
		return;
	if (to->first_) {
		for (; last->next; last = last->next)
			if (il_hlist_bad_step_(last, __func__))
				return;
		il_hlist_join_(&last->next, to->first_);
	}
	il_hlist_init(from);
	il_hlist_join_(&to->first_, first);
}

/* Where the node is in what a cursor points to: an entry, or the node itself. */
#define IL_HLIST_IN_(pos, member) IL_NODE_OFFSET_(il_hlist_node, __typeof__(*(pos)), member)
#define IL_HLIST_BARE_(pos) \
	((void)(IL_CONTAINER_TYPE_(pos, struct il_hlist_bare_, node))0, (size_t)0)

struct il_hlist_bare_ {
	struct il_hlist_node node;
};

#define IL_HLIST_ENTRY_(node, type, member)              \
	((__typeof__(type) *)il_container_or_null_(node, \
						   IL_NODE_OFFSET_(il_hlist_node, type, member)))

static inline const struct il_hlist_node *il_hlist_node_of_(const void *entry, size_t offset)
{
	return (const struct il_hlist_node *)(const void *)((const char *)entry + offset);
}

/**
 * il_hlist_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_hlist_entry(node, type, member) IL_NODE_ENTRY_(il_hlist_node, node, type, member)

/**
 * il_hlist_first_entry() - Get the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @list is empty.
 */
#define il_hlist_first_entry(list, type, member) IL_HLIST_ENTRY_(il_hlist_first(list), type, member)

/**
 * il_hlist_pop_entry() - Delete the first entry.
 * @list: The list.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, now unlinked, or NULL if @list is empty.
 */
#define il_hlist_pop_entry(list, type, member) IL_HLIST_ENTRY_(il_hlist_pop(list), type, member)

/**
 * il_hlist_next_entry() - Get the entry after another.
 * @pos: A linked entry.
 * @member: The node's name in the entry.
 *
 * Return: The next entry, or NULL after the last.
 */
#define il_hlist_next_entry(pos, member)                                                  \
	IL_HLIST_ENTRY_(il_hlist_next(il_hlist_node_of_(pos, IL_HLIST_IN_(pos, member))), \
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
static IL_INLINE_ void *il_hlist_walk_at_(const void *pos, size_t offset)
{
	if (IL_DEBUG_ && pos &&
	    il_hlist_bad_step_(il_hlist_node_of_(pos, offset), "il_hlist_for_each"))
		return NULL;
	return il_unconst_(pos);
}

static inline void *il_hlist_walk_first_(const struct il_hlist *list, size_t offset)
{
	if (il_hlist_bad_head_(list, "il_hlist_for_each"))
		return NULL;
	return il_container_or_null_(list->first_, offset);
}

static inline void *il_hlist_walk_next_(const void *pos, size_t offset)
{
	if (!il_hlist_walk_at_(pos, offset))
		return NULL;
	return il_container_or_null_(il_hlist_next(il_hlist_node_of_(pos, offset)), offset);
}

/* clang-format off */
#define IL_HLIST_LOOP_(pos, start, offset)                                      \
	for ((pos) = (__typeof__(pos))(start);                                  \
	     ((pos) = (__typeof__(pos))il_hlist_walk_at_(pos, offset)) != NULL; \
	     (pos) = (__typeof__(pos))il_hlist_walk_next_(pos, offset))

#define IL_HLIST_SAFE_(pos, next, start, offset)                                        \
	for ((pos) = (__typeof__(pos))(start);                                          \
	     (pos) = (__typeof__(pos))il_hlist_walk_at_(pos, offset),                   \
	     (next) = (__typeof__(pos))il_hlist_walk_next_(pos, offset), (pos) != NULL; \
	     (pos) = (next))
/* clang-format on */

/**
 * il_hlist_for_each() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_hlist_node.
 * @list: The list.
 */
#define il_hlist_for_each(pos, list) \
	IL_HLIST_LOOP_(pos, il_hlist_walk_first_(list, 0), IL_HLIST_BARE_(pos))

/**
 * il_hlist_for_each_safe() - Walk all nodes.
 * @pos: The cursor: a pointer to struct il_hlist_node.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 */
#define il_hlist_for_each_safe(pos, next, list) \
	IL_HLIST_SAFE_(pos, next, il_hlist_walk_first_(list, 0), IL_HLIST_BARE_(pos))

/**
 * il_hlist_for_each_entry() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry(pos, list, member)                                 \
	IL_HLIST_LOOP_(pos, il_hlist_walk_first_(list, IL_HLIST_IN_(pos, member)), \
		       IL_HLIST_IN_(pos, member))

/**
 * il_hlist_for_each_entry_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_continue(pos, member)                            \
	IL_HLIST_LOOP_(pos, il_hlist_walk_next_(pos, IL_HLIST_IN_(pos, member)), \
		       IL_HLIST_IN_(pos, member))

/**
 * il_hlist_for_each_entry_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_from(pos, member) \
	IL_HLIST_LOOP_(pos, il_unconst_(pos), IL_HLIST_IN_(pos, member))

/**
 * il_hlist_for_each_entry_safe() - Walk all entries.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @member: The node's name in the entry.
 */
#define il_hlist_for_each_entry_safe(pos, next, list, member)                            \
	IL_HLIST_SAFE_(pos, next, il_hlist_walk_first_(list, IL_HLIST_IN_(pos, member)), \
		       IL_HLIST_IN_(pos, member))

/**
 * il_hlist_count_nodes() - Count the nodes of a list, in O(n).
 * @list: The list.
 *
 * Return: Their number.
 */
static inline size_t il_hlist_count_nodes(const struct il_hlist *list)
{
	const struct il_hlist_node *node;
	size_t count = 0;

	il_hlist_for_each(node, list)
		count++;
	return count;
}

/**
 * DOC: Fixed-size hash tables
 *
 * A table is an array of struct il_hlist, of any length; a power of two saves a division. All-zero is
 * empty. These macros take the array itself, and do not compile with a pointer. Keys may repeat.
 * il_hlist_del() takes an entry out.
 */

#ifdef __cplusplus
#define IL_HLIST_IS_TABLE_(table) \
	__is_same(const __typeof__(table), const il_hlist[sizeof(table) / sizeof(il_hlist)])
#else
#define IL_HLIST_IS_TABLE_(table)                                              \
	(__builtin_types_compatible_p(__typeof__(table), struct il_hlist[]) || \
	 __builtin_types_compatible_p(__typeof__(table), const struct il_hlist[]))
#endif

static inline size_t il_hlist_table_index_(uint64_t hash, size_t size)
{
	return (size_t)hash % size;
}

static inline void il_hlist_table_init_(struct il_hlist *table, size_t size)
{
	for (size_t i = 0; i < size; i++)
		il_hlist_init(&table[i]);
}

/* The buckets that a walk has yet to enter. */
struct il_hlist_rest_ {
	const struct il_hlist *bucket;
	size_t count;
};

static inline struct il_hlist_rest_ il_hlist_table_all_(const struct il_hlist *table, size_t size)
{
	struct il_hlist_rest_ rest = { table, size };

	return rest;
}

/* @pos, or if that is NULL the first entry of the next bucket that has one. */
static inline void *il_hlist_table_seek_(struct il_hlist_rest_ *rest, const void *pos,
					 size_t offset)
{
	for (; !pos && rest->count; rest->count--)
		pos = il_hlist_walk_first_(rest->bucket++, offset);
	return il_hlist_walk_at_(pos, offset);
}

static inline bool il_hlist_table_empty_(struct il_hlist_rest_ rest)
{
	return !il_hlist_table_seek_(&rest, NULL, 0);
}

/**
 * il_hlist_table_size() - Count the buckets of a table.
 * @table: The array of buckets. It is not evaluated.
 *
 * Return: Their number, as a constant expression.
 */
#define il_hlist_table_size(table) \
	(sizeof(table) / sizeof(struct il_hlist[IL_HLIST_IS_TABLE_(table) ? 1 : -1]))

/**
 * il_hlist_table_init() - Make a table in fresh memory empty, in O(buckets).
 * @table: The array of buckets. Its old contents are ignored.
 */
#define il_hlist_table_init(table) il_hlist_table_init_(table, il_hlist_table_size(table))

/**
 * il_hlist_table_empty() - Test whether a table has no nodes, in O(buckets).
 * @table: The array of buckets.
 *
 * Return: True if it has none.
 */
#define il_hlist_table_empty(table) \
	il_hlist_table_empty_(il_hlist_table_all_(table, il_hlist_table_size(table)))

/**
 * il_hlist_table_bucket() - Get the list that a hash belongs on.
 * @table: The array of buckets.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 *
 * Return: The bucket, const if @table is.
 */
#define il_hlist_table_bucket(table, hash) \
	(&(table)[il_hlist_table_index_(hash, il_hlist_table_size(table))])

/**
 * il_hlist_table_add() - Add a node at the front of its bucket.
 * @node: An unlinked node.
 * @table: The array of buckets.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 */
#define il_hlist_table_add(node, table, hash) il_hlist_add(node, il_hlist_table_bucket(table, hash))

/**
 * il_hlist_table_for_each_possible() - Walk the entries that may have a key.
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 *
 * Other keys share the bucket, so the body must compare.
 */
#define il_hlist_table_for_each_possible(pos, table, member, hash) \
	il_hlist_for_each_entry(pos, il_hlist_table_bucket(table, hash), member)

/**
 * il_hlist_table_for_each_possible_safe() - Walk the entries that may have a key.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 * @hash: The hash of the key, as from <inlay/hash.h>. It is not mixed any further.
 */
#define il_hlist_table_for_each_possible_safe(pos, next, table, member, hash) \
	il_hlist_for_each_entry_safe(pos, next, il_hlist_table_bucket(table, hash), member)

/* One loop rather than two nested ones, so that break leaves the whole table. */
/* clang-format off */
#define IL_HLIST_TABLE_LOOP_(rest, pos, table, offset)                                      \
	for (struct il_hlist_rest_ rest = ((pos) = NULL, IL_HLIST_ALL_(table));             \
	     ((pos) = (__typeof__(pos))il_hlist_table_seek_(&(rest), pos, offset)) != NULL; \
	     (pos) = (__typeof__(pos))il_hlist_walk_next_(pos, offset))

#define IL_HLIST_TABLE_SAFE_(rest, pos, next, table, offset)                       \
	for (struct il_hlist_rest_ rest = ((next) = NULL, IL_HLIST_ALL_(table));   \
	     (pos) = (__typeof__(pos))il_hlist_table_seek_(&(rest), next, offset), \
	     (next) = (__typeof__(pos))il_hlist_walk_next_(pos, offset), (pos) != NULL;)
/* clang-format on */

#define IL_HLIST_ALL_(table) il_hlist_table_all_(table, il_hlist_table_size(table))

/**
 * il_hlist_table_for_each_entry() - Walk all entries of a table, in O(buckets + n).
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 *
 * A break leaves the whole table, not just one bucket.
 */
#define il_hlist_table_for_each_entry(pos, table, member) \
	IL_HLIST_TABLE_LOOP_(IL_UNIQUE_(il_rest), pos, table, IL_HLIST_IN_(pos, member))

/**
 * il_hlist_table_for_each_entry_safe() - Walk all entries of a table, in O(buckets + n).
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @table: The array of buckets.
 * @member: The node's name in the entry.
 */
#define il_hlist_table_for_each_entry_safe(pos, next, table, member) \
	IL_HLIST_TABLE_SAFE_(IL_UNIQUE_(il_rest), pos, next, table, IL_HLIST_IN_(pos, member))

IL_END_DECLS_

#endif
