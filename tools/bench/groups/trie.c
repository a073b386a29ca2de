// SPDX-License-Identifier: MIT
/*
 * Usage: trie trie|tables|tables-many 4|6 COUNT
 *
 * Longest match by il_trie, or by one il_htable for each length in use, longest first. A lookup
 * ends by reading the route's next hop, and each contender must reach the same sum of them as the
 * tables. "tables" takes a batch one address at a time, and "tables-many" by il_htable_find_many().
 */
#include <inlay/hash.h>
#include <inlay/htable.h>
#include <inlay/trie.h>

#include "routes.h"

#define LOOKUPS 131072U /* too many for the caches or the branch predictor to learn */
#define BATCH 16U

struct trie_route {
	uint64_t hop;
	struct address address;
	struct il_trie_node node;
};

struct table_route {
	uint64_t hop;
	struct address address;
	struct il_htable_node node;
};

static struct il_trie trie;
static struct il_htable tables[129];

/* The lengths in use, longest first. */
static struct level {
	struct address mask;
	const struct il_htable *table;
} levels[129];
static size_t level_count;

static bool ipv6;

/* One round of mixing for either family, which is the least that a table can do with. */
static BENCH_INLINE uint64_t hash_of(struct address address)
{
	return il_hash_u64(address.words[0] ^ address.words[1], 0);
}

static BENCH_INLINE bool has_address(const void *key, const struct il_htable_node *node)
{
	return !memcmp(key, &il_htable_entry(node, struct table_route, node)->address,
		       sizeof(struct address));
}

static BENCH_INLINE uint64_t hop_by_tables(const struct address *address)
{
	for (const struct level *level = levels; level < levels + level_count; level++) {
		const struct address key = address_and(*address, level->mask);
		const struct il_htable_node *const node =
			il_htable_find(&key, level->table, hash_of(key), has_address);

		if (node)
			return il_htable_entry(node, struct table_route, node)->hop;
	}
	return 0;
}

static BENCH_INLINE uint64_t hop_of(const struct il_trie_node *node)
{
	return node ? il_trie_entry(node, struct trie_route, node)->hop : 0;
}

static BENCH_INLINE uint64_t hop_by_trie(const struct address *address)
{
	return hop_of(il_trie_find_longest(address, &trie, ipv6 ? 128 : 32));
}

struct lookups {
	struct address addresses[LOOKUPS];
	uint64_t sum; /* of their hops */
};

static size_t finish(const struct lookups *lookups, uint64_t sum)
{
	if (sum != lookups->sum)
		bench_fail("the contenders disagree");
	return LOOKUPS;
}

static uint64_t sum_by_tables(const struct lookups *lookups)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < LOOKUPS; i++)
		sum += hop_by_tables(&lookups->addresses[i]);
	return sum;
}

static size_t look_up_in_tables(void *arg)
{
	return finish(arg, sum_by_tables(arg));
}

/* Each table gets the addresses that no longer prefix has matched. */
static BENCH_INLINE uint64_t sum_of_batch_by_tables(const struct address *batch)
{
	struct address keys[BATCH];
	size_t left = BATCH;
	uint64_t sum = 0;

	memcpy(keys, batch, sizeof(keys));
	for (const struct level *level = levels; left && level < levels + level_count; level++) {
		struct il_htable_node *found[BATCH];
		uint64_t hashes[BATCH];
		const size_t n = left;

		for (size_t i = 0; i < n; i++) {
			keys[i] = address_and(keys[i], level->mask);
			hashes[i] = hash_of(keys[i]);
		}
		if (!il_htable_find_many(keys, sizeof(*keys), n, level->table, hashes, has_address,
					 found))
			continue;
		left = 0;
		for (size_t i = 0; i < n; i++) {
			if (found[i])
				sum += il_htable_entry(found[i], struct table_route, node)->hop;
			else
				keys[left++] = keys[i];
		}
	}
	return sum;
}

