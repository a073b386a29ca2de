/* SPDX-License-Identifier: MIT */
/* What the file holds, and the calls on it. */
#ifndef LRU_FILE_CACHE_H
#define LRU_FILE_CACHE_H

#include <inlay/hash.h>
#include <inlay/index_list.h>

#ifndef CACHE_ENTRIES
#define CACHE_ENTRIES 100
#endif
#define SLOTS (CACHE_ENTRIES + 1) /* one to spare, so that a put overwrites nothing */

struct entry {
	struct il_freelist_node free;
	struct il_index_list_node age;
	char key[32];
	char value[84];
};

struct file {
	char magic[16];
	struct il_freelist free;
	struct il_index_list lru; /* the most recently used first */
	struct entry entries[SLOTS];
};

/* Recovers @mapped and makes it the cache. Returns false, with nothing changed, if it is damaged. */
bool cache_open(struct file *mapped, struct il_siphash_key hash_key);

/* @key and @value must fit into an entry. */
void cache_put(const char *key, const char *value);

/* Returns the value, or NULL. */
const char *cache_get(const char *key);

#endif
