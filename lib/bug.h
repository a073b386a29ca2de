/* SPDX-License-Identifier: MIT */
/* Reporting misuse from the library's own functions, on behalf of the program that called them. */
#ifndef IL_LIB_BUG_H_
#define IL_LIB_BUG_H_

#include <inlay/bug.h>

/* As il_bug_report_(). @caller is the return address of the function that the program called. */
IL_COLD_ void il_bug_report_from(const void *caller, const char *what, const char *where,
				 const void *object, const char *detail);

/*
 * Mark with IL_ENTRY each exported function that uses IL_CALLER, the address from which the program
 * called it. The mark stops the compiler from inlining the function under link-time optimisation,
 * or moving the report to a function of its own. Either would change that address.
 */
#define IL_ENTRY __attribute__((__noinline__))
#ifdef __wasm__
#define IL_CALLER NULL /* WebAssembly hides its call stack from the program. */
#else
#define IL_CALLER __builtin_return_address(0)
#endif

static inline bool il_bug_if_from(bool broken, const void *caller, const char *what,
				  const char *where, const void *object)
{
	if (il_unlikely_(broken))
		il_bug_report_from(caller, what, where, object, "");
	return broken;
}

/* IL_BUG_ON_() for an IL_ENTRY function. */
#define IL_CALLER_BUG_ON(broken, what, object) \
	il_bug_if_from(broken, IL_CALLER, what, __func__, object)

#endif
