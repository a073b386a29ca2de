/* SPDX-License-Identifier: MIT */
/*
 * The shape of a trie, for the files that search, change and check it.
 *
 * Each node is a leaf, and also carries a branch that may be used anywhere in the trie. The keys
 * under a branch agree in their first start_ bits, and the branch sorts them by the next four,
 * which are a key's digit there. A branch has two kinds of item:
 *
 *  - A slot for each digit, which leads to one leaf or to a later branch. used_ says which do.
 *  - A sorted list of shorts, the leaves whose keys end before the digit is whole. A short covers
 *    the digits that start with its last bits, and covered_ says which digits any short covers. A
 *    slot that is not used repeats the longest short that covers it, to spare a search the list.
 *
 * The top branch starts at bit 0, and every other has two items or more. So n leaves need n
 * branches at most. Those that are not needed are the spares, and are on a list from the head.
 */
#ifndef IL_LIB_TRIE_H_
#define IL_LIB_TRIE_H_

#include <inlay/trie.h>

#define TRIE_DIGIT_BITS 4U
#define TRIE_LEAD_BITS 64U

/*
 * A link is a node's address with a tag in its low bits. The tag is 0 for the node's leaf. For its
 * branch, the tag is how many digits later than its parent that starts, so that a search need read
 * nothing of a branch but one slot. TRIE_FAR stands for that many or more.
 */
#define TRIE_FAR ((uintptr_t)IL_ALIGNOF_(struct il_trie_node) - 1)

IL_STATIC_ASSERT_(IL_TRIE_SLOTS_ == 1U << TRIE_DIGIT_BITS, "a slot for each digit");
IL_STATIC_ASSERT_(TRIE_FAR, "room for a tag");

static inline uint32_t trie_tag(uintptr_t link)
{
	return (uint32_t)(link & TRIE_FAR);
}

static inline bool trie_is_branch(uintptr_t link)
{
	return trie_tag(link) != 0;
}

static inline struct il_trie_node *trie_node(uintptr_t link)
{
	return (struct il_trie_node *)(link & ~TRIE_FAR);
}

static inline uintptr_t trie_leaf_link(const struct il_trie_node *leaf)
{
	return (uintptr_t)leaf;
}

static inline uintptr_t trie_branch_link(const struct il_trie_node *branch)
{
	const uint32_t digits = (branch->start_ - branch->parent_->start_) / TRIE_DIGIT_BITS;

	return (uintptr_t)branch | il_size_min_(digits, TRIE_FAR);
}

static inline bool trie_is_spare(const struct il_trie_node *branch)
{
	return !branch->used_ && !branch->covered_;
}

static inline bool trie_uses(const struct il_trie_node *branch, unsigned int digit)
{
	return (unsigned int)branch->used_ >> digit & 1;
}

/* Whether a key of @bits bits has no whole digit at @start. */
static inline bool trie_is_short(uint32_t bits, uint32_t start)
{
	return bits < start + TRIE_DIGIT_BITS;
}

/* The digit at @start, which must lie at least partly in @key. */
static inline unsigned int trie_whole_digit(const void *key, uint32_t start)
{
	const unsigned char *const bytes = key;

	return (unsigned int)bytes[start / 8] >> (~start & TRIE_DIGIT_BITS) & (IL_TRIE_SLOTS_ - 1);
}

/* The digit at @start, with zeros for the bits that @key does not have. */
static inline unsigned int trie_digit(const void *key, uint32_t bits, uint32_t start)
{
	if (bits <= start)
		return 0;

	const uint32_t missing = trie_is_short(bits, start) ? start + TRIE_DIGIT_BITS - bits : 0;

	return trie_whole_digit(key, start) >> missing << missing;
}

/* The digits that the short @leaf covers, as a mask. */
static inline unsigned int trie_cover(const struct il_trie_node *leaf)
{
	const unsigned int digits = IL_TRIE_SLOTS_ >> leaf->bits % TRIE_DIGIT_BITS;

	return ((1U << digits) - 1) << leaf->digit_;
}

/* Whether the short @leaf sorts before a key of the same branch, with @digit and @bits bits. */
static inline bool trie_short_before(const struct il_trie_node *leaf, unsigned int digit,
				     uint32_t bits)
{
	return leaf->digit_ < digit || (leaf->digit_ == digit && leaf->bits < bits);
}

/* Whether @branch, which has an item, has no second one. */
static inline bool trie_has_one_item(const struct il_trie_node *branch)
{
	if (branch->shorts_)
		return !branch->used_ && !branch->shorts_->next_short_;
	return !(branch->used_ & (branch->used_ - 1));
}

static inline uint32_t trie_load32(const unsigned char *bytes)
{
	return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
	       bytes[3];
}

