// SPDX-License-Identifier: MIT
/* SipHash-2-4, by Aumasson and Bernstein: two rounds for each word, and four to finish. */
#include <inlay/hash.h>

/* Compilers make this one load where the target allows it. */
static IL_INLINE_ uint64_t hash_load_le64(const unsigned char *at)
{
	return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
	       (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
	       (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
}

static IL_INLINE_ uint64_t hash_rotate(uint64_t word, unsigned int bits)
{
	return word << bits | word >> (64 - bits);
}

static IL_INLINE_ void hash_sip_round(struct il_sip_ *sip)
{
	sip->v0 += sip->v1;
	sip->v2 += sip->v3;
	sip->v1 = hash_rotate(sip->v1, 13) ^ sip->v0;
	sip->v3 = hash_rotate(sip->v3, 16) ^ sip->v2;
	sip->v0 = hash_rotate(sip->v0, 32);

	sip->v2 += sip->v1;
	sip->v0 += sip->v3;
	sip->v1 = hash_rotate(sip->v1, 17) ^ sip->v2;
	sip->v3 = hash_rotate(sip->v3, 21) ^ sip->v0;
	sip->v2 = hash_rotate(sip->v2, 32);
}

static IL_INLINE_ void hash_sip_start(struct il_sip_ *sip, const struct il_siphash_key *key)
{
	uint64_t k0 = hash_load_le64(key->bytes);
	uint64_t k1 = hash_load_le64(key->bytes + 8);

	/* "somepseudorandomlygeneratedbytes" */
	sip->v0 = k0 ^ 0x736f6d6570736575ULL;
	sip->v1 = k1 ^ 0x646f72616e646f6dULL;
	sip->v2 = k0 ^ 0x6c7967656e657261ULL;
	sip->v3 = k1 ^ 0x7465646279746573ULL;
}

static IL_INLINE_ void hash_sip_absorb(struct il_sip_ *sip, uint64_t word)
{
	sip->v3 ^= word;
	hash_sip_round(sip);
	hash_sip_round(sip);
	sip->v0 ^= word;
}

/* The last word is the @tail of up to seven bytes, under the low byte of the whole length. */
static IL_INLINE_ uint64_t hash_sip_finish(struct il_sip_ *sip, uint64_t tail, size_t bytes)
{
	hash_sip_absorb(sip, tail | (uint64_t)bytes << 56);
	sip->v2 ^= 0xff;
	hash_sip_round(sip);
	hash_sip_round(sip);
	hash_sip_round(sip);
	hash_sip_round(sip);
	return sip->v0 ^ sip->v1 ^ sip->v2 ^ sip->v3;
}

/*
 * If @fold, turns the ASCII capitals among the eight bytes of @word into lower case. The sums set a
 * byte's top bit if it is at least 'A', or past 'Z', and never carry into the next byte.
 */
static IL_INLINE_ uint64_t hash_fold(uint64_t word, bool fold)
{
	const uint64_t each = 0x0101010101010101ULL;
	const uint64_t ascii = word & 0x7f * each;
	const uint64_t from_a = ascii + (0x80 - 'A') * each;
	const uint64_t past_z = ascii + (0x7f - 'Z') * each;

	return fold ? word | (from_a & ~past_z & ~word & 0x80 * each) >> 2 : word;
}

/* Loads fewer than eight bytes as a little-endian word. */
static IL_INLINE_ uint64_t hash_load_tail(const unsigned char *at, size_t bytes)
{
	uint64_t tail = 0;

	for (; bytes; bytes--)
		tail = tail << 8 | at[bytes - 1];
	return tail;
}

/* Absorbs the whole words, and returns the bytes that are left. */
static IL_INLINE_ uint64_t hash_sip_words(struct il_sip_ *sip, const unsigned char *at,
					  size_t bytes, bool fold)
{
	for (; bytes >= 8; bytes -= 8, at += 8)
		hash_sip_absorb(sip, hash_fold(hash_load_le64(at), fold));
	return hash_fold(hash_load_tail(at, bytes), fold);
}

static IL_INLINE_ uint64_t hash_sip_whole(const void *data, size_t bytes,
					  const struct il_siphash_key *key, bool fold)
{
	struct il_sip_ sip;

	hash_sip_start(&sip, key);
	return hash_sip_finish(&sip, hash_sip_words(&sip, data, bytes, fold), bytes);
}

uint64_t il_siphash(const void *data, size_t bytes, const struct il_siphash_key *key)
{
	return hash_sip_whole(data, bytes, key, false);
}

uint64_t il_siphash_nocase(const void *data, size_t bytes, const struct il_siphash_key *key)
{
	return hash_sip_whole(data, bytes, key, true);
}

uint64_t il_siphash_u64(uint64_t value, const struct il_siphash_key *key)
{
	struct il_sip_ sip;

	hash_sip_start(&sip, key);
	hash_sip_absorb(&sip, value);
	return hash_sip_finish(&sip, 0, sizeof(value));
}

void il_siphash_init(struct il_siphash_state *state, const struct il_siphash_key *key)
{
	hash_sip_start(&state->sip_, key);
	state->tail_ = state->bytes_ = 0;
}

static IL_INLINE_ void hash_sip_append(struct il_siphash_state *state, const unsigned char *at,
				       size_t bytes, bool fold)
{
	const size_t held = (size_t)state->bytes_ % 8;
	struct il_sip_ sip = state->sip_; /* a copy, which @at cannot alias, stays in registers */

	state->bytes_ += bytes;
	if (held) {
		const size_t taken = il_size_min_(bytes, 8 - held);

		state->tail_ |= hash_fold(hash_load_tail(at, taken), fold) << 8 * held;
		if (held + taken < 8)
			return;
		hash_sip_absorb(&sip, state->tail_);
		at += taken;
		bytes -= taken;
	}
	state->tail_ = hash_sip_words(&sip, at, bytes, fold);
	state->sip_ = sip;
}

void il_siphash_update(struct il_siphash_state *state, const void *data, size_t bytes)
{
	hash_sip_append(state, data, bytes, false);
}

void il_siphash_update_nocase(struct il_siphash_state *state, const void *data, size_t bytes)
{
	hash_sip_append(state, data, bytes, true);
}

uint64_t il_siphash_final(const struct il_siphash_state *state)
{
	struct il_sip_ sip = state->sip_;

	return hash_sip_finish(&sip, state->tail_, (size_t)state->bytes_);
}
