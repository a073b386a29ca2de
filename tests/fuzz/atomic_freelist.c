// SPDX-License-Identifier: MIT
/* The input is a head, the links, and then calls. The plain free list's check is the oracle. */
#include <inlay/atomic_freelist.h>
#include <stdlib.h>
#include <string.h>

#include "support/require.h"

struct slot {
	struct il_atomic_freelist_node link;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_odd(void *priv, uint32_t index)
{
	(void)priv;
	return index % 2;
}

static bool sound(const struct il_atomic_freelist *fl, const struct slot *slots, size_t length)
{
	const struct il_freelist twin = { fl->capacity, fl->mark, (uint32_t)fl->top, 0 };
	struct il_index_report ours, theirs;
	const int err = il_atomic_freelist_check(fl, slots, link, length, &ours);

	il_freelist_check_(&twin, slots, sizeof(*slots), 0, length, &theirs);
	require(ours.fault == (theirs.fault == IL_INDEX_BAD_COUNT ? IL_INDEX_OK : theirs.fault));
	require(ours.index == theirs.index && !err == (ours.fault == IL_INDEX_OK));
	return !err;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t length = size ? data[0] % 16 + 1 : 1;
	struct il_atomic_freelist fl;
	size_t at = 1 + sizeof(fl) + length * sizeof(struct slot);
	struct slot *slots;

	if (size < at)
		return 0;
	slots = malloc(length * sizeof(*slots));
	require(slots);
	memcpy(&fl, data + 1, sizeof(fl));
	memcpy(slots, data + 1 + sizeof(fl), length * sizeof(*slots));
	for (; at < size; at++) {
		bool must_be_sound = sound(&fl, slots, length), used;
		uint32_t i = data[at] / 4;
		int err;

		switch (data[at] % 4) {
		case 0:
			i = il_atomic_freelist_alloc(&fl, slots, link, length);
			require(i < length || i == IL_NO_INDEX);
			break;
		case 1:
			used = il_atomic_freelist_in_use(&fl, slots, link, length, i);
			err = il_atomic_freelist_free(&fl, slots, link, length, i);
			require(used == !err);
			break;
		case 2:
			i = il_atomic_freelist_next_used(&fl, slots, link, length, i);
			require(i < length || i == IL_NO_INDEX);
			require(il_atomic_freelist_count(&fl, slots, link, length) <= length);
			break;
		default:
			il_atomic_freelist_rebuild(&fl, slots, link, length, i % 2 ? is_odd : NULL,
						   NULL);
			must_be_sound = true;
		}
		require(!must_be_sound || sound(&fl, slots, length));
	}
	free(slots);
	return 0;
}
