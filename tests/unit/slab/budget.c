// SPDX-License-Identifier: MIT
/* Budgets: the bound on resident memory, and the cost of living at it. */
#include <sys/wait.h>

#include <inlay/inlay.h>

#include "racer.h"

/* A zone under a budget, and its objects from the oldest on. */
struct store {
	struct il_budget *budget;
	struct il_zone *zone;
	void **ring;
	size_t room, oldest, newest;
};

static struct store open_store(size_t bytes, size_t room)
{
	struct store store = {
		il_budget_create("store", bytes), NULL, new_array(room), room, 0, 0
	};

	store.zone = il_zone_create("items", &(struct il_cache_options){ .budget = store.budget });
	require(store.budget && store.zone);
	return store;
}

static void evict(struct store *store)
{
	require(store->oldest < store->newest);
	il_free(store->ring[store->oldest++ % store->room]);
}

/* Returns how many it had to evict. */
static size_t insert(struct store *store, size_t size)
{
	const size_t oldest = store->oldest;
	void *object;

	while (!(object = il_zone_alloc(store->zone, size))) {
		require(errno == ENOSPC);
		evict(store);
	}
	require(store->newest - store->oldest < store->room);
	store->ring[store->newest++ % store->room] = memset(object, 1, size);
	return store->oldest - oldest;
}

static void close_store(struct store *store)
{
	while (store->oldest < store->newest)
		evict(store);
	require(il_budget_destroy(store->budget) == -EBUSY && !il_zone_destroy(store->zone));
	require(!il_budget_held(store->budget) && !il_budget_destroy(store->budget));
	free(store->ring);
}

Test(slab, budget_bounds_resident_memory_however_sizes_shift_and_wastes_little_of_it)
{
	const size_t sizes[] = { 300, 20000, 1000, 600 * KIB, 200, 70000, 3000 };
	const size_t bound = test_under_checker() ? 2 * MIB : 16 * MIB;
	struct store store = open_store(bound, bound / 128);
	const size_t before = resident_bytes();
	uint64_t random = test_seed();
	struct il_zone_info info;

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		for (size_t n = 2 * bound / sizes[i]; n; n--) {
			insert(&store, sizes[i] + (size_t)test_below(&random, sizes[i]));
			require(il_budget_held(store.budget) <= bound);
		}
		il_zone_stats(store.zone, &info);
		cr_assert(info.bytes == il_budget_held(store.budget) && info.limit_failures);
		if (test_under_checker())
			continue;
		cr_assert_leq(resident_since(before), bound + MIB, "size %zu", sizes[i]);
		cr_assert_geq(info.live_bytes, bound - bound / 10, "size %zu", sizes[i]);
	}
	close_store(&store);
}

Test(slab, evicting_at_the_bound_costs_the_same_for_any_size_of_budget, WITHOUT_CHECKER)
{
	long locks[2];

	for (size_t i = 0; i < 2; i++) {
		const size_t bound = (i ? 40 : 4) * MIB;
		struct store store = open_store(bound, bound / 64);
		uint64_t random = test_seed();
		size_t steps = 0;

		while (!insert(&store, 100 + (size_t)test_below(&random, 900)))
			continue;
		locks[i] = ledger().locks;
		while (steps < 20000)
			steps += 1 + insert(&store, 100 + (size_t)test_below(&random, 1900));
		locks[i] = (ledger().locks - locks[i]) / 20000;
		close_store(&store);
	}
	cr_assert(locks[0] <= 20 && locks[1] <= locks[0] + 2, "%ld and %ld", locks[0], locks[1]);
}

