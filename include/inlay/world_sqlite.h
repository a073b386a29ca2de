/* SPDX-License-Identifier: MIT */
/*
 * A world's store in one SQLite file. It is in inlay-world if SQLite was there when that was built.
 *
 * Opening is O(chunks in the file). A read is O(log chunks), and a commit waits for the disk. The
 * file is locked from open to close, and the store serves one world, from any of its threads.
 *
 * The lock is a POSIX one: the process loses it if it opens and closes the file by other means, as
 * to copy it, and a child of fork() must not use the store. After a crash, the file belongs with
 * the one beside it that ends in "-journal", until it has been opened again.
 */
#ifndef IL_WORLD_SQLITE_H_
#define IL_WORLD_SQLITE_H_

#include <inlay/world.h>

IL_BEGIN_DECLS_

/**
 * il_world_sqlite_open() - Open a world's file, or start one.
 * @path: The file's name, never a URI. If it is missing or of length zero, it becomes a new store.
 *
 * Return: The store, or NULL and errno, with il_world_error() set. EBUSY: another process or store
 * has the file open. EBADMSG: it is damaged or truncated. EMEDIUMTYPE: it is some other kind of
 * file, and has been left alone. ENOTSUP: it is of a newer version, or the library was built
 * without SQLite. EINVAL: @path is NULL or empty. Otherwise the system's own error.
 */
IL_API_ IL_MUST_CHECK_ struct il_world_store *il_world_sqlite_open(const char *path);

/**
 * il_world_sqlite_close() - Close the file, after its world has been destroyed.
 * @store: From il_world_sqlite_open(), or NULL.
 */
IL_API_ void il_world_sqlite_close(struct il_world_store *store);

IL_END_DECLS_

#endif
