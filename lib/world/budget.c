// SPDX-License-Identifier: MIT
/* Keeping a world within its memory budget. */
#include "chunk.h"

/* Blocks that were freed in one size would otherwise sit there while another size grows. */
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

int il_world_make_room(struct il_world *world)
{
	if (!world->options.budget)
		return 0;
	il_world_lock(world);

	const bool fits = il_chunks_evict(world);

	il_world_unlock(world);

	const int err = fits ? 0 : il_world_commit(world);

	world_shrink_caches(world);
	return err;
}
