/* SPDX-License-Identifier: MIT */
/* The bytes of version 1 of the stored format, as docs/world/format.md gives them. */
#ifndef IL_LIB_WORLD_FORMAT_H_
#define IL_LIB_WORLD_FORMAT_H_

#include "internal.h"

#include <endian.h>
#include <string.h>

#define IL_FORMAT_VERSION 1U

/* Every value ends in a checksum of its key and its other bytes. */
#define IL_SEAL_BYTES 8U
#define IL_META_BYTES (32U + IL_SEAL_BYTES)
#define IL_IDS_BYTES (8U + IL_SEAL_BYTES)

#define IL_ENTRY_HEAD 26U
#define IL_ENTRY_HAS_TAIL 0x8000U

/* Unrolled, which at -O2 is what keeps a position in registers. */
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

struct il_meta {
	float chunk_size;
	struct il_census census;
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

/* The length of the entry that starts these untrusted @bytes, or 0 if they hold no valid one. */
size_t il_entry_check(const unsigned char *at, size_t bytes, float chunk_size, uint64_t id_ceiling);

struct il_world_key il_key_of(const struct il_place *place);
struct il_place il_place_of(const struct il_world_key *key);

void il_census_count(struct il_census *census, const struct il_world_key *key, bool added);

/* @bytes includes the seal. Checking returns 0 or -EBADMSG. */
void il_seal(const struct il_world_key *key, unsigned char *value, size_t bytes);
int il_seal_check(const struct il_world_key *key, const unsigned char *value, size_t bytes);

/* Writing leaves the seal to the caller. Reading checks it. */
void il_meta_write(const struct il_meta *meta, unsigned char value[IL_META_BYTES]);
int il_meta_read(struct il_meta *meta, const unsigned char *value, size_t bytes);

static inline bool il_chunk_size_is_valid(float size)
{
	return size >= 1e-6f && size <= 1e9f;
}

#endif
