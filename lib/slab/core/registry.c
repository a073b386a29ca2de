// SPDX-License-Identifier: MIT
#include "registry.h"

#include "magazine.h"

#include <stdlib.h>
#include <string.h>

/* Lives on the stack of its owner, who cannot be cancelled meanwhile. */
struct il_pin {
	struct il_list_node link;
	struct il_cache *cache;
	pthread_t owner;
	int cancel_state;
};

struct il_registry il_registry = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.unpinned = PTHREAD_COND_INITIALIZER,
};

/* Called with the lock held, and drops it meanwhile. */
static bool registry_grow(void)
{
	const size_t capacity = il_size_max_(2 * il_registry.capacity, 16);

	il_registry_unlock();

	struct il_cache **table = calloc(capacity, sizeof(struct il_cache *));
	const bool allocated = table != NULL;

	il_registry_lock();
	if (table && capacity > il_registry.capacity) {
		struct il_cache **const old = il_registry.caches;

		if (old)
			memcpy(table, old, il_registry.capacity * sizeof(struct il_cache *));
		il_registry.caches = table;
		il_registry.capacity = capacity;
		table = old;
	}
	il_registry_unlock();
	free(table);
	il_registry_lock();
	return allocated;
}

static bool registry_is_full(void)
{
	while (il_registry.lowest_free < il_registry.capacity &&
	       il_registry.caches[il_registry.lowest_free])
		il_registry.lowest_free++;
	return il_registry.lowest_free == il_registry.capacity;
}

int il_registry_add(struct il_cache *cache)
{
	il_registry_lock();
	while (registry_is_full()) {
		if (!registry_grow()) {
			il_registry_unlock();
			return -ENOMEM;
		}
	}
	cache->id = il_registry.lowest_free;
	cache->head.slot = cache->counted ? SIZE_MAX : cache->id * sizeof(struct il_slot);
	il_registry.caches[cache->id] = cache;
	il_registry_unlock();
	return 0;
}

void il_registry_del(struct il_cache *cache)
{
	il_registry_lock();
	il_registry.caches[cache->id] = NULL;
	il_registry.lowest_free = il_size_min_(il_registry.lowest_free, cache->id);
	il_registry_unlock();
}

int il_registry_visit(struct il_cache *cache, int (*visit)(struct il_cache *cache, void *arg),
		      void *arg)
{
	struct il_pin pin = { .cache = cache, .owner = pthread_self() };

	if (!cache || cache->dying)
		return 0;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &pin.cancel_state);
	il_list_add(&pin.link, &il_registry.pins);
	il_registry_unlock();

	const int result = visit(cache, arg);

	il_registry_lock();
	il_list_del(&pin.link);
	if (cache->dying)
		pthread_cond_broadcast(&il_registry.unpinned);
	pthread_setcancelstate(pin.cancel_state, NULL);
	return result;
}

int il_cache_for_each(int (*visit)(struct il_cache *cache, void *arg), void *arg)
{
	int result = 0;

	il_registry_lock();
	for (size_t id = 0; !result && id < il_registry.capacity; id++)
		result = il_registry_visit(il_registry.caches[id], visit, arg);
	il_registry_unlock();
	return result;
}

static bool registry_pinned(const struct il_cache *cache, bool by_caller)
{
	const struct il_pin *pin;

	il_list_for_each_entry(pin, &il_registry.pins, link) {
		if (pin->cache == cache &&
		    (!by_caller || pthread_equal(pin->owner, pthread_self())))
			return true;
	}
	return false;
}

bool il_registry_pinned_by_caller(const struct il_cache *cache)
{
	return registry_pinned(cache, true);
}

void il_registry_close(struct il_cache *cache)
{
	int cancel_state;

	cache->dying = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	while (registry_pinned(cache, false))
		pthread_cond_wait(&il_registry.unpinned, &il_registry.lock);
	pthread_setcancelstate(cancel_state, NULL);
}

void il_registry_drop_other_pins(void)
{
	struct il_pin *pin, *next;

	il_list_for_each_entry_safe(pin, next, &il_registry.pins, link) {
		if (!pthread_equal(pin->owner, pthread_self()))
			il_list_del(&pin->link);
	}
	pthread_cond_init(&il_registry.unpinned, NULL);
}
