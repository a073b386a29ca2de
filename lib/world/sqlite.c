// SPDX-License-Identifier: MIT
/* The calls of a store, on an SQLite file that sqlite_open.c has opened. */
#include "sqlite.h"

#include <inlay/world_sqlite.h>

#include <stdio.h>

/* Listing looks each key up again: damage to an inner page can hide a key that a scan finds. */
static const char *const sql_text[IL_SQL_STATEMENTS] = {
	[IL_SQL_GET] = "SELECT value FROM world WHERE key = ?1",
	[IL_SQL_LIST] =
		"SELECT key, EXISTS (SELECT 1 FROM world AS b WHERE b.key = a.key) FROM world AS a",
	[IL_SQL_PUT] =
		"INSERT INTO world VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
	[IL_SQL_DEL] = "DELETE FROM world WHERE key = ?1",
};

/*
 * Finds the errno behind an I/O error. sqlite3_system_errno() is not set by a failed commit and may
 * be stale, so it is used only for a failed open. Otherwise take errno, which the caller zeroed
 * before it called SQLite: nothing else remembers an error on the journal, which is closed by now.
 * Failing that, ask the database file for its last errno.
 */
int il_sql_system_error(const struct il_sql_store *sql, int code)
{
	int cause = (code & 0xff) == SQLITE_CANTOPEN ? sqlite3_system_errno(sql->db) : errno;

	if (!cause)
		sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	if (!cause)
		cause = EIO;
	return il_world_fail(-cause, "%s: %s", sqlite3_errstr(code), strerror(cause));
}

static int sql_moved(void)
{
	return il_world_fail(-ESTALE, "the file has been deleted or renamed since it was opened");
}

int il_sql_error(const struct il_sql_store *sql, int code)
{
	if (sqlite3_extended_errcode(sql->db) == SQLITE_READONLY_DBMOVED)
		return sql_moved();
	if (sqlite3_extended_errcode(sql->db) == SQLITE_READONLY_ROLLBACK)
		return il_world_fail(-EROFS,
				     "a save was interrupted, and only an open that may write "
				     "can undo it");
	switch (code & 0xff) {
	case SQLITE_BUSY:
	case SQLITE_LOCKED:
		return il_world_fail(-EBUSY, "the file is in use by another process or store");
	case SQLITE_NOMEM:
		return il_world_no_memory();
	case SQLITE_FULL:
		return il_world_fail(-ENOSPC, "the disk is full");
	case SQLITE_TOOBIG:
		return il_world_fail(-EFBIG, "a chunk is too large for SQLite");
	case SQLITE_READONLY:
	case SQLITE_PERM:
		return il_world_fail(-EACCES, "%s", sqlite3_errmsg(sql->db));
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
		return il_sql_system_error(sql, code);
	default: /* our statements are sound, so it is the file that is not */
		return il_world_fail(-EBADMSG, "damaged or truncated: %s", sqlite3_errmsg(sql->db));
	}
}

int il_sql_run(const struct il_sql_store *sql, const char *text)
{
	errno = 0;

	const int code = sqlite3_exec(sql->db, text, NULL, NULL, NULL);

	return code == SQLITE_OK ? 0 : il_sql_error(sql, code);
}

int il_sql_query(const struct il_sql_store *sql, sqlite3_stmt *statement,
		 int (*row)(sqlite3_stmt *statement, void *arg), void *arg)
{
	int code, err = 0;

	errno = 0;
	while (!err && (code = sqlite3_step(statement)) != SQLITE_DONE)
		err = code == SQLITE_ROW && row ? row(statement, arg) : il_sql_error(sql, code);
	sqlite3_reset(statement);
	sqlite3_clear_bindings(statement);
	return err;
}

