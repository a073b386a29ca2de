// SPDX-License-Identifier: MIT
/* Setting up a cache's lock, and waiting on it for a fork() to end. */
#include "../internal.h"

#ifdef IL_PARK_POINTS
void (*il_park_hook)(const char *point);
#endif

pthread_mutex_t il_sweep_lock = PTHREAD_MUTEX_INITIALIZER;

/* The lock is held for less time than it takes to sleep, so spin first where the library can. */
void il_cache_init_lock(struct il_cache *cache)
{
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
	cache->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
#else
	cache->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
#endif
}

void il_cache_wait_for_fork(struct il_cache *cache)
{
	while (cache->frozen) {
		pthread_mutex_unlock(&cache->lock);
		il_park("fork-wait");
		pthread_mutex_lock(&il_sweep_lock);
		pthread_mutex_unlock(&il_sweep_lock);
		pthread_mutex_lock(&cache->lock);
	}
}
