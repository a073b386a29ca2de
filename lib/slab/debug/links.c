// SPDX-License-Identifier: MIT
/* Checking, copying and applying the description that IL_LINKS() makes. See links.h. */
#include "links.h"

#include "../../checker.h"

#include <stdlib.h>
#include <string.h>

#define LINKS_SIZE(kind, tag, test) [kind] = sizeof(struct tag),
#define LINKS_KIND(kind, tag, test) LINKS_KIND_##tag = (kind),

static const size_t links_sizes[] = { IL_LINK_TYPES_(LINKS_SIZE) };

enum {
	IL_LINK_TYPES_(LINKS_KIND)
};

size_t il_links_extent(const struct il_links *links)
{
	size_t extent = 0;

	if (!links)
		return 0;
	il_links_for_each(link, links) {
		if (link->kind >= sizeof(links_sizes) / sizeof(*links_sizes))
			return SIZE_MAX;
		extent = il_size_max_(extent, link->offset + links_sizes[link->kind]);
	}
	return extent;
}

/* The names are copied too, since they may be those of a plugin that is unloaded later. */
struct il_links *il_links_copy(const struct il_links *links)
{
	size_t bytes = sizeof(*links);

	il_links_for_each(link, links)
		bytes += strlen(link->name) + 1;

	struct il_links *const copy = malloc(bytes);

	if (!copy)
		return NULL;
	*copy = *links;

	char *name = (char *)(copy + 1);

	for (struct il_link_ *link = copy->members_; link->kind; link++) {
		const size_t name_bytes = strlen(link->name) + 1;

		link->name = memcpy(name, link->name, name_bytes);
		name += name_bytes;
	}
	return copy;
}

bool il_links_have_node(const struct il_links *links)
{
	if (!links)
		return false;
	il_links_for_each(link, links) {
		if (il_link_is_node(link))
			return true;
	}
	return false;
}

void il_links_init(const struct il_links *links, void *object)
{
	il_links_for_each(link, links) {
		void *const member = (char *)object + link->offset;

		il_link_clear_(member, link->kind);
		il_checker_mark(member, links_sizes[link->kind], IL_MARK_WRITTEN);
	}
}

void il_links_detach(const struct il_links *links, void *object)
{
	il_links_for_each(link, links) {
		void *const member = (char *)object + link->offset;

		if (!il_link_in_use(link, object))
			continue;
		if (link->kind == LINKS_KIND_il_interval_node) {
			struct il_interval_node *const node = member;

			il_interval_tree_node_init(node, node->start, node->last);
		} else if (link->kind == LINKS_KIND_il_htable_node) {
			((struct il_htable_node *)member)->next_ = NULL;
		} else if (link->kind == LINKS_KIND_il_timer) {
			il_list_node_init(&((struct il_timer *)member)->link_);
		} else {
			il_link_clear_(member, link->kind);
		}
	}
}

const struct il_link_ *il_links_find_used(const struct il_links *links, const void *object)
{
	il_links_for_each(link, links) {
		if (il_link_in_use(link, object))
			return link;
	}
	return NULL;
}

struct il_link_words il_link_words_of(const struct il_links *links)
{
	struct il_link_words words = { .count = 0 };

	il_links_for_each(link, links) {
		for (size_t at = 0; at < links_sizes[link->kind]; at += sizeof(uintptr_t)) {
			if (words.count == IL_MAX_LINK_WORDS || link->offset + at > UINT16_MAX)
				return (struct il_link_words){ .count = 0 };
			words.offsets[words.count++] = (uint16_t)(link->offset + at);
		}
	}
	return words;
}
