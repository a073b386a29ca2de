// SPDX-License-Identifier: MIT
/* Pairs of calls that one lock or one memory order of the slab cache keeps apart, taken in turn. */
#include <string.h>

#include <inlay/inlay.h>

#include "turns.h"

enum {
	SIZE = 32,
	OBJECTS = 4,
	CACHES = 40 /* more than a thread's first table has slots for */
};

static struct il_cache *caches[CACHES];
static struct il_budget *budget;

static void use_every_cache(void)
{
	for (size_t i = 0; i < CACHES; i++)
		il_cache_free(caches[i], il_cache_alloc(caches[i]));
}

static void count_in_the_first_cache(void)
{
	struct il_cache_info info;

	il_cache_stats(caches[0], &info);
	require(!info.live && info.cached);
}

/* A thread's table moves as it grows, and with it the slots that other threads read. */
static void table_grows_beside_a_count(void)
{
	for (size_t i = 0; i < CACHES; i++)
		require((caches[i] = il_cache_create("one of many", SIZE, 0, NULL)));
	take_turns(use_every_cache, count_in_the_first_cache);
	for (size_t i = 0; i < CACHES; i++)
		require(!il_cache_destroy(caches[i]));
}

static void join_and_leave_the_budget(void)
{
	struct il_zone *const zone =
		il_zone_create("member", &(struct il_cache_options){ .budget = budget });

	require(zone && !il_zone_destroy(zone));
}

static void zones_share_a_budget(void)
{
	require((budget = il_budget_create("shared", 0)));
	take_turns(join_and_leave_the_budget, join_and_leave_the_budget);
	require(!il_budget_destroy(budget));
}

/* By the last round, the frees take no lock. */
static void fill_every_object(void)
{
	void *objects[OBJECTS];

	for (int round = 0; round < 4; round++) {
		require(il_cache_alloc_bulk(caches[0], OBJECTS, objects));
		for (size_t i = 0; i < OBJECTS; i++)
			memset(objects[i], round, SIZE);
		il_cache_free_bulk(caches[0], OBJECTS, objects);
	}
}

/* The limit makes the second thread take the very cells that the first has in its magazine. */
static void cells_are_taken_back(void)
{
	caches[0] =
		il_cache_create("limited", SIZE, 0, &(struct il_cache_options){ .limit = OBJECTS });
	require(caches[0]);
	take_turns(fill_every_object, fill_every_object);
	require(!il_cache_destroy(caches[0]));
}

int main(void)
{
	table_grows_beside_a_count();
	zones_share_a_budget();
	cells_are_taken_back();
	return 0;
}
