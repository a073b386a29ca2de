// SPDX-License-Identifier: MIT
/* Mapping and unmapping a chunk, searching its masks of units, and releasing its pages. */
#include "chunk.h"

#include "../../checker.h"
#include "meta.h"

#include <string.h>

struct il_chunk *il_chunk_create(size_t bytes, size_t align, bool whole)
{
	const size_t page = il_page_size();
	struct il_chunk *const chunk = il_meta_alloc(sizeof(*chunk) + (whole ? 1 : bytes / page));

	if (!chunk)
		return NULL;
	chunk->base = il_mapping_create(&chunk->mapping, bytes, align);
	if (!chunk->base) {
		il_meta_free(chunk);
		return NULL;
	}
	chunk->page_shift = (unsigned)__builtin_ctzl(page);
	chunk->units = whole ? 0 : il_chunk_mask(0, bytes);
	chunk->free = chunk->units;

	/* Otherwise LSan would report a malloc() block that only a slab object points to. */
	il_checker_mark(chunk->mapping.start, chunk->mapping.bytes, IL_MARK_ROOT);
	return chunk;
}

bool il_chunk_destroy(struct il_chunk *chunk)
{
	if (!il_mapping_destroy(&chunk->mapping))
		return false;
	il_checker_mark(chunk->mapping.start, chunk->mapping.bytes, IL_MARK_NOT_ROOT);
	il_meta_free(chunk);
	return true;
}

uint64_t il_chunk_spans(const struct il_chunk *chunk, unsigned order, uint64_t wanted)
{
	/* For each order, the units at which a span of that order may start. */
	static const uint64_t aligned[IL_SPAN_MAX_ORDER + 1] = {
		0xffffffffffffffff, 0x5555555555555555, 0x1111111111111111,
		0x0101010101010101, 0x0001000100010001,
	};
	uint64_t all_free = chunk->free;

	for (unsigned i = 0; i < order; i++) {
		all_free &= all_free >> (1U << i);
		wanted |= wanted >> (1U << i);
	}
	return all_free & wanted & aligned[order];
}

/* A step is the least that can be released by itself: a unit, or a page if that is larger. */
static size_t chunk_step(const struct il_chunk *chunk)
{
	return il_size_max_(IL_UNIT, (size_t)1 << chunk->page_shift);
}

static size_t chunk_lowest_offset(uint64_t units)
{
	return (size_t)__builtin_ctzll(units) * IL_UNIT;
}

/* The resident bytes of the step at @offset. */
static size_t chunk_step_resident(const struct il_chunk *chunk, size_t offset)
{
	const bool *const resident = &chunk->resident[offset >> chunk->page_shift];
	const size_t pages = chunk_step(chunk) >> chunk->page_shift;
	size_t count = 0;

	for (size_t i = 0; i < pages; i++)
		count += resident[i];
	return count << chunk->page_shift;
}

uint64_t il_chunk_resident_units(const struct il_chunk *chunk, uint64_t units)
{
	for (uint64_t rest = units; rest;) {
		const size_t offset = chunk_lowest_offset(rest);
		const uint64_t step = il_chunk_mask(offset, chunk_step(chunk));

		if (!chunk_step_resident(chunk, offset))
			units &= ~step;
		rest &= ~step;
	}
	return units;
}

size_t il_chunk_resident_bytes(const struct il_chunk *chunk, uint64_t units)
{
	size_t bytes = 0;

	while (units) {
		const size_t offset = chunk_lowest_offset(units);

		bytes += chunk_step_resident(chunk, offset);
		units &= ~il_chunk_mask(offset, chunk_step(chunk));
	}
	return bytes;
}

uint64_t il_chunk_top_spare(const struct il_chunk *chunk, size_t bytes)
{
	uint64_t units = 0;

	for (size_t offset = IL_CHUNK_BYTES, found = 0; offset && found < bytes;) {
		offset -= chunk_step(chunk);

		const uint64_t step = il_chunk_mask(offset, chunk_step(chunk));

		if (chunk->spare & step) {
			units |= step;
			found += chunk_step_resident(chunk, offset);
		}
	}
	return units;
}

uint64_t il_chunk_release(struct il_chunk *chunk, uint64_t units)
{
	while (units) {
		/* The lowest run of set bits. */
		const uint64_t run = units & ~(units + (units & -units));
		const size_t offset = chunk_lowest_offset(run);
		const size_t bytes = (size_t)__builtin_popcountll(run) * IL_UNIT;

		if (!il_mapping_release(chunk->base + offset, bytes))
			break;
		memset(&chunk->resident[offset >> chunk->page_shift], 0,
		       bytes >> chunk->page_shift);
		units &= ~run;
	}
	return units;
}
