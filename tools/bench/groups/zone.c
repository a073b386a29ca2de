/* SPDX-License-Identifier: MIT */
/* Allocators with objects of any size. This file picks a workload. */
#include "zone.h"

#ifdef HEAP_IS_INLAY
struct il_zone *zone;
#endif

int main(int argc, char **argv)
{
	void (*run)(const char *variant) = NULL;
	const char *const name = argc == 3 ? argv[1] : "";

	if (strcmp(name, "lua") == 0)
		run = zone_lua;
	else if (strcmp(name, "sqlite") == 0)
		run = zone_sqlite;
	else if (strcmp(name, "pair") == 0)
		run = zone_pair;
	else if (strcmp(name, "replace") == 0)
		run = zone_replace;
	else if (strcmp(name, "compact") == 0)
		run = zone_compact;
	else
		bench_fail("usage: %s lua trees|records, sqlite ROWS, compact shuffled|ordered,\n"
			   "or pair|replace constant|varying|cache",
			   argv[0]);
#ifdef HEAP_IS_INLAY
	zone = il_zone_create("bench", NULL);
	if (!zone)
		bench_fail("il_zone_create: %s", strerror(errno));
#endif
	run(argv[2]);
	heap_identify();
	return 0;
}
