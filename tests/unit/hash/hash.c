// SPDX-License-Identifier: MIT
#include <inlay/hash.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "support/support.h"

SUITE(hash);

static uint64_t openssl_siphash(EVP_MAC_CTX *mac, const unsigned char *data, size_t bytes,
				const struct il_siphash_key *key)
{
	unsigned char out[8];
	size_t size = sizeof(out);
	OSSL_PARAM params[] = { OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, &size), OSSL_PARAM_END };
	uint64_t hash = 0;

	require(EVP_MAC_init(mac, key->bytes, sizeof(key->bytes), params));
	require(EVP_MAC_update(mac, data, bytes));
	require(EVP_MAC_final(mac, out, &size, sizeof(out)) && size == sizeof(out));
	while (size--)
		hash = hash << 8 | out[size];
	return hash;
}

static void fill(unsigned char *data, size_t bytes, uint64_t *state)
{
	while (bytes--)
		data[bytes] = (unsigned char)test_random(state);
}

Test(hash, siphash_agrees_with_openssl_at_every_length_and_alignment)
{
	EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "SIPHASH", NULL);
	uint64_t state = test_seed();
	struct il_siphash_key key;

	cr_assert_not_null(algorithm);

	EVP_MAC_CTX *mac = EVP_MAC_CTX_new(algorithm);

	for (size_t bytes = 1; bytes < 300; bytes++) {
		uint64_t value = test_random(&state);
		unsigned char little[8];

		fill(key.bytes, sizeof(key.bytes), &state);
		for (size_t skew = 0; skew < 8; skew++) {
			/* The data ends with its block, so a checker sees any read past it. */
			unsigned char *block = malloc(skew + bytes), *data = block + skew;

			fill(data, bytes, &state);
			require(il_siphash(data, bytes, &key) ==
				openssl_siphash(mac, data, bytes, &key));
			free(block);
			little[skew] = (unsigned char)(value >> 8 * skew);
		}
		require(il_siphash_u64(value, &key) == openssl_siphash(mac, little, 8, &key));
		require(il_siphash(NULL, 0, &key) == openssl_siphash(mac, little, 0, &key));
	}
	EVP_MAC_CTX_free(mac);
	EVP_MAC_free(algorithm);
}

static void fold(unsigned char *to, const unsigned char *from, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		to[i] = from[i] >= 'A' && from[i] <= 'Z' ? from[i] - 'A' + 'a' : from[i];
}

Test(hash, nocase_folds_the_ascii_capitals_and_no_other_byte)
{
	uint64_t state = test_seed();
	unsigned char text[15], small[15];
	struct il_siphash_key key;

	fill(key.bytes, sizeof(key.bytes), &state);
	for (size_t bytes = 1; bytes <= sizeof(text); bytes++) {
		for (size_t i = 0; i < 256 * bytes; i++) {
			fill(text, bytes, &state);
			text[i / 256] = (unsigned char)i;
			fold(small, text, bytes);
			require(il_siphash_nocase(text, bytes, &key) ==
				il_siphash(small, bytes, &key));
		}
	}
	cr_assert_eq(il_siphash_nocase(NULL, 0, &key), il_siphash(NULL, 0, &key));
}

Test(hash, pieces_give_the_hash_of_the_whole_wherever_they_are_cut)
{
	uint64_t random = test_seed();
	struct il_siphash_state state;
	struct il_siphash_key key;
	unsigned char whole[300];

	for (int round = 0; round < 200; round++) {
		fill(key.bytes, sizeof(key.bytes), &random);
		il_siphash_init(&state, &key);
		for (size_t done = 0; done < sizeof(whole);) {
			const size_t bytes = il_size_min_(test_below(&random, 2 + round % 30),
							  sizeof(whole) - done);
			unsigned char *piece = bytes ? malloc(bytes) : NULL;

			require(il_siphash_final(&state) == il_siphash(whole, done, &key));
			fill(piece, bytes, &random);
			if (test_below(&random, 2)) {
				il_siphash_update_nocase(&state, piece, bytes);
				fold(whole + done, piece, bytes);
			} else {
				il_siphash_update(&state, piece, bytes);
				for (size_t i = 0; i < bytes; i++)
					whole[done + i] = piece[i];
			}
			done += bytes;
			free(piece);
		}
		require(il_siphash_final(&state) == il_siphash(whole, sizeof(whole), &key));
	}
}

Test(hash, every_bit_of_value_and_seed_flips_every_bit_of_a_fixed_result)
{
	enum {
		TRIALS = 1024,
		SLACK = 112 /* seven standard deviations */
	};
	uint64_t state = test_seed();

	for (int bit = 0; bit < 128; bit++) {
		uint64_t flip = 1ULL << bit % 64;
		int flips[64] = { 0 };

		for (uint64_t i = 0; i < TRIALS; i++) {
			uint64_t value = test_random(&state), seed = test_random(&state);
			uint64_t change = il_hash_u64(value, seed) ^
					  (bit < 64 ? il_hash_u64(value ^ flip, seed) :
						      il_hash_u64(value, seed ^ flip));

			for (int out = 0; out < 64; out++)
				flips[out] += (int)(change >> out & 1);
		}
		for (int out = 0; out < 64; out++)
			require(abs(flips[out] - TRIALS / 2) < SLACK);
	}
	cr_assert_eq(il_hash_u64(0, 0), 0xbf2b0170471a5c97);
	cr_assert_eq(il_hash_u64(0x0123456789abcdef, 42), 0x955bc5b7891e35be);
	cr_assert_eq(il_hash_u32(0xfedcba98, 7), il_hash_u64(0xfedcba98, 7));
	cr_assert_eq(il_hash_ptr(&state, 7), il_hash_u64((uintptr_t)&state, 7));
}

Test(hash, strided_keys_and_keys_chosen_to_collide_get_short_chains)
{
	enum {
		BUCKETS = 256,
		LONGEST = 12
	};
	uint64_t state = test_seed(), value = 0;
	struct il_siphash_key key;
	int keyed[BUCKETS] = { 0 };

	for (int stride = 0; stride <= 56; stride++) {
		int low[BUCKETS] = { 0 }, high[BUCKETS] = { 0 };

		for (uint64_t i = 0; i < BUCKETS; i++) {
			require(++low[il_hash_u64(i << stride, 0) % BUCKETS] <= LONGEST);
			require(++high[il_hash_u64(i << stride, 0) >> 56] <= LONGEST);
		}
	}
	fill(key.bytes, sizeof(key.bytes), &state);
	for (int i = 0; i < BUCKETS; i++) {
		while (il_hash_u64(++value, 0) % BUCKETS)
			continue;
		require(++keyed[il_siphash_u64(value, &key) % BUCKETS] <= LONGEST);
	}
}
