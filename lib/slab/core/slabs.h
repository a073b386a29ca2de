/* SPDX-License-Identifier: MIT */
/*
 * A slab is a run of raw cells, with a bitmap of the free ones. Nothing here runs a constructor or
 * a destructor, or changes cache->held. Functions need cache->lock unless their comment says
 * otherwise, or they only do arithmetic.
 */
#ifndef IL_LIB_SLAB_SLABS_H_
#define IL_LIB_SLAB_SLABS_H_

#include "../internal.h"
#include "../os/map.h"

#define IL_WORD_BITS (sizeof(unsigned long) * 8)

/* The sampled cells among those of one word of a slab's bitmap. */
struct il_sample_group {
	unsigned long marks; /* may be read without the lock */
	struct il_sample *first;
};

/*
 * Describes one slab, and lies apart from its cells. The fields that a free uses come last, so that
 * they share cache lines with the bitmap.
 */
struct il_slab {
	struct il_hlist_node link;     /* in slabs.all */
	struct il_list_node bin_link;  /* unlinked while no cell is free */
	struct il_list_node trim_link; /* in slabs.untrimmed, while it may have free pages */
	size_t resident_prefix;	       /* so many bytes from the start are known to be resident */
	size_t resident_bytes;
	uintptr_t claimant;	/* the pthread_t that apart.c keeps this slab for, or 0 */
	struct il_guest *guest; /* set in a guest's slab, which is on none of the cache's lists */
	uint32_t trims;		/* how often it has released pages */
	uint32_t walkers;	/* il_slabs_for_each() calls that have paused at this slab */
	struct il_span span;
	struct il_cache *cache;
	char *side;			 /* cache->side_bytes for each cell, zeroed at first */
	struct il_sample_group *samples; /* atomic; NULL until one of its cells is sampled */

	/* Atomic. It is cache->slab_cells, but a guest's slab has 1, and 0 once that is freed. */
	uint32_t cells;

	uint32_t free_cells;
	uint32_t refile_at;  /* a free that brings free_cells to this must refile the slab */
	uint16_t first_word; /* the bitmap has no set bit below this word */
	bool active;	     /* used since the last reap */
	bool cold;	     /* it is known to have no free cell in resident pages */
	uint8_t bin;
	unsigned long bitmap[]; /* a set bit is a free cell */
};

/*
 * The index of @cell in the slab at @base, or at least slab_cells if no cell starts there.
 *
 * Multiplying by the inverse of the stride's odd part, and rotating right by its power of two,
 * divides a multiple of the stride exactly. It maps every other offset above all the possible
 * quotients, so one comparison rejects a bad pointer (Granlund and Montgomery).
 */
static inline size_t il_cell_index(struct il_cell_divisor divisor, const void *cell,
				   const void *base)
{
	const uintptr_t product = ((uintptr_t)cell - (uintptr_t)base) * divisor.inverse;
	const unsigned shift = divisor.shift;

	return product >> shift | product << ((IL_WORD_BITS - shift) % IL_WORD_BITS);
}

static inline size_t il_slab_index(const struct il_slab *slab, const void *cell)
{
	return il_cell_index(slab->cache->divisor, cell, slab->span.base);
}

/* A cell's slab, and its index there. */
struct il_place {
	struct il_slab *slab; /* NULL if there is no such cell */
	size_t index;
};

/* Finds @cell among the cache's slabs. Any pointer is safe to look up. Needs no lock. */
static IL_INLINE_ struct il_place il_place_of(const struct il_cache *cache, const void *cell)
{
	struct il_slab *const slab = il_map_find_near(&cache->home, cell);

	if (il_likely_(slab && slab->cache == cache)) {
		const size_t index = il_cell_index(cache->divisor, cell, slab->span.base);

		if (il_likely_(index < il_read(slab->cells)))
			return (struct il_place){ slab, index };
	}
	return (struct il_place){ NULL, 0 };
}

/*
 * The start of @cell's slab, if il_pages_carve() made it, which aligns a slab to its size.
 *
 * This needs no lookup, so the processor can work out the cell's index while it searches the
 * address map. That matters before a store to the cell's state byte: later loads may have to wait
 * until the address of the store is known.
 */
static inline const void *il_carved_base(const struct il_cache *cache, const void *cell)
{
	return (const void *)((uintptr_t)cell & -cache->slab_bytes);
}

