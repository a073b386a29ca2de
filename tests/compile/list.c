// SPDX-License-Identifier: MIT
/* Every list macro compiles cleanly beside <sys/queue.h>, and each misuse is diagnosed. */
#include <inlay/list.h>

#include <sys/queue.h>

struct item {
	int value;
	struct il_list_node link;
	struct il_list children;
	LIST_ENTRY(item) bsd;
};

LIST_HEAD(bsd_items, item);

int walk_nodes(const struct il_list *list);
int walk_entries(const struct il_list *list, const struct bsd_items *bsd);
int step(struct il_list *list, const struct item *fixed);
void misuse(struct il_list *list, const struct il_list *fixed, struct item *item);

int walk_nodes(const struct il_list *list)
{
	const struct il_list_node *pos, *next;
	int sum = 0;

	il_list_for_each(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_reverse(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_continue(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_continue_reverse(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_from(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_from_reverse(pos, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe(pos, next, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe_reverse(pos, next, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe_continue(pos, next, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe_continue_reverse(pos, next, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe_from(pos, next, list)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_safe_from_reverse(pos, next, list)
		if (++sum % 7 == 0)
			break;
	return sum;
}

int walk_entries(const struct il_list *list, const struct bsd_items *bsd)
{
	const struct item *pos, *next;
	struct item *child;
	int sum = 0;

	il_list_for_each_entry(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_reverse(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_continue(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_continue_reverse(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_from(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_from_reverse(pos, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe_reverse(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe_continue(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe_continue_reverse(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe_from(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe_from_reverse(pos, next, list, link)
		if (++sum % 7 == 0)
			break;
	il_list_for_each_entry_safe(pos, next, list, link) {
		il_list_for_each_entry(child, &pos->children, link)
			child->value++;
		il_list_safe_reset_next(pos, next, list, link);
	}
	il_list_for_each_entry_safe_reverse(pos, next, list, link)
		il_list_safe_reset_next_reverse(pos, next, list, link);
	LIST_FOREACH(child, bsd, bsd)
	sum += child->value;
	return sum;
}

int step(struct il_list *list, const struct item *fixed)
{
	const struct item *found[] = {
		il_list_entry(&fixed->link, struct item, link),
		il_list_first_entry(list, struct item, link),
		il_list_last_entry(list, const struct item, link),
		il_list_next_entry(fixed, list, link),
		il_list_prev_entry(fixed, list, link),
		il_list_next_entry_circular(fixed, list, link),
		il_list_prev_entry_circular(fixed, list, link),
		il_list_pop_entry(list, struct item, link),
		il_list_pop_tail_entry(list, struct item, link),
	};
	int sum = 0;

	for (size_t i = 0; i < sizeof(found) / sizeof(found[0]); i++)
		sum += found[i] ? found[i]->value : 0;
	return sum;
}

void misuse(struct il_list *list, const struct il_list *fixed, struct item *item)
{
	const struct item *reader = item;

	if (il_list_is_first(&reader->link, fixed))
		il_list_move(&item->link, list);
#if FAIL == 1 /* warning: wrong-pointer */
	il_list_add(list, &item->link);
#endif
#if FAIL == 2 /* warning: wrong-pointer */
	il_list_del(list);
#endif
#if FAIL == 3 /* warning: wrong-pointer */
	il_list_add_after(&item->link, list);
#endif
#if FAIL == 4 /* warning: drops-const */
	il_list_add(&item->link, fixed);
#endif
#if FAIL == 5 /* error: wrong-member */
	il_list_for_each_entry(item, list, children)
		item->value++;
#endif
#if FAIL == 6 /* error: wrong-member */
	il_list_for_each(item, list)
		item->value++;
#endif
#if FAIL == 7 /* warning: wrong-pointer */
	il_list_for_each_entry(item, &item->link, link)
		item->value++;
#endif
#if FAIL == 8 /* error: wrong-member */
	il_list_first_entry(list, struct item, value)->value++;
#endif
#if FAIL == 9 /* error: writes-const */
	il_list_next_entry(reader, list, link)->value++;
#endif
#if FAIL == 10 /* error: writes-const */
	il_list_entry(&reader->link, struct item, link)->value++;
#endif
#if FAIL == 11 /* error: wrong-member */
	il_list_entry(list, struct item, children)->value++;
#endif
#if FAIL == 12 /* warning: wrong-pointer */
	il_list_for_each_entry_safe(item, list, fixed, link)
		item->value++;
#endif
}
