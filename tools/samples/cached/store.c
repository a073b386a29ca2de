// SPDX-License-Identifier: MIT
#include "store.h"

#include <pthread.h>
#include <string.h>
#include <sys/random.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct il_siphash_key secret; /* clients choose the keys, so they must not know the hash */
static struct il_htable by_key;
static struct il_list lru; /* least recently used first */
static struct il_timer_wheel expiries;
static uint64_t flush_time = NEVER;
static struct store_counts counts;

bool store_init(size_t limit)
{
	return getrandom(&secret, sizeof(secret), 0) == sizeof(secret) && items_init(limit);
}

static void unlink_item(struct item *item)
{
	il_htable_del(&item->by_key, &by_key);
	il_list_del(&item->lru);
	il_timer_cancel(&item->expiry);
	item_put(item);
}

/* Whoever holds the lock sees nothing that has expired. */
static void enter(void)
{
	struct item *item, *next;

	pthread_mutex_lock(&lock);

	const uint64_t now = store_now();

	il_timer_wheel_for_each_expired_entry(item, &expiries, now, expiry)
		unlink_item(item);
	if (flush_time <= now) {
		flush_time = NEVER;
		il_list_for_each_entry_safe(item, next, &lru, lru)
			unlink_item(item);
	}
}

static void leave(void)
{
	pthread_mutex_unlock(&lock);
}

static uint64_t hash_of(struct text key)
{
	return il_siphash(key.start, key.length, &secret);
}

static struct item *find(struct text key, uint64_t hash)
{
	struct item *item;

	il_htable_for_each_possible(item, &by_key, by_key, hash) {
		if (item->key_length == key.length && !memcmp(item->key, key.start, key.length))
			break;
	}
	return item;
}

static void set_expiry(struct item *item, uint64_t expiry)
{
	if (expiry == NEVER)
		il_timer_cancel(&item->expiry);
	else if (expiry != KEEP_EXPIRY)
		il_timer_arm(&item->expiry, &expiries, expiry);
}

static bool evict_one(void)
{
	enter();

	struct item *const oldest = il_list_first_entry(&lru, struct item, lru);
	const bool found = oldest != NULL;

	if (found) {
		unlink_item(oldest);
		counts.evictions++;
	}
	leave();
	return found;
}

struct item *store_create_item(struct text key, uint32_t length)
{
	struct item *item = item_create(key, length);

	/* It tries again even if nothing was left to evict: another thread may have made room. */
	for (bool more = !item && item_can_fit(key, length); more && !item;) {
		more = evict_one();
		item = item_create(key, length);
	}
	return item;
}

static struct item *look_up(struct text key, uint64_t expiry, bool counted)
{
	const uint64_t hash = hash_of(key);

	enter();

	struct item *const item = find(key, hash);

	if (item) {
		il_ref_get(&item->ref);
		il_list_move_tail(&item->lru, &lru);
		set_expiry(item, expiry);
	}
	counts.hits += counted && item;
	counts.misses += counted && !item;
	leave();
	return item;
}

struct item *store_get(struct text key, uint64_t expiry)
{
	return look_up(key, expiry, true);
}

struct item *store_touch(struct text key, uint64_t expiry)
{
	return look_up(key, expiry, false);
}

static enum store_result judge(const struct item *old, enum store_mode mode, uint64_t cas)
{
	if (mode == STORE_CAS)
		return !old ? NOT_FOUND : old->cas == cas ? STORED : EXISTS;
	return mode == (old ? STORE_ADD : STORE_REPLACE) ? NOT_STORED : STORED;
}

enum store_result store_put(struct item *item, enum store_mode mode, uint64_t cas, uint64_t expiry)
{
	const uint64_t hash = hash_of(item_key(item));

	enter();

	struct item *const old = find(item_key(item), hash);
	const enum store_result result = judge(old, mode, cas);

	if (result == STORED) {
		if (old && expiry == KEEP_EXPIRY && il_timer_pending(&old->expiry))
			expiry = il_timer_expires(&old->expiry);
		if (old)
			unlink_item(old);
		item->cas = ++counts.total_items;
		il_ref_get(&item->ref);
		il_htable_add(&item->by_key, &by_key, hash);
		il_list_add_tail(&item->lru, &lru);
		set_expiry(item, expiry);
	}
	leave();
	return result;
}

bool store_delete(struct text key)
{
	const uint64_t hash = hash_of(key);

	enter();

	struct item *const item = find(key, hash);
	const bool found = item != NULL;

	if (found)
		unlink_item(item);
	leave();
	return found;
}

void store_tick(void)
{
	enter();
	leave();
}

void store_flush(uint64_t when)
{
	enter();
	flush_time = when;
	leave();
	store_tick();
}

struct store_counts store_count(void)
{
	enter();

	struct store_counts now = counts;

	now.items = il_htable_count(&by_key);
	leave();
	return now;
}

bool store_destroy(void)
{
	store_flush(0);
	il_htable_destroy(&by_key);
	return items_destroy();
}
