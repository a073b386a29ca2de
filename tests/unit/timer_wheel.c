// SPDX-License-Identifier: MIT
#include <inlay/timer_wheel.h>

#include <limits.h>
#include <string.h>

#include "support/support.h"

SUITE(timer_wheel);

enum {
	FEW = 48,
	ITEMS = 320,
	FIRST_RUN = 16, /* the digit of the top level from which its slots are sorted runs */
	CROWD = 2000
};

/* A real timer beside its model. */
struct item {
	uint64_t tick, order;
	bool pending, due;
	struct il_timer timer;
};

struct world {
	struct il_timer_wheel wheel;
	struct item items[ITEMS];
	uint64_t now, armed, random;
	size_t count; /* of the items that take part */
};

static struct item *earliest(struct world *w, bool due)
{
	struct item *best = NULL;

	for (struct item *i = w->items; i < w->items + w->count; i++)
		if (i->pending && (i->due || !due) &&
		    (!best || i->tick < best->tick ||
		     (i->tick == best->tick && i->order < best->order)))
			best = i;
	return best;
}

/* Mostly ahead, by up to @bits bits; also behind, equal to another, and at both ends of time. */
static uint64_t some_tick(struct world *w, unsigned int bits)
{
	const uint64_t gap = test_random(&w->random) >> (63 - test_below(&w->random, bits));

	switch (test_below(&w->random, 32)) {
	case 0:
		return bits == 64 ? UINT64_MAX - gap % 3 : w->now;
	case 1:
		return bits == 64 ? gap % 3 : w->now;
	case 2 ... 6:
		return w->items[gap % w->count].tick;
	case 7 ... 12:
		return w->now - gap;
	default:
		return w->now + gap;
	}
}

static void check_slots(const struct world *w)
{
	const struct il_timer *timer;
	size_t count = il_list_count_nodes(&w->wheel.expired_) +
		       il_list_count_nodes(&w->wheel.overdue_.timers);

	for (int level = 0; level < IL_TIMER_LEVELS_; level++) {
		for (uint64_t bits = w->wheel.occupied_[level]; bits; bits &= bits - 1) {
			const int digit = __builtin_ctzll(bits), shift = level * IL_TIMER_BITS_;
			const struct il_timer_slot_ *slot = &w->wheel.slots_[level][digit];

			il_list_for_each_entry(timer, &slot->timers, link_) {
				const uint64_t tick = il_timer_expires(timer);

				count++;
				if (level == IL_TIMER_LEVELS_ - 1 && digit >= FIRST_RUN)
					continue;
				require(tick > w->wheel.base_ && tick >= slot->earliest);
				require(tick >> shift == slot->earliest >> shift);
				require((int)(tick >> shift & 63) == digit);
				require((63 - __builtin_clzll(tick ^ w->wheel.base_)) / 6 == level);
			}
		}
	}
	for (const struct item *i = w->items; i < w->items + w->count; i++) {
		require(il_timer_pending(&i->timer) == i->pending);
		count -= i->pending;
	}
	require(count == 0);
}

static void arm(struct world *w, struct item *item, uint64_t tick)
{
	il_timer_arm(&item->timer, &w->wheel, tick);
	*item = (struct item){ tick, ++w->armed, true, false, item->timer };
}

static void step(struct world *w, unsigned int bits)
{
	struct item *item = &w->items[test_below(&w->random, w->count)];
	uint64_t tick = some_tick(w, bits);

	switch (test_below(&w->random, 16)) {
	case 0 ... 6:
		arm(w, item, tick);
		break;
	case 7:
		require(il_timer_cancel(&item->timer) == item->pending);
		require(!memcmp(&item->timer, &(struct il_timer)IL_TIMER_INIT,
				sizeof(item->timer)));
		item->pending = false;
		break;
	case 8 ... 9:
		il_timer_wheel_advance(&w->wheel, w->now = tick);
		for (item = w->items; item < w->items + w->count; item++)
			item->due = item->tick <= tick;
		break;
	case 10:
		item = earliest(w, false);
		require(il_timer_wheel_next_expiry(&w->wheel, &tick) == !!item);
		require(!item || tick == item->tick);
		break;
	default:
		do {
			item = earliest(w, true);
			require(il_timer_wheel_pop_entry(&w->wheel, struct item, timer) == item);
			if (item) {
				require(il_timer_expires(&item->timer) == item->tick);
				item->pending = false;
			}
		} while (item && test_below(&w->random, 2));
	}
	require(il_timer_wheel_now(&w->wheel) == w->now && w->wheel.base_ <= w->now);
	require(il_timer_wheel_empty(&w->wheel) == !earliest(w, false));
	check_slots(w);
}

Test(timer_wheel, timers_expire_on_time_and_in_order_whatever_the_clock_does)
{
	static const unsigned int spreads[] = { 3, 8, 14, 30, 64 };
	static const uint64_t starts[] = { 0, 1ULL << 36, 1ULL << 63, UINT64_MAX - 5000 };
	static struct world w;
	uint64_t seed = test_seed();

	for (int run = 0; run < 20; run++) {
		w = (struct world){ .now = starts[run % 4],
				    .random = test_random(&seed),
				    .count = FEW };
		il_timer_wheel_advance(&w.wheel, w.now);
		for (int i = 0; i < 2000; i++)
			step(&w, spreads[run / 4]);
	}
}

