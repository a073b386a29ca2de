/* SPDX-License-Identifier: MIT */
/*
 * A growing set of objects of one size, named by handles that go stale when their object does.
 *
 * An object never moves. The slot freed last is used first, but no handle is ever given out twice.
 * Beside each slot the pool keeps a generation and one bit; only save reads a live object.
 *
 * Get and remove are O(1), and add is amortised O(1). A walk costs one step for each object and
 * one for each 64 slots. Reserve, clear, shrink, save, load and destroy are O(n).
 *
 * Any number of threads may look up and walk at once. One that changes the pool needs it to itself.
 *
 * The pool grows by segments of 256 slots, or fewer to stay within its limit or 16 MiB. A slot is
 * the object's size, at least 4 bytes, rounded up to its alignment, which under ASan is at least 8.
 * Each segment adds 1 KiB of generations and about 60 bytes of bitmap and directory. Once it has a
 * MiB of slots, or sooner, a pool on the default allocator takes slots in blocks of up to 256 KiB,
 * apart from the generations, and leaves a block's unused part untouched.
 */
#ifndef IL_POOL_H_
#define IL_POOL_H_

#include <inlay/allocator.h>
#include <inlay/bug.h>
#include <inlay/freelist.h>

IL_BEGIN_DECLS_

/**
 * typedef il_handle - The name of one object: its slot's index and generation. Zero names none.
 * @bits: Both of them, as one word to store or compare.
 */
typedef struct {
	uint64_t bits;
} il_handle;

/* clang-format off */
/**
 * define IL_HANDLE_INIT - The initialiser of a handle, typed or not, that is never valid.
 */
#define IL_HANDLE_INIT { 0 }
/* clang-format on */

/**
 * define IL_POOL_POISON - Under IL_DEBUG, each byte of a dead slot after the first four.
 */
#define IL_POOL_POISON 0x6b

/**
 * struct il_pool_options - How a pool differs from the default. Zero is the default of each field.
 * @allocator: The source of all its memory, which must outlive it.
 * @limit: The most objects. No memory is taken for more.
 * @dtor: Called for each object that is removed, cleared or destroyed, once its handle is stale.
 *        It may add and remove others. The object is counted until it returns.
 * @arg: Passed to @dtor.
 * @seed: Pools with one seed answer the same calls with the same handles. Zero picks a new seed.
 * @reserved_: Must be zero.
 */
struct il_pool_options {
	const struct il_allocator *allocator;
	size_t limit;
	void (*dtor)(void *object, void *arg);
	void *arg;
	uint64_t seed;
	uintptr_t reserved_[4];
};

/**
 * typedef il_pool_write_fn - Where il_pool_save() sends its bytes.
 * @arg: As given to il_pool_save().
 * @data: The next bytes.
 * @bytes: Their number, which is never 0.
 *
 * Return: How many it took, from 1 to @bytes, or a negative errno.
 */
typedef ptrdiff_t (*il_pool_write_fn)(void *arg, const void *data, size_t bytes);

/**
 * typedef il_pool_read_fn - Where il_pool_load() gets its bytes.
 * @arg: As given to il_pool_load().
 * @data: Receives the next bytes.
 * @bytes: The most to give, which is never 0.
 *
 * Return: How many it gave, 0 at the end of the input, or a negative errno.
 */
typedef ptrdiff_t (*il_pool_read_fn)(void *arg, void *data, size_t bytes);

/*
 * A handle is index << 31 | generation. A live slot's tag is its generation, and a dead one's is
 * IL_POOL_DEAD_ plus its next generation, so no handle at all matches a dead slot. Generations
 * start above zero; after the last one the tag is IL_POOL_DEAD_ alone, and the slot is retired.
 */
#define IL_POOL_INDEX_SHIFT_ 31
#define IL_POOL_DEAD_ 0x80000000U
#define IL_POOL_LAST_GENERATION_ 0x7fffffffU
#define IL_POOL_SEGMENT_ 256U /* indices in a segment */
#define IL_POOL_PREFETCH_BYTES_ 4096U

/**
 * struct il_pool - A pool. Its fields are private, and only il_pool_create() makes one.
 */