/* A faster il_place_of(), which may fail to find a huge object or a guest. */
static IL_INLINE_ struct il_place il_carved_place_of(const struct il_cache *cache, const void *cell)
{
	struct il_slab *const slab = il_map_find_near(&cache->home, cell);
	const void *const base = il_carved_base(cache, cell);
	const size_t index = il_cell_index(cache->divisor, cell, base);

	if (il_likely_(slab && slab->cache == cache && slab->span.base == base &&
		       index < il_read(slab->cells)))
		return (struct il_place){ slab, index };
	return (struct il_place){ NULL, 0 };
}

/* Do two cells lie end to end, in either order? */
static inline bool il_are_adjacent(const void *a, const void *b, uintptr_t stride)
{
	const uintptr_t step = (uintptr_t)b - (uintptr_t)a;

	return step == stride || step == -stride;
}

static inline bool il_bit_test(const unsigned long *bits, size_t bit)
{
	return bits[bit / IL_WORD_BITS] >> bit % IL_WORD_BITS & 1;
}

/* Is @cell one that the cache's slabs have handed out? */
static inline bool il_slabs_have_given(const struct il_cache *cache, const void *cell)
{
	const struct il_place place = il_place_of(cache, cell);

	return place.slab && !il_bit_test(place.slab->bitmap, place.index);
}

/* Would the largest carved slab hold only one object? Each then gets a mapping. Needs no lock. */
static inline bool il_slabs_are_huge(const struct il_cache *cache)
{
	return cache->stride > IL_SPAN_MAX / 2;
}

/* Chooses the shape of a new cache's slabs from its stride. */
void il_slabs_plan(struct il_cache *cache);

/* How many cells have left the slabs. */
static inline size_t il_slabs_out(const struct il_cache *cache)
{
	return cache->slabs.count * cache->slab_cells - cache->slabs.free_cells;
}

/* The resident bytes of the slabs, less those of the cells that have left them. */
static inline size_t il_slabs_fragmented(const struct il_cache *cache)
{
	return il_less(cache->slabs.bytes, il_slabs_out(cache) * cache->stride);
}

/* Makes an empty slab, or returns NULL without memory. Drops the lock meanwhile. */
struct il_slab *il_slabs_grow(struct il_cache *cache);

/*
 * Sets slab->free_cells, and moves the slab to the bin that suits it. Call it also after a change
 * to slab->cold or slab->trim_link.
 */
void il_slab_set_free_cells(struct il_cache *cache, struct il_slab *slab, size_t free_cells);

/* Counts pages that the caller has flagged as resident, and has charged to any budget. */
void il_slab_add_resident(struct il_cache *cache, struct il_slab *slab, size_t bytes);

/*
 * Takes up to @n free cells from the existing slabs, and returns how many. The lowest address comes
 * last, so a stack pops it first. Under a budget it takes only cells in resident pages.
 */
size_t il_slabs_take(struct il_cache *cache, size_t n, void **cells);

/*
 * Takes the @n lowest free cells of @slab, from word @from of its bitmap on, and stores the lowest
 * last. There must be enough. Not under a budget.
 */
void il_slab_take_from(struct il_cache *cache, struct il_slab *slab, size_t from, size_t n,
		       void **cells);

/*
 * Gets @n cells, the lowest address first, or gets none and returns -ENOMEM or IL_OVER_BUDGET.
 * Drops the lock to make slabs.
 */
int il_slabs_get(struct il_cache *cache, size_t n, void **cells);

/*
 * Takes a cell for an object that il_move() is moving out of @source. It comes from
 * slabs.move_target, or if no such slab can be had, from a slab at least about as full as @source.
 * Returns NULL if there is neither. May drop the lock.
 */
void *il_slabs_take_for_move(struct il_cache *cache, const struct il_slab *source);

/* The outcome of giving cells back. Each function that takes one adds to it. */
struct il_yield {
	bool idle;	  /* set by the caller: the cells were not used since the last reap */
	bool ran_barrier; /* to reach another thread's magazine */
	size_t released;  /* the bytes that the system took */
	size_t rejected;  /* the cells that were not in use, and have been reported */
};

/* Frees cells. Drops the lock to hand an empty slab to the page layer, or to report a bad cell. */
void il_slabs_put(struct il_cache *cache, size_t n, void *const *cells, struct il_yield *yield);

/*
 * As il_slabs_put(), but faster for scattered cells and slower for neighbours. yield->idle must be
 * false.
 */
void il_slabs_put_scattered(struct il_cache *cache, size_t n, void *const *cells,
			    struct il_yield *yield);

/* Gives a slab to the page layer, even if cells are out of it. Drops the lock meanwhile. */
void il_slab_retire(struct il_slab *slab, struct il_yield *yield);

/* In the child of a fork(): rebuilds the bins and counts from the bitmaps, and forgets walkers. */
void il_slabs_mend(struct il_cache *cache);

#endif
