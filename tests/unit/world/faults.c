// SPDX-License-Identifier: MIT
/* A scripted game beside a model of it, while memory and the store fail. */
#include <inlay/slab.h>
#include <limits.h>

#include "support/mock_store.h"
#include "support/support.h"

#define WIDTH 4 /* chunks along x, from 0; WIDTH itself stands for no position */
#define ROUNDS 6
#define BIRTHS 4
#define THINGS (ROUNDS * BIRTHS)
#define CACHES 11

struct thing {
	uint8_t serial; /* padding follows */
	struct il_world_ref peer;
	uint32_t age;
};

static const size_t thing_refs[] = { offsetof(struct thing, peer) };
static const struct il_world_type types[] = {
	{ .size = sizeof(struct thing),
	  .flags = IL_WORLD_INDEXED,
	  .refs = thing_refs,
	  .nr_refs = 1 },
};
static const struct il_world_type unindexed[] = {
	{ .size = sizeof(struct thing), .refs = thing_refs, .nr_refs = 1 },
};
static const struct il_world_box everywhere = { .max.x = WIDTH - 1 };

/* By serial. It has no padding, and is zero for a thing that does not exist. */
struct model {
	struct {
		uint64_t id;
		uint32_t x, age;
	} things[THINGS];
};

struct game {
	const struct il_world_type *types;
	struct mock_store mock;
	struct il_allocator allocator;
	struct mock_fault memory;
	size_t blocks;
	int poison;
	struct il_cache *cache; /* the one that fails */
	bool lasting;
	struct il_world *world;
	struct model history[ROUNDS + 1];
	size_t now, saved; /* the store holds one of history[saved] to history[now] */
	uint64_t last_id;
};

static void *game_alloc(void *arg, size_t size, size_t align)
{
	struct game *const game = arg;
	void *block;

	if (mock_fault_strikes(&game->memory))
		return NULL;
	require(!posix_memalign(&block, align < sizeof(void *) ? sizeof(void *) : align, size));
	game->blocks++;
	return game->poison ? memset(block, game->poison, size) : block;
}

static void game_free(void *arg, void *block, size_t size)
{
	(void)size;
	((struct game *)arg)->blocks--;
	free(block);
}

static void game_init(struct game *game)
{
	*game = (struct game){ .types = types, .allocator = { game_alloc, game_free, game } };
	mock_init(&game->mock, NULL);
}

/* Any failure must be the planted one, and say so. */
static bool game_ok(struct game *game, int err)
{
	if (!err)
		return true;
	require(err == (game->mock.fault.at ? -ENOSPC : -ENOMEM));
	require(strstr(il_world_error(), err == -ENOSPC ? "the mock is full" : "out of memory"));
	if (game->cache)
		il_cache_fail_every(game->cache, game->lasting);
	return false;
}

static bool game_open(struct game *game, size_t budget)
{
	game->world = il_world_create(game->types, 1,
				      &(struct il_world_options){ .chunk_size = 1,
								  .store = &game->mock.store,
								  .budget = budget,
								  .allocator = &game->allocator });
	return game_ok(game, game->world ? 0 : -errno);
}

static void game_close(struct game *game)
{
	require(!il_world_destroy(game->world) && !game->blocks);
	mock_destroy(&game->mock);
}

static size_t tail_of(size_t serial)
{
	return serial % 8 == 3 ? 30000 : serial % 3 * 90;
}

static struct il_region *begin_at(struct il_world *world, int32_t from, int32_t to, unsigned flags)
{
	return il_region_begin(world, &(struct il_world_box){ .min.x = from, .max.x = to }, flags);
}

static void place(struct model *model, struct il_world_record *record, int32_t origin, uint32_t x)
{
	struct thing *const thing = record->data;

	record->placed = x < WIDTH;
	record->at[0] = (float)x - (float)origin + 0.5f;
	model->things[thing->serial].id = record->id.value;
	model->things[thing->serial].x = x;
	model->things[thing->serial].age = ++thing->age;
}

static bool spawn(struct game *game, struct il_region *region, struct model *model, size_t serial,
		  int32_t origin, uint32_t x)
{
	struct il_world_record *const record = il_region_create_begin(region, 0, tail_of(serial));

	if (!record)
		return game_ok(game, -errno);

	struct thing *const thing = record->data;

	require(record->id.value > game->last_id);
	game->last_id = record->id.value;
	thing->serial = (uint8_t)serial;
	il_world_ref_set(&thing->peer, record);
	memset(thing + 1, (int)serial, tail_of(serial));
	place(model, record, origin, x);
	require(!il_region_create_end(region, record));
	return true;
}

