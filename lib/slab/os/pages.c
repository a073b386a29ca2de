// SPDX-License-Identifier: MIT
/*
 * Chunks of address space, and the spans carved from them.
 *
 * Free pages go back by madvise(), which splits no mapping. Only a chunk that is wholly free is
 * unmapped, so the process has at most one mapping a chunk however fragmented the caches are.
 */
#include "pages.h"

#include "../../checker.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHUNK_UNITS 64U
#define CHUNK_BYTES (CHUNK_UNITS * IL_UNIT)

/* The masks have a bit for each unit. They are all zero in a span's own mapping. */
struct il_chunk {
	struct il_list_node link;
	struct il_list_node stuck_link;
	char *base;
	char *mapping; /* base, unless trimming to the alignment failed */
	size_t mapping_bytes;
	uint64_t units;
	uint64_t free;
	uint64_t stuck; /* free, but the system would not take the pages */
	size_t owed; /* at least so many bytes of those, or of a refused munmap(), are resident */
};

pthread_mutex_t il_pages_lock = PTHREAD_MUTEX_INITIALIZER;

/* Chunks that have room, by the order of the largest span that they can give. */
static struct il_list chunks_by_order[IL_SPAN_MAX_ORDER + 1];

/* Unused chunks that munmap() refused, as it may at the limit of mappings. */
static struct il_list chunks_to_unmap;

/* Chunks in use that have stuck units. */
static struct il_list chunks_stuck;

size_t il_page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

bool il_pages_release(void *start, size_t bytes)
{
	return madvise(start, bytes, MADV_DONTNEED) == 0;
}

/* A kernel without huge pages refuses, and that is fine. */
void il_pages_keep_small(void *start, size_t bytes)
{
	madvise(start, bytes, MADV_NOHUGEPAGE);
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
	const size_t slack = il_size_max_(align, page) - page;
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

	il_pages_keep_small(chunk->mapping, chunk->mapping_bytes);

	/* Or a malloc() block that only a slab object points to would look leaked. */
	il_checker_mark(chunk->mapping, chunk->mapping_bytes, IL_MARK_ROOT);
	return chunk;
}

/*
 * @chunk is on no list. Adds what the system took to *@released, and keeps the chunk for another
 * try if it cannot be unmapped now.
 */
static bool chunk_unmap(struct il_chunk *chunk, size_t *released)
{
	if (munmap(chunk->mapping, chunk->mapping_bytes) == 0) {
		il_checker_mark(chunk->mapping, chunk->mapping_bytes, IL_MARK_NOT_ROOT);
		*released += chunk->owed;
		free(chunk);
		return true;
	}
	if (il_pages_release(chunk->mapping, chunk->mapping_bytes)) {
		*released += chunk->owed;
		chunk->owed = 0;
	}
	pthread_mutex_lock(&il_pages_lock);
	il_list_add_tail(&chunk->link, &chunks_to_unmap);
	pthread_mutex_unlock(&il_pages_lock);
	return false;
}

static size_t chunk_retry_unmaps(void)
{
	struct il_chunk *chunk;
	size_t released = 0;

	do {
		pthread_mutex_lock(&il_pages_lock);
		chunk = il_list_first_entry(&chunks_to_unmap, struct il_chunk, link);
		if (chunk)
			il_list_del(&chunk->link);
		pthread_mutex_unlock(&il_pages_lock);
	} while (chunk && chunk_unmap(chunk, &released));
	return released;
}

/* Takes @units off the stuck ones. Returns their share of what is owed, were they all full. */
static size_t chunk_unstick(struct il_chunk *chunk, uint64_t units)
{
	const size_t bytes = (size_t)__builtin_popcountll(chunk->stuck & units) * IL_UNIT;
	const size_t share = il_size_min_(bytes, chunk->owed);

	chunk->owed -= share;
	chunk->stuck &= ~units;
	if (!chunk->stuck)
		il_list_del(&chunk->stuck_link);
	return share;
}

/* Under the lock, or a span could be carved from pages that are about to go. */
static bool chunk_retry_stuck(struct il_chunk *chunk, size_t *released)
{
	while (chunk->stuck) {
		const size_t first = (size_t)__builtin_ctzll(chunk->stuck);
		const uint64_t run = chunk->stuck & ~(chunk->stuck + ((uint64_t)1 << first));

		if (!il_pages_release(chunk->base + first * IL_UNIT,
				      (size_t)__builtin_popcountll(run) * IL_UNIT))
			return false;
		*released += chunk_unstick(chunk, run);
	}
	return true;
}

/* Stops at the first refusal, which is all that a process with locked memory pays. */
size_t il_pages_retry(void)
{
	size_t released = chunk_retry_unmaps();

	for (bool more = true; more;) {
		pthread_mutex_lock(&il_pages_lock);

		struct il_chunk *const chunk =
			il_list_first_entry(&chunks_stuck, struct il_chunk, stuck_link);

		more = chunk && chunk_retry_stuck(chunk, &released);
		if (chunk && !more)
			il_list_move_tail(&chunk->stuck_link, &chunks_stuck);
		pthread_mutex_unlock(&il_pages_lock);
	}
	return released;
}

static struct il_chunk *chunk_create(size_t bytes, size_t align)
{
	struct il_chunk *chunk = chunk_map(bytes, align);

	if (!chunk)
		return NULL;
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
	chunk_unstick(chunk, ~chunk->free);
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
	span->chunk = chunk_map(bytes, il_size_max_(align, IL_UNIT));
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
	if (!taken) {
		chunk->stuck |= units;
		chunk->owed += resident;
		il_list_move_tail(&chunk->stuck_link, &chunks_stuck);
	}

	const bool unused = chunk->free == chunk->units;

	if (unused) {
		il_list_del(&chunk->link);
		il_list_del(&chunk->stuck_link);
	} else {
		chunk_file(chunk);
	}
	pthread_mutex_unlock(&il_pages_lock);

	if (unused)
		chunk_unmap(chunk, &released);
	return released;
}

size_t il_pages_put(const struct il_span *span, size_t resident)
{
	size_t released = chunk_retry_unmaps();

	if (span->chunk->units)
		return released + chunk_put(span->chunk, span, resident);
	span->chunk->owed = resident;
	chunk_unmap(span->chunk, &released);
	return released;
}
