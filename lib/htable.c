// SPDX-License-Identifier: MIT
/*
 * Linear hashing (Litwin): the table grows by splitting one bucket into itself and a new last one,
 * and shrinks by undoing that. A bucket is first written by the split that makes it, so a new
 * segment needs no clearing. The directory of segments is the only block whose size follows the
 * table's, and it is copied to its successor a piece at a time.
 */
#include <inlay/htable.h>

#include "allocator.h"
#include "bug.h"

/* Buckets an entry: the table grows below the first and shrinks above the second. */
#define HTABLE_DENSEST 2U
#define HTABLE_SPARSEST 8U

/* Steps a change: twice what keeps pace, so that a table that has fallen behind catches up. */
#define HTABLE_SPLITS (2 * HTABLE_DENSEST)
#define HTABLE_MERGES (2 * HTABLE_SPARSEST)

#define HTABLE_FEW 4U /* entries that are not worth an allocation */
#define HTABLE_MIN_ROOM 16U
#define HTABLE_COPY_STEP 64U /* directory slots */
#define HTABLE_SCAN_SKIP 16U /* empty buckets that one step of a scan may pass */
#define HTABLE_BUCKET_BYTES sizeof(struct il_htable_bucket_)
#define HTABLE_MAX_COUNT (IL_SIZE_MAX_ / 2 / HTABLE_DENSEST / HTABLE_BUCKET_BYTES)

static size_t htable_segments(const struct il_htable *table)
{
	return (table->room_ + IL_HTABLE_SEGMENT_ - 1) / IL_HTABLE_SEGMENT_;
}

static struct il_htable_bucket_ *htable_segment_alloc(const struct il_htable *table, size_t room)
{
	return il_allocator_alloc(table->allocator_, room * HTABLE_BUCKET_BYTES,
				  IL_ALIGNOF_(struct il_htable_node *));
}

static void htable_segment_free(const struct il_htable *table, struct il_htable_bucket_ *segment,
				size_t room)
{
	il_allocator_free(table->allocator_, segment, room * HTABLE_BUCKET_BYTES);
}

static bool htable_directory_alloc(const struct il_htable *table,
				   struct il_htable_directory_ *directory, size_t size)
{
	directory->segments =
		il_allocator_alloc(table->allocator_, size * sizeof(void *), IL_ALIGNOF_(void *));
	directory->size = directory->segments ? size : 0;
	return directory->size;
}

static void htable_directory_free(const struct il_htable *table,
				  struct il_htable_directory_ *directory)
{
	il_allocator_free(table->allocator_, directory->segments, directory->size * sizeof(void *));
	*directory = (struct il_htable_directory_){ 0 };
}

/* Takes the place of a split or a merge while there is a successor, so no segment comes or goes. */
static void htable_directory_copy(struct il_htable *table)
{
	const size_t end = il_size_min_(table->copied_ + HTABLE_COPY_STEP, htable_segments(table));

	for (; table->copied_ < end; table->copied_++)
		table->successor_.segments[table->copied_] =
			table->directory_.segments[table->copied_];
	if (end < htable_segments(table))
		return;
	htable_directory_free(table, &table->directory_);
	table->directory_ = table->successor_;
	table->successor_ = (struct il_htable_directory_){ 0 };
	table->copied_ = 0;
}

static void htable_release(struct il_htable *table)
{
	for (size_t i = htable_segments(table); i--;)
		htable_segment_free(table, table->directory_.segments[i],
				    il_size_min_(table->room_, IL_HTABLE_SEGMENT_));
	htable_directory_free(table, &table->directory_);
	htable_directory_free(table, &table->successor_);
	table->buckets_ = table->mask_ = table->room_ = table->copied_ = 0;
}

static struct il_htable_node *htable_chain(const struct il_htable *table, size_t bucket)
{
	return table->buckets_ ? il_htable_at_(table, bucket)->first : table->only_;
}

static size_t htable_chains(const struct il_htable *table)
{
	return table->buckets_ ? table->buckets_ : 1;
}

