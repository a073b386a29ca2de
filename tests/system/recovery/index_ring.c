// SPDX-License-Identifier: MIT
/* Every call of the ring. What is queued is written as a string of digits. */
#include <inlay/index_ring.h>
#include <string.h>

#include "step.h"

#define LENGTH 5
#define SLOTS 9

enum call {
	PUSH,
	POP,
	INIT,
	REBUILD,
	REBUILD_DAMAGED
};

struct state {
	struct il_index_ring ring;
	uint32_t entries[LENGTH];
};

/* Recovery keeps the odd indices, and must leave @either or @other. */
static const struct step {
	enum call call;
	uint32_t out;
	const char *queued, *either, *other;
	unsigned int kills;
} * step, steps[] = {
	{ PUSH, 0, "", "", "7", 2 },
	{ PUSH, 5, "1353", "1353", "13537", 2 },
	{ POP, 9, "135", "135", "35", 2 },
	{ INIT, 7, "13", "13", "", 2 },
	{ REBUILD, 0, "01234", "13", "13", 2 },
	{ REBUILD, 8, "12113", "1113", "1113", 2 }, /* an index queued twice stays so */
	{ REBUILD, 4, "93", "3", "3", ANY_NUMBER }, /* 9 is no slot */
	{ REBUILD, 3, "121", "11", "11", ANY_NUMBER },
	{ REBUILD_DAMAGED, 7, "13", "", "", ANY_NUMBER },
};

static bool is_odd(void *priv, uint32_t index)
{
	(void)priv;
	return index % 2;
}

static void recover(void *state)
{
	struct state *s = state;

	il_index_ring_rebuild(&s->ring, s->entries, LENGTH, SLOTS, is_odd, NULL);
}

static void call(void *state)
{
	struct state *s = state;
	uint32_t index;

	if (step->call == PUSH)
		require(!il_index_ring_push(&s->ring, s->entries, LENGTH, 7));
	else if (step->call == POP)
		require(!il_index_ring_pop(&s->ring, s->entries, LENGTH, SLOTS, &index));
	else if (step->call == INIT)
		il_index_ring_init(&s->ring);
	else
		recover(s);
}

/* A program that rebuilds only what check refuses must not be left with a doubled index. */
static void recover_if_faulty(void *state)
{
	struct state *s = state;

	if (il_index_ring_check(&s->ring, s->entries, LENGTH, SLOTS, NULL))
		recover(s);
}

static const char *judge_count(void *state)
{
	struct state *s = state;
	uint32_t index, ones = 0;

	while (!il_index_ring_pop(&s->ring, s->entries, LENGTH, SLOTS, &index))
		ones += index == 1;
	return ones == 2 ? NULL : "check passed a ring with an index lost or doubled";
}

static const char *judge(void *state)
{
	struct state *s = state;
	struct il_index_ring plain = IL_INDEX_RING_INIT;
	char queued[LENGTH + 1] = "";
	uint32_t index;

	if (il_index_ring_check(&s->ring, s->entries, LENGTH, SLOTS, NULL))
		return "the ring is not sound";
	plain.in = s->ring.in;
	plain.out = s->ring.out;
	if (memcmp(&plain, &s->ring, sizeof(plain)) != 0)
		return "the padding is not zero";
	for (char *at = queued; !il_index_ring_pop(&s->ring, s->entries, LENGTH, SLOTS, &index);)
		*at++ = (char)('0' + index);
	if (strcmp(queued, step->either) != 0 && strcmp(queued, step->other) != 0)
		return "an index is lost, doubled, revived or out of order";
	return NULL;
}

void prove_index_ring(void)
{
	static const struct proof proof = { sizeof(struct state), call, recover, judge };
	static const struct proof checked = { sizeof(struct state), call, recover_if_faulty,
					      judge_count };

	for (size_t k = 0; k < sizeof(steps) / sizeof(*steps); k++) {
		struct state before = { IL_INDEX_RING_INIT, { 5, 5, 5, 5, 5 } };

		step = &steps[k];
		before.ring.in = before.ring.out = step->out;
		for (const char *at = step->queued; *at; at++)
			require(!il_index_ring_push(&before.ring, before.entries, LENGTH,
						    (uint32_t)(*at - '0')));
		if (step->call == REBUILD_DAMAGED)
			before.ring.in = 2 * LENGTH;
		prove(&proof, &before, step->kills, "step %zu", k);
		if (!strcmp(step->queued, "121"))
			prove(&checked, &before, 1, "step %zu and a check", k);
	}
}
