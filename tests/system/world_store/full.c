// SPDX-License-Identifier: MIT
/* When the disk fills, the previous save stands, and the commit can be repeated. */
#include "common.h"
#include "writes.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>

#define CHUNKS 30

static long writes_left = LONG_MAX;

/* Once full it stays so, even for the rollback, as on a copy-on-write file system. */
static ssize_t on_write(int fd, const void *data, size_t bytes, off64_t at)
{
	if (writes_left-- > 0)
		return pwrite64(fd, data, bytes, at);
	errno = ENOSPC;
	return -1;
}

static void limit_writes(long step)
{
	writes_left = step < 0 ? LONG_MAX : step;
}

static void limit_size(long step)
{
	struct rlimit limit;

	require(!getrlimit(RLIMIT_FSIZE, &limit));
	limit.rlim_cur = step < 0 ? limit.rlim_max : (rlim_t)step * 2500;
	require(!setrlimit(RLIMIT_FSIZE, &limit));
}

/* Returns whether the save failed. It is then repeated, or else given up. */
static bool save_within(const char *path, void (*limit)(long), long step, int cause, bool repeat)
{
	uint64_t before, after, found;
	struct saved saved;

	unlink(path);
	file_grow(path, CHUNKS);
	require(!file_digest(path, &before) && !saved_open(&saved, path));
	world_grow(saved.world, 2 * CHUNKS);
	require(!world_digest(saved.world, &after) && after != before);
	limit(step);

	const int err = il_world_commit(saved.world);

	if (!repeat)
		saved_close(&saved);
	limit(-1);
	require(!err ||
		(err == -cause && strstr(il_world_error(), cause == EFBIG ? "large" : "full")));
	if (repeat) {
		require(!il_world_sqlite_open(path) && errno == EBUSY);
		require(!world_digest(saved.world, &found) && found == after);
		require(!il_world_commit(saved.world));
		saved_close(&saved);
	}
	require(!file_digest(path, &found) && found == (err && !repeat ? before : after));
	return err;
}

static void sweep(const char *path, void (*limit)(long), int cause)
{
	long step = 0;

	while (save_within(path, limit, step, cause, false))
		require(save_within(path, limit, step++, cause, true));
	require(step > 5);

	/* A file that could not be started is no obstacle later. */
	for (int err = step = 0; !step || err; step++) {
		struct saved saved;

		unlink(path);
		limit(step);
		err = saved_open(&saved, path);
		saved_close(&saved);
		limit(-1);
		require(!err || err == -cause);
		file_grow(path, 1);
	}
}

void full_disk(const char *path)
{
	intercept_writes();
	sweep(path, limit_writes, ENOSPC);
}

void full_limit(const char *path)
{
	signal(SIGXFSZ, SIG_IGN);
	sweep(path, limit_size, EFBIG);
}
