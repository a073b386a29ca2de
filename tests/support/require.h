/* SPDX-License-Identifier: MIT */
/*
 * The assertion of the C tests. Unlike cr_assert(), it works in any thread, in a child process,
 * in a plain program and in a fuzzer, and it costs one branch while it passes.
 */
#ifndef TEST_REQUIRE_H
#define TEST_REQUIRE_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/*
 * Evaluates @condition once, and aborts with its place and text if it is false. A printf() format
 * and its arguments may follow, and are evaluated only on failure.
 */
#define require(condition, ...) \
	((condition) ? (void)0 : require_failed(__FILE__, __LINE__, #condition, " " __VA_ARGS__))

__attribute__((__format__(__printf__, 4, 5))) static inline _Noreturn void
require_failed(const char *file, int line, const char *condition, const char *format, ...)
{
	char detail[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	fflush(stdout);
	fprintf(stderr, "%s:%d: failed: %s%s%s\n", file, line, condition, detail[1] ? ":" : "",
		detail[1] ? detail : "");
	/* A test that includes <inlay/world.h> before this header also gets the world's message. */
#ifdef IL_WORLD_H_
	fprintf(stderr, "  il_world_error(): %s\n", il_world_error());
#endif
	abort();
}

#endif
