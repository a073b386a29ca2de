// SPDX-License-Identifier: MIT
/*
 * A hierarchical timer wheel. Read a tick as 11 digits in base 64. A future timer lives at the
 * level of the highest digit in which it differs from the wheel's base, in the slot of its own
 * digit there. So no level wraps, every slot of a level comes before every slot of the next, and
 * the lowest bit of the lowest bitmap leads to the earliest timer. When the base enters a slot, its
 * timers move to lower levels. The base is the time of the last advance, or lags behind it; see
 * timer_run_forward().
 *
 * Cancelling does not know the wheel, so a bit may outlive its slot's timers. The next search that
 * meets such a bit clears it.
 *
 * Nor can cancelling find a slot's new earliest tick. Rather than search a crowded slot again and
 * again, il_timer_wheel_next_expiry() sorts it into a run: a list that any cancel leaves in order,
 * and whose timers go back to their slots when they are due. The runs merge as the digits of a
 * binary counter carry, so they are few and a higher one is older. They are kept in the top level's
 * slots from TIMER_FIRST_RUN on, which no tick uses because its top digit has only four bits.
 *
 * Of two timers with one tick, the one armed first is the nearer to being popped: the expired list
 * comes before the runs, and those before the slots. The overdue timers count as a slot.
 */
#include <inlay/timer_wheel.h>

#include "bug.h"

/* How many timers of a slot are looked at to find its earliest. */
#define TIMER_SHORT_SEARCH 32

#define TIMER_TOP (IL_TIMER_LEVELS_ - 1)
#define TIMER_FIRST_RUN (1U << (64 - TIMER_TOP * IL_TIMER_BITS_))
#define TIMER_LAST_RUN (IL_TIMER_SLOTS_ - 1U)

#define TIMER_LONGEST_WAIT 0x7fffffff

/* 2^22 seconds is the first power of two above the longest wait. */
#define TIMER_LONGEST_WAIT_SHIFT 22

static unsigned int timer_level(uint64_t a, uint64_t b)
{
	unsigned int level = 0;

	for (uint64_t above = (a ^ b) >> IL_TIMER_BITS_; above; above >>= IL_TIMER_BITS_)
		level++;
	return level;
}

static unsigned int timer_digit(uint64_t tick, unsigned int level)
{
	return (unsigned int)(tick >> (level * IL_TIMER_BITS_)) % IL_TIMER_SLOTS_;
}

/* In halves, since a 32-bit kernel lacks the helper that the 64-bit built-in calls. */
static unsigned int timer_lowest_bit(uint64_t bits)
{
	if ((uint32_t)bits)
		return (unsigned int)__builtin_ctz((uint32_t)bits);
	return 32 + (unsigned int)__builtin_ctz((uint32_t)(bits >> 32));
}

static uint64_t timer_tick(const struct il_list_node *node)
{
	return il_container_of(node, struct il_timer, link_)->expires_;
}

/* The slot of @level for @tick, which the caller is about to fill. */
static struct il_timer_slot_ *timer_occupy(struct il_timer_wheel *wheel, unsigned int level,
					   uint64_t tick)
{
	const unsigned int digit = timer_digit(tick, level);

	wheel->occupied_[level] |= (uint64_t)1 << digit;
	return &wheel->slots_[level][digit];
}

static struct il_timer_slot_ *timer_slot_for(struct il_timer_wheel *wheel, uint64_t tick)
{
	if (tick <= wheel->base_)
		return &wheel->overdue_;
	return timer_occupy(wheel, timer_level(tick, wheel->base_), tick);
}

/* Puts a timer in its slot, behind any with the same tick, so that they expire as armed. */
static void timer_add(struct il_list_node *node, struct il_timer_wheel *wheel)
{
	const uint64_t tick = timer_tick(node);
	struct il_timer_slot_ *slot = timer_slot_for(wheel, tick);

	if (il_list_empty(&slot->timers) || tick < slot->earliest) {
		slot->earliest = tick;
		il_list_add(node, &slot->timers);
	} else {
		il_list_add_tail(node, &slot->timers);
	}
}

