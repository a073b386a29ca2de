// SPDX-License-Identifier: MIT
/*
 * Threads come and go, and in between allocate, free, trade objects, shrink, reap, flush, read
 * statistics, print reports and change limits.
 * Each object is stamped by its holder with plain stores, so one that is handed out twice spoils
 * a stamp, and one that changes hands without synchronisation is a race for TSan.
 *
 * An argument sets how many threads follow one another in each lane, and so the length of the run.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <inlay/slab.h>

#include "support/random.h"
#include "support/require.h"

enum {
	LANES = 4,
	STEPS = 1200,
	HELD = 700,
	BULK = 300,
	GUEST_SIZE = 48,
	MAILBOXES = 64
};

struct object {
	uint64_t owner;	     /* its holder's tag */
	struct object *self; /* set by the constructor, */
	void *part;	     /* as is this object of another cache */
};

struct kind {
	size_t size, limit, most_held;
	unsigned flags;
	bool constructed;
	bool moving_limit;
	struct il_cache *cache;
	atomic_size_t live;
	struct object *_Atomic mail[MAILBOXES];
};

static struct kind kinds[] = {
	{ .size = 32, .most_held = HELD },
	{ .size = 200, .most_held = HELD },
	{ .size = 72, .most_held = HELD, .limit = 400 },
	{ .size = 64, .most_held = HELD, .constructed = true },
	{ .size = 40, .most_held = HELD, .constructed = true, .limit = 150 },
	{ .size = 56, .most_held = HELD, .moving_limit = true },
	{ .size = 80, .most_held = 40, .flags = IL_CACHE_DEBUG, .constructed = true },
	{ .size = 88, .most_held = 60, .flags = IL_CACHE_POISON, .moving_limit = true },
	{ .size = 9000, .most_held = 40 },
	{ .size = 1200000, .most_held = 2, .constructed = true },
};

enum {
	KINDS = sizeof(kinds) / sizeof(kinds[0])
};

struct holder {
	uint64_t random;
	struct hand {
		size_t count;
		struct object *objects[HELD];
		uint64_t tags[HELD];
	} hands[KINDS];
};

static struct il_cache *parts;
static atomic_long in_being;
static FILE *sink;
static long lives = 8;

/* The counters are relaxed, so that they give TSan no ordering that the library lacks. */
static int construct(void *memory, void *arg)
{
	struct object *object = memory;

	(void)arg;
	object->self = object;
	object->part = il_cache_alloc(parts);
	require(object->part);
	memcpy(object->part, &memory, sizeof(memory));
	atomic_fetch_add_explicit(&in_being, 1, memory_order_relaxed);
	return 0;
}

static void destruct(void *memory, void *arg)
{
	struct object *object = memory;

	(void)arg;
	require(object->self == object && !memcmp(object->part, &memory, sizeof(memory)));
	object->self = NULL;
	il_cache_free(parts, object->part);
	atomic_fetch_sub_explicit(&in_being, 1, memory_order_relaxed);
}

static uint64_t *last_word(const struct kind *kind, struct object *object)
{
	return (uint64_t *)((char *)object + kind->size) - 1;
}

static void hold(struct holder *holder, size_t k, struct object *object)
{
	struct hand *hand = &holder->hands[k];
	const uint64_t tag = test_random(&holder->random);

	require(!kinds[k].constructed || object->self == object);
	object->owner = *last_word(&kinds[k], object) = tag;
	hand->objects[hand->count] = object;
	hand->tags[hand->count++] = tag;
}

static struct object *let_go(struct holder *holder, size_t k)
{
	struct hand *hand = &holder->hands[k];
	const size_t i = (size_t)test_below(&holder->random, hand->count--);
	struct object *object = hand->objects[i];

	require(object->owner == hand->tags[i] && *last_word(&kinds[k], object) == hand->tags[i]);
	hand->objects[i] = hand->objects[hand->count];
	hand->tags[i] = hand->tags[hand->count];
	return object;
}

