// SPDX-License-Identifier: MIT
/* Every macro of llist.h, mpsc.h and ref.h compiles cleanly, and each misuse is diagnosed. */
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/ref.h>

struct item {
	int value;
	struct il_llist_node stacked;
	struct il_mpsc_node queued;
	struct il_ref ref;
};

int use(struct item *item);

static struct il_llist list = IL_LLIST_INIT;
static struct il_mpsc queue = IL_MPSC_INIT;
static struct item fixed = { 0, IL_LLIST_NODE_INIT, IL_MPSC_NODE_INIT, IL_REF_INIT };

int use(struct item *item)
{
	const struct item *reader = &fixed;
	struct il_llist_node *node, *rest;
	struct item *pos, *next;
	int sum = 0;

	il_llist_add(&item->stacked, &list);
	il_mpsc_push(&item->queued, &queue);
	sum += il_llist_entry(&reader->stacked, struct item, stacked) == item;
	sum += il_mpsc_entry(&reader->queued, struct item, queued) == item;
	sum += il_llist_pop_entry(&list, struct item, stacked) == item;
	sum += il_mpsc_first_entry(&queue, struct item, queued) == item;
	sum += il_mpsc_pop_entry(&queue, struct item, queued) == item;
	sum += il_ref_put(&item->ref);
	il_llist_for_each(node, il_llist_del_all(&list))
		sum++;
	il_llist_for_each_safe(node, rest, il_llist_del_all(&list))
		sum++;
	il_llist_for_each_entry(reader, il_llist_del_all(&list), stacked)
		sum += reader->value;
	il_llist_for_each_entry_safe(pos, next, il_llist_del_all(&list), stacked)
		sum += pos->value;
#if FAIL == 1 /* warning: wrong-pointer */
	il_llist_add(&list, &item->stacked);
#elif FAIL == 2	 /* warning: wrong-pointer */
	il_mpsc_push(&queue, &item->queued);
#elif FAIL == 3	 /* warning: wrong-pointer */
	il_mpsc_push(&item->stacked, &queue);
#elif FAIL == 4	 /* warning: wrong-pointer */
	il_llist_for_each_entry(pos, &list, stacked)
		sum++;
#elif FAIL == 5	 /* error: wrong-member, warning: wrong-pointer */
	il_llist_for_each_entry(pos, rest, queued)
		sum++;
#elif FAIL == 6	 /* error: wrong-member */
	il_mpsc_pop_entry(&queue, struct item, stacked)->value++;
#elif FAIL == 7	 /* error: writes-const */
	il_llist_entry(&reader->stacked, struct item, stacked)->value++;
#elif FAIL == 8	 /* error: wrong-member */
	il_mpsc_entry(&item->stacked, struct item, stacked)->value++;
#elif FAIL == 9	 /* warning: ignored-result */
	il_ref_put(&item->ref);
#elif FAIL == 10 /* warning: ignored-result */
	il_ref_get_unless_zero(&item->ref);
#endif
	return sum;
}
