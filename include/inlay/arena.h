/* SPDX-License-Identifier: MIT */
/*
 * Bump allocation, for objects that die together: those of a request, a frame or a parse.
 *
 * An arena hands out a caller's buffer, blocks from an allocator, or first the one and then the
 * other. Objects have no header and never move. All-zero bytes are an empty arena that grows on
 * the default allocator. An arena may be moved while no mark or il_arena_allocator() refers to it.
 *
 * Operation                       Cost
 * alloc, mark, used, capacity     O(1)
 * alloc that needs another block  O(blocks), and perhaps a call to the allocator
 * rewind, clear, shrink, destroy  O(blocks)
 *
 * Each new block doubles the capacity, so blocks are few. A new one is taken only when no kept
 * block fits. If the allocator refuses it, smaller ones are tried down to the object's size. A
 * block filled by one object of 64 KiB or more does not count in the doubling for objects under an
 * eighth of its size. Under ASan and Memcheck only live objects are accessible.
 *
 * Functions that take a const arena may run concurrently. Any other needs the arena to itself.
 */
#ifndef IL_ARENA_H_
#define IL_ARENA_H_

#include <inlay/allocator.h>
#include <inlay/compiler.h>

IL_BEGIN_DECLS_

/**
 * struct il_arena_options - How an arena gets its memory. Zero means the default.
 * @allocator: The source of blocks, which must outlive the arena.
 * @block_size: The bytes to ask for the first time, 4096 by default.
 * @buffer: Memory to use up before any block. It is the arena's until il_arena_destroy().
 * @buffer_size: The bytes at @buffer.
 * @reserved_: Must be zero.
 */
struct il_arena_options {
	const struct il_allocator *allocator;
	size_t block_size;
	void *buffer;
	size_t buffer_size;
	uintptr_t reserved_[4];
};

struct il_arena_block_;

/**
 * struct il_arena - An arena. Its members are private.
 */
struct il_arena {
	/* private: */
	char *next_;
	char *limit_;			 /* of the inline path; under a checker it stays at next_ */
	struct il_arena_block_ *blocks_; /* in use, newest first; next_ is in buffer_ if none */
	struct il_arena_block_ *spares_;
	char *buffer_;
	size_t buffer_size_;
	size_t block_size_;
	size_t capacity_;
	size_t epoch_; /* counts clears */
	const struct il_allocator *source_;
	struct il_allocator as_allocator_;
	__extension__ union {
		uintptr_t reserved_[2]; /* the name in release 1.0, which leaves them zero */
		struct {
			struct il_arena_freed_ *freed_; /* blocks that containers have given back */
			size_t freed_end_; /* a rewind below this may free some of those */
		};
	};
};

/**
 * define IL_ARENA_INIT - The initialiser of an empty arena that grows on the default allocator.
 */
#define IL_ARENA_INIT IL_ZERO_INIT_

/**
 * struct il_arena_mark - A point to rewind to. Its members are private.
 */
struct il_arena_mark {
	/* private: */
	const struct il_arena *arena_;
	size_t epoch_;
	size_t used_;
};

/**
 * il_arena_init() - Make an empty arena that grows.
 * @arena: The arena.
 * @options: Its options, or NULL for the defaults.
 *
 * Allocates nothing.
 *
 * Return: 0, or -EINVAL if a reserved word is set, a size is above half the address space,
 * there is a buffer size without a buffer, or the allocator has no alloc function.
 */
IL_API_ int il_arena_init(struct il_arena *arena, const struct il_arena_options *options);

/**
 * il_arena_init_fixed() - Make an empty arena that never grows.
 * @arena: The arena.
 * @buffer: All of its memory, at any alignment. NULL gives an arena that has none.
 * @size: The bytes at @buffer, every one of which can be allocated.
 *
 * Call il_arena_destroy() before @buffer is reused or goes out of scope: until then a checker
 * takes its free part to be out of bounds.
 */
IL_API_ void il_arena_init_fixed(struct il_arena *arena, void *buffer, size_t size);

