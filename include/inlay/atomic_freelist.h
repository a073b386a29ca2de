/* SPDX-License-Identifier: MIT */
/*
 * The lock-free twin of freelist.h, for threads, signal handlers and processes that share memory.
 *
 * Head and links hold no pointer, and their bytes are a stored format. The head is all-zero only
 * while its capacity is 0. A peer may write anything to them at any time: every call takes the
 * array's length from its caller, and stays inside it. A call retries only if the head has changed.
 *
 * Count, next_used, check and rebuild are O(n) in the slots ever handed out. All else is O(1), and
 * nothing allocates. Init and rebuild need the free list to themselves, and check does for its
 * answer to mean anything. The rest may all run at once. What was written to a slot before its free
 * is visible after its next alloc. A peer that dies in mid-call blocks nobody, and a rebuild gets
 * its slots back.
 */
#ifndef IL_ATOMIC_FREELIST_H_
#define IL_ATOMIC_FREELIST_H_

#include <inlay/freelist.h>

/**
 * define IL_HAVE_ATOMIC_FREELIST - 1 if the target has a lock-free 64-bit compare-and-swap.
 *
 * Where it is 0, as on Cortex-M, this header declares nothing else.
 */
#if __GCC_ATOMIC_LLONG_LOCK_FREE == 2
#define IL_HAVE_ATOMIC_FREELIST 1
#elif defined(__i386__) && defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8)
/* Here clang answers for a long long aligned to 4, and ours is aligned to 8. */
#define IL_HAVE_ATOMIC_FREELIST 1
#else
#define IL_HAVE_ATOMIC_FREELIST 0
#endif

#if IL_HAVE_ATOMIC_FREELIST

IL_BEGIN_DECLS_

/**
 * struct il_atomic_freelist_node - The link to embed in each slot. It needs no initialising.
 * @next: As in struct il_freelist_node. A slow thread may read it even while the slot is yours, so
 *        never write it, not even by assigning the whole slot.
 */
struct il_atomic_freelist_node {
	uint32_t next;
};

/**
 * struct il_atomic_freelist - The head of an atomic free list.
 * @top: In the low 32 bits, one more than the index of the slot freed last, or zero if the chain is
 *       empty. In the high 32, a tag that counts changes, so that a thread that slept through fewer
 *       than 2^32 of them cannot take a new chain for the one it saw.
 * @capacity: The number of slots.
 * @mark: The high-water mark. Slots from this index on are free and have never been touched.
 */
struct il_atomic_freelist {
	uint64_t top IL_ALIGNED_(8);
	uint32_t capacity;
	uint32_t mark;
};

/* clang-format off */
/**
 * define IL_ATOMIC_FREELIST_INIT - The initialiser of a free list with no slots, ready to grow.
 */
#define IL_ATOMIC_FREELIST_INIT { 0, 0, 0 }

/**
 * IL_ATOMIC_FREELIST_INIT_CAPACITY() - The initialiser of a free list whose slots are all free.
 * @capacity: The number of slots.
 */
#define IL_ATOMIC_FREELIST_INIT_CAPACITY(capacity) { 0, (capacity), 0 }
/* clang-format on */

/**
 * il_atomic_freelist_init() - Make every slot free, without touching any.
 * @fl: The head. Its old contents are ignored.
 * @capacity: The number of slots.
 */
static inline void il_atomic_freelist_init(struct il_atomic_freelist *fl, uint32_t capacity)
{
	fl->top = 0;
	il_index_commit_(&fl->mark, 0);
	il_index_commit_(&fl->capacity, capacity);
}

/**
 * il_atomic_freelist_capacity() - Get the number of slots.
 * @fl: The free list.
 *
 * Return: The number of slots, free or in use. A peer can write it, so it is no bound to rely on.
 */
static inline uint32_t il_atomic_freelist_capacity(const struct il_atomic_freelist *fl)
{
	return __atomic_load_n(&fl->capacity, __ATOMIC_ACQUIRE);
}

/**
 * il_atomic_freelist_grow() - Take in the new slots of an array that you have enlarged in place.
 * @fl: The free list.
 * @capacity: The new number of slots. The new ones are not touched.
 *
 * A peer that still passes the old length stays inside it, so its allocations may fail.
 *
 * Return: 0, or -EINVAL if @capacity is less than before.
 */
static inline int il_atomic_freelist_grow(struct il_atomic_freelist *fl, uint32_t capacity)
{
	uint32_t old = il_atomic_freelist_capacity(fl);

	while (old <= capacity)
		if (__atomic_compare_exchange_n(&fl->capacity, &old, capacity, false,
						__ATOMIC_RELEASE, __ATOMIC_RELAXED))
			return 0;
	return -EINVAL;
}

