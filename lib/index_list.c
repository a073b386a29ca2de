// SPDX-License-Identifier: MIT
/*
 * The index list's longer operations. Each verifies every link that it will follow before it writes
 * any, so that a failure changes nothing.
 */
#include <inlay/index_list.h>

/* Puts @index between two neighbours. */
static void index_list_place(struct il_index_list *list, struct il_index_list_array_ array,
			     uint32_t prev, uint32_t index, uint32_t next)
{
	il_index_list_join_(list, array, index, next);
	il_index_list_join_(list, array, prev, index);
}

/* 0 if @at is on @list and @index is on none. */
static int index_list_may_insert(const struct il_index_list *list,
				 struct il_index_list_array_ array, uint32_t index, uint32_t at)
{
	const int err = il_index_list_holds_(list, array, at);

	return err ? err : il_index_list_vacant_(array, index);
}

int il_index_list_insert_(struct il_index_list *list, struct il_index_list_array_ array,
			  uint32_t index, uint32_t at, bool before)
{
	const int err = index_list_may_insert(list, array, index, at);
	const uint32_t beyond = il_index_list_step_(array, at, before);

	if (!err)
		index_list_place(list, array, before ? beyond : at, index, before ? at : beyond);
	return err;
}

int il_index_list_replace_(struct il_index_list *list, struct il_index_list_array_ array,
			   uint32_t old, uint32_t index)
{
	const int err = index_list_may_insert(list, array, index, old);

	if (err)
		return err;
	index_list_place(list, array, il_index_list_step_(array, old, true), index,
			 il_index_list_step_(array, old, false));
	il_index_list_node_init(il_index_list_node_(array, old));
	return 0;
}

/* Whether two heads claim the same end, as a head and its stale copy do. */
static bool index_list_overlap(const struct il_index_list *a, const struct il_index_list *b)
{
	return a != b && a->first && (a->first == b->first || a->last == b->last);
}

/*
 * Swaps two slots, given that @a does not directly follow @b. Each is taken off its list before it
 * is relinked, so that the forward links stay valid if the process is killed.
 */
static void index_list_exchange(struct il_index_list *list_a, struct il_index_list *list_b,
				struct il_index_list_array_ array, uint32_t a, uint32_t b)
{
	const uint32_t prev_a = il_index_list_step_(array, a, true);
	const uint32_t next_a = il_index_list_step_(array, a, false);
	const uint32_t prev_b = il_index_list_step_(array, b, true);
	const uint32_t next_b = il_index_list_step_(array, b, false);

	if (next_a == b) {
		il_index_list_join_(list_a, array, prev_a, b);
		index_list_place(list_b, array, b, a, next_b);
		return;
	}
	il_index_list_join_(list_b, array, prev_b, next_b);
	index_list_place(list_a, array, prev_a, b, next_a);
	index_list_place(list_b, array, prev_b, a, next_b);
}

int il_index_list_swap_(struct il_index_list *list_a, struct il_index_list *list_b,
			struct il_index_list_array_ array, uint32_t a, uint32_t b)
{
	int err = index_list_overlap(list_a, list_b) ? -EINVAL :
						       il_index_list_holds_(list_a, array, a);

	if (!err)
		err = il_index_list_holds_(list_b, array, b);
	if (err || a == b)
		return err;
	if (il_index_list_step_(array, b, false) == a)
		index_list_exchange(list_b, list_a, array, b, a);
	else
		index_list_exchange(list_a, list_b, array, a, b);
	return 0;
}

/* Moves a run, given that @last is @first or comes after it. */
static int index_list_move_run(struct il_index_list *to, struct il_index_list *from,
			       struct il_index_list_array_ array, uint32_t first, uint32_t last,
			       bool tail)
{
	int err = il_index_list_holds_(from, array, first);

	if (!err)
		err = il_index_list_holds_(from, array, last);
	if (err)
		return err;
	if (!il_index_list_head_sound_(to, array) || index_list_overlap(to, from))
		return -EINVAL;
	il_index_list_unlink_(from, array, first, last);
	il_index_list_link_(to, array, first, last, tail);
	return 0;
}

