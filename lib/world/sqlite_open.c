// SPDX-License-Identifier: MIT
/* Opening a world's SQLite file, and checking before any write that it is a world, and whole. */
#include "sqlite.h"

#include <inlay/world_sqlite.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQL_KNOWN_FLAGS (IL_WORLD_MUST_EXIST | IL_WORLD_READ_ONLY)

#define SQL_APPLICATION_ID 0x696c7764 /* "ilwd" */
#define SQL_APPLICATION_ID_AT 68
#define SQL_HEADER_BYTES 100

/* How long to wait for the file's lock. Without a wait, two opens at once could both be refused. */
#define SQL_PATIENCE_MS 100

static int sql_number_row(sqlite3_stmt *statement, void *number)
{
	*(int64_t *)number = sqlite3_column_int64(statement, 0);
	return 0;
}

static int sql_number(const struct il_sql_store *sql, const char *text, int64_t *number)
{
	sqlite3_stmt *statement;
	const int code = sqlite3_prepare_v2(sql->db, text, -1, &statement, NULL);
	const int err = code == SQLITE_OK ? il_sql_query(sql, statement, sql_number_row, number) :
					    il_sql_error(sql, code);

	sqlite3_finalize(statement);
	return err;
}

static int sql_refuse_empty(void)
{
	return il_world_fail(-ENODATA, "the file is empty, and holds no world");
}

static int sql_format(struct il_sql_store *sql)
{
	char text[256];

	sql->version = IL_FORMAT_VERSION;
	snprintf(text, sizeof(text),
		 "PRAGMA application_id = %d; PRAGMA user_version = %u;"
		 "CREATE TABLE world (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL); COMMIT",
		 SQL_APPLICATION_ID, IL_FORMAT_VERSION);
	return il_sql_run(sql, text);
}

/*
 * Checks from its first bytes that the file is a world. This must come before SQLite first reads
 * it, which would replay and remove another program's journal or log. It reads through SQLite's
 * descriptor, since closing one of our own would drop the process's POSIX lock on the file.
 */
