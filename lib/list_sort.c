// SPDX-License-Identifier: MIT
/*
 * il_list_sort(), a bottom-up merge sort. Nodes come off the ring in order and gather in sorted
 * runs, which merge as the digits of a binary counter carry, so most merges find their nodes still
 * in the cache.
 *
 * The long merges do not, and following a run would cost one full miss after another. But a run
 * needs only its next links, so a merge leaves in each prev link a hint: the node that is
 * LIST_SORT_AHEAD places further on. The next merge prefetches through them, which keeps that many
 * misses in flight for each run. Hints are never followed, so a stale one does no harm. The last
 * merge writes the real prev links instead.
 */
#include <inlay/list.h>

#define LIST_SORT_AHEAD 16
#define LIST_SORT_LEVELS (8 * sizeof(size_t))

/* From this level up, one more comparison to find two runs already in order is well spent. */
#define LIST_SORT_PROBE_LEVEL 3

struct list_sort {
	int (*cmp)(void *priv, const struct il_list_node *a, const struct il_list_node *b);
	void *priv;
};

/* A run is passed as its first node, whose prev is the run's last node. The last's next is NULL. */

static IL_INLINE_ bool list_sort_after(const struct list_sort *sort, const struct il_list_alias_ *a,
				       const struct il_list_alias_ *b)
{
	return sort->cmp(sort->priv, (const struct il_list_node *)a,
			 (const struct il_list_node *)b) > 0;
}

/* Takes the node that goes first off the front of @a or @b. */
static IL_INLINE_ struct il_list_alias_ *
list_sort_take(const struct list_sort *sort, struct il_list_alias_ **a, struct il_list_alias_ **b)
{
	/* A branch on the result would be mispredicted half of the time. */
	const uintptr_t from_b = -(uintptr_t)list_sort_after(sort, *a, *b);
	const uintptr_t at_a = (uintptr_t)*a, next_a = (uintptr_t)(*a)->next;
	const uintptr_t at_b = (uintptr_t)*b, next_b = (uintptr_t)(*b)->next;
	struct il_list_alias_ *node = (struct il_list_alias_ *)(at_a ^ ((at_a ^ at_b) & from_b));

	*a = (struct il_list_alias_ *)(next_a ^ ((next_a ^ at_a) & from_b));
	*b = (struct il_list_alias_ *)(at_b ^ ((at_b ^ next_b) & from_b));
	__builtin_prefetch(node->prev);
	return node;
}

/* Merges the run @a, of 2^@level nodes, with the run @b that followed it. */
static struct il_list_alias_ *list_sort_merge(const struct list_sort *sort, unsigned level,
					      struct il_list_alias_ *a, struct il_list_alias_ *b)
{
	struct il_list_alias_ *const last_a = a->prev, *const last_b = b->prev;
	struct il_list_alias_ *recent[LIST_SORT_AHEAD];
	struct il_list_alias_ start, *tail = &start;
	size_t count = 0;

	if (level >= LIST_SORT_PROBE_LEVEL && !list_sort_after(sort, last_a, b)) {
		last_a->next = b;
		a->prev = last_b;
		return a;
	}
	do {
		struct il_list_alias_ *node = list_sort_take(sort, &a, &b);

		tail->next = node;
		tail = node;
		if (count >= LIST_SORT_AHEAD)
			recent[count % LIST_SORT_AHEAD]->prev = node;
		recent[count++ % LIST_SORT_AHEAD] = node;
	} while (a && b);
	tail->next = a ? a : b;
	start.next->prev = a ? last_a : last_b;
	return start.next;
}

static IL_INLINE_ struct il_list_alias_ *list_sort_append(struct il_list_alias_ *tail,
							  struct il_list_alias_ *node)
{
	tail->next = node;
	node->prev = tail;
	return node;
}

/* Merges the last two runs into a ring through @head. */
static void list_sort_finish(const struct list_sort *sort, struct il_list_alias_ *head,
			     struct il_list_alias_ *a, struct il_list_alias_ *b)
{
	struct il_list_alias_ *tail = head;

	while (a && b)
		tail = list_sort_append(tail, list_sort_take(sort, &a, &b));
	for (struct il_list_alias_ *node = a ? a : b; node; node = node->next) {
		__builtin_prefetch(node->prev);
		tail = list_sort_append(tail, node);
	}
	list_sort_append(tail, head);
}

void il_list_sort_chain_(void *priv, struct il_list_alias_ *head,
			 int (*cmp)(void *priv, const struct il_list_node *a,
				    const struct il_list_node *b))
{
	const struct list_sort sort = { cmp, priv };
	struct il_list_alias_ *runs[LIST_SORT_LEVELS]; /* One for each bit that is set in count. */
	struct il_list_alias_ *run = head->next, *next;
	size_t count = 0;
	unsigned level;

	if (!run || run->next == head)
		return;
	for (; (next = run->next) != head; run = next, count++) {
		__builtin_prefetch(next);
		run->next = NULL;
		run->prev = run;
		for (level = 0; count >> level & 1; level++)
			run = list_sort_merge(&sort, level, runs[level], run);
		runs[level] = run;
	}

	/* The last node was held back, so there is always a merge left to close the ring. */
	run->next = NULL;
	run->prev = run;
	for (level = 0; count >> level > 1; level++)
		if (count >> level & 1)
			run = list_sort_merge(&sort, level, runs[level], run);
	list_sort_finish(&sort, head, runs[level], run);
}
