// SPDX-License-Identifier: MIT
/*
 * il_pool_load(): reading a saved pool back from untrusted input.
 *
 * No count in the input sizes an allocation. A segment gets its tags as they arrive, and its slots
 * when there is something to store in them, or else after the last checksum. Until then the pool
 * is a draft on the stack, so a failure has only segments to free.
 */
#include "pool_format.h"
#include "reservation.h"

struct pool_input {
	il_pool_read_fn reader;
	void *arg;
	struct il_siphash_state checksum;
	uint32_t header[POOL_HEADER_WORDS];
	uint32_t batch[POOL_BATCH];
};

static int pool_read(struct pool_input *in, void *data, size_t bytes)
{
	for (size_t got = 0; got < bytes;) {
		il_checker_before_callback();

		const ptrdiff_t done = in->reader(in->arg, (char *)data + got, bytes - got);
		const int err = pool_transfer_error(done, bytes - got, -EBADMSG);

		if (err)
			return err;
		got += (size_t)done;
	}
	il_siphash_update(&in->checksum, data, bytes);
	return 0;
}

static int pool_read_words(struct pool_input *in, uint32_t *words, size_t count)
{
	const int err = pool_read(in, words, count * sizeof(*words));

	for (size_t i = 0; !err && i < count; i++)
		words[i] = pool_le32(words[i]);
	return err;
}

static int pool_read_checksum(struct pool_input *in)
{
	const uint64_t checksum = il_siphash_final(&in->checksum);
	const int err = pool_read_words(in, in->batch, 2);

	if (err)
		return err;
	return ((uint64_t)in->batch[1] << 32 | in->batch[0]) == checksum ? 0 : -EBADMSG;
}

static int pool_read_header(struct pool_input *in)
{
	const size_t common = POOL_HEADER_VERSION + 1;
	int err = pool_read_words(in, in->header, common);

	if (err)
		return err;
	if (in->header[POOL_HEADER_MAGIC_LOW] != POOL_FORMAT_MAGIC_LOW ||
	    in->header[POOL_HEADER_MAGIC_HIGH] != POOL_FORMAT_MAGIC_HIGH)
		return -EBADMSG;
	if (in->header[POOL_HEADER_VERSION] != POOL_FORMAT_VERSION)
		return -EOPNOTSUPP;
	err = pool_read_words(in, in->header + common, POOL_HEADER_WORDS - common);
	return err ? err : pool_read_checksum(in);
}

static int pool_load_header(struct pool_input *in, struct pool_state *state, bool own_limit)
{
	const int err = pool_read_header(in);
	const uint32_t *header = in->header;
	const uint32_t limit = header[POOL_HEADER_LIMIT], usable = header[POOL_HEADER_USABLE];
	const uint32_t generation = header[POOL_HEADER_FIRST_GENERATION];
	const uint64_t size =
		(uint64_t)header[POOL_HEADER_SIZE_HIGH] << 32 | header[POOL_HEADER_SIZE_LOW];

	if (err)
		return err;
	if (!limit || limit > POOL_MAX_OBJECTS || usable > limit || !generation ||
	    generation > IL_POOL_LAST_GENERATION_ || header[POOL_HEADER_CHAINED] > usable ||
	    header[POOL_HEADER_SEGMENTS] > POOL_MAX_SEGMENTS)
		return -EBADMSG;
	if (size != state->size || header[POOL_HEADER_LENGTH] != state->length)
		return -EINVAL;
	if (!own_limit)
		state->options.limit = limit;
	state->first_generation = generation;
	/* il_pool_add() checks only the capacity, so that must never exceed the limit. */
	return usable > state->options.limit ? -ENOSPC : 0;
}

/* Takes a batch of tags for the last segment, from its slot @first on. */
static int pool_load_tags(const uint32_t *batch, struct pool_state *state, uint32_t first)
{
	const uint32_t n = pool_segments(state) - 1;
	struct pool_segment *segment = &state->segments[n];

	for (uint32_t i = first; i < first + POOL_BATCH; i++) {
		const uint32_t tag = pool_flip_tag(batch[i - first]);

		if (!tag || (tag < IL_POOL_DEAD_ && !segment->tentative) ||
		    (i >= segment->length && tag != POOL_RETIRED))
			return -EBADMSG;
		if (i < segment->length && tag == POOL_RETIRED)
			segment->usable--;
		state->pool.tags_[n][i] = tag;
	}
	return 0;
}

/* Reads one segment's tags. Sets its tentative flag if it had memory for its slots when saved. */
static int pool_load_segment(struct pool_input *in, struct pool_state *state)
{
	int err = pool_read_words(in, in->batch, 2);
	const uint32_t length = in->batch[0], resident = in->batch[1];

	if (err)
		return err;
	if (!length || length > state->length || resident > 1)
		return -EBADMSG;
	err = pool_read_words(in, in->batch, POOL_BATCH);
	if (!err)
		err = il_pool_memory_append(state, (uint16_t)length);
	if (err)
		return err;

	struct pool_segment *segment = &state->segments[pool_segments(state) - 1];

	segment->tentative = resident;
	for (uint32_t first = 0; !err && first < IL_POOL_SEGMENT_; first += POOL_BATCH) {
		if (first)
			err = pool_read_words(in, in->batch, POOL_BATCH);
		if (!err)
			err = pool_load_tags(in->batch, state, first);
	}
	return !err && resident && !segment->usable ? -EBADMSG : err;
}

