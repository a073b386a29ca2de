// SPDX-License-Identifier: MIT
/* Listing a world's chunks: those in the store, corrected by those in memory. */
#include "atlas.h"

#include "chunk.h"
#include "format.h"
#include "ledger.h"

int il_atlas_add(const struct il_place *place, void *arg)
{
	struct il_atlas *const atlas = arg;
	struct il_atlas_entry *const entry = il_arena_new(&atlas->arena, struct il_atlas_entry);

	if (!entry)
		return il_world_no_memory();
	entry->place = *place;
	il_list_add_tail(&entry->link, &atlas->entries);
	return 0;
}

static int atlas_add_listed(const struct il_place *place, void *atlas)
{
	return il_place_is_ledger(place) ? 0 : il_atlas_add(place, atlas);
}

static int atlas_add_marked(const struct il_place *place, uint64_t mark, void *atlas)
{
	(void)mark;
	return il_atlas_add(place, atlas);
}

static struct il_world_key atlas_key(const struct il_list_node *link)
{
	return il_key_of(&il_container_of(link, struct il_atlas_entry, link)->place);
}

static int atlas_compare(void *unused, const struct il_list_node *a, const struct il_list_node *b)
{
	const struct il_world_key keys[2] = { atlas_key(a), atlas_key(b) };

	(void)unused;
	return memcmp(&keys[0], &keys[1], sizeof(keys[0]));
}

static int atlas_add_unsorted(struct il_world *world, struct il_atlas *atlas)
{
	if (!world->options.store)
		return 0;

	/*
	 * il_audit() found that a stored ledger agrees with the store's keys, so those will do. A
	 * rebuilt ledger also names the chunks that the store has lost, so it is used instead.
	 */
	if (world->ledger.whole)
		return il_ledger_for_each(&world->ledger, atlas_add_marked, atlas);
	return il_store_list(world->options.store, atlas_add_listed, atlas);
}

int il_atlas_add_saved(struct il_world *world, struct il_atlas *atlas)
{
	const int err = atlas_add_unsorted(world, atlas);

	il_list_sort(NULL, &atlas->entries, atlas_compare);
	return err;
}

/* Replaces the entries of loaded chunks by those that now hold anything. Needs both locks. */
static int atlas_apply_memory(struct il_world *world, struct il_atlas *atlas)
{
	struct il_atlas_entry *entry, *next;
	const struct il_chunk *chunk;

	il_list_for_each_entry_safe(entry, next, &atlas->entries, link) {
		chunk = il_chunk_find(world, &entry->place);
		if (chunk && chunk->loaded)
			il_list_del(&entry->link);
	}
	il_htable_for_each_entry(chunk, &world->chunks, node) {
		if (chunk->chain.count && il_atlas_add(&chunk->place, atlas))
			return -ENOMEM;
	}
	return 0;
}

int il_world_for_each_chunk(struct il_world *world,
			    int (*visit)(const struct il_world_chunk *chunk, void *arg), void *arg)
{
	const struct il_atlas_entry *entry;
	struct il_atlas atlas;

	il_atlas_init(world, &atlas);
	il_world_lock_store(world);

	int result = atlas_add_unsorted(world, &atlas);

	il_world_lock(world);
	if (!result)
		result = atlas_apply_memory(world, &atlas);
	il_world_unlock(world);
	il_world_unlock_store(world);

	il_list_sort(NULL, &atlas.entries, atlas_compare);
	il_list_for_each_entry(entry, &atlas.entries, link) {
		const struct il_world_chunk chunk = il_place_chunk(&entry->place);

		if (result || entry->place.kind != IL_PLACE_CHUNK || (result = visit(&chunk, arg)))
			break;
	}
	il_atlas_destroy(&atlas);
	return result;
}
