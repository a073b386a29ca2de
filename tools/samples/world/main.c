// SPDX-License-Identifier: MIT
/* A constant population wanders across chunk borders, a region at a time, and is saved. */
#include "herd.h"

#include <inlay/world_sqlite.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"usage: world [--db FILE] [--records N] [--ticks T] [--threads N] [--dump] [--svg FILE]\n"
	"  --db FILE    save there after every tick, and resume from it if it exists\n"
	"  --records N  the population of a new world (1000)\n"
	"  --ticks T    how many steps to take (100)\n"
	"  --threads N  how many regions to simulate at once (1)\n"
	"  --dump       take no step, and print only \"id x y z\" for each record\n"
	"  --svg FILE   draw the chunks, one region and the records at the end\n";

struct settings {
	const char *db, *svg;
	uint32_t records, ticks, threads;
	bool dump;
};

static uint32_t number(const char *option, unsigned long least, unsigned long most)
{
	char *end;
	const unsigned long long value = strtoull(optarg, &end, 10);

	if (end == optarg || *end || strchr(optarg, '-') || value < least || value > most) {
		fprintf(stderr, "world: --%s takes a whole number from %lu to %lu, not '%s'\n",
			option, least, most, optarg);
		exit(2);
	}
	return (uint32_t)value;
}

static struct settings parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "db", required_argument, NULL, 'd' },
		{ "records", required_argument, NULL, 'r' },
		{ "ticks", required_argument, NULL, 't' },
		{ "threads", required_argument, NULL, 'j' },
		{ "dump", no_argument, NULL, 'D' },
		{ "svg", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	struct settings settings = { .records = 1000, .ticks = 100, .threads = 1 };

	for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
		if (option == 'd')
			settings.db = optarg;
		else if (option == 'r')
			settings.records = number("records", 0, 100000000);
		else if (option == 't')
			settings.ticks = number("ticks", 0, UINT32_MAX);
		else if (option == 'j')
			settings.threads = number("threads", 1, MAX_THREADS);
		else if (option == 'D')
			settings.dump = true;
		else if (option == 's')
			settings.svg = optarg;
		else
			exit(fputs(usage, option == 'h' ? stdout : stderr) < 0 || option != 'h' ?
				     2 :
				     0);
	}
	if (optind < argc) {
		fprintf(stderr, "world: unexpected argument '%s'\n%s", argv[optind], usage);
		exit(2);
	}
	return settings;
}

static void simulate(struct il_world *world, struct field *field, const struct settings *settings)
{
	const uint32_t first = field->tick;
	struct il_world_info info;
	size_t together = 0;

	for (uint32_t i = 0; i < settings->ticks; i++)
		together = herd_tick(world, field, settings->threads);
	il_world_stats(world, &info);
	printf("%u records went from tick %u to tick %u. %zu chunks are in memory, in %zu KiB.\n",
	       field->animals, first, field->tick, info.chunks, info.bytes >> 10);
	if (settings->ticks)
		printf("In the last tick, %zu found their mate in their own region.\n", together);
}

int main(int argc, char **argv)
{
	const struct settings settings = parse(argc, argv);
	struct il_world_options options = { .chunk_size = CHUNK_SIZE };
	int status = 0;

	if (settings.db && !(options.store = il_world_sqlite_open(settings.db)))
		herd_fail();

	struct il_world *const world = il_world_create(herd_types, TYPES, &options);

	if (!world)
		herd_fail();

	struct field field = herd_open(world, settings.records);

	if (settings.dump)
		herd_dump(world);
	else
		simulate(world, &field, &settings);
	if (settings.svg && !herd_draw(world, &field, settings.svg)) {
		perror(settings.svg);
		status = 1;
	}
	if (fflush(stdout) || ferror(stdout)) {
		perror("world: standard output");
		status = 1;
	}
	il_world_destroy(world);
	il_world_sqlite_close(options.store);
	return status;
}
