// SPDX-License-Identifier: MIT
/* Planted costs, each of which the frame must catch. */
#include "perf/scaling/cost.h"

#include <inlay/slist.h>

static volatile uint32_t work;

COST(quadratic, N_LOG_N)
{
	struct il_slist_node *const nodes = cost_array(struct il_slist_node, n);
	struct il_slist list = IL_SLIST_INIT;

	for_each_index(i, n)
		il_slist_add(&nodes[i], &list);
	for_each_index(i, n)
		require(il_slist_del(&nodes[i], &list));
}

/* As a search of a bitmap of bitmaps would be, which only the largest sizes show. */
COST(faintly_quadratic, LINEAR)
{
	for_each_index(i, n)
		for_each_index(word, 10 + i / 4096)
			work++;
}

COST(logarithm_in_a_linear_job, LINEAR)
{
	for_each_index(i, n)
		for (uint32_t rest = i; rest; rest /= 2)
			work++;
}