static int sql_recognise(const struct il_sql_store *sql)
{
	static const char signature[16] = "SQLite format 3", blank[16];
	const char *const name = sqlite3_db_filename(sql->db, "main");
	unsigned char header[SQL_HEADER_BYTES] = { 0 };
	sqlite3_file *file;
	struct stat status;

	if (stat(name, &status))
		return il_world_fail(-errno, "%s", strerror(errno));
	if (!status.st_size)
		return sql->flags ? sql_refuse_empty() : 0;
	errno = 0;

	const size_t size =
		(size_t)(status.st_size < SQL_HEADER_BYTES ? status.st_size : SQL_HEADER_BYTES);
	int code = sqlite3_file_control(sql->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);

	if (code != SQLITE_OK || (code = file->pMethods->xRead(file, header, (int)size, 0)))
		return il_sql_system_error(sql, code);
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
 * Checks that SQLite's index on the keys finds the table's first row. If that index had lost every
 * key, the file would pass for a new store and be overwritten. il_audit() notices other lost keys.
 */
static int sql_check_index(const struct il_sql_store *sql)
{
	int64_t found = -1;
	const int err = sql_number(sql,
				   "SELECT EXISTS (SELECT 1 FROM world AS b WHERE b.key = a.key) "
				   "FROM world AS a NOT INDEXED LIMIT 1",
				   &found);

	if (!err && found < 0 && sql->flags)
		return sql_refuse_empty();
	return err || found ? err : il_world_fail(-EBADMSG, "damaged: the index lacks a key");
}

/*
 * Checks the file's size and version, or formats an empty file. Call it inside the opening
 * transaction, which it ends on success.
 */
static int sql_examine(struct il_sql_store *sql)
{
	int64_t version = 0, pages = 0, page_size = 0;
	struct stat file;
	int err;

	/* First, since this is what takes the lock on a file that is only read. */
	if ((err = sql_number(sql, "PRAGMA user_version", &version)))
		return err;
	if (stat(sqlite3_db_filename(sql->db, "main"), &file))
		return il_world_fail(-errno, "%s", strerror(errno));
	if (!file.st_size)
		return sql->flags ? sql_refuse_empty() : sql_format(sql);
	if ((err = sql_number(sql, "PRAGMA page_count", &pages)) ||
	    (err = sql_number(sql, "PRAGMA page_size", &page_size)))
		return err;

	/* SQLite notices missing pages, but reads a partial page as if it ended in zeros. */
	if (page_size && file.st_size < pages * page_size && file.st_size % page_size)
		return il_world_fail(-EBADMSG, "truncated: %lld bytes of %lld",
				     (long long)file.st_size, (long long)pages * page_size);
	if (version > IL_FORMAT_VERSION)
		return il_world_fail(-ENOTSUP,
				     "format version %lld is newer than this library's %u",
				     (long long)version, IL_FORMAT_VERSION);
	if (version < 1)
		return il_world_fail(-EBADMSG, "damaged: it has no format version");
	sql->version = version;

	/* Roll back: SQLite may have updated its header, and the file may yet prove damaged. */
	return (err = sql_check_index(sql)) ? err : il_sql_run(sql, "ROLLBACK");
}

/*
 * Refuses a path that is too long for SQLite, whose own error would not say why. The limit applies
 * to the absolute name of the journal.
 */
static int sql_check_name(const char *name)
{
	sqlite3_vfs *const vfs = sqlite3_vfs_find(NULL);
	char full[2 * PATH_MAX] = "";

	if (!vfs)
		return il_world_no_memory();

	const size_t limit = (size_t)vfs->mxPathname - strlen("-journal");

	/* Any other fault of the name is found, and explained, by the open. */
	vfs->xFullPathname(vfs, name, sizeof(full) - 1, full);
	if (strlen(full) > limit || strlen(name) >= PATH_MAX)
		return il_world_fail(-ENAMETOOLONG,
				     "the absolute path is over SQLite's limit of %zu bytes",
				     limit);
	return 0;
}

static int sql_open(struct il_sql_store *sql, const char *path)
{
	int mode = sql->flags & IL_WORLD_READ_ONLY ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;

	if (!sql->flags)
		mode |= SQLITE_OPEN_CREATE;

	/* So that ":memory:" and "file:x" are files like any other. */
	char *const name = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
	int err = name ? sql_check_name(name) : il_world_no_memory();

	if (!err) {
		const int code = sqlite3_open_v2(name, &sql->db, mode | SQLITE_OPEN_NOMUTEX, NULL);

		if (code != SQLITE_OK)
			err = sql->db ? il_sql_error(sql, code) : il_world_no_memory();
	}
	sqlite3_free(name);
	return err;
}

static int sql_connect(struct il_sql_store *sql, const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world, nor a regular file");

	int err = sql_open(sql, path);

	if (err)
		return err;
	sqlite3_busy_timeout(sql->db, SQL_PATIENCE_MS);

	/*
	 * The world is the cache, so SQLite's own is kept small. Old values are wiped, since their
	 * checksums are good and a damaged pointer could lead to one.
	 */
	if ((err = sql_recognise(sql)) ||
	    (err = il_sql_run(sql, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
				   "PRAGMA cache_size = -512; PRAGMA cell_size_check = ON;"
				   "PRAGMA trusted_schema = OFF")) ||
	    (err = il_sql_run(sql,
			      sql->flags & IL_WORLD_READ_ONLY ? "BEGIN" : "BEGIN EXCLUSIVE")) ||
	    (err = il_sql_run(sql, "PRAGMA locking_mode = EXCLUSIVE")) || (err = sql_examine(sql)))
		return err;
	return il_sql_prepare(sql);
}

struct il_world_store *il_world_sqlite_open_with(const char *path, unsigned flags)
{
	if (!path || !path[0])
		return il_world_null(il_world_fail(-EINVAL, "the world's file has no name"));
	if (flags & ~SQL_KNOWN_FLAGS)
		return il_world_null(il_world_fail(-EINVAL, "unknown flags %#x for a file", flags));

	struct il_sql_store *const sql = calloc(1, sizeof(*sql));

	if (!sql)
		return il_world_null(il_world_no_memory());
	sql->flags = flags;

	/* SQLite opens, reads and closes files with its own mutexes and the file's lock held. */
	const int cancel_state = il_cancel_disable();
	const int err = sql_connect(sql, path);

	il_cancel_restore(cancel_state);
	if (!err)
		return &sql->store;
	il_world_sqlite_close(&sql->store);
	return il_world_null(il_world_blame(err, "%.200s", path));
}

struct il_world_store *il_world_sqlite_open(const char *path)
{
	return il_world_sqlite_open_with(path, 0);
}

void il_world_sqlite_close(struct il_world_store *store)
{
	if (!store)
		return;

	struct il_sql_store *const sql = il_sql_of(store);
	const int cancel_state = il_cancel_disable();

	for (size_t i = 0; i < IL_SQL_STATEMENTS; i++)
		sqlite3_finalize(sql->statements[i]);
	sqlite3_close(sql->db);
	il_cancel_restore(cancel_state);
	free(sql);
}