void il_timer_arm(struct il_timer *timer, struct il_timer_wheel *wheel, uint64_t expires)
{
	if (il_list_corrupt_(&timer->link_, __func__))
		return;
	il_list_del(&timer->link_);
	timer->expires_ = expires;
	timer_add(&timer->link_, wheel);
}

/* The earliest slot that holds a future timer, or NULL. */
static struct il_timer_slot_ *timer_first_slot(struct il_timer_wheel *wheel, unsigned int *level)
{
	for (*level = 0; *level < IL_TIMER_LEVELS_; ++*level) {
		for (uint64_t *bits = &wheel->occupied_[*level]; *bits; *bits &= *bits - 1) {
			const unsigned int digit = timer_lowest_bit(*bits);
			struct il_timer_slot_ *slot = &wheel->slots_[*level][digit];

			if (*level == TIMER_TOP && digit >= TIMER_FIRST_RUN)
				break;
			if (!il_list_empty(&slot->timers))
				return slot;
		}
	}
	return NULL;
}

static int timer_compare(void *priv, const struct il_list_node *a, const struct il_list_node *b)
{
	(void)priv;
	return (timer_tick(a) > timer_tick(b)) - (timer_tick(a) < timer_tick(b));
}

/* The bits of the runs that may hold a timer. */
static uint64_t timer_runs(const struct il_timer_wheel *wheel)
{
	return wheel->occupied_[TIMER_TOP] >> TIMER_FIRST_RUN << TIMER_FIRST_RUN;
}

static struct il_list *timer_run(struct il_timer_wheel *wheel, unsigned int digit)
{
	return &wheel->slots_[TIMER_TOP][digit].timers;
}

/* Empties @slot into a run. The sort is stable, and makes short work of two sorted halves. */
static struct il_list *timer_make_run(struct il_timer_wheel *wheel, struct il_timer_slot_ *slot)
{
	struct il_list *carry = &slot->timers;

	for (unsigned int digit = TIMER_FIRST_RUN;; digit++) {
		struct il_list *run = timer_run(wheel, digit);
		const bool settles = il_list_empty(run) || digit == TIMER_LAST_RUN;

		il_list_splice_tail(carry, run);
		if (settles) {
			il_list_sort(NULL, run, timer_compare);
			wheel->occupied_[TIMER_TOP] |= (uint64_t)1 << digit;
			return run;
		}
		carry = run;
	}
}

/* The earlier of @best, which may be NULL, and the earliest timer of the runs. */
static const struct il_list_node *timer_search_runs(struct il_timer_wheel *wheel,
						    const struct il_list_node *best)
{
	for (uint64_t bits = timer_runs(wheel); bits; bits &= bits - 1) {
		const struct il_list_node *first =
			il_list_first(timer_run(wheel, timer_lowest_bit(bits)));

		if (!first)
			wheel->occupied_[TIMER_TOP] &= ~(bits & -bits);
		else if (!best || timer_tick(first) < timer_tick(best))
			best = first;
	}
	return best;
}

/* Puts the runs' timers up to @last back in their slots: youngest first, and each at the front. */
static void timer_drain_runs(struct il_timer_wheel *wheel, uint64_t last)
{
	for (uint64_t bits = timer_runs(wheel); bits; bits &= bits - 1) {
		struct il_list *run = timer_run(wheel, timer_lowest_bit(bits));
		struct il_list due = IL_LIST_INIT;
		struct il_list_node *node;

		while ((node = il_list_first(run)) && timer_tick(node) <= last && il_list_pop(run))
			il_list_add(node, &due);
		while ((node = il_list_pop(&due))) {
			struct il_timer_slot_ *slot = timer_slot_for(wheel, timer_tick(node));

			wheel->steps_++;
			if (il_list_empty(&slot->timers) || timer_tick(node) < slot->earliest)
				slot->earliest = timer_tick(node);
			il_list_add(node, &slot->timers);
		}
		if (il_list_empty(run))
			wheel->occupied_[TIMER_TOP] &= ~(bits & -bits);
	}
}

/*
 * Merges the overdue timers into expired_, in order of tick. It works from both ends at once, so
 * that a long backlog is not walked: a timer armed for "now" belongs at the back, and a periodic
 * one that is catching up near the front. Once the two cursors meet, the one from the back finishes
 * alone, which keeps timers of one tick in order.
 */
