// SPDX-License-Identifier: MIT
/*
 * Unpacking the blocks that a region has leased into its records. The blocks do not change while
 * they are leased, so this needs no lock.
 */
#include "region.h"

static int unpack_data(const struct il_world *world, const struct il_entry *entry,
		       const unsigned char *payload, struct il_world_record *record)
{
	const struct il_world_type *const type = &world->types[entry->type];
	const unsigned long long id = entry->id;

	if (entry->version == type->version && !type->pack) {
		if (entry->payload != record->size)
			return il_world_fail(
				-ENOTSUP,
				"record %llu has %u bytes, not the %u of its type and version", id,
				entry->payload, record->size);
		il_type_copy(type, record->data, payload, record->size);
		return 0;
	}
	if (entry->version > type->version || !type->unpack)
		return il_world_fail(-ENOTSUP, "record %llu is at version %u of type %u, %s %u", id,
				     entry->version, entry->type,
				     entry->version > type->version ? "newer than" :
								      "with no hook to reach",
				     type->version);
	memset(record->data, 0, record->size);
	il_world_clear_error();

	const int err = type->unpack(record->data, record->size, payload, entry->payload,
				     entry->version, world->options.arg);

	return err ? il_world_blame(err, "unpacking record %llu", id) : 0;
}

/* The length of the record's tail at its type's present version. */
static int unpack_tail(const struct il_world *world, const struct il_entry *entry,
		       const unsigned char *payload, size_t *tail)
{
	const struct il_world_type *const type = &world->types[entry->type];
	const unsigned long long id = entry->id;

	*tail = entry->tail;
	if (entry->version < type->version && type->new_tail) {
		il_world_clear_error();

		const ptrdiff_t bytes = type->new_tail(entry->tail, payload, entry->payload,
						       entry->version, world->options.arg);

		if (bytes < 0)
			return il_world_blame((int)bytes, "sizing the tail of record %llu", id);
		*tail = (size_t)bytes;
	}
	if (*tail && il_type_check_tail(type, *tail))
		return il_world_blame(-ENOTSUP, "record %llu", id);
	return 0;
}

static int unpack_item(struct il_region *region, struct il_parcel *parcel,
		       const struct il_entry *entry, const unsigned char *payload,
		       struct il_list *list)
{
	const struct il_world *const world = region->world;
	size_t tail;
	int err;

	if (entry->type >= world->nr_types)
		return il_world_fail(-ENOTSUP, "record %llu is of the unknown type %u",
				     (unsigned long long)entry->id, entry->type);
	if ((err = il_type_check_unchanged(world, entry->type)) ||
	    (err = unpack_tail(world, entry, payload, &tail)))
		return err;

	struct il_item *const item = il_item_create(region, entry->type, tail);

	if (!item)
		return il_world_no_memory();
	item->record.id.value = entry->id;
	item->record.placed = parcel->place.kind == IL_PLACE_CHUNK;
	item->record.live_ = true;
	item->finished = true;
	item->home = parcel;
	il_for_each_axis(axis) {
		item->offset[axis] = entry->offset[axis];
		item->record.at[axis] = il_position_at(parcel, axis, entry->offset[axis]);
	}
	il_list_add_tail(&item->link, list);
	region->nr_items++;
	return unpack_data(world, entry, payload, &item->record);
}

static uint64_t unpack_id(const struct il_list_node *link)
{
	return il_container_of(link, struct il_item, link)->record.id.value;
}

static int unpack_compare(void *unused, const struct il_list_node *a, const struct il_list_node *b)
{
	(void)unused;
	return (unpack_id(a) > unpack_id(b)) - (unpack_id(a) < unpack_id(b));
}

/* Merges @strays into @sorted by id. No stray's id may be above the last in @sorted. */
static void unpack_merge(struct il_list *sorted, struct il_list *strays)
{
	struct il_list_node *at = il_list_first(sorted), *stray, *next;

	il_list_sort(NULL, strays, unpack_compare);
	il_list_for_each_safe(stray, next, strays) {
		while (unpack_id(at) < unpack_id(stray))
			at = at->next;
		il_list_del(stray);
		il_list_add_before(stray, at);
	}
}

/*
 * Unpacks one chunk's records in order of id, so that the order does not depend on which thread
 * delivered first. Only those that arrived since the chunk was last packed can be out of order.
 */
static int unpack_parcel(struct il_region *region, struct il_parcel *parcel)
{
	struct il_list sorted = IL_LIST_INIT, strays = IL_LIST_INIT;
	const struct il_block *block = parcel->first_read;
	uint64_t highest = 0;

	/* Count the blocks, and never read the last one's link: another thread may be appending. */
	for (size_t left = parcel->nr_read; left; block = --left ? il_block_next(block) : NULL) {
		for (const unsigned char *at = block->bytes; at < block->bytes + block->used;) {
			struct il_entry entry;
			const unsigned char *const payload = il_entry_read(&entry, at);
			const int err = unpack_item(region, parcel, &entry, payload,
						    entry.id > highest ? &sorted : &strays);

			if (err)
				return err;
			highest = entry.id > highest ? entry.id : highest;
			at = payload + entry.payload;
		}
	}
	unpack_merge(&sorted, &strays);
	il_list_splice_tail(&sorted, &region->items);
	return 0;
}

int il_region_unpack(struct il_region *region)
{
	struct il_parcel *parcel;
	struct il_item *item;
	int err;

	il_list_for_each_entry(parcel, &region->parcels, link) {
		if ((err = unpack_parcel(region, parcel)))
			return err;
	}
	if ((err = il_items_reserve(region)) || !region->world->has_refs)
		return err;
	il_list_for_each_entry(item, &region->items, link)
		il_item_resolve(region, item);
	return 0;
}
