// SPDX-License-Identifier: MIT
/* Caches and zones that know their links. */
#include <inlay/inlay.h>

#include "fixture.h"

/* It has each kind of node, and each kind of head. */
struct thing {
	long key;
	struct il_list_node list_node;
	struct il_hlist_node hlist_node;
	struct il_slist_node slist_node;
	struct il_llist_node llist_node;
	struct il_mpsc_node mpsc_node;
	struct il_rb_node rb_node;
	struct il_interval_node interval_node;
	struct il_heap_node heap_node;
	struct il_htable_node htable_node;
	struct il_timer timer;
	struct il_trie_node trie_node;
};

struct holder {
	struct il_list list;
	struct il_hlist hlist;
	struct il_slist slist;
	struct il_llist llist;
	struct il_mpsc mpsc;
	struct il_rbtree rbtree;
	struct il_interval_tree interval_tree;
	struct il_heap heap;
	struct il_htable htable;
	struct il_timer_wheel wheel;
	struct il_trie trie;
};

#define NODES                                                                             \
	list_node, hlist_node, slist_node, llist_node, mpsc_node, rb_node, interval_node, \
		heap_node, htable_node, timer, trie_node
#define HEADS list, hlist, slist, llist, mpsc, rbtree, interval_tree, heap, htable, wheel, trie

IL_CACHE_DEFINE(things, struct thing, NODES);
IL_CACHE_DEFINE(holders, struct holder, HEADS);

static const char *const node_names[] = { "list_node",	   "hlist_node", "slist_node",
					  "llist_node",	   "mpsc_node",	 "rb_node",
					  "interval_node", "heap_node",	 "htable_node",
					  "timer",	   "trie_node" };
static const char *const head_names[] = { "list",   "hlist",  "slist",	       "llist",
					  "mpsc",   "rbtree", "interval_tree", "heap",
					  "htable", "wheel",  "trie" };
static const unsigned modes[] = { 0, IL_CACHE_CHECK_FREE, IL_CACHE_DEBUG };

static bool rb_less(const struct il_rb_node *a, const struct il_rb_node *b)
{
	return a < b;
}

static bool heap_less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	return a < b;
}

static void put_in(struct thing *thing, struct holder *holder, size_t kind)
{
	if (kind == 0)
		il_list_add(&thing->list_node, &holder->list);
	else if (kind == 1)
		il_hlist_add(&thing->hlist_node, &holder->hlist);
	else if (kind == 2)
		il_slist_add(&thing->slist_node, &holder->slist);
	else if (kind == 3)
		il_llist_add(&thing->llist_node, &holder->llist);
	else if (kind == 4)
		il_mpsc_push(&thing->mpsc_node, &holder->mpsc);
	else if (kind == 5)
		il_rbtree_add(&thing->rb_node, &holder->rbtree, rb_less);
	else if (kind == 6)
		il_interval_tree_insert(&thing->interval_node, &holder->interval_tree);
	else if (kind == 7)
		il_heap_add(&thing->heap_node, &holder->heap, heap_less);
	else if (kind == 8)
		il_htable_add(&thing->htable_node, &holder->htable, 42);
	else if (kind == 9)
		il_timer_arm(&thing->timer, &holder->wheel, 5000);
	else
		require(!il_trie_find_add(&thing->trie_node, &holder->trie, NULL, 0));
}

static void take_out(struct thing *thing, struct holder *holder, size_t kind)
{
	if (kind == 0)
		il_list_del(&thing->list_node);
	else if (kind == 1)
		il_hlist_del(&thing->hlist_node);
	else if (kind == 2)
		require(il_slist_pop(&holder->slist));
	else if (kind == 3)
		require(il_llist_pop(&holder->llist));
	else if (kind == 4)
		require(il_mpsc_pop(&holder->mpsc));
	else if (kind == 5)
		il_rbtree_erase(&thing->rb_node, &holder->rbtree);
	else if (kind == 6)
		il_interval_tree_erase(&thing->interval_node, &holder->interval_tree);
	else if (kind == 7)
		require(il_heap_pop(&holder->heap, heap_less));
	else if (kind == 8)
		il_htable_del(&thing->htable_node, &holder->htable);
	else if (kind == 9)
		require(il_timer_cancel(&thing->timer));
	else
		il_trie_del(&thing->trie_node, &holder->trie);
	if (kind == 8)
		il_htable_destroy(&holder->htable);
}

