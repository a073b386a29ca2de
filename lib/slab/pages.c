// SPDX-License-Identifier: MIT
/*
 * Chunks of address space, and the spans carved from them.
 *
 * Free pages go back by madvise(), which splits no mapping. Only a chunk that is wholly free is
 * unmapped, so the process has at most one mapping a chunk however fragmented the caches are.
 */
#include "pages.h"

#include "../checker.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHUNK_UNITS 64U
#define CHUNK_BYTES (CHUNK_UNITS * IL_UNIT)

/* The masks have a bit for each unit. They are all zero in a span's own mapping. */
struct il_chunk {
	struct il_list_node link;
	char *base;
	char *mapping; /* base, unless trimming to the alignment failed */
	size_t mapping_bytes;
	uint64_t units;
	uint64_t free;
	uint64_t stuck; /* free, but the system would not take the pages */
};

pthread_mutex_t il_pages_lock = PTHREAD_MUTEX_INITIALIZER;

/* Chunks that have room, by the order of the largest span that they can give. */
static struct il_list chunks_by_order[IL_SPAN_MAX_ORDER + 1];

/* Unused chunks that munmap() refused, as it may at the limit of mappings. */
static struct il_list chunks_to_unmap;

size_t il_page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

bool il_pages_release(void *start, size_t bytes)
{
	return madvise(start, bytes, MADV_DONTNEED) == 0;
}

static uint64_t chunk_mask(size_t first_unit, size_t bytes)
{
	return UINT64_MAX >> (CHUNK_UNITS - bytes / IL_UNIT) << first_unit;
}

/* The units at which an aligned free span of this order starts. */
static uint64_t chunk_starts(const struct il_chunk *chunk, unsigned order)
{
	const uint64_t aligned = UINT64_MAX / chunk_mask(0, IL_UNIT << order);
	uint64_t starts = chunk->free;

	for (unsigned i = 0; i < order; i++)
		starts &= starts >> (1U << i);
	return starts & aligned;
}

static void chunk_file(struct il_chunk *chunk)
{
	il_list_del(&chunk->link);
	for (unsigned order = IL_SPAN_MAX_ORDER + 1; order--;) {
		if (chunk_starts(chunk, order)) {
			il_list_add(&chunk->link, &chunks_by_order[order]);
			return;
		}
	}
}

static struct il_chunk *chunk_map(size_t bytes, size_t align)
{
	const size_t page = il_page_size();
	const size_t slack = il_max(align, page) - page;
	struct il_chunk *chunk = calloc(1, sizeof(*chunk));

	if (!chunk)
		return NULL;

	char *start = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (start == MAP_FAILED) {
		free(chunk);
		return NULL;
	}

	const size_t before = -(uintptr_t)start & (align - 1);
	const size_t after = slack - before;

	chunk->base = start + before;
	chunk->mapping = start;
	chunk->mapping_bytes = bytes + slack;
	if (after && munmap(chunk->base + bytes, after) == 0)
		chunk->mapping_bytes -= after;
	if (before && munmap(start, before) == 0) {
		chunk->mapping += before;
		chunk->mapping_bytes -= before;
	}

	/* Or a malloc() block that only a slab object points to would look leaked. */
	il_checker_mark(chunk->mapping, chunk->mapping_bytes, IL_MARK_ROOT);
	return chunk;
}

/* @chunk is on no list. Keeps it for another try if it cannot be unmapped now. */
static bool chunk_unmap(struct il_chunk *chunk)
{
	if (munmap(chunk->mapping, chunk->mapping_bytes) == 0) {
		il_checker_mark(chunk->mapping, chunk->mapping_bytes, IL_MARK_NOT_ROOT);
		free(chunk);
		return true;
	}
	il_pages_release(chunk->mapping, chunk->mapping_bytes);
	pthread_mutex_lock(&il_pages_lock);
	il_list_add_tail(&chunk->link, &chunks_to_unmap);
	pthread_mutex_unlock(&il_pages_lock);
	return false;
}

static void chunk_retry_unmaps(void)
{
	struct il_chunk *chunk;

	do {
		pthread_mutex_lock(&il_pages_lock);
		chunk = il_list_first_entry(&chunks_to_unmap, struct il_chunk, link);
		if (chunk)
			il_list_del(&chunk->link);
		pthread_mutex_unlock(&il_pages_lock);
	} while (chunk && chunk_unmap(chunk));
}

static struct il_chunk *chunk_create(size_t bytes, size_t align)
{
	struct il_chunk *chunk = chunk_map(bytes, align);

	if (!chunk)
		return NULL;

	/* One object must not cost a huge page. A kernel without them refuses, and that is fine. */
	madvise(chunk->base, bytes, MADV_NOHUGEPAGE);
	chunk->units = chunk_mask(0, bytes);
	chunk->free = chunk->units;
	return chunk;
}

static void chunk_carve(struct il_chunk *chunk, struct il_span *span, unsigned order)
{
	const size_t unit = (size_t)__builtin_ctzll(chunk_starts(chunk, order));

	span->base = chunk->base + unit * IL_UNIT;
	span->bytes = IL_UNIT << order;
	span->chunk = chunk;
	chunk->free &= ~chunk_mask(unit, span->bytes);
	chunk->stuck &= chunk->free;
	chunk_file(chunk);
}

int il_pages_carve(struct il_span *span, size_t bytes)
{
	const unsigned order = (unsigned)__builtin_ctzl(bytes / IL_UNIT);
	struct il_chunk *chunk = NULL;

	pthread_mutex_lock(&il_pages_lock);
	for (unsigned i = order; !chunk && i <= IL_SPAN_MAX_ORDER; i++)
		chunk = il_list_first_entry(&chunks_by_order[i], struct il_chunk, link);
	if (!chunk) {
		pthread_mutex_unlock(&il_pages_lock);
		chunk = chunk_create(CHUNK_BYTES, IL_SPAN_MAX);
		/* Near a limit on address space or locked memory, less may still fit. */
		if (!chunk)
			chunk = chunk_create(bytes, bytes);
		if (!chunk)
			return -ENOMEM;
		pthread_mutex_lock(&il_pages_lock);
	}
	chunk_carve(chunk, span, order);
	pthread_mutex_unlock(&il_pages_lock);
	return 0;
}

int il_pages_map(struct il_span *span, size_t bytes, size_t align)
{
	span->chunk = chunk_map(bytes, il_max(align, IL_UNIT));
	if (!span->chunk)
		return -ENOMEM;
	span->base = span->chunk->base;
	span->bytes = bytes;
	return 0;
}

static size_t chunk_put(struct il_chunk *chunk, const struct il_span *span, size_t resident)
{
	const uint64_t units =
		chunk_mask((size_t)(span->base - chunk->base) / IL_UNIT, span->bytes);
	const bool taken = il_pages_release(span->base, span->bytes);
	size_t released = taken ? resident : 0;

	pthread_mutex_lock(&il_pages_lock);
	chunk->free |= units;
	if (!taken)
		chunk->stuck |= units;

	const bool unused = chunk->free == chunk->units;
	const size_t stuck = (size_t)__builtin_popcountll(chunk->stuck) * IL_UNIT;

	if (unused)
		il_list_del(&chunk->link);
	else
		chunk_file(chunk);
	pthread_mutex_unlock(&il_pages_lock);

	if (unused && chunk_unmap(chunk))
		released += stuck;
	return released;
}

size_t il_pages_put(const struct il_span *span, size_t resident)
{
	chunk_retry_unmaps();
	if (span->chunk->units)
		return chunk_put(span->chunk, span, resident);
	return chunk_unmap(span->chunk) ? resident : 0;
}
