// SPDX-License-Identifier: MIT
/*
 * Reading and writing a store's header and its id ceiling, which is a value of its own.
 *
 * The header ends in rows about types, and rows are only ever added. So the world keeps the header
 * in its stored form, in world->header, and il_header_put() fills in the fields before the rows.
 */
#include "header.h"

#include "store.h"
#include "type.h"

#define HEADER_CHUNK_SIZE_AT 12U
#define HEADER_CHUNKS_AT 16U
#define HEADER_DIGEST_AT 24U
#define HEADER_CEILING_AT 32U
#define HEADER_ROWS_AT 40U
#define HEADER_VERSION_1_BYTES (HEADER_CEILING_AT + IL_SEAL_BYTES)

/* A row is a type's number, version and fingerprint; or its number | HEADER_INDEXED, and zeros. */
#define HEADER_ROW 12U
#define HEADER_INDEXED 0x8000U

#define HEADER_IDS_BYTES (8U + IL_SEAL_BYTES)

static const unsigned char header_magic[8] = { 'i', 'n', 'l', 'a', 'y', 'w', 'l', 'd' };
static const struct il_place header_place = { .kind = IL_PLACE_META };
static const struct il_place header_ids_place = { .kind = IL_PLACE_IDS };

struct header_reader {
	struct il_world *world;
	struct il_header *header;
	uint64_t saved_ceiling; /* as it was at the last save */

	/* A copy of the stored header, with room for more rows. */
	unsigned char *copy;
	size_t bytes;
	size_t room;
};

static int header_allocate(struct header_reader *reader, size_t stored)
{
	const struct il_world *const world = reader->world;

	reader->bytes = HEADER_ROWS_AT;
	reader->room = stored + HEADER_ROWS_AT + 2 * world->nr_types * HEADER_ROW + IL_SEAL_BYTES;
	reader->copy = il_allocator_alloc(world->options.allocator, reader->room, 1);
	return reader->copy ? 0 : il_world_no_memory();
}

/*
 * Whether the seal matches once a known magic and version are written into @copy. If so, this is a
 * header of ours, even if those two fields are damaged. Overwrites them in @copy.
 */
static bool header_is_ours(unsigned char *copy, size_t bytes)
{
	if (bytes < HEADER_VERSION_1_BYTES)
		return false;
	memcpy(copy, header_magic, sizeof(header_magic));
	il_put32(copy + IL_HEADER_VERSION_AT,
		 bytes == HEADER_VERSION_1_BYTES ? 1 : IL_FORMAT_VERSION);
	bytes -= IL_SEAL_BYTES;
	return il_get64(copy + bytes) == il_checksum(&header_place, copy, bytes);
}

/*
 * Returns the error for a value that is not a world's header, or is of a newer version. Returns 0
 * if it is neither, and so may be a damaged header.
 */
static int header_refuse_stranger(const unsigned char *value, size_t bytes)
{
	const size_t compared = bytes < sizeof(header_magic) ? bytes : sizeof(header_magic);

	if (memcmp(value, header_magic, compared) != 0)
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world");

	/* Check the version before the seal, which a later version may compute differently. */
	if (bytes >= HEADER_CHUNK_SIZE_AT &&
	    il_get32(value + IL_HEADER_VERSION_AT) > IL_FORMAT_VERSION)
		return il_world_fail(-ENOTSUP, "format version %u is newer than this library's %u",
				     il_get32(value + IL_HEADER_VERSION_AT), IL_FORMAT_VERSION);
	return 0;
}

static bool header_has_length(uint32_t version, size_t bytes)
{
	if (version == 1)
		return bytes == HEADER_VERSION_1_BYTES;
	return version == IL_FORMAT_VERSION && bytes >= HEADER_ROWS_AT + IL_SEAL_BYTES &&
	       (bytes - HEADER_ROWS_AT - IL_SEAL_BYTES) % HEADER_ROW == 0;
}

static int header_take(const void *stored, size_t bytes, void *arg)
{
	struct header_reader *const reader = arg;
	struct il_header *const header = reader->header;
	const unsigned char *const value = stored;
	int err = header_allocate(reader, bytes);

	if (err)
		return err;
	if (!header_is_ours(memcpy(reader->copy, value, bytes), bytes))
		err = header_refuse_stranger(value, bytes);
	if (err || (err = il_seal_check(&header_place, value, bytes)))
		return err;
	if (bytes < HEADER_VERSION_1_BYTES ||
	    !header_has_length(il_get32(value + IL_HEADER_VERSION_AT), bytes) ||
	    !il_chunk_size_is_valid(il_get_float(value + HEADER_CHUNK_SIZE_AT)))
		return il_world_fail(-EBADMSG, "damaged: impossible contents");
	header->version = il_get32(value + IL_HEADER_VERSION_AT);
	header->chunk_size = il_get_float(value + HEADER_CHUNK_SIZE_AT);
	header->census.chunks = il_get64(value + HEADER_CHUNKS_AT);
	header->census.digest = il_get64(value + HEADER_DIGEST_AT);
	if (header->version > 1) {
		reader->saved_ceiling = il_get64(value + HEADER_CEILING_AT);
		reader->bytes = bytes - IL_SEAL_BYTES;
	}
	return 0;
}

