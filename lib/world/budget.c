// SPDX-License-Identifier: MIT
/* Keeping a world within its memory budget. */
#include "chunk.h"

/*
 * Shrinks the block caches if they hold more than an eighth over the budget. Otherwise the free
 * blocks of one size would stay allocated while another size grows.
 */
static void world_shrink_caches(struct il_world *world)
{
	const size_t budget = world->options.budget;
	struct il_cache_info info;
	size_t held = 0;

	for (unsigned i = 0; i < IL_BLOCK_CLASSES; i++) {
		il_cache_stats(world->block_caches[i], &info);
		held += info.bytes;
	}
	for (unsigned i = 0; held > budget && held - budget > budget / 8 && i < IL_BLOCK_CLASSES;
	     i++)
		il_cache_shrink(world->block_caches[i]);
}

/*
 * Commits, so that dirty chunks can be evicted. A read-only store refuses that, yet may have a
 * rebuilt index that is dirty and over the budget. A region that only reads must still begin.
 */
static int world_commit_for_room(struct il_world *world, bool to_read)
{
	const int err = il_world_commit(world);

	il_world_lock(world);
	world->read_only = err == -EROFS;
	il_world_unlock(world);
	return err == -EROFS && to_read ? 0 : err;
}

int il_world_make_room(struct il_world *world, bool to_read)
{
	if (!world->options.budget)
		return 0;
	il_world_lock(world);

	const bool done = il_chunks_evict(world) || (to_read && world->read_only);

	il_world_unlock(world);

	const int err = done ? 0 : world_commit_for_room(world, to_read);

	world_shrink_caches(world);
	return err;
}
