/* SPDX-License-Identifier: MIT */
/*
 * Sampling: choosing one allocation in many, and keeping a record of it while the object lives.
 * No lock may be held, unless a comment says otherwise.
 */
#ifndef IL_LIB_SLAB_SAMPLE_H_
#define IL_LIB_SLAB_SAMPLE_H_

#include "../core/slabs.h"

/* Under the cache's lock. */
struct il_sample {
	struct il_hlist_node link; /* in the chain cache->samples */
	struct il_sample *next;	   /* in its group */
	uintptr_t hidden_cell;	   /* inverted, or a leak checker would take it for a reference */
	const struct il_stack *stack;
	size_t size;
	size_t weight; /* how many allocations it stands for */
};

/* A thread's dice are a multiplicative generator. They stay 0, which is due, until they are seeded. */
static IL_INLINE_ uint64_t il_sample_roll(uint64_t dice)
{
	return dice * 0xd1342543de82ef95U;
}

static IL_INLINE_ bool il_sample_is_due(const struct il_cache *cache, uint64_t dice)
{
	return (size_t)(dice >> (64 - 8 * sizeof(size_t))) <= il_read(cache->sample_chance);
}

static IL_INLINE_ bool il_sample_is_marked(struct il_place place)
{
	const struct il_sample_group *const groups =
		__atomic_load_n(&place.slab->samples, __ATOMIC_ACQUIRE);

	return groups &&
	       il_read(groups[place.index / IL_WORD_BITS].marks) >> place.index % IL_WORD_BITS & 1;
}

/* Rolls, and samples a new @object if it is due. Returns it, or a guest in its place. */
void *il_sample_begin(struct il_cache *cache, void *object, struct il_request request);

/* Before a live @object is freed. True if it was a guest, and nothing is left to do. */
bool il_sample_end(struct il_cache *cache, void *object);

/* Lets any record follow an object that il_move() has copied. */
void il_sample_move(struct il_cache *cache, const void *from, const void *to);

/*
 * A setting of the process or of a zone lives under the registry's lock. The first stores a new
 * one and returns 0 or -EINVAL. The second gives it to a cache, unless that has a later one.
 */
int il_sampling_set(struct il_sampling *setting, size_t every, unsigned flags);
void il_sampling_follow(struct il_cache *cache, const struct il_sampling *setting);

/* For a cache that is in the registry: follows @from_env, and then the process's setting. */
void il_sampling_start(struct il_cache *cache, const struct il_sampling *from_env);

/* For a cache that nobody else can reach any more. */
void il_sampling_stop(struct il_cache *cache);

#endif
