// SPDX-License-Identifier: MIT
/*
 * Mending the index lists of an array after a kill.
 *
 * The forward links are valid at every instruction of every call: see il_index_list_join_().
 * Recovery erases the backward ones, which are each node's prev and each head's last, and writes
 * them anew as it walks forward. A node whose prev is still zero has therefore not been reached,
 * and no other mark is needed. A second recovery erases the marks of the first, and so starts from
 * the same facts.
 */
#include <inlay/index_list.h>

static void index_list_erase_prev(struct il_index_list_array_ array, uint32_t index)
{
	struct il_index_list_node *node = il_index_list_node_(array, index);

	if (!node->prev)
		return;
	/* With both links zero, nothing would show that the slot had been on a list. */
	if (!node->next)
		il_index_commit_(&node->next, index + 1);
	il_index_commit_(&node->prev, 0);
}

static bool index_list_unreached(struct il_index_list_array_ array, uint32_t index)
{
	return il_index_list_linked_(array, index) && !il_index_list_node_(array, index)->prev;
}

/* Links back the unreached slots from @first on. Returns the last of them, or IL_NO_INDEX. */
static uint32_t index_list_reach(struct il_index_list_array_ array, uint32_t first)
{
	uint32_t last = IL_NO_INDEX;

	for (uint32_t at = first; index_list_unreached(array, at);
	     at = il_index_list_follow_(array, at, false)) {
		il_index_commit_(&il_index_list_node_(array, at)->prev,
				 (at == first ? at : last) + 1);
		last = at;
	}
	return last;
}

static void index_list_mend(struct il_index_list *list, struct il_index_list_array_ array)
{
	/* The caller may pass one head twice. The second time, its last is already set. */
	if (!list->last)
		il_index_list_join_(list, array, index_list_reach(array, list->first - 1),
				    IL_NO_INDEX);
}

uint32_t il_index_list_recover_(struct il_index_list *const *lists, size_t nr_lists,
				struct il_index_list_array_ array, struct il_index_list *strays)
{
	struct il_index_list found = IL_INDEX_LIST_INIT;
	uint32_t count;

	for (size_t i = 0; i < nr_lists; i++)
		il_index_commit_(&lists[i]->last, 0);
	il_index_commit_(&strays->last, 0);
	for (uint32_t i = 0; i < array.length; i++)
		index_list_erase_prev(array, i);

	for (size_t i = 0; i < nr_lists; i++)
		index_list_mend(lists[i], array);
	index_list_mend(strays, array);

	/*
	 * Collect the slots that fell off their lists. A run of them may be found in pieces, back
	 * to front, so each piece is put before those found earlier, which keeps the run in order.
	 */
	for (uint32_t i = 0; i < array.length; i++)
		if (index_list_unreached(array, i))
			il_index_list_link_(&found, array, i, index_list_reach(array, i), false);
	count = il_index_list_count_nodes_(&found, array);
	if (count)
		il_index_list_link_(strays, array, found.first - 1, found.last - 1, true);
	return count;
}