static void expect_report(const char *what, const void *object, const char *cache,
			  const char *member, const char *state)
{
	const struct il_bug bug = test_last_bug();
	char line[100];

	snprintf(line, sizeof(line), "bytes\n  member \"%s\" is %s\n", member, state);
	require(test_bug_count() == 1 && !strcmp(bug.what, what) && bug.object == object,
		"%u reports for %s, the last: %s", test_bug_count(), member, bug.what);
	require(strstr(bug.detail, cache) && strstr(bug.detail, line), "%s", bug.detail);
	test_catch_bugs();
}

static void expect_linked(const struct thing *thing, const char *member)
{
	expect_report("free of a linked object", thing, "thing", member, "still linked");
}

Test(slab, a_linked_object_is_refused_by_every_free_with_the_members_name)
{
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		const struct il_cache_options options = { .flags = modes[mode] };
		struct things *things = things_create(&options);
		struct holders *holders = holders_create(&options);

		test_catch_bugs();
		for (size_t kind = 0; kind < COUNT_OF(node_names); kind++) {
			struct thing *thing = things_alloc(things), *other = things_alloc(things);
			struct holder *holder = holders_alloc(holders);

			put_in(thing, holder, kind);
			things_free(things, thing);
			expect_linked(thing, node_names[kind]);
			il_cache_free(things_cache(things), thing);
			expect_linked(thing, node_names[kind]);
			il_free(thing);
			expect_linked(thing, node_names[kind]);
			things_free_bulk(things, 2, (struct thing *[]){ thing, other });
			expect_linked(thing, node_names[kind]);
			holders_free(holders, holder);
			expect_report("free of a linked object", holder, "struct holder",
				      head_names[kind], "not empty");
			cr_assert_eq(stats_of(things_cache(things)).live, 1);

			take_out(thing, holder, kind);
			things_free(things, thing);
			holders_free(holders, holder);
		}
		cr_assert_eq(test_bug_count(), 0);
		cr_assert(!things_destroy(things) && !holders_destroy(holders));
	}
}

static bool has_clear_links(const struct thing *thing)
{
	static const struct thing zero;
	const size_t start = offsetof(struct thing, list_node);

	return !memcmp((const char *)thing + start, &zero, sizeof(zero) - start);
}

Test(slab, objects_are_handed_out_unlinked_by_every_call)
{
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		struct things *things =
			things_create(&(struct il_cache_options){ .flags = modes[mode] });
		struct thing *all[300];

		for (int way = 0; way < 4; way++) {
			if (way == 3)
				cr_assert(things_alloc_bulk(things, COUNT_OF(all), all));
			for (size_t i = 0; i < COUNT_OF(all); i++) {
				if (way == 2)
					all[i] = il_cache_alloc(things_cache(things));
				else if (way < 2)
					all[i] = things_alloc(things);
				require(has_clear_links(all[i]));

				/* What a removal may leave, and the next owner must not get. */
				all[i]->htable_node.hash = all[i]->interval_node.last = 7;
			}
			things_free_bulk(things, COUNT_OF(all), all);
		}
		cr_assert_eq(things_destroy(things), 0);
	}
}

static int set_hash(void *object, void *soiling)
{
	struct thing *const thing = object;

	require(has_clear_links(thing));
	if (*(bool *)soiling) {
		memset(thing, 0xff, sizeof(*thing));
		return -EIO;
	}
	thing->htable_node.hash = 42;
	return 0;
}

Test(slab, links_are_cleared_before_a_constructor_and_not_after)
{
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		bool soiling = true;
		struct things *things = things_create(&(struct il_cache_options){
			.flags = modes[mode], .ctor = set_hash, .arg = &soiling });

		cr_assert(!things_alloc(things) && errno == EIO);
		soiling = false;
		for (int round = 0; round < 4; round++) {
			struct thing *thing = round % 2 ? things_alloc(things) :
							  il_cache_alloc(things_cache(things));

			cr_assert_eq(thing->htable_node.hash, 42);
			things_free(things, thing);
		}
		cr_assert_eq(things_destroy(things), 0);
	}
}

