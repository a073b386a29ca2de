/* SPDX-License-Identifier: MIT */
/* Watching each cell of a real slab: its state in a record beside the slab, and in the checker. */
#ifndef IL_LIB_SLAB_GUARD_H_
#define IL_LIB_SLAB_GUARD_H_

#include "../core/slabs.h"
#include "misuse.h"

/* The least margin on each side of an object that has margins. */
#define IL_RED_ZONE 16U
#define IL_RED_BYTE 0xcc

struct il_record {
	bool live;
	size_t size; /* that was last asked for in this cell */

	/* For debug.c. */
	bool poisoned;
	uint32_t trims; /* the slab's, when it last got this cell back */
	const struct il_stack *allocated;
	const struct il_stack *freed;
	void *next; /* cell in quarantine */

	/*
	 * A checker finds no pointer in memory that it thinks is freed, and forgets which of its
	 * bytes were defined. So while a constructed object is cached, this copy speaks for it.
	 */
	char copy[];
};

static inline struct il_record *il_slab_record(const struct il_slab *slab, size_t index)
{
	return (void *)(slab->side + index * slab->cache->side_bytes);
}

/* By way of an integer, since @object may be any wild pointer. */
static inline void *il_object_cell(const struct il_cache *cache, const void *object)
{
	return (void *)((uintptr_t)object - cache->margin);
}

/* Adds records, and margins if anyone would watch them, to a cache's layout. */
void il_guard_plan(struct il_cache *cache, bool keep_copy);

struct il_record *il_guard_record(const void *cell);

/* As the size_of of struct il_cache_ops. */
size_t il_guard_size_of(const struct il_cache *cache, const void *object);

/* Ends the life of @object; of two racing calls one does. NULL, and a report, if it had none. */
struct il_record *il_guard_claim(const struct il_cache *cache, void *object);

/* Looks for bytes other than @fill among the @bytes at @offset from @object. */
bool il_guard_find_damage(const unsigned char *object, ptrdiff_t offset, size_t bytes,
			  unsigned char fill, struct il_damage *damage);

#endif