struct il_pool {
	/* private: what the inline paths use. The library keeps the rest behind it. */
	uint32_t **tags_; /* by segment */
	char **slots_;	  /* by segment; NULL where shrink has released one */
	uint64_t *live_;  /* a bit for each index */
	size_t stride_;
	uint32_t end_;	 /* the first index past the segments */
	uint32_t first_; /* of the free chain, or IL_NO_INDEX */
	/* Next in a run of vacant slots off the chain. A multiple of IL_POOL_SEGMENT_ is none. */
	uint32_t fresh_;
	uint32_t count_;
	uint32_t capacity_;
	bool plain_; /* no destructor, poison or checker */
};

IL_API_ struct il_pool *il_pool_create_(size_t size, size_t align,
					const struct il_pool_options *options, bool debug);
IL_API_ int il_pool_load_(struct il_pool **out, size_t size, size_t align,
			  const struct il_pool_options *options, il_pool_read_fn reader, void *arg,
			  bool debug);
IL_API_ uint32_t il_pool_add_slow_(struct il_pool *pool);
IL_API_ void il_pool_remove_slow_(struct il_pool *pool, uint32_t index);

static IL_INLINE_ uint32_t *il_pool_tag_(const struct il_pool *pool, size_t index)
{
	return &pool->tags_[index / IL_POOL_SEGMENT_][index % IL_POOL_SEGMENT_];
}

static IL_INLINE_ void *il_pool_slot_(const struct il_pool *pool, size_t index)
{
	char *slot =
		pool->slots_[index / IL_POOL_SEGMENT_] + index % IL_POOL_SEGMENT_ * pool->stride_;

	/* Lets the caller's test for NULL merge with ours. */
	if (!slot)
		__builtin_unreachable();
	return slot;
}

static IL_INLINE_ uint64_t il_pool_bit_(size_t index)
{
	return (uint64_t)1 << index % 64;
}

static IL_INLINE_ il_handle il_pool_handle_(const struct il_pool *pool, uint32_t index)
{
	il_handle handle = { (uint64_t)index << IL_POOL_INDEX_SHIFT_ | *il_pool_tag_(pool, index) };

	return handle;
}

/* Whether a link, which a stray write may have spoiled, leads to a slot that can be handed out. */
static IL_INLINE_ bool il_pool_vacant_(const struct il_pool *pool, uint32_t index)
{
	if (index >= pool->end_)
		return false;
	return *il_pool_tag_(pool, index) > IL_POOL_DEAD_ && pool->slots_[index / IL_POOL_SEGMENT_];
}

/* Makes live a vacant slot that is not on the free chain. */
static IL_INLINE_ void *il_pool_occupy_(struct il_pool *pool, uint32_t index, il_handle *out)
{
	void *slot = il_pool_slot_(pool, index);
	uint32_t *tag = il_pool_tag_(pool, index);
	const uint32_t generation = *tag - IL_POOL_DEAD_;

	*tag = generation;
	pool->live_[index / 64] |= il_pool_bit_(index);
	pool->count_++;
	if (out)
		out->bits = (uint64_t)index << IL_POOL_INDEX_SHIFT_ | generation;
	return slot;
}

/* Takes the first slot, which is @index, off the free chain, and makes it live. */
static IL_INLINE_ void *il_pool_pop_(struct il_pool *pool, uint32_t index, il_handle *out)
{
	uint32_t next;

	__builtin_memcpy(&next, il_pool_slot_(pool, index), sizeof(next));
	pool->first_ = next;
	return il_pool_occupy_(pool, index, out);
}

/* Ends a @generation that is not the last, and puts the slot first on the free chain. */
static IL_INLINE_ void il_pool_push_(struct il_pool *pool, uint32_t index, uint32_t generation)
{
	void *slot = il_pool_slot_(pool, index);
	const uint32_t next = pool->first_;

	*il_pool_tag_(pool, index) = IL_POOL_DEAD_ + generation + 1;
	pool->live_[index / 64] &= ~il_pool_bit_(index);
	pool->first_ = index;
	pool->count_--;
	__builtin_memcpy(slot, &next, sizeof(next));
}

