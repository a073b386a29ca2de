// SPDX-License-Identifier: MIT
/*
 * A firmware's main loop, with no malloc and no C library.
 *
 * Commands wait in a static list. Each starts or cancels a timer, which lives in a pool on an arena
 * over a static buffer, and sits on an intrusive list in the order of expiry. With nothing to print
 * on, the exit status is the only output: 0 if the right timers fired in the right order.
 *
 * On a microcontroller, compile it with -ffreestanding beside the sources that Kbuild lists as
 * freestanding, and supply start-up code, the compiler's runtime and the mem*() functions.
 */
#include <inlay/arena.h>
#include <inlay/list.h>
#include <inlay/pool.h>
#include <inlay/static_list.h>

#define CHANNELS 4
#define CANCEL 0

struct command {
	uint8_t channel;
	uint8_t delay; /* in ticks, or CANCEL */
};

struct timer {
	struct il_list_node link;
	uint32_t expires;
	uint8_t channel;
};

IL_STATIC_LIST_DEFINE(commands, struct command, 8);
IL_POOL_DEFINE(timers, struct timer);

static unsigned char memory[4096];
static struct il_arena arena;
static struct timers *pool;

/* All of these are ready as zeroes, so they cost no start-up code. */
static struct commands inbox;
static struct il_list pending;
static timers_handle latest[CHANNELS];
static uint32_t outputs; /* the channels that fired, a hex digit each */

/* The handle may be of a timer that has fired, and whose slot is now another's. That is safe. */
static void stop(timers_handle handle)
{
	struct timer *timer = timers_get(pool, handle);

	if (!timer)
		return;
	il_list_del(&timer->link);
	timers_remove(pool, handle);
}

static int start(uint8_t channel, uint32_t expires)
{
	struct timer *later, *timer = timers_add(pool, &latest[channel]);

	if (!timer)
		return -ENOMEM;
	*timer = (struct timer){ .expires = expires, .channel = channel };
	il_list_for_each_entry(later, &pending, link)
		if (later->expires > expires)
			break;
	if (later)
		il_list_add_before(&timer->link, &later->link);
	else
		il_list_add_tail(&timer->link, &pending);
	return 0;
}

static int tick(uint32_t now)
{
	struct timer *timer, *next;
	struct command command;

	il_list_for_each_entry_safe(timer, next, &pending, link) {
		if (timer->expires > now)
			break;
		outputs = outputs << 4 | timer->channel;
		stop(latest[timer->channel]);
	}
	if (commands_pop_front(&inbox, &command))
		return 0;
	stop(latest[command.channel]);
	return command.delay == CANCEL ? 0 : start(command.channel, now + command.delay);
}

int main(void)
{
	static const struct command script[] = {
		{ 1, 1 },      /* fires at tick 1 */
		{ 2, 9 },      /* takes over its slot, and fires at tick 10 */
		{ 1, CANCEL }, /* too late: the stale handle must not stop channel 2 */
		{ 3, 2 },      /* would fire at tick 5 */
		{ 3, CANCEL }, /* in time */
		{ 3, 2 },      /* fires at tick 7 */
	};
	struct il_pool_options options = { .limit = CHANNELS };
	int err = 0;

	il_arena_init_fixed(&arena, memory, sizeof(memory));
	options.allocator = il_arena_allocator(&arena);
	pool = timers_create(&options);
	if (!pool || timers_reserve(pool, CHANNELS))
		return 1;

	for (size_t i = 0; !err && i < sizeof(script) / sizeof(*script); i++)
		err = commands_push_back(&inbox, script[i]);
	for (uint32_t now = 0; !err && !(commands_empty(&inbox) && il_list_empty(&pending)); now++)
		err = tick(now);

	timers_destroy(pool);
	il_arena_destroy(&arena);
	return err || outputs != 0x132;
}
