// SPDX-License-Identifier: MIT
/* Checking, comparing and walking boxes of chunks. */
#include "box.h"

int il_area_init(struct il_area *area, const struct il_world_box *box, bool unplaced)
{
	int64_t volume = 1;

	*area = (struct il_area){ .unplaced = unplaced };
	if (!box)
		return unplaced ? 0 : il_world_fail(-EINVAL, "there is no box");
	*area = (struct il_area){ { box->min.x, box->min.y, box->min.z },
				  { box->max.x, box->max.y, box->max.z },
				  true,
				  unplaced };
	for (size_t axis = 0; axis < 3; axis++) {
		const int64_t side = (int64_t)area->max[axis] - area->min[axis] + 1;

		if (side < 1)
			return il_world_fail(-EINVAL, "the box's max.%c is below its min",
					     "xyz"[axis]);
		if (side > IL_WORLD_MAX_SIDE || (volume *= side) > IL_WORLD_MAX_BOX)
			return il_world_fail(-E2BIG,
					     "the box is over %u chunks a side or %u in all",
					     IL_WORLD_MAX_SIDE, IL_WORLD_MAX_BOX);
	}
	return 0;
}

bool il_areas_overlap(const struct il_area *a, const struct il_area *b)
{
	bool boxes = a->has_box && b->has_box;

	for (size_t axis = 0; axis < 3; axis++)
		boxes = boxes && a->min[axis] <= b->max[axis] && b->min[axis] <= a->max[axis];
	return boxes || (a->unplaced && b->unplaced);
}

/* Moves @place to the next chunk. It compares first, since a box may end at INT32_MAX. */
static bool box_step(const struct il_area *area, struct il_place *place)
{
	for (size_t axis = 0; axis < 3; axis++) {
		if (place->xyz[axis] < area->max[axis]) {
			place->xyz[axis]++;
			return true;
		}
		place->xyz[axis] = area->min[axis];
	}
	return false;
}

int il_area_for_each(const struct il_area *area,
		     int (*visit)(const struct il_place *place, void *arg), void *arg)
{
	struct il_place place = { IL_PLACE_CHUNK, { area->min[0], area->min[1], area->min[2] } };

	for (bool more = area->has_box; more; more = box_step(area, &place)) {
		const int result = visit(&place, arg);

		if (result)
			return result;
	}
	return area->unplaced ? visit(&(struct il_place){ .kind = IL_PLACE_UNPLACED }, arg) : 0;
}
