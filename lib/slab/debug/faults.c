// SPDX-License-Identifier: MIT
/* Injected failures: il_cache_fail_every(), il_cache_fail_randomly(), and which calls they fail. */
#include "faults.h"

#include <inlay/hash.h>

/*
 * A number below IL_FAULT_CERTAIN. It depends only on the seed and the call's number, so that a run
 * repeats on any machine.
 */
static uint32_t faults_draw(uint32_t seed, size_t call)
{
	return (uint32_t)(il_hash_u64(call, seed) >> 33);
}

bool il_faults_strike(struct il_cache *cache)
{
	struct il_faults *const faults = &cache->faults;
	const size_t call = il_add(faults->calls, 1);
	const size_t every = il_read(faults->every);

	return (every && call % every == 0) ||
	       faults_draw(il_read(faults->seed), call) < il_read(faults->chance);
}

/* Takes the cache's slot away for good, so that every allocation reaches il_faults_strike(). */
static void faults_divert_calls(struct il_cache *cache)
{
	il_lock(&cache->lock);
	il_publish(cache->slot, SIZE_MAX);
	il_cache_route(cache);
	il_unlock(&cache->lock);
}

void il_cache_fail_every(struct il_cache *cache, size_t n)
{
	il_write(cache->faults.calls, 0);
	il_write(cache->faults.every, n);
	if (n)
		faults_divert_calls(cache);
}

int il_cache_fail_randomly(struct il_cache *cache, double probability, uint32_t seed)
{
	if (!(probability >= 0 && probability <= 1))
		return -EINVAL;
	il_write(cache->faults.calls, 0);
	il_write(cache->faults.seed, seed);
	il_write(cache->faults.chance, il_faults_chance(probability));
	if (probability > 0)
		faults_divert_calls(cache);
	return 0;
}
