// SPDX-License-Identifier: MIT
/* The cache itself, and its recovery. Any instruction here may be the last of its process. */
#include "cache.h"

#include <stdio.h>
#include <string.h>

static struct file *file;

/* The hash table follows from the entries, so each process makes its own. */
static struct table {
	struct il_index_list buckets[SLOTS];
	struct {
		struct il_index_list_node link;
	} chains[SLOTS];
} table;
static struct il_siphash_key secret;

static struct il_index_list *bucket(const char *key)
{
	return &table.buckets[il_siphash(key, strlen(key), &secret) % SLOTS];
}

static uint32_t find(const char *key)
{
	uint32_t i;

	il_index_list_for_each(i, bucket(key), table.chains, link, SLOTS)
		if (!strcmp(file->entries[i].key, key))
			break;
	return i;
}

static void drop(uint32_t i)
{
	il_index_list_del(bucket(file->entries[i].key), table.chains, link, SLOTS, i);
	il_index_list_del(&file->lru, file->entries, age, SLOTS, i);
	il_freelist_free(&file->free, file->entries, free, i);
}

static void evict_if_over_capacity(void)
{
	if (il_freelist_count(&file->free) > CACHE_ENTRIES)
		drop(il_index_list_last(&file->lru, file->entries, age, SLOTS));
}

void cache_put(const char *key, const char *value)
{
	const uint32_t old = find(key), i = il_freelist_alloc(&file->free, file->entries, free);
	struct entry *entry = &file->entries[i];

	/* Fill the entry first: from the moment that it is linked, recovery keeps it. */
	snprintf(entry->key, sizeof(entry->key), "%s", key);
	snprintf(entry->value, sizeof(entry->value), "%s", value);
	il_index_list_add(&file->lru, file->entries, age, SLOTS, i);
	il_index_list_add(bucket(key), table.chains, link, SLOTS, i);
	if (old != IL_NO_INDEX)
		drop(old);
	evict_if_over_capacity();
}

const char *cache_get(const char *key)
{
	const uint32_t i = find(key);

	if (i == IL_NO_INDEX)
		return NULL;
	il_index_list_move(&file->lru, &file->lru, file->entries, age, SLOTS, i);
	return file->entries[i].value;
}

static bool is_linked(void *entries, uint32_t i)
{
	return il_index_list_linked((struct entry *)entries, age, SLOTS, i);
}

/* Runs at every start, since nothing says whether the last process was killed. */
static void recover(void)
{
	struct il_index_list *const lists[] = { &file->lru };
	uint32_t i, next;

	/* An entry that fell off the list goes back on it, as the least recently used. */
	il_index_list_recover(lists, 1, file->entries, age, SLOTS, &file->lru);
	/* A slot that is in use but not linked was about to be added or freed. */
	il_freelist_rebuild(&file->free, file->entries, free, SLOTS, is_linked, file->entries);

	/* A killed put can leave its key twice, or one entry too many. */
	il_index_list_for_each_safe(i, next, &file->lru, file->entries, age, SLOTS) {
		if (find(file->entries[i].key) == IL_NO_INDEX)
			il_index_list_add(bucket(file->entries[i].key), table.chains, link, SLOTS,
					  i);
		else
			drop(i);
	}
	evict_if_over_capacity();
}

/* What no kill does: a linked entry is free, or has text with no end. */
static bool is_damaged(uint32_t i)
{
	const struct entry *entry = &file->entries[i];

	return is_linked(file->entries, i) &&
	       (!il_freelist_in_use(&file->free, file->entries, free, i) ||
		!memchr(entry->key, 0, sizeof(entry->key)) ||
		!memchr(entry->value, 0, sizeof(entry->value)));
}

bool cache_open(struct file *mapped, struct il_siphash_key hash_key)
{
	file = mapped;
	secret = hash_key;
	memset(&table, 0, sizeof(table));
	for (uint32_t i = 0; i < SLOTS; i++)
		if (is_damaged(i))
			return false;
	recover();
	return true;
}
