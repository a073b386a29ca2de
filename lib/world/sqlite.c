// SPDX-License-Identifier: MIT
#include "format.h"

#include <inlay/world_sqlite.h>

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQL_APPLICATION_ID 0x696c7764 /* "ilwd" */
#define SQL_APPLICATION_ID_AT 68
#define SQL_HEADER_BYTES 100

/* Two that open a file at once would otherwise both be refused. */
#define SQL_PATIENCE_MS 100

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

/*
 * SQLite does not note the errno of a failed commit, and what it noted before may be stale. The
 * file keeps its own, but the journal is closed by now, so that leaves errno, which we zeroed.
 */
static int sql_system_error(const struct sql_store *sql, int code)
{
	int cause = (code & 0xff) == SQLITE_CANTOPEN ? sqlite3_system_errno(sql->db) : errno;

	if (!cause)
		sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	if (!cause)
		cause = EIO;
	return il_world_fail(-cause, "%s: %s", sqlite3_errstr(code), strerror(cause));
}

static int sql_error(const struct sql_store *sql, int code)
{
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
		return sql_system_error(sql, code);
	default: /* our statements are sound, so it is the file that is not */
		return il_world_fail(-EBADMSG, "damaged or truncated: %s", sqlite3_errmsg(sql->db));
	}
}

static int sql_run(const struct sql_store *sql, const char *text)
{
	errno = 0;

	const int code = sqlite3_exec(sql->db, text, NULL, NULL, NULL);

	return code == SQLITE_OK ? 0 : sql_error(sql, code);
}

/* Runs a statement, and gives each row to @row if there is one. */
static int sql_query(const struct sql_store *sql, sqlite3_stmt *statement,
		     int (*row)(sqlite3_stmt *statement, void *arg), void *arg)
{
	int code, err = 0;

	errno = 0;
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
		 "CREATE TABLE world (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL); COMMIT",
		 SQL_APPLICATION_ID, IL_FORMAT_VERSION);
	return sql_run(sql, text);
}

/*
 * Before SQLite's first look, which would replay and remove another program's journal or log.
 * Through its descriptor, since closing one of our own would drop the process's lock on the file.
 */
static int sql_recognise(const struct sql_store *sql)
{
	static const char signature[16] = "SQLite format 3", blank[16];
	const char *const name = sqlite3_db_filename(sql->db, "main");
	unsigned char header[SQL_HEADER_BYTES] = { 0 };
	sqlite3_file *file;
	struct stat status;

	if (stat(name, &status))
		return il_world_fail(-errno, "%s", strerror(errno));
	if (!status.st_size)
		return 0;
	errno = 0;

	const size_t size =
		(size_t)(status.st_size < SQL_HEADER_BYTES ? status.st_size : SQL_HEADER_BYTES);
	int code = sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);

	if (code != SQLITE_OK || (code = file->pMethods->xRead(file, header, (int)size, 0)))
		return sql_system_error(sql, code);
	if (__builtin_bswap32(il_get32(header + SQL_APPLICATION_ID_AT)) == SQL_APPLICATION_ID)
		return 0;

	/* The power failed while the file was being started, and the journal will empty it. */
	if (!memcmp(header, blank, sizeof(blank)) && !access(sqlite3_filename_journal(name), F_OK))
		return 0;
	if (memcmp(header, signature, size < sizeof(signature) ? size : sizeof(signature)) != 0)
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world, nor any database");
	if (size < SQL_HEADER_BYTES)
		return il_world_fail(-EBADMSG, "truncated to %zu bytes", size);
	return il_world_fail(-EMEDIUMTYPE, "not an inlay world, but some other database");
}

/*
 * The table's first row is the world's header. If the index had lost that, the file would pass for
 * a foreign store, or for a new one and be written over. The census finds any other lost key.
 */
static int sql_check_index(const struct sql_store *sql)
{
	int64_t found = 1;
	const int err = sql_number(sql,
				   "SELECT EXISTS (SELECT 1 FROM world AS b WHERE b.key = a.key) "
				   "FROM world AS a NOT INDEXED LIMIT 1",
				   &found);

	return err || found ? err : il_world_fail(-EBADMSG, "damaged: the index lacks the header");
}

/* With the file locked, and any interrupted save rolled back. It ends the transaction. */
static int sql_examine(const struct sql_store *sql)
{
	int64_t version = 0, pages = 0, page_size = 0;
	struct stat file;
	int err;

	if (stat(sqlite3_db_filename(sql->db, "main"), &file))
		return il_world_fail(-errno, "%s", strerror(errno));
	if (!file.st_size)
		return sql_format(sql);
	if ((err = sql_number(sql, "PRAGMA user_version", &version)) ||
	    (err = sql_number(sql, "PRAGMA page_count", &pages)) ||
	    (err = sql_number(sql, "PRAGMA page_size", &page_size)))
		return err;

	/* SQLite takes the missing end of a page for zeros. Whole pages it misses itself. */
	if (page_size && file.st_size < pages * page_size && file.st_size % page_size)
		return il_world_fail(-EBADMSG, "truncated: %lld bytes of %lld",
				     (long long)file.st_size, (long long)pages * page_size);
	if (version > IL_FORMAT_VERSION)
		return il_world_fail(-ENOTSUP,
				     "format version %lld is newer than this library's %u",
				     (long long)version, IL_FORMAT_VERSION);
	if (version < 1)
		return il_world_fail(-EBADMSG, "damaged: it has no format version");

	/* Not a commit: SQLite may have touched up its header, in a file that proves damaged. */
	return (err = sql_check_index(sql)) ? err : sql_run(sql, "ROLLBACK");
}

static int sql_connect(struct sql_store *sql, const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world, nor a regular file");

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

	sqlite3_busy_timeout(sql->db, SQL_PATIENCE_MS);

	/*
	 * The world is the cache, so SQLite's own is kept small. Old values are wiped, since their
	 * checksums are good and a damaged pointer could lead to one.
	 */
	if ((err = sql_recognise(sql)) ||
	    (err = sql_run(sql, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
				"PRAGMA cache_size = -512; PRAGMA cell_size_check = ON;"
				"PRAGMA trusted_schema = OFF; BEGIN EXCLUSIVE;"
				"PRAGMA locking_mode = EXCLUSIVE")) ||
	    (err = sql_examine(sql)))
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

	/* SQLite opens, reads and closes files with its own mutexes and the file's lock held. */
	const int cancel_state = il_cancel_disable();
	const int err = sql_connect(sql, path);

	il_cancel_restore(cancel_state);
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
	const int cancel_state = il_cancel_disable();

	for (size_t i = 0; i < SQL_STATEMENTS; i++)
		sqlite3_finalize(sql->statements[i]);
	sqlite3_close(sql->db);
	il_cancel_restore(cancel_state);
	free(sql);
}
