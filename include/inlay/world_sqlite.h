/* SPDX-License-Identifier: MIT */
/*
 * A world's store in one SQLite file. It is in inlay-world if SQLite was there when that was built.
 *
 * Opening is O(chunks in the file). A read is O(log chunks), and a commit waits for the disk. The
 * file is locked from open to close, and the store serves one world, from any of its threads.
 *
 * The lock is a POSIX one: the process loses it if it opens and closes the file by other means, so
 * copy it with il_world_backup(). A child of fork() must not use the store. After a crash, the file
 * belongs with the one beside it that ends in "-journal", until it has been opened again.
 *
 * If the file is deleted or renamed while it is open, a save fails with ESTALE.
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
 * without SQLite. EINVAL: @path is NULL or empty. ENAMETOOLONG: the absolute path is over SQLite's
 * limit, which is 504 bytes. Otherwise the system's own error.
 */
IL_API_ IL_MUST_CHECK_ struct il_world_store *il_world_sqlite_open(const char *path);

/**
 * DOC: Flags for opening
 *
 * IL_WORLD_MUST_EXIST refuses to start a world, so that a mistyped path is an error.
 *
 * IL_WORLD_READ_ONLY does too, and never writes. Any number of such stores may have the file open,
 * and keep out one that writes. Whatever would write fails with EROFS.
 */
#define IL_WORLD_MUST_EXIST 0x20U
#define IL_WORLD_READ_ONLY 0x40U

/**
 * il_world_sqlite_open_with() - Open a world's file, with flags.
 * @path: As for il_world_sqlite_open().
 * @flags: Any of the flags for opening. With 0 this is il_world_sqlite_open().
 *
 * Return: The store, or NULL and errno as for il_world_sqlite_open(). ENOENT: the file is missing.
 * ENODATA: it is empty. EROFS: an interrupted save must first be undone, by an open that may write.
 */
IL_API_ IL_MUST_CHECK_ struct il_world_store *il_world_sqlite_open_with(const char *path,
									unsigned flags);

/**
 * il_world_sqlite_close() - Close the file, after its world has been destroyed.
 * @store: From either call that opens, or NULL.
 */
IL_API_ void il_world_sqlite_close(struct il_world_store *store);

IL_END_DECLS_

#endif
