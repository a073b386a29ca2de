// SPDX-License-Identifier: MIT
#include "fixture.h"

SUITE(htable);

enum {
	MODEL_ITEMS = 160,
	MODEL_KEYS = 100,
	MODEL_BATCH = 40
};

/* The model is the array itself: an item is in the table if it has an age. */
static struct item *model_newest(struct item *items, uint64_t key)
{
	struct item *newest = NULL;

	for (struct item *item = items; item < items + MODEL_ITEMS; item++)
		if (item->age && item->key == key && (!newest || item->age > newest->age))
			newest = item;
	return newest;
}

/* Any number of keys from @key on, in an array that is wider than they are. */
static void model_find_many(const struct il_htable *table, uint64_t key, size_t n)
{
	struct il_htable_node *found[MODEL_BATCH + 1] = { 0 };
	uint64_t keys[MODEL_BATCH][2], hashes[MODEL_BATCH];

	for (size_t i = 0; i < n; i++) {
		keys[i][0] = (key + i * i) % MODEL_KEYS;
		hashes[i] = hash_of(keys[i][0]);
	}

	size_t hits = il_htable_find_many(keys, sizeof(*keys), n, table, hashes, has_key, found);

	for (size_t i = 0; i < n; i++) {
		require(il_htable_entry(found[i], struct item, link) == find(table, keys[i][0]));
		hits -= found[i] != NULL;
	}
	require(!hits && !found[n]);
}

static void model_compare(struct item *items, const struct il_htable *table, uint64_t key)
{
	size_t count = 0, possible = 0;
	struct item *pos;

	require(!il_htable_check(table));
	require(find(table, key) == model_newest(items, key));
	il_htable_for_each_entry(pos, table, link)
		pos->seen++;
	require(!pos);
	for (struct item *item = items; item < items + MODEL_ITEMS; item++) {
		require(item->seen == !!item->age && il_htable_linked(&item->link) == !!item->age);
		require(item->age || (!item->link.next_ && !item->link.hash));
		count += item->seen;
		possible += item->seen && item->key / 2 == key / 2;
		item->seen = 0;
	}
	il_htable_for_each_possible(pos, table, link, hash_of(key))
		require(pos->key / 2 == key / 2 && possible--);
	require(!pos && !possible);
	require(il_htable_count(table) == count && il_htable_empty(table) == !count);
}

Test(htable, agrees_with_a_model_while_memory_comes_and_goes)
{
	struct item items[MODEL_ITEMS] = { 0 }, *pos, *next;
	uint64_t state = test_seed();
	struct il_htable table;
	struct meter meter;

	metered(&table, &meter, 0);
	for (unsigned int step = 1; step <= (test_under_valgrind() ? 4000U : 40000U); step++) {
		struct item *item = &items[test_below(&state, MODEL_ITEMS)];
		const uint64_t key = test_below(&state, MODEL_KEYS), op = test_below(&state, 1000);
		struct item *old = model_newest(items, key);

		if (op < 20) {
			meter.grants = test_below(&state, 4);
		} else if (op < 21) {
			il_htable_clear(&table);
			for (size_t i = 0; i < MODEL_ITEMS; i++)
				items[i].age = 0;
		} else if (op < 26) {
			const int err = il_htable_reserve(&table, op == 21 ? key * 50 : 0);

			require(!err || (err == -ENOMEM && !meter.grants));
		} else if (op < 50) {
			il_htable_for_each_possible_safe(pos, next, &table, link, hash_of(key)) {
				require(pos->key / 2 == key / 2);
				il_htable_del(&pos->link, &table);
				pos->age = 0;
			}
			require(!find(&table, key));
		} else if (op < 80) {
			const bool empty = il_htable_empty(&table);

			pos = il_htable_entry(il_htable_pop(&table), struct item, link);
			require(empty ? !pos : pos && pos->age);
			if (pos)
				pos->age = 0;
		} else if (step / 900 % 2 || (item->age && op < 200)) {
			il_htable_del(&item->link, &table);
			item->age = 0;
		} else if (item->age) {
			continue;
		} else if (op < 300 && old) {
			item->key = key;
			il_htable_replace(&old->link, &item->link, &table);
			item->age = old->age;
			old->age = 0;
		} else if (op < 600) {
			item->key = key;
			require(il_htable_find_add(&item->link, &table, hash_of(key), &key,
						   has_key) == (old ? &old->link : NULL));
			item->age = old ? 0 : step;
		} else {
			add(item, &table, key);
			item->age = step;
		}
		model_compare(items, &table, key);
		model_find_many(&table, key, step % (MODEL_BATCH + 1));
	}
	il_htable_destroy(&table);
	cr_assert_eq(meter.live, 0);
}

