/* SPDX-License-Identifier: MIT */
/* Failing allocations on request. */
#ifndef IL_LIB_SLAB_FAULTS_H_
#define IL_LIB_SLAB_FAULTS_H_

#include "../internal.h"

static inline bool il_faults_armed(const struct il_cache *cache)
{
	return il_read(cache->faults.every) || il_read(cache->faults.chance);
}

/* Counts a call, and says whether it is to fail. */
bool il_faults_strike(struct il_cache *cache);

/* From a probability of 0 to 1. */
static inline uint32_t il_faults_chance(double probability)
{
	return (uint32_t)(probability * IL_FAULT_CERTAIN);
}

#endif
