/* SPDX-License-Identifier: MIT */
/*
 * A typed, singly linked list of fixed capacity, whose nodes live inside its own struct.
 *
 * It needs no heap and holds no pointer: it is valid when zeroed, may be copied by assignment, and
 * its bytes are a stored format. Unlike other heads, it is not all-zero again once emptied.
 * Whatever the bytes hold, no call leaves the struct or loops for ever.
 *
 * Push at either end, pop at the front, length, clear, and insert and remove at a cursor are O(1).
 * A call that takes a position is O(position). Find, check, recover and pop at the back are O(n),
 * but a check that names a lost node is O(n log n).
 *
 * Any number of threads may read at once, each with its own cursors. One that changes the list
 * needs it to itself. If it is killed in any call, il_static_list_recover() mends the list.
 */
#ifndef IL_STATIC_LIST_H_
#define IL_STATIC_LIST_H_

#include <inlay/freelist.h>

IL_BEGIN_DECLS_

/**
 * struct il_static_list_cursor - A place in a static list: an element, or the end.
 *
 * A cursor stays on its element whatever else is inserted or removed. If anything but the cursor
 * itself removes that element, the cursor is stale: it reads as ended, and calls that would move it
 * or change the list return -ENOENT. It holds no pointer and may be copied. Zeroed, it is at the
 * end of any list.
 *
 * A cursor knows its element by node and by a 32-bit count of insertions. So it can mistake another
 * element for its own if that count wraps to the same number, after name_init(), or on an unrelated
 * list. Even then, no call leaves the struct or damages the list. If name_cursor_init() fails, the
 * cursor is at the end. The address from name_cursor_current() holds until the element is removed.
 */
struct il_static_list_cursor {
	/* private: */
	uint32_t at_;
	uint32_t stamp_;
	uint32_t prev_; /* a hint, verified before each use */
	uint32_t step_;
	uint32_t epoch_; /* the list's stamp when moves_ was last zeroed */
	uint32_t moves_;
};

/**
 * define IL_STATIC_LIST_INIT - The initialiser of an empty static list of any type.
 */
#define IL_STATIC_LIST_INIT IL_ZERO_INIT_

/*
 * The untyped layer. It names a node by its id, which is one more than its index; 0 is none.
 *
 * A node is on the list or on the free chain, and one link serves both, in the free list's
 * encoding. Its stamp says which: zero when free, or else the number of the insertion that took it.
 * il_static_list_recover() trusts only the chain that starts at the head's first, so each call
 * changes that chain with one il_index_commit_().
 */
struct il_static_list_node_ {
	struct il_freelist_node link;
	uint32_t stamp;
};

/* The nodes follow directly. */
struct il_static_list_head_ {
	struct il_freelist free;
	uint32_t first;
	uint32_t last;
	uint32_t stamp;
	uint32_t reserved;
} IL_ALIGNED_(8);

/* The capacity comes from the list's type, never from its bytes. */
struct il_static_list_view_ {
	struct il_static_list_head_ *head;
	struct il_static_list_node_ *nodes;
	uint32_t capacity;
};

static inline struct il_static_list_view_ il_static_list_open_(const void *list, size_t capacity)
{
	struct il_static_list_head_ *head = (struct il_static_list_head_ *)il_unconst_(list);
	struct il_static_list_view_ view = { head, (struct il_static_list_node_ *)(head + 1),
					     (uint32_t)capacity };

	return view;
}

static inline uint32_t il_static_list_length_(struct il_static_list_view_ view)
{
	const uint32_t length = il_freelist_count(&view.head->free);

	return length < view.capacity ? length : view.capacity;
}

static inline bool il_static_list_live_(struct il_static_list_view_ view, uint32_t id)
{
	return id - 1 < view.capacity && id <= view.head->free.mark && view.nodes[id - 1].stamp;
}

