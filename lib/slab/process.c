// SPDX-License-Identifier: MIT
/*
 * The library's dealings with the whole process: the fork handlers, the repair of the child after a
 * fork(), and il_cache_disable_membarrier(). See "Fork" in docs/slab/design.md.
 */
#include "process.h"

#include "core/charge.h"
#include "core/registry.h"
#include "core/slabs.h"
#include "core/thread.h"
#include "os/barrier.h"
#include "os/meta.h"

#include <limits.h>

/* Repairs one cache in the child. It is torn if a vanished thread was holding cache->lock. */
static void process_mend_cache(struct il_cache *cache, bool shares_are_torn)
{
	const bool torn = il_lock_recover(&cache->lock);

	if (torn) {
		il_cache_route(cache);
		il_chain_mend(&cache->samples);
		il_magazines_mend(cache);
	}
	if (torn || cache->slabs.walkers)
		il_slabs_mend(cache);
	if (torn && cache->ops->mend)
		cache->ops->mend(cache);

	/*
	 * Objects that a vanished thread was allocating count as live from now on. Cells that it
	 * was destructing are lost.
	 */
	cache->making = 0;
	cache->destructing = 0;
	il_cond_init(&cache->destructed);
	il_unlock(&cache->lock);
	if (shares_are_torn)
		il_pages_mend_share(&cache->share);
}

/* Repairs the child. Runs once, on the first thread that wants a lock; any other waits for it. */
static void process_mend(void)
{
	il_meta_mend();

	const bool shares_are_torn = il_pages_mend();
	const bool threads_are_torn = il_lock_recover(&il_registry.lock);

	il_registry_mend();
	for (size_t id = 0; id < il_registry.capacity; id++) {
		if (il_registry.caches[id])
			process_mend_cache(il_registry.caches[id], shares_are_torn);
	}
	il_budgets_mend();
	if (threads_are_torn)
		il_threads_mend();
	il_unlock(&il_registry.lock);
}

/*
 * Takes no lock. Another prepare handler may run after this one, and wait for a thread that is
 * calling the library.
 */
static void process_before_fork(void)
{
	il_fork_prepare(process_mend);
	il_park("fork-prepared");
}

static void process_after_fork_in_child(void)
{
	il_fork_child();
	il_lock(&il_registry.lock);
	il_registry_restore_own_pins();
	il_threads_mark_others_gone();
	il_unlock(&il_registry.lock);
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
		err = pthread_atfork(process_before_fork, il_fork_parent,
				     process_after_fork_in_child);
		__atomic_store_n(&attached, !err, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&lock);
	return err ? -ENOMEM : 0;
}

/*
 * Registers the handlers at load time and not at the first il_cache_create(). A fork() that another
 * thread has already begun would not run handlers that are registered meanwhile.
 */
__attribute__((__constructor__(101))) static void process_attach_early(void)
{
	il_process_attach();
}

static int process_close_if_limited(struct il_cache *cache, void *unused)
{
	(void)unused;
	il_lock(&cache->lock);
	if (cache->limit != IL_NO_LIMIT) {
		cache->closed_calls = UINT_MAX;
		il_magazines_close(cache);
		il_magazines_seal(cache);
	}
	il_unlock(&cache->lock);
	return 0;
}

/*
 * A limit cannot be exact while cells lie out of reach in other threads' magazines. So close and
 * seal the magazines of every limited cache now, while membarrier() may still be called.
 */
void il_cache_disable_membarrier(void)
{
	if (il_read(il_barrier_state) == IL_BARRIER_READY)
		il_cache_for_each(process_close_if_limited, NULL);
	il_barrier_switch_off();
}
