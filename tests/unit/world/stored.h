/* SPDX-License-Identifier: MIT */
/* A small saved world for the tests that tamper with a store, and the means to tamper. */
#ifndef TEST_WORLD_STORED_H
#define TEST_WORLD_STORED_H

#include "regions.h"
#include "support/mock_store.h"

#include <endian.h>
#include <inlay/hash.h>

/* The first bytes of keys. */
enum {
	KEY_CHUNK,
	KEY_UNPLACED,
	KEY_HEADER,
	KEY_IDS,
	KEY_INDEX,
	KEY_LEDGER = 0x80
};

#define FLOCK 10 /* one record in each chunk of ROW(0, FLOCK - 1), and one unplaced */

static const struct il_world_type flock_plain[] = { { .size = 8 } };
static const struct il_world_type flock_indexed[] = { { .size = 8, .flags = IL_WORLD_INDEXED } };

static inline struct il_world *open_mock(struct mock_store *mock, const struct il_world_type *type,
					 unsigned flags)
{
	return il_world_create(type, 1,
			       &(struct il_world_options){ .store = &mock->store, .flags = flags });
}

static inline bool says(const char *words)
{
	return strstr(il_world_error(), words);
}

/* Record n + 1 is in chunk n. */
static inline void flock_save(struct mock_store *mock, const struct il_world_type *type)
{
	mock_init(mock, NULL);

	struct il_world *const world = open_mock(mock, type, 0);
	struct il_region *const region = begin(world, ROW(0, FLOCK - 1), IL_REGION_UNPLACED);

	for (int i = 0; i <= FLOCK; i++)
		add(region, 0, 0, 16.0f * (float)i + 1)->placed = i < FLOCK;
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));
}

/* Moves each record on by a chunk, the last to the first, and saves. */
static inline void flock_rotate(struct il_world *world)
{
	struct il_region *const region = begin(world, ROW(0, FLOCK - 1), 0);
	struct il_world_record *record;

	il_region_for_each(record, region)
		record->at[0] += record->at[0] < 16 * (FLOCK - 1) ? 16 : -16 * (FLOCK - 1);
	require(!il_region_end(region) && !il_world_commit(world));
}

/* A bit for each id, which must not occur twice; or 0 if the region is refused as damaged. */
static inline unsigned flock_ids(struct il_world *world)
{
	struct il_region *const region =
		il_region_begin(world, ROW(0, FLOCK), IL_REGION_READ | IL_REGION_UNPLACED);
	const struct il_world_record *record;
	unsigned ids = 0;

	if (!region) {
		require(errno == EBADMSG);
		return 0;
	}
	il_region_for_each(record, region) {
		require(!(ids >> (record->id.value - 1) & 1));
		ids |= 1U << (record->id.value - 1);
	}
	il_region_abort(region);
	return ids;
}

#define FLOCK_ALL ((2U << FLOCK) - 1)

static inline struct il_world_key key_at(unsigned kind, unsigned x)
{
	return (struct il_world_key){ { kind, 0x80, 0, 0, 0, 0x80, 0, 0, 0, 0x80, 0, 0, x } };
}

static inline struct mock_row *row_at(struct mock_store *mock, unsigned kind, unsigned x)
{
	const struct il_world_key key = key_at(kind, x);
	struct mock_row *const row = mock_find(&mock->saved, &key);

	require(row);
	return row;
}

static inline void lose_row(struct mock_store *mock, unsigned kind, unsigned x)
{
	const struct il_world_key key = row_at(mock, kind, x)->key;

	mock_remove(&mock->saved, &key);
}

static inline uint64_t checksum(const struct il_world_key *key, const void *data, size_t bytes)
{
	struct il_siphash_key secret = { { 0 } };

	memcpy(secret.bytes, key->bytes, sizeof(key->bytes));
	return il_siphash(data, bytes, &secret);
}

static inline void put_le64(unsigned char *at, uint64_t value)
{
	value = htole64(value);
	memcpy(at, &value, sizeof(value));
}

static inline void reseal(struct mock_row *row)
{
	put_le64(row->value + row->bytes - 8, checksum(&row->key, row->value, row->bytes - 8));
}

/* Rewrites a store that has no index as version 1 would have, going by docs/world/format.md. */
static inline void make_version_1(struct mock_store *mock)
{
	uint64_t digest = 0;

	for (size_t i = mock->saved.count; i--;) {
		struct mock_row *const row = &mock->saved.rows[i];
		const struct il_world_key key = row->key;

		if (key.bytes[0] & KEY_LEDGER) {
			mock_remove(&mock->saved, &key);
		} else if (key.bytes[0] <= KEY_UNPLACED) {
			digest ^= checksum(&key, "", 0);
			reseal(row);
		}
	}

	struct mock_row *const header = row_at(mock, KEY_HEADER, 0);

	header->value[8] = 1;
	header->bytes = 40;
	put_le64(header->value + 24, digest);
	reseal(header);
}

#endif
