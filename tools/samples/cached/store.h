/* SPDX-License-Identifier: MIT */
/* The items by key, by age and by expiry. Any thread may call; one lock covers all three. */
#ifndef STORE_H
#define STORE_H

#include "item.h"

/* An expiry is a time of store_now(), or one of these. */
#define NEVER UINT64_MAX
#define KEEP_EXPIRY (UINT64_MAX - 1)

enum store_mode {
	STORE_SET,
	STORE_ADD,
	STORE_REPLACE,
	STORE_CAS
};
enum store_result {
	STORED,
	NOT_STORED,
	EXISTS,
	NOT_FOUND
};

struct store_counts {
	uint64_t items, item_bytes; /* stored now */

	/* Since the start, or store_reset_counts(). */
	uint64_t total_items, hits, misses, evictions, moves;
	uint64_t expiring_evictions; /* of items that had an expiry */
	uint64_t refusals;	     /* of items for which no room could be made */
};

/* In milliseconds. */
uint64_t store_now(void);

bool store_init(size_t limit);

/* False if an item has leaked. */
bool store_destroy(void);

/* As item_create(), evicting the least recently used and compacting to make room. */
struct item *store_create_item(struct text key, uint32_t length);

/* A reference to the item, or NULL. Also sets its expiry. */
struct item *store_get(struct text key, uint64_t expiry);

/* The same, without counting a hit or a miss. */
struct item *store_touch(struct text key, uint64_t expiry);

/* The store takes a reference of its own. @cas is for STORE_CAS. */
enum store_result store_put(struct item *item, enum store_mode mode, uint64_t cas, uint64_t expiry);

bool store_delete(struct text key);
void store_flush(uint64_t when);

/* Drops what has expired, although nobody asks for it. */
void store_tick(void);

/* Compacts a little, if that is worthwhile. True if there is more to do. */
bool store_compact(void);

struct store_counts store_count(void);
void store_reset_counts(void);

#endif
