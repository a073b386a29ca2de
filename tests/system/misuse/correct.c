// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <string.h>

#include "planted.h"

#define BATCH 150

struct buffer {
	char *bytes;
	int uses;
};

/* These stay to the end, with objects live and cached that hold the only pointer to a block. */
static struct il_cache *buffers;
static struct buffer *survivor;

static int buffer_ctor(void *object, void *unused)
{
	struct buffer *buffer = object;

	(void)unused;
	buffer->uses = 0;
	buffer->bytes = calloc(1, 33);
	return buffer->bytes ? 0 : -ENOMEM;
}

static void buffer_dtor(void *object, void *unused)
{
	struct buffer *buffer = object;

	(void)unused;
	require(buffer->uses >= 0, "state at destruction");
	free(buffer->bytes);
}

/* Frees what another thread allocated, and leaves as much for the next. */
static void *relay(void *batch)
{
	void **objects = batch;

	il_cache_free_bulk(buffers, BATCH, objects);
	require(il_cache_alloc_bulk(buffers, BATCH, objects), "bulk allocation");
	for (size_t i = 0; i < BATCH; i++) {
		struct buffer *buffer = objects[i];

		require(buffer->uses++ >= 0 && !buffer->bytes[32], "constructed state");
	}
	return NULL;
}

static void use_threads(void)
{
	void *batches[3][BATCH] = { { NULL } };
	pthread_t threads[COUNT_OF(batches)];

	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < COUNT_OF(threads); i++)
			require(!pthread_create(&threads[i], NULL, relay, batches[i]), "a thread");
		il_cache_reap_all();
		for (size_t i = 0; i < COUNT_OF(threads); i++)
			pthread_join(threads[i], NULL);
	}
	for (size_t i = 0; i < COUNT_OF(batches); i++)
		il_cache_free_bulk(buffers, BATCH, batches[i]);
}

/* Fills objects with the bytes of the poison and the red zone, across the release of pages. */
static void use_size(size_t size, size_t align)
{
	struct il_cache *cache = il_cache_create("odd", size, align, NULL);
	const size_t n = size > 10000 ? 2 : BATCH;
	void *objects[BATCH];

	require(cache, "creation");

	void *anchor = il_cache_zalloc(cache);

	for (int round = 0; round < 3; round++) {
		require(il_cache_alloc_bulk(cache, n, objects), "bulk allocation");
		for (size_t i = 0; i < n; i++)
			memset(objects[i], i % 2 ? 0x6b : 0xcc, size);
		il_cache_free_bulk(cache, n, objects);
		if (!round)
			il_cache_shrink(cache);
	}
	il_cache_free(cache, anchor);
	require(!il_cache_destroy(cache), "destruction");
}

void correct_program(void)
{
	static const size_t sizes[] = { 1, 3, 7, 13, 100, 4097, (1 << 20) + 1 };

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		use_size(sizes[i], 0);
	use_size(24, 4096);

	buffers = IL_CACHE(struct buffer, .ctor = buffer_ctor, .dtor = buffer_dtor);
	require(buffers, "creation");
	use_threads();
	survivor = il_cache_alloc(buffers);
	require(survivor, "allocation");
}