/**
 * il_pool_create() - Make an empty pool.
 * @size: Of an object, from 1 byte.
 * @align: A power of two, or 0 for enough for any ordinary type of that size.
 * @options: The options, which are copied, or NULL.
 *
 * IL_DEBUG in the calling file turns on the pool's checks, whichever files go on to use it.
 *
 * Return: The pool or NULL. Where there is a C library, errno is then EINVAL or ENOMEM.
 */
static inline IL_MUST_CHECK_ struct il_pool *il_pool_create(size_t size, size_t align,
							    const struct il_pool_options *options)
{
	return il_pool_create_(size, align, options, IL_DEBUG_);
}

/**
 * il_pool_destroy() - Remove every object and free the pool.
 * @pool: The pool, or NULL.
 *
 * Under IL_DEBUG, live objects in a pool with no destructor are reported as a bug.
 */
IL_API_ void il_pool_destroy(struct il_pool *pool);

/**
 * il_pool_reserve() - Make room, so that adding takes no memory until there are @count objects.
 * @pool: The pool.
 * @count: The number of objects, those already there included.
 *
 * On Linux, more than the machine's memory or the process's limits is refused at once, unless an
 * allocator of yours grants it as one block or has no free function.
 *
 * Return: 0, -ENOSPC if @count is above the limit, or -ENOMEM.
 */
IL_API_ int il_pool_reserve(struct il_pool *pool, size_t count);

/**
 * il_pool_clear() - Remove every object, and keep the memory. Every handle goes stale.
 * @pool: The pool.
 *
 * Free slots are then used in ascending order.
 */
IL_API_ void il_pool_clear(struct il_pool *pool);

/**
 * il_pool_shrink() - Release each segment that holds no object, all but its generations.
 * @pool: The pool.
 *
 * The free slots that remain are then used in ascending order. In a destructor it does nothing.
 * With the default allocator on Linux, the pages go back to the system. On an allocator with no
 * free function, the pool keeps its segments, which nothing else could use.
 *
 * Return: The number of bytes in the segments released.
 */
IL_API_ size_t il_pool_shrink(struct il_pool *pool);

/**
 * il_pool_save() - Write out a pool, for il_pool_load().
 * @pool: The pool. Threads may look up and walk meanwhile, but nothing may change or save it.
 * @writer: Called until it has taken every byte, often with few.
 * @arg: Passed to @writer.
 *
 * Each live object is written as it lies in memory, with any padding or pointers that it has.
 * Saving allocates nothing. This call and il_pool_load() each need about 1 KiB of stack beside your
 * function, and do not recurse.
 *
 * Return: 0, the error of @writer, -EIO if @writer took nothing or too much, -EBUSY in a destructor
 * of @pool, or -EINVAL if @writer is NULL or a bug was reported.
 */
IL_API_ IL_MUST_CHECK_ int il_pool_save(const struct il_pool *pool, il_pool_write_fn writer,
					void *arg);

/**
 * il_pool_load() - Make a pool from what il_pool_save() wrote.
 * @out: Receives the pool, or NULL on failure.
 * @size: Of an object, as in the saved pool.
 * @align: As for il_pool_create().
 * @options: As for il_pool_create(), but the seed is ignored and a limit of zero is the saved one.
 * @reader: Called until it has given the pool's last byte, and never asked for more.
 * @arg: Passed to @reader.
 *
 * Every handle, live or stale, means what it did in the saved pool, and under the same limit and
 * kind of allocator the same calls give the same handles. Reserved room is restored, and released
 * segments stay released. @align may differ from the saved pool's, unless it is above 64 KiB and
 * changes the length of a segment, which is -EINVAL. Free and released slots count against the
 * limit too.
 *
 * Any input is safe, even with forged checksums. No count in it sizes an allocation: nothing is
 * allocated before the first segment's tags begin to arrive, and then at most one segment for each
 * segment read. A failure frees what it took, and calls no destructor. Without <errno.h>, EIO is 5,
 * EBADMSG 74 and EOPNOTSUPP 95.
 *
 * Return: 0, the error of @reader, -EIO if @reader gave too much, -EBADMSG if the input is
 * truncated or damaged, -EOPNOTSUPP if it is of an unknown version, -EINVAL for a bad argument or
 * objects of another size, -ENOSPC if it has more slots than the limit, or -ENOMEM.
 */
