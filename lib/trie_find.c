// SPDX-License-Identifier: MIT
/* Searching and walking a trie. trie.h defines the terms. */
#include "trie.h"

/* How many searches take turns in il_trie_find_longest_many(). */
#define TRIE_LANES 16U

/* The first item of @branch that does not sort before a key with @digit and @bits bits, or 0. */
static uintptr_t trie_item_from(const struct il_trie_node *branch, unsigned int digit,
				uint32_t bits)
{
	const struct il_trie_node *leaf = branch->shorts_;

	while (leaf && trie_short_before(leaf, digit, bits))
		leaf = leaf->next_short_;
	return trie_earlier(branch, leaf, digit);
}

/* The first item under @prefix, if there is any. If not, this is 0 or some other item. */
static uintptr_t trie_seek(const struct il_trie *trie, const void *prefix, uint32_t bits)
{
	const struct trie_path path = trie_descend(trie, prefix, bits);

	if (!trie_is_short(bits, path.start))
		return path.link;
	return trie_item_from(path.branch, trie_digit(prefix, bits, path.start), bits);
}

struct il_trie_node *il_trie_find(const void *key, const struct il_trie *trie, size_t bits)
{
	if (il_trie_empty(trie) || bits > IL_TRIE_MAX_BITS)
		return NULL;

	const uintptr_t link = trie_seek(trie, key, (uint32_t)bits);
	struct il_trie_node *const leaf = trie_is_branch(link) ? NULL : trie_node(link);

	return leaf && leaf->bits == bits && trie_is_prefix(leaf, key, leaf->bits) ? leaf : NULL;
}

/* The longest short of @branch that covers the digit of @key and has no more than @bits bits. */
static struct il_trie_node *trie_longest_short(const struct il_trie_node *branch, const void *key,
					       uint32_t bits)
{
	const unsigned int digit = trie_digit(key, bits, branch->start_);
	struct il_trie_node *longest = NULL;

	if (bits < branch->start_ || !((unsigned int)branch->covered_ >> digit & 1))
		return NULL;
	for (struct il_trie_node *leaf = branch->shorts_; leaf && leaf->digit_ <= digit;
	     leaf = leaf->next_short_)
		if (leaf->bits <= bits && trie_cover(leaf) >> digit & 1)
			longest = leaf;
	return longest;
}

/*
 * The longest prefix of @key, whose descent ended in @path. If the first leaf tried is no prefix,
 * @bits is cut to what it shares with @key. Any short found within those bits then matches, so no
 * more than two leaves are compared.
 */
static IL_INLINE_ struct il_trie_node *trie_longest(struct trie_path path, const void *key,
						    uint32_t bits)
{
	struct il_trie_node *leaf = trie_node(path.link);

	for (const struct il_trie_node *branch = path.branch;; branch = branch->parent_) {
		if (leaf) {
			bits = trie_common(leaf, key, bits);
			if (il_likely_(bits == leaf->bits))
				return leaf;
		}
		if (!branch)
			return NULL;
		leaf = trie_longest_short(branch, key, bits);
	}
}

/* il_trie_find_longest() from @branch on. Out of line, so that its caller saves few registers. */
static __attribute__((__noinline__)) struct il_trie_node *
trie_longest_from(struct il_trie_node *branch, const void *key, size_t bits)
{
	const uint32_t length = (uint32_t)il_size_min_(bits, IL_TRIE_MAX_BITS);

	return trie_longest(trie_descend_from(branch, branch->start_, key, length), key, length);
}

/* The digit of @lead that ends before bit @end. A rotation, which most machines do in one step. */
static IL_INLINE_ size_t trie_lead_digit(uint64_t lead, size_t end)
{
	return (lead << end % TRIE_LEAD_BITS | lead >> -end % TRIE_LEAD_BITS) % IL_TRIE_SLOTS_;
}

/* Whether @leaf, which may be NULL, has from 1 to @bits bits, and @lead starts with them. */
static IL_INLINE_ bool trie_starts_lead(const struct il_trie_node *leaf, uint64_t lead, size_t bits)
{
	return leaf && leaf->bits - 1 < bits &&
	       !((leaf->lead_ ^ lead) >> (TRIE_LEAD_BITS - leaf->bits));
}

/*
 * Most searches for an address end within its first 64 bits, at a leaf that matches. Those are done
 * here in a register, and trie_longest_from() finishes the others. Every instruction counts in a
 * large trie: the fewer wait for a cache miss, the sooner the processor starts on the next search.
 */
struct il_trie_node *il_trie_find_longest(const void *key, const struct il_trie *trie, size_t bits)
{
	struct il_trie_node *branch = trie->top_;
	size_t end = TRIE_DIGIT_BITS; /* of the digit of @branch */

	if (!branch)
		return NULL;
	if (bits < end)
		return trie_longest_from(branch, key, bits);

