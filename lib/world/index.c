// SPDX-License-Identifier: MIT
/* Changing, rebuilding and searching the index from ids to chunks. */
#include "index.h"

#include "atlas.h"
#include "format.h"
#include "ledger.h"

struct il_place il_index_place(uint64_t id)
{
	const uint64_t page = id / IL_INDEX_SLOTS;

	return (struct il_place){ IL_PLACE_INDEX,
				  { (int32_t)(uint32_t)page, (int32_t)(page >> 32), 0 } };
}

static const struct il_block *index_block(const struct il_chunk *page)
{
	return il_list_first_entry(&page->chain.blocks, struct il_block, link);
}

static bool index_lookup(const struct il_chunk *page, uint64_t id, struct il_place *place)
{
	const struct il_block *const block = index_block(page);
	struct il_world_key key;

	for (size_t at = 0; block && at < block->used; at += IL_INDEX_ROW) {
		if (block->bytes[at] == id % IL_INDEX_SLOTS) {
			*place = il_place_of(memcpy(&key, block->bytes + at + 1, sizeof(key)));
			return true;
		}
	}
	return false;
}

int il_index_apply(struct il_world *world, const struct il_chunk *page,
		   const struct il_index_change *changes, struct il_chain *fresh)
{
	const struct il_block *const old = index_block(page);
	struct il_world_key keys[IL_INDEX_SLOTS];
	uint64_t slots = 0;

	for (size_t at = 0; old && at < old->used; at += IL_INDEX_ROW) {
		memcpy(&keys[old->bytes[at]], old->bytes + at + 1, sizeof(keys[0]));
		slots |= (uint64_t)1 << old->bytes[at];
	}
	for (const struct il_index_change *change = changes; change; change = change->next) {
		const uint64_t slot = change->id % IL_INDEX_SLOTS;

		slots &= ~((uint64_t)1 << slot);
		if (change->to) {
			keys[slot] = il_key_of(change->to);
			slots |= (uint64_t)1 << slot;
		}
	}
	if (!slots)
		return 0;

	const size_t bytes = (size_t)__builtin_popcountll(slots) * IL_INDEX_ROW;
	unsigned char *row = il_chain_append(world, fresh, bytes, bytes);

	if (!row)
		return il_world_no_memory();
	for (; slots; slots &= slots - 1, row += IL_INDEX_ROW) {
		row[0] = (unsigned char)__builtin_ctzll(slots);
		memcpy(row + 1, &keys[row[0]], sizeof(keys[0]));
	}
	return 0;
}

struct index_scan {
	struct il_world *world;
	const struct il_place *place;
	struct il_chain rows; /* if @place is a page of the index */
};

/*
 * Whether a rebuild may go on without a chunk that gave @err. It may skip a damaged one, which no
 * region can reach. -EIO may be temporary, so only a repair skips the chunk after that.
 */
static bool index_can_skip(const struct il_world *world, int err)
{
	return err == -EBADMSG || (err == -EIO && world->repaired);
}

/*
 * Records in the index that @id is in @to. il_index_rebuild() has loaded every stored page by now,
 * so a page that is not in memory is new, and has IL_MARK_NONE.
 */
static int index_add(struct il_world *world, uint64_t id, const struct il_place *to)
{
	const struct il_place place = il_index_place(id);
	struct il_chunk *const page = il_chunk_overrule(world, &place, IL_MARK_NONE);
	struct il_chain fresh = { .count = 0 };
	struct il_place known;

	if (!page)
		return il_world_no_memory();
	if (index_lookup(page, id, &known) && il_place_equal(&known, to))
		return 0;

	const int err =
		il_index_apply(world, page, &(struct il_index_change){ NULL, id, to }, &fresh);

	if (!err)
		il_chunk_replace(world, page, page->chain.count, &fresh);
	return err;
}

static int index_take_chunk(const void *stored, size_t bytes, void *arg)
{
	const struct index_scan *const scan = arg;
	struct il_world *const world = scan->world;
	const unsigned char *const value = stored;
	int err = 0;

	il_world_lock(world);
	for (const unsigned char *at = value; !err && at < value + bytes - IL_SEAL_BYTES;) {
		struct il_entry entry;

		at = il_entry_step(&entry, at);

		/* Index unknown types too: another program may have asked for them to be. */
		if (entry.type >= world->nr_types || world->type_states[entry.type].indexed)
			err = index_add(world, entry.id, scan->place);
	}
	il_world_unlock(world);
	return err;
}

