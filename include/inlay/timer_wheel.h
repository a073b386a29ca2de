/* SPDX-License-Identifier: MIT */
/*
 * A hierarchical timing wheel: any number of timeouts, most of which are put off or cancelled.
 *
 * Time is a 64-bit count of ticks, in your unit and from your clock. All of its range is usable
 * and it does not wrap. A timer expires at the first advance that reaches its tick, never before,
 * and timers come out in order of expiry, equal ones in the order they were armed. A timer holds
 * no callback: you pop the expired ones, and may arm, cancel or free any timer between two pops.
 *
 * Arm, re-arm, cancel, pop and il_timer_wheel_timeout() are O(1). An advance pays nothing for the
 * ticks that it skips, and opens only the slots in which a timer is due. The wheel has 11 levels of
 * 64 slots, each level 64 times coarser than the last. While the clock runs forward, each timer is
 * moved at most 11 times between arming and expiry, and il_timer_wheel_next_expiry() may sort it.
 * Nothing allocates.
 *
 * An all-zero wheel is empty at tick 0, and an all-zero timer is not pending. Neither need return
 * to all-zero: a wheel keeps its time, and an expired timer its tick. An empty wheel and a timer
 * that is not pending may be moved.
 *
 * One thread at a time may use a wheel and the timers that are pending on it.
 */
#ifndef IL_TIMER_WHEEL_H_
#define IL_TIMER_WHEEL_H_

#include <inlay/list.h>

IL_BEGIN_DECLS_

#define IL_TIMER_BITS_ 6
#define IL_TIMER_SLOTS_ (1 << IL_TIMER_BITS_)
#define IL_TIMER_LEVELS_ ((64 + IL_TIMER_BITS_ - 1) / IL_TIMER_BITS_)

/**
 * struct il_timer - The timer to embed.
 * @link_: Its place in a wheel. Internal.
 * @expires_: Its tick. Internal: see il_timer_expires().
 */
struct il_timer {
	struct il_list_node link_;
	uint64_t expires_;
};

/* No timer here expires before @earliest, and one that was added as the earliest is first. */
struct il_timer_slot_ {
	struct il_list timers;
	uint64_t earliest;
};

/**
 * struct il_timer_wheel - A set of pending timers. It takes 17 KB, and all of it is internal.
 * @now_: The time of the last advance.
 * @base_: The tick that the slots are laid out from. At most @now_.
 * @steps_: The work of all advances so far: slots opened plus timers moved.
 * @expired_: The timers that wait to be popped, in order.
 * @overdue_: The timers armed at or before @base_ since the last advance.
 * @occupied_: For each level, a bit for every slot that may hold a timer.
 * @slots_: The timers that expire after @base_, and those that were sorted.
 */
struct il_timer_wheel {
	uint64_t now_;
	uint64_t base_;
	uint64_t steps_;
	struct il_list expired_;
	struct il_timer_slot_ overdue_;
	uint64_t occupied_[IL_TIMER_LEVELS_];
	struct il_timer_slot_ slots_[IL_TIMER_LEVELS_][IL_TIMER_SLOTS_];
};

/* clang-format off */
/**
 * define IL_TIMER_WHEEL_INIT - The initialiser of an empty wheel.
 */
#define IL_TIMER_WHEEL_INIT IL_ZERO_INIT_

/**
 * define IL_TIMER_INIT - The initialiser of a timer that is not pending.
 */
#define IL_TIMER_INIT { IL_LIST_NODE_INIT, 0 }
/* clang-format on */

/**
 * il_timer_init() - Mark a timer in fresh memory as not pending.
 * @timer: The timer. Its old contents are ignored.
 */
static inline void il_timer_init(struct il_timer *timer)
{
	il_list_node_init(&timer->link_);
	timer->expires_ = 0;
}

/**
 * il_timer_wheel_init() - Make a wheel in fresh memory empty, at tick 0.
 * @wheel: The wheel. Its old contents are ignored.
 */
static inline void il_timer_wheel_init(struct il_timer_wheel *wheel)
{
	__builtin_memset(wheel, 0, sizeof(*wheel));
}

/**
 * il_timer_pending() - Test whether a timer is on a wheel.
 * @timer: The timer.
 *
 * Return: True from when it is armed until it is popped or cancelled.
 */
static inline bool il_timer_pending(const struct il_timer *timer)
{
	return il_list_linked(&timer->link_);
}

