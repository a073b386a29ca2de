// SPDX-License-Identifier: MIT
/* Needs no C library, no heap and little stack: whatever is large is static. */
#include <inlay/inlay.h>

#include "../../support/pool_bytes.h"
#include "selftest.h"

#define N 256U
#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)

/*
 * A kernel cannot abort as require() does, so a test returns its failure. It returns at once, since
 * later steps would follow the links that were just found wrong.
 */
#define CHECK(condition)                                                     \
	do {                                                                 \
		if (!(condition))                                            \
			return "selftest.c:" TEXT(__LINE__) ": " #condition; \
	} while (0)

/* A stored format is 32-bit words in the machine's byte order. This checks its size too. */
#define BYTES_ARE(object, ...)                                          \
	(sizeof(object) == sizeof((const uint32_t[]){ __VA_ARGS__ }) && \
	 !__builtin_memcmp(&(object), (const uint32_t[]){ __VA_ARGS__ }, sizeof(object)))

uint64_t il_selftest_seed = 1;
bool il_selftest_sabotage;

static struct item {
	uint32_t key;
	struct il_list_node list;
	struct il_hlist_node hlist;
	struct il_slist_node slist;
	struct il_rb_node rb;
	struct il_interval_node interval;
	struct il_heap_node heap;
	struct il_trie_node trie;
	unsigned char prefix[12];
	struct il_timer timer;
	struct il_htable_node htable;
	il_handle handle;
} items[N];

/* The model: the items by key, and by address where keys are equal. */
static struct item *sorted[N];

static struct il_arena arena;
static char memory[256 << 10];
static unsigned int bugs;

static void count_bug(const struct il_bug *bug)
{
	(void)bug;
	bugs++;
}

