// SPDX-License-Identifier: MIT
/* Checking and rebuilding a ring whose bytes may be anything. */
#include <inlay/index_ring.h>

IL_STATIC_ASSERT_(sizeof(struct il_index_ring) == 128, "the head is a stored format");

static bool index_ring_bad_length(size_t length)
{
	return !length || length > IL_INDEX_RING_MAX;
}

int il_index_ring_check(const struct il_index_ring *ring, const uint32_t *entries, size_t length,
			size_t nr_slots, struct il_index_report *report)
{
	struct il_index_ring_span_ span;

	if (index_ring_bad_length(length))
		return il_index_report_(report, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX,
					"the length is zero or exceeds IL_INDEX_RING_MAX");
	if (!il_index_ring_read_(ring, length, &span))
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"the positions do not fit a ring of this length");
	for (uint32_t at = span.out; at != span.in; at = il_index_ring_next_(at, length)) {
		const size_t entry = il_index_ring_entry_(at, length);

		if (il_index_ring_load_(&entries[entry]) >= nr_slots)
			return il_index_report_(report, IL_INDEX_BAD_RANGE, (uint32_t)entry,
						"entry names a slot that does not exist");
	}
	return il_index_report_(report, IL_INDEX_OK, IL_NO_INDEX, "no fault");
}

uint32_t il_index_ring_rebuild(struct il_index_ring *ring, uint32_t *entries, size_t length,
			       size_t nr_slots, il_freelist_keep_fn keep, void *priv)
{
	struct il_index_ring_span_ span;
	uint32_t in, given_up = 0;

	if (index_ring_bad_length(length))
		return 0;
	if (!il_index_ring_read_(ring, length, &span)) {
		il_index_ring_init(ring);
		return 0;
	}
	in = span.out;
	for (uint32_t at = span.out; at != span.in; at = il_index_ring_next_(at, length)) {
		const uint32_t index =
			il_index_ring_load_(&entries[il_index_ring_entry_(at, length)]);

		if (index >= nr_slots)
			continue;
		if (keep && !keep(priv, index)) {
			given_up++;
			continue;
		}
		il_index_ring_store_(&entries[il_index_ring_entry_(in, length)], index);
		in = il_index_ring_next_(in, length);
	}
	il_index_ring_store_(&ring->in, in);
	return given_up;
}
