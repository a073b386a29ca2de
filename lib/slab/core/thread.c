// SPDX-License-Identifier: MIT
#include "thread.h"

#include "registry.h"

#include <stdlib.h>
#include <string.h>

/*
 * On the heap, and the only way by which others reach the table: a thread whose first call comes
 * in the last round of key destructors is never seen out, and its thread-local memory vanishes.
 */
struct il_thread {
	struct il_list_node link;
	struct il_slot *slots; /* by cache id */
	size_t nr_slots;
	uint64_t epoch; /* it is a straggler of the caches that became counted later */
	bool asked;	/* so is one of its slots, or the epoch has moved on */
	bool gone;
};

static IL_CACHE_TLS_ struct il_thread *thread_self;
static IL_CACHE_TLS_ bool thread_exited;

static pthread_key_t thread_key;

/* How many live caches have been made counted. Under the registry's lock. */
static uint64_t thread_epoch;

static struct il_thread *thread_create(void)
{
	struct il_thread *const thread = calloc(1, sizeof(*thread));

	if (!thread || pthread_setspecific(thread_key, thread)) {
		free(thread);
		return NULL;
	}
	il_registry_lock();
	thread->epoch = thread_epoch;
	il_list_add(&thread->link, &il_registry.threads);
	il_registry_unlock();
	return thread;
}

static bool thread_make_slot(size_t id)
{
	if (!thread_self && !thread_exited)
		thread_self = thread_create();
	if (!thread_self)
		return false;

	struct il_thread *const thread = thread_self;
	struct il_slot *const old = thread->slots;
	const size_t nr_slots = il_size_max_(il_size_max_(2 * thread->nr_slots, 8), id + 1);
	struct il_slot *const slots = calloc(nr_slots, sizeof(*slots));

	if (!slots)
		return false;
	il_registry_lock();
	if (old)
		memcpy(slots, old, thread->nr_slots * sizeof(*slots));
	thread->slots = slots;
	thread->nr_slots = nr_slots;
	il_registry_unlock();
	il_cache_table_v1_ = (struct il_cache_table_){ (char *)slots, nr_slots * sizeof(*slots) };
	free(old);
	return true;
}

static struct il_slot *thread_find_slot(const struct il_thread *thread,
					const struct il_cache *cache)
{
	return cache->id < thread->nr_slots ? &thread->slots[cache->id] : NULL;
}

/* Under the registry's lock. True if that leaves the depot over its bound. */
static bool thread_hand_in(struct il_thread *thread, size_t id)
{
	struct il_slot *const slot = &thread->slots[id];

	slot->asked = false;
	if (!slot->rounds)
		return false;

	struct il_cache *const cache = il_registry.caches[id];

	il_cache_lock(cache);
	il_slot_hand_in(cache, slot);

	const bool overflows = il_depot_overflows(cache);

	il_cache_unlock(cache);
	return overflows;
}

/* The caller's own slot, under the registry's lock. */
static void thread_catch_up(struct il_thread *thread, size_t id)
{
	struct il_slot *const slot = &thread->slots[id];

	if (!slot->rounds || il_registry.caches[id]->epoch <= thread->epoch)
		return;

	struct il_cache *const cache = il_registry.caches[id];

	il_cache_lock(cache);
	il_slot_settle(cache, slot, 0);
	il_cache_raise_peak(cache);
	il_cache_unlock(cache);
}

/*
 * Only as far as the depot, even past its bound: a call on one cache must not run another's
 * destructor. Whoever asked will be back to drain it.
 */
static void thread_answer(struct il_thread *thread)
{
	il_registry_lock();
	il_write(thread->asked, false);
	for (size_t id = 0; id < thread->nr_slots; id++) {
		thread_catch_up(thread, id);
		if (thread->slots[id].asked)
			thread_hand_in(thread, id);
	}
	thread->epoch = thread_epoch;
	il_registry_unlock();
}

struct il_slot *il_thread_ready_slot(const struct il_cache *cache)
{
	return thread_self && !il_read(thread_self->asked) ? thread_find_slot(thread_self, cache) :
							     NULL;
}

struct il_slot *il_thread_slot(const struct il_cache *cache)
{
	if (thread_self && il_read(thread_self->asked))
		thread_answer(thread_self);
	if (!cache->max_rounds)
		return NULL;
	if ((!thread_self || cache->id >= thread_self->nr_slots) && !thread_make_slot(cache->id))
		return NULL;
	return il_own_slot(cache);
}

static int thread_drain_excess(struct il_cache *cache, void *unused)
{
	(void)unused;
	il_depot_drain(cache, IL_DRAIN_EXCESS);
	return 0;
}

/* Under the registry's lock, which it drops to run destructors. */
static void thread_flush(struct il_thread *thread)
{
	for (size_t id = 0; id < thread->nr_slots; id++) {
		if (thread_hand_in(thread, id))
			il_registry_visit(il_registry.caches[id], thread_drain_excess, NULL);
	}
}

