// SPDX-License-Identifier: MIT
#include <inlay/freelist.h>

#include <string.h>

#include "support/support.h"

SUITE(freelist);

struct slot {
	uint32_t owner;
	struct il_freelist_node link;
	char payload[4];
};

/* Hands out @used slots, then frees those whose indices are the digits of @freed. */
static void prepare(struct il_freelist *fl, struct slot *slots, uint32_t capacity, uint32_t used,
		    const char *freed)
{
	il_freelist_init(fl, capacity);
	for (uint32_t i = 0; i < used; i++)
		require(il_freelist_alloc(fl, slots, link) == i);
	for (; *freed; freed++)
		require(il_freelist_free(fl, slots, link, (uint32_t)(*freed - '0')) == 0);
}

static void check_drains_as(struct il_freelist *fl, struct slot *slots, const char *order)
{
	for (; *order; order++)
		cr_assert_eq(il_freelist_alloc(fl, slots, link), (uint32_t)(*order - '0'));
	cr_assert_eq(il_freelist_alloc(fl, slots, link), IL_NO_INDEX);
}

enum {
	MOST = 40
};

struct model {
	bool used[MOST];
	uint32_t freed[MOST];
	uint32_t depth, fresh, capacity;
};

static uint32_t model_alloc(struct model *m)
{
	uint32_t i;

	if (!m->depth && m->fresh == m->capacity)
		return IL_NO_INDEX;
	i = m->depth ? m->freed[--m->depth] : m->fresh++;
	m->used[i] = true;
	return i;
}

static int model_free(struct model *m, uint32_t i)
{
	if (i >= m->capacity || !m->used[i])
		return -EINVAL;
	m->used[i] = false;
	m->freed[m->depth++] = i;
	return 0;
}

static void check_model(const struct il_freelist *fl, const struct slot *slots,
			const struct model *m)
{
	uint32_t count = 0, next = IL_NO_INDEX;

	for (uint32_t i = MOST; i--;) {
		count += m->used[i];
		next = m->used[i] ? i : next;
		require(il_freelist_in_use(fl, slots, link, i) == m->used[i]);
		require(il_freelist_next_used(fl, slots, link, i) == next);
	}
	require(il_freelist_count(fl) == count);
	require(il_freelist_capacity(fl) == m->capacity);
	require(il_freelist_check(fl, slots, link, m->capacity, NULL) == 0);
}

/* The slots are never initialised, so Valgrind also proves that none is read too early. */
Test(freelist, random_operations_across_realloc_match_a_model)
{
	struct il_freelist fl = IL_FREELIST_INIT;
	uint64_t seed = test_seed();
	struct slot *slots = NULL;
	struct model m = { 0 };

	for (int step = 0; step < 8000; step++) {
		uint32_t i = (uint32_t)test_below(&seed, m.capacity + 2);

		if (step % 200 == 199) {
			struct slot *larger = realloc(slots, ++m.capacity * sizeof(*slots));

			cr_assert_not_null(larger);
			slots = larger;
			require(il_freelist_grow(&fl, m.capacity) == 0);
		} else if (test_below(&seed, 5) < 2) {
			require(il_freelist_alloc(&fl, slots, link) == model_alloc(&m));
		} else {
			require(il_freelist_free(&fl, slots, link, i) == model_free(&m, i));
		}
		check_model(&fl, slots, &m);
	}
	free(slots);
}

Test(freelist, bad_index_or_second_free_is_refused_and_changes_nothing)
{
	static const uint32_t bad[] = { 0, 1, 3, 4, 5, IL_NO_INDEX - 1, IL_NO_INDEX };
	struct {
		struct il_freelist fl;
		struct slot slots[4];
	} now = { 0 }, before;

	prepare(&now.fl, now.slots, 4, 3, "01");
	before = now;
	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++)
		cr_assert_eq(il_freelist_free(&now.fl, now.slots, link, bad[i]), -EINVAL);
	cr_assert_eq(il_freelist_grow(&now.fl, 3), -EINVAL);
	cr_assert_arr_eq(&now, &before, sizeof(now));
	check_drains_as(&now.fl, now.slots, "103");

	/* A link to the first slot past the mark is damage, and must not reach the head. */
	prepare(&now.fl, now.slots, 4, 3, "01");
	now.slots[1].link.next = 3 + 1;
	before = now;
	cr_assert_eq(il_freelist_alloc(&now.fl, now.slots, link), IL_NO_INDEX);
	cr_assert_arr_eq(&now, &before, sizeof(now));
}

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define WORD(n) n, 0, 0, 0
#else
#define WORD(n) 0, 0, 0, n
#endif
#define OWN 0xee, 0xee, 0xee, 0xee

