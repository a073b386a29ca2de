/* SPDX-License-Identifier: MIT */
/* The check that the plain and the atomic free list share. */
#ifndef IL_LIB_FREELIST_CHECK_H_
#define IL_LIB_FREELIST_CHECK_H_

#include <inlay/freelist.h>

/* An array of slots, and the way to read a link of it. */
struct il_freelist_links {
	uint32_t (*read)(const void *slots, size_t stride, size_t offset, uint32_t index);
	const void *slots;
	size_t stride;
	size_t offset;
	size_t length;
};

/*
 * Checks all but @fl->chained, and stores in @chained what that should be. A peer may change the
 * links meanwhile, but not @fl.
 */
int il_freelist_check_links(const struct il_freelist *fl, const struct il_freelist_links *links,
			    uint32_t *chained, struct il_index_report *report);

#endif
