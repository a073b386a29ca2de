// SPDX-License-Identifier: MIT
/*
 * Allocating and releasing a pool's segments. pool.h defines the terms.
 *
 * A segment is two blocks, its slots and their tags, so that il_pool_shrink() can release the slots
 * and keep the tags. The directory points to both and holds the live_ bitmap. It is the only block
 * that ever moves.
 *
 * malloc() would place slots and tags alternately, and the tags that stay would then keep the pages
 * of released slots resident. So in a large pool on malloc(), neighbouring segments share one block
 * of slots. A shrink gives their pages to the system itself, and the last segment to be released
 * frees the block.
 */
#include "allocator.h"
#include "pool.h"
#include "reservation.h"

#define POOL_SHARED_BYTES ((size_t)256 << 10)
/*
 * The first segments, enough to fill this many shared blocks, each get a block of their own. So a
 * small pool holds no memory that it does not use.
 */
#define POOL_UNSHARED_BLOCKS 4U
#define POOL_TAG_BYTES (IL_POOL_SEGMENT_ * sizeof(uint32_t))
#define POOL_DIRECTORY_ENTRY \
	(POOL_WORDS * sizeof(uint64_t) + 2 * sizeof(void *) + sizeof(struct pool_segment))

void il_pool_memory_init(struct pool_state *state)
{
	const size_t bytes = state->length * state->pool.stride_;

	state->sharers = 1;
	/*
	 * Share only on malloc(), and not under a checker: Memcheck reports a block as possibly
	 * lost once its first segment is released and nothing points to its start.
	 */
	if (state->options.allocator || state->watched)
		return;
	for (size_t most = POOL_SHARED_BYTES / 2; bytes <= most; most /= 2)
		state->sharers *= 2;
}

/* How many segments share the block of segment @n. No block reaches past the pool's limit. */
static uint32_t pool_sharers(const struct pool_state *state, uint32_t n)
{
	const uint32_t last = n | (state->sharers - 1);

	if (n < POOL_UNSHARED_BLOCKS * state->sharers ||
	    last >= state->options.limit >> __builtin_ctz(state->length))
		return 1;
	return state->sharers;
}

/*
 * The bytes for the slots of segment @n. A load with a higher limit than the saved pool's can put a
 * short segment in a shared block, where it takes as much room as a full one.
 */
static size_t pool_slot_bytes(const struct pool_state *state, uint32_t n)
{
	const size_t slots = pool_sharers(state, n) > 1 ? state->length : state->segments[n].length;

	return slots * state->pool.stride_;
}

/*
 * The address for the slots of segment @first, worked out from any of the @count segments from
 * @first on that has slots. NULL if none has. They must all belong to one shared block.
 */
static char *pool_find_slots(const struct pool_state *state, uint32_t first, uint32_t count)
{
	for (uint32_t n = first; n < first + count && n < pool_segments(state); n++)
		if (state->pool.slots_[n])
			return state->pool.slots_[n] - (n - first) * pool_slot_bytes(state, n);
	return NULL;
}

/* Moves to a directory of at least @needed segments. The caller frees the old one. */
static int pool_move_directory(struct pool_state *state, size_t needed)
{
	struct il_pool *pool = &state->pool;
	const size_t used = pool_segments(state);
	const size_t ahead =
		used ? il_size_min_((used + used / 8 + 8) / 8 * 8, POOL_MAX_SEGMENTS) : 0;
	const size_t room = needed > ahead ? needed : ahead;
	uint64_t *live = il_allocator_alloc(state->options.allocator, room * POOL_DIRECTORY_ENTRY,
					    _Alignof(uint64_t));

	if (!live)
		return -ENOMEM;
	pool_mark(state, live, room * POOL_DIRECTORY_ENTRY, IL_MARK_WRITTEN);

	uint32_t **tags = (void *)(live + room * POOL_WORDS);
	char **slots = (void *)(tags + room);
	struct pool_segment *segments = (void *)(slots + room);

	if (used) {
		__builtin_memcpy(live, pool->live_, used * POOL_WORDS * sizeof(*live));
		__builtin_memcpy(tags, pool->tags_, used * sizeof(*tags));
		__builtin_memcpy(slots, pool->slots_, used * sizeof(*slots));
		__builtin_memcpy(segments, state->segments, used * sizeof(*segments));
	}
	pool->live_ = live;
	pool->tags_ = tags;
	pool->slots_ = slots;
	state->segments = segments;
	state->room = (uint32_t)room;
	return 0;
}