static inline IL_MUST_CHECK_ int il_pool_load(struct il_pool **out, size_t size, size_t align,
					      const struct il_pool_options *options,
					      il_pool_read_fn reader, void *arg)
{
	*out = NULL;
	return il_pool_load_(out, size, align, options, reader, arg, IL_DEBUG_);
}

/**
 * il_pool_count() - Get the number of objects.
 * @pool: The pool.
 *
 * Return: That number.
 */
static inline size_t il_pool_count(const struct il_pool *pool)
{
	return pool->count_;
}

/**
 * il_pool_capacity() - Get the number of objects that fit without more memory.
 * @pool: The pool.
 *
 * Return: That number, those already there included.
 */
static inline size_t il_pool_capacity(const struct il_pool *pool)
{
	return pool->capacity_;
}

/**
 * il_pool_empty() - Test for no objects.
 * @pool: The pool.
 *
 * Return: True if it has none.
 */
static inline bool il_pool_empty(const struct il_pool *pool)
{
	return !pool->count_;
}

/**
 * il_pool_add() - Add an object, whose contents are undefined.
 * @pool: The pool.
 * @out: Receives the handle, or a zero one on failure. May be NULL.
 *
 * Return: The object, which stays at this address until it is removed, or NULL. Where there is a C
 * library, errno is then ENOSPC at the limit, ENOMEM, or EINVAL after a bug was reported.
 */
static IL_INLINE_ void *il_pool_add(struct il_pool *pool, il_handle *out)
{
	uint32_t index = pool->first_;

	if (il_likely_(pool->plain_ && il_pool_vacant_(pool, index)))
		return il_pool_pop_(pool, index, out);
	if (il_likely_(index == IL_NO_INDEX && pool->fresh_ % IL_POOL_SEGMENT_ &&
		       *il_pool_tag_(pool, pool->fresh_) > IL_POOL_DEAD_))
		return il_pool_occupy_(pool, pool->fresh_++, out);
	index = il_pool_add_slow_(pool);
	if (out)
		out->bits = index == IL_NO_INDEX ? 0 : il_pool_handle_(pool, index).bits;
	return index == IL_NO_INDEX ? NULL : il_pool_slot_(pool, index);
}

/**
 * il_pool_contains() - Test whether a handle names a live object.
 * @pool: The pool.
 * @handle: Any bits at all.
 *
 * Return: True if it does.
 */
static IL_INLINE_ bool il_pool_contains(const struct il_pool *pool, il_handle handle)
{
	const uint64_t index = handle.bits >> IL_POOL_INDEX_SHIFT_;

	return il_likely_(index < pool->end_) &&
	       il_likely_(*il_pool_tag_(pool, (size_t)index) ==
			  ((uint32_t)handle.bits & IL_POOL_LAST_GENERATION_));
}

/**
 * il_pool_get() - Find an object by its handle.
 * @pool: The pool.
 * @handle: Any bits at all.
 *
 * Return: The object, or NULL if the handle is stale.
 */
static IL_INLINE_ void *il_pool_get(const struct il_pool *pool, il_handle handle)
{
	/* Read before any branch, so that a loop can keep the tables in registers. */
	const struct il_pool now = *pool;

	if (!il_pool_contains(&now, handle))
		return NULL;
	return il_pool_slot_(&now, (size_t)(handle.bits >> IL_POOL_INDEX_SHIFT_));
}

/**
 * il_pool_remove() - Remove an object.
 * @pool: The pool.
 * @handle: Any bits at all.
 *
 * Return: 0, or -ENOENT if the handle is stale.
 */
static IL_INLINE_ int il_pool_remove(struct il_pool *pool, il_handle handle)
{
	const uint32_t index = (uint32_t)(handle.bits >> IL_POOL_INDEX_SHIFT_);
	const uint32_t generation = (uint32_t)handle.bits & IL_POOL_LAST_GENERATION_;

	if (!il_pool_contains(pool, handle))
		return -ENOENT;
	if (il_likely_(pool->plain_ && generation != IL_POOL_LAST_GENERATION_))
		il_pool_push_(pool, index, generation);
	else
		il_pool_remove_slow_(pool, index);
	return 0;
}

