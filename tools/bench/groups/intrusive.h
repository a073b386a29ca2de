/* SPDX-License-Identifier: MIT */
/* What the list and tree groups share: 64-byte objects, their random order and a stopwatch. C++. */
#ifndef BENCH_INTRUSIVE_H
#define BENCH_INTRUSIVE_H

#include <boost/version.hpp>
#include <new>
#include <utility>
#include <vector>

#include "../bench.h"

/* Objects with a `key`, in one array. Every contender gets the same keys and the same orders. */
template <class Object>
class population
{
	static_assert(sizeof(Object) == 64, "an object fills one cache line");

	std::vector<Object *> order;
	uint64_t state = 1;

public:
	explicit population(size_t count) : order(count)
	{
		Object *const objects = static_cast<Object *>(bench_map(count * sizeof(Object)));

		for (size_t i = 0; i < count; i++)
			order[i] = new (&objects[i]) Object();
	}

	/* Returns the sum of the new keys, which are distinct. */
	uint64_t rekey()
	{
		uint64_t sum = 0;

		for (Object *object : order)
			sum += object->key = bench_random(&state);
		return sum;
	}

	void shuffle()
	{
		for (size_t left = order.size(); left > 1; left--)
			std::swap(order[left - 1], order[bench_random(&state) % left]);
	}

	Object *any()
	{
		return order[bench_random(&state) % order.size()];
	}

	auto begin() const
	{
		return order.begin();
	}

	auto end() const
	{
		return order.end();
	}
};

/* Adds up the time of one phase over many rounds. */
class stopwatch
{
	uint64_t ns = 0, operations = 0;

public:
	/* Out of line, so that each phase is compiled alone, with every register to itself. */
	template <class Work>
	__attribute__((__noinline__)) void time(size_t count, Work work)
	{
		const uint64_t start = bench_now_ns();

		bench_barrier();
		work();
		bench_barrier();
		ns += bench_now_ns() - start;
		operations += count;
	}

	void report(const char *metric) const
	{
		bench_result(metric, (double)ns / (double)operations);
	}
};

/* Calls @round until BENCH_MEASURE_NS have passed, and once at least. */
template <class Round>
void run_rounds(Round round)
{
	const uint64_t start = bench_now_ns();

	do
		round();
	while (bench_now_ns() - start < BENCH_MEASURE_NS);
}

static inline void report_boost_version()
{
	printf("version Boost %d.%d\n", BOOST_VERSION / 100000, BOOST_VERSION / 100 % 1000);
}

#endif
