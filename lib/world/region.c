// SPDX-License-Identifier: MIT
/* Opening and closing a region, and prefetching for one. */
#include "region.h"

#define REGION_KNOWN_FLAGS (IL_REGION_READ | IL_REGION_UNPLACED | IL_REGION_WAIT)

/* A few closed regions keep their arenas, so that il_region_begin() need not fault in new pages. */
#define REGION_MAX_SPARES 8U
#define REGION_MAX_SPARE_BYTES ((size_t)16 << 20)

struct il_parcel *il_region_parcel(struct il_region *region, const struct il_place *place)
{
	const uint64_t hash = il_place_hash(place);
	struct il_parcel *parcel;

	il_htable_for_each_possible(parcel, &region->parcels_by_place, node, hash) {
		if (il_place_equal(&parcel->place, place))
			return parcel;
	}
	parcel = il_arena_new(&region->arena, struct il_parcel);
	if (!parcel)
		return NULL;
	parcel->place = *place;
	il_htable_add(&parcel->node, &region->parcels_by_place, hash);
	il_list_add_tail(&parcel->link, &region->parcels);
	return parcel;
}

void il_region_destroy(struct il_region *region)
{
	il_arena_destroy(&region->arena);
	il_allocator_free(region->world->options.allocator, region, sizeof(*region));
}

/* Takes a spare region, or allocates one. Needs world->lock. */
static struct il_region *region_create(struct il_world *world)
{
	const struct il_allocator *const allocator = world->options.allocator;
	struct il_region *region = il_list_pop_entry(&world->spare_regions, struct il_region, link);

	if (!region) {
		region = il_allocator_alloc(allocator, sizeof(*region), _Alignof(struct il_region));
		if (!region)
			return NULL;
		region->world = world;
		il_list_node_init(&region->link);
		il_world_init_arena(world, &region->arena);
	}
	memset(&region->area, 0, sizeof(*region) - offsetof(struct il_region, area));
	il_htable_init(
		&region->parcels_by_place,
		&(struct il_htable_options){ .allocator = il_arena_allocator(&region->arena) });
	return region;
}

void il_region_close(struct il_region *region)
{
	struct il_world *const world = region->world;
	const struct il_parcel *parcel;

	il_list_for_each_entry(parcel, &region->parcels, link) {
		if (parcel->chunk)
			il_chunk_put(world, parcel->chunk);
	}
	il_chunks_evict(world);
	il_list_del(&region->link);
	pthread_cond_broadcast(&world->leases_changed);

	const bool keep = il_list_count_nodes(&world->spare_regions) < REGION_MAX_SPARES &&
			  il_arena_capacity(&region->arena) <= REGION_MAX_SPARE_BYTES;

	if (keep) {
		il_arena_clear(&region->arena);
		il_list_add(&region->link, &world->spare_regions);
	}
	il_world_unlock(world);
	if (!keep)
		il_region_destroy(region);
}

void il_region_abort(struct il_region *region)
{
	if (region) {
		il_world_lock(region->world);
		il_region_close(region);
	}
}

/* Opens a region with no chunks yet. Needs world->lock, and drops it if it has to wait. */
static int region_lease(struct il_world *world, const struct il_area *area, unsigned flags,
			struct il_region **out)
{
	const bool read_only = flags & IL_REGION_READ;
	const int err = il_lease_acquire(world, area, read_only, flags & IL_REGION_WAIT);

	if (err)
		return err;

	struct il_region *const region = region_create(world);

	if (!region)
		return il_world_no_memory();
	region->area = *area;
	region->read_only = read_only;
	region->opener = pthread_self();
	il_list_add(&region->link, &world->regions);
	*out = region;
	return 0;
}

/* Pins the chunk at @place and notes its blocks. Later blocks are its inbox. Needs world->lock. */
static int region_take_chunk(const struct il_place *place, void *arg)
{
	struct il_region *const region = arg;
	struct il_chunk *chunk;
	const int err = il_chunk_get(region->world, place, false, &chunk);

	if (!chunk)
		return err;

	struct il_parcel *const parcel = il_region_parcel(region, place);

	if (!parcel) {
		il_chunk_put(region->world, chunk);
		return il_world_no_memory();
	}
	if (place->kind == IL_PLACE_CHUNK)
		il_position_frame(region, parcel);
	parcel->chunk = chunk;
	parcel->first_read = il_list_first_entry(&chunk->chain.blocks, struct il_block, link);
	parcel->nr_read = chunk->chain.count;
	return 0;
}

struct il_region *il_region_begin(struct il_world *world, const struct il_world_box *box,
				  unsigned flags)
{
	struct il_region *region = NULL;
	struct il_area area;
	int err;

	if (flags & ~REGION_KNOWN_FLAGS)
		return il_world_null(il_world_fail(-EINVAL, "unknown region flags %#x", flags));
	if ((err = il_area_init(&area, box, flags & IL_REGION_UNPLACED)) ||
	    (err = il_world_make_room(world, flags & IL_REGION_READ)))
		return il_world_null(err);

	il_world_lock(world);
	err = region_lease(world, &area, flags, &region);
	if (!err)
		err = il_area_for_each(&area, region_take_chunk, region);
	il_chunks_evict(world);
	il_world_unlock(world);
	if (!err && !(err = il_region_unpack(region)))
		return region;
	il_region_abort(region);
	return il_world_null(err);
}

static int region_prefetch_chunk(const struct il_place *place, void *arg)
{
	struct il_world *const world = arg;
	struct il_chunk *chunk;

	il_world_lock(world);

	const int err = il_chunk_get(world, place, false, &chunk);

	if (chunk)
		il_chunk_put(world, chunk);
	il_chunks_evict(world);
	il_world_unlock(world);
	return err;
}

int il_world_prefetch(struct il_world *world, const struct il_world_box *box)
{
	struct il_area area;
	const int err = il_area_init(&area, box, false);

	return err || !world->options.store ? err :
					      il_area_for_each(&area, region_prefetch_chunk, world);
}
