/* SPDX-License-Identifier: MIT */
/*
 * Part of <linux/slab.h>: kmalloc() and its kin, over malloc(). What they return may also go to
 * free() or realloc(), and kfree() also takes what malloc() returned.
 */
#ifndef IL_LINUX_KMALLOC_H_
#define IL_LINUX_KMALLOC_H_

#include <inlay/compat/parts/gfp.h>
#include <inlay/object.h>

#include <string.h>

#ifndef ZERO_SIZE_PTR
/**
 * define ZERO_SIZE_PTR - What krealloc() returns for no bytes. It can be freed, and not used.
 *
 * kmalloc() never returns it, since free() must take what that does.
 */
#define ZERO_SIZE_PTR ((void *)16)
#endif

#ifndef ZERO_OR_NULL_PTR
/**
 * ZERO_OR_NULL_PTR() - Test whether a pointer is NULL or ZERO_SIZE_PTR.
 * @p: The pointer.
 */
#define ZERO_OR_NULL_PTR(p) ((uintptr_t)(const volatile void *)(p) <= (uintptr_t)ZERO_SIZE_PTR)
#endif

static inline IL_ADDRESS_ONLY_(1) void il_linux_free_(const void *object)
{
	if (!ZERO_OR_NULL_PTR(object))
		il_kfree_(il_unconst_(object));
}

/**
 * DOC: A project's own kmalloc()
 *
 * If kmalloc or kfree is a macro by now, or IL_LINUX_OWN_KMALLOC is, none of the calls below is
 * defined: ours could not share memory with the project's. Any other macro just keeps its own name.
 */
#if !defined(IL_LINUX_OWN_KMALLOC) && !defined(kmalloc) && !defined(kfree)

static inline void *il_linux_allocate_(void *old, size_t size, unsigned int gfp, bool zero)
{
	unsigned int failures = 0;
	void *memory;

	do
		memory = il_kmalloc_(old, size ? size : 1, zero || gfp & __GFP_ZERO);
	while (!memory && il_linux_retry_(gfp, &failures));
	return memory;
}

/**
 * kmalloc() - Get memory from malloc().
 * @size: The bytes wanted. 0 is no failure.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL. It is aligned as malloc()'s is, and also to the largest power of two
 * that divides @size, up to 4 MiB.
 */
static inline IL_MUST_CHECK_ void *kmalloc(size_t size, unsigned int gfp)
{
	return il_linux_allocate_(NULL, size, gfp, false);
}

/**
 * kfree() - Give memory back.
 * @object: From any call here, from malloc() or from a cache; or NULL or ZERO_SIZE_PTR.
 */
static inline IL_ADDRESS_ONLY_(1) void kfree(const void *object)
{
	il_linux_free_(object);
}

#ifndef kzalloc
/**
 * kzalloc() - Get memory filled with zeros.
 * @size: The bytes wanted.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL.
 */
static inline IL_MUST_CHECK_ void *kzalloc(size_t size, unsigned int gfp)
{
	return il_linux_allocate_(NULL, size, gfp, true);
}
#endif

#ifndef kmalloc_array
/**
 * kmalloc_array() - Get an array.
 * @n: The number of elements.
 * @size: The size of each.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL. A product that overflows gives NULL even with __GFP_NOFAIL.
 */
static inline IL_MUST_CHECK_ void *kmalloc_array(size_t n, size_t size, unsigned int gfp)
{
	size_t bytes;

	return __builtin_mul_overflow(n, size, &bytes) ? NULL : kmalloc(bytes, gfp);
}
#endif

#ifndef kcalloc
/**
 * kcalloc() - Get an array filled with zeros.
 * @n: The number of elements.
 * @size: The size of each.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL. A product that overflows gives NULL even with __GFP_NOFAIL.
 */
static inline IL_MUST_CHECK_ void *kcalloc(size_t n, size_t size, unsigned int gfp)
{
	size_t bytes;

	return __builtin_mul_overflow(n, size, &bytes) ? NULL :
							 il_linux_allocate_(NULL, bytes, gfp, true);
}
#endif

#ifndef krealloc
/**
 * krealloc() - Give memory another size, and keep its contents.
 * @object: As for kfree().
 * @size: The bytes wanted. 0 frees @object.
 * @gfp: Allocation flags. As in the kernel, __GFP_ZERO zeroes the new bytes only if every call that
 *       gave out or resized this memory had it too. It then clears all spare room, at each call.
 *
 * Return: The memory, aligned as kmalloc()'s; ZERO_SIZE_PTR for no bytes; or NULL with @object
 * kept.
 */
static inline IL_MUST_CHECK_ void *krealloc(const void *object, size_t size, unsigned int gfp)
{
	if (size)
		return il_linux_allocate_(ZERO_OR_NULL_PTR(object) ? NULL : il_unconst_(object),
					  size, gfp, false);
	kfree(object);
	return ZERO_SIZE_PTR;
}
#endif

#ifndef krealloc_array
/**
 * krealloc_array() - Give an array another length.
 * @object: As for kfree().
 * @n: The number of elements.
 * @size: The size of each.
 * @gfp: Allocation flags.
 *
 * Return: As krealloc(). A product that overflows gives NULL even with __GFP_NOFAIL.
 */
static inline IL_MUST_CHECK_ void *krealloc_array(void *object, size_t n, size_t size,
						  unsigned int gfp)
{
	size_t bytes;

	return __builtin_mul_overflow(n, size, &bytes) ? NULL : krealloc(object, bytes, gfp);
}
#endif

#ifndef kvmalloc
/**
 * kvmalloc() - The same as kmalloc().
 * @size: The bytes wanted.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL.
 */
static inline IL_MUST_CHECK_ void *kvmalloc(size_t size, unsigned int gfp)
{
	return kmalloc(size, gfp);
}
#endif

#ifndef kvzalloc
/**
 * kvzalloc() - The same as kzalloc().
 * @size: The bytes wanted.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL.
 */
static inline IL_MUST_CHECK_ void *kvzalloc(size_t size, unsigned int gfp)
{
	return il_linux_allocate_(NULL, size, gfp, true);
}
#endif

#ifndef kvfree
/**
 * kvfree() - The same as kfree().
 * @object: The memory.
 */
static inline IL_ADDRESS_ONLY_(1) void kvfree(const void *object)
{
	kfree(object);
}
#endif

#ifndef kmemdup
/**
 * kmemdup() - Get a copy of some bytes.
 * @p: The bytes.
 * @size: How many.
 * @gfp: Allocation flags.
 *
 * Return: The memory, or NULL.
 */
static inline IL_MUST_CHECK_ void *kmemdup(const void *p, size_t size, unsigned int gfp)
{
	void *const copy = kmalloc(size, gfp);

	return copy && size ? memcpy(copy, p, size) : copy;
}
#endif

#ifndef kstrdup
/**
 * kstrdup() - Get a copy of a string.
 * @s: The string, or NULL.
 * @gfp: Allocation flags.
 *
 * Return: The copy, or NULL if there is no memory or @s is NULL.
 */
static inline IL_MUST_CHECK_ char *kstrdup(const char *s, unsigned int gfp)
{
	return s ? (char *)kmemdup(s, strlen(s) + 1, gfp) : NULL;
}
#endif

#endif
#endif