static void allocate(struct holder *holder, size_t k, size_t n, bool bulk)
{
	struct kind *kind = &kinds[k];
	void *objects[BULK];
	size_t got = 0;

	if (n > kind->most_held - holder->hands[k].count)
		n = kind->most_held - holder->hands[k].count;
	if (bulk)
		got = il_cache_alloc_bulk(kind->cache, n, objects);
	while (!bulk && got < n && (objects[got] = il_cache_alloc(kind->cache)))
		got++;
	require(got == n ||
		((kind->limit || kind->moving_limit) && errno == ENOSPC && !(bulk && got)));

	const size_t live = atomic_fetch_add_explicit(&kind->live, got, memory_order_relaxed) + got;

	require(!kind->limit || live <= kind->limit);
	for (size_t i = 0; i < got; i++)
		hold(holder, k, objects[i]);
}

static void release(struct holder *holder, size_t k, size_t n, bool bulk)
{
	void *objects[HELD];

	if (n > holder->hands[k].count)
		n = holder->hands[k].count;
	for (size_t i = 0; i < n; i++)
		objects[i] = let_go(holder, k);
	atomic_fetch_sub_explicit(&kinds[k].live, n, memory_order_relaxed);
	if (bulk)
		il_cache_free_bulk(kinds[k].cache, n, objects);
	for (size_t i = 0; !bulk && i < n; i++)
		il_cache_free(kinds[k].cache, objects[i]);
}

static void trade(struct holder *holder, size_t k, size_t n)
{
	for (; n && holder->hands[k].count; n--) {
		const size_t box = (size_t)test_below(&holder->random, MAILBOXES);
		struct object *other = atomic_exchange(&kinds[k].mail[box], let_go(holder, k));

		if (other)
			hold(holder, k, other);
	}
}

static struct il_cache *open_cache(const struct kind *kind)
{
	const struct il_cache_options options = {
		.flags = kind->flags,
		.limit = kind->limit,
		.ctor = kind->constructed ? construct : NULL,
		.dtor = kind->constructed ? destruct : NULL,
	};
	struct il_cache *cache = il_cache_create("stress", kind->size, 0, &options);

	require(cache);
	return cache;
}

static void *use_briefly(void *cache)
{
	void *objects[30];

	require(il_cache_alloc_bulk(cache, 30, objects) == 30);
	il_cache_free_bulk(cache, 30, objects);
	return NULL;
}

struct guest {
	struct il_cache *cache;
	pthread_barrier_t done;
};

static void *be_a_guest(void *arg)
{
	struct guest *guest = arg;

	use_briefly(guest->cache);
	pthread_barrier_wait(&guest->done);
	return NULL;
}

/* A cache is destroyed while a thread that used it exits, and while others reap. */
static void destroy_under_a_guest(const struct kind *kind)
{
	struct guest guest = { .cache = open_cache(kind) };
	pthread_t thread;

	require(!pthread_barrier_init(&guest.done, NULL, 2));
	require(!pthread_create(&thread, NULL, be_a_guest, &guest));
	use_briefly(guest.cache);
	pthread_barrier_wait(&guest.done);
	require(!il_cache_destroy(guest.cache));
	require(!pthread_join(thread, NULL));
	pthread_barrier_destroy(&guest.done);
}

/* Also meets caches that are being destroyed. The guests' ones get their first limit here. */
static int inspect(struct il_cache *cache, void *unused)
{
	struct il_cache_info info;

	(void)unused;
	il_cache_stats(cache, &info);
	require(!strcmp(info.name, "stress") && info.live <= info.peak);
	require(info.bytes <= info.peak_bytes && info.bytes <= info.slabs * info.slab_bytes);
	require(info.live + info.cached <= (info.slabs - info.empty_slabs) * info.slab_objects,
		"size %zu: %zu live and %zu cached in %zu slabs, %zu of them empty", info.size,
		info.live, info.cached, info.slabs, info.empty_slabs);
	if (info.size == GUEST_SIZE)
		il_cache_set_limit(cache, 1000);
	return 0;
}

