// SPDX-License-Identifier: MIT
#include "text.h"

#include "../../cancel.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

/* The length of the printable character that starts @text, or 0 if there is none. */
static size_t text_printable(const unsigned char *text, size_t bytes)
{
	static const uint32_t least[] = { 0, 0, 0xa0, 0x800, 0x10000 };

	if (text[0] < 0x80)
		return text[0] >= ' ' && text[0] != 0x7f;

	const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t code = text[0] & (0x7fU >> length);

	if (text[0] < 0xc0 || text[0] >= 0xf8 || length > bytes)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fU);
	}

	const bool surrogate = code >= 0xd800 && code <= 0xdfff;
	const bool line_break = code == 0x2028 || code == 0x2029;

	return code < least[length] || code > 0x10ffff || surrogate || line_break ? 0 : length;
}

void il_text_quoted(const char *text, size_t bytes, FILE *out)
{
	const unsigned char *at = (const unsigned char *)text;
	const unsigned char *const end = at + bytes;

	fputc('"', out);
	while (at < end) {
		const size_t length = text_printable(at, (size_t)(end - at));

		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		if (length)
			fwrite(at, 1, length, out);
		else if (*at == '\n')
			fputs("\\n", out);
		else
			fprintf(out, "\\\\x%02x", *at);
		at += length ? length : 1;
	}
	fputc('"', out);
}

size_t il_text_word(const char *text, FILE *out)
{
	size_t length = 0;

	for (const unsigned char *at = (const unsigned char *)(*text ? text : "-"); *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '\\' || (*at == '#' && !length)) {
			fprintf(out, "\\x%02x", *at);
			length += 4;
		} else {
			fputc(*at == ' ' ? '_' : *at, out);
			length++;
		}
	}
	return length;
}

int il_text_finish(FILE *out)
{
	if (fflush(out) == 0 && !ferror(out))
		return 0;
	return errno ? -errno : -EIO;
}

struct il_text_hold il_text_begin(FILE *out)
{
	const struct il_text_hold hold = { out, il_cancel_disable(), errno };

	flockfile(out);
	errno = 0;
	return hold;
}

int il_text_end(struct il_text_hold hold)
{
	const int err = il_text_finish(hold.out);

	funlockfile(hold.out);
	il_cancel_restore(hold.cancel_state);
	errno = hold.saved_errno;
	return err;
}
