// SPDX-License-Identifier: MIT
/* Positions, limits and leases. */
#include "regions.h"

SUITE(world);

static const struct il_world_type plain = { .size = sizeof(uint64_t) };

static struct il_world *plain_world(float chunk_size)
{
	return make_world(&plain, 1, (struct il_world_options){ .chunk_size = chunk_size });
}

static float just_below(float positive)
{
	uint32_t bits;

	memcpy(&bits, &positive, sizeof(bits));
	bits--;
	memcpy(&positive, &bits, sizeof(bits));
	return positive;
}

/* A record put at @x from chunk @origin is at @offset in chunk @home, however it is looked at. */
static void check_position(float size, int32_t origin, float x, int32_t home, float offset)
{
	struct il_world *const world = plain_world(size);
	struct il_region *region = begin(world, ROW(origin, origin), 0);
	const il_world_id id = add(region, 0, 0, x)->id;

	for (int32_t back = 0; back < 1024 && (int64_t)home - back >= INT32_MIN; back += 93) {
		region = again(world, region, ROW(home - back, home));

		struct il_world_record *const record = get(region, id);

		require(record->at[0] >= back * (double)size);
		require(record->at[0] < (back + 1) * (double)size);
		record->at[1] = size / (float)(back + 2); /* another axis leaves this one alone */
		region = again(world, region, ROW(home, home));
		require(get(region, id)->at[0] == offset && !signbit(get(region, id)->at[0]));
	}
	finish(world, region);
}

Test(world, positions_are_exact_anywhere_and_stay_in_their_chunk)
{
	static const int32_t origins[] = {
		0, -1, 1000000000, -1000000000, INT32_MIN + 1, INT32_MAX - 1
	};
	static const float sizes[] = { 16, 0.1f, 1e-6f, 1e9f };

	for (size_t i = 0; i < COUNT(origins); i++) {
		const int32_t origin = origins[i];
		const float size = sizes[i % COUNT(sizes)];

		check_position(16, origin, 0.1234567f, origin, 0.1234567f);
		check_position(16, origin, -0.25f, origin - 1, 15.75f);
		check_position(size, origin, -size, origin - 1, 0);
		check_position(size, origin, size, origin + 1, 0);
		check_position(size, origin, -1e-30f, origin - 1, just_below(size));
	}
	check_position(16, 0, 16e9f, 1000000000, 0);
	check_position(16, 0, -0.0f, 0, 0);
}

Test(world, what_is_past_a_limit_is_refused_and_nothing_is_lost)
{
	static const struct {
		int32_t chunk;
		float at;
	} cases[] = { { 0, NAN },     { 0, INFINITY },	 { 0, -INFINITY },	{ 0, 1e30f },
		      { 0, 0x1p35f }, { INT32_MAX, 16 }, { INT32_MIN, -1e-30f } };
	struct il_world *const world = plain_world(0);

	for (size_t i = 0; i < 3 * COUNT(cases); i++) {
		const int32_t c = cases[i / 3].chunk;
		const struct il_world_box box = { { c, c, c }, { c, c, c } };
		struct il_region *region = begin(world, &box, 0);
		const il_world_id sound = add(region, 0, 0, 1)->id;
		struct il_world_record *record = start(region, 0, 0);
		const il_world_id id = record->id;

		record->at[i % 3] = cases[i / 3].at;
		require(il_region_create_end(region, record) == -ERANGE);
		record->at[i % 3] = 2;
		require(!il_region_create_end(region, record));
		region = again(world, region, &box);

		record = get(region, id);
		record->at[i % 3] = cases[i / 3].at;
		require(il_region_end(region) == -ERANGE && il_region_end(region) == -ERANGE);
		require(strstr(il_world_error(), "out of the world"));
		record->at[i % 3] = 3;
		if (i % 2)
			il_region_abort(region);
		else
			require(!il_region_end(region));
		region = begin(world, &box, 0);
		require(population(region) == 2 && get(region, id)->at[i % 3] == (i % 2 ? 2 : 3));
		require(!il_region_delete(region, get(region, id)));
		require(!il_region_delete(region, get(region, sound)) && !il_region_end(region));
	}

	REFUSED(il_region_begin(world, ROW(0, 1024), 0), E2BIG);
	REFUSED(il_region_begin(world, ROW(INT32_MIN, INT32_MAX), 0), E2BIG);
	REFUSED(il_region_begin(world, &(struct il_world_box){ .max = { 63, 63, 64 } }, 0), E2BIG);
	REFUSED(il_region_begin(world, ROW(1, 0), 0), EINVAL);
	REFUSED(il_region_begin(world, NULL, 0), EINVAL);
	REFUSED(il_region_begin(world, ROW(0, 0), 1U << 30), EINVAL);
	require(il_world_prefetch(world, ROW(0, 1024)) == -E2BIG);

	struct il_region *region = begin(world, ROW(0, 1023), 0);
	const size_t most = IL_WORLD_MAX_RECORD - plain.size;
	struct il_world_record *const largest = add(region, 0, most, 0);

	REFUSED(il_region_create_begin(region, 0, most + 1), E2BIG);
	REFUSED(il_region_create_begin(region, 0, SIZE_MAX), E2BIG);
	REFUSED(il_region_create_begin(region, 1, 0), EINVAL);
	require(il_region_resize(region, largest, most + 1) == -E2BIG);
	region = again(world, region, ROW(0, 0));
	require(population(region) == 1 && il_region_first(region)->size == IL_WORLD_MAX_RECORD);
	finish(world, region);
}