static void set_up(void)
{
	__builtin_memset(items, 0, sizeof(items));
	for (uint32_t i = 0; i < N; i++) {
		uint32_t at = i;

		items[i].key = (uint32_t)il_hash_u32(i, il_selftest_seed) % N;
		for (; at && sorted[at - 1]->key > items[i].key; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = &items[i];
	}
	il_arena_init_fixed(&arena, memory, sizeof(memory));
	bugs = 0;
}

static int list_cmp(void *priv, const struct il_list_node *a, const struct il_list_node *b)
{
	(void)priv;
	return (int)il_container_of(a, struct item, list)->key -
	       (int)il_container_of(b, struct item, list)->key;
}

static const char *list_sorts_stably(void)
{
	struct il_list list = IL_LIST_INIT;
	struct item *pos, *next;
	uint32_t n = 0;

	for (uint32_t i = 0; i < N; i++)
		il_list_add_tail(&items[i].list, &list);
	il_list_sort(NULL, &list, list_cmp);
	il_list_for_each_entry(pos, &list, list)
		CHECK(n < N && pos == sorted[n++]);
	CHECK(n == N && !pos);
	il_list_for_each_entry_safe_reverse(pos, next, &list, list) {
		CHECK(n && pos == sorted[--n]);
		il_list_del(&pos->list);
	}
	CHECK(!n && il_list_empty(&list) && !il_list_linked(&items[0].list));
	return NULL;
}

static const char *hlist_and_slist_keep_order(void)
{
	struct il_hlist stack = IL_HLIST_INIT;
	struct il_slist queue = IL_SLIST_INIT;

	for (uint32_t i = 0; i < N; i++) {
		il_hlist_add(&sorted[i]->hlist, &stack);
		il_slist_add_tail(&sorted[i]->slist, &queue);
	}
	for (uint32_t i = 0; i < N; i += 2)
		il_hlist_del(&sorted[i]->hlist);
	for (uint32_t i = 0; i < N; i += 2)
		CHECK(il_hlist_pop(&stack) == &sorted[N - 1 - i]->hlist);
	for (uint32_t i = 0; i < N; i++)
		CHECK(il_slist_pop(&queue) == &sorted[i]->slist);
	CHECK(il_hlist_empty(&stack) && il_slist_empty(&queue));
	return NULL;
}

/* The reader stands on the first item while all are deleted and another is added. */
static const char *rcu_reader_finds_its_way_out(void)
{
	struct il_hlist chain = IL_HLIST_INIT;
	struct il_list list = IL_LIST_INIT;
	struct item *pos;
	uint32_t n = 0;

	for (uint32_t i = 0; i < N - 1; i++) {
		il_list_add_tail_rcu(&items[i].list, &list);
		il_hlist_add_rcu(&items[i].hlist, &chain);
	}
	pos = il_list_first_entry_rcu(&list, struct item, list);
	for (uint32_t i = 0; i < N - 1; i++)
		il_list_del_rcu(&items[i].list);
	CHECK(il_list_empty(&list) && !il_list_linked(&pos->list));
	il_list_add_rcu(&items[N - 1].list, &list);
	il_list_for_each_entry_from_rcu(pos, &list, list)
		CHECK(n < N - 1 && pos == &items[n++]);
	il_hlist_for_each_entry_rcu(pos, &chain, hlist) {
		CHECK(n && pos == &items[--n]);
		il_hlist_del_rcu(&pos->hlist);
	}
	CHECK(!n && il_hlist_empty(&chain) && il_list_is_singular(&list));
	return NULL;
}

#if IL_HAVE_LLIST && IL_HAVE_MPSC && IL_HAVE_REF
static const char *llist_mpsc_and_ref_see_first_and_last(void)
{
	struct il_llist_node stacked[4] = { IL_LLIST_NODE_INIT };
	struct il_mpsc_node queued[4] = { IL_MPSC_NODE_INIT };
	struct il_llist stack = IL_LLIST_INIT;
	struct il_mpsc queue = IL_MPSC_INIT;
	struct il_ref ref = IL_REF_INIT;

	for (uint32_t i = 0; i < 4; i++) {
		CHECK(il_llist_add(&stacked[i], &stack) == !i);
		CHECK(il_mpsc_push(&queued[i], &queue) == !i);
		il_ref_get(&ref);
	}
	for (uint32_t i = 0; i < 4; i++) {
		CHECK(il_llist_pop(&stack) == &stacked[3 - i]);
		CHECK(il_mpsc_pop(&queue) == &queued[i]);
		CHECK(!il_ref_put(&ref));
	}
	CHECK(il_llist_empty(&stack) && il_mpsc_empty(&queue));
	CHECK(il_ref_put(&ref) && !il_ref_get_unless_zero(&ref));
	return NULL;
}
#endif

static bool rb_less(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return il_container_of(a, struct item, rb)->key < il_container_of(b, struct item, rb)->key;
}

static const char *rbtree_stays_ordered_and_balanced(void)
{
	struct il_rbtree tree = IL_RBTREE_INIT;
	struct item *pos;
	uint32_t n = 0;

	for (uint32_t i = 0; i < N; i++)
		il_rbtree_add(&items[i].rb, &tree, rb_less);
	il_rbtree_for_each_entry(pos, &tree, rb)
		CHECK(n < N && pos == sorted[n++]);
	CHECK(n == N);
	for (uint32_t i = 0; i < N; i++) {
		CHECK(!il_rbtree_check(&tree, rb_less));
		il_rbtree_erase(&items[i].rb, &tree);
	}
	CHECK(il_rbtree_empty(&tree));
	return NULL;
}

static const char *interval_tree_finds_every_overlap(void)
{
	struct il_interval_tree tree = IL_INTERVAL_TREE_INIT;
	struct item *pos;

	for (uint32_t i = 0; i < N; i++) {
		il_interval_tree_node_init(&items[i].interval, (uint64_t)items[i].key << 32,
					   (uint64_t)(items[i].key + i % 16) << 32);
		CHECK(!il_interval_tree_insert(&items[i].interval, &tree));
	}
	for (uint32_t i = 0; i < N; i++) {
		const uint64_t at = (uint64_t)i << 32;
		int missed = 0;

		for (uint32_t j = i; j < N; j++)
			missed += items[j].interval.start <= at && at <= items[j].interval.last;
		il_interval_tree_for_each_overlap(pos, &tree, at, at, interval) {
			CHECK(pos->interval.start <= at && at <= pos->interval.last);
			missed--;
		}
		CHECK(!missed && !il_interval_tree_check(&tree));
		il_interval_tree_erase(&items[i].interval, &tree);
	}
	return NULL;
}

static bool heap_less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	return il_container_of(a, struct item, heap)->key <
	       il_container_of(b, struct item, heap)->key;
}

