/* SPDX-License-Identifier: MIT */
/* Shorthand for the tests of regions, in which any unexpected failure ends the test. */
#ifndef TEST_WORLD_REGIONS_H
#define TEST_WORLD_REGIONS_H

#include "support/support.h"

#include <inlay/world.h>

#include <errno.h>
#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The chunks from @from to @to along x. */
#define ROW(from, to) (&(struct il_world_box){ { from, 0, 0 }, { to, 0, 0 } })

#define REFUSED(call, error) require((errno = 0, !(call)) && errno == (error) && *il_world_error())

static inline struct il_world *make_world(const struct il_world_type *types, size_t nr_types,
					  struct il_world_options options)
{
	struct il_world *const world = il_world_create(types, nr_types, &options);

	require(world);
	return world;
}

static inline struct il_region *begin(struct il_world *world, const struct il_world_box *box,
				      unsigned flags)
{
	struct il_region *const region = il_region_begin(world, box, flags);

	require(region);
	return region;
}

/* Ends @region, and begins another. */
static inline struct il_region *again(struct il_world *world, struct il_region *region,
				      const struct il_world_box *box)
{
	require(!il_region_end(region));
	return begin(world, box, 0);
}

static inline struct il_world_record *start(struct il_region *region, unsigned type, size_t tail)
{
	struct il_world_record *const record = il_region_create_begin(region, type, tail);

	require(record);
	return record;
}

static inline struct il_world_record *add(struct il_region *region, unsigned type, size_t tail,
					  float x)
{
	struct il_world_record *const record = start(region, type, tail);

	record->at[0] = x;
	require(!il_region_create_end(region, record));
	return record;
}

static inline struct il_world_record *get(struct il_region *region, il_world_id id)
{
	struct il_world_record *const record = il_region_find(region, id);

	require(record);
	return record;
}

static inline size_t population(const struct il_region *region)
{
	const struct il_world_record *record;
	size_t count = 0;

	il_region_for_each(record, region)
		count++;
	return count;
}

static inline struct il_world_info stats(struct il_world *world)
{
	struct il_world_info info;

	il_world_stats(world, &info);
	return info;
}

static inline void finish(struct il_world *world, struct il_region *region)
{
	il_region_abort(region);
	require(!il_world_destroy(world));
}

#endif