static size_t look_up_batches_in_tables(void *arg)
{
	const struct lookups *const lookups = arg;
	uint64_t sum = 0;

	for (size_t done = 0; done < LOOKUPS; done += BATCH)
		sum += sum_of_batch_by_tables(&lookups->addresses[done]);
	return finish(lookups, sum);
}

static size_t look_up_in_trie(void *arg)
{
	const struct lookups *const lookups = arg;
	uint64_t sum = 0;

	for (size_t i = 0; i < LOOKUPS; i++)
		sum += hop_by_trie(&lookups->addresses[i]);
	return finish(lookups, sum);
}

static size_t look_up_batches_in_trie(void *arg)
{
	const struct lookups *const lookups = arg;
	uint64_t sum = 0;

	for (size_t done = 0; done < LOOKUPS; done += BATCH) {
		struct il_trie_node *found[BATCH];

		il_trie_find_longest_many(&lookups->addresses[done], sizeof(struct address), BATCH,
					  &trie, ipv6 ? 128 : 32, found);
		for (size_t i = 0; i < BATCH; i++)
			sum += hop_of(found[i]);
	}
	return finish(lookups, sum);
}

/* Fills the tables with @count distinct routes, and returns their prefixes. */
static const struct prefix *fill_tables(uint64_t *state, size_t count)
{
	struct prefix *const prefixes = bench_map(count * sizeof(*prefixes));
	struct table_route *const routes = bench_map(count * sizeof(*routes));

	for (size_t i = 0; i < count;) {
		struct table_route *const route = &routes[i];

		prefixes[i] = draw_prefix(state, ipv6, count);
		route->address = prefixes[i].address;
		route->hop = i + 1;
		if (!il_htable_find_add(&route->node, &tables[prefixes[i].bits],
					hash_of(route->address), &route->address, has_address))
			i++;
	}
	for (unsigned bits = 129; bits--;)
		if (!il_htable_empty(&tables[bits]))
			levels[level_count++] = (struct level){ address_mask(bits), &tables[bits] };
	return prefixes;
}

static void fill_trie(const struct prefix *prefixes, size_t count)
{
	struct trie_route *const routes = bench_map(count * sizeof(*routes));

	for (size_t i = 0; i < count; i++) {
		routes[i].address = prefixes[i].address;
		routes[i].hop = i + 1;
		if (il_trie_find_add(&routes[i].node, &trie, &routes[i].address, prefixes[i].bits))
			bench_fail("the trie refused a route");
	}
}

static double measure(size_t (*look_up)(void *arg), struct lookups *lookups)
{
	look_up(lookups);
	return bench_time(look_up, lookups, BENCH_MEASURE_NS);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		bench_fail("usage: %s CONTENDER 4|6 COUNT", argv[0]);

	const size_t count = bench_number(argv[3], 100, 4000000);
	struct lookups *const lookups = bench_map(sizeof(*lookups));
	uint64_t state = 1;

	ipv6 = bench_number(argv[2], 4, 6) == 6;
	bench_pin(0);

	const struct prefix *const prefixes = fill_tables(&state, count);

	for (size_t i = 0; i < LOOKUPS; i++)
		lookups->addresses[i] =
			draw_host(&state, ipv6, prefixes[bench_random(&state) % count]);
	lookups->sum = sum_by_tables(lookups);
	if (!strcmp(argv[1], "trie")) {
		fill_trie(prefixes, count);
		bench_result("single", measure(look_up_in_trie, lookups));
		bench_result("batch", measure(look_up_batches_in_trie, lookups));
	} else if (!strcmp(argv[1], "tables")) {
		const double ns = measure(look_up_in_tables, lookups);

		bench_result("single", ns);
		bench_result("batch", ns);
	} else if (!strcmp(argv[1], "tables-many")) {
		bench_result("batch", measure(look_up_batches_in_tables, lookups));
	} else {
		bench_fail("no such contender");
	}
	return 0;
}
