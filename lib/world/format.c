// SPDX-License-Identifier: MIT
#include "format.h"

#include <inlay/hash.h>

#define FORMAT_SIGN 0x80000000U

static const unsigned char format_magic[8] = { 'i', 'n', 'l', 'a', 'y', 'w', 'l', 'd' };

size_t il_entry_check(const unsigned char *at, size_t bytes, float chunk_size, uint64_t id_ceiling)
{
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
	if (!entry.id || entry.id >= id_ceiling || entry.payload > IL_WORLD_MAX_RECORD ||
	    entry.payload > bytes - head)
		return 0;
	return head + entry.payload;
}

/* z, y, x, big-endian and biased, so that keys sort as chunks do and neighbours lie together. */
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

/* SipHash-2-4 under the key's own bytes, padded with zeros. It finds accidents, not forgeries. */
static uint64_t format_checksum(const struct il_world_key *key, const void *data, size_t bytes)
{
	struct il_siphash_key secret = { { 0 } };

	memcpy(secret.bytes, key->bytes, sizeof(key->bytes));
	return il_siphash(data, bytes, &secret);
}

void il_census_count(struct il_census *census, const struct il_world_key *key, bool added)
{
	census->chunks = added ? census->chunks + 1 : census->chunks - 1;
	census->digest ^= format_checksum(key, "", 0);
}

void il_seal(const struct il_world_key *key, unsigned char *value, size_t bytes)
{
	bytes -= IL_SEAL_BYTES;
	il_put64(value + bytes, format_checksum(key, value, bytes));
}

int il_seal_check(const struct il_world_key *key, const unsigned char *value, size_t bytes)
{
	if (bytes <= IL_SEAL_BYTES)
		return il_world_fail(-EBADMSG, "damaged: truncated to %zu bytes", bytes);
	bytes -= IL_SEAL_BYTES;
	if (il_get64(value + bytes) != format_checksum(key, value, bytes))
		return il_world_fail(-EBADMSG, "damaged: the checksum does not match");
	return 0;
}

void il_meta_write(const struct il_meta *meta, unsigned char value[IL_META_BYTES])
{
	memcpy(value, format_magic, sizeof(format_magic));
	il_put32(value + 8, IL_FORMAT_VERSION);
	il_put_float(value + 12, meta->chunk_size);
	il_put64(value + 16, meta->census.chunks);
	il_put64(value + 24, meta->census.digest);
}

/* Whether the seal fits once the magic and the version are put right. */
static bool format_was_meta(const struct il_world_key *key, const unsigned char *value,
			    size_t bytes)
{
	unsigned char mended[IL_META_BYTES];

	if (bytes != sizeof(mended))
		return false;
	memcpy(mended, value, bytes);
	memcpy(mended, format_magic, sizeof(format_magic));
	il_put32(mended + 8, IL_FORMAT_VERSION);
	il_seal(key, mended, bytes);
	return !memcmp(mended + 12, value + 12, bytes - 12);
}

int il_meta_read(struct il_meta *meta, const unsigned char *value, size_t bytes)
{
	const struct il_world_key key = il_key_of(&(struct il_place){ .kind = IL_PLACE_META });
	const bool ours = format_was_meta(&key, value, bytes);
	const size_t compared = bytes < sizeof(format_magic) ? bytes : sizeof(format_magic);

	if (!ours && memcmp(value, format_magic, compared) != 0)
		return il_world_fail(-EMEDIUMTYPE, "not an inlay world");

	/* Before the seal, which a later version may compute in another way. */
	if (!ours && bytes >= 12 && il_get32(value + 8) > IL_FORMAT_VERSION)
		return il_world_fail(-ENOTSUP, "format version %u is newer than this library's %u",
				     il_get32(value + 8), IL_FORMAT_VERSION);

	const int err = il_seal_check(&key, value, bytes);

	if (err)
		return err;
	if (bytes != IL_META_BYTES || !il_get32(value + 8) ||
	    !il_chunk_size_is_valid(il_get_float(value + 12)))
		return il_world_fail(-EBADMSG, "damaged: impossible contents");
	*meta = (struct il_meta){ il_get_float(value + 12),
				  { il_get64(value + 16), il_get64(value + 24) } };
	return 0;
}
