// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/idr.h>

#define SCATTERED 0x9e3779b1U /* odd, so its multiples are all different */

static void fill(struct il_idr *idr, uint32_t n, uint32_t step)
{
	require(!il_idr_init(idr, NULL));
	for_each_index(i, n)
		require(!il_idr_add(idr, i * step, idr));
}

/* Over these sizes a run of ids still gains levels, from two to four, so its cost grows as log n. */
COST(take_the_lowest_and_destroy, N_LOG_N)
{
	struct il_idr idr = IL_IDR_INIT;
	uint32_t id;

	for_each_index(i, n)
		require(!il_idr_alloc(&idr, NULL, 0, UINT32_MAX, &id) && id == i);
	il_idr_destroy(&idr);
}

COST(find_the_only_hole_or_none, N_LOG_N)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_idr idr;
	uint32_t id;

	fill(&idr, n, 1);
	cost_begin();
	for_each_index(i, n) {
		require(!il_idr_remove(&idr, order[i], NULL));
		require(!il_idr_alloc_cyclic(&idr, NULL, 0, n - 1, &id) && id == order[i]);
		require(il_idr_alloc(&idr, NULL, 0, n - 1, &id) == -ENOSPC);
	}
	il_idr_destroy(&idr);
}

COST(add_find_and_remove_scattered, LINEAR)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_idr idr;

	fill(&idr, n, SCATTERED);
	require(!il_idr_check(&idr));
	for_each_index(i, n) {
		require(il_idr_find(&idr, order[i] * SCATTERED) == &idr);
		require(!il_idr_remove(&idr, order[i] * SCATTERED, NULL));
	}
}

COST(take_the_first_until_empty, N_LOG_N)
{
	struct il_idr idr;
	uint32_t id;

	fill(&idr, n, 1);
	cost_begin();
	for_each_index(i, n) {
		require(!il_idr_find_from(&idr, 0, &id, NULL) && id == i);
		require(!il_idr_remove(&idr, id, NULL));
	}
}

COST(remove_scattered_in_a_loop, LINEAR)
{
	struct il_idr idr;
	uint32_t id;

	fill(&idr, n, SCATTERED);
	cost_begin();
	il_idr_for_each(id, &idr)
		require(!il_idr_remove(&idr, id, NULL));
	require(il_idr_empty(&idr));
}
