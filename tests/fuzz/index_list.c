// SPDX-License-Identifier: MIT
/* Any calls on any bytes: check agrees with a model, sound stays sound, and rebuild repairs. */
#include <string.h>

#include "input.h"
#include "support/index_list_calls.h"

#define MOST 12

/* The set of slots on a sound list, or -1. */
static int members(const struct il_index_list *list, const struct slot *slots, uint32_t n)
{
	uint32_t at = list->first, prev = at;
	int seen = 0;

	if (!at)
		return list->last ? -1 : 0;
	while (at && at <= n && !(seen & 1 << (at - 1)) && slots[at - 1].link.prev == prev) {
		seen |= 1 << (at - 1);
		prev = at;
		at = slots[at - 1].link.next;
		if (at == prev)
			return at == list->last ? seen : -1;
	}
	return -1;
}

/* Whether both lists are sound, and every slot is on one of them or unlinked. */
static bool all_sound(const struct il_index_list *lists, const struct slot *slots, uint32_t n)
{
	const int a = members(&lists[0], slots, n), b = members(&lists[1], slots, n);

	for (uint32_t i = 0; i < n; i++)
		if ((slots[i].link.next || slots[i].link.prev) && !((a | b) & 1 << i))
			return false;
	return a >= 0 && b >= 0 && !(a & b);
}

static void inspect(const struct il_index_list *list, const struct slot *slots, uint32_t n,
		    uint32_t from)
{
	const int set = members(list, slots, n);
	struct il_index_report report;
	const struct slot *pos, *next;
	uint32_t visits = 0;
	int seen = 0;

	require(il_index_list_check(list, slots, link, n, &report) == (set < 0 ? -EINVAL : 0));
	require((set >= 0) == (report.fault == IL_INDEX_OK));
	require(report.index == IL_NO_INDEX || report.index < n);
	il_index_list_for_each_entry_safe_reverse(pos, next, list, slots, link, n)
		seen |= 1 << (pos - slots);
	require(set < 0 || seen == set);
	il_index_list_for_each_from(from, list, slots, link, n)
		require(from < n && ++visits <= n);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input in = { data, size };
	const uint8_t shape = take_byte(&in);
	const uint32_t n = shape / 2 % (MOST + 1);
	struct slot *slots = calloc(n, sizeof(*slots)), old[MOST];
	struct il_index_list lists[2] = { IL_INDEX_LIST_INIT, IL_INDEX_LIST_INIT }, heads[2];

	for (uint32_t i = 0; i < n; i++)
		slots[i].key = i * 7 % 5;
	for (uint32_t i = 0; shape & 1 && i < 2 + n; i++) {
		const uint32_t a = take_word(&in), b = take_word(&in);

		if (i < 2)
			lists[i] = (struct il_index_list){ a, b };
		else
			slots[i - 2].link = (struct il_index_list_node){ a, b };
	}
	do {
		const uint8_t op = take_byte(&in), call = op / 4 % (CALLS + 2);
		const uint32_t i = take_word(&in), j = take_word(&in);
		struct il_index_list *list = &lists[op & 1], *to = &lists[op >> 1 & 1];
		const bool was_sound = all_sound(lists, slots, n);

		inspect(list, slots, n, i);
		memcpy(old, slots, n * sizeof(*slots));
		memcpy(heads, lists, sizeof(heads));
		if (call == CALLS) {
			if (i < n)
				*(op & 1 ? &slots[i].link.next : &slots[i].link.prev) = j;
			continue;
		}
		if (call > CALLS) {
			const int count = (int)il_index_list_rebuild(list, slots, link, n);

			require(!il_index_list_check(list, slots, link, n, NULL));
			require(count == __builtin_popcount(members(list, slots, n)));
		} else if (make_call(call, list, to, slots, n, i, j)) {
			require(!memcmp(old, slots, n * sizeof(*slots)));
			require(!memcmp(heads, lists, sizeof(heads)));
		}
		require(!was_sound || all_sound(lists, slots, n));
	} while (in.size);
	free(slots);
	return 0;
}
