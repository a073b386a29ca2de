// SPDX-License-Identifier: MIT
/* Usage: world-store COMMAND FILE. The script beside it runs each command. */
#include "common.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough for inner pages in both of SQLite's trees, and twice, for free space. */
static void grow(const char *path)
{
	file_grow(path, 250);
	file_grow(path, 10);
}

static void refuse_second(const char *path)
{
	int go[2], status;
	struct saved saved;
	char byte = 0;

	require(!pipe(go));

	const pid_t child = fork();

	if (!child) {
		require(!close(go[1]) && read(go[0], &byte, 1) == 1);
		require(saved_open(&saved, path) == -EBUSY && strstr(il_world_error(), "in use"));
		_exit(0);
	}
	require(child > 0 && !saved_open(&saved, path));

	/* Being refused in this process must not drop the lock that keeps the other out. */
	require(!il_world_sqlite_open(path) && errno == EBUSY);
	require(write(go[1], &byte, 1) == 1 && waitpid(child, &status, 0) == child && !status);
	world_grow(saved.world, 3);
	require(!il_world_commit(saved.world));
	saved_close(&saved);
	file_grow(path, 3);
}

/* Returns only if none of SQLite's system calls acted on the request. */
static void *grow_while_cancelled(void *path)
{
	require(!pthread_cancel(pthread_self()));
	file_grow(path, 3);
	file_grow(path, 3);
	return path;
}

static void cancel(const char *path)
{
	pthread_t thread;
	void *result;

	require(!pthread_create(&thread, NULL, grow_while_cancelled, il_unconst_(path)));
	require(!pthread_join(thread, &result) && result == path);
	file_grow(path, 3);
}

static void explain(const char *path)
{
	uint64_t digest;
	const int err = file_digest(path, &digest);

	printf("%s: %s\n", strerror(-err), il_world_error());
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(const char *path);
	} commands[] = {
		{ "write", versions_write },
		{ "read", versions_read },
		{ "flip", damage_flip },
		{ "truncate", damage_truncate },
		{ "sector", damage_sector },
		{ "copies", torn_copies },
		{ "kills", torn_kills },
		{ "flags", opening_flags },
		{ "moved", opening_moved },
		{ "long", opening_long_path },
		{ "enospc", full_disk },
		{ "efbig", full_limit },
		{ "grow", grow },
		{ "second", refuse_second },
		{ "cancel", cancel },
		{ "explain", explain },
	};

	for (size_t i = 0; argc == 3 && i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (!strcmp(argv[1], commands[i].name)) {
			commands[i].run(argv[2]);
			return 0;
		}
	}
	fputs("usage: world-store COMMAND FILE\n", stderr);
	return 2;
}