/* Half of the map is emptied into the other half, and given new things; some die. */
static void game_round(struct game *game, size_t round)
{
	const int32_t origin = (int32_t)(round % 2 * 2);
	struct il_region *const region =
		begin_at(game->world, origin, origin + 1, IL_REGION_UNPLACED);
	struct model model = game->history[game->now];
	struct il_world_record *record;

	if (!game_ok(game, region ? 0 : -errno))
		return;
	il_region_for_each(record, region) {
		const size_t serial = ((struct thing *)record->data)->serial;

		if ((serial + round) % 5) {
			place(&model, record, origin, (uint32_t)(2 - origin) + serial % 2);
		} else {
			require(!il_region_delete(region, record));
			memset(&model.things[serial], 0, sizeof(model.things[serial]));
		}
	}
	for (size_t serial = round * BIRTHS; serial < (round + 1) * BIRTHS; serial++)
		spawn(game, region, &model, serial, origin, serial % (WIDTH + 1));

	/* After a failure, odd rounds try again and even ones give up. */
	for (size_t tries = 1 + round % 2; tries; tries--) {
		if (game_ok(game, il_region_end(region))) {
			game->history[++game->now] = model;
			return;
		}
	}
	il_region_abort(region);
}

static int note_chunk(const struct il_world_chunk *chunk, void *arg)
{
	unsigned *const seen = arg;

	require(!chunk->y && !chunk->z && chunk->x >= 0 && chunk->x < WIDTH &&
		!(*seen >> chunk->x));
	*seen |= 1U << chunk->x;
	return 0;
}

static void check_atlas(struct game *game, const struct model *model)
{
	unsigned seen = 0, wanted = 0;

	for (size_t i = 0; i < THINGS; i++) {
		if (model->things[i].id && model->things[i].x < WIDTH)
			wanted |= 1U << model->things[i].x;
	}
	if (!game_ok(game, il_world_for_each_chunk(game->world, note_chunk, &seen)))
		wanted = 0;
	require(seen == wanted);
}

static struct model survey(struct il_world *world);

static bool same(struct model a, const struct model *b)
{
	return !memcmp(&a, b, sizeof(a));
}

/* A backup has all that has ended, saved or not, or else nothing. */
static void check_backup(struct game *game)
{
	struct mock_store copy;

	mock_init(&copy, NULL);
	copy.is_backup = true;
	if (game_ok(game, il_world_backup(game->world, &copy.store))) {
		struct il_world *const world = il_world_create(
			types, 1, &(struct il_world_options){ .store = &copy.store });

		require(world && same(survey(world), &game->history[game->now]));
		require(!il_world_destroy(world));
	} else {
		require(!copy.saved.count);
	}
	mock_destroy(&copy);
}

static void game_play(struct game *game)
{
	for (size_t round = 0; round < ROUNDS; round++) {
		game_round(game, round);
		check_atlas(game, &game->history[game->now]);
		if (round % 3 != 1 && game_ok(game, il_world_commit(game->world)))
			game->saved = game->now;
		if (round == 2)
			game_ok(game, il_world_prefetch(game->world, &everywhere));
		if (round == 4) {
			check_backup(game);
			game_ok(game, il_world_verify(game->world, NULL, NULL));
		}
	}
}

static struct model survey(struct il_world *world)
{
	struct il_region *const region =
		il_region_begin(world, &everywhere, IL_REGION_READ | IL_REGION_UNPLACED);
	struct model model = { 0 };
	struct il_world_record *record;

	require(region);
	il_region_for_each(record, region) {
		const struct thing *const thing = record->data;
		const unsigned char *const tail = (const unsigned char *)(thing + 1);
		const size_t serial = thing->serial, bytes = tail_of(serial);

		require(serial < THINGS && !model.things[serial].id);
		require(record->size == sizeof(*thing) + bytes);
		require(!bytes || (tail[0] == serial && tail[bytes - 1] == serial));
		require(il_world_ref_get(&thing->peer) == record);
		model.things[serial].id = record->id.value;
		model.things[serial].x = record->placed ? (uint32_t)record->at[0] : WIDTH;
		model.things[serial].age = thing->age;

		struct il_world_position found;
		const int err = il_world_locate(world, record->id, &found);

		require(err == -EINVAL || /* the one test with no index */
			(record->placed ? !err && found.chunk.x == (int32_t)record->at[0] :
					  err == -ENODATA));
	}
	il_region_abort(region);
	return model;
}

/* What a new process would find. It gets no id that the old one gave out, saved or not. */
static struct model after_crash(const struct game *crashed)
{
	static struct game game;

	game_init(&game);
	mock_init(&game.mock, &crashed->mock);
	require(game_open(&game, 0));

