// SPDX-License-Identifier: MIT
#include <inlay/trie.h>

#include <string.h>

#include "support/support.h"

SUITE(trie);

#define ITEMS 48
#define MOST_BITS 200

/* Its bytes are a block of just their size, so a checker sees a read past them. NULL if empty. */
struct key {
	unsigned char *bytes;
	size_t bits;
};

struct item {
	struct key key;
	bool present;
	struct il_trie_node node;
};

static unsigned int bit_of(struct key key, size_t bit)
{
	return key.bytes[bit / 8] >> (7 - bit % 8) & 1;
}

static void flip(struct key key, size_t bit)
{
	key.bytes[bit / 8] ^= (unsigned char)(0x80 >> bit % 8);
}

static size_t common(struct key a, struct key b)
{
	size_t bit = 0;

	while (bit < a.bits && bit < b.bits && bit_of(a, bit) == bit_of(b, bit))
		bit++;
	return bit;
}

static bool starts_with(struct key key, struct key prefix)
{
	return common(key, prefix) == prefix.bits;
}

static bool sorts_before(struct key a, struct key b)
{
	const size_t bit = common(a, b);

	return bit < b.bits && (bit == a.bits || bit_of(b, bit));
}

/* @bits bits that start like @model, and random stray bits after them. */
static struct key key_like(uint64_t *rng, struct key model, size_t bits)
{
	const size_t size = (bits + 7) / 8;
	const struct key key = { size ? malloc(size) : NULL, bits };

	require(key.bytes || !size);
	for (size_t i = 0; i < size; i++)
		key.bytes[i] = (unsigned char)test_random(rng);
	for (size_t bit = 0; bit < bits && bit < model.bits; bit++)
		if (bit_of(key, bit) != bit_of(model, bit))
			flip(key, bit);
	return key;
}

/* A relative of some item's key, so that keys nest, collide and part at every depth. */
static struct key draw_key(uint64_t *rng, const struct item *items, size_t most_bits)
{
	const struct key model = items[test_below(rng, ITEMS)].key;
	const size_t near = (model.bits + most_bits - 2 + test_below(rng, 7)) % (most_bits + 1);
	const struct key key =
		key_like(rng, model, test_below(rng, 2) ? near : test_below(rng, most_bits + 1));

	if (key.bits && test_below(rng, 2))
		flip(key, test_below(rng, key.bits));
	return key;
}

static const struct il_trie_node *model_longest(const struct item *items, struct key key)
{
	const struct item *best = NULL;

	for (const struct item *item = items; item < items + ITEMS; item++)
		if (item->present && (!best || item->key.bits > best->key.bits) &&
		    starts_with(key, item->key))
			best = item;
	return best ? &best->node : NULL;
}

static const struct il_trie_node *model_find(const struct item *items, struct key key)
{
	const struct il_trie_node *const longest = model_longest(items, key);

	return longest && longest->bits == key.bits ? longest : NULL;
}

static size_t model_count_under(const struct item *items, struct key prefix)
{
	size_t count = 0;

	for (const struct item *item = items; item < items + ITEMS; item++)
		count += item->present && starts_with(item->key, prefix);
	return count;
}

static void answers_like_model(const struct il_trie *trie, const struct item *items, struct key key)
{
	const struct item *pos, *before = NULL;
	size_t count = 0;

	require(il_trie_find(key.bytes, trie, key.bits) == model_find(items, key));
	require(il_trie_find_longest(key.bytes, trie, key.bits) == model_longest(items, key));
	il_trie_for_each_under(pos, trie, key.bytes, key.bits, node) {
		require(pos->present && starts_with(pos->key, key));
		require(!before || sorts_before(before->key, pos->key));
		before = pos;
		count++;
	}
	require(!pos && count == model_count_under(items, key));
}

