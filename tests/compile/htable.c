// SPDX-License-Identifier: MIT
/* Every table macro compiles cleanly, also nested, and each misuse of a type is diagnosed. */
#include <inlay/htable.h>

struct item {
	int value;
	struct il_htable_node link;
	struct il_htable children;
};

int walk(const struct il_htable *fixed);
int drain(struct item *item);
void misuse(struct il_htable *table, const struct il_htable *fixed, struct item *item);

static bool has_value(const void *key, const struct il_htable_node *node)
{
	return il_htable_entry(node, struct item, link)->value == *(const int *)key;
}

int walk(const struct il_htable *fixed)
{
	const struct item *pos, *child;
	int sum = 0;

	il_htable_for_each_entry(pos, fixed, link)
		il_htable_for_each_entry(child, &pos->children, link)
			sum += child->value;
	il_htable_for_each_possible(pos, fixed, link, 1)
		il_htable_for_each_possible(child, &pos->children, link, 2)
			sum += child->value;
	return il_htable_find(&sum, fixed, 3, has_value) != NULL;
}

int drain(struct item *item)
{
	struct il_htable table = IL_HTABLE_INIT;
	const struct il_htable_node unlinked = IL_HTABLE_NODE_INIT;
	struct item *pos, *next, *child, *sibling;

	item->link = unlinked;
	il_htable_find_add(&item->link, &table, 1, &item->value, has_value);
	il_htable_for_each_entry_safe(pos, next, &table, link) {
		il_htable_del(&pos->link, &table);
		il_htable_for_each_possible_safe(child, sibling, &pos->children, link, 1)
			if (child->value)
				return 1;
	}
	return 0;
}

void misuse(struct il_htable *table, const struct il_htable *fixed, struct item *item)
{
	struct item *pos = item, *next = item;

#if FAIL == 1 /* warning: wrong-pointer */
	il_htable_add(table, &item->link, 1);
#elif FAIL == 2 /* warning: drops-const */
	il_htable_del(&item->link, fixed);
#elif FAIL == 3 /* error: wrong-member */
	il_htable_for_each_entry(pos, table, children)
		pos->value++;
#elif FAIL == 4 /* error: wrong-member */
	il_htable_for_each_possible(pos, table, value, 1)
		pos->value++;
#elif FAIL == 5 /* warning: drops-const */
	il_htable_for_each_entry_safe(pos, next, fixed, link)
		pos->value++;
#elif FAIL == 6 /* error: writes-const */
	il_htable_entry((const struct il_htable_node *)&item->link, struct item, link)->value++;
#elif FAIL == 7 /* warning: ignored-result */
	il_htable_reserve(table, 1);
#elif FAIL == 8 /* warning: wrong-callback */
	il_htable_find(item, table, 1, walk);
#endif
	pos->value = next->value + il_htable_empty(table) + il_htable_empty(fixed);
}
