/* SPDX-License-Identifier: MIT */
/*
 * The private state of a world, and how its parts fit together.
 *
 * A "place" is anything that has a key in the store: a chunk, the unplaced records, the header, the
 * id ceiling, or a page of the index or of the ledger. An "entry" is one packed record.
 *
 * A chunk is a chain of blocks of entries (format.h, block.h). A region notes how many blocks it
 * found in each chunk, and il_region_end() replaces just those. Records that arrive from another
 * region meanwhile are appended. That rest of the chain is the chunk's "inbox", and is saved with
 * it.
 *
 * il_region_end() changes all of its chunks in one hold of world->lock, and il_world_commit() takes
 * its snapshot in one. So whenever that lock is free, and in every save, each record is in exactly
 * one chunk.
 *
 * A chunk is in memory while it is pinned, dirty, or clean and not yet evicted (chunk.c). Without a
 * store nothing is dirty or evicted. An empty chunk is freed once it is neither pinned nor dirty.
 *
 * A page of the index from ids to chunks is a chunk too, of another kind (index.h). So it is
 * loaded, evicted and saved by the same code, and in the same transaction as the move that it
 * records.
 *
 * Every stored value ends in a checksum, its "seal". The seal of a chunk also serves as its "mark",
 * which tells the chunk of the last save from that of any other. The "ledger" stores the mark of
 * every chunk (ledger.h), and the header stores their "census": their number and their XOR. audit.c
 * checks the three against each other.
 *
 * Locks, in the order in which they are taken:
 *
 *   store_lock  Each call on the store, a whole commit or backup, the ledger and the header.
 *   lock        The chunks, their chains, the leases and the ids. Never held across a store call.
 *
 * Stores, hooks and allocators run under these locks and may do I/O, so taking either disables
 * thread cancellation. Unlocking restores the state that locking found, so the two must be released
 * in the reverse order.
 */
#ifndef IL_LIB_WORLD_INTERNAL_H_
#define IL_LIB_WORLD_INTERNAL_H_

#include "../cancel.h"

#include <inlay/arena.h>
#include <inlay/hash.h>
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
	IL_PLACE_INDEX,
	IL_PLACE_LEDGER = 0x80, /* added to the kind whose marks the page holds */
};

/* A key of the store, decoded. It has no padding, so memcmp() can compare two. */
struct il_place {
	uint32_t kind;
	int32_t xyz[3];
};

/* A summary of a set of chunks: how many there are, and the XOR of one word for each. */
struct il_census {
	uint64_t chunks;
	uint64_t digest;
};

/* Pages of the ledger in memory. */
struct il_ledger {
	struct il_arena arena;
	struct il_htable by_place;
	struct il_list pages;
	const struct il_allocator *allocator;

	/*
	 * If true, every page is here, and the store's pages are missing or out of date. If false,
	 * these pages are only a cache of the store's.
	 */
	bool whole;
};

/* What the store's header says of one of the program's types. */
struct il_type_state {
	bool indexed; /* its records are in the index */
	bool changed; /* its declaration changed without a new version */
	bool noted;   /* the header has a row for its version; under the store's lock */
};

struct il_world {
	const struct il_world_type *types;
	size_t nr_types;
	struct il_world_options options;
	struct il_type_state *type_states;
	bool has_refs;
	bool has_index;
	struct il_cache *chunk_cache;
	struct il_cache *block_caches[IL_BLOCK_CLASSES];

	/* Guards the fields from here to header_room. */
	pthread_mutex_t store_lock;
	int store_cancel_state;
	struct il_census census; /* of the marks of the last save */
	struct il_ledger ledger;
	bool repaired;	       /* the next commit must save the ledger, even if no chunk is dirty */
	unsigned char *header; /* in stored form, with room to add two rows for each type */
	size_t header_bytes;   /* in use, not counting the seal */
	size_t header_room;

	/* Guards the fields from here on. */
	pthread_mutex_t lock;
	int cancel_state;
	struct il_htable chunks;
	struct il_list dirty;
	struct il_list evictable; /* least recently used first */
	size_t bytes;
	bool read_only; /* the last commit for the budget failed with -EROFS */
	struct il_list regions;
	struct il_list spare_regions;
	struct il_list waiters; /* the calls of il_region_begin() that wait, oldest first */
	pthread_cond_t leases_changed;
	uint64_t next_id;

	/* Every id given out is below this, as the store records. Written under both locks. */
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

/* The place of a chunk, or of the unplaced records if @chunk is NULL. */
static inline struct il_place il_place_at(const struct il_world_chunk *chunk)
{
	if (!chunk)
		return (struct il_place){ .kind = IL_PLACE_UNPLACED };
	return (struct il_place){ IL_PLACE_CHUNK, { chunk->x, chunk->y, chunk->z } };
}

static inline bool il_place_has_records(const struct il_place *place)
{
	return place->kind == IL_PLACE_CHUNK || place->kind == IL_PLACE_UNPLACED;
}

static inline uint64_t il_place_hash(const struct il_place *place)
{
	const uint64_t xy = (uint64_t)(uint32_t)place->xyz[0] << 32 | (uint32_t)place->xyz[1];
	const uint64_t rest = (uint64_t)place->kind << 32 | (uint32_t)place->xyz[2];

	return il_hash_u64(xy, il_hash_u64(rest, 0));
}

static inline void il_world_init_arena(const struct il_world *world, struct il_arena *arena)
{
	il_arena_init(arena, &(struct il_arena_options){ .allocator = world->options.allocator });
}

/* attach.c. Checks the store and takes up the world in it, or starts one in an empty store. */
int il_world_attach(struct il_world *world);

/*
 * budget.c. Evicts chunks until the world is within its budget, and commits if that is not enough.
 * With @to_read, a read-only store is no error. Call it with neither lock held.
 */
int il_world_make_room(struct il_world *world, bool to_read);

/* ids.c. Sets @id to an id that has never been used. Call it with neither lock held. */
int il_world_new_id(struct il_world *world, uint64_t *id);

/* error.c. Those that return an int set the text of il_world_error(), and return the error. */

#define IL_ERROR_BYTES 384

IL_COLD_ int il_world_no_memory(void);

/*
 * Empties the text. Call it before a store or a hook, so that il_world_blame() can tell whether
 * that gave a text of its own.
 */
void il_world_clear_error(void);

/*
 * Puts context before the text that a store or a hook gave for @err, or else before strerror()'s.
 * Returns @err, or -EIO if @err is not a negative errno.
 */
IL_COLD_ __attribute__((__format__(__printf__, 2, 3))) int il_world_blame(int err,
									  const char *format, ...);

/* Gives the program a record's position, or -ENODATA if it has none. */
static inline int il_position_report(il_world_id id, const struct il_place *place,
				     const float offset[3], struct il_world_position *position)
{
	if (place->kind != IL_PLACE_CHUNK)
		return il_world_fail(-ENODATA, "record %llu has no position",
				     (unsigned long long)id.value);
	*position = (struct il_world_position){ il_place_chunk(place),
						{ offset[0], offset[1], offset[2] } };
	return 0;
}

/* Sets errno from the negative @err and returns NULL, for the calls that return a pointer. */
static inline void *il_world_null(int err)
{
	errno = -err;
	return NULL;
}

#endif
