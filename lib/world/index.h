/* SPDX-License-Identifier: MIT */
/*
 * The index from ids to chunks, for the types that ask for it. Each page is a chunk of the kind
 * IL_PLACE_INDEX, with one block or none.
 *
 * A row may outlive its record, when a damaged chunk is given up. So a search looks in the chunk.
 */
#ifndef IL_LIB_WORLD_INDEX_H_
#define IL_LIB_WORLD_INDEX_H_

#include "chunk.h"

/* One of a list of changes to the same page. */
struct il_index_change {
	const struct il_index_change *next;
	uint64_t id;
	const struct il_place *to; /* NULL if the record is gone */
};

/* The page that has @id. */
struct il_place il_index_place(uint64_t id);

/* Builds in @fresh the contents of @page after @changes. Needs world->lock. 0 or -ENOMEM. */
int il_index_apply(struct il_world *world, const struct il_chunk *page,
		   const struct il_index_change *changes, struct il_chain *fresh);

/* Reads all chunks and indexes their records, in dirty pages. Needs world->store_lock. */
int il_index_rebuild(struct il_world *world);

#endif