static int header_take_ceiling(const void *value, size_t bytes, void *arg)
{
	struct il_header *const header = arg;
	const int err = il_seal_check(&header_ids_place, value, bytes);

	if (err)
		return err;
	if (bytes != HEADER_IDS_BYTES || !il_get64(value))
		return il_world_fail(-EBADMSG, "damaged: impossible contents");
	header->ceiling = il_get64(value);
	return 0;
}

static int header_fetch(struct header_reader *reader)
{
	struct il_world_store *const store = reader->world->options.store;
	struct il_header *const header = reader->header;
	int err;

	*header = (struct il_header){ .version = 0 };
	if (!store)
		return 0;
	if ((err = il_store_get(store, &header_place, header_take, reader)) ||
	    (err = il_store_get(store, &header_ids_place, header_take_ceiling, header)))
		return err;
	if (!header->version != !header->ceiling)
		return il_world_fail(-EBADMSG, "damaged: part of the world's header is missing");
	if (header->ceiling < reader->saved_ceiling)
		return il_world_fail(-EBADMSG, "damaged: the store mixes two saves: its id ceiling "
					       "is older than its header");
	return 0;
}

int il_header_read(struct il_world *world, struct il_header *header)
{
	struct header_reader reader = { .world = world, .header = header };
	const int err = header_fetch(&reader);

	if (reader.copy)
		il_allocator_free(world->options.allocator, reader.copy, reader.room);
	return err;
}

static void header_add_row(struct il_world *world, unsigned type, unsigned version,
			   uint64_t fingerprint)
{
	unsigned char *const row = world->header + world->header_bytes;

	il_put16(row, (uint16_t)type);
	il_put16(row + 2, (uint16_t)version);
	il_put64(row + 4, fingerprint);
	world->header_bytes += HEADER_ROW;
}

static void header_apply_row(struct il_world *world, const unsigned char *row)
{
	const unsigned number = il_get16(row) & ~HEADER_INDEXED;

	if (number >= world->nr_types)
		return;

	struct il_type_state *const state = &world->type_states[number];
	const struct il_world_type *const type = &world->types[number];

	if (il_get16(row) & HEADER_INDEXED) {
		state->indexed = true;
	} else if (il_get16(row + 2) == type->version) {
		state->noted = true;
		state->changed = il_get64(row + 4) != il_type_fingerprint(type);
	}
}

int il_header_load(struct il_world *world, struct il_header *header)
{
	struct header_reader reader = { .world = world, .header = header };
	int err = header_fetch(&reader);

	if (!err && !reader.copy)
		err = header_allocate(&reader, 0);
	world->header = reader.copy;
	world->header_bytes = reader.bytes;
	world->header_room = reader.room;
	if (err)
		return err;
	for (size_t at = HEADER_ROWS_AT; at < reader.bytes; at += HEADER_ROW)
		header_apply_row(world, world->header + at);

	/* A type stays indexed when a program does not ask for it, or the index would go stale. */
	for (unsigned i = 0; i < world->nr_types; i++) {
		struct il_type_state *const state = &world->type_states[i];

		if (world->types[i].flags & IL_WORLD_INDEXED && !state->indexed) {
			header_add_row(world, i | HEADER_INDEXED, 0, 0);
			state->indexed = header->lacks_index = true;
		}
		world->has_index |= state->indexed;
	}
	return 0;
}

void il_header_destroy(struct il_world *world)
{
	if (world->header)
		il_allocator_free(world->options.allocator, world->header, world->header_room);
}

void il_header_note_types(struct il_world *world, const unsigned char *records, size_t bytes)
{
	for (const unsigned char *at = records; at < records + bytes;) {
		struct il_entry entry;

		at = il_entry_step(&entry, at);
		if (entry.type >= world->nr_types || world->type_states[entry.type].noted)
			continue;

		const struct il_world_type *const type = &world->types[entry.type];

		/* A record of another version or size was not packed by this declaration. */
		if (entry.version != type->version ||
		    (!type->pack && entry.payload != type->size + entry.tail))
			continue;
		header_add_row(world, entry.type, entry.version, il_type_fingerprint(type));
		world->type_states[entry.type].noted = true;
	}
}

int il_header_put(struct il_world *world, struct il_world_store *store,
		  const struct il_census *census, uint64_t ceiling)
{
	unsigned char *const value = world->header;
	const size_t bytes = world->header_bytes + IL_SEAL_BYTES;

	memcpy(value, header_magic, sizeof(header_magic));
	il_put32(value + IL_HEADER_VERSION_AT, IL_FORMAT_VERSION);
	il_put_float(value + HEADER_CHUNK_SIZE_AT, world->options.chunk_size);
	il_put64(value + HEADER_CHUNKS_AT, census->chunks);
	il_put64(value + HEADER_DIGEST_AT, census->digest);
	il_put64(value + HEADER_CEILING_AT, ceiling);
	il_seal(&header_place, value, bytes);
	return il_store_put(store, &header_place, value, bytes);
}

int il_header_put_ceiling(struct il_world_store *store, uint64_t ceiling)
{
	unsigned char value[HEADER_IDS_BYTES];

	il_put64(value, ceiling);
	il_seal(&header_ids_place, value, sizeof(value));
	return il_store_put(store, &header_ids_place, value, sizeof(value));
}
