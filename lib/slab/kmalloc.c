// SPDX-License-Identifier: MIT
/*
 * kmalloc(), krealloc() and kfree() for the compatibility header <linux/slab.h>.
 *
 * The blocks come from malloc(). This file adds the kernel's rules for alignment and zeroing, and
 * lets krealloc() and kfree() take an object of a cache or a zone too.
 */
#include "../checker.h"
#include "alloc.h"
#include "debug/shadow.h"
#include "owner.h"

#include <inlay/object.h>

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/*
 * Alignment stops at the size of the kernel's largest kmalloc(). More would waste as much address
 * space as the alignment, and Valgrind limits it.
 */
#define KMALLOC_MAX_ALIGN ((size_t)4 << 20)
#define KMALLOC_CLEAR_STEP ((size_t)4096)

/* Is @object in memory of a cache or a zone? If not, it is malloc()'s. */
static bool kmalloc_is_object(const void *object)
{
	const struct il_slab *const slab = il_map_find(object);

	if (slab)
		return (uintptr_t)object - (uintptr_t)slab->span.base < slab->span.bytes;
	return il_shadow_find(object);
}

/* As in the kernel, a block is aligned to the largest power of two that divides its size. */
static size_t kmalloc_alignment(size_t size)
{
	return il_size_min_(size & -size, KMALLOC_MAX_ALIGN);
}

/*
 * Zeroes a block, since there is no aligned calloc(). A page that is only read takes no memory, so
 * a large block is written only where it is not zero already. Under a checker all of it is written,
 * because reading the uninitialised bytes would be reported.
 */
static void kmalloc_clear(char *bytes, size_t size)
{
	if (size <= KMALLOC_CLEAR_STEP || il_checker() != IL_CHECKER_NONE) {
		memset(bytes, 0, size);
		return;
	}
	for (size_t step; size; bytes += step, size -= step) {
		step = il_size_min_(size, KMALLOC_CLEAR_STEP);
		if (bytes[0] || memcmp(bytes, bytes + 1, step - 1) != 0)
			memset(bytes, 0, step);
	}
}

/*
 * Zeroes from @offset to the end of all that malloc() gave, which may be more than was asked for.
 * krealloc() then finds zeros there when it grows the block in place.
 */
static void kmalloc_clear_from(char *block, size_t offset)
{
	const size_t usable = malloc_usable_size(block);

	/* Hide where the pointer came from, or _FORTIFY_SOURCE would reject the extra bytes. */
	__asm__("" : "+r"(block));
	kmalloc_clear(block + offset, usable - offset);
}

static void *kmalloc_block(size_t size, bool zero)
{
	if (size > PTRDIFF_MAX) {
		errno = ENOMEM;
		return NULL;
	}

	const size_t align = kmalloc_alignment(size);
	void *const block = align > _Alignof(max_align_t) ? aligned_alloc(align, size) :
			    zero			  ? calloc(1, size) :
							    malloc(size);

	if (block && zero)
		kmalloc_clear_from(block, align > _Alignof(max_align_t) ? 0 : size);
	return block;
}

/*
 * The size to allocate when a block of @had bytes is resized to @size.
 *
 * A block that at most doubles is rounded up to a power of two, which is aligned enough for every
 * size that fits in it. Growing in small steps then takes linear time in all. Under a checker
 * nothing is added, so that it sees the exact end.
 */
static size_t kmalloc_room(size_t had, size_t size)
{
	size_t room = 1;

	if (il_checker() != IL_CHECKER_NONE || size < had || size / 2 > had ||
	    size > PTRDIFF_MAX / 2)
		return size;
	while (room < size)
		room *= 2;
	return room;
}

static void kmalloc_free(void *object, const void *caller)
{
	if (!kmalloc_is_object(object)) {
		free(object);
		return;
	}

	struct il_cache *const cache = il_owner_of(object, "kfree", caller).cache;

	if (cache)
		il_free_for(cache, object, caller);
}

void il_kfree_(void *object)
{
	kmalloc_free(object, IL_CALLER);
}

void *il_kmalloc_(void *old, size_t size, bool zero)
{
	if (!old)
		return kmalloc_block(size, zero);

	const bool is_object = kmalloc_is_object(old);
	const size_t had =
		is_object ? il_owner_of(old, "krealloc", IL_CALLER).size : malloc_usable_size(old);

	if (is_object && !had)
		return NULL;
	if (!is_object && il_checker() == IL_CHECKER_NONE && size <= had && size > had / 4 &&
	    (uintptr_t)old % kmalloc_alignment(size) == 0) {
		if (zero)
			kmalloc_clear_from(old, size);
		return old;
	}

	void *const block = kmalloc_block(kmalloc_room(had, size), zero);

	if (block) {
		memcpy(block, old, il_size_min_(had, size));
		kmalloc_free(old, IL_CALLER);
	}
	return block;
}
