// SPDX-License-Identifier: MIT
/* Every hlist macro compiles cleanly beside <sys/queue.h>, and each misuse is diagnosed. */
#include <inlay/hlist.h>

#include <sys/queue.h>

struct item {
	int value;
	struct il_hlist_node link;
	struct il_hlist children;
	SLIST_ENTRY(item) bsd;
};

static struct il_hlist global = IL_HLIST_INIT;

int walk(struct item *item);
int drain(struct item *item);
void misuse(struct il_hlist *list, const struct il_hlist *fixed, struct item *item);

/* A global head draws no -Warray-bounds. */
int walk(struct item *item)
{
	const struct il_hlist_node *node, *ahead;
	const struct item *pos, *next;
	int sum = 0;

	il_hlist_add(&item->link, &global);
	il_hlist_for_each(node, &global)
		sum++;
	il_hlist_for_each_safe(node, ahead, &item->children)
		sum += il_hlist_entry(node, struct item, link)->value;
	il_hlist_for_each_entry(pos, &global, link)
		if (pos->value)
			break;
	il_hlist_for_each_entry_continue(pos, link)
		if (pos->value)
			break;
	il_hlist_for_each_entry_from(pos, link)
		sum += il_hlist_next_entry(pos, link) != NULL;
	il_hlist_for_each_entry_safe(pos, next, &global, link)
		sum++;
	return sum + (il_hlist_first_entry(&global, struct item, link) == item);
}

/* A head on the stack draws no -Wdangling-pointer. */
int drain(struct item *item)
{
	struct il_hlist_node unlinked = IL_HLIST_NODE_INIT;
	struct il_hlist list = IL_HLIST_INIT;
	int sum = 0;

	item->link = unlinked;
	il_hlist_add(&item->link, &list);
	il_hlist_splice(&global, &list);
	while ((item = il_hlist_pop_entry(&list, struct item, link)))
		sum += item->value;
	return sum;
}

int use_table(struct item *item, const struct il_hlist (*fixed)[3]);

int use_table(struct item *item, const struct il_hlist (*fixed)[3])
{
	struct il_hlist table[il_hlist_table_size(*fixed) + 1];
	struct item *pos, *next;
	int sum = 0;

	il_hlist_table_init(table);
	il_hlist_table_add(&item->link, table, 5);
	il_hlist_table_for_each_possible(pos, *fixed, link, 5)
		sum++;
	il_hlist_table_for_each_possible_safe(pos, next, table, link, 6)
		sum++;
	il_hlist_table_for_each_entry(item, *fixed, link)
		il_hlist_table_for_each_entry_safe(pos, next, table, link)
			il_hlist_del(&pos->link);
#if FAIL == 8 /* warning: drops-const */
	il_hlist_table_add(&item->link, *fixed, 5);
#elif FAIL == 9 /* error: requirement */
	struct il_hlist *const pointer = table;

	il_hlist_table_init(pointer);
#endif
	return sum + il_hlist_table_empty(*fixed);
}

void misuse(struct il_hlist *list, const struct il_hlist *fixed, struct item *item)
{
	const struct il_hlist_node *node = il_hlist_first(fixed);

#if FAIL == 1 /* warning: wrong-pointer */
	il_hlist_add(list, &item->link);
#elif FAIL == 2 /* warning: drops-const */
	il_hlist_add(&item->link, fixed);
#elif FAIL == 3 /* error: wrong-member */
	il_hlist_for_each_entry(item, list, children)
		item->value++;
#elif FAIL == 4 /* error: wrong-member */
	il_hlist_for_each(item, list)
		item->value++;
#elif FAIL == 5 /* error: writes-const */
	il_hlist_entry(node, struct item, link)->value++;
#elif FAIL == 6 /* error: wrong-member */
	il_hlist_pop_entry(list, struct item, value)->value++;
#elif FAIL == 7 /* warning: wrong-pointer */
	il_hlist_for_each_entry_safe(item, node, list, link)
		item->value++;
#endif
	if (node)
		il_hlist_add(&item->link, list);
}
