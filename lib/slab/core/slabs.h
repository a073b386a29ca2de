/* SPDX-License-Identifier: MIT */
/*
 * Slabs: runs of raw cells, each with a bitmap of the free ones. Nothing here runs a callback or
 * changes cache->held. Functions need the cache's lock unless they say otherwise.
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

/* The fields that a free uses come last, so that they share cache lines with the bitmap. */
struct il_slab {
	struct il_hlist_node link;    /* in slabs.all */
	struct il_list_node bin_link; /* unlinked while no cell is free */
	struct il_list_node
		trim_link;	/* in slabs.untrimmed, unless no cell has come back since a trim */
	size_t resident_prefix; /* so many bytes from the start are known to be resident */
	size_t resident_bytes;
	struct il_guest *guest; /* if it is a guest's, and so on none of the cache's lists */
	uint32_t trims;		/* how often it has released pages */
	uint32_t walkers;	/* in il_slabs_for_each(), which may be without the lock */
	struct il_span span;
	struct il_cache *cache;
	char *side;			 /* cache->side_bytes for each cell, zeroed at first */
	struct il_sample_group *samples; /* atomic; NULL until one of its cells is sampled */
	uint32_t cells; /* cache->slab_cells, but 1 for a guest and 0 after it; atomic */
	uint32_t free_cells;
	uint32_t refile_at;  /* with so many free cells it must move to another list */
	uint16_t first_word; /* no bit is set below this word */
	bool active;	     /* used since the last reap */
	bool cold;	     /* it is known to have no free cell in resident pages */
	uint8_t bin;
	unsigned long bitmap[]; /* a set bit is a free cell */
};

/*
 * The index of @cell in the slab at @base, or slab_cells or more if no cell starts there.
 * Multiplying by the inverse of the stride's odd part divides a multiple exactly, and with the
 * rotation sends every other offset past the range of quotients (Granlund and Montgomery).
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

/* Where a cell is. */
struct il_place {
	struct il_slab *slab; /* NULL if there is no such cell */
	size_t index;
};

/* Any pointer is safe to look up. No lock. */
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
 * Where @cell's slab starts, if that was carved. This needs no lookup, so an index can be worked out
 * beside one. It matters before a store: until its address is known, later loads may have to wait.
 */
static inline const void *il_carved_base(const struct il_cache *cache, const void *cell)
{
	return (const void *)((uintptr_t)cell & -cache->slab_bytes);
}

/* As il_place_of(), and sooner done, but it may miss a huge object or a guest. */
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

/* An object of which a slab would hold only one gets a mapping of its own instead. No lock. */
static inline bool il_slabs_are_huge(const struct il_cache *cache)
{
	return cache->stride > IL_SPAN_MAX / 2;
}

/* Chooses the shape of a new cache's slabs from its stride. */
void il_slabs_plan(struct il_cache *cache);

/* The cells that have left the slabs. */
static inline size_t il_slabs_out(const struct il_cache *cache)
{
	return cache->slabs.count * cache->slab_cells - cache->slabs.free_cells;
}

/* The resident bytes of the slabs that lie outside those cells. */
static inline size_t il_slabs_fragmented(const struct il_cache *cache)
{
	return il_less(cache->slabs.bytes, il_slabs_out(cache) * cache->stride);
}

/* Makes an empty slab, or returns NULL without memory. Drops the lock meanwhile. */
struct il_slab *il_slabs_grow(struct il_cache *cache);

/* Also files the slab anew, after a change to its cold flag or its trim_link. */
void il_slab_set_free_cells(struct il_cache *cache, struct il_slab *slab, size_t free_cells);

/* Counts pages that the caller has flagged as resident, and has charged to any budget. */
void il_slab_add_resident(struct il_cache *cache, struct il_slab *slab, size_t bytes);

/*
 * Takes up to @n of the free cells that there are, the lowest address last, and returns how many.
 * Under a budget it takes only those that need no new page.
 */
size_t il_slabs_take(struct il_cache *cache, size_t n, void **cells);

/*
 * Gets @n cells, the lowest address first, or gets none and returns -ENOMEM or IL_OVER_BUDGET.
 * Drops the lock to make slabs.
 */
int il_slabs_get(struct il_cache *cache, size_t n, void **cells);

/*
 * A cell for an object that leaves @source: the next of a slab that only moves have filled so far,
 * or else a hole in a slab that comes before @source. NULL if there is neither. May drop the lock.
 */
void *il_slabs_take_for_move(struct il_cache *cache, const struct il_slab *source);

/* What has come of giving cells back. The functions that take one add to it. */
struct il_yield {
	bool idle; /* set by the caller if the cells have not been used since the last reap */
	bool ran_barrier; /* to reach another thread's magazine */
	size_t released;  /* the bytes that the system took */
	size_t rejected;  /* the cells that were not in use, and have been reported */
};

/* Frees cells. Drops the lock to hand an empty slab to the page layer, or to report a bad cell. */
void il_slabs_put(struct il_cache *cache, size_t n, void *const *cells, struct il_yield *yield);

/* The same, faster for cells that are not neighbours and slower for runs. They must not be idle. */
void il_slabs_put_scattered(struct il_cache *cache, size_t n, void *const *cells,
			    struct il_yield *yield);

/* Hands a slab to the page layer, whatever is in it. Drops the lock meanwhile. */
void il_slab_retire(struct il_slab *slab, struct il_yield *yield);

/* In a child: rebuilds the bins and counts from the bitmaps, and forgets every walker. */
void il_slabs_mend(struct il_cache *cache);

#endif
