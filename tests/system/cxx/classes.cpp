// SPDX-License-Identifier: MIT
/*
 * Every container holds a class that is not standard-layout, and gives the same object back.
 * check-classes also compiles this with each of the macros at the end, for a diagnostic.
 */
#include <inlay/inlay.h>
#include <inlay/world.h>
#include <linux/hashtable.h>
#include <linux/list.h>
#include <linux/llist.h>
#include <linux/rbtree.h>
#include <linux/rculist.h>

#include <new>

#undef NDEBUG
#include <cassert>

struct shared {
	long value;
	il_list_node in_virtual_base;
};

struct first_base {
	virtual ~first_base() = default;
	long padding[3];
};

struct second_base {
	virtual ~second_base() = default;
	il_list_node inherited;
};

struct entry : first_base, second_base, virtual shared {
	struct {
		il_list_node queues[2];
	} nested;
	il_hlist_node hlist;
	il_slist_node slist;
	il_llist_node llist;
	il_mpsc_node mpsc;
	il_rb_node tree;
	il_interval_node range;
	il_heap_node heap;
	il_timer timer;
	il_htable_node table;
	il_freelist_node spare;
	il_atomic_freelist_node atomic_spare;
	il_index_list_node indexed;
	list_head linux_list;
	hlist_node linux_hlist;
	llist_node linux_llist;
	rb_node linux_tree;
	uint32_t field, fields[2];
};

/* Its virtual base lies elsewhere than in a plain entry. */
struct derived : entry {
	long more[5];
};

IL_CACHE_DEFINE(entries, entry, inherited, nested.queues[1], tree);
IL_STATIC_LIST_DEFINE(values, first_base, 2);

static derived global;
static entry *const outside_a_function = il_container_of(&global.tree, entry, tree);

/* The loop in the arguments, whose cursor is pos, visits @item and nothing else. */
#define VISITS(item, ...)                      \
	do {                                   \
		int visits = 0;                \
		__VA_ARGS__                    \
		{                              \
			assert(pos == (item)); \
			visits++;              \
		}                              \
		assert(visits == 1);           \
	} while (0)

template <class Node>
static bool never_less(const Node *, const Node *)
{
	return false;
}

template <class Entry>
static void lists(Entry *item)
{
	il_list list = IL_LIST_INIT, queue = IL_LIST_INIT;
	il_hlist hlist = IL_HLIST_INIT;
	il_slist slist = IL_SLIST_INIT;
	il_llist llist = IL_LLIST_INIT;
	il_mpsc mpsc = IL_MPSC_INIT;
	Entry *pos, *next;

	il_list_add(&item->inherited, &list);
	VISITS(item, il_list_for_each_entry(pos, &list, inherited));
	il_list_add(&item->nested.queues[1], &queue);
	VISITS(item, il_list_for_each_entry_safe(pos, next, &queue, nested.queues[1]));
#ifdef __clang__
	/* g++ takes only a constant index in offsetof(). */
	for (int i = 1; i < 2; i++)
		VISITS(item, il_list_for_each_entry(pos, &queue, nested.queues[i]));
#endif
	il_hlist_add(&item->hlist, &hlist);
	VISITS(item, il_hlist_for_each_entry(pos, &hlist, hlist));
	il_slist_add(&item->slist, &slist);
	VISITS(item, il_slist_for_each_entry(pos, &slist, slist));
	il_llist_add(&item->llist, &llist);
	VISITS(item, il_llist_for_each_entry(pos, il_llist_del_all(&llist), llist));
	il_mpsc_push(&item->mpsc, &mpsc);
	assert(il_mpsc_pop_entry(&mpsc, Entry, mpsc) == item);
}

static void searchable(entry *item)
{
	static il_timer_wheel wheel = IL_TIMER_WHEEL_INIT;
	il_interval_tree ranges = IL_INTERVAL_TREE_INIT;
	il_rbtree tree = IL_RBTREE_INIT;
	il_htable table = IL_HTABLE_INIT;
	il_heap heap = IL_HEAP_INIT;
	const entry *pos;

	il_rbtree_add(&item->tree, &tree, never_less);
	VISITS(item, il_rbtree_for_each_entry(pos, &tree, tree));
	assert(il_interval_tree_insert(&item->range, &ranges) == 0);
	VISITS(item, il_interval_tree_for_each_overlap(pos, &ranges, 0, 1, range));
	il_heap_add(&item->heap, &heap, never_less);
	VISITS(item, il_heap_for_each_entry(pos, &heap, heap));
	il_timer_arm(&item->timer, &wheel, 1);
	VISITS(item, il_timer_wheel_for_each_expired_entry(pos, &wheel, 1, timer));
	il_htable_add(&item->table, &table, 1);
	VISITS(item, il_htable_for_each_entry(pos, &table, table));
	il_htable_destroy(&table);
}

