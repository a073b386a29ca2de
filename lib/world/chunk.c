// SPDX-License-Identifier: MIT
/* Loading, pinning and evicting chunks. */
#include "chunk.h"

#include "ledger.h"

struct il_chunk *il_chunk_find(struct il_world *world, const struct il_place *place)
{
	struct il_chunk *chunk;

	il_htable_for_each_possible(chunk, &world->chunks, node, il_place_hash(place)) {
		if (il_place_equal(&chunk->place, place))
			break;
	}
	return chunk;
}

static struct il_chunk *chunk_create(struct il_world *world, const struct il_place *place)
{
	struct il_chunk *const chunk = il_cache_zalloc(world->chunk_cache);

	if (chunk) {
		chunk->place = *place;
		chunk->loaded = !world->options.store;
		il_htable_add(&chunk->node, &world->chunks, il_place_hash(place));
		world->bytes += sizeof(*chunk);
	}
	return chunk;
}

static void chunk_destroy(struct il_world *world, struct il_chunk *chunk)
{
	world->bytes -= sizeof(*chunk) + il_chain_drop(world, &chunk->chain, chunk->chain.count);
	il_list_del(&chunk->link);
	il_htable_del(&chunk->node, &world->chunks);
	il_cache_free(world->chunk_cache, chunk);
}

void il_chunk_replace(struct il_world *world, struct il_chunk *chunk, size_t count,
		      struct il_chain *fresh)
{
	world->bytes += il_chain_size(fresh);
	world->bytes -= il_chain_drop(world, &chunk->chain, count);
	if (count)
		il_list_splice(&fresh->blocks, &chunk->chain.blocks);
	else
		il_list_splice_tail(&fresh->blocks, &chunk->chain.blocks);
	chunk->chain.count += fresh->count;
	fresh->count = 0;
}

struct chunk_load {
	struct il_world *world;
	const struct il_place *place;
	struct il_chain chain;
};

static int chunk_take_value(const void *value, size_t bytes, void *arg)
{
	struct chunk_load *const load = arg;

	return il_chain_decode(load->world, &load->chain, load->place, value, bytes);
}

/*
 * Reads @chunk from the store, unless another thread does so first. Drops world->lock meanwhile,
 * since store_lock must be taken before it. The caller's pin keeps @chunk from being freed.
 */
static int chunk_load(struct il_world *world, struct il_chunk *chunk)
{
	struct chunk_load load = { .world = world, .place = &chunk->place };
	uint64_t mark = 0;
	int err = 0;

	il_world_unlock(world);
	il_world_lock_store(world);
	if (!chunk->loaded)
		err = il_ledger_read_chunk(world, &chunk->place, &mark, chunk_take_value, &load);
	il_world_lock(world);
	if (err) {
		il_chain_drop(world, &load.chain, load.chain.count);
	} else if (!chunk->loaded) {
		chunk->loaded = true;
		chunk->mark = mark;
		il_chunk_replace(world, chunk, 0, &load.chain);
	}
	il_world_unlock(world);
	il_world_unlock_store(world);
	il_world_lock(world);
	return err;
}

int il_chunk_get(struct il_world *world, const struct il_place *place, bool make,
		 struct il_chunk **out)
{
	struct il_chunk *chunk = il_chunk_find(world, place);

	*out = NULL;
	if (!chunk && !make && !world->options.store)
		return 0;
	if (!chunk && !(chunk = chunk_create(world, place)))
		return il_world_no_memory();
	chunk->pins++;
	if (!chunk->dirty)
		il_list_del(&chunk->link);

	const int err = chunk->loaded ? 0 : chunk_load(world, chunk);

	if (err || (!make && !chunk->chain.count))
		il_chunk_put(world, chunk);
	else
		*out = chunk;
	return err;
}

void il_chunk_put(struct il_world *world, struct il_chunk *chunk)
{
	if (--chunk->pins || chunk->dirty)
		return;
	if (!chunk->chain.count)
		chunk_destroy(world, chunk);
	else if (world->options.budget)
		il_list_add_tail(&chunk->link, &world->evictable);
}

struct il_chunk *il_chunk_overrule(struct il_world *world, const struct il_place *place,
				   uint64_t mark)
{
	struct il_chunk *chunk = il_chunk_find(world, place);

	if (!chunk && !(chunk = chunk_create(world, place)))
		return NULL;
	if (!chunk->loaded) {
		chunk->loaded = true;
		chunk->mark = mark;
	}
	il_chunk_set_dirty(world, chunk, true);
	return chunk;
}

void il_chunk_set_dirty(struct il_world *world, struct il_chunk *chunk, bool dirty)
{
	chunk->dirty = dirty && world->options.store;
	il_list_del(&chunk->link);
	if (chunk->dirty)
		il_list_add_tail(&chunk->link, &world->dirty);
}

bool il_chunks_evict(struct il_world *world)
{
	while (world->options.budget && world->bytes > world->options.budget) {
		struct il_chunk *const oldest =
			il_list_first_entry(&world->evictable, struct il_chunk, link);

		if (!oldest)
			return false;
		chunk_destroy(world, oldest);
	}
	return true;
}

void il_chunks_destroy(struct il_world *world)
{
	struct il_chunk *chunk, *next;

	il_htable_for_each_entry_safe(chunk, next, &world->chunks, node)
		chunk_destroy(world, chunk);
}
