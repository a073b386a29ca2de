// SPDX-License-Identifier: MIT
#include "common.h"

#include <inlay/hash.h>

int saved_open_with(struct saved *saved, const char *path, unsigned flags, unsigned world_flags)
{
	*saved = (struct saved){ .store = il_world_sqlite_open_with(path, flags) };
	if (saved->store)
		saved->world = il_world_create(
			types, TYPES,
			&(struct il_world_options){ .store = saved->store, .flags = world_flags });
	return saved->world ? 0 : -errno;
}

int saved_open(struct saved *saved, const char *path)
{
	return saved_open_with(saved, path, 0, 0);
}

const char *beside(const char *path, const char *suffix)
{
	static char name[8192];

	snprintf(name, sizeof(name), "%s%s", path, suffix);
	return name;
}

int world_copy(struct il_world *world, const char *path)
{
	struct il_world_store *const to = il_world_sqlite_open(path);
	const int err = to ? il_world_backup(world, to) : -errno;

	il_world_sqlite_close(to);
	return err;
}

void saved_close(struct saved *saved)
{
	require(!il_world_destroy(saved->world));
	il_world_sqlite_close(saved->store);
}

struct survey {
	struct il_world *world;
	uint64_t digest;
};

static void mix(struct survey *survey, const void *data, size_t bytes)
{
	static const struct il_siphash_key key;

	survey->digest = il_hash_u64(il_siphash(data, bytes, &key), survey->digest);
}

static int survey_box(struct survey *survey, const struct il_world_box *box, unsigned flags)
{
	struct il_region *region = il_region_begin(survey->world, box, flags | IL_REGION_READ);
	struct il_world_record *record;

	if (!region)
		return -errno;
	il_region_for_each(record, region) {
		mix(survey, &record->id, sizeof(record->id));
		mix(survey, record->at, sizeof(record->at));
		mix(survey, &record->type, sizeof(record->type));
		mix(survey, &record->size, sizeof(record->size));
		if (record->type == RAW) /* the others hold pointers */
			mix(survey, record->data, record->size);
	}
	il_region_abort(region);
	return 0;
}

static int survey_chunk(const struct il_world_chunk *chunk, void *survey)
{
	mix(survey, chunk, sizeof(*chunk));
	return survey_box(survey, &(struct il_world_box){ *chunk, *chunk }, 0);
}

int world_digest(struct il_world *world, uint64_t *digest)
{
	struct survey survey = { .world = world };
	int err = il_world_for_each_chunk(world, survey_chunk, &survey);

	if (!err)
		err = survey_box(&survey, NULL, IL_REGION_UNPLACED);
	*digest = survey.digest;
	return err;
}

int file_digest(const char *path, uint64_t *digest)
{
	struct saved saved;
	int err = saved_open(&saved, path);

	if (!err)
		err = world_digest(saved.world, digest);
	saved_close(&saved);
	return err;
}

void world_grow(struct il_world *world, int chunks)
{
	const struct il_world_box box = { .max = { chunks, 0, 0 } };
	struct il_region *region = il_region_begin(world, &box, 0);
	struct il_world_record *record;

	require(region);
	il_region_for_each(record, region)
		record->at[0] += 16;
	for (int i = 0; i < chunks; i++) {
		require(record = il_region_create_begin(region, RAW, i % 100 ? 40 : 5000));
		memset(record->data, i + 1, record->size);
		record->at[0] = 16.0f * (float)i;
		require(!il_region_create_end(region, record));
	}
	require(!il_region_end(region));
}

void file_grow(const char *path, int chunks)
{
	struct saved saved;

	require(!saved_open(&saved, path));
	world_grow(saved.world, chunks);
	require(!il_world_commit(saved.world));
	saved_close(&saved);
}
