// SPDX-License-Identifier: MIT
/*
 * Threads allocate, move, free and trade the objects of checked, linked and constructed caches and
 * of a zone, while sampling and its guards come and go. No report may come of it.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include <inlay/inlay.h>

#include "support/random.h"
#include "support/require.h"

enum {
	THREADS = 4,
	STEPS = 12000,
	PLACES = 1500,
	CACHES = 3
};

struct object {
	struct il_list_node link;
	struct object *self;
	char last;
};

IL_CACHE_DEFINE(objects, struct object, link);

static struct objects *caches[CACHES];
static struct il_zone *zone;
static struct object *_Atomic places[PLACES];
static atomic_long in_being;
static FILE *sink;

static int construct(void *object, void *arg)
{
	(void)object, (void)arg;
	in_being++;
	return 0;
}

static void destruct(void *object, void *arg)
{
	(void)object, (void)arg;
	in_being--;
}

static void relink(void *from, void *to, void *arg)
{
	(void)from, (void)arg;
	((struct object *)to)->self = to;
}

/* Each place has its own source, so that frees can take the inline path. */
static struct object *get(size_t place)
{
	const size_t source = place % (CACHES + 1);
	struct object *const object = source < CACHES ?
					      objects_alloc(caches[source]) :
					      il_zone_alloc(zone, sizeof(*object) + place);

	require(object && !il_list_linked(&object->link));
	object->self = object;
	object->last = 1;
	return object;
}

static void put(size_t place, struct object *object)
{
	const size_t source = place % (CACHES + 1);

	require(!object || object->self == object);
	if (object)
		object->self = NULL;
	if (source < CACHES)
		objects_free(caches[source], object);
	else
		il_zone_free(zone, object, sizeof(*object) + place);
}

static void administer(uint64_t *random)
{
	const size_t every = (size_t)test_below(random, 3) * 4;
	const unsigned flags = test_below(random, 2) ? IL_SAMPLE_GUARD : 0;
	const uint64_t op = test_below(random, 6);

	if (op == 0)
		require(!il_cache_sample(NULL, every, flags));
	else if (op == 1)
		require(!il_cache_sample(objects_cache(caches[test_below(random, CACHES)]), every,
					 flags));
	else if (op == 2)
		require(!il_zone_sample(zone, every, flags));
	else if (op == 3)
		il_cache_reap_all();
	else if (op == 4)
		require(!objects_destroy(objects_create(NULL)));
	else
		require(!il_cache_print_profile(sink));
}

static void *work(void *random)
{
	for (int step = 0; step < STEPS; step++) {
		const size_t place = (size_t)test_below(random, PLACES);
		struct object *object = atomic_exchange(&places[place], NULL);
		const uint64_t op = test_below(random, 200);

		if (op < 160) {
			put(place, object);
			object = op < (step / 2000 % 2 ? 20 : 140) ? get(place) : NULL;
		} else if (op < 199) {
			object = il_move(object, relink, NULL);
		} else {
			administer(random);
		}
		put(place, atomic_exchange(&places[place], object));
	}
	return NULL;
}

int main(void)
{
	const struct il_cache_options linked = { .links = IL_LINKS(struct object, link) };
	uint64_t seed = test_seed(), seeds[THREADS];
	pthread_t threads[THREADS];
	ptrdiff_t unlinked;

	caches[0] = objects_create(NULL);
	caches[1] = objects_create(&(struct il_cache_options){ .flags = IL_CACHE_CHECK_FREE });
	caches[2] =
		objects_create(&(struct il_cache_options){ .ctor = construct, .dtor = destruct });
	zone = il_zone_create("stress", &linked);
	sink = fopen("/dev/null", "w");
	require(caches[0] && caches[1] && caches[2] && zone && sink);
	for (size_t i = 0; i < THREADS; i++) {
		seeds[i] = test_random(&seed);
		require(!pthread_create(&threads[i], NULL, work, &seeds[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));

	unlinked = il_zone_audit(zone, NULL, NULL);
	for (size_t i = 0; i < CACHES; i++)
		unlinked += il_cache_audit(objects_cache(caches[i]), NULL, NULL);
	for (size_t i = 0; i < PLACES; i++) {
		unlinked -= places[i] != NULL;
		put(i, places[i]);
	}
	for (size_t i = 0; i < CACHES; i++)
		require(!objects_destroy(caches[i]));
	require(!unlinked && !il_zone_destroy(zone) && !in_being);
	return fclose(sink);
}