static int index_scan_chunk(struct il_world *world, const struct il_place *place)
{
	struct index_scan scan = { .world = world, .place = place };
	uint64_t mark;
	const int err = il_ledger_read_chunk(world, place, &mark, index_take_chunk, &scan);

	return index_can_skip(world, err) ? 0 : err;
}

static int index_take_page(const void *value, size_t bytes, void *arg)
{
	struct index_scan *const scan = arg;

	return il_chain_decode(scan->world, &scan->rows, scan->place, value, bytes);
}

/*
 * Loads a stored page and makes it dirty. A damaged page starts empty. A sound one keeps its rows,
 * in case a chunk that cannot be read now can be later.
 */
static int index_load_page(struct il_world *world, const struct il_place *place)
{
	struct index_scan scan = { .world = world, .place = place };
	uint64_t mark;
	const int err = il_ledger_read_chunk(world, place, &mark, index_take_page, &scan);

	il_world_lock(world);

	struct il_chunk *const page = il_chunk_overrule(world, place, mark);

	if (page)
		il_chunk_replace(world, page, 0, &scan.rows);
	il_chain_drop(world, &scan.rows, scan.rows.count);
	il_world_unlock(world);
	if (!page)
		return il_world_no_memory();
	return index_can_skip(world, err) ? 0 : err;
}

int il_index_rebuild(struct il_world *world)
{
	const struct il_atlas_entry *entry;
	struct il_atlas atlas;

	il_atlas_init(world, &atlas);

	int err = il_atlas_add_saved(world, &atlas);

	/* Go backwards, so that the pages, which sort last, are loaded before any chunk is read. */
	il_list_for_each_entry_reverse(entry, &atlas.entries, link) {
		if (err)
			break;
		err = il_place_has_records(&entry->place) ? index_scan_chunk(world, &entry->place) :
							    index_load_page(world, &entry->place);
	}
	il_atlas_destroy(&atlas);
	return err;
}

static bool index_search_chunk(const struct il_chunk *chunk, uint64_t id, struct il_entry *entry)
{
	const struct il_block *block;

	il_list_for_each_entry(block, &chunk->chain.blocks, link) {
		for (const unsigned char *at = block->bytes; at < block->bytes + block->used;) {
			at = il_entry_step(entry, at);
			if (entry->id == id)
				return true;
		}
	}
	return false;
}

/*
 * Finds @id in the chunk that @page names for it. Sets @place, and sets @entry only if the record
 * is there. Needs world->lock, and @page pinned.
 */
static int index_follow(struct il_world *world, const struct il_chunk *page, uint64_t id,
			struct il_place *place, struct il_entry *entry)
{
	struct il_place tried = { .kind = IL_PLACE_INDEX };

	/* Loading drops world->lock, and the record may move meanwhile. Then look it up again. */
	while (index_lookup(page, id, place) && !il_place_equal(place, &tried)) {
		struct il_chunk *chunk;
		struct il_entry seen;
		const int err = il_chunk_get(world, place, false, &chunk);
		const bool found = chunk && index_search_chunk(chunk, id, &seen);

		if (chunk)
			il_chunk_put(world, chunk);
		if (found)
			*entry = seen;
		if (found || err)
			return err;
		tried = *place;
	}
	return 0;
}

int il_world_locate(struct il_world *world, il_world_id id, struct il_world_position *position)
{
	struct il_place place = il_index_place(id.value);
	struct il_entry entry = { .id = 0 };
	struct il_chunk *page;

	if (!world->has_index)
		return il_world_fail(-EINVAL, "no type of this world has IL_WORLD_INDEXED");
	il_world_lock(world);

	int err = il_chunk_get(world, &place, false, &page);

	if (page) {
		err = index_follow(world, page, id.value, &place, &entry);
		il_chunk_put(world, page);
	}
	il_chunks_evict(world);
	il_world_unlock(world);
	if (err)
		return err;
	if (!entry.id)
		return il_world_fail(-ENOENT, "no record of an indexed type has the id %llu",
				     (unsigned long long)id.value);
	return il_position_report(id, &place, entry.offset, position);
}
