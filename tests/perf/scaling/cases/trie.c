// SPDX-License-Identifier: MIT
/* Keys have a fixed greatest length here, so every job is linear in the number of entries. */
#include "perf/scaling/cost.h"

#include <inlay/trie.h>

#include <string.h>

#define KEY_BITS 128U

struct item {
	unsigned char key[KEY_BITS / 8];
	struct il_trie_node node;
};

/* Item i gets zeros, and then i as the last 32 of @bits bits. They are added in random order. */
static struct item *fill(struct il_trie *trie, uint32_t n, unsigned int bits)
{
	const uint32_t *const order = cost_shuffled(n);
	struct item *const items = cost_array(struct item, n);

	il_trie_init(trie);
	for_each_index(i, n) {
		struct item *const item = &items[order[i]];

		for (unsigned int at = bits - 1, left = order[i]; left; at--, left /= 2)
			item->key[at / 8] |= (unsigned char)(left % 2 << (7 - at % 8));
		require(!il_trie_find_add(&item->node, trie, item->key, bits));
	}
	return items;
}

COST(add_find_and_delete_at_random, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_trie trie;
	struct item *const items = fill(&trie, n, 127);

	for_each_index(i, n) {
		struct item *const item = &items[order[i]];

		require(il_trie_find(item->key, &trie, 127) == &item->node);
		require(il_trie_find_longest(item->key, &trie, KEY_BITS) == &item->node);
		il_trie_del(&item->node, &trie);
	}
	require(il_trie_empty(&trie));
}

COST(flap_a_route_that_covers_all, LINEAR)
{
	static const unsigned char miss[KEY_BITS / 8] = { 0, 1 };
	struct il_trie_node cover = IL_TRIE_NODE_INIT;
	struct il_trie trie;

	fill(&trie, n, 48);
	cost_begin();
	for_each_index(i, n) {
		require(!il_trie_find_add(&cover, &trie, miss, i % 16));
		require(il_trie_find_longest(miss, &trie, KEY_BITS) == &cover);
		il_trie_del(&cover, &trie);
	}
}

COST(find_in_one_batch, LINEAR)
{
	struct il_trie_node **const found = cost_array(struct il_trie_node *, n);
	struct il_trie trie;
	const struct item *const items = fill(&trie, n, 48);

	cost_begin();
	require(il_trie_find_longest_many(items->key, sizeof(*items), n, &trie, KEY_BITS, found) ==
		n);
}

COST(take_the_first, LINEAR)
{
	struct il_trie trie;
	struct item *const items = fill(&trie, n, 32);

	cost_begin();
	for_each_index(i, n) {
		require(il_trie_first(&trie) == &items[i].node);
		il_trie_del(&items[i].node, &trie);
	}
}

COST(walk_under_each_small_prefix, LINEAR)
{
	struct il_trie trie;
	const struct item *const items = fill(&trie, n, 32), *item;
	uint32_t seen = 0;

	cost_begin();
	for (uint32_t i = 0; i < n; i += 4)
		il_trie_for_each_under(item, &trie, items[i].key, 30, node)
			require(item == &items[seen++]);
	require(seen == n);
}

COST(replace_walk_and_check, LINEAR)
{
	struct il_trie trie;
	struct item *const heirs = cost_array(struct item, n), *item, *next;
	uint32_t seen = 0;

	fill(&trie, n, 32);
	cost_begin();
	il_trie_for_each_entry_safe(item, next, &trie, node) {
		struct item *const heir = &heirs[seen++];

		memcpy(heir->key, item->key, sizeof(heir->key));
		il_trie_replace(&item->node, &heir->node, &trie, heir->key);
	}
	require(seen == n && !il_trie_check(&trie));
}
