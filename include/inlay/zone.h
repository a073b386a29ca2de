/* SPDX-License-Identifier: MIT */
/*
 * A zone: objects of any size, from a family of caches by size class.
 *
 * Classes are 16 bytes apart up to 256, and then eight to each doubling, so above 128 bytes at most
 * an eighth is wasted. A class is made on first use, and shows in reports as the cache NAME-SIZE.
 * An object above 512 KiB has a mapping of its own.
 *
 * Operation              Cost
 * alloc, free            inline, as a cache's, and a few instructions to find the class
 * realloc                O(1) within a class, and otherwise a copy
 * create                 O(1), and maps nothing
 * shrink, destroy, stats as a cache's, for each class in use
 *
 * Threads, fork(), checkers, INLAY_DEBUG and -DIL_CACHE_NO_INLINE are as in <inlay/slab.h>. Checks
 * apply to the size that was asked for, and INLAY_DEBUG matches the zone's name.
 */
#ifndef IL_ZONE_H_
#define IL_ZONE_H_

#include <inlay/allocator.h>
#include <inlay/slab.h>

IL_BEGIN_DECLS_

/**
 * struct il_zone - A zone. It is opaque, and il_zone_create() makes one.
 */
struct il_zone;

/**
 * il_zone_create() - Make a zone.
 * @name: Any text, for reports. It is copied.
 * @options: NULL for the defaults. Only its flags, its budget and its links may be set.
 *
 * Return: The zone, or NULL and errno. EINVAL: @name is NULL, or @options has an unknown flag or
 * another member set. ENOMEM: no memory.
 */
IL_API_ IL_MUST_CHECK_ struct il_zone *il_zone_create(const char *name,
						      const struct il_cache_options *options);

/**
 * il_zone_destroy() - Destroy a zone that has no live objects.
 * @zone: The zone, or NULL.
 *
 * Must not overlap another call on @zone.
 *
 * Return: 0, or -EBUSY if objects are live; the zone is then unchanged and still usable. With
 * IL_CACHE_TRACK it also lists them on stderr.
 */
IL_API_ int il_zone_destroy(struct il_zone *zone);

/**
 * il_zone_alloc() - Get an object, aligned as malloc() would align it.
 * @zone: The zone.
 * @size: In bytes. 0 is taken as 1.
 *
 * Return: The object, whose contents are undefined, or NULL and errno: ENOSPC at the bound of the
 * zone's budget, ENOMEM without memory or for a size above PTRDIFF_MAX / 8, or EINVAL for a size
 * that has no room for the zone's links.
 */
IL_CACHE_FAST_ IL_MUST_CHECK_ void *il_zone_alloc(struct il_zone *zone, size_t size);

/**
 * il_zone_free() - Give an object back, from any thread.
 * @zone: The zone that it came from.
 * @object: The object, or NULL.
 * @size: The size that was last asked for it, or its il_usable_size(). If you have neither, call
 *        il_free().
 *
 * Never fails, and leaves errno alone.
 *
 * Of all misuse, the inline path notices only a second free in a row. Given a size of the wrong
 * class, it puts the object in that class.
 */
IL_CACHE_FAST_ void il_zone_free(struct il_zone *zone, void *object, size_t size);

/**
 * il_zone_zalloc() - Get an object filled with zeros.
 * @zone: The zone.
 * @size: In bytes.
 *
 * Return: As il_zone_alloc().
 */
IL_API_ IL_MUST_CHECK_ void *il_zone_zalloc(struct il_zone *zone, size_t size);

/**
 * il_zone_realloc() - Change an object's size, and keep as much of its contents as fits.
 * @zone: The zone that it came from.
 * @object: The object, or NULL to get a new one.
 * @size: In bytes. 0 is taken as 1, and does not free the object.
 *
 * Return: The object, which may have moved. Or NULL and errno as for il_zone_alloc(), even for a
 * smaller size, and then @object is unchanged. NULL and EINVAL if the bug handler returned.
 */
IL_API_ IL_MUST_CHECK_ void *il_zone_realloc(struct il_zone *zone, void *object, size_t size);

/**
 * il_zone_shrink() - Give the system all the memory that a zone can spare now.
 * @zone: The zone. il_cache_reap_all() reaches it too.
 *
 * Return: The bytes released, as for il_cache_shrink().
 */
