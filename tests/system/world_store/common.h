/* SPDX-License-Identifier: MIT */
/* What the programs of this folder share. */
#ifndef WORLD_STORE_COMMON_H
#define WORLD_STORE_COMMON_H

#include <inlay/world_sqlite.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/require.h"

enum {
	PLAIN,
	GROUP,
	PACKED,
	RAW,
	TYPES
};

extern const struct il_world_type types[TYPES];

struct saved {
	struct il_world_store *store;
	struct il_world *world;
};

/* files.c. Each that returns an int returns 0 or a negative errno. */
int saved_open(struct saved *saved, const char *path);
int saved_open_with(struct saved *saved, const char *path, unsigned flags, unsigned world_flags);
void saved_close(struct saved *saved);

/* A hash of every record's id, place, type and bytes. */
int world_digest(struct il_world *world, uint64_t *digest);
int file_digest(const char *path, uint64_t *digest);

/* Backs @world up to a new file at @path. */
int world_copy(struct il_world *world, const char *path);

/* @path and then @suffix, valid until the next call. */
const char *beside(const char *path, const char *suffix);

static inline bool says(const char *words)
{
	return strstr(il_world_error(), words);
}

/* Adds a record to each of so many chunks in a row, and moves those that were there along. */
void world_grow(struct il_world *world, int chunks);
void file_grow(const char *path, int chunks);

/* The commands of main.c. */
void versions_write(const char *path);
void versions_read(const char *path);
void damage_flip(const char *path);
void damage_truncate(const char *path);
void damage_sector(const char *path);
void torn_copies(const char *path);
void torn_kills(const char *path);
void opening_flags(const char *path);
void opening_moved(const char *path);
void opening_long_path(const char *path);
void full_disk(const char *path);
void full_limit(const char *path);

#endif
