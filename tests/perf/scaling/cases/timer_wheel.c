// SPDX-License-Identifier: MIT
#include "perf/scaling/cost.h"

#include <inlay/timer_wheel.h>

#define FAR ((uint64_t)1 << 24) /* from tick 0, the next 2^24 ticks are one slot */
#define APART 150		/* so that the timers of every size reach the coarse levels */
#define BATCH 64

static struct il_timer_wheel wheel;

/* Timer i gets the tick @first + i * @step. They are armed in @order, or else ascending. */
static struct il_timer *arm(uint32_t n, uint64_t first, uint64_t step, const uint32_t *order)
{
	struct il_timer *const timers = cost_array(struct il_timer, n);

	il_timer_wheel_init(&wheel);
	cost_begin();
	for_each_index(i, n) {
		const uint32_t which = order ? order[i] : i;

		il_timer_arm(&timers[which], &wheel, first + which * step);
	}
	return timers;
}

static void require_next(const struct il_timer *timer)
{
	uint64_t tick;

	require(il_timer_wheel_next_expiry(&wheel, &tick) && tick == il_timer_expires(timer));
}

static void cancel_earliest_first(struct il_timer *timers, uint32_t n)
{
	for_each_index(i, n) {
		require_next(&timers[i]);
		require(il_timer_cancel(&timers[i]));
	}
	require(il_timer_wheel_empty(&wheel));
}

COST(put_off_replace_and_cancel, LINEAR)
{
	struct il_timer *const timers = arm(n, FAR, APART, cost_shuffled(n)), heir = IL_TIMER_INIT;

	for_each_index(i, n) {
		il_timer_arm(&timers[i], &wheel, 2 * FAR + i);
		il_timer_replace(&timers[i], &heir);
		require(il_timer_cancel(&heir));
	}
}

COST(expire_a_crowded_slot_one_by_one, LINEAR)
{
	const struct il_timer *const timers = arm(n, FAR, 1, NULL);

	for_each_index(i, n) {
		il_timer_wheel_advance(&wheel, FAR + i);
		require(il_timer_wheel_pop(&wheel) == &timers[i]);
	}
}

COST(expire_all_in_one_jump, LINEAR)
{
	const struct il_timer *const timers = arm(n, FAR, APART, cost_shuffled(n));

	il_timer_wheel_advance(&wheel, UINT64_MAX);
	for_each_index(i, n)
		require(il_timer_wheel_pop(&wheel) == &timers[i]);
}

COST(cancel_then_timeout, LINEAR)
{
	struct il_timer *const timers = arm(n, FAR, 1, NULL);

	for_each_index(i, n) {
		require(il_timer_wheel_timeout(&wheel, 0, 1000) > 0);
		il_timer_cancel(&timers[i]);
	}
}

COST(cancel_then_next_expiry, LINEAR)
{
	cancel_earliest_first(arm(n, FAR, 1, NULL), n);
}

COST(cancel_then_next_expiry_when_armed_at_random, N_LOG_N)
{
	cancel_earliest_first(arm(n, FAR, 1, cost_shuffled(n)), n);
}

COST(cancel_then_next_expiry_when_armed_in_the_past, LINEAR)
{
	struct il_timer *const timers = arm(n, 0, 0, NULL);

	il_timer_wheel_advance(&wheel, FAR);
	for_each_index(i, n)
		il_timer_arm(&timers[i], &wheel, i);
	cancel_earliest_first(timers, n);
}

/* An event loop whose idle timeouts are put off just before they would expire. */
COST(put_off_the_earliest_as_time_passes, LINEAR)
{
	struct il_timer *const timers = arm(n, FAR, 1, NULL);

	for_each_index(i, 2 * n) {
		require_next(&timers[i % n]);
		il_timer_arm(&timers[i % n], &wheel, FAR + n + i);
		il_timer_wheel_advance(&wheel, i);
	}
}

COST(put_off_the_earliest_into_the_midst_of_the_others, N_LOG_N)
{
	const uint32_t *const order = cost_shuffled(n);
	struct il_timer *const timers = arm(n, FAR, 2, NULL);
	struct il_timer **const owner = cost_array(struct il_timer *, 2 * n);

	for_each_index(i, n)
		owner[(size_t)2 * i] = &timers[i];
	for_each_index(i, 2 * n) {
		const uint32_t gap = i < n ? 2 * order[i] + 1 : 0;

		if (!owner[i])
			continue;
		require_next(owner[i]);
		if (gap > i) {
			owner[gap] = owner[i];
			il_timer_arm(owner[i], &wheel, FAR + gap);
		} else {
			il_timer_cancel(owner[i]);
		}
		il_timer_wheel_advance(&wheel, i);
	}
	require(il_timer_wheel_empty(&wheel));
}

/* After a stall all are due, and each turn takes a batch. The heartbeat re-arms without drift. */
static void take_a_backlog(uint32_t n, uint64_t period)
{
	struct il_timer beat = IL_TIMER_INIT, *timer;
	const struct il_timer *const timers = arm(n, 1, 1, NULL);

	if (period)
		il_timer_arm(&beat, &wheel, 1);
	for (uint32_t taken = 0; taken < n;) {
		unsigned int batch = 0;

		il_timer_wheel_for_each_expired(timer, &wheel, n + 1) {
			if (timer == &beat)
				il_timer_arm(timer, &wheel, il_timer_expires(timer) + period);
			else
				require(timer == &timers[taken++]);
			if (++batch == BATCH)
				break;
		}
	}
}

COST(backlog, LINEAR)
{
	take_a_backlog(n, 0);
}

COST(backlog_beside_a_heartbeat, LINEAR)
{
	take_a_backlog(n, 100);
}

COST(backlog_beside_a_slow_heartbeat, LINEAR)
{
	take_a_backlog(n, n / 3);
}

COST(backlog_that_is_armed_again_at_both_its_ends, LINEAR)
{
	struct il_timer *const timers = arm(n, 1, 1, NULL), early = IL_TIMER_INIT;

	il_timer_wheel_advance(&wheel, n);
	for_each_index(i, n - 2) {
		require(il_timer_wheel_pop(&wheel) == &timers[i]);
		il_timer_arm(&timers[i], &wheel, n);
		il_timer_arm(&early, &wheel, i + 2);
		il_timer_wheel_advance(&wheel, n);
	}
}

/* These land all over the backlog, so the manual has the loop empty it before the next advance. */
COST(backlog_of_many_periods, N_LOG_N)
{
	const uint32_t *const period = cost_shuffled(n);
	struct il_timer *const timers = arm(n, 1, 1, NULL), *timer;

	for_each_index(round, 2) {
		uint32_t taken = 0;

		il_timer_wheel_advance(&wheel, FAR);
		for (; (timer = il_timer_wheel_pop(&wheel)); taken++)
			il_timer_arm(timer, &wheel,
				     il_timer_expires(timer) + period[timer - timers]);
		require(taken == n);
	}
}

COST(a_clock_that_keeps_slipping_back, LINEAR)
{
	const struct il_timer *const timers = arm(n, FAR, 1, NULL);

	for_each_index(i, n) {
		il_timer_wheel_advance(&wheel, FAR + i + 3);
		il_timer_wheel_advance(&wheel, FAR + i);
		require(il_timer_wheel_pop(&wheel) == &timers[i]);
	}
}
