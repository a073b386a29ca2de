// SPDX-License-Identifier: MIT
/*
 * The session layer of the cached sample. However the same bytes are split, and however slowly the
 * answers are taken, the answers are the same, the session never sticks, and no item leaks.
 */
#include "../../tools/samples/cached/session.h"
#include "input.h"

#include <string.h>

#define MAX_STREAM 40000U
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

/* Returns a hash of the answers. With @vanish, the client leaves as soon as it has sent all. */
static uint64_t converse(struct text stream, size_t limit, uint32_t seed, bool vanish)
{
	static struct session session;
	struct buffer *const in = &session.in, *const out = &session.out;
	uint64_t hash = 0;

	REQUIRE(store_init(limit));
	session_init(&session);
	for (size_t answered = 0; answered < 8 * MAX_STREAM && !(vanish && !stream.length);) {
		if (out->end) {
			out->start = piece(&seed, min(out->end, 8 * MAX_STREAM - answered));
			answered += out->start;
			for (size_t i = 0; i < out->start; i++)
				hash = hash * 31 + (uint8_t)out->bytes[i];
		} else if (stream.length && !session.closing) {
			const size_t length =
				piece(&seed, min(stream.length, BUFFER_BYTES - in->end));

			REQUIRE(length);
			memcpy(in->bytes + in->end, stream.start, length);
			in->end += length;
			stream = (struct text){ stream.start + length, stream.length - length };
		} else {
			break;
		}
		session_run(&session);
		REQUIRE(!in->start && in->end <= BUFFER_BYTES);
		REQUIRE(!out->start && out->end <= BUFFER_BYTES);
		REQUIRE(items_bytes() <= limit);
	}
	session_destroy(&session);
	REQUIRE(store_destroy());
	REQUIRE(!items_bytes());
	return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char bytes[MAX_STREAM];
	struct input in = { data, size };
	const uint8_t choice = take_byte(&in);
	const size_t limit = (size_t)256 << choice % 10;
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

	REQUIRE(converse(stream, limit, 0, false) == converse(stream, limit, choice + 1U, false));
	if (choice & 1)
		converse(stream, limit, choice, true);
	return 0;
}
