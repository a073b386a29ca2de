// SPDX-License-Identifier: MIT
/*
 * Read a tick as 11 digits in base 64. A future timer lives at the level of the highest digit in
 * which it differs from the wheel's base, in the slot of its own digit there. So no level wraps,
 * every slot of a level comes before every slot of the next, and the lowest bit of the lowest
 * bitmap leads to the earliest timer. When the base enters a slot, its timers move to lower levels.
 * The base is the time of the last advance, or lags behind it; see timer_run_forward().
 *
 * Cancelling does not know the wheel, so a bit may outlive its slot's timers. The next search that
 * meets such a bit clears it.
 */
#include <inlay/timer_wheel.h>

#include "bug.h"

/* How many timers il_timer_wheel_timeout() will look at to spare its caller a wake-up. */
#define TIMER_SHORT_SEARCH 32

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

/* A timer never passes one with the same tick, here or anywhere else. */
static void timer_add(struct il_list_node *node, struct il_timer_wheel *wheel)
{
	const uint64_t tick = timer_tick(node);
	struct il_timer_slot_ *slot = &wheel->overdue_;

	if (tick > wheel->base_)
		slot = timer_occupy(wheel, timer_level(tick, wheel->base_), tick);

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
			struct il_timer_slot_ *slot =
				&wheel->slots_[*level][timer_lowest_bit(*bits)];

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

/* Merges from the back, because most overdue timers were armed for "now". */
static void timer_expire_overdue(struct il_timer_wheel *wheel)
{
	struct il_list *expired = &wheel->expired_;
	struct il_list_node *prev = il_list_last(expired);
	struct il_list_node *node;

	if (il_list_empty(&wheel->overdue_.timers))
		return;
	il_list_sort(NULL, &wheel->overdue_.timers, timer_compare);

	while ((node = il_list_pop_tail(&wheel->overdue_.timers))) {
		wheel->steps_++;
		if (prev && timer_tick(node) < timer_tick(il_list_first(expired)))
			prev = NULL;
		while (prev && timer_tick(prev) > timer_tick(node))
			prev = il_list_prev(prev, expired);
		if (prev)
			il_list_add_after(node, prev);
		else
			il_list_add(node, expired);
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

	/* The base cannot enter a slot without opening it, so it waits until something is due. */
	if (!slot || timer_level(slot->earliest, now) >= level)
		wheel->base_ = now;
}

/*
 * Seen from an earlier time, all levels below the highest digit that changes are one slot: the
 * one that the old base is in. The levels from there up stay as they are.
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

/* The earliest tick in a slot with timers, or a bound below it if @limit timers do not tell. */
static uint64_t timer_slot_earliest(struct il_timer_slot_ *slot, size_t limit)
{
	struct il_list_node *best = il_list_first(&slot->timers);
	struct il_list_node *node;

	il_list_for_each(node, &slot->timers) {
		if (timer_tick(node) < timer_tick(best))
			best = node;
		if (timer_tick(best) == slot->earliest)
			break;
		if (!limit--)
			return slot->earliest;
	}
	il_list_move(best, &slot->timers);
	slot->earliest = timer_tick(best);
	return slot->earliest;
}

static bool timer_earliest(struct il_timer_wheel *wheel, size_t limit, uint64_t *tick)
{
	const struct il_list_node *expired = il_list_first(&wheel->expired_);
	struct il_timer_slot_ *slot = &wheel->overdue_;
	unsigned int level;

	if (il_list_empty(&slot->timers))
		slot = expired ? NULL : timer_first_slot(wheel, &level);
	if (slot)
		*tick = timer_slot_earliest(slot, limit);
	if (expired && (!slot || timer_tick(expired) < *tick))
		*tick = timer_tick(expired);
	return slot || expired;
}

bool il_timer_wheel_next_expiry(struct il_timer_wheel *wheel, uint64_t *expires)
{
	return timer_earliest(wheel, IL_SIZE_MAX_, expires);
}

/* Rounds up. By long division, as not every target can divide 64 bits. */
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

IL_ENTRY int il_timer_wheel_timeout(struct il_timer_wheel *wheel, uint64_t now,
				    uint32_t ticks_per_second)
{
	uint64_t tick = 0;

	if (IL_CALLER_BUG_ON(!ticks_per_second, "zero ticks per second", wheel))
		return 0;
	if (!timer_earliest(wheel, TIMER_SHORT_SEARCH, &tick))
		return -1;
	return tick > now ? timer_milliseconds(tick - now, ticks_per_second) : 0;
}
