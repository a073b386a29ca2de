// SPDX-License-Identifier: MIT
/* il_move(), and a seeded model of a zone under a budget in which objects also move. */
#include <sys/mman.h>
#include <sys/wait.h>

#include <inlay/inlay.h>

#include "fixture.h"

struct entry {
	struct il_list_node link;
	size_t number;
	char payload[40];
};

static void relink_entry(void *from, void *to, void *moves)
{
	struct entry *old = from, *entry = to;

	il_list_node_init(&entry->link);
	il_list_replace(&old->link, &entry->link);
	++*(size_t *)moves;
}

static size_t compact(struct il_list *list)
{
	struct entry *entry, *next;
	size_t moves = 0;

	il_list_for_each_entry_safe(entry, next, list, link) {
		const size_t before = moves;

		errno = EDOM;
		require((il_move(entry, relink_entry, &moves) != entry) == (moves != before));
		require(errno == EDOM);
	}
	return moves;
}

/* Leaves a random tenth of @n entries on @list, in random order. */
static void leave_survivors(struct il_cache *cache, struct il_list *list, size_t n)
{
	void **objects = new_array(n);
	uint64_t random = test_seed();

	require(il_cache_alloc_bulk(cache, n, objects));
	shuffle(objects, n, &random);
	for (size_t i = 0; i < n / 10; i++) {
		*(struct entry *)objects[i] = (struct entry){ .number = i };
		il_list_add_tail(&((struct entry *)objects[i])->link, list);
	}
	il_cache_free_bulk(cache, n - n / 10, objects + n / 10);
	free(objects);
}

/* Returns how many entries lay right behind the one before. */
static size_t check_and_free(struct il_list *list, size_t n)
{
	size_t number = 0, neighbours = 0;
	uintptr_t last = 0;
	struct entry *entry;

	while ((entry = il_list_first_entry(list, struct entry, link))) {
		require(entry->number == number++);
		neighbours += (uintptr_t)entry == last + sizeof(*entry);
		last = (uintptr_t)entry;
		il_list_del(&entry->link);
		il_free(entry);
	}
	require(number == n);
	return neighbours;
}

Test(slab, one_pass_makes_survivors_neighbours_and_a_second_moves_nothing, WITHOUT_CHECKER)
{
	enum {
		N = 400000
	};
	const size_t live = N / 10 * sizeof(struct entry);
	struct il_cache *cache = IL_CACHE(struct entry, .limit = N);
	struct il_list list = IL_LIST_INIT;

	leave_survivors(cache, &list, N);
	il_cache_shrink(cache);
	cr_assert_gt(stats_of(cache).fragmented_bytes, 8 * live);
	il_cache_set_limit(cache, N / 10);
	cr_assert_eq(compact(&list), N / 10);
	il_cache_shrink(cache);
	cr_assert(stats_of(cache).bytes < live + live / 50 && stats_of(cache).live == N / 10);
	cr_assert_lt(stats_of(cache).fragmented_bytes, live / 50);
	cr_assert_eq(compact(&list), 0);
	cr_assert_gt(check_and_free(&list, N / 10), N / 10 * 99 / 100);
	cr_assert_eq(il_cache_destroy(cache), 0);
}

Test(slab, without_room_for_a_new_slab_moves_fill_the_holes_in_others, WITHOUT_CHECKER)
{
	enum {
		N = 100000
	};
	const size_t live = N / 10 * sizeof(struct entry);

	for (int by_budget = 0; by_budget < 2; by_budget++) {
		struct il_budget *budget = by_budget ? il_budget_create("full", 0) : NULL;
		struct il_cache *cache = IL_CACHE(struct entry, .budget = budget);
		struct il_list list = IL_LIST_INIT;

		leave_survivors(cache, &list, N);
		il_cache_shrink(cache);
		if (by_budget)
			il_budget_set(budget, 1);
		else
			fault_after(0);
		compact(&list);
		fault_clear();
		il_cache_shrink(cache);
		cr_assert_lt(stats_of(cache).bytes, live + live / 4, "%zu", stats_of(cache).bytes);
		check_and_free(&list, N / 10);
		cr_assert(!il_cache_destroy(cache) && !il_budget_destroy(budget));
	}
}