/**
 * il_handle_index() - Get the index of a handle's slot, whether or not the handle is stale.
 * @handle: The handle.
 *
 * Return: The index, or IL_NO_INDEX for a zero handle.
 */
static inline uint32_t il_handle_index(il_handle handle)
{
	const uint64_t index = handle.bits >> IL_POOL_INDEX_SHIFT_;

	return handle.bits && index < IL_NO_INDEX ? (uint32_t)index : IL_NO_INDEX;
}

/**
 * il_pool_at() - Find whichever object now has an index.
 * @pool: The pool.
 * @index: Any index.
 *
 * Return: The object, or NULL if there is none.
 */
static inline void *il_pool_at(const struct il_pool *pool, uint32_t index)
{
	if (index >= pool->end_ || !(pool->live_[index / 64] & il_pool_bit_(index)))
		return NULL;
	return il_pool_slot_(pool, index);
}

/**
 * il_pool_handle_at() - Get the handle of whichever object now has an index.
 * @pool: The pool.
 * @index: Any index.
 *
 * Return: The handle, or a zero one if there is no object.
 */
static inline il_handle il_pool_handle_at(const struct il_pool *pool, uint32_t index)
{
	const il_handle none = IL_HANDLE_INIT;

	return il_pool_at(pool, index) ? il_pool_handle_(pool, index) : none;
}

/**
 * il_pool_remove_at() - Remove whichever object now has an index.
 * @pool: The pool.
 * @index: Any index.
 *
 * Return: 0, or -ENOENT if there is none.
 */
static inline int il_pool_remove_at(struct il_pool *pool, uint32_t index)
{
	return il_pool_remove(pool, il_pool_handle_at(pool, index));
}

struct il_pool_walk_ {
	const struct il_pool *pool;
	size_t word;
	uint64_t ahead; /* the bits of that word that are still to be visited */
};

static IL_INLINE_ struct il_pool_walk_ il_pool_walk_start_(const struct il_pool *pool)
{
	struct il_pool_walk_ walk = { pool, 0, pool->end_ ? pool->live_[0] : 0 };

	return walk;
}

/*
 * Looks at the pool afresh on each step, as the loop's body may have changed it. Where the body
 * cannot have, the compiler drops those loads.
 */
static IL_INLINE_ void *il_pool_walk_next_(struct il_pool_walk_ *walk, uint32_t *index,
					   uint64_t *handle)
{
	const struct il_pool now = *walk->pool, *pool = &now;

	if (il_likely_(walk->ahead))
		walk->ahead &= pool->live_[walk->word];
	while (il_unlikely_(!walk->ahead)) {
		if (++walk->word >= pool->end_ / 64) {
			if (index)
				*index = IL_NO_INDEX;
			if (handle)
				*handle = 0;
			return NULL;
		}
		walk->ahead = pool->live_[walk->word];
	}

	const size_t bit = (size_t)__builtin_ctzll(walk->ahead);
	char *slot = (char *)il_pool_slot_(pool, walk->word * 64) + bit * pool->stride_;

	walk->ahead &= walk->ahead - 1;
	/*
	 * Segments are too short for the hardware's prefetcher. Skip this after the word's last
	 * object, so that a sparse pool does not pay for it.
	 */
	if (il_likely_(walk->ahead))
		__builtin_prefetch((const void *)((uintptr_t)slot + IL_POOL_PREFETCH_BYTES_));
	if (index)
		*index = (uint32_t)(walk->word * 64 + bit);
	if (handle)
		*handle = il_pool_handle_(pool, (uint32_t)(walk->word * 64 + bit)).bits;
	if (!slot)
		__builtin_unreachable();
	return slot;
}

static IL_INLINE_ uint64_t *il_handle_bits_(il_handle *handle)
{
	return &handle->bits;
}

#define IL_POOL_WALK_(walk, pool) struct il_pool_walk_ walk = il_pool_walk_start_(pool)
#define IL_POOL_INDICES_(walk, index, pool) \
	for (IL_POOL_WALK_(walk, pool); il_pool_walk_next_(&(walk), &(index), NULL);)
