/* SPDX-License-Identifier: MIT */
/*
 * Where misuse is reported: a bad pointer, a corrupt link, a double free.
 *
 * Every module calls the one handler. The default prints the report and aborts; without a C
 * library it traps. If a handler of yours returns, the operation that found the bug does nothing.
 *
 * -DIL_DEBUG turns on the O(1) link checks of the containers. It changes no struct's layout, so
 * files built with and without it can be mixed. Without it the checks cost nothing.
 *
 * The handler may be replaced at any time from any thread. It runs on the thread that found the
 * bug, on several at once if need be, with none of inlay's locks held and cancellation disabled.
 */
#ifndef IL_BUG_H_
#define IL_BUG_H_

#include <inlay/compiler.h>

IL_BEGIN_DECLS_

/**
 * struct il_bug - One report. It is valid until the handler returns, and may grow at its end.
 * @what: What is wrong, as a constant phrase such as "double free".
 * @where: The name of the function that noticed.
 * @object: The node, head or object concerned.
 * @caller: The return address of the program's call, for a debugger or addr2line.
 * @detail: Further lines of text, each ending in a newline. Empty if there are none.
 */
struct il_bug {
	const char *what;
	const char *where;
	const void *object;
	const void *caller;
	const char *detail;
};

/**
 * typedef il_bug_handler - A function that receives reports.
 * @bug: The report.
 */
typedef void (*il_bug_handler)(const struct il_bug *bug);

/**
 * il_bug_set_handler() - Replace the handler for the whole process.
 * @handler: The new one, or NULL for the default.
 *
 * Return: The previous handler. Never NULL, so that a new one can log and then pass the report on.
 */
IL_API_ il_bug_handler il_bug_set_handler(il_bug_handler handler);

IL_API_ IL_COLD_ void il_bug_report_(const char *what, const char *where, const void *object,
				     const char *detail);

/* As il_bug_report_(), but blames the first caller whose code is outside @start to @stop. */
IL_API_ IL_COLD_ void il_bug_report_past_(const char *what, const char *where, const void *object,
					  const char *start, const char *stop);

/*
 * IL_CHECKED_ stands for `inline` on each function that can reach a check, and IL_DEBUG_CHECKED_
 * on each that can only under IL_DEBUG. Where the compiler does not inline one, its copy goes in a
 * section that a report looks past for the program's call. Forcing them inline instead would not
 * compile, under gcc, in a caller that has a target attribute.
 */
#if IL_HOSTED && defined(__GLIBC__)
#define IL_CHECKED_ inline __attribute__((__section__("il_checked")))
#define IL_SECTION_END_(end) \
	__asm__("__" end "_il_checked") __attribute__((__weak__, __visibility__("hidden")))
extern const char il_checked_start_[] IL_SECTION_END_("start");
extern const char il_checked_stop_[] IL_SECTION_END_("stop");
#define IL_BUG_REPORT_(what, where, object) \
	il_bug_report_past_(what, where, object, il_checked_start_, il_checked_stop_)
#else
#define IL_CHECKED_ inline
#define IL_BUG_REPORT_(what, where, object) il_bug_report_(what, where, object, "")
#endif

#ifdef IL_DEBUG
#define IL_DEBUG_ 1
#define IL_DEBUG_CHECKED_ IL_CHECKED_
#else
#define IL_DEBUG_ 0
#define IL_DEBUG_CHECKED_ inline
#endif

static IL_INLINE_ void il_bug_(const char *what, const char *where, const void *object)
{
	IL_BUG_REPORT_(what, where, object);
	/* A tail call would blame the caller's caller. */
	__asm__ __volatile__("");
}

/* Reports @what if @broken. Returns @broken, for the caller to back out on. */
static IL_INLINE_ bool il_bug_if_(bool broken, const char *what, const char *where,
				  const void *object)
{
	if (il_unlikely_(broken))
		il_bug_(what, where, object);
	return broken;
}

/* if (IL_BUG_ON_(...)) return; checks always, and IL_DEBUG_ON_() only under IL_DEBUG. */
#define IL_BUG_ON_(broken, what, object) il_bug_if_(broken, what, __func__, object)
#define IL_DEBUG_ON_(broken, what, object) (IL_DEBUG_ && IL_BUG_ON_(broken, what, object))

IL_END_DECLS_

#endif
