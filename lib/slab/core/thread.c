// SPDX-License-Identifier: MIT
/*
 * A thread's table of slots and its magazines: making them on first use, keeping them within the
 * thread's bound in bytes, and handing them in at a flush or when the thread exits.
 */
#include "thread.h"

#include "../os/meta.h"
#include "depot.h"
#include "registry.h"
#include "spill.h"

/*
 * A thread's bound is an even share of this many bytes, but at least a quarter of
 * IL_THREAD_MAX_BYTES and at most all of it.
 */
#define THREAD_SHARED_BYTES ((size_t)32 << 20)

/* A thread empties one magazine each time that its bound has denied growth this many times. */
#define THREAD_DENIALS_PER_EVICTION 32U

static __thread bool thread_exited;
static pthread_key_t thread_key;

static struct il_thread *thread_create(void)
{
	struct il_thread *const thread = il_meta_alloc(sizeof(*thread));

	if (!thread || pthread_setspecific(thread_key, thread)) {
		il_meta_free(thread);
		return NULL;
	}
	il_lock(&il_registry.lock);
	thread->generation = il_generation;
	il_chain_add(&thread->link, &il_registry.threads);
	il_add(il_registry.nr_threads, 1);
	il_unlock(&il_registry.lock);
	return thread;
}

/*
 * Copies a magazine's slot to the new table @slots. Other threads reach the slot through
 * magazine->stack, under cache->lock.
 */
static void thread_move_slot(struct il_magazine *magazine, struct il_slot *slots)
{
	struct il_cache *const cache = magazine->cache;

	il_lock(&cache->lock);
	slots[cache->id] = (struct il_slot){ *magazine->stack, magazine };
	il_fork_order();
	magazine->stack = &slots[cache->id].stack;
	il_unlock(&cache->lock);
}

static bool thread_grow_table(struct il_thread *thread, size_t id)
{
	const size_t nr_slots = il_size_max_(il_size_max_(2 * thread->nr_slots, 8), id + 1);
	struct il_slot *const old_slots = thread->slots;
	struct il_slot *const slots = il_meta_alloc(nr_slots * sizeof(*slots));
	struct il_magazine *magazine;

	if (!slots)
		return false;
	il_lock(&il_registry.lock);
	il_hlist_for_each_entry(magazine, &thread->magazines, thread_link)
		thread_move_slot(magazine, slots);
	thread->slots = slots;
	thread->nr_slots = nr_slots;
	il_unlock(&il_registry.lock);
	il_magazines_publish(thread);
	il_meta_free(old_slots);
	return true;
}

struct il_magazine *il_thread_add_magazine(struct il_cache *cache)
{
	if (!il_self && !thread_exited)
		il_self = thread_create();

	struct il_thread *const thread = il_self;

	if (!thread || (cache->id >= thread->nr_slots && !thread_grow_table(thread, cache->id)))
		return NULL;

	struct il_slot *const slot = &thread->slots[cache->id];
	struct il_magazine *const magazine = il_meta_alloc(sizeof(*magazine));

	if (!magazine)
		return NULL;
	*magazine = (struct il_magazine){ .stack = &slot->stack, .cache = cache, .thread = thread };

	il_lock(&il_registry.lock);
	il_lock(&cache->lock);
	il_chain_add(&magazine->cache_link, &cache->magazines);
	il_hlist_add(&magazine->thread_link, &thread->magazines);
	slot->magazine = magazine;
	il_unlock(&cache->lock);
	il_unlock(&il_registry.lock);
	return magazine;
}

/* Takes a magazine from its owner, which must not be using it. It stays on cache->magazines. */
static void thread_orphan(struct il_magazine *magazine)
{
	struct il_thread *const thread = magazine->thread;
	struct il_cache_slot_v2_ *const stack = magazine->stack;

	il_assert_locked(&il_registry.lock);
	il_assert_locked(&magazine->cache->lock);
	if (thread->victim == magazine)
		thread->victim = NULL;
	il_hlist_del(&magazine->thread_link);
	il_add(thread->bytes, -(magazine->capacity * magazine->cache->stride));
	magazine->orphaned_stack = *stack;
	il_fork_order();
	magazine->thread = NULL;
	il_fork_order();
	magazine->stack = &magazine->orphaned_stack;
	il_fork_order();
	*il_container_of(stack, struct il_slot, stack) = (struct il_slot){ .magazine = NULL };
}

