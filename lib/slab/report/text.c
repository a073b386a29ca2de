// SPDX-License-Identifier: MIT
/* Escaping names for the reports, and locking a stream while a report is written to it. */
#include "text.h"

#include "../../cancel.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

/* procps' slabtop refuses a whole slabinfo report if any name in it is longer than this. */
#define TEXT_MAX_WORD 128U
#define TEXT_HASH_WIDTH 9U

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

/* The width of text[@i] in a word: 1, or 4 if it must be escaped. */
static size_t text_word_width(const unsigned char *text, size_t i)
{
	const bool plain = text[i] >= ' ' && text[i] <= '~' && text[i] != '\\';

	return plain && (i || text[i] != '#') ? 1 : strlen("\\xNN");
}

/* How many bytes of @text fit in a word of @room, without splitting a UTF-8 character. */
static size_t text_word_fit(const unsigned char *text, size_t room)
{
	size_t fit = 0;

	for (size_t i = 0, length = 0; length <= room; length += text_word_width(text, i++)) {
		if ((text[i] & 0xc0) != 0x80)
			fit = i;
		if (!text[i])
			break;
	}
	return fit;
}

/* FNV-1a, because the gdb commands must compute the same hash, and it is short in Python. */
static uint32_t text_hash(const unsigned char *text)
{
	uint32_t hash = 0x811c9dc5U;

	while (*text)
		hash = (hash ^ *text++) * 0x01000193U;
	return hash;
}

size_t il_text_word(const char *name, FILE *out)
{
	const unsigned char *const text = (const unsigned char *)(*name ? name : "-");
	size_t bytes = text_word_fit(text, TEXT_MAX_WORD);
	size_t length = 0;

	if (text[bytes])
		bytes = text_word_fit(text, TEXT_MAX_WORD - TEXT_HASH_WIDTH);
	for (size_t i = 0; i < bytes; length += text_word_width(text, i++)) {
		if (text_word_width(text, i) > 1)
			fprintf(out, "\\x%02x", text[i]);
		else
			fputc(text[i] == ' ' ? '_' : text[i], out);
	}
	if (!text[bytes])
		return length;
	fprintf(out, "~%08" PRIx32, text_hash(text));
	return length + TEXT_HASH_WIDTH;
}

/* Returns 0, or the negative errno of any write that failed since il_text_begin() zeroed errno. */
static int text_flush(FILE *out)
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
	const int err = text_flush(hold.out);

	funlockfile(hold.out);
	il_cancel_restore(hold.cancel_state);
	errno = hold.saved_errno;
	return err;
}
