// SPDX-License-Identifier: MIT
/*
 * Creating and destroying a pool, and the slow paths of add and remove. pool.h defines the terms.
 *
 * The free chain is only a cache of what the tags say. Whenever it is empty, il_pool_add_slow_()
 * links the vacant slots of one more segment into it. So after a clear, a shrink or a corrupted
 * link, it is enough to drop the chain.
 */
#include "pool.h"

#include "bug.h"

#define POOL_MAX_SIZE (IL_SIZE_MAX_ / 4)
#define POOL_NATURAL_ALIGN 16U
/* Huge objects get short segments rather than ones larger than this. */
#define POOL_SEGMENT_BYTES ((size_t)16 << 20)

static void pool_set_errno(int error)
{
#if IL_HOSTED
	errno = error;
#else
	(void)error;
#endif
}

static uint32_t pool_mix(uint32_t bits)
{
	bits = (bits ^ bits >> 16) * 0x85ebca6bU;
	bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
	return bits ^ bits >> 16;
}

/* Mixes in a counter, since a pool may be made at the address of a destroyed one. */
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

/* Picks from the lower half of the range, so that each slot can be reused at least 2^30 times. */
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
	/* ASan cannot track two slots separately if they share one IL_CHECKER_GRAIN. */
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

int il_pool_state_init(struct pool_state *state, size_t size, size_t align,
		       const struct il_pool_options *options, bool debug)
{
	static const struct il_pool_options defaults;

	if (!options)
		options = &defaults;
	if (!pool_arguments_valid(size, align, options))
		return -EINVAL;
	*state = (struct pool_state){ .options = *options, .debug = debug };
	if (!options->limit || options->limit > POOL_MAX_OBJECTS)
		state->options.limit = POOL_MAX_OBJECTS;
	state->watched = il_checker_watches_bytes();
	state->pool.plain_ = !debug && !state->watched && !options->dtor;
	state->pool.first_ = IL_NO_INDEX;
	pool_lay_out(state, size, align);
	il_pool_memory_init(state);
	return 0;
}

struct pool_state *il_pool_state_place(const struct pool_state *draft)
{
	struct pool_state *state = il_allocator_alloc(draft->options.allocator, sizeof(*state),
						      _Alignof(struct pool_state));

	if (!state)
		return NULL;
	*state = *draft;
	pool_mark(state, state, sizeof(*state), IL_MARK_WRITTEN);
	return state;
}

struct il_pool *il_pool_create_(size_t size, size_t align, const struct il_pool_options *options,
				bool debug)
{
	struct pool_state draft;
	const int err = il_pool_state_init(&draft, size, align, options, debug);
	struct pool_state *state = err ? NULL : il_pool_state_place(&draft);

	if (!state) {
		pool_set_errno(err ? -err : ENOMEM);
		return NULL;
	}
	state->first_generation = pool_first_generation(draft.options.seed ? draft.options.seed :
									     pool_new_seed(state));
	return &state->pool;
}

static void pool_drop_chain(struct pool_state *state)
{
	state->pool.first_ = IL_NO_INDEX;
	state->pool.fresh_ = 0;
	state->scan = 0;
}

static bool pool_poison_intact(const struct pool_state *state, const unsigned char *slot)
{
	for (size_t i = POOL_LINK_BYTES; i < state->pool.stride_; i++)
		if (slot[i] != IL_POOL_POISON)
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

	/* If all are vacant, chain only the first. il_pool_add() counts the rest off fresh_. */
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

	/* A vacant slot now exists. The scan wraps only if a stray write cut the chain short. */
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

static void pool_range_include(struct pool_range *range, uint32_t index)
{
	if (!range->end || index < range->first)
		range->first = index;
	if (index >= range->end)
		range->end = index + 1;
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
	if (state->dying)
		pool_range_include(&state->added, index);
	return index;
}

void il_pool_remove_slow_(struct il_pool *pool, uint32_t index)
{
	struct pool_state *state = pool_state_of(pool);
	void *slot = il_pool_slot_(pool, index);
	const uint32_t generation = *il_pool_tag_(pool, index);

	/* Retire the slot while the destructor runs, so that it cannot be found or reused. */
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

/* Removes every object in @range, and perhaps some near it. Destructors may add others. */
static void pool_remove_range(struct il_pool *pool, struct pool_range range)
{
	for (uint32_t word = range.first / 64; word <= (range.end - 1) / 64; word++)
		for (uint64_t ahead = pool->live_[word]; ahead; ahead &= ahead - 1)
			il_pool_remove_at(pool, word * 64 + (uint32_t)__builtin_ctzll(ahead));
}

void il_pool_clear(struct il_pool *pool)
{
	struct pool_state *state = pool_state_of(pool);

	/*
	 * Destructors may add objects at indices that a pass has left behind. state->added covers
	 * those, so the next pass need not search the whole pool.
	 */
	state->added.end = 0;
	while (pool->count_ > state->dying) {
		const struct pool_range all = { 0, pool->end_ };
		const struct pool_range range = state->added.end ? state->added : all;

		state->added.end = 0;
		pool_remove_range(pool, range);
	}
	pool_drop_chain(state);
}

size_t il_pool_shrink(struct il_pool *pool)
{
	struct pool_state *state = pool_state_of(pool);

	if (state->dying)
		return 0;
	pool_drop_chain(state);
	return il_pool_memory_shrink(state);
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
	il_pool_memory_destroy(state);
	il_allocator_free(state->options.allocator, state, sizeof(*state));
}
