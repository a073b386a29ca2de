// SPDX-License-Identifier: MIT
/* A target that uses the library as any program may, and reports what its own calls say. */
#include "serve.h"

#include <inlay/inlay.h>

#include <dlfcn.h>
#include <pthread.h>

#define BUDGET_BYTES ((size_t)8 << 20)
#define WORKERS 3
#define BURST 700

static struct il_budget *budget;
static struct il_zone *zone;
static struct il_cache *shared;
static pthread_barrier_t settled;

/* The caches of the "make" command, each with its objects linked through their first word. */
static struct pile {
	struct il_cache *cache;
	void **top;
} piles[256];
static size_t nr_piles;

static void start(void *(*run)(void *arg), void *arg)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, run, arg) && !pthread_detach(thread));
}

/* Allocates @n objects, as far as it can, and frees all but one in @keep_every. */
static struct il_cache *use(struct il_cache *cache, size_t n, size_t keep_every)
{
	void **const objects = calloc(n, sizeof(void *));

	require(cache && objects);
	for (size_t i = 0; i < n; i++)
		objects[i] = il_cache_alloc(cache);
	for (size_t i = 0; i < n; i++) {
		if (objects[i] && i % keep_every)
			il_cache_free(cache, objects[i]);
	}
	free(objects);
	return cache;
}

static _Noreturn void *leave_cells_in_a_magazine(void *unused)
{
	(void)unused;
	use(shared, BURST, 7);
	pthread_barrier_wait(&settled);
	for (;;)
		pause();
}

static int construct(void *object, void *unused)
{
	(void)unused;
	*(char *)object = 1;
	return 0;
}

static struct il_cache *create(const char *name, size_t size, struct il_cache_options options)
{
	return il_cache_create(name, size, 0, &options);
}

static void populate(const char *unused)
{
	(void)unused;
	budget = il_budget_create("all of it", BUDGET_BYTES);
	zone = il_zone_create("strings-16", &(struct il_cache_options){ .budget = budget });
	shared = create("shared", 72, (struct il_cache_options){ .budget = budget });
	require(budget && zone && shared && !pthread_barrier_init(&settled, NULL, WORKERS + 1));
	for (int i = 0; i < WORKERS; i++)
		start(leave_cells_in_a_magazine, NULL);
	pthread_barrier_wait(&settled);

	struct il_cache *const gone = create("gone", 8, (struct il_cache_options){ 0 });

	use(create("struct conn", 200, (struct il_cache_options){ 0 }), 50000, 9000);
	use(create("limited", 24, (struct il_cache_options){ .limit = 100 }), 130, 2);
	use(create("built", 100, (struct il_cache_options){ .ctor = construct }), 5000, 5);
	use(create("huge", 1 << 20, (struct il_cache_options){ 0 }), 6, 2);
	use(create("debug", 48, (struct il_cache_options){ .flags = IL_CACHE_DEBUG }), 900, 3);
	use(create("checked", 56, (struct il_cache_options){ .flags = IL_CACHE_CHECK_FREE }), 900,
	    4);
	require(gone && !il_cache_destroy(gone));
	for (size_t size = 1; size < 3000; size += 7)
		require(il_zone_alloc(zone, size));
	require(!il_zone_alloc(zone, 2 * BUDGET_BYTES));
	use(shared, BURST, 2);
}

static int print_cache(struct il_cache *cache, void *unused)
{
	struct il_cache_info info;

	(void)unused;
	il_cache_stats(cache, &info);
	printf("cache %zu %zu %zu 0 %zu %zu %zu %zu %s\n", info.id, info.bytes,
	       info.live * info.size, info.live, info.size, info.limit,
	       info.limit_failures + info.memory_failures + info.ctor_failures +
		       info.injected_failures,
	       info.name);
	return 0;
}

