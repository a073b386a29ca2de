// SPDX-License-Identifier: MIT
/* SipHash-2-4, by Aumasson and Bernstein: two rounds for each word, and four to finish. */
#include <inlay/hash.h>

struct hash_sip {
	uint64_t v0, v1, v2, v3;
};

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

static IL_INLINE_ void hash_sip_round(struct hash_sip *sip)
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

static IL_INLINE_ void hash_sip_start(struct hash_sip *sip, const struct il_siphash_key *key)
{
	uint64_t k0 = hash_load_le64(key->bytes);
	uint64_t k1 = hash_load_le64(key->bytes + 8);

	/* "somepseudorandomlygeneratedbytes" */
	sip->v0 = k0 ^ 0x736f6d6570736575ULL;
	sip->v1 = k1 ^ 0x646f72616e646f6dULL;
	sip->v2 = k0 ^ 0x6c7967656e657261ULL;
	sip->v3 = k1 ^ 0x7465646279746573ULL;
}

static IL_INLINE_ void hash_sip_absorb(struct hash_sip *sip, uint64_t word)
{
	sip->v3 ^= word;
	hash_sip_round(sip);
	hash_sip_round(sip);
	sip->v0 ^= word;
}

/* The last word is the @tail of up to seven bytes, under the low byte of the whole length. */
static IL_INLINE_ uint64_t hash_sip_finish(struct hash_sip *sip, uint64_t tail, size_t bytes)
{
	hash_sip_absorb(sip, tail | (uint64_t)bytes << 56);
	sip->v2 ^= 0xff;
	hash_sip_round(sip);
	hash_sip_round(sip);
	hash_sip_round(sip);
	hash_sip_round(sip);
	return sip->v0 ^ sip->v1 ^ sip->v2 ^ sip->v3;
}

uint64_t il_siphash(const void *data, size_t bytes, const struct il_siphash_key *key)
{
	const unsigned char *at = data;
	size_t left = bytes;
	struct hash_sip sip;
	uint64_t tail = 0;

	hash_sip_start(&sip, key);
	for (; left >= 8; left -= 8, at += 8)
		hash_sip_absorb(&sip, hash_load_le64(at));
	for (; left; left--)
		tail = tail << 8 | at[left - 1];
	return hash_sip_finish(&sip, tail, bytes);
}

uint64_t il_siphash_u64(uint64_t value, const struct il_siphash_key *key)
{
	struct hash_sip sip;

	hash_sip_start(&sip, key);
	hash_sip_absorb(&sip, value);
	return hash_sip_finish(&sip, 0, sizeof(value));
}
