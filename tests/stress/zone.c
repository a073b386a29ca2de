// SPDX-License-Identifier: MIT
/*
 * Threads allocate, resize, move, free and trade the objects of a zone, while its budget changes
 * and they shrink, reap and report. Each object is filled by its holder with plain stores.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include <inlay/inlay.h>

#include "support/random.h"
#include "support/require.h"

enum {
	THREADS = 4,
	STEPS = 15000,
	PLACES = 3000,
	MOST_BYTES = 2 << 20
};

struct object {
	size_t size;
	unsigned char bytes[];
};

static struct il_budget *budget;
static struct il_zone *zone;
static struct object *_Atomic places[PLACES];
static FILE *sink;

static void check(const struct object *object)
{
	require(!object || ((const unsigned char *)object)[object->size - 1] == object->size % 251);
}

static struct object *resize(struct object *object, uint64_t *random)
{
	const size_t size = 16 + (size_t)test_below(random, test_below(random, 50) ? 600 : 600000);
	struct object *resized = il_zone_realloc(zone, object, size);

	require(resized || errno == ENOSPC);
	if (!resized)
		return object;
	resized->size = size;
	((unsigned char *)resized)[size - 1] = (unsigned char)(size % 251);
	return resized;
}

static void administer(uint64_t *random)
{
	const uint64_t op = test_below(random, 4);

	if (op == 0)
		il_budget_set(budget, MOST_BYTES >> test_below(random, 4));
	else if (op == 1)
		il_zone_shrink(zone);
	else if (op == 2)
		il_cache_reap_all();
	else
		require(!il_cache_print_prometheus(sink));
}

static void *work(void *random)
{
	for (int step = 0; step < STEPS; step++) {
		struct object *_Atomic *place = &places[test_below(random, PLACES)];
		struct object *object = atomic_exchange(place, NULL);
		const uint64_t op = test_below(random, 300);

		/* The load rises and falls, so that there are sparse slabs to move out of. */
		check(object);
		if (op < (step / 2500 % 2 ? 20 : 180)) {
			object = resize(object, random);
		} else if (op < 200) {
			il_zone_free(zone, object, object ? object->size : 0);
			object = NULL;
		} else if (op < 299) {
			object = il_move(object, NULL, NULL);
		} else {
			administer(random);
		}
		check(object);
		il_free(atomic_exchange(place, object));
		require(il_budget_held(budget) <= MOST_BYTES);
	}
	return NULL;
}

int main(void)
{
	uint64_t seed = test_seed(), seeds[THREADS];
	pthread_t threads[THREADS];
	struct il_zone_info info;

	budget = il_budget_create("stress", MOST_BYTES);
	zone = il_zone_create("stress", &(struct il_cache_options){ .budget = budget });
	sink = fopen("/dev/null", "w");
	require(budget && zone && sink);
	for (size_t i = 0; i < THREADS; i++) {
		seeds[i] = test_random(&seed);
		require(!pthread_create(&threads[i], NULL, work, &seeds[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));
	il_zone_stats(zone, &info);
	require(info.limit_failures && info.bytes == il_budget_held(budget));
	for (size_t i = 0; i < PLACES; i++)
		il_free(places[i]);
	require(!il_zone_destroy(zone) && !il_budget_held(budget) && !il_budget_destroy(budget));
	return fclose(sink);
}
