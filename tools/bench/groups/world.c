// SPDX-License-Identifier: MIT
/* A world is a row of tiles, and a tile is a box of 10 by 10 chunks that one region covers. */
#include "../bench.h"

#include <inlay/world.h>
#include <inlay/world_sqlite.h>

#define TILE_SIDE 10U
#define TILE_CHUNKS (TILE_SIDE * TILE_SIDE)
#define DENSE 100U
#define TILE_RECORDS (TILE_CHUNKS * DENSE)
#define TILE_BYTES ((size_t)TILE_RECORDS * sizeof(struct body))
#define CHUNK_SIZE 16.0f
#define SAMPLES 201U

struct body {
	struct il_world_ref partner;
	uint64_t state[6];
};

_Static_assert(sizeof(struct body) == 64, "the rows are of 64-byte records");

static const size_t body_refs[] = { offsetof(struct body, partner) };
static const struct il_world_type plain = { .size = sizeof(struct body) };
static const struct il_world_type linked = { .size = sizeof(struct body),
					     .refs = body_refs,
					     .nr_refs = 1 };

static uint64_t seed = 1;

static void check(bool ok)
{
	if (!ok)
		bench_fail("%s", il_world_error());
}

/* From 0 to just below @bound. */
static float random_below(float bound)
{
	return (float)bench_random_below(&seed, 4096) / 4096 * bound;
}

static struct il_region *begin(struct il_world *world, unsigned tile)
{
	const int32_t x = (int32_t)(tile * TILE_SIDE), last = TILE_SIDE - 1;
	const struct il_world_box box = { { x, 0, 0 }, { x + last, last, 0 } };
	struct il_region *const region = il_region_begin(world, &box, 0);

	check(region);
	return region;
}

/* With @link, each record refers to a random one of its tile. */
static void fill_tile(struct il_world *world, unsigned tile, unsigned per_chunk, bool link)
{
	struct il_region *const region = begin(world, tile);
	const unsigned count = TILE_CHUNKS * per_chunk;
	uint64_t first_id = 0;

	for (unsigned i = 0; i < count; i++) {
		struct il_world_record *const record = il_region_create_begin(region, 0, 0);
		const unsigned x = i / per_chunk % TILE_SIDE, y = i / per_chunk / TILE_SIDE;

		check(record);

		struct body *const body = record->data;

		if (!i)
			first_id = record->id.value;
		if (link)
			body->partner.id.value = first_id + bench_random_below(&seed, count);
		body->state[0] = bench_random(&seed);
		record->at[0] = (float)x * CHUNK_SIZE + random_below(CHUNK_SIZE);
		record->at[1] = (float)y * CHUNK_SIZE + random_below(CHUNK_SIZE);
		record->at[2] = random_below(CHUNK_SIZE);
		check(!il_region_create_end(region, record));
	}
	check(!il_region_end(region));
}

static struct il_world *build(const struct il_world_type *type, unsigned tiles, unsigned per_chunk,
			      struct il_world_options options)
{
	options.chunk_size = CHUNK_SIZE;

	struct il_world *const world = il_world_create(type, 1, &options);

	check(world);
	for (unsigned tile = 0; tile < tiles; tile++)
		fill_tile(world, tile, per_chunk, type->nr_refs);
	return world;
}

static struct il_world *build_in_memory(const struct il_world_type *type, unsigned tiles,
					unsigned per_chunk)
{
	return build(type, tiles, per_chunk, (struct il_world_options){ 0 });
}

/* Up to 1/64 of a chunk on each axis, within the tile: about 1 record in 70 changes chunk. */
static void wander(struct il_world_record *record)
{
	for (size_t axis = 0; axis < 3; axis++) {
		const float to = record->at[axis] + random_below(CHUNK_SIZE / 32) - CHUNK_SIZE / 64;

		if (to >= 0 && to < (axis < 2 ? TILE_SIDE * CHUNK_SIZE : CHUNK_SIZE))
			record->at[axis] = to;
	}
}

/* The microseconds in one begin and its end. Between them, untimed, every record is changed. */
static double visit(struct il_world *world, unsigned tile, bool move)
{
	const uint64_t start = bench_now_ns();
	struct il_region *const region = begin(world, tile);
	const uint64_t begun = bench_now_ns();
	struct il_world_record *record;
	unsigned count = 0;

	il_region_for_each(record, region) {
		struct body *const body = record->data;

		if (body->partner.id.value && !il_world_ref_get(&body->partner))
			bench_fail("a reference was not resolved");
		if (move)
			wander(record);
		body->state[0]++;
		count++;
	}
	if (count != TILE_RECORDS)
		bench_fail("a tile has %u records", count);

	const uint64_t ending = bench_now_ns();

	check(!il_region_end(region));
	return (double)(bench_now_ns() - ending + begun - start) / 1000;
}

static int compare(const void *a, const void *b)
{
	const double *const left = a, *const right = b;

	return (*left > *right) - (*left < *right);
}