static void timer_expire_overdue(struct il_timer_wheel *wheel)
{
	struct il_list *const expired = &wheel->expired_, *const overdue = &wheel->overdue_.timers;
	struct il_list_node *front = il_list_first(expired), *back = il_list_last(expired), *node;

	if (il_list_empty(overdue))
		return;
	il_list_sort(NULL, overdue, timer_compare);
	while ((node = il_list_last(overdue))) {
		if (front == back)
			front = NULL;
		if (back && timer_tick(back) > timer_tick(node)) {
			back = il_list_prev(back, expired);
		} else if (!il_list_pop_tail(overdue)) {
			return;
		} else if (back) {
			il_list_add_after(node, back);
		} else {
			il_list_add(node, expired);
		}
		wheel->steps_++;
		if (front == back)
			front = NULL;
		if (!front || !(node = il_list_first(overdue)))
			continue;
		if (timer_tick(front) <= timer_tick(node))
			front = il_list_next(front, expired);
		else if (il_list_pop(overdue))
			il_list_add_before(node, front);
	}
}

static void timer_run_forward(struct il_timer_wheel *wheel, uint64_t now)
{
	struct il_timer_slot_ *slot;
	struct il_list_node *node;
	unsigned int level;

	while ((slot = timer_first_slot(wheel, &level)) && slot->earliest <= now) {
		/* Going straight to the earliest timer lets it, and those near it, skip levels. */
		wheel->base_ = slot->earliest;
		wheel->occupied_[level] &= wheel->occupied_[level] - 1;
		wheel->steps_++;

		while ((node = il_list_pop(&slot->timers))) {
			wheel->steps_++;
			if (timer_tick(node) == wheel->base_)
				il_list_add_tail(node, &wheel->expired_);
			else
				timer_add(node, wheel);
		}
	}

	/*
	 * base_ may enter a slot only by moving that slot's timers to lower levels. If @now is
	 * inside the first slot and nothing there is due, leave base_ behind instead.
	 */
	if (!slot || timer_level(slot->earliest, now) >= level)
		wheel->base_ = now;
}

/*
 * Moves base_ back to @now. Seen from @now, all levels below the highest digit that changes fall in
 * one slot, the one that the old base_ is in, so their timers move there. The levels from that
 * digit up stay as they are.
 */
static void timer_run_backward(struct il_timer_wheel *wheel, uint64_t now)
{
	const unsigned int top = timer_level(now, wheel->base_);
	struct il_list not_due = IL_LIST_INIT;
	struct il_timer_slot_ *slot;
	struct il_list_node *node;
	unsigned int level;

	while ((slot = timer_first_slot(wheel, &level)) && level < top) {
		struct il_timer_slot_ *into = timer_occupy(wheel, top, wheel->base_);

		if (il_list_empty(&into->timers))
			into->earliest = slot->earliest;
		il_list_splice_tail(&slot->timers, &into->timers);
		wheel->occupied_[level] &= wheel->occupied_[level] - 1;
		wheel->steps_++;
	}
	wheel->base_ = now;

	while ((node = il_list_last(&wheel->expired_)) && timer_tick(node) > now &&
	       il_list_pop_tail(&wheel->expired_))
		il_list_add(node, &not_due);
	while ((node = il_list_pop(&not_due))) {
		wheel->steps_++;
		timer_add(node, wheel);
	}
}

void il_timer_wheel_advance(struct il_timer_wheel *wheel, uint64_t now)
{
	/*
	 * Drain up to base_ even if time goes back. Otherwise a timer left in a run could be popped
	 * after a younger one with the same tick.
	 */
	timer_drain_runs(wheel, now > wheel->base_ ? now : wheel->base_);
	timer_expire_overdue(wheel);
	if (now < wheel->base_)
		timer_run_backward(wheel, now);
	else
		timer_run_forward(wheel, now);
	wheel->now_ = now;
}

