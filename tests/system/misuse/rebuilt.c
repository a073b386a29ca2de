// SPDX-License-Identifier: MIT
/* Correct, but reads what a container wrote out of line: MSan needs the library instrumented. */
#include <inlay/htable.h>

#include "planted.h"

static bool is_node(const void *wanted, const struct il_htable_node *node)
{
	return node == wanted;
}

int main(void)
{
	struct il_htable table = IL_HTABLE_INIT;
	struct il_htable_node nodes[100] = { 0 };

	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		il_htable_add(&nodes[i], &table, i);
	for (size_t i = 0; i < COUNT_OF(nodes); i++)
		require(il_htable_find(&nodes[i], &table, i, is_node), "lookup");
	il_htable_destroy(&table);
	return 0;
}
