// SPDX-License-Identifier: MIT
/*
 * A segment is two blocks, its slots and their tags, so that shrink can release one and keep the
 * other. A directory, the only thing that ever moves, leads to both and holds the bitmap.
 *
 * The free chain is only a cache of what the tags say. Whenever it is empty, add threads the vacant
 * slots of one more segment on to it. So clear, shrink and a spoiled link all just drop the chain.
 */
#include <inlay/pool.h>

#include "bug.h"
#include "checker.h"

#define POOL_WORDS (IL_POOL_SEGMENT_ / 64)
#define POOL_TAG_BYTES (IL_POOL_SEGMENT_ * sizeof(uint32_t))
#define POOL_LINK_BYTES sizeof(uint32_t)
#define POOL_RETIRED IL_POOL_DEAD_
#define POOL_MAX_SEGMENTS (IL_U32_MAX_ / IL_POOL_SEGMENT_)
#define POOL_MAX_OBJECTS ((size_t)POOL_MAX_SEGMENTS * IL_POOL_SEGMENT_)
#define POOL_MAX_SIZE (IL_SIZE_MAX_ / 4)
#define POOL_NATURAL_ALIGN 16U
/* Huge objects get short segments rather than ones larger than this. */
#define POOL_SEGMENT_BYTES ((size_t)16 << 20)

struct pool_segment {
	uint16_t length; /* slots in its block; the indices after them are born retired */
	uint16_t usable; /* those that are not retired */
	bool tentative;	 /* got its block during a growth that may yet fail */
};

#define POOL_DIRECTORY_ENTRY \
	(POOL_WORDS * sizeof(uint64_t) + 2 * sizeof(void *) + sizeof(struct pool_segment))

struct pool_state {
	struct il_pool pool;
	struct il_pool_options options;
	struct pool_segment *segments;
	size_t size;
	size_t align;
	uint32_t room;	 /* segments that the directory can hold */
	uint32_t length; /* of a full segment */
	uint32_t scan;	 /* the next segment to thread */
	uint32_t hole;	 /* no segment before this one is released and still usable */
	uint32_t first_generation;
	uint32_t dying; /* destructors now running */
	bool debug;
	bool watched;
};

static struct pool_state *pool_state_of(struct il_pool *pool)
{
	return il_container_of(pool, struct pool_state, pool);
}

static uint32_t pool_segments(const struct pool_state *state)
{
	return state->pool.end_ / IL_POOL_SEGMENT_;
}

static void pool_set_errno(int error)
{
#if IL_HOSTED
	errno = error;
#else
	(void)error;
#endif
}

static void pool_mark(const struct pool_state *state, void *start, size_t bytes, enum il_mark mark)
{
	if (state->watched)
		il_checker_mark(start, bytes, mark);
}

static uint32_t pool_mix(uint32_t bits)
{
	bits = (bits ^ bits >> 16) * 0x85ebca6bU;
	bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
	return bits ^ bits >> 16;
}

/* The address alone would repeat when a pool is made in the memory of a destroyed one. */
static uint64_t pool_new_seed(const struct pool_state *state)
{
#if IL_HOSTED
	static uint32_t made;
	const uint32_t serial = __atomic_fetch_add(&made, 1, __ATOMIC_RELAXED);
#else
	/* Some targets have no atomic add. Pools that race here differ in their addresses. */
	static volatile uint32_t made;
	const uint32_t serial = made++;
#endif
	return (uintptr_t)state ^ (uint64_t)pool_mix(serial) << 32;
}

/* From the lower half of the range, which leaves each slot at least 2^30 lives. */
static uint32_t pool_first_generation(uint64_t seed)
{
	return 1 + (pool_mix((uint32_t)seed ^ pool_mix((uint32_t)(seed >> 32))) >> 2);
}

static bool pool_arguments_valid(size_t size, size_t align, const struct il_pool_options *options)
{
	for (size_t i = 0; i < sizeof(options->reserved_) / sizeof(options->reserved_[0]); i++)
		if (options->reserved_[i])
			return false;
	return size && size <= POOL_MAX_SIZE && align <= POOL_MAX_SIZE && !(align & (align - 1)) &&
	       (!options->allocator || options->allocator->alloc);
}

static void pool_lay_out(struct pool_state *state, size_t size, size_t align)
{
	if (!align)
		align = il_size_min_(size & -size, POOL_NATURAL_ALIGN);
	/* ASan cannot tell apart two slots that share a grain. */
	if (il_checker() == IL_CHECKER_ASAN && align < IL_CHECKER_GRAIN)
		align = IL_CHECKER_GRAIN;
	state->size = size;
	state->align = align;
	state->pool.stride_ =
		((size < POOL_LINK_BYTES ? POOL_LINK_BYTES : size) + align - 1) & -align;
	state->length = IL_POOL_SEGMENT_;
	for (size_t most = POOL_SEGMENT_BYTES / IL_POOL_SEGMENT_;
	     state->length > 1 && state->pool.stride_ > most; most *= 2)
		state->length /= 2;
}