static void batch_answers_like_model(uint64_t *rng, const struct il_trie *trie,
				     const struct item *items, size_t bits)
{
	unsigned char keys[40][MOST_BITS / 8 + 1];
	struct il_trie_node *found[40];
	const size_t n = test_below(rng, 41);
	size_t matches;

	for (size_t i = 0; i < n; i++) {
		const struct key key = key_like(rng, items[i].key, 8 * sizeof(keys[i]));

		memcpy(keys[i], key.bytes, sizeof(keys[i]));
		free(key.bytes);
	}
	matches = il_trie_find_longest_many(keys, sizeof(keys[0]), n, trie, bits, found);
	for (size_t i = 0; i < n; i++) {
		require(found[i] == model_longest(items, (struct key){ keys[i], bits }));
		matches -= found[i] != NULL;
	}
	require(!matches);
}

static bool is_zero(const void *object, size_t size)
{
	static const struct il_trie_node zero;

	return !memcmp(object, &zero, size);
}

/* Frees the key, so that a checker sees any later use of it by the trie. */
static void forget(struct item *item)
{
	require(!il_trie_linked(&item->node) && is_zero(&item->node, sizeof(item->node)));
	require(!il_trie_next(&item->node));
	free(item->key.bytes);
	item->key = (struct key){ NULL, 0 };
	item->present = false;
}

static void delete_under(struct il_trie *trie, const struct item *items, struct key prefix)
{
	struct item *pos, *next;

	il_trie_for_each_under_safe(pos, next, trie, prefix.bytes, prefix.bits, node) {
		require(starts_with(pos->key, prefix));
		il_trie_del(&pos->node, trie);
		forget(pos);
	}
	require(!pos && !model_count_under(items, prefix));
}

static void change(uint64_t *rng, struct il_trie *trie, struct item *items, size_t most_bits)
{
	struct item *const item = &items[test_below(rng, ITEMS)];
	struct item *const other = &items[test_below(rng, ITEMS)];

	if (!item->present && other->present && !test_below(rng, 4)) {
		item->key = key_like(rng, other->key, other->key.bits);
		item->present = true;
		il_trie_replace(&other->node, &item->node, trie, item->key.bytes);
		forget(other);
	} else if (!item->present) {
		item->key = draw_key(rng, items, most_bits);

		const struct il_trie_node *const equal = model_find(items, item->key);

		require(il_trie_find_add(&item->node, trie, item->key.bytes, item->key.bits) ==
			equal);
		item->present = true;
		if (equal)
			forget(item);
	} else if (test_below(rng, 2)) {
		il_trie_del(&item->node, trie);
		il_trie_del(&item->node, trie);
		forget(item);
	}
	require(item->node.key == item->key.bytes && item->node.bits == item->key.bits);
}

Test(trie, follows_its_model)
{
	static const size_t lengths[] = { 3, 6, 13, 32, 70, MOST_BITS };
	const int steps = test_under_valgrind() ? 200 : 3000;
	uint64_t rng = test_seed();

	for (size_t round = 0; round < sizeof(lengths) / sizeof(*lengths); round++) {
		struct il_trie heads[2] = { IL_TRIE_INIT, IL_TRIE_INIT };
		struct item items[ITEMS] = { 0 };

		for (int step = 0; step < steps; step++) {
			struct il_trie *const trie = &heads[step % 2];
			const struct key key = draw_key(&rng, items, lengths[round]);

			*trie = heads[!(step % 2)];
			memset(&heads[!(step % 2)], 0xff, sizeof(*trie));
			if (step % 16 == 0) {
				answers_like_model(trie, items, (struct key){ NULL, 0 });
				batch_answers_like_model(&rng, trie, items, key.bits);
			}
			change(&rng, trie, items, lengths[round]);
			if (step % 100 == 50)
				delete_under(trie, items, key);
			require(!il_trie_check(trie));
			answers_like_model(trie, items, key);
			free(key.bytes);
		}
		delete_under(&heads[1], items, (struct key){ NULL, 0 });
		require(il_trie_empty(&heads[1]) && is_zero(&heads[1], sizeof(heads[1])));
	}
}

