// SPDX-License-Identifier: MIT
/* Holding the blocks of unsaved chunks, and writing them to a store. */
#include "snapshot.h"

#include "header.h"
#include "ledger.h"

struct snapshot_builder {
	struct il_snapshot *snapshot;
	struct il_block **blocks; /* the next that is free */
	size_t nr_chunks;
	size_t nr_blocks;
	size_t largest;
};

static void snapshot_measure(struct snapshot_builder *builder, struct il_chunk *chunk)
{
	const size_t size = il_chain_size(&chunk->chain);

	builder->nr_chunks++;
	builder->nr_blocks += chunk->chain.count;
	if (size > builder->largest)
		builder->largest = size;
}

static void snapshot_hold(struct snapshot_builder *builder, struct il_chunk *chunk)
{
	struct il_snapshot *const snapshot = builder->snapshot;
	struct il_snapshot_chunk *const held = &snapshot->chunks[snapshot->count++];
	struct il_block *block;

	*held = (struct il_snapshot_chunk){ chunk, builder->blocks, 0, IL_SEAL_BYTES,
					    IL_MARK_NONE };
	il_list_for_each_entry(block, &chunk->chain.blocks, link) {
		block->refs++;
		held->blocks[held->count++] = block;
		held->bytes += block->used;
	}
	builder->blocks += held->count;
	chunk->pins++;
}

static void snapshot_walk(struct il_world *world, struct snapshot_builder *builder,
			  void (*visit)(struct snapshot_builder *builder, struct il_chunk *chunk))
{
	struct il_chunk *chunk;

	if (world->options.store) {
		il_list_for_each_entry(chunk, &world->dirty, link)
			visit(builder, chunk);
	} else {
		il_htable_for_each_entry(chunk, &world->chunks, node)
			visit(builder, chunk);
	}
}

int il_snapshot_take(struct il_world *world, struct il_snapshot *snapshot)
{
	struct snapshot_builder builder = { .snapshot = snapshot, .nr_blocks = 1 };
	struct il_arena *const arena = &snapshot->arena;

	*snapshot = (struct il_snapshot){ .count = 0 };
	il_world_init_arena(world, arena);
	snapshot_walk(world, &builder, snapshot_measure);
	if (!builder.nr_chunks)
		return 0;
	builder.blocks = il_arena_alloc_array(arena, struct il_block *, builder.nr_blocks);
	snapshot->chunks = il_arena_alloc_array(arena, struct il_snapshot_chunk, builder.nr_chunks);
	snapshot->value = il_arena_alloc(arena, builder.largest + IL_SEAL_BYTES, 1);
	if (!builder.blocks || !snapshot->chunks || !snapshot->value)
		return il_world_no_memory();
	snapshot_walk(world, &builder, snapshot_hold);
	return 0;
}

static int snapshot_write_chunk(struct il_world *world, struct il_snapshot_chunk *held,
				unsigned char *value, struct il_world_store *store)
{
	const struct il_place *const place = &held->chunk->place;
	unsigned char *at = value;

	/* Delete even a chunk that seems unsaved: a failed commit may have stored it. */
	if (!held->count)
		return il_store_del(store, place);
	for (size_t i = 0; i < held->count; i++)
		at = mempcpy(at, held->blocks[i]->bytes, held->blocks[i]->used);
	if (il_place_has_records(place))
		il_header_note_types(world, value, held->bytes - IL_SEAL_BYTES);
	il_seal(place, value, held->bytes);
	held->mark = il_value_mark(value, held->bytes);
	return il_store_put(store, place, value, held->bytes);
}

int il_snapshot_write(struct il_world *world, struct il_snapshot *snapshot,
		      struct il_world_store *store, struct il_ledger *ledger)
{
	int err;

	il_snapshot_for_each(held, snapshot) {
		if ((err = snapshot_write_chunk(world, held, snapshot->value, store)) ||
		    (err = il_ledger_set(ledger, &held->chunk->place, held->mark)))
			return err;
	}
	return 0;
}

void il_snapshot_release(struct il_world *world, struct il_snapshot *snapshot)
{
	il_snapshot_for_each(held, snapshot) {
		for (size_t i = 0; i < held->count; i++)
			il_block_put(world, held->blocks[i]);
		il_chunk_put(world, held->chunk);
	}
	il_chunks_evict(world);
	il_arena_destroy(&snapshot->arena);
}