static unsigned char htable_chain_tags(const struct il_htable_node *node)
{
	unsigned int tags = 0;

	for (; node; node = il_htable_chain_next_(node))
		tags |= il_htable_tag_(node->hash);
	return (unsigned char)tags;
}

/* Makes @next, which may be NULL, follow @prev, or start the chain if @prev is NULL. */
static void htable_link(struct il_htable *table, size_t bucket, struct il_htable_node *prev,
			struct il_htable_node *next)
{
	if (prev)
		prev->next_ = next ? next : prev;
	else if (table->buckets_)
		il_htable_at_(table, bucket)->first = next;
	else
		table->only_ = next;
}

static void htable_retag(struct il_htable *table, size_t bucket)
{
	if (table->buckets_)
		il_htable_at_(table, bucket)->tags = htable_chain_tags(htable_chain(table, bucket));
}

/* Keeps the order within each half, so that the newest of equal keys stays the first. */
static void htable_split(struct il_htable *table)
{
	const size_t high = table->buckets_++;

	if (high > table->mask_)
		table->mask_ = table->mask_ * 2 + 1;

	const size_t buckets[2] = { high & table->mask_ >> 1, high };
	struct il_htable_node *last[2] = { NULL, NULL };

	for (struct il_htable_node *node = htable_chain(table, buckets[0]); node;
	     node = il_htable_chain_next_(node)) {
		const bool half = (node->hash & table->mask_) == high;

		htable_link(table, buckets[half], last[half], node);
		last[half] = node;
	}
	for (size_t half = 0; half < 2; half++) {
		htable_link(table, buckets[half], last[half], NULL);
		htable_retag(table, buckets[half]);
	}
}

static void htable_merge(struct il_htable *table)
{
	const size_t high = --table->buckets_;
	const size_t low = high & table->mask_ >> 1;
	struct il_htable_node *const first = htable_chain(table, high);

	if (!low)
		table->mask_ >>= 1;
	if (!first)
		return;

	struct il_htable_node *last = first;

	while (last->next_ != last)
		last = last->next_;
	htable_link(table, low, last, htable_chain(table, low));
	htable_link(table, low, NULL, first);
	il_htable_at_(table, low)->tags |= il_htable_at_(table, high)->tags;
}

/* Moves the one chain of a table without memory into a first bucket. */
static bool htable_start(struct il_htable *table)
{
	if (!htable_directory_alloc(table, &table->directory_, 1))
		return false;
	table->directory_.segments[0] = htable_segment_alloc(table, HTABLE_MIN_ROOM);
	if (!table->directory_.segments[0]) {
		htable_directory_free(table, &table->directory_);
		return false;
	}
	table->room_ = HTABLE_MIN_ROOM;
	table->buckets_ = 1;
	htable_link(table, 0, NULL, table->only_);
	htable_retag(table, 0);
	table->only_ = NULL;
	return true;
}

/* Gives the only segment another size. */
static bool htable_refit(struct il_htable *table, size_t room)
{
	struct il_htable_bucket_ *const old = table->directory_.segments[0];
	struct il_htable_bucket_ *const segment = htable_segment_alloc(table, room);
	const size_t used = table->buckets_;

	if (!segment)
		return false;
	__builtin_memcpy(segment, old, used * HTABLE_BUCKET_BYTES);
	htable_segment_free(table, old, table->room_);
	table->directory_.segments[0] = segment;
	table->room_ = room;
	return true;
}

static bool htable_extend(struct il_htable *table)
{
	const size_t used = htable_segments(table);

	if (table->room_ < IL_HTABLE_SEGMENT_)
		return htable_refit(table, table->room_ * 2);
	if (used == table->directory_.size)
		return htable_directory_alloc(table, &table->successor_, used * 2);
	table->directory_.segments[used] = htable_segment_alloc(table, IL_HTABLE_SEGMENT_);
	if (!table->directory_.segments[used])
		return false;
	table->room_ += IL_HTABLE_SEGMENT_;
	return true;
}

/* One bounded step towards another bucket. Returns false if memory was refused. */
static bool htable_grow_step(struct il_htable *table)
{
	if (!table->buckets_)
		return htable_start(table);
	if (table->successor_.size)
		htable_directory_copy(table);
	else if (table->buckets_ < table->room_)
		htable_split(table);
	else
		return htable_extend(table);
	return true;
}

