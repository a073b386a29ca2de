// SPDX-License-Identifier: MIT
/* The system says no: to each call in turn, and to giving back locked memory. */
#include <sys/mman.h>
#include <sys/wait.h>

#include "fixture.h"

enum {
	MOST = 1500
};

static const struct kind {
	const char *name;
	size_t size, n, limit;
	unsigned flags;
	bool constructed;
} kinds[] = {
	{ "plain", 200, MOST, 0, 0, false },	 { "several chunks", 100 * KIB, 50, 0, 0, false },
	{ "limited", 200, 600, 600, 0, false },	 { "constructed", 200, 600, 0, 0, true },
	{ "huge", 3 * MIB + 1, 6, 0, 0, false }, { "debug", 3000, 60, 0, IL_CACHE_DEBUG, true },
};

struct trial {
	const struct kind *kind;
	long successes; /* -1 for no fault */
	bool once;
	long refusals;
	struct ledger left;
};

/* The stamp keeps clear of a widget's constructed state. */
static void *body_of(void *object)
{
	return ((struct widget *)object)->payload;
}

static size_t body_size(const struct kind *kind)
{
	/* Touching all of a large object, in each of hundreds of trials, would take seconds. */
	return (kind->size < 4 * KIB ? kind->size : 4 * KIB) - offsetof(struct widget, payload);
}

/* Tries once to fill each gap in @objects, the first four in bulk. Returns how many are live. */
static size_t fill(struct il_cache *cache, const struct kind *kind, void **objects)
{
	void *batch[4];
	size_t spare = il_cache_alloc_bulk(cache, COUNT_OF(batch), batch), live = 0;

	require(spare == COUNT_OF(batch) || (!spare && errno == ENOMEM));
	for (size_t i = 0; i < kind->n; i++) {
		if (!objects[i]) {
			struct widget *widget = spare ? batch[--spare] : il_cache_alloc(cache);

			require(widget || errno == ENOMEM);
			if (!widget)
				continue;
			require(!kind->constructed || widget->self == widget);
			stamp(body_of(widget), body_size(kind), i);
			objects[i] = widget;
		}
		live++;
	}
	return live;
}

/* Frees all but each @gap-th object, or all if @gap is 0. */
static void thin(struct il_cache *cache, const struct kind *kind, void **objects, size_t gap)
{
	for (size_t i = 0; i < kind->n; i++) {
		require(!objects[i] || has_stamp(body_of(objects[i]), body_size(kind), i));
		if (gap && i % gap == 0)
			continue;
		errno = EDOM;
		il_cache_free(cache, objects[i]);
		require(errno == EDOM);
		objects[i] = NULL;
	}
}

static void *live_a_life(void *arg)
{
	struct trial *trial = arg;
	const struct kind *kind = trial->kind;
	struct census census = { 0 };
	const struct il_cache_options options = { .flags = kind->flags,
						  .limit = kind->limit,
						  .ctor = kind->constructed ? widget_ctor : NULL,
						  .dtor = kind->constructed ? widget_dtor : NULL,
						  .arg = &census };
	void *objects[MOST] = { NULL };
	struct il_cache_info info;

	fault_any_after(trial->successes, trial->once);

	struct il_cache *cache = il_cache_create(kind->name, kind->size, 8, &options);

	require(cache || errno == ENOMEM);
	for (int round = 0; cache && round < 3; round++) {
		const size_t live = fill(cache, kind, objects);

		/* An allocation tries again after reclaiming, so one refusal does not show. */
		require(live == kind->n || (trial->successes >= 0 && !trial->once));
		il_cache_stats(cache, &info);
		require(info.live == live && !info.limit_failures);
		thin(cache, kind, objects, round < 2 ? 100 : 0);
		if (round == 0)
			il_cache_shrink(cache);
		for (int i = 0; round == 1 && i < 2; i++)
			il_cache_reap_all();
	}
	require(!il_cache_destroy(cache) && !widgets_in_being(&census));
	trial->refusals += fault_clear();
	return NULL;
}

/* In a new process, so that what is set up only once fails too. A life without faults follows. */
static void run_trial(struct trial *trial, const struct kind *kind, long successes, bool once)
{
	*trial = (struct trial){ .kind = kind, .successes = successes, .once = once };

	const pid_t child = fork();
	int status;

	require(child >= 0);
	if (!child) {
		join(spawn(live_a_life, trial));
		trial->successes = -1;
		join(spawn(live_a_life, trial));
		trial->left = ledger();
		_exit(0);
	}
	require(waitpid(child, &status, 0) == child);
	cr_assert_eq(status, 0, "%s: call %ld failing, once: %d", kind->name, successes, once);
}

