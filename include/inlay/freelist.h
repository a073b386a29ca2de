/* SPDX-License-Identifier: MIT */
/*
 * Hands out the slots of your array by index, and takes them back.
 *
 * The link is 32 bits inside each slot and the head holds no pointer, so both may be copied,
 * realloc()ed, written to a file or mapped at another address. Their bytes are a stored format.
 * Unlike other heads, this one is all-zero only while its capacity is 0.
 *
 * Whatever the links hold, no call leaves the array or loops for ever. All but check and rebuild
 * trust the head's capacity, so run one of those two on a head that comes from outside.
 *
 * The loops, il_freelist_next_used(), check and rebuild are O(n) in the slots ever handed out. All
 * else is O(1), and nothing allocates. Any number of threads may read at once. One that changes
 * the free list needs it to itself. If it is killed in any call, il_freelist_rebuild() recovers.
 */
#ifndef IL_FREELIST_H_
#define IL_FREELIST_H_

#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * define IL_NO_INDEX - The index of no slot, in every index-linked structure.
 */
#define IL_NO_INDEX IL_U32_MAX_

/**
 * enum il_index_fault - What the check of an index-linked structure found. More may be added.
 * @IL_INDEX_OK: Nothing is wrong.
 * @IL_INDEX_BAD_CAPACITY: The head claims more slots than the array has.
 * @IL_INDEX_BAD_HEAD: The head's fields contradict each other.
 * @IL_INDEX_BAD_RANGE: A link is out of range.
 * @IL_INDEX_BAD_LINK: A link leads to a slot whose own links say that it is not on the chain.
 * @IL_INDEX_CYCLE: A chain never ends.
 * @IL_INDEX_LOST_SLOT: A slot's links say that it is on a chain, but none reaches it.
 * @IL_INDEX_BAD_COUNT: The head's count is not the chain's length.
 */
enum il_index_fault {
	IL_INDEX_OK,
	IL_INDEX_BAD_CAPACITY,
	IL_INDEX_BAD_HEAD,
	IL_INDEX_BAD_RANGE,
	IL_INDEX_BAD_LINK,
	IL_INDEX_CYCLE,
	IL_INDEX_LOST_SLOT,
	IL_INDEX_BAD_COUNT
};

/**
 * struct il_index_report - The first fault that a check found.
 * @fault: Its kind.
 * @index: The slot that holds the bad link, or IL_NO_INDEX for the head or no fault.
 * @what: A constant phrase for a log. Never NULL.
 */
struct il_index_report {
	enum il_index_fault fault;
	uint32_t index;
	const char *what;
};

/* Fills in @report, if there is one, and returns what a check returns. */
static inline int il_index_report_(struct il_index_report *report, enum il_index_fault fault,
				   uint32_t index, const char *what)
{
	if (report) {
		report->fault = fault;
		report->index = index;
		report->what = what;
	}
	return fault == IL_INDEX_OK ? 0 : -EINVAL;
}

/* A link may overlay an object of any type. */
typedef uint32_t IL_MAY_ALIAS_ il_freelist_link_;

/* Keeps the compiler from moving a store across this point. It costs no instruction. */
static IL_INLINE_ void il_index_barrier_(void)
{
	__asm__ __volatile__("" : : : "memory");
}

/*
 * Writes a word that recovery relies on: whole, after every store before it and before every store
 * after it, the caller's included. The processor needs no fence, since a killed process stops
 * between two instructions and loses none of the stores that it made.
 */
static IL_INLINE_ void il_index_commit_(il_freelist_link_ *word, uint32_t value)
{
	il_index_barrier_();
	*(volatile il_freelist_link_ *)word = value;
	il_index_barrier_();
}

/**
 * struct il_freelist_node - The link to embed in each slot. It needs no initialising.
 * @next: Zero while the slot is in use: keep it so when you write the slot. In a freed slot, one
 *        more than the index of the next freed slot, or than its own if it is the last.
 */
struct il_freelist_node {
	uint32_t next;
};

/**
 * struct il_freelist - The head of a free list.
 * @capacity: The number of slots.
 * @mark: The high-water mark. Slots from this index on are free and have never been touched.
 * @first: One more than the index of the slot freed last, or zero if the chain is empty.
 * @chained: The number of slots on the chain: those below @mark that are free.
 */
