// SPDX-License-Identifier: MIT
/* The records of an open region: finding, walking, creating and deleting them. */
#include "region.h"

#define ITEM_MIN_BUCKETS 64U

/* Ids come in runs, which the golden ratio spreads with fewer collisions than chance would. */
static struct il_item **item_bucket(const struct il_region *region, uint64_t id)
{
	const int shift = __builtin_clzll(region->nr_buckets - 1);

	return &region->by_id[id * 0x9e3779b97f4a7c15ULL >> shift];
}

static void item_index(struct il_region *region, struct il_item *item)
{
	struct il_item **const bucket = item_bucket(region, item->record.id.value);

	item->next_by_id = *bucket;
	*bucket = item;
}

/*
 * Allocates region->by_id now, so that il_region_find() cannot fail. Filling it is left to the
 * first lookup, since many regions never make one.
 */
int il_items_reserve(struct il_region *region)
{
	size_t nr_buckets = ITEM_MIN_BUCKETS;

	if (region->nr_items < region->nr_buckets)
		return 0;
	while (nr_buckets <= region->nr_items)
		nr_buckets *= 2;

	struct il_item **const by_id =
		il_arena_alloc_array(&region->arena, struct il_item *, nr_buckets);

	if (!by_id)
		return il_world_no_memory();
	region->by_id = by_id;
	region->nr_buckets = nr_buckets;
	region->indexed = false;
	return 0;
}

static void item_index_all(struct il_region *region)
{
	struct il_item *item;

	memset(region->by_id, 0, region->nr_buckets * sizeof(struct il_item *));
	il_list_for_each_entry(item, &region->items, link)
		item_index(region, item);
	il_list_for_each_entry(item, &region->unfinished, link)
		item_index(region, item);
	region->indexed = true;
}

/* Finds a record by id, even one that is deleted or unfinished. */
static struct il_world_record *item_lookup(struct il_region *region, il_world_id id)
{
	if (!id.value)
		return NULL;
	if (!region->indexed)
		item_index_all(region);
	for (struct il_item *item = *item_bucket(region, id.value); item; item = item->next_by_id) {
		if (item->record.id.value == id.value)
			return &item->record;
	}
	return NULL;
}

struct il_world_record *il_region_find(struct il_region *region, il_world_id id)
{
	struct il_world_record *const record = item_lookup(region, id);

	return record && record->live_ ? record : NULL;
}

void il_item_resolve(struct il_region *region, struct il_item *item)
{
	const struct il_world_type *const type = il_item_type(region, item);

	for (size_t i = 0, n = il_type_nr_refs(type, item->record.size); i < n; i++) {
		struct il_world_ref *const ref = il_type_ref(type, item->record.data, i);

		ref->target_ = item_lookup(region, ref->id);
	}
}

static struct il_world_record *item_live_from(const struct il_region *region, struct il_item *item)
{
	il_list_for_each_entry_from(item, &region->items, link) {
		if (item->record.live_)
			return &item->record;
	}
	return NULL;
}

struct il_world_record *il_region_first(const struct il_region *region)
{
	return item_live_from(region, il_list_first_entry(&region->items, struct il_item, link));
}

struct il_world_record *il_region_next(const struct il_region *region,
				       const struct il_world_record *record)
{
	const struct il_item *const item = il_container_of(record, struct il_item, record);

	return item_live_from(region, il_list_entry(il_list_next(&item->link, &region->items),
						    struct il_item, link));
}

struct il_world_record *il_region_create_begin(struct il_region *region, unsigned type, size_t tail)
{
	struct il_world *const world = region->world;
	int err;

	if (type >= world->nr_types)
		return il_world_null(il_world_fail(-EINVAL, "there is no type %u", type));
	if ((err = il_region_check_writable(region)) ||
	    (err = il_type_check_unchanged(world, type)) ||
	    (err = il_type_check_tail(&world->types[type], tail)) ||
	    (err = il_items_reserve(region)))
		return il_world_null(err);

	struct il_item *const item = il_item_create(region, type, tail);

	err = item ? il_world_new_id(world, &item->record.id.value) : il_world_no_memory();
	if (err || !item)
		return il_world_null(err);
	memset(item->record.data, 0, item->record.size);
	il_list_add_tail(&item->link, &region->unfinished);
	region->nr_items++;
	if (region->indexed)
		item_index(region, item);
	return &item->record;
}

int il_region_create_end(struct il_region *region, struct il_world_record *record)
{
	struct il_item *const item = il_container_of(record, struct il_item, record);
	struct il_place place;

	if (item->finished)
		return il_world_fail(-EINVAL, "record %llu has been finished before",
				     (unsigned long long)record->id.value);

	const int err = il_item_locate(region, item, &place);

	if (err)
		return err;
	record->live_ = true;
	item->finished = true;
	il_list_move_tail(&item->link, &region->items);

	/* The caller may have written bare ids, or copied references from another region. */
	il_item_resolve(region, item);
	return 0;
}

/* Doubles, since the arena keeps each old copy and a tail often grows by one element at a time. */
static int item_grow(struct il_region *region, struct il_item *item, size_t size)
{
	const size_t wanted = size > 2 * (size_t)item->room ? size : 2 * (size_t)item->room;
	const size_t room = wanted < IL_WORLD_MAX_RECORD ? wanted : IL_WORLD_MAX_RECORD;
	void *const data =
		il_arena_alloc(&region->arena, room, il_type_align(il_item_type(region, item)));

	if (!data)
		return il_world_no_memory();
	item->record.data = memcpy(data, item->record.data, item->record.size);
	item->room = (uint16_t)room;
	return 0;
}

int il_region_resize(struct il_region *region, struct il_world_record *record, size_t tail)
{
	struct il_item *const item = il_container_of(record, struct il_item, record);
	const struct il_world_type *const type = il_item_type(region, item);
	int err;

	if ((err = il_region_check_writable(region)) || (err = il_type_check_tail(type, tail)))
		return err;

	const size_t size = type->size + tail;

	if (size > item->room && (err = item_grow(region, item, size)))
		return err;
	if (size > record->size)
		memset((char *)record->data + record->size, 0, size - record->size);
	record->size = (uint32_t)size;
	return 0;
}

int il_region_delete(struct il_region *region, struct il_world_record *record)
{
	const int err = il_region_check_writable(region);

	if (err)
		return err;
	if (!record->live_)
		return il_world_fail(-ENOENT, "record %llu is deleted or unfinished",
				     (unsigned long long)record->id.value);
	record->live_ = false;
	return 0;
}
