/* SPDX-License-Identifier: MIT */
/*
 * A chained hash table whose nodes live inside your structs, and which never stops to rehash.
 *
 * Each add or delete splits or merges a few buckets (linear hashing), and buckets come in segments
 * of a fixed size. An add cannot fail: while memory is refused the chains just get longer. A tag
 * byte beside each bucket answers most failed searches without touching an entry.
 *
 * You supply the hash, and its low bits pick the bucket: see <inlay/hash.h>. Equal hashes and equal
 * keys are allowed. Find costs the other keys that it passes in a chain, O(1) with a good hash.
 * Add, delete, replace and pop are O(1), amortised where many entries share a hash. A loop costs
 * O(1) for each entry that it visits. Clear, reserve and check are O(n).
 *
 * An unlinked node is all-zero. So is an empty table, apart from its allocator and the buckets that
 * it was told to keep. No node points to the table, which may be moved outside of a loop over it.
 *
 * Any number of threads may use what takes a const table. Anything else, a _safe loop included,
 * needs the table to itself. Under IL_DEBUG, adding a node that is already linked is reported.
 *
 * A bucket takes 9.25 bytes on a 64-bit machine. There are 2 for each entry while the table grows,
 * and up to 8 while it shrinks. They come in segments of at most 38 KiB, with a directory of 8
 * bytes for each segment. Up to four entries need no allocation, and a table that becomes empty
 * frees all that is not reserved. An add splits at most 4 buckets, and a delete merges at most 16.
 * After memory was refused, adds grow the table at twice the usual pace until it has caught up.
 */
#ifndef IL_HTABLE_H_
#define IL_HTABLE_H_

#include <inlay/allocator.h>
#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

/**
 * struct il_htable_node - The link to embed, one for each table that an entry is in at a time.
 * @next_: The next node of the chain, itself if it is the last, or NULL while unlinked. Internal.
 * @hash: The hash that it was added with. Read only.
 */
struct il_htable_node {
	struct il_htable_node *next_;
	uint64_t hash;
};

/**
 * struct il_htable_options - How to set up a table. Zero means the default.
 * @allocator: Where the buckets come from. If it has no free function the table never shrinks.
 * @reserved_: Must be zero.
 */
struct il_htable_options {
	const struct il_allocator *allocator;
	uintptr_t reserved_[4];
};

#define IL_HTABLE_SEGMENT_ 4096U

/* Packed, so that the pointer and its tags usually share a cache line, with no padding. */
struct __attribute__((__packed__)) il_htable_bucket_ {
	struct il_htable_node *first;
	unsigned char tags; /* includes il_htable_tag_() of every node; 0 if there is none */
};

struct il_htable_directory_ {
	struct il_htable_bucket_ **segments;
	size_t size;
};

/* A _safe loop under way. The table moves @ahead on when that node leaves. */
struct il_htable_walk_ {
	struct il_htable *table;
	struct il_htable_walk_ *outer;
	struct il_htable_node *ahead;
	bool one_hash;
};

/**
 * struct il_htable - A hash table. Its members are internal.
 */
struct il_htable {
	/* private: */
	struct il_htable_directory_ directory_;
	size_t buckets_;
	size_t mask_;		      /* buckets_ rounded up to a power of two, less one */
	struct il_htable_node *only_; /* the one chain of a table that has no directory */
	size_t count_;
	size_t room_;				/* buckets allocated */
	size_t floor_;				/* buckets reserved */
	struct il_htable_directory_ successor_; /* being filled, to replace directory_ */
	size_t copied_;
	struct il_htable_walk_ *walks_;
	size_t deferred_; /* changes whose resizing waits for the walks to end */
	const struct il_allocator *allocator_;
	__extension__ union {
		uintptr_t reserved_[2]; /* the name in release 1.0, which leaves them zero */
		struct {
			size_t origin_;	    /* the bucket at which loops begin */
			size_t backlinked_; /* segments that keep backlinks for a long chain */
		};
	};
};