static void watch(struct kind *kind, size_t n)
{
	if (kind->moving_limit)
		il_cache_set_limit(kind->cache, n % 4 ? 10 * n : 0);
	else if (n % 8 > 2)
		require(!il_cache_for_each(inspect, NULL));
	else if (kind->flags)
		require(!il_cache_print_live(kind->cache, sink));
	else
		require(!(n % 2 ? il_cache_print_slabinfo : il_cache_print_prometheus)(sink));
}

static void step(struct holder *holder)
{
	uint64_t *random = &holder->random;
	const size_t k = (size_t)test_below(random, KINDS);
	const size_t n = 1 + (size_t)test_below(random, test_below(random, 3) ? 12 : BULK);
	const uint64_t op = test_below(random, 210);

	if (op < 85)
		allocate(holder, k, n, op % 2);
	else if (op < 160)
		release(holder, k, n, op % 2);
	else if (op < 190)
		trade(holder, k, n);
	else if (op < 194)
		il_cache_shrink(op % 4 ? kinds[k].cache : parts);
	else if (op < 197)
		il_cache_reap_all();
	else if (op < 198)
		il_cache_flush_thread();
	else if (op < 200)
		destroy_under_a_guest(&(struct kind){ .size = GUEST_SIZE,
						      .flags = n % 4 ? 0 : IL_CACHE_DEBUG,
						      .constructed = op % 2 });
	else
		watch(&kinds[k], n);
}

static void *live(void *holder)
{
	for (int i = 0; i < STEPS; i++)
		step(holder);
	return NULL;
}

/* One thread after another, each inheriting what the last one held. */
static void *run_lane(void *holder)
{
	for (long i = 0; i < lives; i++) {
		pthread_t thread;

		require(!pthread_create(&thread, NULL, live, holder));
		require(!pthread_join(thread, NULL));
	}
	for (size_t k = 0; k < KINDS; k++)
		release(holder, k, HELD, false);
	return NULL;
}

/* TSan ends a program in which one thread holds more than 64 locks, as a fork handler might. */
static void fork_with_many_caches(void)
{
	struct il_cache *caches[100];
	int status;

	for (size_t i = 0; i < 100; i++)
		caches[i] = open_cache(&(struct kind){ .size = 8 });

	const pid_t child = fork();

	require(child >= 0);
	for (size_t i = 0; i < 100; i++) {
		use_briefly(caches[i]);
		require(!il_cache_destroy(caches[i]));
	}
	if (!child)
		_exit(0);
	require(waitpid(child, &status, 0) == child && !status);
}

int main(int argc, char **argv)
{
	static struct holder holders[LANES];
	uint64_t seed = test_seed();
	pthread_t lanes[LANES];

	if (argc > 1)
		lives = strtol(argv[1], NULL, 10);
	require(argc <= 2 && lives > 0);
	sink = fopen("/dev/null", "w");
	require(sink);
	parts = open_cache(&(struct kind){ .size = 16 });
	for (size_t k = 0; k < KINDS; k++)
		kinds[k].cache = open_cache(&kinds[k]);
	for (size_t i = 0; i < LANES; i++) {
		holders[i].random = test_random(&seed);
		require(!pthread_create(&lanes[i], NULL, run_lane, &holders[i]));
	}
	for (size_t i = 0; i < LANES; i++)
		require(!pthread_join(lanes[i], NULL));

	for (size_t k = 0; k < KINDS; k++) {
		struct il_cache_info info;

		il_cache_stats(kinds[k].cache, &info);
		require(info.live == kinds[k].live);
		require(!kinds[k].limit || info.peak <= kinds[k].limit);
		for (size_t box = 0; box < MAILBOXES; box++)
			il_cache_free(kinds[k].cache, kinds[k].mail[box]);
		require(!il_cache_destroy(kinds[k].cache));
	}
	require(!in_being && !il_cache_destroy(parts));
	require(!fclose(sink));
	fork_with_many_caches();
	return 0;
}