static const char *heap_pops_the_least(void)
{
	struct il_heap heap = IL_HEAP_INIT;

	for (uint32_t i = 0; i < N; i++)
		il_heap_add(&items[i].heap, &heap, heap_less);
	for (uint32_t i = 1; i < N; i += 2)
		il_heap_del(&sorted[i]->heap, &heap, heap_less);
	CHECK(!il_heap_check(&heap, heap_less));
	for (uint32_t i = 0; i < N; i += 2) {
		const struct item *least = il_heap_pop_entry(&heap, heap_less, struct item, heap);

		CHECK(least && least->key == sorted[i]->key);
	}
	CHECK(il_heap_empty(&heap));
	return NULL;
}

/* A prefix is the key, zeros and then the index, cut short for the first item with each key. */
static const char *trie_sorts_and_finds_the_longest_prefix(void)
{
	struct il_trie trie = IL_TRIE_INIT;
	struct item *pos, *next, *shortest = NULL;
	uint32_t n = 0;

	for (uint32_t i = 0; i < N; i++) {
		const bool first = !i || sorted[i - 1]->key != sorted[i]->key;

		pos = sorted[i];
		pos->prefix[0] = (unsigned char)pos->key;
		pos->prefix[11] = (unsigned char)i;
		CHECK(!il_trie_find_add(&pos->trie, &trie, pos->prefix, first ? 8 + i % 80 : 96));
	}
	il_trie_for_each_entry(pos, &trie, trie) {
		CHECK(n < N && pos == sorted[n++]);
		if (pos->trie.bits < 96)
			shortest = pos;
		CHECK(il_trie_find(pos->prefix, &trie, pos->trie.bits) == &pos->trie);
		CHECK(il_trie_find_longest(pos->prefix, &trie, 96) == &pos->trie);
		CHECK(shortest && il_trie_find_longest(pos->prefix, &trie, 95) == &shortest->trie);
	}
	CHECK(n == N);
	il_trie_for_each_entry_safe(pos, next, &trie, trie) {
		CHECK(!il_trie_check(&trie));
		il_trie_del(&pos->trie, &trie);
	}
	CHECK(il_trie_empty(&trie));
	return NULL;
}

/* Grows with the key, and reaches every level of the wheel. */
static uint64_t tick_of(const struct item *item)
{
	return (1ULL << item->key / 4) + item->key;
}

static const char *timers_expire_on_their_tick(void)
{
	static struct il_timer_wheel wheel;

	il_timer_wheel_init(&wheel);
	il_timer_arm(&items[0].timer, &wheel, 5000001);
	CHECK(il_timer_wheel_timeout(&wheel, 0, 1000000000) == 6);
	CHECK(il_timer_cancel(&items[0].timer));
	for (uint32_t i = 0; i < N; i++)
		il_timer_arm(&items[i].timer, &wheel, tick_of(&items[i]));
	for (uint32_t i = 0; i < N; i++) {
		il_timer_wheel_advance(&wheel, tick_of(sorted[i]) - 1);
		CHECK(!il_timer_wheel_pop(&wheel));
		il_timer_wheel_advance(&wheel, tick_of(sorted[i]));
		CHECK(il_timer_wheel_pop(&wheel) == &sorted[i]->timer);
	}
	CHECK(il_timer_wheel_empty(&wheel));
	return NULL;
}

/* The SipHash values are its authors' test vectors. */
static const char *hashes_have_their_known_values(void)
{
	struct il_siphash_key key;

	for (unsigned char i = 0; i < 16; i++)
		key.bytes[i] = i;
	CHECK(il_siphash(key.bytes, 0, &key) == 0x726fdb47dd0e0e31ULL);
	CHECK(il_siphash(key.bytes, 15, &key) == 0xa129ca6149be45e5ULL);
	CHECK(il_siphash_u64(0x0706050403020100ULL, &key) == 0x93f5f5799a932462ULL);
	CHECK(il_hash_u32(0, 0) == 0xbf2b0170471a5c97ULL);
	CHECK(il_hash_u64(0x0123456789abcdefULL, 42) == 0x955bc5b7891e35beULL);
	return NULL;
}

