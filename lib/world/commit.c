// SPDX-License-Identifier: MIT
/* Saving: the dirty chunks, their pages of the ledger and the header, in one transaction. */
#include "header.h"
#include "ledger.h"
#include "snapshot.h"

struct commit {
	struct il_world *world;
	struct il_snapshot snapshot;
	struct il_census census;
};

static int commit_write(void *arg)
{
	struct commit *const commit = arg;
	struct il_world *const world = commit->world;
	struct il_world_store *const store = world->options.store;
	int err;

	if ((err = il_snapshot_write(world, &commit->snapshot, store, &world->ledger)) ||
	    (err = il_ledger_write(&world->ledger, store)))
		return err;

	/*
	 * Take the old marks from the chunks, not the ledger: a commit that reported failure may
	 * still have stored its marks there, and world->census does not count those.
	 */
	commit->census = world->census;
	il_snapshot_for_each(held, &commit->snapshot)
		il_census_replace(&commit->census, held->chunk->mark, held->mark);
	return il_header_put(world, store, &commit->census, world->id_ceiling);
}

static int commit_save(struct commit *commit)
{
	struct il_world *const world = commit->world;
	int err = 0;

	/*
	 * Load the ledger's pages and allocate room for the new marks now, with a placeholder for
	 * each. Then nothing but the store can fail inside the transaction.
	 */
	il_snapshot_for_each(held, &commit->snapshot) {
		const struct il_place *const place = &held->chunk->place;

		if ((err = il_ledger_load(world, place)) ||
		    (err = il_ledger_set(&world->ledger, place,
					 held->count ? IL_MARK_UNKNOWN : IL_MARK_NONE)))
			break;
	}
	if (!err)
		err = il_store_transact(world->options.store, commit_write, commit);
	if (!err) {
		world->census = commit->census;
		il_snapshot_for_each(held, &commit->snapshot)
			held->chunk->mark = held->mark;
	}

	/*
	 * Drop the pages in memory: after a failure, only the store knows which marks it has. But
	 * keep a whole ledger until it has been saved, since it is the only copy.
	 */
	if (!err || !world->ledger.whole)
		il_ledger_clear(&world->ledger);
	return err;
}

static void commit_set_dirty(struct commit *commit, bool dirty)
{
	il_snapshot_for_each(held, &commit->snapshot)
		il_chunk_set_dirty(commit->world, held->chunk, dirty);
}

int il_world_commit(struct il_world *world)
{
	struct commit commit = { .world = world };

	if (!world->options.store)
		return 0;
	il_world_lock_store(world);
	il_world_lock(world);

	int err = il_snapshot_take(world, &commit.snapshot);

	commit_set_dirty(&commit, false);
	il_world_unlock(world);
	if (commit.snapshot.count || (!err && world->repaired))
		err = commit_save(&commit);
	world->repaired &= err != 0;
	il_world_lock(world);
	if (err)
		commit_set_dirty(&commit, true);
	il_snapshot_release(world, &commit.snapshot);
	il_world_unlock(world);
	il_world_unlock_store(world);
	return err;
}
