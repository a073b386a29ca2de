// SPDX-License-Identifier: MIT
/* Converting between record->at, a float from the region's origin, and a chunk and an offset. */
#include "region.h"

/* A position this many chunks from any origin is outside the world. */
#define POSITION_MAX_CHUNKS 0x1p33

static float position_just_below(float size)
{
	union il_float_bits below = { .value = size };

	below.bits--;
	return below.value;
}

/* The lowest float that is not below @exact, which is not negative. */
static float position_round_up(double exact)
{
	union il_float_bits rounded = { .value = (float)exact };

	rounded.bits += (double)rounded.value < exact;
	return rounded.value;
}

void il_position_frame(const struct il_region *region, struct il_parcel *parcel)
{
	const double size = (double)region->world->options.chunk_size;

	for (size_t axis = 0; axis < 3; axis++) {
		const double chunks = (double)parcel->place.xyz[axis] - region->area.min[axis];

		parcel->exact_corner[axis] = chunks * size;
		parcel->corner[axis] = position_round_up(chunks * size);
		parcel->brink[axis] = position_just_below(position_round_up((chunks + 1) * size));
	}
}

static bool position_split(float at, int32_t origin, float size, int32_t *chunk, float *offset)
{
	const double chunks = (double)at / (double)size;

	if (!(chunks > -POSITION_MAX_CHUNKS && chunks < POSITION_MAX_CHUNKS))
		return false;

	const int64_t truncated = (int64_t)chunks;
	const int64_t floored = truncated - ((double)truncated > chunks);
	const float rest = (float)((double)at - (double)floored * (double)size);

	if (origin + floored < INT32_MIN || origin + floored > INT32_MAX)
		return false;
	*chunk = (int32_t)(origin + floored);

	/* A position just below a border can round up to @size, and must stay in its chunk. */
	*offset = rest >= size ? position_just_below(size) : rest > 0 ? rest : 0;
	return true;
}

int il_item_locate(const struct il_region *region, struct il_item *item, struct il_place *place)
{
	const struct il_world_record *const record = &item->record;
	const struct il_parcel *const home = item->home;
	const struct il_placement *const placement = item->placement;
	const bool was_placed = home && home->place.kind == IL_PLACE_CHUNK;

	*place = (struct il_place){ .kind = record->placed ? IL_PLACE_CHUNK : IL_PLACE_UNPLACED };
	for (size_t axis = 0; axis < 3; axis++) {
		const float at = record->at[axis];

		if (!record->placed) {
			item->new_offset[axis] = 0;
		} else if (placement && at == placement->at[axis]) {
			place->xyz[axis] = placement->place.xyz[axis];
			item->new_offset[axis] = placement->offset[axis];
		} else if (was_placed && at == il_position_at(home, axis, item->offset[axis])) {
			/* Not moved on this axis: keep the stored offset, which is more exact. */
			place->xyz[axis] = home->place.xyz[axis];
			item->new_offset[axis] = item->offset[axis];
		} else if (!position_split(at, region->area.min[axis],
					   region->world->options.chunk_size, &place->xyz[axis],
					   &item->new_offset[axis])) {
			return il_world_fail(-ERANGE, "record %llu is out of the world, at %c = %g",
					     (unsigned long long)record->id.value, "xyz"[axis],
					     (double)at);
		}
	}
	return 0;
}

/*
 * The value of record->at for @offset in the chunk of @frame. Inside the box it is what a later
 * region with the same origin would see. Outside, it is the nearest float.
 */
static float position_join(const struct il_region *region, const struct il_parcel *frame,
			   size_t axis, float offset)
{
	const int32_t chunk = frame->place.xyz[axis];

	if (chunk >= region->area.min[axis] && chunk <= region->area.max[axis])
		return il_position_at(frame, axis, offset);
	return (float)(frame->exact_corner[axis] + (double)offset);
}

int il_region_place(struct il_region *region, struct il_world_record *record,
		    const struct il_world_position *position)
{
	struct il_item *const item = il_container_of(record, struct il_item, record);
	struct il_parcel frame = { .place = il_place_at(&position->chunk) };
	const float size = region->world->options.chunk_size;
	const int err = il_region_check_writable(region);

	if (err)
		return err;
	for (size_t axis = 0; axis < 3; axis++) {
		if (!(position->offset[axis] >= 0 && position->offset[axis] < size))
			return il_world_fail(
				-ERANGE, "the offset %c = %g is not from 0 to below %g",
				"xyz"[axis], (double)position -> offset[axis], (double)size);
	}
	if (!item->placement)
		item->placement = il_arena_new(&region->arena, struct il_placement);
	if (!item->placement)
		return il_world_no_memory();
	il_position_frame(region, &frame);
	item->placement->place = frame.place;
	for (size_t axis = 0; axis < 3; axis++) {
		const float offset = position->offset[axis] + 0.0f; /* no -0 is stored */

		item->placement->offset[axis] = offset;
		item->placement->at[axis] = position_join(region, &frame, axis, offset);
		record->at[axis] = item->placement->at[axis];
	}
	record->placed = true;
	return 0;
}

int il_region_locate(const struct il_region *region, const struct il_world_record *record,
		     struct il_world_position *position)
{
	struct il_item item = *il_container_of(record, struct il_item, record);
	struct il_place place;
	const int err = il_item_locate(region, &item, &place);

	return err ? err : il_position_report(record->id, &place, item.new_offset, position);
}