/* Each key is a prefix of the next, so the trie is as deep as it can be. */
Test(trie, takes_long_and_nested_keys_and_loops_evaluate_arguments_once)
{
	const size_t count = test_under_valgrind() ? 300 : 3000, longest = 8 << 20;
	unsigned char *const bytes = calloc(longest / 8, 1);
	struct item *const items = calloc(count + 1, sizeof(*items)), *pos, *next;
	struct il_trie trie;
	size_t seen = 0, heads = 0, keys = 0, sizes = 0;

	il_trie_init(&trie);
	for (size_t i = 0; i <= count; i++)
		require(!il_trie_find_add(&items[i].node, &trie, bytes,
					  i < count ? 5 * i : longest));
	cr_assert_eq(il_trie_check(&trie), 0);
	cr_assert_eq(il_trie_find_longest(bytes, &trie, longest), &items[count].node);
	cr_assert_eq(il_trie_find_longest(bytes, &trie, longest - 1), &items[count - 1].node);
	il_trie_for_each_entry(pos, (heads++, &trie), node)
		require(pos == &items[seen++]);
	il_trie_for_each_under(pos, (heads++, &trie), (keys++, bytes), (sizes++, 6), node)
		seen--;
	cr_assert(seen == 2);
	il_trie_for_each_under_safe(pos, next, (heads++, &trie), (keys++, bytes), (sizes++, 6),
				    node)
		il_trie_del(&pos->node, &trie);
	cr_assert_eq(il_trie_next(il_trie_first(&trie)), &items[1].node);
	il_trie_for_each_entry_safe(pos, next, (heads++, &trie), node) {
		il_trie_del(&pos->node, &trie);
		seen--;
	}
	cr_assert(!seen && heads == 4 && keys == 2 && sizes == 2 && il_trie_empty(&trie));
	free(items);
	free(bytes);
}

#define SAMPLES 9

/* Shorts, leaves in slots, near and far branches, and spares. Each key is in @keys. */
static void add_samples(struct il_trie *trie, struct il_trie_node *nodes, unsigned char keys[][12])
{
	static const char texts[SAMPLES][12] = { "",  "a",	     "b",	    "c", "a",
						 "q", "abcdefghijk", "abcdefghijz", "a" };
	static const size_t lengths[SAMPLES] = { 0, 8, 8, 8, 6, 7, 84, 84, 5 };

	memcpy(keys, texts, sizeof(texts));
	for (size_t i = 0; i < SAMPLES; i++)
		require(!il_trie_find_add(&nodes[i], trie, keys[i], lengths[i]));
}

static void refuses_other_nodes(const struct il_trie *trie, struct il_trie_node **link,
				struct il_trie_node *nodes)
{
	struct il_trie_node *const right = *link;

	for (size_t i = 0; i <= SAMPLES; i++) {
		*link = i < SAMPLES ? &nodes[i] : NULL;
		require(il_trie_check(trie) == (*link == right ? 0 : -EINVAL));
	}
	*link = right;
}

static void refuses_other_links(const struct il_trie *trie, uintptr_t *slot,
				const struct il_trie_node *nodes)
{
	const uintptr_t right = *slot;

	for (size_t i = 0; i <= SAMPLES; i++) {
		for (uintptr_t tag = 0; tag < _Alignof(struct il_trie_node); tag++) {
			*slot = (i < SAMPLES ? (uintptr_t)&nodes[i] : 0) | tag;
			require(il_trie_check(trie) == (*slot == right ? 0 : -EINVAL));
		}
	}
	*slot = right;
}

