/* SPDX-License-Identifier: MIT */
/*
 * A doubly linked list of the slots of your array, linked by index.
 *
 * Neither head nor node holds a pointer, so both may be copied, realloc()ed, written to a file or
 * mapped at another address. Their bytes are a stored format. Any number of lists may share an
 * array. A head knows nothing of the array, so calls take the head, then the array, the node's name
 * in a slot and the number of slots, and then any indices.
 *
 * Whatever the bytes, no call leaves the array or loops for ever. One that fails changes nothing,
 * and returns IL_NO_INDEX, NULL or:
 *
 *   -EINVAL  an index is out of range, or a link that the call needs is corrupt
 *   -EEXIST  the node to add is already on a list
 *   -ENOENT  a node is unlinked, or is seen not to be on the list given
 *
 * O(1) cannot tell which list a node in the middle is on. A call that is given the wrong list for
 * such a node acts on the right one, and both stay sound. The wrong list is refused if it is empty,
 * if the node is the first or last of its own, and by every cut and rotation.
 *
 * Calls are O(1) unless they say otherwise, and none allocates. Any number of threads may read at
 * once. One that changes a list needs it to itself. If it is killed in any call,
 * il_index_list_recover() mends the lists and finds the slots that fell off them.
 */
#ifndef IL_INDEX_LIST_H_
#define IL_INDEX_LIST_H_

#include <inlay/freelist.h>

IL_BEGIN_DECLS_

/**
 * struct il_index_list_node - The links to embed in each slot. All-zero while on no list.
 * @next: One more than the index of the next slot, or than its own if it is the last.
 * @prev: One more than the index of the previous slot, or than its own if it is the first.
 */
struct il_index_list_node {
	uint32_t next;
	uint32_t prev;
};

/**
 * struct il_index_list - The head of a list. All-zero while empty.
 * @first: One more than the index of the first slot.
 * @last: One more than the index of the last slot.
 */
struct il_index_list {
	uint32_t first;
	uint32_t last;
};

/* clang-format off */
/**
 * define IL_INDEX_LIST_INIT - The initialiser of an empty list.
 */
#define IL_INDEX_LIST_INIT { 0, 0 }

/**
 * define IL_INDEX_LIST_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_INDEX_LIST_NODE_INIT { 0, 0 }
/* clang-format on */

/**
 * typedef il_index_list_cmp_fn - Orders two slots for a sort. It must not change any link.
 * @priv: What the caller of the sort passed.
 * @a: The index of the slot that came first.
 * @b: The index of the other.
 *
 * Return: More than zero if @a belongs after @b.
 */
typedef int (*il_index_list_cmp_fn)(void *priv, uint32_t a, uint32_t b);

/**
 * il_index_list_init() - Make a head in fresh memory an empty list.
 * @list: The head. Its old contents are ignored.
 */
static inline void il_index_list_init(struct il_index_list *list)
{
	il_index_commit_(&list->first, 0);
	il_index_commit_(&list->last, 0);
}

/**
 * il_index_list_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_index_list_node_init(struct il_index_list_node *node)
{
	il_index_commit_(&node->next, 0);
	il_index_commit_(&node->prev, 0);
}

/**
 * il_index_list_empty() - Test whether a list has no nodes.
 * @list: The list.
 *
 * Return: True if the head is all-zero.
 */
static inline bool il_index_list_empty(const struct il_index_list *list)
{
	return !list->first && !list->last;
}

/**
 * il_index_list_is_singular() - Test whether a list has exactly one node.
 * @list: The list.
 *
 * Return: True if it has.
 */
static inline bool il_index_list_is_singular(const struct il_index_list *list)
{
	return list->first && list->first == list->last;
}

/**
 * il_index_list_is_first() - Test whether a slot is the first of a list.
 * @list: The list.
 * @index: Any value.
 *
 * Return: True if it is.
 */
static inline bool il_index_list_is_first(const struct il_index_list *list, uint32_t index)
{
	return list->first && list->first - 1 == index;
}

/**
 * il_index_list_is_last() - Test whether a slot is the last of a list.
 * @list: The list.
 * @index: Any value.
 *
 * Return: True if it is.
 */
static inline bool il_index_list_is_last(const struct il_index_list *list, uint32_t index)
{
	return list->last && list->last - 1 == index;
}

/*
 * The untyped layer. A link is an index plus one, so zero and IL_NO_INDEX turn into each other, and
 * one comparison with @length refuses both those and a link that is too high.
 */
struct il_index_list_array_ {
	char *slots;
	size_t stride;
	size_t offset;
	uint32_t length;
};

static inline struct il_index_list_array_ il_index_list_write_(void *slots, size_t stride,
							       size_t offset, size_t length)
{
	struct il_index_list_array_ array = { (char *)slots, stride, offset,
					      length < IL_U32_MAX_ ? (uint32_t)length :
								     IL_U32_MAX_ };

	return array;
}

static inline struct il_index_list_array_ il_index_list_read_(const void *slots, size_t stride,
							      size_t offset, size_t length)
{
	return il_index_list_write_(il_unconst_(slots), stride, offset, length);
}

/* The offset of @member in @type. It does not compile unless @member is an aligned node. */
#define IL_INDEX_LIST_OFFSET_(type, member)                                                \
	(IL_REQUIRE_((IL_OFFSETOF_(type, member) | sizeof(type)) % sizeof(uint32_t) == 0), \
	 IL_NODE_OFFSET_(il_index_list_node, type, member))