/* Crowds one slot, ahead or overdue, with many equal ticks, and takes its earliest timers away. */
static void force_a_sort(struct world *w)
{
	const uint64_t first = w->now + test_below(&w->random, 3) * 4096 - 100;
	uint64_t tick;

	for (int i = 0; i < 60; i++)
		arm(w, &w->items[test_below(&w->random, ITEMS)],
		    first + test_below(&w->random, 16));
	for (int i = 0; i < 8; i++) {
		struct item *const item = earliest(w, false);

		require(il_timer_wheel_next_expiry(&w->wheel, &tick) && tick == item->tick);
		require(!tick || il_timer_wheel_timeout(&w->wheel, tick - 1, 1000) == 1);
		require(il_timer_cancel(&item->timer));
		item->pending = false;
	}
}

Test(timer_wheel, timers_that_next_expiry_has_sorted_keep_their_ticks_and_turns)
{
	static struct world w;
	uint64_t seed = test_seed(), runs = 0;

	for (int run = 0; run < 30; run++) {
		w = (struct world){ .now = 1 << 30, .random = test_random(&seed), .count = ITEMS };
		il_timer_wheel_advance(&w.wheel, w.now);
		for (int round = 0; round < 30; round++) {
			force_a_sort(&w);
			runs |= w.wheel.occupied_[IL_TIMER_LEVELS_ - 1] >> FIRST_RUN;
			for (int i = 0; i < run % 10; i++)
				step(&w, 8 + run / 10 * 3);
		}
		il_timer_wheel_advance(&w.wheel, UINT64_MAX);
		for (struct item *item; (item = earliest(&w, false)); item->pending = false)
			require(il_timer_wheel_pop(&w.wheel) == &item->timer);
		require(il_timer_wheel_empty(&w.wheel));
	}
	cr_assert_geq(runs, 7, "the runs never merged");
}

Test(timer_wheel, an_expiry_may_arm_cancel_and_free_and_the_loop_still_ends)
{
	struct il_timer_wheel wheel = IL_TIMER_WHEEL_INIT, other = IL_TIMER_WHEEL_INIT;
	struct il_timer_wheel *once = &wheel;
	struct item *items[5], *pos;
	struct il_timer *timer;
	uint64_t now = 100, seen = 0;

	for (int i = 0; i < 5; i++) {
		items[i] = calloc(1, sizeof(*pos));
		items[i]->order = i + 1;
		il_timer_arm(&items[i]->timer, &wheel, 10 + i);
	}
	il_timer_wheel_for_each_expired_entry(pos, once++, now++, timer) {
		seen = seen * 10 + pos->order;
		require(seen < 1000);
		if (pos->order == 1) {
			il_timer_arm(&pos->timer, &wheel, 100);
			cr_assert(il_timer_cancel(&items[1]->timer));
			free(items[1]);
			il_timer_arm(&items[2]->timer, &other, 12);
		} else if (pos->order == 4) {
			il_timer_arm(&pos->timer, &wheel, 0);
		} else {
			free(pos);
		}
	}
	cr_assert(seen == 145 && !pos && once == &wheel + 1 && now == 101);
	cr_assert_eq(il_timer_wheel_timeout(&wheel, 100, 1000), 0);

	il_timer_wheel_for_each_expired(timer, &wheel, 100)
		break;
	cr_assert_eq(il_timer_entry(timer, struct item, timer), items[3]);
	cr_assert_eq(il_timer_wheel_pop(&wheel), &items[0]->timer);
	cr_assert(il_timer_wheel_empty(&wheel));
	free(items[0]);
	free(items[3]);

	il_timer_wheel_for_each_expired_entry(pos, &other, UINT64_MAX, timer) {
		seen = pos->order;
		free(pos);
	}
	cr_assert_eq(seen, 3);
}

Test(timer_wheel, a_jump_of_years_costs_only_the_timers_that_it_fires)
{
	const uint64_t year = 365ULL * 24 * 3600 * 1000000000;
	static struct il_timer timers[2 * CROWD];
	static struct il_timer_wheel wheel;
	uint64_t random = test_seed();
	struct il_timer *timer;

	for (int i = 0; i < CROWD; i++)
		il_timer_arm(&timers[CROWD + i], &wheel, 100 * year + test_below(&random, year));

	for (uint64_t count = 0; count <= CROWD; count = count * 4 + 1) {
		uint64_t fired = 0, before = wheel.steps_;

		for (uint64_t i = 0; i < count; i++)
			il_timer_arm(&timers[i], &wheel, 1 + test_below(&random, 10 * year));
		il_timer_wheel_for_each_expired(timer, &wheel, 10 * year)
			fired++;
		cr_assert_eq(fired, count);
		cr_assert_geq(wheel.steps_ - before, count);
		cr_assert_leq(wheel.steps_ - before, 6 * count);

		before = wheel.steps_;
		il_timer_wheel_advance(&wheel, 0);
		cr_assert_eq(wheel.steps_, before);
	}

	/* Not even stopping just short of the crowd costs anything. */
	const uint64_t steps = wheel.steps_;

	il_timer_wheel_advance(&wheel, 100 * year - 1);
	cr_assert_eq(wheel.steps_, steps);
}

