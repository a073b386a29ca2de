// SPDX-License-Identifier: MIT
/* Adding, deleting, walking and checking the entries of a hash table. See htable.h. */
#include "htable.h"

#include "bug.h"

#define HTABLE_SCAN_SKIP 16U /* empty buckets that one step of a scan may pass */
#define HTABLE_DEEP 32U	     /* nodes that a delete passes before it makes backlinks */

/* A longer chain keeps the tags of nodes that have left it, so that a delete need not walk it. */
#define HTABLE_EXACT_TAGS 8U

/* Sets @tags to those of a chain's first nodes. Returns true if it has no others. */
static bool htable_chain_tags(const struct il_htable_node *node, unsigned int *tags)
{
	*tags = 0;
	for (size_t i = 0; node && i < HTABLE_EXACT_TAGS; i++, node = il_htable_chain_next_(node))
		*tags |= il_htable_tag_(node->hash);
	return !node;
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

/* Recomputes the tags of @bucket after nodes have left it, and unmarks it if it is empty. */
static IL_INLINE_ void htable_retag(struct il_htable *table, size_t bucket)
{
	unsigned int tags;

	if (!table->buckets_ || !htable_chain_tags(htable_chain(table, bucket), &tags))
		return;
	il_htable_at_(table, bucket)->tags = (unsigned char)tags;
	if (!tags)
		il_htable_unmark(table, bucket);
}

/*
 * Call this after @changes deletes, to shrink the table and to move origin_ off an empty bucket.
 *
 * Loops and il_htable_pop() begin at origin_, so moving it makes pops sweep round the table. If it
 * stood still while a program added and popped in turn, the remaining entries would crowd into the
 * buckets that come last.
 */
static IL_INLINE_ void htable_settle(struct il_htable *table, size_t changes)
{
	if (table->buckets_ && !htable_chain(table, table->origin_))
		il_htable_move_origin(table, il_htable_next_marked(table, table->origin_));
	if (table->count_ <= table->buckets_ / HTABLE_SPARSEST)
		il_htable_shrink(table, changes * HTABLE_MERGES);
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

/*
 * The walk that encloses @walk, or NULL. The outermost walk's outer points to itself, because NULL
 * there means that a walk has not been linked to table->walks_ yet.
 */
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
	il_htable_release(table);
	*table = (struct il_htable){ .allocator_ = table->allocator_ };
}

struct il_htable_node *il_htable_after_(const struct il_htable *table,
					const struct il_htable_node *node)
{
	struct il_htable_node *const next =
		node ? il_htable_chain_next_(node) : htable_chain(table, table->origin_);

	if (next || !table->buckets_)
		return next;

	const size_t bucket = il_htable_next_marked(
		table, node ? il_htable_index_(table, node->hash) : table->origin_);

	return bucket == table->origin_ ? NULL : htable_chain(table, bucket);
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
	il_htable_grow(table, changes * HTABLE_SPLITS);
	htable_settle(table, changes);
}

/*
 * A scan takes hashes in the order of their bits read from the lowest up, and its cursor is the
 * first hash still to come. In that order a bucket is one unbroken range, which a split halves and
 * a merge joins to its neighbour. So resizing moves no entry from one side of the cursor to the
 * other.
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

	/* Registering a walk holds off resizing, and lets @visit delete walk.ahead safely. */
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
	struct il_htable_node *const first = htable_chain(table, bucket);

	node->hash = hash;
	htable_link(table, bucket, node, first);
	htable_link(table, bucket, NULL, node);
	if (table->buckets_) {
		il_htable_at_(table, bucket)->tags |= (unsigned char)il_htable_tag_(hash);
		if (!first)
			il_htable_mark(table, bucket);
	}
	table->count_++;
	if (table->walks_)
		table->deferred_++;
	else
		il_htable_grow(table, HTABLE_SPLITS);
}

/* Sets @prev to the node before @node, or to NULL for the first. False if @node is not there. */
static bool htable_find_prev(struct il_htable *table, size_t bucket,
			     const struct il_htable_node *node, bool replacing,
			     struct il_htable_node **prev)
{
	struct il_htable_node *at = htable_chain(table, bucket);

