// SPDX-License-Identifier: MIT
/* Exact positions, and finding a record by its id. */
#include "stored.h"

static bool same_position(const struct il_world_position *a, const struct il_world_position *b)
{
	return !memcmp(&a->chunk, &b->chunk, sizeof(a->chunk)) && a->offset[0] == b->offset[0] &&
	       a->offset[1] == b->offset[1] && a->offset[2] == b->offset[2];
}

static void check_placing_rules(void)
{
	const struct il_world_position far = { { 100000003, 0, -7 }, { 5.25f, 1, 2 } };
	const struct il_world_position edge = { { 1023, 0, 0 }, { 16 - 0x1p-20f, -0.0f, 0 } };
	struct il_world *const world = make_world(flock_plain, 1, (struct il_world_options){ 0 });
	struct il_region *region = begin(world, ROW(0, 1023), 0);
	struct il_world_record *const record = start(region, 0, 0);
	struct il_world_position at;

	record->placed = false;
	require(il_region_locate(region, record, &at) == -ENODATA);
	require(!il_region_place(region, record, &edge) && record->placed);
	require(record->at[0] < 1024 * 16 && record->at[0] > 1024 * 16 - 1);
	require(!il_region_locate(region, record, &at) && !signbit(at.offset[1]));

	/* A refusal changes nothing, and writing one axis of `at` leaves the others exact. */
	require(!il_region_place(region, record, &far) && !il_region_create_end(region, record));
	for (int i = 0; i < 3; i++) {
		at = edge;
		at.offset[i] = (float[]){ 16, -1, NAN }[i];
		require(il_region_place(region, record, &at) == -ERANGE);
	}
	record->at[1] += 16;
	require(!il_region_locate(region, record, &at) && at.chunk.y == 1);
	at.chunk.y = 0;
	require(same_position(&at, &far));
	record->at[1] = INFINITY;
	require(il_region_locate(region, record, &at) == -ERANGE);
	memset(record->at, 0, sizeof(record->at));
	require(!il_region_end(region));
	region = begin(world, ROW(0, 0), IL_REGION_READ);
	require(il_region_place(region, il_region_first(region), &far) == -EPERM);
	require(il_world_locate(world, il_region_first(region)->id, &at) == -EINVAL);
	finish(world, region);
}

static int32_t random_coordinate(uint64_t *state, int32_t near)
{
	static const int32_t chosen[] = { INT32_MIN, INT32_MAX, 100000003, 2000000050, -1, 0 };

	if (test_below(state, 3))
		return test_below(state, 2) ? near : chosen[test_below(state, COUNT(chosen))];
	return (int32_t)test_random(state);
}

Test(world, a_record_is_placed_and_located_exactly_anywhere)
{
	static const float sizes[] = { 16, 0.1f, 1e-6f, 1e9f };
	uint64_t state = test_seed();

	for (size_t i = 0; i < COUNT(sizes); i++) {
		struct il_world *const world = make_world(
			flock_indexed, 1, (struct il_world_options){ .chunk_size = sizes[i] });
		struct il_region *region = begin(world, ROW(0, 0), 0);
		const il_world_id id = add(region, 0, 0, 0)->id;
		struct il_world_position to = { .chunk.x = 0 }, at;

		for (int hop = 0; hop < 200; hop++) {
			to.chunk.x = random_coordinate(&state, to.chunk.x);
			to.chunk.y = random_coordinate(&state, to.chunk.y);
			to.chunk.z = random_coordinate(&state, to.chunk.z);
			for (size_t axis = 0; axis < 3; axis++)
				to.offset[axis] =
					sizes[i] * ((float)test_below(&state, 1 << 22) / 0x1p22f);
			require(!il_region_place(region, get(region, id), &to));
			require(!il_region_locate(region, get(region, id), &at) &&
				same_position(&at, &to));

			/*
			 * From the far end of a wide box, where `at` has fewer bits than the
			 * offset.
			 */
			struct il_world_box box = { to.chunk, to.chunk };

			box.min.x -= box.min.x > INT32_MIN + 100 ? 100 : 0;
			region = again(world, region, &box);
			require(!il_region_locate(region, get(region, id), &at) &&
				same_position(&at, &to));
			require(!il_world_locate(world, id, &at) && same_position(&at, &to));
		}

		/* The page of the index goes with its last record. */
		require(!il_region_delete(region, get(region, id)) && !il_region_end(region));
		require(!stats(world).chunks && !il_world_destroy(world));
	}
	check_placing_rules();
}