Test(freelist, stored_bytes_are_fixed_and_load_in_the_same_order)
{
	/* clang-format off */
	static const unsigned char golden[] = {
		WORD(5), WORD(4), WORD(2), WORD(3),
		OWN, WORD(3), OWN,
		OWN, WORD(1), OWN,
		OWN, WORD(3), OWN,
		OWN, WORD(0), OWN,
		OWN, OWN, OWN,
	};
	/* clang-format on */
	struct {
		struct il_freelist fl;
		struct slot slots[5];
	} saved, loaded;

	memset(&saved, 0xee, sizeof(saved));
	prepare(&saved.fl, saved.slots, 5, 4, "201");
	cr_assert_eq(sizeof(saved), sizeof(golden));
	cr_assert_arr_eq(&saved, golden, sizeof(golden));
	memcpy(&loaded, golden, sizeof(loaded));
	check_drains_as(&saved.fl, saved.slots, "1024");
	check_drains_as(&loaded.fl, loaded.slots, "1024");
}

Test(freelist, loops_see_each_used_slot_once_while_freeing_and_evaluate_once)
{
	for (uint32_t pattern = 0; pattern < 32; pattern++) {
		uint32_t i, by_index = 0, by_entry = 0, calls = 0;
		struct slot slots[5], *arrays[] = { slots, slots, slots, slots };
		struct il_freelist fl;
		const struct slot *pos;

		prepare(&fl, slots, 5, 5, "");
		il_freelist_for_each(i, (calls++, &fl), arrays[pattern % 4], link) {
			if (pattern >> i & 1)
				continue;
			require(il_freelist_free(&fl, slots, link, i) == 0);
		}
		il_freelist_for_each(i, &fl, arrays[calls++], link)
			by_index += 1U << i;
		il_freelist_for_each_entry(pos, &fl, slots, link)
			break;
		require(pos == (pattern ? &slots[__builtin_ctz(pattern)] : NULL));
		il_freelist_for_each_entry(pos, &fl, arrays[calls++], link) {
			by_entry += 1U << (pos - slots);
			require(il_freelist_free(&fl, slots, link, (uint32_t)(pos - slots)) == 0);
		}
		require(by_index == pattern && by_entry == pattern);
		require(i == IL_NO_INDEX && !pos);
		require(il_freelist_alloc(&fl, arrays[calls++], link) != IL_NO_INDEX);
		require(calls == 4 && il_freelist_count(&fl) == 1);
	}
}

Test(freelist, check_names_the_fault_and_the_slot)
{
	struct il_freelist fl;
	struct slot slots[8];
	/* The chain is 4, 2, 0, and the mark is 6. */
	const struct {
		uint32_t *word, value;
		enum il_index_fault fault;
		uint32_t index;
	} cases[] = {
		{ &fl.capacity, 7, IL_INDEX_OK, IL_NO_INDEX },
		{ &fl.capacity, 9, IL_INDEX_BAD_CAPACITY, IL_NO_INDEX },
		{ &fl.mark, 9, IL_INDEX_BAD_HEAD, IL_NO_INDEX },
		{ &fl.first, 7, IL_INDEX_BAD_RANGE, IL_NO_INDEX },
		{ &fl.first, 2, IL_INDEX_BAD_LINK, IL_NO_INDEX },
		{ &fl.first, 0, IL_INDEX_LOST_SLOT, 0 },
		{ &fl.first, 3, IL_INDEX_LOST_SLOT, 4 },
		{ &fl.chained, 2, IL_INDEX_BAD_COUNT, IL_NO_INDEX },
		{ &slots[2].link.next, 0xffffffff, IL_INDEX_BAD_RANGE, 2 },
		{ &slots[2].link.next, 0, IL_INDEX_BAD_LINK, 4 },
		{ &slots[2].link.next, 5, IL_INDEX_CYCLE, 2 },
		{ &slots[5].link.next, 77, IL_INDEX_LOST_SLOT, 5 },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct il_index_report report;

		prepare(&fl, slots, 8, 6, "024");
		*cases[i].word = cases[i].value;
		cr_assert_eq(il_freelist_check(&fl, slots, link, 8, &report), i ? -EINVAL : 0);
		cr_assert_eq(report.fault, cases[i].fault, "case %zu: %s", i, report.what);
		cr_assert_eq(report.index, cases[i].index, "case %zu: slot %u", i, report.index);
	}
}

