/* SPDX-License-Identifier: MIT */
/*
 * A first-in, first-out queue of slot indices, from one producer to one consumer: two threads, two
 * processes, or an interrupt and a main loop. It needs only 32-bit loads and stores.
 *
 * The entries are an array of uint32_t of yours, of any length, all of it usable. Head and entries
 * hold no pointer, and their bytes are a stored format. An all-zero head is empty, but an emptied
 * one is not all-zero. A peer may write anything at any time: the bounds are arguments, which both
 * sides must agree on and neither should read from shared memory.
 *
 * Check and rebuild are O(n) in the entries queued. All else is O(1) and wait-free, and nothing
 * allocates. One thread may push while one other pops or peeks, and either may check. Init and
 * rebuild need the ring to themselves. What was written before a push is visible after its pop.
 * Each takes effect in one store, so a peer that dies in mid-call leaves the ring sound. A
 * rebuild that is killed is finished by the next.
 */
#ifndef IL_INDEX_RING_H_
#define IL_INDEX_RING_H_

#include <inlay/freelist.h>

IL_BEGIN_DECLS_

/**
 * define IL_INDEX_RING_MAX - The greatest length of a ring. Calls refuse a greater one.
 */
#define IL_INDEX_RING_MAX 0x7fffffffU

/**
 * struct il_index_ring - The head of a ring. Align it to 64 to give each side its own cache line.
 * @in: The position of the next push. Only the producer writes it.
 * @in_pad_: Zero, except that an unfinished rebuild notes here which entry it is moving.
 * @out: The position of the next pop. Only the consumer writes it.
 * @out_pad_: Unused.
 *
 * Positions wrap at twice the length, which tells a full ring from an empty one. Position p is
 * entry p modulo the length.
 */
struct il_index_ring {
	uint32_t in;
	uint32_t in_pad_[15];
	uint32_t out;
	uint32_t out_pad_[15];
};

/* clang-format off */
/**
 * define IL_INDEX_RING_INIT - The initialiser of an empty ring.
 */
#define IL_INDEX_RING_INIT { 0, { 0 }, 0, { 0 } }
/* clang-format on */

/* For a core with no compare-and-swap, clang turns even an atomic load into a library call. */
static inline uint32_t il_index_ring_load_(const uint32_t *word)
{
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#else
	const uint32_t value = *(const volatile uint32_t *)word;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return value;
#endif
}

static inline void il_index_ring_store_(uint32_t *word, uint32_t value)
{
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
#else
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*(volatile uint32_t *)word = value;
#endif
	il_index_barrier_();
}

/* A copy of the positions that no peer can change. */
struct il_index_ring_span_ {
	uint32_t in;
	uint32_t out;
	uint32_t count;
};

/* Fills in @span, and returns whether it is possible in a ring of @length. */
static inline bool il_index_ring_read_(const struct il_index_ring *ring, size_t length,
				       struct il_index_ring_span_ *span)
{
	const uint32_t wrap = 2 * (uint32_t)length;

	span->out = il_index_ring_load_(&ring->out);
	span->in = il_index_ring_load_(&ring->in);
	span->count = span->in - span->out + (span->in < span->out ? wrap : 0);
	return length <= IL_INDEX_RING_MAX && span->in < wrap && span->out < wrap &&
	       span->count <= length;
}

static inline size_t il_index_ring_entry_(uint32_t position, size_t length)
{
	return position < length ? position : position - length;
}

static inline uint32_t il_index_ring_next_(uint32_t position, size_t length)
{
	return position + 1 == 2 * length ? 0 : position + 1;
}

/* Reads the oldest entry into @index, and the positions into @span. */
static inline int il_index_ring_oldest_(const struct il_index_ring *ring, const uint32_t *entries,
					size_t length, size_t nr_slots, uint32_t *index,
					struct il_index_ring_span_ *span)
{
	uint32_t entry;

	if (il_unlikely_(!il_index_ring_read_(ring, length, span)))
		return -EINVAL;
	if (!span->count)
		return -EAGAIN;
	entry = il_index_ring_load_(&entries[il_index_ring_entry_(span->out, length)]);
	if (il_unlikely_(entry >= nr_slots))
		return -ERANGE;
	*index = entry;
	return 0;
}

/**
 * il_index_ring_init() - Make a ring empty. The entries need no initialising.
 * @ring: The head. Its old contents are ignored.
 */
static inline void il_index_ring_init(struct il_index_ring *ring)
{
	/* No ring has this position, so a kill cannot leave a head that revives old entries. */
	il_index_commit_(&ring->out, IL_U32_MAX_);
	/* One word at a time, or the compiler would call a memset() that bare metal may lack. */
	for (size_t i = 0; i < sizeof(ring->in_pad_) / sizeof(ring->in_pad_[0]); i++) {
		il_index_ring_store_(&ring->in_pad_[i], 0);
		il_index_ring_store_(&ring->out_pad_[i], 0);
	}
	il_index_commit_(&ring->in, 0);
	il_index_commit_(&ring->out, 0);
}

