// SPDX-License-Identifier: MIT
/* Wrappers for the calls of a store. It may be the program's own, so its results are checked. */
#include "store.h"

#include "format.h"

/*
 * Remembers the callback's error. A store that dropped it could otherwise make a damaged chunk look
 * like an absent one.
 */
struct store_taker {
	il_take_value *value;
	il_take_place *place;
	void *arg;
	int err;
};

int il_store_check(const struct il_world_store *store)
{
	static const struct il_world_store zero;

	if (store->get && store->list && store->begin && store->put && store->del &&
	    store->commit && store->rollback &&
	    !memcmp(store->reserved_, zero.reserved_, sizeof(zero.reserved_)))
		return 0;
	return il_world_fail(-EINVAL, "the store lacks a call, or has a reserved word set");
}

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
	const struct il_place place = il_place_of(key);
	const bool header = (place.kind == IL_PLACE_META || place.kind == IL_PLACE_IDS) &&
			    il_place_equal(&place, &(struct il_place){ .kind = place.kind });

	if (!taker->err && !header)
		taker->err = taker->place(&place, taker->arg);
	return taker->err;
}

int il_store_blame(int err, const struct il_place *place)
{
	switch (place->kind) {
	case IL_PLACE_CHUNK:
		return il_world_blame(err, "reading chunk (%d, %d, %d)", place->xyz[0],
				      place->xyz[1], place->xyz[2]);
	case IL_PLACE_UNPLACED:
		return il_world_blame(err, "reading the unplaced records");
	case IL_PLACE_META:
	case IL_PLACE_IDS:
		return il_world_blame(err, "reading the world's header");
	default:
		return il_world_blame(err, "reading the %s%s",
				      place->kind == IL_PLACE_INDEX ? "index" : "ledger",
				      err == -EBADMSG ? ", which IL_WORLD_REPAIR rebuilds" : "");
	}
}

int il_store_get(struct il_world_store *store, const struct il_place *place, il_take_value *take,
		 void *arg)
{
	const struct il_world_key key = il_key_of(place);
	struct store_taker taker = { .value = take, .arg = arg };

	il_world_clear_error();

	const int result = store->get(store, &key, store_relay_value, &taker);
	const int err = taker.err ? taker.err : result;

	return err ? il_store_blame(err, place) : 0;
}

int il_store_list(struct il_world_store *store, il_take_place *take, void *arg)
{
	struct store_taker taker = { .place = take, .arg = arg };

	il_world_clear_error();

	const int result = store->list(store, store_relay_key, &taker);
	const int err = taker.err ? taker.err : result;

	return err ? il_world_blame(err, "listing the chunks") : 0;
}

/* Rolls back, and keeps the text of the original error, which the rollback may overwrite. */
static int store_roll_back(struct il_world_store *store, int err)
{
	char cause[IL_ERROR_BYTES];

	err = il_world_blame(err, "saving");
	memcpy(cause, il_world_error(), sizeof(cause));
	store->rollback(store);
	return il_world_fail(err, "%s", cause);
}

int il_store_transact(struct il_world_store *store, int (*write)(void *arg), void *arg)
{
	il_world_clear_error();

	int err = store->begin(store);

	if (err)
		return il_world_blame(err, "saving");
	err = write(arg);
	if (!err)
		err = store->commit(store);
	return err ? store_roll_back(store, err) : 0;
}

int il_store_put(struct il_world_store *store, const struct il_place *place,
		 const unsigned char *value, size_t bytes)
{
	const struct il_world_key key = il_key_of(place);

	return store->put(store, &key, value, bytes);
}

int il_store_del(struct il_world_store *store, const struct il_place *place)
{
	const struct il_world_key key = il_key_of(place);

	return store->del(store, &key);
}
