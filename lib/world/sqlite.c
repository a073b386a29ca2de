// SPDX-License-Identifier: MIT
#include "format.h"

#include <inlay/world_sqlite.h>

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SQL_APPLICATION_ID 0x696c7764 /* "ilwd" */

enum sql_statement {
	SQL_GET,
	SQL_LIST,
	SQL_PUT,
	SQL_DEL,
	SQL_STATEMENTS
};

/* Listing looks each key up again: damage to an inner page can hide a key that a scan finds. */
static const char *const sql_text[SQL_STATEMENTS] = {
	[SQL_GET] = "SELECT value FROM world WHERE key = ?1",
	[SQL_LIST] =
		"SELECT key, EXISTS (SELECT 1 FROM world AS b WHERE b.key = a.key) FROM world AS a",
	[SQL_PUT] = "INSERT INTO world VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
	[SQL_DEL] = "DELETE FROM world WHERE key = ?1",
};

struct sql_store {
	struct il_world_store store;
	sqlite3 *db;
	sqlite3_stmt *statements[SQL_STATEMENTS];
};

static struct sql_store *sql_of(struct il_world_store *store)
{
	return il_container_of(store, struct sql_store, store);
}

static int sql_error(const struct sql_store *sql, int code)
{
	const int system_error = sqlite3_system_errno(sql->db);
	const char *const text = sqlite3_errmsg(sql->db);

	switch (code & 0xff) {
	case SQLITE_BUSY:
	case SQLITE_LOCKED:
		return il_world_fail(-EBUSY, "the file is in use by another process or store");
	case SQLITE_NOTADB:
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world: %s", text);
	case SQLITE_NOMEM:
		return il_world_no_memory();
	case SQLITE_FULL:
		return il_world_fail(-ENOSPC, "the disk is full");
	case SQLITE_TOOBIG:
		return il_world_fail(-EFBIG, "a chunk is too large for SQLite");
	case SQLITE_READONLY:
	case SQLITE_PERM:
		return il_world_fail(-EACCES, "%s", text);
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
		return il_world_fail(system_error ? -system_error : -EIO, "%s: %s", text,
				     strerror(system_error ? system_error : EIO));
	default: /* our statements are sound, so it is the file that is not */
		return il_world_fail(-EBADMSG, "damaged or truncated: %s", text);
	}
}

static int sql_run(const struct sql_store *sql, const char *text)
{
	const int code = sqlite3_exec(sql->db, text, NULL, NULL, NULL);

	return code == SQLITE_OK ? 0 : sql_error(sql, code);
}

/* Runs a statement, and gives each row to @row if there is one. */
static int sql_query(const struct sql_store *sql, sqlite3_stmt *statement,
		     int (*row)(sqlite3_stmt *statement, void *arg), void *arg)
{
	int code, err = 0;

	while (!err && (code = sqlite3_step(statement)) != SQLITE_DONE)
		err = code == SQLITE_ROW && row ? row(statement, arg) : sql_error(sql, code);
	sqlite3_reset(statement);
	sqlite3_clear_bindings(statement);
	return err;
}

static sqlite3_stmt *sql_keyed(const struct sql_store *sql, enum sql_statement which,
			       const struct il_world_key *key)
{
	/* It copies nothing, so it cannot fail. */
	sqlite3_bind_blob(sql->statements[which], 1, key->bytes, sizeof(key->bytes), SQLITE_STATIC);
	return sql->statements[which];
}

struct sql_taker {
	int (*value)(const void *value, size_t bytes, void *arg);
	int (*key)(const struct il_world_key *key, void *arg);
	void *arg;
};

