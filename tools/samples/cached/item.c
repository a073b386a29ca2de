// SPDX-License-Identifier: MIT
#include "item.h"

#include <stdio.h>
#include <string.h>

#define MAX_CLASSES 128

static struct size_class {
	size_t size;
	struct il_cache *cache;
} classes[MAX_CLASSES];

static unsigned nr_classes;
static size_t limit;
static size_t used;	/* by all items: stored, arriving or being sent */
static size_t turnover; /* allocated, ever */

static size_t bytes_for(size_t key_length, size_t value_length)
{
	return offsetof(struct item, key) + key_length + value_length + 2;
}

bool items_init(size_t bytes)
{
	const size_t largest = bytes_for(MAX_KEY, MAX_VALUE);

	limit = bytes;
	for (size_t size = 96; !nr_classes || classes[nr_classes - 1].size < largest;
	     size += size / 12) {
		struct size_class *const next = &classes[nr_classes];
		char name[32];

		next->size = ((size < largest ? size : largest) + 7) / 8 * 8;
		snprintf(name, sizeof(name), "item-%zu", next->size);
		next->cache = il_cache_create(name, next->size, _Alignof(struct item), NULL);
		if (!next->cache)
			return false;
		nr_classes++;
	}
	return true;
}

bool items_destroy(void)
{
	bool clean = true;

	while (nr_classes)
		clean &= il_cache_destroy(classes[--nr_classes].cache) == 0;
	return clean;
}

static uint8_t class_for(size_t bytes)
{
	unsigned low = 0;

	for (unsigned high = nr_classes - 1; low < high;) {
		const unsigned middle = (low + high) / 2;

		if (classes[middle].size < bytes)
			low = middle + 1;
		else
			high = middle;
	}
	return (uint8_t)low;
}

/* When the sizes in demand shift, the classes left behind cannot wait for the reaper's timer. */
static void rebalance(void)
{
	struct il_cache_info info;
	size_t held = 0;

	for (unsigned i = 0; items_class_stats(i, &info); i++)
		held += info.bytes;
	for (unsigned i = 0; held > limit + limit / 8 && i < nr_classes; i++)
		il_cache_shrink(classes[i].cache);
}

struct item *item_create(struct text key, uint32_t length)
{
	const uint8_t size_class = class_for(bytes_for(key.length, length));
	const size_t size = classes[size_class].size;
	struct item *item = NULL;

	if (__atomic_add_fetch(&used, size, __ATOMIC_RELAXED) <= limit)
		item = il_cache_alloc(classes[size_class].cache);
	if (!item) {
		__atomic_sub_fetch(&used, size, __ATOMIC_RELAXED);
		return NULL;
	}
	if (__atomic_add_fetch(&turnover, size, __ATOMIC_RELAXED) % (limit / 8) < size)
		rebalance();
	*item = (struct item){ .ref = IL_REF_INIT,
			       .length = length,
			       .key_length = (uint8_t)key.length,
			       .size_class = size_class };
	memcpy(item->key, key.start, key.length);
	return item;
}

void item_put(struct item *item)
{
	if (item && il_ref_put(&item->ref)) {
		const struct size_class *const size_class = &classes[item->size_class];

		il_cache_free(size_class->cache, item);
		__atomic_sub_fetch(&used, size_class->size, __ATOMIC_RELAXED);
	}
}

bool item_can_fit(struct text key, uint32_t length)
{
	return classes[class_for(bytes_for(key.length, length))].size <= limit;
}

size_t items_bytes(void)
{
	return __atomic_load_n(&used, __ATOMIC_RELAXED);
}

size_t items_limit(void)
{
	return limit;
}

bool items_class_stats(unsigned size_class, struct il_cache_info *info)
{
	if (size_class < nr_classes)
		il_cache_stats(classes[size_class].cache, info);
	return size_class < nr_classes;
}