/**
 * define IL_HTABLE_INIT - The initialiser of an empty table that uses the default allocator.
 */
#define IL_HTABLE_INIT IL_ZERO_INIT_

/* clang-format off */
/**
 * define IL_HTABLE_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_HTABLE_NODE_INIT { NULL, 0 }
/* clang-format on */

/**
 * typedef il_htable_equal_fn - A function that tells whether an entry has a key.
 * @key: The key that is sought.
 * @node: The node of an entry whose hash matches.
 */
typedef bool (*il_htable_equal_fn)(const void *key, const struct il_htable_node *node);

/**
 * il_htable_init() - Make an empty table in fresh memory. Allocates nothing.
 * @table: The table. Its old contents are ignored.
 * @options: Its options, or NULL.
 *
 * Return: 0, or -EINVAL if a reserved word is set or the allocator has no alloc function.
 */
IL_API_ int il_htable_init(struct il_htable *table, const struct il_htable_options *options);

/**
 * il_htable_destroy() - Give back all of a table's memory.
 * @table: The table. It is left empty and usable, with the same allocator.
 *
 * No entry is touched, so they may have been freed already. To use one again, call
 * il_htable_clear() first or il_htable_node_init() afterwards.
 *
 * The cost is O(n / 2048) for n entries.
 */
IL_API_ void il_htable_destroy(struct il_htable *table);

/**
 * il_htable_clear() - Unlink every node, and give back the buckets that are not reserved.
 * @table: The table.
 */
IL_API_ void il_htable_clear(struct il_htable *table);

/**
 * il_htable_reserve() - Get the buckets for a number of entries now, and keep them.
 * @table: The table.
 * @count: No add calls the allocator until there are more entries. It replaces the previous
 *         reservation, so 0 cancels that.
 *
 * A @count above 2^40, or one whose buckets the machine could not hold, is refused at once. So is
 * one for whose directory the allocator has no block. After a later failure on an arena, the table
 * keeps the buckets that it got.
 *
 * Return: 0, -ENOMEM, or -EBUSY inside a _safe loop. A failure keeps the previous reservation.
 */
IL_API_ IL_MUST_CHECK_ int il_htable_reserve(struct il_htable *table, size_t count);

/**
 * il_htable_check() - Verify every chain, tag and count.
 * @table: The table. Its links are followed, so they must point to readable memory.
 *
 * Return: 0, or -EINVAL if the table is corrupt.
 */
IL_API_ IL_MUST_CHECK_ int il_htable_check(const struct il_htable *table);

IL_API_ void il_htable_add_(struct il_htable_node *node, struct il_htable *table, uint64_t hash);
IL_API_ void il_htable_replace_(struct il_htable_node *old, struct il_htable_node *node,
				struct il_htable *table);
IL_API_ struct il_htable_node *il_htable_after_(const struct il_htable *table,
						const struct il_htable_node *node);
IL_API_ struct il_htable_node *il_htable_walk_step_(struct il_htable_walk_ *walk);
IL_API_ void il_htable_walk_end_(struct il_htable_walk_ *walk);

/**
 * il_htable_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_htable_node_init(struct il_htable_node *node)
{
	node->next_ = NULL;
	node->hash = 0;
}

/**
 * il_htable_linked() - Tell whether a node is in a table.
 * @node: The node.
 *
 * Return: true if it is.
 */
static inline bool il_htable_linked(const struct il_htable_node *node)
{
	return node->next_ != NULL;
}

/**
 * il_htable_count() - Count the entries, in O(1).
 * @table: The table.
 *
 * Return: Their number.
 */
static inline size_t il_htable_count(const struct il_htable *table)
{
	return table->count_;
}

/**
 * il_htable_empty() - Tell whether a table has no entries.
 * @table: The table.
 *
 * Return: true if it has none.
 */
static inline bool il_htable_empty(const struct il_htable *table)
{
	return !table->count_;
}

