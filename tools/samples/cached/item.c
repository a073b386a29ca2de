// SPDX-License-Identifier: MIT
#include "item.h"

#include <string.h>

#define ZONE_NAME "item"

static struct il_budget *budget;
static struct il_zone *zone; /* of all items: stored, arriving or being sent */
static size_t limit;

bool items_init(size_t bytes)
{
	limit = bytes;
	budget = il_budget_create("items", bytes);

	const struct il_cache_options options = {
		.budget = budget,
		.links = IL_LINKS(struct item, by_key, lru, expiry),
	};

	if (budget)
		zone = il_zone_create(ZONE_NAME, &options);
	return zone != NULL;
}

bool items_destroy(void)
{
	return !il_zone_destroy(zone) && !il_budget_destroy(budget);
}

struct item *item_create(struct text key, uint32_t length)
{
	struct item *const item = il_zone_alloc(zone, item_size_for(key.length, length));

	if (!item)
		return NULL;
	*item = (struct item){ .ref = IL_REF_INIT,
			       .length = length,
			       .key_length = (uint8_t)key.length };
	memcpy(item->key, key.start, key.length);
	memcpy(item_value(item) + length, "\r\n", 2);
	return item;
}

void item_put(struct item *item)
{
	if (item && il_ref_put(&item->ref))
		il_zone_free(zone, item, item_size(item));
}

struct il_zone_info items_stats(void)
{
	struct il_zone_info info;

	il_zone_stats(zone, &info);
	return info;
}

void items_shrink(void)
{
	il_zone_shrink(zone);
}

size_t items_limit(void)
{
	return limit;
}

struct class_search {
	unsigned skip;
	struct il_cache_info *info;
};

static int read_class(struct il_cache *cache, void *arg)
{
	struct class_search *const search = arg;

	il_cache_stats(cache, search->info);
	return !strncmp(search->info->name, ZONE_NAME "-", sizeof(ZONE_NAME)) && !search->skip--;
}

bool items_class_stats(unsigned index, struct il_cache_info *info)
{
	return il_cache_for_each(read_class, &(struct class_search){ index, info });
}