/* One bounded step the other way. If a smaller block is refused, the larger one serves on. */
static void htable_shrink_step(struct il_htable *table)
{
	if (table->successor_.size) {
		htable_directory_copy(table);
		return;
	}
	htable_merge(table);
	if (table->room_ <= IL_HTABLE_SEGMENT_) {
		if (table->room_ > HTABLE_MIN_ROOM && table->buckets_ == table->room_ / 4)
			htable_refit(table, table->room_ / 2);
	} else if (table->buckets_ <= table->room_ - IL_HTABLE_SEGMENT_) {
		table->room_ -= IL_HTABLE_SEGMENT_;

		const size_t used = htable_segments(table);

		htable_segment_free(table, table->directory_.segments[used], IL_HTABLE_SEGMENT_);
		if (used <= table->directory_.size / 4)
			htable_directory_alloc(table, &table->successor_, used * 2);
	}
}

static void htable_grow(struct il_htable *table, size_t steps)
{
	if (table->count_ <= HTABLE_FEW)
		return;
	while (steps-- && table->buckets_ < table->count_ * HTABLE_DENSEST)
		if (!htable_grow_step(table))
			break;
}

static void htable_shrink(struct il_htable *table, size_t steps)
{
	if (!table->buckets_ || !il_allocator_reuses(table->allocator_))
		return;
	if (!table->count_ && !table->floor_ && htable_segments(table) <= steps) {
		htable_release(table);
		return;
	}
	while (steps-- && table->buckets_ > table->floor_ &&
	       (table->buckets_ - 1) / HTABLE_SPARSEST > table->count_)
		htable_shrink_step(table);
}

int il_htable_init(struct il_htable *table, const struct il_htable_options *options)
{
	const struct il_allocator *const allocator = options ? options->allocator : NULL;

	for (size_t i = 0; options && i < sizeof(options->reserved_) / sizeof(uintptr_t); i++)
		if (options->reserved_[i])
			return -EINVAL;
	if (allocator && !allocator->alloc)
		return -EINVAL;
	*table = (struct il_htable){ .allocator_ = allocator };
	return 0;
}

/* Walks are chained as nodes are: the outermost points to itself, and one not yet begun to NULL. */
static struct il_htable_walk_ *htable_walk_outer(const struct il_htable_walk_ *walk)
{
	return walk->outer == walk ? NULL : walk->outer;
}

void il_htable_destroy(struct il_htable *table)
{
	/* A loop's body may go on to free the table, so its walk must not look at it again. */
	while (table->walks_) {
		struct il_htable_walk_ *const walk = table->walks_;

		table->walks_ = htable_walk_outer(walk);
		*walk = (struct il_htable_walk_){ 0 };
	}
	htable_release(table);
	*table = (struct il_htable){ .allocator_ = table->allocator_ };
}

int il_htable_reserve(struct il_htable *table, size_t count)
{
	int err = 0;

	if (table->walks_)
		return -EBUSY;
	if (count > HTABLE_MAX_COUNT)
		return -ENOMEM;
	while (!err && table->buckets_ < count * HTABLE_DENSEST)
		err = htable_grow_step(table) ? 0 : -ENOMEM;
	if (!err)
		table->floor_ = count * HTABLE_DENSEST;
	htable_shrink(table, IL_SIZE_MAX_);
	return err;
}

struct il_htable_node *il_htable_after_(const struct il_htable *table,
					const struct il_htable_node *node)
{
	struct il_htable_node *next = node ? il_htable_chain_next_(node) : NULL;
	size_t bucket = node ? il_htable_index_(table, node->hash) + 1 : 0;

	while (!next && table->count_ && bucket < htable_chains(table))
		next = htable_chain(table, bucket++);
	return next;
}

static void htable_walk_begin(struct il_htable_walk_ *walk)
{
	walk->outer = walk->table->walks_ ? walk->table->walks_ : walk;
	walk->table->walks_ = walk;
}

