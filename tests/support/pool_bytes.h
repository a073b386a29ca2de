/* SPDX-License-Identifier: MIT */
/* A saved pool of version 1, and a stream in memory. Neither needs a C library. */
#ifndef TEST_POOL_BYTES_H
#define TEST_POOL_BYTES_H

#include <inlay/hash.h>
#include <inlay/pool.h>

#define GOLDEN_SIZE 3
#define GOLDEN_GENERATION 0x021ff358U

/* Users have files like this one, so it must never change. golden_replay() makes its pool. */
/* clang-format off */
static const unsigned char golden[] = {
	/* magic */
	0x49, 0x4c, 0x5f, 0x50, 0x4f, 0x4f, 0x4c, 0x0a,
	/* version */
	0x01, 0x00, 0x00, 0x00,
	/* size */
	0x03, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
	/* full length, limit */
	0x00, 0x01, 0x00, 0x00, 0x06, 0x00, 0x00, 0x00,
	/* first generation */
	0x58, 0xf3, 0x1f, 0x02,
	/* segments, usable, chained */
	0x01, 0x00, 0x00, 0x00, 0x06, 0x00, 0x00, 0x00, 0x04, 0x00, 0x00, 0x00,
	/* checksum */
	0x8d, 0xdb, 0x48, 0xcf, 0xe7, 0x1a, 0x3f, 0x46,
	/* length, resident */
	0x06, 0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00,
	/* vacant, live, vacant */
	0x59, 0xf3, 0x1f, 0x02, 0x58, 0xf3, 0x1f, 0x82, 0x59, 0xf3, 0x1f, 0x02,
	/* live again, two never used */
	0x59, 0xf3, 0x1f, 0x82, 0x58, 0xf3, 0x1f, 0x02, 0x58, 0xf3, 0x1f, 0x02,
	/* checksum */
	[1084] = 0xd7, 0xdf, 0xf4, 0x8f, 0x93, 0x55, 0x11, 0xfe,
	/* objects */
	0x62, 0x62, 0x62, 0x65, 0x65, 0x65,
	/* chain: the freed */
	0x02, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
	/* and the never used */
	0x04, 0x00, 0x00, 0x00, 0x05, 0x00, 0x00, 0x00,
	/* checksum */
	0x95, 0x68, 0xf0, 0x1b, 0x38, 0xf2, 0x17, 0xbf,
};
/* clang-format on */

static inline struct il_pool *golden_replay(const struct il_allocator *allocator)
{
	const struct il_pool_options options = { .allocator = allocator, .limit = 6, .seed = 42 };
	struct il_pool *pool = il_pool_create(GOLDEN_SIZE, 0, &options);

	for (int i = 0; pool && i < 5; i++) {
		if (i == 4)
			il_pool_remove_at(pool, 3);

		void *object = il_pool_add(pool, NULL);

		if (object)
			__builtin_memset(object, 'a' + i, GOLDEN_SIZE);
	}
	if (pool) {
		il_pool_remove_at(pool, 0);
		il_pool_remove_at(pool, 2);
	}
	return pool;
}

struct stream {
	unsigned char *data;
	size_t end; /* of the input, or of the room for output */
	size_t at;
	size_t most;	  /* bytes in one call; 0 is any number */
	ptrdiff_t at_end; /* the answer there */
};

static inline size_t stream_step(const struct stream *stream, size_t bytes)
{
	return il_size_min_(il_size_min_(bytes, stream->end - stream->at),
			    stream->most ? stream->most : bytes);
}

static inline ptrdiff_t stream_write(void *arg, const void *data, size_t bytes)
{
	struct stream *stream = arg;

	bytes = stream_step(stream, bytes);
	__builtin_memcpy(stream->data + stream->at, data, bytes);
	stream->at += bytes;
	return bytes ? (ptrdiff_t)bytes : stream->at_end;
}

static inline ptrdiff_t stream_read(void *arg, void *data, size_t bytes)
{
	struct stream *stream = arg;

	bytes = stream_step(stream, bytes);
	__builtin_memcpy(data, stream->data + stream->at, bytes);
	stream->at += bytes;
	return bytes ? (ptrdiff_t)bytes : stream->at_end;
}

/* Offsets in a saved pool. */
enum {
	AT_VERSION = 8,
	AT_SIZE = 12,
	AT_FULL_LENGTH = 20,
	AT_LIMIT = 24,
	AT_GENERATION = 28,
	AT_SEGMENTS = 32,
	AT_USABLE = 36,
	AT_CHAINED = 40,
	AT_CHECKSUM = 44,
	AT_LENGTH = 52, /* of the first segment, as are the next two */
	AT_RESIDENT = 56,
	AT_TAGS = 60,
	SEGMENT_BYTES = 1032,
};

static inline void put_le(unsigned char *at, uint64_t value, size_t bytes)
{
	for (; bytes; bytes--, value >>= 8)
		*at++ = (unsigned char)value;
}

static inline uint32_t get_le32(const unsigned char *at)
{
	return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* Corrects the checksum that should lie @at, and returns whether it is within @end. */
static inline bool seal_at(unsigned char *data, size_t end, uint64_t at)
{
	static const struct il_siphash_key zeros;

	if (at + 8 > end)
		return false;
	put_le(data + at, il_siphash(data, (size_t)at, &zeros), 8);
	return true;
}

/* Corrects every checksum of a forged pool, wherever its counts now put them. */
static inline void seal(unsigned char *data, size_t end)
{
	if (!seal_at(data, end, AT_CHECKSUM))
		return;

	const uint32_t segments = get_le32(data + AT_SEGMENTS);
	uint64_t at = AT_LENGTH + (uint64_t)segments * SEGMENT_BYTES;

	if (!seal_at(data, end, at))
		return;
	for (size_t n = 0; n < segments; n++)
		for (size_t i = 0; i < 256; i++)
			if (get_le32(data + AT_TAGS + n * SEGMENT_BYTES + 4 * i) >> 31)
				at += get_le32(data + AT_SIZE);
	seal_at(data, end, at + 8 + 4 * (uint64_t)get_le32(data + AT_CHAINED));
}

#endif
