/* SPDX-License-Identifier: MIT */
/* A chunk's contents in memory: a chain of blocks from slab caches, holding packed records. */
#ifndef IL_LIB_WORLD_BLOCK_H_
#define IL_LIB_WORLD_BLOCK_H_

#include "internal.h"

/* Holds whole entries, and does not change once it is in a chunk. */
struct il_block {
	struct il_list_node link;
	uint32_t used;
	uint8_t size_class;
	/* from its chain and any snapshot; needs world->lock once the block is in a chunk */
	uint8_t refs;
	unsigned char bytes[];
};

struct il_chain {
	struct il_list blocks;
	size_t count;
};

static inline size_t il_block_size(unsigned size_class)
{
	return (size_t)IL_BLOCK_MIN << size_class;
}

static inline size_t il_block_room(unsigned size_class)
{
	return il_block_size(size_class) - offsetof(struct il_block, bytes);
}

/* The block after @block, which is not its chain's last. */
static inline struct il_block *il_block_next(const struct il_block *block)
{
	return il_container_of(block->link.next, struct il_block, link);
}

/* The slow path of il_chain_append(): adds an empty block. Returns it, or NULL without memory. */
struct il_block *il_chain_grow(struct il_world *world, struct il_chain *chain, size_t bytes,
			       size_t remaining);

/*
 * Appends room for an entry of @bytes, and returns it, or NULL without memory. @remaining is all
 * that the caller has yet to append, this entry included, and decides the size of a new block.
 */
static inline unsigned char *il_chain_append(struct il_world *world, struct il_chain *chain,
					     size_t bytes, size_t remaining)
{
	struct il_block *block = il_list_last_entry(&chain->blocks, struct il_block, link);

	if (!block || block->used + bytes > il_block_room(block->size_class))
		block = il_chain_grow(world, chain, bytes, remaining);
	if (!block)
		return NULL;
	block->used += (uint32_t)bytes;
	return block->bytes + block->used - bytes;
}

/*
 * Appends a copy of @value, less its seal. il_value_check() must have passed it. After a failure,
 * the caller must drop the blocks of @chain.
 */
int il_chain_decode(struct il_world *world, struct il_chain *chain, const struct il_place *place,
		    const unsigned char *value, size_t bytes);

/* Does @chain hold the same as the @count blocks from @first? */
bool il_chain_equals(const struct il_chain *chain, const struct il_block *first, size_t count);

/* The memory that the blocks take. */
size_t il_chain_size(const struct il_chain *chain);

/* Drops the first @count blocks, and returns the memory that they took. */
size_t il_chain_drop(struct il_world *world, struct il_chain *chain, size_t count);

/* Drops a reference to @block, and frees it if that was the last. */
void il_block_put(struct il_world *world, struct il_block *block);

#endif
