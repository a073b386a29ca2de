// SPDX-License-Identifier: MIT
/* Finding the damaged chunks of a store, and giving one up. */
#include "atlas.h"
#include "audit.h"
#include "chunk.h"
#include "ledger.h"

#include <stdio.h>

struct verify {
	struct il_world *world;
	int (*damaged)(const struct il_world_chunk *chunk, void *arg);
	void *arg;
	size_t faults;
	char first[IL_ERROR_BYTES];
};

/*
 * Reads what the store has for @place. Sets @at_fault if the error is damage to that very chunk: a
 * damaged ledger or a lack of memory is no reason to name it, or to give it up.
 */
static int verify_read(struct il_world *world, const struct il_place *place, uint64_t *mark,
		       bool *at_fault)
{
	int err = il_ledger_get(world, place, mark);

	*at_fault = false;
	if (!err) {
		err = il_ledger_read_chunk(world, place, mark, NULL, NULL);
		*at_fault = il_is_damage(err);
	}
	return err;
}

static bool verify_is_dirty(struct il_world *world, const struct il_place *place)
{
	il_world_lock(world);

	const struct il_chunk *const chunk = il_chunk_find(world, place);
	const bool dirty = chunk && chunk->dirty;

	il_world_unlock(world);
	return dirty;
}

/* Counts damage, after which the search goes on. Any other error is returned, and ends it. */
static int verify_count(struct verify *verify, int err)
{
	if (!il_is_damage(err))
		return err;
	if (!verify->faults++)
		snprintf(verify->first, sizeof(verify->first), "%s", il_world_error());
	return 0;
}

/* Takes world->store_lock for this chunk alone, so that the world can go on loading and saving. */
static int verify_chunk(struct verify *verify, const struct il_place *place)
{
	const struct il_world_chunk chunk = il_place_chunk(place);
	struct il_world *const world = verify->world;
	bool at_fault = false;
	uint64_t mark;
	int err = 0;

	il_world_lock_store(world);
	if (!verify_is_dirty(world, place))
		err = verify_count(verify, verify_read(world, place, &mark, &at_fault));
	il_world_unlock_store(world);
	if (at_fault && verify->damaged && il_place_has_records(place))
		return verify->damaged(place->kind == IL_PLACE_CHUNK ? &chunk : NULL, verify->arg);
	return err;
}

/*
 * Does for an open world what IL_WORLD_REPAIR does, so that lost chunks can be named and those in
 * memory can be saved. The rebuild may change the mark of a chunk that could not be read, so each
 * chunk in memory gets its mark again.
 */
static int verify_rebuild_ledger(struct il_world *world)
{
	const struct il_header header = { .version = IL_FORMAT_VERSION, .census = world->census };
	const int err = il_rebuild_ledger(world, &header);
	struct il_chunk *chunk;

	if (err) {
		il_ledger_clear(&world->ledger);
		world->census = header.census;
		return err;
	}
	world->repaired = true;
	il_world_lock(world);
	il_htable_for_each_entry(chunk, &world->chunks, node)
		il_ledger_get(world, &chunk->place, &chunk->mark);
	il_world_unlock(world);
	return 0;
}

/* Repeats the checks of il_world_create(), since the store may have been damaged while open. */
static int verify_header(struct il_world *world)
{
	struct il_header header;
	const int err = il_header_read(world, &header);

	if (!err && !header.version)
		return il_world_fail(-EBADMSG, "damaged: the world's header is missing");
	return err || world->ledger.whole ? err : il_audit(world, &header);
}

int il_world_verify(struct il_world *world,
		    int (*damaged)(const struct il_world_chunk *chunk, void *arg), void *arg)
{
	struct verify verify = { .world = world, .damaged = damaged, .arg = arg };
	const struct il_atlas_entry *entry;
	struct il_atlas atlas;

	if (!world->options.store)
		return 0;
	il_atlas_init(world, &atlas);
	il_world_lock_store(world);

	int result = verify_count(&verify, verify_header(world));

	if (verify.faults && !world->ledger.whole)
		result = verify_count(&verify, verify_rebuild_ledger(world));
	if (!result)
		result = il_atlas_add_saved(world, &atlas);
	il_world_unlock_store(world);
	il_list_for_each_entry(entry, &atlas.entries, link) {
		if (result || (result = verify_chunk(&verify, &entry->place)))
			break;
	}
	il_atlas_destroy(&atlas);
	if (result || !verify.faults)
		return result;
	return il_world_fail(
		-EBADMSG, "%zu %s %s", verify.faults,
		verify.faults == 1 ? "fault:" : "faults, of which the first:", verify.first);
}

int il_world_give_up(struct il_world *world, const struct il_world_chunk *chunk)
{
	const struct il_place place = il_place_at(chunk);
	bool at_fault = false;
	uint64_t mark;
	int err = 0;

	il_world_lock_store(world);
	if (world->options.store)
		err = verify_read(world, &place, &mark, &at_fault);
	if (at_fault) {
		il_world_lock(world);
		err = il_chunk_overrule(world, &place, mark) ? 0 : il_world_no_memory();
		il_world_unlock(world);
	} else if (!err) {
		err = il_world_fail(-EINVAL, "the chunk is not damaged, and so is not given up");
	}
	il_world_unlock_store(world);
	return err;
}
