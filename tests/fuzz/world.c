// SPDX-License-Identifier: MIT
/*
 * The input is a header, which must be refused, and a chunk in a store of version 1. That is
 * refused with a reason, or all of its records survive the migration and are found by id.
 */
#include "../../lib/world/format.h"
#include "input.h"

/* The values at the origin, by the first byte of their keys. The others are dropped. */
static struct value {
	unsigned char *bytes;
	size_t size;
} values[256];

static int get(struct il_world_store *store, const struct il_world_key *key,
	       int (*take)(const void *value, size_t bytes, void *arg), void *arg)
{
	const struct value *value = &values[key->bytes[0]];

	(void)store;
	return value->bytes && !il_place_of(key).xyz[0] ? take(value->bytes, value->size, arg) : 0;
}

static int list(struct il_world_store *store, int (*take)(const struct il_world_key *, void *),
		void *arg)
{
	const struct il_world_key key = il_key_of(&(struct il_place){ .kind = IL_PLACE_CHUNK });

	(void)store;
	return take(&key, arg); /* it is listed only while the world is made */
}

static int del(struct il_world_store *store, const struct il_world_key *key)
{
	(void)store;
	free(values[key->bytes[0]].bytes);
	values[key->bytes[0]].bytes = NULL;
	return 0;
}

static int put(struct il_world_store *store, const struct il_world_key *key, const void *value,
	       size_t bytes)
{
	if (il_place_of(key).xyz[0])
		return 0;

	unsigned char *copy = malloc(bytes);

	require(copy && !del(store, key));
	values[key->bytes[0]] = (struct value){ memcpy(copy, value, bytes), bytes };
	return 0;
}

static int succeed(struct il_world_store *store)
{
	(void)store;
	return 0;
}

static void rollback(struct il_world_store *store)
{
	require(!store);
}

static int unpack(void *data, size_t size, const void *in, size_t bytes, unsigned version,
		  void *arg)
{
	(void)version, (void)arg;
	memcpy(data, in, bytes < size ? bytes : size);
	return 0;
}

static const size_t refs[] = { 0 };
static const struct il_world_field fields[] = { { 16, 4, 2 } };
static const struct il_world_type types[] = {
	{ .size = 4, .flags = IL_WORLD_INDEXED },
	{ .size = 24, .refs = refs, .nr_refs = 1, .fields = fields, .nr_fields = 1 },
	{ .size = 8, .flags = IL_WORLD_TAIL_REFS },
	{ .size = 16, .refs = refs, .nr_refs = 1, .version = 2, .unpack = unpack },
};

/* Chance seldom makes a valid head, so most are mended, in all but what they claim to hold. */
static size_t mend(unsigned char *to, struct input *in)
{
	unsigned char *at = to;

	while (in->size && at < to + 4096) {
		struct il_entry entry = { .id = take_word(in) + 1 };

		entry.offset[0] = (float)take_byte(in) / 15.5f;
		entry.type = take_byte(in) % 5;
		entry.version = take_byte(in) / 64;
		entry.tail = take_byte(in) / 4;
		entry.payload = (uint16_t)(types[entry.type % 4].size + entry.tail);
		entry.payload += take_byte(in) / 250;
		at = il_entry_write(&entry, at);
		for (size_t i = 0; i < entry.payload; i++)
			*at++ = take_byte(in);
	}
	return (size_t)(at - to);
}

static uint64_t sum_stored_ids(void)
{
	const struct value *chunk = &values[IL_PLACE_CHUNK];
	struct il_entry entry;
	uint64_t sum = 0;

	for (const unsigned char *at = chunk->bytes;
	     at < chunk->bytes + chunk->size - IL_SEAL_BYTES; at += entry.payload) {
		at = il_entry_read(&entry, at);
		sum += entry.id;
	}
	return sum;
}

static void simulate(struct il_world *world)
{
	struct il_region *region = il_region_begin(world, &(struct il_world_box){ .min.x = 0 }, 0);
	struct il_world_record *record;
	struct il_world_position position;
	uint64_t sum = 0, last = 0;

	if (!region) {
		require((errno == EBADMSG || errno == ENOTSUP) && il_world_error()[0]);
		return;
	}
	il_region_for_each(record, region) {
		require(record->id.value >= last && record->at[0] >= 0 && record->at[0] < 16);
		sum += last = record->id.value;
		if (types[record->type].nr_refs) {
			const struct il_world_ref *ref = record->data;

			require(il_world_ref_get(ref) == il_region_find(region, ref->id));
		}
		record->at[1] = 1;
		require(record->type || !il_world_locate(world, record->id, &position));
	}
	require(last && sum == sum_stored_ids());
	require(!il_region_end(region) && !il_world_commit(world) && sum == sum_stored_ids());
}

static void plant(enum il_place_kind kind, unsigned char *value, size_t bytes)
{
	const struct il_world_key key = il_key_of(&(struct il_place){ .kind = kind });

	il_put64(value + bytes, il_checksum(&(struct il_place){ .kind = kind }, value, bytes));
	put(NULL, &key, value, bytes + IL_SEAL_BYTES);
}

static void plant_version_1(unsigned char *value)
{
	memcpy(value, "inlaywld\1\0\0", 12);
	il_put_float(value + 12, 16);
	il_put64(value + 16, 1);
	il_put64(value + 24, il_checksum(&(struct il_place){ .kind = IL_PLACE_CHUNK }, "", 0));
	plant(IL_PLACE_META, value, 32);
}

/* With a good start and a good seal, so that its length and its rows are reached. */
static void try_header(const struct il_world_options *options, unsigned char *value,
		       const uint8_t *data, size_t size)
{
	memcpy(value, "inlaywld\2\0\0", 12);
	il_put_float(value + 12, 16);
	memcpy(value + 16, data, size);
	plant(IL_PLACE_META, value, 16 + size);
	require(!il_world_create(types, 4, options) && errno == EBADMSG);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct il_world_store store = { get, list, succeed, put, del, succeed, rollback, { 0 } };
	unsigned char *value = malloc(size + 8192);
	struct input in = { data, size };
	const struct il_world_options options = { .store = &store };

	require(value);
	il_put64(value, UINT64_MAX);
	plant(IL_PLACE_IDS, value, 8);
	try_header(&options, value, data, size);
	plant_version_1(value);
	if (take_byte(&in) % 2)
		plant(IL_PLACE_CHUNK, value, mend(value, &in));
	else
		plant(IL_PLACE_CHUNK, memcpy(value, in.data, in.size), in.size);

	struct il_world *world = il_world_create(types, 4, &options);

	require(world);
	simulate(world);
	require(!il_world_destroy(world));
	free(value);
	for (size_t i = 0; i < 256; i++)
		del(NULL, &(struct il_world_key){ { (unsigned char)i } });
	return 0;
}
