// SPDX-License-Identifier: MIT
/* What version1.db and version2.db hold. Every release must read them: never write them again. */
#include "common.h"

struct plain {
	struct il_world_ref other;
	uint64_t wide;
	float real;
	int16_t pair[2];
	uint8_t narrow;
	uint8_t unsaved[7];
};

static const size_t plain_refs[] = { offsetof(struct plain, other) };

static const struct il_world_field plain_fields[] = {
	IL_WORLD_FIELD(struct plain, wide),
	IL_WORLD_FIELD(struct plain, real),
	IL_WORLD_ARRAY(struct plain, pair),
	IL_WORLD_FIELD(struct plain, narrow),
};

static const struct il_world_field group_fields[] = { { 0, 8, 1 } };

/* 64 equal bytes, stored as one. */
static ptrdiff_t pack(const void *data, size_t size, void *out, size_t room, void *arg)
{
	(void)size, (void)room, (void)arg;
	memcpy(out, data, 1);
	return 1;
}

static int unpack(void *data, size_t size, const void *in, size_t bytes, unsigned version,
		  void *arg)
{
	(void)arg;
	require(bytes == 1 && version == 0x203);
	memset(data, *(const unsigned char *)in, size);
	return 0;
}

const struct il_world_type types[TYPES] = {
	[PLAIN] = { .size = sizeof(struct plain),
		    .refs = plain_refs,
		    .nr_refs = 1,
		    .fields = plain_fields,
		    .nr_fields = 4 },
	[GROUP] = { .size = 8,
		    .flags = IL_WORLD_TAIL_REFS,
		    .fields = group_fields,
		    .nr_fields = 1 },
	[PACKED] = { .size = 64,
		     .flags = IL_WORLD_INDEXED,
		     .version = 0x203,
		     .pack = pack,
		     .unpack = unpack },
	[RAW] = { .size = 4, .version = 1 },
};

/* The record of row n has the id n + 1. */
static const struct row {
	unsigned type;
	unsigned tail;
	bool placed;
	struct il_world_chunk chunk;
	float at[3];
	uint64_t refers_to;
} rows[] = {
	{ PLAIN, 0, true, { 0, 0, 0 }, { 1, 2, 3 }, 2 },
	{ PLAIN, 0, true, { 0, 0, 0 }, { 0, 0.1f, 9.999999f }, 4 },
	{ GROUP, 48, true, { 0, 0, 0 }, { 5, 5, 5 }, 2 },
	{ PLAIN, 0, true, { -1, -2, -3 }, { 0.5f, 0.25f, 0.125f }, 0x0123456789abcdef },
	{ PACKED, 0, true, { 1000000000, -1000000000, 7 }, { 1e-6f, 4, 8 }, 0 },
	{ RAW, 5000, true, { INT32_MIN, INT32_MAX, INT32_MIN }, { 9, 8, 7 }, 0 },
	{ RAW, 0, true, { INT32_MAX, INT32_MIN, INT32_MAX }, { 0, 0, 0 }, 0 },
	{ PACKED, 3, false, { 0, 0, 0 }, { 0, 0, 0 }, 0 },
	{ PLAIN, 0, false, { 0, 0, 0 }, { 0, 0, 0 }, 8 },
};

#define ROWS (sizeof(rows) / sizeof(rows[0]))

/* Fills zeroed @data. With a region, it also resolves the references. */
static void fill(const struct row *row, void *data, struct il_region *region)
{
	const size_t size = types[row->type].size + row->tail, number = (size_t)(row - rows);
	struct il_world_ref *refs = data;
	size_t nr_refs = 0;

	if (row->type == PLAIN) {
		struct plain *plain = data;

		plain->wide = 0x1122334455667700 + number;
		plain->real = -1.5f;
		plain->pair[0] = -2;
		plain->pair[1] = 0x1234;
		plain->narrow = 0xab;
		nr_refs = 1;
	} else if (row->type == GROUP) {
		*(uint64_t *)data = 0xf1f2f3f4f5f6f7f8;
		refs = (void *)((char *)data + 8);
		nr_refs = row->tail / sizeof(*refs);
	} else {
		for (size_t i = 0; i < size; i++)
			((unsigned char *)data)[i] =
				(unsigned char)(number + (row->type == RAW) * i);
	}
	for (size_t i = 0; i < nr_refs; i++) {
		refs[i].id.value = row->refers_to + i;
		refs[i].target_ = region ? il_region_find(region, refs[i].id) : NULL;
	}
}

