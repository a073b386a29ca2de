// SPDX-License-Identifier: MIT
/* Checking and rebuilding a free list whose bytes may be anything. */
#include <inlay/freelist.h>

#include "freelist_check.h"

/*
 * Verifies the chain, and that it reaches every free slot below @end. A link may change between
 * two reads of it, so no pass relies on what an earlier one found.
 */
static int freelist_check_below(const struct il_freelist *fl, const struct il_freelist_links *links,
				uint32_t end, uint32_t *chained, struct il_index_report *report)
{
	uint32_t from = IL_NO_INDEX, at = fl->first - 1, unreached = 0;

	*chained = 0;
	while (at != from) {
		uint32_t next;

		if (at >= fl->mark)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, from,
						"link to a slot that was never handed out");
		next = links->read(links->slots, links->stride, links->offset, at);
		if (!next)
			return il_index_report_(report, IL_INDEX_BAD_LINK, from,
						"link to a slot that is in use");
		if ((*chained)++ == fl->mark)
			return il_index_report_(report, IL_INDEX_CYCLE, from,
						"the free chain runs in a circle");
		unreached -= at < end;
		from = at;
		at = next - 1;
	}
	for (uint32_t i = 0; i < end; i++)
		unreached += links->read(links->slots, links->stride, links->offset, i) != 0;
	if (unreached)
		return il_index_report_(report, IL_INDEX_LOST_SLOT, end - 1,
					"slot is neither in use nor on the free chain");
	return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
}

int il_freelist_check_links(const struct il_freelist *fl, const struct il_freelist_links *links,
			    uint32_t *chained, struct il_index_report *report)
{
	uint32_t sound = 0, faulty = fl->mark;

	if (fl->capacity > links->length)
		return il_index_report_(report, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX,
					"the capacity exceeds the array");
	if (fl->mark > fl->capacity)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the high-water mark exceeds the capacity");
	if (!freelist_check_below(fl, links, faulty, chained, report))
		return 0;

	/*
	 * Find the first lost slot by bisecting on @end, since a check may not write to the slots
	 * to mark those that it has reached.
	 */
	while (report && report->fault == IL_INDEX_LOST_SLOT && faulty - sound > 1) {
		const uint32_t end = sound + (faulty - sound) / 2;

		if (freelist_check_below(fl, links, end, chained, NULL))
			faulty = end;
		else
			sound = end;
		report->index = faulty - 1;
	}
	return -EINVAL;
}

static uint32_t freelist_read(const void *slots, size_t stride, size_t offset, uint32_t index)
{
	return *il_freelist_link_at_(slots, stride, offset, index);
}

int il_freelist_check_(const struct il_freelist *fl, const void *slots, size_t stride,
		       size_t offset, size_t length, struct il_index_report *report)
{
	const struct il_freelist_links links = { freelist_read, slots, stride, offset, length };
	uint32_t chained = 0;
	const int err = il_freelist_check_links(fl, &links, &chained, report);

	if (!err && chained != fl->chained)
		return il_index_report_(report, IL_INDEX_BAD_COUNT, IL_NO_INDEX,
					"the head miscounts the free chain");
	return err;
}

/*
 * The high-water mark for a rebuild. One that is too low would hand live slots out again, while one
 * that is too high only wastes unused slots. So if the head contradicts itself, take @capacity. A
 * killed alloc or free never leaves the head in such a state.
 */
static uint32_t freelist_trusted_mark(const struct il_freelist *fl, uint32_t capacity)
{
	if (!fl->capacity || fl->mark > fl->capacity || fl->first > fl->mark ||
	    fl->chained > fl->mark)
		return capacity;
	return fl->mark < capacity ? fl->mark : capacity;
}

uint32_t il_freelist_rebuild_(struct il_freelist *fl, void *slots, size_t stride, size_t offset,
			      size_t length, il_freelist_keep_fn keep, void *priv)
{
	struct il_freelist sound = IL_FREELIST_INIT;
	uint32_t given_up = 0;

	sound.capacity = length < IL_U32_MAX_ ? (uint32_t)length : IL_U32_MAX_;
	sound.mark = freelist_trusted_mark(fl, sound.capacity);
	for (uint32_t i = sound.mark; i--;) {
		il_freelist_link_ *link = il_freelist_link_at_(slots, stride, offset, i);

		if (!*link) {
			if (!keep || keep(priv, i))
				continue;
			given_up++;
		}
		il_freelist_push_(&sound, link, i);
	}
	/*
	 * Store mark first. Otherwise a kill could leave the old, wrong mark in a head that is
	 * consistent again, and freelist_trusted_mark() would believe it.
	 */
	il_index_commit_(&fl->mark, sound.mark);
	il_index_commit_(&fl->first, sound.first);
	il_index_commit_(&fl->chained, sound.chained);
	il_index_commit_(&fl->capacity, sound.capacity);
	return given_up;
}
