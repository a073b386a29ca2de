// SPDX-License-Identifier: MIT
/*
 * Counting, walking, checking and rebuilding an atomic free list. Other threads may be using the
 * list, so a link can change between two reads of it.
 */
#include <inlay/atomic_freelist.h>

#include "freelist_check.h"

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

int il_atomic_freelist_check_(const struct il_atomic_freelist *fl, const void *slots, size_t stride,
			      size_t offset, size_t length, struct il_index_report *report)
{
	const struct il_freelist head = atomic_freelist_snapshot(fl);
	const struct il_freelist_links links = { il_atomic_freelist_link_, slots, stride, offset,
						 length };
	uint32_t chained;

	return il_freelist_check_links(&head, &links, &chained, report);
}

uint32_t il_atomic_freelist_rebuild_(struct il_atomic_freelist *fl, void *slots, size_t stride,
				     size_t offset, size_t length, il_freelist_keep_fn keep,
				     void *priv)
{
	struct il_freelist head = atomic_freelist_snapshot(fl);
	/* This follows no link, so even a peer that is still writing cannot lead it astray. */
	const uint32_t given_up =
		il_freelist_rebuild_(&head, slots, stride, offset, length, keep, priv);

	/* Store mark first, for the reason given in il_freelist_rebuild_(). */
	__atomic_store_n(&fl->mark, head.mark, __ATOMIC_RELEASE);
	__atomic_store_n(&fl->capacity, head.capacity, __ATOMIC_RELEASE);
	il_atomic_freelist_swing_(fl, __atomic_load_n(&fl->top, __ATOMIC_RELAXED), head.first);
	return given_up;
}

#endif