#define IL_INDEX_LIST_READ_(slots, member, length)   \
	il_index_list_read_(slots, sizeof(*(slots)), \
			    IL_INDEX_LIST_OFFSET_(__typeof__(*(slots)), member), length)
#define IL_INDEX_LIST_WRITE_(slots, member, length)   \
	il_index_list_write_(slots, sizeof(*(slots)), \
			     IL_INDEX_LIST_OFFSET_(__typeof__(*(slots)), member), length)

static inline struct il_index_list_node *il_index_list_node_(struct il_index_list_array_ array,
							     uint32_t index)
{
	return (struct il_index_list_node *)(void *)(array.slots + index * array.stride +
						     array.offset);
}

static inline void *il_index_list_entry_(struct il_index_list_array_ array, uint32_t index)
{
	return index < array.length ? array.slots + index * array.stride : NULL;
}

/* NULL, like any pointer outside the array, gives IL_NO_INDEX. */
static inline uint32_t il_index_list_index_(struct il_index_list_array_ array, const void *entry)
{
	const size_t index = ((uintptr_t)entry - (uintptr_t)array.slots) / array.stride;

	return entry && index < array.length ? (uint32_t)index : IL_NO_INDEX;
}

static inline bool il_index_list_linked_(struct il_index_list_array_ array, uint32_t index)
{
	return index < array.length &&
	       (il_index_list_node_(array, index)->next || il_index_list_node_(array, index)->prev);
}

/* Where a link of slot @index leads. The result is unchecked. */
static inline uint32_t il_index_list_follow_(struct il_index_list_array_ array, uint32_t index,
					     bool reverse)
{
	const struct il_index_list_node *node = il_index_list_node_(array, index);

	return (reverse ? node->prev : node->next) - 1;
}

/* The neighbour of @index, if it has one that links back. */
static inline uint32_t il_index_list_step_(struct il_index_list_array_ array, uint32_t index,
					   bool reverse)
{
	if (index >= array.length)
		return IL_NO_INDEX;

	const uint32_t to = il_index_list_follow_(array, index, reverse);

	if (to == index || to >= array.length ||
	    il_index_list_follow_(array, to, !reverse) != index)
		return IL_NO_INDEX;
	return to;
}

/* The first slot, or the last if @reverse, provided that it agrees. */
static inline uint32_t il_index_list_end_(const struct il_index_list *list,
					  struct il_index_list_array_ array, bool reverse)
{
	const uint32_t end = (reverse ? list->last : list->first) - 1;

	if (end >= array.length || il_index_list_follow_(array, end, !reverse) != end)
		return IL_NO_INDEX;
	return end;
}

static inline bool il_index_list_head_sound_(const struct il_index_list *list,
					     struct il_index_list_array_ array)
{
	return il_index_list_empty(list) ||
	       (il_index_list_end_(list, array, false) != IL_NO_INDEX &&
		il_index_list_end_(list, array, true) != IL_NO_INDEX);
}

/* Verifies one link of a slot in range: against its neighbour, or at an end against the head. */
static inline int il_index_list_side_(const struct il_index_list *list,
				      struct il_index_list_array_ array, uint32_t index,
				      bool reverse)
{
	if (il_index_list_follow_(array, index, reverse) == index)
		return (reverse ? list->first : list->last) == index + 1 ? 0 : -ENOENT;
	return il_index_list_step_(array, index, reverse) == IL_NO_INDEX ? -EINVAL : 0;
}

/* 0 if, as far as O(1) can tell, @index is on @list and its links are sound. */
static inline int il_index_list_holds_(const struct il_index_list *list,
				       struct il_index_list_array_ array, uint32_t index)
{
	if (index >= array.length || !il_index_list_head_sound_(list, array))
		return -EINVAL;
	if (il_index_list_empty(list) || !il_index_list_linked_(array, index))
		return -ENOENT;

	const int err = il_index_list_side_(list, array, index, true);

	return err ? err : il_index_list_side_(list, array, index, false);
}

/* 0 if @index may be added to a list. */
static inline int il_index_list_vacant_(struct il_index_list_array_ array, uint32_t index)
{
	if (index >= array.length)
		return -EINVAL;
	return il_index_list_linked_(array, index) ? -EEXIST : 0;
}

/*
 * Makes two verified slots neighbours. IL_NO_INDEX stands for the head.
 *
 * Recovery believes the forward links alone. So order the joins such that, after each, every head
 * leads forward through all of its slots that are not being moved, and through no other list's.
 */
static inline void il_index_list_join_(struct il_index_list *list,
				       struct il_index_list_array_ array, uint32_t prev,
				       uint32_t next)
{
	if (prev == IL_NO_INDEX)
		il_index_commit_(&list->first, next + 1);
	else
		il_index_commit_(&il_index_list_node_(array, prev)->next,
				 (next == IL_NO_INDEX ? prev : next) + 1);
	if (next == IL_NO_INDEX)
		il_index_commit_(&list->last, prev + 1);
	else
		il_index_commit_(&il_index_list_node_(array, next)->prev,
				 (prev == IL_NO_INDEX ? next : prev) + 1);
}

