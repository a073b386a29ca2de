/* SPDX-License-Identifier: MIT */
/*
 * The members that IL_LINKS() has declared for a cache: clearing them in a new object, and finding
 * one that is still in use when the object is freed.
 */
#ifndef IL_LIB_SLAB_LINKS_H_
#define IL_LIB_SLAB_LINKS_H_

#include <inlay/links.h>

#include <string.h>

#define il_links_for_each(link, links) \
	for (const struct il_link_ *link = (links)->members_; link->kind; link++)

/* In IL_LINK_TYPES_, nodes and timers have odd kinds, and heads have even ones. */
static inline bool il_link_is_node(const struct il_link_ *link)
{
	return link->kind % 2;
}

static IL_INLINE_ bool il_link_in_use(const struct il_link_ *link, const void *object)
{
	return il_link_in_use_((const char *)object + link->offset, link->kind);
}

/* The least size of an object with @links, which may be NULL. SIZE_MAX if a kind is unknown. */
size_t il_links_extent(const struct il_links *links);

/* Copies @links and their names into one block from malloc(). NULL if there is no memory. */
struct il_links *il_links_copy(const struct il_links *links);

bool il_links_have_node(const struct il_links *links);

/* Zeroes each link, and tells a checker so. */
void il_links_init(const struct il_links *links, void *object);

/*
 * For the copy that il_move() has made: resets each link that is in use, without touching its
 * container. A node keeps its interval, its hash or its expiry.
 */
void il_links_detach(const struct il_links *links, void *object);

/* The first node that is linked or head that is not empty, or NULL. */
const struct il_link_ *il_links_find_used(const struct il_links *links, const void *object);

/*
 * For alloc_short() and free_short(): the offset of every word of every link. A removal leaves most
 * nodes all zero, and testing for that is quicker than each kind's own test.
 */
#define IL_MAX_LINK_WORDS 31U

struct il_link_words {
	uint16_t count; /* 0 if there are too many words, or an offset does not fit */
	uint16_t offsets[IL_MAX_LINK_WORDS];
};

struct il_link_words il_link_words_of(const struct il_links *links);

static IL_INLINE_ void il_link_words_clear(const struct il_link_words *words, void *object)
{
	const size_t count = words->count;

	for (size_t i = 0; i < count; i++)
		memset((char *)object + words->offsets[i], 0, sizeof(uintptr_t));
}

/* Is every word of the links zero? Also false if words->count is 0. */
static IL_INLINE_ bool il_link_words_are_zero(const struct il_link_words *words, const void *object)
{
	uintptr_t any = !words->count;

	for (size_t i = 0; i < words->count; i++) {
		uintptr_t word;

		memcpy(&word, (const char *)object + words->offsets[i], sizeof(word));
		any |= word;
	}
	return !any;
}

#endif
