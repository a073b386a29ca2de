/* SPDX-License-Identifier: MIT */
/*
 * An atlas is a temporary list of places. A store cannot be read while it lists its keys, so a scan
 * of the whole world collects them in an atlas first.
 */
#ifndef IL_LIB_WORLD_ATLAS_H_
#define IL_LIB_WORLD_ATLAS_H_

#include "internal.h"

struct il_atlas_entry {
	struct il_list_node link;
	struct il_place place;
};

struct il_atlas {
	struct il_arena arena;
	struct il_list entries;
};

static inline void il_atlas_init(const struct il_world *world, struct il_atlas *atlas)
{
	atlas->entries = (struct il_list)IL_LIST_INIT;
	il_world_init_arena(world, &atlas->arena);
}

static inline void il_atlas_destroy(struct il_atlas *atlas)
{
	il_arena_destroy(&atlas->arena);
}

/* Appends @place to @atlas, and fits il_store_list() as its callback. Returns 0 or -ENOMEM. */
int il_atlas_add(const struct il_place *place, void *atlas);

/* Adds the chunks of every kind in the last save, and sorts by key. Needs world->store_lock. */
int il_atlas_add_saved(struct il_world *world, struct il_atlas *atlas);

#endif
