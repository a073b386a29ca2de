/* SPDX-License-Identifier: MIT */
/*
 * A prefix tree whose nodes live inside your structs: a set of bit strings, searched by exact or
 * longest match, and walked in order.
 *
 * A key is the first so many bits at an address, from the top bit of the first byte on, as in an IP
 * address in network order. The rest of its last byte is ignored, and no later byte is read. A key
 * may have no bits, and its address may then be NULL. Keys sort bit by bit, and a key comes before
 * those that it is a prefix of. A node points at its key and does not copy it, so the bits must
 * stay readable and unchanged while the node is linked.
 *
 * Adding and searching are O(k) for keys of up to k bits, however many nodes there are. Deleting
 * and replacing are O(1), and a whole walk is O(n). Nothing allocates or recurses: each node
 * carries a branch of 16 ways for the trie to use, which makes it 192 bytes on a 64-bit machine. An
 * empty trie and an unlinked node are all-zero. No node points at the head, so a head may be moved
 * at any time.
 *
 * Any number of threads may read a trie at once. One that changes it needs the trie to itself.
 *
 * Under IL_DEBUG, whatever changes a trie checks the links of the node that it is given, and that a
 * linked one is in this trie, in O(k).
 */
#ifndef IL_TRIE_H_
#define IL_TRIE_H_

#include <inlay/bug.h>
#include <inlay/container_of.h>

IL_BEGIN_DECLS_

#define IL_TRIE_SLOTS_ 16U

/**
 * struct il_trie_node - The link to embed, one for each trie that an entry is in at a time.
 * @key: The address of the key, or NULL while unlinked. If the key moves and the node does not,
 *       store its new address here; that counts as a change to the trie.
 * @bits: The length of the key, or 0 while unlinked. Only read it.
 */
struct il_trie_node {
	const void *key;
	uint32_t bits;
	/* private: */
	uint8_t digit_;		      /* the key's digit in the branch of holder_ */
	uint8_t slot_;		      /* the slot of parent_ that leads to this node's branch */
	uint64_t lead_;		      /* the first 64 bits of the key */
	struct il_trie_node *holder_; /* carries the branch that this node is a leaf of */
	struct il_trie_node *next_short_;

	/* The branch that this node carries. The library's lib/trie.h explains it. */
	uint32_t start_;
	uint16_t used_;
	uint16_t covered_;
	union {
		struct il_trie_node *parent_;
		struct il_trie_node *prev_spare_;
	};
	union {
		struct il_trie_node *shorts_;
		struct il_trie_node *next_spare_;
	};
	uintptr_t slots_[IL_TRIE_SLOTS_];
};

/**
 * struct il_trie - The head of a trie.
 * @top_: The node that carries the top branch. Internal.
 * @spares_: The first of the nodes whose branches are not in use. Internal.
 */
struct il_trie {
	struct il_trie_node *top_;
	struct il_trie_node *spares_;
};

/**
 * define IL_TRIE_MAX_BITS - The length of the longest key that a node can have: 2^31 - 1 bits.
 */
#define IL_TRIE_MAX_BITS 0x7fffffffU

/* clang-format off */
/**
 * define IL_TRIE_INIT - The initialiser of an empty trie.
 */
#define IL_TRIE_INIT { NULL, NULL }

/**
 * define IL_TRIE_NODE_INIT - The initialiser of an unlinked node.
 */
#define IL_TRIE_NODE_INIT { NULL, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, { NULL }, { NULL }, { 0 } }
/* clang-format on */

IL_API_ struct il_trie_node *il_trie_find_add_(struct il_trie_node *node, struct il_trie *trie,
					       const void *key, uint32_t bits);
IL_API_ void il_trie_del_(struct il_trie_node *node, struct il_trie *trie);
IL_API_ void il_trie_replace_(struct il_trie_node *old, struct il_trie_node *node,
			      struct il_trie *trie, const void *key);
IL_API_ bool il_trie_holds_(const struct il_trie_node *node, const struct il_trie *trie);
IL_API_ bool il_trie_has_key_(const struct il_trie_node *node, const void *key);

/**
 * il_trie_node_init() - Mark a node in fresh memory as unlinked.
 * @node: The node. Its old contents are ignored.
 */
static inline void il_trie_node_init(struct il_trie_node *node)
{
	__builtin_memset(node, 0, sizeof(*node));
}

/**
 * il_trie_init() - Make a head in fresh memory an empty trie.
 * @trie: The head. Its old contents are ignored.
 */
static inline void il_trie_init(struct il_trie *trie)
{
	trie->top_ = NULL;
	trie->spares_ = NULL;
}

/**
 * il_trie_empty() - Test whether a trie has no nodes.
 * @trie: The trie.
 *
 * Return: True if it has none.
 */
static inline bool il_trie_empty(const struct il_trie *trie)
{
	return !trie->top_;
}

/**
 * il_trie_linked() - Test whether a node is in a trie.
 * @node: The node.
 *
 * Return: True if it is in any.
 */