static void pool_free_directory(const struct pool_state *state)
{
	il_allocator_free(state->options.allocator, state->pool.live_,
			  state->room * POOL_DIRECTORY_ENTRY);
}

/* Appends a hole: a segment with tags and no slots. The directory must have room for it. */
static int pool_append_segment(struct pool_state *state, uint16_t length)
{
	struct il_pool *pool = &state->pool;
	const size_t n = pool_segments(state);
	const uint32_t vacant = IL_POOL_DEAD_ + state->first_generation;
	uint32_t *tags =
		il_allocator_alloc(state->options.allocator, POOL_TAG_BYTES, _Alignof(uint32_t));

	if (!tags)
		return -ENOMEM;
	pool_mark(state, tags, POOL_TAG_BYTES, IL_MARK_WRITTEN);
	for (uint32_t i = 0; i < IL_POOL_SEGMENT_; i++)
		tags[i] = vacant;
	for (uint32_t i = length; i < IL_POOL_SEGMENT_; i++)
		tags[i] = POOL_RETIRED;
	for (size_t i = 0; i < POOL_WORDS; i++)
		pool->live_[n * POOL_WORDS + i] = 0;
	pool->tags_[n] = tags;
	pool->slots_[n] = NULL;
	state->segments[n] = (struct pool_segment){ .length = length, .usable = length };
	pool->end_ += IL_POOL_SEGMENT_;
	return 0;
}

int il_pool_memory_append(struct pool_state *state, uint16_t length)
{
	uint64_t *const directory = state->pool.live_;
	const size_t room = state->room;

	if (pool_segments(state) == room) {
		if (pool_move_directory(state, room + 1))
			return -ENOMEM;
		il_allocator_free(state->options.allocator, directory, room * POOL_DIRECTORY_ENTRY);
	}
	return pool_append_segment(state, length);
}

int il_pool_memory_get_slots(struct pool_state *state, uint32_t n)
{
	const size_t bytes = pool_slot_bytes(state, n);
	const uint32_t sharers = pool_sharers(state, n), before = n & (sharers - 1);
	char *block = pool_find_slots(state, n - before, sharers);

	if (!block)
		block = il_allocator_alloc(state->options.allocator, sharers * bytes, state->align);
	if (!block)
		return -ENOMEM;
	state->pool.slots_[n] = block + before * bytes;
	pool_mark(state, state->pool.slots_[n], bytes, IL_MARK_NO_ACCESS);
	state->pool.capacity_ += state->segments[n].usable;
	state->segments[n].tentative = true;
	return 0;
}

static size_t pool_put_slots(struct pool_state *state, uint32_t n)
{
	const size_t bytes = pool_slot_bytes(state, n);
	const uint32_t sharers = pool_sharers(state, n), before = n & (sharers - 1);
	char *slots = state->pool.slots_[n];

	if (!slots)
		return 0;
	pool_mark(state, slots, bytes, IL_MARK_UNDEFINED);
	state->pool.slots_[n] = NULL;
	if (!pool_find_slots(state, n - before, sharers))
		il_allocator_free(state->options.allocator, slots - before * bytes,
				  sharers * bytes);
	state->pool.capacity_ -= state->segments[n].usable;
	return bytes;
}

/* Frees the segments from @keep on, whole. */
static void pool_truncate(struct pool_state *state, uint32_t keep)
{
	while (pool_segments(state) > keep) {
		const uint32_t n = pool_segments(state) - 1;

		pool_put_slots(state, n);
		il_allocator_free(state->options.allocator, state->pool.tags_[n], POOL_TAG_BYTES);
		state->pool.end_ -= IL_POOL_SEGMENT_;
	}
}

static bool pool_is_hole(const struct pool_state *state, uint32_t n)
{
	return !state->pool.slots_[n] && state->segments[n].usable;
}

