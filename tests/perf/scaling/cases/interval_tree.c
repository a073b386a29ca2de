// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/interval_tree.h>

static struct il_interval_tree tree;

/* Node i starts at i * @step, and ends @length later. */
static struct il_interval_node *fill(uint32_t n, uint64_t step, uint64_t length)
{
	struct il_interval_node *const nodes = cost_array(struct il_interval_node, n);

	il_interval_tree_init(&tree);
	for_each_index(i, n) {
		il_interval_tree_node_init(&nodes[i], i * step, i * step + length);
		require(!il_interval_tree_insert(&nodes[i], &tree));
	}
	return nodes;
}

COST(hit_miss_and_erase_at_random, N_LOG_N)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_interval_node *const nodes = fill(n, 4, 1);

	for_each_index(i, n) {
		const uint64_t start = nodes[order[i]].start;

		require(il_interval_tree_iter_first(&tree, start, start) == &nodes[order[i]]);
		require(!il_interval_tree_iter_first(&tree, start + 2, start + 3));
		il_interval_tree_erase(&nodes[order[i]], &tree);
	}
}

COST(step_from_a_long_interval_over_many_short_ones, N_LOG_N)
{
	struct il_interval_node *const nodes = fill(n, 4, 1);

	il_interval_tree_erase(nodes, &tree);
	nodes->last = UINT64_MAX;
	require(!il_interval_tree_insert(nodes, &tree));
	for (uint32_t i = 1; i < n; i++) {
		require(il_interval_tree_iter_next(nodes, nodes[i].last, nodes[i].last) ==
			&nodes[i]);
		require(!il_interval_tree_iter_next(&nodes[i], nodes[i].last, nodes[i].last));
	}
}

COST(take_the_first_of_many_equal_intervals, N_LOG_N)
{
	fill(n, 0, 9);
	for_each_index(i, n) {
		require(!il_interval_tree_iter_first(&tree, 10, 10));
		il_interval_tree_erase(il_interval_tree_iter_first(&tree, 5, 5), &tree);
	}
	require(il_interval_tree_empty(&tree));
}

COST(walk_and_check_when_all_overlap, LINEAR)
{
	const struct il_interval_node *node = fill(n, 1, n);
	uint32_t seen = 0;

	cost_begin();
	for (; node; node = il_interval_tree_iter_next(node, n, n))
		seen++;
	require(seen == n && !il_interval_tree_check(&tree));
}