Test(slab, a_bad_free_is_named_before_any_link_is_read, WITH_SLABS)
{
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		struct il_cache *cache = il_cache_create(
			"big", MIB, 0,
			&(struct il_cache_options){ .flags = modes[mode],
						    .links = IL_LINKS(struct thing, timer) });
		struct things *things =
			things_create(&(struct il_cache_options){ .flags = modes[mode] });
		struct thing *big = il_cache_alloc(cache), *thing = things_alloc(things);

		test_catch_bugs();
		things_free(things, thing);
		things_free(things, thing);
		cr_assert(test_bug_count() == 1 && !strcmp(test_last_bug().what, "double free"));
		il_cache_free(cache, big);
		il_cache_shrink(cache);
		il_cache_free(cache, big);
		cr_assert_eq(test_bug_count(), 2);
		cr_assert_str_eq(test_last_bug().what, "free of a foreign pointer");
		cr_assert(!il_cache_destroy(cache) && !things_destroy(things));
	}
}

Test(slab, typed_calls_take_no_lock_and_obey_the_caches_settings, WITHOUT_CHECKER)
{
	struct things *things = things_create(NULL);
	struct il_cache_info info;

	things_free(things, things_zalloc(things));
	things_free(things, NULL);

	const long locks = ledger().locks;

	things_free(things, things_alloc(things));
	il_cache_free(things_cache(things), il_cache_alloc(things_cache(things)));
	cr_assert_eq(ledger().locks, locks);

	things_set_limit(things, 1);

	struct thing *const only = things_alloc(things);

	cr_assert(only && !things_alloc(things) && errno == ENOSPC);
	things_free(things, only);

	/* An injected failure strikes even if the magazine has an object to give. */
	things_set_limit(things, 0);
	for (int i = 0; i < 3; i++)
		things_free(things, things_alloc(things));
	il_cache_fail_every(things_cache(things), 1);
	cr_assert(!things_alloc(things) && errno == ENOMEM);
	cr_assert_gt(things_shrink(things), 0);
	things_stats(things, &info);
	cr_assert_str_eq(info.name, "struct thing");
	cr_assert_eq(things_destroy(things), 0);
}

Test(slab, links_must_fit_and_are_copied)
{
	const size_t extent = offsetof(struct thing, hlist_node) + sizeof(struct il_hlist_node);
	struct il_links *links = malloc(sizeof(*links));
	char *const name = strdup("lru");

	*links = *IL_LINKS(struct thing, hlist_node, list_node);
	links->members_[1].name = name;

	const struct il_cache_options options = { .links = links };

	cr_assert(!il_cache_create("thing", extent - 1, 0, &options) && errno == EINVAL);
	cr_assert(!things_create(&options) && errno == EINVAL);

	struct il_cache *cache = il_cache_create("thing", extent, 0, &options);
	struct il_zone *zone = il_zone_create("thing", &options);

	free(name);
	free(links);

	struct thing *thing = il_cache_alloc(cache), *sized = il_zone_alloc(zone, extent);
	struct il_list list = IL_LIST_INIT;

	test_catch_bugs();
	cr_assert(!il_zone_alloc(zone, extent - 1) && errno == EINVAL);
	cr_assert(!il_zone_realloc(zone, sized, extent - 1) && errno == EINVAL);
	il_list_add(&thing->list_node, &list);
	il_list_add(&sized->list_node, &list);
	il_cache_free(cache, thing);
	expect_linked(thing, "lru");
	il_zone_free(zone, sized, extent);
	expect_linked(sized, "lru");
	cr_assert(!il_zone_realloc(zone, sized, extent + 1) && errno == EINVAL);
	expect_report("realloc of a linked object", sized, "thing-48", "lru", "still linked");

	const struct il_allocator *const allocator = il_zone_allocator(zone);

	cr_assert(test_bug_count() == 1 && !allocator->alloc(allocator->arg, 100, 8));
	il_list_del(&thing->list_node);
	il_list_del(&sized->list_node);
	il_cache_free(cache, thing);
	il_zone_free(zone, il_zone_realloc(zone, sized, 5000), 5000);
	cr_assert(!il_cache_destroy(cache) && !il_zone_destroy(zone));
}

struct removal {
	struct holder holder;
	bool forget_timer;
};

