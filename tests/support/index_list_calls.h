/* SPDX-License-Identifier: MIT */
/* Every call that changes an index list, by number, for the model test and the fuzzer. */
#ifndef TEST_INDEX_LIST_CALLS_H
#define TEST_INDEX_LIST_CALLS_H

#include <inlay/index_list.h>

struct slot {
	uint32_t key;
	struct il_index_list_node link;
};

/* clang-format off */
enum call {
	ADD, ADD_TAIL, ADD_BEFORE, ADD_AFTER, DEL, POP, POP_TAIL, MOVE, MOVE_TAIL, BULK_MOVE, REPLACE,
	SWAP, ROTATE_LEFT, ROTATE_TO_FRONT, CUT_POSITION, CUT_BEFORE, SPLICE, SPLICE_TAIL, SORT, CALLS
};
/* clang-format on */

static inline int by_key(void *priv, uint32_t a, uint32_t b)
{
	const struct slot *slots = priv;

	return slots[a].key > slots[b].key;
}

/* @i is meant to be on @list. @j is the call's other slot, and @to its other list. */
static inline int make_call(enum call call, struct il_index_list *list, struct il_index_list *to,
			    struct slot *slots, size_t n, uint32_t i, uint32_t j)
{
	switch (call) {
	case ADD:
		return il_index_list_add(list, slots, link, n, j);
	case ADD_TAIL:
		return il_index_list_add_tail(list, slots, link, n, j);
	case ADD_BEFORE:
		return il_index_list_add_before(list, slots, link, n, j, i);
	case ADD_AFTER:
		return il_index_list_add_after(list, slots, link, n, j, i);
	case DEL:
		return il_index_list_del(list, slots, link, n, i);
	case POP:
		return il_index_list_pop(list, slots, link, n) == IL_NO_INDEX ? -ENOENT : 0;
	case POP_TAIL:
		return il_index_list_pop_tail_entry(list, slots, link, n) ? 0 : -ENOENT;
	case MOVE:
		return il_index_list_move(to, list, slots, link, n, i);
	case MOVE_TAIL:
		return il_index_list_move_tail(to, list, slots, link, n, i);
	case BULK_MOVE:
		return il_index_list_bulk_move_tail(to, list, slots, link, n, i, j);
	case REPLACE:
		return il_index_list_replace(list, slots, link, n, i, j);
	case SWAP:
		return il_index_list_swap(list, to, slots, link, n, i, j);
	case ROTATE_LEFT:
		return il_index_list_rotate_left(list, slots, link, n);
	case ROTATE_TO_FRONT:
		return il_index_list_rotate_to_front(list, slots, link, n, i);
	case CUT_POSITION:
		return il_index_list_cut_position(to, list, slots, link, n, i);
	case CUT_BEFORE:
		return il_index_list_cut_before(to, list, slots, link, n, i);
	case SPLICE:
		return il_index_list_splice(list, to, slots, link, n);
	case SPLICE_TAIL:
		return il_index_list_splice_tail(list, to, slots, link, n);
	default:
		return il_index_list_sort(list, slots, link, n, by_key, slots);
	}
}

#endif
