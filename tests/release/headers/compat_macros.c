/* SPDX-License-Identifier: MIT */
/*
 * A program in the kernel's spelling, in the common subset of C and C++. It expands the list and
 * table macros where compilers like to warn: on global heads, on stack heads and through const.
 */
#include <linux/hashtable.h>
#include <linux/list_sort.h>
#include <linux/rculist.h>
#include <linux/slab.h>

struct item {
	int key;
	struct list_head link;
	struct hlist_node node;
};

static LIST_HEAD(items);
static DEFINE_HASHTABLE(table, 3);
static DEFINE_READ_MOSTLY_HASHTABLE(single, 0);
static struct item pool[3];
static volatile uintptr_t escaped[2]; /* Makes the compiler form the pseudo-entries. */

static int after(void *priv, const struct list_head *a, const struct list_head *b)
{
	(void)priv;
	return list_entry(a, struct item, link)->key >
	       container_of_const(b, struct item, link)->key;
}

static int after_as_before(void *priv, struct list_head *a, struct list_head *b)
{
	return after(priv, a, b);
}

/* Only the addresses of this are used, so it need not be initialised. */
static bool uses_addresses(void)
{
	struct item blank;

	return list_entry(&blank.link, struct item, link) == &blank &&
	       hlist_entry_safe(&blank.node, struct item, node) == &blank &&
	       container_of_const(&blank.link, struct item, link) == &blank &&
	       il_container_of_or_null(&blank.node, struct item, node) == &blank &&
	       hash_ptr(&blank, 0) + (hash32_ptr(&blank) & 0) == 0;
}

static bool makes_caches(void)
{
	struct kmem_cache_args args = { 64, NULL };
	struct kmem_cache *const caches[] = { kmem_cache_create("old", 8, 0, 0, NULL),
					      kmem_cache_create("new", 8, &args, 0),
					      kmem_cache_create("bare", 8, NULL, 0) };

	kfree(kmalloc(8, GFP_KERNEL));
	for (size_t i = 0; i < 3; i++)
		kmem_cache_destroy(caches[i]);
	return true;
}

static int sum_entries(const struct list_head *head)
{
	const struct item *pos = NULL, *n;
	int sum = 0;

	pos = list_prepare_entry(pos, head, link);
	list_for_each_entry_continue(pos, head, link)
		sum += pos->key;
	list_for_each_entry_continue_reverse(pos, head, link)
		sum += list_next_entry_circular(pos, head, link)->key;
	list_for_each_entry_safe_continue(pos, n, head, link)
		sum += list_prev_entry_circular(pos, head, link)->key;
	list_for_each_entry(pos, head, link)
		sum += pos->key;
	list_for_each_entry_reverse(pos, head, link)
		sum += pos->key;
	list_for_each_entry_safe_reverse(pos, n, head, link)
		sum += pos->key;
	return sum;
}

static int sum_as_reader(const struct list_head *head)
{
	const struct item *pos = list_first_or_null_rcu(head, struct item, link);
	int bucket, sum = pos == list_entry_rcu(head->next, struct item, link);

	list_for_each_entry_rcu(pos, head, link)
		sum += pos->key;
	hash_for_each_rcu(table, bucket, pos, node)
		sum += pos->key;
	hash_for_each_possible_rcu(table, pos, node, 3, lockdep_is_held(&lock))
		sum += pos->key == 3;
	return sum;
}

static int sum_table(void)
{
	struct hlist_node *tmp, *node;
	struct item *pos;
	int bucket, sum = 0;

	hash_for_each(table, bucket, pos, node)
		sum += pos->key;
	hash_for_each_possible(table, pos, node, 3)
		sum += pos->key == 3;
	hash_for_each_safe(table, bucket, node, tmp, pos, node)
		sum += pos->key > 3;
	hash_for_each_possible_safe(table, pos, tmp, node, 3)
		hash_del(&pos->node);
	hash_for_each_safe(table, bucket, tmp, pos, node)
		hash_del(&pos->node);
	return sum;
}

int main(void)
{
	struct item *pos, *n;
	int digits = 0;
	LIST_HEAD(local);

	hash_init(single);
	for (int i = 0; i < 3; i++) {
		WRITE_ONCE(pool[i].key, 3 - i);
		list_add_tail(&pool[i].link, &items);
		hash_add(table, &pool[i].node, pool[i].key);
	}
	list_sort(NULL, &items, after);
	list_sort(NULL, &items, after_as_before);
	if (!uses_addresses() || !makes_caches())
		return 1;
	if (sum_as_reader(&items) != 14 || sum_entries(&items) != 36 || sum_table() != 7 ||
	    !hash_empty(table))
		return 1;

	list_splice_init(&items, &local);
	pos = NULL;
	pos = list_prepare_entry(pos, &local, link);
	n = NULL;
	n = list_prepare_entry(n, &items, link);
	escaped[0] = (uintptr_t)pos;
	escaped[1] = (uintptr_t)n;
	if (list_next_entry(pos, link) != &pool[2] || list_next_entry(n, link) != n)
		return 1;
	list_for_each_entry_safe(pos, n, &local, link) {
		digits = digits * 10 + READ_ONCE(pos->key);
		list_del(&pos->link);
	}
	return digits != 123 || list_first_entry_or_null(&local, struct item, link);
}