	const struct model found = survey(game.world);
	struct il_region *const region = begin_at(game.world, 0, 0, 0);
	struct model scratch;

	game.last_id = crashed->last_id;
	require(region && spawn(&game, region, &scratch, 0, 0, 0));
	il_region_abort(region);
	game_close(&game);
	return found;
}

/* Ends the faults, and looks for every record in the last save, in memory and in a new save. */
static void game_audit(struct game *game)
{
	const struct model *const now = &game->history[game->now];
	const struct model found = after_crash(game);
	size_t when = game->saved;

	while (!same(found, &game->history[when]))
		require(++when <= game->now);
	game->mock.fault.at = game->memory.at = 0;
	if (game->cache)
		il_cache_fail_every(game->cache, 0);
	require(game->world || game_open(game, 0));
	require(same(survey(game->world), now));
	require(!il_world_commit(game->world));
	require(same(after_crash(game), now));
	game_close(game);
}

/* Under Valgrind, a sample of the places to fail. */
static size_t stride(void)
{
	return test_under_valgrind() ? 47 : 1;
}

Test(world, no_failure_of_the_store_loses_a_record_or_reuses_an_id)
{
	static struct game game;

	for (unsigned mode = 0; mode < 8; mode++) {
		bool struck = true;

		for (size_t at = 1 + mode % stride(); struck; at += stride()) {
			game_init(&game);
			game.mock.fault = (struct mock_fault){ .at = at, .lasting = mode & 1 };
			game.mock.commits_anyway = mode & 2;
			if (game_open(&game, mode & 4 ? 600 : 0))
				game_play(&game);
			struck = game.mock.fault.calls >= at;
			require(struck || (at > 30 && game.saved == ROUNDS));
			game_audit(&game);
		}
	}
}

struct pick {
	size_t skip;
	struct il_cache *cache;
};

static int pick_cache(struct il_cache *cache, void *arg)
{
	struct pick *const pick = arg;
	struct il_cache_info info;

	il_cache_stats(cache, &info);
	if (strncmp(info.name, "world ", 6) != 0 || pick->skip--)
		return 0;
	pick->cache = cache;
	return 1;
}

/* Source CACHES is the allocator. Returns whether the game got as far as that allocation. */
static bool starve(size_t source, size_t at, bool lasting, size_t budget)
{
	static struct game game;
	struct pick pick = { .skip = source };
	struct il_cache_info info = { .injected_failures = 0 };

	game_init(&game);
	game.lasting = lasting;
	game.memory = (struct mock_fault){ .at = source == CACHES ? at : 0, .lasting = lasting };
	if (game_open(&game, budget)) {
		require(il_cache_for_each(pick_cache, &pick) == (source < CACHES));
		if ((game.cache = pick.cache))
			il_cache_fail_every(game.cache, at);
		game_play(&game);
	}
	if (game.cache)
		il_cache_stats(game.cache, &info);

	const bool struck = source == CACHES ? game.memory.calls >= at : info.injected_failures;

	game_audit(&game);
	return struck;
}

Test(world, no_failure_of_memory_loses_a_record)
{
	size_t struck = 0;

	for (unsigned mode = test_under_valgrind() ? 3 : 0; mode < 4; mode++) {
		for (size_t source = 0; source <= CACHES; source++) {
			for (size_t at = 1; starve(source, at, mode & 1, mode & 2 ? 600 : 0);
			     at += stride())
				struck++;
		}
	}
	cr_assert_gt(struck, 100 / stride());
}

/* Two worlds at once have different pointers, and these have different rubbish in new memory. */
static void check_stored_bytes_are_repeatable(void)
{
	static struct game games[2];

	for (size_t i = 0; i < 2; i++) {
		game_init(&games[i]);
		games[i].poison = i ? 0xa5 : 0x5a;
		require(game_open(&games[i], 0));
		game_play(&games[i]);
	}
	require(games[0].mock.saved.count > 3);
	require(games[0].mock.saved.count == games[1].mock.saved.count);
	for (size_t i = 0; i < games[0].mock.saved.count; i++) {
		const struct mock_row *const a = &games[0].mock.saved.rows[i];
		const struct mock_row *const b = mock_find(&games[1].mock.saved, &a->key);

		require(b && a->bytes == b->bytes && !memcmp(a->value, b->value, a->bytes));
	}
	game_close(&games[0]);
	game_close(&games[1]);
}

static struct il_region *latecomer;

/* As another thread might, while a commit is in the store. */
static void end_latecomer(struct mock_store *mock)
{
	mock->committed = NULL;
	require(!il_region_end(latecomer));
}