/* Puts a run of slots at one end. */
static inline void il_index_list_link_(struct il_index_list *list,
				       struct il_index_list_array_ array, uint32_t first,
				       uint32_t last, bool tail)
{
	const uint32_t prev = tail ? list->last - 1 : IL_NO_INDEX;
	const uint32_t next = tail ? IL_NO_INDEX : list->first - 1;

	il_index_list_join_(list, array, last, next);
	il_index_list_join_(list, array, prev, first);
}

/* Closes the list round a run of slots, whose outer links are then stale. */
static inline void il_index_list_unlink_(struct il_index_list *list,
					 struct il_index_list_array_ array, uint32_t first,
					 uint32_t last)
{
	il_index_list_join_(list, array, il_index_list_step_(array, first, true),
			    il_index_list_step_(array, last, false));
}

static inline int il_index_list_add_(struct il_index_list *list, struct il_index_list_array_ array,
				     uint32_t index, bool tail)
{
	const int err = il_index_list_head_sound_(list, array) ?
				il_index_list_vacant_(array, index) :
				-EINVAL;

	if (il_likely_(!err))
		il_index_list_link_(list, array, index, index, tail);
	return err;
}

static inline int il_index_list_del_(struct il_index_list *list, struct il_index_list_array_ array,
				     uint32_t index)
{
	if (!il_index_list_vacant_(array, index))
		return 0;

	const int err = il_index_list_holds_(list, array, index);

	if (il_unlikely_(err))
		return err;
	il_index_list_unlink_(list, array, index, index);
	il_index_list_node_init(il_index_list_node_(array, index));
	return 0;
}

static inline uint32_t il_index_list_pop_(struct il_index_list *list,
					  struct il_index_list_array_ array, bool tail)
{
	const uint32_t index = il_index_list_end_(list, array, tail);

	return il_index_list_del_(list, array, index) ? IL_NO_INDEX : index;
}

/* The slot after @index, or the first after IL_NO_INDEX. */
static inline uint32_t il_index_list_after_(const struct il_index_list *list,
					    struct il_index_list_array_ array, uint32_t index,
					    bool reverse)
{
	return index == IL_NO_INDEX ? il_index_list_end_(list, array, reverse) :
				      il_index_list_step_(array, index, reverse);
}

static inline uint32_t il_index_list_circular_(const struct il_index_list *list,
					       struct il_index_list_array_ array, uint32_t index,
					       bool reverse)
{
	if (reverse ? il_index_list_is_first(list, index) : il_index_list_is_last(list, index))
		return il_index_list_end_(list, array, reverse);
	return il_index_list_step_(array, index, reverse);
}

static inline void *il_index_list_end_entry_(const struct il_index_list *list,
					     struct il_index_list_array_ array, bool reverse)
{
	return il_index_list_entry_(array, il_index_list_end_(list, array, reverse));
}

static inline void *il_index_list_pop_entry_(struct il_index_list *list,
					     struct il_index_list_array_ array, bool tail)
{
	return il_index_list_entry_(array, il_index_list_pop_(list, array, tail));
}

static inline void *il_index_list_step_entry_(struct il_index_list_array_ array, const void *pos,
					      bool reverse)
{
	return il_index_list_entry_(
		array, il_index_list_step_(array, il_index_list_index_(array, pos), reverse));
}

static inline void *il_index_list_circular_entry_(const struct il_index_list *list,
						  struct il_index_list_array_ array,
						  const void *pos, bool reverse)
{
	return il_index_list_entry_(
		array,
		il_index_list_circular_(list, array, il_index_list_index_(array, pos), reverse));
}

/* @pos, which must point to the type of a slot. */
#define IL_INDEX_LIST_POS_(pos, slots) ((void)sizeof((pos) - (slots)), (pos))

IL_API_ int il_index_list_insert_(struct il_index_list *list, struct il_index_list_array_ array,
				  uint32_t index, uint32_t at, bool before);
IL_API_ int il_index_list_replace_(struct il_index_list *list, struct il_index_list_array_ array,
				   uint32_t old, uint32_t index);
IL_API_ int il_index_list_swap_(struct il_index_list *list_a, struct il_index_list *list_b,
				struct il_index_list_array_ array, uint32_t a, uint32_t b);
IL_API_ int il_index_list_move_(struct il_index_list *to, struct il_index_list *from,
				struct il_index_list_array_ array, uint32_t index, bool tail);
IL_API_ int il_index_list_bulk_move_tail_(struct il_index_list *to, struct il_index_list *from,
					  struct il_index_list_array_ array, uint32_t first,
					  uint32_t last);
IL_API_ int il_index_list_splice_(struct il_index_list *to, struct il_index_list *from,
				  struct il_index_list_array_ array, bool tail);
IL_API_ int il_index_list_cut_position_(struct il_index_list *to, struct il_index_list *from,
					struct il_index_list_array_ array, uint32_t index);
IL_API_ int il_index_list_cut_before_(struct il_index_list *to, struct il_index_list *from,
				      struct il_index_list_array_ array, uint32_t index);
IL_API_ int il_index_list_rotate_left_(struct il_index_list *list,
				       struct il_index_list_array_ array);
IL_API_ int il_index_list_rotate_to_front_(struct il_index_list *list,
					   struct il_index_list_array_ array, uint32_t index);
IL_API_ int il_index_list_sort_(struct il_index_list *list, struct il_index_list_array_ array,
				il_index_list_cmp_fn cmp, void *priv);
IL_API_ uint32_t il_index_list_count_nodes_(const struct il_index_list *list,
					    struct il_index_list_array_ array);