static void htable_walk_advance(struct il_htable_walk_ *walk)
{
	walk->ahead = walk->one_hash ? il_htable_next_match_(walk->ahead) :
				       il_htable_after_(walk->table, walk->ahead);
}

struct il_htable_node *il_htable_walk_step_(struct il_htable_walk_ *walk)
{
	struct il_htable_node *const node = walk->ahead;

	if (!node)
		return NULL;
	if (!walk->outer)
		htable_walk_begin(walk);
	htable_walk_advance(walk);
	return node;
}

void il_htable_walk_end_(struct il_htable_walk_ *walk)
{
	struct il_htable *const table = walk->table;

	if (!walk->outer)
		return;

	struct il_htable_walk_ *const outer = htable_walk_outer(walk);

	if (table->walks_ == walk) {
		table->walks_ = outer;
	} else {
		/* Coroutines can end their loops in any order. */
		struct il_htable_walk_ *inner = table->walks_;

		while (inner->outer != walk)
			inner = inner->outer;
		inner->outer = outer ? outer : inner;
	}
	if (table->walks_)
		return;

	const size_t changes = il_size_min_(table->deferred_, IL_SIZE_MAX_ / HTABLE_MERGES);

	table->deferred_ = 0;
	htable_grow(table, changes * HTABLE_SPLITS);
	htable_shrink(table, changes * HTABLE_MERGES);
}

/*
 * A scan takes hashes in the order of their bits read from the lowest up, and its cursor is the
 * first hash still to come. In that order a bucket is one unbroken range, which a split halves and a
 * merge joins to its neighbour. So resizing moves no entry from one side of the cursor to the other.
 */
static bool htable_scan_passed(size_t cursor, uint64_t hash)
{
	const size_t differing = cursor ^ (size_t)hash;

	return cursor & differing & -differing;
}

/* The first hash after the range of the bucket that @cursor is in, or 0 after the last range. */
static size_t htable_scan_next(const struct il_htable *table, size_t cursor)
{
	size_t bit = table->mask_ ^ table->mask_ >> 1;

	/* A bucket that has not been split yet is chosen by one bit less. */
	if (((cursor & table->mask_) | bit) >= table->buckets_)
		bit >>= 1;
	while (cursor & bit)
		bit >>= 1;
	return bit ? (cursor & (bit - 1)) | bit : 0;
}

IL_ENTRY size_t il_htable_scan(struct il_htable *table, size_t cursor,
			       void (*visit)(struct il_htable_node *node, void *arg), void *arg)
{
	if (IL_CALLER_BUG_ON(!visit, "no visit function", table) || !table->count_)
		return 0;

	for (size_t skipped = 0; !htable_chain(table, il_htable_index_(table, cursor)); skipped++) {
		cursor = htable_scan_next(table, cursor);
		if (!cursor || skipped == HTABLE_SCAN_SKIP)
			return cursor;
	}

	const size_t bucket = il_htable_index_(table, cursor);
	const size_t next = htable_scan_next(table, cursor);
	struct il_htable_walk_ walk = { .table = table, .ahead = htable_chain(table, bucket) };

	/* As a walk, the step holds off resizing and is told when the node ahead of it leaves. */
	htable_walk_begin(&walk);
	while (walk.ahead && il_htable_index_(table, walk.ahead->hash) == bucket) {
		struct il_htable_node *const node = walk.ahead;

		walk.ahead = il_htable_chain_next_(node);
		if (!htable_scan_passed(cursor, node->hash))
			visit(node, arg);
	}
	il_htable_walk_end_(&walk);

	/* il_htable_destroy() zeroes the walk, and the table may be gone by now. */
	return walk.table ? next : 0;
}

void il_htable_add_(struct il_htable_node *node, struct il_htable *table, uint64_t hash)
{
	const size_t bucket = il_htable_index_(table, hash);

	node->hash = hash;
	htable_link(table, bucket, node, htable_chain(table, bucket));
	htable_link(table, bucket, NULL, node);
	if (table->buckets_)
		il_htable_at_(table, bucket)->tags |= (unsigned char)il_htable_tag_(hash);
	table->count_++;
	if (table->walks_)
		table->deferred_++;
	else
		htable_grow(table, HTABLE_SPLITS);
}

