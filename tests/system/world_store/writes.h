/* SPDX-License-Identifier: MIT */
/* Stands between SQLite and the disk. */
#ifndef WORLD_STORE_WRITES_H
#define WORLD_STORE_WRITES_H

#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/require.h"

/* For the includer to define. */
static ssize_t on_write(int fd, const void *data, size_t bytes, off64_t at);

static inline void intercept_writes(void)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
	const char *name = vfs->xGetSystemCall(vfs, "pwrite64") ? "pwrite64" : "pwrite";

	require(!vfs->xSetSystemCall(vfs, name, (sqlite3_syscall_ptr)on_write));
}

#endif
