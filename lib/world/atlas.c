// SPDX-License-Identifier: MIT
/* Which chunks hold records: those of the store, as changed by those in memory. */
#include "chunk.h"
#include "format.h"
#include "store.h"

#include <inlay/arena.h>

struct atlas_entry {
	struct il_list_node link;
	struct il_world_key key;
};

struct atlas {
	struct il_arena arena;
	struct il_list entries;
};

static int atlas_add(const struct il_world_key *key, void *arg)
{
	struct atlas *const atlas = arg;

	if (il_place_of(key).kind != IL_PLACE_CHUNK)
		return 0;

	struct atlas_entry *const entry = il_arena_new(&atlas->arena, struct atlas_entry);

	if (!entry)
		return il_world_no_memory();
	entry->key = *key;
	il_list_add_tail(&entry->link, &atlas->entries);
	return 0;
}

/* A chunk in memory overrules the store. Under both locks. */
static int atlas_apply_memory(struct il_world *world, struct atlas *atlas)
{
	struct atlas_entry *entry, *next;
	const struct il_chunk *chunk;

	il_list_for_each_entry_safe(entry, next, &atlas->entries, link) {
		const struct il_place place = il_place_of(&entry->key);

		chunk = il_chunk_find(world, &place);
		if (chunk && chunk->loaded)
			il_list_del(&entry->link);
	}
	il_htable_for_each_entry(chunk, &world->chunks, node) {
		const struct il_world_key key = il_key_of(&chunk->place);

		if (chunk->chain.count && atlas_add(&key, atlas))
			return -ENOMEM;
	}
	return 0;
}

static int atlas_compare(void *unused, const struct il_list_node *a, const struct il_list_node *b)
{
	(void)unused;
	return memcmp(&il_container_of(a, struct atlas_entry, link)->key,
		      &il_container_of(b, struct atlas_entry, link)->key,
		      sizeof(struct il_world_key));
}

int il_world_for_each_chunk(struct il_world *world,
			    int (*visit)(const struct il_world_chunk *chunk, void *arg), void *arg)
{
	struct atlas atlas = { .entries = IL_LIST_INIT };
	const struct atlas_entry *entry;

	il_arena_init(&atlas.arena,
		      &(struct il_arena_options){ .allocator = world->options.allocator });
	il_world_lock_store(world);

	int result = world->options.store ? il_store_list(world, atlas_add, &atlas) : 0;

	il_world_lock(world);
	if (!result)
		result = atlas_apply_memory(world, &atlas);
	il_world_unlock(world);
	il_world_unlock_store(world);

	il_list_sort(NULL, &atlas.entries, atlas_compare);
	il_list_for_each_entry(entry, &atlas.entries, link) {
		const struct il_place place = il_place_of(&entry->key);
		const struct il_world_chunk chunk = il_place_chunk(&place);

		if (result || (result = visit(&chunk, arg)))
			break;
	}
	il_arena_destroy(&atlas.arena);
	return result;
}
