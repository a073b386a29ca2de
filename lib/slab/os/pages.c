// SPDX-License-Identifier: MIT
/*
 * Which chunk serves the next span, and which spare pages go back to the system.
 *
 * Pages go back by madvise(), which splits no mapping. Only a chunk that is wholly free is
 * unmapped, so the process has at most one mapping a chunk however fragmented the caches are.
 */
#include "pages.h"

#include "chunk.h"

#include <string.h>

#define PAGES_ORDERS (IL_SPAN_MAX_ORDER + 1)

static struct il_lock pages_lock = IL_LOCK_INIT;

/* Two chains: the chunks that spans are carved from, and unused ones that munmap() has refused. */
static struct il_hlist pages_chunks;
static struct il_hlist pages_to_unmap;

/* Indexes of the chunks. The child of a fork() rebuilds them from pages_chunks. */
static struct {
	/* The chunks with free units, by the order of the largest span that they can give. */
	struct il_list free[PAGES_ORDERS];

	/* The same for spans that include spare units. Each tree is in order of address. */
	struct il_rbtree spare[PAGES_ORDERS];

	struct il_list idle;	/* the chunks with idle units */
	struct il_list refused; /* the chunks with refused units */
	struct il_list shares;	/* the shares above 0; the one that grew last is last */
} pages_index;

static void share_add(struct il_share *share, size_t bytes)
{
	il_assert_locked(&pages_lock);
	if (!bytes)
		return;
	il_publish(share->bytes, share->bytes + bytes);
	il_list_move_tail(&share->link, &pages_index.shares);
}

/* Takes up to @bytes off @share, and returns how many of them it did not have. */
static size_t share_subtract(struct il_share *share, size_t bytes)
{
	const size_t part = il_size_min_(bytes, share->bytes);

	il_assert_locked(&pages_lock);
	il_publish(share->bytes, share->bytes - part);
	if (share->account)
		il_add(*share->account, -part);
	if (!share->bytes)
		il_list_del(&share->link);
	return bytes - part;
}

/*
 * Accounts for @bytes that have stopped being spare. They come off @share first, unless it is NULL,
 * and the rest off the shares that have gone longest without growing.
 */
static void shares_charge(struct il_share *share, size_t bytes)
{
	if (share)
		bytes = share_subtract(share, bytes);
	while (bytes && (share = il_list_first_entry(&pages_index.shares, struct il_share, link)))
		bytes = share_subtract(share, bytes);
}

static bool pages_is_lower(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return (uintptr_t)il_rbtree_entry(a, struct il_chunk, spare_link)->base <
	       (uintptr_t)il_rbtree_entry(b, struct il_chunk, spare_link)->base;
}

/* The order of the largest free span that includes any unit of @wanted, or 0 if there is none. */
static unsigned pages_largest_order(const struct il_chunk *chunk, uint64_t wanted)
{
	unsigned order = IL_SPAN_MAX_ORDER;

	while (order && !il_chunk_spans(chunk, order, wanted))
		order--;
	return order;
}

/* Brings pages_index up to date after a change to any of the chunk's masks. */
static void pages_file(struct il_chunk *chunk)
{
	il_assert_locked(&pages_lock);
	chunk->spare &= chunk->free;
	chunk->idle &= chunk->spare;
	chunk->refused &= chunk->free;

	il_list_del(&chunk->free_link);
	il_park("pages-file");
	if (chunk->free)
		il_list_add(&chunk->free_link,
			    &pages_index.free[pages_largest_order(chunk, UINT64_MAX)]);

	il_list_del(&chunk->idle_link);
	if (chunk->idle)
		il_list_add(&chunk->idle_link, &pages_index.idle);

	il_list_del(&chunk->refused_link);
	if (chunk->refused)
		il_list_add_tail(&chunk->refused_link, &pages_index.refused);

	const unsigned order = pages_largest_order(chunk, chunk->spare);

	if (il_rbtree_linked(&chunk->spare_link) && (!chunk->spare || order != chunk->spare_order))
		il_rbtree_erase(&chunk->spare_link, &pages_index.spare[chunk->spare_order]);
	if (chunk->spare && !il_rbtree_linked(&chunk->spare_link))
		il_rbtree_add(&chunk->spare_link, &pages_index.spare[order], pages_is_lower);
	chunk->spare_order = order;
}

/*
 * Unmaps a chunk that is on no chain, and adds what the system took to *@released. If the system
 * refuses, keeps the chunk for another try and returns false. Drops the lock meanwhile.
 */
static bool pages_unmap(struct il_chunk *chunk, size_t *released)
{
	const size_t owed = chunk->owed;

	il_unlock(&pages_lock);

	const bool unmapped = il_chunk_destroy(chunk);
	const bool taken =
		unmapped || il_mapping_release(chunk->mapping.start, chunk->mapping.bytes);

	*released += taken ? owed : 0;
	il_lock(&pages_lock);
	if (!unmapped) {
		chunk->owed = taken ? 0 : owed;
		il_chain_add(&chunk->link, &pages_to_unmap);
	}
	return unmapped;
}

