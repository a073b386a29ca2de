/* SPDX-License-Identifier: MIT */
/* The set of all caches, and what keeps one alive while it is visited from outside. */
#ifndef IL_LIB_SLAB_REGISTRY_H_
#define IL_LIB_SLAB_REGISTRY_H_

#include "../internal.h"

struct il_registry {
	pthread_mutex_t lock;
	pthread_cond_t unpinned;
	struct il_cache **caches; /* by id; NULL where one is unused */
	size_t capacity;
	size_t lowest_free; /* no id below this is unused */
	struct il_list pins;
	struct il_list threads;
};

extern struct il_registry il_registry;

static inline void il_registry_lock(void)
{
	pthread_mutex_lock(&il_registry.lock);
}

static inline void il_registry_unlock(void)
{
	pthread_mutex_unlock(&il_registry.lock);
}

/* Gives @cache the lowest unused id, and opens its inline path if it is not counted. */
int il_registry_add(struct il_cache *cache);
void il_registry_del(struct il_cache *cache);

/* The rest need the registry's lock. */

/* Calls @visit with @cache pinned and the lock dropped, unless @cache is NULL or dying. */
int il_registry_visit(struct il_cache *cache, int (*visit)(struct il_cache *cache, void *arg),
		      void *arg);

bool il_registry_pinned_by_caller(const struct il_cache *cache);

/* Refuses new visits and waits for those in progress. Drops the lock meanwhile. */
void il_registry_close(struct il_cache *cache);

/* In the child of a fork: the other threads' visits will never end. */
void il_registry_drop_other_pins(void);

#endif