IL_API_ int il_index_list_check_(const struct il_index_list *list,
				 struct il_index_list_array_ array, struct il_index_report *report);
IL_API_ uint32_t il_index_list_rebuild_(struct il_index_list *list,
					struct il_index_list_array_ array);
IL_API_ uint32_t il_index_list_recover_(struct il_index_list *const *lists, size_t nr_lists,
					struct il_index_list_array_ array,
					struct il_index_list *strays);

/**
 * il_index_list_linked() - Test whether a slot is on a list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: Any value.
 *
 * Return: True if @index is in range and its node is not all-zero.
 */
#define il_index_list_linked(slots, member, length, index) \
	il_index_list_linked_(IL_INDEX_LIST_READ_(slots, member, length), index)

/**
 * il_index_list_first() - Get the first slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: Its index, or IL_NO_INDEX if the list is empty.
 */
#define il_index_list_first(list, slots, member, length) \
	il_index_list_end_(list, IL_INDEX_LIST_READ_(slots, member, length), false)

/**
 * il_index_list_first_entry() - Get the first entry.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: The entry, or NULL if the list is empty.
 */
#define il_index_list_first_entry(list, slots, member, length) \
	((__typeof__(*(slots)) *)il_index_list_end_entry_(     \
		list, IL_INDEX_LIST_READ_(slots, member, length), false))

/**
 * il_index_list_last() - Get the last slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: Its index, or IL_NO_INDEX if the list is empty.
 */
#define il_index_list_last(list, slots, member, length) \
	il_index_list_end_(list, IL_INDEX_LIST_READ_(slots, member, length), true)

/**
 * il_index_list_last_entry() - Get the last entry.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: The entry, or NULL if the list is empty.
 */
#define il_index_list_last_entry(list, slots, member, length) \
	((__typeof__(*(slots)) *)il_index_list_end_entry_(    \
		list, IL_INDEX_LIST_READ_(slots, member, length), true))

/**
 * il_index_list_next() - Get the slot after another.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The slot.
 *
 * Return: Its index, or IL_NO_INDEX after the last.
 */
#define il_index_list_next(slots, member, length, index) \
	il_index_list_step_(IL_INDEX_LIST_READ_(slots, member, length), index, false)

/**
 * il_index_list_next_entry() - Get the entry after another.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @pos: An entry of the array.
 *
 * Return: The entry, or NULL after the last.
 */
#define il_index_list_next_entry(slots, member, length, pos)                                \
	((__typeof__(*(slots)) *)il_index_list_step_entry_(                                 \
		IL_INDEX_LIST_READ_(slots, member, length), IL_INDEX_LIST_POS_(pos, slots), \
		false))

/**
 * il_index_list_next_circular() - Get the slot after another, wrapping round.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The slot.
 *
 * Return: Its index: that of the first after the last.
 */
#define il_index_list_next_circular(list, slots, member, length, index) \
	il_index_list_circular_(list, IL_INDEX_LIST_READ_(slots, member, length), index, false)

/**
 * il_index_list_next_entry_circular() - Get the entry after another, wrapping round.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @pos: An entry of the array.
 *
 * Return: The entry: the first after the last.
 */
#define il_index_list_next_entry_circular(list, slots, member, length, pos)                       \
	((__typeof__(*(slots)) *)il_index_list_circular_entry_(                                   \
		list, IL_INDEX_LIST_READ_(slots, member, length), IL_INDEX_LIST_POS_(pos, slots), \
		false))

/**
 * il_index_list_prev() - Get the slot before another.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The slot.
 *
 * Return: Its index, or IL_NO_INDEX before the first.
 */
#define il_index_list_prev(slots, member, length, index) \
	il_index_list_step_(IL_INDEX_LIST_READ_(slots, member, length), index, true)

/**
 * il_index_list_prev_entry() - Get the entry before another.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @pos: An entry of the array.
 *
 * Return: The entry, or NULL before the first.
 */
#define il_index_list_prev_entry(slots, member, length, pos) \
	((__typeof__(*(slots)) *)il_index_list_step_entry_(  \
		IL_INDEX_LIST_READ_(slots, member, length), IL_INDEX_LIST_POS_(pos, slots), true))

/**
 * il_index_list_prev_circular() - Get the slot before another, wrapping round.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The slot.
 *
 * Return: Its index: that of the last before the first.
 */
#define il_index_list_prev_circular(list, slots, member, length, index) \
	il_index_list_circular_(list, IL_INDEX_LIST_READ_(slots, member, length), index, true)

/**
 * il_index_list_prev_entry_circular() - Get the entry before another, wrapping round.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @pos: An entry of the array.
 *
 * Return: The entry: the last before the first.
 */
#define il_index_list_prev_entry_circular(list, slots, member, length, pos)                       \
	((__typeof__(*(slots)) *)il_index_list_circular_entry_(                                   \
		list, IL_INDEX_LIST_READ_(slots, member, length), IL_INDEX_LIST_POS_(pos, slots), \
		true))

/**
 * il_index_list_add() - Add a slot at the front.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: An unlinked slot.
 *
 * Return: 0, -EINVAL or -EEXIST.
 */
#define il_index_list_add(list, slots, member, length, index) \
	il_index_list_add_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index, false)

/**
 * il_index_list_add_tail() - Add a slot at the back.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: An unlinked slot.
 *
 * Return: 0, -EINVAL or -EEXIST.
 */
