/* SPDX-License-Identifier: MIT */
/* Making allocations fail on request, so that a program can test how it handles that. */
#ifndef IL_LIB_SLAB_FAULTS_H_
#define IL_LIB_SLAB_FAULTS_H_

#include "../internal.h"

static inline bool il_faults_armed(const struct il_cache *cache)
{
	return il_read(cache->faults.every) || il_read(cache->faults.chance);
}

/* Counts a call, and says whether it is to fail. */
bool il_faults_strike(struct il_cache *cache);

/* Converts a probability from 0 to 1 to the scale of il_faults.chance. */
static inline uint32_t il_faults_chance(double probability)
{
	return (uint32_t)(probability * IL_FAULT_CERTAIN);
}

#endif
