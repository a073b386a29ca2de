// SPDX-License-Identifier: MIT
/* The hashes compile cleanly, even on fresh memory, and a seed in place of a key is diagnosed. */
#include <inlay/hash.h>

#include <stdlib.h>

uint64_t use(const struct il_siphash_key *key, const char *name, void **fresh);

uint64_t use(const struct il_siphash_key *key, const char *name, void **fresh)
{
	uint64_t hash = il_hash_u64(1, 0) ^ il_hash_u32(2, 0);

	*fresh = malloc(8);
	hash ^= il_hash_ptr(*fresh, 0);
#if FAIL == 1 /* warning: int-as-pointer */
	hash ^= il_siphash_u64(1, hash);
#elif FAIL == 2 /* warning: wrong-pointer */
	hash ^= il_siphash(name, 4, key->bytes);
#elif FAIL == 3 /* warning: pointer-as-int */
	hash ^= il_hash_u64(name, 0);
#endif
	return hash ^ il_siphash(name, 4, key) ^ il_siphash_u64(3, key);
}