Test(htable, accepts_inserts_whichever_request_is_refused_and_then_catches_up)
{
	struct il_htable table;
	struct meter meter;

	/* From the very first block, through each size of segment, to the third directory. */
	for (size_t grants = 0; grants < 15; grants++) {
		const size_t count = grants < 9 ? 1000 : 6000;

		metered(&table, &meter, grants);

		struct item *items = fill(&table, count);

		require(!il_htable_check(&table) && il_htable_count(&table) == count);
		for (size_t i = 0; i < count; i += 7)
			require(find(&table, i) == &items[i]);
		require(il_htable_reserve(&table, 100000) == -ENOMEM);
		meter.grants = SIZE_MAX;

		struct item *more = fill(&table, count + 50);

		require(!il_htable_check(&table) && table.buckets_ == 2 * il_htable_count(&table));
		meter.grants = grants % 3;
		for (size_t i = 0; i < count + 50; i++)
			il_htable_del(&more[i].link, &table);
		for (size_t i = 0; i < count; i++)
			il_htable_del(&items[i].link, &table);
		require(!meter.live && !il_htable_check(&table));
		free(items);
		free(more);
	}

	metered(&table, &meter, SIZE_MAX);
	cr_assert_eq(il_htable_reserve(&table, SIZE_MAX), -ENOMEM);
	cr_assert_eq(meter.traffic, 0);
	cr_assert_eq(il_htable_reserve(&table, 5000), 0);
	meter.traffic = 0;
	for (int round = 0; round < 2; round++) {
		struct item *items = fill(&table, 5000);

		il_htable_clear(&table);
		free(items);
	}
	cr_assert_eq(meter.traffic, 0);
	cr_assert_eq(il_htable_reserve(&table, 0), 0);
	cr_assert_eq(meter.live, 0);
}

static void delete_some_and_return(struct il_htable *table, size_t count)
{
	struct item *pos, *next;

	il_htable_for_each_entry_safe(pos, next, table, link) {
		if (!count--)
			return;
		il_htable_del(&pos->link, table);
	}
}

Test(htable, safe_loop_sees_each_survivor_once_whatever_its_body_removes)
{
	enum {
		COUNT = 5000
	};
	struct il_htable *table = calloc(1, sizeof(*table));
	struct item *items = fill(table, COUNT), *pos, *next, *inner, *after;
	struct item *heirs = calloc(COUNT, sizeof(*heirs));
	uint64_t state = test_seed();

	il_htable_for_each_entry_safe(pos, next, table, link) {
		const uint64_t op = test_below(&state, 4);

		require(il_htable_linked(&pos->link) && !pos->seen++);
		if (op == 0 && next) {
			il_htable_del(&next->link, table);
		} else if (op == 1 && next) {
			heirs[next->key].key = next->key;
			il_htable_replace(&next->link, &heirs[next->key].link, table);
		} else if (op == 2) {
			il_htable_for_each_possible_safe(inner, after, table, link,
							 hash_of(test_below(&state, COUNT)))
				il_htable_del(&inner->link, table);
		}
		if (pos->key % 10)
			il_htable_del(&pos->link, table);
	}
	cr_assert(!pos && !next && !il_htable_check(table) && il_htable_count(table) > 100);
	il_htable_for_each_entry(pos, table, link)
		require(pos->seen == 1 && pos->key % 10 == 0);
	cr_assert_leq(table->buckets_, 8 * il_htable_count(table) + 8);

	delete_some_and_return(table, il_htable_count(table) - 2);
	cr_assert_leq(table->buckets_, 24);
	il_htable_for_each_entry_safe(pos, next, table, link) {
		cr_assert_eq(il_htable_reserve(table, 1), -EBUSY);
		il_htable_del(&pos->link, table);
		break;
	}
	il_htable_del(&next->link, table);
	cr_assert(all_zero(table, sizeof(*table)));
	free(items);

	items = fill(table, 100);
	il_htable_for_each_entry_safe(pos, next, table, link) {
		require(il_htable_count(table) == 100);
		il_htable_clear(table);
	}
	cr_assert(all_zero(table, sizeof(*table)));
	free(items);

	items = fill(table, 100);
	il_htable_for_each_entry_safe(pos, next, table, link) {
		il_htable_destroy(table);
		free(table);
		break;
	}
	free(items);
	free(heirs);
}

