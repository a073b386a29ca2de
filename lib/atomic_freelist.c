// SPDX-License-Identifier: MIT
/* The O(n) calls of the atomic free list. Any link may change between two reads of it. */
#include <inlay/atomic_freelist.h>

#if IL_HAVE_ATOMIC_FREELIST

IL_STATIC_ASSERT_(sizeof(struct il_atomic_freelist) == 16, "the head is a stored format");
IL_STATIC_ASSERT_(IL_ALIGNOF_(struct il_atomic_freelist) == 8, "the head is a stored format");

uint32_t il_atomic_freelist_next_used_(const struct il_atomic_freelist *fl, const void *slots,
				       size_t stride, size_t offset, size_t length, uint32_t index)
{
	for (const uint32_t limit = il_atomic_freelist_limit_(fl, length); index < limit; index++)
		if (!il_atomic_freelist_link_(slots, stride, offset, index))
			return index;
	return IL_NO_INDEX;
}

uint32_t il_atomic_freelist_count_(const struct il_atomic_freelist *fl, const void *slots,
				   size_t stride, size_t offset, size_t length)
{
	uint32_t used = 0;

	for (uint32_t i = il_atomic_freelist_limit_(fl, length); i--;)
		used += !il_atomic_freelist_link_(slots, stride, offset, i);
	return used;
}

/* A private copy of the head, in the form that the plain free list has. */
static struct il_freelist atomic_freelist_snapshot(const struct il_atomic_freelist *fl)
{
	const uint32_t first = (uint32_t)__atomic_load_n(&fl->top, __ATOMIC_ACQUIRE);
	struct il_freelist head = il_atomic_freelist_bounds_(fl, IL_SIZE_MAX_);

	head.first = first;
	return head;
}

/*
 * Verifies the chain, and that it reaches every free slot below @end. Unlike the plain free list's
 * check, no pass may rely on what an earlier one found.
 */
static int atomic_freelist_check_below(const struct il_freelist *head, const void *slots,
				       size_t stride, size_t offset, uint32_t end,
				       struct il_index_report *report)
{
	uint32_t from = IL_NO_INDEX, at = head->first - 1, steps = 0, unreached = 0;

	while (at != from) {
		uint32_t next;

		if (at >= head->mark)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, from,
						"link to a slot that was never handed out");
		next = il_atomic_freelist_link_(slots, stride, offset, at);
		if (!next)
			return il_index_report_(report, IL_INDEX_BAD_LINK, from,
						"link to a slot that is in use");
		if (steps++ == head->mark)
			return il_index_report_(report, IL_INDEX_CYCLE, from,
						"the free chain runs in a circle");
		unreached -= at < end;
		from = at;
		at = next - 1;
	}
	for (uint32_t i = 0; i < end; i++)
		unreached += il_atomic_freelist_link_(slots, stride, offset, i) != 0;
	if (unreached)
		return il_index_report_(report, IL_INDEX_LOST_SLOT, end - 1,
					"slot is neither in use nor on the free chain");
	return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
}

int il_atomic_freelist_check_(const struct il_atomic_freelist *fl, const void *slots, size_t stride,
			      size_t offset, size_t length, struct il_index_report *report)
{
	const struct il_freelist head = atomic_freelist_snapshot(fl);
	uint32_t sound = 0, faulty = head.mark;

	/* The plain check names these two faults without reading a link. */
	if (head.capacity > length || head.mark > head.capacity)
		return il_freelist_check_(&head, slots, stride, offset, length, report);
	if (!atomic_freelist_check_below(&head, slots, stride, offset, faulty, report))
		return 0;
	/* The shortest faulty prefix ends in the first lost slot. */
	while (report && report->fault == IL_INDEX_LOST_SLOT && faulty - sound > 1) {
		const uint32_t end = sound + (faulty - sound) / 2;

		if (atomic_freelist_check_below(&head, slots, stride, offset, end, NULL))
			faulty = end;
		else
			sound = end;
		report->index = faulty - 1;
	}
	return -EINVAL;
}

uint32_t il_atomic_freelist_rebuild_(struct il_atomic_freelist *fl, void *slots, size_t stride,
				     size_t offset, size_t length, il_freelist_keep_fn keep,
				     void *priv)
{
	struct il_freelist head = atomic_freelist_snapshot(fl);
	/* It follows no link, so not even a peer that writes on can lead it out of the array. */
	const uint32_t given_up =
		il_freelist_rebuild_(&head, slots, stride, offset, length, keep, priv);

	__atomic_store_n(&fl->capacity, head.capacity, __ATOMIC_RELEASE);
	__atomic_store_n(&fl->mark, head.mark, __ATOMIC_RELEASE);
	il_atomic_freelist_swing_(fl, __atomic_load_n(&fl->top, __ATOMIC_RELAXED), head.first);
	return given_up;
}

#endif