static inline bool il_trie_linked(const struct il_trie_node *node)
{
	return node->holder_ != NULL;
}

/**
 * il_trie_find() - Find the node that has exactly a key.
 * @key: The key.
 * @trie: The trie.
 * @bits: The key's length.
 *
 * Return: The node, or NULL.
 */
IL_API_ struct il_trie_node *il_trie_find(const void *key, const struct il_trie *trie, size_t bits);

/**
 * il_trie_find_longest() - Find the longest prefix of a key that a trie has.
 * @key: The key, such as an address to route.
 * @trie: The trie.
 * @bits: The key's length. Pass one less than the length of a match to get the next shorter match.
 *
 * Return: The node, whose key may be all of @key or have no bits, or NULL if there is none.
 */
IL_API_ struct il_trie_node *il_trie_find_longest(const void *key, const struct il_trie *trie,
						  size_t bits);

/**
 * il_trie_find_longest_many() - Do il_trie_find_longest() for several keys of one length.
 * @keys: The first key.
 * @key_bytes: The distance from one key to the next.
 * @n: The number of keys, which may be any. If it is 0, the arrays may be NULL.
 * @trie: The trie.
 * @bits: The length of each key.
 * @found: Receives the node for each key, or NULL. It must not overlap @keys.
 *
 * The searches take turns, so that they wait for memory together. That is faster in a trie too large
 * for the processor's caches, and slower in a small one.
 *
 * Return: How many keys had a match.
 */
IL_API_ size_t il_trie_find_longest_many(const void *keys, size_t key_bytes, size_t n,
					 const struct il_trie *trie, size_t bits,
					 struct il_trie_node **found);

/**
 * il_trie_find_add() - Add a node unless one has its key.
 * @node: An unlinked node.
 * @trie: The trie.
 * @key: The key, usually a member of the same entry. The node keeps this pointer.
 * @bits: The key's length. More than IL_TRIE_MAX_BITS goes to the bug handler.
 *
 * Return: NULL if @node was added, or else the node that has the key, with nothing changed. If the
 * bug handler was called and returned, @node itself.
 */
static inline struct il_trie_node *il_trie_find_add(struct il_trie_node *node, struct il_trie *trie,
						    const void *key, size_t bits)
{
	if (IL_BUG_ON_(bits > IL_TRIE_MAX_BITS, "key is longer than IL_TRIE_MAX_BITS", node) ||
	    IL_DEBUG_ON_(il_trie_linked(node), "node is already linked, or was never zeroed",
			 node) ||
	    IL_DEBUG_ON_(bits && !key, "key is NULL", node))
		return node;
	return il_trie_find_add_(node, trie, key, (uint32_t)bits);
}

static IL_INLINE_ bool il_trie_stray_(const struct il_trie_node *node, const struct il_trie *trie,
				      const char *where)
{
	return IL_DEBUG_ &&
	       il_bug_if_(!il_trie_holds_(node, trie),
			  "node is not in this trie, or corrupt trie links", where, node);
}

/**
 * il_trie_del() - Take a node out of its trie and leave it unlinked, in O(1).
 * @node: A node of @trie, or an unlinked one, to which nothing is done.
 * @trie: The trie.
 */
static inline void il_trie_del(struct il_trie_node *node, struct il_trie *trie)
{
	if (il_trie_linked(node) && !il_trie_stray_(node, trie, __func__))
		il_trie_del_(node, trie);
}

/**
 * il_trie_replace() - Put a node in the place of another, in O(1).
 * @old: A node of @trie, whose key is still readable. It is left unlinked.
 * @node: An unlinked node.
 * @trie: The trie.
 * @key: The key for @node to keep, with the same bits as that of @old. When an entry that contains
 *       its key has been copied, this is the key in the copy.
 */
static inline void il_trie_replace(struct il_trie_node *old, struct il_trie_node *node,
				   struct il_trie *trie, const void *key)
{
	if (IL_DEBUG_ON_(il_trie_linked(node), "node is already linked, or was never zeroed",
			 node) ||
	    il_trie_stray_(old, trie, __func__) ||
	    IL_DEBUG_ON_(!il_trie_has_key_(old, key), "key differs from the old node's", node))
		return;
	il_trie_replace_(old, node, trie, key);
}

/**
 * il_trie_first_under() - Get the first node whose key starts with a prefix.
 * @prefix: The prefix. A key that equals it counts, and comes first.
 * @trie: The trie.
 * @bits: The prefix's length.
 *
 * Return: The node, or NULL.
 */
IL_API_ struct il_trie_node *il_trie_first_under(const void *prefix, const struct il_trie *trie,
						 size_t bits);

/**
 * il_trie_next_under() - Get the next node in order, if it is under the same prefix.
 * @node: The node.
 * @bits: The length of the prefix, which is the start of @node's key.
 *
 * Return: The next, or NULL if @node is the last under that prefix or is unlinked.
 */
IL_API_ struct il_trie_node *il_trie_next_under(const struct il_trie_node *node, size_t bits);

