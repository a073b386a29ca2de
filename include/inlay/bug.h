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
 * @caller: A return address in the program, at or just inside its call, for a debugger or addr2line.
 *          NULL on WebAssembly.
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

/* Reports @what if @broken. Returns @broken, for the caller to back out on. */
static IL_INLINE_ bool il_bug_if_(bool broken, const char *what, const char *where,
				  const void *object)
{
	if (il_unlikely_(broken)) {
		il_bug_report_(what, where, object, "");
		__asm__ __volatile__(""); /* a tail call would blame the caller's caller */
	}
	return broken;
}

#ifdef IL_DEBUG
#define IL_DEBUG_ 1
#else
#define IL_DEBUG_ 0
#endif

/* if (IL_BUG_ON_(...)) return; checks always, and IL_DEBUG_ON_() only under IL_DEBUG. */
#define IL_BUG_ON_(broken, what, object) il_bug_if_(broken, what, __func__, object)
#define IL_DEBUG_ON_(broken, what, object) (IL_DEBUG_ && IL_BUG_ON_(broken, what, object))

IL_END_DECLS_

#endif
