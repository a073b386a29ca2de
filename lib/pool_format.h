/* SPDX-License-Identifier: MIT */
/* The bytes of a saved pool, which docs/containers/pool.md describes. */
#ifndef IL_LIB_POOL_FORMAT_H_
#define IL_LIB_POOL_FORMAT_H_

#include <inlay/hash.h>

#include "pool.h"

/* Linux's values, for bare metal with no <errno.h>. */
#ifndef EBADMSG
#define EIO 5
#define EBADMSG 74
#define EOPNOTSUPP 95
#endif

#define POOL_FORMAT_MAGIC_LOW 0x505f4c49U  /* "IL_P" */
#define POOL_FORMAT_MAGIC_HIGH 0x0a4c4f4fU /* "OOL\n" */
#define POOL_FORMAT_VERSION 1U

/* The words that save and load hold on the stack at a time. */
#define POOL_BATCH 64U

/* The words of the header. Every version begins with the first three. */
enum pool_header_word {
	POOL_HEADER_MAGIC_LOW,
	POOL_HEADER_MAGIC_HIGH,
	POOL_HEADER_VERSION,
	POOL_HEADER_SIZE_LOW,
	POOL_HEADER_SIZE_HIGH,
	POOL_HEADER_LENGTH,
	POOL_HEADER_LIMIT,
	POOL_HEADER_FIRST_GENERATION,
	POOL_HEADER_SEGMENTS,
	POOL_HEADER_USABLE,
	POOL_HEADER_CHAINED,
	POOL_HEADER_WORDS,
};

/* Converts a word to little-endian, or back. */
static inline uint32_t pool_le32(uint32_t word)
{
	return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(word) : word;
}

/* Converts a tag to its saved form, where a retired slot is zero, or back. */
static inline uint32_t pool_flip_tag(uint32_t tag)
{
	return tag ^ IL_POOL_DEAD_;
}

static inline void pool_checksum_init(struct il_siphash_state *checksum)
{
	static const struct il_siphash_key zeros;

	il_siphash_init(checksum, &zeros);
}

/*
 * Turns @done, which a read or write callback returned when asked for @bytes, into 0 or a negative
 * errno. If @done is 0, the result is @if_none.
 */
static inline int pool_transfer_error(ptrdiff_t done, size_t bytes, int if_none)
{
	if (done < 0)
		return done < -__INT_MAX__ ? -EIO : (int)done;
	if (!done)
		return if_none;
	return (size_t)done > bytes ? -EIO : 0;
}

/* The number of live objects from @index on that lie end to end. It is 0 if that slot is dead. */
static inline uint32_t pool_live_run(const struct pool_state *state, uint32_t index)
{
	const uint32_t *tags = il_pool_tag_(&state->pool, index);
	const uint32_t most = state->pool.stride_ == state->size ?
				      IL_POOL_SEGMENT_ - index % IL_POOL_SEGMENT_ :
				      1;
	uint32_t run = 0;

	while (run < most && tags[run] < IL_POOL_DEAD_)
		run++;
	return run;
}

#endif
