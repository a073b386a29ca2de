// SPDX-License-Identifier: MIT
#include "copies.h"

#include "slab/core/charge.h"
#include "slab/core/magazine.h"
#include "slab/core/registry.h"

#include <inlay/inlay.h>

#include <string.h>

static const struct il_anchor ours = IL_ANCHOR_INIT(NULL);

/*
 * Release 1.0 has no anchor, and is known by the end of one of its messages. The full stop is not
 * part of that: it keeps this program from looking like 1.0.
 */
static const char old_message[] = "seed=N, off; the form is WORDS:NAMES;WORDS:NAMES.";
#define OLD_MESSAGE_BYTES (sizeof(old_message) - sizeof("."))

struct search {
	struct target *target;
	struct copies *copies;
	bool writable; /* which mappings to look in */
	const char *text;
	size_t bytes;
	void (*found)(const struct search *search, uintptr_t address);
};

static void search_mapping(const struct mapping *mapping, void *arg)
{
	const struct search *const search = arg;
	static char block[64 << 10];

	if (mapping->writable != search->writable)
		return;

	/* The blocks overlap by one byte less than the text, so each match is seen once. */
	for (uintptr_t at = mapping->start; mapping->end - at >= search->bytes;) {
		const size_t bytes = il_size_min_(mapping->end - at, sizeof(block));
		const char *const end = block + bytes;

		if (!target_read(search->target, at, block, bytes))
			return;
		for (const char *match = block;
		     (match = memmem(match, (size_t)(end - match), search->text, search->bytes));
		     match++)
			search->found(search, at + (uintptr_t)(match - block));
		at += bytes - (search->bytes - 1);
	}
}

static bool points_to_itself(const struct il_anchor *anchor, uintptr_t address)
{
	uint32_t narrow;
	uint64_t wide;

	memcpy(&narrow, &anchor->self, sizeof(narrow));
	memcpy(&wide, (const char *)anchor + offsetof(struct il_anchor, self), sizeof(wide));
	return address == (anchor->pointer_bytes == sizeof(narrow) ? narrow : wide);
}

static void found_anchor(const struct search *search, uintptr_t address)
{
	struct copies *const copies = search->copies;
	struct il_anchor anchor;

	if (!target_read(search->target, address, &anchor, sizeof(anchor)) ||
	    !points_to_itself(&anchor, address))
		return;

	const bool same_release = !memcmp(anchor.version, ours.version, sizeof(ours.version));

	if (same_release && anchor.pointer_bytes == ours.pointer_bytes &&
	    !memcmp(anchor.layout, ours.layout, sizeof(ours.layout)) &&
	    copies->count < MAX_COPIES) {
		copies->registries[copies->count++] = address;
		return;
	}
	copies->others++;
	snprintf(copies->other, sizeof(copies->other), "another %s of inlay (%d.%d.%d, %d-bit)",
		 same_release ? "build" : "release", anchor.version[0], anchor.version[1],
		 anchor.version[2], 8 * anchor.pointer_bytes);
}

static void found_old_message(const struct search *search, uintptr_t address)
{
	char next;

	if (!target_read(search->target, address + search->bytes, &next, 1) || next)
		return;
	search->copies->others++;
	strcpy(search->copies->other, "another release of inlay (1.0)");
}

void copies_find(struct target *target, struct copies *copies)
{
	struct search anchors = {
		target, copies, true, ours.magic, sizeof(ours.magic), found_anchor,
	};
	struct search messages = {
		target, copies, false, old_message, OLD_MESSAGE_BYTES, found_old_message,
	};

	copies->count = copies->others = 0;
	target_for_each_mapping(target, search_mapping, &anchors);

	/* This reads all the target's code, so it is only done to explain a failure. */
	if (!copies->count && !copies->others)
		target_for_each_mapping(target, search_mapping, &messages);
}
