// SPDX-License-Identifier: MIT
/*
 * Backlinks, which keep a delete from a long chain O(1), amortised. A node has no room for a link
 * to the one before it, so a delete walks the chain. Where equal keys make a chain long, the first
 * delete that passes HTABLE_DEEP nodes records each node's predecessor for later deletes.
 *
 * Each segment that needs them has a map from node to predecessor, with linear probing. In a chain,
 * the nodes that have a backlink are the last ones, and the first never has one. So an add, which
 * puts its node first, has nothing to do here, and no node is passed twice to make the links.
 */
#include <inlay/hash.h>

#include "htable.h"

struct htable_backlink {
	const struct il_htable_node *node;
	struct il_htable_node *prev;
};

struct htable_backlinks {
	size_t size; /* a power of two */
	size_t count;
	struct htable_backlink slots[];
};

static size_t htable_backlinks_bytes(size_t size)
{
	return sizeof(struct htable_backlinks) + size * sizeof(struct htable_backlink);
}

static size_t htable_backlink_home(const struct htable_backlinks *map,
				   const struct il_htable_node *node)
{
	return (size_t)il_hash_ptr(node, 0) & (map->size - 1);
}

/* The slot that has @node, or else the empty one that would take it. */
static size_t htable_backlink_slot(const struct htable_backlinks *map,
				   const struct il_htable_node *node)
{
	size_t slot = htable_backlink_home(map, node);

	while (map->slots[slot].node && map->slots[slot].node != node)
		slot = (slot + 1) & (map->size - 1);
	return slot;
}

static void htable_backlink_put(struct htable_backlinks *map, const struct il_htable_node *node,
				struct il_htable_node *prev)
{
	map->slots[htable_backlink_slot(map, node)] = (struct htable_backlink){ node, prev };
	map->count++;
}

/* Removes the backlink of @node, which may be NULL, and returns it if there was one. */
static struct il_htable_node *htable_backlink_take(struct htable_backlinks *map,
						   const struct il_htable_node *node)
{
	const size_t mask = map->size - 1;
	size_t hole = htable_backlink_slot(map, node);
	struct il_htable_node *const prev = map->slots[hole].prev;

	if (!prev)
		return NULL;

	/* A later slot moves into the hole if its search would otherwise stop there. */
	for (size_t slot = (hole + 1) & mask; map->slots[slot].node; slot = (slot + 1) & mask) {
		const size_t home = htable_backlink_home(map, map->slots[slot].node);

		if (((slot - home) & mask) >= ((slot - hole) & mask)) {
			map->slots[hole] = map->slots[slot];
			hole = slot;
		}
	}
	map->slots[hole] = (struct htable_backlink){ 0 };
	map->count--;
	return prev;
}

static struct htable_backlinks *htable_backlinks(const struct il_htable *table, size_t bucket)
{
	return table->backlinked_ ? htable_trailer(table, bucket)->backlinks : NULL;
}

/* Frees the map of the whole segment. */
void il_htable_backlinks_free(struct il_htable *table, size_t bucket)
{
	struct htable_backlinks *const map = htable_backlinks(table, bucket);

	if (!map)
		return;
	il_allocator_free(table->allocator_, map, htable_backlinks_bytes(map->size));
	htable_trailer(table, bucket)->backlinks = NULL;
	table->backlinked_--;
}

/*
 * Moves the segment's backlinks to the smallest map that is at most half full with @count of them.
 * Returns that map, or NULL with nothing changed if memory was refused.
 */
static struct htable_backlinks *htable_backlinks_refit(struct il_htable *table, size_t bucket,
						       size_t count)
{
	const struct htable_backlinks *const old = htable_backlinks(table, bucket);
	size_t size = 2;

	if (count > IL_SIZE_MAX_ / 8 / sizeof(struct htable_backlink))
		return NULL;
	while (size / 2 < count)
		size *= 2;

	struct htable_backlinks *const map = il_allocator_alloc(
		table->allocator_, htable_backlinks_bytes(size), IL_ALIGNOF_(void *));

	if (!map)
		return NULL;
	__builtin_memset(map, 0, htable_backlinks_bytes(size));
	map->size = size;
	for (size_t slot = 0; old && slot < old->size; slot++)
		if (old->slots[slot].node)
			htable_backlink_put(map, old->slots[slot].node, old->slots[slot].prev);
	il_htable_backlinks_free(table, bucket);
	htable_trailer(table, bucket)->backlinks = map;
	table->backlinked_++;
	return map;
}

