// SPDX-License-Identifier: MIT
/* Commits each kind of misuse, and prints its line beside the address that the report blames. */
#include <inlay/arena.h>
#include <inlay/heap.h>
#include <inlay/hlist.h>
#include <inlay/htable.h>
#include <inlay/interval_tree.h>
#include <inlay/list.h>
#include <inlay/llist.h>
#include <inlay/mpsc.h>
#include <inlay/pool.h>
#include <inlay/rbtree.h>
#include <inlay/ref.h>
#include <inlay/slist.h>
#include <inlay/timer_wheel.h>
#include <inlay/trie.h>
#include <linux/kref.h>
#include <linux/list.h>

#include <stdio.h>
#include <string.h>

#include "support/require.h"

/* Where the linker begins the program, from which addr2line counts. */
extern const char program_start[] __asm__("__executable_start");

static const char *volatile blamed;

static void remember(const struct il_bug *bug)
{
	blamed = bug->caller;
}

/* The address is one back, inside the call. */
static void print_blame(int line)
{
	require(blamed, "line %d drew no report", line);
	printf("%d %#jx\n", line, (uintmax_t)((uintptr_t)blamed - 1 - (uintptr_t)program_start));
	blamed = NULL;
}

#define MISUSE(call)                   \
	do {                           \
		call;                  \
		print_blame(__LINE__); \
	} while (0)

static void misuse_arena(void)
{
	struct il_arena arena, other;

	il_arena_init(&arena, NULL);
	il_arena_init(&other, NULL);

	const struct il_arena_mark mark = il_arena_get_mark(&arena);

	MISUSE(il_arena_rewind(&other, mark));
	il_arena_clear(&arena);
	MISUSE(il_arena_rewind(&arena, mark));
}

static void destroy_own_pool(void *object, void *pool)
{
	(void)object;
	MISUSE(il_pool_destroy(*(struct il_pool **)pool));
}

static void misuse_pool(void)
{
	static struct il_pool *pool;
	const struct il_pool_options options = { .dtor = destroy_own_pool, .arg = &pool };
	il_handle handle;

	require((pool = il_pool_create(64, 8, &options)));

	void *const object = il_pool_add(pool, &handle);

	require(object && !il_pool_remove(pool, handle));
	memset(object, 0x11, 64);
	if (!IL_DEBUG_)
		require(il_pool_add(pool, NULL)); /* takes the spoiled link for the next add */
	MISUSE(require(!il_pool_add(pool, NULL)));
	il_pool_destroy(pool);
	if (IL_DEBUG_) {
		require((pool = il_pool_create(64, 8, NULL)) && il_pool_add(pool, NULL));
		MISUSE(il_pool_destroy(pool));
	}
}

static void misuse_htable(void)
{
	static struct il_htable table, other;
	static struct il_htable_node node, heir;

	il_htable_add(&node, &table, 1);
	MISUSE(il_htable_del(&node, &other));
	MISUSE(require(!il_htable_scan(&table, 0, NULL, NULL)));
#ifdef __OPTIMIZE__
	MISUSE(il_htable_replace(&node, &heir, &other));
	MISUSE(il_htable_replace(&node, &node, &table));
#endif
	if (IL_DEBUG_)
		MISUSE(il_htable_add(&node, &table, 1));
	require(!il_htable_linked(&heir));
}

struct job {
	struct il_heap_node node;
};

static bool never_less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	(void)a, (void)b;
	return false;
}

static void misuse_heap(void)
{
	static struct il_heap heap, other;
	static struct job job;
	struct job *pos;

	il_heap_add(&job.node, &heap, never_less);
	if (IL_DEBUG_) {
		MISUSE(il_heap_add(&job.node, &heap, never_less));
		MISUSE(il_heap_del(&job.node, &other, never_less));
	}
	MISUSE(il_heap_for_each_entry(pos, &heap, node) il_heap_del(&job.node, &heap, never_less));
}

static void misuse_trie(void)
{
	static struct il_trie trie, other;
	static struct il_trie_node node, heir;

	MISUSE(il_trie_find_add(&node, &trie, "a", SIZE_MAX));
	require(!il_trie_find_add(&node, &trie, "a", 8));
	if (IL_DEBUG_) {
		MISUSE(il_trie_find_add(&node, &trie, "b", 8));
		MISUSE(il_trie_del(&node, &other));
		MISUSE(il_trie_replace(&node, &heir, &trie, "b"));
	}
}

static void misuse_timers(void)
{
	static struct il_timer_wheel wheel;

	MISUSE(require(!il_timer_wheel_timeout(&wheel, 0, 0)));
	MISUSE(require(!il_timer_wheel_timeout_at_most(&wheel, 0, 0, 1)));
}

static struct il_ref released;

/* The report is this function's last act, and must not become a tail call. */
static __attribute__((__noinline__, __flatten__)) void get_last(int *line)
{
	*line = __LINE__, il_ref_get(&released);
}

static void misuse_counts(void)
{
	static struct kref kref;
	int line;

	get_last(&line);
	print_blame(line);
	MISUSE(il_ref_get(&released));
	MISUSE(require(!il_ref_put(&released)));
	MISUSE(kref_get(&kref));
}

struct item {
	struct il_list_node link;
};

static void misuse_lists(void)
{
	static struct il_list list;
	static struct item item;
	static struct il_hlist hlist;
	static struct il_hlist_node hnode;
	static struct il_slist slist;
	static struct il_slist_node snode;
	static struct list_head zeroed;
	struct item *pos;

	il_list_add(&item.link, &list);
	MISUSE(il_list_add(&item.link, &list));
	MISUSE(il_list_add_tail(&item.link, &list));
	item.link.next = NULL;
	MISUSE(il_list_del(&item.link));
	MISUSE(il_list_move_tail(&item.link, &list));
	MISUSE(il_list_for_each_entry(pos, &list, link) continue);

	il_hlist_add(&hnode, &hlist);
	MISUSE(il_hlist_add(&hnode, &hlist));
	il_slist_add(&snode, &slist);
	MISUSE(il_slist_add_tail(&snode, &slist));
	MISUSE(list_del(&zeroed));
}

static void misuse_queues(void)
{
	static struct il_llist llist;
	static struct il_llist_node lnode;
	static struct il_mpsc queue;
	static struct il_mpsc_node qnode;

	il_llist_add(&lnode, &llist);
	MISUSE(il_llist_add(&lnode, &llist));
	il_mpsc_push(&qnode, &queue);
	MISUSE(il_mpsc_push(&qnode, &queue));
}

static void misuse_trees(void)
{
	static struct il_rbtree tree;
	static struct il_rb_node node;
	static struct il_interval_tree intervals;
	static struct il_interval_node interval;

	il_rbtree_link(&node, NULL, false, &tree);
	MISUSE(il_rbtree_link(&node, NULL, false, &tree));
	require(!il_interval_tree_insert(&interval, &intervals));
	MISUSE(il_interval_tree_insert(&interval, &intervals));
}

int main(void)
{
	il_bug_set_handler(remember);
	misuse_arena();
	misuse_pool();
	misuse_htable();
	misuse_heap();
	misuse_trie();
	misuse_timers();
	misuse_counts();
	if (IL_DEBUG_) {
		misuse_lists();
		misuse_queues();
		misuse_trees();
	}
	return 0;
}
