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

static int give_up(const struct il_world_chunk *chunk, void *world)
{
	return il_world_give_up(world, chunk);
}

static int count_chunk(const struct il_world_chunk *chunk, void *count)
{
	(void)chunk;
	++*(size_t *)count;
	return 0;
}

static size_t count_chunks(struct il_world *world)
{
	size_t count = 0;

	require(!il_world_for_each_chunk(world, count_chunk, &count));
	return count;
}

/* Each page in turn reads as zeros. SQLite cannot write there again, so the rescue is a backup. */
void damage_sector(const char *path)
{
	static const unsigned char zeros[PAGE];
	size_t chunks, rescued = 0;
	struct saved saved;
	uint64_t digest;

	load(path);
	require(!saved_open(&saved, path));
	chunks = count_chunks(saved.world);
	saved_close(&saved);
	for (size_t at = PAGE; at < size; at += PAGE) {
		const int fd = open(path, O_WRONLY);

		require(write(fd, image, size) == (ssize_t)size);
		require(pwrite(fd, zeros, PAGE, (off_t)at) == PAGE && !close(fd));

		const int err = saved_open_with(&saved, path, IL_WORLD_READ_ONLY, IL_WORLD_REPAIR);

		require(!err || err == -EBADMSG);
		if (!err) {
			const int verdict = il_world_verify(saved.world, give_up, saved.world);
			const size_t left = count_chunks(saved.world);

			unlink(beside(path, ".rescued"));
			require(!world_copy(saved.world, beside(path, ".rescued")));
			require(!file_digest(beside(path, ".rescued"), &digest));
			require(verdict ?
					verdict == -EBADMSG && left < chunks && left > chunks / 2 :
					digest == whole);
			rescued += verdict != 0;
		}
		saved_close(&saved);
	}
	require(rescued > size / PAGE / 3, "only %zu of %zu", rescued, size / PAGE);
}
