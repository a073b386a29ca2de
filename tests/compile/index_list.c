// SPDX-License-Identifier: MIT
/* Proper use of the index list compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/index_list.h>

struct slot {
	uint32_t value;
	struct il_index_list_node link;
	struct il_freelist_node spare;
};

uint32_t read_all(struct il_index_list *list, const struct slot *slots, size_t n);
int change(struct il_index_list *list, struct slot *slots, size_t n);

uint32_t read_all(struct il_index_list *list, const struct slot *slots, size_t n)
{
	const struct slot *pos, *next;
	uint32_t i, j, sum = 0;

	il_index_list_for_each(i, list, slots, link, n)
		il_index_list_for_each_entry(pos, list, slots, link, n)
			sum += il_index_list_next(slots, link, n, pos->value);
	il_index_list_for_each_safe(i, j, list, slots, link, n)
		il_index_list_for_each_entry_safe(pos, next, list, slots, link, n)
			il_index_list_safe_reset_next(pos, next, slots, link, n);
#if FAIL == 1 /* error: writes-const */
	il_index_list_first_entry(list, slots, link, n)->value++;
#elif FAIL == 2 /* warning: drops-const */
	il_index_list_del(list, slots, link, n, 0);
#elif FAIL == 3 /* error: not-a-slot */
	il_index_list_next_entry(slots, link, n, &slots->link);
#endif
	return il_index_list_check(list, slots, link, n, NULL) ? 0 : sum;
}

int change(struct il_index_list *list, struct slot *slots, size_t n)
{
	struct il_index_list other = IL_INDEX_LIST_INIT;
	struct slot *pos = il_index_list_pop_entry(list, slots, link, n);

#if FAIL == 4 /* error: wrong-member */
	il_index_list_add(list, slots, spare, n, 0);
#elif FAIL == 5 /* warning: wrong-pointer */
	il_index_list_add(&slots->link, slots, link, n, 0);
#elif FAIL == 6 /* warning: wrong-pointer */
	struct il_index_list_node *node;

	il_index_list_for_each_entry(node, list, slots, link, n)
		n++;
#endif
	return pos ? il_index_list_move(&other, list, slots, link, n, pos->value) : 0;
}
