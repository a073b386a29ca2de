// SPDX-License-Identifier: MIT
/*
 * Choosing the allocations to sample, keeping their records, and switching sampling on and off.
 *
 * Each record is on cache->samples, for the profile, and in its slab's struct il_sample_group,
 * where a free can find it.
 */
#include "sample.h"

#include "../../checker.h"
#include "../core/registry.h"
#include "guest.h"
#include "misuse.h"
#include "modes.h"
#include "record.h"
#include "stack.h"

#include <inlay/hash.h>
#include <inlay/inspect.h>

#include <stdlib.h>

/* Under il_registry.lock. */
static struct il_sampling sample_process_setting;
static size_t sample_last_serial;

/* An atomic load, since another thread may still be trying to set it in sample_make_groups(). */
static struct il_sample_group *sample_group(struct il_place place)
{
	return &il_read(place.slab->samples)[place.index / IL_WORD_BITS];
}

static unsigned long sample_mark(struct il_place place)
{
	return 1UL << place.index % IL_WORD_BITS;
}

/*
 * Allocates slab->samples, unless the slab has them. The caller owns a cell of @slab, so the slab
 * cannot be retired meanwhile. Returns false if there is no memory.
 */
static bool sample_make_groups(struct il_slab *slab)
{
	struct il_sample_group *found = __atomic_load_n(&slab->samples, __ATOMIC_ACQUIRE);

	if (found)
		return true;

	struct il_sample_group *const groups =
		calloc(slab->cells / IL_WORD_BITS + 1, sizeof(*groups));

	if (!groups)
		return false;
	il_checker_release(&slab->samples);
	if (!__atomic_compare_exchange_n(&slab->samples, &found, groups, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE))
		free(groups);
	return true;
}

/*
 * Adds @sample to cache->samples first and to its group second. The child of a fork() must never
 * find a record in a group that is not on that chain.
 */
static void sample_attach(struct il_cache *cache, struct il_sample *sample, const void *cell)
{
	struct il_slab *const slab = il_map_find(cell);
	const struct il_place place = { slab, il_slab_index(slab, cell) };
	struct il_sample_group *const group = sample_group(place);

	il_assert_locked(&cache->lock);
	il_checker_acquire(&place.slab->samples);
	sample->hidden_cell = ~(uintptr_t)cell;
	sample->next = group->first;
	il_chain_add(&sample->link, &cache->samples);
	il_park("sample-attach");
	il_fork_order();
	group->first = sample;
	il_publish(group->marks, group->marks | sample_mark(place));
}

/* Clears the mark of @cell, and unlinks and returns its record. NULL if it has none. */
static struct il_sample *sample_detach(struct il_cache *cache, const void *cell)
{
	const struct il_place place = il_place_of(cache, cell);

	il_assert_locked(&cache->lock);
	if (!place.slab || !il_sample_is_marked(place))
		return NULL;

	struct il_sample_group *const group = sample_group(place);
	struct il_sample **at = &group->first;

	il_publish(group->marks, group->marks & ~sample_mark(place));
	while (*at && (*at)->hidden_cell != ~(uintptr_t)cell)
		at = &(*at)->next;

	struct il_sample *const sample = *at;

	if (sample) {
		*at = sample->next;
		il_park("sample-detach");
		il_fork_order();
		il_chain_del(&sample->link);
	}
	return sample;
}

/* Attaches @sample to @object. Frees it instead if sampling has stopped or there is no memory. */
static void sample_keep(struct il_cache *cache, struct il_sample *sample, const void *object)
{
	const void *const cell = il_object_cell(cache, object);

	if (sample_make_groups(il_map_find(cell))) {
		il_lock(&cache->lock);
		if (cache->sampling.every) {
			sample_attach(cache, sample, cell);
			sample = NULL;
		}
		il_unlock(&cache->lock);
	}
	free(sample);
}

/*
 * Decides whether to sample this allocation. The seed comes from the address of the thread's table,
 * so that it differs from thread to thread and from run to run.
 */
static bool sample_throw_dice(const struct il_cache *cache)
{
	static size_t threads;
	struct il_cache_thread_v2_ *const table = il_cache_own_table_();

	if (!table->dice)
		table->dice = il_hash_u64((uintptr_t)table, il_add(threads, 1)) | 1;
	table->dice = il_sample_roll(table->dice);
	return il_sample_is_due(cache, table->dice);
}

void *il_sample_begin(struct il_cache *cache, void *object, struct il_request request)
{
	if (!sample_throw_dice(cache))
		return object;

	const int saved_errno = errno;
	const struct il_stack *const stack = il_stack_capture_bounded(request.caller);
	struct il_sample *const sample = stack ? malloc(sizeof(*sample)) : NULL;

	il_lock(&cache->lock);

	const struct il_sampling setting = cache->sampling;

	il_unlock(&cache->lock);
	if (sample && setting.every) {
		*sample = (struct il_sample){ .stack = stack,
					      .size = request.size,
					      .weight = setting.every };
		if (setting.guard && !cache->ops->thorough)
			object = il_guest_replace(cache, object);
		il_guest_watch(object, request.size, stack);
		il_park("sample-made");
		sample_keep(cache, sample, object);
	} else {
		free(sample);
	}
	errno = saved_errno;
	return object;
}

