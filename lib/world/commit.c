// SPDX-License-Identifier: MIT
/* Saving: a snapshot under the lock, and the writing outside it, while regions go on. */
#include "chunk.h"
#include "format.h"
#include "store.h"

#include <inlay/arena.h>

struct commit_chunk {
	struct il_chunk *chunk;	  /* pinned */
	struct il_block **blocks; /* each with a reference */
	size_t count;
	size_t bytes;
};

struct commit {
	struct il_arena arena;
	struct commit_chunk *chunks;
	size_t count;
	size_t largest;
	unsigned char *value; /* room for the largest */
	struct il_census census;
};

static void commit_hold(struct il_world *world, struct commit *commit, struct il_chunk *chunk,
			struct il_block **blocks)
{
	struct commit_chunk *const held = &commit->chunks[commit->count++];
	struct il_block *block;

	*held = (struct commit_chunk){ chunk, blocks, 0, IL_SEAL_BYTES };
	il_list_for_each_entry(block, &chunk->chain.blocks, link) {
		block->refs++;
		held->blocks[held->count++] = block;
		held->bytes += block->used;
	}
	if (held->bytes > commit->largest)
		commit->largest = held->bytes;
	chunk->pins++;
	il_chunk_set_dirty(world, chunk, false);
}

/* All of the dirty chunks or, without memory, none. */
static int commit_snapshot(struct il_world *world, struct commit *commit)
{
	struct il_chunk *chunk, *next;
	size_t nr_chunks = 0, nr_blocks = 1;

	il_list_for_each_entry(chunk, &world->dirty, link) {
		nr_chunks++;
		nr_blocks += chunk->chain.count;
	}
	if (!nr_chunks)
		return 0;

	struct il_block **blocks =
		il_arena_alloc_array(&commit->arena, struct il_block *, nr_blocks);

	commit->chunks = il_arena_alloc_array(&commit->arena, struct commit_chunk, nr_chunks);
	if (!blocks || !commit->chunks)
		return il_world_no_memory();
	il_list_for_each_entry_safe(chunk, next, &world->dirty, link) {
		commit_hold(world, commit, chunk, blocks);
		blocks += chunk->chain.count;
	}
	return 0;
}

static int commit_write_chunk(struct il_world *world, struct commit *commit,
			      const struct commit_chunk *held)
{
	struct il_world_store *const store = world->options.store;
	const struct il_world_key key = il_key_of(&held->chunk->place);
	unsigned char *at = commit->value;

	if (held->chunk->stored != (held->count > 0))
		il_census_count(&commit->census, &key, held->count);

	/* Even if we think it is not stored: a commit that reported failure may have happened. */
	if (!held->count)
		return store->del(store, &key);
	for (size_t i = 0; i < held->count; i++)
		at = mempcpy(at, held->blocks[i]->bytes, held->blocks[i]->used);
	return il_store_put(world, &held->chunk->place, commit->value, held->bytes);
}

static int commit_write(struct il_world *world, void *arg)
{
	struct commit *const commit = arg;

	for (size_t i = 0; i < commit->count; i++) {
		const int err = commit_write_chunk(world, commit, &commit->chunks[i]);

		if (err)
			return err;
	}
	return il_store_put_meta(world, &commit->census);
}

static void commit_release(struct il_world *world, const struct commit *commit, bool saved)
{
	if (saved)
		world->census = commit->census;
	for (const struct commit_chunk *held = commit->chunks;
	     held < commit->chunks + commit->count; held++) {
		for (size_t i = 0; i < held->count; i++)
			il_block_put(world, held->blocks[i]);
		if (saved)
			held->chunk->stored = held->count;
		else
			il_chunk_set_dirty(world, held->chunk, true);
		il_chunk_put(world, held->chunk);
	}
	il_chunks_evict(world);
}

int il_world_commit(struct il_world *world)
{
	struct commit commit = { .count = 0 };

	if (!world->options.store)
		return 0;
	il_arena_init(&commit.arena,
		      &(struct il_arena_options){ .allocator = world->options.allocator });
	il_world_lock_store(world);
	commit.census = world->census;
	il_world_lock(world);

	int err = commit_snapshot(world, &commit);

	il_world_unlock(world);
	if (commit.count) {
		commit.value = il_arena_alloc(&commit.arena, commit.largest, 1);
		err = commit.value ? il_store_transact(world, commit_write, &commit) :
				     il_world_no_memory();
		il_world_lock(world);
		commit_release(world, &commit, !err);
		il_world_unlock(world);
	}
	il_world_unlock_store(world);
	il_arena_destroy(&commit.arena);
	return err;
}