#define il_index_list_add_tail(list, slots, member, length, index) \
	il_index_list_add_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index, true)

/**
 * il_index_list_add_before() - Add a slot just before another.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: An unlinked slot.
 * @next: A slot of @list.
 *
 * Return: 0, -EINVAL, -EEXIST or -ENOENT.
 */
#define il_index_list_add_before(list, slots, member, length, index, next) \
	il_index_list_insert_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index, next, true)

/**
 * il_index_list_add_after() - Add a slot just after another.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: An unlinked slot.
 * @prev: A slot of @list.
 *
 * Return: 0, -EINVAL, -EEXIST or -ENOENT.
 */
#define il_index_list_add_after(list, slots, member, length, index, prev) \
	il_index_list_insert_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index, prev, false)

/**
 * il_index_list_del() - Take a slot off its list and leave it unlinked.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: A slot of @list, or an unlinked one, for which the call succeeds and does nothing.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_del(list, slots, member, length, index) \
	il_index_list_del_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index)

/**
 * il_index_list_pop() - Delete the first slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: Its index, or IL_NO_INDEX if the list is empty or damaged.
 */
#define il_index_list_pop(list, slots, member, length) \
	il_index_list_pop_(list, IL_INDEX_LIST_WRITE_(slots, member, length), false)

/**
 * il_index_list_pop_entry() - Delete the first entry.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: The entry, or NULL if the list is empty or damaged.
 */
#define il_index_list_pop_entry(list, slots, member, length) \
	((__typeof__(*(slots)) *)il_index_list_pop_entry_(   \
		list, IL_INDEX_LIST_WRITE_(slots, member, length), false))

/**
 * il_index_list_pop_tail() - Delete the last slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: Its index, or IL_NO_INDEX if the list is empty or damaged.
 */
#define il_index_list_pop_tail(list, slots, member, length) \
	il_index_list_pop_(list, IL_INDEX_LIST_WRITE_(slots, member, length), true)

/**
 * il_index_list_pop_tail_entry() - Delete the last entry.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: The entry, or NULL if the list is empty or damaged.
 */
#define il_index_list_pop_tail_entry(list, slots, member, length) \
	((__typeof__(*(slots)) *)il_index_list_pop_entry_(        \
		list, IL_INDEX_LIST_WRITE_(slots, member, length), true))

/**
 * il_index_list_move() - Make a slot the first of a list.
 * @to: The list that takes it.
 * @from: The list that it is on, which may be @to.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: A slot of @from, or an unlinked one.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_move(to, from, slots, member, length, index) \
	il_index_list_move_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), index, false)

/**
 * il_index_list_move_tail() - Make a slot the last of a list.
 * @to: The list that takes it.
 * @from: The list that it is on, which may be @to.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: A slot of @from, or an unlinked one.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_move_tail(to, from, slots, member, length, index) \
	il_index_list_move_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), index, true)

/**
 * il_index_list_bulk_move_tail() - Move a run of slots to the back of a list.
 * @to: The list that takes the nodes.
 * @from: The list that they are on, which may be @to.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @first: The first slot of the run.
 * @last: The last: @first itself, or a later slot of @from.
 *
 * O(n) in the slots moved, which are walked to verify the arguments.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_bulk_move_tail(to, from, slots, member, length, first, last)           \
	il_index_list_bulk_move_tail_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), \
				      first, last)

/**
 * il_index_list_replace() - Put a slot in the place of another.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @old: A slot of @list. It is left unlinked.
 * @index: An unlinked slot.
 *
 * Return: 0, -EINVAL, -EEXIST or -ENOENT.
 */
#define il_index_list_replace(list, slots, member, length, old, index) \
	il_index_list_replace_(list, IL_INDEX_LIST_WRITE_(slots, member, length), old, index)

/**
 * il_index_list_swap() - Make two slots change places.
 * @list_a: The list of @a.
 * @list_b: The list of @b, which may be @list_a.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @a: One slot.
 * @b: The other, or the same.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_swap(list_a, list_b, slots, member, length, a, b) \
	il_index_list_swap_(list_a, list_b, IL_INDEX_LIST_WRITE_(slots, member, length), a, b)

/**
 * il_index_list_rotate_left() - Move the first slot, if any, to the back.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: 0 or -EINVAL.
 */
#define il_index_list_rotate_left(list, slots, member, length) \
	il_index_list_rotate_left_(list, IL_INDEX_LIST_WRITE_(slots, member, length))

/**
 * il_index_list_rotate_to_front() - Rotate a list until a slot is its first.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: A slot of @list.
 *
 * O(n) in the slots moved, which are walked to verify the arguments.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_rotate_to_front(list, slots, member, length, index) \
	il_index_list_rotate_to_front_(list, IL_INDEX_LIST_WRITE_(slots, member, length), index)

/**
 * il_index_list_cut_position() - Move the front of a list, with a slot, to another.
 * @to: The list that takes the slots, behind any that it has.
 * @from: The list to cut.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The last slot of @from to move, or IL_NO_INDEX to move none.
 *
 * O(n) in the slots moved, which are walked to verify the arguments.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_cut_position(to, from, slots, member, length, index) \
	il_index_list_cut_position_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), index)

/**
 * il_index_list_cut_before() - Move the front of a list, up to but without a slot, to another.
 * @to: The list that takes the slots, behind any that it has.
 * @from: The list to cut.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @index: The first slot of @from to stay, or IL_NO_INDEX to move all.
 *
 * O(n) in the slots moved, which are walked to verify the arguments.
 *
 * Return: 0, -EINVAL or -ENOENT.
 */
