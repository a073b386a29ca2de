/* SPDX-License-Identifier: MIT */
/* The state of an SQLite store, shared by sqlite_open.c and sqlite.c. */
#ifndef IL_LIB_WORLD_SQLITE_H_
#define IL_LIB_WORLD_SQLITE_H_

#include "format.h"

#include <sqlite3.h>

enum il_sql_statement {
	IL_SQL_GET,
	IL_SQL_LIST,
	IL_SQL_PUT,
	IL_SQL_DEL,
	IL_SQL_STATEMENTS
};

struct il_sql_store {
	struct il_world_store store;
	sqlite3 *db;
	sqlite3_stmt *statements[IL_SQL_STATEMENTS];
	unsigned flags;	 /* from the open; if any is set, the world must already exist */
	int64_t version; /* the file's user_version when it was opened */
};

static inline struct il_sql_store *il_sql_of(struct il_world_store *store)
{
	return il_container_of(store, struct il_sql_store, store);
}

/* These set the text of il_world_error() for SQLite's result @code, and return a negative errno. */
int il_sql_error(const struct il_sql_store *sql, int code);
int il_sql_system_error(const struct il_sql_store *sql, int code);

int il_sql_run(const struct il_sql_store *sql, const char *text);

/* Runs a statement, and gives each row to @row if there is one. */
int il_sql_query(const struct il_sql_store *sql, sqlite3_stmt *statement,
		 int (*row)(sqlite3_stmt *statement, void *arg), void *arg);

/* Makes a store of a connection whose file has been examined. */
int il_sql_prepare(struct il_sql_store *sql);

#endif