	*prev = table->backlinked_ ? il_htable_backlink(table, bucket, node) : NULL;
	if (*prev)
		return true;
	for (size_t depth = 0; at && at != node; depth++, at = il_htable_chain_next_(at)) {
		if (depth == HTABLE_DEEP && htable_may_backlink(table, replacing) &&
		    il_htable_backlinks_make(table, bucket)) {
			*prev = il_htable_backlink(table, bucket, node);
			return *prev != NULL;
		}
		*prev = at;
	}
	return at != NULL;
}

/* Takes @old out of its chain and of every walk. @heir, unless NULL, gets its place. */
static bool htable_unlink(struct il_htable_node *old, struct il_htable_node *heir,
			  struct il_htable *table, const char *where, const void *caller)
{
	const size_t bucket = il_htable_index_(table, old->hash);
	struct il_htable_node *const next = il_htable_chain_next_(old);
	struct il_htable_node *prev;

	if (il_bug_if_from(!htable_find_prev(table, bucket, old, heir != NULL, &prev), caller,
			   "node is not in this table", where, old))
		return false;

	for (struct il_htable_walk_ *walk = table->walks_; walk; walk = htable_walk_outer(walk)) {
		if (walk->ahead != old)
			continue;
		if (heir)
			walk->ahead = heir;
		else
			htable_walk_advance(walk);
	}
	if (table->backlinked_)
		il_htable_backlinks_unlink(table, bucket, old, heir);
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
		htable_settle(table, 1);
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

static void htable_clear_chain(struct il_htable *table, size_t bucket)
{
	struct il_htable_node *next;

	il_htable_backlinks_forget(table, bucket);
	for (struct il_htable_node *node = htable_chain(table, bucket); node; node = next) {
		next = il_htable_chain_next_(node);
		il_htable_node_init(node);
	}
	htable_link(table, bucket, NULL, NULL);
	htable_retag(table, bucket);
}

void il_htable_clear(struct il_htable *table)
{
	size_t bucket = table->origin_;

	do {
		htable_clear_chain(table, bucket);
		bucket = table->buckets_ ? il_htable_next_marked(table, bucket) : 0;
	} while (bucket != table->origin_);
	table->count_ = 0;
	for (struct il_htable_walk_ *walk = table->walks_; walk; walk = htable_walk_outer(walk))
		walk->ahead = NULL;
	if (table->walks_)
		table->deferred_ += table->buckets_;
	else
		il_htable_shrink(table, IL_SIZE_MAX_);
}

static bool htable_shape_valid(const struct il_htable *table)
{
	if (!table->buckets_)
		return !table->room_ && !table->mask_ && !table->directory_.segments &&
		       !table->origin_;
	return !table->only_ && table->directory_.segments && table->buckets_ <= table->room_ &&
	       htable_segments(table) <= table->directory_.size &&
	       !(table->mask_ & (table->mask_ + 1)) && table->buckets_ - 1 <= table->mask_ &&
	       table->buckets_ > (table->mask_ + 1) / 2 && table->buckets_ >= table->floor_ &&
	       table->origin_ < table->buckets_;
}

/* Checks one chain, and subtracts its length from @left. That limit also ends a cycle. */
static bool htable_chain_valid(const struct il_htable *table, size_t bucket, size_t *left)
{
	const struct il_htable_node *const first = htable_chain(table, bucket);
	unsigned int tags = 0;
	size_t length = 0;

	for (const struct il_htable_node *node = first; node; node = il_htable_chain_next_(node)) {
		if (length++ == *left || !il_htable_linked(node) ||
		    il_htable_index_(table, node->hash) != bucket)
			return false;
		tags |= il_htable_tag_(node->hash);
	}
	*left -= length;
	if (!table->buckets_)
		return true;

	const unsigned int kept = il_htable_at_(table, bucket)->tags;

	return tags == (length > HTABLE_EXACT_TAGS ? kept & tags : kept);
}

int il_htable_check(const struct il_htable *table)
{
	size_t left = table->count_;

	if (!htable_shape_valid(table))
		return -EINVAL;
	for (size_t bucket = 0; bucket < il_size_max_(table->buckets_, 1); bucket++)
		if (!htable_chain_valid(table, bucket, &left))
			return -EINVAL;
	if (left || !il_htable_marks_valid(table) || !il_htable_backlinks_valid(table))
		return -EINVAL;
	return 0;
}
