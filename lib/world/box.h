/* SPDX-License-Identifier: MIT */
/* Boxes of chunks. */
#ifndef IL_LIB_WORLD_BOX_H_
#define IL_LIB_WORLD_BOX_H_

#include "internal.h"

/* What a region leases. Without a box, the origin is the world's. */
struct il_area {
	int32_t min[3];
	int32_t max[3];
	bool has_box;
	bool unplaced;
};

/* 0, -EINVAL or -E2BIG. */
int il_area_init(struct il_area *area, const struct il_world_box *box, bool unplaced);

bool il_areas_overlap(const struct il_area *a, const struct il_area *b);

/* In the order of iteration, until @visit returns other than 0. */
int il_area_for_each(const struct il_area *area,
		     int (*visit)(const struct il_place *place, void *arg), void *arg);

#endif
