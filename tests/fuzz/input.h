/* SPDX-License-Identifier: MIT */
/* Cuts a fuzzer's input into values. Past its end, all are zero. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <stdint.h>
#include <stdlib.h>

#include "support/require.h"

struct input {
	const uint8_t *data;
	size_t size;
};

static inline uint8_t take_byte(struct input *in)
{
	if (!in->size)
		return 0;
	in->size--;
	return *in->data++;
}

/* Any 32-bit value, but mostly a small one, since only those make links that lead somewhere. */
static inline uint32_t take_word(struct input *in)
{
	uint32_t word = take_byte(in);

	if (word < 0xf0)
		return word % 16;
	if (word < 0xf8)
		return UINT32_MAX - word % 8;
	for (int i = 0; i < 4; i++)
		word = word << 8 | take_byte(in);
	return word;
}

#endif
