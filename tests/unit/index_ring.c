// SPDX-License-Identifier: MIT
#include <inlay/atomic_freelist.h>
#include <inlay/index_ring.h>
#include <sched.h>
#include <string.h>

#include "shared.h"
#include "support/support.h"

SUITE(index_ring);

Test(index_ring, is_first_in_first_out_at_any_length)
{
	uint64_t state = test_seed();

	for (uint32_t length = 1; length <= 9; length++) {
		uint32_t *entries = malloc(length * sizeof(*entries)), in = 0, out = 0;
		struct il_index_ring ring = IL_INDEX_RING_INIT;

		for (int step = 0; step < 1000; step++) {
			uint32_t seen = IL_NO_INDEX, got = IL_NO_INDEX;
			int err;

			if (test_below(&state, 2)) {
				err = il_index_ring_push(&ring, entries, length, in);
				require(err == (in - out == length ? -ENOSPC : 0));
				in += !err;
			} else {
				err = il_index_ring_peek(&ring, entries, length, in, &seen);
				require(err == (in == out ? -EAGAIN : 0));
				require(il_index_ring_pop(&ring, entries, length, in, &got) == err);
				require(got == seen && got == (err ? IL_NO_INDEX : out));
				out += !err;
			}
			require(il_index_ring_count(&ring, length) == in - out);
			require(il_index_ring_empty(&ring) == (in == out));
			require(!il_index_ring_check(&ring, entries, length, in, NULL));
		}
		free(entries);
	}
}

Test(index_ring, bytes_are_the_documented_format)
{
	static const uint32_t head[32] = { [0] = 1, [16] = 5 }, queued[3] = { 16, 14, 15 };
	struct il_index_ring ring;
	uint32_t entries[3], got;

	memset(&ring, 0xa5, sizeof(ring));
	il_index_ring_init(&ring);
	for (uint32_t i = 10; i < 17; i++) {
		require(!il_index_ring_push(&ring, entries, 3, i));
		require(i < 12 || !il_index_ring_pop(&ring, entries, 3, 17, &got));
	}
	cr_assert_eq(sizeof(ring), sizeof(head));
	cr_assert_arr_eq(&ring, head, sizeof(head));
	cr_assert_arr_eq(entries, queued, sizeof(queued));
}

Test(index_ring, stray_bytes_in_the_padding_cost_no_entry)
{
	/* Text, filler, and the note of a killed rebuild that the code of 1.0 has since finished. */
	static const uint32_t pads[][3] = {
		{ 0x65766f6d, 1, 0 },
		{ UINT32_MAX, 1, 0 },
		{ 0xf9c1e7fd, 2, 0 },
		{ 0xf9c1e7fd, 4, 0 },
	};

	for (size_t i = 0; i < sizeof(pads) / sizeof(pads[0]); i++) {
		struct il_index_ring ring = { .in = 3 };
		uint32_t entries[4] = { 7, 7, 8 };

		memcpy(ring.in_pad_, pads[i], sizeof(pads[i]));
		require(!il_index_ring_check(&ring, entries, 4, 9, NULL), "padding %zu", i);
		il_index_ring_rebuild(&ring, entries, 4, 9, NULL, NULL);
		require(ring.in == 3 && entries[0] == 7 && entries[1] == 7 && entries[2] == 8);
	}
}

Test(index_ring, impossible_positions_and_lengths_are_refused)
{
	static const uint32_t cases[][3] = {
		/* in, out, length */
		{ 6, 5, 3 },
		{ 0, 6, 3 },
		{ 4, 0, 3 },
		{ 0, 1, 3 },
		{ ~0U, ~0U, 3 },
		{ 0, 0, 0 },
		{ 0, 0, IL_INDEX_RING_MAX + 2 },
	};

	for (size_t c = 0; c < sizeof(cases) / sizeof(*cases); c++) {
		struct il_index_ring ring = { .in = cases[c][0], .out = cases[c][1] };
		uint32_t length = cases[c][2], got;
		struct il_index_report report;

		require(il_index_ring_push(&ring, NULL, length, 0) == -EINVAL);
		require(il_index_ring_pop(&ring, NULL, length, 9, &got) == -EINVAL);
		require(!il_index_ring_count(&ring, length));
		require(il_index_ring_check(&ring, NULL, length, 9, &report) == -EINVAL);
		require(report.fault == (length == 3 ? IL_INDEX_BAD_HEAD : IL_INDEX_BAD_CAPACITY));
		require(ring.in == cases[c][0] && ring.out == cases[c][1]);
		require(!il_index_ring_rebuild(&ring, NULL, length, 9, NULL, NULL));
		require(!ring.in && !ring.out);
	}
}

