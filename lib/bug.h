/* SPDX-License-Identifier: MIT */
/* Reporting misuse from the library's own functions, on behalf of the program that called them. */
#ifndef IL_LIB_BUG_H_
#define IL_LIB_BUG_H_

#include <inlay/bug.h>

/* As il_bug_report_(). @caller is the return address of the function that the program called. */
IL_COLD_ void il_bug_report_from(const void *caller, const char *what, const char *where,
				 const void *object, const char *detail);

#endif