static int pool_load_segments(struct pool_input *in, struct pool_state *state)
{
	uint32_t usable = 0;

	for (uint32_t n = 0; n < in->header[POOL_HEADER_SEGMENTS]; n++) {
		const int err = pool_load_segment(in, state);

		if (err)
			return err;
		usable += state->segments[n].usable;
		if (usable > in->header[POOL_HEADER_USABLE])
			return -EBADMSG;
	}
	return usable == in->header[POOL_HEADER_USABLE] ? pool_read_checksum(in) : -EBADMSG;
}

static int pool_need_slots(struct pool_state *state, uint32_t n)
{
	return state->pool.slots_[n] ? 0 : il_pool_memory_get_slots(state, n);
}

static int pool_load_objects(struct pool_input *in, struct pool_state *state)
{
	for (uint32_t i = 0, run; i < state->pool.end_; i += run ? run : 1) {
		run = pool_live_run(state, i);
		if (!run)
			continue;
		if (pool_need_slots(state, i / IL_POOL_SEGMENT_))
			return -ENOMEM;

		void *objects = il_pool_slot_(&state->pool, i);

		pool_mark(state, objects, run * state->size, IL_MARK_DEFINED);

		const int err = pool_read(in, objects, run * state->size);

		if (err)
			return err;
		state->pool.count_ += run;
	}
	return 0;
}

static void pool_set_link(const struct pool_state *state, uint32_t index, uint32_t next)
{
	void *slot = il_pool_slot_(&state->pool, index);

	pool_poison(state, slot);
	__builtin_memcpy(slot, &next, sizeof(next));
	pool_mark(state, slot, state->pool.stride_, IL_MARK_NO_ACCESS);
}

/*
 * Links @index after @last in the free chain. live_ is not in use until pool_restore_bitmap(), so
 * it records here which slots are chained, to refuse an input that names one twice.
 */
static int pool_chain_after(struct pool_state *state, uint32_t last, uint32_t index)
{
	struct il_pool *pool = &state->pool;
	const uint32_t n = index / IL_POOL_SEGMENT_;

	if (index >= pool->end_ || *il_pool_tag_(pool, index) <= POOL_RETIRED ||
	    !state->segments[n].tentative || pool->live_[index / 64] & il_pool_bit_(index))
		return -EBADMSG;
	if (pool_need_slots(state, n))
		return -ENOMEM;
	pool->live_[index / 64] |= il_pool_bit_(index);
	if (last == IL_NO_INDEX)
		pool->first_ = index;
	else
		pool_set_link(state, last, index);
	return 0;
}

static int pool_load_chain(struct pool_input *in, struct pool_state *state)
{
	const uint32_t count = in->header[POOL_HEADER_CHAINED];
	uint32_t last = IL_NO_INDEX;

	for (uint32_t i = 0; i < count; i++) {
		int err = 0;

		if (!(i % POOL_BATCH))
			err = pool_read_words(in, in->batch, il_size_min_(count - i, POOL_BATCH));
		if (!err)
			err = pool_chain_after(state, last, in->batch[i % POOL_BATCH]);
		if (err)
			return err;
		last = in->batch[i % POOL_BATCH];
	}
	if (last != IL_NO_INDEX)
		pool_set_link(state, last, IL_NO_INDEX);
	return 0;
}

/*
 * Allocates the slots of the empty segments that the saved pool held in reserve. A hopeless total
 * is refused at once, as il_pool_reserve() would refuse it.
 */
static int pool_restore_capacity(struct pool_state *state)
{
	struct il_reservation reservation;
	size_t slots = 0, bytes;

	for (uint32_t n = 0; n < pool_segments(state); n++)
		if (state->segments[n].tentative && !state->pool.slots_[n])
			slots += state->segments[n].length;
	if (__builtin_mul_overflow(slots, state->pool.stride_, &bytes) ||
	    il_reservation_begin(&reservation, state->options.allocator, bytes))
		return -ENOMEM;
	for (uint32_t n = 0; n < pool_segments(state); n++) {
		if (state->segments[n].tentative && pool_need_slots(state, n))
			return -ENOMEM;
		state->segments[n].tentative = false;
	}
	return 0;
}

static void pool_restore_bitmap(struct il_pool *pool)
{
	for (uint32_t i = 0; i < pool->end_; i++) {
		if (!(i % 64))
			pool->live_[i / 64] = 0;
		if (*il_pool_tag_(pool, i) < IL_POOL_DEAD_)
			pool->live_[i / 64] |= il_pool_bit_(i);
	}
}

int il_pool_load_(struct il_pool **out, size_t size, size_t align,
		  const struct il_pool_options *options, il_pool_read_fn reader, void *arg,
		  bool debug)
{
	struct pool_input in = { .reader = reader, .arg = arg };
	struct pool_state draft;

	if (!reader || il_pool_state_init(&draft, size, align, options, debug))
		return -EINVAL;
	pool_checksum_init(&in.checksum);

	int err = pool_load_header(&in, &draft, options && options->limit);

	if (!err)
		err = pool_load_segments(&in, &draft);
	if (!err)
		err = pool_load_objects(&in, &draft);
	if (!err)
		err = pool_load_chain(&in, &draft);
	if (!err)
		err = pool_read_checksum(&in);
	if (!err)
		err = pool_restore_capacity(&draft);

	struct pool_state *state = err ? NULL : il_pool_state_place(&draft);

	/* Do not rewind an arena on failure: @reader may have allocated from it meanwhile. */
	if (!state) {
		il_pool_memory_destroy(&draft);
		return err ? err : -ENOMEM;
	}
	pool_restore_bitmap(&state->pool);
	*out = &state->pool;
	return 0;
}
