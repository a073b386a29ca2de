/* SPDX-License-Identifier: MIT */
/* Repeatable random numbers, for Criterion suites and plain programs alike. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* A first state for test_random(): fixed, unless TEST_SEED gives one. It is printed. */
static inline uint64_t test_seed(void)
{
	const char *text = getenv("TEST_SEED");
	unsigned long long seed = 1;

	if (text && *text) {
		char *end;

		errno = 0;
		seed = strtoull(text, &end, 0);
		if (errno || *end) {
			fprintf(stderr, "TEST_SEED is not a 64-bit number: %s\n", text);
			exit(2);
		}
	}
	fprintf(stderr, "TEST_SEED=%llu\n", seed);
	return seed;
}

/* SplitMix64. Any state will do, so seed + n gives each thread a sequence of its own. */
static inline uint64_t test_random(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

/* A number from 0 to @n - 1. @n must not be 0. */
static inline uint64_t test_below(uint64_t *state, uint64_t n)
{
	return test_random(state) % n;
}

#endif
