/* SPDX-License-Identifier: MIT */
/*
 * Hash functions for tables.
 *
 * il_hash_*() are for keys that your program chooses, and cost two multiplications. Whoever can
 * choose the keys can make them collide, so keys from a peer go through il_siphash*() with a secret
 * key. That costs O(bytes).
 *
 * All bits of a result are equally good: mask or shift it to the size of the table. Results are the
 * same on every platform. Nothing here holds any state, so everything may run concurrently.
 */
#ifndef IL_HASH_H_
#define IL_HASH_H_

#include <inlay/compiler.h>

IL_BEGIN_DECLS_

/**
 * il_hash_u64() - Hash a trusted 64-bit integer.
 * @value: The integer.
 * @seed: Any number, 0 included. Each gives a different function.
 *
 * Return: The hash. Under one seed, no two values have the same.
 */
static inline uint64_t il_hash_u64(uint64_t value, uint64_t seed)
{
	/*
	 * The shifts and multipliers are SplitMix64's. The seed goes in twice, or two seeds would
	 * only trade the same hashes among the values.
	 */
	uint64_t salt = seed + 0x9e3779b97f4a7c15ULL;
	uint64_t bits = value ^ salt;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL + salt;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return bits ^ bits >> 31;
}

/**
 * il_hash_u32() - Hash a trusted 32-bit integer.
 * @value: The integer.
 * @seed: Any number, 0 included.
 *
 * Return: The same as il_hash_u64() of @value.
 */
static inline uint64_t il_hash_u32(uint32_t value, uint64_t seed)
{
	return il_hash_u64(value, seed);
}

/**
 * il_hash_ptr() - Hash an address.
 * @pointer: The address, which may be NULL. Nothing is read from it.
 * @seed: Any number, 0 included.
 *
 * Return: The same as il_hash_u64() of the address.
 */
static IL_INLINE_ uint64_t il_hash_ptr(const void *pointer, uint64_t seed)
{
	return il_hash_u64((uintptr_t)pointer, seed);
}

/**
 * struct il_siphash_key - The secret of a keyed hash.
 * @bytes: Random bytes, from getrandom() or the like.
 */
struct il_siphash_key {
	unsigned char bytes[16];
};

/**
 * il_siphash() - Hash untrusted bytes with SipHash-2-4.
 * @data: The bytes, at any alignment. It may be NULL if @bytes is 0.
 * @bytes: Their number.
 * @key: The secret.
 *
 * Return: The hash: SipHash's eight bytes of output, read as a little-endian number.
 */
IL_API_ uint64_t il_siphash(const void *data, size_t bytes, const struct il_siphash_key *key);

/**
 * il_siphash_u64() - Hash an untrusted integer with SipHash-2-4.
 * @value: The integer.
 * @key: The secret.
 *
 * Return: The same as il_siphash() of the eight bytes of @value in little-endian order.
 */
IL_API_ uint64_t il_siphash_u64(uint64_t value, const struct il_siphash_key *key);

IL_END_DECLS_

#endif
