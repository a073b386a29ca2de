// SPDX-License-Identifier: MIT
/* Keys and seals, and the checking of a chunk's untrusted bytes. */
#include "format.h"

#define FORMAT_SIGN 0x80000000U

/* The length of the entry that starts these @bytes, or 0 if they hold no valid one. */
static size_t format_check_entry(const struct il_world *world, const unsigned char *at,
				 size_t bytes)
{
	const float chunk_size = world->options.chunk_size;
	struct il_entry entry;

	if (bytes < IL_ENTRY_HEAD)
		return 0;

	const size_t head = il_entry_head_bytes(il_get16(at + 20) & IL_ENTRY_HAS_TAIL);

	if (bytes < head)
		return 0;
	il_entry_read(&entry, at);
	for (size_t axis = 0; axis < 3; axis++) {
		if (!(entry.offset[axis] >= 0 && entry.offset[axis] < chunk_size))
			return 0;
	}
	if (head != il_entry_head_bytes(entry.tail))
		return 0;
	if (!entry.id || entry.id >= world->id_ceiling || entry.payload > IL_WORLD_MAX_RECORD ||
	    entry.payload > bytes - head)
		return 0;
	return head + entry.payload;
}

/*
 * After the kind come z, y and x, big-endian and with the sign bit flipped. So keys sort in the
 * order of chunks, and neighbours lie together in the store.
 */
struct il_world_key il_key_of(const struct il_place *place)
{
	struct il_world_key key = { { (unsigned char)place->kind } };

	for (size_t axis = 0; axis < 3; axis++)
		il_put32(key.bytes + 9 - 4 * axis,
			 __builtin_bswap32((uint32_t)place->xyz[axis] ^ FORMAT_SIGN));
	return key;
}

struct il_place il_place_of(const struct il_world_key *key)
{
	struct il_place place = { .kind = key->bytes[0] };

	for (size_t axis = 0; axis < 3; axis++)
		place.xyz[axis] = (int32_t)(__builtin_bswap32(il_get32(key->bytes + 9 - 4 * axis)) ^
					    FORMAT_SIGN);
	return place;
}

uint64_t il_checksum(const struct il_place *place, const void *data, size_t bytes)
{
	const struct il_world_key key = il_key_of(place);
	struct il_siphash_key secret = { { 0 } };

	memcpy(secret.bytes, key.bytes, sizeof(key.bytes));
	return il_siphash(data, bytes, &secret);
}

/*
 * Format version 2 inverts the seal of each chunk of records that it writes. A version 1 store has
 * no ledger, so an inverted seal is the only sign that it holds a chunk from a later save.
 */
void il_seal(const struct il_place *place, unsigned char *value, size_t bytes)
{
	const uint64_t sum = il_checksum(place, value, bytes - IL_SEAL_BYTES);

	il_put64(value + bytes - IL_SEAL_BYTES, il_place_has_records(place) ? ~sum : sum);
}

int il_seal_check(const struct il_place *place, const unsigned char *value, size_t bytes)
{
	if (bytes <= IL_SEAL_BYTES)
		return il_world_fail(-EBADMSG, "damaged: truncated to %zu bytes", bytes);

	const uint64_t sum = il_checksum(place, value, bytes - IL_SEAL_BYTES);
	const uint64_t seal = il_get64(value + bytes - IL_SEAL_BYTES);

	if (seal != sum && !(seal == ~sum && il_place_has_records(place)))
		return il_world_fail(-EBADMSG, "damaged: the checksum does not match");
	return 0;
}

static int format_check_records(const struct il_world *world, const unsigned char *value,
				size_t bytes)
{
	for (size_t at = 0, length; at < bytes; at += length) {
		length = format_check_entry(world, value + at, bytes - at);
		if (!length)
			return il_world_fail(-EBADMSG, "damaged: no valid record at byte %zu", at);
	}
	return 0;
}

static int format_check_index(const unsigned char *value, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += IL_INDEX_ROW) {
		if (bytes - at < IL_INDEX_ROW || value[at] >= IL_INDEX_SLOTS ||
		    (at && value[at] <= value[at - IL_INDEX_ROW]) ||
		    value[at + 1] > IL_PLACE_UNPLACED)
			return il_world_fail(-EBADMSG, "damaged: no valid row at byte %zu", at);
	}
	return 0;
}

int il_value_check(const struct il_world *world, const struct il_place *place,
		   const unsigned char *value, size_t bytes)
{
	const int err = il_seal_check(place, value, bytes);

	if (err)
		return err;
	if (place->kind == IL_PLACE_INDEX)
		return format_check_index(value, bytes - IL_SEAL_BYTES);
	return format_check_records(world, value, bytes - IL_SEAL_BYTES);
}
