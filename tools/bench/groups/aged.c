/* SPDX-License-Identifier: MIT */
/* Allocators under the loads of a program that has been up for a while. This file picks one. */
#include "aged.h"
#include "../heap.h"

static const struct workload {
	const char *name;
	void (*run)(char *const *args);
	int arguments;
	const char *usage;
} workloads[] = {
	{ "expire", aged_expire, 2, " SIZE LIVE" },
	{ "bursts", aged_bursts, 5, " SIZE LIVE THREADS LIMIT ROUGH-PEAK" },
	{ "neighbours", aged_neighbours, 4, " SIZE LIVE HWALIGN SEASONED" },
	{ "shuffled", aged_shuffled, 0, "" },
	{ "latency", aged_latency, 0, "" },
	{ "phases", aged_phases, 0, "" },
	{ "idle", aged_idle, 0, "" },
	{ NULL, NULL, 0, NULL },
};

int main(int argc, char **argv)
{
	for (const struct workload *each = workloads; each->name; each++) {
		if (argc == 2 + each->arguments && strcmp(each->name, argv[1]) == 0) {
			each->run(argv + 2);
			/* Last, so that the buffer of stdout counts in nobody's memory. */
			heap_identify();
			return 0;
		}
	}
	for (const struct workload *each = workloads; each->name; each++)
		fprintf(stderr, "usage: %s %s%s\n", argv[0], each->name, each->usage);
	return EXIT_FAILURE;
}
