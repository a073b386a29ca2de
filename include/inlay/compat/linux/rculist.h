/* SPDX-License-Identifier: MIT */
/*
 * The kernel's lists with RCU readers. There is no RCU here: rcu_read_lock(), call_rcu() and the
 * rest come from an implementation of your choice, such as liburcu.
 *
 * Changes need the caller's lock, and may run beside the _rcu loops, list_entry_rcu() and
 * list_first_or_null_rcu(). An entry that is taken out keeps its forward link, and may be freed or
 * added again only after a grace period. Everything is O(1) but the loops.
 */
#ifndef IL_LINUX_RCULIST_H_
#define IL_LINUX_RCULIST_H_

#include <inlay/compat/linux/hashtable.h>

/* As the plain joins, for a forward link that readers follow. */

static inline void il_linux_list_join_rcu_(struct list_head *prev, struct list_head *next)
{
	IL_LINUX_STORE_(&next->prev, prev);
	IL_PUBLISH_(&prev->next, next);
}

static inline void il_linux_hlist_join_rcu_(struct hlist_node **slot, struct hlist_node *node)
{
	if (node)
		IL_LINUX_STORE_(&node->pprev, slot);
	IL_PUBLISH_(slot, node);
}

static IL_INLINE_ void il_linux_list_add_rcu_(struct list_head *entry, struct list_head *prev,
					      struct list_head *next, const char *where)
{
	if (il_linux_list_bad_add_(entry, prev, next, where))
		return;
	il_linux_list_join_(entry, next);
	il_linux_list_join_rcu_(prev, entry);
}

/**
 * list_add_rcu() - As list_add(), while readers may be in the list.
 * @entry: An entry that is on no list, and that no reader can still reach.
 * @head: The list, or an entry to insert after.
 */
static inline void list_add_rcu(struct list_head *entry, struct list_head *head)
{
	il_linux_list_add_rcu_(entry, head, head->next, __func__);
}

/**
 * list_add_tail_rcu() - As list_add_tail(), while readers may be in the list.
 * @entry: An entry that is on no list, and that no reader can still reach.
 * @head: The list, or an entry to insert before.
 */
static inline void list_add_tail_rcu(struct list_head *entry, struct list_head *head)
{
	il_linux_list_add_rcu_(entry, head->prev, head, __func__);
}

/**
 * list_del_rcu() - Take an entry off its list, and poison only its backward link.
 * @entry: The entry. list_empty() is not true of it afterwards, and it may not be deleted again.
 */
static inline void list_del_rcu(struct list_head *entry)
{
	if (il_linux_list_bad_del_(entry, __func__))
		return;
	il_linux_list_join_rcu_(entry->prev, entry->next);
	entry->prev = (struct list_head *)LIST_POISON2;
}

/**
 * list_replace_rcu() - Put one entry in the place of another, so that a reader meets one of them.
 * @old: An entry of a list. It is left as by list_del_rcu().
 * @entry: Its replacement, which is on no list.
 */
static inline void list_replace_rcu(struct list_head *old, struct list_head *entry)
{
	if (il_linux_list_bad_del_(old, __func__))
		return;
	il_linux_list_join_(entry, old->next);
	il_linux_list_join_rcu_(old->prev, entry);
	old->prev = (struct list_head *)LIST_POISON2;
}

/**
 * list_entry_rcu() - Load a link as a reader, and get the entry that it leads to.
 * @ptr: The pointer to load, as an lvalue such as ``head->next``.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_entry_rcu(ptr, type, member)                \
	((void)(IL_CONTAINER_TYPE_(ptr, type, member))0, \
	 (type *)il_linux_container_(IL_FOLLOW_(&(ptr)), IL_OFFSETOF_(type, member)))

static inline struct list_head *il_linux_list_first_rcu_(const struct list_head *head)
{
	struct list_head *first = IL_FOLLOW_(&head->next);

	return first == head ? NULL : first;
}

/**
 * list_first_or_null_rcu() - Get a list's first entry as a reader, or NULL if it is empty.
 * @ptr: The list.
 * @type: The type of the struct.
 * @member: The name of the link in the struct.
 */
#define list_first_or_null_rcu(ptr, type, member) \
	IL_LINUX_ENTRY_OR_NULL_(il_linux_list_first_rcu_(ptr), type, member)

#define IL_LINUX_FIRST_(first, ...) first

#define IL_LINUX_LIST_LOOP_RCU_(pos, head, member)                                         \
	for ((pos) = list_entry_rcu((head)->next, __typeof__(*(pos)), member);             \
	     !list_entry_is_head(pos, head, member);                                       \
	     (pos) = list_entry_rcu(IL_LINUX_LINK_(pos, member)->next, __typeof__(*(pos)), \
				    member))

/**
 * list_for_each_entry_rcu() - Visit each entry, as a reader.
 * @pos: The cursor, a pointer to the struct.
 * @head: The list.
 * @...: The name of the link in the struct. A lockdep condition may follow, and is ignored.
 */
#define list_for_each_entry_rcu(pos, head, ...) \
	IL_LINUX_LIST_LOOP_RCU_(pos, head, IL_LINUX_FIRST_(__VA_ARGS__, ~))

/**
 * hlist_add_head_rcu() - As hlist_add_head(), while readers may be in the list.
 * @n: A node that is on no list, and that no reader can still reach.
 * @h: The list.
 */
static inline void hlist_add_head_rcu(struct hlist_node *n, struct hlist_head *h)
{
	il_linux_hlist_join_(&n->next, h->first);
	il_linux_hlist_join_rcu_(&h->first, n);
}

/**
 * hlist_del_rcu() - Take a node off its list, and poison only its backward link.
 * @n: The node. hlist_unhashed() is not true of it afterwards, and it may not be deleted again.
 */
