// SPDX-License-Identifier: MIT
/*
 * idr inlay|judy dense|sparse time|memory COUNT: measures a map from ids to pointers.
 *
 * Dense ids are each the lowest free one. Sparse ids are chosen at random among all 32 bits. Both
 * contenders are shared libraries on glibc's malloc, and no pointer is followed.
 */
#include <inlay/idr.h>

#include <Judy.h>
#include <malloc.h>

#include "../bench.h"

/* More than a branch predictor can learn by heart. */
#define PROBES (1U << 20)
#define BATCH (1U << 16)
#define SURVIVOR 100 /* one id in so many is left for the second look at memory */

static bool judy, dense;
static struct il_idr idr;
static Pvoid_t array;

static uint32_t count;
static uint32_t *ids;	/* @count that are used, in the order of adding, and as many that are not */
static uint32_t *order; /* the used ones, shuffled */
static uint32_t *probes; /* PROBES of either kind */

static BENCH_INLINE void *map_find(uint32_t id)
{
	if (!judy)
		return il_idr_find(&idr, id);

	void *const *const slot = JudyLGet(array, id, PJE0);

	return slot ? *slot : NULL;
}

/* With dense ids, the map must come to @id by itself, as the lowest that is free. */
static BENCH_INLINE void map_add(uint32_t id)
{
	uint32_t got = id;
	bool added;

	if (judy) {
		Word_t index = dense ? 0 : id;
		void **slot = NULL;

		if (!dense || JudyLFirstEmpty(array, &index, PJE0) == 1)
			slot = JudyLIns(&array, index, PJE0);
		added = slot && slot != PPJERR && !*slot;
		if (added)
			*slot = ids;
		got = (uint32_t)index;
	} else if (dense) {
		added = !il_idr_alloc(&idr, ids, 0, UINT32_MAX, &got);
	} else {
		added = !il_idr_add(&idr, id, ids);
	}
	if (!added || got != id)
		bench_fail("cannot add %u", id);
}

static BENCH_INLINE void map_remove(uint32_t id)
{
	if (judy ? JudyLDel(&array, id, PJE0) != 1 : il_idr_remove(&idr, id, NULL) != 0)
		bench_fail("cannot remove %u", id);
}

static void fill(void)
{
	for (uint32_t i = 0; i < count; i++)
		map_add(ids[i]);
}

static void remove_between(uint32_t from, uint32_t to)
{
	for (uint32_t i = from; i < to; i++)
		map_remove(order[i]);
}

/* The next BATCH of the probes. */
static const uint32_t *next_probes(void)
{
	static size_t at;

	at = (at + BATCH) % PROBES;
	return &probes[at];
}

static size_t find_batch(void *expected)
{
	const uint32_t *const batch = next_probes();

	for (size_t i = 0; i < BATCH; i++)
		if (map_find(batch[i]) != expected)
			bench_fail("wrong pointer for %u", batch[i]);
	return BATCH;
}

static size_t churn_batch(void *arg)
{
	const uint32_t *const batch = next_probes();

	(void)arg;
	for (size_t i = 0; i < BATCH; i++) {
		map_remove(batch[i]);
		map_add(batch[i]);
	}
	return BATCH;
}

static void time_probes(const char *metric, size_t (*batch)(void *arg), bool used)
{
	uint64_t state = 2;

	for (size_t i = 0; i < PROBES; i++)
		probes[i] = ids[(used ? 0 : count) + bench_random_below(&state, count)];
	bench_time(batch, used ? ids : NULL, BENCH_WARM_UP_NS);
	bench_result(metric, bench_time(batch, used ? ids : NULL, BENCH_MEASURE_NS));
}

static void time_fill_and_empty(void)
{
	uint64_t adding = 0, removing = 0, done = 0;

	for (; adding + removing < 2ULL * BENCH_MEASURE_NS; done += count) {
		const uint64_t start = bench_now_ns();

		fill();

		const uint64_t middle = bench_now_ns();

		remove_between(0, count);
		adding += middle - start;
		removing += bench_now_ns() - middle;
	}
	bench_result("add", (double)adding / (double)done);
	bench_result("remove", (double)removing / (double)done);
}

/* With malloc's own overhead. It counts its thread cache as in use, so idr.py turns that off. */
static void measure_memory(void)
{
	/* The first call of malloc() takes memory for malloc() itself. */
	map_add(ids[0]);
	map_remove(ids[0]);

	const size_t before = mallinfo2().uordblks;

	fill();

	const size_t full = mallinfo2().uordblks - before;
	const uint32_t left = (count + SURVIVOR - 1) / SURVIVOR;

	remove_between(left, count);

	const size_t thinned = mallinfo2().uordblks - before;

	bench_result("full", (double)full / count);
	bench_result("thinned", (double)thinned / left);
}

/* Four Feistel rounds: random to look at, and no id comes twice. */
static uint32_t scatter(uint32_t number)
{
	for (uint64_t round = 0; round < 4; round++) {
		uint64_t state = round << 16 | (number & 0xffff);

		number = number << 16 | ((number >> 16 ^ (uint32_t)bench_random(&state)) & 0xffff);
	}
	return number;
}

static void choose_ids(void)
{
	uint64_t state = 1;

	ids = bench_map(2 * sizeof(*ids) * count);
	order = bench_map(sizeof(*order) * count);
	probes = bench_map(sizeof(*probes) * PROBES);
	for (uint32_t i = 0; i < 2 * count; i++)
		ids[i] = dense ? i : scatter(i);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t other = bench_random_below(&state, i + 1);

		order[i] = order[other];
		order[other] = ids[i];
	}
}

/* Whether @word is @yes. It must be that or @no. */
static bool choice(const char *word, const char *no, const char *yes)
{
	if (strcmp(word, no) != 0 && strcmp(word, yes) != 0)
		bench_fail("'%s' is neither %s nor %s", word, no, yes);
	return !strcmp(word, yes);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		bench_fail("usage: %s inlay|judy dense|sparse time|memory COUNT", argv[0]);
	judy = choice(argv[1], "inlay", "judy");
	dense = choice(argv[2], "sparse", "dense");
	count = (uint32_t)bench_number(argv[4], 1, 100000000);
	bench_pin(0);
	choose_ids();
	if (choice(argv[3], "time", "memory")) {
		measure_memory();
		return 0;
	}
	fill();
	time_probes("hit", find_batch, true);
	time_probes("miss", find_batch, false);
	time_probes("churn", churn_batch, true);
	remove_between(0, count);
	time_fill_and_empty();
	return 0;
}
