/* SPDX-License-Identifier: MIT */
/*
 * The private state of an open region, and the calls between the files that work on it. An "item"
 * is one unpacked record, and a "parcel" is the region's dealings with one chunk. Both live in the
 * region's arena.
 */
#ifndef IL_LIB_WORLD_REGION_H_
#define IL_LIB_WORLD_REGION_H_

#include "box.h"
#include "index.h"
#include "type.h"

#include <inlay/arena.h>

/*
 * The exact position given to il_region_place(), and the record->at that it set. The position holds
 * on each axis on which the program has not changed record->at since.
 */
struct il_placement {
	struct il_place place;
	float offset[3];
	float at[3];
};

/* A record, with what the library keeps beside what the user sees. */
struct il_item {
	struct il_world_record record;
	struct il_list_node link; /* in region->unfinished, and then in region->items */
	struct il_item *next_by_id;
	struct il_parcel *home;		/* where it was read from; NULL for a new record */
	struct il_placement *placement; /* or NULL */
	float offset[3];		/* as stored at home */
	uint16_t room;			/* the bytes allocated for its data */
	bool finished;

	/* Set by each attempt to end. */
	float new_offset[3];
	struct il_item *next_in_parcel;
	const unsigned char *packed; /* by a hook, or NULL */
	uint16_t payload;
};

struct il_item_queue {
	struct il_item *first;
	struct il_item **last;
};

/* What a region read from one chunk, and what its end will put there. */
struct il_parcel {
	struct il_htable_node node;
	struct il_list_node link;
	struct il_place place;
	float corner[3]; /* the lowest record->at in the chunk; set only if it was read */
	float brink[3];	 /* the highest record->at in the chunk */
	double exact_corner[3];
	struct il_chunk *chunk; /* pinned, or NULL until the end needs it */
	const struct il_block *first_read;
	size_t nr_read;

	/* Set by each attempt at il_region_end(). */
	struct il_item_queue staying;
	struct il_item_queue arriving;
	const struct il_index_change *index_changes; /* if this is a page of the index */
	size_t bytes;
	struct il_chain fresh;
	bool changed;
};

struct il_region {
	struct il_list_node link; /* in world->regions or world->spare_regions */
	struct il_world *world;
	struct il_arena arena; /* outlives the region's use, to serve the next */
	struct il_area area;
	bool read_only;
	pthread_t opener;
	struct il_list parcels;
	struct il_htable parcels_by_place;
	struct il_list items;
	struct il_list unfinished;
	size_t nr_items; /* in both */

	/* Filled when first needed. */
	struct il_item **by_id;
	size_t nr_buckets;
	bool indexed;

	unsigned char *scratch; /* for the hooks that pack */
};

static inline const struct il_world_type *il_item_type(const struct il_region *region,
						       const struct il_item *item)
{
	return &region->world->types[item->record.type];
}

static inline int il_region_check_writable(const struct il_region *region)
{
	return region->read_only ? il_world_fail(-EPERM, "the region only reads") : 0;
}

/* lease.c */

void il_leases_init(struct il_world *world);

/*
 * Returns 0 if no open region conflicts with @area, or else -EBUSY. With @wait, it waits until none
 * does. Needs world->lock, and drops it while waiting.
 */
int il_lease_acquire(struct il_world *world, const struct il_area *area, bool read_only, bool wait);

/* region.c */

/* Finds or makes the parcel for @place. NULL without memory. */
struct il_parcel *il_region_parcel(struct il_region *region, const struct il_place *place);

/* Ends the lease and unpins the chunks. Call it with world->lock held; it unlocks that. */
void il_region_close(struct il_region *region);

void il_region_destroy(struct il_region *region);

/* item.c */

/* Allocates an item with undefined data, and no id or position yet. NULL without memory. */
static inline struct il_item *il_item_create(struct il_region *region, unsigned type_number,
					     size_t tail)
{
	const struct il_world_type *const type = &region->world->types[type_number];
	const size_t align = il_type_align(type);
	const size_t head = (sizeof(struct il_item) + align - 1) & ~(align - 1);
	struct il_item *const item =
		il_arena_alloc(&region->arena, head + type->size + tail,
			       align > _Alignof(struct il_item) ? align : _Alignof(struct il_item));

	if (item) {
		item->record = (struct il_world_record){ .data = (char *)item + head,
							 .size = (uint32_t)(type->size + tail),
							 .type = (uint16_t)type_number,
							 .placed = true };
		il_list_node_init(&item->link);
		item->home = NULL;
		item->placement = NULL;
		item->room = (uint16_t)item->record.size;
		item->finished = false;
	}
	return item;
}

/* Makes room in region->by_id for one more than nr_items. Returns 0 or -ENOMEM. */
int il_items_reserve(struct il_region *region);

/* Sets the pointer of each reference of @item from its id. */
void il_item_resolve(struct il_region *region, struct il_item *item);

/* unpack.c */

/* Unpacks the records of every parcel, and resolves their references. */
int il_region_unpack(struct il_region *region);

/* position.c */

/* Sets the corner and the brink of a parcel in the region's box. */
void il_position_frame(const struct il_region *region, struct il_parcel *parcel);

/*
 * The value of record->at for @offset in @parcel. It is clamped to the brink because the sum may
 * round up, and a record must not seem to be in the next chunk, or outside the box.
 */
static inline float il_position_at(const struct il_parcel *parcel, size_t axis, float offset)
{
	const float at = parcel->corner[axis] + offset;

	return at < parcel->brink[axis] ? at : parcel->brink[axis];
}

/* The common case of il_item_locate(), without division. False if @item may have left home. */
static inline bool il_item_locate_at_home(struct il_item *item, float chunk_size)
{
	const struct il_parcel *const home = item->home;

	if (!home || home->place.kind != IL_PLACE_CHUNK || !item->record.placed || item->placement)
		return false;
	il_for_each_axis(axis) {
		const float at = item->record.at[axis];
		float offset = item->offset[axis];

		if (at != il_position_at(home, axis, offset)) {
			offset = (float)((double)at - home->exact_corner[axis]);
			if (!(offset > 0 && offset < chunk_size))
				return false;
		}
		item->new_offset[axis] = offset;
	}
	return true;
}

/* Where @item stands now: sets @place and its new offset. 0 or -ERANGE. */
int il_item_locate(const struct il_region *region, struct il_item *item, struct il_place *place);

#endif
