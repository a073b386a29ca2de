// SPDX-License-Identifier: MIT
/* Checking and rebuilding a ring whose bytes may be anything. */
#include <inlay/index_ring.h>

IL_STATIC_ASSERT_(sizeof(struct il_index_ring) == 128, "the head is a stored format");

static bool index_ring_bad_length(size_t length)
{
	return !length || length > IL_INDEX_RING_MAX;
}

/*
 * A rebuild moves an entry with two stores, and a kill between them leaves its index queued twice.
 * A producer may also queue an index twice on purpose. To tell these apart, a rebuild notes each
 * move in these words of in_pad_.
 */
enum {
	INDEX_RING_STATE,
	INDEX_RING_FROM,
	INDEX_RING_TO
};

/* INDEX_RING_STATE during a move. Stray text, small numbers or fill bytes never match it. */
#define INDEX_RING_MOVING 0xf9c1e7fdU

static void index_ring_move(struct il_index_ring *ring, uint32_t *entries, size_t from, size_t to)
{
	il_index_ring_store_(&ring->in_pad_[INDEX_RING_FROM], (uint32_t)from);
	il_index_ring_store_(&ring->in_pad_[INDEX_RING_TO], (uint32_t)to);
	il_index_ring_store_(&ring->in_pad_[INDEX_RING_STATE], INDEX_RING_MOVING);
	il_index_ring_store_(&entries[to], il_index_ring_load_(&entries[from]));
	il_index_ring_store_(&entries[from], IL_NO_INDEX);
	il_index_ring_store_(&ring->in_pad_[INDEX_RING_STATE], 0);
}

/*
 * The entry that a killed rebuild copied and did not erase, or IL_NO_INDEX. The two entries are
 * compared as well, because release 1.0 may have rebuilt the ring since, and it leaves the note in
 * place.
 */
static uint32_t index_ring_doubled(const struct il_index_ring *ring, const uint32_t *entries,
				   size_t length)
{
	const uint32_t from = il_index_ring_load_(&ring->in_pad_[INDEX_RING_FROM]);
	const uint32_t to = il_index_ring_load_(&ring->in_pad_[INDEX_RING_TO]);

	if (il_index_ring_load_(&ring->in_pad_[INDEX_RING_STATE]) != INDEX_RING_MOVING ||
	    from >= length || to >= length || from == to ||
	    il_index_ring_load_(&entries[from]) != il_index_ring_load_(&entries[to]))
		return IL_NO_INDEX;
	return from;
}

/* Drops the original of an entry that a killed rebuild had copied, and erases the note. */
static void index_ring_settle(struct il_index_ring *ring, uint32_t *entries, size_t length)
{
	const uint32_t doubled = index_ring_doubled(ring, entries, length);

	if (doubled != IL_NO_INDEX)
		il_index_ring_store_(&entries[doubled], IL_NO_INDEX);
	for (size_t word = INDEX_RING_STATE; word <= INDEX_RING_TO; word++)
		il_index_ring_store_(&ring->in_pad_[word], 0);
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
	if (index_ring_doubled(ring, entries, length) != IL_NO_INDEX)
		return il_index_report_(report, IL_INDEX_BAD_HEAD, IL_NO_INDEX,
					"a rebuild was cut short");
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
	index_ring_settle(ring, entries, length);
	/*
	 * Compact the entries in place. Those from @in up to @at never name a slot, so after a kill
	 * the next rebuild drops them.
	 */
	in = span.out;
	for (uint32_t at = span.out; at != span.in; at = il_index_ring_next_(at, length)) {
		const size_t entry = il_index_ring_entry_(at, length);
		const uint32_t index = il_index_ring_load_(&entries[entry]);

		if (index >= nr_slots || index == IL_NO_INDEX)
			continue;
		if (keep && !keep(priv, index)) {
			il_index_ring_store_(&entries[entry], IL_NO_INDEX);
			given_up++;
			continue;
		}
		if (in != at)
			index_ring_move(ring, entries, entry, il_index_ring_entry_(in, length));
		in = il_index_ring_next_(in, length);
	}
	index_ring_settle(ring, entries, length);
	il_index_ring_store_(&ring->in, in);
	return given_up;
}
