// SPDX-License-Identifier: MIT
/* Giving out ids, none of them twice. */
#include "header.h"
#include "store.h"

/* How many ids are reserved at once. It is large because each reservation waits for the disk. */
#define IDS_RANGE ((uint64_t)1 << 20)

struct ids_range {
	struct il_world_store *store;
	uint64_t ceiling;
};

static int ids_write(void *arg)
{
	const struct ids_range *const range = arg;

	return il_header_put_ceiling(range->store, range->ceiling);
}

/*
 * Raises id_ceiling from @exhausted, unless another thread has. The store gets the new ceiling
 * before any id below it is given out, or that id could be given out again after a crash.
 */
static int ids_reserve(struct il_world *world, uint64_t exhausted)
{
	struct ids_range range = { world->options.store, exhausted + IDS_RANGE };
	int err = 0;

	if (range.ceiling < exhausted)
		return il_world_fail(-ENOSPC, "the world has used up its ids");
	il_world_lock_store(world);
	if (world->id_ceiling == exhausted &&
	    !(err = il_store_transact(range.store, ids_write, &range))) {
		il_world_lock(world);
		world->id_ceiling = range.ceiling;
		il_world_unlock(world);
	}
	il_world_unlock_store(world);
	return err;
}

int il_world_new_id(struct il_world *world, uint64_t *id)
{
	for (;;) {
		il_world_lock(world);

		const bool reserved = world->next_id < world->id_ceiling;

		*id = world->next_id;
		world->next_id += reserved;
		il_world_unlock(world);
		if (reserved)
			return 0;

		const int err = ids_reserve(world, *id);

		if (err)
			return err;
	}
}