/*
 * The bits that a hash sets in its bucket's tags. All of the hash is mixed in, since its high bits
 * may be zero.
 */
static inline unsigned int il_htable_tag_(uint64_t hash)
{
	static const unsigned char bits[32] = {
		0x03, 0x05, 0x09, 0x11, 0x21, 0x41, 0x81, 0x06, 0x0a, 0x12, 0x22,
		0x42, 0x82, 0x0c, 0x14, 0x24, 0x44, 0x84, 0x18, 0x28, 0x48, 0x88,
		0x30, 0x50, 0x90, 0x60, 0xa0, 0xc0, 0x15, 0x2a, 0x54, 0xa8,
	};

	return bits[(uint32_t)(hash ^ hash >> 32) * 0x9e3779b1U >> 27];
}

/* A bucket that does not exist yet is still part of the one that it will be split from. */
static inline size_t il_htable_index_(const struct il_htable *table, uint64_t hash)
{
	const size_t split = (size_t)hash & table->mask_;
	const size_t whole = (size_t)hash & table->mask_ >> 1;

	return split < table->buckets_ ? split : whole;
}

static inline struct il_htable_bucket_ *il_htable_at_(const struct il_htable *table, size_t bucket)
{
	return &table->directory_
			.segments[bucket / IL_HTABLE_SEGMENT_][bucket % IL_HTABLE_SEGMENT_];
}

static inline struct il_htable_node *il_htable_chain_next_(const struct il_htable_node *node)
{
	return node->next_ == node ? NULL : node->next_;
}

/* The first node with @hash in a chain, from @node, which is not NULL. */
static inline struct il_htable_node *il_htable_seek_(struct il_htable_node *node, uint64_t hash)
{
	while (il_unlikely_(node->hash != hash)) {
		if (node->next_ == node)
			return NULL;
		node = node->next_;
	}
	return node;
}

/*
 * Returns the next node if @node has another hash and is not the last, or else @node. One hit in
 * five needs this step, which no processor can predict. The empty asm statements make the compiler
 * load both candidates and choose without a branch.
 */
static IL_INLINE_ struct il_htable_node *il_htable_skip_(struct il_htable_node *node, uint64_t hash)
{
	struct il_htable_node *next = node->next_;

	__asm__("" : "+r"(next));
	node = node->hash == hash ? node : next;
	__asm__("" : "+r"(node));
	return node;
}

static IL_INLINE_ struct il_htable_node *il_htable_first_match_(const struct il_htable *table,
								uint64_t hash)
{
	if (il_unlikely_(!table->buckets_))
		return table->only_ ? il_htable_seek_(table->only_, hash) : NULL;

	const struct il_htable_bucket_ *bucket =
		il_htable_at_(table, il_htable_index_(table, hash));
	const unsigned int tag = il_htable_tag_(hash);

	if (tag & ~(unsigned int)bucket->tags)
		return NULL;
	return il_htable_seek_(il_htable_skip_(bucket->first, hash), hash);
}

static inline struct il_htable_node *il_htable_next_match_(const struct il_htable_node *node)
{
	struct il_htable_node *const next = il_htable_chain_next_(node);

	return next ? il_htable_seek_(next, node->hash) : NULL;
}

/* The first with @key among @node, which may be NULL, and the later nodes that have its hash. */
static IL_INLINE_ struct il_htable_node *
il_htable_first_equal_(const void *key, struct il_htable_node *node, il_htable_equal_fn equal)
{
	while (node && il_unlikely_(!equal(key, node)))
		node = il_htable_next_match_(node);
	return node;
}

/**
 * il_htable_find() - Find an entry by its key.
 * @key: Passed to @equal.
 * @table: The table.
 * @hash: The key's hash.
 * @equal: Called only for entries with that hash. It is inlined if its body is visible.
 *
 * Return: The node of the newest such entry, or NULL.
 */
