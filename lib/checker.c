// SPDX-License-Identifier: MIT
/*
 * Finding out which sanitizer or Valgrind tool the program runs under, and telling it about the
 * library's memory. Built only on Linux. See checker.h.
 */
#include "checker.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<valgrind/memcheck.h>) && __has_include(<valgrind/helgrind.h>)
#include <valgrind/helgrind.h>
#include <valgrind/memcheck.h>
#elif !defined(NVALGRIND)
#pragma message \
	"no Valgrind headers: it will miss bugs in arenas and pools (-DNVALGRIND accepts that)"
#endif

/* NVALGRIND turns Valgrind's macros into no-ops. Its headers define it on unsupported targets. */
#if defined(VALGRIND_MAKE_MEM_NOACCESS) && !defined(NVALGRIND)
#define CHECKER_HAS_VALGRIND 1
#else
#define CHECKER_HAS_VALGRIND 0
#endif

#if defined(__SANITIZE_THREAD__)
#define CHECKER_BUILT_FOR_TSAN 1
#elif defined(__has_feature)
#define CHECKER_BUILT_FOR_TSAN __has_feature(thread_sanitizer)
#else
#define CHECKER_BUILT_FOR_TSAN 0
#endif

/* A weak reference to a sanitizer's function. It is null unless that run-time is linked in. */
#define CHECKER_HOOK(symbol) __asm__(#symbol) __attribute__((__weak__, __visibility__("default")))

void il_asan_poison(const void *start, size_t bytes) CHECKER_HOOK(__asan_poison_memory_region);
void il_asan_unpoison(const void *start, size_t bytes) CHECKER_HOOK(__asan_unpoison_memory_region);
void il_lsan_add_root(const void *start, size_t bytes) CHECKER_HOOK(__lsan_register_root_region);
void il_lsan_del_root(const void *start, size_t bytes) CHECKER_HOOK(__lsan_unregister_root_region);
void il_msan_poison(const void *start, size_t bytes) CHECKER_HOOK(__msan_allocated_memory);
void il_msan_unpoison(const void *start, size_t bytes) CHECKER_HOOK(__msan_unpoison);
void il_msan_unpoison_arguments(size_t n) CHECKER_HOOK(__msan_unpoison_param);
void il_tsan_acquire(const void *word) CHECKER_HOOK(__tsan_acquire);
void il_tsan_release(const void *word) CHECKER_HOOK(__tsan_release);
void il_tsan_hide_accesses(const char *file, int line) CHECKER_HOOK(AnnotateIgnoreWritesBegin);
void il_tsan_show_accesses(const char *file, int line) CHECKER_HOOK(AnnotateIgnoreWritesEnd);
void il_tsan_hide_order(const char *file, int line) CHECKER_HOOK(AnnotateIgnoreSyncBegin);
void il_tsan_show_order(const char *file, int line) CHECKER_HOOK(AnnotateIgnoreSyncEnd);
void il_hwasan_init(void) CHECKER_HOOK(__hwasan_init);
int il_sanitizer_owns(const void *block) CHECKER_HOOK(__sanitizer_get_ownership);

/* The most arguments that any callback of the library takes. */
#define CHECKER_CALLBACK_ARGUMENTS 3

bool il_checker_misses_atomics;

/*
 * Whether Memcheck has replaced malloc(), which it cannot do in a static program. Only its
 * malloc_usable_size() gives a block's size to the byte.
 */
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
	if (il_msan_unpoison)
		return IL_CHECKER_MSAN;
	if (il_tsan_acquire)
		return IL_CHECKER_TSAN;
	if (il_hwasan_init)
		return IL_CHECKER_HWASAN;

	/* Test for LSan last, since other sanitizers contain it. */
	if (il_lsan_add_root)
		return IL_CHECKER_LSAN;

	/* Not just any Valgrind tool: callgrind should profile the slabs, and not malloc. */
	const char *preload = secure_getenv("LD_PRELOAD");

	if (preload && strstr(preload, "vgpreload_memcheck") && checker_owns_malloc())
		return IL_CHECKER_MEMCHECK;
	if (preload && strstr(preload, "vgpreload_helgrind"))
		return IL_CHECKER_HELGRIND;
	return IL_CHECKER_NONE;
}

enum il_checker il_checker(void)
{
	static int found = -1;
	int checker = __atomic_load_n(&found, __ATOMIC_RELAXED);

	if (checker < 0) {
		checker = (int)checker_detect();
		if (checker == IL_CHECKER_HELGRIND ||
		    (checker == IL_CHECKER_TSAN && !CHECKER_BUILT_FOR_TSAN))
			__atomic_store_n(&il_checker_misses_atomics, true, __ATOMIC_RELAXED);
		__atomic_store_n(&found, checker, __ATOMIC_RELAXED);
	}
	return (enum il_checker)checker;
}

