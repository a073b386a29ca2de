// SPDX-License-Identifier: MIT
/*
 * Usage, under callgrind: PROGRAM CALLGRIND-OUT-FILE
 * Runs each case at rising sizes, and prints "ok" or "slow", its name, and its instructions for
 * each entry at each size. A case stops at the first size that is too dear. The first sizes are
 * close together, so a quadratic case never gets far.
 */
#include "cost.h"
#include "support/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

/* Above any smaller size. It is less than the 1.67 by which log n grows over the whole range. */
#define SLACK 1.5
#define MEMORY_BYTES ((size_t)256 << 20)
#define MEMORY_ALIGN ((size_t)64)

static const uint32_t sizes[] = { 1000, 3000, 10000, COST_MOST };

static struct cost_case *cases, **cases_end = &cases;
static const char *out_file;
static uint64_t seed;
static char *memory;
static size_t memory_used;

void cost_register(struct cost_case *test)
{
	*cases_end = test;
	cases_end = &test->next;
}

void cost_begin(void)
{
	CALLGRIND_ZERO_STATS;
}

void *cost_alloc(size_t bytes)
{
	void *const block = memory + memory_used;

	require(bytes <= MEMORY_BYTES - memory_used, "the case wants too much memory");
	memory_used += (bytes + MEMORY_ALIGN - 1) & -MEMORY_ALIGN;
	return block;
}

const uint32_t *cost_shuffled(uint32_t n)
{
	uint32_t *const order = cost_array(uint32_t, n);
	uint64_t state = seed + memory_used;

	CALLGRIND_TOGGLE_COLLECT;
	for_each_index(i, n) {
		const uint64_t other = test_below(&state, i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	CALLGRIND_TOGGLE_COLLECT;
	return order;
}

/* Callgrind tells a program its counts only through a numbered file. */
static uint64_t read_dump(void)
{
	static unsigned int dumps;
	uint64_t total = 0;
	size_t room = 0;
	char *path, *line = NULL;

	require(asprintf(&path, "%s.%u", out_file, ++dumps) > 0);

	FILE *const dump = fopen(path, "r");

	require(dump, "callgrind did not write %s", path);
	while (getline(&line, &room, dump) > 0)
		if (!strncmp(line, "totals:", strlen("totals:")))
			total = strtoull(line + strlen("totals:"), NULL, 10);
	require(total, "%s counts nothing", path);
	fclose(dump);
	unlink(path);
	free(line);
	free(path);
	return total;
}

static uint64_t count(const struct cost_case *test, uint32_t n)
{
	cost_begin();
	test->run(n);
	CALLGRIND_DUMP_STATS;
	require(!madvise(memory, memory_used, MADV_DONTNEED));
	memory_used = 0;
	return read_dump();
}

static void judge(const struct cost_case *test)
{
	double each[sizeof(sizes) / sizeof(sizes[0])], least = INFINITY;
	size_t done = 0;
	bool ok = true;

	for (; ok && done < sizeof(sizes) / sizeof(sizes[0]); done++) {
		each[done] = (double)count(test, sizes[done]) / sizes[done];

		const double factor = each[done] / (test->growth == LINEAR ? 1 : log(sizes[done]));

		ok = factor <= least * SLACK;
		least = fmin(least, factor);
	}
	printf("%s %s", ok ? "ok" : "slow", test->name);
	for (size_t i = 0; i < done; i++)
		printf(" %" PRIu32 ":%.1f", sizes[i], each[i]);
	putchar('\n');
	fflush(stdout);
}

int main(int argc, char **argv)
{
	require(argc == 2 && RUNNING_ON_VALGRIND, "run this through 'make test-scaling'");
	require(cases, "the file has no cases");
	out_file = argv[1];
	seed = test_seed();
	memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	require(memory != MAP_FAILED);
	for (const struct cost_case *test = cases; test; test = test->next)
		judge(test);
	return 0;
}
