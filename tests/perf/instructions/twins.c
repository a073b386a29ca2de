// SPDX-License-Identifier: MIT
/* Each typed call as typed-NAME, and what one would write without it as bare-NAME. */
#include "count.h"
#include "support/require.h"

#include <inlay/typed.h>

struct item {
	long key;
	struct il_list_node in_list;
	struct il_rb_node in_tree;
	struct il_htable_node in_table;
	struct il_heap_node in_heap;
	struct il_index_list_node in_slots;
};

IL_LIST_DEFINE(list, struct item, in_list);
IL_RBTREE_DEFINE(tree, struct item, in_tree, key);
IL_HTABLE_DEFINE(table, struct item, in_table, key);
IL_HEAP_DEFINE(heap, struct item, in_heap, key);
IL_INDEX_LIST_DEFINE(slots, struct item, in_slots);

static struct item items[CALLS];
static struct item *volatile entries[CALLS]; /* for calls that must work out an index */

#define EACH(name, call) COUNT_EACH(name, ((call), 0))
#define KEY(node, member) il_container_of(node, struct item, member)->key

GROUP count_typed_list(struct list *list)
{
	struct item *pos;

	EACH("typed-list-add", list_add_tail(list, &items[i]));
	COUNT("typed-list-walk", CALLS, il_for_each_typed(list, pos, list) USE(pos));
	COUNT_EACH("typed-list-pop", list_pop(list));
}

GROUP count_bare_list(struct il_list *list)
{
	struct item *pos;

	EACH("bare-list-add", il_list_add_tail(&items[i].in_list, list));
	COUNT("bare-list-walk", CALLS, il_list_for_each_entry(pos, list, in_list) USE(pos));
	COUNT_EACH("bare-list-pop", il_list_pop_entry(list, struct item, in_list));
}

GROUP count_typed_tree(struct tree *tree)
{
	struct item *pos;

	COUNT_EACH("typed-tree-add", tree_find_add(tree, &items[i]));
	COUNT_EACH("typed-tree-find", tree_find(tree, items[i].key));
	COUNT_EACH("typed-tree-bound", tree_lower_bound(tree, items[i].key));
	COUNT("typed-tree-walk", CALLS, il_for_each_typed(tree, pos, tree) USE(pos));
	EACH("typed-tree-del", tree_del(tree, &items[i]));
}

static inline int seek(const void *key, const struct il_rb_node *node)
{
	const long a = *(const long *)key, b = KEY(node, in_tree);

	return (a > b) - (a < b);
}

static inline int rank(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return KEY(a, in_tree) < KEY(b, in_tree) ? -1 : KEY(a, in_tree) > KEY(b, in_tree);
}

#define ITEM(node) il_rbtree_entry(node, struct item, in_tree)

GROUP count_bare_tree(struct il_rbtree *tree)
{
	struct item *pos;

	COUNT_EACH("bare-tree-add", ITEM(il_rbtree_find_add(&items[i].in_tree, tree, rank)));
	COUNT_EACH("bare-tree-find", ITEM(il_rbtree_find(&items[i].key, tree, seek)));
	COUNT_EACH("bare-tree-bound", ITEM(il_rbtree_lower_bound(&items[i].key, tree, seek)));
	COUNT("bare-tree-walk", CALLS, il_rbtree_for_each_entry(pos, tree, in_tree) USE(pos));
	EACH("bare-tree-del", il_rbtree_erase(&items[i].in_tree, tree));
}

GROUP count_typed_table(struct table *table)
{
	EACH("typed-table-add", table_add(table, &items[i]));
	COUNT_EACH("typed-table-find", table_find(table, items[i].key));
	EACH("typed-table-del", table_del(table, &items[i]));
}

static inline bool equal(const void *key, const struct il_htable_node *node)
{
	return *(const long *)key == KEY(node, in_table);
}

#define HASH(i) il_hash_u64((uint64_t)items[i].key, 0)

GROUP count_bare_table(struct il_htable *table)
{
	EACH("bare-table-add", il_htable_add(&items[i].in_table, table, HASH(i)));
	COUNT_EACH("bare-table-find",
		   il_htable_entry(il_htable_find(&items[i].key, table, HASH(i), equal),
				   struct item, in_table));
	EACH("bare-table-del", il_htable_del(&items[i].in_table, table));
}

GROUP count_typed_heap(struct heap *heap)
{
	EACH("typed-heap-add", heap_add(heap, &items[i]));
	COUNT_EACH("typed-heap-pop", heap_pop(heap));
}

static inline bool less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	return KEY(a, in_heap) < KEY(b, in_heap);
}

GROUP count_bare_heap(struct il_heap *heap)
{
	EACH("bare-heap-add", il_heap_add(&items[i].in_heap, heap, less));
	COUNT_EACH("bare-heap-pop", il_heap_pop_entry(heap, less, struct item, in_heap));
}

GROUP count_typed_slots(struct slots_head *head)
{
	struct slots slots = slots_bind(head, items, CALLS);
	struct item *pos;

	COUNT_EACH("typed-slots-add", slots_add_tail(&slots, entries[i]));
	COUNT("typed-slots-walk", CALLS, il_for_each_typed(slots, pos, &slots) USE(pos));
	COUNT_EACH("typed-slots-pop", slots_pop(&slots));
}

GROUP count_bare_slots(struct il_index_list *head)
{
	struct item *pos;

	COUNT_EACH("bare-slots-add", il_index_list_add_tail(head, items, in_slots, CALLS,
							    (uint32_t)(entries[i] - items)));
	COUNT("bare-slots-walk", CALLS,
	      il_index_list_for_each_entry(pos, head, items, in_slots, CALLS) USE(pos));
	COUNT_EACH("bare-slots-pop", il_index_list_pop_entry(head, items, in_slots, CALLS));
}

void count_twins(void)
{
	static struct list list;
	static struct tree tree;
	static struct table table;
	static struct heap heap;
	static struct slots_head head;

	for (size_t i = 0; i < CALLS; i++) {
		items[i].key = (long)il_hash_u64(i, 1);
		entries[i] = &items[i];
	}
	require(!table_reserve(&table, CALLS));
	count_typed_list(&list);
	count_bare_list(&list.base);
	count_typed_tree(&tree);
	count_bare_tree(&tree.base);
	count_typed_table(&table);
	count_bare_table(&table.base);
	count_typed_heap(&heap);
	count_bare_heap(&heap.base);
	count_typed_slots(&head);
	count_bare_slots(&head.base);
	require(list_empty(&list) && tree_empty(&tree) && table_empty(&table) && heap_empty(&heap));
	table_destroy(&table);
}