static inline void hlist_del_rcu(struct hlist_node *n)
{
	il_linux_hlist_join_rcu_(n->pprev, n->next);
	IL_LINUX_STORE_(&n->pprev, (struct hlist_node **)LIST_POISON2);
}

/**
 * hlist_del_init_rcu() - Take a node off its list, if it is on one, and mark it so.
 * @n: The node. hlist_unhashed() is then true of it, though it keeps its forward link.
 */
static inline void hlist_del_init_rcu(struct hlist_node *n)
{
	if (hlist_unhashed(n))
		return;
	il_linux_hlist_join_rcu_(n->pprev, n->next);
	IL_LINUX_STORE_(&n->pprev, (struct hlist_node **)NULL);
}

/**
 * hlist_replace_rcu() - Put one node in the place of another, so that a reader meets one of them.
 * @old: A node of a list. It is left as by hlist_del_rcu().
 * @n: Its replacement, which is on no list.
 */
static inline void hlist_replace_rcu(struct hlist_node *old, struct hlist_node *n)
{
	il_linux_hlist_join_(&n->next, old->next);
	il_linux_hlist_join_rcu_(old->pprev, n);
	IL_LINUX_STORE_(&old->pprev, (struct hlist_node **)LIST_POISON2);
}

static inline struct hlist_node *il_linux_hlist_follow_(struct hlist_node *const *slot)
{
	return IL_FOLLOW_(slot);
}

#define IL_LINUX_HLIST_LOOP_RCU_(pos, head, member)                                           \
	for ((pos) = IL_LINUX_HLIST_AT_(il_linux_hlist_follow_(&(head)->first), pos, member); \
	     (pos);                                                                           \
	     (pos) = IL_LINUX_HLIST_AT_(il_linux_hlist_follow_(&(pos)->member.next), pos, member))

#ifndef IL_LINUX_RCU_NODE_CURSOR
/**
 * hlist_for_each_entry_rcu() - Visit each entry, as a reader.
 * @pos: The cursor, a pointer to the struct.
 * @head: The list.
 * @...: The name of the link in the struct. A lockdep condition may follow, and is ignored.
 *
 * Before Linux 3.9 it too had four arguments, with a struct hlist_node pointer as the second.
 * Define IL_LINUX_RCU_NODE_CURSOR for that form.
 */
#define hlist_for_each_entry_rcu(pos, head, ...) \
	IL_LINUX_HLIST_LOOP_RCU_(pos, head, IL_LINUX_FIRST_(__VA_ARGS__, ~))
#else
#define hlist_for_each_entry_rcu(pos, node, head, member)     \
	for ((node) = il_linux_hlist_follow_(&(head)->first); \
	     IL_LINUX_HLIST_ENTER_(pos, node, member);        \
	     (node) = il_linux_hlist_follow_(&(node)->next))
#endif

/**
 * hash_add_rcu() - As hash_add(), while RCU readers may be in the table.
 * @hashtable: The table.
 * @node: A node that is in no table, and that no reader can still reach.
 * @key: An integer. Look-ups must pass a type of the same size.
 */
#define hash_add_rcu(hashtable, node, key) \
	hlist_add_head_rcu(node, IL_LINUX_BUCKET_(hashtable, key))

/**
 * hash_del_rcu() - As hash_del(), while RCU readers may be in the table.
 * @node: A node that was added, zeroed or initialised. Readers may be on it for a grace period.
 */
static inline void hash_del_rcu(struct hlist_node *node)
{
	hlist_del_init_rcu(node);
}

#ifndef IL_LINUX_RCU_NODE_CURSOR
/**
 * hash_for_each_rcu() - As hash_for_each(), for an RCU reader.
 * @name: The table.
 * @bkt: An integer variable, for the bucket's index.
 * @obj: The cursor, a pointer to the struct.
 * @member: The name of the link in the struct.
 */
#define hash_for_each_rcu(name, bkt, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, obj) \
	IL_LINUX_HLIST_LOOP_RCU_(obj, &(name)[bkt], member)

/**
 * hash_for_each_possible_rcu() - As hash_for_each_possible(), for an RCU reader.
 * @name: The table.
 * @obj: The cursor, a pointer to the struct.
 * @member: The name of the link in the struct.
 * @...: The key. A lockdep condition may follow, and is ignored.
 *
 * With IL_LINUX_RCU_NODE_CURSOR, this and hash_for_each_rcu() take a struct hlist_node pointer
 * where the older forms without _rcu do.
 */
#define hash_for_each_possible_rcu(name, obj, member, ...)                                    \
	IL_LINUX_HLIST_LOOP_RCU_(obj, IL_LINUX_BUCKET_(name, IL_LINUX_RCU_KEY_(__VA_ARGS__)), \
				 member)

/* The older form has as many arguments as one with a condition, and its cursor is no integer. */
#define IL_LINUX_RCU_KEY_(...) \
	IL_LINUX_PICK_2_(~, __VA_ARGS__, IL_LINUX_INTEGER_KEY_, IL_LINUX_FIRST_, )(__VA_ARGS__, ~)
#define IL_LINUX_INTEGER_KEY_(key, ...) ((void)sizeof((key) % 2), (key))
#else
#define hash_for_each_rcu(name, bkt, node, obj, member) \
	IL_LINUX_FOR_EACH_BUCKET_(name, bkt, node)      \
		hlist_for_each_entry_rcu(obj, node, &(name)[bkt], member)
#define hash_for_each_possible_rcu(name, obj, node, member, key) \
	hlist_for_each_entry_rcu(obj, node, IL_LINUX_BUCKET_(name, key), member)
#endif

#endif
