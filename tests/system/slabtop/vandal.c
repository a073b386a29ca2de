// SPDX-License-Identifier: MIT
/* A target that damages the library's structures in its own memory. It calls none afterwards. */
#include "serve.h"
#include "slab/core/charge.h"
#include "slab/core/magazine.h"
#include "slab/core/registry.h"
#include "support/random.h"

#include <inlay/inlay.h>

#include <sys/mman.h>

#define CACHES 4
#define MAX_WORDS 8192

static struct il_cache *caches[CACHES];
static struct il_budget *budgets[2];
static uint64_t state;

/* Its initialiser puts it among the data that the tool searches. */
static volatile struct il_registry decoy = { .capacity = 1 };

/* Each word that may be damaged, with what it held at first. */
static struct word {
	volatile uintptr_t *at;
	uintptr_t was;
} words[MAX_WORDS];
static size_t nr_words;

static void note(void *start, size_t bytes)
{
	for (uintptr_t *at = start; bytes >= sizeof(*at); bytes -= sizeof(*at), at++) {
		require(nr_words < MAX_WORDS);
		words[nr_words++] = (struct word){ at, *at };
	}
}

static int note_cache(struct il_cache *cache, void *unused)
{
	struct il_magazine *magazine;

	(void)unused;
	note(cache, sizeof(*cache) + strlen(cache->name) + 1);
	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		note(magazine, sizeof(*magazine));
		note(magazine->stack, sizeof(*magazine->stack));
	}
	return 0;
}

static void build(void)
{
	for (size_t i = 0; i < 2; i++)
		require((budgets[i] = il_budget_create("a budget's name", 0)));

	const struct il_cache_options options = { .budget = budgets[0] };
	struct il_zone *const zone = il_zone_create("a zone's name", &options);

	for (size_t i = 0; i < CACHES; i++) {
		require((caches[i] = il_cache_create("a cache's name.", 64 << i, 0, &options)));
		require(il_cache_alloc(caches[i]) && zone && il_zone_alloc(zone, 16 << i));
	}
	il_cache_for_each(note_cache, NULL);
	for (size_t i = 0; i < 2; i++)
		note(budgets[i], sizeof(*budgets[i]) + strlen(budgets[i]->name) + 1);
	note(il_registry.caches, il_registry.capacity * sizeof(struct il_cache *));
	note(&il_registry.anchor + 1, sizeof(il_registry) - sizeof(il_registry.anchor));
}

static void mend(const char *unused)
{
	(void)unused;
	for (size_t i = 0; i < nr_words; i++)
		*words[i].at = words[i].was;
}

static uintptr_t nonsense(uintptr_t was)
{
	const struct word *const other = &words[test_below(&state, nr_words)];
	const uintptr_t choices[] = {
		0,
		UINTPTR_MAX,
		(uintptr_t)PTRDIFF_MAX + 1,
		(uintptr_t)test_random(&state),
		(uintptr_t)test_below(&state, 20),
		was ^ (uintptr_t)1 << test_below(&state, 8 * sizeof(was)),
		(uintptr_t)other->at,
		other->was,
	};

	return choices[test_below(&state, sizeof(choices) / sizeof(*choices))];
}

static void scribble(const char *unused)
{
	mend(unused);
	for (uint64_t n = (uint64_t)4 << test_below(&state, 7); n; n--) {
		const struct word *const word = &words[test_below(&state, nr_words)];

		*word->at = nonsense(word->was);
	}
}

static _Noreturn void *scribble_for_ever(void *unused)
{
	for (;;)
		scribble(unused);
}

static void storm(const char *unused)
{
	pthread_t thread;

	(void)unused;
	require(!pthread_create(&thread, NULL, scribble_for_ever, NULL));
}

/* With no mapping after it. */
static char *map(size_t bytes)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *const start = mmap(NULL, bytes + page, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	require(start != MAP_FAILED && !munmap(start + bytes, page));
	return start;
}

static void plant(const char *what)
{
	const size_t room = (size_t)64 << 20;

	if (!strcmp(what, "magazine-cycle")) {
		caches[0]->magazines.first_->next = caches[0]->magazines.first_;
	} else if (!strcmp(what, "budget-cycle")) {
		budgets[0]->link.next = &budgets[1]->link;
	} else if (!strcmp(what, "endless-table")) {
		il_registry.caches = (struct il_cache **)map(room);
		il_registry.capacity = SIZE_MAX;
	} else if (!strcmp(what, "name-at-the-edge")) {
		caches[0]->name = memcpy(map(room) + room - sizeof("edge"), "edge", sizeof("edge"));
	} else if (!strcmp(what, "name-over-the-edge")) {
		caches[0]->name = memset(map(room) + room - 4, 'x', 4);
	} else if (!strcmp(what, "release")) {
		il_registry.anchor.version[0] = 9;
	} else if (!strcmp(what, "layout")) {
		il_registry.anchor.layout[4] += IL_CACHE_LINE;
	} else {
		require(!strcmp(what, "decoy"));
		decoy = il_registry;
	}
}

int main(void)
{
	static const struct command commands[] = {
		{ "plant", plant },
		{ "scribble", scribble },
		{ "storm", storm },
		{ "mend", mend },
		{ 0 },
	};

	state = test_seed();
	build();
	serve(commands);
}
