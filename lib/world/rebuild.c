// SPDX-License-Identifier: MIT
/*
 * Making a ledger for a store that has none, or a damaged one.
 *
 * The pages that can be read are believed. A chunk that none of them marks gives its own mark, and
 * the header's digest then shows whether those were the marks that were saved.
 */
#include "atlas.h"
#include "audit.h"
#include "ledger.h"

struct rebuild {
	struct il_world *world;
	const struct il_header *header;
	struct il_atlas keys;
	bool complete;	 /* the pages that were read add up to the header */
	bool lost_page;	 /* a page of the ledger could not be read */
	bool lost_chunk; /* a chunk that no page marks could not be read */
	bool later;	 /* version 2 has written a chunk under this header of version 1 */

	/* The chunk that is being read. */
	const struct il_place *place;
	uint64_t mark;
};

static int rebuild_mark(const struct il_place *place, uint64_t mark, void *arg)
{
	struct il_world *const world = arg;

	il_census_replace(&world->census, IL_MARK_NONE, mark);
	return il_ledger_set(&world->ledger, place, mark);
}

static int rebuild_read_page(struct rebuild *rebuild, const struct il_place *page)
{
	struct il_world *const world = rebuild->world;

	if (rebuild->header->version == 1)
		return il_audit_refuse_mixture();

	const int err = il_ledger_read_page(world->options.store, page, rebuild_mark, world);

	if (!il_is_damage(err))
		return err;
	rebuild->lost_page = true;
	return il_ledger_replace_page(&world->ledger, page);
}

static int rebuild_take_chunk(const void *stored, size_t bytes, void *arg)
{
	struct rebuild *const rebuild = arg;
	const unsigned char *const value = stored;
	const int err = il_value_check(rebuild->world, rebuild->place, value, bytes);

	if (err)
		return err;
	rebuild->mark = il_value_mark(value, bytes);
	if (rebuild->header->version > 1)
		return 0;
	bytes -= IL_SEAL_BYTES;
	if (il_place_has_records(rebuild->place) &&
	    il_get64(value + bytes) == il_checksum(rebuild->place, value, bytes))
		il_header_note_types(rebuild->world, value, bytes);
	else
		rebuild->later = true;
	return 0;
}

static int rebuild_read_chunk(struct rebuild *rebuild, const struct il_place *place)
{
	struct il_world *const world = rebuild->world;
	int err = il_ledger_get(world, place, &rebuild->mark);

	if (err || rebuild->mark != IL_MARK_NONE)
		return err;
	rebuild->place = place;
	rebuild->mark = IL_MARK_UNKNOWN;
	err = il_store_get(world->options.store, place, rebuild_take_chunk, rebuild);
	if (err && !il_is_damage(err))
		return err;
	rebuild->lost_chunk |= err != 0;

	/*
	 * The pages add up to the header without this chunk, so it is from another save. Give it a
	 * mark that is not its own, so that reading it reports damage.
	 */
	if (rebuild->complete)
		rebuild->mark = rebuild->mark == UINT64_MAX ? UINT64_MAX - 1 : UINT64_MAX;
	return rebuild_mark(place, rebuild->mark, world);
}

static int rebuild_read_all(struct rebuild *rebuild)
{
	const struct il_header *const header = rebuild->header;
	struct il_world *const world = rebuild->world;
	const struct il_atlas_entry *key;
	struct il_census listed = { 0, 0 };
	int err;

	il_list_for_each_entry(key, &rebuild->keys.entries, link) {
		if (!il_place_is_ledger(&key->place))
			il_census_add_key(&listed, &key->place);
		else if ((err = rebuild_read_page(rebuild, &key->place)))
			return err;
	}
	if (header->version == 1 && !world->repaired &&
	    (err = il_audit_compare_keys(&listed, &header->census)))
		return err;
	rebuild->complete = header->version > 1 && il_census_equal(&world->census, &header->census);
	il_list_for_each_entry(key, &rebuild->keys.entries, link) {
		if (!il_place_is_ledger(&key->place) &&
		    (err = rebuild_read_chunk(rebuild, &key->place)))
			return err;
	}
	return 0;
}

static bool rebuild_is_of_one_save(const struct rebuild *rebuild)
{
	const struct il_census *const found = &rebuild->world->census;
	const struct il_census *const saved = &rebuild->header->census;

	if (rebuild->header->version == 1)
		return !rebuild->later;

	/* With both a chunk and its mark lost, only the number of chunks is left to compare. */
	if (rebuild->lost_page && rebuild->lost_chunk && found->chunks == saved->chunks)
		return true;
	return rebuild->complete || il_census_equal(found, saved);
}

static int rebuild_refuse(const struct rebuild *rebuild)
{
	if (!rebuild->lost_page)
		return il_audit_refuse_mixture();
	return il_world_fail(-EBADMSG, "damaged: a page of the ledger cannot be read, and some of "
				       "the chunks are lost or of another save");
}

int il_rebuild_ledger(struct il_world *world, const struct il_header *header)
{
	struct rebuild rebuild = { .world = world, .header = header };

	il_ledger_clear(&world->ledger);
	world->ledger.whole = true;
	world->census = (struct il_census){ 0, 0 };
	il_atlas_init(world, &rebuild.keys);

	int err = il_store_list(world->options.store, il_atlas_add, &rebuild.keys);

	if (!err && !(err = rebuild_read_all(&rebuild)) && !rebuild_is_of_one_save(&rebuild))
		err = rebuild_refuse(&rebuild);
	il_atlas_destroy(&rebuild.keys);
	return err;
}