Test(slab, survivors_that_each_have_a_slab_and_a_page_to_themselves_move_together, WITHOUT_CHECKER)
{
	struct il_cache *cache = plain_cache(64);
	const size_t gap = stats_of(cache).slab_objects, n = 20 * gap;
	void **objects = new_array(n);

	require(il_cache_alloc_bulk(cache, n, objects));
	for (size_t i = 0; i < n; i += gap)
		il_cache_free_bulk(cache, gap - 1, objects + i + 1);
	il_cache_shrink(cache);
	for (size_t i = 0; i < n; i += gap)
		objects[i] = il_move(objects[i], NULL, NULL);
	il_cache_shrink(cache);
	cr_assert_eq(stats_of(cache).bytes, (size_t)sysconf(_SC_PAGESIZE));
	for (size_t i = 0; i < n; i += gap)
		il_free(objects[i]);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

Test(slab, checked_objects_always_move_and_constructed_ones_never)
{
	struct il_cache *plain = IL_CACHE(struct entry);
	struct il_cache *checked = IL_CACHE(struct entry, .flags = IL_CACHE_DEBUG);
	struct census census = { 0 };
	struct il_cache *built = widget_cache(&census, 0);
	struct il_cache *const caches[] = { plain, checked, built };
	const bool moves[] = { test_under_checker(), true, false };

	for (size_t i = 0; i < COUNT_OF(caches); i++) {
		void *object = il_cache_alloc(caches[i]);
		void *after = il_move(object, NULL, NULL);

		cr_assert_eq(after != object, moves[i], "cache %zu", i);
		cr_assert(il_usable_size(after) == 64 && stats_of(caches[i]).live == 1);
		il_free(after);
		cr_assert_eq(il_cache_destroy(caches[i]), 0);
	}
}

enum {
	PLACES = 400
};

struct place {
	unsigned char *object;
	size_t size;
	unsigned char fill;
};

static size_t random_size(uint64_t *random)
{
	static const size_t bounds[] = { 100, 100, 100, 3000, 3000, 3000, 40000, 700000 };
	const size_t bound = bounds[test_below(random, 7 + !test_below(random, 20))];

	return 1 + (size_t)test_below(random, bound) / (bound / 4) * (bound / 4) +
	       test_below(random, 3);
}

static void check_fill(const struct place *place, size_t size)
{
	require(place->object[0] == place->fill && place->object[size / 2] == place->fill &&
		place->object[size - 1] == place->fill);
}

static void relink_place(void *from, void *to, void *place)
{
	require(((struct place *)place)->object == from);
	((struct place *)place)->object = to;
}

/* A call that fails must leave the place as it was. */
static void model_step(struct il_zone *zone, struct place *place, uint64_t *random)
{
	const size_t size = random_size(random), op = (size_t)test_below(random, 8);

	if (place->object)
		check_fill(place, place->size);
	if (op < 3) {
		unsigned char *object = il_zone_realloc(zone, place->object, size);

		require(object || errno == ENOSPC || errno == ENOMEM);
		if (!object)
			return;
		place->object = object;
		if (place->size)
			check_fill(place, size < place->size ? size : place->size);
		*place = (struct place){ object, size, (unsigned char)test_random(random) };
		memset(object, place->fill, size);
	} else if (op < 5) {
		void *after = il_move(place->object, relink_place, place);

		require(after == place->object);
	} else {
		op < 6 ? il_free(place->object) : il_zone_free(zone, place->object, place->size);
		*place = (struct place){ .object = NULL };
	}
}

static void run_model(unsigned flags, size_t places, size_t steps)
{
	static struct place all[PLACES];
	struct il_budget *budget = il_budget_create("model", 2 * MIB);
	struct il_zone *zone = il_zone_create(
		"model", &(struct il_cache_options){ .flags = flags, .budget = budget });
	uint64_t random = test_seed();
	struct il_zone_info info;
	size_t live = 0;

	for (size_t step = 0; zone && step < steps; step++) {
		struct place *place = &all[test_below(&random, places)];

		live -= place->object != NULL;
		model_step(zone, place, &random);
		live += place->object != NULL;
		if (step % 101)
			continue;
		if (budget)
			il_budget_set(budget, (1 + (size_t)test_below(&random, 8)) * MIB / 4);
		step % 3 ? il_cache_reap_all() : il_zone_shrink(zone);
		il_zone_stats(zone, &info);
		require(info.live == live && (!budget || info.bytes == il_budget_held(budget)));
	}
	for (size_t i = 0; i < places; i++) {
		il_free(all[i].object);
		all[i] = (struct place){ .object = NULL };
	}
	require(!il_zone_destroy(zone) && (!budget || !il_budget_held(budget)));
	require(!il_budget_destroy(budget));
}

Test(slab, zone_under_a_budget_with_moves_matches_a_model)
{
	run_model(0, PLACES, scaled(100000));
	run_model(IL_CACHE_DEBUG, PLACES, scaled(20000));
}

Test(slab, failure_of_any_call_under_a_zone_leaves_each_object_whole)
{
	if (test_under_valgrind())
		cr_skip_test("needs hundreds of processes");

	long *refusals = mmap(NULL, sizeof(*refusals), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	long step = 0;

	/* Two steps a call: it alone fails, or all from there on do. */
	for (*refusals = 1; *refusals; step += test_under_checker() ? 7 : 1) {
		const pid_t child = fork();
		int status;

		require(child >= 0);
		if (!child) {
			fault_any_after(step / 2, step % 2);
			run_model(0, 40, 250);
			*refusals = fault_clear();
			_exit(0);
		}
		require(waitpid(child, &status, 0) == child && !status, "step %ld", step);
	}
	cr_assert_gt(step, 100);
	munmap(refusals, sizeof(*refusals));
}
