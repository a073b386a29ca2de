// SPDX-License-Identifier: MIT
/* A zone's classes, and every call on a zone that the inline path does not handle. */
#include "../bug.h"
#include "../checker.h"
#include "alloc.h"
#include "core/registry.h"
#include "debug/misuse.h"
#include "debug/sample.h"
#include "life.h"
#include "owner.h"
#include "reclaim.h"

#include <inlay/inspect.h>

#include <stdlib.h>
#include <string.h>

/* The largest request. Rounded up to its class, it is still a size that a cache may have. */
#define ZONE_MAX_BYTES (IL_CACHE_MAX_BYTES / 2)

/* A hyphen, the digits of a size, and the end of the string. */
#define ZONE_SUFFIX_BYTES 22U

struct il_zone {
	struct il_zone_head_ head;
	struct il_cache **classes; /* head.classes, unless the inline path must not see them */
	struct il_cache_options options; /* of each class */
	struct il_links *links;		 /* which those point to */
	size_t least_size;		 /* that has room for them */
	struct il_env env;
	struct il_sampling sampling; /* under il_registry.lock */
	struct il_allocator allocator;
	size_t classless_failures; /* atomic: allocations for which no class could be made */
	char name[];
};

/* Stands in for the classes that are not made yet. Only its head is ever read. */
static struct il_cache zone_no_class = { .head.slot = SIZE_MAX };

/* The largest size of a class: the inverse of il_zone_class_(). */
static size_t zone_class_size(size_t index)
{
	return index < 16 ? (index + 1) * 16 : (index % 8 + 9) << (index / 8 + 3);
}

/* The cache of a class, or NULL if it is not made yet. */
static struct il_cache *zone_class(const struct il_zone *zone, size_t index)
{
	struct il_cache *const cache = __atomic_load_n(&zone->classes[index], __ATOMIC_ACQUIRE);

	il_checker_acquire(&zone->classes[index]);
	return cache == &zone_no_class ? NULL : cache;
}

/* Of two threads that make one class at once, the second destroys its own. NULL without memory. */
static struct il_cache *zone_make_class(struct il_zone *zone, size_t index)
{
	const size_t size = zone_class_size(index);
	const size_t name_bytes = strlen(zone->name) + ZONE_SUFFIX_BYTES;
	char *const name = malloc(name_bytes);
	struct il_cache *made = NULL, *found = &zone_no_class;