Test(htable, no_change_to_a_large_table_does_more_than_a_fixed_amount_of_work)
{
	const size_t count = test_under_valgrind() ? 20000 : 300000;
	struct item *items = calloc(count, sizeof(*items));
	struct il_htable table;
	struct meter meter;

	metered(&table, &meter, SIZE_MAX);
	for (size_t step = 0; step < 2 * count; step++) {
		const struct il_htable before = table;

		meter.traffic = 0;
		if (step < count)
			add(&items[step], &table, step);
		else
			il_htable_del(&items[step - count].link, &table);
		require(meter.traffic <= 64 * 1024);
		require(table.buckets_ + 16 >= 2 * il_htable_count(&table));
		require(table.buckets_ <= before.buckets_ + 4 &&
			before.buckets_ <= table.buckets_ + 16);
		require(table.buckets_ <= 8 * il_htable_count(&table) + 16);
		require(meter.live <= 75 * il_htable_count(&table) + 40 * 1024);
		if (step % (count / 4) == 0)
			require(!il_htable_check(&table));
	}
	cr_assert_eq(meter.live, 0);
	free(items);
}

Test(htable, keyed_hash_keeps_chains_short_for_keys_chosen_to_collide)
{
	enum {
		COUNT = 200
	};
	struct il_htable known = IL_HTABLE_INIT, keyed = IL_HTABLE_INIT;
	struct item items[2][COUNT] = { 0 };
	uint64_t state = test_seed(), key = 0;
	const uint64_t bits[2] = { test_random(&state), test_random(&state) };
	struct il_siphash_key secret;

	memcpy(&secret, bits, sizeof(secret));
	for (size_t i = 0; i < COUNT; i++) {
		while (il_hash_u64(++key, 0) % 512)
			continue;
		il_htable_add(&items[0][i].link, &known, il_hash_u64(key, 0));
		il_htable_add(&items[1][i].link, &keyed, il_siphash(&key, sizeof(key), &secret));
	}
	cr_assert_eq(longest_chain(&known), COUNT);
	cr_assert_leq(longest_chain(&keyed), 10);
	il_htable_destroy(&known);
	il_htable_destroy(&keyed);
}

Test(htable, misuse_and_corruption_are_reported)
{
	struct il_htable table = IL_HTABLE_INIT, other = IL_HTABLE_INIT;
	const struct il_allocator useless = { 0 };
	struct item *items = fill(&table, 50), spare = { 0 };

	cr_assert_eq(il_htable_init(&table, &(struct il_htable_options){ .reserved_[3] = 1 }),
		     -EINVAL);
	cr_assert_eq(il_htable_init(&table, &(struct il_htable_options){ .allocator = &useless }),
		     -EINVAL);
	test_catch_bugs();
	il_htable_del(&spare.link, &table);
	cr_assert_eq(test_bug_count(), 0);
	il_htable_del(&items[3].link, &other);
	cr_assert_str_eq(test_last_bug().what, "node is not in this table");
	il_htable_replace(&items[3].link, &spare.link, &other);
	il_htable_replace(&items[3].link, &items[3].link, &table);
	cr_assert_eq(test_bug_count(), 3);
#ifdef IL_DEBUG
	il_htable_add(&items[3].link, &other, 1);
	il_htable_replace(&items[3].link, &items[4].link, &table);
	cr_assert_eq(test_bug_count(), 5);
#endif
	cr_assert(!il_htable_check(&table) && il_htable_count(&table) == 50);
	cr_assert(il_htable_empty(&other) && !il_htable_linked(&spare.link));

	const struct il_htable_node sound = items[2].link;

	items[2].link.hash ^= 1;
	cr_assert_eq(il_htable_check(&table), -EINVAL);
	items[2].link = sound;
	items[2].link.next_ = &items[3].link;
	cr_assert_eq(il_htable_check(&table), -EINVAL);
	items[2].link = sound;
	il_htable_at_(&table, 0)->tags = 0;
	cr_assert_eq(il_htable_check(&table), -EINVAL);
	free(items);
	il_htable_destroy(&table);
	cr_assert(all_zero(&table, sizeof(table)));
}