/* Frees @map if it is empty, or moves to a smaller one if it is sparse and that is allowed. */
static void htable_backlinks_trim(struct il_htable *table, size_t bucket,
				  const struct htable_backlinks *map, bool replacing)
{
	if (!map->count)
		il_htable_backlinks_free(table, bucket);
	else if (map->count <= map->size / 16 && htable_may_backlink(table, replacing))
		htable_backlinks_refit(table, bucket, map->count * 2);
}

/* The node before @node, or NULL if that is not on record. */
struct il_htable_node *il_htable_backlink(const struct il_htable *table, size_t bucket,
					  const struct il_htable_node *node)
{
	const struct htable_backlinks *const map = htable_backlinks(table, bucket);

	return map ? map->slots[htable_backlink_slot(map, node)].prev : NULL;
}

/* Gives a backlink to every node but the first. Returns false if memory was refused. */
bool il_htable_backlinks_make(struct il_htable *table, size_t bucket)
{
	struct htable_backlinks *map = htable_backlinks(table, bucket);
	struct il_htable_node *const first = htable_chain(table, bucket);
	size_t missing = 0;

	for (const struct il_htable_node *node = first;
	     (node = il_htable_chain_next_(node)) && !il_htable_backlink(table, bucket, node);)
		missing++;
	if (!map || map->count + missing > map->size / 2)
		map = htable_backlinks_refit(table, bucket, (map ? map->count : 0) + missing);
	if (!map)
		return false;
	for (struct il_htable_node *prev = first; missing--; prev = prev->next_)
		htable_backlink_put(map, prev->next_, prev);
	return true;
}

/* @old, which still points to its next, leaves the chain. @heir, unless NULL, gets its place. */
void il_htable_backlinks_unlink(struct il_htable *table, size_t bucket,
				const struct il_htable_node *old, struct il_htable_node *heir)
{
	struct htable_backlinks *const map = htable_backlinks(table, bucket);
	const struct il_htable_node *const next = il_htable_chain_next_(old);

	if (!map)
		return;

	struct il_htable_node *const prev = htable_backlink_take(map, old);

	/* If @old had no backlink, @next was the first node to have one, and may lose it. */
	htable_backlink_take(map, next);
	if (prev && heir)
		htable_backlink_put(map, heir, prev);
	if (prev && next)
		htable_backlink_put(map, next, heir ? heir : prev);
	htable_backlinks_trim(table, bucket, map, heir != NULL);
}

/* Drops the backlinks of the chain in @bucket, before it is split, merged or cleared. */
void il_htable_backlinks_forget(struct il_htable *table, size_t bucket)
{
	struct htable_backlinks *const map = htable_backlinks(table, bucket);

	if (!map)
		return;
	for (const struct il_htable_node *node = htable_chain(table, bucket); node;
	     node = il_htable_chain_next_(node))
		htable_backlink_take(map, node);
	htable_backlinks_trim(table, bucket, map, false);
}

/* For il_htable_check(), which has already made sure that no chain is a cycle. */
bool il_htable_backlinks_valid(const struct il_htable *table)
{
	size_t maps = 0, links = 0;

	for (size_t bucket = 0; bucket < table->room_; bucket += IL_HTABLE_SEGMENT_) {
		const struct htable_backlinks *const map = htable_trailer(table, bucket)->backlinks;

		maps += map != NULL;
		links += map ? map->count : 0;
	}
	for (size_t bucket = 0; maps && bucket < table->buckets_; bucket++) {
		const struct il_htable_node *prev = NULL;
		bool begun = false;

		for (const struct il_htable_node *node = htable_chain(table, bucket); node;
		     prev = node, node = il_htable_chain_next_(node)) {
			const struct il_htable_node *const link =
				il_htable_backlink(table, bucket, node);

			begun |= link != NULL;
			if (begun && link != prev)
				return false;
			links -= begun;
		}
	}
	return maps == table->backlinked_ && !links;
}