/**
 * il_arena_init_sub() - Make a fixed arena out of a piece of another.
 * @arena: The new arena.
 * @parent: The arena that gives the piece, as one of its objects.
 * @size: The piece's bytes.
 *
 * The two are independent from here on, and may serve different threads. When @parent frees the
 * piece, @arena ends with it and must not be used again, not even to destroy it. For a sub-arena
 * that grows, give il_arena_init() the il_arena_allocator() of @parent.
 *
 * Return: 0 or -ENOMEM.
 */
IL_API_ IL_MUST_CHECK_ int il_arena_init_sub(struct il_arena *arena, struct il_arena *parent,
					     size_t size);

/**
 * il_arena_destroy() - Free every object, and give back the blocks and the caller's buffer.
 * @arena: The arena, which is left empty and may grow again as it did before.
 */
IL_API_ void il_arena_destroy(struct il_arena *arena);

#define IL_ARENA_ALIGN_ 16U

IL_API_ void *il_arena_alloc_slow_(struct il_arena *arena, size_t size, size_t align);

/**
 * il_arena_alloc() - Allocate an object whose contents are undefined.
 * @arena: The arena.
 * @size: In bytes. 0 counts as 1, so that NULL always means failure.
 * @align: A power of two, or 0 for 16, which suits every standard type.
 *
 * Return: The object. NULL, with the arena unchanged, if there is no memory or @align is bad.
 */
static inline IL_MUST_CHECK_ void *il_arena_alloc(struct il_arena *arena, size_t size, size_t align)
{
	const size_t mask = (align ? align : IL_ARENA_ALIGN_) - 1;
	const size_t room = (uintptr_t)arena->limit_ - (uintptr_t)arena->next_;
	const size_t padding = -(uintptr_t)arena->next_ & mask;

	if (il_unlikely_(size - 1 >= room || padding > room - size || align & mask))
		return il_arena_alloc_slow_(arena, size, mask + 1);

	char *const object = arena->next_ + padding;

	arena->next_ = object + size;
	return object;
}

/**
 * il_arena_zalloc() - Allocate a zeroed object.
 * @arena: The arena.
 * @size: In bytes.
 * @align: A power of two, or 0.
 *
 * Return: As il_arena_alloc().
 */
static inline IL_MUST_CHECK_ void *il_arena_zalloc(struct il_arena *arena, size_t size,
						   size_t align)
{
	void *const object = size > IL_SIZE_MAX_ / 2 ? NULL : il_arena_alloc(arena, size, align);

	return object ? __builtin_memset(object, 0, size) : NULL;
}

/* Saturates, at a size that no arena can supply. */
static inline size_t il_arena_array_size_(size_t n, size_t size)
{
	return size && n > IL_SIZE_MAX_ / size ? IL_SIZE_MAX_ : n * size;
}

/**
 * il_arena_alloc_array() - Allocate an array whose contents are undefined.
 * @arena: The arena.
 * @type: The type of an element, which gives the size and the alignment.
 * @n: The number of elements.
 *
 * Return: A pointer to @type. NULL if there is no memory or the size overflows.
 */
#define il_arena_alloc_array(arena, type, n) IL_ARENA_ARRAY_(il_arena_alloc, arena, type, n)

/**
 * il_arena_zalloc_array() - Allocate a zeroed array.
 * @arena: The arena.
 * @type: The type of an element.
 * @n: The number of elements.
 *
 * Return: As il_arena_alloc_array().
 */
#define il_arena_zalloc_array(arena, type, n) IL_ARENA_ARRAY_(il_arena_zalloc, arena, type, n)

/**
 * il_arena_new() - Allocate one zeroed object of a type.
 * @arena: The arena.
 * @type: The type.
 *
 * Return: A pointer to @type, or NULL if there is no memory.
 */
#define il_arena_new(arena, type) il_arena_zalloc_array(arena, type, 1)

#define IL_ARENA_ARRAY_(alloc, arena, type, n) \
	((__typeof__(type) *)alloc(arena, il_arena_array_size_(n, sizeof(type)), IL_ALIGNOF_(type)))

/**
 * il_arena_memdup() - Allocate a copy of some bytes.
 * @arena: The arena.
 * @bytes: What to copy. May be NULL if @size is 0.
 * @size: How many.
 * @align: A power of two, or 0.
 *
 * Return: As il_arena_alloc().
 */