int il_index_list_move_(struct il_index_list *to, struct il_index_list *from,
			struct il_index_list_array_ array, uint32_t index, bool tail)
{
	if (!il_index_list_linked_(array, index))
		return il_index_list_add_(to, array, index, tail);
	return index_list_move_run(to, from, array, index, index, tail);
}

/* 0 if walking on from @first, which is in range, leads to @last. */
static int index_list_reaches(struct il_index_list_array_ array, uint32_t first, uint32_t last)
{
	for (uint32_t at = first, next; at != last; at = next) {
		next = il_index_list_step_(array, at, false);
		if (next == IL_NO_INDEX)
			return il_index_list_follow_(array, at, false) == at ? -ENOENT : -EINVAL;
		/* Each step checks the back link, so a cycle can close only at @first. */
		if (next == first)
			return -EINVAL;
	}
	return 0;
}

int il_index_list_bulk_move_tail_(struct il_index_list *to, struct il_index_list *from,
				  struct il_index_list_array_ array, uint32_t first, uint32_t last)
{
	int err = last < array.length ? il_index_list_holds_(from, array, first) : -EINVAL;

	if (!err)
		err = index_list_reaches(array, first, last);
	return err ? err : index_list_move_run(to, from, array, first, last, true);
}

int il_index_list_splice_(struct il_index_list *to, struct il_index_list *from,
			  struct il_index_list_array_ array, bool tail)
{
	if (!il_index_list_head_sound_(from, array))
		return -EINVAL;
	if (il_index_list_empty(from))
		return 0;
	/* Both ends come from the head, so -ENOENT for either means damage: -EINVAL. */
	return index_list_move_run(to, from, array, from->first - 1, from->last - 1, tail) ?
		       -EINVAL :
		       0;
}

int il_index_list_cut_position_(struct il_index_list *to, struct il_index_list *from,
				struct il_index_list_array_ array, uint32_t index)
{
	if (index == IL_NO_INDEX)
		return 0;

	const int err = il_index_list_holds_(from, array, index);

	return err ? err : il_index_list_bulk_move_tail_(to, from, array, from->first - 1, index);
}

int il_index_list_cut_before_(struct il_index_list *to, struct il_index_list *from,
			      struct il_index_list_array_ array, uint32_t index)
{
	if (index == IL_NO_INDEX)
		return il_index_list_splice_(to, from, array, true);

	const int err = il_index_list_holds_(from, array, index);

	return err ? err :
		     il_index_list_cut_position_(to, from, array,
						 il_index_list_step_(array, index, true));
}

int il_index_list_rotate_left_(struct il_index_list *list, struct il_index_list_array_ array)
{
	const uint32_t first = il_index_list_end_(list, array, false);

	if (il_index_list_empty(list))
		return 0;
	return il_index_list_move_(list, list, array, first, true) ? -EINVAL : 0;
}

int il_index_list_rotate_to_front_(struct il_index_list *list, struct il_index_list_array_ array,
				   uint32_t index)
{
	return index == IL_NO_INDEX ? -EINVAL : il_index_list_cut_before_(list, list, array, index);
}

/* Merges the @width slots from @a with the @width after them, and returns the slot after those. */
static uint32_t index_list_merge(struct il_index_list *list, struct il_index_list_array_ array,
				 uint32_t a, uint32_t width, il_index_list_cmp_fn cmp, void *priv)
{
	uint32_t b = a, left = 0, right = width;

	for (; left < width && b != IL_NO_INDEX; left++)
		b = il_index_list_step_(array, b, false);
	while (right && b != IL_NO_INDEX) {
		if (left && cmp(priv, a, b) <= 0) {
			a = il_index_list_step_(array, a, false);
			left--;
			continue;
		}

		const uint32_t next = il_index_list_step_(array, b, false);

		if (left) {
			il_index_list_unlink_(list, array, b, b);
			index_list_place(list, array, il_index_list_step_(array, a, true), b, a);
		}
		b = next;
		right--;
	}
	return b;
}