static void check_chunk_refilled_as_it_leaves_the_store(struct game *game)
{
	struct model model = { 0 };
	struct il_region *region;

	game_init(game);
	require(game_open(game, 0));
	require((region = begin_at(game->world, 0, 0, 0)));
	require(spawn(game, region, &model, 0, 0, 0));
	require(!il_region_end(region) && !il_world_commit(game->world));
	require((region = begin_at(game->world, 0, 0, 0)));
	place(&model, il_region_first(region), 0, 1);
	require(!il_region_end(region) && (latecomer = begin_at(game->world, 0, 0, 0)));
	require(spawn(game, latecomer, &model, 1, 0, 0));
	game->mock.committed = end_latecomer;
	require(!il_world_commit(game->world) && !game->mock.committed);
	require(!il_world_commit(game->world) && same(after_crash(game), &model));
	game_close(game);
}

Test(world, a_commit_saves_what_ended_regions_did_and_nothing_else)
{
	static struct game game;

	check_stored_bytes_are_repeatable();
	check_chunk_refilled_as_it_leaves_the_store(&game);
	for (size_t budget = 0; budget < 2; budget++) {
		struct model model = { 0 }, open;

		game_init(&game);
		require(game_open(&game, budget));

		struct il_region *region = begin_at(game.world, 0, 2, 0);

		for (uint32_t x = 0; x < 3; x++)
			require(spawn(&game, region, &model, x, 0, x));
		require(!il_region_end(region));

		/* One region holds chunk 0, about to empty it, and chunk 1 is emptied into that. */
		struct il_region *const holder = begin_at(game.world, 0, 0, 0);

		open = model;
		place(&open, il_region_first(holder), 0, 3);
		region = begin_at(game.world, 1, 1, 0);
		place(&model, il_region_first(region), 1, 0);
		require(!il_region_end(region) && !il_world_commit(game.world));
		require(same(after_crash(&game), &model));
		check_atlas(&game, &model);

		model.things[0] = open.things[0];
		require(!il_region_end(holder) && !il_world_commit(game.world));
		require(same(after_crash(&game), &model) && same(survey(game.world), &model));
		check_atlas(&game, &model);
		game_close(&game);
	}
}

static int refuse(struct il_world_store *store)
{
	(void)store;
	return INT_MIN;
}

Test(world, evicted_chunks_come_back_whole_or_with_an_error)
{
	static struct game game;
	struct model model = { 0 };
	struct il_world_info info;
	struct il_region *region;
	const size_t budget = 500; /* two chunks of one small block */
	unsigned seen = 0;

	game_init(&game);
	game.types = unindexed;
	require(game_open(&game, budget));
	for (int32_t x = 0; x < WIDTH; x++) {
		require((region = begin_at(game.world, x, x, 0)));
		il_world_stats(game.world, &info);
		require(info.bytes <= budget);
		require(spawn(&game, region, &model, 6 * (size_t)x, x, (uint32_t)x));
		require(!il_region_end(region));
	}
	require(!il_world_commit(game.world));
	il_world_stats(game.world, &info);
	require(info.chunks == 2 && info.bytes <= budget);

	/* A prefetch does the region's reading, and the least recently used makes way. */
	game.mock.gets = 0;
	require(!il_world_prefetch(game.world, &(struct il_world_box){ 0 }) && game.mock.gets == 1);
	il_region_abort(begin_at(game.world, 0, 0, 0));
	il_region_abort(begin_at(game.world, 3, 3, 0));
	require(game.mock.gets == 1);

	/* Even a store that drops our complaint cannot make damage look like an empty chunk. */
	for (int careless = 0; careless < 2; careless++) {
		game.mock.careless = careless;
		for (size_t i = 0; i < game.mock.saved.count; i++)
			game.mock.saved.rows[i].value[0] ^= !game.mock.saved.rows[i].key.bytes[0];
		require(!begin_at(game.world, 1, 1, 0) && errno == EBADMSG);
		require(strstr(il_world_error(), "chunk (1, 0, 0): damaged"));
		require(il_world_prefetch(game.world, &everywhere) == -EBADMSG);
		for (size_t i = 0; i < game.mock.saved.count; i++)
			game.mock.saved.rows[i].value[0] ^= !game.mock.saved.rows[i].key.bytes[0];
		game.memory = (struct mock_fault){ .at = 1, .lasting = true };
		require(il_world_for_each_chunk(game.world, note_chunk, &seen) == -ENOMEM && !seen);
		game.memory.at = 0;
	}
	require(same(survey(game.world), &model));

	/* What is no errno becomes one. */
	require((region = begin_at(game.world, 0, 0, 0)));
	require(!il_region_delete(region, il_region_first(region)) && !il_region_end(region));
	game.mock.store.begin = refuse;
	require(il_world_commit(game.world) == -EIO);
	game_close(&game);
}
