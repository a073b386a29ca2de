/* SPDX-License-Identifier: MIT */
/*
 * A snapshot holds the unsaved chunks as they were at one moment, for a commit or a backup. It is
 * taken under world->lock, and written without that lock while regions go on. world->store_lock
 * must be held from il_snapshot_take() to il_snapshot_release().
 */
#ifndef IL_LIB_WORLD_SNAPSHOT_H_
#define IL_LIB_WORLD_SNAPSHOT_H_

#include "chunk.h"

struct il_snapshot_chunk {
	struct il_chunk *chunk;	  /* pinned */
	struct il_block **blocks; /* each with a reference */
	size_t count;
	size_t bytes;
	uint64_t mark; /* once written */
};

struct il_snapshot {
	struct il_arena arena;
	struct il_snapshot_chunk *chunks;
	size_t count;
	unsigned char *value; /* a buffer that can hold the largest chunk and its seal */
};

#define il_snapshot_for_each(held, snapshot)                      \
	for (struct il_snapshot_chunk *held = (snapshot)->chunks; \
	     held && held < (snapshot)->chunks + (snapshot)->count; held++)

/*
 * Holds the dirty chunks or, in a world without a store, all of them. Needs world->lock. Call
 * il_snapshot_release() even if this fails.
 */
int il_snapshot_take(struct il_world *world, struct il_snapshot *snapshot);

/* In a transaction on @store: writes or deletes each chunk, and sets its mark in @ledger. */
int il_snapshot_write(struct il_world *world, struct il_snapshot *snapshot,
		      struct il_world_store *store, struct il_ledger *ledger);

/* Drops the pins and the references, and frees the snapshot. Needs world->lock. */
void il_snapshot_release(struct il_world *world, struct il_snapshot *snapshot);

#endif
