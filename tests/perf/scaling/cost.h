/* SPDX-License-Identifier: MIT */
/*
 * Cases that hold a container to its documented cost. Each file of cases/ becomes a program.
 *
 * A case does a job on @n entries, and callgrind counts its instructions for @n from 1,000 to
 * COST_MOST. A call that fails is cheap and proves nothing, so a case must check its results.
 */
#ifndef TEST_COST_H
#define TEST_COST_H

#include "support/require.h"

#include <stdint.h>

#define COST_MOST 100000

/* How the work of the whole job may grow. */
enum cost_growth {
	LINEAR,
	N_LOG_N
};

struct cost_case {
	const char *name;
	enum cost_growth growth;
	void (*run)(uint32_t n);
	struct cost_case *next;
};

void cost_register(struct cost_case *test);

/* Opens the body of a case, in which `n` is the number of entries. */
#define COST(name, growth)                                                              \
	static void cost_of_##name(uint32_t n);                                         \
	__attribute__((__constructor__)) static void cost_register_##name(void)         \
	{                                                                               \
		static struct cost_case test = { #name, growth, cost_of_##name, NULL }; \
                                                                                        \
		cost_register(&test);                                                   \
	}                                                                               \
	static void cost_of_##name(uint32_t n)

/* Forgets the work so far, which only set the case up. */
void cost_begin(void);

/* Zeroed memory, aligned to 64 bytes. It is not counted, and is freed when the case returns. */
void *cost_alloc(size_t bytes);
#define cost_array(type, n) ((type *)cost_alloc((n) * sizeof(type)))

/* The numbers below @n in a seeded, random order, in such memory. */
const uint32_t *cost_shuffled(uint32_t n);

#define for_each_index(i, n) for (uint32_t i = 0; i < (n); i++)

#endif