#define il_index_list_cut_before(to, from, slots, member, length, index) \
	il_index_list_cut_before_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), index)

/**
 * il_index_list_splice() - Move all slots of a list to the front of another, in order.
 * @from: The list to empty. If it is @to, nothing happens.
 * @to: The list that takes the slots.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: 0 or -EINVAL.
 */
#define il_index_list_splice(from, to, slots, member, length) \
	il_index_list_splice_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), false)

/**
 * il_index_list_splice_tail() - Move all slots of a list to the back of another, in order.
 * @from: The list to empty. If it is @to, nothing happens.
 * @to: The list that takes the slots.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: 0 or -EINVAL.
 */
#define il_index_list_splice_tail(from, to, slots, member, length) \
	il_index_list_splice_(to, from, IL_INDEX_LIST_WRITE_(slots, member, length), true)

/**
 * il_index_list_sort() - Sort a list, stably and in O(n log n). Only links are written.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @cmp: An il_index_list_cmp_fn.
 * @priv: Passed to @cmp.
 *
 * Return: 0, or -EINVAL if the list is not sound.
 */
#define il_index_list_sort(list, slots, member, length, cmp, priv) \
	il_index_list_sort_(list, IL_INDEX_LIST_WRITE_(slots, member, length), cmp, priv)

/**
 * il_index_list_count_nodes() - Count the slots of a list, in O(n).
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Return: The number that a loop visits.
 */
#define il_index_list_count_nodes(list, slots, member, length) \
	il_index_list_count_nodes_(list, IL_INDEX_LIST_READ_(slots, member, length))

/**
 * il_index_list_check() - Verify a head and its chain in O(n), whatever bytes they hold.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 * @report: A struct il_index_report to fill in, or NULL.
 *
 * Changes nothing. Slots off the chain are not judged, since they may belong to other lists. The
 * faults are:
 *
 * - IL_INDEX_BAD_HEAD: the head has only one end, or the chain ends elsewhere than it says.
 * - IL_INDEX_BAD_RANGE: a link is zero or leads outside the array.
 * - IL_INDEX_BAD_LINK: a link leads to a slot that does not link back.
 * - IL_INDEX_CYCLE: a link leads to an earlier slot of the chain.
 *
 * Return: 0 if the list is sound, or -EINVAL.
 */
#define il_index_list_check(list, slots, member, length, report) \
	il_index_list_check_(list, IL_INDEX_LIST_READ_(slots, member, length), report)

/**
 * il_index_list_rebuild() - Make a list sound again in O(n), whatever bytes it holds.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * Keeps what can be reached from the front and, if that chain is broken, joins to it what can be
 * reached from the back. Slots in between keep their stale links, and need
 * il_index_list_node_init() before they are added again. After a kill, use il_index_list_recover().
 *
 * Return: The number of slots now on the list.
 */
#define il_index_list_rebuild(list, slots, member, length) \
	il_index_list_rebuild_(list, IL_INDEX_LIST_WRITE_(slots, member, length))

/**
 * il_index_list_recover() - Mend all the lists of an array after a process was killed in a call.
 * @lists: An array of pointers to the heads. It must name every list that links through @member,
 *         or the slots of the one left out are taken for strays.
 * @nr_lists: The number of pointers.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array. The nodes of unused ones must be zero.
 * @strays: The list that takes, at its back, each slot that is linked but on no list. It is mended
 *          too, and may be one of @lists. Store it with them, so that it outlives another kill.
 *
 * A slot that the killed call was adding, deleting or moving ends up where it was, where it was
 * going, or on @strays. A run of such slots stays together and in order. All other slots keep their
 * lists and their order. If this call is killed, call it again before any other.
 *
 * O(@length + @nr_lists). Whatever the bytes, it leaves every list sound and every linked slot on
 * exactly one of them.
 *
 * Return: The number of slots that it put on @strays.
 */
#define il_index_list_recover(lists, nr_lists, slots, member, length, strays) \
	il_index_list_recover_(lists, nr_lists, IL_INDEX_LIST_WRITE_(slots, member, length), strays)

/**
 * DOC: Loops
 *
 * A loop that runs to its end leaves its cursor IL_NO_INDEX or NULL, and break leaves it where it
 * was. It also ends at a corrupt link, and after as many visits as the array has slots. The array
 * must not move meanwhile. The body of a plain loop may delete any slot but the cursor's. The body
 * of a _safe loop may delete, move or free the cursor's, but must leave @next on the list or call
 * il_index_list_safe_reset_next().
 */

/* A loop's own state. It is over when @at is IL_NO_INDEX. */
struct il_index_list_walk_ {
	struct il_index_list_array_ array;
	uint32_t at;
	uint32_t visits;
	bool reverse;
};

/* Starts at @index if @inclusive, and else after it. */
static inline struct il_index_list_walk_ il_index_list_start_(const struct il_index_list *list,
							      struct il_index_list_array_ array,
							      uint32_t index, bool inclusive,
							      bool reverse)
{
	struct il_index_list_walk_ walk = { array, IL_NO_INDEX, 0, reverse };

	if (!il_index_list_empty(list))
		walk.at = inclusive ? index : il_index_list_after_(list, array, index, reverse);
	return walk;
}

