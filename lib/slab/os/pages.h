/* SPDX-License-Identifier: MIT */
/*
 * The page layer provides the address space for slabs, and keeps the resident pages that empty
 * slabs leave behind, for any cache to reuse. Except for il_pages_mend_share(), its functions take
 * pages_lock themselves, and must be called with no lock held.
 */
#ifndef IL_LIB_SLAB_PAGES_H_
#define IL_LIB_SLAB_PAGES_H_

#include "../core/lock.h"
#include "mapping.h"

#include <inlay/list.h>

/* Every span is aligned to a unit and is a whole number of them. */
#define IL_UNIT_SHIFT 16
#define IL_UNIT ((size_t)1 << IL_UNIT_SHIFT)

/* Spans up to this size can be carved from chunks. */
#define IL_SPAN_MAX_ORDER 4U
#define IL_SPAN_MAX (IL_UNIT << IL_SPAN_MAX_ORDER)

struct il_span {
	struct il_chunk *chunk;

	/*
	 * A flag for each page, true while the page is resident. The span's holder keeps the flags
	 * up to date. A span from il_pages_map() has one flag for all of its pages.
	 */
	bool *resident;
	size_t bytes;
	char *base;
};

/*
 * How many of the spare bytes a cache answers for: its statistics count them, and shrinking it
 * releases as many. Spare pages are all alike, so a share names no pages in particular.
 */
struct il_share {
	struct il_list_node link; /* on a list while bytes is not 0 */
	size_t bytes;		  /* may be read without the lock */
	size_t *account;	  /* the budget's held, or NULL; it falls when bytes does */
};

/*
 * Carves a span of @bytes, a power of two up to IL_SPAN_MAX, aligned to its size. Spare pages are
 * used first, lowest address first, and come off @share before any other. Returns 0 or -ENOMEM.
 */
int il_pages_carve(struct il_span *span, size_t bytes, struct il_share *share);

/* Makes a span that is a mapping of its own. Returns 0 or -ENOMEM. */
int il_pages_map(struct il_span *span, size_t bytes, size_t align);

/*
 * Gives back a span of which @resident bytes are resident. A carved span becomes spare and adds to
 * @share; if it is @idle, the reap that is running will release it. A span from il_pages_map() is
 * unmapped. This function and the next two return the bytes that the system took.
 */
size_t il_pages_put(const struct il_span *span, size_t resident, struct il_share *share, bool idle);

/* Releases spare pages until @share is 0, and those that the system has refused before. */
size_t il_pages_shrink(struct il_share *share);

/* Releases the pages that have been spare since the last call. */
size_t il_pages_reap(void);

/* Releases every spare page. */
void il_pages_release_all(void);

/*
 * Repairs the layer in the child of a fork(). If it returns true, it has emptied its list of
 * shares, and the caller must pass each cache's share to il_pages_mend_share().
 */
bool il_pages_mend(void);
void il_pages_mend_share(struct il_share *share);

#endif
