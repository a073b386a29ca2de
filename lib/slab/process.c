// SPDX-License-Identifier: MIT
#include "process.h"

#include "core/registry.h"
#include "core/slabs.h"
#include "core/thread.h"

static void process_for_each_cache(void (*act)(struct il_cache *cache))
{
	for (size_t id = 0; id < il_registry.capacity; id++) {
		if (il_registry.caches[id])
			act(il_registry.caches[id]);
	}
}

/* Holding every cache's lock instead would end a program under TSan, which allows 64. */
static void process_freeze(struct il_cache *cache)
{
	il_park("fork-freeze");
	pthread_mutex_lock(&cache->lock);
	cache->frozen = true;
	pthread_mutex_unlock(&cache->lock);
}

static void process_thaw(struct il_cache *cache)
{
	pthread_mutex_lock(&cache->lock);
	cache->frozen = false;
	pthread_mutex_unlock(&cache->lock);
}

static void process_before_fork(void)
{
	pthread_mutex_lock(&il_sweep_lock);
	il_registry_lock();
	process_for_each_cache(process_freeze);
	pthread_mutex_lock(&il_pages_lock);
	il_park("fork-prepared");
}

static void process_after_fork(void)
{
	pthread_mutex_unlock(&il_pages_lock);
	process_for_each_cache(process_thaw);
	il_registry_unlock();
	pthread_mutex_unlock(&il_sweep_lock);
}

static void process_after_fork_in_child(void)
{
	/* A thread that is gone may have held one, to look at the flag. */
	process_for_each_cache(il_cache_init_lock);
	il_threads_mark_others_gone();
	il_registry_drop_other_pins();
	process_after_fork();
}

int il_process_attach(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool has_key, attached;
	int err = 0;

	if (__atomic_load_n(&attached, __ATOMIC_ACQUIRE))
		return 0;
	pthread_mutex_lock(&lock);
	if (!has_key) {
		err = il_threads_init();
		has_key = !err;
	}
	if (!err && !attached) {
		err = pthread_atfork(process_before_fork, process_after_fork,
				     process_after_fork_in_child);
		__atomic_store_n(&attached, !err, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&lock);
	return err ? -ENOMEM : 0;
}

/*
 * Handlers that are registered first run closest to the fork. So the program's own may use caches,
 * and take locks under which it does.
 */
__attribute__((__constructor__(101))) static void process_attach_early(void)
{
	il_process_attach();
}