static inline struct il_index_list_walk_
il_index_list_start_entry_(const struct il_index_list *list, struct il_index_list_array_ array,
			   const void *pos, bool inclusive, bool reverse)
{
	const uint32_t index = il_index_list_index_(array, pos);

	/* A pointer outside the array must not pass for NULL and start at the front. */
	return il_index_list_start_(list, array, index, inclusive || (pos && index == IL_NO_INDEX),
				    reverse);
}

static inline uint32_t il_index_list_visit_(struct il_index_list_walk_ *walk)
{
	if (walk->visits++ == walk->array.length || !il_index_list_linked_(walk->array, walk->at))
		walk->at = IL_NO_INDEX;
	return walk->at;
}

static inline uint32_t il_index_list_peek_(const struct il_index_list_walk_ *walk)
{
	return il_index_list_step_(walk->array, walk->at, walk->reverse);
}

/* clang-format off */
#define IL_INDEX_LIST_SLOT_(walk, slots, index)                                               \
	((__typeof__(*(slots)) *)il_index_list_entry_((walk).array, index))

#define IL_INDEX_LIST_LOOP_(walk, index, start)                                               \
	for (struct il_index_list_walk_ walk = start;                                         \
	     ((index) = il_index_list_visit_(&(walk))) != IL_NO_INDEX;                        \
	     (walk).at = il_index_list_step_((walk).array, index, (walk).reverse))

#define IL_INDEX_LIST_SAFE_(walk, index, next, start)                                         \
	for (struct il_index_list_walk_ walk = start;                                         \
	     (index) = il_index_list_visit_(&(walk)),                                         \
	     (next) = il_index_list_peek_(&(walk)), (index) != IL_NO_INDEX;                   \
	     (walk).at = (next))

#define IL_INDEX_LIST_ENTRY_LOOP_(walk, pos, slots, start)                                    \
	for (struct il_index_list_walk_ walk = start;                                         \
	     ((pos) = IL_INDEX_LIST_SLOT_(walk, slots, il_index_list_visit_(&(walk)))) != NULL;\
	     (walk).at = il_index_list_index_((walk).array, pos),                             \
	     (walk).at = il_index_list_peek_(&(walk)))

#define IL_INDEX_LIST_ENTRY_SAFE_(walk, pos, next, slots, start)                              \
	for (struct il_index_list_walk_ walk = start;                                         \
	     (pos) = IL_INDEX_LIST_SLOT_(walk, slots, il_index_list_visit_(&(walk))),         \
	     (next) = IL_INDEX_LIST_SLOT_(walk, slots, il_index_list_peek_(&(walk))),         \
	     (pos) != NULL;                                                                   \
	     (walk).at = il_index_list_index_((walk).array, next))
/* clang-format on */

