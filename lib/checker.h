/* SPDX-License-Identifier: MIT */
/*
 * Telling ASan, LSan and Memcheck about memory that the library manages itself.
 *
 * The checker is found at run time, so an uninstrumented library serves an instrumented program.
 * Without a checker every call here does nothing; hot paths test il_checker() once and remember.
 */
#ifndef IL_LIB_CHECKER_H_
#define IL_LIB_CHECKER_H_

#include <inlay/compiler.h>

/* ASan poisons in units of this many bytes, and only a unit's tail can differ from its head. */
#define IL_CHECKER_GRAIN 8U

enum il_checker {
	IL_CHECKER_NONE,
	IL_CHECKER_MEMCHECK,
	IL_CHECKER_ASAN,
	IL_CHECKER_LSAN, /* alone, without ASan */
};

/* The value of INLAY_CHECKER. */
enum il_checker_wish {
	IL_WISH_NONE,
	IL_WISH_PASSTHROUGH,
	IL_WISH_ANNOTATE,
};

enum il_mark {
	IL_MARK_NO_ACCESS,
	IL_MARK_UNDEFINED,
	IL_MARK_DEFINED,
	IL_MARK_ALLOCATED, /* undefined, and a block whose stack and leak Memcheck reports */
	IL_MARK_FREED,	   /* no access; ends an IL_MARK_ALLOCATED block */
	IL_MARK_ROOT,	   /* LSan looks for pointers here */
	IL_MARK_NOT_ROOT,  /* ends an IL_MARK_ROOT of exactly this range */
};

#if IL_HOSTED
enum il_checker il_checker(void);

/* Is each object of a new cache to be a malloc() block? */
bool il_checker_wants_blocks(enum il_checker_wish wish);

/* If not: is there a checker to be told of each object in the slabs? */
bool il_checker_wants_marks(void);

/* False under Memcheck if the library was built without Valgrind's headers. */
bool il_checker_takes_marks(void);

void il_checker_mark(const void *start, size_t bytes, enum il_mark mark);

/* The size of the live malloc() block at @block, or 0 if there is none. Needs a checker. */
size_t il_checker_block_size(void *block);

/* Has the checker report, if it can, the free of @pointer, which is no live block. */
void il_checker_complain_of_free(void *pointer);
#else
static inline enum il_checker il_checker(void)
{
	return IL_CHECKER_NONE;
}

static inline void il_checker_mark(const void *start, size_t bytes, enum il_mark mark)
{
	(void)start;
	(void)bytes;
	(void)mark;
}
#endif

#endif