/**
 * il_timer_expires() - Get the tick that a timer was armed for.
 * @timer: The timer.
 *
 * A popped timer keeps its tick, so that a periodic one can be re-armed without drift.
 *
 * Return: The tick, or 0 if @timer was cancelled or never armed.
 */
static inline uint64_t il_timer_expires(const struct il_timer *timer)
{
	return timer->expires_;
}

/**
 * il_timer_arm() - Start a timer, or give it another tick.
 * @timer: A timer that is pending on any wheel, or on none.
 * @wheel: The wheel that takes it.
 * @expires: The tick at which it expires: a time, not a delay.
 *
 * Only a later advance can expire @timer, even if @expires has passed. So an expiry loop ends,
 * whatever its body arms.
 */
IL_API_ void il_timer_arm(struct il_timer *timer, struct il_timer_wheel *wheel, uint64_t expires);

/**
 * il_timer_cancel() - Stop a timer and leave it all-zero.
 * @timer: A timer that is pending on any wheel, or on none.
 *
 * This also withdraws a timer that has expired but has not been popped yet.
 *
 * Return: True if it was pending.
 */
static inline bool il_timer_cancel(struct il_timer *timer)
{
	const bool pending = il_timer_pending(timer);

	if (il_list_corrupt_(&timer->link_, __func__))
		return false;
	il_list_del(&timer->link_);
	timer->expires_ = 0;
	return pending;
}

/**
 * il_timer_replace() - Put a timer in the place of another, in O(1).
 * @old: A timer that is pending on any wheel, or on none. It is left all-zero.
 * @node: Another timer, which is not pending. It takes the tick of @old, and is pending if @old was.
 *
 * Its turn among timers with the same tick is that of @old, even inside an expiry loop.
 */
static inline void il_timer_replace(struct il_timer *old, struct il_timer *node)
{
	if (il_list_corrupt_(&old->link_, __func__) ||
	    il_list_not_unlinked_(&node->link_, __func__))
		return;
	il_list_assume_(&node->link_, old->link_);
	node->expires_ = old->expires_;
	il_timer_init(old);
}

/**
 * il_timer_wheel_empty() - Test whether a wheel has no pending timers.
 * @wheel: The wheel.
 *
 * Return: True if it has none.
 */
IL_API_ bool il_timer_wheel_empty(const struct il_timer_wheel *wheel);

/**
 * il_timer_wheel_now() - Get a wheel's time.
 * @wheel: The wheel.
 *
 * Return: The tick given to the last advance, or 0 before the first.
 */
static inline uint64_t il_timer_wheel_now(const struct il_timer_wheel *wheel)
{
	return wheel->now_;
}

/**
 * il_timer_wheel_advance() - Set a wheel's time, and line up the timers that are due.
 * @wheel: The wheel.
 * @now: The time. It may be the same as last time, or earlier.
 *
 * il_timer_wheel_pop() will then yield exactly the timers that expire at or before @now, those left
 * from an earlier advance included. If k timers were armed in the past since the last advance, they
 * are sorted in O(k log k) and merged with any that were left. The merge works from both ends, and
 * stops when the k have their places. So a timer armed for now costs O(1), and a periodic one that
 * is catching up costs a step for each timer due in one of its periods.
 *
 * If the time goes backwards the wheel follows it, and every timer still expires at its tick.
 */
IL_API_ void il_timer_wheel_advance(struct il_timer_wheel *wheel, uint64_t now);

/**
 * il_timer_wheel_pop() - Take the earliest of the timers that the last advance found due.
 * @wheel: The wheel.
 *
 * Return: The timer, no longer pending, or NULL if none is left.
 */
static inline struct il_timer *il_timer_wheel_pop(struct il_timer_wheel *wheel)
{
	return il_list_pop_entry(&wheel->expired_, struct il_timer, link_);
}

/**
 * il_timer_wheel_next_expiry() - Get the exact tick of the earliest pending timer.
 * @wheel: The wheel.
 * @expires: Receives the tick, which may have passed. Untouched if @wheel is empty.
 *
 * O(1), except that a call after the earliest timer of a crowded slot was cancelled or re-armed
 * sorts that slot, which then stays sorted. Amortised, that is O(log n) for each timer armed, and
 * O(1) if they are armed in order of expiry. il_timer_wheel_timeout() never sorts.
 *
 * Return: True if there is a pending timer.
 */
IL_API_ bool il_timer_wheel_next_expiry(struct il_timer_wheel *wheel, uint64_t *expires);

