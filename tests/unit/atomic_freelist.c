// SPDX-License-Identifier: MIT
#include <inlay/atomic_freelist.h>
#include <sched.h>
#include <string.h>

#include "shared.h"
#include "support/support.h"

SUITE(atomic_freelist);

#define N 8
#define PARENT 1
#define PEER 2

struct slot {
	uint32_t owner;
	struct il_atomic_freelist_node link;
};

struct region {
	struct il_atomic_freelist fl;
	uint32_t rounds;
	struct slot slots[N];
};

static uint32_t take(struct region *r)
{
	return il_atomic_freelist_alloc(&r->fl, r->slots, link, N);
}

static int give(struct region *r, uint32_t index)
{
	return il_atomic_freelist_free(&r->fl, r->slots, link, N, index);
}

static int check(const struct region *r, struct il_index_report *report)
{
	return il_atomic_freelist_check(&r->fl, r->slots, link, N, report);
}

static uint32_t count(const struct region *r)
{
	return il_atomic_freelist_count(&r->fl, r->slots, link, N);
}

Test(atomic_freelist, answers_as_the_plain_free_list_does)
{
	struct {
		struct il_freelist_node link;
	} twins[N];
	struct il_freelist twin = IL_FREELIST_INIT;
	uint64_t state = test_seed();
	struct region r;

	memset(&r, 0xa5, sizeof(r));
	il_atomic_freelist_init(&r.fl, 0);
	for (uint32_t step = 0; step < 4000; step++) {
		uint32_t i = test_below(&state, N + 2) - 1,
			 size = test_below(&state, step / 450 + 1);

		if (test_below(&state, 3))
			require(give(&r, i) == il_freelist_free(&twin, twins, link, i));
		else
			require(take(&r) == il_freelist_alloc(&twin, twins, link));
		require(il_atomic_freelist_grow(&r.fl, size) == il_freelist_grow(&twin, size));
		require(il_atomic_freelist_capacity(&r.fl) == il_freelist_capacity(&twin));
		require(il_atomic_freelist_in_use(&r.fl, r.slots, link, N, i) ==
			il_freelist_in_use(&twin, twins, link, i));
		require(il_atomic_freelist_next_used(&r.fl, r.slots, link, N, i) ==
			il_freelist_next_used(&twin, twins, link, i));
		require(count(&r) == il_freelist_count(&twin) && !check(&r, NULL));
	}
}

/* Slots 0, 2 and 4 are in use, and the chain is 1, 3. */
static struct region example(void)
{
	struct region r = { .fl = IL_ATOMIC_FREELIST_INIT_CAPACITY(N) };

	for (uint32_t i = 0; i < 5; i++)
		require(take(&r) == i);
	require(!give(&r, 3) && !give(&r, 0) && take(&r) == 0 && !give(&r, 1));
	return r;
}

Test(atomic_freelist, bytes_are_the_documented_format)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	static const char head[] = "\2\0\0\0\4\0\0\0\10\0\0\0\5\0\0\0";
#else
	static const char head[] = "\0\0\0\4\0\0\0\2\0\0\0\10\0\0\0\5";
#endif
	static const uint32_t slots[2 * N] = { [3] = 4, [7] = 4 };
	struct region r = example();

	cr_assert_eq(sizeof(r.fl), 16);
	cr_assert_eq(_Alignof(struct il_atomic_freelist), 8);
	cr_assert_arr_eq(&r.fl, head, 16);
	cr_assert_arr_eq(r.slots, slots, sizeof(slots));
	r.fl.top |= 0xffffffffULL << 32;
	cr_assert_eq(take(&r), 1);
	cr_assert_eq(r.fl.top, 4, "the tag wraps without touching the index");
}

