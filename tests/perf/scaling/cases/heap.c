// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/heap.h>

struct item {
	struct il_heap_node node;
	uint32_t key;
};

static bool less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	return il_heap_entry(a, struct item, node)->key < il_heap_entry(b, struct item, node)->key;
}

/* Item i gets the key @first + i * @step. */
static struct item *fill(struct il_heap *heap, uint32_t n, uint32_t first, uint32_t step)
{
	struct item *const items = cost_array(struct item, n);

	il_heap_init(heap);
	for_each_index(i, n) {
		items[i].key = first + i * step;
		il_heap_add(&items[i].node, heap, less);
	}
	return items;
}

COST(add_descending_and_pop, N_LOG_N)
{
	struct il_heap heap;
	const struct item *const items = fill(&heap, n, n, -1U);

	for_each_index(i, n)
		require(il_heap_pop(&heap, less) == &items[n - 1 - i].node);
}

COST(delete_equal_keys_at_random, N_LOG_N)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_heap heap;
	struct item *const items = fill(&heap, n, 7, 0);

	for_each_index(i, n)
		il_heap_del(&items[order[i]].node, &heap, less);
	require(il_heap_empty(&heap));
}

COST(put_off_the_least, N_LOG_N)
{
	struct il_heap heap;
	struct item *const items = fill(&heap, n, 0, 1);

	cost_begin();
	for_each_index(i, n) {
		require(il_heap_first(&heap) == &items[i].node);
		items[i].key += n;
		il_heap_update(&items[i].node, &heap, less);
	}
}

COST(replace_walk_and_check, LINEAR)
{
	struct il_heap heap;
	struct item *const items = fill(&heap, n, 7, 0), *const heirs = cost_array(struct item, n);
	const struct item *item;
	uint32_t seen = 0;

	cost_begin();
	for_each_index(i, n)
		il_heap_replace(&items[i].node, &heirs[i].node, &heap);
	il_heap_for_each_entry(item, &heap, node)
		seen++;
	require(seen == n && !il_heap_check(&heap, less));
}
