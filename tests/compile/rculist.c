// SPDX-License-Identifier: MIT
/* Every RCU macro compiles cleanly, and each misuse is diagnosed. */
#include <inlay/rculist.h>

struct item {
	int value;
	struct il_list_node link;
	struct il_hlist_node chain;
};

static struct il_list global;
static struct il_hlist table[4];

int walk(const struct il_hlist *bucket);
int on_the_stack(struct item *item);
void misuse(struct il_list *list, const struct il_list *fixed, struct item *item);

/* A global head draws no -Warray-bounds, and nested loops no -Wshadow. */
int walk(const struct il_hlist *bucket)
{
	const struct item *pos, *inner;
	int sum = 0;

	il_list_for_each_entry_rcu(pos, &global, link) {
		inner = pos;
		il_list_for_each_entry_continue_rcu(inner, &global, link)
			sum += inner->value;
		inner = pos;
		il_list_for_each_entry_from_rcu(inner, &global, link)
			sum += inner->value;
	}
	il_hlist_table_for_each_entry_rcu(pos, table, chain)
		il_hlist_table_for_each_possible_rcu(inner, table, chain, 5)
			sum += inner == pos;
	il_hlist_for_each_entry_rcu(pos, bucket, chain)
		if (pos->value)
			break;
	il_hlist_for_each_entry_continue_rcu(pos, chain)
		if (pos->value)
			break;
	il_hlist_for_each_entry_from_rcu(pos, chain)
		sum++;
	return sum + (il_list_first_entry_rcu(&global, struct item, link) ==
		      il_hlist_first_entry_rcu(bucket, struct item, chain));
}

/* A head on the stack draws no -Wdangling-pointer, and a retired node's mark no -Warray-bounds. */
int on_the_stack(struct item *item)
{
	struct il_hlist bucket = IL_HLIST_INIT;
	struct il_list list = IL_LIST_INIT;

	il_list_add_rcu(&item->link, &list);
	il_hlist_add_rcu(&item->chain, &bucket);

	const int sum = walk(&bucket);

	il_list_del_rcu(&item->link);
	il_hlist_del_rcu(&item->chain);
	il_list_del(&item->link);
	il_hlist_del(&item->chain);
	return sum;
}

void misuse(struct il_list *list, const struct il_list *fixed, struct item *item)
{
#if FAIL == 1 /* warning: wrong-pointer */
	il_list_add_rcu(list, &item->link);
#elif FAIL == 2 /* warning: drops-const */
	il_list_add_tail_rcu(&item->link, fixed);
#elif FAIL == 3 /* error: wrong-member */
	il_list_for_each_entry_rcu(item, list, chain)
		item->value++;
#elif FAIL == 4 /* error: wrong-member */
	il_hlist_table_for_each_entry_rcu(item, table, link)
		item->value++;
#elif FAIL == 5 /* warning: wrong-pointer */
	il_hlist_for_each_entry_rcu(item, list, chain)
		item->value++;
#endif
	if (!il_list_empty(fixed))
		il_list_add_tail_rcu(&item->link, list);
	il_hlist_table_add_rcu(&item->chain, table, 5);
}