/* The number of segments that it takes to hold @count, once the holes are filled. */
static size_t pool_segments_for(const struct pool_state *state, size_t count)
{
	size_t capacity = state->pool.capacity_;

	for (uint32_t n = state->hole; n < pool_segments(state) && capacity < count; n++)
		if (pool_is_hole(state, n))
			capacity += state->segments[n].usable;
	if (capacity >= count)
		return pool_segments(state);

	const size_t more = ((count - capacity - 1) >> __builtin_ctz(state->length)) + 1;

	return pool_segments(state) + il_size_min_(more, POOL_MAX_SEGMENTS + 1);
}

/* Raises the capacity to @count. Filling holes before appending keeps it within the limit. */
static int pool_fill(struct pool_state *state, size_t count)
{
	int err = 0;

	for (; !err && state->pool.capacity_ < count; state->hole++) {
		const size_t spare = state->options.limit - state->pool.capacity_;

		if (state->hole == pool_segments(state) &&
		    pool_append_segment(state, (uint16_t)il_size_min_(state->length, spare)))
			return -ENOMEM;
		if (pool_is_hole(state, state->hole))
			err = il_pool_memory_get_slots(state, state->hole);
	}
	return err;
}

/* A lower bound on the further bytes for @count objects in @needed segments. It saturates. */
static uint64_t pool_bytes_for(const struct pool_state *state, size_t count, size_t needed)
{
	const uint64_t tags = (uint64_t)(needed - pool_segments(state)) * POOL_TAG_BYTES;
	size_t slots;

	if (__builtin_mul_overflow(count - state->pool.capacity_, state->pool.stride_, &slots) ||
	    tags + slots < tags)
		return ~(uint64_t)0;
	return tags + slots;
}

int il_pool_reserve(struct il_pool *pool, size_t count)
{
	struct pool_state *state = pool_state_of(pool);

	if (count <= pool->capacity_)
		return 0;
	if (count > state->options.limit)
		return -ENOSPC;

	const struct pool_state before = *state;
	const size_t needed = pool_segments_for(state, count);
	struct il_reservation reservation;

	if (needed > POOL_MAX_SEGMENTS)
		return -ENOSPC;
	if (il_reservation_begin(&reservation, state->options.allocator,
				 pool_bytes_for(state, count, needed)))
		return -ENOMEM;
	if (needed > state->room && pool_move_directory(state, needed))
		return -ENOMEM;

	const int err = pool_fill(state, count);
	const bool moved = state->room != before.room;

	for (uint32_t n = before.hole; n < state->hole; n++) {
		if (err && state->segments[n].tentative)
			pool_put_slots(state, n);
		state->segments[n].tentative = false;
	}
	if (err) {
		pool_truncate(state, pool_segments(&before));
		if (moved)
			pool_free_directory(state);
		il_reservation_cancel(&reservation);
		*state = before;
		return err;
	}
	if (moved)
		pool_free_directory(&before);
	if (state->scan > before.hole)
		state->scan = before.hole;
	return 0;
}

/* The end of the run of empty segments that begins at @n and stays in its block. */
static uint32_t pool_empty_until(const struct pool_state *state, uint32_t n)
{
	const uint32_t last = n | (pool_sharers(state, n) - 1);

	while (n <= last && n < pool_segments(state) && pool_segment_empty(&state->pool, n))
		n++;
	return n;
}

size_t il_pool_memory_shrink(struct pool_state *state)
{
	size_t bytes = 0;

	if (!il_allocator_reuses(state->options.allocator))
		return 0;
	for (uint32_t n = 0; n < pool_segments(state);) {
		const uint32_t end = pool_empty_until(state, n);
		char *const slots = pool_find_slots(state, n, end - n);

		if (slots)
			il_allocator_purge(state->options.allocator, slots,
					   (end - n) * pool_slot_bytes(state, n));
		if (n == end)
			n++;
		while (n < end)
			bytes += pool_put_slots(state, n++);
	}
	state->hole = 0;
	return bytes;
}

void il_pool_memory_destroy(struct pool_state *state)
{
	pool_truncate(state, 0);
	pool_free_directory(state);
}
