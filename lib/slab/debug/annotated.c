// SPDX-License-Identifier: MIT
/*
 * The annotated mode, for INLAY_CHECKER=annotate. The cache keeps its real magazines and slabs, and
 * tells the checker whenever an object is allocated or freed.
 */
#include "../../checker.h"
#include "../core/cells.h"
#include "misuse.h"
#include "modes.h"
#include "record.h"

#include <string.h>

/*
 * Moves a constructed object's bytes back from record->copy, and zeroes the copy so that stale
 * pointers in it cannot hide a leak.
 */
static void annotated_restore(const struct il_cache *cache, struct il_record *record, void *object)
{
	memcpy(object, record->copy, cache->size);
	memset(record->copy, 0, cache->size);
}

static int annotated_construct(const struct il_cache *cache, void *cell)
{
	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);
	il_checker_before_callback();

	const int err = il_cache_construct(cache, object);

	if (!err)
		memcpy(il_record_of(cell)->copy, object, cache->size);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
	return err;
}

static void annotated_destruct(const struct il_cache *cache, void *cell)
{
	void *const object = (char *)cell + cache->margin;

	il_checker_mark(object, cache->size, IL_MARK_UNDEFINED);
	annotated_restore(cache, il_record_of(cell), object);
	il_checker_before_callback();
	il_cache_destruct(cache, object);
	il_checker_mark(object, cache->size, IL_MARK_NO_ACCESS);
}

/* Makes the object in @cell live, and returns it. */
static void *annotated_open(const struct il_cache *cache, void *cell, size_t size)
{
	struct il_record *const record = il_record_of(cell);
	void *const object = (char *)cell + cache->margin;

	record->size = size;
	il_checker_mark(object, size, IL_MARK_ALLOCATED);
	if (cache->ctor)
		annotated_restore(cache, record, object);
	else if (cache->dtor)
		memset(record->copy, 0, cache->size);
	il_write(record->live, true);
	return object;
}

static int annotated_get(struct il_cache *cache, size_t n, void **objects,
			 struct il_request request)
{
	const int err = il_cells_get(cache, n, objects);

	for (size_t i = 0; !err && i < n; i++)
		objects[i] = annotated_open(cache, objects[i], request.size);
	if (!err)
		il_checker_mark(objects, n * sizeof(*objects), IL_MARK_WRITTEN);
	return err;
}

static void annotated_put(struct il_cache *cache, size_t n, void *const *objects)
{
	for (size_t i = 0; i < n; i++) {
		struct il_record *const record = il_record_claim(cache, objects[i]);
		void *const cell = il_object_cell(cache, objects[i]);

		if (!record)
			continue;
		if (cache->ctor || cache->dtor)
			memcpy(record->copy, objects[i], cache->size);
		il_checker_mark(objects[i], cache->size, IL_MARK_FREED);
		il_cells_put(cache, 1, &cell);
	}
}

const struct il_cache_ops il_annotated_ops = {
	.name = "annotated",
	.thorough = true,
	.get = annotated_get,
	.put = annotated_put,
	.size_of = il_record_size_of,
	.construct = annotated_construct,
	.destruct = annotated_destruct,
	.reject = il_misuse_cell,
};
