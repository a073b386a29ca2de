/* SPDX-License-Identifier: MIT */
/* Items: a key and a value in one object, from the slab cache of its size class. */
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
	uint8_t size_class;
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

/* Makes the caches, which may hold @limit bytes of items between them. */
bool items_init(size_t limit);

/* False if an item has leaked. */
bool items_destroy(void);

/* With one reference and an undefined value. NULL if it does not fit under the limit. */
struct item *item_create(struct text key, uint32_t length);
void item_put(struct item *item);

/* Would it fit if there were no other? */
bool item_can_fit(struct text key, uint32_t length);

size_t items_bytes(void);
size_t items_limit(void);

/* False past the last class. */
bool items_class_stats(unsigned size_class, struct il_cache_info *info);

#endif
