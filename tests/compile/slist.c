// SPDX-License-Identifier: MIT
/* Every slist macro compiles cleanly beside <sys/queue.h>, and each misuse is diagnosed. */
#include <inlay/slist.h>

#include <sys/queue.h>

struct item {
	int value;
	struct il_slist_node link;
	struct il_slist children;
	SLIST_ENTRY(item) bsd;
};

static struct il_slist global = IL_SLIST_INIT;

int walk(struct item *item);
int drain(struct item *item);
void misuse(struct il_slist *list, const struct il_slist *fixed, struct item *item);

/* A global head draws no -Warray-bounds. */
int walk(struct item *item)
{
	const struct il_slist_node *node, *ahead;
	const struct item *pos, *next;
	int sum = 0;

	il_slist_add(&item->link, &global);
	il_slist_for_each(node, &global)
		sum++;
	il_slist_for_each_safe(node, ahead, &item->children)
		sum += il_slist_entry(node, struct item, link)->value;
	il_slist_for_each_entry(pos, &global, link)
		if (pos->value)
			break;
	il_slist_for_each_entry_continue(pos, link)
		if (pos->value)
			break;
	il_slist_for_each_entry_from(pos, link)
		sum += il_slist_next_entry(pos, link) != NULL;
	il_slist_for_each_entry_safe(pos, next, &global, link)
		sum++;
	return sum + (il_slist_first_entry(&global, struct item, link) == item);
}

/* A head on the stack draws no -Wdangling-pointer. */
int drain(struct item *item)
{
	struct il_slist_node unlinked = IL_SLIST_NODE_INIT;
	struct il_slist list = IL_SLIST_INIT;
	int sum = 0;

	item->link = unlinked;
	il_slist_add(&item->link, &list);
	il_slist_splice(&global, &list);
	sum += il_slist_last_entry(&list, struct item, link)->value;
	while ((item = il_slist_pop_entry(&list, struct item, link)))
		sum += item->value;
	return sum;
}

void misuse(struct il_slist *list, const struct il_slist *fixed, struct item *item)
{
	const struct il_slist_node *node = il_slist_first(fixed);

#if FAIL == 1 /* warning: wrong-pointer */
	il_slist_add(list, &item->link);
#elif FAIL == 2 /* warning: drops-const */
	il_slist_add(&item->link, fixed);
#elif FAIL == 3 /* error: wrong-member */
	il_slist_for_each_entry(item, list, children)
		item->value++;
#elif FAIL == 4 /* error: wrong-member */
	il_slist_for_each(item, list)
		item->value++;
#elif FAIL == 5 /* error: writes-const */
	il_slist_entry(node, struct item, link)->value++;
#elif FAIL == 6 /* error: wrong-member */
	il_slist_pop_entry(list, struct item, value)->value++;
#elif FAIL == 7 /* warning: wrong-pointer */
	il_slist_for_each_entry_safe(item, node, list, link)
		item->value++;
#endif
	if (node)
		il_slist_add(&item->link, list);
}
