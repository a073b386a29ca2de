/* SPDX-License-Identifier: MIT */
/* A flood of frees in random order: what it costs, what it leaves behind, and its slowest calls. */
#include "aged.h"
#include "objects.h"

#define SIZE 64
#define SHUFFLED 1000000
#define LATENCY_LIVE 250000
#define LATENCY_CYCLES 2
#define LATENCY_MAX_NS (1U << 20)

struct link {
	uint64_t word;
	struct link *next;
};

TIMED static struct link *chain(size_t n)
{
	struct link *first;
	struct link **tail = &first;

	for (size_t i = 0; i < n; i++) {
		struct link *const link = heap_alloc(&heap);

		link->word = i;
		*tail = link;
		tail = &link->next;
	}
	*tail = NULL;
	return first;
}

TIMED static size_t walk(const struct link *link)
{
	size_t n = 0;

	for (; link && link->word == n; link = link->next)
		n++;
	return n;
}

/* Free in random order, reallocate, and walk: the walk pays for any disorder that is handed on. */
void aged_shuffled(char *const *args)
{
	void **const objects = bench_map(SHUFFLED * sizeof(*objects));
	uint64_t seed = 1;
	uint64_t unread = 0;

	(void)args;
	heap_open(&heap, SIZE);
	fill(&unread, objects, SHUFFLED);
	shuffle(objects, SHUFFLED, &seed);

	const uint64_t start = bench_now_ns();

	drain(&unread, objects, SHUFFLED);

	const uint64_t freed = bench_now_ns();
	const struct link *const list = chain(SHUFFLED);
	const uint64_t chained = bench_now_ns();

	if (walk(list) != SHUFFLED)
		bench_fail("the list is broken");

	const uint64_t walked = bench_now_ns();

	expect_balanced(unread);
	bench_result("time", (double)(walked - start) / SHUFFLED);
	bench_result("free", (double)(freed - start) / SHUFFLED);
	bench_result("alloc", (double)(chained - freed) / SHUFFLED);
	bench_result("walk", (double)(walked - chained) / SHUFFLED);
}

/* A histogram has a counter for each nanosecond. */
static BENCH_INLINE void latency_record(uint32_t *histogram, uint64_t start)
{
	const uint64_t ns = bench_now_ns() - start;

	histogram[ns < LATENCY_MAX_NS ? ns : LATENCY_MAX_NS]++;
}

/* The least time that no more than one call in @calls exceeds. */
static double latency_tail(const uint32_t *histogram, size_t calls)
{
	const size_t allowed = LATENCY_CYCLES * LATENCY_LIVE / calls;
	size_t ns = LATENCY_MAX_NS;

	for (size_t slower = histogram[ns]; slower <= allowed; slower += histogram[ns])
		ns--;
	if (ns == LATENCY_MAX_NS)
		bench_fail("too many calls take over %u ns", LATENCY_MAX_NS);
	return (double)ns;
}

/*
 * Time each call, from a cold start. An alloc includes the first write, or an allocator that never
 * touches its objects would leave its page faults outside the measurement.
 */
void aged_latency(char *const *args)
{
	void **const objects = bench_map(LATENCY_LIVE * sizeof(*objects));
	uint32_t *const allocs = bench_map((LATENCY_MAX_NS + 1) * sizeof(*allocs));
	uint32_t *const frees = bench_map((LATENCY_MAX_NS + 1) * sizeof(*frees));
	uint64_t seed = 1;
	uint64_t unread = 0;

	(void)args;
	heap_open(&heap, SIZE);
	for (unsigned cycle = 0; cycle < LATENCY_CYCLES; cycle++) {
		for (size_t i = 0; i < LATENCY_LIVE; i++) {
			const uint64_t start = bench_now_ns();

			objects[i] = create(&heap, &unread, i);
			latency_record(allocs, start);
		}
		shuffle(objects, LATENCY_LIVE, &seed);
		for (size_t i = 0; i < LATENCY_LIVE; i++) {
			unread -= *(const uint64_t *)objects[i];

			const uint64_t start = bench_now_ns();

			heap_free(&heap, objects[i]);
			latency_record(frees, start);
		}
	}
	expect_balanced(unread);
	bench_result("alloc-99.99", latency_tail(allocs, 10000));
	bench_result("free-99.9", latency_tail(frees, 1000));
	bench_result("free-99.99", latency_tail(frees, 10000));
}
