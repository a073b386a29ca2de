/* SPDX-License-Identifier: MIT */
/*
 * What the store lacks, as of one moment: taken under the world's lock, and written outside it
 * while regions go on. The store's lock is held from the taking to the release.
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
	unsigned char *value; /* room for the largest */
};

#define il_snapshot_for_each(held, snapshot)                      \
	for (struct il_snapshot_chunk *held = (snapshot)->chunks; \
	     held && held < (snapshot)->chunks + (snapshot)->count; held++)

/* Holds the dirty chunks or, in a world without a store, all. Release it even if this fails. */
int il_snapshot_take(struct il_world *world, struct il_snapshot *snapshot);

/* In a transaction on @store: writes or deletes each chunk, and sets its mark in @ledger. */
int il_snapshot_write(struct il_world *world, struct il_snapshot *snapshot,
		      struct il_world_store *store, struct il_ledger *ledger);

/* Under the world's lock. */
void il_snapshot_release(struct il_world *world, struct il_snapshot *snapshot);

#endif
