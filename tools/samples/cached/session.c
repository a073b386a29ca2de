// SPDX-License-Identifier: MIT
/* Framing: where a command, a key or a value ends. */
#include "session.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_LINE 2048U
#define REPLY_ROOM 512U
#define BINARY_MAGIC '\x80' /* starts each request of the binary protocol */

static size_t min(size_t a, size_t b)
{
	return a < b ? a : b;
}

static struct text waiting(const struct buffer *buffer)
{
	return (struct text){ buffer->bytes + buffer->start, buffer->end - buffer->start };
}

static void put(struct buffer *out, const char *bytes, size_t length)
{
	memcpy(out->bytes + out->end, bytes, length);
	out->end += length;
}

void reply(struct session *session, const char *format, ...)
{
	struct buffer *const out = &session->out;
	va_list args;

	if (session->quiet)
		return;
	va_start(args, format);
	out->end += (size_t)vsnprintf(out->bytes + out->end, BUFFER_BYTES - out->end, format, args);
	va_end(args);
	put(out, "\r\n", 2);
}

/* Not by printf(), which would take most of the time of a hit. */
static void put_number(struct buffer *out, uint64_t number)
{
	char digits[21];
	size_t at = sizeof(digits);

	do
		digits[--at] = (char)('0' + number % 10);
	while (number /= 10);
	digits[--at] = ' ';
	put(out, digits + at, sizeof(digits) - at);
}

void hang_up(struct session *session, const char *answer)
{
	session->quiet = false;
	reply(session, "%s", answer);
	session->closing = true;
}

/* Takes the next word off @line. It is empty at the end. */
static struct text next_word(struct text *line)
{
	while (line->length && *line->start == ' ')
		*line = (struct text){ line->start + 1, line->length - 1 };

	const char *const space = memchr(line->start, ' ', line->length);
	const struct text word = { line->start,
				   space ? (size_t)(space - line->start) : line->length };

	*line = (struct text){ word.start + word.length, line->length - word.length };
	return word;
}

/* The start of the input, up to the end of its line or to @most bytes. */
static struct text peek_line(const struct session *session, size_t most, const char **newline)
{
	struct text line = waiting(&session->in);

	line.length = min(line.length, most);
	*newline = memchr(line.start, '\n', line.length);
	if (*newline)
		line.length = (size_t)(*newline - line.start);
	if (*newline && line.length && line.start[line.length - 1] == '\r')
		line.length--;
	return line;
}

static void consume_to(struct session *session, const char *end)
{
	session->in.start = (size_t)(end - session->in.bytes);
}

bool step_command(struct session *session)
{
	const char *newline;
	struct text line = peek_line(session, MAX_LINE, &newline);
	struct words words = { .line = line };

	if (line.length && line.start[0] == BINARY_MAGIC) {
		hang_up(session, "CLIENT_ERROR the binary protocol is not supported");
		return true;
	}
	if (!newline && line.length < MAX_LINE)
		return false;
	for (struct text word; words.count <= MAX_WORDS && (word = next_word(&line)).length;
	     words.count++) {
		if (words.count < MAX_WORDS)
			words.at[words.count] = word;
	}
	session->quiet = false;

	const size_t used = command_start_retrieval(session, &words);

	if (used) {
		consume_to(session, words.at[used].start);
	} else if (newline) {
		consume_to(session, newline + 1);
		command_run(session, &words);
	} else {
		hang_up(session, "CLIENT_ERROR line too long");
	}
	return true;
}

static void start_download(struct session *session, struct item *item)
{
	put(&session->out, "VALUE ", 6);
	put(&session->out, item->key, item->key_length);
	put_number(&session->out, item->flags);
	put_number(&session->out, item->length);
	if (session->with_cas)
		put_number(&session->out, item->cas);
	put(&session->out, "\r\n", 2);
	session->download = item;
	session->downloaded = 0;
}

static bool step_skip_line(struct session *session)
{
	const char *newline;
	const struct text line = peek_line(session, BUFFER_BYTES, &newline);

	consume_to(session, newline ? newline + 1 : line.start + line.length);
	if (newline)
		session->step = step_command;
	return newline != NULL;
}

bool step_key(struct session *session)
{
	const char *newline;
	struct text line = peek_line(session, MAX_LINE, &newline);
	const char *const start = line.start;
	const struct text key = next_word(&line);
	const bool whole = newline || line.length;

	/* A key that is not whole yet may still have the "\r" of its line's end to shed. */
	if (key.length > MAX_KEY + !whole) {
		reply(session, "CLIENT_ERROR bad command line format");
		session->step = step_skip_line;
	} else if (!whole) {
		consume_to(session, key.start);
		return key.start != start;
	} else if (key.length) {
		struct item *const item = store_get(key, session->touch);

		consume_to(session, line.start);
		if (item)
			start_download(session, item);
	} else {
		put(&session->out, "END\r\n", 5);
		session->step = step_skip_line;
	}
	return true;
}

/* Also of a skipped value: without its "\r\n" the length was wrong, and more of it may follow. */
static bool step_value_end(struct session *session)
{
	struct upload *const upload = &session->upload;
	struct item *const item = upload->item;

	if (!waiting(&session->in).length)
		return false;
	if (session->in.bytes[session->in.start++] != "\r\n"[upload->ended++])
		hang_up(session, "CLIENT_ERROR bad data chunk");
	else if (upload->ended < 2)
		return true;
	else if (item)
		command_finish_upload(session, item);
	session->step = step_command;
	upload->item = NULL;
	item_put(item);
	return true;
}

bool step_value(struct session *session)
{
	struct upload *const upload = &session->upload;
	struct item *const item = upload->item;
	const struct text input = waiting(&session->in);
	const size_t length = min(input.length, upload->left);

	if (item)
		memcpy(item_value(item) + item->length - upload->left, input.start, length);
	session->in.start += length;
	upload->left -= length;
	if (upload->left)
		return false;
	session->step = step_value_end;
	return true;
}

/* False while some of it is left. */
static bool continue_download(struct session *session)
{
	struct item *const item = session->download;

	if (!item)
		return true;

	const size_t left = item->length + 2 - session->downloaded;
	const size_t length = min(left, BUFFER_BYTES - session->out.end);

	put(&session->out, item_value(item) + session->downloaded, length);
	session->downloaded += length;
	if (length < left)
		return false;
	session->download = NULL;
	item_put(item);
	return true;
}

static void compact(struct buffer *buffer)
{
	memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
	buffer->end -= buffer->start;
	buffer->start = 0;
}

void session_run(struct session *session)
{
	compact(&session->out);
	while (continue_download(session) && !session->closing &&
	       BUFFER_BYTES - session->out.end >= REPLY_ROOM && session->step(session))
		continue;
	compact(&session->in);
}

bool session_idle(const struct session *session)
{
	return session->step == step_command && !waiting(&session->in).length &&
	       !waiting(&session->out).length;
}

void session_init(struct session *session)
{
	memset(session, 0, offsetof(struct session, in));
	session->in.start = session->in.end = session->out.start = session->out.end = 0;
	session->step = step_command;
}

void session_destroy(struct session *session)
{
	item_put(session->upload.item);
	item_put(session->download);
}