/* Takes @old out of its chain and of every walk. @heir, unless NULL, gets its place. */
static bool htable_unlink(struct il_htable_node *old, struct il_htable_node *heir,
			  struct il_htable *table, const char *where, const void *caller)
{
	const size_t bucket = il_htable_index_(table, old->hash);
	struct il_htable_node *const next = il_htable_chain_next_(old);
	struct il_htable_node *prev = NULL, *node = htable_chain(table, bucket);

	for (; node && node != old; node = il_htable_chain_next_(node))
		prev = node;
	if (il_bug_if_from(!node, caller, "node is not in this table", where, old))
		return false;

	for (struct il_htable_walk_ *walk = table->walks_; walk; walk = htable_walk_outer(walk)) {
		if (walk->ahead != old)
			continue;
		if (heir)
			walk->ahead = heir;
		else
			htable_walk_advance(walk);
	}
	if (heir) {
		heir->hash = old->hash;
		htable_link(table, bucket, heir, next);
	}
	htable_link(table, bucket, prev, heir ? heir : next);
	htable_retag(table, bucket);
	il_htable_node_init(old);
	return true;
}

IL_ENTRY void il_htable_del(struct il_htable_node *node, struct il_htable *table)
{
	if (!il_htable_linked(node) || !htable_unlink(node, NULL, table, __func__, IL_CALLER))
		return;
	table->count_--;
	if (table->walks_)
		table->deferred_++;
	else
		htable_shrink(table, HTABLE_MERGES);
}

struct il_htable_node *il_htable_pop(struct il_htable *table)
{
	struct il_htable_node *const node = il_htable_after_(table, NULL);

	if (node)
		il_htable_del(node, table);
	return node;
}

IL_ENTRY void il_htable_replace_(struct il_htable_node *old, struct il_htable_node *node,
				 struct il_htable *table)
{
	if (!il_bug_if_from(old == node, IL_CALLER, "node is already linked", "il_htable_replace",
			    node))
		htable_unlink(old, node, table, "il_htable_replace", IL_CALLER);
}

void il_htable_clear(struct il_htable *table)
{
	for (size_t bucket = 0; bucket < htable_chains(table); bucket++) {
		struct il_htable_node *next;

		for (struct il_htable_node *node = htable_chain(table, bucket); node; node = next) {
			next = il_htable_chain_next_(node);
			il_htable_node_init(node);
		}
		htable_link(table, bucket, NULL, NULL);
		htable_retag(table, bucket);
	}
	table->count_ = 0;
	for (struct il_htable_walk_ *walk = table->walks_; walk; walk = htable_walk_outer(walk))
		walk->ahead = NULL;
	if (table->walks_)
		table->deferred_ += table->buckets_;
	else
		htable_shrink(table, IL_SIZE_MAX_);
}

static bool htable_shape_valid(const struct il_htable *table)
{
	if (!table->buckets_)
		return !table->room_ && !table->mask_ && !table->directory_.segments;
	return !table->only_ && table->directory_.segments && table->buckets_ <= table->room_ &&
	       htable_segments(table) <= table->directory_.size &&
	       !(table->mask_ & (table->mask_ + 1)) && table->buckets_ - 1 <= table->mask_ &&
	       table->buckets_ > (table->mask_ + 1) / 2 && table->buckets_ >= table->floor_;
}

int il_htable_check(const struct il_htable *table)
{
	size_t left = table->count_;

	if (!htable_shape_valid(table))
		return -EINVAL;
	for (size_t bucket = 0; bucket < htable_chains(table); bucket++) {
		const struct il_htable_node *const first = htable_chain(table, bucket);

		/* Counting down also ends a chain that has become a cycle. */
		for (const struct il_htable_node *node = first; node;
		     node = il_htable_chain_next_(node))
			if (!left-- || !il_htable_linked(node) ||
			    il_htable_index_(table, node->hash) != bucket)
				return -EINVAL;
		if (table->buckets_ &&
		    il_htable_at_(table, bucket)->tags != htable_chain_tags(first))
			return -EINVAL;
	}
	return left ? -EINVAL : 0;
}