void il_threads_orphan_all(struct il_cache *cache)
{
	struct il_magazine *magazine;

	il_hlist_for_each_entry(magazine, &cache->magazines, cache_link) {
		if (magazine->thread)
			thread_orphan(magazine);
	}
}

static void thread_free_magazines(struct il_hlist *magazines)
{
	struct il_magazine *magazine;

	while ((magazine = il_hlist_pop_entry(magazines, struct il_magazine, cache_link))) {
		il_meta_free(magazine->array);
		il_meta_free(magazine);
	}
}

void il_threads_free_orphans(struct il_cache *cache)
{
	struct il_hlist orphans = IL_HLIST_INIT;
	struct il_magazine *magazine;

	il_lock(&cache->lock);
	while ((magazine =
			il_hlist_first_entry(&cache->magazines, struct il_magazine, cache_link))) {
		il_chain_del(&magazine->cache_link);
		il_hlist_add(&magazine->cache_link, &orphans);
	}
	il_unlock(&cache->lock);
	thread_free_magazines(&orphans);
}

/*
 * Empties the caller's magazine and gives it @array. Returns the array for the caller to free: the
 * old one, or @array itself if the magazine could not be emptied.
 */
static void **thread_swap_array(struct il_magazine *magazine, void **array, size_t capacity,
				bool may_destruct)
{
	struct il_cache *const cache = magazine->cache;

	il_spill_hand_in(cache, magazine, may_destruct);
	il_magazine_enter(magazine);
	if (magazine->floor)
		return array;
	il_add(magazine->thread->bytes, (capacity - magazine->capacity) * cache->stride);
	return il_magazine_replace_array(magazine, array, capacity);
}

/*
 * Refills the magazine with up to @n cells from the top of the depot. They are those that
 * thread_swap_array() has just put there, unless the depot was full. Another thread that got them
 * would be writing next to this one's objects.
 */
static void thread_take_back(struct il_magazine *magazine, size_t n)
{
	struct il_cache *const cache = magazine->cache;

	n = il_size_min_(il_size_min_(n, cache->depot.count),
			 il_less(magazine->rounds, magazine->floor));
	if (!n)
		return;
	il_transfer_begin(cache, magazine, true);
	il_magazine_push(magazine, n, il_depot_pop(cache, n));
	il_transfer_end(cache);
}

static void thread_empty(struct il_magazine *magazine, bool may_destruct)
{
	il_lock(&magazine->cache->lock);

	void **const array = thread_swap_array(magazine, NULL, 0, may_destruct);

	il_unlock(&magazine->cache->lock);
	il_meta_free(array);
}

static int thread_flush_visit(struct il_cache *cache, void *magazine)
{
	(void)cache;
	thread_empty(magazine, true);
	return 0;
}

/* A call on one cache must not run the destructor of another. */
static int thread_evict_visit(struct il_cache *cache, void *magazine)
{
	(void)cache;
	thread_empty(magazine, false);
	return 0;
}

/*
 * Empties one of the thread's magazines, other than @spared, to make room under its bound. The
 * magazines take turns. One that is in use soon grows again, and an unused one stays empty.
 */
static void thread_evict(struct il_thread *thread, const struct il_magazine *spared)
{
	il_lock(&il_registry.lock);

	struct il_magazine *victim = thread->victim;

	if (!victim)
		victim = il_hlist_first_entry(&thread->magazines, struct il_magazine, thread_link);
	while (victim && (victim == spared || !victim->capacity))
		victim = il_hlist_next_entry(victim, thread_link);
	thread->victim = victim ? il_hlist_next_entry(victim, thread_link) : NULL;
	if (victim)
		il_registry_visit(victim->cache, thread_evict_visit, victim);
	il_unlock(&il_registry.lock);
}

static size_t thread_bound(void)
{
	return il_clamp(THREAD_SHARED_BYTES / il_size_max_(il_read(il_registry.nr_threads), 1),
			IL_THREAD_MAX_BYTES / 4, IL_THREAD_MAX_BYTES);
}