int il_index_list_sort_(struct il_index_list *list, struct il_index_list_array_ array,
			il_index_list_cmp_fn cmp, void *priv)
{
	if (il_index_list_check_(list, array, NULL))
		return -EINVAL;

	const uint32_t count = il_index_list_count_nodes_(list, array);

	/* Past 2^31 the width wraps to zero. */
	for (uint32_t width = 1; width && width < count; width *= 2)
		for (uint32_t at = list->first - 1; at != IL_NO_INDEX;)
			at = index_list_merge(list, array, at, width, cmp, priv);
	return 0;
}

/*
 * This walk needs no limit. Each step checks that the next slot links back, and a slot has only one
 * back link, so no slot can be reached twice.
 */
uint32_t il_index_list_count_nodes_(const struct il_index_list *list,
				    struct il_index_list_array_ array)
{
	uint32_t count = 0;

	for (uint32_t at = il_index_list_end_(list, array, false); at != IL_NO_INDEX;
	     at = il_index_list_step_(array, at, false))
		count++;
	return count;
}

/* The last slot that sound links reach from one end, or IL_NO_INDEX if that end is unsound. */
static uint32_t index_list_farthest(const struct il_index_list *list,
				    struct il_index_list_array_ array, bool reverse)
{
	uint32_t farthest = IL_NO_INDEX;

	for (uint32_t at = il_index_list_end_(list, array, reverse); at != IL_NO_INDEX;
	     at = il_index_list_step_(array, at, reverse))
		farthest = at;
	return farthest;
}

/* Says why the walk from the front stopped at @at. */
static int index_list_judge(const struct il_index_list *list, struct il_index_list_array_ array,
			    uint32_t at, struct il_index_report *report)
{
	const uint32_t next = il_index_list_follow_(array, at, false);

	if (next == at && il_index_list_is_last(list, at))
		return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
	if (next == at)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the chain does not end at the head's last slot");
	if (next >= array.length)
		return il_index_report_(report, IL_INDEX_BAD_RANGE, at,
					"link is zero or leads outside the array");
	for (uint32_t seen = at; seen != IL_NO_INDEX; seen = il_index_list_step_(array, seen, true))
		if (seen == next)
			return il_index_report_(report, IL_INDEX_CYCLE, at,
						"the chain runs in a circle");
	return il_index_report_(report, IL_INDEX_BAD_LINK, at,
				"link to a slot that does not link back");
}

int il_index_list_check_(const struct il_index_list *list, struct il_index_list_array_ array,
			 struct il_index_report *report)
{
	if (il_index_list_empty(list))
		return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
	if (!list->first || !list->last)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the head has only one end");
	if (list->first > array.length || list->last > array.length)
		return il_index_report_(report, IL_INDEX_BAD_RANGE, IL_NO_INDEX,
					"the head leads outside the array");

	const uint32_t at = index_list_farthest(list, array, false);

	if (at == IL_NO_INDEX)
		return il_index_report_(report, IL_INDEX_BAD_LINK, IL_NO_INDEX,
					"the head's first slot does not begin a chain");
	return index_list_judge(list, array, at, report);
}

uint32_t il_index_list_rebuild_(struct il_index_list *list, struct il_index_list_array_ array)
{
	const uint32_t front = index_list_farthest(list, array, false);
	uint32_t back = IL_NO_INDEX;

	/* If the front part is broken, the back part cannot share a slot with it. */
	if (front == IL_NO_INDEX || il_index_list_follow_(array, front, false) != front)
		back = index_list_farthest(list, array, true);
	il_index_list_join_(list, array, front, back);
	return il_index_list_count_nodes_(list, array);
}
