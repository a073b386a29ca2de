/* SPDX-License-Identifier: MIT */
/* The chunks that are in memory. Every function here needs the world's lock. */
#ifndef IL_LIB_WORLD_CHUNK_H_
#define IL_LIB_WORLD_CHUNK_H_

#include "block.h"

struct il_chunk {
	struct il_htable_node node;
	struct il_place place;
	struct il_list_node link; /* in world->dirty or world->evictable, or in neither */
	struct il_chain chain;
	uint64_t mark; /* as counted in world->census; under the store's lock */
	uint32_t pins;
	bool loaded;
	bool dirty;
};

struct il_chunk *il_chunk_find(struct il_world *world, const struct il_place *place);

/*
 * Pins the chunk at @place, and loads it, which drops the lock meanwhile. Unless @make is set, a
 * chunk that holds nothing comes back as NULL.
 */
int il_chunk_get(struct il_world *world, const struct il_place *place, bool make,
		 struct il_chunk **chunk);
void il_chunk_put(struct il_world *world, struct il_chunk *chunk);

/*
 * Has the next save overwrite what the store holds for @place under @mark, without reading that. If
 * the chunk is not loaded, it becomes empty. Needs the store's lock too. NULL without memory.
 */
struct il_chunk *il_chunk_overrule(struct il_world *world, const struct il_place *place,
				   uint64_t mark);

/* Moves @fresh into a pinned chunk, in place of its first @count blocks, or else at its end. */
void il_chunk_replace(struct il_world *world, struct il_chunk *chunk, size_t count,
		      struct il_chain *fresh);
void il_chunk_set_dirty(struct il_world *world, struct il_chunk *chunk, bool dirty);

/* Evicts clean chunks while the world is over its budget. False if it still is. */
bool il_chunks_evict(struct il_world *world);
void il_chunks_destroy(struct il_world *world);

#endif
