// SPDX-License-Identifier: MIT
/*
 * An LRU cache in a mapped file, which survives kill -9 at any instruction.
 *
 *   lru_file FILE [put KEY VALUE | get KEY | list]...
 *
 * A put that has printed "stored" stays until it is evicted or replaced. A killed put has happened
 * or not, and no value is ever torn. A killed call may leave its key as the least recently used.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache.h"

static const char magic[16] = "inlay lru_file 1";

/* The file gets its name only once it is whole. */
static void create(const char *path)
{
	static struct file empty = { .free = IL_FREELIST_INIT_CAPACITY(SLOTS) };
	char *draft;
	FILE *out;
	int fd;

	memcpy(empty.magic, magic, sizeof(magic));
	if (asprintf(&draft, "%s.XXXXXX", path) < 0 || (fd = mkstemp(draft)) < 0)
		err(1, "%s", path);
	out = fdopen(fd, "w");
	if (!out || !fwrite(&empty, sizeof(empty), 1, out) || fclose(out) ||
	    (link(draft, path) && errno != EEXIST)) {
		warn("%s", path);
		unlink(draft);
		exit(1);
	}
	unlink(draft);
	free(draft);
}

/* The lock lasts until the process ends, however it ends. */
static struct file *map(const char *path)
{
	char found[sizeof(magic)] = "";
	struct file *file;
	struct stat st;
	int fd;

	if (access(path, F_OK))
		create(path);
	fd = open(path, O_RDWR);
	if (fd < 0 || flock(fd, LOCK_EX) || fstat(fd, &st) ||
	    pread(fd, found, sizeof(found), 0) < 0)
		err(1, "%s", path);
	if (memcmp(found, magic, sizeof(magic)) != 0)
		errx(1, "%s: not a cache file: it does not begin with \"%.16s\"", path, magic);
	if (st.st_size != sizeof(*file))
		errx(1, "%s: truncated or of another capacity: %lld bytes instead of %zu", path,
		     (long long)st.st_size, sizeof(*file));
	file = mmap(NULL, sizeof(*file), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", path);
	return file;
}

int main(int argc, char **argv)
{
	static const char usage[] = "usage: lru_file FILE [put KEY VALUE | get KEY | list]...";
	struct il_siphash_key secret;
	const struct entry *entry;
	struct file *file;

	if (argc < 2 || argv[1][0] == '-')
		errx(2, "%s", usage);
	if (getentropy(&secret, sizeof(secret)))
		err(1, "getentropy");
	file = map(argv[1]);
	if (!cache_open(file, secret))
		errx(1, "%s: an entry is damaged", argv[1]);
	for (char **arg = argv + 2; *arg; arg++) {
		if (!strcmp(*arg, "put") && arg[1] && arg[2]) {
			if (strlen(arg[1]) >= sizeof(entry->key) ||
			    strlen(arg[2]) >= sizeof(entry->value))
				errx(2, "a key has at most %zu bytes, and a value %zu",
				     sizeof(entry->key) - 1, sizeof(entry->value) - 1);
			cache_put(arg[1], arg[2]);
			puts("stored");
			arg += 2;
		} else if (!strcmp(*arg, "get") && arg[1]) {
			const char *value = cache_get(*++arg);

			puts(value ? value : "not found");
		} else if (!strcmp(*arg, "list")) {
			il_index_list_for_each_entry(entry, &file->lru, file->entries, age, SLOTS)
				printf("%s %s\n", entry->key, entry->value);
		} else {
			errx(2, "%s", usage);
		}
		if (fflush(stdout))
			err(1, "standard output");
	}
	return 0;
}