/* Unmaps @chunk if no span is left in it, and none of its pages is worth keeping. */
static void pages_unmap_if_unused(struct il_chunk *chunk, size_t *released)
{
	if (chunk->free != chunk->units || chunk->spare)
		return;
	chunk->owed = il_chunk_resident_bytes(chunk, chunk->units);
	il_chain_del(&chunk->link);
	chunk->free = 0;
	pages_file(chunk);
	pages_unmap(chunk, released);
}

/*
 * Releases the pages of the free @units, and adds their bytes to *@released. Those that were spare
 * come off the shares, @share first unless it is NULL. Returns false if the system refused any.
 * Drops pages_lock meanwhile, with the units marked as used so that nobody carves them.
 */
static bool pages_release(struct il_chunk *chunk, uint64_t units, struct il_share *share,
			  size_t *released)
{
	uint64_t refused = 0;

	shares_charge(share, il_chunk_resident_bytes(chunk, units & chunk->spare));
	chunk->spare &= ~units;

	/* If the whole chunk is about to go, munmap() does the work. */
	if (chunk->free != chunk->units || chunk->spare) {
		chunk->free &= ~units;
		pages_file(chunk);
		il_unlock(&pages_lock);
		*released += il_chunk_resident_bytes(chunk, units);
		refused = il_chunk_release(chunk, units);
		*released -= il_chunk_resident_bytes(chunk, refused);
		il_lock(&pages_lock);
		chunk->free |= units;
		chunk->refused |= refused;
		pages_file(chunk);
	}
	pages_unmap_if_unused(chunk, released);
	return !refused;
}

/*
 * The chunk to release spare pages from next, or NULL. It is one that can give only small spans,
 * since those are of least use.
 */
static struct il_chunk *pages_least_useful(void)
{
	struct il_chunk *chunk = NULL;

	for (unsigned order = 0; !chunk && order < PAGES_ORDERS; order++)
		chunk = il_rbtree_last_entry(&pages_index.spare[order], struct il_chunk,
					     spare_link);
	return chunk;
}

/* Releases @bytes of spare pages, rounded up to a unit, or all that there are. */
static void pages_release_bytes(size_t bytes, struct il_share *share, size_t *released)
{
	struct il_chunk *chunk;

	il_assert_locked(&pages_lock);
	while (bytes && (chunk = pages_least_useful())) {
		const uint64_t units = il_chunk_top_spare(chunk, bytes);

		bytes -= il_size_min_(bytes, il_chunk_resident_bytes(chunk, units));
		pages_release(chunk, units, share, released);
	}
}

/*
 * Tries again to unmap the chunks, and to release the pages, that the system has refused before.
 * Each loop stops at its first new refusal.
 */
static void pages_retry(size_t *released)
{
	struct il_chunk *chunk;

	while ((chunk = il_hlist_first_entry(&pages_to_unmap, struct il_chunk, link))) {
		il_chain_del(&chunk->link);
		if (!pages_unmap(chunk, released))
			break;
	}
	while ((chunk = il_list_first_entry(&pages_index.refused, struct il_chunk, refused_link))) {
		if (!pages_release(chunk, chunk->refused, NULL, released))
			break;
	}
}

size_t il_pages_shrink(struct il_share *share)
{
	size_t released = 0;

	il_lock(&pages_lock);
	pages_retry(&released);
	pages_release_bytes(share->bytes, share, &released);

	/* No spare page is left, so the share must be 0. A fork() can leave it too high. */
	if (!pages_least_useful())
		share_subtract(share, share->bytes);
	il_unlock(&pages_lock);
	return released;
}

void il_pages_release_all(void)
{
	size_t released = 0;

	il_lock(&pages_lock);
	pages_retry(&released);
	pages_release_bytes(SIZE_MAX, NULL, &released);
	il_unlock(&pages_lock);
}

size_t il_pages_reap(void)
{
	struct il_chunk *chunk;
	size_t released = 0;

	il_lock(&pages_lock);
	pages_retry(&released);
	while ((chunk = il_list_first_entry(&pages_index.idle, struct il_chunk, idle_link)))
		pages_release(chunk, chunk->idle, NULL, &released);
	for (unsigned order = 0; order < PAGES_ORDERS; order++) {
		il_rbtree_for_each_entry(chunk, &pages_index.spare[order], spare_link) {
			chunk->idle = chunk->spare;
			il_list_move(&chunk->idle_link, &pages_index.idle);
		}
	}
	il_unlock(&pages_lock);
	return released;
}

static unsigned pages_order(size_t bytes)
{
	return (unsigned)__builtin_ctzl(bytes / IL_UNIT);
}

/* The lowest chunk that can give a span of @order with spare pages in it, or NULL. */
static struct il_chunk *pages_find_spare(unsigned order)
{
	struct il_rb_node *lowest = NULL;