#define HERD 200 /* over three pages of the index */
#define FIELD 8
#define GONE (-2)
#define UNPLACED (-1)

static void check_index(struct il_world *world, const int where[HERD])
{
	struct il_world_position at;

	for (int i = 0; i < HERD; i++) {
		const int err = il_world_locate(world, (il_world_id){ (uint64_t)i + 1 }, &at);

		if (i % 3 == 0 || where[i] == GONE)
			require(err == -ENOENT);
		else
			require(where[i] == UNPLACED ? err == -ENODATA :
						       !err && at.chunk.x == where[i]);
	}
	require(il_world_locate(world, (il_world_id){ 0 }, &at) == -ENOENT);
	require(il_world_locate(world, (il_world_id){ UINT64_MAX }, &at) == -ENOENT);
}

static void read_herd(struct il_world *world, int where[HERD])
{
	struct il_region *const region =
		begin(world, ROW(0, FIELD - 1), IL_REGION_READ | IL_REGION_UNPLACED);

	for (int i = 0; i < HERD; i++) {
		const struct il_world_record *const record =
			il_region_find(region, (il_world_id){ (uint64_t)i + 1 });

		where[i] = !record ? GONE : record->placed ? (int)record->at[0] / 16 : UNPLACED;
	}
	il_region_abort(region);
}

static const struct il_world_type herd_before[] = { { .size = 8 }, { .size = 8 } };
static const struct il_world_type herd_after[] = { { .size = 8 },
						   { .size = 8, .flags = IL_WORLD_INDEXED } };
static size_t crashes;

/* After every transaction, as if the process had died there. */
static void crash(struct mock_store *mock)
{
	struct mock_store copy;
	int where[HERD];

	mock_init(&copy, mock);

	struct il_world *const world =
		make_world(herd_before, 2, (struct il_world_options){ .store = &copy.store });

	read_herd(world, where);
	check_index(world, where);
	require(!il_world_destroy(world));
	mock_destroy(&copy);
	crashes++;
}

static void stir(struct il_world *world, uint64_t *state)
{
	const int x = (int)test_below(state, FIELD);
	struct il_region *const region = begin(world, ROW(x, x), IL_REGION_UNPLACED);
	struct il_world_record *record;

	il_region_for_each(record, region) {
		record->at[0] = 16.0f * (float)((int)test_below(state, FIELD) - x);
		record->placed = test_below(state, 10);
		if (!test_below(state, 20))
			require(!il_region_delete(region, record));
	}
	if (test_below(state, 5))
		require(!il_region_end(region));
	else
		il_region_abort(region);
}

Test(world, the_index_of_ids_is_saved_with_each_move)
{
	struct mock_store mock;
	const struct il_world_options options = { .store = &mock.store, .budget = 3000 };
	uint64_t state = test_seed();
	int where[HERD];

	/* The records are saved before their type asks for the index. */
	mock_init(&mock, NULL);

	struct il_world *world = make_world(herd_before, 2, options);
	struct il_region *const region = begin(world, ROW(0, FIELD - 1), 0);

	for (int i = 0; i < HERD; i++)
		add(region, i % 3 != 0, 0, 16.0f * (float)(i % FIELD));
	require(!il_region_end(region) && !il_world_commit(world) && !il_world_destroy(world));
	mock.committed = crash;

	/* Then a program that does not ask keeps it up. The budget does all of the saving. */
	for (int program = 0; program < 2; program++) {
		world = make_world(program ? herd_before : herd_after, 2, options);
		for (int round = test_under_valgrind() ? 4 : 30; round; round--) {
			stir(world, &state);
			read_herd(world, where);
			check_index(world, where);
		}
		require(!il_world_destroy(world));
	}
	cr_assert_gt(crashes, 3);
	mock_destroy(&mock);
}