static const char *freelist_keeps_its_format(void)
{
	struct {
		struct il_freelist_node link;
	} slots[4] = { { { 0 } } };
	struct il_freelist fl = IL_FREELIST_INIT_CAPACITY(4);

	for (uint32_t i = 0; i < 3; i++)
		CHECK(il_freelist_alloc(&fl, slots, link) == i);
	CHECK(!il_freelist_free(&fl, slots, link, 0) && !il_freelist_free(&fl, slots, link, 2));
	CHECK(il_freelist_free(&fl, slots, link, 2) == -EINVAL);
	if (il_selftest_sabotage)
		slots[2].link.next = 9;
	CHECK(!il_freelist_check(&fl, slots, link, 4, NULL));
	CHECK(BYTES_ARE(fl, 4, 3, 3, 2) && BYTES_ARE(slots, 1, 0, 1, 0));
	CHECK(il_freelist_alloc(&fl, slots, link) == 2);
	slots[0].link.next = 9;
	CHECK(il_freelist_alloc(&fl, slots, link) == IL_NO_INDEX);
	return NULL;
}

#if IL_HAVE_ATOMIC_FREELIST
static const char *atomic_freelist_keeps_its_format(void)
{
	struct {
		struct il_atomic_freelist_node link;
	} slots[4] = { { { 0 } } };
	struct il_atomic_freelist fl = IL_ATOMIC_FREELIST_INIT_CAPACITY(4);
	const bool big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

	for (uint32_t i = 0; i < 3; i++)
		CHECK(il_atomic_freelist_alloc(&fl, slots, link, 4) == i);
	CHECK(!il_atomic_freelist_free(&fl, slots, link, 4, 0));
	CHECK(!il_atomic_freelist_free(&fl, slots, link, 4, 2));
	CHECK(il_atomic_freelist_free(&fl, slots, link, 4, 2) == -EINVAL);
	CHECK(!il_atomic_freelist_check(&fl, slots, link, 4, NULL));
	CHECK(_Alignof(struct il_atomic_freelist) == 8);
	CHECK(BYTES_ARE(fl, big ? 2 : 3, big ? 3 : 2, 4, 3) && BYTES_ARE(slots, 1, 0, 1, 0));
	CHECK(il_atomic_freelist_alloc(&fl, slots, link, 4) == 2);
	return NULL;
}
#endif

static const char *index_list_keeps_its_format(void)
{
	struct {
		struct il_index_list_node link;
	} slots[4] = { { IL_INDEX_LIST_NODE_INIT } };
	struct il_index_list list = IL_INDEX_LIST_INIT;

	CHECK(!il_index_list_add(&list, slots, link, 4, 0));
	CHECK(!il_index_list_add(&list, slots, link, 4, 3));
	CHECK(!il_index_list_add_tail(&list, slots, link, 4, 1));
	CHECK(il_index_list_add(&list, slots, link, 4, 1) == -EEXIST);
	CHECK(il_index_list_add(&list, slots, link, 4, 4) == -EINVAL);
	CHECK(!il_index_list_check(&list, slots, link, 4, NULL));
	CHECK(BYTES_ARE(list, 4, 2) && BYTES_ARE(slots, 2, 4, 2, 1, 0, 0, 1, 4));
	CHECK(il_index_list_pop(&list, slots, link, 4) == 3);
	slots[0].link.next = 9;
	CHECK(il_index_list_del(&list, slots, link, 4, 0) == -EINVAL);
	return NULL;
}

static const char *index_ring_keeps_its_format(void)
{
	struct il_index_ring ring = IL_INDEX_RING_INIT;
	uint32_t entries[3], index;

	for (uint32_t i = 0; i < 3; i++)
		CHECK(!il_index_ring_push(&ring, entries, 3, 10 + i));
	CHECK(il_index_ring_push(&ring, entries, 3, 13) == -ENOSPC);
	CHECK(!il_index_ring_pop(&ring, entries, 3, N, &index) && index == 10);
	CHECK(!il_index_ring_push(&ring, entries, 3, 13));
	CHECK(!il_index_ring_check(&ring, entries, 3, N, NULL));
	CHECK(BYTES_ARE(ring, [0] = 4, [16] = 1, [31] = 0) && BYTES_ARE(entries, 13, 11, 12));
	for (uint32_t i = 1; i < 4; i++)
		CHECK(!il_index_ring_pop(&ring, entries, 3, N, &index) && index == 10 + i);
	CHECK(il_index_ring_pop(&ring, entries, 3, N, &index) == -EAGAIN);
	return NULL;
}

IL_STATIC_LIST_DEFINE(pair, uint32_t, 2);