Test(atomic_freelist, damage_is_named_contained_and_repaired)
{
	static const struct {
		uint32_t capacity, mark, first, slot, next;
		enum il_index_fault fault;
		uint32_t index;
	} cases[] = {
		{ ~0U, ~0U - 1, 0, 3, 4, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX },
		{ ~0U, 5, 0, 3, 4, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX },
		{ N, N + 1, 2, 3, 4, IL_INDEX_BAD_HEAD, IL_NO_INDEX },
		{ N, 5, ~0U, 3, 4, IL_INDEX_BAD_RANGE, IL_NO_INDEX },
		{ N, 5, 2, 3, 6, IL_INDEX_BAD_RANGE, 3 },
		{ N, 5, 2, 3, 1, IL_INDEX_BAD_LINK, 3 },
		{ N, 5, 2, 3, 2, IL_INDEX_CYCLE, 1 },
		{ N, 5, 2, 0, 1, IL_INDEX_LOST_SLOT, 0 },
		{ N, 5, 2, 1, 2, IL_INDEX_LOST_SLOT, 3 },
	};

	for (size_t c = 0; c < sizeof(cases) / sizeof(*cases); c++) {
		struct region r = example();
		struct il_index_report report;
		uint32_t seen = 0;

		r.fl = (struct il_atomic_freelist){ cases[c].first, cases[c].capacity,
						    cases[c].mark };
		r.slots[cases[c].slot].link.next = cases[c].next;
		require(check(&r, NULL) == -EINVAL && check(&r, &report) == -EINVAL);
		cr_assert(report.fault == cases[c].fault && report.index == cases[c].index,
			  "case %zu: %s at %u", c, report.what, report.index);
		for (uint32_t i; (i = take(&r)) != IL_NO_INDEX; seen |= 1U << i)
			require(i < N && i != 2 && i != 4 && !(seen & 1U << i));
		require(give(&r, N) == -EINVAL);
		require(!il_atomic_freelist_rebuild(&r.fl, r.slots, link, N, NULL, NULL));
		require(!check(&r, NULL) && !give(&r, 2) && !give(&r, 4));
	}
}

/* Takes two slots and frees them, and returns whether they were its alone meanwhile. */
static bool churn(struct region *r, uint32_t self)
{
	const uint32_t held[] = { take(r), take(r) };

	for (int i = 0; i < 2; i++)
		if (held[i] >= N ||
		    __atomic_exchange_n(&r->slots[held[i]].owner, self, __ATOMIC_RELAXED))
			return false;
	for (int i = 0; i < 2; i++)
		if (__atomic_exchange_n(&r->slots[held[i]].owner, 0, __ATOMIC_RELAXED) != self ||
		    give(r, held[i]))
			return false;
	return true;
}

static bool hold_two_and_churn(void *base)
{
	struct region *r = base;

	r->slots[take(r)].owner = PEER;
	r->slots[take(r)].owner = PEER;
	while (churn(r, PEER))
		__atomic_fetch_add(&r->rounds, 1, __ATOMIC_RELAXED);
	return false;
}

static bool parents(void *priv, uint32_t index)
{
	const struct region *r = priv;

	return r->slots[index].owner == PARENT;
}

Test(atomic_freelist, killed_peer_blocks_nobody_and_a_rebuild_gets_its_slots_back)
{
	struct test_shared shared;
	struct region *r = test_shared_open(&shared, sizeof(*r));

	for (int life = 0; life < (test_under_checker() ? 2 : 20); life++) {
		uint32_t given_up;

		memset(r, 0, sizeof(*r));
		il_atomic_freelist_init(&r->fl, N);
		r->slots[take(r)].owner = PARENT;
		test_shared_fork(&shared, hold_two_and_churn);
		while (!__atomic_load_n(&r->rounds, __ATOMIC_RELAXED))
			sched_yield();
		for (int i = 0; i < 5000; i++)
			require(churn(r, PARENT));
		require(test_shared_kill(&shared));
		require(churn(r, PARENT));
		given_up = il_atomic_freelist_rebuild(&r->fl, r->slots, link, N, parents, r);
		require(given_up >= 2 && given_up <= 4 && !check(r, NULL) && count(r) == 1);
		for (uint32_t i = 1; i < N; i++)
			require(take(r) == i);
		require(take(r) == IL_NO_INDEX);
	}
	test_shared_close(&shared);
}

Test(atomic_freelist, rebuild_finishes_a_free_that_was_cut_short)
{
	struct region r = example();

	r.slots[2].link.next = 3;
	cr_assert_eq(give(&r, 2), -EINVAL, "the first free has claimed the link");
	cr_assert_eq(il_atomic_freelist_rebuild(&r.fl, r.slots, link, N, NULL, NULL), 0);
	for (uint32_t i = 1; i <= 3; i++)
		cr_assert_eq(take(&r), i);
	cr_assert_eq(take(&r), 5);
}
