// SPDX-License-Identifier: MIT
/* A program for any system: it calls the library, and has no use for the slab cache. */
#include <inlay/inlay.h>
#include <linux/list_sort.h>

static int by_address(void *priv, const struct list_head *a, const struct list_head *b)
{
	(void)priv;
	return a > b;
}

int main(void)
{
	struct list_head nodes[2];
	LIST_HEAD(list);

	list_add(&nodes[0], &list);
	list_add(&nodes[1], &list);
	list_sort(NULL, &list, by_address);
	return !list_is_first(&nodes[0], &list);
}