static IL_INLINE_ struct il_htable_node *il_htable_find(const void *key,
							const struct il_htable *table,
							uint64_t hash, il_htable_equal_fn equal)
{
	return il_htable_first_equal_(key, il_htable_first_match_(table, hash), equal);
}

/* Searches in flight at a time: about as many cache misses as a processor can wait for. */
#define IL_HTABLE_BATCH_ 16U

/* Sets each of @nodes to the chain that may hold its hash, or to NULL, and starts to fetch it. */
static IL_INLINE_ void il_htable_fetch_chains_(const struct il_htable *table, size_t n,
					       const uint64_t *hashes,
					       struct il_htable_node **nodes)
{
	const struct il_htable_bucket_ *buckets[IL_HTABLE_BATCH_];

	if (il_unlikely_(!table->buckets_)) {
		for (size_t i = 0; i < n; i++)
			nodes[i] = table->only_;
		return;
	}
	for (size_t i = 0; i < n; i++) {
		buckets[i] = il_htable_at_(table, il_htable_index_(table, hashes[i]));
		/* One bucket in eight lies across two cache lines, so fetch both ends. */
		__builtin_prefetch(buckets[i]);
		__builtin_prefetch(&buckets[i]->tags);
	}
	for (size_t i = 0; i < n; i++) {
		const unsigned int tag = il_htable_tag_(hashes[i]);

		nodes[i] = (buckets[i]->tags & tag) == tag ? buckets[i]->first : NULL;
		if (nodes[i])
			__builtin_prefetch(nodes[i]);
	}
}

/* Fetches the buckets, then the first nodes, then the second ones. Few searches go further. */
static IL_INLINE_ size_t il_htable_find_batch_(const char *keys, size_t key_bytes, size_t n,
					       const struct il_htable *table,
					       const uint64_t *hashes, il_htable_equal_fn equal,
					       struct il_htable_node **found)
{
	size_t hits = 0;

	il_htable_fetch_chains_(table, n, hashes, found);
	for (size_t i = 0; i < n; i++) {
		if (!found[i])
			continue;
		found[i] = il_htable_skip_(found[i], hashes[i]);
		__builtin_prefetch(found[i]);
	}
	for (size_t i = 0; i < n; i++) {
		struct il_htable_node *node =
			found[i] ? il_htable_seek_(found[i], hashes[i]) : NULL;

		found[i] = il_htable_first_equal_(keys + i * key_bytes, node, equal);
		hits += found[i] != NULL;
	}
	return hits;
}

/**
 * il_htable_find_many() - Find the entries of many keys, waiting for memory once for several.
 * @keys: An array of @n keys. The address of each is passed to @equal.
 * @key_bytes: The distance from one key to the next.
 * @n: Any number. If it is 0, the arrays may be NULL.
 * @table: The table.
 * @hashes: The hash of each key.
 * @equal: As for il_htable_find().
 * @found: Receives, for each key, what il_htable_find() would return. It overlaps no other array.
 *
 * It pays for a table that is larger than the processor's caches.
 *
 * Return: The number of keys that were found.
 */
static IL_INLINE_ size_t il_htable_find_many(const void *keys, size_t key_bytes, size_t n,
					     const struct il_htable *table, const uint64_t *hashes,
					     il_htable_equal_fn equal,
					     struct il_htable_node **found)
{
	size_t hits = 0;

	for (size_t done = 0; done < n; done += IL_HTABLE_BATCH_)
		hits += il_htable_find_batch_((const char *)keys + done * key_bytes, key_bytes,
					      il_size_min_(n - done, IL_HTABLE_BATCH_), table,
					      hashes + done, equal, found + done);
	return hits;
}

/**
 * il_htable_add() - Add a node, whether or not its key is there already. Cannot fail.
 * @node: An unlinked node.
 * @table: The table that takes it.
 * @hash: The hash of its key.
 */
static inline void il_htable_add(struct il_htable_node *node, struct il_htable *table,
				 uint64_t hash)
{
	if (!IL_DEBUG_ON_(il_htable_linked(node), "node is already linked", node))
		il_htable_add_(node, table, hash);
}

