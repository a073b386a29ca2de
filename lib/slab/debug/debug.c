// SPDX-License-Identifier: MIT
#include "debug.h"

#include "../../checker.h"
#include "guard.h"
#include "misuse.h"
#include "stack.h"

#include <string.h>

/* As a pointer each is invalid, and as a number too large to pass for right. */
#define DEBUG_NEW_BYTE 0x5a
#define DEBUG_FREED_BYTE 0x6b
#define DEBUG_RED_BYTE 0xcc

#define DEBUG_QUARANTINE_OBJECTS 4096U
#define DEBUG_QUARANTINE_BYTES ((size_t)1 << 20)

/* Paints a cell that is not in use. To a checker it stays out of bounds. */
static void debug_fill(const struct il_cache *cache, unsigned char *object, unsigned char fill)
{
	il_checker_mark(object - cache->margin, cache->stride, IL_MARK_DEFINED);
	if (cache->checks & IL_CACHE_RED_ZONE) {
		memset(object - IL_RED_ZONE, DEBUG_RED_BYTE, IL_RED_ZONE);
		memset(object + cache->size, DEBUG_RED_BYTE, IL_RED_ZONE);
	}
	if (cache->checks & IL_CACHE_POISON)
		memset(object, fill, cache->size);
	il_checker_mark(object - cache->margin, cache->stride, IL_MARK_NO_ACCESS);
}

/* Looks for bytes other than @fill among the @bytes at @offset from @object. */
static bool debug_find(const unsigned char *object, ptrdiff_t offset, size_t bytes,
		       unsigned char fill, struct il_damage *damage)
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

/*
 * Checks the red zones and, if the object is @poisoned, the poison. That comes last, since for
 * ASan opening the zone behind an object of odd size opens its last bytes too.
 */
static bool debug_verify(const struct il_cache *cache, const unsigned char *object, bool poisoned,
			 const char *where)
{
	const bool red = cache->checks & IL_CACHE_RED_ZONE;
	struct il_damage damage = { .where = where };
	const char *what;

	if (red && debug_find(object, (ptrdiff_t)cache->size, IL_RED_ZONE, DEBUG_RED_BYTE, &damage))
		what = "write past the end of an object";
	else if (red &&
		 debug_find(object, -(ptrdiff_t)IL_RED_ZONE, IL_RED_ZONE, DEBUG_RED_BYTE, &damage))
		what = "write before the start of an object";
	else if (poisoned && debug_find(object, 0, cache->size, DEBUG_FREED_BYTE, &damage))
		what = "write after free";
	else
		return true;
	il_misuse_damage(cache, what, object, &damage);
	return false;
}

static const struct il_stack *debug_stack(const struct il_cache *cache, const void *caller)
{
	return cache->checks & IL_CACHE_TRACK ? il_stack_capture(caller) : NULL;
}

int il_debug_get(struct il_cache *cache, void **out, const void *caller)
{
	size_t one = 1;
	void *cell;
	int err = il_slabs_get(cache, &one, &cell);

	if (err)
		return err;

	unsigned char *const object = (unsigned char *)cell + cache->margin;
	struct il_record *const record = il_guard_record(cell);

	/* A page that went back to the system has lost its poison innocently. */
	if (record->poisoned && record->trims == il_read(il_map_find(cell)->trims))
		debug_verify(cache, object, true, "il_cache_alloc");
	record->poisoned = false;
	debug_fill(cache, object, DEBUG_NEW_BYTE);

	il_checker_mark(object, cache->size, IL_MARK_ALLOCATED);
	err = il_cache_construct(cache, object);
	if (err) {
		il_checker_mark(object, cache->size, IL_MARK_FREED);
		il_slabs_put(cache, 1, &cell, false);
		return err;
	}
	__atomic_store_n(&record->allocated, debug_stack(cache, caller), __ATOMIC_RELEASE);
	il_write(record->freed, NULL);
	il_write(record->live, true);
	*out = object;
	return 0;
}

/* Frees the oldest cell in quarantine if more than @keep are there. */
static bool debug_evict(struct il_cache *cache, size_t keep, bool idle, const char *where)
{
	struct il_quarantine *const quarantine = &cache->quarantine;

	il_cache_lock(cache);
	if (quarantine->count <= keep) {
		il_cache_unlock(cache);
		return false;
	}

	void *const cell = quarantine->first;
	struct il_record *const record = il_guard_record(cell);

	quarantine->first = record->next;
	quarantine->count--;
	record->trims = il_map_find(cell)->trims;
	il_cache_unlock(cache);

	record->poisoned = debug_verify(cache, (unsigned char *)cell + cache->margin, true, where);
	il_slabs_put(cache, 1, &cell, idle);
	return true;
}

static void debug_quarantine(struct il_cache *cache, void *cell, struct il_record *record)
{
	struct il_quarantine *const quarantine = &cache->quarantine;

	il_cache_lock(cache);
	if (quarantine->count++)
		quarantine->last->next = cell;
	else
		quarantine->first = cell;
	quarantine->last = record;
	il_cache_unlock(cache);

	debug_evict(cache,
		    il_clamp(DEBUG_QUARANTINE_BYTES / cache->stride, 1, DEBUG_QUARANTINE_OBJECTS),
		    false, "il_cache_free");
}

bool il_debug_put(struct il_cache *cache, void *object, const void *caller)
{
	struct il_record *const record = il_guard_claim(cache, object);
	void *const cell = il_object_cell(cache, object);

	if (!record)
		return false;
	__atomic_store_n(&record->freed, debug_stack(cache, caller), __ATOMIC_RELEASE);
	if (!debug_verify(cache, object, false, "il_cache_free")) {
		il_write(record->freed, NULL);
		il_write(record->live, true);
		return false;
	}
	il_cache_destruct(cache, object);
	il_checker_mark(object, cache->size, IL_MARK_FREED);
	if (cache->checks & IL_CACHE_POISON) {
		debug_fill(cache, object, DEBUG_FREED_BYTE);
		debug_quarantine(cache, cell, record);
	} else {
		il_slabs_put(cache, 1, &cell, false);
	}
	return true;
}

void il_debug_drain(struct il_cache *cache, bool idle, const char *where)
{
	/* Bounded, since other threads may be filling it. */
	for (size_t n = 0; n < DEBUG_QUARANTINE_OBJECTS && debug_evict(cache, 0, idle, where); n++)
		continue;
}