Test(world, one_chunk_holds_a_hundred_thousand_records_and_vanishes_when_empty)
{
	struct il_world *const world = plain_world(0);
	struct il_region *region = begin(world, ROW(-1, -1), 0);
	struct il_world_record *record;
	uint64_t count = 0;

	for (uint64_t i = 0; i < 100000; i++)
		*(uint64_t *)add(region, 0, 0, 1)->data = i;
	region = again(world, region, ROW(-1, -1));
	require(stats(world).chunks == 1);
	il_region_for_each(record, region) {
		require(*(uint64_t *)record->data == count && record->id.value == ++count);
		require(!il_region_delete(region, record));
	}
	require(count == 100000 && !il_region_end(region));
	require(!stats(world).chunks && !stats(world).bytes);
	finish(world, NULL);
}

Test(world, only_readers_overlap_and_a_leased_chunk_still_takes_deliveries)
{
	struct il_world *const world = plain_world(0);
	struct il_region *holder = begin(world, ROW(0, 1), IL_REGION_UNPLACED);
	const il_world_id resident = add(holder, 0, 0, 1)->id;

	REFUSED(il_region_begin(world, ROW(1, 2), 0), EBUSY);
	REFUSED(il_region_begin(world, ROW(-1, 0), IL_REGION_READ), EBUSY);
	REFUSED(il_region_begin(world, NULL, IL_REGION_UNPLACED), EBUSY);
	require(il_world_destroy(world) == -EBUSY);
	holder = again(world, holder, ROW(0, 1));

	struct il_region *const sender = begin(world, ROW(2, 2), 0);
	const il_world_id to_occupied = add(sender, 0, 0, -30)->id;
	const il_world_id to_empty = add(sender, 0, 0, -1)->id;

	require(!il_region_end(sender) && population(holder) == 1);
	require(!il_region_delete(holder, get(holder, resident)) && !il_region_end(holder));

	struct il_region *const reader = begin(world, ROW(0, 1), IL_REGION_READ);
	struct il_region *const other = begin(world, ROW(0, 5), IL_REGION_READ);
	struct il_world_record *const record = get(reader, to_empty);

	require(stats(world).regions == 2 && population(other) == 2);
	REFUSED(il_region_begin(world, ROW(5, 5), 0), EBUSY);
	REFUSED(il_region_create_begin(reader, 0, 0), EPERM);
	require(il_region_delete(reader, record) == -EPERM);
	require(il_region_resize(reader, record, 1) == -EPERM);
	record->at[0] = 1000;
	require(!il_region_end(other));
	holder = again(world, reader, ROW(0, 1));
	require(get(holder, to_occupied)->at[0] == 2 && get(holder, to_empty)->at[0] == 31);
	finish(world, holder);
}
