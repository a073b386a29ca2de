// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/pool.h>

#include "support/pool_bytes.h"

static struct il_pool *create(const struct il_pool_options *options)
{
	struct il_pool *const pool = il_pool_create(32, 0, options);

	require(pool);
	return pool;
}

static il_handle *fill(struct il_pool *pool, uint32_t n)
{
	il_handle *const handles = cost_array(il_handle, n);

	for_each_index(i, n)
		require(il_pool_add(pool, &handles[i]));
	return handles;
}

COST(add_get_walk_and_remove, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_pool *const pool = create(NULL);
	const il_handle *const handles = fill(pool, n);
	uint32_t index, seen = 0;

	il_pool_for_each(index, pool)
		seen += il_pool_get(pool, handles[index]) != NULL;
	for_each_index(i, n)
		require(!il_pool_remove(pool, handles[order[i]]));
	require(seen == n);
	il_pool_destroy(pool);
}

COST(refill_the_holes_that_shrink_left, LINEAR)
{
	struct il_pool *const pool = create(NULL);
	const il_handle *const handles = fill(pool, n);

	for_each_index(i, n)
		if (i & 256)
			require(!il_pool_remove(pool, handles[i]));
	require(il_pool_shrink(pool));
	fill(pool, n);
	il_pool_destroy(pool);
}

COST(refill_one_slot_in_each_segment, LINEAR)
{
	struct il_pool *const pool = create(NULL);

	fill(pool, n);
	for (uint32_t i = 0; i < n; i += 256)
		require(!il_pool_remove_at(pool, i));
	require(!il_pool_shrink(pool));
	fill(pool, n);
	il_pool_destroy(pool);
}

COST(reserve_before_each_add, LINEAR)
{
	struct il_pool *const pool = create(NULL);

	for_each_index(i, n)
		require(!il_pool_reserve(pool, i + 300) && il_pool_add(pool, NULL));
	il_pool_destroy(pool);
}

COST(add_and_remove_at_the_limit, LINEAR)
{
	struct il_pool *const pool = create(&(struct il_pool_options){ .limit = n });

	fill(pool, n);
	for_each_index(i, n) {
		require(!il_pool_add(pool, NULL) && !il_pool_remove_at(pool, i));
		require(il_pool_add(pool, NULL));
	}
	il_pool_destroy(pool);
}

COST(save_and_load_with_half_the_slots_chained, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct stream stream = { .data = cost_array(unsigned char, 40 * n), .end = 40 * n };
	struct il_pool *pool = create(NULL);

	fill(pool, n);
	for_each_index(i, n / 2)
		require(!il_pool_remove_at(pool, order[i]));
	require(!il_pool_save(pool, stream_write, &stream));
	il_pool_destroy(pool);
	stream.at = 0;
	require(!il_pool_load(&pool, 32, 0, NULL, stream_read, &stream));
	fill(pool, n);
	il_pool_destroy(pool);
}

static void count_one(void *object, void *count)
{
	(void)object;
	++*(uint32_t *)count;
}

COST(clear_with_a_destructor_shrink_and_refill, LINEAR)
{
	uint32_t count = 0;
	struct il_pool *const pool =
		create(&(struct il_pool_options){ .dtor = count_one, .arg = &count });

	fill(pool, n);
	il_pool_clear(pool);
	require(il_pool_shrink(pool));
	fill(pool, n);
	il_pool_destroy(pool);
	require(count == 2 * n);
}

static struct il_pool *haunted;

static void leave_an_heir(void *object, void *heirs)
{
	(void)object;
	if (*(uint32_t *)heirs && il_pool_add(haunted, NULL))
		--*(uint32_t *)heirs;
}

COST(clear_while_each_destructor_adds_another, LINEAR)
{
	uint32_t heirs = n;

	haunted = create(&(struct il_pool_options){ .dtor = leave_an_heir, .arg = &heirs });
	require(!il_pool_reserve(haunted, n) && il_pool_add(haunted, NULL));
	il_pool_clear(haunted);
	require(!heirs);
	il_pool_destroy(haunted);
}
