/* SPDX-License-Identifier: MIT */
/* Layer 3: slabs of cells. Every function takes the locks that it needs. */
#ifndef IL_LIB_SLAB_SLABS_H_
#define IL_LIB_SLAB_SLABS_H_

#include "../os/map.h"

#define IL_WORD_BITS (sizeof(unsigned long) * 8)

/* The most grains in a slab: no page is under 4 KiB. */
#define IL_SLAB_GRAINS (IL_SPAN_MAX / 4096)

struct il_slab {
	struct il_list_node link;			       /* in slabs.all */
	struct il_list_node bin_link;			       /* unlinked while no cell is free */
	unsigned long resident[IL_SLAB_GRAINS / IL_WORD_BITS]; /* a bit for each grain */
	size_t resident_prefix; /* so many bytes from the start are known to be marked there */
	char *side;		/* cache->side_bytes for each cell, zeroed at first */
	struct il_span span;
	struct il_cache *cache;
	uint32_t free_cells;
	uint32_t first_word;	/* no bit is set below this word */
	uint32_t trims;		/* how often it has released pages */
	bool active;		/* used since the last reap */
	bool trimmed;		/* no cell has come back since its free pages were released */
	unsigned long bitmap[]; /* a set bit is a free cell */
};

/*
 * The index of the cell that starts @offset bytes into a slab, or slab_cells or more if none does.
 * Multiplying by the inverse of the stride's odd part divides a multiple exactly, and with the
 * rotation sends every other offset past the range of quotients (Granlund and Montgomery).
 */
static inline size_t il_cell_index(const struct il_cache *cache, uintptr_t offset)
{
	const uintptr_t product = offset * cache->stride_inverse;
	const unsigned shift = cache->stride_shift;

	return product >> shift | product << ((IL_WORD_BITS - shift) % IL_WORD_BITS);
}

static inline size_t il_slab_index(const struct il_slab *slab, const void *cell)
{
	return il_cell_index(slab->cache, (uintptr_t)cell - (uintptr_t)slab->span.base);
}

static inline bool il_bit_test(const unsigned long *bits, size_t bit)
{
	return bits[bit / IL_WORD_BITS] >> bit % IL_WORD_BITS & 1;
}

/* Chooses the shape of the slabs from the cache's stride. */
void il_slabs_plan(struct il_cache *cache);

/* Gets 1 to *@n constructed cells, the lowest address last, and sets *@n. 0 or a failure. */
int il_slabs_get(struct il_cache *cache, size_t *n, void **cells);

/* Destructs and frees cells. If they are @idle, that is not a use of their slabs. */
void il_slabs_put(struct il_cache *cache, size_t n, void *const *cells, bool idle);

/* Frees a slab that is on no list. Returns the bytes released. */
size_t il_slab_destroy(struct il_slab *slab, size_t resident);

/* sweep.c */

enum il_sweep {
	IL_SWEEP_IDLE, /* the free pages of slabs that were not used since the last such sweep */
	IL_SWEEP_FREE, /* all free pages */
	IL_SWEEP_ALL,  /* every slab: the cache is being destroyed */
};

/* Returns the bytes released. */
size_t il_slabs_sweep(struct il_cache *cache, enum il_sweep what);

/* Calls @visit on each slab, under the cache's lock. */
void il_slabs_for_each(struct il_cache *cache, void (*visit)(struct il_slab *slab, void *arg),
		       void *arg);

#endif