/**
 * il_trie_first() - Get the first node in order.
 * @trie: The trie.
 *
 * Return: The node, or NULL if @trie is empty.
 */
static inline struct il_trie_node *il_trie_first(const struct il_trie *trie)
{
	return il_trie_first_under(NULL, trie, 0);
}

/**
 * il_trie_next() - Get the next node in order.
 * @node: The node.
 *
 * Return: The next, or NULL if @node is the last or unlinked.
 */
static inline struct il_trie_node *il_trie_next(const struct il_trie_node *node)
{
	return il_trie_next_under(node, 0);
}

/**
 * il_trie_check() - Verify a trie's links, and that each key is in its place, in O(n k).
 * @trie: The trie. Its links may be wrong or form cycles, but must be NULL or point at nodes.
 *
 * Return: 0 if the trie is sound, or -EINVAL.
 */
IL_API_ int il_trie_check(const struct il_trie *trie);

/**
 * il_trie_entry() - Get the entry that a node is embedded in.
 * @node: The node, or NULL.
 * @type: The type of the entry.
 * @member: The node's name in the entry.
 *
 * Return: The entry, const if @node points to const, or NULL if @node is NULL.
 */
#define il_trie_entry(node, type, member) IL_NODE_ENTRY_(il_trie_node, node, type, member)

/* What a loop keeps, so that it evaluates its arguments once. */
struct il_trie_walk_ {
	struct il_trie_node *at;
	size_t bits;
};

static inline struct il_trie_walk_ il_trie_walk_under_(const void *prefix,
						       const struct il_trie *trie, size_t bits)
{
	const struct il_trie_walk_ walk = { il_trie_first_under(prefix, trie, bits), bits };

	return walk;
}

static inline struct il_trie_node *il_trie_walk_step_(struct il_trie_walk_ *walk)
{
	if (walk->at)
		walk->at = il_trie_next_under(walk->at, walk->bits);
	return walk->at;
}

/* clang-format off */
#define IL_TRIE_SET_(pos, node, member)                 \
	((pos) = (__typeof__(pos))il_container_or_null_( \
		node, IL_NODE_OFFSET_(il_trie_node, __typeof__(*(pos)), member)))

#define IL_TRIE_LOOP_(walk, pos, trie, prefix, bits, member)                      \
	for (struct il_trie_walk_ walk = il_trie_walk_under_(prefix, trie, bits); \
	     IL_TRIE_SET_(pos, (walk).at, member) != NULL; il_trie_walk_step_(&(walk)))

#define IL_TRIE_SAFE_(walk, pos, next, trie, prefix, bits, member)                \
	for (struct il_trie_walk_ walk = il_trie_walk_under_(prefix, trie, bits); \
	     IL_TRIE_SET_(pos, (walk).at, member),                                \
	     IL_TRIE_SET_(next, il_trie_walk_step_(&(walk)), member), (void)(next), (pos) != NULL;)
/* clang-format on */

/**
 * il_trie_for_each_entry() - Walk all entries in order.
 * @pos: The cursor: a pointer to the entry's type. NULL after a whole walk, as in every loop here.
 * @trie: The trie.
 * @member: The node's name in the entry.
 */
#define il_trie_for_each_entry(pos, trie, member) \
	IL_TRIE_LOOP_(IL_UNIQUE_(il_walk), pos, trie, NULL, 0, member)

/**
 * il_trie_for_each_entry_safe() - Walk all entries in order.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete or replace @pos.
 * @trie: The trie.
 * @member: The node's name in the entry.
 *
 * The body may free @pos only after that, since a linked node carries a part of the trie.
 */
#define il_trie_for_each_entry_safe(pos, next, trie, member) \
	IL_TRIE_SAFE_(IL_UNIQUE_(il_walk), pos, next, trie, NULL, 0, member)

/**
 * il_trie_for_each_under() - Walk in order the entries whose keys start with a prefix.
 * @pos: The cursor: a pointer to the entry's type.
 * @trie: The trie.
 * @prefix: The prefix, which is read only before the first turn. A key that equals it counts.
 * @bits: The prefix's length.
 * @member: The node's name in the entry.
 */
#define il_trie_for_each_under(pos, trie, prefix, bits, member) \
	IL_TRIE_LOOP_(IL_UNIQUE_(il_walk), pos, trie, prefix, bits, member)

/**
 * il_trie_for_each_under_safe() - Walk in order the entries whose keys start with a prefix.
 * @pos: The cursor: a pointer to the entry's type.
 * @next: A second cursor, kept one step ahead so that the body may delete or replace @pos.
 * @trie: The trie.
 * @prefix: The prefix. It may lie in an entry that the body frees.
 * @bits: The prefix's length.
 * @member: The node's name in the entry.
 */
#define il_trie_for_each_under_safe(pos, next, trie, prefix, bits, member) \
	IL_TRIE_SAFE_(IL_UNIQUE_(il_walk), pos, next, trie, prefix, bits, member)

IL_END_DECLS_

#endif
