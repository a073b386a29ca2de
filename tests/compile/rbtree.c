// SPDX-License-Identifier: MIT
/* Every tree loop compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/rbtree.h>

struct item {
	int key;
	struct il_rb_node link;
	struct il_rbtree children;
};

int walk(const struct il_rbtree *tree);
int by_key(const void *key, const struct il_rb_node *node);
int by_node(const struct il_rb_node *a, const struct il_rb_node *b);
void misuse(struct il_rbtree *tree, const struct il_rbtree *fixed, struct item *item);

int walk(const struct il_rbtree *tree)
{
	const struct item *pos, *next;
	int sum = 0;

	il_rbtree_for_each_entry(pos, tree, link)
		il_rbtree_for_each_entry_reverse(next, &pos->children, link)
			sum += next->key;
	il_rbtree_for_each_entry_safe(pos, next, tree, link)
		sum += pos->key;
	il_rbtree_for_each_entry_safe_reverse(pos, next, tree, link)
		sum += pos->key;
	il_rbtree_postorder_for_each_entry_safe(pos, next, tree, link)
		sum += pos->key;
	pos = il_rbtree_entry(il_rbtree_lower_bound(&sum, tree, by_key), struct item, link);
	il_rbtree_for_each_entry_from(pos, link)
		sum += pos->key;
	return sum;
}

void misuse(struct il_rbtree *tree, const struct il_rbtree *fixed, struct item *item)
{
	const struct il_rb_node unlinked = IL_RB_NODE_INIT;
	const struct il_rbtree empty = IL_RBTREE_INIT;

	item->link = unlinked;
	item->children = empty;
	if (il_rbtree_empty(fixed))
		il_rbtree_find_add(&item->link, tree, by_node);
#if FAIL == 1 /* warning: wrong-pointer */
	il_rbtree_erase(tree, &item->link);
#elif FAIL == 2 /* warning: drops-const */
	il_rbtree_erase(&item->link, fixed);
#elif FAIL == 3 /* warning: wrong-callback */
	il_rbtree_add(&item->link, tree, by_node);
#elif FAIL == 4 /* warning: wrong-callback */
	il_rbtree_find(&item->key, tree, by_node);
#elif FAIL == 5 /* error: wrong-member, warning: wrong-pointer */
	il_rbtree_for_each_entry(item, tree, children)
		item->key++;
#elif FAIL == 6 /* error: writes-const */
	il_rbtree_entry(&unlinked, struct item, link)->key = 1;
#endif
}