struct il_freelist {
	uint32_t capacity;
	uint32_t mark;
	uint32_t first;
	uint32_t chained;
};

/* clang-format off */
/**
 * define IL_FREELIST_INIT - The initialiser of a free list with no slots, ready to grow.
 */
#define IL_FREELIST_INIT { 0, 0, 0, 0 }

/**
 * IL_FREELIST_INIT_CAPACITY() - The initialiser of a free list whose slots are all free.
 * @capacity: The number of slots.
 */
#define IL_FREELIST_INIT_CAPACITY(capacity) { (capacity), 0, 0, 0 }
/* clang-format on */

/**
 * typedef il_freelist_keep_fn - Tells a rebuild whether a slot in use still has an owner.
 * @priv: What the caller of the rebuild passed.
 * @index: The slot.
 *
 * It may read and write the slot's payload, but must not call the free list.
 *
 * Return: True to leave the slot in use, false to free it.
 */
typedef bool (*il_freelist_keep_fn)(void *priv, uint32_t index);

/**
 * il_freelist_init() - Make every slot free, without touching any.
 * @fl: The head. Its old contents are ignored.
 * @capacity: The number of slots.
 */
static inline void il_freelist_init(struct il_freelist *fl, uint32_t capacity)
{
	/* In this order a sound head never contradicts itself, so a rebuild trusts its mark. */
	il_index_commit_(&fl->first, 0);
	il_index_commit_(&fl->chained, 0);
	il_index_commit_(&fl->mark, 0);
	il_index_commit_(&fl->capacity, capacity);
}

/**
 * il_freelist_grow() - Take in the new slots of an array that you have enlarged.
 * @fl: The free list.
 * @capacity: The new number of slots. The new ones are not touched.
 *
 * Return: 0, or -EINVAL if @capacity is less than before.
 */
static inline int il_freelist_grow(struct il_freelist *fl, uint32_t capacity)
{
	if (capacity < fl->capacity)
		return -EINVAL;
	il_index_commit_(&fl->capacity, capacity);
	return 0;
}

/**
 * il_freelist_capacity() - Get the number of slots.
 * @fl: The free list.
 *
 * Return: The number of slots, free or in use.
 */
static inline uint32_t il_freelist_capacity(const struct il_freelist *fl)
{
	return fl->capacity;
}

/**
 * il_freelist_count() - Get the number of slots in use.
 * @fl: The free list.
 *
 * Return: The number handed out and not freed since.
 */
static inline uint32_t il_freelist_count(const struct il_freelist *fl)
{
	return fl->mark - fl->chained;
}

/*
 * The untyped layer. Slot i starts i * @stride bytes into @slots, and its link @offset bytes
 * further on.
 */
static inline il_freelist_link_ *il_freelist_link_at_(const void *slots, size_t stride,
						      size_t offset, uint32_t index)
{
	return (il_freelist_link_ *)(void *)((char *)il_unconst_(slots) + index * stride + offset);
}

/* Only slots below this index have a link to read. */
static inline uint32_t il_freelist_limit_(const struct il_freelist *fl)
{
	return fl->mark < fl->capacity ? fl->mark : fl->capacity;
}

/* Puts slot @index, whose link is at @link, on the chain. */
static inline void il_freelist_push_(struct il_freelist *fl, il_freelist_link_ *link,
				     uint32_t index)
{
	il_index_commit_(link, fl->first ? fl->first : index + 1);
	fl->first = index + 1;
	fl->chained++;
}

static inline uint32_t il_freelist_alloc_(struct il_freelist *fl, void *slots, size_t stride,
					  size_t offset)
{
	const uint32_t first = fl->first, mark = fl->mark, limit = il_freelist_limit_(fl);
	il_freelist_link_ *link;
	uint32_t next;

	if (!first) {
		if (mark >= fl->capacity)
			return IL_NO_INDEX;
		fl->mark = mark + 1;
		il_index_commit_(il_freelist_link_at_(slots, stride, offset, mark), 0);
		return mark;
	}
	if (il_unlikely_(first > limit || !fl->chained))
		return IL_NO_INDEX;
	link = il_freelist_link_at_(slots, stride, offset, first - 1);
	next = *link;
	/* Zero wraps round and is refused too, so not even a cycle hands a slot out twice. */
	if (il_unlikely_(next - 1 >= limit))
		return IL_NO_INDEX;
	fl->first = next == first ? 0 : next;
	fl->chained--;
	il_index_commit_(link, 0);
	return first - 1;
}