static const char *static_list_keeps_its_format(void)
{
	struct pair list = IL_STATIC_LIST_INIT;
	uint32_t value;

	CHECK(!pair_push_back(&list, 70) && !pair_push_front(&list, 80));
	CHECK(pair_push_back(&list, 90) == -ENOSPC && !pair_check(&list, NULL));
	CHECK(BYTES_ARE(list, 2, 2, 0, 0, 2, 1, 2, 0, 1, 1, 1, 2, 70, 80));
	CHECK(!pair_pop_front(&list, &value) && value == 80);
	CHECK(!pair_pop_front(&list, &value) && value == 70 && pair_empty(&list));
	return NULL;
}

static const char *arena_aligns_fills_and_rewinds(void)
{
	const struct il_arena_mark mark = il_arena_get_mark(&arena);
	const char *end = memory;

	for (uint32_t i = 0; i < N; i++) {
		const size_t size = items[i].key + 1, align = (size_t)1 << i % 8;
		const char *block = il_allocator_alloc(il_arena_allocator(&arena), size, align);

		CHECK(block && block >= end && !((uintptr_t)block & (align - 1)));
		end = block + size;
	}
	CHECK(end <= memory + sizeof(memory) && !il_arena_alloc(&arena, sizeof(memory), 1));
	il_arena_rewind(&arena, mark);
	CHECK(!il_arena_used(&arena) && !bugs);
	return NULL;
}

static const char *pool_refuses_stale_handles(void)
{
	const struct il_pool_options options = { .allocator = il_arena_allocator(&arena) };
	struct il_pool *pool = il_pool_create(sizeof(uint32_t), 0, &options);
	uint32_t *object, n = 0;
	il_handle heir;

	CHECK(pool);
	for (uint32_t i = 0; i < N; i++) {
		object = il_pool_add(pool, &items[i].handle);
		CHECK(object);
		*object = i;
	}
	for (uint32_t i = 0; i < N; i++) {
		object = il_pool_get(pool, items[i].handle);
		CHECK(object && *object == i);
		CHECK(!il_pool_remove(pool, items[i].handle) && il_pool_add(pool, &heir));
		CHECK(!il_pool_get(pool, items[i].handle));
		CHECK(il_pool_remove(pool, items[i].handle) == -ENOENT);
	}
	il_pool_for_each_entry(object, pool)
		n++;
	CHECK(n == N && il_pool_count(pool) == N);
	il_pool_destroy(pool);
	return NULL;
}

static const char *pool_keeps_its_format(void)
{
	static unsigned char bytes[sizeof(golden)];
	const struct il_pool_options options = { .allocator = il_arena_allocator(&arena) };
	struct stream stream = { .data = bytes, .end = sizeof(bytes) };
	struct il_pool *pool = golden_replay(options.allocator);
	il_handle next;

	CHECK(pool && !il_pool_save(pool, stream_write, &stream));
	CHECK(!__builtin_memcmp(bytes, golden, sizeof(golden)));
	il_pool_clear(pool);
	il_pool_destroy(pool);
	stream.at = 0;
	CHECK(!il_pool_load(&pool, GOLDEN_SIZE, 0, &options, stream_read, &stream));
	CHECK(il_pool_count(pool) == 2 && il_pool_add(pool, &next));
	CHECK(next.bits == (2ULL << 31 | (GOLDEN_GENERATION + 1)));
	il_pool_clear(pool);
	il_pool_destroy(pool);
	return NULL;
}

static bool htable_equal(const void *key, const struct il_htable_node *node)
{
	return il_container_of(node, struct item, htable) == key;
}

static const char *htable_grows_and_finds(void)
{
	const struct il_htable_options options = { .allocator = il_arena_allocator(&arena) };
	struct il_htable table;

	CHECK(!il_htable_init(&table, &options));
	for (uint32_t i = 0; i < N; i++)
		il_htable_add(&items[i].htable, &table, il_hash_u32(items[i].key, 0));
	CHECK(il_htable_count(&table) == N && il_arena_used(&arena) && !il_htable_check(&table));
	for (uint32_t i = 0; i < N; i++) {
		const uint64_t hash = il_hash_u32(items[i].key, 0);

		CHECK(il_htable_find(&items[i], &table, hash, htable_equal) == &items[i].htable);
		il_htable_del(&items[i].htable, &table);
		CHECK(!il_htable_find(&items[i], &table, hash, htable_equal));
	}
	CHECK(il_htable_empty(&table));
	il_htable_destroy(&table);
	return NULL;
}

