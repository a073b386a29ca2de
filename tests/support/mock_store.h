/* SPDX-License-Identifier: MIT */
/* A store in memory that fails on demand, and aborts if a world breaks its side of the contract. */
#ifndef TEST_WORLD_MOCK_STORE_H
#define TEST_WORLD_MOCK_STORE_H

#include <inlay/container_of.h>
#include <inlay/world.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "require.h"

#define MOCK_MAX_KEYS 256

/* Fails call number @at, counted from 1, and with @lasting every later one too. */
struct mock_fault {
	size_t at;
	bool lasting;
	size_t calls;
};

static inline bool mock_fault_strikes(struct mock_fault *fault)
{
	fault->calls++;
	return fault->at &&
	       (fault->lasting ? fault->calls >= fault->at : fault->calls == fault->at);
}

struct mock_table {
	size_t count;
	struct mock_row {
		struct il_world_key key;
		unsigned char *value;
		size_t bytes;
	} rows[MOCK_MAX_KEYS];
};

struct mock_store {
	struct il_world_store store;
	struct mock_table saved, pending;
	struct mock_fault fault;
	bool commits_anyway; /* a commit that fails has happened all the same */
	bool careless;	     /* drops what @take returns */
	bool is_backup;	     /* may be rolled back though none of its calls has failed */
	bool open, failed;
	size_t gets; /* of chunks that it has */
	size_t listings;
	void (*committed)(struct mock_store *mock);
};

static inline struct mock_store *mock_of(struct il_world_store *store)
{
	return il_container_of(store, struct mock_store, store);
}

static inline struct mock_row *mock_find(struct mock_table *table, const struct il_world_key *key)
{
	for (size_t i = 0; i < table->count; i++) {
		if (!memcmp(&table->rows[i].key, key, sizeof(*key)))
			return &table->rows[i];
	}
	return NULL;
}

static inline void mock_add(struct mock_table *table, const struct il_world_key *key,
			    const void *value, size_t bytes)
{
	unsigned char *const copy = malloc(bytes);

	require(copy && table->count < MOCK_MAX_KEYS);
	table->rows[table->count++] = (struct mock_row){ *key, memcpy(copy, value, bytes), bytes };
}

static inline void mock_remove(struct mock_table *table, const struct il_world_key *key)
{
	struct mock_row *const row = mock_find(table, key);

	if (row) {
		free(row->value);
		*row = table->rows[--table->count];
	}
}

static inline void mock_clear(struct mock_table *table)
{
	while (table->count)
		free(table->rows[--table->count].value);
}

static inline void mock_copy(struct mock_table *to, const struct mock_table *from)
{
	mock_clear(to);
	for (size_t i = 0; i < from->count; i++)
		mock_add(to, &from->rows[i].key, from->rows[i].value, from->rows[i].bytes);
}

static inline int mock_call(struct mock_store *mock, bool in_transaction)
{
	require(mock->open == in_transaction && !(mock->open && mock->failed));
	mock->failed = mock_fault_strikes(&mock->fault);
	return mock->failed ? il_world_fail(-ENOSPC, "the mock is full") : 0;
}

static inline int mock_get(struct il_world_store *store, const struct il_world_key *key,
			   int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	struct mock_store *const mock = mock_of(store);
	const struct mock_row *const row = mock_find(&mock->saved, key);
	int err = mock_call(mock, false);

	mock->gets += row && !key->bytes[0];
	if (!err && row)
		err = take(row->value, row->bytes, arg);
	return mock->careless ? 0 : err;
}

static inline int mock_list(struct il_world_store *store,
			    int (*take)(const struct il_world_key *key, void *arg), void *arg)
{
	struct mock_store *const mock = mock_of(store);
	int err = mock_call(mock, false);

	mock->listings++;
	for (size_t i = 0; !err && i < mock->saved.count; i++)
		err = take(&mock->saved.rows[i].key, arg);
	return mock->careless ? 0 : err;
}

static inline int mock_begin(struct il_world_store *store)
{
	struct mock_store *const mock = mock_of(store);
	const int err = mock_call(mock, false);

	mock->open = !err;
	if (!err)
		mock_copy(&mock->pending, &mock->saved);
	return err;
}

static inline int mock_del(struct il_world_store *store, const struct il_world_key *key)
{
	const int err = mock_call(mock_of(store), true);

	if (!err)
		mock_remove(&mock_of(store)->pending, key);
	return err;
}

static inline int mock_put(struct il_world_store *store, const struct il_world_key *key,
			   const void *value, size_t bytes)
{
	const int err = mock_del(store, key);

	if (!err)
		mock_add(&mock_of(store)->pending, key, value, bytes);
	return err;
}

static inline int mock_commit(struct il_world_store *store)
{
	struct mock_store *const mock = mock_of(store);
	const int err = mock_call(mock, true);

	if (!err || mock->commits_anyway) {
		mock_clear(&mock->saved);
		mock->saved = mock->pending;
		mock->pending.count = 0;
		if (mock->committed)
			mock->committed(mock);
	}
	mock->open = err;
	return err;
}

/* It complains, as a real one may when there is nothing left to undo. That is not the cause. */
static inline void mock_rollback(struct il_world_store *store)
{
	struct mock_store *const mock = mock_of(store);

	require(mock->open && (mock->failed || mock->is_backup));
	mock_clear(&mock->pending);
	mock->open = false;
	il_world_fail(-EINVAL, "nothing to undo");
}

/* Empty or, given @crashed, with what that store would hold if its process died now. */
static inline void mock_init(struct mock_store *mock, const struct mock_store *crashed)
{
	*mock = (struct mock_store){ .store = { .get = mock_get,
						.list = mock_list,
						.begin = mock_begin,
						.put = mock_put,
						.del = mock_del,
						.commit = mock_commit,
						.rollback = mock_rollback } };
	if (crashed)
		mock_copy(&mock->saved, &crashed->saved);
}

static inline void mock_destroy(struct mock_store *mock)
{
	require(!mock->open);
	mock_clear(&mock->saved);
}

#endif
