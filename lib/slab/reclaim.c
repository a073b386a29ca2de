// SPDX-License-Identifier: MIT
/*
 * Giving memory back: for a shrink, a reap, a cache's destruction, a budget at its bound, and an
 * allocation that has found no memory. Each sends cached cells down to the slabs, and then releases
 * slabs or pages. They differ in which caches they visit, and in how much they take.
 */
#include "reclaim.h"

#include "core/count.h"
#include "core/registry.h"
#include "core/spill.h"
#include "core/sweep.h"
#include "os/barrier.h"
#include "os/meta.h"

/*
 * A destructor may free objects to a cache that has been drained already, and so on.
 * il_reclaim_everything() follows such a chain for at most this many passes.
 */
#define RECLAIM_MAX_PASSES 8

enum il_reclaim_state il_reclaim_state;

/*
 * Sends the cached cells to the slabs, and retires the empty slabs. Returns how many cells came
 * from the magazines and the depot. Takes cache->lock, and returns with it held.
 */
static size_t reclaim_cells(struct il_cache *cache, struct il_yield *yield, const char *where)
{
	if (cache->ops->drain)
		cache->ops->drain(cache, yield->idle, where);
	il_lock(&cache->lock);

	const size_t cells = il_spill_drain(cache, yield);

	il_sweep_empty_slabs(cache, yield);
	return cells;
}

/*
 * A barrier may be needed if any other thread has magazines. Registering for membarrier() takes
 * milliseconds, so do that before taking a lock.
 */
static void reclaim_prepare(void)
{
	if (il_read(il_registry.nr_threads) > (il_self ? 1U : 0U))
		il_barrier_prepare();
}

size_t il_reclaim_cache(struct il_cache *cache, const void *caller)
{
	const void *const outer = il_caller_enter(caller);
	struct il_yield yield = { .idle = false };

	reclaim_prepare();
	reclaim_cells(cache, &yield, "il_cache_shrink");
	il_sweep_free_pages(cache, &yield);
	il_unlock(&cache->lock);
	il_caller_leave(outer);
	yield.released += il_pages_shrink(&cache->share);
	il_meta_trim();
	return yield.released;
}

size_t il_cache_shrink(struct il_cache *cache)
{
	return il_reclaim_cache(cache, IL_CALLER);
}

static int reclaim_idle(struct il_cache *cache, void *yield)
{
	reclaim_cells(cache, yield, "il_cache_reap_all");
	il_sweep_free_pages(cache, yield);
	il_unlock(&cache->lock);

	/*
	 * The reap may have destructed cells that a budget had to leave cached. Their pages can be
	 * free now and yet too recently used for the reap, so have the budget look again.
	 */
	il_budget_note_use(cache);
	return 0;
}

/* A reap takes only from magazines that the last reap closed, so one barrier serves all caches. */
size_t il_cache_reap_all(void)
{
	const void *const outer = il_caller_enter(IL_CALLER);
	struct il_yield yield = { .idle = true };

	reclaim_prepare();
	il_cache_for_each(reclaim_idle, &yield);
	il_caller_leave(outer);
	yield.released += il_pages_reap();
	il_meta_trim();
	return yield.released;
}

void il_reclaim_dying(struct il_cache *cache)
{
	struct il_yield yield = { .idle = false };

	reclaim_cells(cache, &yield, "il_cache_destroy");
	il_sweep_all_slabs(cache, &yield);
	il_unlock(&cache->lock);
	il_pages_shrink(&cache->share);
}

/*
 * Takes what one member of a budget can spare. The allocating thread may hold the program's locks,
 * so a budget runs no destructor, and objects that have one stay cached.
 */
static int reclaim_member(struct il_cache *cache, void *unused)
{
	struct il_yield yield = { .idle = false };

	(void)unused;
	il_park("settling");
	if (cache->ops->drain)
		cache->ops->drain(cache, false, "il_cache_alloc");
	il_lock(&cache->lock);
	if (!cache->dtor)
		il_spill_drain(cache, &yield);
	if (yield.ran_barrier)
		il_count_stay_closed(cache);
	il_sweep_empty_slabs(cache, &yield);
	il_sweep_untrimmed(cache, &yield);
	il_unlock(&cache->lock);
	if (il_read(cache->share.bytes))
		il_pages_shrink(&cache->share);
	return 0;
}

/* Reclaims from the oldest unsettled member. Returns how many were unsettled before that. */
static size_t reclaim_next_member(struct il_budget *budget)
{
	il_lock(&il_registry.lock);

	const size_t waiting = budget->nr_unsettled;
	struct il_cache *const cache =
		il_list_first_entry(&budget->unsettled, struct il_cache, budget_link);

	if (cache) {
		il_budget_settle(cache);
		budget->settling = cache;
		il_registry_visit(cache, reclaim_member, NULL);
		if (budget->settling == cache)
			budget->settling = NULL;
	}
	il_unlock(&il_registry.lock);
	return waiting;
}

/*
 * Reclaims from budget->settling, the member that another thread is working on. That member has
 * left the unsettled list, but may still hold most of what the budget can spare.
 */
static void reclaim_help_settle(struct il_budget *budget)
{
	il_lock(&il_registry.lock);
	il_registry_visit(budget->settling, reclaim_member, NULL);
	il_unlock(&il_registry.lock);
}

/* Visits no more members than were unsettled at the start, since other threads keep adding more. */
void il_reclaim_budget(struct il_budget *budget, bool (*enough)(void *arg), void *arg)
{
	reclaim_prepare();
	for (size_t left = reclaim_next_member(budget); !enough(arg); left--) {
		if (left <= 1) {
			reclaim_help_settle(budget);
			enough(arg);
			return;
		}
		reclaim_next_member(budget);
	}
}

static int reclaim_close(struct il_cache *cache, void *unused)
{
	(void)unused;
	il_lock(&cache->lock);
	il_magazines_close(cache);
	il_unlock(&cache->lock);
	return 0;
}

/*
 * Drains a cache for il_reclaim_everything(), and sets the bool at @arg if destructors ran. Free
 * pages inside partly used slabs stay: releasing them would not help mmap() to succeed.
 */
static int reclaim_urgently(struct il_cache *cache, void *arg)
{
	struct il_yield yield = { .idle = false };
	bool *const destructed = arg;

	if (reclaim_cells(cache, &yield, "il_cache_alloc") && cache->dtor)
		*destructed = true;
	il_unlock(&cache->lock);
	il_budget_note_use(cache);
	return 0;
}

void il_reclaim_everything(void)
{
	static __thread bool nested; /* set during the walk, whose destructors may allocate */
	enum il_reclaim_state running = IL_RECLAIM_RUNNING;
	bool again = true;

	if (nested || il_read(il_reclaim_state) == IL_RECLAIM_EXHAUSTED)
		return;
	nested = true;
	reclaim_prepare();
	for (int pass = 0; again && pass < RECLAIM_MAX_PASSES; pass++) {
		again = false;
		il_write(il_reclaim_state, IL_RECLAIM_RUNNING);

		/* Close them all first, so that one barrier serves every cache. */
		il_cache_for_each(reclaim_close, NULL);
		il_cache_for_each(reclaim_urgently, &again);
	}
	il_pages_release_all();
	il_meta_trim();
	il_park("reclaimed");
	__atomic_compare_exchange_n(&il_reclaim_state, &running, IL_RECLAIM_EXHAUSTED, false,
				    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
	nested = false;
}