Test(timer_wheel, the_timeout_rounds_up_and_neither_oversleeps_nor_spins)
{
	static const uint32_t rates[] = { 1, 100, 1000, 32768, 1000000000, UINT32_MAX };
	static struct il_timer timers[CROWD];
	static struct il_timer_wheel wheel;
	uint64_t random = test_seed(), now = 0;
	int wakes = 0;

	il_timer_init(memset(timers, 0xa5, sizeof(*timers)));
	cr_assert_arr_eq(&timers[0], &timers[1], sizeof(*timers));
	cr_assert_eq(il_timer_wheel_timeout(&wheel, 0, 1000), -1);
	for (int most = -2; most <= 2; most++)
		require(il_timer_wheel_timeout_at_most(&wheel, 0, 1, most) ==
			(most < 0 ? -1 : most));
	for (int i = 0; i < 6 * 640; i++) {
		const uint64_t ticks = test_random(&random) >> (i / 60), rate = rates[i % 6];
		uint64_t ms = ticks / rate * 1000 + (ticks % rate * 1000 + rate - 1) / rate;

		if (ticks / rate > INT_MAX || ms > INT_MAX)
			ms = INT_MAX;
		il_timer_arm(timers, &wheel, ticks);
		require(il_timer_wheel_timeout(&wheel, 0, rate) == (int)ms);
		require(il_timer_wheel_timeout(&wheel, ticks, rate) == 0);
		require(il_timer_wheel_timeout_at_most(&wheel, 0, rate, -1) == (int)ms);
		require(il_timer_wheel_timeout_at_most(&wheel, 0, rate, 250) ==
			(ms < 250 ? (int)ms : 250));
	}

	/* Of a crowded slot, only the later half is still wanted. */
	for (int i = 0; i < CROWD; i++)
		il_timer_arm(&timers[i], &wheel, 1000000 + i);
	for (int i = 0; i < CROWD / 2; i++)
		il_timer_cancel(&timers[i]);
	while (!il_timer_wheel_pop(&wheel)) {
		now += il_timer_wheel_timeout(&wheel, now, 1000);
		il_timer_wheel_advance(&wheel, now);
		cr_assert_leq(++wakes, 2);
	}
	cr_assert_eq(now, 1000000 + CROWD / 2);

	test_catch_bugs();
	cr_assert_eq(il_timer_wheel_timeout(&wheel, now, 0), 0);
	cr_assert_str_eq(test_last_bug().what, "zero ticks per second");
}

Test(timer_wheel, replace_keeps_the_tick_and_the_turn_even_inside_an_expiry_loop)
{
	/* Overdue, alone in a slot, and first, middle and last of a slot, at several levels. */
	static const uint64_t ticks[] = { 3, 3, 11, 20, 20, 20, 5000, 5001, 1ULL << 40 };
	enum {
		COUNT = sizeof(ticks) / sizeof(*ticks)
	};
	static struct il_timer_wheel wheel;
	struct il_timer timers[COUNT + 2][COUNT] = { 0 }, *pos;
	size_t turn = 0;

	il_timer_wheel_advance(&wheel, 10);
	for (size_t i = 0; i < COUNT; i++)
		il_timer_arm(&timers[0][i], &wheel, ticks[i]);
	for (size_t i = 0; i < COUNT; i++)
		il_timer_replace(&timers[0][i], &timers[1][i]);

	/* Every turn moves them all: those that wait, the cursor, and those that came out before. */
	il_timer_wheel_for_each_expired(pos, &wheel, UINT64_MAX) {
		require(turn < COUNT && pos == &timers[turn + 1][turn]);
		turn++;
		for (size_t i = 0; i < COUNT; i++) {
			struct il_timer *old = &timers[turn][i], *node = &timers[turn + 1][i];

			il_timer_replace(old, node);
			require(!il_timer_pending(old) && !il_timer_expires(old));
			require(il_timer_pending(node) == (i >= turn));
			require(il_timer_expires(node) == ticks[i]);
		}
	}
	cr_assert(turn == COUNT && il_timer_wheel_empty(&wheel));
#ifdef IL_DEBUG
	il_timer_arm(&timers[0][0], &wheel, 1);
	il_timer_arm(&timers[0][1], &wheel, 2);
	test_catch_bugs();
	il_timer_replace(&timers[0][0], &timers[0][1]);
	cr_assert_eq(test_bug_count(), 1);
	cr_assert(il_timer_pending(&timers[0][0]) && il_timer_expires(&timers[0][1]) == 2);
#endif
}
