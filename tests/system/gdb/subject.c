// SPDX-License-Identifier: MIT
/* Leaves objects and lists in known states, writes its slabinfo to a file, and calls ready(). */
#include <inlay/inspect.h>
#include <inlay/list.h>
#include <inlay/slab.h>
#include <inlay/zone.h>

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/require.h"

#define MANY 5000
#define HUGE_SIZE (((size_t)3 << 20) + 8)

struct conn {
	long fd;
	struct il_list_node link;
	struct {
		struct il_list_node links[2];
	} inner;
};

struct il_cache *plain, *large;
struct il_list empty, good, nested, looping, cut, wild, crossed;
char *live, *in_slab, *in_depot, *in_own_magazine, *in_other_magazine, *freed_twice;
char *sealed, *taken_back, *in_spare_pages, *in_released_pages;
char *tracked, *quarantined, *evicted, *huge, *huge_freed, *huge_quarantined, *foreign;
char *in_zone, *in_checked_zone, *freed_in_checked_zone;
char *checked, *checked_freed, *sampled, *unsampled;
char *guest, *stand_in, *guest_freed, *old_stand_in, *guest_in_zone, *guest_of_destroyed;
char *former_guest, *former_guest_freed;

static pthread_barrier_t barrier;
static void *many[MANY];

static void *not_null(void *pointer)
{
	require(pointer);
	return pointer;
}

static struct il_cache *create(const char *name, size_t size, unsigned flags, size_t limit)
{
	const struct il_cache_options options = { .flags = flags, .limit = limit };

	return not_null(il_cache_create(name, size, 0, &options));
}

static char *take(struct il_cache *cache)
{
	return not_null(il_cache_alloc(cache));
}

static char *give(struct il_cache *cache, char *object)
{
	il_cache_free(cache, object);
	return object;
}

static void *worker(void *out)
{
	for (int i = 0; i < 100; i++)
		take(plain);
	*(char **)out = give(plain, take(plain));
	pthread_barrier_wait(&barrier);
	pause();
	return NULL;
}

static void fill_plain_caches(void)
{
	struct il_cache *const shrunk = create("two words", 24, 0, 0);
	struct il_cache *const flushed = create("#a#\\\"\n\xc3\xa9\x7f and long", 100, 0, 0);
	struct il_cache *const gone = create("gone", 8, 0, 0);
	struct il_cache *const busy = create("", 1, 0, 0);

	take(shrunk);
	in_slab = give(shrunk, take(shrunk));
	il_cache_shrink(shrunk);
	in_depot = give(flushed, take(flushed));
	il_cache_flush_thread();

	take(create("limited", 64, 0, 10));
	for (int i = 0; i < MANY; i++)
		many[i] = take(busy);
	for (int i = 0; i < MANY - 7; i++)
		give(busy, many[i]);

	struct il_cache *const twice = create("twice", 32, 0, 0);

	if (il_cache_slot_offset_(twice) != SIZE_MAX) {
		char *const between = take(twice);

		freed_twice = give(twice, take(twice));
		give(twice, between);
		give(twice, freed_twice);
	}

	plain = create("plain", 40, 0, 0);
	live = take(plain);
	in_own_magazine = give(plain, take(plain));
	il_cache_destroy(gone);
}

static void fill_debug_and_huge_caches(void)
{
	struct il_cache *const debug = create("debug", 40, IL_CACHE_DEBUG, 0);
	struct il_cache *const both = create("huge-debug", HUGE_SIZE, IL_CACHE_POISON, 0);

	tracked = take(debug);
	evicted = take(debug);
	for (int i = 0; i < 2000; i++)
		many[i] = take(debug);
	give(debug, evicted);
	il_cache_shrink(debug);
	for (int i = 0; i < 2000; i++)
		quarantined = give(debug, many[i]);

	large = create("huge", HUGE_SIZE, 0, 0);
	huge = take(large);
	huge_freed = take(large);
	huge_quarantined = give(both, take(both));
}

static void fill_zones(void)
{
	const struct il_cache_options options = { .flags = IL_CACHE_DEBUG };
	struct il_zone *const checked = not_null(il_zone_create("checked", &options));

	in_zone = not_null(il_zone_alloc(not_null(il_zone_create("values", NULL)), 300));
	in_checked_zone = not_null(il_zone_alloc(checked, 300));
	freed_in_checked_zone = not_null(il_zone_alloc(checked, 290));
	il_zone_free(checked, freed_in_checked_zone, 290);
}