static inline IL_MUST_CHECK_ void *il_arena_memdup(struct il_arena *arena, const void *bytes,
						   size_t size, size_t align)
{
	void *const copy = size > IL_SIZE_MAX_ / 2 ? NULL : il_arena_alloc(arena, size, align);

	return copy && size ? __builtin_memcpy(copy, bytes, size) : copy;
}

/**
 * il_arena_strndup() - Allocate a copy of the start of a string.
 * @arena: The arena.
 * @string: The string, or NULL. It needs no terminator if it has @most bytes.
 * @most: The most bytes to read and copy.
 *
 * Return: The copy, which is always terminated. NULL if there is no memory or @string is NULL.
 */
static inline IL_MUST_CHECK_ char *il_arena_strndup(struct il_arena *arena, const char *string,
						    size_t most)
{
	size_t length = 0;

	if (!string)
		return NULL;
	while (length < most && string[length])
		length++;

	char *const copy = (char *)il_arena_alloc(arena, length + 1, 1);

	if (copy) {
		__builtin_memcpy(copy, string, length);
		copy[length] = '\0';
	}
	return copy;
}

/**
 * il_arena_strdup() - Allocate a copy of a string.
 * @arena: The arena.
 * @string: The string, or NULL.
 *
 * Return: The copy. NULL if there is no memory or @string is NULL.
 */
static inline IL_MUST_CHECK_ char *il_arena_strdup(struct il_arena *arena, const char *string)
{
#if IL_HOSTED
	return string ? (char *)il_arena_memdup(arena, string, __builtin_strlen(string) + 1, 1) :
			NULL;
#else
	return il_arena_strndup(arena, string, IL_SIZE_MAX_ / 2);
#endif
}

/**
 * il_arena_get_mark() - Mark the point that an arena has reached.
 * @arena: The arena.
 *
 * Return: A mark, which needs no release. It goes stale when the arena is cleared, destroyed or
 * rewound to an earlier point.
 */
IL_API_ struct il_arena_mark il_arena_get_mark(const struct il_arena *arena);

/**
 * il_arena_rewind() - Free every object allocated since a mark, and keep the blocks for reuse.
 * @arena: The arena.
 * @mark: One of its marks, which stays valid.
 *
 * Another arena's mark and a stale one are reported as bugs. The exception is a mark that the
 * arena was rewound past and has since reached again, which frees whatever now lies beyond it.
 */
IL_API_ void il_arena_rewind(struct il_arena *arena, struct il_arena_mark mark);

/**
 * il_arena_clear() - Free every object, and keep the blocks for reuse.
 * @arena: The arena.
 *
 * However often it is refilled, the capacity stays within five times the largest fill, or
 * at the first block's size.
 */
IL_API_ void il_arena_clear(struct il_arena *arena);

/**
 * il_arena_shrink() - Give back the blocks that hold no object.
 * @arena: The arena.
 *
 * With the default allocator on Linux, their pages go back to the system.
 *
 * Return: The bytes released.
 */
IL_API_ size_t il_arena_shrink(struct il_arena *arena);

/**
 * il_arena_used() - Count the bytes that live objects take.
 * @arena: The arena.
 *
 * Return: Their sizes and the padding between them, which a checker widens in grown blocks.
 */
IL_API_ size_t il_arena_used(const struct il_arena *arena);

/**
 * il_arena_capacity() - Count the bytes that an arena holds.
 * @arena: The arena.
 *
 * Return: The size of the caller's buffer and of every block, in use or not.
 */
static inline size_t il_arena_capacity(const struct il_arena *arena)
{
	return arena->capacity_;
}

/**
 * il_arena_allocator() - Let a container take its memory from an arena.
 * @arena: The arena.
 *
 * A block that the container frees serves a later request of the same size through this allocator,
 * so filling and emptying it for ever takes bounded memory. That holds for up to 64 sizes. A clear
 * forgets those blocks, and so does a rewind past any of them.
 *
 * Return: An allocator that lives inside @arena.
 */
IL_API_ const struct il_allocator *il_arena_allocator(struct il_arena *arena);

IL_END_DECLS_

#endif
