// SPDX-License-Identifier: MIT
/*
 * Runs each fast path in a loop, and has callgrind dump the cost of each loop under its name.
 * A call that fails is cheap and its count proves nothing, so each group checks its results.
 */
#include "count.h"
#include "support/require.h"

#include <inlay/freelist.h>
#include <inlay/inspect.h>
#include <inlay/links.h>
#include <inlay/list.h>
#include <inlay/object.h>
#include <inlay/pool.h>
#include <inlay/trie.h>
#include <stdlib.h>

#define OBJECT_BYTES 64
#define MAGAZINE_BURST 4096
#define DEPOT_BURST 70000 /* more than a magazine holds, and so mostly for the depot */
#define SLAB_BURST 524288 /* eight times what the depot holds */
#define SCATTER 40503	  /* odd, so that its multiples visit every object of a burst */

struct item {
	struct il_list_node link;
	struct il_freelist_node free;
};

static struct item items[CALLS];

static void *objects[SLAB_BURST];

static void burst(struct il_cache *cache, size_t n)
{
	for (size_t i = 0; i < n; i++)
		objects[i] = il_cache_alloc(cache);
	for (size_t i = 0; i < n; i++)
		il_cache_free(cache, objects[i]);
}

static void scattered_burst(struct il_cache *cache)
{
	for (size_t i = 0; i < SLAB_BURST; i++)
		objects[i] = il_cache_alloc(cache);
	for (size_t i = 0; i < SLAB_BURST; i++)
		il_cache_free(cache, objects[i * SCATTER % SLAB_BURST]);
}

/* A cache whose magazines have grown to suit bursts of @n. */
static struct il_cache *warm_cache(size_t limit, size_t n)
{
	const struct il_cache_options options = { .limit = limit };
	struct il_cache *const cache = il_cache_create("counted", OBJECT_BYTES, 0, &options);

	require(cache, "no cache");
	for (int round = 0; round < 3; round++)
		burst(cache, n);
	return cache;
}

static void close_cache(struct il_cache *cache)
{
	struct il_cache_info info;

	il_cache_stats(cache, &info);
	require(info.slabs && !info.limit_failures && !info.memory_failures, "the cache failed");
	require(!il_cache_destroy(cache), "the cache is in use");
}

GROUP count_slab(void)
{
	struct il_cache *cache = warm_cache(0, MAGAZINE_BURST);

	COUNT("slab-pair", CALLS, pairs(cache, CALLS));
	COUNT("slab-pair-pic", CALLS, plugin_pairs(cache, CALLS));
	COUNT("slab-burst-magazine", MAGAZINE_BURST, burst(cache, MAGAZINE_BURST));
	close_cache(cache);

	cache = warm_cache(0, DEPOT_BURST);
	COUNT("slab-burst-depot", DEPOT_BURST, burst(cache, DEPOT_BURST));
	close_cache(cache);

	cache = warm_cache(0, SLAB_BURST);
	COUNT("slab-burst-slabs", SLAB_BURST, burst(cache, SLAB_BURST));
	COUNT("slab-burst-scattered", SLAB_BURST, scattered_burst(cache));
	close_cache(cache);

	cache = warm_cache(CALLS, 1);
	COUNT("slab-pair-limited", CALLS, pairs(cache, CALLS));
	close_cache(cache);
}

struct linked {
	struct il_list_node lru;
	struct il_timer idle;
};

IL_CACHE_DEFINE(typed, struct linked, lru, idle);

static void typed_pairs(struct typed *cache, size_t n)
{
	while (n--) {
		struct linked *const object = typed_alloc(cache);

		USE(object);
		typed_free(cache, object);
		USE(cache);
	}
}

GROUP count_checks(void)
{
	struct il_cache *cache = IL_CACHE(struct linked, .flags = IL_CACHE_CHECK_FREE);
	struct typed *const typed = typed_create(NULL);

	require(cache && typed, "no cache");
	pairs(cache, 1);
	COUNT("slab-pair-checked", CALLS, pairs(cache, CALLS));
	close_cache(cache);

	typed_pairs(typed, 1);
	COUNT("slab-pair-links-typed", CALLS, typed_pairs(typed, CALLS));
	COUNT("slab-pair-links", CALLS, pairs(typed_cache(typed), CALLS));
	close_cache(typed_cache(typed));

	/* One sample is live throughout, and no other is taken. */
	cache = warm_cache(0, 1);
	require(!il_cache_sample(cache, 1, 0), "no sampling");

	void *const sample = il_cache_alloc(cache);

	require(!il_cache_sample(cache, SIZE_MAX, 0), "no sampling");
	COUNT("slab-pair-sampling", CALLS, pairs(cache, CALLS));
	require(!il_cache_sample(cache, 0, 0), "still sampling");
	COUNT("slab-pair-sampling-off", CALLS, pairs(cache, CALLS));
	il_cache_free(cache, sample);
	close_cache(cache);
}

