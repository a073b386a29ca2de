// SPDX-License-Identifier: MIT
#include "store.h"

#include "format.h"

#define STORE_DEFAULT_CHUNK_SIZE 16.0f

/* Ids are reserved so many at a time, since each reservation waits for the disk. */
#define STORE_ID_RANGE ((uint64_t)1 << 20)

static const struct il_place store_meta = { .kind = IL_PLACE_META };
static const struct il_place store_ids = { .kind = IL_PLACE_IDS };

/* Remembers a failure to take, lest a store that drops it make a damaged chunk look empty. */
struct store_taker {
	int (*value)(const void *value, size_t bytes, void *arg);
	int (*key)(const struct il_world_key *key, void *arg);
	void *arg;
	int err;
};

static int store_relay_value(const void *value, size_t bytes, void *arg)
{
	struct store_taker *const taker = arg;

	if (!taker->err)
		taker->err = taker->value(value, bytes, taker->arg);
	return taker->err;
}

static int store_relay_key(const struct il_world_key *key, void *arg)
{
	struct store_taker *const taker = arg;

	if (!taker->err)
		taker->err = taker->key(key, taker->arg);
	return taker->err;
}

int il_store_get(struct il_world *world, const struct il_place *place,
		 int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	struct il_world_store *const store = world->options.store;
	const struct il_world_key key = il_key_of(place);
	struct store_taker taker = { .value = take, .arg = arg };

	il_world_clear_error();

	const int result = store->get(store, &key, store_relay_value, &taker);
	const int err = taker.err ? taker.err : result;

	if (!err)
		return 0;
	if (place->kind == IL_PLACE_CHUNK)
		return il_world_blame(err, "reading chunk (%d, %d, %d)", place->xyz[0],
				      place->xyz[1], place->xyz[2]);
	return il_world_blame(err, "reading the %s",
			      place->kind == IL_PLACE_UNPLACED ? "unplaced records" :
								 "world's header");
}

int il_store_list(struct il_world *world, int (*take)(const struct il_world_key *key, void *arg),
		  void *arg)
{
	struct il_world_store *const store = world->options.store;
	struct store_taker taker = { .key = take, .arg = arg };

	il_world_clear_error();

	const int result = store->list(store, store_relay_key, &taker);
	const int err = taker.err ? taker.err : result;

	return err ? il_world_blame(err, "listing the chunks") : 0;
}

/* Whatever the rollback has to say, the cause is what came before it. */
static int store_roll_back(struct il_world_store *store, int err)
{
	char cause[IL_ERROR_BYTES];

	err = il_world_blame(err, "saving");
	memcpy(cause, il_world_error(), sizeof(cause));
	store->rollback(store);
	return il_world_fail(err, "%s", cause);
}

int il_store_transact(struct il_world *world, int (*write)(struct il_world *world, void *arg),
		      void *arg)
{
	struct il_world_store *const store = world->options.store;

	il_world_clear_error();

	int err = store->begin(store);

	if (err)
		return il_world_blame(err, "saving");
	err = write(world, arg);
	if (!err)
		err = store->commit(store);
	return err ? store_roll_back(store, err) : 0;
}

int il_store_put(struct il_world *world, const struct il_place *place, unsigned char *value,
		 size_t bytes)
{
	struct il_world_store *const store = world->options.store;
	const struct il_world_key key = il_key_of(place);

	il_seal(&key, value, bytes);
	return store->put(store, &key, value, bytes);
}

int il_store_put_meta(struct il_world *world, const struct il_census *census)
{
	unsigned char value[IL_META_BYTES];

	il_meta_write(&(struct il_meta){ world->options.chunk_size, *census }, value);
	return il_store_put(world, &store_meta, value, sizeof(value));
}

static int store_write_ceiling(struct il_world *world, void *ceiling)
{
	unsigned char value[IL_IDS_BYTES];

	il_put64(value, *(const uint64_t *)ceiling);
	return il_store_put(world, &store_ids, value, sizeof(value));
}

static int store_write_first(struct il_world *world, void *ceiling)
{
	const int err = il_store_put_meta(world, &world->census);

	return err ? err : store_write_ceiling(world, ceiling);
}

static int store_take_meta(const void *value, size_t bytes, void *meta)
{
	return il_meta_read(meta, value, bytes);
}

static int store_take_ceiling(const void *value, size_t bytes, void *ceiling)
{
	const struct il_world_key key = il_key_of(&store_ids);
	const int err = il_seal_check(&key, value, bytes);

	if (!err && bytes == IL_IDS_BYTES)
		*(uint64_t *)ceiling = il_get64(value);
	return err;
}

static int store_count_key(const struct il_world_key *key, void *census)
{
	const struct il_place place = il_place_of(key);

	if (!il_place_equal(&place, &store_meta) && !il_place_equal(&place, &store_ids))
		il_census_count(census, key, true);
	return 0;
}

static int store_resume(struct il_world *world, const struct il_meta *meta, uint64_t ceiling)
{
	const float wanted = world->options.chunk_size;

	if (meta->chunk_size == 0 && !ceiling)
		return il_world_fail(-EMEDIUMTYPE, "the store has contents, but no world's header");
	if (meta->chunk_size == 0 || !ceiling)
		return il_world_fail(-EBADMSG, "damaged: part of the world's header is missing");
	if (world->census.chunks != meta->census.chunks ||
	    world->census.digest != meta->census.digest)
		return il_world_fail(-EBADMSG,
				     "damaged: the %llu chunks in the store are not the %llu saved",
				     (unsigned long long)world->census.chunks,
				     (unsigned long long)meta->census.chunks);
	if (wanted != 0 && wanted != meta->chunk_size)
		return il_world_fail(-EINVAL, "the store has chunks of size %g, not %g",
				     (double)meta->chunk_size, (double)wanted);
	world->options.chunk_size = meta->chunk_size;
	world->next_id = world->id_ceiling = ceiling;
	return 0;
}

int il_store_attach(struct il_world *world)
{
	struct il_meta meta = { .chunk_size = 0 };
	uint64_t ceiling = 0;
	int err;

	if (world->options.store) {
		if ((err = il_store_get(world, &store_meta, store_take_meta, &meta)) ||
		    (err = il_store_get(world, &store_ids, store_take_ceiling, &ceiling)) ||
		    (err = il_store_list(world, store_count_key, &world->census)))
			return err;
		if (meta.chunk_size != 0 || ceiling || world->census.chunks)
			return store_resume(world, &meta, ceiling);
	}
	if (world->options.chunk_size == 0)
		world->options.chunk_size = STORE_DEFAULT_CHUNK_SIZE;
	world->next_id = 1;
	world->id_ceiling = world->options.store ? 1 : UINT64_MAX;
	return world->options.store ?
		       il_store_transact(world, store_write_first, &world->id_ceiling) :
		       0;
}

/* The store must know of an id before anyone else does, or a crash could see it used again. */
static int store_reserve_ids(struct il_world *world, uint64_t exhausted)
{
	uint64_t ceiling = exhausted + STORE_ID_RANGE;
	int err = 0;

	if (ceiling < exhausted)
		return il_world_fail(-ENOSPC, "the world has used up its ids");
	il_world_lock_store(world);
	if (world->id_ceiling == exhausted &&
	    !(err = il_store_transact(world, store_write_ceiling, &ceiling))) {
		il_world_lock(world);
		world->id_ceiling = ceiling;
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

		const int err = store_reserve_ids(world, *id);

		if (err)
			return err;
	}
}