#define IL_POOL_ENTRIES_(walk, pos, type, bits, pool) \
	for (IL_POOL_WALK_(walk, pool);               \
	     ((pos) = (type)il_pool_walk_next_(&(walk), NULL, bits)) != NULL;)

/**
 * il_pool_for_each() - Walk the indices of the objects, in ascending order.
 * @index: The cursor, a uint32_t. It ends as IL_NO_INDEX.
 * @pool: The pool.
 *
 * The body of this and the other loops may do anything but destroy the pool. An object that it
 * removes is not visited afterwards; one that it adds may or may not be.
 */
#define il_pool_for_each(index, pool) IL_POOL_INDICES_(IL_UNIQUE_(il_walk), index, pool)

/**
 * il_pool_for_each_entry() - Walk the objects, in ascending order of index.
 * @pos: The cursor, a pointer to an object. It ends as NULL.
 * @pool: The pool.
 */
#define il_pool_for_each_entry(pos, pool) \
	IL_POOL_ENTRIES_(IL_UNIQUE_(il_walk), pos, __typeof__(pos), NULL, pool)

/**
 * il_pool_for_each_handle() - Walk the objects with their handles.
 * @pos: The cursor, a pointer to an object. It ends as NULL.
 * @handle: An il_handle that receives the object's. It ends as zero.
 * @pool: The pool.
 */
#define il_pool_for_each_handle(pos, handle, pool)                                              \
	IL_POOL_ENTRIES_(IL_UNIQUE_(il_walk), pos, __typeof__(pos), il_handle_bits_(&(handle)), \
			 pool)

/**
 * il_pool_for_each_typed() - Walk the objects of a typed pool with their handles.
 * @name: As given to IL_POOL_DEFINE().
 * @pos: The cursor, a pointer to the pool's type. It ends as NULL.
 * @handle: A handle of the pool's kind that receives the object's. It ends as zero.
 * @pool: The typed pool.
 */