bool il_sample_end(struct il_cache *cache, void *object)
{
	const void *const cell = il_object_cell(cache, object);
	const struct il_place place = il_place_of(cache, cell);
	struct il_slab *const slab = place.slab;

	if (!slab || !il_read(slab->samples))
		return false;
	il_checker_acquire(&slab->samples);
	if (!il_sample_is_marked(place))
		return false;
	if (slab->guest && !il_guest_verify(slab->guest))
		return true;
	il_lock(&cache->lock);

	/*
	 * Of two racing frees of a guest, the one that gets the record sets slab->cells to 0. The
	 * other then sees that, and reports a double free.
	 */
	const bool too_late = !slab->cells;
	struct il_sample *const sample = sample_detach(cache, cell);
	struct il_guest *const guest = sample ? slab->guest : NULL;

	if (guest)
		il_publish(slab->cells, 0);
	il_unlock(&cache->lock);
	free(sample);
	if (too_late)
		il_misuse_free(cache, object);
	else if (guest)
		il_guest_free(guest, il_stack_capture_bounded(il_caller));
	return too_late || guest;
}

void il_sample_move(struct il_cache *cache, const void *from, const void *to)
{
	if (!(il_read(cache->watch) & IL_WATCH_SAMPLES))
		return;
	il_lock(&cache->lock);

	struct il_sample *const sample = sample_detach(cache, il_object_cell(cache, from));

	il_unlock(&cache->lock);
	if (sample)
		sample_keep(cache, sample, to);
}

/*
 * Sampling is stopping, and frees will run inline, unseen. So no slab may keep a mark or point to a
 * record. The records stay on cache->samples, for the profile.
 */
static void sample_unmark_all(struct il_cache *cache)
{
	const struct il_sample *sample;

	il_assert_locked(&cache->lock);
	il_hlist_for_each_entry(sample, &cache->samples, link) {
		const struct il_place place = il_place_of(cache, (void *)~sample->hidden_cell);

		if (place.slab && __atomic_load_n(&place.slab->samples, __ATOMIC_ACQUIRE)) {
			il_publish(sample_group(place)->marks, 0);
			sample_group(place)->first = NULL;
		}
		il_park("sample-unmark");
	}
}

static void sample_free_all(struct il_hlist_node *first)
{
	while (first) {
		struct il_sample *const sample = il_container_of(first, struct il_sample, link);

		first = first->next;
		free(sample);
	}
}

/*
 * Gives the cache a new @setting. If that starts sampling afresh, returns the records of the
 * earlier run, for the caller to free once it has dropped cache->lock.
 */
static struct il_hlist_node *sample_switch(struct il_cache *cache, struct il_sampling setting)
{
	struct il_hlist_node *stale = NULL;

	il_assert_locked(&cache->lock);
	if (cache->sampling.every && !setting.every)
		sample_unmark_all(cache);
	if (!cache->sampling.every && setting.every) {
		stale = cache->samples.first_;
		il_hlist_init(&cache->samples);
	}

	/* If the child of a fork() finds sampling on, it must find IL_WATCH_SAMPLES set too. */
	if (setting.every) {
		il_publish(cache->sample_chance, SIZE_MAX / setting.every);
		il_publish(cache->watch, cache->watch | IL_WATCH_SAMPLES);
	}
	il_fork_order();
	cache->sampling = setting;
	il_fork_order();
	if (!setting.every)
		il_publish(cache->watch, cache->watch & ~IL_WATCH_SAMPLES);
	il_cache_route(cache);
	return stale;
}

static void sample_apply(struct il_cache *cache, struct il_sampling setting)
{
	struct il_hlist_node *stale = NULL;

	if (cache->ops == &il_passthrough_ops || (!setting.serial && !setting.every))
		return;
	if (setting.every)
		il_stack_prepare();
	il_lock(&cache->lock);
	if (setting.serial >= cache->sampling.serial)
		stale = sample_switch(cache, setting);
	il_unlock(&cache->lock);
	sample_free_all(stale);
}

int il_sampling_set(struct il_sampling *setting, size_t every, unsigned flags)
{
	if (flags & ~IL_SAMPLE_GUARD)
		return -EINVAL;
	il_lock(&il_registry.lock);
	*setting = (struct il_sampling){ every, flags & IL_SAMPLE_GUARD, ++sample_last_serial };
	il_unlock(&il_registry.lock);
	return 0;
}

void il_sampling_follow(struct il_cache *cache, const struct il_sampling *setting)
{
	il_lock(&il_registry.lock);

	const struct il_sampling now = *setting;

	il_unlock(&il_registry.lock);
	il_park("sampling-read");
	sample_apply(cache, now);
}

void il_sampling_start(struct il_cache *cache, const struct il_sampling *from_env)
{
	sample_apply(cache, *from_env);
	il_sampling_follow(cache, &sample_process_setting);
}

void il_sampling_stop(struct il_cache *cache)
{
	sample_free_all(cache->samples.first_);
	il_guests_forget(cache);
}

static int sample_follow_process(struct il_cache *cache, void *unused)
{
	(void)unused;
	il_sampling_follow(cache, &sample_process_setting);
	return 0;
}

int il_cache_sample(struct il_cache *cache, size_t every, unsigned flags)
{
	struct il_sampling own;
	const int err = il_sampling_set(cache ? &own : &sample_process_setting, every, flags);

	if (err)
		return err;
	if (cache)
		sample_apply(cache, own);
	else
		il_cache_for_each(sample_follow_process, NULL);
	return 0;
}