static inline bool il_freelist_in_use_(const struct il_freelist *fl, const void *slots,
				       size_t stride, size_t offset, uint32_t index)
{
	return index < il_freelist_limit_(fl) &&
	       !*il_freelist_link_at_(slots, stride, offset, index);
}

static inline int il_freelist_free_(struct il_freelist *fl, void *slots, size_t stride,
				    size_t offset, uint32_t index)
{
	if (il_unlikely_(!il_freelist_in_use_(fl, slots, stride, offset, index)))
		return -EINVAL;
	il_freelist_push_(fl, il_freelist_link_at_(slots, stride, offset, index), index);
	return 0;
}

static inline uint32_t il_freelist_next_used_(const struct il_freelist *fl, const void *slots,
					      size_t stride, size_t offset, uint32_t index)
{
	for (const uint32_t limit = il_freelist_limit_(fl); index < limit; index++)
		if (!*il_freelist_link_at_(slots, stride, offset, index))
			return index;
	return IL_NO_INDEX;
}

IL_API_ int il_freelist_check_(const struct il_freelist *fl, const void *slots, size_t stride,
			       size_t offset, size_t length, struct il_index_report *report);
IL_API_ uint32_t il_freelist_rebuild_(struct il_freelist *fl, void *slots, size_t stride,
				      size_t offset, size_t length, il_freelist_keep_fn keep,
				      void *priv);

/* The offset of @member in @type. It does not compile unless @member is an aligned link. */
#define IL_FREELIST_OFFSET_(type, member)                                                  \
	(IL_REQUIRE_((IL_OFFSETOF_(type, member) | sizeof(type)) % sizeof(uint32_t) == 0), \
	 IL_NODE_OFFSET_(il_freelist_node, type, member))

/* The three arguments by which the untyped layer knows an array. */
#define IL_FREELIST_ARRAY_(slots, member) \
	(slots), sizeof(*(slots)), IL_FREELIST_OFFSET_(__typeof__(*(slots)), member)

/**
 * il_freelist_alloc() - Take a free slot: the one freed last, or else the lowest never used.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 *
 * Return: The slot's index, or IL_NO_INDEX if all are in use or the chain is damaged. In the
 * second case il_freelist_check() says how.
 */
#define il_freelist_alloc(fl, slots, member) \
	il_freelist_alloc_(fl, IL_FREELIST_ARRAY_(slots, member))

/**
 * il_freelist_free() - Give a slot back. Only its link is written.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @index: The slot.
 *
 * Return: 0, or -EINVAL if @index is out of range, was never handed out or is already free.
 */
#define il_freelist_free(fl, slots, member, index) \
	il_freelist_free_(fl, IL_FREELIST_ARRAY_(slots, member), index)

/**
 * il_freelist_in_use() - Test whether a slot is in use.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @index: Any value.
 *
 * Return: True if the slot was handed out and not freed since.
 */
#define il_freelist_in_use(fl, slots, member, index) \
	il_freelist_in_use_(fl, IL_FREELIST_ARRAY_(slots, member), index)

/**
 * il_freelist_next_used() - Find the first slot in use at or after an index.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @index: Where to start. Any value.
 *
 * Return: The slot's index, or IL_NO_INDEX if there is none.
 */
#define il_freelist_next_used(fl, slots, member, index) \
	il_freelist_next_used_(fl, IL_FREELIST_ARRAY_(slots, member), index)

