// SPDX-License-Identifier: MIT
/*
 * il_pool_save(): writing a pool out. The bytes depend on the calls that the pool has seen, on its
 * objects and on whether its allocator lets it shrink, and not on its destructor, IL_DEBUG or a
 * checker.
 */
#include "bug.h"
#include "pool_format.h"

struct pool_output {
	il_pool_write_fn writer;
	void *arg;
	struct il_siphash_state checksum;
	int err; /* the first error; nothing is written after it */
	uint32_t held;
	uint32_t batch[POOL_BATCH];
};

static void pool_write(struct pool_output *out, const void *data, size_t bytes)
{
	const char *at = data;

	il_siphash_update(&out->checksum, data, bytes);
	while (bytes && !out->err) {
		il_checker_before_callback();

		const ptrdiff_t done = out->writer(out->arg, at, bytes);

		out->err = pool_transfer_error(done, bytes, -EIO);
		if (out->err)
			return;
		at += done;
		bytes -= (size_t)done;
	}
}

static void pool_flush(struct pool_output *out)
{
	il_checker_mark(out->batch, sizeof(out->batch), IL_MARK_WRITTEN);
	pool_write(out, out->batch, out->held * sizeof(out->batch[0]));
	out->held = 0;
}

static void pool_write_word(struct pool_output *out, uint32_t word)
{
	out->batch[out->held++] = pool_le32(word);
	if (out->held == POOL_BATCH)
		pool_flush(out);
}

static void pool_write_checksum(struct pool_output *out)
{
	pool_flush(out);

	const uint64_t checksum = il_siphash_final(&out->checksum);

	pool_write_word(out, (uint32_t)checksum);
	pool_write_word(out, (uint32_t)(checksum >> 32));
	pool_flush(out);
}

static uint32_t pool_link_of(const struct pool_state *state, uint32_t index)
{
	void *slot = il_pool_slot_(&state->pool, index);
	uint32_t next;

	pool_mark(state, slot, POOL_LINK_BYTES, IL_MARK_DEFINED);
	__builtin_memcpy(&next, slot, sizeof(next));
	pool_mark(state, slot, POOL_LINK_BYTES, IL_MARK_NO_ACCESS);
	return next;
}

/* The end of the fresh slots: those from fresh_ on, which il_pool_add() uses after the chain. */
static uint32_t pool_fresh_end(const struct il_pool *pool)
{
	uint32_t end = pool->fresh_;

	while (end % IL_POOL_SEGMENT_ && il_pool_vacant_(pool, end))
		end++;
	return end;
}

/* The number of slots that are chained or fresh, or IL_NO_INDEX if a stray write spoiled a link. */
static uint32_t pool_count_chained(const struct pool_state *state)
{
	const struct il_pool *pool = &state->pool;
	const uint32_t fresh_end = pool_fresh_end(pool);
	uint32_t count = fresh_end - pool->fresh_;

	for (uint32_t i = pool->first_; i != IL_NO_INDEX; i = pool_link_of(state, i))
		if (!il_pool_vacant_(pool, i) || (i >= pool->fresh_ && i < fresh_end) ||
		    ++count > pool->capacity_ - pool->count_)
			return IL_NO_INDEX;
	return count;
}

static void pool_save_header(struct pool_output *out, const struct pool_state *state,
			     uint32_t chained)
{
	uint32_t header[POOL_HEADER_WORDS] = {
		[POOL_HEADER_MAGIC_LOW] = POOL_FORMAT_MAGIC_LOW,
		[POOL_HEADER_MAGIC_HIGH] = POOL_FORMAT_MAGIC_HIGH,
		[POOL_HEADER_VERSION] = POOL_FORMAT_VERSION,
		[POOL_HEADER_SIZE_LOW] = (uint32_t)state->size,
		[POOL_HEADER_SIZE_HIGH] = (uint32_t)((uint64_t)state->size >> 32),
		[POOL_HEADER_LENGTH] = state->length,
		[POOL_HEADER_LIMIT] = (uint32_t)state->options.limit,
		[POOL_HEADER_FIRST_GENERATION] = state->first_generation,
		[POOL_HEADER_SEGMENTS] = pool_segments(state),
		[POOL_HEADER_CHAINED] = chained,
	};

	for (uint32_t n = 0; n < pool_segments(state); n++)
		header[POOL_HEADER_USABLE] += state->segments[n].usable;
	for (uint32_t i = 0; i < POOL_HEADER_WORDS; i++)
		pool_write_word(out, header[i]);
	pool_write_checksum(out);
}

static void pool_save_segments(struct pool_output *out, const struct pool_state *state)
{
	for (uint32_t n = 0; n < pool_segments(state) && !out->err; n++) {
		pool_write_word(out, state->segments[n].length);
		pool_write_word(out, state->pool.slots_[n] && state->segments[n].usable);
		for (uint32_t i = 0; i < IL_POOL_SEGMENT_; i++)
			pool_write_word(out, pool_flip_tag(state->pool.tags_[n][i]));
	}
	pool_write_checksum(out);
}

static void pool_save_objects(struct pool_output *out, const struct pool_state *state)
{
	for (uint32_t i = 0, run; i < state->pool.end_ && !out->err; i += run ? run : 1) {
		run = pool_live_run(state, i);
		if (run)
			pool_write(out, il_pool_slot_(&state->pool, i), run * state->size);
	}
}

/*
 * Writes the chained and the fresh slots, in the order in which il_pool_add() would use them. It
 * uses the other vacant slots in ascending order, so their tags are enough.
 */
static void pool_save_chain(struct pool_output *out, const struct pool_state *state)
{
	const struct il_pool *pool = &state->pool;
	const uint32_t fresh_end = pool_fresh_end(pool);

	for (uint32_t i = pool->first_; i != IL_NO_INDEX && !out->err; i = pool_link_of(state, i))
		pool_write_word(out, i);
	for (uint32_t i = pool->fresh_; i < fresh_end; i++)
		pool_write_word(out, i);
}

IL_ENTRY int il_pool_save(const struct il_pool *pool, il_pool_write_fn writer, void *arg)
{
	const struct pool_state *state = pool_state_of(il_unconst_(pool));
	struct pool_output out = { .writer = writer, .arg = arg };

	if (!writer)
		return -EINVAL;
	/* During a destructor the slot's tag says retired, so its generation would be lost. */
	if (state->dying)
		return -EBUSY;

	const uint32_t chained = pool_count_chained(state);

	if (IL_CALLER_BUG_ON(chained == IL_NO_INDEX, "write to a removed object", pool))
		return -EINVAL;
	pool_checksum_init(&out.checksum);
	pool_save_header(&out, state, chained);
	pool_save_segments(&out, state);
	pool_save_objects(&out, state);
	pool_save_chain(&out, state);
	pool_write_checksum(&out);
	return out.err;
}
