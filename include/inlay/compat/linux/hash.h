/* SPDX-License-Identifier: MIT */
/*
 * The kernel's integer hashes: multiply by an odd number near the golden section of the word, and
 * keep the top bits. They have no seed; for keys that a stranger picks, see <inlay/hash.h>.
 *
 * Each costs a multiplication and a shift, and holds no state.
 */
#ifndef IL_LINUX_HASH_H_
#define IL_LINUX_HASH_H_

#include <inlay/compat/linux/container_of.h>

/**
 * DOC: Multipliers
 *
 * GOLDEN_RATIO_32 and GOLDEN_RATIO_64 are 2^32 and 2^64 divided by the square of the golden ratio.
 */
#ifndef GOLDEN_RATIO_32
#define GOLDEN_RATIO_32 0x61c88647U
#endif
#ifndef GOLDEN_RATIO_64
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL
#endif

/**
 * hash_32() - Hash a 32-bit key.
 * @val: The key.
 * @bits: The width of the result, from 0 to 32.
 *
 * Return: A number below 2^@bits.
 */
static inline uint32_t hash_32(uint32_t val, unsigned int bits)
{
	return bits ? val * GOLDEN_RATIO_32 >> (32 - bits) : 0;
}

/**
 * hash_64() - Hash a 64-bit key.
 * @val: The key.
 * @bits: The width of the result, from 0 to 32.
 *
 * Return: A number below 2^@bits. As in the kernel, it differs between 32- and 64-bit targets.
 */
static inline uint32_t hash_64(uint64_t val, unsigned int bits)
{
#if __SIZEOF_LONG__ == 8
	return bits ? (uint32_t)(val * GOLDEN_RATIO_64 >> (64 - bits)) : 0;
#else
	return hash_32((uint32_t)val ^ hash_32((uint32_t)(val >> 32), 32), bits);
#endif
}

/**
 * hash_long() - Hash a key of the machine's word size.
 * @val: The key.
 * @bits: The width of the result, from 0 to 32.
 *
 * Return: What hash_32() or hash_64() gives.
 */
static inline uint32_t hash_long(unsigned long val, unsigned int bits)
{
	return sizeof(val) == 8 ? hash_64(val, bits) : hash_32((uint32_t)val, bits);
}

/**
 * hash_ptr() - Hash an address.
 * @ptr: The address, which is not read.
 * @bits: The width of the result, from 0 to 32.
 *
 * Return: What hash_long() gives.
 */
static inline IL_ADDRESS_ONLY_(1) uint32_t hash_ptr(const void *ptr, unsigned int bits)
{
	return hash_long((unsigned long)ptr, bits);
}

#ifndef hash32_ptr
/**
 * hash32_ptr() - Fold an address into 32 bits, without mixing them.
 * @ptr: The address, which is not read.
 *
 * Return: The XOR of its two halves, or on a 32-bit target the address.
 */
static inline IL_ADDRESS_ONLY_(1) uint32_t hash32_ptr(const void *ptr)
{
	const uint64_t address = (uintptr_t)ptr;

	return (uint32_t)(address ^ address >> 32);
}
#endif

#endif
