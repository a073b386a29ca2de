// SPDX-License-Identifier: MIT
/* The text of il_world_error(), which explains each thread's last failure. */
#include "internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ERROR_MAX_ERRNO 4095

static __thread char error_text[IL_ERROR_BYTES];

const char *il_world_error(void)
{
	return error_text;
}

void il_world_clear_error(void)
{
	error_text[0] = '\0';
}

int il_world_fail(int err, const char *format, ...)
{
	char text[IL_ERROR_BYTES] = ""; /* an argument may be the old explanation */
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	/* Replace control characters, so that a file's name cannot forge a line in a log. */
	for (size_t i = 0; i < sizeof(text); i++)
		error_text[i] = text[i] && (unsigned char)text[i] < ' ' ? '?' : text[i];
	return err;
}

int il_world_no_memory(void)
{
	return il_world_fail(-ENOMEM, "out of memory");
}

int il_world_blame(int err, const char *format, ...)
{
	char context[IL_ERROR_BYTES];
	va_list args;

	if (err >= 0 || err < -ERROR_MAX_ERRNO)
		err = -EIO;
	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);
	if (error_text[0])
		return il_world_fail(err, "%s: %s", context, error_text);
	return il_world_fail(err, "%s: %s", context, strerror(-err));
}
