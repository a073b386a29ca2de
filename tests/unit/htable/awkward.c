// SPDX-License-Identifier: MIT
/* Awkward uses: equal keys, taking any entry, arenas and absurd sizes. tests/perf has their costs. */
#include <inlay/arena.h>

#include <sys/resource.h>

#include "fixture.h"

enum {
	EQUAL_ITEMS = 400,
	EQUAL_KEYS = 4
};

/* The first keys have hashes that stay in one chain until the table has 128, then 8,192 buckets. */
static uint64_t equal_hash(uint64_t key)
{
	static const uint64_t hashes[EQUAL_KEYS] = { 5, 5 + 64, 5 + 4096, 6 };

	return key < EQUAL_KEYS ? hashes[key] : hash_of(key);
}

static void equal_compare(const struct item *items, const struct il_htable *table, uint64_t key)
{
	unsigned int age = UINT32_MAX;
	const struct item *pos;
	size_t count = 0;

	require(!il_htable_check(table));
	for (const struct item *item = items; item < items + EQUAL_ITEMS; item++) {
		require(il_htable_linked(&item->link) == !!item->age);
		count += item->age && item->key == key;
	}
	il_htable_for_each_possible(pos, table, link, equal_hash(key)) {
		require(pos->age < age && count--);
		age = pos->age;
	}
	require(!count);
}

Test(htable, equal_keys_stay_newest_first_through_deletes_in_any_order)
{
	struct item items[EQUAL_ITEMS] = { 0 };
	uint64_t state = test_seed();
	size_t backlinked = 0;
	struct il_htable table;
	struct meter meter;

	metered(&table, &meter, SIZE_MAX);
	for (unsigned int step = 1; step <= (test_under_valgrind() ? 1500U : 20000U); step++) {
		struct item *item = &items[test_below(&state, EQUAL_ITEMS)];
		struct item *other = &items[test_below(&state, EQUAL_ITEMS)];
		const uint64_t op = test_below(&state, 1000);
		const bool draining = step / 2500 % 2;

		if (op < 10) {
			meter.grants = op < 3 ? op : SIZE_MAX;
		} else if (op < 14) {
			require(!il_htable_reserve(&table, op == 10 ? 2100 : 0) || !meter.grants);
		} else if (step % 6000 == 0) {
			il_htable_clear(&table);
			for (size_t i = 0; i < EQUAL_ITEMS; i++)
				items[i].age = 0;
		} else if (op < 200 && item->age && !other->age) {
			other->key = item->key;
			other->age = item->age;
			il_htable_replace(&item->link, &other->link, &table);
			item->age = 0;
		} else if (op < 400 || draining) {
			il_htable_del(&item->link, &table);
			item->age = 0;
		} else if (!item->age) {
			item->key = op < 900 ? op % EQUAL_KEYS : op;
			item->age = step;
			il_htable_add(&item->link, &table, equal_hash(item->key));
		}
		equal_compare(items, &table, step % EQUAL_KEYS);
		backlinked += table.backlinked_;
	}
	cr_assert(backlinked);
	il_htable_destroy(&table);
	cr_assert_eq(meter.live, 0);
}

Test(htable, a_long_chain_reports_a_stranger_and_gives_its_backlinks_back)
{
	enum {
		COUNT = 1000
	};
	struct item *items = calloc(COUNT, sizeof(*items)), stranger = { 0 };
	struct il_htable table, other = IL_HTABLE_INIT;
	struct meter meter;

	metered(&table, &meter, SIZE_MAX);
	require(!il_htable_reserve(&table, COUNT));

	const size_t buckets = meter.live;

	add(&stranger, &other, 0);
	for (size_t i = 0; i < COUNT; i++)
		add(&items[i], &table, 0);
	test_catch_bugs();
	il_htable_del(&stranger.link, &table);
	cr_assert(test_bug_count() == 1 && il_htable_linked(&stranger.link));
	for (size_t i = 0; i < COUNT; i++) {
		require(meter.live - buckets <= 256 * il_htable_count(&table));
		il_htable_del(&items[i].link, &table);
	}
	cr_assert_eq(meter.live, buckets);
	il_htable_destroy(&table);
	free(items);
}

Test(htable, older_backlinks_do_not_make_a_replace_or_a_reserved_delete_allocate)
{
	enum {
		COUNT = 200
	};

	for (int replacing = 0; replacing < 2; replacing++) {
		struct item items[COUNT] = { 0 }, heirs[COUNT] = { 0 };
		struct il_htable table;
		struct meter meter;

		metered(&table, &meter, SIZE_MAX);
		for (size_t i = 0; i < COUNT; i++)
			add(&items[i], &table, 0);
		il_htable_del(&items[0].link, &table);
		require(replacing || !il_htable_reserve(&table, COUNT));
		require(table.backlinked_);

		const size_t grants = meter.grants;

		/* From the front of the chain, either call drops one backlink after another. */
		for (size_t i = COUNT - 1; i; i--) {
			if (replacing)
				il_htable_replace(&items[i].link, &heirs[i].link, &table);
			else
				il_htable_del(&items[i].link, &table);
		}
		cr_expect_eq(meter.grants, grants, "%s allocated",
			     replacing ? "replace" : "delete");
		require(!il_htable_check(&table));
		il_htable_destroy(&table);
		cr_assert_eq(meter.live, 0);
	}
}

