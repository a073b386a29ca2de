// SPDX-License-Identifier: MIT
/*
 * The table of caches by id, il_cache_for_each(), and the pins that make il_cache_destroy() wait
 * for a visitor.
 */
#include "registry.h"

#include "../../checker.h"
#include "charge.h"
#include "magazine.h"

#include <inlay/inlay.h>

#include <stdlib.h>
#include <string.h>

/*
 * One visit in progress. It lives on the visiting thread's stack, so il_registry_visit() disables
 * cancellation.
 */
struct registry_pin {
	struct registry_pin *outer;
	struct il_cache *cache;
	unsigned generation; /* cache->pins includes it only while this equals il_generation */
};

static __thread struct registry_pin *registry_own_pins;

struct il_registry il_registry = {
	.anchor = IL_ANCHOR_INIT(&il_registry),
	.lock = IL_LOCK_INIT,
	.unpinned = PTHREAD_COND_INITIALIZER,
};

/* Doubles il_registry.caches. Drops il_registry.lock meanwhile. False if there is no memory. */
static bool registry_grow(void)
{
	const size_t capacity = il_size_max_(2 * il_registry.capacity, 16);

	il_unlock(&il_registry.lock);

	struct il_cache **table = calloc(capacity, sizeof(struct il_cache *));
	const bool allocated = table != NULL;

	il_lock(&il_registry.lock);
	if (table && capacity > il_registry.capacity) {
		struct il_cache **const old = il_registry.caches;

		if (old)
			memcpy(table, old, il_registry.capacity * sizeof(struct il_cache *));
		il_fork_order();
		il_registry.caches = table;
		il_fork_order();
		il_registry.capacity = capacity;
		table = old;
	}
	il_unlock(&il_registry.lock);
	free(table);
	il_lock(&il_registry.lock);
	return allocated;
}

/* Also advances il_registry.lowest_free to the first unused id. */
static bool registry_is_full(void)
{
	il_assert_locked(&il_registry.lock);
	while (il_registry.lowest_free < il_registry.capacity &&
	       il_registry.caches[il_registry.lowest_free])
		il_registry.lowest_free++;
	return il_registry.lowest_free == il_registry.capacity;
}

int il_registry_add(struct il_cache *cache)
{
	il_lock(&il_registry.lock);
	while (registry_is_full()) {
		if (!registry_grow()) {
			il_unlock(&il_registry.lock);
			return -ENOMEM;
		}
	}
	cache->id = il_registry.lowest_free;
	if (cache->budget)
		cache->budget->members++;
	il_fork_order();
	il_registry.caches[cache->id] = cache;
	il_unlock(&il_registry.lock);
	return 0;
}

void il_registry_del(struct il_cache *cache)
{
	il_lock(&il_registry.lock);
	il_registry.caches[cache->id] = NULL;
	il_fork_order();
	if (cache->budget) {
		il_budget_settle(cache);
		cache->budget->members--;
	}
	il_registry.lowest_free = il_size_min_(il_registry.lowest_free, cache->id);
	il_unlock(&il_registry.lock);
}

int il_registry_visit(struct il_cache *cache, int (*visit)(struct il_cache *cache, void *arg),
		      void *arg)
{
	struct registry_pin pin = { registry_own_pins, cache, il_generation };
	int cancel_state;

	il_assert_locked(&il_registry.lock);
	if (!cache || cache->dying)
		return 0;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	registry_own_pins = &pin;
	cache->pins++;
	il_unlock(&il_registry.lock);
	il_checker_before_callback();

	const int result = visit(cache, arg);

	il_lock(&il_registry.lock);
	cache->pins -= pin.generation == il_generation;
	registry_own_pins = pin.outer;
	if (cache->dying)
		pthread_cond_broadcast(&il_registry.unpinned);
	pthread_setcancelstate(cancel_state, NULL);
	return result;
}

int il_cache_for_each(int (*visit)(struct il_cache *cache, void *arg), void *arg)
{
	int result = 0;

	il_lock(&il_registry.lock);
	for (size_t id = 0; !result && id < il_registry.capacity; id++)
		result = il_registry_visit(il_registry.caches[id], visit, arg);
	il_unlock(&il_registry.lock);
	return result;
}

bool il_registry_pinned_by_caller(const struct il_cache *cache)
{
	const struct registry_pin *pin = registry_own_pins;

	while (pin && pin->cache != cache)
		pin = pin->outer;
	return pin != NULL;
}

void il_registry_close(struct il_cache *cache)
{
	il_assert_locked(&il_registry.lock);
	cache->dying = true;
	while (cache->pins)
		il_lock_wait(&il_registry.lock, &il_registry.unpinned, NULL);
}

void il_registry_mend(void)
{
	il_assert_locked(&il_registry.lock);
	il_cond_init(&il_registry.unpinned);
	il_registry.lowest_free = 0;
	for (size_t id = 0; id < il_registry.capacity; id++) {
		if (il_registry.caches[id] && il_registry.caches[id]->pins)
			il_registry.caches[id]->pins = 0;
	}
}

void il_registry_restore_own_pins(void)
{
	il_assert_locked(&il_registry.lock);
	for (struct registry_pin *pin = registry_own_pins; pin; pin = pin->outer) {
		pin->cache->pins += pin->generation != il_generation;
		pin->generation = il_generation;
	}
}