static double median(double samples[SAMPLES])
{
	qsort(samples, SAMPLES, sizeof(*samples), compare);
	return samples[SAMPLES / 2];
}

static void run_memcpy(void)
{
	void *const home = bench_map(TILE_BYTES), *const away = bench_map(TILE_BYTES);
	double samples[SAMPLES];

	for (uint64_t *word = home; word < (uint64_t *)home + TILE_BYTES / sizeof(*word); word++)
		*word = bench_random(&seed);
	for (unsigned i = 0; i < SAMPLES; i++) {
		const uint64_t start = bench_now_ns();

		memcpy(bench_hide(away), bench_hide(home), TILE_BYTES);
		memcpy(bench_hide(home), bench_hide(away), TILE_BYTES);
		samples[i] = (double)(bench_now_ns() - start) / 1000;
	}
	bench_result("time", median(samples));
}

static void run_region(const struct il_world_type *type, bool move)
{
	struct il_world *const world = build_in_memory(type, 1, DENSE);
	double samples[SAMPLES];

	for (unsigned i = 0; i < SAMPLES; i++)
		samples[i] = visit(world, 0, move);
	bench_result("time", median(samples));
}

/* The worlds take turns, so that noise falls on both. Random boxes defeat the processor's cache. */
static void run_growth(void)
{
	static const char *const metrics[2][3] = { { "same-small", "same-large", "same" },
						   { "random-small", "random-large", "random" } };
	static const unsigned tiles[2] = { 100000 / TILE_RECORDS, 10000000 / TILE_RECORDS };
	struct il_world *const worlds[2] = { build_in_memory(&plain, tiles[0], DENSE),
					     build_in_memory(&plain, tiles[1], DENSE) };
	double samples[2][SAMPLES];

	for (size_t roam = 0; roam < 2; roam++) {
		for (unsigned i = 0; i < 2 * SAMPLES; i++) {
			const unsigned count = tiles[i % 2];
			const unsigned tile = roam ? bench_random_below(&seed, count) : count / 2;

			samples[i % 2][i / 2] = visit(worlds[i % 2], tile, false);
		}

		const double small = median(samples[0]), large = median(samples[1]);

		bench_result(metrics[roam][0], small);
		bench_result(metrics[roam][1], large);
		bench_result(metrics[roam][2], large / small);
	}
}

/* All that the world has made resident, its table and the last region's arena included. */
static double resident_per_chunk(unsigned tiles, unsigned per_chunk)
{
	const size_t before = bench_resident();

	build_in_memory(&plain, tiles, per_chunk);
	return (double)(bench_resident() - before) / (tiles * TILE_CHUNKS);
}

/* The most that has been resident so far, code included. */
static size_t peak_resident(void)
{
	FILE *const status = fopen("/proc/self/status", "re");
	char line[256];

	while (status && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, "VmHWM:", 6)) {
			fclose(status);
			return (size_t)strtoull(line + 6, NULL, 10) * 1024;
		}
	}
	bench_fail("/proc/self/status has no peak of resident memory");
}

/* Fills a world whose payload is ten times the budget, and then moves every record once. */
static void run_budget(size_t budget, const char *path)
{
	const unsigned tiles = (unsigned)((10 * budget + TILE_BYTES - 1) / TILE_BYTES);
	const size_t before = peak_resident();

	unlink(path);

	struct il_world_store *const store = il_world_sqlite_open(path);

	check(store);

	struct il_world *const world =
		build(&plain, tiles, DENSE,
		      (struct il_world_options){ .store = store, .budget = budget });

	for (unsigned tile = 0; tile < tiles; tile++)
		visit(world, tile, true);
	check(!il_world_commit(world));
	bench_result("ratio", (double)(peak_resident() - before) / (double)budget);
	check(!il_world_destroy(world));
	il_world_sqlite_close(store);
	unlink(path);
}

int main(int argc, char **argv)
{
	const char *const mode = argc > 1 ? argv[1] : "";

	bench_pin(0);
	if (!strcmp(mode, "memcpy"))
		run_memcpy();
	else if (!strcmp(mode, "plain"))
		run_region(&plain, false);
	else if (!strcmp(mode, "moving"))
		run_region(&plain, true);
	else if (!strcmp(mode, "linked"))
		run_region(&linked, false);
	else if (!strcmp(mode, "growth"))
		run_growth();
	else if (!strcmp(mode, "dense"))
		bench_result("ratio", resident_per_chunk(100, DENSE) / DENSE / sizeof(struct body));
	else if (!strcmp(mode, "sparse"))
		bench_result("bytes", resident_per_chunk(1000, 1));
	else if (!strcmp(mode, "budget") && argc == 4)
		run_budget(bench_number(argv[2], 1, 1024) << 20, argv[3]);
	else
		bench_fail("usage: world memcpy|plain|moving|linked|growth|dense|sparse\n"
			   "       world budget MIB FILE");
	return 0;
}
