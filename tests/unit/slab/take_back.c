// SPDX-License-Identifier: MIT
/* Reaching the magazines of other threads, with membarrier() and without it. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "fixture.h"

Test(slab, shrink_or_two_reaps_take_everything_from_a_sleeping_thread)
{
	struct worker sleeper;

	worker_start(&sleeper);
	for (int by_reaping = 0; by_reaping < 2; by_reaping++) {
		struct census census = { 0 };
		struct lot lot = { widget_cache(&census, 0), scaled(20000), NULL };

		for (int round = 0; round < 3; round++)
			worker_run(&sleeper, cycle_widget_lot, &lot);
		if (by_reaping) {
			forget_membarrier_registration();
			il_cache_reap_all();
			il_cache_reap_all();
		} else {
			il_cache_shrink(lot.cache);
		}
		cr_assert_eq(widgets_in_being(&census), 0);
		cr_assert_eq(stats_of(lot.cache).bytes, 0);
		worker_run(&sleeper, cycle_widget_lot, &lot);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
	worker_stop(&sleeper);
}

Test(slab, reaping_takes_what_a_busy_thread_does_not_use, WITH_SLABS)
{
	const size_t sizes[] = { 64, 16 * KIB, 64 * KIB };
	struct worker user;

	worker_start(&user);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		const size_t burst = scaled(3 * MIB) / sizes[i] + 20;
		struct lot lot = { plain_cache(sizes[i]), burst, NULL };

		for (int round = 0; round < 3; round++)
			worker_run(&user, cycle_lot, &lot);
		cr_assert_geq(stats_of(lot.cache).cached, burst);
		lot.n = 3;
		for (int interval = 0; interval < 2; interval++) {
			worker_run(&user, cycle_lot, &lot);
			il_cache_reap_all();
		}

		const size_t cached = stats_of(lot.cache).cached;

		cr_assert(cached >= 3 && cached <= 6, "size %zu: %zu cached", sizes[i], cached);
		cr_assert_eq(il_cache_destroy(lot.cache), 0);
	}
	worker_stop(&user);
}

static void free_lot(void *arg)
{
	const struct lot *lot = arg;

	for (size_t i = 0; i < lot->n; i++)
		il_cache_free(lot->cache, lot->objects[i]);
}

Test(slab, sixty_four_threads_that_freed_a_peak_and_sleep_pin_nothing, WITHOUT_CHECKER)
{
	enum {
		THREADS = 64,
		SHARE = 16384
	};
	static struct worker sleepers[THREADS];
	uint64_t random = test_seed();

	void **objects = new_array(THREADS * SHARE);
	struct il_cache *cache = plain_cache(64);
	const size_t before = resident_bytes();

	take(cache, 64, objects, THREADS * SHARE);
	shuffle(objects, THREADS * SHARE, &random);
	for (size_t i = 0; i < THREADS; i++) {
		worker_start(&sleepers[i]);
		worker_run(&sleepers[i], free_lot,
			   &(struct lot){ cache, SHARE, objects + i * SHARE });
	}
	il_cache_shrink(cache);
	cr_assert_eq(stats_of(cache).bytes, 0);
	cr_assert_lt(resident_since(before), 4 * MIB);
	cr_assert_eq(ledger().barriers, 1);
	for (size_t i = 0; i < THREADS; i++)
		worker_stop(&sleepers[i]);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

Test(slab, one_barrier_serves_all_the_caches_of_a_reap_or_of_a_failing_allocation, WITH_SLABS)
{
	struct il_cache *caches[50], *needy = plain_cache(MIB);
	struct worker sleeper;

	worker_start(&sleeper);
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		caches[i] = plain_cache(64);
	for (long by_failing = 0; by_failing < 2; by_failing++) {
		for (size_t i = 0; i < COUNT_OF(caches); i++)
			worker_run(&sleeper, cycle_lot, &(struct lot){ caches[i], 10, NULL });
		if (by_failing) {
			fault_after(0);
			require(!il_cache_alloc(needy) && errno == ENOMEM);
			fault_clear();
		} else {
			il_cache_reap_all();
			il_cache_reap_all();
		}
		for (size_t i = 0; i < COUNT_OF(caches); i++)
			require(!stats_of(caches[i]).bytes);
		cr_assert_eq(ledger().barriers, by_failing + 1);
	}
	worker_stop(&sleeper);
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		require(!il_cache_destroy(caches[i]));
	cr_assert_eq(il_cache_destroy(needy), 0);
}

static int hold_a_part(void *object, void *parts)
{
	*(void **)object = il_cache_alloc(parts);
	return *(void **)object ? 0 : -errno;
}

static void drop_the_part(void *object, void *parts)
{
	il_cache_free(parts, *(void **)object);
}

static void hoard(void *cache)
{
	static void *objects[2000];

	for (int round = 0; round < 3; round++) {
		require(il_cache_alloc_bulk(cache, COUNT_OF(objects), objects));
		il_cache_free_bulk(cache, COUNT_OF(objects), objects);
	}
}

/* The parts come first in the registry, so one pass over the caches cannot free them. */
Test(slab, one_failing_allocation_reaches_what_destructors_free_in_other_caches, WITH_SLABS)
{
	struct il_cache *parts = plain_cache(8), *needy = plain_cache(MIB);
	struct il_cache *wholes =
		IL_CACHE(void *, .ctor = hold_a_part, .dtor = drop_the_part, .arg = parts);

	il_cache_free(wholes, il_cache_alloc(wholes));
	cr_assert_gt(stats_of(parts).live, 0);
	fault_after(0);
	require(!il_cache_alloc(needy) && errno == ENOMEM);
	fault_clear();
	cr_assert(!stats_of(parts).bytes && !stats_of(wholes).bytes);
	cr_assert(!il_cache_destroy(needy) && !il_cache_destroy(wholes) &&
		  !il_cache_destroy(parts));
}