/* The first 64 bits of @key as a number, with zeros for those that it does not have. */
static IL_INLINE_ uint64_t trie_lead(const void *key, size_t bits)
{
	const unsigned char *const bytes = key;
	uint64_t lead = 0;

	if (bits >= TRIE_LEAD_BITS)
		return (uint64_t)trie_load32(bytes) << 32 | trie_load32(bytes + 4);
	if (bits == 32)
		return (uint64_t)trie_load32(bytes) << 32;
	for (size_t at = 0; at < bits; at += 8)
		lead |= (uint64_t)bytes[at / 8] << (TRIE_LEAD_BITS - 8 - at);
	return lead & ~(~(uint64_t)0 >> bits);
}

static inline size_t trie_common_lead(uint64_t a, uint64_t b)
{
	if (a == b)
		return TRIE_LEAD_BITS;
#if __SIZEOF_POINTER__ == 8
	return (size_t)__builtin_clzll(a ^ b);
#else
	/* The built-in would call a helper that a small machine need not have. */
	uint32_t differ = (uint32_t)((a ^ b) >> 32);
	size_t common = 0;

	if (!differ) {
		differ = (uint32_t)(a ^ b);
		common = 32;
	}
	for (unsigned int half = 16; half; half /= 2)
		if (!(differ << common % 32 >> (32 - half)))
			common += half;
	return common;
#endif
}

/*
 * The number of bits that the key of @leaf and @key have in common at their start. Most searches
 * are settled by lead_, and never wait for the memory of the leaf's key.
 */
static IL_INLINE_ uint32_t trie_common(const struct il_trie_node *leaf, const void *key,
				       uint32_t bits)
{
	const unsigned char *const a = leaf->key, *const b = key;
	const size_t most = il_size_min_(leaf->bits, bits);
	size_t common = trie_common_lead(leaf->lead_, trie_lead(key, bits));

	for (size_t at = TRIE_LEAD_BITS; il_unlikely_(common == at && at < most);
	     at += TRIE_LEAD_BITS)
		common += trie_common_lead(trie_lead(a + at / 8, most - at),
					   trie_lead(b + at / 8, most - at));
	return (uint32_t)il_size_min_(common, most);
}

static inline bool trie_is_prefix(const struct il_trie_node *leaf, const void *key, uint32_t bits)
{
	return trie_common(leaf, key, bits) == leaf->bits;
}

/* Where a search stands: in @branch, which starts at bit @start, about to follow @link. */
struct trie_path {
	struct il_trie_node *branch;
	uintptr_t link; /* the slot of the key's digit, or 0 if the key is short here */
	uint32_t start;
};

static IL_INLINE_ struct trie_path trie_enter(struct il_trie_node *branch, uint32_t start,
					      const void *key, uint32_t bits)
{
	struct trie_path path = { branch, 0, start };

	if (il_likely_(!trie_is_short(bits, start)))
		path.link = branch->slots_[trie_whole_digit(key, start)];
	return path;
}

/* Follows a link to a branch. */
static IL_INLINE_ struct trie_path trie_step(struct trie_path path, const void *key, uint32_t bits)
{
	struct il_trie_node *const branch = trie_node(path.link);

	if (il_unlikely_(trie_tag(path.link) == TRIE_FAR))
		return trie_enter(branch, branch->start_, key, bits);
	return trie_enter(branch, path.start + trie_tag(path.link) * TRIE_DIGIT_BITS, key, bits);
}

/*
 * Follows @key from @branch to its last branch. The bits between branches are skipped unseen, so
 * what is found there must still be compared with @key.
 */
static IL_INLINE_ struct trie_path trie_descend_from(struct il_trie_node *branch, uint32_t start,
						     const void *key, uint32_t bits)
{
	struct trie_path path = trie_enter(branch, start, key, bits);

	while (trie_is_branch(path.link))
		path = trie_step(path, key, bits);
	return path;
}

static IL_INLINE_ struct trie_path trie_descend(const struct il_trie *trie, const void *key,
						uint32_t bits)
{
	return trie_descend_from(trie->top_, 0, key, bits);
}

/*
 * The link to whichever sorts first: the short @leaf, which may be NULL, or the first used slot of
 * @branch from @digit on. 0 if there is neither.
 */
static inline uintptr_t trie_earlier(const struct il_trie_node *branch,
				     const struct il_trie_node *leaf, unsigned int digit)
{
	const unsigned int later = (unsigned int)branch->used_ >> digit;

	if (!later)
		return trie_leaf_link(leaf);
	digit += (unsigned int)__builtin_ctz(later);
	return leaf && leaf->digit_ <= digit ? trie_leaf_link(leaf) : branch->slots_[digit];
}

static inline uintptr_t trie_first_item(const struct il_trie_node *branch)
{
	return trie_earlier(branch, branch->shorts_, 0);
}

static inline struct il_trie_node *trie_first_leaf(uintptr_t link)
{
	while (trie_is_branch(link))
		link = trie_first_item(trie_node(link));
	return trie_node(link);
}

#endif