void il_thread_resize(struct il_magazine *magazine, size_t capacity)
{
	struct il_cache *const cache = magazine->cache;
	struct il_thread *const thread = magazine->thread;
	const size_t more = il_less(capacity, magazine->capacity) * cache->stride;
	void **array = NULL;

	il_assert_locked(&cache->lock);
	if (!more || il_read(thread->bytes) + more <= thread_bound()) {
		il_unlock(&cache->lock);
		array = il_meta_alloc((1 + capacity) * sizeof(*array));
		il_lock(&cache->lock);
		if (array) {
			const size_t had = il_magazine_count(magazine);

			array = thread_swap_array(magazine, array, capacity, true);
			thread_take_back(magazine, had);
		}
		il_unlock(&cache->lock);
		il_meta_free(array);
		il_lock(&cache->lock);
	} else if (capacity * cache->stride <= thread_bound() &&
		   ++thread->denials % THREAD_DENIALS_PER_EVICTION == 0) {
		il_unlock(&cache->lock);
		thread_evict(thread, magazine);
		il_lock(&cache->lock);
	}
	il_magazine_enter(magazine);
}

/*
 * Empties all the thread's magazines. il_registry_visit() drops il_registry.lock, but pins the
 * cache, so the current magazine stays on the list and the walk can go on from it.
 */
static void thread_flush(struct il_thread *thread)
{
	struct il_magazine *magazine;

	il_hlist_for_each_entry(magazine, &thread->magazines, thread_link) {
		if (magazine->capacity)
			il_registry_visit(magazine->cache, thread_flush_visit, magazine);
	}
}

void il_cache_flush_thread(void)
{
	if (!il_self)
		return;

	const void *const outer = il_caller_enter(IL_CALLER);

	il_lock(&il_registry.lock);
	thread_flush(il_self);
	il_unlock(&il_registry.lock);
	il_caller_leave(outer);
}

/*
 * Moves an exiting thread's magazine to @retired, to be freed. One that still has cells, because
 * its cache is dying and could not be visited, is left for il_cache_destroy().
 */
static void thread_retire_magazine(struct il_magazine *magazine, struct il_hlist *retired)
{
	struct il_cache *const cache = magazine->cache;

	il_lock(&cache->lock);
	thread_orphan(magazine);
	if (!il_magazine_count(magazine)) {
		if (cache->cursor == magazine)
			cache->cursor = il_hlist_next_entry(magazine, cache_link);
		il_chain_del(&magazine->cache_link);
		il_hlist_add(&magazine->cache_link, retired);
	}
	il_unlock(&cache->lock);
}

static void thread_exit(void *record)
{
	struct il_thread *const thread = record;
	struct il_hlist retired = IL_HLIST_INIT;
	struct il_magazine *magazine, *next;

	/* From here on, this thread's calls use no magazine, even those made by destructors. */
	il_magazines_publish(NULL);
	il_self = NULL;
	thread_exited = true;

	il_lock(&il_registry.lock);
	thread_flush(thread);
	il_hlist_for_each_entry_safe(magazine, next, &thread->magazines, thread_link)
		thread_retire_magazine(magazine, &retired);
	il_chain_del(&thread->link);
	if (!thread->gone)
		il_add(il_registry.nr_threads, SIZE_MAX);
	il_unlock(&il_registry.lock);

	thread_free_magazines(&retired);
	il_meta_free(thread->slots);
	il_meta_free(thread);
}

int il_threads_init(void)
{
	return pthread_key_create(&thread_key, thread_exit);
}

void il_threads_mend(void)
{
	struct il_magazine *magazine;
	struct il_thread *thread;

	il_assert_locked(&il_registry.lock);
	il_chain_mend(&il_registry.threads);
	il_hlist_for_each_entry(thread, &il_registry.threads, link) {
		il_hlist_init(&thread->magazines);
		thread->victim = NULL;
	}
	for (size_t id = 0; id < il_registry.capacity; id++) {
		if (!il_registry.caches[id])
			continue;
		il_hlist_for_each_entry(magazine, &il_registry.caches[id]->magazines, cache_link) {
			il_hlist_node_init(&magazine->thread_link);
			if (magazine->thread)
				il_hlist_add(&magazine->thread_link, &magazine->thread->magazines);
		}
	}
}

/*
 * Leaves the vanished threads' magazines alone, so a child that only calls exec copies few pages.
 */
void il_threads_mark_others_gone(void)
{
	struct il_thread *thread;
	size_t survivors = 0;

	il_assert_locked(&il_registry.lock);
	il_hlist_for_each_entry(thread, &il_registry.threads, link) {
		if (thread == il_self || thread->generation == il_generation)
			survivors++;
		else
			il_write(thread->gone, true);
	}
	il_write(il_registry.nr_threads, survivors);
}
