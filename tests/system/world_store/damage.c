// SPDX-License-Identifier: MIT
/* A damaged file gives the whole world or an error that says so, and is not written to. */
#include "common.h"
#include "support/random.h"

#include <fcntl.h>
#include <unistd.h>

#define PAGE 4096
#define MAX_FILE (1 << 20)

static unsigned char image[MAX_FILE];
static size_t size, refused;
static uint64_t whole;

/* No descriptor stays open, since closing one would drop SQLite's lock. */
static size_t slurp(const char *path, unsigned char *to)
{
	const int fd = open(path, O_RDONLY);
	const ssize_t bytes = read(fd, to, MAX_FILE);

	require(bytes >= 0 && bytes < MAX_FILE && !close(fd));
	return (size_t)bytes;
}

static void load(const char *path)
{
	require(!file_digest(path, &whole));
	size = slurp(path, image);
}

static bool says(const char *word)
{
	return strstr(il_world_error(), word);
}

/* Only SQLite's application id and user version can pass for another kind of file. */
static bool names_cause(int err, size_t bytes, size_t at)
{
	if (bytes < size)
		return err == -EBADMSG && says("truncated");
	if (err == -EMEDIUMTYPE)
		return at / 4 == 68 / 4 && says("not an inlay world");
	if (err == -ENOTSUP)
		return at / 4 == 60 / 4 && says("newer");
	return err == -EBADMSG && (says("damaged") || says("truncated"));
}

static void try(const char *path, size_t bytes, size_t at, unsigned char value)
{
	static unsigned char after[MAX_FILE];
	const unsigned char was = image[at];
	const int fd = open(path, O_WRONLY);
	uint64_t digest = 0;

	image[at] = value;
	require(write(fd, image, bytes) == (ssize_t)bytes && !ftruncate(fd, (off_t)bytes));
	require(!close(fd));

	const int err = file_digest(path, &digest);

	require(err ? names_cause(err, bytes, at) : digest == whole,
		"%zu bytes of %zu, byte %zu from %#x to %#x: %s", bytes, size, at, was, value,
		err ? "refused for another cause" : "read as another world");
	require(slurp(path, after) == bytes && !memcmp(after, image, bytes));
	refused += err != 0;
	image[at] = was;
}

void damage_flip(const char *path)
{
	uint64_t state = test_seed();

	load(path);

	/* All that is in use of a small file; of a large one, the pages' heads and a sample. */
	const bool small = size <= 5 * PAGE;

	for (size_t at = 0; at < size; at++) {
		const bool head = at < 112 || at % PAGE < 12;

		if (head && image[at])
			try(path, size, at, 0);
		if (head ? small || image[at] : small ? image[at] : !test_below(&state, 400))
			try(path, size, at,
			    (unsigned char)(image[at] ^ 1 << test_below(&state, 8)));
	}
	require(refused > 100);
}

void damage_truncate(const char *path)
{
	size_t tried = 0;

	load(path);
	for (size_t bytes = 1; bytes < size; bytes++) {
		if (bytes < 128 || (bytes + 1) % PAGE < 3 || bytes % 251 == 0) {
			try(path, bytes, 0, image[0]);
			tried++;
		}
	}
	require(refused == tried);
}
