// SPDX-License-Identifier: MIT
#include "text.h"

#include <langinfo.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

struct glyph {
	size_t bytes;
	size_t columns; /* 0 if it must be escaped */
};

/*
 * Characters of no width are escaped with the controls. They include those that change the
 * direction of the text, and those that would let two names look alike.
 */
static struct glyph first_glyph(const char *text)
{
	const struct glyph bad_byte = { 1, 0 };
	mbstate_t state = { 0 };
	wchar_t wide;

	if ((unsigned char)*text < 0x80)
		return (struct glyph){ 1, *text >= ' ' && *text <= '~' };
	if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
		return bad_byte;

	const size_t available = strnlen(text, 4);
	const size_t bytes = mbrtowc(&wide, text, available, &state);

	if (bytes > available || !iswprint((wint_t)wide) || wcwidth(wide) <= 0)
		return bad_byte;
	return (struct glyph){ bytes, (size_t)wcwidth(wide) };
}

char *text_escape(char *to, size_t room, const char *raw)
{
	size_t length = 0;

	for (const char *at = raw; *at && room - length >= sizeof("\\xNN");) {
		const struct glyph glyph = first_glyph(at);
		const bool is_outer_space = *at == ' ' && (at == raw || !at[1]);

		if (glyph.columns && *at != '\\' && !is_outer_space) {
			memcpy(to + length, at, glyph.bytes);
			length += glyph.bytes;
		} else {
			length += (size_t)sprintf(to + length, "\\x%02x", (unsigned char)*at);
		}
		at += glyph.bytes;
	}
	to[length] = '\0';
	return to;
}

size_t text_put_clipped(const char *plain, size_t columns, FILE *out)
{
	size_t used = 0;

	while (*plain && used < columns) {
		const struct glyph glyph = first_glyph(plain);
		const bool is_last = !plain[glyph.bytes];

		if (used + glyph.columns + !is_last > columns) {
			fputc('>', out);
			return used + 1;
		}
		fwrite(plain, 1, glyph.bytes, out);
		plain += glyph.bytes;
		used += glyph.columns;
	}
	return used;
}

void complain(const char *format, ...)
{
	char raw[256], plain[ESCAPED_BYTES(sizeof(raw))];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	fprintf(stderr, "inlay-slabtop: %s\n", text_escape(plain, sizeof(plain), raw));
}