bool il_timer_wheel_empty(const struct il_timer_wheel *wheel)
{
	for (unsigned int level = 0; level < IL_TIMER_LEVELS_; level++)
		for (uint64_t bits = wheel->occupied_[level]; bits; bits &= bits - 1)
			if (!il_list_empty(&wheel->slots_[level][timer_lowest_bit(bits)].timers))
				return false;
	return il_list_empty(&wheel->expired_) && il_list_empty(&wheel->overdue_.timers);
}

/*
 * Makes slot->earliest exact, and moves that timer to the front. @slot must have timers. Returns
 * false, with nothing changed, if TIMER_SHORT_SEARCH steps were not enough.
 */
static bool timer_search_slot(struct il_timer_slot_ *slot)
{
	struct il_list_node *best = il_list_first(&slot->timers);
	struct il_list_node *node;
	unsigned int left = TIMER_SHORT_SEARCH;

	il_list_for_each(node, &slot->timers) {
		if (timer_tick(node) < timer_tick(best))
			best = node;
		if (timer_tick(best) == slot->earliest)
			break;
		if (!left--)
			return false;
	}
	il_list_move(best, &slot->timers);
	slot->earliest = timer_tick(best);
	return true;
}

/*
 * Sets @tick to the earliest timer's, or returns false if there is no timer. Unless @exact, it may
 * give a lower bound instead, to save sorting a crowded slot.
 */
static bool timer_earliest(struct il_timer_wheel *wheel, bool exact, uint64_t *tick)
{
	const struct il_list_node *expired = il_list_first(&wheel->expired_);
	const struct il_list_node *sorted = timer_search_runs(wheel, expired);
	struct il_timer_slot_ *slot = &wheel->overdue_;
	unsigned int level;

	if (il_list_empty(&slot->timers))
		slot = expired ? NULL : timer_first_slot(wheel, &level);
	if (sorted)
		*tick = timer_tick(sorted);
	if (!slot || (sorted && *tick <= slot->earliest))
		return sorted;

	const uint64_t first = timer_search_slot(slot) || !exact ?
				       slot->earliest :
				       timer_tick(il_list_first(timer_make_run(wheel, slot)));

	if (!sorted || first < *tick)
		*tick = first;
	return true;
}

bool il_timer_wheel_next_expiry(struct il_timer_wheel *wheel, uint64_t *expires)
{
	return timer_earliest(wheel, true, expires);
}

/* Converts ticks to milliseconds, rounding up. Not every target can divide 64 bits. */
static int timer_milliseconds(uint64_t ticks, uint64_t ticks_per_second)
{
	uint64_t rest = ticks * 1000;
	uint32_t ms = 0;

	if (ticks >> TIMER_LONGEST_WAIT_SHIFT >= ticks_per_second)
		return TIMER_LONGEST_WAIT;

	for (int bit = 31; bit >= 0; bit--) {
		if (rest >> bit >= ticks_per_second) {
			rest -= ticks_per_second << bit;
			ms |= (uint32_t)1 << bit;
		}
	}
	ms += rest != 0;
	return ms < TIMER_LONGEST_WAIT ? (int)ms : TIMER_LONGEST_WAIT;
}

static int timer_timeout(struct il_timer_wheel *wheel, uint64_t now, uint32_t ticks_per_second)
{
	uint64_t tick = 0;

	if (!timer_earliest(wheel, false, &tick))
		return -1;
	return tick > now ? timer_milliseconds(tick - now, ticks_per_second) : 0;
}

IL_ENTRY int il_timer_wheel_timeout(struct il_timer_wheel *wheel, uint64_t now,
				    uint32_t ticks_per_second)
{
	if (IL_CALLER_BUG_ON(!ticks_per_second, "zero ticks per second", wheel))
		return 0;
	return timer_timeout(wheel, now, ticks_per_second);
}

IL_ENTRY int il_timer_wheel_timeout_at_most(struct il_timer_wheel *wheel, uint64_t now,
					    uint32_t ticks_per_second, int most_ms)
{
	if (IL_CALLER_BUG_ON(!ticks_per_second, "zero ticks per second", wheel))
		return 0;

	const int ms = timer_timeout(wheel, now, ticks_per_second);

	return most_ms >= 0 && (ms < 0 || ms > most_ms) ? most_ms : ms;
}
