// SPDX-License-Identifier: MIT
/* A save is stopped before each of its writes: the file is copied there, or the process killed. */
#include "common.h"
#include "writes.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const char *watched;
static size_t copies;
static long writes_to_kill;

static const char *copy_name(const char *path, size_t number)
{
	char suffix[32];

	snprintf(suffix, sizeof(suffix), ".%zu", number);
	return beside(path, suffix);
}

static void copy_file(int from, const char *name)
{
	static unsigned char image[1 << 20];
	const ssize_t bytes = pread(from, image, sizeof(image), 0);
	const int to = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);

	require(bytes > 0 && write(to, image, (size_t)bytes) == bytes && !close(to));
}

static ssize_t on_write(int fd, const void *data, size_t bytes, off64_t at)
{
	struct stat written, file;

	if (watched && !fstat(fd, &written) && !stat(watched, &file) &&
	    written.st_ino == file.st_ino)
		copy_file(fd, copy_name(watched, copies++));
	if (writes_to_kill && !--writes_to_kill && pwrite64(fd, data, bytes / 2, at) >= 0)
		raise(SIGKILL);
	return pwrite64(fd, data, bytes, at);
}

/* Moves what is in the first 100 chunks along, which keeps most keys and changes every value. */
static void shift(struct il_world *world)
{
	struct il_region *const region =
		il_region_begin(world, &(struct il_world_box){ .max.x = 99 }, 0);
	struct il_world_record *record;

	require(region);
	il_region_for_each(record, region)
		record->at[0] += record->at[0] < 99 * 16 ? 16 : -99 * 16;
	require(!il_region_end(region));
}

void torn_copies(const char *path)
{
	uint64_t before, after, found;
	size_t refused = 0;
	struct saved saved;

	intercept_writes();
	require(!file_digest(path, &before) && !saved_open(&saved, path));
	shift(saved.world);
	watched = path;
	require(!il_world_commit(saved.world) && !world_digest(saved.world, &after));
	watched = NULL;
	saved_close(&saved);
	for (size_t i = 0; i < copies; i++) {
		const int err = file_digest(copy_name(path, i), &found);

		require(err ? err == -EBADMSG : found == before || found == after, "copy %zu: %s",
			i, err ? il_world_error() : "read as a world that never was");
		refused += err != 0;
	}
	require(refused && before != after);
}

static int version_of(const char *path)
{
	const int fd = open(path, O_RDONLY);
	unsigned char version = 0;

	require(pread(fd, &version, 1, 63) == 1 && !close(fd));
	return version;
}

/* @path is of version 1. After any kill it is the old world at version 1, or the new one at 2. */
void torn_kills(const char *path)
{
	const int original = open(path, O_RDONLY);
	char *const victim = strdup(beside(path, ".victim"));
	uint64_t before, after, found;
	bool hot = false;
	struct saved saved;
	int status = 1;

	intercept_writes();
	require(!file_digest(path, &before) && !saved_open(&saved, path));
	shift(saved.world);
	require(!world_digest(saved.world, &after) && after != before);
	saved_close(&saved);
	for (long at = 1; status; at++) {
		copy_file(original, victim);
		if (!fork()) {
			require(!saved_open(&saved, victim));
			shift(saved.world);
			writes_to_kill = at;
			require(!il_world_commit(saved.world));
			_exit(0);
		}
		require(wait(&status) > 0 && (!status || WTERMSIG(status) == SIGKILL));

		/* One that only reads cannot undo the save, and says so. */
		const int err = saved_open_with(&saved, victim, IL_WORLD_READ_ONLY, 0);

		require(!err || (err == -EROFS && says("interrupted")));
		hot |= err != 0;
		saved_close(&saved);
		require(!file_digest(victim, &found) &&
			(found == after || (status && found == before)));
		require(version_of(victim) == (found == after ? 2 : 1));
	}
	require(hot);
	free(victim);
}