struct il_pool *il_pool_create_(size_t size, size_t align, const struct il_pool_options *options,
				bool debug)
{
	static const struct il_pool_options defaults;
	struct pool_state *state;

	if (!options)
		options = &defaults;
	if (!pool_arguments_valid(size, align, options)) {
		pool_set_errno(EINVAL);
		return NULL;
	}
	state = il_allocator_alloc(options->allocator, sizeof(*state), _Alignof(struct pool_state));
	if (!state) {
		pool_set_errno(ENOMEM);
		return NULL;
	}
	*state = (struct pool_state){ .options = *options, .debug = debug };
	if (!options->limit || options->limit > POOL_MAX_OBJECTS)
		state->options.limit = POOL_MAX_OBJECTS;
	state->first_generation =
		pool_first_generation(options->seed ? options->seed : pool_new_seed(state));
	state->watched = il_checker_watches_bytes();
	pool_mark(state, state, sizeof(*state), IL_MARK_WRITTEN);
	state->pool.plain_ = !debug && !state->watched && !options->dtor;
	state->pool.first_ = IL_NO_INDEX;
	pool_lay_out(state, size, align);
	return &state->pool;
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

/* Appends a segment as shrink would have left it: with tags and no slots. */
static int pool_append_segment(struct pool_state *state)
{
	struct il_pool *pool = &state->pool;
	const size_t n = pool_segments(state);
	const uint16_t length =
		(uint16_t)il_size_min_(state->length, state->options.limit - pool->capacity_);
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

static int pool_get_slots(struct pool_state *state, uint32_t n)
{
	const size_t bytes = state->segments[n].length * state->pool.stride_;
	char *slots = il_allocator_alloc(state->options.allocator, bytes, state->align);

	if (!slots)
		return -ENOMEM;
	pool_mark(state, slots, bytes, IL_MARK_NO_ACCESS);
	state->pool.slots_[n] = slots;
	state->pool.capacity_ += state->segments[n].usable;
	state->segments[n].tentative = true;
	return 0;
}

static size_t pool_put_slots(struct pool_state *state, uint32_t n)
{
	const size_t bytes = state->segments[n].length * state->pool.stride_;
	char *slots = state->pool.slots_[n];

	if (!slots)
		return 0;
	pool_mark(state, slots, bytes, IL_MARK_UNDEFINED);
	il_allocator_free(state->options.allocator, slots, bytes);
	state->pool.slots_[n] = NULL;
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

/* Holes come first, which is what keeps the capacity within the limit. */
static int pool_fill(struct pool_state *state, size_t count)
{
	int err = 0;

	for (; !err && state->pool.capacity_ < count; state->hole++) {
		if (state->hole == pool_segments(state) && pool_append_segment(state))
			return -ENOMEM;
		if (pool_is_hole(state, state->hole))
			err = pool_get_slots(state, state->hole);
	}
	return err;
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

	if (needed > POOL_MAX_SEGMENTS)
		return -ENOSPC;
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
		*state = before;
		return err;
	}
	if (moved)
		pool_free_directory(&before);
	if (state->scan > before.hole)
		state->scan = before.hole;
	return 0;
}

static void pool_drop_chain(struct pool_state *state)
{
	state->pool.first_ = IL_NO_INDEX;
	state->pool.fresh_ = 0;
	state->scan = 0;
}

/* Opens a dead slot for writing its link. The caller closes it again. */
static void pool_poison(const struct pool_state *state, void *slot)
{
	pool_mark(state, slot, state->pool.stride_, IL_MARK_UNDEFINED);
	if (state->debug)
		__builtin_memset(slot, IL_POOL_POISON, state->pool.stride_);
}

static bool pool_poison_intact(const struct pool_state *state, const unsigned char *slot)
{
	for (size_t i = POOL_LINK_BYTES; i < state->pool.stride_; i++)
		if (slot[i] != IL_POOL_POISON)
			return false;
	return true;
}

static bool pool_segment_empty(const struct il_pool *pool, size_t n)
{
	for (size_t i = 0; i < POOL_WORDS; i++)
		if (pool->live_[n * POOL_WORDS + i])
			return false;
	return true;
}

/* Makes the free chain out of one segment's vacant slots, lowest first. */
static void pool_thread_segment(struct pool_state *state, uint32_t n)
{
	const uint32_t *tags = state->pool.tags_[n];
	char *slots = state->pool.slots_[n];
	const size_t stride = state->pool.stride_;
	const bool plain = state->pool.plain_;
	uint32_t length = slots ? state->segments[n].length : 0;
	uint32_t first = IL_NO_INDEX;

	/* If all are vacant, add can count its way through those after the first. */
	state->pool.fresh_ = 0;
	if (plain && slots && length == state->segments[n].usable &&
	    pool_segment_empty(&state->pool, n)) {
		state->pool.fresh_ = n * IL_POOL_SEGMENT_ + 1;
		length = 1;
	}
	for (uint32_t i = length; i--;) {
		char *slot = slots + i * stride;

		if (tags[i] <= POOL_RETIRED)
			continue;
		if (!plain)
			pool_poison(state, slot);
		__builtin_memcpy(slot, &first, sizeof(first));
		if (!plain)
			pool_mark(state, slot, stride, IL_MARK_NO_ACCESS);
		first = n * IL_POOL_SEGMENT_ + i;
	}
	state->pool.first_ = first;
}

static int pool_refill_chain(struct pool_state *state)
{
	struct il_pool *pool = &state->pool;
	const int err = il_pool_reserve(pool, (size_t)pool->count_ + 1);

	/* There is now a vacant slot. It lies behind the scan only if a stray write cut the chain. */
	while (!err && pool->first_ == IL_NO_INDEX) {
		if (state->scan == pool_segments(state))
			state->scan = 0;
		pool_thread_segment(state, state->scan++);
	}
	return err;
}

static uint32_t pool_report_stray_write(struct pool_state *state, const void *object,
					const void *caller)
{
	pool_drop_chain(state);
	il_bug_report_from(caller, "write to a removed object", "il_pool_add", object, "");
	pool_set_errno(EINVAL);
	return IL_NO_INDEX;
}

IL_ENTRY uint32_t il_pool_add_slow_(struct il_pool *pool)
{
	struct pool_state *state = pool_state_of(pool);
	const int err = pool->first_ == IL_NO_INDEX ? pool_refill_chain(state) : 0;
	const uint32_t index = pool->first_;

	if (err) {
		pool_set_errno(-err);
		return IL_NO_INDEX;
	}
	if (!il_pool_vacant_(pool, index))
		return pool_report_stray_write(state, pool, IL_CALLER);

	void *slot = il_pool_slot_(pool, index);

	pool_mark(state, slot, pool->stride_, IL_MARK_DEFINED);

	const bool spoiled = state->debug && !pool_poison_intact(state, slot);

	if (!spoiled)
		il_pool_pop_(pool, index, NULL);
	pool_mark(state, slot, pool->stride_, IL_MARK_NO_ACCESS);
	if (spoiled)
		return pool_report_stray_write(state, slot, IL_CALLER);
	pool_mark(state, slot, state->size, IL_MARK_UNDEFINED);
	return index;
}

void il_pool_remove_slow_(struct il_pool *pool, uint32_t index)
{
	struct pool_state *state = pool_state_of(pool);
	void *slot = il_pool_slot_(pool, index);
	const uint32_t generation = *il_pool_tag_(pool, index);

	/* Retired for now, so that the destructor can neither find the slot nor be handed it. */
	*il_pool_tag_(pool, index) = POOL_RETIRED;
	pool->live_[index / 64] &= ~il_pool_bit_(index);
	if (state->options.dtor) {
		state->dying++;
		il_checker_before_callback();
		state->options.dtor(slot, state->options.arg);
		state->dying--;
	}
	pool_poison(state, slot);
	if (generation == IL_POOL_LAST_GENERATION_) {
		state->segments[index / IL_POOL_SEGMENT_].usable--;
		pool->capacity_--;
		pool->count_--;
	} else {
		il_pool_push_(pool, index, generation);
	}
	pool_mark(state, slot, pool->stride_, IL_MARK_NO_ACCESS);
}

void il_pool_clear(struct il_pool *pool)
{
	struct pool_state *state = pool_state_of(pool);
	uint32_t index;

	/* A destructor may add an object behind the walk. */
	while (pool->count_ > state->dying)
		il_pool_for_each(index, pool)
			il_pool_remove(pool, il_pool_handle_(pool, index));
	pool_drop_chain(state);
}

size_t il_pool_shrink(struct il_pool *pool)
{
	struct pool_state *state = pool_state_of(pool);
	size_t bytes = 0;

	if (state->dying)
		return 0;
	for (uint32_t n = 0; n < pool_segments(state); n++)
		if (pool_segment_empty(pool, n))
			bytes += pool_put_slots(state, n);
	state->hole = 0;
	pool_drop_chain(state);
	return bytes;
}

IL_ENTRY void il_pool_destroy(struct il_pool *pool)
{
	if (!pool)
		return;

	struct pool_state *state = pool_state_of(pool);

	if (IL_CALLER_BUG_ON(state->dying, "pool destroyed by its own destructor", pool))
		return;
	if (state->options.dtor)
		il_pool_clear(pool);
	if (IL_CALLER_BUG_ON(state->debug && pool->count_, "pool destroyed with live objects",
			     pool))
		return;
	pool_truncate(state, 0);
	pool_free_directory(state);
	il_allocator_free(state->options.allocator, state, sizeof(*state));
}
