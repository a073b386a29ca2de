// SPDX-License-Identifier: MIT
/*
 * Delivering reports of misuse to the bug handler, and the default handler, which prints the report
 * and stops the program.
 */
#include "bug.h"

#include "cancel.h"
#include "checker.h"

#if IL_HOSTED
#include <stdio.h>
#include <stdlib.h>
/* The BSDs have the header too, but keep backtrace() outside the C library. */
#if (defined(__linux__) || defined(__APPLE__)) && __has_include(<execinfo.h>)
#include <execinfo.h>
#define BUG_HAS_BACKTRACE
#endif
#elif IL_KERNEL
#include <linux/bug.h>
#include <linux/printk.h>
#endif

#define BUG_FORMAT "inlay: BUG: %s in %s(), object %p, called from %p\n%s"

static void bug_default_handler(const struct il_bug *bug)
{
#if IL_HOSTED
	fprintf(stderr, BUG_FORMAT, bug->what, bug->where, bug->object, bug->caller, bug->detail);
#ifdef BUG_HAS_BACKTRACE
	void *frames[32];

	fputs("noticed at:\n", stderr);
	fflush(stderr);
	backtrace_symbols_fd(frames, backtrace(frames, 32), 2);
#endif
	abort();
#elif IL_KERNEL
	pr_err(BUG_FORMAT, bug->what, bug->where, bug->object, bug->caller, bug->detail);
	BUG();
#else
	(void)bug;
	__builtin_trap();
#endif
}

static il_bug_handler bug_handler = bug_default_handler;

il_bug_handler il_bug_set_handler(il_bug_handler handler)
{
	il_bug_handler next = handler ? handler : bug_default_handler;

#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
	return __atomic_exchange_n(&bug_handler, next, __ATOMIC_ACQ_REL);
#else
	/* The smallest cores have no atomic exchange, but do load and store a pointer whole. */
	il_bug_handler previous = *(volatile il_bug_handler *)&bug_handler;

	*(volatile il_bug_handler *)&bug_handler = next;
	return previous;
#endif
}

static il_bug_handler bug_current_handler(void)
{
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
	return __atomic_load_n(&bug_handler, __ATOMIC_ACQUIRE);
#else
	return *(volatile il_bug_handler *)&bug_handler;
#endif
}

void il_bug_report_from(const void *caller, const char *what, const char *where, const void *object,
			const char *detail)
{
	const struct il_bug bug = {
		.what = what,
		.where = where,
		.object = object,
		.caller = caller,
		.detail = detail,
	};
	/*
	 * A handler usually does I/O, which is a cancellation point. A thread cancelled there would
	 * lose the report and leave the library's call half done.
	 */
	const int cancel_state = il_cancel_disable();

	il_checker_mark(&bug, sizeof(bug), IL_MARK_WRITTEN);
	il_checker_before_callback();
	bug_current_handler()(&bug);
	il_cancel_restore(cancel_state);
}

IL_ENTRY void il_bug_report_(const char *what, const char *where, const void *object,
			     const char *detail)
{
	il_bug_report_from(IL_CALLER, what, where, object, detail);
}
