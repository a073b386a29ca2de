/* SPDX-License-Identifier: MIT */
/* Items: a key and a value in one object, from one zone under one budget. */
#ifndef ITEM_H
#define ITEM_H

#include <inlay/inlay.h>

#define MAX_KEY 250U
#define MAX_VALUE (1024U * 1024)

/* Its key and value do not change once it is stored, so a reference is enough to read them. */
struct item {
	struct il_htable_node by_key;
	struct il_list_node lru;
	struct il_timer expiry;
	uint64_t cas;
	struct il_ref ref;
	uint32_t flags;
	uint32_t length; /* of the value, which is followed by "\r\n" */
	uint8_t key_length;
	char key[];
};

struct text {
	const char *start;
	size_t length;
};

static inline struct text item_key(const struct item *item)
{
	return (struct text){ item->key, item->key_length };
}

static inline char *item_value(struct item *item)
{
	return item->key + item->key_length;
}

static inline size_t item_size_for(size_t key_length, size_t value_length)
{
	return offsetof(struct item, key) + key_length + value_length + 2;
}

static inline size_t item_size(const struct item *item)
{
	return item_size_for(item->key_length, item->length);
}

/* Makes the zone, whose pages may add up to @limit bytes. */
bool items_init(size_t limit);

/* False if an item has leaked. */
bool items_destroy(void);

/* With one reference and an undefined value. NULL if it does not fit under the limit. */
struct item *item_create(struct text key, uint32_t length);
void item_put(struct item *item);

/* Gives the system every page that holds no item. */
void items_shrink(void);

struct il_zone_info items_stats(void);
size_t items_limit(void);

/* Of the size classes used so far. False past the last. */
bool items_class_stats(unsigned index, struct il_cache_info *info);

#endif