/**
 * il_freelist_check() - Verify a head and its links, whatever bytes they hold.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has.
 * @report: A struct il_index_report to fill in, or NULL.
 *
 * Changes nothing. Naming a lost slot takes O(n log n). IL_INDEX_BAD_HEAD means that the high-water
 * mark exceeds the capacity, IL_INDEX_BAD_RANGE that a link leads to a slot that was never handed
 * out, and IL_INDEX_BAD_LINK that one leads to a slot in use.
 *
 * Return: 0 if the free list is sound, or -EINVAL.
 */
#define il_freelist_check(fl, slots, member, length, report) \
	il_freelist_check_(fl, IL_FREELIST_ARRAY_(slots, member), length, report)

/**
 * il_freelist_rebuild() - Make a free list sound again, whatever bytes it holds.
 * @fl: The free list.
 * @slots: The array.
 * @member: The link's name in a slot.
 * @length: The number of slots that the array really has. It becomes the capacity.
 * @keep: An il_freelist_keep_fn to ask about each slot in use, or NULL to keep them all.
 * @priv: Passed to @keep.
 *
 * A slot below the high-water mark is in use if its link is zero. All others are free, and will be
 * handed out in ascending order. If the head is all-zero or contradicts itself, the mark is unknown
 * and every link of the array is read: no live slot is lost, but zeroed slots that were never used
 * count as in use unless @keep gives them up. A mark that is too low, yet agrees with the rest of
 * the head, cannot be detected.
 *
 * After a kill in any call, this one included, a slot whose alloc or free was cut short is either
 * freed or offered to @keep. No other slot changes sides unless @keep gave it up.
 *
 * Return: The number of slots that @keep gave up.
 */
#define il_freelist_rebuild(fl, slots, member, length, keep, priv) \
	il_freelist_rebuild_(fl, IL_FREELIST_ARRAY_(slots, member), length, keep, priv)

/* A loop's own state. */
struct il_freelist_walk_ {
	const struct il_freelist *fl;
	const void *slots;
	size_t stride;
	size_t offset;
	uint32_t at;
};

static inline uint32_t il_freelist_walk_index_(struct il_freelist_walk_ *walk)
{
	walk->at =
		il_freelist_next_used_(walk->fl, walk->slots, walk->stride, walk->offset, walk->at);
	return walk->at;
}

static inline void *il_freelist_walk_entry_(struct il_freelist_walk_ *walk)
{
	if (il_freelist_walk_index_(walk) == IL_NO_INDEX)
		return NULL;
	return (char *)il_unconst_(walk->slots) + walk->at * walk->stride;
}

#define IL_FREELIST_INDICES_(walk, index, fl, slots, member)                               \
	for (struct il_freelist_walk_ walk = { fl, IL_FREELIST_ARRAY_(slots, member), 0 }; \
	     ((index) = il_freelist_walk_index_(&(walk))) != IL_NO_INDEX; (walk).at++)

#define IL_FREELIST_ENTRIES_(walk, pos, fl, slots, member)                                 \
	for (struct il_freelist_walk_ walk = { fl, IL_FREELIST_ARRAY_(slots, member), 0 }; \
	     ((pos) = (__typeof__(*(slots)) *)il_freelist_walk_entry_(&(walk))) != NULL;   \
	     (walk).at++)

/**
 * il_freelist_for_each() - Walk the indices of the slots in use, in ascending order.
 * @index: The cursor, a uint32_t. It ends as IL_NO_INDEX.
 * @fl: The free list.
 * @slots: The array. It must not move during the loop.
 * @member: The link's name in a slot.
 *
 * The body may free and allocate any slot. The loop visits those in use when it gets to them.
 */
#define il_freelist_for_each(index, fl, slots, member) \
	IL_FREELIST_INDICES_(IL_UNIQUE_(il_walk), index, fl, slots, member)

/**
 * il_freelist_for_each_entry() - Walk the slots in use, in ascending order.
 * @pos: The cursor, a pointer to a slot. It ends as NULL.
 * @fl: The free list.
 * @slots: The array. It must not move during the loop.
 * @member: The link's name in a slot.
 *
 * The body may free and allocate any slot. The loop visits those in use when it gets to them.
 */
#define il_freelist_for_each_entry(pos, fl, slots, member) \
	IL_FREELIST_ENTRIES_(IL_UNIQUE_(il_walk), pos, fl, slots, member)

IL_END_DECLS_

#endif