	for (; order < PAGES_ORDERS; order++) {
		struct il_rb_node *const first = il_rbtree_first(&pages_index.spare[order]);

		if (first && (!lowest || pages_is_lower(first, lowest)))
			lowest = first;
	}
	return lowest ? il_rbtree_entry(lowest, struct il_chunk, spare_link) : NULL;
}

/* A chunk that can give a span of @order, mapped if need be, or NULL. Drops the lock meanwhile. */
static struct il_chunk *pages_find_fresh(unsigned order)
{
	const size_t bytes = IL_UNIT << order;
	struct il_chunk *chunk = NULL;
	size_t released = 0;

	/*
	 * Any spare pages are too scattered for this span. Release as many as the span will use, so
	 * that resident memory does not grow.
	 */
	pages_release_bytes(bytes, NULL, &released);
	for (; !chunk && order < PAGES_ORDERS; order++)
		chunk = il_list_first_entry(&pages_index.free[order], struct il_chunk, free_link);
	if (chunk)
		return chunk;

	il_unlock(&pages_lock);
	chunk = il_chunk_create(IL_CHUNK_BYTES, IL_SPAN_MAX, false);
	/* Near a limit on address space or locked memory, less may still fit. */
	if (!chunk)
		chunk = il_chunk_create(bytes, bytes, false);
	il_lock(&pages_lock);
	if (chunk)
		il_chain_add(&chunk->link, &pages_chunks);
	return chunk;
}

static void pages_carve(struct il_chunk *chunk, struct il_span *span, size_t bytes,
			struct il_share *share)
{
	const unsigned order = pages_order(bytes);
	uint64_t starts = il_chunk_spans(chunk, order, chunk->spare);

	if (!starts)
		starts = il_chunk_spans(chunk, order, UINT64_MAX);

	const size_t offset = (size_t)__builtin_ctzll(starts) * IL_UNIT;
	const uint64_t units = il_chunk_mask(offset, bytes);

	*span = (struct il_span){
		.base = chunk->base + offset,
		.bytes = bytes,
		.chunk = chunk,
		.resident = &chunk->resident[offset >> chunk->page_shift],
	};
	shares_charge(share, il_chunk_resident_bytes(chunk, units & chunk->spare));
	chunk->free &= ~units;
	pages_file(chunk);
}

int il_pages_carve(struct il_span *span, size_t bytes, struct il_share *share)
{
	const unsigned order = pages_order(bytes);

	il_lock(&pages_lock);

	struct il_chunk *chunk = pages_find_spare(order);

	if (!chunk)
		chunk = pages_find_fresh(order);
	if (chunk)
		pages_carve(chunk, span, bytes, share);
	il_unlock(&pages_lock);
	return chunk ? 0 : -ENOMEM;
}

int il_pages_map(struct il_span *span, size_t bytes, size_t align)
{
	struct il_chunk *const chunk = il_chunk_create(bytes, il_size_max_(align, IL_UNIT), true);
	size_t released = 0;

	if (!chunk)
		return -ENOMEM;
	*span = (struct il_span){ chunk, chunk->resident, bytes, chunk->base };

	/* This span cannot use spare pages. Release as many, so resident memory does not grow. */
	il_lock(&pages_lock);
	pages_release_bytes(bytes, NULL, &released);
	il_unlock(&pages_lock);
	return 0;
}

size_t il_pages_put(const struct il_span *span, size_t resident, struct il_share *share, bool idle)
{
	struct il_chunk *const chunk = span->chunk;
	size_t released = 0;

	il_lock(&pages_lock);
	if (chunk->units) {
		const uint64_t units =
			il_chunk_mask((size_t)(span->base - chunk->base), span->bytes);

		chunk->free |= units;
		chunk->spare |= il_chunk_resident_units(chunk, units);
		chunk->idle |= idle ? units : 0;
		share_add(share, resident);
		pages_file(chunk);
		pages_unmap_if_unused(chunk, &released);
	} else {
		chunk->owed = resident;
		pages_unmap(chunk, &released);
	}
	il_unlock(&pages_lock);
	return released;
}

void il_pages_mend_share(struct il_share *share)
{
	il_list_node_init(&share->link);
	if (share->bytes)
		il_list_add(&share->link, &pages_index.shares);
}

bool il_pages_mend(void)
{
	const bool torn = il_lock_recover(&pages_lock);
	struct il_chunk *chunk;

	if (torn) {
		il_chain_mend(&pages_chunks);
		il_chain_mend(&pages_to_unmap);
		memset(&pages_index, 0, sizeof(pages_index));
		il_hlist_for_each_entry(chunk, &pages_chunks, link) {
			il_list_node_init(&chunk->free_link);
			il_list_node_init(&chunk->idle_link);
			il_list_node_init(&chunk->refused_link);
			il_rbtree_node_init(&chunk->spare_link);
			chunk->refused = 0;
			chunk->spare = il_chunk_resident_units(chunk, chunk->free);
			pages_file(chunk);
		}
	}
	il_unlock(&pages_lock);
	return torn;
}