/* The untyped layer, as in freelist.h. tests/model/atomic_freelist.pml mirrors alloc and free. */

/* A copy of the bounds that no peer can change, with the capacity cut down to @length. */
static inline struct il_freelist il_atomic_freelist_bounds_(const struct il_atomic_freelist *fl,
							    size_t length)
{
	struct il_freelist bounds = IL_FREELIST_INIT;

	bounds.mark = __atomic_load_n(&fl->mark, __ATOMIC_ACQUIRE);
	bounds.capacity = il_atomic_freelist_capacity(fl);
	if (bounds.capacity > length)
		bounds.capacity = (uint32_t)length;
	return bounds;
}

static inline uint32_t il_atomic_freelist_limit_(const struct il_atomic_freelist *fl, size_t length)
{
	const struct il_freelist bounds = il_atomic_freelist_bounds_(fl, length);

	return il_freelist_limit_(&bounds);
}

static inline uint32_t il_atomic_freelist_link_(const void *slots, size_t stride, size_t offset,
						uint32_t index)
{
	return __atomic_load_n(il_freelist_link_at_(slots, stride, offset, index),
			       __ATOMIC_ACQUIRE);
}

/* Starts the chain at @first, unless it has changed since the head read @top. */
static inline bool il_atomic_freelist_swing_(struct il_atomic_freelist *fl, uint64_t top,
					     uint32_t first)
{
	return __atomic_compare_exchange_n(&fl->top, &top, ((top >> 32) + 1) << 32 | first, false,
					   __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

static inline uint32_t il_atomic_freelist_alloc_(struct il_atomic_freelist *fl, void *slots,
						 size_t stride, size_t offset, size_t length)
{
	uint32_t index;

	for (;;) {
		const uint64_t top = __atomic_load_n(&fl->top, __ATOMIC_ACQUIRE);
		struct il_freelist bounds = il_atomic_freelist_bounds_(fl, length);
		const uint32_t first = (uint32_t)top, limit = il_freelist_limit_(&bounds);
		uint32_t next = 0;

		if (!first && bounds.mark < bounds.capacity) {
			index = bounds.mark;
			if (__atomic_compare_exchange_n(&fl->mark, &bounds.mark, index + 1, false,
							__ATOMIC_RELEASE, __ATOMIC_RELAXED))
				break;
			continue;
		}
		index = first - 1;
		if (index < limit)
			next = il_atomic_freelist_link_(slots, stride, offset, index);
		if (il_likely_(next - 1 < limit)) {
			if (il_atomic_freelist_swing_(fl, top, next == first ? 0 : next))
				break;
		} else if (__atomic_load_n(&fl->top, __ATOMIC_ACQUIRE) == top) {
			/* Nobody got in between, so the list really is full or damaged. */
			return IL_NO_INDEX;
		}
	}
	/* Release: whoever reads this zero under an old top then sees that the top has moved. */
	__atomic_store_n(il_freelist_link_at_(slots, stride, offset, index), 0, __ATOMIC_RELEASE);
	il_index_barrier_();
	return index;
}

static inline int il_atomic_freelist_free_(struct il_atomic_freelist *fl, void *slots,
					   size_t stride, size_t offset, size_t length,
					   uint32_t index)
{
	il_freelist_link_ *link;
	uint32_t in_use = 0;
	uint64_t top;

	if (il_unlikely_(index >= il_atomic_freelist_limit_(fl, length)))
		return -EINVAL;
	link = il_freelist_link_at_(slots, stride, offset, index);
	/* Of two racing frees, only one finds the link zero. */
	if (il_unlikely_(!__atomic_compare_exchange_n(link, &in_use, index + 1, false,
						      __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)))
		return -EINVAL;
	do {
		top = __atomic_load_n(&fl->top, __ATOMIC_ACQUIRE);
		__atomic_store_n(link, (uint32_t)top ? (uint32_t)top : index + 1, __ATOMIC_RELEASE);
	} while (!il_atomic_freelist_swing_(fl, top, index + 1));
	return 0;
}

static inline bool il_atomic_freelist_in_use_(const struct il_atomic_freelist *fl,
					      const void *slots, size_t stride, size_t offset,
					      size_t length, uint32_t index)
{
	return index < il_atomic_freelist_limit_(fl, length) &&
	       !il_atomic_freelist_link_(slots, stride, offset, index);
}

IL_API_ uint32_t il_atomic_freelist_next_used_(const struct il_atomic_freelist *fl,
					       const void *slots, size_t stride, size_t offset,
					       size_t length, uint32_t index);
IL_API_ uint32_t il_atomic_freelist_count_(const struct il_atomic_freelist *fl, const void *slots,
					   size_t stride, size_t offset, size_t length);
IL_API_ int il_atomic_freelist_check_(const struct il_atomic_freelist *fl, const void *slots,
				      size_t stride, size_t offset, size_t length,
				      struct il_index_report *report);
IL_API_ uint32_t il_atomic_freelist_rebuild_(struct il_atomic_freelist *fl, void *slots,
					     size_t stride, size_t offset, size_t length,
					     il_freelist_keep_fn keep, void *priv);

/* The offset of @member in @type. It does not compile unless @member is an aligned link. */
#define IL_ATOMIC_FREELIST_OFFSET_(type, member)                                                \
	(IL_REQUIRE_((IL_OFFSETOF_(type, member) | IL_ALIGNOF_(type)) % sizeof(uint32_t) == 0), \
	 IL_NODE_OFFSET_(il_atomic_freelist_node, type, member))

#define IL_ATOMIC_FREELIST_ARRAY_(slots, member) \
	(slots), sizeof(*(slots)), IL_ATOMIC_FREELIST_OFFSET_(__typeof__(*(slots)), member)

/**
 * il_atomic_freelist_alloc() - Take a free slot: the one freed last, or else the lowest never used.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has. Never read it from shared memory.
 *
 * Return: An index below @length, or IL_NO_INDEX if all slots are in use or the chain is damaged.
 * In the second case il_atomic_freelist_check() says how.
 */
#define il_atomic_freelist_alloc(fl, slots, member, length) \
	il_atomic_freelist_alloc_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length)

/**
 * il_atomic_freelist_free() - Give a slot back, whoever took it. Only its link is written.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 * @index: The slot.
 *
 * Of two racing frees only one succeeds, unless the slot is handed out again between them.
 *
 * Return: 0, or -EINVAL if @index is out of range, was never handed out or is already free.
 */
#define il_atomic_freelist_free(fl, slots, member, length, index) \
	il_atomic_freelist_free_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length, index)

