/* SPDX-License-Identifier: MIT */
/*
 * Sampling: choosing one allocation in many, and keeping a record of it while the object lives.
 * No lock may be held, unless a comment says otherwise.
 */
#ifndef IL_LIB_SLAB_SAMPLE_H_
#define IL_LIB_SLAB_SAMPLE_H_

#include "../core/slabs.h"

/* The record of one sampled object. Under cache->lock. */
struct il_sample {
	struct il_hlist_node link; /* in the chain cache->samples */
	struct il_sample *next;	   /* in its group */
	uintptr_t hidden_cell;	   /* inverted, so that a leak checker sees no reference */
	const struct il_stack *stack;
	size_t size;
	size_t weight; /* how many allocations it stands for */
};

/*
 * Returns the next state of a thread's random generator, il_cache_thread_v2_.dice. The state stays
 * 0 until it is seeded. A state of 0 is always due, which sends the call to il_sample_begin(), and
 * that seeds it.
 */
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

/*
 * Decides whether to sample the newly allocated @object, and records it if so. Returns @object, or
 * a guest to hand out in its place.
 */
void *il_sample_begin(struct il_cache *cache, void *object, struct il_request request);

/*
 * Call this before freeing a live @object: it drops any record of it. Returns true if @object is a
 * guest that has now been freed or reported, so that the caller must not free it.
 */
bool il_sample_end(struct il_cache *cache, void *object);

/* If the object that il_move() has copied is a sample, moves its record to the copy. */
void il_sample_move(struct il_cache *cache, const void *from, const void *to);

/*
 * The process and each zone have a setting for their caches, under il_registry.lock.
 * il_sampling_set() stores a new one, and returns 0 or -EINVAL. il_sampling_follow() gives it to a
 * cache, unless the cache has a later one.
 */
int il_sampling_set(struct il_sampling *setting, size_t every, unsigned flags);
void il_sampling_follow(struct il_cache *cache, const struct il_sampling *setting);

/*
 * Gives a new cache the setting @from_env, and then the process's. The cache must be in the
 * registry already, or it could miss an il_cache_sample() for the whole process.
 */
void il_sampling_start(struct il_cache *cache, const struct il_sampling *from_env);

/* Frees the records, and forgets the guests, of a cache that no other thread can reach any more. */
void il_sampling_stop(struct il_cache *cache);

#endif
