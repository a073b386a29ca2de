// SPDX-License-Identifier: MIT
/* Checking and rebuilding a free list whose bytes may be anything. */
#include <inlay/freelist.h>

struct freelist_array {
	const void *slots;
	size_t stride;
	size_t offset;
};

static uint32_t freelist_link(const struct freelist_array *array, uint32_t index)
{
	return *il_freelist_link_at_(array->slots, array->stride, array->offset, index);
}

/* The slot after @index on the chain, or IL_NO_INDEX. */
static uint32_t freelist_next(const struct freelist_array *array, uint32_t index)
{
	uint32_t next = freelist_link(array, index) - 1;

	return next == index ? IL_NO_INDEX : next;
}

/* Whether a slot below @end is marked free but not on the chain, which must be sound. */
static bool freelist_lost_below(const struct il_freelist *fl, const struct freelist_array *array,
				uint32_t end)
{
	uint32_t marked = 0, reached = 0;

	for (uint32_t i = 0; i < end; i++)
		marked += freelist_link(array, i) != 0;
	for (uint32_t i = fl->first - 1; i != IL_NO_INDEX; i = freelist_next(array, i))
		reached += i < end;
	return marked != reached;
}

/* Bisects, since a check may neither allocate nor mark the slots that it has seen. */
static uint32_t freelist_first_lost(const struct il_freelist *fl,
				    const struct freelist_array *array)
{
	uint32_t low = 0, high = fl->mark;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (freelist_lost_below(fl, array, middle))
			high = middle;
		else
			low = middle;
	}
	return low;
}

static int freelist_check_chain(const struct il_freelist *fl, const struct freelist_array *array,
				struct il_index_report *report)
{
	uint32_t from = IL_NO_INDEX, steps = 0;

	for (uint32_t i = fl->first - 1; i != IL_NO_INDEX; i = freelist_next(array, i)) {
		if (i >= fl->mark)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, from,
						"link to a slot that was never handed out");
		if (!freelist_link(array, i))
			return il_index_report_(report, IL_INDEX_BAD_LINK, from,
						"link to a slot that is in use");
		if (steps++ == fl->mark)
			return il_index_report_(report, IL_INDEX_CYCLE, from,
						"the free chain runs in a circle");
		from = i;
	}
	if (freelist_lost_below(fl, array, fl->mark))
		return il_index_report_(report, IL_INDEX_LOST_SLOT, freelist_first_lost(fl, array),
					"slot is neither in use nor on the free chain");
	if (steps != fl->chained)
		return il_index_report_(report, IL_INDEX_BAD_COUNT, IL_NO_INDEX,
					"the head miscounts the free chain");
	return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
}

int il_freelist_check_(const struct il_freelist *fl, const void *slots, size_t stride,
		       size_t offset, size_t length, struct il_index_report *report)
{
	const struct freelist_array array = { slots, stride, offset };

	if (fl->capacity > length)
		return il_index_report_(report, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX,
					"the capacity exceeds the array");
	if (fl->mark > fl->capacity)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the high-water mark exceeds the capacity");
	return freelist_check_chain(fl, &array, report);
}

/*
 * A mark that is too low would hand live slots out again, and one that is too high only keeps
 * unused ones, so in doubt take the highest. An interrupted alloc or free raises no doubt.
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
	struct il_freelist sound;
	uint32_t given_up = 0;

	il_freelist_init(&sound, length < IL_U32_MAX_ ? (uint32_t)length : IL_U32_MAX_);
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
	*fl = sound;
	return given_up;
}
