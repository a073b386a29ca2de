// SPDX-License-Identifier: MIT
/* The input is a length, and then calls mixed with a peer's writes: an opcode and a word each. */
#include <inlay/index_ring.h>
#include <stdlib.h>
#include <string.h>

#include "support/require.h"

#define SLOTS 200

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool below(void *bound, uint32_t index)
{
	require(index < SLOTS);
	return index < *(uint32_t *)bound;
}

static void step(struct il_index_ring *ring, uint32_t *entries, size_t length, uint8_t op,
		 uint32_t word)
{
	const bool was_sound = !il_index_ring_check(ring, entries, length, SLOTS, NULL);
	const uint32_t before = il_index_ring_count(ring, length);
	int err;

	require(before <= length);
	switch (op % 6) {
	case 0:
		ring->in = word;
		break;
	case 1:
		ring->out = word;
		break;
	case 2:
		entries[op / 6 % length] = word;
		break;
	case 3:
		err = il_index_ring_push(ring, entries, length, word % SLOTS);
		require(!was_sound || err == (before == length ? -ENOSPC : 0));
		require(il_index_ring_count(ring, length) == before + !err);
		break;
	case 4:
		err = il_index_ring_pop(ring, entries, length, SLOTS, &word);
		require(!was_sound || err == (before ? 0 : -EAGAIN));
		require(err || word < SLOTS);
		require(il_index_ring_count(ring, length) == before - !err);
		break;
	default:
		word = il_index_ring_rebuild(ring, entries, length, SLOTS, below, &word);
		require(!il_index_ring_check(ring, entries, length, SLOTS, NULL));
		require(!was_sound || il_index_ring_count(ring, length) == before - word);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t length = size ? data[0] % 9 + 1 : 1;
	uint32_t *entries = calloc(length, sizeof(*entries)), word;
	struct il_index_ring ring = IL_INDEX_RING_INIT;

	require(entries);
	for (size_t at = 1; at + sizeof(word) < size; at += 1 + sizeof(word)) {
		memcpy(&word, data + at + 1, sizeof(word));
		step(&ring, entries, length, data[at], word);
	}
	free(entries);
	return 0;
}