	if (name) {
		snprintf(name, name_bytes, "%s-%zu", zone->name, size);
		made = il_cache_make(name, size, 0, &zone->options, &zone->env, &zone->head);
		free(name);
	}
	il_park("class-made");
	il_checker_release(&zone->classes[index]);
	if (made && !__atomic_compare_exchange_n(&zone->classes[index], &found, made, false,
						 __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		il_cache_unmake(made, NULL);
	else if (made)
		il_sampling_follow(made, &zone->sampling);
	return zone_class(zone, index);
}

/*
 * Copies the cache's slot to zone->head.slots, so that calls of @size run inline. It takes the
 * cache's lock, since il_cache_route() clears that entry under it.
 */
static void zone_note_slot(struct il_zone *zone, size_t size, struct il_cache *cache)
{
	if (size - 1 >= IL_ZONE_SMALL_ ||
	    il_read(zone->head.slots[(size - 1) / 16]) == il_cache_slot_offset_(cache))
		return;
	il_lock(&cache->lock);
	il_publish(zone->head.slots[(size - 1) / 16], cache->head.slot);
	il_unlock(&cache->lock);
}

/* Gets @request.size bytes from the class of @room, which is at least as many. */
static void *zone_alloc(struct il_zone *zone, size_t room, struct il_request request)
{
	struct il_cache *cache = NULL;

	if (request.size < zone->least_size) {
		errno = EINVAL;
		return NULL;
	}
	if (room <= ZONE_MAX_BYTES) {
		const size_t index = il_zone_class_(il_size_max_(room, 1));

		cache = zone_class(zone, index);
		if (!cache)
			cache = zone_make_class(zone, index);
	}
	if (!cache) {
		il_add(zone->classless_failures, 1);
		errno = ENOMEM;
		return NULL;
	}
	zone_note_slot(zone, room, cache);
	request.size = il_size_max_(request.size, 1);
	return il_alloc_object(cache, il_cache_own_table_(), request);
}

static IL_INLINE_ void *zone_alloc_inline(struct il_zone *zone, size_t size, const void *caller)
{
	void *const object =
		il_cache_slot_pop_(il_cache_own_table_(), il_zone_slot_offset_(zone, size));

	return il_likely_(object) ? object :
				    zone_alloc(zone, size, (struct il_request){ caller, size });
}

void *il_zone_alloc_for(struct il_zone *zone, size_t size, const void *caller)
{
	return zone_alloc_inline(zone, size, caller);
}

void *il_zone_alloc_slow_(struct il_zone *zone, size_t size)
{
	return zone_alloc(zone, size, (struct il_request){ IL_CALLER, size });
}

void *il_zone_zalloc(struct il_zone *zone, size_t size)
{
	void *const object = il_zone_alloc_for(zone, size, IL_CALLER);

	return object ? memset(object, 0, size) : NULL;
}

static IL_COLD_ void zone_refuse_stranger(const struct il_cache *cache, const void *object,
					  const char *where, const void *caller)
{
	const void *const outer = il_caller_enter(caller);

	il_misuse(cache, "object of another zone or cache", where, object);
	il_caller_leave(outer);
}

/* As il_owner_of(), and also reports an object that is not of @zone. */
static IL_INLINE_ struct il_owned zone_owner_of(const struct il_zone *zone, const void *object,
						const char *where, const void *caller)
{
	struct il_owned owned = il_owner_of(object, where, caller);

	if (il_unlikely_(owned.cache && owned.cache->zone != &zone->head)) {
		zone_refuse_stranger(owned.cache, object, where, caller);
		owned.cache = NULL;
	}
	return owned;
}

/* The object is looked up, since a wrong size would otherwise put it in another class. */
void il_zone_free_object(struct il_zone *zone, void *object, size_t size, const void *caller)
{
	const struct il_owned owned = zone_owner_of(zone, object, "il_zone_free", caller);

	if (!owned.cache)
		return;
	size = il_size_max_(size, 1);
	if (owned.cache->ops->thorough ? size != owned.size :
					 zone_class(zone, il_zone_class_(size)) != owned.cache) {
		const void *const outer = il_caller_enter(caller);

		il_misuse_size(owned.cache, object, size, owned.size);
		il_caller_leave(outer);
		return;
	}
	zone_note_slot(zone, size, owned.cache);
	il_free_object(owned.cache, object, il_cache_own_table_(), caller);
}

void il_zone_free_slow_(struct il_zone *zone, void *object, size_t size)
{
	il_zone_free_object(zone, object, size, IL_CALLER);
}

/* Reports a linked object even if it would not have to move, so that the bug shows at any size. */
static bool zone_refuses_realloc(const struct il_cache *cache, const void *object,
				 const void *caller)
{
	if (!cache->links)
		return false;

	const void *const outer = il_caller_enter(caller);
	const bool linked =
		il_misuse_if_linked(cache, "realloc of a linked object", "il_zone_realloc", object);

	il_caller_leave(outer);
	return linked;
}

void *il_zone_realloc(struct il_zone *zone, void *object, size_t size)
{
	const void *const caller = IL_CALLER;

	if (!object)
		return il_zone_alloc_for(zone, size, caller);

	const struct il_owned owned = zone_owner_of(zone, object, __func__, caller);

	if (!owned.cache || zone_refuses_realloc(owned.cache, object, caller) ||
	    size < zone->least_size) {
		errno = EINVAL;
		return NULL;
	}

	/* Under a checker or between guard pages it always moves, so that a stale pointer shows. */
	if (size <= owned.size && !owned.cache->ops->thorough && !il_is_guest(owned) &&
	    zone_class(zone, il_zone_class_(il_size_max_(size, 1))) == owned.cache)
		return object;

	void *const moved = zone_alloc_inline(zone, size, caller);

	if (!moved)
		return NULL;
	memcpy(moved, object, il_clamp(size, 1, owned.size));
	il_free_for(owned.cache, object, caller);
	return moved;
}

/* A multiple of @align has a class that is one too, and a cache is aligned as its size allows. */
static void *zone_allocator_alloc(void *zone, size_t size, size_t align)
{
	const bool has_links = ((const struct il_zone *)zone)->links;
	const size_t room = align <= IL_MAX_DEFAULT_ALIGN && !has_links ?
				    il_round_up(il_size_max_(size, 1), align) :
				    SIZE_MAX;

	return zone_alloc(zone, il_size_max_(room, size), (struct il_request){ IL_CALLER, size });
}

/* @size does not tell the class, which may be larger for the sake of alignment. */
static void zone_allocator_free(void *zone, void *block, size_t size)
{
	struct il_cache *const cache =
		block ? zone_owner_of(zone, block, "il_zone_free", IL_CALLER).cache : NULL;

	(void)size;
	if (cache)
		il_free_for(cache, block, IL_CALLER);
}

const struct il_allocator *il_zone_allocator(struct il_zone *zone)
{
	if (zone->links)
		il_bug_report_from(IL_CALLER, "a zone with links is no allocator", __func__, zone,
				   "");
	return &zone->allocator;
}

static void zone_count_as_member(const struct il_zone *zone, bool joining)
{
	if (!zone->options.budget)
		return;
	il_lock(&il_registry.lock);
	zone->options.budget->members += joining ? 1 : SIZE_MAX;
	il_unlock(&il_registry.lock);
}

struct il_zone *il_zone_make(const char *name, const struct il_cache_options *options,
			     const struct il_env *env)
{
	const size_t name_bytes = strlen(name) + 1;
	const size_t bytes = il_round_up(sizeof(struct il_zone) + name_bytes, sizeof(void *));

	/* The inline path could not tell Helgrind that it acquires a class. */
	const bool apart = il_checker() == IL_CHECKER_HELGRIND;
	struct il_zone *const zone = calloc(1, bytes + (apart ? sizeof(zone->head.classes) : 0));

	if (!zone)
		return NULL;
	zone->least_size = il_links_extent(options->links);
	if (zone->least_size && !(zone->links = il_links_copy(options->links))) {
		free(zone);
		return NULL;
	}
	zone->classes = apart ? (void *)((char *)zone + bytes) : zone->head.classes;
	for (size_t index = 0; index < IL_ZONE_CLASSES_; index++)
		zone->classes[index] = zone->head.classes[index] = &zone_no_class;
	il_zone_forget_slots(&zone->head);
	zone->options = *options;
	zone->options.links = zone->links;
	zone->env = *env;
	zone->allocator = (struct il_allocator){ zone_allocator_alloc, zone_allocator_free, zone };
	memcpy(zone->name, name, name_bytes);
	zone_count_as_member(zone, true);
	return zone;
}

int il_zone_destroy(struct il_zone *zone)
{
	struct il_cache *cache;
	bool busy = false;

	if (!zone)
		return 0;
	for (size_t index = 0; index < IL_ZONE_CLASSES_; index++) {
		if ((cache = zone_class(zone, index)))
			busy |= il_cache_is_busy(cache);
	}

	/* A class can still refuse, after a misuse. Those that have gone are then made again. */
	for (size_t index = 0; !busy && index < IL_ZONE_CLASSES_; index++) {
		if (!(cache = zone_class(zone, index)))
			continue;
		il_zone_forget_slots(&zone->head);
		busy = il_cache_unmake(cache, IL_CALLER) != 0;
		if (!busy)
			zone->classes[index] = &zone_no_class;
	}
	if (busy)
		return -EBUSY;
	zone_count_as_member(zone, false);
	free(zone->links);
	free(zone);
	return 0;
}

size_t il_zone_shrink(struct il_zone *zone)
{
	size_t released = 0;

	for (size_t index = 0; index < IL_ZONE_CLASSES_; index++) {
		struct il_cache *const cache = zone_class(zone, index);

		if (cache)
			released += il_reclaim_cache(cache, IL_CALLER);
	}
	return released;
}

void il_zone_stats(struct il_zone *zone, struct il_zone_info *info)
{
	*info = (struct il_zone_info){ .name = zone->name,
				       .memory_failures = il_read(zone->classless_failures) };
	il_checker_mark(info, sizeof(*info), IL_MARK_WRITTEN);
	for (size_t index = 0; index < IL_ZONE_CLASSES_; index++) {
		struct il_cache *const cache = zone_class(zone, index);
		struct il_cache_info part;

		if (!cache)
			continue;
		il_cache_stats(cache, &part);
		info->live += part.live;
		info->live_bytes += part.live * part.size;
		info->bytes += part.bytes;
		info->fragmented_bytes += part.fragmented_bytes;
		info->limit_failures += part.limit_failures;
		info->memory_failures += part.memory_failures;
	}
}

int il_zone_sample(struct il_zone *zone, size_t every, unsigned flags)
{
	const int err = il_sampling_set(&zone->sampling, every, flags);

	for (size_t index = 0; !err && index < IL_ZONE_CLASSES_; index++) {
		struct il_cache *const cache = zone_class(zone, index);

		if (cache)
			il_sampling_follow(cache, &zone->sampling);
	}
	return err;
}

ptrdiff_t il_zone_audit(struct il_zone *zone, void (*visit)(void *object, void *arg), void *arg)
{
	ptrdiff_t total = il_links_have_node(zone->links) ? 0 : -EINVAL;

	for (size_t index = 0; total >= 0 && index < IL_ZONE_CLASSES_; index++) {
		struct il_cache *const cache = zone_class(zone, index);
		const ptrdiff_t found = cache ? il_cache_audit(cache, visit, arg) : 0;

		total = found < 0 ? found : total + found;
	}
	return total;
}
