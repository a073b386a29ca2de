/* SPDX-License-Identifier: MIT */
/* The sized calls: nanoseconds for one alloc and one free. An object's first word is its size. */
#include "objects.h"
#include "zone.h"

#define SIZE 64
#define LEAST 16
#define MOST 512
#define LIVE 4000

/* Each loop is compiled once for each of these. CACHE is the heap of the slab group. */
enum sizes {
	CONSTANT,
	VARYING,
	CACHE
};

static uint64_t seed = 1;
static void *objects[LIVE];

static BENCH_INLINE void *get(enum sizes sizes, uint64_t *random)
{
	const size_t size =
		sizes == VARYING ? LEAST + bench_random_below(random, MOST - LEAST + 1) : SIZE;
	void *const object = sizes == CACHE ? heap_get_(&heap) : any_alloc(size);

	if (!object)
		bench_fail("out of memory");
	*(size_t *)bench_hide(object) = size;
	return bench_hide(object);
}

static BENCH_INLINE void put(enum sizes sizes, void *object)
{
	const size_t size = *(const size_t *)object;

	bench_keep(size);
	if (sizes == CACHE)
		heap_put_(&heap, bench_hide(object));
	else
		any_free_sized(bench_hide(object), sizes == VARYING ? size : SIZE);
	bench_barrier();
}

#define BATCHES(name, sizes)                                                               \
	TIMED static size_t pair_##name(void *arg)                                         \
	{                                                                                  \
		uint64_t random = seed;                                                    \
		(void)arg;                                                                 \
		for (size_t i = 0; i < BATCH; i++)                                         \
			put(sizes, get(sizes, &random));                                   \
		seed = random;                                                             \
		return BATCH;                                                              \
	}                                                                                  \
	TIMED static size_t replace_##name(void *arg)                                      \
	{                                                                                  \
		uint64_t random = seed;                                                    \
		(void)arg;                                                                 \
		for (size_t i = 0; i < BATCH; i++) {                                       \
			void **const victim = &objects[bench_random_below(&random, LIVE)]; \
			put(sizes, *victim);                                               \
			*victim = get(sizes, &random);                                     \
		}                                                                          \
		seed = random;                                                             \
		return BATCH;                                                              \
	}

BATCHES(constant, CONSTANT)
BATCHES(varying, VARYING)
BATCHES(cache, CACHE)

static enum sizes prepare(const char *word)
{
	bench_pin(0);
	if (strcmp(word, "constant") == 0)
		return CONSTANT;
	if (strcmp(word, "varying") == 0)
		return VARYING;
	if (strcmp(word, "cache") != 0)
		bench_fail("'%s' is not constant, varying or cache", word);
	heap_open(&heap, SIZE);
	return CACHE;
}

static void measure(size_t (*batch)(void *arg))
{
	bench_time(batch, NULL, BENCH_WARM_UP_NS);
	bench_result("time", bench_time(batch, NULL, BENCH_MEASURE_NS));
}

void zone_pair(const char *sizes)
{
	size_t (*const batches[])(void *) = { pair_constant, pair_varying, pair_cache };

	measure(batches[prepare(sizes)]);
}

void zone_replace(const char *sizes)
{
	size_t (*const batches[])(void *) = { replace_constant, replace_varying, replace_cache };
	const enum sizes kind = prepare(sizes);

	for (size_t i = 0; i < LIVE; i++)
		objects[i] = get(kind, &seed);
	measure(batches[kind]);
}
