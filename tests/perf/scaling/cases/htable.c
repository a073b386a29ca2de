// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/arena.h>
#include <inlay/hash.h>
#include <inlay/htable.h>

struct item {
	struct il_htable_node node;
	uint32_t key;
};

static struct il_htable table;

static uint64_t hash(uint32_t key)
{
	return il_hash_u64(key, 0);
}

static bool equal(const void *key, const struct il_htable_node *node)
{
	return *(const uint32_t *)key == il_htable_entry(node, struct item, node)->key;
}

/* Item i gets the key i & @mask. */
static struct item *fill(uint32_t n, uint32_t mask)
{
	struct item *const items = cost_array(struct item, n);

	for_each_index(i, n) {
		items[i].key = i & mask;
		il_htable_add(&items[i].node, &table, hash(i & mask));
	}
	return items;
}

static void finish(size_t left)
{
	require(il_htable_count(&table) == left);
	il_htable_destroy(&table);
	il_htable_init(&table, NULL);
}

COST(add_hit_miss_and_delete, LINEAR)
{
	struct item *const items = fill(n, -1U);

	for_each_index(i, 2 * n)
		require(!il_htable_find(&i, &table, hash(i), equal) == (i >= n));
	while (n--)
		il_htable_del(&items[n].node, &table);
	finish(0);
}

COST(delete_equal_keys_newest_first, LINEAR)
{
	struct item *const items = fill(n, 0);

	while (n--)
		il_htable_del(&items[n].node, &table);
	finish(0);
}

COST(delete_equal_keys_oldest_first, LINEAR)
{
	struct item *const items = fill(n, 0);

	for_each_index(i, n)
		il_htable_del(&items[i].node, &table);
	finish(0);
}

static void delete_at_random(uint32_t n, uint32_t mask)
{
	const uint32_t *const order = cost_shuffled(n);
	struct item *const items = fill(n, mask);

	for_each_index(i, n)
		il_htable_del(&items[order[i]].node, &table);
	finish(0);
}

COST(delete_a_few_keys_at_random, LINEAR)
{
	delete_at_random(n, 3);
}

COST(delete_equal_keys_at_random_on_an_arena, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	il_htable_init(&table,
		       &(struct il_htable_options){ .allocator = il_arena_allocator(&arena) });
	delete_at_random(n, 0);
	il_arena_destroy(&arena);
}

COST(replace_and_requeue_equal_keys, LINEAR)
{
	struct item *const items = fill(n, 0), *const heirs = cost_array(struct item, n);

	for_each_index(i, n) {
		il_htable_replace(&items[i].node, &heirs[i].node, &table);
		il_htable_del(&heirs[i].node, &table);
		il_htable_add(&items[i].node, &table, hash(0));
	}
	finish(n);
}

/* Whatever the size, some turn of this splits and merges the crowded bucket. */
COST(add_and_delete_at_every_size_among_equal_keys, LINEAR)
{
	struct item *const items = cost_array(struct item, n);

	for_each_index(i, n) {
		il_htable_add(&items[i].node, &table, hash(0));
		il_htable_del(&items[i].node, &table);
		il_htable_add(&items[i].node, &table, hash(0));
	}
	finish(n);
}

COST(find_and_delete_equal_keys, LINEAR)
{
	const uint32_t key = 0;

	fill(n, 0);
	for_each_index(i, n)
		il_htable_del(il_htable_find(&key, &table, hash(key), equal), &table);
	finish(0);
}

COST(delete_equal_keys_in_a_loop, LINEAR)
{
	struct item *item, *next;

	fill(n, 0);
	il_htable_for_each_possible_safe(item, next, &table, node, hash(0))
		il_htable_del(&item->node, &table);
	finish(0);
}

static void take_any_by_a_loop(uint32_t n)
{
	struct item *item;

	fill(n, -1U);
	for_each_index(i, n) {
		il_htable_for_each_entry(item, &table, node) {
			il_htable_del(&item->node, &table);
			break;
		}
	}
	finish(0);
}

COST(take_any_by_a_loop, LINEAR)
{
	take_any_by_a_loop(n);
}

COST(take_any_by_a_loop_from_a_reserved_table, LINEAR)
{
	require(!il_htable_reserve(&table, n));
	take_any_by_a_loop(n);
}

COST(pop_all, LINEAR)
{
	fill(n, -1U);
	for_each_index(i, n)
		require(il_htable_pop(&table));
	finish(0);
}

COST(pop_and_add_in_a_full_table, LINEAR)
{
	fill(n, -1U);
	for_each_index(i, 2 * n)
		il_htable_add(il_htable_pop(&table), &table, hash(n + i));
	finish(n);
}

COST(pop_and_add_in_a_reserved_table_that_is_nearly_empty, LINEAR)
{
	require(!il_htable_reserve(&table, n));
	fill(2, -1U);
	for_each_index(i, n)
		il_htable_add(il_htable_pop(&table), &table, hash(n + i));
	finish(2);
}

COST(pop_all_on_an_arena, LINEAR)
{
	struct il_arena arena = IL_ARENA_INIT;

	il_htable_init(&table,
		       &(struct il_htable_options){ .allocator = il_arena_allocator(&arena) });
	fill(n, -1U);
	for_each_index(i, n)
		require(il_htable_pop(&table));
	finish(0);
	il_arena_destroy(&arena);
}

COST(reserve_before_each_add, LINEAR)
{
	struct item *const items = cost_array(struct item, n);

	for_each_index(i, n) {
		require(!il_htable_reserve(&table, i + 1));
		il_htable_add(&items[i].node, &table, hash(i));
	}
	finish(n);
}

static void delete_odd(struct il_htable_node *node, void *arg)
{
	if (il_htable_entry(node, struct item, node)->key % 2)
		il_htable_del(node, arg);
}

COST(scan_check_and_clear, LINEAR)
{
	size_t cursor = 0;

	fill(n, -1U);
	while ((cursor = il_htable_scan(&table, cursor, delete_odd, &table)))
		;
	require(il_htable_count(&table) == n / 2 && !il_htable_check(&table));
	il_htable_clear(&table);
	finish(0);
}