void il_cache_flush_thread(void)
{
	if (!thread_self)
		return;
	il_registry_lock();
	thread_flush(thread_self);
	il_registry_unlock();
}

/* Under the cache's lock. */
static void thread_retire_slot(struct il_cache *cache, struct il_slot *slot)
{
	il_slot_hand_in(cache, slot);
	il_slot_settle(cache, slot, 0);
	*slot = (struct il_slot){ .rounds = 0 };
}

static void thread_exit(void *record)
{
	struct il_thread *const thread = record;

	/* From here on this thread's calls, those of destructors too, go straight to the slabs. */
	il_cache_table_v1_ = (struct il_cache_table_){ NULL, 0 };
	thread_self = NULL;
	thread_exited = true;

	il_registry_lock();
	thread_flush(thread);
	for (size_t id = 0; id < thread->nr_slots; id++) {
		if (thread->slots[id].rounds) {
			struct il_cache *const cache = il_registry.caches[id];

			il_cache_lock(cache);
			thread_retire_slot(cache, &thread->slots[id]);
			il_cache_unlock(cache);
		}
	}
	il_list_del(&thread->link);
	il_registry_unlock();
	free(thread->slots);
	free(thread);
}

int il_threads_init(void)
{
	return pthread_key_create(&thread_key, thread_exit);
}

void il_threads_recall(struct il_cache *cache)
{
	struct il_thread *thread;

	il_registry_lock();
	il_list_for_each_entry(thread, &il_registry.threads, link) {
		struct il_slot *const slot = thread_find_slot(thread, cache);

		if (!slot || cache->dying)
			continue;
		if (thread == thread_self || thread->gone) {
			thread_hand_in(thread, cache->id);
		} else {
			slot->asked = true;
			il_write(thread->asked, true);
		}
	}
	il_registry_unlock();
}

/* Under the registry's lock and the cache's. */
static void thread_settle_stragglers(struct il_cache *cache)
{
	struct il_thread *thread;
	ptrdiff_t stragglers = 0;

	il_list_for_each_entry(thread, &il_registry.threads, link) {
		struct il_slot *const slot = thread_find_slot(thread, cache);

		if (!slot || thread->epoch >= cache->epoch)
			continue;
		il_slot_settle(cache, slot, 0);

		/* An inline call needs a magazine, and a thread to make it. */
		if ((slot->pair[0] || slot->pair[1]) && thread != thread_self && !thread->gone)
			stragglers++;
	}
	il_cache_raise_peak(cache);
	__atomic_store_n(&cache->stragglers, stragglers, __ATOMIC_RELEASE);
}

void il_threads_settle_stragglers(struct il_cache *cache)
{
	if (!__atomic_load_n(&cache->stragglers, __ATOMIC_ACQUIRE))
		return;
	il_registry_lock();
	il_cache_lock(cache);
	thread_settle_stragglers(cache);
	il_cache_unlock(cache);
	il_registry_unlock();
}

/* Whoever sees `counted` also sees that it is asked, and so stops being a straggler first. */
void il_threads_start_counting(struct il_cache *cache)
{
	struct il_thread *thread;

	il_registry_lock();
	il_cache_lock(cache);
	if (!cache->counted) {
		__atomic_store_n(&cache->head.slot, SIZE_MAX, __ATOMIC_SEQ_CST);
		cache->epoch = ++thread_epoch;
		il_list_for_each_entry(thread, &il_registry.threads, link)
			il_write(thread->asked, true);
		thread_settle_stragglers(cache);
		il_write(cache->tallies, 0);
		__atomic_store_n(&cache->counted, true, __ATOMIC_RELEASE);
	}
	il_cache_unlock(cache);
	il_registry_unlock();
}

ptrdiff_t il_threads_count_live(const struct il_cache *cache)
{
	ptrdiff_t live = il_read(cache->live);
	const struct il_thread *thread;

	il_list_for_each_entry(thread, &il_registry.threads, link) {
		const struct il_slot *const slot = thread_find_slot(thread, cache);

		if (slot)
			live += slot->tally - il_slot_cells(slot);
	}
	return live;
}

void il_threads_clear(struct il_cache *cache)
{
	struct il_thread *thread;

	il_list_for_each_entry(thread, &il_registry.threads, link) {
		struct il_slot *const slot = thread_find_slot(thread, cache);

		if (slot)
			thread_retire_slot(cache, slot);
	}
}

/* Their tables are left as they are, so that a child that only calls exec copies no page. */
void il_threads_mark_others_gone(void)
{
	struct il_thread *thread;

	il_list_for_each_entry(thread, &il_registry.threads, link)
		thread->gone = thread != thread_self;
}
