/* SPDX-License-Identifier: MIT */
/*
 * Memory for the bookkeeping that grows and shrinks with the load: the descriptions of slabs and
 * chunks, the magazines and the depots. malloc() would keep it after the load has gone, and would
 * set up an arena for each thread that asks.
 *
 * The functions take meta_lock themselves, and must be called with no lock held.
 */
#ifndef IL_LIB_SLAB_META_H_
#define IL_LIB_SLAB_META_H_

#include <inlay/compiler.h>

/* A larger block is mapped by itself, and only the pages of it that are used are resident. */
#define IL_META_MAX_SHARED ((size_t)16 << 10)

/* Returns @bytes of zeros, which must be at least one, or NULL. */
void *il_meta_alloc(size_t bytes);

/* Frees @block, or nothing if it is NULL. Its pages stay until il_meta_trim(). */
void il_meta_free(void *block);

/* Releases the pages that have become free since the last trim. */
void il_meta_trim(void);

/* The same, but only if much has been freed since then, for a caller that may come often. */
void il_meta_trim_if_worthwhile(void);

/* Repairs this file's state in the child of a fork(). */
void il_meta_mend(void);

#endif
