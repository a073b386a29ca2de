// SPDX-License-Identifier: MIT
/*
 * Any bytes either give an error and leak nothing, or a sound pool that saves as those bytes. The
 * input is loaded as it is, and also describes a real pool and the edits that forge one from it.
 */
#include <string.h>

#include "input.h"
#include "support/pool_bytes.h"

#define MOST_BYTES (64 << 10)

static size_t held, peak;

static void *counted_alloc(void *arg, size_t size, size_t align)
{
	(void)arg;
	held += size;
	peak = held > peak ? held : peak;
	return il_allocator_alloc(NULL, size, align);
}

static void counted_free(void *arg, void *block, size_t size)
{
	(void)arg;
	held -= size;
	free(block);
}

static const struct il_allocator counted = { counted_alloc, counted_free, NULL };

/* Each free slot must be handed out once, and then the pool must grow or be at its limit. */
static void exercise(struct il_pool *pool, size_t size, size_t limit)
{
	const size_t goal = il_size_min_(il_pool_capacity(pool) + 3, limit);
	size_t seen = 0;
	il_handle handle;
	void *object;

	require(il_pool_capacity(pool) <= limit && !il_pool_contains(pool, (il_handle){ 0 }));
	while (il_pool_count(pool) < goal) {
		require((object = il_pool_add(pool, &handle)) &&
			il_pool_get(pool, handle) == object);
		memset(object, 0xff, size);
	}
	require(goal < limit || !il_pool_add(pool, NULL));
	il_pool_for_each_handle(object, handle, pool)
		seen += !il_pool_remove(pool, handle);
	require(seen == goal && il_pool_empty(pool));
	il_pool_shrink(pool);
}

static void try(struct stream input, size_t size)
{
	static unsigned char again[MOST_BYTES];
	const struct il_pool_options options = { .allocator = &counted };
	struct stream output = { .data = again, .end = sizeof(again) };
	struct il_pool *pool;

	peak = 0;

	const int err = il_pool_load(&pool, size, 0, &options, stream_read, &input);

	require(peak <= 16 * input.at && !pool == (err < 0));
	if (pool) {
		require(!il_pool_save(pool, stream_write, &output));
		require(output.at == input.at && !memcmp(again, input.data, input.at));
		exercise(pool, size, get_le32(input.data + AT_LIMIT));
	}
	il_pool_destroy(pool);
	require(!held);
}

static size_t save_a_real_pool(struct input *in, size_t size, unsigned char *to)
{
	const struct il_pool_options options = { .limit = take_byte(in) * 3U, .seed = 1 };
	struct il_pool *pool = il_pool_create(size, 0, &options);
	struct stream output = { .data = to, .end = MOST_BYTES };

	require(pool);
	for (int steps = take_byte(in) % 8; steps--;) {
		const uint32_t action = take_byte(in), count = take_byte(in) * 2U;
		void *object;

		for (uint32_t i = 0; i < count && action % 4 < 2; i++) {
			if (action % 4)
				il_pool_remove_at(pool, action / 4 * 8 + i);
			else if ((object = il_pool_add(pool, NULL)))
				memset(object, (int)i, size);
		}
		if (action % 4 == 2)
			il_pool_shrink(pool);
		if (action % 4 == 3)
			il_pool_reserve(pool, count * 2);
	}
	require(!il_pool_save(pool, stream_write, &output));
	il_pool_destroy(pool);
	return output.at;
}

/* Counts in words from either end, since the objects between may be of any size. */
static unsigned char *take_place(struct input *in, unsigned char *image, size_t end)
{
	const size_t near = take_byte(in), far = take_byte(in);
	const size_t offset = (near / 2 + (far < 128 ? 0 : far % 8 * 129)) % (end / 4) * 4;

	return image + (near % 2 ? end - 4 - offset : offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	static unsigned char image[MOST_BYTES];
	struct input in = { data, il_size_min_(bytes, MOST_BYTES) };

	memcpy(image, in.data, in.size);
	try((struct stream){ .data = image, .end = in.size }, GOLDEN_SIZE);

	const size_t size = 1 + take_byte(&in) % 12, most = take_byte(&in) * 4U;
	const size_t end = save_a_real_pool(&in, size, image);

	while (in.size) {
		unsigned char *to = take_place(&in, image, end);

		if (take_byte(&in) % 2)
			memmove(to, take_place(&in, image, end), 4);
		else
			put_le(to, take_word(&in), 4);
	}
	/* An edit may lengthen the pool, so zeros follow it. */
	memset(image + end, 0, 2048);
	seal(image, end + 2048);
	try((struct stream){ .data = image, .end = end + 2048, .most = most }, size);
	return 0;
}
