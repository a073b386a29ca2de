/* SPDX-License-Identifier: MIT */
/* The chunks that are in memory. Every function here needs world->lock. */
#ifndef IL_LIB_WORLD_CHUNK_H_
#define IL_LIB_WORLD_CHUNK_H_

#include "block.h"

struct il_chunk {
	struct il_htable_node node;
	struct il_place place;
	struct il_list_node link; /* in world->dirty or world->evictable, or in neither */
	struct il_chain chain;
	uint64_t mark; /* as counted in world->census; needs world->store_lock */
	uint32_t pins;
	bool loaded;
	bool dirty;
};

struct il_chunk *il_chunk_find(struct il_world *world, const struct il_place *place);

/*
 * Pins the chunk at @place, until il_chunk_put(). If it must be loaded, world->lock is dropped
 * meanwhile. Sets @chunk to NULL on failure, or if the chunk is empty and @make is false.
 */
int il_chunk_get(struct il_world *world, const struct il_place *place, bool make,
		 struct il_chunk **chunk);
void il_chunk_put(struct il_world *world, struct il_chunk *chunk);

/*
 * Makes the chunk at @place dirty without reading it, so that the next commit overwrites what the
 * store has. If it is not loaded it becomes empty, and @mark is taken as its saved mark. Needs
 * world->store_lock too. Returns the chunk, or NULL without memory.
 */
struct il_chunk *il_chunk_overrule(struct il_world *world, const struct il_place *place,
				   uint64_t mark);

/*
 * Moves the blocks of @fresh into @chunk, which must be pinned or dirty. They replace its first
 * @count blocks, or are appended if @count is 0.
 */
void il_chunk_replace(struct il_world *world, struct il_chunk *chunk, size_t count,
		      struct il_chain *fresh);
void il_chunk_set_dirty(struct il_world *world, struct il_chunk *chunk, bool dirty);

/* Evicts clean chunks while the world is over its budget. False if it still is. */
bool il_chunks_evict(struct il_world *world);
void il_chunks_destroy(struct il_world *world);

#endif
