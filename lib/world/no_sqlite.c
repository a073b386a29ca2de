// SPDX-License-Identifier: MIT
/*
 * The calls of <inlay/world_sqlite.h> for a build without SQLite. Opening always fails, but a
 * program links with either build of the library.
 */
#include "internal.h"

#include <inlay/world_sqlite.h>

struct il_world_store *il_world_sqlite_open_with(const char *path, unsigned flags)
{
	(void)flags;
	if (!path || !path[0])
		return il_world_null(il_world_fail(-EINVAL, "the world's file has no name"));
	return il_world_null(
		il_world_fail(-ENOTSUP, "%.200s: inlay-world was built without SQLite", path));
}

struct il_world_store *il_world_sqlite_open(const char *path)
{
	return il_world_sqlite_open_with(path, 0);
}

void il_world_sqlite_close(struct il_world_store *store)
{
	(void)store;
}