/* The id after @prev, which is live or 0 for the head. 0 at the end, -EINVAL for a bad link. */
static inline int il_static_list_after_(struct il_static_list_view_ view, uint32_t prev)
{
	const uint32_t next = prev ? view.nodes[prev - 1].link.next : view.head->first;

	if (next == prev)
		return 0;
	return il_static_list_live_(view, next) ? (int)next : -EINVAL;
}

/* Keeps the stamp, so that no old cursor mistakes a new element for its own. */
static inline void il_static_list_clear_(struct il_static_list_view_ view)
{
	il_index_commit_(&view.head->first, 0);
	il_freelist_init(&view.head->free, 0);
	view.head->last = 0;
	view.head->reserved = 0;
}

/* Readies a free node to follow @prev, which is 0 for the head. Returns its index, or an error. */
static inline int il_static_list_take_(struct il_static_list_view_ view, uint32_t prev)
{
	struct il_static_list_head_ *head = view.head;
	struct il_freelist fl = head->free;
	uint32_t index;
	int next;

	if (il_unlikely_(prev && !il_static_list_live_(view, prev)))
		return -EINVAL;
	next = il_static_list_after_(view, prev);
	if (il_unlikely_(next < 0 || il_static_list_live_(view, fl.first)))
		return -EINVAL;
	fl.capacity = view.capacity;
	index = il_freelist_alloc(&fl, view.nodes, link);
	if (index == IL_NO_INDEX)
		return il_freelist_count(&fl) == view.capacity ? -ENOSPC : -EINVAL;
	il_index_commit_(&head->free.capacity, fl.capacity);
	il_index_commit_(&head->free.mark, fl.mark);
	head->free.first = fl.first;
	head->free.chained = fl.chained;
	head->stamp = head->stamp == IL_U32_MAX_ ? 1 : head->stamp + 1;
	view.nodes[index].stamp = head->stamp;
	view.nodes[index].link.next = next ? (uint32_t)next : index + 1;
	return (int)index;
}

/* Puts on the list the node that il_static_list_take_() readied for @prev. */
static inline void il_static_list_publish_(struct il_static_list_view_ view, uint32_t prev,
					   uint32_t index)
{
	il_index_commit_(prev ? &view.nodes[prev - 1].link.next : &view.head->first, index + 1);
	if (view.nodes[index].link.next == index + 1)
		view.head->last = index + 1;
}

/* Frees the node after @prev, which is live or 0. Returns its index, or an error. */
static inline int il_static_list_unlink_(struct il_static_list_view_ view, uint32_t prev)
{
	const int id = il_static_list_after_(view, prev);
	int next;

	if (id <= 0)
		return id || prev ? -EINVAL : -ERANGE;
	next = il_static_list_after_(view, (uint32_t)id);
	if (il_unlikely_(next < 0))
		return next;
	if (prev)
		il_index_commit_(&view.nodes[prev - 1].link.next, next ? (uint32_t)next : prev);
	else
		il_index_commit_(&view.head->first, (uint32_t)next);
	if (!next)
		view.head->last = prev;
	view.nodes[id - 1].stamp = 0;
	il_freelist_push_(&view.head->free, &view.nodes[id - 1].link.next, (uint32_t)id - 1);
	return id - 1;
}

/* The index of the cursor's element, -ERANGE at the end, or -ENOENT if it is stale. */
static inline int il_static_list_current_(struct il_static_list_view_ view,
					  const struct il_static_list_cursor *cursor)
{
	if (!cursor->at_)
		return -ERANGE;
	if (!il_static_list_live_(view, cursor->at_) ||
	    view.nodes[cursor->at_ - 1].stamp != cursor->stamp_)
		return -ENOENT;
	return (int)cursor->at_ - 1;
}

/* These return the index of the value concerned, or an error. */
IL_API_ int il_static_list_index_(const void *list, size_t capacity, size_t position);
IL_API_ int il_static_list_remove_(void *list, size_t capacity, size_t position);
IL_API_ int il_static_list_cursor_remove_(void *list, size_t capacity,
					  struct il_static_list_cursor *cursor);