Test(slab, budget_takes_what_members_can_spare_but_runs_no_destructor, WITH_SLABS)
{
	struct il_budget *budget = il_budget_create("shared", 2 * MIB);
	struct census census = { 0 };
	struct lot plain = { IL_CACHE(char[1000], .budget = budget), 1500, NULL };
	struct il_cache *built = IL_CACHE(struct widget, .ctor = widget_ctor, .dtor = widget_dtor,
					  .arg = &census, .budget = budget);
	struct il_cache *needy = IL_CACHE(char[64 * KIB], .budget = budget);
	struct worker sleeper;

	worker_start(&sleeper);
	for (int round = 0; round < 2; round++)
		worker_run(&sleeper, cycle_lot, &plain);
	cycle_widgets(built, 10);
	cr_assert_geq(room_in(needy, 100), 29);
	cr_assert(!stats_of(plain.cache).bytes && !census.destroyed);
	cr_assert_eq(stats_of(needy).limit_failures, 1);

	/* Lowering the bound takes effect at once, and no bound is none. */
	il_budget_set(budget, MIB / 2);
	cr_assert_leq(il_budget_held(budget), MIB / 2);
	cr_assert_leq(room_in(needy, 100), 8);
	il_budget_set(budget, 0);
	cr_assert_eq(room_in(needy, 100), 100);

	worker_stop(&sleeper);
	cr_assert(!il_cache_destroy(plain.cache) && !il_cache_destroy(built));
	cr_assert(il_budget_destroy(budget) == -EBUSY && !il_cache_destroy(needy));
	cr_assert(!il_budget_held(budget) && !il_budget_destroy(budget) &&
		  !il_budget_destroy(NULL));
	cr_assert(!il_budget_create(NULL, 1) && errno == EINVAL);
}

Test(slab, free_cell_in_a_resident_page_serves_at_the_bound, WITHOUT_CHECKER)
{
	struct store store = open_store(MIB, MIB / 32);

	while (!insert(&store, 64))
		continue;

	/* The fullest slabs now have their lowest free cells in pages that were released. */
	for (size_t i = store.oldest; i < store.newest; i++) {
		if (i % 1024 < 128 || i % 1024 == 1000) {
			il_free(store.ring[i % store.room]);
			store.ring[i % store.room] = NULL;
		}
	}
	il_zone_shrink(store.zone);
	il_budget_set(store.budget, il_budget_held(store.budget));
	for (int i = 0; i < 10; i++)
		cr_assert_eq(insert(&store, 64), 0);
	close_store(&store);
}

Test(slab, member_pays_for_the_spare_pages_that_it_inherits_or_releases_them, WITHOUT_CHECKER)
{
	struct il_budget *budget = il_budget_create("small", 20 * KIB);
	struct il_cache *outsider = plain_cache(64), *member = IL_CACHE(char[64], .budget = budget);

	cycle(outsider, 64, 100000);
	cr_assert_eq(room_in(member, 1000), 20 * KIB / 64);
	cr_assert_eq(il_budget_held(budget), stats_of(member).bytes);
	cr_assert(!il_cache_destroy(outsider) && !il_cache_destroy(member));
	cr_assert(!il_budget_held(budget) && !il_budget_destroy(budget));
}

#ifdef IL_PARK_POINTS
static void allocate_large(void *zone)
{
	void *object = il_zone_alloc(zone, 100 * KIB);

	require(object);
	il_free(object);
}

Test(slab, allocation_is_not_refused_what_another_thread_is_about_to_release, WITH_SLABS)
{
	struct store store = open_store(MIB, MIB / 512);
	struct racer first;

	while (!insert(&store, 1000))
		continue;
	while (store.oldest < store.newest)
		evict(&store);
	expect_stop(racer_start(&first, allocate_large, store.zone, "settling"), "settling");
	allocate_large(store.zone);
	racer_finish(&first);
	close_store(&store);
}

static void churn(void *store)
{
	for (size_t i = 0; i < 40; i++)
		insert(store, i < 20 ? 9000 : 20000);
}

Test(slab, child_has_a_true_budget_wherever_another_thread_was, WITHOUT_CHECKER)
{
	struct store store = open_store(128 * KIB, 100);
	struct racer racer;
	size_t forks = 0;

	for (const char *at = racer_start(&racer, churn, &store, "*"); strcmp(at, "end") != 0;
	     at = racer_run_to(&racer, "*"), forks++) {
		const pid_t child = fork();
		struct il_zone_info info;
		int status;

		require(child >= 0);
		if (!child) {
			alarm(20);
			il_budget_set(store.budget, 1);
			il_budget_set(store.budget, MIB);
			il_free(il_zone_alloc(store.zone, 9000));
			il_free(il_zone_alloc(store.zone, 20000));
			il_zone_stats(store.zone, &info);
			require(info.bytes == il_budget_held(store.budget));
			_exit(0);
		}
		require(waitpid(child, &status, 0) == child && !status, "at %s", at);
	}
	racer_finish(&racer);
	cr_assert_gt(forks, 200);
	close_store(&store);
}
#endif
