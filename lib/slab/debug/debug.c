// SPDX-License-Identifier: MIT
/*
 * The debug mode: red zones, poison, a quarantine and recorded stacks. It has no magazines and no
 * depot, so each object comes straight from the slabs and is checked on its way back.
 */
#include "../../checker.h"
#include "misuse.h"
#include "modes.h"
#include "record.h"
#include "stack.h"
#include "uncached.h"

#include <string.h>

/* A word of either byte is an invalid pointer, and too large a number to pass for a right one. */
#define DEBUG_NEW_BYTE 0x5a
#define DEBUG_FREED_BYTE 0x6b

#define DEBUG_QUARANTINE_OBJECTS 4096U
#define DEBUG_QUARANTINE_BYTES ((size_t)1 << 20)

/*
 * Paints the red zones, and poisons the object with @fill, as far as cache->checks asks. The cell
 * is not live, so it is left inaccessible to a checker.
 */
static void debug_fill(const struct il_cache *cache, unsigned char *object, size_t size,
		       unsigned char fill)
{
	il_checker_mark(object - cache->margin, cache->stride, IL_MARK_DEFINED);
	if (cache->checks & IL_CACHE_RED_ZONE) {
		memset(object - IL_RED_ZONE, IL_RED_BYTE, IL_RED_ZONE);
		memset(object + size, IL_RED_BYTE, IL_RED_ZONE);
	}
	if (cache->checks & IL_CACHE_POISON)
		memset(object, fill, size);
	il_checker_mark(object - cache->margin, cache->stride, IL_MARK_NO_ACCESS);
}

/*
 * Checks the red zones and, if the object is @poisoned, the poison. Reports any damage and returns
 * false. The poison comes last: ASan works in 8-byte units, so making the red zone after an
 * odd-sized object readable does the same to the object's last bytes.
 */
