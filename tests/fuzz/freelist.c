// SPDX-License-Identifier: MIT
/* Any calls on any bytes: check agrees with a model, sound stays sound, and rebuild repairs. */
#include <inlay/freelist.h>

#include "input.h"

#define MOST 12

struct slot {
	uint32_t payload;
	struct il_freelist_node link;
};

static bool sound(const struct il_freelist *fl, const struct slot *slots, uint32_t length)
{
	bool seen[MOST] = { false };
	uint32_t count = 0;

	if (fl->capacity > length || fl->mark > fl->capacity)
		return false;
	for (uint32_t at = fl->first; at; count++) {
		if (at > fl->mark || seen[at - 1] || !slots[at - 1].link.next)
			return false;
		seen[at - 1] = true;
		at = slots[at - 1].link.next == at ? 0 : slots[at - 1].link.next;
	}
	for (uint32_t i = 0; i < fl->mark; i++)
		if (slots[i].link.next && !seen[i])
			return false;
	return count == fl->chained;
}

static bool keep_some(void *mask, uint32_t index)
{
	return *(uint32_t *)mask >> index & 1;
}

static void call(uint8_t op, uint32_t arg, struct il_freelist *fl, struct slot *slots, bool ok)
{
	const uint32_t before = il_freelist_count(fl);
	const bool used = il_freelist_in_use(fl, slots, link, arg);
	uint32_t i, count = 0;

	switch (op % 3) {
	case 0:
		i = il_freelist_alloc(fl, slots, link);
		require(i == IL_NO_INDEX || il_freelist_in_use(fl, slots, link, i));
		require(!ok || (i == IL_NO_INDEX) == (before == fl->capacity));
		break;
	case 1:
		require(il_freelist_free(fl, slots, link, arg) == (used ? 0 : -EINVAL));
		require(il_freelist_count(fl) == before - used);
		break;
	default:
		il_freelist_for_each(i, fl, slots, link)
			count++;
		require(!ok || count == before);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input in = { data, size };
	const uint32_t length = take_byte(&in) % (MOST + 1);
	struct slot *slots = malloc(length * sizeof(*slots));
	struct il_freelist fl;

	fl.capacity = take_word(&in);
	fl.mark = take_word(&in);
	fl.first = take_word(&in);
	fl.chained = take_word(&in);
	for (uint32_t i = 0; i < length; i++)
		slots[i] = (struct slot){ i, { take_word(&in) } };
	do {
		const bool ok = sound(&fl, slots, length);
		const uint8_t op = take_byte(&in);
		uint32_t arg = take_word(&in);
		struct il_index_report report;

		require(il_freelist_check(&fl, slots, link, length, &report) == (ok ? 0 : -EINVAL));
		require(ok == (report.fault == IL_INDEX_OK));
		require(report.index == IL_NO_INDEX || report.index < length);
		if (op >= 0xe0 && length) {
			slots[op % length].link.next = arg;
		} else if (op >= 0xc0 || fl.capacity > length) {
			/* The other calls trust the capacity. */
			il_freelist_rebuild(&fl, slots, link, length, op & 1 ? keep_some : NULL,
					    &arg);
			require(sound(&fl, slots, length));
			require(!il_freelist_check(&fl, slots, link, length, NULL));
		} else {
			call(op, arg, &fl, slots, ok);
			require(!ok || sound(&fl, slots, length));
		}
	} while (in.size);
	for (uint32_t i = 0; i < length; i++)
		require(slots[i].payload == i);
	free(slots);
	return 0;
}
