/* SPDX-License-Identifier: MIT */
#include <linux/hashtable.h>

#include "support/support.h"

SUITE(compat_hashtable);

struct item {
	uint32_t key;
	struct hlist_node node;
};

/* Checks the back links, and returns the keys as the digits of a number. */
static uint32_t digits(struct hlist_head *head)
{
	struct hlist_node *node, **slot = &head->first;
	uint32_t number = 0;

	hlist_for_each(node, head) {
		require(node->pprev == slot);
		slot = &node->next;
		number = number * 10 + hlist_entry(node, struct item, node)->key;
	}
	require(hlist_empty(head) == !number);
	return number;
}

static void check_chains(void)
{
	struct item at[6] = { 0 }, *pos = &at[2];
	struct hlist_node *node, *next;
	uint32_t seen = 0;
	HLIST_HEAD(one);
	HLIST_HEAD(two);

	for (uint32_t i = 0; i < 6; i++)
		at[i].key = i;
	hlist_add_head(&at[2].node, &one);
	require(hlist_is_singular_node(&at[2].node, &one) &&
		!hlist_is_singular_node(&at[2].node, &two));
	hlist_add_before(&at[1].node, &at[2].node);
	hlist_add_behind(&at[4].node, &at[2].node);
	hlist_add_behind(&at[3].node, &at[2].node);
	require(digits(&one) == 1234 && hlist_count_nodes(&one) == 4);
	require(!hlist_is_singular_node(&at[1].node, &one));
	hlist_for_each_entry_continue(pos, node)
		seen = seen * 10 + pos->key;
	require(!pos);
	pos = &at[2];
	hlist_for_each_entry_from(pos, node)
		seen = seen * 10 + pos->key;
	require(!pos && seen == 34234);

	hlist_move_list(&one, &two);
	require(digits(&one) == 0 && digits(&two) == 1234);
	hlist_add_head(&at[5].node, &one);
	hlist_splice_init(&two, &at[4].node, &one);
	require(digits(&one) == 12345 && digits(&two) == 0);
	hlist_del(&at[3].node);
	require(digits(&one) == 1245 && !hlist_unhashed(&at[3].node));
	require(at[3].node.next == LIST_POISON1 && at[3].node.pprev == LIST_POISON2);
	hlist_for_each_safe(node, next, &one)
		hlist_del_init(node);
	require(digits(&one) == 0 && hlist_unhashed_lockless(&at[1].node) &&
		!hlist_fake(&at[1].node));
	hlist_add_fake(&at[1].node);
	require(hlist_fake(&at[1].node) && !hlist_unhashed_lockless(&at[1].node));
	hlist_del(&at[1].node);
}

static uint32_t take(uint32_t *counter)
{
	return (*counter)++;
}

static void check_hashes(void)
{
	uint32_t key = 1;

	require(hash_32(1, 32) == 0x61c88647 && hash_32(3, 8) == 0x25 && hash_32(3, 0) == 0);
	require(hash_min(take(&key), 32) == 0x61c88647 && key == 2);
	require(hash_min((short)-1, 32) == 0x9e3779b9);
	if (sizeof(long) == 8) {
		require(hash_64(1, 32) == 0x61c88646 && hash_long(1, 32) == 0x61c88646);
		require(hash_min(1ULL << 32, 32) == 0x80b583eb);
	}
}

Test(compat_hashtable, chains_hashes_and_tables_behave_as_the_kernels)
{
	struct item items[64] = { 0 }, *pos;
	uint64_t random = test_seed(), present = 0;
	struct hlist_node *next;
	DEFINE_HASHTABLE(table, 3);
	int bucket;

	check_chains();
	check_hashes();
	_Static_assert(HASH_SIZE(table) == 8 && HASH_BITS(table) == 3, "constants");
	for (int step = 0; step < 1000; step++) {
		uint32_t key = (uint32_t)test_below(&random, 64);
		uint64_t seen = 0;

		require(hash_empty(table) == !present);
		require(hash_hashed(&items[key].node) == (present >> key & 1));
		hash_for_each_possible_safe(table, pos, next, node, key)
			if (pos->key == key)
				hash_del(&pos->node);
		present ^= 1ULL << key;
		items[key].key = key;
		if (present >> key & 1)
			hash_add(table, &items[key].node, key);
		else
			hash_del(&items[key].node);

		hash_for_each(table, bucket, pos, node) {
			require(bucket == (int)hash_32(pos->key, 3));
			seen += 1ULL << pos->key;
		}
		require(seen == present && !pos);
		hash_for_each_possible(table, pos, node, key)
			if (pos->key == key)
				break;
		require(pos == (present >> key & 1 ? &items[key] : NULL));
		hash_for_each(table, bucket, pos, node)
			if (pos->key == key)
				break;
		require(pos == (present >> key & 1 ? &items[key] : NULL));
	}
	hash_for_each_safe(table, bucket, next, pos, node)
		hash_del(&pos->node);
	require(hash_empty(table));
	hash_add(table, &items[0].node, 7);
	hash_init(table);
	require(hash_empty(table));
}
