// SPDX-License-Identifier: MIT
/*
 * Mending a static list after a kill. The chain of elements from head->first is valid at every
 * instruction of every call. The free chain and head->last are rebuilt from it.
 */
#include <inlay/static_list.h>

/* No id has this bit, so a link can carry a mark and still be followed after another kill. */
#define STATIC_LIST_REACHED 0x80000000U

static uint32_t static_list_link_of(struct il_static_list_view_ view, uint32_t id)
{
	return view.nodes[id - 1].link.next & ~STATIC_LIST_REACHED;
}

/* The id of the last element, 0 if there is none, or -EINVAL if the chain is broken. */
static int static_list_find_last(struct il_static_list_view_ view)
{
	uint32_t id = view.head->first;

	if (!id)
		return 0;
	for (uint32_t left = view.head->free.mark; left && il_static_list_live_(view, id); left--) {
		const uint32_t next = static_list_link_of(view, id);

		if (next == id)
			return (int)id;
		id = next;
	}
	return -EINVAL;
}

/* Sets STATIC_LIST_REACHED in the link of each element, and clears it in every other node. */
static void static_list_mark_elements(struct il_static_list_view_ view)
{
	for (uint32_t id = view.head->free.mark; id; id--)
		il_index_commit_(&view.nodes[id - 1].link.next, static_list_link_of(view, id));
	for (uint32_t prev = 0, id = view.head->first; id != prev;) {
		prev = id;
		id = static_list_link_of(view, prev);
		il_index_commit_(&view.nodes[prev - 1].link.next, id | STATIC_LIST_REACHED);
	}
}

int il_static_list_recover_(void *list, size_t capacity)
{
	const struct il_static_list_view_ view = il_static_list_open_(list, capacity);
	struct il_static_list_head_ *head = view.head;
	int last;

	if ((head->free.capacity && head->free.capacity != capacity) ||
	    head->free.mark > head->free.capacity || head->reserved)
		return -EINVAL;
	last = static_list_find_last(view);
	if (last < 0)
		return last;

	static_list_mark_elements(view);
	head->last = (uint32_t)last;
	head->free.first = 0;
	head->free.chained = 0;
	for (uint32_t id = head->free.mark; id; id--) {
		struct il_static_list_node_ *node = &view.nodes[id - 1];

		if (node->link.next & STATIC_LIST_REACHED) {
			il_index_commit_(&node->link.next, static_list_link_of(view, id));
		} else {
			node->stamp = 0;
			il_freelist_push_(&head->free, &node->link.next, id - 1);
		}
	}
	return 0;
}