static sqlite3_stmt *sql_keyed(const struct il_sql_store *sql, enum il_sql_statement which,
			       const struct il_world_key *key)
{
	/* With SQLITE_STATIC the bind copies nothing, so it cannot fail. */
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
	const struct il_sql_store *const sql = il_sql_of(store);

	return il_sql_query(sql, sql_keyed(sql, IL_SQL_GET, key), sql_value_row,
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
	const struct il_sql_store *const sql = il_sql_of(store);

	return il_sql_query(sql, sql->statements[IL_SQL_LIST], sql_key_row,
			    &(struct sql_taker){ .key = take, .arg = arg });
}

/* The file's user_version follows the header's version, in the same transaction. */
static int sql_follow_header(const struct il_sql_store *sql, const struct il_world_key *key,
			     const unsigned char *value, size_t bytes)
{
	char text[48];

	if (key->bytes[0] != IL_PLACE_META || bytes < IL_HEADER_VERSION_AT + sizeof(uint32_t) ||
	    sql->version == IL_FORMAT_VERSION ||
	    il_get32(value + IL_HEADER_VERSION_AT) != IL_FORMAT_VERSION)
		return 0;
	snprintf(text, sizeof(text), "PRAGMA user_version = %u", IL_FORMAT_VERSION);
	return il_sql_run(sql, text);
}

static int sql_put(struct il_world_store *store, const struct il_world_key *key, const void *value,
		   size_t bytes)
{
	const struct il_sql_store *const sql = il_sql_of(store);
	const int err = sql_follow_header(sql, key, value, bytes);

	if (err)
		return err;

	sqlite3_stmt *const statement = sql_keyed(sql, IL_SQL_PUT, key);
	const int code = sqlite3_bind_blob64(statement, 2, value, bytes, SQLITE_STATIC);

	return code == SQLITE_OK ? il_sql_query(sql, statement, NULL, NULL) :
				   il_sql_error(sql, code);
}

static int sql_del(struct il_world_store *store, const struct il_world_key *key)
{
	const struct il_sql_store *const sql = il_sql_of(store);

	return il_sql_query(sql, sql_keyed(sql, IL_SQL_DEL, key), NULL, NULL);
}

/* SQLite ends the transaction by itself after some errors. */
static void sql_rollback(struct il_world_store *store)
{
	sqlite3 *const db = il_sql_of(store)->db;

	if (!sqlite3_get_autocommit(db))
		sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
}

/*
 * Fails if the file was deleted or renamed. SQLite checks that only when it opens the journal,
 * which in exclusive locking mode it does just once.
 */
static int sql_check_in_place(const struct il_sql_store *sql)
{
	int moved = 0;

	sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return moved ? sql_moved() : 0;
}

static int sql_begin(struct il_world_store *store)
{
	const struct il_sql_store *const sql = il_sql_of(store);

	if (sql->flags & IL_WORLD_READ_ONLY)
		return il_world_fail(-EROFS, "the file was opened with IL_WORLD_READ_ONLY");
	sql_rollback(store); /* in case the previous rollback failed */

	const int err = sql_check_in_place(sql);

	return err ? err : il_sql_run(sql, "BEGIN EXCLUSIVE");
}

static int sql_commit(struct il_world_store *store)
{
	const struct il_sql_store *const sql = il_sql_of(store);
	const int err = il_sql_run(sql, "COMMIT");

	return err ? err : sql_check_in_place(sql);
}

int il_sql_prepare(struct il_sql_store *sql)
{
	int code = SQLITE_OK;

	sql->store = (struct il_world_store){
		.get = sql_get,
		.list = sql_list,
		.begin = sql_begin,
		.put = sql_put,
		.del = sql_del,
		.commit = sql_commit,
		.rollback = sql_rollback,
	};
	for (size_t i = 0; code == SQLITE_OK && i < IL_SQL_STATEMENTS; i++)
		code = sqlite3_prepare_v2(sql->db, sql_text[i], -1, &sql->statements[i], NULL);
	return code == SQLITE_OK ? 0 : il_sql_error(sql, code);
}