static bool debug_verify(const struct il_cache *cache, const unsigned char *object, bool poisoned,
			 const char *where)
{
	const size_t size = il_record_of(il_object_cell(cache, object))->size;
	const bool red = cache->checks & IL_CACHE_RED_ZONE;
	struct il_damage damage = { .where = where };
	const char *what;

	if (red && il_find_damage(object, (ptrdiff_t)size, IL_RED_ZONE, IL_RED_BYTE, &damage))
		what = "write past the end of an object";
	else if (red &&
		 il_find_damage(object, -(ptrdiff_t)IL_RED_ZONE, IL_RED_ZONE, IL_RED_BYTE, &damage))
		what = "write before the start of an object";
	else if (poisoned && il_find_damage(object, 0, size, DEBUG_FREED_BYTE, &damage))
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

static void debug_free_cell(struct il_cache *cache, void *cell, bool idle)
{
	il_lock(&cache->lock);
	il_slabs_put(cache, 1, &cell, &(struct il_yield){ .idle = idle });
	il_unlock(&cache->lock);
}

static int debug_get_one(struct il_cache *cache, void **out, struct il_request request)
{
	void *cell;

	il_lock(&cache->lock);

	int err = il_slabs_get(cache, 1, &cell);

	il_unlock(&cache->lock);
	if (err)
		return err;

	unsigned char *const object = (unsigned char *)cell + cache->margin;
	struct il_record *const record = il_record_of(cell);

	/* If the slab has released pages since, the poison may be gone without any bug. */
	if (record->poisoned && record->trims == il_read(il_map_find(cell)->trims))
		debug_verify(cache, object, true, "il_cache_alloc");
	record->poisoned = false;
	record->size = request.size;
	debug_fill(cache, object, request.size, DEBUG_NEW_BYTE);

	il_checker_mark(object, request.size, IL_MARK_ALLOCATED);
	il_checker_before_callback();
	err = il_cache_construct(cache, object);
	if (err) {
		il_checker_mark(object, cache->size, IL_MARK_FREED);
		debug_free_cell(cache, cell, false);
		return err;
	}
	__atomic_store_n(&record->allocated, debug_stack(cache, request.caller), __ATOMIC_RELEASE);
	il_write(record->freed, NULL);
	il_write(record->live, true);
	*out = object;
	return 0;
}

/*
 * Verifies and frees the oldest cell in quarantine. Returns false if only @keep or fewer are there.
 */
static bool debug_evict(struct il_cache *cache, size_t keep, bool idle, const char *where)
{
	struct il_quarantine *const quarantine = &cache->quarantine;

	il_lock(&cache->lock);
	if (quarantine->count <= keep) {
		il_unlock(&cache->lock);
		return false;
	}

	void *const cell = quarantine->first;
	struct il_record *const record = il_record_of(cell);

	quarantine->first = record->next;
	quarantine->count--;
	record->trims = il_map_find(cell)->trims;
	il_unlock(&cache->lock);

	record->poisoned = debug_verify(cache, (unsigned char *)cell + cache->margin, true, where);
	debug_free_cell(cache, cell, idle);
	return true;
}

static void debug_quarantine(struct il_cache *cache, void *cell, struct il_record *record)
{
	struct il_quarantine *const quarantine = &cache->quarantine;

	il_lock(&cache->lock);
	if (quarantine->count++)
		quarantine->last->next = cell;
	else
		quarantine->first = cell;
	quarantine->last = record;
	il_unlock(&cache->lock);

	debug_evict(cache,
		    il_clamp(DEBUG_QUARANTINE_BYTES / cache->stride, 1, DEBUG_QUARANTINE_OBJECTS),
		    false, "il_cache_free");
}

static bool debug_put_one(struct il_cache *cache, void *object)
{
	struct il_record *const record = il_record_claim(cache, object);

	if (!record)
		return false;
	__atomic_store_n(&record->freed, debug_stack(cache, il_caller), __ATOMIC_RELEASE);
	if (!debug_verify(cache, object, false, "il_cache_free")) {
		il_write(record->freed, NULL);
		il_write(record->live, true);
		return false;
	}
	il_checker_before_callback();
	il_cache_destruct(cache, object);
	il_checker_mark(object, cache->size, IL_MARK_FREED);
	return true;
}

static void debug_recycle(struct il_cache *cache, void *object)
{
	void *const cell = il_object_cell(cache, object);
	struct il_record *const record = il_record_of(cell);

	if (cache->checks & IL_CACHE_POISON) {
		debug_fill(cache, object, record->size, DEBUG_FREED_BYTE);
		debug_quarantine(cache, cell, record);
	} else {
		debug_free_cell(cache, cell, false);
	}
}

static void debug_drain(struct il_cache *cache, bool idle, const char *where)
{
	/* The loop is bounded, since other threads may be filling the quarantine meanwhile. */
	for (size_t n = 0; n < DEBUG_QUARANTINE_OBJECTS && debug_evict(cache, 0, idle, where); n++)
		continue;
}

/*
 * A fork() may have torn the quarantine's list, so the child forgets it. Its cells are not counted
 * as live, so only their memory is lost.
 */
static void debug_mend(struct il_cache *cache)
{
	cache->quarantine.count = 0;
}

static const struct il_uncached debug_uncached = {
	.get = debug_get_one,
	.put = debug_put_one,
	.recycle = debug_recycle,
};

static int debug_get(struct il_cache *cache, size_t n, void **objects, struct il_request request)
{
	return il_uncached_get(&debug_uncached, cache, n, objects, request);
}

static void debug_put(struct il_cache *cache, size_t n, void *const *objects)
{
	il_uncached_put(&debug_uncached, cache, n, objects);
}

const struct il_cache_ops il_debug_ops = {
	.name = "debug",
	.thorough = true,
	.get = debug_get,
	.put = debug_put,
	.size_of = il_record_size_of,
	.reject = il_misuse_cell,
	.drain = debug_drain,
	.mend = debug_mend,
};