/**
 * il_index_ring_push() - Queue an index. For the producer only.
 * @ring: The ring.
 * @entries: Its array.
 * @length: The number of entries in the array, from 1 to IL_INDEX_RING_MAX.
 * @index: The slot to pass on.
 *
 * Return: 0, -ENOSPC if the ring is full, -ERANGE if @index is IL_NO_INDEX, or -EINVAL if the head
 * is damaged or @length is bad.
 */
static inline int il_index_ring_push(struct il_index_ring *ring, uint32_t *entries, size_t length,
				     uint32_t index)
{
	struct il_index_ring_span_ span;

	if (il_unlikely_(!il_index_ring_read_(ring, length, &span)))
		return -EINVAL;
	if (il_unlikely_(index == IL_NO_INDEX))
		return -ERANGE;
	if (span.count == length)
		return -ENOSPC;
	il_index_ring_store_(&entries[il_index_ring_entry_(span.in, length)], index);
	il_index_ring_store_(&ring->in, il_index_ring_next_(span.in, length));
	return 0;
}

/**
 * il_index_ring_pop() - Take the oldest index. For the consumer only.
 * @ring: The ring.
 * @entries: Its array.
 * @length: The number of entries in the array.
 * @nr_slots: The number of slots that the indices refer to.
 * @index: Receives an index below @nr_slots. Not written on failure.
 *
 * Return: 0, -EAGAIN if the ring is empty, -ERANGE if the oldest entry is not below @nr_slots (it
 * stays until a rebuild), or -EINVAL if the head is damaged or @length is bad.
 */
static inline int il_index_ring_pop(struct il_index_ring *ring, const uint32_t *entries,
				    size_t length, size_t nr_slots, uint32_t *index)
{
	struct il_index_ring_span_ span;
	const int err = il_index_ring_oldest_(ring, entries, length, nr_slots, index, &span);

	if (!err)
		il_index_ring_store_(&ring->out, il_index_ring_next_(span.out, length));
	return err;
}

/**
 * il_index_ring_peek() - Get the oldest index and leave it queued. For the consumer only.
 * @ring: The ring.
 * @entries: Its array.
 * @length: The number of entries in the array.
 * @nr_slots: The number of slots that the indices refer to.
 * @index: Receives an index below @nr_slots. Not written on failure.
 *
 * A consumer that pops only once it has dealt with a message leaves it to its successor if it dies.
 *
 * Return: What il_index_ring_pop() would.
 */
static inline int il_index_ring_peek(const struct il_index_ring *ring, const uint32_t *entries,
				     size_t length, size_t nr_slots, uint32_t *index)
{
	struct il_index_ring_span_ span;

	return il_index_ring_oldest_(ring, entries, length, nr_slots, index, &span);
}

/**
 * il_index_ring_count() - Get the number of indices queued.
 * @ring: The ring.
 * @length: The number of entries in its array.
 *
 * The consumer can pop at least this many, and the producer push at least @length less this many.
 * For anyone else it is an estimate.
 *
 * Return: At most @length. 0 if the head is damaged or @length is bad.
 */
static inline uint32_t il_index_ring_count(const struct il_index_ring *ring, size_t length)
{
	struct il_index_ring_span_ span;

	return il_index_ring_read_(ring, length, &span) ? span.count : 0;
}

/**
 * il_index_ring_empty() - Test whether nothing is queued.
 * @ring: The ring.
 *
 * Return: True if the consumer has caught up with the producer.
 */
static inline bool il_index_ring_empty(const struct il_index_ring *ring)
{
	return il_index_ring_load_(&ring->out) == il_index_ring_load_(&ring->in);
}

/**
 * il_index_ring_check() - Verify a head and the entries queued, whatever bytes they hold.
 * @ring: The ring.
 * @entries: Its array.
 * @length: The number of entries in the array.
 * @nr_slots: The number of slots that the indices refer to.
 * @report: Filled in unless NULL. Its index is that of a bad entry in @entries.
 *
 * Changes nothing. Either side may call it while the other is at work. An index that is queued
 * twice is no fault of the ring's.
 *
 * Return: 0 if the ring is sound, or -EINVAL.
 */
IL_API_ int il_index_ring_check(const struct il_index_ring *ring, const uint32_t *entries,
				size_t length, size_t nr_slots, struct il_index_report *report);

/**
 * il_index_ring_rebuild() - Make a ring sound again, whatever bytes it holds.
 * @ring: The ring. The other side must be dead or have stopped calling it.
 * @entries: Its array.
 * @length: The number of entries in the array. If it is bad, nothing is done.
 * @nr_slots: The number of slots that the indices refer to.
 * @keep: Asked about each index queued, oldest first, or NULL to keep them all. It must not call
 *        the ring.
 * @priv: Passed to @keep.
 *
 * Entries not below @nr_slots are dropped unasked, and those kept stay in order. A damaged head no
 * longer tells which entries are queued, so the ring is emptied.
 *
 * If it is killed, call it again before any other call: no index is then lost, doubled or out of
 * order. @keep is asked anew about those that are still queued.
 *
 * Return: The number of indices that @keep gave up.
 */
IL_API_ uint32_t il_index_ring_rebuild(struct il_index_ring *ring, uint32_t *entries, size_t length,
				       size_t nr_slots, il_freelist_keep_fn keep, void *priv);

IL_END_DECLS_

#endif