/**
 * il_atomic_freelist_in_use() - Test whether a slot is in use.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 * @index: Any value.
 *
 * Return: True if the slot was handed out and not freed since.
 */
#define il_atomic_freelist_in_use(fl, slots, member, length, index) \
	il_atomic_freelist_in_use_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length, index)

/**
 * il_atomic_freelist_next_used() - Find the first slot in use at or after an index.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 * @index: Where to start. Any value.
 *
 * Return: The slot's index, or IL_NO_INDEX if there is none.
 */
#define il_atomic_freelist_next_used(fl, slots, member, length, index) \
	il_atomic_freelist_next_used_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length, index)

/**
 * il_atomic_freelist_count() - Count the slots in use.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 *
 * O(n): a counter in the head would slow every call, and be wrong after a peer's death.
 *
 * Return: The number handed out and not freed since. An estimate while others are at work.
 */
#define il_atomic_freelist_count(fl, slots, member, length) \
	il_atomic_freelist_count_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length)

/**
 * il_atomic_freelist_check() - Verify a head and its links, whatever bytes they hold.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 * @report: A struct il_index_report to fill in, or NULL.
 *
 * Changes nothing. Naming a lost slot takes O(n log n). It is safe while others are at work, but
 * may then take their unfinished calls for faults.
 *
 * Return: 0 if the free list is sound, or -EINVAL.
 */
#define il_atomic_freelist_check(fl, slots, member, length, report) \
	il_atomic_freelist_check_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length, report)

/**
 * il_atomic_freelist_rebuild() - Make a free list sound again, whatever bytes it holds.
 * @fl: The free list. Everyone else must be dead or have stopped calling it.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has. It becomes the capacity.
 * @keep: An il_freelist_keep_fn to ask about each slot in use, or NULL to keep them all.
 * @priv: Passed to @keep.
 *
 * Follows the rules of il_freelist_rebuild(), also after a kill.
 *
 * Return: The number of slots that @keep gave up.
 */
#define il_atomic_freelist_rebuild(fl, slots, member, length, keep, priv)                       \
	il_atomic_freelist_rebuild_(fl, IL_ATOMIC_FREELIST_ARRAY_(slots, member), length, keep, \
				    priv)

IL_END_DECLS_

#endif
#endif
