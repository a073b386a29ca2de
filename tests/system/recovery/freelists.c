// SPDX-License-Identifier: MIT
/* Every call of the plain and the atomic free list. */
#include <inlay/atomic_freelist.h>
#include <string.h>

#include "step.h"

#define N 6
#define ALL ((1U << N) - 1)

enum call {
	ALLOC,
	FREE,
	GROW,
	INIT,
	REBUILD
};
enum head {
	CHAINED,
	UNCHAINED,
	ZEROED,
	CONTRADICTORY
};

struct state {
	struct il_freelist plain;
	struct il_atomic_freelist atomic;
	struct {
		struct il_freelist_node plain;
		struct il_atomic_freelist_node atomic;
		uint32_t owned;
	} slots[N];
};

/* Sets of slots: after recovery all of @must are in use, and none outside @may. */
static const struct step {
	enum call call;
	enum head head;
	unsigned int must, may;
} * step, steps[] = {
	{ ALLOC, CHAINED, 0x5, 0xd },	       { ALLOC, UNCHAINED, 0xf, 0x1f },
	{ FREE, CHAINED, 0x1, 0x5 },	       { FREE, UNCHAINED, 0xb, 0xf },
	{ GROW, UNCHAINED, 0xf, 0x1f },	       { INIT, CHAINED, 0x0, 0x5 },
	{ REBUILD, CHAINED, 0x1, 0x5 },	       { REBUILD, ZEROED, 0x1, 0x35 },
	{ REBUILD, CONTRADICTORY, 0x1, 0x35 },
};

static bool atomic;

static bool all_but_2(void *priv, uint32_t index)
{
	(void)priv;
	return index != 2;
}

static uint32_t alloc(struct state *s)
{
	return atomic ? il_atomic_freelist_alloc(&s->atomic, s->slots, atomic, N) :
			il_freelist_alloc(&s->plain, s->slots, plain);
}

static void release(struct state *s, uint32_t i)
{
	require(atomic ? !il_atomic_freelist_free(&s->atomic, s->slots, atomic, N, i) :
			 !il_freelist_free(&s->plain, s->slots, plain, i));
}

static void init(struct state *s, uint32_t capacity)
{
	if (atomic)
		il_atomic_freelist_init(&s->atomic, capacity);
	else
		il_freelist_init(&s->plain, capacity);
}

static void rebuild(struct state *s, il_freelist_keep_fn keep)
{
	if (atomic)
		il_atomic_freelist_rebuild(&s->atomic, s->slots, atomic, N, keep, NULL);
	else
		il_freelist_rebuild(&s->plain, s->slots, plain, N, keep, NULL);
}

/* A slot is owned only between its alloc and its free, provided that no store is moved. */
static void call(void *state)
{
	struct state *s = state;

	if (step->call == GROW)
		require(atomic ? !il_atomic_freelist_grow(&s->atomic, N) :
				 !il_freelist_grow(&s->plain, N));
	if (step->call == GROW || step->call == ALLOC)
		s->slots[alloc(s)].owned = 1;
	if (step->call == FREE) {
		s->slots[2].owned = 0;
		release(s, 2);
	}
	if (step->call == INIT)
		init(s, 3);
	if (step->call == REBUILD)
		rebuild(s, all_but_2);
}

static void recover(void *state)
{
	rebuild(state, NULL);
}

static const char *judge(void *state)
{
	struct state *s = state;
	unsigned int used = ALL;

	if (atomic ? il_atomic_freelist_check(&s->atomic, s->slots, atomic, N, NULL) :
		     il_freelist_check(&s->plain, s->slots, plain, N, NULL))
		return "the free list is not sound";
	for (uint32_t i; (i = alloc(s)) != IL_NO_INDEX; used &= ~(1U << i))
		if (s->slots[i].owned)
			return "a slot that has an owner was handed out";
	if (step->must & ~used)
		return "a slot in use was freed";
	return used & ~step->may ? "a free slot was lost" : NULL;
}

/* Slots 0 to 3 have been handed out, and unless the head is UNCHAINED, 1 and 3 freed. */
static void set_up(struct state *s)
{
	memset(s, 0, sizeof(*s));
	init(s, step->call == GROW ? 4 : N);
	for (uint32_t i = 0; i < 4; i++)
		require(alloc(s) == i);
	s->slots[2].owned = step->call == FREE;
	if (step->head == UNCHAINED)
		return;
	release(s, 1);
	release(s, 3);
	if (step->head == ZEROED)
		init(s, 0);
	if (step->head == CONTRADICTORY)
		s->plain.mark = s->atomic.mark = 0;
}

void prove_freelists(void)
{
	static const struct proof proof = { sizeof(struct state), call, recover, judge };
	struct state before;

	for (size_t k = 0; k < 2 * sizeof(steps) / sizeof(*steps); k++) {
		step = &steps[k / 2];
		atomic = k % 2;
		set_up(&before);
		/* Each atomic rebuild counts up the tag, so its states never run out. */
		prove(&proof, &before, atomic ? 2 : ANY_NUMBER, "%s step %zu",
		      atomic ? "atomic" : "plain", k / 2);
	}
}