/**
 * il_htable_find_add() - Add a node unless its key is there already.
 * @node: An unlinked node.
 * @table: The table that takes it.
 * @hash: The hash of its key.
 * @key: Its key, which is passed to @equal.
 * @equal: As for il_htable_find().
 *
 * Return: NULL if @node was added, or else the node that has the key.
 */
static IL_INLINE_ struct il_htable_node *il_htable_find_add(struct il_htable_node *node,
							    struct il_htable *table, uint64_t hash,
							    const void *key,
							    il_htable_equal_fn equal)
{
	struct il_htable_node *const found = il_htable_find(key, table, hash, equal);

	if (!found)
		il_htable_add(node, table, hash);
	return found;
}

/**
 * il_htable_del() - Take a node out of its table. Cannot fail.
 * @node: A node of @table, or an unlinked one, to which nothing is done. Any other is a bug.
 * @table: The table.
 *
 * To delete more than 32 nodes deep in a chain, it allocates a map of each node's predecessor,
 * which makes later deletes and replacements O(1). It walks the chain instead if the allocator
 * refuses or has no free function, or if the allocator is your own and a reservation is in force.
 *
 * The map takes 32 to 64 bytes a node when it is made, and up to 256 as the chain shortens, or more
 * where a smaller block may not be asked for. There is one block for each segment. A delete may ask
 * for a smaller block, and does without if that is refused. il_htable_replace() makes a map too,
 * but only with the default allocator.
 */
IL_API_ void il_htable_del(struct il_htable_node *node, struct il_htable *table);

/**
 * il_htable_pop() - Take any one node out of a table.
 * @table: The table.
 *
 * Amortised O(1), however many buckets are empty. It may be called wherever il_htable_del() may.
 *
 * Return: The node, now unlinked, or NULL if the table is empty.
 */
IL_API_ struct il_htable_node *il_htable_pop(struct il_htable *table);

/**
 * il_htable_replace() - Put a node in the place of one with the same key. Never resizes.
 * @old: A node of @table. It is left unlinked.
 * @node: An unlinked node. It takes over the hash.
 * @table: The table.
 */
static inline void il_htable_replace(struct il_htable_node *old, struct il_htable_node *node,
				     struct il_htable *table)
{
	if (!IL_DEBUG_ON_(il_htable_linked(node), "node is already linked", node))
		il_htable_replace_(old, node, table);
}

/**
 * il_htable_scan() - Visit the entries of one bucket, as a step of a scan that can be resumed.
 * @table: The table. It may change in any way between two steps.
 * @cursor: 0 to begin, and then what the last step returned. A scan has no other state.
 * @visit: Called with each node. It may do what the body of il_htable_for_each_entry_safe() may,
 *         such as delete or replace that node, and must return.
 * @arg: Passed to @visit.
 *
 * An entry that is in the table throughout is visited exactly once, and a replacement counts as the
 * same entry. One that is added or deleted meanwhile may be missed. An entry is visited twice only
 * if it is deleted and added again with another hash.
 *
 * A step costs the length of a chain, and may visit nothing. A scan takes O(n) steps, where n is
 * the most entries that the table has buckets for meanwhile.
 *
 * Return: The cursor for the next step, or 0 if the scan is complete.
 */
IL_API_ size_t il_htable_scan(struct il_htable *table, size_t cursor,
			      void (*visit)(struct il_htable_node *node, void *arg), void *arg);

/**
 * il_htable_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, or NULL if @node is NULL.
 */
#define il_htable_entry(node, type, member) IL_NODE_ENTRY_(il_htable_node, node, type, member)

/* The first step links the walk to the table, as only then is its address known. */
static inline struct il_htable_walk_ il_htable_walk_all_(struct il_htable *table)
{
	const struct il_htable_walk_ walk = { table, NULL, il_htable_after_(table, NULL), false };

	return walk;
}

