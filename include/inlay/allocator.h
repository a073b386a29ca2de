/* SPDX-License-Identifier: MIT */
/*
 * Where a container that grows gets its memory.
 *
 * Such a container takes a pointer to a struct il_allocator, which must outlive it. NULL means
 * malloc() where there is a C library, _aligned_malloc() on Windows, and elsewhere an allocator
 * that has no memory.
 *
 * A call costs what the allocator's function does, and may run concurrently if that may.
 */
#ifndef IL_ALLOCATOR_H_
#define IL_ALLOCATOR_H_

#include <inlay/compiler.h>

IL_BEGIN_DECLS_

/**
 * struct il_allocator - A source of memory.
 * @alloc: Returns @size bytes aligned to @align, or NULL. @size is never 0, and @align is a power
 *         of two.
 * @free: Takes back a block, with the size that it was asked for. NULL if there is no need.
 * @arg: Passed to both.
 */
struct il_allocator {
	void *(*alloc)(void *arg, size_t size, size_t align);
	void (*free)(void *arg, void *block, size_t size);
	void *arg;
};

/**
 * il_allocator_alloc() - Get a block from an allocator.
 * @allocator: The allocator, or NULL for the default.
 * @size: In bytes.
 * @align: A power of two.
 *
 * Return: The block, whose contents are undefined. NULL if there is no memory, @size is 0 or above
 * half the address space, or @align is no power of two.
 */
IL_API_ IL_MUST_CHECK_ void *il_allocator_alloc(const struct il_allocator *allocator, size_t size,
						size_t align);

/**
 * il_allocator_free() - Give a block back to its allocator.
 * @allocator: The allocator, or NULL for the default.
 * @block: The block, or NULL.
 * @size: The size that it was asked for.
 */
IL_API_ void il_allocator_free(const struct il_allocator *allocator, void *block, size_t size);

IL_END_DECLS_

#endif
