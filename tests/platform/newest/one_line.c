// SPDX-License-Identifier: MIT
/* What the system tails of compiler.h and container_of.h keep quiet, in C and in C++. */
#include <inlay/inlay.h>

struct item {
#ifdef __cplusplus
	virtual ~item();
#endif
	int key;
	struct il_list_node link;
};

/* Both loops are on the line that uses this, and their variables must not shadow each other. */
#define for_each_pair(a, b, list)             \
	il_list_for_each_entry(a, list, link) \
		il_list_for_each_entry(b, list, link)

int inversions(struct il_list *list);

int inversions(struct il_list *list)
{
	struct item *a, *b;
	int count = 0;

	for_each_pair(a, b, list) {
		count += a < b && a->key > b->key;
	}
	return count;
}