/* A search changes its method after the first 64 bits, so put a branch at every digit. */
Test(trie, longest_match_stops_at_any_bit_of_a_long_key)
{
	static const unsigned char stored[] = { 1, 2, 3, 4, 5, 6, 7, 8, 0xf9, 10, 11, 12 };
	struct il_trie_node nodes[8 * sizeof(stored) + 1] = { 0 };
	unsigned char bytes[sizeof(stored)];
	const struct key key = { memcpy(bytes, stored, sizeof(bytes)), 8 * sizeof(bytes) };
	struct il_trie trie = IL_TRIE_INIT;

	for (size_t bits = 0; bits <= key.bits; bits++)
		require(!il_trie_find_add(&nodes[bits], &trie, stored, bits));
	for (size_t bit = 0; bit < key.bits; bit++) {
		require(il_trie_find_longest(bytes, &trie, bit) == &nodes[bit]);
		flip(key, bit);
		require(il_trie_find_longest(bytes, &trie, key.bits) == &nodes[bit]);
		flip(key, bit);
	}
}

Test(trie, check_finds_any_wrong_link_or_changed_key)
{
	struct il_trie_node nodes[SAMPLES] = { 0 };
	unsigned char keys[SAMPLES][12];
	struct il_trie trie = IL_TRIE_INIT;

	add_samples(&trie, nodes, keys);
	refuses_other_nodes(&trie, &trie.top_, nodes);
	refuses_other_nodes(&trie, &trie.spares_, nodes);
	for (struct il_trie_node *node = nodes; node < nodes + SAMPLES; node++) {
		const struct key key = { keys[node - nodes], node->bits };

		refuses_other_nodes(&trie, &node->holder_, nodes);
		refuses_other_nodes(&trie, &node->next_short_, nodes);
		refuses_other_nodes(&trie, &node->parent_, nodes);
		refuses_other_nodes(&trie, &node->shorts_, nodes);
		for (size_t i = 0; (node->used_ || node->covered_) && i < IL_TRIE_SLOTS_; i++)
			refuses_other_links(&trie, &node->slots_[i], nodes);
		for (size_t bit = 0; bit < 8 * sizeof(keys[0]); bit++) {
			flip(key, bit);
			require(il_trie_check(&trie) == (bit < key.bits ? -EINVAL : 0));
			flip(key, bit);
		}
	}
}

Test(trie, misuse_is_reported_and_changes_nothing)
{
	struct il_trie_node nodes[SAMPLES + 2] = { 0 }, before[SAMPLES + 2];
	struct il_trie_node *const fresh = &nodes[SAMPLES], *const stranger = fresh + 1;
	const size_t too_long = (size_t)IL_TRIE_MAX_BITS + 1;
	unsigned char keys[SAMPLES][12];
	struct il_trie trie = IL_TRIE_INIT, other = IL_TRIE_INIT;

	add_samples(&trie, nodes, keys);
	cr_assert_null(il_trie_find_add(stranger, &other, "z", 8));
	memcpy(before, nodes, sizeof(nodes));
	test_catch_bugs();
	cr_assert_eq(il_trie_find_add(fresh, &trie, "z", too_long), fresh);
	cr_assert(!il_trie_find("a", &trie, 2 * too_long + 8));
	cr_assert(!il_trie_first_under("a", &trie, 2 * too_long + 8));
	cr_assert_eq(test_bug_count(), 1);
	for (size_t i = 0; IL_DEBUG_ && i < SAMPLES; i++) {
		test_catch_bugs();
		require(il_trie_find_add(&nodes[i], &trie, "z", 8) == &nodes[i]);
		require(il_trie_find_add(fresh, &trie, NULL, 8) == fresh);
		il_trie_del(&nodes[i], &other);
		il_trie_replace(&nodes[i], fresh, &other, keys[i]);
		il_trie_replace(&nodes[i], stranger, &trie, keys[i]);
		il_trie_replace(fresh, fresh, &trie, keys[i]);
		il_trie_replace(stranger, fresh, &other, keys[i]);
		require(test_bug_count() == 7);
	}
	cr_assert_arr_eq(nodes, before, sizeof(nodes));
	cr_assert(!il_trie_check(&trie) && !il_trie_check(&other));
}
