// SPDX-License-Identifier: MIT
/* Every interval tree macro compiles cleanly, and each misuse of a type is diagnosed. */
#include <inlay/interval_tree.h>

struct lock {
	int owner;
	struct il_interval_node range;
	struct il_rb_node by_owner;
};

int use(struct lock *lock, const struct il_interval_tree *fixed, const struct il_rbtree *plain);

int use(struct lock *lock, const struct il_interval_tree *fixed, const struct il_rbtree *plain)
{
	static struct lock all = { 0, IL_INTERVAL_NODE_INIT(0, 99), IL_RB_NODE_INIT };
	struct il_interval_tree tree = IL_INTERVAL_TREE_INIT;
	const struct lock *a, *b;
	struct lock *next;
	int sum = il_interval_tree_insert(&all.range, &tree) + il_rbtree_empty(plain);

	il_interval_tree_for_each_entry(a, fixed, range)
		il_interval_tree_for_each_overlap(b, fixed, a->range.start, a->range.last, range)
			sum += b->owner;
	il_interval_tree_for_each_overlap_safe(a, b, fixed, 1, 2, range)
		sum += a->owner;
	il_interval_tree_for_each_entry_safe(lock, next, &tree, range)
		il_interval_tree_erase(&lock->range, &tree);
#if FAIL == 1 /* warning: wrong-pointer */
	il_interval_tree_insert(&tree, &all.range);
#elif FAIL == 2 /* warning: drops-const */
	il_interval_tree_erase(&all.range, fixed);
#elif FAIL == 3 /* error: wrong-member */
	il_interval_tree_for_each_entry(a, fixed, by_owner)
		sum++;
#elif FAIL == 4 /* warning: wrong-pointer */
	il_interval_tree_for_each_entry(a, plain, range)
		sum++;
#elif FAIL == 5 /* error: writes-const */
	il_interval_tree_entry(&a->range, struct lock, range)->owner = 0;
#elif FAIL == 6 /* warning: wrong-pointer */
	il_rbtree_erase(&all.by_owner, &tree);
#endif
	return sum + !il_interval_tree_entry(il_interval_tree_iter_first(fixed, 1, 2), struct lock,
					     range);
}
