// SPDX-License-Identifier: MIT
/* A world's ids and cursors are typed, and a list of fields cannot name a pointer. */
#include <inlay/world.h>

enum mood {
	CALM,
	ANGRY
};

struct beast {
	struct il_world_ref mate;
	enum mood mood;
	bool tame;
	double weight;
	int16_t genes[3];
	char *name;
	char *aliases[2];
};

static const struct il_world_field fields[] = {
	IL_WORLD_FIELD(struct beast, mood),   IL_WORLD_FIELD(struct beast, tame),
	IL_WORLD_FIELD(struct beast, weight), IL_WORLD_ARRAY(struct beast, genes),
#if FAIL == 1 /* error: requirement */
	IL_WORLD_FIELD(struct beast, name),
#elif FAIL == 2 /* error: requirement */
	IL_WORLD_FIELD(struct beast, genes),
#elif FAIL == 3 /* error: requirement */
	IL_WORLD_FIELD(struct beast, mate),
#elif FAIL == 4 /* error: requirement */
	IL_WORLD_ARRAY(struct beast, name),
#elif FAIL == 5 /* error: requirement */
	IL_WORLD_ARRAY(struct beast, aliases),
#endif
};

size_t use(struct il_region *region);

size_t use(struct il_region *region)
{
	const struct il_world_record *outer;
	struct il_world_record *inner;
	size_t count = fields[0].count;

	il_region_for_each(outer, region) {
		il_region_for_each(inner, region)
			count += il_region_find(region, outer->id) == inner;
	}
#if FAIL == 6 /* error: wrong-value */
	count += !il_region_find(region, 7);
#elif FAIL == 7 /* warning: wrong-pointer */
	struct beast *beast;

	il_region_for_each(beast, region)
		count++;
#elif FAIL == 8 /* warning: ignored-result */
	il_region_end(region);
#endif
	return count;
}
