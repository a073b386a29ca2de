/* SPDX-License-Identifier: MIT */
/* Layer 4: address space for slabs. */
#ifndef IL_LIB_SLAB_PAGES_H_
#define IL_LIB_SLAB_PAGES_H_

#include "../internal.h"

/* Every span is aligned to a unit and is a whole number of them. */
#define IL_UNIT_SHIFT 16
#define IL_UNIT ((size_t)1 << IL_UNIT_SHIFT)

/* Spans up to this size can be carved from chunks. */
#define IL_SPAN_MAX_ORDER 4U
#define IL_SPAN_MAX (IL_UNIT << IL_SPAN_MAX_ORDER)

struct il_span {
	char *base;
	size_t bytes;
	struct il_chunk *chunk;
};

extern pthread_mutex_t il_pages_lock;

size_t il_page_size(void);

/* @bytes is a power of two up to IL_SPAN_MAX, and the span is aligned to it. 0 or -ENOMEM. */
int il_pages_carve(struct il_span *span, size_t bytes);

/* A span that is a mapping of its own. 0 or -ENOMEM. */
int il_pages_map(struct il_span *span, size_t bytes, size_t align);

/* Ends a span of which @resident bytes were in use. Returns the bytes that the system took. */
size_t il_pages_put(const struct il_span *span, size_t resident);

/* Lets the system have some pages of a span. False if it would not take them. */
bool il_pages_release(void *start, size_t bytes);

/* Offers again what the system would not take before. Returns the bytes that it took now. */
size_t il_pages_retry(void);

/* Opts a new mapping out of transparent huge pages: one object must not cost a whole one. */
void il_pages_keep_small(void *start, size_t bytes);

#endif
