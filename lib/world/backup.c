// SPDX-License-Identifier: MIT
/* il_world_backup(): unsaved chunks are copied from memory, and the rest from the store. */
#include "atlas.h"
#include "header.h"
#include "ledger.h"
#include "snapshot.h"

struct backup {
	struct il_world *world;
	struct il_world_store *to;
	struct il_atlas stored; /* the stored chunks that are not in the snapshot */
	struct il_snapshot snapshot;
	struct il_ledger ledger;
	uint64_t ceiling;

	/* The saved marks of the chunks copied so far. At the end this must equal world->census. */
	struct il_census seen;

	/* A copy of the current chunk, so that @to is not called from inside the source's get(). */
	unsigned char *value;
	size_t bytes;
};

static int backup_refuse_key(const struct il_world_key *key, void *arg)
{
	bool *const found = arg;

	(void)key;
	*found = true;
	return -EEXIST;
}

static int backup_check_target(struct il_world_store *to)
{
	bool found = false;

	il_world_clear_error();

	const int err = to->list(to, backup_refuse_key, &found);

	if (found)
		return il_world_fail(-EEXIST, "the store for the backup is not empty");
	return err ? il_world_blame(err, "listing the store for the backup") : 0;
}

static int backup_take(const void *value, size_t bytes, void *arg)
{
	struct backup *const backup = arg;

	backup->value = il_allocator_alloc(backup->world->options.allocator, bytes, 1);
	if (!backup->value)
		return il_world_no_memory();
	memcpy(backup->value, value, bytes);
	backup->bytes = bytes;
	return 0;
}

static int backup_copy_chunk(struct backup *backup, const struct il_place *place)
{
	uint64_t mark;
	int err = il_ledger_read_chunk(backup->world, place, &mark, backup_take, backup);

	il_census_replace(&backup->seen, IL_MARK_NONE, mark);
	if (!backup->value)
		return err;
	if (!err && !(err = il_store_put(backup->to, place, backup->value, backup->bytes)))
		err = il_ledger_set(&backup->ledger, place,
				    il_value_mark(backup->value, backup->bytes));
	il_allocator_free(backup->world->options.allocator, backup->value, backup->bytes);
	backup->value = NULL;
	return err;
}

static int backup_count(const struct il_place *place, uint64_t mark, void *census)
{
	(void)place;
	il_census_replace(census, IL_MARK_NONE, mark);
	return 0;
}

static int backup_write(void *arg)
{
	struct backup *const backup = arg;
	struct il_world *const world = backup->world;
	const struct il_atlas_entry *entry;
	struct il_census census = { 0, 0 };
	int err;

	il_list_for_each_entry(entry, &backup->stored.entries, link) {
		if ((err = backup_copy_chunk(backup, &entry->place)))
			return err;
	}
	il_snapshot_for_each(held, &backup->snapshot)
		il_census_replace(&backup->seen, IL_MARK_NONE, held->chunk->mark);
	if (!il_census_equal(&backup->seen, &world->census))
		return il_world_fail(-EBADMSG,
				     "damaged: the world's store has lost or changed chunks "
				     "while open, which il_world_verify() looks for");
	if ((err = il_snapshot_write(world, &backup->snapshot, backup->to, &backup->ledger)) ||
	    (err = il_ledger_write(&backup->ledger, backup->to)))
		return err;
	il_ledger_for_each(&backup->ledger, backup_count, &census);
	err = il_header_put(world, backup->to, &census, backup->ceiling);
	return err ? err : il_header_put_ceiling(backup->to, backup->ceiling);
}

/* Takes the snapshot, and drops its chunks from backup->stored. Needs world->lock. */
static int backup_freeze(struct backup *backup)
{
	struct il_world *const world = backup->world;
	struct il_atlas_entry *entry, *next;

	il_list_for_each_entry_safe(entry, next, &backup->stored.entries, link) {
		const struct il_chunk *const chunk = il_chunk_find(world, &entry->place);

		if (chunk && chunk->dirty)
			il_list_del(&entry->link);
	}
	backup->ceiling = world->options.store ? world->id_ceiling : world->next_id;
	return il_snapshot_take(world, &backup->snapshot);
}

static int backup_copy(struct backup *backup)
{
	struct il_world *const world = backup->world;

	il_ledger_init(&backup->ledger, world->options.allocator);
	backup->ledger.whole = true;
	il_world_lock(world);

	int err = backup_freeze(backup);

	il_world_unlock(world);
	if (!err)
		err = il_store_transact(backup->to, backup_write, backup);
	il_world_lock(world);
	il_snapshot_release(world, &backup->snapshot);
	il_world_unlock(world);
	il_ledger_clear(&backup->ledger);
	return err;
}

int il_world_backup(struct il_world *world, struct il_world_store *to)
{
	struct backup backup = { .world = world, .to = to };

	if (!to || to == world->options.store)
		return il_world_fail(-EINVAL, "a backup needs a store of its own");

	int err = il_store_check(to);

	if (err)
		return err;
	il_atlas_init(world, &backup.stored);
	il_world_lock_store(world);
	if (!(err = backup_check_target(to)) && !(err = il_atlas_add_saved(world, &backup.stored)))
		err = backup_copy(&backup);
	il_world_unlock_store(world);
	il_atlas_destroy(&backup.stored);
	return err;
}
