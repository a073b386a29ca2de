// SPDX-License-Identifier: MIT
#include <inlay/heap.h>

#include <string.h>

#include "support/support.h"

SUITE(heap);

struct item {
	uint64_t key;
	bool present;
	struct il_heap_node node;
};

static unsigned int comparisons;

static bool less(const struct il_heap_node *a, const struct il_heap_node *b)
{
	comparisons++;
	return il_container_of(a, struct item, node)->key <
	       il_container_of(b, struct item, node)->key;
}

static void matches_model(const struct il_heap *heap, const struct item *items, size_t n)
{
	static const struct il_heap_node unlinked;
	const struct item *first = il_heap_first_entry(heap, struct item, node), *pos;
	uint64_t present = 0, seen = 0;

	require(il_heap_check(heap, less) == 0);
	for (size_t i = 0; i < n; i++) {
		require(il_heap_linked(&items[i].node) == items[i].present);
		if (items[i].present) {
			require(first && first->key <= items[i].key);
			present |= 1ULL << i;
		} else {
			require(!memcmp(&items[i].node, &unlinked, sizeof(unlinked)));
		}
	}
	il_heap_for_each_entry(pos, heap, node) {
		require(!(seen >> (pos - items) & 1));
		seen |= 1ULL << (pos - items);
	}
	require(seen == present && il_heap_empty(heap) == !present);
	require(il_heap_count(heap) == (size_t)__builtin_popcountll(present));
}

Test(heap, follows_its_model_with_two_comparisons_a_row_at_most)
{
	uint64_t rng = test_seed();

	for (size_t n = 1; n <= 64; n *= 2) {
		struct item items[64] = { 0 };
		struct il_heap heads[2] = { IL_HEAP_INIT, IL_HEAP_INIT }, *heap = heads;

		for (int step = 0; step < 1500; step++) {
			struct item *item = &items[test_below(&rng, n)];
			uint64_t key = test_below(&rng, 2 * n);

			comparisons = 0;
			switch (test_below(&rng, 8)) {
			case 0:
				item->key = key;
				il_heap_del(&item->node, heap, less);
				item->present = false;
				break;
			case 1:
				item = il_heap_first_entry(heap, struct item, node);
				require(il_heap_pop_entry(heap, less, struct item, node) == item);
				if (item)
					item->present = false;
				break;
			default:
				item->key = key;
				if (item->present || step % 2)
					il_heap_update(&item->node, heap, less);
				else
					il_heap_add(&item->node, heap, less);
				item->present = true;
			}
			require(comparisons <= 2 * 7);

			/* The head may move at any time. */
			heads[heap == heads] = *heap;
			il_heap_init(heap);
			heap = &heads[heap == heads];
			matches_model(heap, items, n);
		}
		for (struct item *item;
		     (item = il_heap_pop_entry(heap, less, struct item, node));) {
			item->present = false;
			matches_model(heap, items, n);
		}
		cr_assert_arr_eq(&heads[0], &heads[1], sizeof(*heap));
	}
}

static void refuses_other_targets(struct il_heap *heap, struct il_heap_node **link,
				  struct item *items, size_t n)
{
	struct il_heap_node *right = *link;

	for (size_t i = 0; i <= n; i++) {
		*link = i < n ? &items[i].node : NULL;
		require(il_heap_check(heap, NULL) == (*link == right ? 0 : -EINVAL));
	}
	*link = right;
}

Test(heap, check_finds_any_wrong_link_count_or_key)
{
	for (size_t n = 1; n <= 12; n++) {
		struct item items[12] = { 0 };
		struct il_heap heap = IL_HEAP_INIT;

		for (size_t i = 0; i < n; i++) {
			items[i].key = i + 1;
			il_heap_add(&items[i].node, &heap, less);
		}
		refuses_other_targets(&heap, &heap.top_, items, n);
		for (size_t i = 0; i < n; i++) {
			refuses_other_targets(&heap, &items[i].node.parent_, items, n);
			refuses_other_targets(&heap, &items[i].node.child_[0], items, n);
			refuses_other_targets(&heap, &items[i].node.child_[1], items, n);
			items[i].key = 0;
			cr_assert_eq(il_heap_check(&heap, less), i ? -EINVAL : 0);
			items[i].key = i + 1;
		}
		for (heap.count_ = 0; heap.count_ < 30; heap.count_++)
			require(il_heap_check(&heap, less) == (heap.count_ == n ? 0 : -EINVAL));
	}
}

#ifdef IL_DEBUG
Test(heap, a_second_add_or_the_wrong_heap_is_reported_and_changes_nothing)
{
	struct item items[8] = { 0 }, before[8];
	struct il_heap heaps[2] = { IL_HEAP_INIT, IL_HEAP_INIT };

	for (int i = 0; i < 8; i++)
		il_heap_add(&items[i].node, &heaps[i % 2], less);
	memcpy(before, items, sizeof(items));
	for (int i = 0; i < 8; i++) {
		test_catch_bugs();
		il_heap_add(&items[i].node, &heaps[0], less);
		il_heap_del(&items[i].node, &heaps[!(i % 2)], less);
		il_heap_update(&items[i].node, &heaps[!(i % 2)], less);
		cr_assert_eq(test_bug_count(), 3);
		cr_assert_eq(test_last_bug().object, &items[i].node);
		cr_assert_arr_eq(items, before, sizeof(items));
		cr_assert_eq(il_heap_check(&heaps[!(i % 2)], less), 0);
	}
}
#endif

Test(heap, replace_takes_over_any_place_without_comparing)
{
	for (size_t n = 1; n <= 16; n++) {
		struct item items[32] = { 0 };
		struct il_heap heap = IL_HEAP_INIT;

		for (size_t i = 0; i < n; i++) {
			items[i].key = items[n + i].key = i * 7 % 5;
			items[i].present = true;
			il_heap_add(&items[i].node, &heap, less);
		}
		for (size_t i = 0; i < n; i++) {
			comparisons = 0;
			il_heap_replace(&items[i].node, &items[n + i].node, &heap);
			require(!comparisons);
			items[i].present = false;
			items[n + i].present = true;
			matches_model(&heap, items, 2 * n);
		}
#ifdef IL_DEBUG
		test_catch_bugs();
		il_heap_replace(&items[n].node, &items[2 * n - 1].node, &heap);
		il_heap_replace(&items[0].node, &items[n - 1].node, &heap);
		il_heap_replace(&items[n].node, &items[0].node, &(struct il_heap)IL_HEAP_INIT);
		cr_assert_eq(test_bug_count(), 3);
		matches_model(&heap, items, 2 * n);
#endif
	}
}
