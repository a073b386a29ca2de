// SPDX-License-Identifier: MIT
#include "checker.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define CHECKER_HAS_MEMCHECK 1
#else
#define CHECKER_HAS_MEMCHECK 0
#endif

/* Null unless the program carries a sanitizer's run-time. */
#define CHECKER_HOOK(symbol) __asm__(#symbol) __attribute__((__weak__, __visibility__("default")))

void il_asan_poison(const void *start, size_t bytes) CHECKER_HOOK(__asan_poison_memory_region);
void il_asan_unpoison(const void *start, size_t bytes) CHECKER_HOOK(__asan_unpoison_memory_region);
void il_lsan_add_root(const void *start, size_t bytes) CHECKER_HOOK(__lsan_register_root_region);
void il_lsan_del_root(const void *start, size_t bytes) CHECKER_HOOK(__lsan_unregister_root_region);
int il_sanitizer_owns(const void *block) CHECKER_HOOK(__sanitizer_get_ownership);

/* Memcheck knows a block's size to the byte, but cannot replace a static program's malloc(). */
static bool checker_owns_malloc(void)
{
	void *const probe = malloc(1);
	const bool exact = malloc_usable_size(probe) == 1;

	free(probe);
	return exact;
}

static enum il_checker checker_detect(void)
{
	if (il_asan_poison)
		return IL_CHECKER_ASAN;
	if (il_lsan_add_root)
		return IL_CHECKER_LSAN;

	/* Not just any Valgrind tool: callgrind should profile the slabs, and not malloc. */
	const char *preload = secure_getenv("LD_PRELOAD");

	if (preload && strstr(preload, "vgpreload_memcheck") && checker_owns_malloc())
		return IL_CHECKER_MEMCHECK;
	return IL_CHECKER_NONE;
}

enum il_checker il_checker(void)
{
	static int found = -1;
	int checker = __atomic_load_n(&found, __ATOMIC_RELAXED);

	if (checker < 0) {
		checker = (int)checker_detect();
		__atomic_store_n(&found, checker, __ATOMIC_RELAXED);
	}
	return (enum il_checker)checker;
}

/* Look before main(), which may clear the environment. */
__attribute__((__constructor__)) static void checker_look_early(void)
{
	il_checker();
}

bool il_checker_wants_blocks(enum il_checker_wish wish)
{
	return il_checker() != IL_CHECKER_NONE && wish != IL_WISH_ANNOTATE;
}

bool il_checker_wants_marks(void)
{
	return il_checker() != IL_CHECKER_NONE;
}

bool il_checker_takes_marks(void)
{
	return CHECKER_HAS_MEMCHECK || il_checker() != IL_CHECKER_MEMCHECK;
}

#if CHECKER_HAS_MEMCHECK
static void checker_mark_memcheck(const void *start, size_t bytes, enum il_mark mark)
{
	if (mark == IL_MARK_NO_ACCESS)
		VALGRIND_MAKE_MEM_NOACCESS(start, bytes);
	else if (mark == IL_MARK_UNDEFINED)
		VALGRIND_MAKE_MEM_UNDEFINED(start, bytes);
	else if (mark == IL_MARK_DEFINED)
		VALGRIND_MAKE_MEM_DEFINED(start, bytes);
	else if (mark == IL_MARK_ALLOCATED)
		VALGRIND_MALLOCLIKE_BLOCK(start, bytes, 0, 0);
	else if (mark == IL_MARK_FREED)
		VALGRIND_FREELIKE_BLOCK(start, 0);
}
#endif

static void checker_mark_sanitizer(const void *start, size_t bytes, enum il_mark mark)
{
	void (*hook)(const void *start, size_t bytes) = il_asan_unpoison;

	if (mark == IL_MARK_NO_ACCESS || mark == IL_MARK_FREED)
		hook = il_asan_poison;
	else if (mark == IL_MARK_ROOT)
		hook = il_lsan_add_root;
	else if (mark == IL_MARK_NOT_ROOT)
		hook = il_lsan_del_root;
	if (hook)
		hook(start, bytes);
}

void il_checker_mark(const void *start, size_t bytes, enum il_mark mark)
{
	const enum il_checker checker = il_checker();

	if (checker == IL_CHECKER_ASAN || checker == IL_CHECKER_LSAN)
		checker_mark_sanitizer(start, bytes, mark);
#if CHECKER_HAS_MEMCHECK
	if (checker == IL_CHECKER_MEMCHECK)
		checker_mark_memcheck(start, bytes, mark);
#endif
}

size_t il_checker_block_size(void *block)
{
	/* Memcheck answers 0 for what is not a live block; a sanitizer has to be asked first. */
	if (il_sanitizer_owns && !il_sanitizer_owns(block))
		return 0;
	return malloc_usable_size(block);
}

void il_checker_complain_of_free(void *pointer)
{
	/* These two only report such a call. LSan alone would carry it out. */
	if (il_checker() == IL_CHECKER_ASAN || il_checker() == IL_CHECKER_MEMCHECK)
		free(pointer);
}
