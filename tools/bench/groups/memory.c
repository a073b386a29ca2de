/* SPDX-License-Identifier: MIT */
/*
 * Allocator memory, in percent of the payload: what is resident above it while the objects are
 * live, and what is still resident after they are freed and the allocator is told to release.
 */
#include "../heap.h"

#define MAX_COUNT 100000000

static struct heap heap;

int main(int argc, char **argv)
{
	if (argc != 3)
		bench_fail("usage: %s SIZE COUNT", argv[0]);

	const size_t size = bench_number(argv[1], 1, HEAP_MAX_SIZE);
	const size_t count = bench_number(argv[2], 1, MAX_COUNT);
	const double payload = (double)size * (double)count;
	void **const objects = bench_map(count * sizeof(*objects));

	/* The pointer array is resident by now, so it is left out. The cache itself is counted. */
	const double before = (double)bench_resident();

	heap_open(&heap, size);
	for (size_t i = 0; i < count; i++)
		objects[i] = memset(heap_alloc(&heap), 0xa5, size);

	const double full = (double)bench_resident();

	for (size_t i = 0; i < count; i++)
		heap_free(&heap, objects[i]);
	heap_release(&heap);

	const double after = (double)bench_resident();

	heap_identify();
	bench_result("overhead", 100 * (full - before - payload) / payload);
	bench_result("retained", 100 * (after - before) / payload);
	return 0;
}