Test(slab, allocation_without_memory_reaches_constructed_objects_and_then_refuses_cheaply,
     WITHOUT_CHECKER)
{
	struct il_cache *parts = plain_cache(16 * KIB), *needy = plain_cache(256), *idle[100];
	struct il_cache *wholes =
		IL_CACHE(void *, .ctor = hold_a_part, .dtor = drop_the_part, .arg = parts);
	const size_t most = 64 * MIB / 256;
	void **objects = new_array(most);
	struct worker sleeper;
	struct rlimit old;
	size_t n = 0;

	for (size_t i = 0; i < COUNT_OF(idle); i++)
		idle[i] = plain_cache(8);
	worker_start(&sleeper);
	worker_run(&sleeper, hoard, wholes);
	cr_assert_eq(stats_of(parts).live, 2000);

	require(!getrlimit(RLIMIT_AS, &old));
	require(!setrlimit(RLIMIT_AS,
			   &(struct rlimit){ address_space_bytes() + 2 * MIB, old.rlim_max }));
	while (n < most && (objects[n] = il_cache_alloc(needy)))
		n++;
	require(n < most && errno == ENOMEM && n * 256 >= 28 * MIB);
	require(!stats_of(parts).bytes && !stats_of(wholes).bytes);

	const long locks = ledger().locks;

	for (int i = 0; i < 100; i++)
		require(!il_cache_alloc(needy) && errno == ENOMEM);
	require(ledger().locks - locks <= 100 * 24, "%ld locks", ledger().locks - locks);

	/* What another thread frees is found again, though it stays in that thread's magazine. */
	worker_run(&sleeper, free_lot, &(struct lot){ needy, 3, objects });
	require(il_cache_alloc_bulk(needy, 3, objects));
	require(!setrlimit(RLIMIT_AS, &old));

	worker_stop(&sleeper);
	il_cache_free_bulk(needy, n, objects);
	for (size_t i = 0; i < COUNT_OF(idle); i++)
		require(!il_cache_destroy(idle[i]));
	cr_assert(!il_cache_destroy(needy) && !il_cache_destroy(wholes) &&
		  !il_cache_destroy(parts));
	free(objects);
}

static void flush(void *unused)
{
	(void)unused;
	il_cache_flush_thread();
}

