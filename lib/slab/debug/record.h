/* SPDX-License-Identifier: MIT */
/*
 * What the debug and the annotated mode share: a record beside the slab for each cell, and a margin
 * on each side of the object.
 */
#ifndef IL_LIB_SLAB_RECORD_H_
#define IL_LIB_SLAB_RECORD_H_

#include "../core/slabs.h"
#include "misuse.h"

/* The least margin on each side of an object that has margins. */
#define IL_RED_ZONE 16U
#define IL_RED_BYTE 0xcc

struct il_record {
	bool live;
	size_t size; /* the size that was last asked for in this cell */

	/* For debug.c. */
	bool poisoned;
	uint32_t trims; /* slab->trims when the cell left the quarantine */
	const struct il_stack *allocated;
	const struct il_stack *freed;
	void *next; /* the next cell in the quarantine */

	/*
	 * For annotated.c: the bytes of a constructed object while it is cached. A checker ignores
	 * pointers in memory that it thinks is freed, so what the constructor allocated would look
	 * leaked. It also forgets which of the bytes were defined. This copy keeps both.
	 */
	char copy[];
};

static inline struct il_record *il_slab_record(const struct il_slab *slab, size_t index)
{
	return (void *)(slab->side + index * slab->cache->side_bytes);
}

/* The cell of @object. The arithmetic is on integers, since @object may be any wild pointer. */
static inline void *il_object_cell(const struct il_cache *cache, const void *object)
{
	return (void *)((uintptr_t)object - cache->margin);
}

/*
 * Adds a record for each cell to a new cache's layout, with room for a copy of the object if
 * @keep_copy. Adds margins too, if red zones or a checker would watch them.
 */
void il_records_plan(struct il_cache *cache, bool keep_copy);

struct il_record *il_record_of(const void *cell);

/* The size_of() operation of both modes. */
size_t il_record_size_of(const struct il_cache *cache, const void *object);

/*
 * Marks @object as free and returns its record. If it was not live, reports that and returns NULL.
 * Of two racing frees, one succeeds.
 */
struct il_record *il_record_claim(const struct il_cache *cache, void *object);

/*
 * Looks for bytes other than @fill among the @bytes at @offset from @object. If there are any,
 * describes them in @damage, whose count must start at 0, and returns true.
 */
bool il_find_damage(const unsigned char *object, ptrdiff_t offset, size_t bytes, unsigned char fill,
		    struct il_damage *damage);

#endif
