/* SPDX-License-Identifier: MIT */
/* The entries and the allocator that the hash table's tests share. */
#ifndef TEST_HTABLE_FIXTURE_H
#define TEST_HTABLE_FIXTURE_H

#include <inlay/hash.h>
#include <inlay/htable.h>

#include <string.h>

#include "support/support.h"

struct item {
	uint64_t key;
	unsigned int seen;
	unsigned int age;
	struct il_htable_node link;
};

/* An allocator that can refuse, hands out dirty memory and counts what goes through it. */
struct meter {
	struct il_allocator allocator;
	size_t grants; /* how many more requests succeed */
	size_t live;
	size_t traffic; /* bytes asked for and given back */
};

static inline void *meter_alloc(void *arg, size_t size, size_t align)
{
	struct meter *meter = arg;

	meter->traffic += size;
	if (!meter->grants)
		return NULL;
	meter->grants--;
	meter->live += size;
	return memset(il_allocator_alloc(NULL, size, align), 0xa5, size);
}

static inline void meter_free(void *arg, void *block, size_t size)
{
	struct meter *meter = arg;

	meter->traffic += size;
	meter->live -= size;
	free(block);
}

static inline void metered(struct il_htable *table, struct meter *meter, size_t grants)
{
	*meter = (struct meter){ { meter_alloc, meter_free, meter }, grants, 0, 0 };
	require(!il_htable_init(table,
				&(struct il_htable_options){ .allocator = &meter->allocator }));
}

/* Each pair of keys shares a hash, and the first pair's is zero. */
static inline uint64_t hash_of(uint64_t key)
{
	return key < 2 ? 0 : il_hash_u64(key / 2, 7);
}

static inline bool has_key(const void *key, const struct il_htable_node *node)
{
	return il_htable_entry(node, struct item, link)->key == *(const uint64_t *)key;
}

static inline struct item *find(const struct il_htable *table, uint64_t key)
{
	return il_htable_entry(il_htable_find(&key, table, hash_of(key), has_key), struct item,
			       link);
}

static inline void add(struct item *item, struct il_htable *table, uint64_t key)
{
	item->key = key;
	il_htable_add(&item->link, table, hash_of(key));
}

static inline struct item *fill(struct il_htable *table, size_t count)
{
	struct item *items = calloc(count, sizeof(*items));

	for (size_t i = 0; i < count; i++)
		add(&items[i], table, i);
	return items;
}

static inline bool all_zero(const void *bytes, size_t size)
{
	return !memcmp(bytes, &(struct il_htable){ 0 }, size);
}

static inline size_t longest_chain(const struct il_htable *table)
{
	size_t longest = 0, length = 0;
	const struct item *pos;

	il_htable_for_each_entry(pos, table, link) {
		if (++length > longest)
			longest = length;
		if (!il_htable_chain_next_(&pos->link))
			length = 0;
	}
	return longest;
}

#endif