enum {
	SCAN_KEYS = 600
};

/* A key has two homes and moves between them. The model counts visits by key. */
struct scan {
	struct il_htable table;
	struct item homes[SCAN_KEYS][2];
	unsigned int visits[SCAN_KEYS];
	bool stayed[SCAN_KEYS];
	uint64_t random;
};

static void scan_set(struct scan *scan, uint64_t key, bool present)
{
	struct item *item = find(&scan->table, key);

	if (present && !item) {
		add(scan->homes[key], &scan->table, key);
	} else if (!present && item) {
		il_htable_del(&item->link, &scan->table);
		scan->stayed[key] = false;
	}
}

static void scan_move(struct scan *scan, uint64_t key)
{
	struct item *old = find(&scan->table, key);
	struct item *item = &scan->homes[key][old == scan->homes[key]];

	item->key = key;
	if (old)
		il_htable_replace(&old->link, &item->link, &scan->table);
}

/* The key that differs in its lowest bit has the same hash, so it is often the next in the chain. */
static void scan_meddle(struct il_htable_node *node, void *arg)
{
	struct scan *scan = arg;
	const uint64_t key = il_htable_entry(node, struct item, link)->key;

	require(il_htable_linked(node) && !scan->visits[key]++);
	for (uint64_t changes = test_below(&scan->random, 3); changes--;) {
		const uint64_t other = key ^ test_below(&scan->random, 2);

		if (test_below(&scan->random, 2))
			scan_move(scan, other);
		else
			scan_set(scan, other, test_below(&scan->random, 2));
	}
}

Test(htable, a_scan_visits_what_stays_exactly_once_while_the_table_grows_and_shrinks)
{
	struct scan *scan = malloc(sizeof(*scan));
	uint64_t random = test_seed();
	size_t grew = 0, shrank = 0;

	for (int round = 0; round < 60; round++) {
		const uint64_t lasting = test_below(&random, round % 2 ? 8 : 60);
		size_t cursor = 0, steps = 0, count = test_below(&random, SCAN_KEYS);

		memset(scan, 0, sizeof(*scan));
		scan->random = test_random(&random);
		for (uint64_t key = 0; key < lasting + count && key < SCAN_KEYS; key++) {
			scan_set(scan, key, true);
			scan->stayed[key] = true;
		}
		do {
			cursor = il_htable_scan(&scan->table, cursor, scan_meddle, scan);
			require(++steps <= 2 * SCAN_KEYS);
			if (test_below(&random, 4))
				continue;

			const size_t buckets = scan->table.buckets_;

			count = test_below(&random, SCAN_KEYS) >> test_below(&random, 10);
			for (uint64_t key = lasting; key < SCAN_KEYS; key++)
				scan_set(scan, key, key < lasting + count);
			grew += scan->table.buckets_ > buckets;
			shrank += scan->table.buckets_ < buckets;
			require(!il_htable_check(&scan->table));
		} while (cursor);
		for (uint64_t key = 0; key < SCAN_KEYS; key++)
			require(scan->visits[key] || !scan->stayed[key]);
		il_htable_destroy(&scan->table);
	}
	cr_assert(grew && shrank);
	free(scan);
}

static void scan_delete(struct il_htable_node *node, void *table)
{
	il_htable_del(node, table);
}

static void scan_destroy(struct il_htable_node *node, void *table)
{
	(void)node;
	il_htable_destroy(table);
	free(table);
}

Test(htable, a_scan_takes_small_steps_and_may_empty_or_destroy_its_table)
{
	for (size_t count = 0; count < 10000; count = count * 3 + 1) {
		struct il_htable *table = calloc(1, sizeof(*table));
		struct item *items = fill(table, count);
		size_t cursor = 0, steps = 0;

		do {
			const size_t before = il_htable_count(table);

			cursor = il_htable_scan(table, cursor, scan_delete, table);
			require(before - il_htable_count(table) <= 32 && steps++ <= count);
		} while (cursor);
		require(all_zero(table, sizeof(*table)));
		free(items);

		items = fill(table, count + 2);
		while ((cursor = il_htable_scan(table, cursor, scan_destroy, table)))
			require(steps++ <= 2 * count);
		free(items);
	}
	test_catch_bugs();
	cr_assert_eq(il_htable_scan(&(struct il_htable)IL_HTABLE_INIT, 0, NULL, NULL), 0);
	cr_assert_eq(test_bug_count(), 1);
}
