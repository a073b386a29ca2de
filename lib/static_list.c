// SPDX-License-Identifier: MIT
/* The calls of a static list that walk its links: positions, cursors and the check. */
#include <inlay/static_list.h>

/* The id of the node before @position, which is 0 for the head, or an error. */
static int static_list_before(struct il_static_list_view_ view, size_t position)
{
	const uint32_t length = il_static_list_length_(view);
	int id = 0;

	if (position > length)
		return -ERANGE;
	if (position && position == length)
		return il_static_list_live_(view, view.head->last) ? (int)view.head->last : -EINVAL;
	while (position--) {
		id = il_static_list_after_(view, (uint32_t)id);
		if (id <= 0)
			return -EINVAL;
	}
	return id;
}

int il_static_list_index_(const void *list, size_t capacity, size_t position)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	int id;

	if (position >= il_static_list_length_(view))
		return -ERANGE;
	id = static_list_before(view, position + 1);
	return id < 0 ? id : id - 1;
}

int il_static_list_before_(const void *list, size_t capacity, size_t position)
{
	return static_list_before(il_static_list_open_(list, capacity), position);
}

static int static_list_link(struct il_static_list_view_ view, uint32_t prev)
{
	const int index = il_static_list_take_(view, prev);

	if (index >= 0)
		il_static_list_publish_(view, prev, (uint32_t)index);
	return index;
}

int il_static_list_insert_(void *list, size_t capacity, size_t position)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	const int prev = static_list_before(view, position);

	return prev < 0 ? prev : static_list_link(view, (uint32_t)prev);
}

int il_static_list_remove_(void *list, size_t capacity, size_t position)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	int prev;

	if (position >= il_static_list_length_(view))
		return -ERANGE;
	prev = static_list_before(view, position);
	return prev < 0 ? prev : il_static_list_unlink_(view, (uint32_t)prev);
}

/* Puts @cursor on the element after @prev. After a bad link it is at the end, so loops stop. */
static int static_list_place(struct il_static_list_view_ view, struct il_static_list_cursor *cursor,
			     uint32_t prev)
{
	const int id = il_static_list_after_(view, prev);

	cursor->prev_ = prev;
	cursor->at_ = id > 0 ? (uint32_t)id : 0;
	cursor->stamp_ = id > 0 ? view.nodes[id - 1].stamp : 0;
	return id < 0 ? id : 0;
}

int il_static_list_cursor_init_(const void *list, size_t capacity,
				struct il_static_list_cursor *cursor, size_t position, size_t step)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	const int prev = step ? static_list_before(view, position) : -EINVAL;

	*cursor = (struct il_static_list_cursor){
		.step_ = (uint32_t)(step < capacity ? step : capacity),
		.epoch_ = view.head->stamp,
	};
	return prev < 0 ? prev : static_list_place(view, cursor, (uint32_t)prev);
}

int il_static_list_cursor_next_(const void *list, size_t capacity,
				struct il_static_list_cursor *cursor)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	int err = il_static_list_current_(view, cursor);

	if (err < 0)
		return err;
	if (cursor->epoch_ != view.head->stamp) {
		cursor->epoch_ = view.head->stamp;
		cursor->moves_ = 0;
	}
	err = 0;
	for (uint32_t left = cursor->step_; left && cursor->at_; left--) {
		/* With no insertion, only a cycle allows more moves than there are nodes. */
		if (cursor->moves_++ >= capacity) {
			cursor->at_ = 0;
			return -EINVAL;
		}
		err = static_list_place(view, cursor, cursor->at_);
	}
	return err;
}

/* The id of the node before the cursor's element, or an error. */
static int static_list_cursor_prev(struct il_static_list_view_ view,
				   const struct il_static_list_cursor *cursor)
{
	struct il_static_list_walk_ walk = { view, 0, 0 };
	const int index = il_static_list_current_(view, cursor);

	if (index < 0)
		return index;
	if (il_static_list_live_(view, cursor->prev_) &&
	    il_static_list_after_(view, cursor->prev_) == index + 1)
		return (int)cursor->prev_;
	while (il_static_list_after_(view, walk.at) != index + 1)
		if (il_static_list_step_(&walk) < 0)
			return -EINVAL;
	return (int)walk.at;
}