static int sql_value_row(sqlite3_stmt *statement, void *arg)
{
	const struct sql_taker *const taker = arg;
	const void *const value = sqlite3_column_blob(statement, 0);

	if (!value && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
		return il_world_no_memory();
	if (!value)
		return il_world_fail(-EBADMSG, "damaged: the value is empty");
	return taker->value(value, (size_t)sqlite3_column_bytes(statement, 0), taker->arg);
}

static int sql_get(struct il_world_store *store, const struct il_world_key *key,
		   int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	const struct sql_store *const sql = sql_of(store);

	return sql_query(sql, sql_keyed(sql, SQL_GET, key), sql_value_row,
			 &(struct sql_taker){ .value = take, .arg = arg });
}

static int sql_key_row(sqlite3_stmt *statement, void *arg)
{
	const struct sql_taker *const taker = arg;
	struct il_world_key key;

	if (sqlite3_column_type(statement, 0) != SQLITE_BLOB ||
	    sqlite3_column_bytes(statement, 0) != sizeof(key.bytes) ||
	    !sqlite3_column_int(statement, 1))
		return il_world_fail(-EBADMSG, "damaged: a key is malformed or out of place");

	const void *const bytes = sqlite3_column_blob(statement, 0);

	if (!bytes)
		return il_world_no_memory();
	memcpy(key.bytes, bytes, sizeof(key.bytes));
	return taker->key(&key, taker->arg);
}

static int sql_list(struct il_world_store *store,
		    int (*take)(const struct il_world_key *key, void *arg), void *arg)
{
	const struct sql_store *const sql = sql_of(store);

	return sql_query(sql, sql->statements[SQL_LIST], sql_key_row,
			 &(struct sql_taker){ .key = take, .arg = arg });
}

static int sql_put(struct il_world_store *store, const struct il_world_key *key, const void *value,
		   size_t bytes)
{
	const struct sql_store *const sql = sql_of(store);
	sqlite3_stmt *const statement = sql_keyed(sql, SQL_PUT, key);
	const int code = sqlite3_bind_blob64(statement, 2, value, bytes, SQLITE_STATIC);

	return code == SQLITE_OK ? sql_query(sql, statement, NULL, NULL) : sql_error(sql, code);
}

static int sql_del(struct il_world_store *store, const struct il_world_key *key)
{
	const struct sql_store *const sql = sql_of(store);

	return sql_query(sql, sql_keyed(sql, SQL_DEL, key), NULL, NULL);
}

/* SQLite ends the transaction by itself after some errors. */
static void sql_rollback(struct il_world_store *store)
{
	sqlite3 *const db = sql_of(store)->db;

	if (!sqlite3_get_autocommit(db))
		sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
}

static int sql_begin(struct il_world_store *store)
{
	sql_rollback(store); /* in case the last one failed too */
	return sql_run(sql_of(store), "BEGIN EXCLUSIVE");
}

static int sql_commit(struct il_world_store *store)
{
	return sql_run(sql_of(store), "COMMIT");
}

static int sql_number_row(sqlite3_stmt *statement, void *number)
{
	*(int64_t *)number = sqlite3_column_int64(statement, 0);
	return 0;
}

static int sql_number(const struct sql_store *sql, const char *text, int64_t *number)
{
	sqlite3_stmt *statement;
	const int code = sqlite3_prepare_v2(sql->db, text, -1, &statement, NULL);
	const int err = code == SQLITE_OK ? sql_query(sql, statement, sql_number_row, number) :
					    sql_error(sql, code);

	sqlite3_finalize(statement);
	return err;
}

static int sql_format(const struct sql_store *sql)
{
	char text[256];

	snprintf(text, sizeof(text),
		 "PRAGMA application_id = %d; PRAGMA user_version = %u;"
		 "CREATE TABLE world (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL)",
		 SQL_APPLICATION_ID, IL_FORMAT_VERSION);
	return sql_run(sql, text);
}

/* With the file locked, and any interrupted save rolled back. */
static int sql_examine(const struct sql_store *sql)
{
	int64_t application = 0, version = 0, pages = 0, page_size = 0;
	struct stat file;
	int err;

	/* Not by opening it: closing any descriptor of a file drops the process's lock on it. */
	if (stat(sqlite3_db_filename(sql->db, "main"), &file))
		return il_world_fail(-errno, "%s", strerror(errno));
	if (!file.st_size)
		return sql_format(sql);
	if ((err = sql_number(sql, "PRAGMA application_id", &application)) ||
	    (err = sql_number(sql, "PRAGMA user_version", &version)) ||
	    (err = sql_number(sql, "PRAGMA page_count", &pages)) ||
	    (err = sql_number(sql, "PRAGMA page_size", &page_size)))
		return err;

	/* SQLite takes the missing end of a page for zeros. */
	if (file.st_size < pages * page_size)
		return il_world_fail(-EBADMSG, "truncated: %lld bytes of %lld",
				     (long long)file.st_size, (long long)pages * page_size);
	if (application != SQL_APPLICATION_ID)
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world, but some other database");
	if (version > IL_FORMAT_VERSION)
		return il_world_fail(-ENOTSUP,
				     "format version %lld is newer than this library's %u",
				     (long long)version, IL_FORMAT_VERSION);
	return version < 1 ? il_world_fail(-EBADMSG, "damaged: it has no format version") : 0;
}

static int sql_connect(struct sql_store *sql, const char *path)
{
	/* So that ":memory:" and "file:x" are files like any other. */
	char *const name = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
	int code = name ? sqlite3_open_v2(name, &sql->db,
					  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
						  SQLITE_OPEN_NOMUTEX,
					  NULL) :
			  SQLITE_NOMEM;
	int err;

	sqlite3_free(name);
	if (code != SQLITE_OK)
		return sql->db ? sql_error(sql, code) : il_world_no_memory();

	/* The world is the cache, so SQLite's own is kept small. */
	if ((err = sql_run(sql, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
				"PRAGMA cache_size = -512; PRAGMA cell_size_check = ON;"
				"PRAGMA trusted_schema = OFF; BEGIN EXCLUSIVE")) ||
	    (err = sql_examine(sql)) || (err = sql_run(sql, "COMMIT")))
		return err;
	for (size_t i = 0; code == SQLITE_OK && i < SQL_STATEMENTS; i++)
		code = sqlite3_prepare_v2(sql->db, sql_text[i], -1, &sql->statements[i], NULL);
	return code == SQLITE_OK ? 0 : sql_error(sql, code);
}

struct il_world_store *il_world_sqlite_open(const char *path)
{
	if (!path || !path[0])
		return il_world_null(il_world_fail(-EINVAL, "the world's file has no name"));

	struct sql_store *const sql = calloc(1, sizeof(*sql));

	if (!sql)
		return il_world_null(il_world_no_memory());
	sql->store = (struct il_world_store){
		.get = sql_get,
		.list = sql_list,
		.begin = sql_begin,
		.put = sql_put,
		.del = sql_del,
		.commit = sql_commit,
		.rollback = sql_rollback,
	};

	const int err = sql_connect(sql, path);

	if (!err)
		return &sql->store;
	il_world_sqlite_close(&sql->store);
	return il_world_null(il_world_blame(err, "%.200s", path));
}

void il_world_sqlite_close(struct il_world_store *store)
{
	if (!store)
		return;

	struct sql_store *const sql = sql_of(store);

	for (size_t i = 0; i < SQL_STATEMENTS; i++)
		sqlite3_finalize(sql->statements[i]);
	sqlite3_close(sql->db);
	free(sql);
}
