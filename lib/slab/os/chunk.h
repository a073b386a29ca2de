/* SPDX-License-Identifier: MIT */
/*
 * A chunk is one mapping, divided into units. This file has the operations on a single chunk, none
 * of which takes a lock. pages.c keeps the set of chunks, under pages_lock.
 */
#ifndef IL_LIB_SLAB_CHUNK_H_
#define IL_LIB_SLAB_CHUNK_H_

#include "pages.h"

#include <inlay/rbtree.h>

#define IL_CHUNK_UNITS 64U
#define IL_CHUNK_BYTES (IL_CHUNK_UNITS * IL_UNIT)

/*
 * The masks have a bit for each unit. They are all zero in a chunk from il_pages_map(), which is
 * one span. link is on a chain in pages.c, and the other links are in pages_index there.
 */
struct il_chunk {
	struct il_hlist_node link;
	struct il_list_node free_link;
	struct il_list_node idle_link;
	struct il_list_node refused_link;
	struct il_rb_node spare_link;
	unsigned spare_order; /* of the tree that spare_link is in */
	unsigned page_shift;
	char *base;
	struct il_mapping mapping;
	uint64_t units;	  /* every unit that the chunk has */
	uint64_t free;	  /* in no span */
	uint64_t spare;	  /* free, with resident pages */
	uint64_t idle;	  /* spare, and to be released by the next reap */
	uint64_t refused; /* free and not spare, but the system would not take the pages */
	size_t owed;	  /* the resident bytes of a chunk that is waiting to be unmapped */
	bool resident[];  /* for each page */
};

/* The units of @bytes that start @offset bytes into a chunk. */
static inline uint64_t il_chunk_mask(size_t offset, size_t bytes)
{
	return UINT64_MAX >> (IL_CHUNK_UNITS - bytes / IL_UNIT) << offset / IL_UNIT;
}

/* Maps a chunk, or returns NULL. All its units are free, unless it is to be one @whole span. */
struct il_chunk *il_chunk_create(size_t bytes, size_t align, bool whole);

/* Unmaps and frees it. False if the system refuses. */
bool il_chunk_destroy(struct il_chunk *chunk);

/*
 * Finds the free, aligned spans of 2^@order units that include any unit of @wanted. Returns a mask
 * of their first units.
 */
uint64_t il_chunk_spans(const struct il_chunk *chunk, unsigned order, uint64_t wanted);

/* Those of @units that have resident pages. */
uint64_t il_chunk_resident_units(const struct il_chunk *chunk, uint64_t units);

size_t il_chunk_resident_bytes(const struct il_chunk *chunk, uint64_t units);

/* A mask of the highest spare units: enough for @bytes of resident pages, or else all of them. */
uint64_t il_chunk_top_spare(const struct il_chunk *chunk, size_t bytes);

/*
 * Releases the pages of @units, which no other thread may be using. It stops if the system refuses,
 * and returns the units that it has not released.
 */
uint64_t il_chunk_release(struct il_chunk *chunk, uint64_t units);

#endif
