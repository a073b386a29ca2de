// SPDX-License-Identifier: MIT
/*
 * Growing and shrinking a hash table by linear hashing (Litwin). The table grows by splitting one
 * bucket into itself and a new last one, and shrinks by undoing that. A bucket is first written by
 * the split that makes it, so a new segment needs no clearing. The directory of segments is the
 * only block whose size follows the table's, and it is copied to its successor a piece at a time.
 */
#include "allocator.h"
#include "htable.h"
#include "reservation.h"

#define HTABLE_FEW 4U /* entries that are not worth an allocation */
#define HTABLE_MIN_ROOM 16U
#define HTABLE_COPY_STEP 64U /* directory slots */

/* The most entries that can be reserved: 2^40 with 64-bit pointers, whose nodes fill 16 TiB. */
#define HTABLE_MAX_COUNT                             \
	(sizeof(size_t) > 4 ? (size_t)(1ULL << 40) : \
			      IL_SIZE_MAX_ / 2 / HTABLE_DENSEST / HTABLE_BUCKET_BYTES)

static size_t htable_trailer_bytes(size_t room)
{
	return sizeof(struct htable_trailer) +
	       (room + HTABLE_GROUP - 1) / HTABLE_GROUP * sizeof(struct htable_group);
}

static size_t htable_segment_bytes(size_t room)
{
	return room * HTABLE_BUCKET_BYTES + htable_trailer_bytes(room);
}

static struct il_htable_bucket_ *htable_segment_alloc(const struct il_htable *table, size_t room)
{
	return il_allocator_alloc(table->allocator_, htable_segment_bytes(room),
				  IL_ALIGNOF_(struct htable_trailer));
}

