/* SPDX-License-Identifier: MIT */
/* The area that a region leases: a box of chunks, the unplaced records, or both. */
#ifndef IL_LIB_WORLD_BOX_H_
#define IL_LIB_WORLD_BOX_H_

#include "internal.h"

/* min is the region's origin. Without a box it is zero, the origin of the world. */
struct il_area {
	int32_t min[3];
	int32_t max[3];
	bool has_box;
	bool unplaced;
};

/* Checks @box, which may be NULL if @unplaced, and fills in @area. Returns 0, -EINVAL or -E2BIG. */
int il_area_init(struct il_area *area, const struct il_world_box *box, bool unplaced);

bool il_areas_overlap(const struct il_area *a, const struct il_area *b);

/* Visits each chunk by z, then y, then x, and last the unplaced, until @visit returns nonzero. */
int il_area_for_each(const struct il_area *area,
		     int (*visit)(const struct il_place *place, void *arg), void *arg);

#endif