#define il_pool_for_each_typed(name, pos, handle, pool)                                       \
	IL_POOL_ENTRIES_(IL_UNIQUE_(il_walk), pos, name##_object_ *, name##_bits_(&(handle)), \
			 name##_base_(pool))

/**
 * il_pool_save_typed() - Call il_pool_save() on a typed pool.
 * @name: As given to IL_POOL_DEFINE().
 * @pool: The typed pool.
 * @writer: Takes the bytes.
 * @arg: Passed to @writer.
 *
 * Return: As il_pool_save().
 */
#define il_pool_save_typed(name, pool, writer, arg) il_pool_save(name##_base_(pool), writer, arg)

/**
 * il_pool_load_typed() - Call il_pool_load() for a typed pool.
 * @name: As given to IL_POOL_DEFINE().
 * @out: Receives the typed pool, or NULL on failure.
 * @options: The options, or NULL.
 * @reader: Gives the bytes.
 * @arg: Passed to @reader.
 *
 * Return: As il_pool_load().
 */
#define il_pool_load_typed(name, out, options, reader, arg) \
	name##_load_typed_(out, options, reader, arg)

#define IL_POOL_FN_ static inline __attribute__((__unused__))

/* clang-format off */
/**
 * IL_POOL_DEFINE() - Define a pool of one type, with a kind of handle that fits no other.
 * @name: Makes ``struct name``, ``name_handle`` and, with those types, name_create(options),
 *        name_handle_index() and a name_verb() for every other il_pool_verb() function but
 *        save and load, whose names are left to the program.
 * @type: The type of the objects.
 *
 * Use it at file scope, followed by a semicolon.
 */
#define IL_POOL_DEFINE(name, type)                                                                 \
	struct name;                                                                               \
	typedef __typeof__(type) name##_object_;                                                   \
	typedef struct { uint64_t bits; } name##_handle;                                           \
	IL_POOL_FN_ struct il_pool *name##_base_(const struct name *il_p)                          \
	{ return (struct il_pool *)il_unconst_(il_p); }                                            \
	IL_POOL_FN_ uint64_t *name##_bits_(name##_handle *il_h)                                    \
	{ return &il_h->bits; }                                                                    \
	IL_POOL_FN_ il_handle name##_untyped_(name##_handle il_h)                                  \
	{ il_handle il_u = { il_h.bits }; return il_u; }                                           \
	IL_POOL_FN_ IL_MUST_CHECK_ struct name *name##_create(const struct il_pool_options *il_o)  \
	{ return (struct name *)il_pool_create(sizeof(type), IL_ALIGNOF_(type), il_o); }           \
	IL_POOL_FN_ IL_MUST_CHECK_ int name##_load_typed_(struct name **il_p,                      \
		const struct il_pool_options *il_o, il_pool_read_fn il_r, void *il_a)              \
	{                                                                                          \
		struct il_pool *il_u;                                                              \
		int il_e = il_pool_load(&il_u, sizeof(type), IL_ALIGNOF_(type), il_o, il_r, il_a); \
		*il_p = (struct name *)il_u;                                                       \
		return il_e;                                                                       \
	}                                                                                          \
	IL_POOL_FN_ void name##_destroy(struct name *il_p)                                         \
	{ il_pool_destroy(name##_base_(il_p)); }                                                   \
	IL_POOL_FN_ int name##_reserve(struct name *il_p, size_t il_n)                             \
	{ return il_pool_reserve(name##_base_(il_p), il_n); }                                      \
	IL_POOL_FN_ void name##_clear(struct name *il_p)                                           \
	{ il_pool_clear(name##_base_(il_p)); }                                                     \
	IL_POOL_FN_ size_t name##_shrink(struct name *il_p)                                        \
	{ return il_pool_shrink(name##_base_(il_p)); }                                             \
	IL_POOL_FN_ size_t name##_count(const struct name *il_p)                                   \
	{ return il_pool_count(name##_base_(il_p)); }                                              \
	IL_POOL_FN_ size_t name##_capacity(const struct name *il_p)                                \
	{ return il_pool_capacity(name##_base_(il_p)); }                                           \
	IL_POOL_FN_ bool name##_empty(const struct name *il_p)                                     \
	{ return il_pool_empty(name##_base_(il_p)); }                                              \
	IL_POOL_FN_ name##_object_ *name##_add(struct name *il_p, name##_handle *il_h)             \
	{                                                                                          \
		il_handle il_u;                                                                    \
		void *il_o = il_pool_add(name##_base_(il_p), &il_u);                               \
		if (il_h)                                                                          \
			il_h->bits = il_u.bits;                                                    \
		return (name##_object_ *)il_o;                                                     \
	}                                                                                          \
	IL_POOL_FN_ bool name##_contains(const struct name *il_p, name##_handle il_h)              \
	{ return il_pool_contains(name##_base_(il_p), name##_untyped_(il_h)); }                    \
	IL_POOL_FN_ name##_object_ *name##_get(const struct name *il_p, name##_handle il_h)        \
	{ return (name##_object_ *)il_pool_get(name##_base_(il_p), name##_untyped_(il_h)); }       \
	IL_POOL_FN_ int name##_remove(struct name *il_p, name##_handle il_h)                       \
	{ return il_pool_remove(name##_base_(il_p), name##_untyped_(il_h)); }                      \
	IL_POOL_FN_ uint32_t name##_handle_index(name##_handle il_h)                               \
	{ return il_handle_index(name##_untyped_(il_h)); }                                         \
	IL_POOL_FN_ name##_object_ *name##_at(const struct name *il_p, uint32_t il_i)              \
	{ return (name##_object_ *)il_pool_at(name##_base_(il_p), il_i); }                         \
	IL_POOL_FN_ name##_handle name##_handle_at(const struct name *il_p, uint32_t il_i)         \
	{                                                                                          \
		name##_handle il_h = { il_pool_handle_at(name##_base_(il_p), il_i).bits };         \
		return il_h;                                                                       \
	}                                                                                          \
	IL_POOL_FN_ int name##_remove_at(struct name *il_p, uint32_t il_i)                         \
	{ return il_pool_remove_at(name##_base_(il_p), il_i); }                                    \
	struct name
/* clang-format on */

IL_END_DECLS_

#endif