Test(slab, failure_of_any_call_loses_and_corrupts_nothing)
{
	if (test_under_valgrind() || passing_through())
		cr_skip_test("needs real slabs, and hundreds of processes");

	struct trial *trial = mmap(NULL, sizeof(*trial), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(trial != MAP_FAILED);
	for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
		struct ledger clean = { 0 };
		long step = -2;

		/* Two steps a call. The first two have no fault, and show what may remain. */
		for (; step <= 0 || trial->refusals;
		     step += step > 0 && test_under_checker() ? 5 : 1) {
			run_trial(trial, kind, step < 0 ? -1 : step / 2, step % 2);
			if (step < 0)
				clean = trial->left;
			cr_assert_leq(trial->left.blocks, clean.blocks, "%s: step %ld", kind->name,
				      step);
			/* The address map grows with where the mappings happen to fall. */
			cr_assert_leq(trial->left.mapped, clean.mapped + (long)(512 * KIB),
				      "%s: step %ld", kind->name, step);
		}
		cr_assert_gt(step, 20, "%s: too few calls were refused", kind->name);
		cr_log_info("%s: %ld calls", kind->name, step / 2 - 1);
	}
	munmap(trial, sizeof(*trial));
}

/* What the system would not take at first must go at a later shrink, or at a later reap. */
static void check_second_chance(size_t size, bool by_reaping)
{
	const size_t n = 12 * MIB / size;
	void **objects = new_array(n);
	struct il_cache *cache = plain_cache(size);
	const size_t before = resident_bytes();
	const long mapped = ledger().mapped;

	take(cache, size, objects, n);
	for (size_t i = 1; i < n; i++)
		memset(objects[i], 1, size);
	fault_any_after(0, false);
	il_cache_free_bulk(cache, n - 1, objects + 1);
	cr_assert_eq(il_cache_shrink(cache), 0);
	fault_clear();
	cr_assert_gt(by_reaping ? il_cache_reap_all() : il_cache_shrink(cache), 10 * MIB);
	cr_assert_lt(resident_since(before), size + 256 * KIB, "size %zu", size);
	cr_assert_lt(ledger().mapped - mapped, (long)(5 * MIB), "size %zu", size);
	give(cache, size, objects, 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
	free(objects);
}

/* Chunks that are wholly free need no madvise(), so a locked page in another must not hold them. */
Test(slab, one_page_that_cannot_be_released_does_not_keep_the_rest, WITHOUT_CHECKER)
{
	enum {
		N = 40 * MIB / 1024
	};

	void **objects = new_array(N);
	struct il_cache *cache = plain_cache(1024);
	const size_t before = resident_bytes();

	take(cache, 1024, objects, N);
	refuse_locked_pages();
	for (size_t i = 0; i < N; i += N / 4) {
		if (mlock(objects[i + 1000], 1))
			cr_skip_test("this process may not lock memory");
	}
	il_cache_free_bulk(cache, N - 1, objects + 1);
	il_cache_shrink(cache);
	cr_assert_lt(resident_since(before), 5 * MIB);
	give(cache, 1024, objects, 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
	cr_assert_lt(resident_since(before), MIB);
	free(objects);
}

/* Returns false if the process may not lock that much. */
static bool check_mlockall(bool kernel_can)
{
	static void *objects[2 * MIB / 256];
	const size_t n = COUNT_OF(objects);

	if (mlockall(MCL_FUTURE))
		return false;

	struct il_cache *cache = plain_cache(256);

	if (!il_cache_alloc_bulk(cache, n, objects)) {
		require(!munlockall() && !il_cache_destroy(cache));
		return false;
	}
	il_cache_free_bulk(cache, n, objects);
	take(cache, 256, objects, n);
	il_cache_free_bulk(cache, n - 1, objects + 1);

	const size_t full = resident_bytes(), released = il_cache_shrink(cache);

	require(resident_bytes() + released <= full + 64 * KIB);
	cr_assert_eq(resident_bytes() + n * 256 < full + 256 * KIB, kernel_can);
	cycle(cache, 256, n - 1);
	il_cache_shrink(cache);
	require(!munlockall());
	il_cache_shrink(cache);
	cr_assert_lt(resident_bytes() + n * 256, full + 256 * KIB, "unlocked pages stay");
	give(cache, 256, objects, 1);
	cr_assert_eq(il_cache_destroy(cache), 0);
	return true;
}

Test(slab, pages_that_are_refused_or_locked_go_back_later, WITHOUT_CHECKER)
{
	for (int by_reaping = 0; by_reaping < 2; by_reaping++) {
		check_second_chance(256, by_reaping);
		check_second_chance(MIB, by_reaping);
	}
	if (!check_mlockall(kernel_releases_locked_pages()))
		cr_skip_test("this process may not lock memory");
	refuse_locked_pages();
	check_mlockall(false);
}