/**
 * il_index_list_for_each() - Walk all slots.
 * @index: The cursor: a uint32_t.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each(index, list, slots, member, length)                                 \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 IL_NO_INDEX, false, false))

/**
 * il_index_list_for_each_reverse() - Walk all slots, backwards.
 * @index: The cursor: a uint32_t.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_reverse(index, list, slots, member, length)                         \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 IL_NO_INDEX, false, true))

/**
 * il_index_list_for_each_continue() - Walk the slots after one.
 * @index: The cursor. The walk starts after it, or at the front if it is IL_NO_INDEX.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_continue(index, list, slots, member, length)                        \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, false, false))

/**
 * il_index_list_for_each_continue_reverse() - Walk the slots before one, backwards.
 * @index: The cursor. The walk starts before it, or at the back if it is IL_NO_INDEX.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_continue_reverse(index, list, slots, member, length)                \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, false, true))

/**
 * il_index_list_for_each_from() - Walk the slots from one.
 * @index: The cursor. The walk starts with it, and visits nothing if it is IL_NO_INDEX.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_from(index, list, slots, member, length)                            \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, true, false))

/**
 * il_index_list_for_each_from_reverse() - Walk the slots from one, backwards.
 * @index: The cursor. The walk starts with it, and visits nothing if it is IL_NO_INDEX.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_from_reverse(index, list, slots, member, length)                    \
	IL_INDEX_LIST_LOOP_(IL_UNIQUE_(il_walk), index,                                            \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, true, true))

/**
 * il_index_list_for_each_safe() - Walk all slots.
 * @index: The cursor: a uint32_t.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe(index, next, list, slots, member, length)                      \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 IL_NO_INDEX, false, false))

/**
 * il_index_list_for_each_safe_reverse() - Walk all slots, backwards.
 * @index: The cursor: a uint32_t.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe_reverse(index, next, list, slots, member, length)              \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 IL_NO_INDEX, false, true))

/**
 * il_index_list_for_each_safe_continue() - Walk the slots after one.
 * @index: The cursor. The walk starts after it, or at the front if it is IL_NO_INDEX.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe_continue(index, next, list, slots, member, length)             \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, false, false))

/**
 * il_index_list_for_each_safe_continue_reverse() - Walk the slots before one, backwards.
 * @index: The cursor. The walk starts before it, or at the back if it is IL_NO_INDEX.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe_continue_reverse(index, next, list, slots, member, length)     \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, false, true))

/**
 * il_index_list_for_each_safe_from() - Walk the slots from one.
 * @index: The cursor. The walk starts with it, and visits nothing if it is IL_NO_INDEX.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe_from(index, next, list, slots, member, length)                 \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, true, false))

/**
 * il_index_list_for_each_safe_from_reverse() - Walk the slots from one, backwards.
 * @index: The cursor. The walk starts with it, and visits nothing if it is IL_NO_INDEX.
 * @next: A second cursor, kept one step ahead so that the body may delete @index.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_safe_from_reverse(index, next, list, slots, member, length)         \
	IL_INDEX_LIST_SAFE_(IL_UNIQUE_(il_walk), index, next,                                      \
			    il_index_list_start_(list, IL_INDEX_LIST_READ_(slots, member, length), \
						 index, true, true))

/**
 * il_index_list_for_each_entry() - Walk all entries.
 * @pos: The cursor: a pointer to a slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry(pos, list, slots, member, length)                             \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                 \
		IL_UNIQUE_(il_walk), pos, slots,                                                   \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), NULL, \
					   false, false))

/**
 * il_index_list_for_each_entry_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to a slot.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_reverse(pos, list, slots, member, length)                     \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                 \
		IL_UNIQUE_(il_walk), pos, slots,                                                   \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), NULL, \
					   false, true))

/**
 * il_index_list_for_each_entry_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_continue(pos, list, slots, member, length)                   \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                \
		IL_UNIQUE_(il_walk), pos, slots,                                                  \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   false, false))

/**
 * il_index_list_for_each_entry_continue_reverse() - Walk the entries before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_continue_reverse(pos, list, slots, member, length)           \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                \
		IL_UNIQUE_(il_walk), pos, slots,                                                  \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   false, true))

/**
 * il_index_list_for_each_entry_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_from(pos, list, slots, member, length)                       \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                \
		IL_UNIQUE_(il_walk), pos, slots,                                                  \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   true, false))

/**
 * il_index_list_for_each_entry_from_reverse() - Walk the entries from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_from_reverse(pos, list, slots, member, length)               \
	IL_INDEX_LIST_ENTRY_LOOP_(                                                                \
		IL_UNIQUE_(il_walk), pos, slots,                                                  \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   true, true))

/**
 * il_index_list_for_each_entry_safe() - Walk all entries.
 * @pos: The cursor: a pointer to a slot.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe(pos, next, list, slots, member, length)                  \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                 \
		IL_UNIQUE_(il_walk), pos, next, slots,                                             \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), NULL, \
					   false, false))

/**
 * il_index_list_for_each_entry_safe_reverse() - Walk all entries, backwards.
 * @pos: The cursor: a pointer to a slot.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe_reverse(pos, next, list, slots, member, length)          \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                 \
		IL_UNIQUE_(il_walk), pos, next, slots,                                             \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), NULL, \
					   false, true))

/**
 * il_index_list_for_each_entry_safe_continue() - Walk the entries after one.
 * @pos: The cursor. The walk starts after it, or at the front if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe_continue(pos, next, list, slots, member, length)        \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                \
		IL_UNIQUE_(il_walk), pos, next, slots,                                            \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   false, false))

/**
 * il_index_list_for_each_entry_safe_continue_reverse() - Walk the entries before one, backwards.
 * @pos: The cursor. The walk starts before it, or at the back if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe_continue_reverse(pos, next, list, slots, member, length) \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                 \
		IL_UNIQUE_(il_walk), pos, next, slots,                                             \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos,  \
					   false, true))

/**
 * il_index_list_for_each_entry_safe_from() - Walk the entries from one.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe_from(pos, next, list, slots, member, length)            \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                \
		IL_UNIQUE_(il_walk), pos, next, slots,                                            \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   true, false))

/**
 * il_index_list_for_each_entry_safe_from_reverse() - Walk the entries from one, backwards.
 * @pos: The cursor. The walk starts with it, and visits nothing if it is NULL.
 * @next: A second cursor, kept one step ahead so that the body may delete @pos.
 * @list: The list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 */
#define il_index_list_for_each_entry_safe_from_reverse(pos, next, list, slots, member, length)    \
	IL_INDEX_LIST_ENTRY_SAFE_(                                                                \
		IL_UNIQUE_(il_walk), pos, next, slots,                                            \
		il_index_list_start_entry_(list, IL_INDEX_LIST_READ_(slots, member, length), pos, \
					   true, true))

/**
 * il_index_list_safe_reset_next() - Refresh the second cursor of a forward _safe loop.
 * @pos: The loop's cursor. It must still be on the list.
 * @next: The second cursor, whose entry may have left the list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * This is for entry loops. In a loop over indices, assign il_index_list_next() to @next.
 */
#define il_index_list_safe_reset_next(pos, next, slots, member, length) \
	((void)((next) = il_index_list_next_entry(slots, member, length, pos)))

/**
 * il_index_list_safe_reset_next_reverse() - Refresh the second cursor of a backward _safe loop.
 * @pos: The loop's cursor. It must still be on the list.
 * @next: The second cursor, whose entry may have left the list.
 * @slots: The array.
 * @member: The node's name in a slot.
 * @length: The number of slots in the array.
 *
 * This is for entry loops. In a loop over indices, assign il_index_list_prev() to @next.
 */
#define il_index_list_safe_reset_next_reverse(pos, next, slots, member, length) \
	((void)((next) = il_index_list_prev_entry(slots, member, length, pos)))

IL_END_DECLS_

#endif