static void relink(void *from, void *to, void *arg)
{
	struct thing *const old = from, *const thing = to;
	struct removal *const removal = arg;

	require(!il_list_linked(&thing->list_node) && !il_timer_pending(&thing->timer));
	require(!il_htable_linked(&thing->htable_node) && thing->htable_node.hash == 42);
	require(!il_interval_tree_linked(&thing->interval_node) && thing->interval_node.last == 9);
	require(il_timer_expires(&thing->timer) == 5000);
	il_list_replace(&old->list_node, &thing->list_node);
	il_htable_replace(&old->htable_node, &thing->htable_node, &removal->holder.htable);
	il_interval_tree_replace(&old->interval_node, &thing->interval_node,
				 &removal->holder.interval_tree);
	if (!removal->forget_timer)
		il_timer_replace(&old->timer, &thing->timer);
}

/* Leaves two live objects in a slab, on a page each. */
static void scatter(struct things *things, struct thing **first, struct thing **last)
{
	struct thing *all[200];

	cr_assert(things_alloc_bulk(things, COUNT_OF(all), all));
	things_free_bulk(things, COUNT_OF(all) - 2, all + 1);
	things_shrink(things);
	*first = all[0];
	*last = all[COUNT_OF(all) - 1];
}

Test(slab, a_move_unlinks_the_copy_and_reports_what_relink_forgot)
{
	static struct removal removal;
	const size_t kinds[] = { 0, 6, 8 };

	for (size_t round = 0; round < 2 * COUNT_OF(modes); round++) {
		struct things *things =
			things_create(&(struct il_cache_options){ .flags = modes[round / 2] });
		struct thing *old, *bystander;

		scatter(things, &old, &bystander);
		removal.forget_timer = round % 2;
		old->interval_node.last = 9;
		for (size_t i = 0; i < COUNT_OF(kinds); i++)
			put_in(old, &removal.holder, kinds[i]);
		put_in(old, &removal.holder, 9);
		test_catch_bugs();

		struct thing *const thing = il_move(old, relink, &removal);

		cr_assert_neq(thing, old, "round %zu", round);
		things_free(things, bystander);
		cr_assert_eq(stats_of(things_cache(things)).live, 1U + removal.forget_timer);
		if (removal.forget_timer) {
			expect_report("link that relink left behind", old, "thing", "timer",
				      "still linked");
			cr_assert(il_timer_cancel(&old->timer));
			things_free(things, old);
		}
		il_timer_cancel(&thing->timer);
		for (size_t i = 0; i < COUNT_OF(kinds); i++)
			take_out(thing, &removal.holder, kinds[i]);
		things_free(things, thing);
		cr_assert_eq(test_bug_count(), 0);
		cr_assert_eq(things_destroy(things), 0);
	}
}

Test(slab, objects_that_relink_left_behind_count_in_the_peak, WITH_SLABS)
{
	enum {
		PEAK = 200,
		KEPT = 120
	};

	for (size_t limit = 0; limit <= 10000; limit += 10000) {
		struct things *things = things_create(&(struct il_cache_options){ .limit = limit });
		struct thing *all[PEAK], *copies[KEPT];
		struct il_list list;

		il_list_init(&list);
		cr_assert(things_alloc_bulk(things, PEAK, all));

		/* Two in five go, so that the slab is sparse and has no whole page to release. */
		for (size_t i = 0, kept = 0; i < PEAK; i++) {
			if (i % 5 < 3)
				all[kept++] = all[i];
			else
				things_free(things, all[i]);
		}
		things_shrink(things);
		test_catch_bugs();
		for (size_t i = 0; i < KEPT; i++) {
			il_list_add(&all[i]->list_node, &list);
			copies[i] = il_move(all[i], NULL, NULL);
		}
		cr_assert_eq(test_bug_count(), KEPT);
		for (size_t i = 0; i < KEPT; i++)
			il_list_del(&all[i]->list_node);
		things_free_bulk(things, KEPT, all);
		things_free_bulk(things, KEPT, copies);

		/* Only a cache with a limit promises that its peak is not too high. */
		const size_t peak = stats_of(things_cache(things)).peak;

		cr_assert(limit ? peak == 2 * KEPT : peak >= 2 * KEPT, "the peak is %zu", peak);
		cr_assert_eq(things_destroy(things), 0);
	}
}