static void zone_pairs(struct il_zone *zone, size_t size, size_t n)
{
	while (n--) {
		void *const object = il_zone_alloc(zone, size);

		USE(object);
		il_zone_free(zone, object, size);
		USE(zone);
	}
}

/* As a program's allocator hook works if it is not told the size. */
static void zone_unsized_pairs(struct il_zone *zone, size_t n)
{
	while (n--) {
		void *const object = il_zone_alloc(zone, OBJECT_BYTES);

		USE(object);
		il_free(object);
		USE(zone);
	}
}

/* Each round moves the object to a larger class, and back. */
static void *zone_resizes(struct il_zone *zone, void *object, size_t n)
{
	for (size_t i = 0; i < n; i++)
		object = il_zone_realloc(zone, object, i % 2 ? OBJECT_BYTES : 2 * OBJECT_BYTES);
	return object;
}

GROUP count_zone(void)
{
	struct il_zone *const zone = il_zone_create("counted", NULL);

	require(zone, "no zone");
	zone_pairs(zone, OBJECT_BYTES, 1);
	COUNT("zone-pair", CALLS, zone_pairs(zone, OBJECT_BYTES, CALLS));
	zone_unsized_pairs(zone, 1);
	COUNT("zone-pair-unsized", CALLS, zone_unsized_pairs(zone, CALLS));

	void *object = zone_resizes(zone, NULL, 2);

	COUNT("zone-realloc", CALLS, object = zone_resizes(zone, object, CALLS));
	il_free(object);
	require(!il_zone_destroy(zone), "the zone is in use");
}

GROUP count_list(void)
{
	static struct il_list list;
	struct item *item;

	il_list_init(&list);
	COUNT_EACH("list-add", (il_list_add(&items[i].link, &list), &list));
	require(il_list_count_nodes(&list) == CALLS, "the list is short");
	COUNT("list-walk", CALLS, il_list_for_each_entry(item, &list, link) USE(item));
	COUNT_EACH("list-del", (il_list_del(&items[i].link), &list));
	require(il_list_empty(&list), "the list is not empty");
	COUNT_EACH("list-add-tail", (il_list_add_tail(&items[i].link, &list), &list));
}

GROUP count_freelist(void)
{
	static struct il_freelist fl = IL_FREELIST_INIT_CAPACITY(CALLS);

	USE(&fl);
	COUNT_EACH("freelist-alloc-fresh", il_freelist_alloc(&fl, items, free));
	COUNT_EACH("freelist-in-use", il_freelist_in_use(&fl, items, free, i));
	COUNT_EACH("freelist-free", il_freelist_free(&fl, items, free, i));
	require(!il_freelist_count(&fl), "the free list has slots in use");
	COUNT_EACH("freelist-alloc", il_freelist_alloc(&fl, items, free));
	require(il_freelist_count(&fl) == CALLS, "the free list is not full");
}

GROUP count_pool(void)
{
	static il_handle handles[CALLS];
	struct il_pool *const pool = il_pool_create(OBJECT_BYTES, 0, NULL);

	require(pool && !il_pool_reserve(pool, CALLS), "no pool");
	COUNT_EACH("pool-add-fresh", il_pool_add(pool, &handles[i]));
	COUNT_EACH("pool-get", il_pool_get(pool, handles[i]));
	COUNT_EACH("pool-remove", il_pool_remove(pool, handles[i]));
	require(il_pool_empty(pool), "the pool is not empty");
	COUNT_EACH("pool-add", il_pool_add(pool, &handles[i]));
	require(il_pool_count(pool) == CALLS, "the pool is not full");
	il_pool_destroy(pool);
}

/* Every /12 of IPv4, which makes three full levels. Each address has host bits set. */
GROUP count_trie(void)
{
	static struct il_trie_node routes[CALLS];
	static unsigned char addresses[CALLS][4];
	struct il_trie trie = IL_TRIE_INIT;

	for (uint32_t i = 0; i < CALLS; i++) {
		addresses[i][0] = (unsigned char)(i >> 4);
		addresses[i][1] = (unsigned char)(i << 4 | 1);
		require(!il_trie_find_add(&routes[i], &trie, addresses[i], 12),
			"a route is refused");
	}
	COUNT_EACH("trie-longest", il_trie_find_longest(addresses[i], &trie, 32));
	for (uint32_t i = 0; i < CALLS; i++)
		require(il_trie_find_longest(addresses[i], &trie, 32) == &routes[i],
			"a wrong route");
}

int main(void)
{
	count_slab();
	count_checks();
	count_zone();
	count_twins();
	count_list();
	count_freelist();
	count_pool();
	count_trie();
	return 0;
}
