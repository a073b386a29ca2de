// SPDX-License-Identifier: MIT
/* The ways to open a file, and names that are mistyped, too long, or no longer the file's. */
#include "common.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

static int try_open(const char *path, unsigned flags)
{
	struct saved saved;
	const int err = saved_open_with(&saved, path, flags, 0);

	saved_close(&saved);
	return err;
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

static void refuse_new_worlds(const char *path)
{
	for (int i = 1; i < 4; i++) {
		const unsigned flags =
			(i & 1 ? IL_WORLD_MUST_EXIST : 0) | (i & 2 ? IL_WORLD_READ_ONLY : 0);

		require(try_open(path, flags) == -ENOENT && says(path) && size_of(path) < 0);
		require(!close(creat(path, 0644)));
		require(try_open(path, flags) == -ENODATA && says("empty") && !size_of(path));

		/* A store in which no world was ever created. */
		il_world_sqlite_close(il_world_sqlite_open(path));
		require(try_open(path, flags) == -ENODATA && !unlink(path));
	}
	require(try_open(path, IL_WORLD_REPAIR) == -EINVAL && size_of(path) < 0);
}

static void move_one(struct il_world *world)
{
	struct il_region *const region = il_region_begin(world, &(struct il_world_box){ 0 }, 0);

	require(region);
	il_region_first(region)->at[1] += 1;
	require(!il_region_end(region));
}

/* Without the flag, a file that the system will not let us write is opened to read too. */
static void open_unwritable(const char *path, uint64_t whole)
{
	char *const folder = strdup(path);
	struct saved saved;
	uint64_t found;
	int status;

	*strrchr(folder, '/') = '\0';
	require(!chmod(path, 0444) && !chmod(folder, 0755));
	free(folder);
	if (!fork()) {
		require(getuid() || !setuid(NOBODY));
		require(!saved_open(&saved, path) && !try_open(path, 0));
		require(!world_digest(saved.world, &found) && found == whole);
		move_one(saved.world);
		require(il_world_commit(saved.world) == -EACCES);
		_exit(0);
	}
	require(wait(&status) > 0 && !status);
}

void opening_flags(const char *path)
{
	uint64_t whole, found, changed;
	struct saved saved;

	refuse_new_worlds(path);
	file_grow(path, 5);
	require(!file_digest(path, &whole) &&
		!saved_open_with(&saved, path, IL_WORLD_MUST_EXIST, 0));
	require(try_open(path, IL_WORLD_READ_ONLY) == -EBUSY);
	saved_close(&saved);

	/* Readers share the file and keep writers out. What one changes it can save elsewhere. */
	require(!saved_open_with(&saved, path, IL_WORLD_READ_ONLY, 0));
	require(!try_open(path, IL_WORLD_READ_ONLY) && try_open(path, 0) == -EBUSY);
	require(!il_world_commit(saved.world));
	move_one(saved.world);
	require(il_world_commit(saved.world) == -EROFS && says("IL_WORLD_READ_ONLY"));
	require(!world_copy(saved.world, beside(path, ".as")) &&
		!world_digest(saved.world, &changed));
	require(world_copy(saved.world, beside(path, ".as")) == -EEXIST);
	saved_close(&saved);
	require(!file_digest(beside(path, ".as"), &found) && found == changed && found != whole);
	require(!file_digest(path, &found) && found == whole);
	open_unwritable(path, whole);
}

void opening_moved(const char *path)
{
	uint64_t whole, found;
	struct saved saved;

	for (int deleted = 0; deleted < 2; deleted++) {
		require(!saved_open(&saved, path));
		world_grow(saved.world, 5);
		require(!il_world_commit(saved.world));
		world_grow(saved.world, 5);
		require(!world_digest(saved.world, &whole));
		require(deleted ? !unlink(path) : !rename(path, beside(path, ".away")));
		require(il_world_commit(saved.world) == -ESTALE && says("deleted or renamed"));

		/* Nothing is lost: put the name back, or save as another. */
		if (deleted)
			require(!world_copy(saved.world, beside(path, ".new")));
		else
			require(!rename(beside(path, ".away"), path) &&
				!il_world_commit(saved.world));
		saved_close(&saved);
		require(!file_digest(beside(path, deleted ? ".new" : ""), &found) &&
			found == whole);
	}
}

/* The limit is on the absolute path, so a short one in a deep folder meets it too. */
void opening_long_path(const char *path)
{
	static char name[6000];
	size_t length = (size_t)sprintf(name, "%s", path);

	while (length < 400) {
		require(!mkdir(name, 0755));
		length += (size_t)sprintf(name + length, "/%090d", 0);
	}
	require(!mkdir(name, 0755) && !chdir(name));

	char *const file = name + length + 1;

	name[length] = '/';
	memset(file, 'w', 504 - length - 1);
	file_grow(name, 3);
	require(!try_open(file, IL_WORLD_MUST_EXIST));
	for (size_t i = 0; i < 3; i++) {
		memset(file, 'w', (size_t[]){ 505, 560, sizeof(name) - 1 }[i] - length - 1);
		require(try_open(name, 0) == -ENAMETOOLONG && says("limit of 504 bytes"));
		require(try_open(file, 0) == -ENAMETOOLONG && size_of(file) < 0);
	}
}
