// SPDX-License-Identifier: MIT
/*
 * Two threads take a slab's first samples at once. One is held in the calloc() of the slab's groups
 * until the other has published and used its own. The flags are relaxed, so they order nothing.
 */
#include <pthread.h>
#include <sched.h>

#include <inlay/inlay.h>

#include "support/require.h"

#define SIZE 64
#define GROUP_BYTES (2 * sizeof(void *))

void *real_calloc(size_t n, size_t size) __asm__("__real_calloc");
void *held_calloc(size_t n, size_t size) __asm__("__wrap_calloc");

static struct il_cache *cache;
static __thread bool is_to_be_held;
static bool held, overtaken, ended;

static void wait_for(const bool *flag, const bool *or_flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_RELAXED) &&
	       !__atomic_load_n(or_flag, __ATOMIC_RELAXED))
		sched_yield();
}

void *held_calloc(size_t n, size_t size)
{
	void *const block = real_calloc(n, size);

	if (is_to_be_held && n > 1 && size == GROUP_BYTES) {
		is_to_be_held = false;
		__atomic_store_n(&held, true, __ATOMIC_RELAXED);
		wait_for(&overtaken, &overtaken);
	}
	return block;
}

static void *allocate_slowly(void *unused)
{
	is_to_be_held = true;
	il_cache_free(cache, il_cache_alloc(cache));
	__atomic_store_n(&ended, true, __ATOMIC_RELAXED);
	return unused;
}

int main(void)
{
	pthread_t thread;

	require((cache = il_cache_create("sampled", SIZE, 0, NULL)) &&
		!il_cache_sample(cache, 1, 0));
	require(!pthread_create(&thread, NULL, allocate_slowly, NULL));
	wait_for(&held, &ended);

	void *const object = il_cache_alloc(cache);

	__atomic_store_n(&overtaken, true, __ATOMIC_RELAXED);
	require(!pthread_join(thread, NULL) && held && object);
	il_cache_free(cache, object);
	return il_cache_destroy(cache);
}
