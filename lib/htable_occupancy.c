// SPDX-License-Identifier: MIT
/*
 * A tree of bitmaps that leads from one bucket with entries to the next, however many are empty.
 *
 * A group has a bit for each of its own buckets, and one for each child group that has any bit set.
 * The groups are numbered like an implicit heap, so the tree grows and shrinks at its end, as the
 * table does. Preorder, from the last bucket back to the first, puts the marked buckets in a ring.
 * A loop goes round it from origin_, which stays marked even while it is empty.
 */
#include "htable.h"

static struct htable_group *htable_group(const struct il_htable *table, size_t group)
{
	return &htable_trailer(table, group * HTABLE_GROUP)
			->groups[group % (IL_HTABLE_SEGMENT_ / HTABLE_GROUP)];
}

static unsigned long htable_bit(size_t index)
{
	return 1UL << index % HTABLE_GROUP;
}

static unsigned long htable_bits_after(unsigned long word, size_t index)
{
	return word & ~1UL << index % HTABLE_GROUP;
}

static size_t htable_parent(size_t group)
{
	return (group - 1) / HTABLE_GROUP;
}

static size_t htable_first_child(size_t group, unsigned long children)
{
	return group * HTABLE_GROUP + 1 + (size_t)__builtin_ctzl(children);
}

static bool htable_group_marked(const struct htable_group *group)
{
	return group->buckets | group->children;
}

/* Call this for each new bucket. The first bucket of a group clears the group's bitmaps. */
void il_htable_open_group(struct il_htable *table, size_t bucket)
{
	if (bucket % HTABLE_GROUP == 0)
		*htable_group(table, bucket / HTABLE_GROUP) = (struct htable_group){ 0 };
}

void il_htable_mark(struct il_htable *table, size_t bucket)
{
	size_t index = bucket / HTABLE_GROUP;
	struct htable_group *group = htable_group(table, index);
	bool known = htable_group_marked(group);

	group->buckets |= htable_bit(bucket);
	for (; !known && index; index = htable_parent(index)) {
		group = htable_group(table, htable_parent(index));
		known = htable_group_marked(group);
		group->children |= htable_bit(index - 1);
	}
}

void il_htable_unmark(struct il_htable *table, size_t bucket)
{
	size_t index = bucket / HTABLE_GROUP;
	struct htable_group *group = htable_group(table, index);

	if (bucket == table->origin_)
		return;
	group->buckets &= ~htable_bit(bucket);
	for (; !htable_group_marked(group) && index; index = htable_parent(index)) {
		group = htable_group(table, htable_parent(index));
		group->children &= ~htable_bit(index - 1);
	}
}

/* Makes @bucket the origin_. The old origin_ is unmarked, so it must be empty or about to be. */
void il_htable_move_origin(struct il_htable *table, size_t bucket)
{
	const size_t old = table->origin_;

	table->origin_ = bucket;
	il_htable_mark(table, bucket);
	il_htable_unmark(table, old);
}

/* The marked bucket after @bucket in the ring, or @bucket itself if no other is marked. */
size_t il_htable_next_marked(const struct il_htable *table, size_t bucket)
{
	size_t index = bucket / HTABLE_GROUP;
	struct htable_group rest = *htable_group(table, index);

	rest.buckets = htable_bits_after(rest.buckets, bucket);
	for (; !htable_group_marked(&rest) && index; index = htable_parent(index))
		rest.children = htable_bits_after(
			htable_group(table, htable_parent(index))->children, index - 1);
	if (!htable_group_marked(&rest))
		rest = *htable_group(table, 0);
	while (!rest.buckets) {
		index = htable_first_child(index, rest.children);
		rest = *htable_group(table, index);
	}
	return index * HTABLE_GROUP + (size_t)__builtin_ctzl(rest.buckets);
}

bool il_htable_marks_valid(const struct il_htable *table)
{
	const size_t groups = (table->buckets_ + HTABLE_GROUP - 1) / HTABLE_GROUP;

	for (size_t index = 0; index < groups; index++) {
		const size_t first = index * HTABLE_GROUP;
		struct htable_group right = { 0 };

		for (size_t i = first; i < first + HTABLE_GROUP && i < table->buckets_; i++) {
			if (htable_chain(table, i) || i == table->origin_)
				right.buckets |= htable_bit(i);
			if (i + 1 < groups && htable_group_marked(htable_group(table, i + 1)))
				right.children |= htable_bit(i);
		}
		if (htable_group(table, index)->buckets != right.buckets ||
		    htable_group(table, index)->children != right.children)
			return false;
	}
	return true;
}