static inline struct il_htable_walk_ il_htable_walk_hash_(struct il_htable *table, uint64_t hash)
{
	const struct il_htable_walk_ walk = { table, NULL, il_htable_first_match_(table, hash),
					      true };

	return walk;
}

struct il_htable_scan_ {
	const struct il_htable *table;
	struct il_htable_node *at;
};

static inline struct il_htable_scan_ il_htable_scan_all_(const struct il_htable *table)
{
	const struct il_htable_scan_ scan = { table, il_htable_after_(table, NULL) };

	return scan;
}

/* clang-format off */
#define IL_HTABLE_SET_(pos, node, member)               \
	((pos) = (__typeof__(pos))il_container_or_null_( \
		node, IL_NODE_OFFSET_(il_htable_node, __typeof__(*(pos)), member)))

#define IL_HTABLE_POSSIBLE_(at, pos, table, member, hash)                     \
	for (struct il_htable_node *at = il_htable_first_match_(table, hash); \
	     IL_HTABLE_SET_(pos, at, member) != NULL; (at) = il_htable_next_match_(at))

#define IL_HTABLE_ALL_(scan, pos, from, member)                       \
	for (struct il_htable_scan_ scan = il_htable_scan_all_(from); \
	     IL_HTABLE_SET_(pos, (scan).at, member) != NULL;          \
	     (scan).at = il_htable_after_((scan).table, (scan).at))

#define IL_HTABLE_SAFE_(walk, pos, next, start, member)                    \
	for (struct il_htable_walk_ walk                                   \
		__attribute__((__cleanup__(il_htable_walk_end_))) = start; \
	     IL_HTABLE_SET_(pos, il_htable_walk_step_(&(walk)), member),   \
	     IL_HTABLE_SET_(next, (walk).ahead, member), (void)(next), (pos) != NULL;)
/* clang-format on */

/**
 * il_htable_for_each_possible() - Walk the entries that have a hash, newest first.
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The table. A body that changes it must then leave the loop.
 * @member: The node's name in the entry.
 * @hash: The hash. Different keys may share one, so the body must still compare the key.
 */
#define il_htable_for_each_possible(pos, table, member, hash) \
	IL_HTABLE_POSSIBLE_(IL_UNIQUE_(il_at), pos, table, member, hash)

/**
 * il_htable_for_each_entry() - Walk all entries, in no particular order.
 * @pos: The cursor: a pointer to the entry's type.
 * @table: The table. A body that changes it must then leave the loop.
 * @member: The node's name in the entry.
 */
#define il_htable_for_each_entry(pos, table, member) \
	IL_HTABLE_ALL_(IL_UNIQUE_(il_scan), pos, table, member)

/**
 * il_htable_for_each_entry_safe() - Walk all entries while changing the table.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, set to the entry that would follow. The loop never relies on it.
 * @table: The table.
 * @member: The node's name in the entry.
 *
 * The body may delete and free any entries, not only @pos, and each survivor is seen once. One that
 * it adds may or may not be seen. Resizing waits until the loop is left, by any means but longjmp()
 * or the end of the thread, which must not be used: the table points to the loop's state. These
 * loops may nest.
 */
#define il_htable_for_each_entry_safe(pos, next, table, member) \
	IL_HTABLE_SAFE_(IL_UNIQUE_(il_walk), pos, next, il_htable_walk_all_(table), member)

/**
 * il_htable_for_each_possible_safe() - Walk the entries that have a hash while changing the table.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor.
 * @table: The table.
 * @member: The node's name in the entry.
 * @hash: The hash.
 *
 * The rules are those of il_htable_for_each_entry_safe().
 */
#define il_htable_for_each_possible_safe(pos, next, table, member, hash) \
	IL_HTABLE_SAFE_(IL_UNIQUE_(il_walk), pos, next, il_htable_walk_hash_(table, hash), member)

IL_END_DECLS_

#endif
