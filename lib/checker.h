/* SPDX-License-Identifier: MIT */
/*
 * Telling the sanitizers and Valgrind about memory that the library manages itself.
 *
 * The checker is found at run time, so an uninstrumented library serves an instrumented program.
 * Without a checker every call here does nothing; hot paths test il_checker() once and remember.
 * Off Linux there is never one.
 */
#ifndef IL_LIB_CHECKER_H_
#define IL_LIB_CHECKER_H_

#include <inlay/compiler.h>

/* ASan tracks memory in units of this many bytes, and can forbid only the end of a unit. */
#define IL_CHECKER_GRAIN 8U

enum il_checker {
	IL_CHECKER_NONE,
	IL_CHECKER_MEMCHECK,
	IL_CHECKER_ASAN,
	IL_CHECKER_LSAN, /* alone, without ASan */
	IL_CHECKER_MSAN,
	IL_CHECKER_TSAN,
	IL_CHECKER_HWASAN,
	IL_CHECKER_HELGRIND,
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
	IL_MARK_WRITTEN, /* defined, for MSan alone: it misses the stores of uninstrumented code */
	IL_MARK_ALLOCATED, /* undefined, and a block whose stack and leak Memcheck reports */
	IL_MARK_FREED,	   /* no access; ends an IL_MARK_ALLOCATED block */
	IL_MARK_ROOT,	   /* LSan looks for pointers here */
	IL_MARK_NOT_ROOT,  /* ends an IL_MARK_ROOT of exactly this range */
};

#if IL_HOSTED && defined(__linux__)
enum il_checker il_checker(void);

/* Whether a new cache should get each object from malloc(), so that the checker tracks it. */
bool il_checker_wants_blocks(enum il_checker_wish wish);

/* Whether a cache that keeps its slabs should call il_checker_mark() for each object. */
bool il_checker_wants_marks(void);

/* False under Memcheck if the library was built without Valgrind's headers. */
bool il_checker_takes_marks(void);

/* Tells the checker, if there is one, the new state of a range of memory. */
void il_checker_mark(const void *start, size_t bytes, enum il_mark mark);

/*
 * Call this just before calling the program's code. Uninstrumented code does not tell MSan that the
 * arguments are initialised, so MSan would use the state left by some earlier call.
 */
void il_checker_before_callback(void);

/* Between these two, TSan sees neither this thread's accesses nor the order that its locks give. */
void il_checker_hide(void);
void il_checker_show(void);

/*
 * Helgrind takes atomic loads and stores for plain ones, and TSan misses those of uninstrumented
 * code. il_checker_misses_atomics is then true, and they must be told of the ordering: call
 * il_checker_release() before a release store, and il_checker_acquire() after an acquire load.
 */
extern bool il_checker_misses_atomics;

IL_COLD_ void il_checker_order(const void *word, int order);

static inline bool il_checker_wants_order(void)
{
	return il_unlikely_(__atomic_load_n(&il_checker_misses_atomics, __ATOMIC_RELAXED));
}

static inline void il_checker_release(const void *word)
{
	if (il_checker_wants_order())
		il_checker_order(word, __ATOMIC_RELEASE);
}

static inline void il_checker_acquire(const void *word)
{
	if (il_checker_wants_order())
		il_checker_order(word, __ATOMIC_ACQUIRE);
}

/* The size of the live malloc() block at @block. 0 if there is none, or no checker to ask. */
size_t il_checker_block_size(void *block);

/* Has the checker report a bad free of @pointer, if it can. @pointer must be no live block. */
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

static inline void il_checker_before_callback(void)
{
}
#endif

/* Does the checker keep a state for each byte, which IL_MARK_NO_ACCESS changes? */
static inline bool il_checker_watches_bytes(void)
{
	const enum il_checker checker = il_checker();

	return checker == IL_CHECKER_ASAN || checker == IL_CHECKER_MEMCHECK ||
	       checker == IL_CHECKER_MSAN;
}

#endif
