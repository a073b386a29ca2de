/* SPDX-License-Identifier: MIT */
/*
 * Hash functions for tables.
 *
 * il_hash_*() are for keys that your program chooses, and cost two multiplications. Whoever can
 * choose the keys can make them collide, so keys from a peer go through il_siphash*() with a secret
 * key. That costs O(bytes).
 *
 * All bits of a result are equally good: mask or shift it to the size of the table. Results are the
 * same on every platform. Everything may run concurrently, except calls that change one
 * struct il_siphash_state.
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
static IL_INLINE_ IL_ADDRESS_ONLY_(1) uint64_t il_hash_ptr(const void *pointer, uint64_t seed)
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

/**
 * il_siphash_nocase() - Hash untrusted text, such as a DNS name, whatever its ASCII case.
 * @data: The bytes, at any alignment. It may be NULL if @bytes is 0.
 * @bytes: Their number.
 * @key: The secret.
 *
 * Return: The same as il_siphash() of a copy in which 'A' to 'Z' are 'a' to 'z'. No other byte is
 * folded, in any locale.
 */
IL_API_ uint64_t il_siphash_nocase(const void *data, size_t bytes,
				   const struct il_siphash_key *key);

struct il_sip_ {
	uint64_t v0, v1, v2, v3;
};

/**
 * struct il_siphash_state - A hash of bytes that come in pieces. Its members are internal.
 *
 * It needs il_siphash_init(), owns no memory, and may be copied. Keep it as secret as the key.
 */
struct il_siphash_state {
	/* private: */
	struct il_sip_ sip_;
	uint64_t tail_; /* the bytes after the last whole word */
	uint64_t bytes_;
};

/**
 * il_siphash_init() - Begin a hash of bytes that come in pieces.
 * @state: The state. Its old contents are ignored.
 * @key: The secret. The state does not point to it.
 */
IL_API_ void il_siphash_init(struct il_siphash_state *state, const struct il_siphash_key *key);

/**
 * il_siphash_update() - Append bytes to a hash.
 * @state: The state.
 * @data: The bytes, at any alignment. It may be NULL if @bytes is 0.
 * @bytes: Their number.
 */
IL_API_ void il_siphash_update(struct il_siphash_state *state, const void *data, size_t bytes);

/**
 * il_siphash_update_nocase() - Append text to a hash, folded as by il_siphash_nocase().
 * @state: The state. Its other pieces may be folded or not.
 * @data: The bytes, at any alignment. It may be NULL if @bytes is 0.
 * @bytes: Their number.
 */
IL_API_ void il_siphash_update_nocase(struct il_siphash_state *state, const void *data,
				      size_t bytes);

/**
 * il_siphash_final() - Get the hash of the bytes so far.
 * @state: The state. It is unchanged, so more bytes may follow.
 *
 * Return: The same as il_siphash() of all the pieces joined, wherever they were cut.
 */
IL_API_ uint64_t il_siphash_final(const struct il_siphash_state *state);

IL_END_DECLS_

#endif