static void htable_segment_free(const struct il_htable *table, struct il_htable_bucket_ *segment,
				size_t room)
{
	il_allocator_free(table->allocator_, segment, htable_segment_bytes(room));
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

/*
 * Copies a piece of directory_ to successor_, and switches to that when all is copied. While there
 * is a successor_ this runs in place of each split or merge, so the segments do not change.
 */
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

void il_htable_release(struct il_htable *table)
{
	for (size_t i = htable_segments(table); i--;) {
		il_htable_backlinks_free(table, i * IL_HTABLE_SEGMENT_);
		htable_segment_free(table, table->directory_.segments[i],
				    htable_segment_room(table));
	}
	htable_directory_free(table, &table->directory_);
	htable_directory_free(table, &table->successor_);
	table->buckets_ = table->mask_ = table->room_ = table->copied_ = table->origin_ = 0;
}

/* A chain being built. Appending keeps the order, so the newest of equal keys stays first. */
struct htable_draft {
	struct il_htable_bucket_ bucket;
	struct il_htable_node *last;
};

static void htable_draft_append(struct htable_draft *draft, struct il_htable_node *node)
{
	if (draft->last)
		draft->last->next_ = node;
	else
		draft->bucket.first = node;
	draft->bucket.tags |= (unsigned char)il_htable_tag_(node->hash);
	draft->last = node->next_ = node;
}

/* Appends each node of the chain from @node to halves[1] if its hash has @bit, else halves[0]. */
static void htable_deal(struct il_htable_node *node, size_t bit, struct htable_draft halves[2])
{
	for (struct il_htable_node *next; node; node = next) {
		next = il_htable_chain_next_(node);
		htable_draft_append(&halves[(node->hash & bit) != 0], node);
	}
}

static void htable_split(struct il_htable *table)
{
	const size_t high = table->buckets_++;

	if (high > table->mask_)
		table->mask_ = table->mask_ * 2 + 1;

	const size_t low = high & table->mask_ >> 1;
	struct il_htable_bucket_ *const from = il_htable_at_(table, low);
	struct il_htable_bucket_ *const to = il_htable_at_(table, high);
	struct htable_draft halves[2] = { 0 };

	il_htable_open_group(table, high);
	if (table->backlinked_)
		il_htable_backlinks_forget(table, low);
	htable_deal(from->first, high - low, halves);
	*from = halves[0].bucket;
	*to = halves[1].bucket;
	if (!to->first)
		return;
	il_htable_mark(table, high);
	if (!from->first)
		il_htable_unmark(table, low);
}

static void htable_merge(struct il_htable *table)
{
	const size_t high = table->buckets_ - 1;
	const size_t low = high & table->mask_ >> 1;
	struct il_htable_bucket_ *const from = il_htable_at_(table, high);
	struct il_htable_bucket_ *const to = il_htable_at_(table, low);

	if (table->origin_ == high)
		il_htable_move_origin(table, low);
	if (from->first) {
		struct il_htable_node *last = from->first;

		if (table->backlinked_)
			il_htable_backlinks_forget(table, high);
		while (last->next_ != last)
			last = last->next_;
		if (to->first)
			last->next_ = to->first;
		else
			il_htable_mark(table, low);
		to->first = from->first;
		to->tags |= from->tags;
		il_htable_unmark(table, high);
	}
	table->buckets_--;
	if (!low)
		table->mask_ >>= 1;
}

/* Moves the one chain of a table without memory into a first bucket. */
static bool htable_start(struct il_htable *table)
{
	struct htable_draft halves[2] = { 0 };

	if (!htable_directory_alloc(table, &table->directory_, 1))
		return false;
	table->directory_.segments[0] = htable_segment_alloc(table, HTABLE_MIN_ROOM);
	if (!table->directory_.segments[0]) {
		htable_directory_free(table, &table->directory_);
		return false;
	}
	table->room_ = HTABLE_MIN_ROOM;
	table->buckets_ = 1;
	htable_trailer(table, 0)->backlinks = NULL;
	il_htable_open_group(table, 0);
	il_htable_mark(table, 0);
	htable_deal(table->only_, 0, halves);
	*il_htable_at_(table, 0) = halves[0].bucket;
	table->only_ = NULL;
	return true;
}

/* Reallocates the table's only segment with room for @room buckets. */
static bool htable_refit(struct il_htable *table, size_t room)
{
	struct il_htable_bucket_ *const old = table->directory_.segments[0];
	struct il_htable_bucket_ *const segment = htable_segment_alloc(table, room);
	const size_t used = table->buckets_;

	if (!segment)
		return false;
	__builtin_memcpy(segment, old, used * HTABLE_BUCKET_BYTES);
	__builtin_memcpy(segment + room, old + table->room_, htable_trailer_bytes(used));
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
	htable_trailer(table, table->room_)->backlinks = NULL;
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

/* One bounded step towards fewer buckets. If a smaller block is refused, the old one stays. */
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

void il_htable_grow(struct il_htable *table, size_t steps)
{
	if (table->count_ <= HTABLE_FEW)
		return;
	while (steps-- && table->buckets_ < table->count_ * HTABLE_DENSEST)
		if (!htable_grow_step(table))
			break;
}

void il_htable_shrink(struct il_htable *table, size_t steps)
{
	if (!table->buckets_ || !il_allocator_reuses(table->allocator_))
		return;
	if (!table->count_ && !table->floor_ && htable_segments(table) <= steps) {
		il_htable_release(table);
		return;
	}
	while (steps-- && table->buckets_ > table->floor_ &&
	       (table->buckets_ - 1) / HTABLE_SPARSEST > table->count_)
		htable_shrink_step(table);
}

/*
 * Whether there can be memory for @buckets. Without this test, a hopeless il_htable_reserve() would
 * fill the memory segment by segment before it failed.
 */
static bool htable_within_reach(const struct il_htable *table, size_t buckets)
{
	const size_t segments = buckets / IL_HTABLE_SEGMENT_;
	struct il_htable_directory_ directory;
	struct il_reservation reservation;

	if (segments <= htable_segments(table))
		return true;

	const size_t bytes =
		(segments - htable_segments(table)) * htable_segment_bytes(IL_HTABLE_SEGMENT_);

	if (il_reservation_begin(&reservation, table->allocator_, bytes))
		return false;
	if (segments <= table->directory_.size || !il_allocator_reuses(table->allocator_))
		return true;

	/*
	 * Try to allocate the directory, which must be one block anyway. Off Linux, where
	 * il_reservation_begin() cannot ask the system, this is the only test.
	 */
	if (!htable_directory_alloc(table, &directory, segments))
		return false;
	htable_directory_free(table, &directory);
	return true;
}

int il_htable_reserve(struct il_htable *table, size_t count)
{
	int err = 0;

	if (table->walks_)
		return -EBUSY;
	if (count > HTABLE_MAX_COUNT || !htable_within_reach(table, count * HTABLE_DENSEST))
		return -ENOMEM;
	while (!err && table->buckets_ < count * HTABLE_DENSEST)
		err = htable_grow_step(table) ? 0 : -ENOMEM;
	if (!err)
		table->floor_ = count * HTABLE_DENSEST;
	il_htable_shrink(table, IL_SIZE_MAX_);
	return err;
}