/**
 * il_timer_wheel_timeout() - Get the timeout to give epoll_wait() or poll().
 * @wheel: The wheel.
 * @now: The time. The wheel is not advanced to it.
 * @ticks_per_second: Your unit: 1000 for milliseconds, 1000000000 for nanoseconds. Not 0.
 *
 * If the earliest timer of a crowded slot was cancelled or re-armed, the wait may end at its old
 * tick. The advance that follows then finds nothing due, and spreads the slot out. A slot is
 * crowded if it has over 32 timers.
 *
 * The wait counts from the start of the tick @now. With ticks coarser than a millisecond, it can
 * therefore end up to one tick after the expiry.
 *
 * Return: The milliseconds until the next expiry, rounded up and at most INT_MAX; 0 if a timer is
 * due; -1 if @wheel is empty.
 */
IL_API_ int il_timer_wheel_timeout(struct il_timer_wheel *wheel, uint64_t now,
				   uint32_t ticks_per_second);

/**
 * il_timer_wheel_timeout_at_most() - Get the timeout for a loop that also has other things to do.
 * @wheel: The wheel.
 * @now: The time. The wheel is not advanced to it.
 * @ticks_per_second: Your unit. Not 0.
 * @most_ms: The longest wait in milliseconds, or a negative number for no bound.
 *
 * The timeout of another wheel may serve as @most_ms, so that one loop waits for both.
 *
 * Return: The shorter wait of il_timer_wheel_timeout() and @most_ms, which is @most_ms if @wheel
 * is empty. -1 if both are without end.
 */
IL_API_ int il_timer_wheel_timeout_at_most(struct il_timer_wheel *wheel, uint64_t now,
					   uint32_t ticks_per_second, int most_ms);

/**
 * il_timer_entry() - Get the entry that a timer is embedded in.
 * @timer: The timer, or NULL.
 * @type: The type of the entry.
 * @member: The timer's name in @type.
 *
 * Return: The entry, const if @timer points to const, or NULL if @timer is NULL.
 */
#define il_timer_entry(timer, type, member) IL_NODE_ENTRY_(il_timer, timer, type, member)

/**
 * il_timer_wheel_pop_entry() - Take the earliest of the entries that the last advance found due.
 * @wheel: The wheel.
 * @type: The type of the entry.
 * @member: The timer's name in @type.
 *
 * Return: The entry, its timer no longer pending, or NULL if none is left.
 */
#define il_timer_wheel_pop_entry(wheel, type, member) \
	il_container_of_or_null(il_timer_wheel_pop(wheel), type, member)

static inline struct il_timer_wheel *il_timer_wheel_at_(struct il_timer_wheel *wheel, uint64_t now)
{
	il_timer_wheel_advance(wheel, now);
	return wheel;
}

#define IL_TIMER_LOOP_(at, pos, wheel, now)                                    \
	for (struct il_timer_wheel *const at = il_timer_wheel_at_(wheel, now); \
	     ((pos) = il_timer_wheel_pop(at)) != NULL;)

#define IL_TIMER_ENTRY_LOOP_(at, pos, wheel, now, member)                      \
	for (struct il_timer_wheel *const at = il_timer_wheel_at_(wheel, now); \
	     ((pos) = il_timer_wheel_pop_entry(at, __typeof__(*(pos)), member)) != NULL;)

/**
 * il_timer_wheel_for_each_expired() - Advance a wheel, and pop each timer that is due.
 * @pos: The cursor: a pointer to struct il_timer. It is NULL once the loop has run to its end.
 * @wheel: The wheel.
 * @now: The time.
 *
 * The body may arm or cancel any timer, and free any that is not pending, such as @pos. After a
 * break, the remaining timers stay pending and due.
 */
#define il_timer_wheel_for_each_expired(pos, wheel, now) \
	IL_TIMER_LOOP_(IL_UNIQUE_(il_wheel), pos, wheel, now)

/**
 * il_timer_wheel_for_each_expired_entry() - Advance a wheel, and pop each entry that is due.
 * @pos: The cursor: a pointer to the entry's type. It is NULL once the loop has run to its end.
 * @wheel: The wheel.
 * @now: The time.
 * @member: The timer's name in the entry.
 *
 * The body may do all that it may in il_timer_wheel_for_each_expired().
 */
#define il_timer_wheel_for_each_expired_entry(pos, wheel, now, member) \
	IL_TIMER_ENTRY_LOOP_(IL_UNIQUE_(il_wheel), pos, wheel, now, member)

IL_END_DECLS_

#endif
