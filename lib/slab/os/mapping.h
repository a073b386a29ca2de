/* SPDX-License-Identifier: MIT */
/* The system calls for memory: mmap(), munmap(), mprotect() and madvise(). */
#ifndef IL_LIB_SLAB_MAPPING_H_
#define IL_LIB_SLAB_MAPPING_H_

#include <inlay/compiler.h>

struct il_mapping {
	char *start;
	size_t bytes;
};

size_t il_page_size(void);

/*
 * Maps @bytes at a multiple of @align, and returns that address or NULL. If @align is above the
 * page size, @bytes must be whole pages. @mapping receives the range to unmap later, which is
 * larger than @bytes if the system refused to trim the padding for the alignment.
 */
void *il_mapping_create(struct il_mapping *mapping, size_t bytes, size_t align);

/* The same, but no page may be touched until il_mapping_protect() opens it. */
void *il_mapping_reserve(struct il_mapping *mapping, size_t bytes, size_t align);

/* These two return false if the system refuses, as it may at its limit of mappings. */
bool il_mapping_protect(void *start, size_t bytes, bool open);
bool il_mapping_destroy(const struct il_mapping *mapping);

/*
 * Gives whole pages back to the system, but keeps them mapped: they then read as zeros. Returns
 * false if the system refuses.
 */
bool il_mapping_release(void *start, size_t bytes);

#endif