static bool is_odd(void *priv, uint32_t index)
{
	(void)priv;
	return index % 2;
}

Test(index_ring, bad_entry_is_never_delivered_and_a_rebuild_keeps_the_rest_in_order)
{
	struct il_index_ring ring = { .in = 2, .out = 6 };
	uint32_t entries[4] = { 2, 1, 8, 7 }, got = 0;
	struct il_index_report report;

	cr_assert_eq(il_index_ring_push(&ring, entries, 4, IL_NO_INDEX), -ERANGE);
	cr_assert_eq(il_index_ring_pop(&ring, entries, 4, 8, &got), -ERANGE);
	cr_assert(got == 0 && ring.out == 6);
	cr_assert_eq(il_index_ring_check(&ring, entries, 4, 8, &report), -EINVAL);
	cr_assert(report.fault == IL_INDEX_BAD_RANGE && report.index == 2);
	cr_assert_eq(il_index_ring_rebuild(&ring, entries, 4, 8, is_odd, NULL), 1);
	cr_assert(!il_index_ring_pop(&ring, entries, 4, 8, &got) && got == 7);
	cr_assert(!il_index_ring_pop(&ring, entries, 4, 8, &got) && got == 1);
	cr_assert(il_index_ring_empty(&ring));
}

#define SLOTS 16
#define LENGTH 13

struct region {
	struct il_index_ring ring;
	struct il_atomic_freelist fl;
	uint32_t entries[LENGTH];
	struct {
		uint32_t serial;
		struct il_atomic_freelist_node link;
	} slots[SLOTS];
};

static bool send_for_ever(void *base)
{
	struct region *r = base;

	il_atomic_freelist_alloc(&r->fl, r->slots, link, SLOTS); /* held to the end */
	for (uint32_t serial = 0;; serial++) {
		uint32_t i = il_atomic_freelist_alloc(&r->fl, r->slots, link, SLOTS);

		if (i == IL_NO_INDEX)
			return false;
		r->slots[i].serial = serial;
		while (il_index_ring_push(&r->ring, r->entries, LENGTH, i))
			sched_yield();
	}
}

static void receive(struct region *r, uint32_t serial)
{
	uint32_t i = 0;

	while (il_index_ring_empty(&r->ring))
		sched_yield();
	require(!il_index_ring_pop(&r->ring, r->entries, LENGTH, SLOTS, &i));
	require(r->slots[i].serial == serial);
	require(!il_atomic_freelist_free(&r->fl, r->slots, link, SLOTS, i));
}

static bool note_queued(void *queued, uint32_t index)
{
	((bool *)queued)[index] = true;
	return true;
}

static bool was_queued(void *queued, uint32_t index)
{
	return ((bool *)queued)[index];
}

Test(index_ring, messages_of_a_killed_producer_survive_a_rebuild)
{
	struct test_shared shared;
	struct region *r = test_shared_open(&shared, sizeof(*r));
	bool queued[SLOTS] = { false };
	uint32_t serial = 0;

	il_atomic_freelist_init(&r->fl, SLOTS);
	test_shared_fork(&shared, send_for_ever);
	while (serial < 1000)
		receive(r, serial++);
	while (il_index_ring_count(&r->ring, LENGTH) < 3)
		sched_yield();
	cr_assert(test_shared_kill(&shared));
	cr_assert_eq(il_index_ring_check(&r->ring, r->entries, LENGTH, SLOTS, NULL), 0);
	il_index_ring_rebuild(&r->ring, r->entries, LENGTH, SLOTS, note_queued, queued);
	cr_assert_geq(il_atomic_freelist_rebuild(&r->fl, r->slots, link, SLOTS, was_queued, queued),
		      1);
	while (!il_index_ring_empty(&r->ring))
		receive(r, serial++);
	cr_assert_geq(serial, 1003);
	cr_assert_eq(il_atomic_freelist_count(&r->fl, r->slots, link, SLOTS), 0);
	cr_assert_eq(il_atomic_freelist_check(&r->fl, r->slots, link, SLOTS, NULL), 0);
	test_shared_close(&shared);
}
