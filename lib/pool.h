/* SPDX-License-Identifier: MIT */
/*
 * The private state of a pool, shared by pool.c, pool_memory.c, pool_save.c and pool_load.c.
 *
 * A slot holds one object, and its tag holds its generation, as <inlay/pool.h> describes. A slot is
 * live, vacant (free for reuse) or retired (never to be used again). A segment is IL_POOL_SEGMENT_
 * consecutive indices. A hole is a segment whose slots il_pool_shrink() has released, and which
 * still has indices that are not retired.
 */
#ifndef IL_LIB_POOL_H_
#define IL_LIB_POOL_H_

#include <inlay/pool.h>

#include "checker.h"

#define POOL_WORDS (IL_POOL_SEGMENT_ / 64)
#define POOL_RETIRED IL_POOL_DEAD_
#define POOL_MAX_SEGMENTS (IL_U32_MAX_ / IL_POOL_SEGMENT_)
#define POOL_MAX_OBJECTS ((size_t)POOL_MAX_SEGMENTS * IL_POOL_SEGMENT_)
#define POOL_LINK_BYTES sizeof(uint32_t)

struct pool_segment {
	uint16_t length; /* its number of slots; any further indices start out retired */
	uint16_t usable; /* those that are not retired */
	bool tentative;	 /* is given slots by a reserve or a load that may yet fail */
};

/* The indices from @first up to, but not including, @end. It is empty while @end is 0. */
struct pool_range {
	uint32_t first;
	uint32_t end;
};

struct pool_state {
	struct il_pool pool;
	struct il_pool_options options;
	struct pool_segment *segments;
	size_t size;
	size_t align;
	uint32_t room;	  /* segments that the directory can hold */
	uint32_t length;  /* slots in a full segment */
	uint32_t sharers; /* segments in a shared block: a power of two */
	uint32_t scan;	  /* the next segment for pool_thread_segment() */
	uint32_t hole;	  /* no segment before this one is a hole */
	uint32_t first_generation;
	uint32_t dying;		 /* destructors now running */
	struct pool_range added; /* indices added by destructors in il_pool_clear() */
	bool debug;
	bool watched;
};

static inline struct pool_state *pool_state_of(struct il_pool *pool)
{
	return il_container_of(pool, struct pool_state, pool);
}

static inline uint32_t pool_segments(const struct pool_state *state)
{
	return state->pool.end_ / IL_POOL_SEGMENT_;
}

static inline void pool_mark(const struct pool_state *state, void *start, size_t bytes,
			     enum il_mark mark)
{
	if (state->watched)
		il_checker_mark(start, bytes, mark);
}

static inline bool pool_segment_empty(const struct il_pool *pool, size_t n)
{
	for (size_t i = 0; i < POOL_WORDS; i++)
		if (pool->live_[n * POOL_WORDS + i])
			return false;
	return true;
}

/*
 * Makes a dead slot writable under a memory checker, and poisons it in a debug pool. The caller
 * writes the link, and then marks the slot IL_MARK_NO_ACCESS.
 */
static inline void pool_poison(const struct pool_state *state, void *slot)
{
	pool_mark(state, slot, state->pool.stride_, IL_MARK_UNDEFINED);
	if (state->debug)
		__builtin_memset(slot, IL_POOL_POISON, state->pool.stride_);
}

/* Sets up an empty pool, all but its first generation. Takes no memory. Returns 0 or -EINVAL. */
int il_pool_state_init(struct pool_state *state, size_t size, size_t align,
		       const struct il_pool_options *options, bool debug);

/* Copies @draft to a block from its allocator. Returns the copy or NULL. */
struct pool_state *il_pool_state_place(const struct pool_state *draft);

/* Decides how many segments share a block, once the layout of a slot is known. */
void il_pool_memory_init(struct pool_state *state);

/* Appends a hole with tags for @length vacant slots. Returns 0 or -ENOMEM. */
int il_pool_memory_append(struct pool_state *state, uint16_t length);

/* Gives segment @n, which has none, the memory for its slots. Returns 0 or -ENOMEM. */
int il_pool_memory_get_slots(struct pool_state *state, uint32_t n);

/* Releases the slots of each empty segment, and returns their bytes. */
size_t il_pool_memory_shrink(struct pool_state *state);

/* Frees the segments and the directory. */
void il_pool_memory_destroy(struct pool_state *state);

#endif