/* These return the id of the node before a place, which is 0 for the head, or an error. */
IL_API_ int il_static_list_before_(const void *list, size_t capacity, size_t position);
IL_API_ int il_static_list_cursor_before_(const void *list, size_t capacity,
					  const struct il_static_list_cursor *cursor);

/* For binaries built with the 1.0 headers, which write a value once its node is on the list. */
IL_API_ int il_static_list_insert_(void *list, size_t capacity, size_t position);
IL_API_ int il_static_list_cursor_insert_(void *list, size_t capacity,
					  struct il_static_list_cursor *cursor);

/* These return 0, or an error. */
IL_API_ int il_static_list_recover_(void *list, size_t capacity);
IL_API_ int il_static_list_cursor_init_(const void *list, size_t capacity,
					struct il_static_list_cursor *cursor, size_t position,
					size_t step);
IL_API_ int il_static_list_cursor_next_(const void *list, size_t capacity,
					struct il_static_list_cursor *cursor);
IL_API_ int il_static_list_check_(const void *list, size_t capacity,
				  struct il_index_report *report);

/* A loop's own state. */
struct il_static_list_walk_ {
	struct il_static_list_view_ view;
	uint32_t at;
	uint32_t steps;
};

/* Takes one step. Returns the index reached, -ENOENT past the last, or -EINVAL. */
static inline int il_static_list_step_(struct il_static_list_walk_ *walk)
{
	const int id = il_static_list_after_(walk->view, walk->at);

	if (!id)
		return -ENOENT;
	if (id < 0 || walk->steps++ == walk->view.capacity)
		return -EINVAL;
	walk->at = (uint32_t)id;
	return id - 1;
}

static inline void *il_static_list_step_value_(struct il_static_list_walk_ *walk, size_t offset,
					       size_t size)
{
	const int index = il_static_list_step_(walk);

	return index < 0 ? NULL : (char *)walk->view.head + offset + (size_t)index * size;
}

#define IL_STATIC_LIST_CAPACITY_(list) (sizeof((list)->nodes_) / sizeof((list)->nodes_[0]))
#define IL_STATIC_LIST_(list) (list), IL_STATIC_LIST_CAPACITY_(list)
#define IL_STATIC_LIST_VIEW_(list) il_static_list_open_(IL_STATIC_LIST_(list))
#define IL_STATIC_LIST_FN_ static inline __attribute__((__unused__))

#define IL_STATIC_LIST_LOOP_(walk, pos, list)                                         \
	for (struct il_static_list_walk_ walk = { IL_STATIC_LIST_VIEW_(list), 0, 0 }; \
	     ((pos) = (__typeof__(&(list)->values_[0]))il_static_list_step_value_(    \
		      &(walk), IL_OFFSETOF_(__typeof__(*(list)), values_),            \
		      sizeof((list)->values_[0]))) != NULL;)

/**
 * il_static_list_for_each() - Walk the values of a static list from front to back.
 * @pos: A pointer to a value, const if @list is. It ends as NULL.
 * @list: A pointer to a list of any type that IL_STATIC_LIST_DEFINE() made.
 *
 * The body may change values. To insert or remove on the way, use a struct il_static_list_cursor.
 */
#define il_static_list_for_each(pos, list) IL_STATIC_LIST_LOOP_(IL_UNIQUE_(il_walk), pos, list)

/**
 * il_static_list_recover() - Mend a static list after a process was killed in a call.
 * @list: A pointer to a list of any type that IL_STATIC_LIST_DEFINE() made.
 *
 * The killed call has then either happened or not, but a value that was being overwritten in place
 * may be part old and part new. Cursors stay on their elements. If this call is killed, call it
 * again before any other. O(n) in the nodes ever used.
 *
 * Return: 0, or -EINVAL with nothing changed if the list has damage that no kill leaves: another
 * capacity, or a chain of elements that is broken.
 */
#define il_static_list_recover(list) il_static_list_recover_(IL_STATIC_LIST_(list))

