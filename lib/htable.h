/* SPDX-License-Identifier: MIT */
/*
 * What the files of the hash table share.
 *
 * htable.c            the calls and loops on entries
 * htable_resize.c     the memory of the buckets, and splitting and merging them
 * htable_occupancy.c  finding the next bucket that has entries
 * htable_backlinks.c  finding the node before another in a long chain
 *
 * Released programs search the table with their own inline code. That fixes the directory, the
 * buckets and the nodes, so the last two files keep their state in a trailer after each segment.
 */
#ifndef IL_LIB_HTABLE_H_
#define IL_LIB_HTABLE_H_

#include <inlay/htable.h>

#include "allocator.h"

/* Buckets per entry. The table grows below HTABLE_DENSEST and shrinks above HTABLE_SPARSEST. */
#define HTABLE_DENSEST 2U
#define HTABLE_SPARSEST 8U

/*
 * Steps of resizing per add and per delete. Each is twice what would keep pace, so that a table
 * that has fallen behind catches up.
 */
#define HTABLE_SPLITS (2 * HTABLE_DENSEST)
#define HTABLE_MERGES (2 * HTABLE_SPARSEST)

#define HTABLE_BUCKET_BYTES sizeof(struct il_htable_bucket_)
#define HTABLE_GROUP (8 * sizeof(unsigned long)) /* buckets */

/* A node of the tree of bitmaps that htable_occupancy.c explains. */
struct htable_group {
	unsigned long buckets;
	unsigned long children;
};

/* Follows the last bucket of each segment, in the same block. */
struct htable_trailer {
	struct htable_backlinks *backlinks;
	struct htable_group groups[];
};

static inline size_t htable_segments(const struct il_htable *table)
{
	return (table->room_ + IL_HTABLE_SEGMENT_ - 1) / IL_HTABLE_SEGMENT_;
}

/* The buckets that each segment has room for. Only a table's sole segment can be short. */
static inline size_t htable_segment_room(const struct il_htable *table)
{
	return il_size_min_(table->room_, IL_HTABLE_SEGMENT_);
}

/* The trailer of the segment that @bucket is in. */
static inline struct htable_trailer *htable_trailer(const struct il_htable *table, size_t bucket)
{
	void *const end = table->directory_.segments[bucket / IL_HTABLE_SEGMENT_] +
			  htable_segment_room(table);

	return end;
}

static inline struct il_htable_node *htable_chain(const struct il_htable *table, size_t bucket)
{
	return table->buckets_ ? il_htable_at_(table, bucket)->first : table->only_;
}

/*
 * Whether this delete or replace may allocate backlinks. With the default allocator it always may.
 * A program's own allocator must not be called by a replace, or while a reservation (floor_) holds:
 * the program may count on that, and rewind its arena past whatever they took.
 */
static inline bool htable_may_backlink(const struct il_htable *table, bool replacing)
{
	return table->buckets_ && (!table->allocator_ || (!replacing && !table->floor_ &&
							  il_allocator_reuses(table->allocator_)));
}

/* These take at most @steps steps of resizing, and do nothing to a table of the right size. */
void il_htable_grow(struct il_htable *table, size_t steps);
void il_htable_shrink(struct il_htable *table, size_t steps);

/* Frees all of the table's memory, and touches no node. */
void il_htable_release(struct il_htable *table);

/*
 * htable_occupancy.c, for a table with buckets. A bucket is marked if it has entries or is origin_.
 */
void il_htable_open_group(struct il_htable *table, size_t bucket);
void il_htable_mark(struct il_htable *table, size_t bucket);
void il_htable_unmark(struct il_htable *table, size_t bucket);
void il_htable_move_origin(struct il_htable *table, size_t bucket);
size_t il_htable_next_marked(const struct il_htable *table, size_t bucket);
bool il_htable_marks_valid(const struct il_htable *table);

/* htable_backlinks.c. These work on the chain in @bucket, or on the map of its segment. */
struct il_htable_node *il_htable_backlink(const struct il_htable *table, size_t bucket,
					  const struct il_htable_node *node);
bool il_htable_backlinks_make(struct il_htable *table, size_t bucket);
void il_htable_backlinks_unlink(struct il_htable *table, size_t bucket,
				const struct il_htable_node *old, struct il_htable_node *heir);
void il_htable_backlinks_forget(struct il_htable *table, size_t bucket);
void il_htable_backlinks_free(struct il_htable *table, size_t bucket);
bool il_htable_backlinks_valid(const struct il_htable *table);

#endif
