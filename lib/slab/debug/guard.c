// SPDX-License-Identifier: MIT
#include "guard.h"

#include "../../checker.h"
#include "misuse.h"

#include <string.h>

static bool guard_keeps_copy(const struct il_cache *cache)
{
	return cache->mode == IL_MODE_ANNOTATED && (cache->ctor || cache->dtor);
}

void il_guard_plan(struct il_cache *cache)
{
	cache->side_bytes = sizeof(struct il_record);
	if (guard_keeps_copy(cache))
		cache->side_bytes += il_round_up(cache->size, sizeof(uintptr_t));
	if (il_checker() == IL_CHECKER_NONE && !(cache->checks & IL_CACHE_RED_ZONE))
		return;
	cache->align = il_size_max_(cache->align, IL_CHECKER_GRAIN);
	cache->margin = il_round_up(IL_RED_ZONE, cache->align);
	cache->stride = il_round_up(cache->margin + cache->size + IL_RED_ZONE, cache->align);
}

struct il_record *il_guard_record(const void *cell)
{
	const struct il_slab *const slab = il_map_find(cell);

	return il_slab_record(slab, il_slab_index(slab, cell));
}

struct il_record *il_guard_claim(const struct il_cache *cache, void *object)
{
	const void *const cell = il_object_cell(cache, object);
	const struct il_slab *const slab = il_map_find(cell);

	if (slab && slab->cache == cache && il_slab_index(slab, cell) < cache->slab_cells) {
		struct il_record *const record = il_guard_record(cell);

		if (__atomic_exchange_n(&record->live, false, __ATOMIC_RELAXED))
			return record;
	}
	il_misuse_free(cache, object);
	return NULL;
}

static void guard_restore(const struct il_cache *cache, struct il_record *record, void *object)
{
	memcpy(object, record->copy, cache->size);
	memset(record->copy, 0, cache->size);
}

int il_guard_construct(const struct il_cache *cache, void *cell)
{
	if (cache->mode == IL_MODE_PLAIN)
		return il_cache_construct(cache, cell);
	if (cache->mode == IL_MODE_DEBUG)
		return 0;

	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);

	const int err = il_cache_construct(cache, object);

	if (!err)
		memcpy(il_guard_record(cell)->copy, object, cache->size);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
	return err;
}

void il_guard_destruct(const struct il_cache *cache, void *cell)
{
	if (cache->mode == IL_MODE_PLAIN)
		il_cache_destruct(cache, cell);
	if (cache->mode != IL_MODE_ANNOTATED)
		return;

	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);
	guard_restore(cache, il_guard_record(cell), object);
	il_cache_destruct(cache, object);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
}

void *il_guard_open(const struct il_cache *cache, void *cell)
{
	struct il_record *const record = il_guard_record(cell);
	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_ALLOCATED);
	if (cache->ctor)
		guard_restore(cache, record, object);
	else if (cache->dtor)
		memset(record->copy, 0, cache->size);
	il_write(record->live, true);
	return object;
}

void *il_guard_close(const struct il_cache *cache, void *object)
{
	struct il_record *const record = il_guard_claim(cache, object);

	if (!record)
		return NULL;
	if (guard_keeps_copy(cache))
		memcpy(record->copy, object, cache->size);
	il_checker_mark(object, cache->size, IL_MARK_FREED);
	return il_object_cell(cache, object);
}