IL_API_ size_t il_zone_shrink(struct il_zone *zone);

/**
 * il_zone_allocator() - Let a table, a pool or an arena live in a zone.
 * @zone: A zone without links. With them, this is a bug, and the allocator always fails.
 *
 * Return: An allocator that lasts as long as @zone. It serves alignments up to 4096.
 */
IL_API_ const struct il_allocator *il_zone_allocator(struct il_zone *zone);

/**
 * struct il_zone_info - A zone's statistics: sums of the struct il_cache_info of its classes.
 * @name: The zone's own copy of its name.
 * @live: Objects allocated and not freed.
 * @live_bytes: Their sizes, each rounded up to its class.
 * @bytes: Memory held for objects.
 * @fragmented_bytes: The part of @bytes that il_move() and a shrink could give back at most.
 * @limit_failures: Allocations refused by the budget.
 * @memory_failures: Allocations that found no memory, or were too large.
 * @reserved_: Set to zero.
 */
struct il_zone_info {
	const char *name;
	size_t live;
	size_t live_bytes;
	size_t bytes;
	size_t fragmented_bytes;
	size_t limit_failures;
	size_t memory_failures;
	uintptr_t reserved_[5];
};

/**
 * il_zone_stats() - Read a zone's statistics.
 * @zone: The zone, which other threads may be using.
 * @info: Filled in.
 */
IL_API_ void il_zone_stats(struct il_zone *zone, struct il_zone_info *info);

/* The rest is the inline path. Programs carry the classes and this layout in their code. */

#define IL_ZONE_CLASSES_ (8 * (8 * sizeof(size_t) - 6))
#define IL_ZONE_SMALL_ 1024U

/* The start of every zone. A class that is not made yet has a cache that never runs inline. */
struct il_zone_head_ {
	size_t slots[IL_ZONE_SMALL_ /
		     16]; /* a short cut: the slot for each 16 bytes, or SIZE_MAX */
	struct il_cache *classes[IL_ZONE_CLASSES_];
};

IL_API_ void *il_zone_alloc_slow_(struct il_zone *zone, size_t size);
IL_API_ void il_zone_free_slow_(struct il_zone *zone, void *object, size_t size);

/* Any size has a class, so there is no test of range. That of 0 is the last, and is never made. */
static IL_INLINE_ size_t il_zone_class_(size_t size)
{
	const size_t last = size - 1;
	const size_t shift =
		8 * sizeof(long) - 4 - (size_t)__builtin_clzl((unsigned long)last | 128);

	return (last >> shift) + 8 * (shift - 4);
}

static IL_INLINE_ struct il_cache *il_zone_cache_(const struct il_zone *zone, size_t size)
{
	const struct il_zone_head_ *const head = (const struct il_zone_head_ *)(const void *)zone;

	return __atomic_load_n(&head->classes[il_zone_class_(size)], __ATOMIC_ACQUIRE);
}

static IL_INLINE_ size_t il_zone_slot_offset_(const struct il_zone *zone, size_t size)
{
	const struct il_zone_head_ *const head = (const struct il_zone_head_ *)(const void *)zone;

	if (il_likely_(size - 1 < IL_ZONE_SMALL_))
		return __atomic_load_n(&head->slots[(size - 1) / 16], __ATOMIC_RELAXED);
	return il_cache_slot_offset_(il_zone_cache_(zone, size));
}

#ifndef IL_CACHE_NO_INLINE
static IL_INLINE_ void *il_zone_alloc(struct il_zone *zone, size_t size)
{
	void *const object =
		il_cache_slot_pop_(il_cache_own_table_(), il_zone_slot_offset_(zone, size));

	return il_likely_(object) ? object : il_zone_alloc_slow_(zone, size);
}

static IL_INLINE_ void il_zone_free(struct il_zone *zone, void *object, size_t size)
{
	if (il_likely_(object) &&
	    il_unlikely_(!il_cache_slot_push_(il_cache_own_table_(),
					      il_zone_slot_offset_(zone, size), object)))
		il_zone_free_slow_(zone, object, size);
}
#endif

IL_END_DECLS_

#endif
