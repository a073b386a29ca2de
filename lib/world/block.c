// SPDX-License-Identifier: MIT
/* Building, comparing and freeing chains of blocks. */
#include "block.h"

#include "format.h"

/*
 * The size class of the smallest block that holds all @remaining bytes. If much of that block would
 * stay empty, the next smaller one, as long as that holds the next entry of @bytes.
 */
static unsigned block_choose_class(size_t bytes, size_t remaining)
{
	unsigned size_class = 0;

	while (size_class + 1 < IL_BLOCK_CLASSES && il_block_room(size_class) < remaining)
		size_class++;
	if (size_class && il_block_room(size_class - 1) >= bytes &&
	    il_block_room(size_class) > remaining + remaining / 32 + IL_BLOCK_MIN / 2)
		size_class--;
	return size_class;
}

struct il_block *il_chain_grow(struct il_world *world, struct il_chain *chain, size_t bytes,
			       size_t remaining)
{
	const unsigned size_class = block_choose_class(bytes, remaining);
	struct il_block *const block = il_cache_alloc(world->block_caches[size_class]);

	if (!block)
		return NULL;
	il_list_node_init(&block->link);
	block->used = 0;
	block->size_class = (uint8_t)size_class;
	block->refs = 1;
	il_list_add_tail(&block->link, &chain->blocks);
	chain->count++;
	return block;
}

void il_block_put(struct il_world *world, struct il_block *block)
{
	if (!--block->refs)
		il_cache_free(world->block_caches[block->size_class], block);
}

int il_chain_decode(struct il_world *world, struct il_chain *chain, const struct il_place *place,
		    const unsigned char *value, size_t bytes)
{
	for (size_t at = 0, end = bytes - IL_SEAL_BYTES; at < end;) {
		struct il_entry entry;

		/* A page of the index is always one block. */
		const size_t length =
			il_place_has_records(place) ?
				(size_t)(il_entry_step(&entry, value + at) - value) - at :
				end;
		unsigned char *const room = il_chain_append(world, chain, length, end - at);

		if (!room)
			return il_world_no_memory();
		memcpy(room, value + at, length);
		at += length;
	}
	return 0;
}

bool il_chain_equals(const struct il_chain *chain, const struct il_block *first, size_t count)
{
	const struct il_block *block, *other = NULL;

	if (chain->count != count)
		return false;
	il_list_for_each_entry(block, &chain->blocks, link) {
		other = other ? il_block_next(other) : first;
		if (block->used != other->used ||
		    memcmp(block->bytes, other->bytes, block->used) != 0)
			return false;
	}
	return true;
}

size_t il_chain_size(const struct il_chain *chain)
{
	const struct il_block *block;
	size_t size = 0;

	il_list_for_each_entry(block, &chain->blocks, link)
		size += il_block_size(block->size_class);
	return size;
}

size_t il_chain_drop(struct il_world *world, struct il_chain *chain, size_t count)
{
	size_t size = 0;

	for (chain->count -= count; count; count--) {
		struct il_block *const block =
			il_list_pop_entry(&chain->blocks, struct il_block, link);

		size += il_block_size(block->size_class);
		il_block_put(world, block);
	}
	return size;
}