int il_static_list_cursor_before_(const void *list, size_t capacity,
				  const struct il_static_list_cursor *cursor)
{
	return static_list_cursor_prev(il_static_list_open_(list, capacity), cursor);
}

int il_static_list_cursor_insert_(void *list, size_t capacity, struct il_static_list_cursor *cursor)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	int prev, index;

	if (!cursor->at_)
		return static_list_link(view, view.head->last);
	prev = static_list_cursor_prev(view, cursor);
	if (prev < 0)
		return prev;
	index = static_list_link(view, (uint32_t)prev);
	if (index >= 0)
		cursor->prev_ = (uint32_t)index + 1;
	return index;
}

int il_static_list_cursor_remove_(void *list, size_t capacity, struct il_static_list_cursor *cursor)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	const int prev = static_list_cursor_prev(view, cursor);
	const int index = prev < 0 ? prev : il_static_list_unlink_(view, (uint32_t)prev);

	if (index >= 0)
		static_list_place(view, cursor, (uint32_t)prev);
	else if (index == -EINVAL)
		cursor->at_ = 0;
	return index;
}

struct static_list_chain {
	uint32_t first;
	bool live;
	uint32_t last;
	uint32_t length;
};

static uint32_t static_list_follow(struct il_static_list_view_ view, uint32_t id)
{
	const uint32_t next = view.nodes[id - 1].link.next;

	return next == id ? 0 : next;
}

/* Fills in the last node and the length of a sound @chain. */
static int static_list_check_chain(struct il_static_list_view_ view,
				   struct static_list_chain *chain, struct il_index_report *report)
{
	const uint32_t mark = view.head->free.mark;

	for (uint32_t id = chain->first; id; id = static_list_follow(view, id)) {
		const uint32_t from = chain->last - 1;

		if (id > mark)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, from,
						"link to a node that was never used");
		if ((view.nodes[id - 1].stamp != 0) != chain->live)
			return il_index_report_(report, IL_INDEX_BAD_LINK, from,
						chain->live ? "link to a free node" :
							      "free link to a node that is in use");
		if (!view.nodes[id - 1].link.next)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, id - 1,
						"a node's link is zero");
		if (chain->length++ == mark)
			return il_index_report_(report, IL_INDEX_CYCLE, from,
						"a chain runs in a circle");
		chain->last = id;
	}
	return 0;
}

/* How many nodes of the sound chain from @id have an index below @end. */
static uint32_t static_list_reached(struct il_static_list_view_ view, uint32_t id, uint32_t end)
{
	uint32_t reached = 0;

	for (; id; id = static_list_follow(view, id))
		reached += id <= end;
	return reached;
}

/* The lowest index on neither chain, by bisection, since a check may not mark what it has seen. */
static uint32_t static_list_first_lost(struct il_static_list_view_ view)
{
	uint32_t sound = 0, short_of = view.head->free.mark;

	while (short_of - sound > 1) {
		const uint32_t end = sound + (short_of - sound) / 2;
		const uint32_t live = static_list_reached(view, view.head->first, end);

		if (live + static_list_reached(view, view.head->free.first, end) == end)
			sound = end;
		else
			short_of = end;
	}
	return sound;
}

int il_static_list_check_(const void *list, size_t capacity, struct il_index_report *report)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	const struct il_static_list_head_ *head = view.head;
	struct static_list_chain used = { head->first, true, 0, 0 };
	struct static_list_chain freed = { head->free.first, false, 0, 0 };

	if (head->free.capacity && head->free.capacity != capacity)
		return il_index_report_(report, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX,
					"the capacity is not that of the list's type");
	if (head->free.mark > head->free.capacity)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"more nodes were used than the list has");
	if (head->reserved)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the reserved word is not zero");
	if (static_list_check_chain(view, &used, report) ||
	    static_list_check_chain(view, &freed, report))
		return -EINVAL;
	if (used.length + freed.length != head->free.mark)
		return il_index_report_(report, IL_INDEX_LOST_SLOT, static_list_first_lost(view),
					"node is neither on the list nor on the free chain");
	if (used.last != head->last)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the head names the wrong last node");
	if (freed.length != head->free.chained)
		return il_index_report_(report, IL_INDEX_BAD_COUNT, IL_NO_INDEX,
					"the head miscounts the nodes");
	return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
}
