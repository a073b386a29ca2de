/* SPDX-License-Identifier: MIT */
/* The set of all caches, threads and budgets, and what keeps a cache alive while it is visited. */
#ifndef IL_LIB_SLAB_REGISTRY_H_
#define IL_LIB_SLAB_REGISTRY_H_

#include "../internal.h"
#include "anchor.h"

struct il_registry {
	struct il_anchor anchor; /* must be first, for inlay-slabtop */
	struct il_lock lock;
	pthread_cond_t unpinned;
	struct il_cache **caches; /* by id; NULL where one is unused */
	size_t capacity;
	size_t lowest_free;	 /* no id below this is unused */
	struct il_hlist threads; /* a chain */
	struct il_hlist budgets; /* a chain */
	size_t next_budget_id;
	size_t nr_threads; /* threads that are not gone; may be read without the lock */
};

extern struct il_registry il_registry;

/* These two take il_registry.lock themselves. */

/* Gives @cache the lowest unused id. Returns 0 or -ENOMEM. */
int il_registry_add(struct il_cache *cache);
void il_registry_del(struct il_cache *cache);

/* The rest need il_registry.lock to be held. */

/* Calls @visit with @cache pinned and the lock dropped, unless @cache is NULL or dying. */
int il_registry_visit(struct il_cache *cache, int (*visit)(struct il_cache *cache, void *arg),
		      void *arg);

/* Is the calling thread inside a visit of @cache? */
bool il_registry_pinned_by_caller(const struct il_cache *cache);

/*
 * Marks @cache as dying, which refuses new visits, and waits for the visits in progress. Drops the
 * lock meanwhile.
 */
void il_registry_close(struct il_cache *cache);

/* In the child of a fork(): forgets every pin, since the other threads' visits will never end. */
void il_registry_mend(void);

/* In the child, on the thread that forked: pins again the caches that this thread is visiting. */
void il_registry_restore_own_pins(void);

#endif
