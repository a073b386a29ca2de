// SPDX-License-Identifier: MIT
/*
 * The part of il_world_create() that deals with the store: starting a world in an empty one, or
 * resuming the world that is there. Only starting a world writes to the store.
 */
#include "audit.h"
#include "index.h"
#include "store.h"

#define ATTACH_DEFAULT_CHUNK_SIZE 16.0f

static int attach_write_first(void *arg)
{
	struct il_world *const world = arg;
	struct il_world_store *const store = world->options.store;
	const int err = il_header_put(world, store, &world->census, world->id_ceiling);

	return err ? err : il_header_put_ceiling(store, world->id_ceiling);
}

static int attach_start(struct il_world *world)
{
	struct il_world_store *const store = world->options.store;

	if (world->options.chunk_size == 0)
		world->options.chunk_size = ATTACH_DEFAULT_CHUNK_SIZE;
	world->next_id = 1;
	world->id_ceiling = store ? 1 : UINT64_MAX;
	return store ? il_store_transact(store, attach_write_first, world) : 0;
}

/* Whether the ledger must be made from the chunks. Making it checks the store, as an audit would. */
static bool attach_needs_ledger(const struct il_world *world, const struct il_header *header)
{
	return world->repaired || header->version == 1;
}

static int attach_resume(struct il_world *world, const struct il_header *header)
{
	const float wanted = world->options.chunk_size;
	int err = 0;

	if (wanted != 0 && wanted != header->chunk_size)
		return il_world_fail(-EINVAL, "the store has chunks of size %g, not %g",
				     (double)header->chunk_size, (double)wanted);
	world->options.chunk_size = header->chunk_size;
	world->next_id = world->id_ceiling = header->ceiling;
	world->census = header->census;
	if (attach_needs_ledger(world, header))
		err = il_rebuild_ledger(world, header);
	if (!err && (world->repaired || header->lacks_index))
		err = il_index_rebuild(world);
	return err;
}

int il_world_attach(struct il_world *world)
{
	struct il_header header;
	int err = il_header_load(world, &header);

	if (err)
		return err;
	world->repaired = header.version && world->options.flags & IL_WORLD_REPAIR;
	if (world->options.store && !attach_needs_ledger(world, &header) &&
	    (err = il_audit(world, &header)))
		return err;
	return header.version ? attach_resume(world, &header) : attach_start(world);
}