static struct item *take_by_loop(struct il_htable *table)
{
	struct item *pos;

	il_htable_for_each_entry(pos, table, link) {
		il_htable_del(&pos->link, table);
		break;
	}
	return pos;
}

static struct item *take_by_safe_loop(struct il_htable *table)
{
	struct item *pos, *next;

	il_htable_for_each_entry_safe(pos, next, table, link) {
		il_htable_del(&pos->link, table);
		break;
	}
	return pos;
}

static struct item *take_by_pop(struct il_htable *table)
{
	return il_htable_entry(il_htable_pop(table), struct item, link);
}

Test(htable, evicting_any_entry_for_each_new_one_keeps_the_chains_short)
{
	struct item *(*const takes[])(struct il_htable *) = { take_by_loop, take_by_safe_loop,
							      take_by_pop };
	const size_t count = 100;

	for (size_t way = 0; way < 3; way++) {
		struct il_htable table = IL_HTABLE_INIT;
		struct item *items = fill(&table, count);

		for (uint64_t key = count; key < 100 * count; key++)
			add(takes[way](&table), &table, 2 * key);
		require(longest_chain(&table) <= 10);

		/* Sparse, and with buckets enough for three levels of occupancy. */
		require(!il_htable_reserve(&table, test_under_valgrind() ? 3000 : 140000));
		require(!il_htable_check(&table));
		for (size_t i = 0; i < count; i++)
			require(!takes[way](&table)->seen++);
		require(!takes[way](&table) && !il_htable_check(&table));
		il_htable_destroy(&table);
		free(items);
	}
}

Test(htable, on_an_arena_it_fills_and_empties_again_in_the_same_memory)
{
	enum {
		COUNT = 200
	};
	struct il_arena arena = IL_ARENA_INIT;
	const struct il_allocator copy = *il_arena_allocator(&arena);
	struct item items[COUNT] = { 0 };
	struct il_htable table;
	size_t used = 0;

	require(!il_htable_init(&table, &(struct il_htable_options){ .allocator = &copy }));
	for (int round = 0; round < (test_under_checker() ? 10 : 5000); round++) {
		for (size_t i = 0; i < COUNT; i++)
			add(&items[i], &table, i % 2 ? i : 0);
		for (size_t i = 0; i < (round % 2 ? COUNT / 2 : COUNT); i++)
			il_htable_del(&items[i].link, &table);
		il_htable_clear(&table);
		if (round < 2)
			used = il_arena_used(&arena);
		require(il_arena_used(&arena) == used && !table.room_);
	}

	/* Within a reservation, a delete or a replace takes nothing that a rewind could free. */
	require(!il_htable_reserve(&table, COUNT));
	for (size_t i = 1; i < COUNT; i++)
		add(&items[i], &table, 0);
	il_htable_replace(&items[1].link, &items[0].link, &table);
	il_htable_del(&items[2].link, &table);
	require(!table.backlinked_);
	il_arena_destroy(&arena);
}

/* Grants blocks up to the size at @arg. */
static void *capped_alloc(void *arg, size_t size, size_t align)
{
	return size <= *(const size_t *)arg ? il_allocator_alloc(NULL, size, align) : NULL;
}

static void capped_free(void *arg, void *block, size_t size)
{
	(void)arg;
	il_allocator_free(NULL, block, size);
}

static long peak_kib(void)
{
	struct rusage usage;

	require(!getrusage(RUSAGE_SELF, &usage));
	return usage.ru_maxrss;
}

Test(htable, an_absurd_reservation_is_refused_before_it_fills_memory)
{
	size_t cap = 64 * 1024;
	const struct il_allocator capped = { capped_alloc, capped_free, &cap };
	struct il_arena arena = IL_ARENA_INIT;
	const struct il_allocator *const allocators[] = { NULL, &capped,
							  il_arena_allocator(&arena) };
	const long before = peak_kib();
	struct il_htable table;

	/* A checker needs the address space, and may abort when malloc() fails. */
	if (!test_under_checker())
		require(!setrlimit(RLIMIT_AS, &(struct rlimit){ 1 << 30, 1 << 30 }));
	for (size_t i = 0; i < 3; i++) {
		il_htable_init(&table, &(struct il_htable_options){ .allocator = allocators[i] });
		for (size_t bit = test_under_checker() ? 41 : 26; bit < 8 * sizeof(size_t); bit++)
			require(il_htable_reserve(&table, (size_t)1 << bit) == -ENOMEM);
		require(!table.room_ && !il_arena_capacity(&arena));
	}
	cr_assert_lt(peak_kib() - before, 16 * 1024);

	/* An allocator with a limit on the size of a block can still serve a large table. */
	il_htable_init(&table, &(struct il_htable_options){ .allocator = &capped });
	cr_assert_eq(il_htable_reserve(&table, test_under_checker() ? 1000 : 2200000), 0);
	il_htable_destroy(&table);
}