static void checker_warn_of_headers(const char *loss)
{
	fprintf(stderr, "inlay: built without Valgrind's headers, so %s\n", loss);
}

/* Detect the checker before main(), which may clear LD_PRELOAD from the environment. */
__attribute__((__constructor__)) static void checker_look_early(void)
{
	const enum il_checker checker = il_checker();

	if (checker == IL_CHECKER_MEMCHECK && !CHECKER_HAS_VALGRIND)
		checker_warn_of_headers("Memcheck misses bugs in arenas and pools");
	if (checker == IL_CHECKER_HELGRIND && !CHECKER_HAS_VALGRIND)
		checker_warn_of_headers("Helgrind reports false races in caches");
}

/*
 * Whether caches should pass each object through to malloc() by default. Not under Helgrind: every
 * such call takes a lock, which would order all threads and so hide the program's races.
 */
static bool checker_prefers_blocks(void)
{
	return il_checker() != IL_CHECKER_NONE && il_checker() != IL_CHECKER_HELGRIND;
}

bool il_checker_wants_blocks(enum il_checker_wish wish)
{
	return wish == IL_WISH_NONE ? checker_prefers_blocks() : wish == IL_WISH_PASSTHROUGH;
}

bool il_checker_wants_marks(void)
{
	return il_checker_watches_bytes() || il_checker() == IL_CHECKER_LSAN;
}

bool il_checker_takes_marks(void)
{
	return CHECKER_HAS_VALGRIND || il_checker() != IL_CHECKER_MEMCHECK;
}

#if CHECKER_HAS_VALGRIND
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

static void checker_mark_asan(const void *start, size_t bytes, enum il_mark mark)
{
	void (*hook)(const void *start, size_t bytes) = il_asan_unpoison;

	if (mark == IL_MARK_NO_ACCESS || mark == IL_MARK_FREED)
		hook = il_asan_poison;
	else if (mark == IL_MARK_ROOT)
		hook = il_lsan_add_root;
	else if (mark == IL_MARK_NOT_ROOT)
		hook = il_lsan_del_root;
	if (hook && mark != IL_MARK_WRITTEN)
		hook(start, bytes);
}

/* MSan cannot forbid an access, so memory that is out of bounds is marked uninitialised. */
static void checker_mark_msan(const void *start, size_t bytes, enum il_mark mark)
{
	if (mark == IL_MARK_DEFINED || mark == IL_MARK_WRITTEN)
		il_msan_unpoison(start, bytes);
	else if (mark != IL_MARK_ROOT && mark != IL_MARK_NOT_ROOT)
		il_msan_poison(start, bytes);
}

void il_checker_mark(const void *start, size_t bytes, enum il_mark mark)
{
	const enum il_checker checker = il_checker();

	if (checker == IL_CHECKER_ASAN || checker == IL_CHECKER_LSAN)
		checker_mark_asan(start, bytes, mark);
	if (checker == IL_CHECKER_MSAN)
		checker_mark_msan(start, bytes, mark);
#if CHECKER_HAS_VALGRIND
	if (checker == IL_CHECKER_MEMCHECK)
		checker_mark_memcheck(start, bytes, mark);
#endif
}

void il_checker_before_callback(void)
{
	if (il_msan_unpoison_arguments)
		il_msan_unpoison_arguments(CHECKER_CALLBACK_ARGUMENTS);
}

/* TSan keeps one switch for reads and writes, so hiding writes hides both. */
void il_checker_hide(void)
{
	if (il_tsan_acquire) {
		il_tsan_hide_accesses(__FILE__, __LINE__);
		il_tsan_hide_order(__FILE__, __LINE__);
	}
}

void il_checker_show(void)
{
	if (il_tsan_acquire) {
		il_tsan_show_order(__FILE__, __LINE__);
		il_tsan_show_accesses(__FILE__, __LINE__);
	}
}

void il_checker_order(const void *word, int order)
{
	if (il_tsan_acquire)
		(order == __ATOMIC_ACQUIRE ? il_tsan_acquire : il_tsan_release)(word);
#if CHECKER_HAS_VALGRIND
	else if (order == __ATOMIC_ACQUIRE)
		ANNOTATE_HAPPENS_AFTER(word);
	else
		ANNOTATE_HAPPENS_BEFORE(word);
#endif
}

size_t il_checker_block_size(void *block)
{
	if (!checker_prefers_blocks())
		return 0;

	/* Memcheck answers 0 for what is not a live block; a sanitizer has to be asked first. */
	if (il_sanitizer_owns && !il_sanitizer_owns(block))
		return 0;
	return malloc_usable_size(block);
}

void il_checker_complain_of_free(void *pointer)
{
	/* ASan and Memcheck report a bad free() and skip it. The others might carry it out. */
	if (il_checker() == IL_CHECKER_ASAN || il_checker() == IL_CHECKER_MEMCHECK)
		free(pointer);
}