	const size_t lead_bits = il_size_min_(bits, TRIE_LEAD_BITS);
	const uint64_t lead = trie_lead(key, lead_bits);
	uintptr_t link = branch->slots_[trie_lead_digit(lead, end)];

	while (trie_is_branch(link)) {
		branch = trie_node(link);
		/* The node that carries the last branch is often the leaf too. */
		__builtin_prefetch(&branch->lead_);
		end += (size_t)trie_tag(link) * TRIE_DIGIT_BITS;
		if (il_unlikely_(trie_tag(link) == TRIE_FAR) || il_unlikely_(end > lead_bits))
			return trie_longest_from(branch, key, bits);
		link = branch->slots_[trie_lead_digit(lead, end)];
	}
	if (il_likely_(trie_starts_lead(trie_node(link), lead, lead_bits)))
		return trie_node(link);
	return trie_longest_from(branch, key, bits);
}

/* Starts to fetch what the search at @path reads next. */
static IL_INLINE_ void trie_prefetch(struct trie_path path, const void *key, uint32_t bits)
{
	const struct il_trie_node *const node = trie_node(path.link);
	const uint32_t start = path.start + trie_tag(path.link) * TRIE_DIGIT_BITS;

	if (!trie_is_branch(path.link)) {
		if (node) {
			__builtin_prefetch(&node->bits);
			__builtin_prefetch(&node->lead_);
		}
	} else if (trie_tag(path.link) != TRIE_FAR && !trie_is_short(bits, start)) {
		__builtin_prefetch(&node->slots_[trie_whole_digit(key, start)]);
	} else {
		__builtin_prefetch(&node->start_);
	}
}

/* trie_descend() for up to TRIE_LANES keys. Each pass takes every unfinished one a step down. */
static void trie_descend_many(const struct il_trie *trie, const char *keys, size_t key_bytes,
			      size_t n, uint32_t bits, struct trie_path *paths)
{
	bool moved;

	for (size_t i = 0; i < n; i++)
		paths[i] = trie_enter(trie->top_, 0, keys + i * key_bytes, bits);
	do {
		moved = false;
		for (size_t i = 0; i < n; i++) {
			if (trie_is_branch(paths[i].link)) {
				paths[i] = trie_step(paths[i], keys + i * key_bytes, bits);
				trie_prefetch(paths[i], keys + i * key_bytes, bits);
				moved = true;
			}
		}
	} while (moved);
}

size_t il_trie_find_longest_many(const void *keys, size_t key_bytes, size_t n,
				 const struct il_trie *trie, size_t bits,
				 struct il_trie_node **found)
{
	const uint32_t length = (uint32_t)il_size_min_(bits, IL_TRIE_MAX_BITS);
	size_t matches = 0;

	if (il_trie_empty(trie)) {
		for (size_t i = 0; i < n; i++)
			found[i] = NULL;
		return 0;
	}
	for (size_t done = 0; done < n; done += TRIE_LANES) {
		const char *const first = (const char *)keys + done * key_bytes;
		const size_t lanes = il_size_min_(n - done, TRIE_LANES);
		struct trie_path paths[TRIE_LANES];

		trie_descend_many(trie, first, key_bytes, lanes, length, paths);
		for (size_t i = 0; i < lanes; i++) {
			found[done + i] = trie_longest(paths[i], first + i * key_bytes, length);
			matches += found[done + i] != NULL;
		}
	}
	return matches;
}

struct il_trie_node *il_trie_first_under(const void *prefix, const struct il_trie *trie,
					 size_t bits)
{
	if (il_trie_empty(trie) || bits > IL_TRIE_MAX_BITS)
		return NULL;

	struct il_trie_node *const leaf = trie_first_leaf(trie_seek(trie, prefix, (uint32_t)bits));

	return leaf && trie_common(leaf, prefix, (uint32_t)bits) == bits ? leaf : NULL;
}

struct il_trie_node *il_trie_next_under(const struct il_trie_node *node, size_t bits)
{
	if (!il_trie_linked(node) || bits > node->bits)
		return NULL;

	const struct il_trie_node *branch = node->holder_;
	unsigned int digit = node->digit_;
	uintptr_t next = trie_is_short(node->bits, branch->start_) ?
				 trie_earlier(branch, node->next_short_, digit) :
				 trie_item_from(branch, digit + 1, 0);

	while (!next) {
		if (branch->start_ <= bits)
			return NULL;
		digit = branch->slot_;
		branch = branch->parent_;
		next = trie_item_from(branch, digit + 1, 0);
	}
	if (bits > branch->start_) {
		/* The keys of @node and @next diverge in this digit, perhaps inside the prefix. */
		const struct il_trie_node *const item = trie_node(next);
		const unsigned int differ =
			digit ^ (trie_is_branch(next) ? item->slot_ : item->digit_);

		if (!trie_is_short((uint32_t)bits, branch->start_) ||
		    differ >= IL_TRIE_SLOTS_ >> bits % TRIE_DIGIT_BITS)
			return NULL;
	}
	return trie_first_leaf(next);
}