/* In the columns of the tool. The budget has refused the one allocation that the zone failed. */
static void print_stats(const char *unused)
{
	struct il_cache_info member;
	struct il_zone_info info;

	(void)unused;
	il_cache_for_each(print_cache, NULL);
	il_cache_stats(shared, &member);
	il_zone_stats(zone, &info);

	const size_t failures = info.limit_failures + info.memory_failures;

	printf("zone - %zu %zu 0 %zu 0 0 %zu %s\n", info.bytes, info.live_bytes, info.live,
	       failures, info.name);
	printf("budget 0 %zu %zu 0 %zu 0 %zu %zu all of it\n", il_budget_held(budget),
	       info.live_bytes + member.live * member.size, info.live + member.live, BUDGET_BYTES,
	       failures);
}

static const char *from_hex(const char *hex)
{
	static char text[2048];
	size_t length = 0;

	while (sscanf(hex + 2 * length, "%2hhx", (unsigned char *)&text[length]) == 1)
		length++;
	text[length] = '\0';
	return text;
}

/* A cache of 64-byte objects. */
static void make(const char *hex)
{
	require(nr_piles < sizeof(piles) / sizeof(*piles));
	require((piles[nr_piles++].cache = il_cache_create(from_hex(hex), 64, 0, NULL)));
}

static void make_each_kind(const char *hex)
{
	struct il_zone *const named = il_zone_create(from_hex(hex), NULL);

	require(named && il_zone_alloc(named, 16) && il_budget_create(from_hex(hex), 0));
	require(!prctl(PR_SET_NAME, from_hex(hex), 0, 0, 0));
	make(hex);
}

/* "PILE N" allocates N objects, or frees as many if N is negative. */
static void grow(const char *argument)
{
	char *rest;
	struct pile *const pile = &piles[strtol(argument, &rest, 10)];
	long n = strtol(rest, NULL, 10);

	for (void **object; n > 0; n--) {
		require((object = il_cache_alloc(pile->cache)));
		*object = pile->top;
		pile->top = object;
	}
	for (void **object; n < 0 && (object = pile->top); n++) {
		pile->top = *object;
		il_cache_free(pile->cache, object);
	}
}

static void *use_briefly(void *cache)
{
	void *objects[BURST];

	for (size_t i = 0; i < BURST; i++)
		require((objects[i] = il_cache_alloc(cache)));
	for (size_t i = 0; i < BURST; i++)
		il_cache_free(cache, objects[i]);
	return NULL;
}

static _Noreturn void *come_and_go(void *unused)
{
	(void)unused;
	for (;;) {
		struct il_budget *const bound = il_budget_create("brief", 0);
		struct il_cache *const cache =
			create("brief", 32, (struct il_cache_options){ .budget = bound });
		pthread_t thread;

		require(bound && cache && !pthread_create(&thread, NULL, use_briefly, shared));
		use_briefly(cache);
		require(!pthread_join(thread, NULL));
		require(!il_cache_destroy(cache) && !il_budget_destroy(bound));
	}
}

static void churn(const char *unused)
{
	(void)unused;
	start(come_and_go, NULL);
}

static void load(const char *path)
{
#ifdef STATIC
	require(false, "a static program cannot load %s", path);
#else
	require(dlopen(path, RTLD_NOW), "%s", dlerror());
#endif
}

static void forbid(const char *unused)
{
	(void)unused;
	require(!prctl(PR_SET_DUMPABLE, 0, 0, 0, 0));
}

static void end_first_thread(const char *unused)
{
	(void)unused;
	puts("ok");
	fflush(stdout);
	pthread_exit(NULL);
}

int main(void)
{
	static const struct command commands[] = {
		{ "populate", populate },
		{ "stats", print_stats },
		{ "make", make },
		{ "make-each-kind", make_each_kind },
		{ "grow", grow },
		{ "churn", churn },
		{ "load", load },
		{ "forbid", forbid },
		{ "end-first-thread", end_first_thread },
		{ 0 },
	};

	serve(commands);
}