static void fill_checked_and_sampled_caches(void)
{
	struct il_cache *const cache = create("free-only", 40, IL_CACHE_CHECK_FREE, 0);

	checked = take(cache);
	unsampled = take(cache);
	require(!il_cache_sample(cache, 1, 0));
	sampled = take(cache);
	take(cache);
	checked_freed = give(cache, take(cache));
}

static struct il_cache *guarded(struct il_cache *cache)
{
	require(!il_cache_sample(cache, 1, IL_SAMPLE_GUARD));
	return cache;
}

static void fill_guarded_caches(void)
{
	struct il_cache *const cache = create("guarded", 40, IL_CACHE_CHECK_FREE, 0);
	struct il_cache *const stopped = guarded(create("stopped", 40, 0, 0));
	struct il_cache *const gone = guarded(create("long gone", 40, 0, 0));
	struct il_zone *const zone = not_null(il_zone_create("guarded", NULL));

	/* The cells that were freed last are the next to be taken. */
	old_stand_in = take(cache);
	stand_in = take(cache);
	give(cache, old_stand_in);
	give(cache, stand_in);
	guest = take(guarded(cache));
	guest_freed = give(cache, take(cache));

	require(!il_zone_sample(zone, 1, IL_SAMPLE_GUARD));
	guest_in_zone = not_null(il_zone_alloc(zone, 300));

	former_guest = take(stopped);
	former_guest_freed = take(stopped);
	require(!il_cache_sample(stopped, 0, 0));
	give(stopped, former_guest_freed);

	guest_of_destroyed = give(gone, take(gone));
	require(!il_cache_destroy(gone));
}

static void *take_one_back(void *cache)
{
	taken_back = take(cache);
	return NULL;
}

/* At the limit another thread seals this one's magazine, and takes the cell at the bottom. */
static void fill_robbed_cache(void)
{
	struct il_cache *const robbed = create("robbed", 48, 0, 4);
	pthread_t thread;

	for (int i = 0; i < 4; i++)
		many[i] = take(robbed);
	for (int i = 0; i < 4; i++)
		sealed = give(robbed, many[i]);
	require(!pthread_create(&thread, NULL, take_one_back, robbed));
	require(!pthread_join(thread, NULL));
}

/* Comes last, or the next new slab would use the pages that these empty slabs leave behind. */
static void empty_some_slabs(void)
{
	/* Objects of this size have no magazines, so their slabs empty at once. */
	const size_t size = 130 << 10;
	struct il_cache *const released = create("released", 24, 0, 0);
	struct il_cache *const emptied = create("emptied", size, 0, 0);

	in_released_pages = take(released);
	for (int i = 0; i < 200; i++)
		many[i] = take(emptied);
	give(released, in_released_pages);
	il_cache_shrink(released);
	for (int i = 0; i < 200; i++)
		in_spare_pages = give(emptied, many[i]);
	give(large, huge_freed);
}

static struct conn *fill_list(struct il_list *list)
{
	struct conn *const conns = not_null(calloc(3, sizeof(*conns)));

	for (int i = 0; i < 3; i++) {
		conns[i].fd = 10 + i;
		il_list_add_tail(&conns[i].link, list);
	}
	return conns;
}

static void fill_lists(void)
{
	struct conn *conns = fill_list(&good);

	il_list_add(&conns[1].inner.links[1], &nested);
	conns = fill_list(&looping);
	conns[2].link.next = &conns[1].link;
	fill_list(&cut)[1].link.next = NULL;
	fill_list(&wild)[0].link.next = (void *)8;
	fill_list(&crossed)[2].link.prev = NULL;
}

/* slabinfo shortens the last three. */
static void name_caches_at_length(void)
{
	char name[160];

	for (int digits = 115; digits < 120; digits++) {
		snprintf(name, sizeof(name), "%0*d\xc3\xa9tape", digits, 0);
		create(name, 8, 0, 0);
	}
}

static void ready(void)
{
}

int main(int argc, char **argv)
{
	static char *unused;
	pthread_t thread;

	if (argc != 2)
		return 2;
	fill_plain_caches();
	fill_debug_and_huge_caches();
	fill_zones();
	fill_checked_and_sampled_caches();
	fill_guarded_caches();
	fill_robbed_cache();
	fill_lists();
	name_caches_at_length();
	foreign = not_null(malloc(40));

	pthread_barrier_init(&barrier, NULL, 2);
	for (int i = 0; i < 3; i++) {
		require(!pthread_create(&thread, NULL, worker,
					i == 1 ? &in_other_magazine : &unused));
		pthread_barrier_wait(&barrier);
	}
	empty_some_slabs();
	require(!il_cache_print_slabinfo(not_null(fopen(argv[1], "w"))));
	ready();
	_exit(0);
}