/* What holds with no barrier. @before has cells in the sleeper's magazine, and no limit yet. */
static void live_without_the_barrier(struct worker *sleeper, struct il_cache *before)
{
	struct census census = { 0 }, unlimited_census = { 0 };
	struct lot limited = { widget_cache(&census, 100), 100, NULL };
	struct lot unlimited = { widget_cache(&unlimited_census, 0), 10, NULL };

	worker_run(sleeper, cycle_widget_lot, &limited);
	require(room_in(limited.cache, 200) == 100 && census.built == 100);
	require(stats_of(limited.cache).peak == 100);

	il_cache_set_limit(before, 50);
	require(room_in(before, 200) == 50 && !stats_of(before).live);
	worker_run(sleeper, cycle_lot, &(struct lot){ before, 50, NULL });
	require(room_in(before, 200) == 50);

	worker_run(sleeper, cycle_widget_lot, &unlimited);
	il_cache_shrink(unlimited.cache);
	il_cache_reap_all();
	il_cache_reap_all();
	require(unlimited_census.built >= 10 && !unlimited_census.destroyed);
	worker_run(sleeper, flush, NULL);
	il_cache_shrink(unlimited.cache);
	require(!widgets_in_being(&unlimited_census));

	/* A thread that is at work gives up most of a large magazine by itself. */
	unlimited.n = scaled(80000) / 8 + 1000;
	for (int round = 0; round < 3; round++)
		worker_run(sleeper, cycle_widget_lot, &unlimited);
	il_cache_shrink(unlimited.cache);
	unlimited.n = 1;
	worker_run(sleeper, cycle_widget_lot, &unlimited);
	il_cache_shrink(unlimited.cache);
	require(widgets_in_being(&unlimited_census) <= 3);

	worker_run(sleeper, cycle_widget_lot, &unlimited);
	require(!il_cache_destroy(unlimited.cache) && !widgets_in_being(&unlimited_census));
	require(!il_cache_destroy(limited.cache) && !il_cache_destroy(before));
}

static void lose_the_barrier(void (*how)(void))
{
	struct lot lot = { plain_cache(8), 40, NULL };
	struct worker sleeper;

	worker_start(&sleeper);
	worker_run(&sleeper, cycle_lot, &lot);
	how();
	live_without_the_barrier(&sleeper, lot.cache);
	worker_stop(&sleeper);
}

Test(slab, limits_stay_exact_where_the_system_refuses_membarrier, WITH_SLABS)
{
	lose_the_barrier(refuse_membarrier);
	cr_assert_eq(ledger().barriers, 0);
}

static void install_killing_filter(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		       &(struct sock_fprog){ COUNT_OF(code), code }));
}

static void filter_after_the_call(void)
{
	il_cache_disable_membarrier();
	install_killing_filter();
}

static void filter_with_the_variable(void)
{
	require(!setenv("INLAY_MEMBARRIER", "off", 1));
	install_killing_filter();
}

static int status_of_a_life(void (*how)(void))
{
	const pid_t child = fork();
	int status;

	require(child >= 0);
	if (!child) {
		require(!setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
		lose_the_barrier(how);
		_exit(0);
	}
	require(waitpid(child, &status, 0) == child);
	return status;
}

Test(slab, program_under_a_killing_seccomp_filter_can_switch_membarrier_off, WITHOUT_CHECKER)
{
	const int unprepared = status_of_a_life(install_killing_filter);

	cr_assert(WIFSIGNALED(unprepared) && WTERMSIG(unprepared) == SIGSYS);
	cr_assert_eq(status_of_a_life(filter_after_the_call), 0);
	cr_assert_eq(status_of_a_life(filter_with_the_variable), 0);
}

Test(slab, switching_membarrier_off_first_takes_back_what_limits_need, WITH_SLABS)
{
	struct census census = { 0 };
	struct lot lot = { widget_cache(&census, 100), 100, NULL };
	struct worker sleeper;

	worker_start(&sleeper);
	worker_run(&sleeper, cycle_widget_lot, &lot);
	il_cache_disable_membarrier();
	cr_assert_eq(room_in(lot.cache, 200), 100);
	cr_assert_eq(census.built, 100);
	worker_stop(&sleeper);
	cr_assert_eq(il_cache_destroy(lot.cache), 0);
}
