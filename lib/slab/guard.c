// SPDX-License-Identifier: MIT
#include "guard.h"

#include "../checker.h"
#include "slabs.h"

#include <stdio.h>
#include <string.h>

#define GUARD_MARGIN 16U

/*
 * A checker finds no pointer in memory that it thinks is freed, and forgets which of its bytes
 * were defined. So while a constructed object is cached, a copy in its record speaks for it.
 */
struct il_record {
	uintptr_t live;
	char copy[];
};

static bool guard_keeps_copy(const struct il_cache *cache)
{
	return cache->ctor || cache->dtor;
}

void il_guard_plan(struct il_cache *cache)
{
	cache->align = il_max(cache->align, IL_CHECKER_GRAIN);
	cache->margin = il_round_up(GUARD_MARGIN, cache->align);
	cache->stride = il_round_up(cache->margin + cache->size + GUARD_MARGIN, cache->align);
	cache->side_bytes = sizeof(struct il_record);
	if (guard_keeps_copy(cache))
		cache->side_bytes += il_round_up(cache->size, sizeof(uintptr_t));
}

/* NULL unless @cell is the start of a cell of @cache. */
static struct il_record *guard_record(const struct il_cache *cache, const void *cell)
{
	const struct il_slab *const slab = il_map_find(cell);

	if (!slab || slab->cache != cache || il_slab_index(slab, cell) >= cache->slab_cells)
		return NULL;
	return (void *)(slab->side + il_slab_index(slab, cell) * cache->side_bytes);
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

	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);

	const int err = il_cache_construct(cache, object);

	if (!err)
		memcpy(guard_record(cache, cell)->copy, object, cache->size);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
	return err;
}

void il_guard_destruct(const struct il_cache *cache, void *cell)
{
	if (cache->mode == IL_MODE_PLAIN) {
		il_cache_destruct(cache, cell);
		return;
	}

	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);
	guard_restore(cache, guard_record(cache, cell), object);
	il_cache_destruct(cache, object);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
}

void *il_guard_open(const struct il_cache *cache, void *cell)
{
	struct il_record *const record = guard_record(cache, cell);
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
	void *const cell = (char *)object - cache->margin;
	struct il_record *const record = guard_record(cache, cell);

	if (!record || !__atomic_exchange_n(&record->live, false, __ATOMIC_RELAXED)) {
		il_guard_report_free(cache, object);
		return NULL;
	}
	if (guard_keeps_copy(cache))
		memcpy(record->copy, object, cache->size);
	il_checker_mark(object, cache->size, IL_MARK_FREED);
	return cell;
}

void il_guard_report_free(const struct il_cache *cache, const void *object)
{
	const struct il_slab *const slab = il_map_find(object);
	const char *what = "double free";
	char detail[256];

	if (!slab)
		what = "free of a foreign pointer";
	else if (slab->cache != cache)
		what = "free to the wrong cache";
	else if (il_slab_index(slab, (const char *)object - cache->margin) >= cache->slab_cells)
		what = "free of an interior pointer";
	snprintf(detail, sizeof(detail), "cache \"%.200s\"\n", cache->name);
	il_bug_report_(what, "il_cache_free", object, detail);
}
