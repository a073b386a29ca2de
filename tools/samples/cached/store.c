// SPDX-License-Identifier: MIT
#include "store.h"

#include <pthread.h>
#include <string.h>
#include <sys/random.h>

/* The most that is done with the lock held once, when making room. */
#define STEP_EVICTIONS 64U
#define STEP_VISITS 256U
#define STEP_BYTES ((size_t)256 << 10)

/* A pass is worthwhile once one part in so many of the memory has been lost between items. */
#define PASS_SHARE 32U

IL_LIST_DEFINE(lru, struct item, lru);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct il_siphash_key secret; /* clients choose the keys, so they must not know the hash */
static struct il_htable by_key; /* untyped, so that a key can be hashed before the lock is taken */
static struct lru lru;		/* least recently used first */
static struct il_timer_wheel expiries;
static uint64_t flush_time = NEVER;
static uint64_t last_cas;
static struct store_counts counts;

/* Compaction goes in passes over by_key, which offer each item to il_move(). */
static struct {
	bool running;
	size_t cursor;
	size_t moved;	 /* bytes, by this pass */
	size_t stubborn; /* fragmented bytes that the last pass could do little about */
	size_t evicted;	 /* bytes, since eviction last considered a pass */
} pass;

bool store_init(size_t limit)
{
	return getrandom(&secret, sizeof(secret), 0) == sizeof(secret) && items_init(limit);
}

static void unlink_item(struct item *item)
{
	il_htable_del(&item->by_key, &by_key);
	lru_del(&lru, item);
	il_timer_cancel(&item->expiry);
	counts.item_bytes -= item_size(item);
	item_put(item);
}

/* Whoever holds the lock sees nothing that has expired. */
static void enter(void)
{
	struct item *item;

	pthread_mutex_lock(&lock);

	const uint64_t now = store_now();

	il_timer_wheel_for_each_expired_entry(item, &expiries, now, expiry)
		unlink_item(item);
	if (flush_time <= now) {
		flush_time = NEVER;
		il_for_each_typed_safe(lru, item, &lru)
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

static void relink(void *from, void *to, void *unused)
{
	struct item *const old = from, *const item = to;

	(void)unused;
	il_htable_replace(&old->by_key, &item->by_key, &by_key);
	lru_replace(&lru, old, item);
	il_timer_replace(&old->expiry, &item->expiry);
	counts.moves++;
}

struct step {
	size_t visits, moved_bytes;
};

static void offer_to_move(struct il_htable_node *node, void *arg)
{
	struct item *const item = il_htable_entry(node, struct item, by_key);
	const size_t size = item_size(item);
	struct step *const step = arg;

	/* If the store has the only reference, a session needs the lock to get another. */
	if (il_ref_read(&item->ref) == 1 && il_move(item, relink, NULL) != item)
		step->moved_bytes += size;
	step->visits++;
}

/* Needs the lock. Returns whether a pass is running. */
static bool consider_pass(void)
{
	if (pass.running)
		return true;

	const struct il_zone_info info = items_stats();

	pass.running = info.fragmented_bytes > pass.stubborn + info.bytes / PASS_SHARE;
	if (pass.running || info.fragmented_bytes < pass.stubborn)
		pass.stubborn = info.fragmented_bytes;
	return pass.running;
}

/* Takes one step of the running pass, if there is one. Returns whether there is more to do. */
static bool continue_pass(void)
{
	struct step step = { 0, 0 };

	enter();
	while (pass.running && step.visits < STEP_VISITS && step.moved_bytes < STEP_BYTES) {
		pass.cursor = il_htable_scan(&by_key, pass.cursor, offer_to_move, &step);
		pass.running = pass.cursor != 0;
	}

	const bool more = pass.running;

	/* A pass that moved much may have made room for the next to move more. */
	pass.moved += step.moved_bytes;
	if (!more && pass.moved > pass.stubborn / PASS_SHARE)
		pass.stubborn = 0;
	if (!more)
		pass.moved = 0;
	leave();
	return more;
}

bool store_compact(void)
{
	enter();

	const bool running = consider_pass();

	leave();
	if (!running || continue_pass())
		return running;
	items_shrink();
	return false;
}

/*
 * Evicts a few items, since a refusal costs more than an eviction. Returns their bytes, and sets
 * *@steps to the steps of compaction that keep pace: a whole pass for each share that is evicted.
 */
static size_t evict_some(uint64_t *steps)
{
	const size_t share = items_limit() / PASS_SHARE;
	struct item *oldest;
	size_t bytes = 0;

	enter();
	for (unsigned n = 0;
	     n < STEP_EVICTIONS && bytes <= share / 32 && (oldest = lru_first(&lru)); n++) {
		bytes += item_size(oldest);
		counts.expiring_evictions += il_timer_pending(&oldest->expiry);
		unlink_item(oldest);
		counts.evictions++;
	}
	pass.evicted += bytes;
	if (pass.evicted > share / 4) {
		pass.evicted = 0;
		consider_pass();
	}

	const uint64_t visits = (uint64_t)il_htable_count(&by_key) * bytes / share;

	*steps = pass.running ? 1 + visits / STEP_VISITS : 0;
	leave();
	return bytes;
}

static struct item *create_by_evicting(struct text key, uint32_t length)
{
	if (item_size_for(key.length, length) > items_limit())
		return NULL;

	struct item *item = item_create(key, length);

	/* Other threads may keep the store from emptying, so give up after a budget's worth. */
	for (size_t evicted = 0, bytes = 1; !item && bytes && evicted < items_limit();
	     evicted += bytes) {
		uint64_t steps;

		bytes = evict_some(&steps);
		while (steps && continue_pass())
			steps--;

		/* Even if nothing was left to evict: another thread may have made room. */
		item = item_create(key, length);
	}
	return item;
}

struct item *store_create_item(struct text key, uint32_t length)
{
	struct item *const item = create_by_evicting(key, length);

	if (!item) {
		enter();
		counts.refusals++;
		leave();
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
		lru_move_tail(&lru, item);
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
		item->cas = ++last_cas;
		counts.total_items++;
		counts.item_bytes += item_size(item);
		il_ref_get(&item->ref);
		il_htable_add(&item->by_key, &by_key, hash);
		lru_add_tail(&lru, item);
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

void store_reset_counts(void)
{
	enter();
	counts = (struct store_counts){ .item_bytes = counts.item_bytes };
	leave();
}

bool store_destroy(void)
{
	store_flush(0);
	il_htable_destroy(&by_key);
	return items_destroy();
}
