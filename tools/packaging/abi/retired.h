/* SPDX-License-Identifier: MIT */
/*
 * What released binaries know of libinlay, and its headers no longer declare. describe-abi reads
 * this beside them. Each layout says what ties it to today's library.
 */
#include <inlay/slab.h>

/* Release 1.0 reads the first word of a cache, as an offset into its table. */
struct il_cache_head_ {
	size_t slot;
};

_Static_assert(offsetof(struct il_cache_head_v2_, v1_slot) == 0 &&
		       sizeof(((struct il_cache_head_v2_ *)0)->v1_slot) == sizeof(size_t),
	       "il_cache_head_v2_ must begin with the word that release 1.0 reads");

/* Never reached: that word is SIZE_MAX and the table is empty. `make test-released` runs this. */
struct il_cache_slot_ {
	void **top;
	void **base;
	void **end;
};

struct il_cache_table_ {
	char *slots;
	size_t size;
};

/* lib/slab/exported.c defines it. describe-abi takes its presence, size and kind from there. */
extern __thread struct il_cache_table_ il_cache_table_v1_;