static const char *idr_hands_out_the_lowest_and_walks_in_order(void)
{
	const struct il_idr_options options = { .allocator = il_arena_allocator(&arena) };
	static struct il_idr idr;
	const struct item *pos;
	uint32_t id, n = 0;

	CHECK(!il_idr_init(&idr, &options));
	for (uint32_t i = 0; i < N; i++) {
		CHECK(!il_idr_alloc(&idr, sorted[i], 0, ~0U, &id) && id == i);
		CHECK(!il_idr_add(&idr, ~0U - i * 0xfedcbaU, sorted[N - 1 - i]));
	}
	CHECK(il_idr_count(&idr) == 2 * N && !il_idr_check(&idr));
	CHECK(il_idr_alloc(&idr, NULL, ~0U, ~0U, &id) == -ENOSPC);
	for (uint32_t i = 0; i < N; i++) {
		CHECK(!il_idr_remove(&idr, items[i].key, NULL) && !il_idr_find(&idr, items[i].key));
		CHECK(!il_idr_alloc_cyclic(&idr, sorted[items[i].key], 0, N - 1, &id));
		CHECK(id == items[i].key);
	}
	il_idr_for_each_entry(pos, id, &idr) {
		CHECK(pos == sorted[n++ % N] && il_idr_find(&idr, id) == pos);
		CHECK(!il_idr_remove(&idr, id, NULL) && !il_idr_check(&idr));
	}
	CHECK(n == 2 * N && il_idr_empty(&idr));
	il_idr_destroy(&idr);
	return NULL;
}

static const char *misuse_reaches_the_handler(void)
{
	struct il_arena other = IL_ARENA_INIT;

	il_arena_rewind(&arena, il_arena_get_mark(&other));
	CHECK(bugs == 1);
	bugs = 0;
	return NULL;
}

/* clang-format off */
#define TEST(name) { name, "ok " #name, "not ok " #name }
/* clang-format on */

static const struct {
	const char *(*run)(void);
	const char *passed, *failed;
} tests[] = {
	TEST(list_sorts_stably),
	TEST(hlist_and_slist_keep_order),
	TEST(rcu_reader_finds_its_way_out),
#if IL_HAVE_LLIST && IL_HAVE_MPSC && IL_HAVE_REF
	TEST(llist_mpsc_and_ref_see_first_and_last),
#endif
	TEST(rbtree_stays_ordered_and_balanced),
	TEST(interval_tree_finds_every_overlap),
	TEST(heap_pops_the_least),
	TEST(trie_sorts_and_finds_the_longest_prefix),
	TEST(timers_expire_on_their_tick),
	TEST(hashes_have_their_known_values),
	TEST(freelist_keeps_its_format),
#if IL_HAVE_ATOMIC_FREELIST
	TEST(atomic_freelist_keeps_its_format),
#endif
	TEST(index_list_keeps_its_format),
	TEST(index_ring_keeps_its_format),
	TEST(static_list_keeps_its_format),
	TEST(arena_aligns_fills_and_rewinds),
	TEST(pool_refuses_stale_handles),
	TEST(pool_keeps_its_format),
	TEST(htable_grows_and_finds),
	TEST(idr_hands_out_the_lowest_and_walks_in_order),
	TEST(misuse_reaches_the_handler),
};

int il_selftest(void (*say)(const char *line))
{
	const il_bug_handler previous = il_bug_set_handler(count_bug);
	char seed[] = "seed 0x0123456789abcdef";
	int failures = 0;

	for (unsigned int i = 0; i < 16; i++)
		seed[sizeof(seed) - 2 - i] = "0123456789abcdef"[il_selftest_seed >> 4 * i & 15];
	say(seed);
	for (size_t i = 0; i < sizeof(tests) / sizeof(tests[0]); i++) {
		const char *why;

		set_up();
		why = tests[i].run();
		il_arena_destroy(&arena);
		if (!why && bugs)
			why = "the library reported misuse";
		say(why ? tests[i].failed : tests[i].passed);
		if (why) {
			say(why);
			failures++;
		}
	}
	il_bug_set_handler(previous);
	return failures;
}
