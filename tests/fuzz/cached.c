// SPDX-License-Identifier: MIT
/*
 * The session layer of the cached sample. However the same bytes are split, and however slowly the
 * answers are taken, the answers are the same, the session never sticks, and no item leaks.
 * As the value of a refused request, the bytes have no effect at all.
 */
#include "../../tools/samples/cached/session.h"
#include "input.h"

#include <stdio.h>
#include <string.h>

#define LIMIT 20480U /* two values longer than half a buffer; a third evicts */
#define MAX_STREAM 20000U
#define MAX_ANSWERS 40000U
#define REPEAT 0xff /* and N: the last two bytes, 16 N times more */

/* Stands still, so that both runs see the same expiries. */
uint64_t store_now(void)
{
	return 1000;
}

static size_t min(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* All there is, if @seed is 0. */
static size_t piece(uint32_t *seed, size_t most)
{
	if (!*seed)
		return most;
	*seed = *seed * 1664525 | 1;
	return min(most, 1 + (*seed >> 8) % (1U << (*seed >> 28)));
}

/* Returns the length of the @answers. With @vanish, the client leaves as soon as it has sent all. */
static size_t converse(struct text stream, char *answers, uint32_t seed, bool vanish)
{
	static struct session session;
	struct buffer *const in = &session.in, *const out = &session.out;
	size_t answered = 0;

	session_init(&session);
	while (answered < MAX_ANSWERS && !(vanish && !stream.length)) {
		if (out->end) {
			out->start = piece(&seed, min(out->end, MAX_ANSWERS - answered));
			memcpy(answers + answered, out->bytes, out->start);
			answered += out->start;
		} else if (stream.length && !session.closing) {
			const size_t length =
				piece(&seed, min(stream.length, BUFFER_BYTES - in->end));

			require(length);
			memcpy(in->bytes + in->end, stream.start, length);
			in->end += length;
			stream = (struct text){ stream.start + length, stream.length - length };
		} else {
			break;
		}
		session_run(&session);
		require(!in->start && in->end <= BUFFER_BYTES);
		require(!out->start && out->end <= BUFFER_BYTES);
		require(items_stats().bytes <= LIMIT);
	}
	session_destroy(&session);
	store_flush(0);
	require(!items_stats().live);
	return answered;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	require(store_init(LIMIT));
	return 0;
}

/* Unique values and statistics go on counting from one run to the next. */
static bool repeatable(struct text stream)
{
	return !memmem(stream.start, stream.length, "gets", 4) &&
	       !memmem(stream.start, stream.length, "ats", 3) &&
	       !memmem(stream.start, stream.length, "cas", 3);
}

static void require_inert(struct text value, uint8_t choice)
{
	/* What stands before and after the length, and the whole answer if "mn" is sent next. */
	static const struct {
		const char *before, *after, *answer;
	} refusals[] = {
		{ "set k x 0 ", "", "CLIENT_ERROR bad command line format\r\nERROR\r\n" },
		{ "add k 0 x ", " noreply", "ERROR\r\n" },
		{ "cas k 0 0 ", " x", "CLIENT_ERROR bad command line format\r\nERROR\r\n" },
		{ "SET k 0 0 ", "", "ERROR\r\nERROR\r\n" },
		{ "ms k ", " T0", "ERROR\r\nERROR\r\n" },
		{ "set a b 0 0 ", "", "CLIENT_ERROR bad command line format\r\n" },
		{ "set k 0 0 -", "", "CLIENT_ERROR bad command line format\r\n" },
		{ "set k 0 0 ", " 0 0", "ERROR\r\n" },
		{ "set k 0 ", "", "ERROR\r\n" },
		{ "put k ", "", "ERROR\r\n" },
		{ "\x80", "", "CLIENT_ERROR the binary protocol is not supported\r\n" },
	};
	static char bytes[MAX_STREAM + 64], answers[MAX_ANSWERS];
	const size_t i = choice % (sizeof(refusals) / sizeof(*refusals));
	char *end = bytes + snprintf(bytes, sizeof(bytes), "%s%zu%s\r\n", refusals[i].before,
				     value.length, refusals[i].after);

	end = mempcpy(mempcpy(end, value.start, value.length), "\r\nmn\r\n", 6);

	const size_t answered =
		converse((struct text){ bytes, (size_t)(end - bytes) }, answers, choice, false);

	require(is((struct text){ answers, answered }, refusals[i].answer));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char bytes[MAX_STREAM], split[MAX_ANSWERS], whole[MAX_ANSWERS];
	struct input in = { data, size };
	const uint8_t choice = take_byte(&in);
	size_t length = 0;

	while (in.size && length < MAX_STREAM) {
		const uint8_t byte = take_byte(&in);

		if (byte != REPEAT || length < 2) {
			bytes[length++] = (char)byte;
			continue;
		}
		for (unsigned n = take_byte(&in) * 32U; n && length < MAX_STREAM; n--, length++)
			bytes[length] = bytes[length - 2];
	}

	const struct text stream = { bytes, length };
	const size_t answered = converse(stream, split, choice + 1U, false);

	if (repeatable(stream))
		require(converse(stream, whole, 0, false) == answered &&
			!memcmp(whole, split, answered));
	converse((struct text){ bytes, length * choice / 255 }, split, choice, true);
	require_inert(stream, choice);
	return 0;
}
