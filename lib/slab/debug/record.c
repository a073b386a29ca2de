// SPDX-License-Identifier: MIT
/* Laying out, finding and checking the records and red zones that record.h describes. */
#include "record.h"

#include "../../checker.h"

#include <string.h>

void il_records_plan(struct il_cache *cache, bool keep_copy)
{
	cache->side_bytes = sizeof(struct il_record);
	if (keep_copy)
		cache->side_bytes += il_round_up(cache->size, sizeof(uintptr_t));
	if (!il_checker_wants_marks() && !(cache->checks & IL_CACHE_RED_ZONE))
		return;
	cache->align = il_size_max_(cache->align, IL_CHECKER_GRAIN);
	cache->margin = il_round_up(IL_RED_ZONE, cache->align);
	cache->stride = il_round_up(cache->margin + cache->size + IL_RED_ZONE, cache->align);
}

struct il_record *il_record_of(const void *cell)
{
	const struct il_slab *const slab = il_map_find(cell);

	return il_slab_record(slab, il_slab_index(slab, cell));
}

/* The record of @object, or NULL if no object of @cache starts there. */
static struct il_record *record_find(const struct il_cache *cache, const void *object)
{
	const struct il_place place = il_place_of(cache, il_object_cell(cache, object));

	return place.slab ? il_slab_record(place.slab, place.index) : NULL;
}

size_t il_record_size_of(const struct il_cache *cache, const void *object)
{
	const struct il_record *const record = record_find(cache, object);

	return record && il_read(record->live) ? record->size : 0;
}

struct il_record *il_record_claim(const struct il_cache *cache, void *object)
{
	struct il_record *const record = record_find(cache, object);

	if (record && __atomic_exchange_n(&record->live, false, __ATOMIC_RELAXED))
		return record;
	il_misuse_free(cache, object);
	return NULL;
}

bool il_find_damage(const unsigned char *object, ptrdiff_t offset, size_t bytes, unsigned char fill,
		    struct il_damage *damage)
{
	const unsigned char *const start = object + offset;

	il_checker_mark(start, bytes, IL_MARK_DEFINED);
	if (start[0] != fill || memcmp(start, start + 1, bytes - 1) != 0) {
		damage->expected = fill;
		for (size_t i = bytes; i--;) {
			if (start[i] != fill) {
				damage->offset = offset + (ptrdiff_t)i;
				damage->found = start[i];
				damage->bytes++;
			}
		}
	}
	il_checker_mark(start, bytes, IL_MARK_NO_ACCESS);
	return damage->bytes;
}
