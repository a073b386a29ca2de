/* SPDX-License-Identifier: MIT */
/*
 * How a world works.
 *
 * A chunk is a chain of blocks of packed records (format.h, block.c). A region notes how many
 * blocks it found in each chunk, and its end replaces just those. Records that arrive from another
 * region are appended, so the rest of the chain is the chunk's inbox, and is saved with it.
 *
 * An end changes all of its chunks in one hold of the lock, and a commit takes its snapshot in one.
 * So whenever the lock is free, and in every save, each record is in exactly one chunk.
 *
 * A chunk is in memory while it is pinned, dirty, or clean and not yet evicted (chunk.c). Without
 * a store nothing is dirty or evicted. An empty chunk vanishes as soon as it is none of these.
 *
 * Locks, in order:
 *
 *   store_lock  Each call on the store, and a whole commit.
 *   lock        The chunks, their chains, the leases and the ids. Never held across a store call.
 *
 * Stores, hooks and allocators run under them and may do I/O, so each lock disables cancellation.
 * It restores what it found, so the two must be released in the reverse order.
 */
#ifndef IL_LIB_WORLD_INTERNAL_H_
#define IL_LIB_WORLD_INTERNAL_H_

#include "../cancel.h"

#include <inlay/htable.h>
#include <inlay/list.h>
#include <inlay/slab.h>
#include <inlay/world.h>

#include <pthread.h>

/* Blocks are of 128 bytes, times a power of two, up to 64 KiB. */
#define IL_BLOCK_MIN 128U
#define IL_BLOCK_CLASSES 10U

/* The values are stored, as the first byte of a key. */
enum il_place_kind {
	IL_PLACE_CHUNK,
	IL_PLACE_UNPLACED,
	IL_PLACE_META,
	IL_PLACE_IDS,
};

/* What a key names. It has no padding, and @xyz is zero for all but a chunk. */
struct il_place {
	uint32_t kind;
	int32_t xyz[3];
};

/* A summary of which chunks a store has, by which a lost one is noticed. */
struct il_census {
	uint64_t chunks;
	uint64_t digest;
};

struct il_world {
	const struct il_world_type *types;
	size_t nr_types;
	struct il_world_options options;
	bool has_refs;
	struct il_cache *chunk_cache;
	struct il_cache *block_caches[IL_BLOCK_CLASSES];

	pthread_mutex_t store_lock;
	int store_cancel_state;
	struct il_census census;

	pthread_mutex_t lock;
	int cancel_state;
	struct il_htable chunks;
	struct il_list dirty;
	struct il_list evictable; /* least recently used first */
	size_t bytes;
	struct il_list regions;
	struct il_list spare_regions;
	uint64_t next_id;

	/* The store knows that ids below this may be in use. Written under both locks. */
	uint64_t id_ceiling;
};

static inline void il_world_lock(struct il_world *world)
{
	pthread_mutex_lock(&world->lock);
	world->cancel_state = il_cancel_disable();
}

static inline void il_world_unlock(struct il_world *world)
{
	il_cancel_restore(world->cancel_state);
	pthread_mutex_unlock(&world->lock);
}

static inline void il_world_lock_store(struct il_world *world)
{
	pthread_mutex_lock(&world->store_lock);
	world->store_cancel_state = il_cancel_disable();
}

static inline void il_world_unlock_store(struct il_world *world)
{
	il_cancel_restore(world->store_cancel_state);
	pthread_mutex_unlock(&world->store_lock);
}

static inline bool il_place_equal(const struct il_place *a, const struct il_place *b)
{
	return !__builtin_memcmp(a, b, sizeof(*a));
}

static inline struct il_world_chunk il_place_chunk(const struct il_place *place)
{
	return (struct il_world_chunk){ place->xyz[0], place->xyz[1], place->xyz[2] };
}

/* budget.c. Keeps to the budget, by a commit if need be. Takes the locks. */
int il_world_make_room(struct il_world *world);

/* error.c. Each that returns an int returns the error. */

#define IL_ERROR_BYTES 384

IL_COLD_ int il_world_no_memory(void);

/* Forgets the explanation. Call it before a store or a hook, so that silence can be told. */
void il_world_clear_error(void);

/* Puts words before the explanation of what a store or a hook returned, which may be any value. */
IL_COLD_ __attribute__((__format__(__printf__, 2, 3))) int il_world_blame(int err,
									  const char *format, ...);

/* For the calls that return a pointer. */
static inline void *il_world_null(int err)
{
	errno = -err;
	return NULL;
}

#endif
