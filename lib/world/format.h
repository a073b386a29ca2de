/* SPDX-License-Identifier: MIT */
/* The bytes of the stored format, as docs/world/format.md gives them. */
#ifndef IL_LIB_WORLD_FORMAT_H_
#define IL_LIB_WORLD_FORMAT_H_

#include "internal.h"

#include <endian.h>
#include <string.h>

#define IL_FORMAT_VERSION 2U

/* Every value ends in a checksum of its key and its other bytes. */
#define IL_SEAL_BYTES 8U

/* Where the header of every version has its version. */
#define IL_HEADER_VERSION_AT 8U

/* A chunk's mark is its seal. These two values are reserved: see il_value_mark(). */
#define IL_MARK_NONE 0U	   /* there is no such chunk */
#define IL_MARK_UNKNOWN 1U /* the chunk could not be read when the ledger was made */

/*
 * A page of the index covers IL_INDEX_SLOTS ids. It has a row for each that is in use: one byte for
 * the id's slot in the page, and then the key of the record's chunk.
 */
#define IL_INDEX_SLOTS 64U
#define IL_INDEX_ROW (1U + sizeof(struct il_world_key))

#define IL_ENTRY_HEAD 26U
#define IL_ENTRY_HAS_TAIL 0x8000U

/* Unrolled, so that at -O2 the three coordinates stay in registers. */
#define il_for_each_axis(axis) _Pragma("GCC unroll 3") for (size_t axis = 0; axis < 3; axis++)

/* The head of a packed record. Its payload follows. */
struct il_entry {
	uint64_t id;
	float offset[3];
	uint16_t type;
	uint16_t version;
	uint16_t payload;
	uint16_t tail;
};

#define IL_DEFINE_LE(bits)                                                       \
	static inline uint##bits##_t il_get##bits(const unsigned char *at)       \
	{                                                                        \
		uint##bits##_t value;                                            \
                                                                                 \
		memcpy(&value, at, sizeof(value));                               \
		return le##bits##toh(value);                                     \
	}                                                                        \
	static inline void il_put##bits(unsigned char *at, uint##bits##_t value) \
	{                                                                        \
		value = htole##bits(value);                                      \
		memcpy(at, &value, sizeof(value));                               \
	}

IL_DEFINE_LE(16)
IL_DEFINE_LE(32)
IL_DEFINE_LE(64)

union il_float_bits {
	float value;
	uint32_t bits;
};

static inline float il_get_float(const unsigned char *at)
{
	return (union il_float_bits){ .bits = il_get32(at) }.value;
}

static inline void il_put_float(unsigned char *at, float value)
{
	il_put32(at, (union il_float_bits){ .value = value }.bits);
}

static inline size_t il_entry_head_bytes(bool has_tail)
{
	return IL_ENTRY_HEAD + (has_tail ? 2 : 0);
}

/* These two return where the payload starts. */
static inline const unsigned char *il_entry_read(struct il_entry *entry, const unsigned char *at)
{
	const bool has_tail = il_get16(at + 20) & IL_ENTRY_HAS_TAIL;

	entry->id = il_get64(at);
	il_for_each_axis(axis)
		entry->offset[axis] = il_get_float(at + 8 + 4 * axis);
	entry->type = (uint16_t)(il_get16(at + 20) & ~IL_ENTRY_HAS_TAIL);
	entry->version = il_get16(at + 22);
	entry->payload = il_get16(at + 24);
	entry->tail = has_tail ? il_get16(at + IL_ENTRY_HEAD) : 0;
	return at + il_entry_head_bytes(has_tail);
}

static inline unsigned char *il_entry_write(const struct il_entry *entry, unsigned char *at)
{
	il_put64(at, entry->id);
	il_for_each_axis(axis)
		il_put_float(at + 8 + 4 * axis, entry->offset[axis]);
	il_put16(at + 20, (uint16_t)(entry->type | (entry->tail ? IL_ENTRY_HAS_TAIL : 0)));
	il_put16(at + 22, entry->version);
	il_put16(at + 24, entry->payload);
	if (entry->tail)
		il_put16(at + IL_ENTRY_HEAD, entry->tail);
	return at + il_entry_head_bytes(entry->tail);
}

/* For an entry that has been checked: reads its head, and returns where the next one starts. */
static inline const unsigned char *il_entry_step(struct il_entry *entry, const unsigned char *at)
{
	at = il_entry_read(entry, at);
	return at + entry->payload;
}

struct il_world_key il_key_of(const struct il_place *place);
struct il_place il_place_of(const struct il_world_key *key);

/* SipHash-2-4 under the bytes of the place's key. It finds accidents, not forgeries. */
uint64_t il_checksum(const struct il_place *place, const void *data, size_t bytes);

/* In these, @bytes includes the seal. Each check returns 0 or -EBADMSG. */
void il_seal(const struct il_place *place, unsigned char *value, size_t bytes);
int il_seal_check(const struct il_place *place, const unsigned char *value, size_t bytes);

/* Checks the seal and the contents of a chunk of any kind. Needs world->store_lock. */
int il_value_check(const struct il_world *world, const struct il_place *place,
		   const unsigned char *value, size_t bytes);

static inline uint64_t il_value_mark(const unsigned char *value, size_t bytes)
{
	const uint64_t seal = il_get64(value + bytes - IL_SEAL_BYTES);

	return seal > IL_MARK_UNKNOWN ? seal : IL_MARK_UNKNOWN + 1;
}

/* Accounts for a chunk whose mark changes. */
static inline void il_census_replace(struct il_census *census, uint64_t from, uint64_t to)
{
	census->chunks += (to != IL_MARK_NONE);
	census->chunks -= (from != IL_MARK_NONE);
	census->digest ^= from ^ to;
}

/* Counts @place in a census of keys, where a hash of the key stands in for the mark. */
static inline void il_census_add_key(struct il_census *census, const struct il_place *place)
{
	census->chunks++;
	census->digest ^= il_checksum(place, "", 0);
}

static inline bool il_census_equal(const struct il_census *a, const struct il_census *b)
{
	return a->chunks == b->chunks && a->digest == b->digest;
}

static inline bool il_chunk_size_is_valid(float size)
{
	return size >= 1e-6f && size <= 1e9f;
}

#endif