#define IL_STATIC_LIST_BASICS_(name)                                                               \
	IL_STATIC_LIST_FN_ void name##_init(struct name *il_self)                                  \
	{                                                                                          \
		il_static_list_clear_(IL_STATIC_LIST_VIEW_(il_self));                              \
		il_self->head_.stamp = 0;                                                          \
	}                                                                                          \
	IL_STATIC_LIST_FN_ void name##_clear(struct name *il_self)                                 \
	{                                                                                          \
		il_static_list_clear_(IL_STATIC_LIST_VIEW_(il_self));                              \
	}                                                                                          \
	IL_STATIC_LIST_FN_ size_t name##_capacity(const struct name *il_self)                      \
	{                                                                                          \
		(void)il_self;                                                                     \
		return IL_STATIC_LIST_CAPACITY_(il_self);                                          \
	}                                                                                          \
	IL_STATIC_LIST_FN_ size_t name##_length(const struct name *il_self)                        \
	{                                                                                          \
		return il_static_list_length_(IL_STATIC_LIST_VIEW_(il_self));                      \
	}                                                                                          \
	IL_STATIC_LIST_FN_ bool name##_empty(const struct name *il_self)                           \
	{                                                                                          \
		return !name##_length(il_self);                                                    \
	}                                                                                          \
	IL_STATIC_LIST_FN_ bool name##_full(const struct name *il_self)                            \
	{                                                                                          \
		return name##_length(il_self) == name##_capacity(il_self);                         \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_check(const struct name *il_self,                            \
					    struct il_index_report *il_report)                     \
	{                                                                                          \
		return il_static_list_check_(IL_STATIC_LIST_(il_self), il_report);                 \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_link_(struct name *il_self, uint32_t il_prev,                \
					    const name##_value_ *il_value,                         \
					    struct il_static_list_cursor *il_cursor)               \
	{                                                                                          \
		const int il_index = il_static_list_take_(IL_STATIC_LIST_VIEW_(il_self), il_prev); \
                                                                                                   \
		if (il_index < 0)                                                                  \
			return il_index;                                                           \
		il_self->values_[il_index] = *il_value;                                            \
		il_static_list_publish_(IL_STATIC_LIST_VIEW_(il_self), il_prev,                    \
					(uint32_t)il_index);                                       \
		if (il_cursor)                                                                     \
			il_cursor->prev_ = (uint32_t)il_index + 1;                                 \
		return 0;                                                                          \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_load_(const struct name *il_self, int il_index,              \
					    name##_value_ *il_out)                                 \
	{                                                                                          \
		if (il_index < 0)                                                                  \
			return il_index;                                                           \
		if (il_out)                                                                        \
			*il_out = il_self->values_[il_index];                                      \
		return 0;                                                                          \
	}

#define IL_STATIC_LIST_POSITIONS_(name)                                                            \
	IL_STATIC_LIST_FN_ int name##_insert(struct name *il_self, size_t il_position,             \
					     name##_value_ il_value)                               \
	{                                                                                          \
		const int il_prev = il_static_list_before_(IL_STATIC_LIST_(il_self), il_position); \
                                                                                                   \
		return il_prev < 0 ? il_prev :                                                     \
				     name##_link_(il_self, (uint32_t)il_prev, &il_value, NULL);    \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_remove(struct name *il_self, size_t il_position,             \
					     name##_value_ *il_out)                                \
	{                                                                                          \
		return name##_load_(il_self,                                                       \
				    il_static_list_remove_(IL_STATIC_LIST_(il_self), il_position), \
				    il_out);                                                       \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_get(const struct name *il_self, size_t il_position,          \
					  name##_value_ *il_out)                                   \
	{                                                                                          \
		return name##_load_(il_self,                                                       \
				    il_static_list_index_(IL_STATIC_LIST_(il_self), il_position),  \
				    il_out);                                                       \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_set(struct name *il_self, size_t il_position,                \
					  name##_value_ il_value)                                  \
	{                                                                                          \
		const int il_index = il_static_list_index_(IL_STATIC_LIST_(il_self), il_position); \
                                                                                                   \
		if (il_index < 0)                                                                  \
			return il_index;                                                           \
		il_self->values_[il_index] = il_value;                                             \
		return 0;                                                                          \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_push_front(struct name *il_self, name##_value_ il_value)     \
	{                                                                                          \
		return name##_link_(il_self, 0, &il_value, NULL);                                  \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_push_back(struct name *il_self, name##_value_ il_value)      \
	{                                                                                          \
		return name##_link_(il_self, il_self->head_.last, &il_value, NULL);                \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_pop_front(struct name *il_self, name##_value_ *il_out)       \
	{                                                                                          \
		return name##_load_(il_self,                                                       \
				    il_static_list_unlink_(IL_STATIC_LIST_VIEW_(il_self), 0),      \
				    il_out);                                                       \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_pop_back(struct name *il_self, name##_value_ *il_out)        \
	{                                                                                          \
		return name##_remove(il_self, name##_length(il_self) - 1, il_out);                 \
	}                                                                                          \
	IL_STATIC_LIST_FN_ int name##_find(const struct name *il_self,                             \
					   bool (*il_match)(void *, const name##_value_ *),        \
					   void *il_priv)                                          \
	{                                                                                          \
		struct il_static_list_walk_ il_walk = { IL_STATIC_LIST_VIEW_(il_self), 0, 0 };     \
		int il_index;                                                                      \
                                                                                                   \
		while ((il_index = il_static_list_step_(&il_walk)) >= 0)                           \
			if (il_match(il_priv, &il_self->values_[il_index]))                        \
				return (int)il_walk.steps - 1;                                     \
		return il_index;                                                                   \
	}

#define IL_STATIC_LIST_CURSORS_(name)                                                            \
	IL_STATIC_LIST_FN_ int name##_cursor_init(const struct name *il_self,                    \
						  struct il_static_list_cursor *il_cursor,       \
						  size_t il_position, size_t il_step)            \
	{                                                                                        \
		return il_static_list_cursor_init_(IL_STATIC_LIST_(il_self), il_cursor,          \
						   il_position, il_step);                        \
	}                                                                                        \
	IL_STATIC_LIST_FN_ int name##_cursor_next(const struct name *il_self,                    \
						  struct il_static_list_cursor *il_cursor)       \
	{                                                                                        \
		return il_static_list_cursor_next_(IL_STATIC_LIST_(il_self), il_cursor);         \
	}                                                                                        \
	IL_STATIC_LIST_FN_ bool name##_cursor_end(const struct name *il_self,                    \
						  const struct il_static_list_cursor *il_cursor) \
	{                                                                                        \
		return il_static_list_current_(IL_STATIC_LIST_VIEW_(il_self), il_cursor) < 0;    \
	}                                                                                        \
	IL_STATIC_LIST_FN_ int name##_cursor_get(const struct name *il_self,                     \
						 const struct il_static_list_cursor *il_cursor,  \
						 name##_value_ *il_out)                          \
	{                                                                                        \
		return name##_load_(                                                             \
			il_self,                                                                 \
			il_static_list_current_(IL_STATIC_LIST_VIEW_(il_self), il_cursor),       \
			il_out);                                                                 \
	}                                                                                        \
	IL_STATIC_LIST_FN_ name##_value_ *name##_cursor_current(                                 \
		struct name *il_self, const struct il_static_list_cursor *il_cursor)             \
	{                                                                                        \
		const int il_index =                                                             \
			il_static_list_current_(IL_STATIC_LIST_VIEW_(il_self), il_cursor);       \
                                                                                                 \
		return il_index < 0 ? NULL : &il_self->values_[il_index];                        \
	}                                                                                        \
	IL_STATIC_LIST_FN_ int name##_cursor_insert(struct name *il_self,                        \
						    struct il_static_list_cursor *il_cursor,     \
						    name##_value_ il_value)                      \
	{                                                                                        \
		if (!il_cursor->at_)                                                             \
			return name##_push_back(il_self, il_value);                              \
                                                                                                 \
		const int il_prev =                                                              \
			il_static_list_cursor_before_(IL_STATIC_LIST_(il_self), il_cursor);      \
                                                                                                 \
		return il_prev < 0 ?                                                             \
			       il_prev :                                                         \
			       name##_link_(il_self, (uint32_t)il_prev, &il_value, il_cursor);   \
	}                                                                                        \
	IL_STATIC_LIST_FN_ int name##_cursor_remove(struct name *il_self,                        \
						    struct il_static_list_cursor *il_cursor,     \
						    name##_value_ *il_out)                       \
	{                                                                                        \
		return name##_load_(                                                             \
			il_self,                                                                 \
			il_static_list_cursor_remove_(IL_STATIC_LIST_(il_self), il_cursor),      \
			il_out);                                                                 \
	}

/**
 * IL_STATIC_LIST_DEFINE() - Define a type of static list and its functions, at file scope.
 * @name: The tag of the struct, and the prefix of the functions.
 * @type: The type of a value: anything that plain assignment copies.
 * @capacity: The most values that a list holds. A constant from 1 to 2^31 - 1.
 *
 * Each function takes the list first. Positions count from 0, and any `out` may be NULL.
 *
 * Function                            What it does
 * name_init(list)                     empties memory that holds anything
 * name_clear(list)                    empties a list, and makes its cursors stale
 * name_length(list)                   how many values it holds
 * name_capacity(list)                 how many it can hold
 * name_empty(list)                    true if it holds none
 * name_full(list)                     true if it can hold no more
 * name_push_front(list, value)        adds a first value
 * name_push_back(list, value)         adds a last value
 * name_pop_front(list, out)           takes the first value
 * name_pop_back(list, out)            takes the last value
 * name_insert(list, position, value)  adds a value; the position may be the length
 * name_remove(list, position, out)    takes a value
 * name_get(list, position, out)       copies a value
 * name_set(list, position, value)     overwrites a value
 * name_find(list, match, priv)        the first position where match(priv, &value), or -ENOENT
 * name_check(list, report)            0 if the bytes are a sound list; report may be NULL
 *
 * Function                                        What it does
 * name_cursor_init(list, cursor, position, step)  the position may be the length; step >= 1
 * name_cursor_next(list, cursor)                  moves on by the step, or to the end
 * name_cursor_end(list, cursor)                   true at the end, or if stale
 * name_cursor_current(list, cursor)               the value's address, or NULL
 * name_cursor_get(list, cursor, out)              copies the value
 * name_cursor_insert(list, cursor, value)         before the cursor, which stays on its element
 * name_cursor_remove(list, cursor, out)           the cursor moves to the element that followed
 *
 * Those that can fail return 0, or leave the list unchanged and return -ENOSPC if it is full,
 * -ERANGE if there is no such position or element, -ENOENT for a stale cursor, or -EINVAL for a
 * step of 0 or a damaged list.
 *
 * If something else has changed which element precedes a cursor's, its next insert or remove walks
 * the list once to find out.
 */
#define IL_STATIC_LIST_DEFINE(name, type, capacity)                    \
	typedef __typeof__(type) name##_value_;                        \
	struct name {                                                  \
		struct il_static_list_head_ head_;                     \
		struct il_static_list_node_ nodes_[capacity];          \
		name##_value_ values_[capacity];                       \
	};                                                             \
	IL_STATIC_LIST_BASICS_(name)                                   \
	IL_STATIC_LIST_POSITIONS_(name)                                \
	IL_STATIC_LIST_CURSORS_(name)                                  \
	IL_STATIC_ASSERT_((capacity) >= 1 && (capacity) <= 0x7fffffff, \
			  "the capacity must be from 1 to 2^31 - 1")

IL_END_DECLS_

#endif