static struct il_region *begin(struct il_world *world, const struct row *row)
{
	const struct il_world_box box = { row->chunk, row->chunk };
	struct il_region *region = row->placed ? il_region_begin(world, &box, 0) :
						 il_region_begin(world, NULL, IL_REGION_UNPLACED);

	require(region);
	return region;
}

void versions_write(const char *path)
{
	struct saved saved = { .store = il_world_sqlite_open(path) };
	const struct il_world_options options = { .chunk_size = 10, .store = saved.store };

	require(saved.store && (saved.world = il_world_create(types, TYPES, &options)));
	for (const struct row *row = rows; row < rows + ROWS; row++) {
		struct il_region *region = begin(saved.world, row);
		struct il_world_record *record =
			il_region_create_begin(region, row->type, row->tail);

		require(record);
		fill(row, record->data, NULL);
		memcpy(record->at, row->at, sizeof(row->at));
		record->placed = row->placed;
		require(!il_region_create_end(region, record) && !il_region_end(region));
	}
	require(!il_world_commit(saved.world));
	saved_close(&saved);
}

static size_t count_records(struct il_region *region)
{
	struct il_world_record *record;
	size_t count = 0;

	require(region);
	il_region_for_each(record, region)
		count++;
	il_region_abort(region);
	return count;
}

struct tally {
	struct il_world *world;
	size_t records;
};

static int count_chunk(const struct il_world_chunk *chunk, void *arg)
{
	struct tally *tally = arg;

	tally->records += count_records(
		begin(tally->world, &(struct row){ .placed = true, .chunk = *chunk }));
	return 0;
}

void versions_read(const char *path)
{
	struct il_world_record *record;
	struct il_world_position position;
	struct il_world_info info;
	struct il_region *region;
	struct saved saved;

	require(!saved_open(&saved, path));
	il_world_stats(saved.world, &info);
	require(info.chunk_size == 10 && !il_world_verify(saved.world, NULL, NULL));
	for (const struct row *row = rows; row < rows + ROWS; row++) {
		void *expected = calloc(1, IL_WORLD_MAX_RECORD);

		region = begin(saved.world, row);
		record = il_region_find(region, (il_world_id){ (uint64_t)(row - rows) + 1 });
		require(expected && record && record->type == row->type);
		require(record->placed == row->placed);
		require(record->size == types[row->type].size + row->tail);
		for (int axis = 0; row->placed && axis < 3; axis++)
			require(record->at[axis] == row->at[axis]);
		fill(row, expected, region);
		require(!memcmp(record->data, expected, record->size));
		free(expected);
		require(il_world_locate(saved.world, record->id, &position) ==
			(row->type != PACKED ? -ENOENT :
			 row->placed	     ? 0 :
					       -ENODATA));
		il_region_abort(region);
	}

	struct tally tally = { saved.world, count_records(begin(saved.world, &rows[ROWS - 1])) };

	require(!il_world_for_each_chunk(saved.world, count_chunk, &tally) &&
		tally.records == ROWS);

	/* It can be carried on, with ids above all that were reserved. */
	region = begin(saved.world, rows);
	require((record = il_region_create_begin(region, RAW, 0)) && record->id.value == 0x100001);
	require(!il_region_create_end(region, record) && !il_region_end(region));
	require(!il_world_commit(saved.world));
	saved_close(&saved);
}