static void index_linked()
{
	il_atomic_freelist atomic = IL_ATOMIC_FREELIST_INIT_CAPACITY(2);
	il_freelist spares = IL_FREELIST_INIT_CAPACITY(2);
	il_index_list list = IL_INDEX_LIST_INIT;
	static entry slots[2];
	const entry *pos;

	assert(il_freelist_alloc(&spares, slots, spare) == 0);
	VISITS(&slots[0], il_freelist_for_each_entry(pos, &spares, slots, spare));
	assert(il_atomic_freelist_alloc(&atomic, slots, atomic_spare, 2) == 0);
	assert(il_atomic_freelist_count(&atomic, slots, atomic_spare, 2) == 1);
	assert(il_index_list_add(&list, slots, indexed, 2, 1) == 0);
	VISITS(&slots[1], il_index_list_for_each_entry(pos, &list, slots, indexed, 2));
}

static void by_value()
{
	static values list;
	const first_base *pos;
	int visits = 0;

	assert(values_push_back(&list, first_base()) == 0);
	il_static_list_for_each(pos, &list)
		visits += pos == &list.values_[0];
	assert(visits == 1);
}

static void kernel_spelling(entry *item)
{
	rb_root root = RB_ROOT;
	DEFINE_HASHTABLE(table, 1);
	LIST_HEAD(list);
	LLIST_HEAD(llist);
	entry *pos, *next;

	list_add(&item->linux_list, &list);
	VISITS(item, list_for_each_entry(pos, &list, linux_list));
	VISITS(item, list_for_each_entry_safe(pos, next, &list, linux_list));
	VISITS(item, list_for_each_entry_rcu(pos, &list, linux_list));
	hash_add(table, &item->linux_hlist, 1U);
	VISITS(item, hash_for_each_possible(table, pos, linux_hlist, 1U));
	llist_add(&item->linux_llist, &llist);
	VISITS(item, llist_for_each_entry(pos, llist_del_all(&llist), linux_llist));
	rb_add(&item->linux_tree, &root, [](rb_node *, const rb_node *) { return false; });
	VISITS(item, rbtree_postorder_for_each_entry_safe(pos, next, &root, linux_tree));
	assert(container_of(&item->field, entry, field) == item);
}

static size_t distance(const entry *item, const void *member)
{
	return (size_t)((const char *)member - (const char *)item);
}

static void tables_of_offsets(const entry *item)
{
	constexpr il_world_field fields[] = { IL_WORLD_FIELD(entry, field),
					      IL_WORLD_ARRAY(entry, fields) };
	const il_links *links = IL_LINKS(entry, inherited, nested.queues[1]);

	assert(fields[0].offset == distance(item, &item->field));
	assert(fields[1].offset == distance(item, item->fields));
	assert(links->members_[0].offset == distance(item, &item->inherited));
	assert(links->members_[1].offset == distance(item, &item->nested.queues[1]));
}

static int bugs;

static void typed_cache()
{
	entries *cache = entries_create(nullptr);
	entry *item = new (entries_alloc(cache)) entry();
	il_list list = IL_LIST_INIT;

	il_bug_set_handler([](const il_bug *) { bugs++; });
	il_list_add(&item->nested.queues[1], &list);
	entries_free(cache, item);
	assert(bugs == 1);
	il_list_del(&item->nested.queues[1]);
	entries_free(cache, item);
	assert(bugs == 1 && entries_destroy(cache) == 0);
}

int main()
{
	assert(outside_a_function == &global);
	assert(il_container_of(&global.in_virtual_base, shared, in_virtual_base) == &global);
	lists<entry>(&global);
	searchable(&global);
	index_linked();
	by_value();
	kernel_spelling(&global);
	tables_of_offsets(&global);
	typed_cache();

#if defined(OWN_OFFSETOF)
	return offsetof(entry, tree) == 0;
#elif defined(OWN_OFFSETOF_IN_ARGUMENT)
	return !il_container_of((void *)((char *)&global + offsetof(entry, tree)), entry, tree);
#elif defined(OWN_OFFSETOF_IN_ASSERT)
	assert(il_container_of(&global.tree, entry, tree) && offsetof(entry, tree));
#elif defined(VIRTUAL_BASE)
	return !il_container_of(&global.in_virtual_base, entry, in_virtual_base);
#elif defined(VIRTUAL_BASE_COMPAT)
	return !container_of(&global.in_virtual_base, derived, in_virtual_base);
#elif defined(VIRTUAL_BASE_LINKS)
	return !IL_LINKS(entry, in_virtual_base);
#endif
}