static bool owner_lives(void *slots, uint32_t index)
{
	return ((struct slot *)slots)[index].owner != 666;
}

Test(freelist, rebuild_gets_back_a_dead_owners_slots_and_keeps_the_rest)
{
	struct slot slots[8] = { [0].owner = 666, [1].owner = 666, [4].owner = 666 };
	struct il_freelist fl;

	prepare(&fl, slots, 7, 6, "13");
	cr_assert_eq(il_freelist_rebuild(&fl, slots, link, 8, owner_lives, slots), 2);
	cr_assert_eq(il_freelist_count(&fl), 2);
	check_drains_as(&fl, slots, "013467");

	/* A free that was cut short after it wrote the link. */
	prepare(&fl, slots, 8, 4, "2");
	slots[1].link.next = 3;
	cr_assert_eq(il_freelist_rebuild(&fl, slots, link, 8, NULL, NULL), 0);
	check_drains_as(&fl, slots, "124567");

	/* With the head gone, the links alone must protect the live slots. */
	prepare(&fl, slots, 8, 8, "52");
	memset(&fl, 0, sizeof(fl));
	il_freelist_rebuild(&fl, slots, link, 8, NULL, NULL);
	check_drains_as(&fl, slots, "25");
}

static uint32_t garbage(uint64_t *seed)
{
	return (uint32_t)(test_below(seed, 8) ? test_below(seed, 9) : test_random(seed));
}

/* No slot may be handed out twice, nor one that was in use. Returns how many were. */
static uint32_t drain(struct il_freelist *fl, struct slot *slots, uint32_t length)
{
	uint32_t i, taken = 0, count = 0;

	il_freelist_for_each(i, fl, slots, link)
		taken |= 1U << i;
	while ((i = il_freelist_alloc(fl, slots, link)) != IL_NO_INDEX) {
		require(i < length && !(taken >> i & 1));
		taken |= 1U << i;
		count++;
	}
	return count;
}

Test(freelist, any_bytes_stay_in_bounds_and_rebuild_makes_them_sound)
{
	uint64_t seed = test_seed();

	for (int round = 0; round < 10000; round++) {
		const uint32_t length = 1 + (uint32_t)test_below(&seed, 7);
		struct slot *slots = calloc(length, sizeof(*slots));
		struct il_freelist fl;
		uint32_t spare;

		require(slots);
		fl.capacity = garbage(&seed);
		fl.mark = garbage(&seed);
		fl.first = garbage(&seed);
		fl.chained = garbage(&seed);
		for (uint32_t i = 0; i < length; i++)
			slots[i].link.next = garbage(&seed);
		if (il_freelist_check(&fl, slots, link, length, NULL) == 0) {
			spare = fl.capacity - il_freelist_count(&fl);
			require(drain(&fl, slots, length) == spare);
		} else if (round % 2 && fl.capacity <= length) {
			il_freelist_free(&fl, slots, link, garbage(&seed));
			drain(&fl, slots, length);
		}
		il_freelist_rebuild(&fl, slots, link, length, NULL, NULL);
		require(il_freelist_check(&fl, slots, link, length, NULL) == 0);
		spare = length - il_freelist_count(&fl);
		require(drain(&fl, slots, length) == spare);
		free(slots);
	}
}
