// SPDX-License-Identifier: MIT
/*
 * il_region_end(). It first does all that can fail: packing the records into fresh blocks, and
 * loading the chunks that will take them. Then end_swap(), which cannot fail, puts them in place.
 */
#include "region.h"

static void end_queue_add(struct il_item_queue *queue, struct il_item *item)
{
	item->next_in_parcel = NULL;
	*(queue->first ? queue->last : &queue->first) = item;
	queue->last = &item->next_in_parcel;
}

static size_t end_entry_bytes(const struct il_world_type *type, const struct il_item *item)
{
	return il_entry_head_bytes(item->record.size > type->size) + item->payload;
}

/*
 * Packs @item with its type's pack hook. The hook sees a copy whose references hold no pointers, so
 * that it cannot store one even by memcpy().
 */
static int end_run_hook(struct il_region *region, struct il_item *item)
{
	const struct il_world_type *const type = il_item_type(region, item);
	const struct il_world_record *const record = &item->record;
	const unsigned long long id = record->id.value;

	if (!region->scratch)
		region->scratch =
			il_arena_zalloc(&region->arena, 2 * (size_t)IL_WORLD_MAX_RECORD, 4096);
	if (!region->scratch)
		return il_world_no_memory();

	unsigned char *const out = region->scratch + IL_WORLD_MAX_RECORD;
	void *const copy = memcpy(region->scratch, record->data, record->size);

	for (size_t i = 0, n = il_type_nr_refs(type, record->size); i < n; i++)
		il_type_ref(type, copy, i)->target_ = NULL;
	il_world_clear_error();

	const ptrdiff_t bytes = type->pack(copy, record->size, out, IL_WORLD_MAX_RECORD,
					   region->world->options.arg);

	if (bytes < 0)
		return il_world_blame((int)bytes, "packing record %llu", id);
	if ((size_t)bytes > IL_WORLD_MAX_RECORD)
		return il_world_fail(-E2BIG, "record %llu packs to %td bytes, past the limit of %u",
				     id, bytes, IL_WORLD_MAX_RECORD);

	unsigned char *const packed = il_arena_alloc(&region->arena, (size_t)bytes + 1, 1);

	if (!packed)
		return il_world_no_memory();
	item->packed = memcpy(packed, out, (size_t)bytes);
	item->payload = (uint16_t)bytes;
	memset(out, 0, (size_t)bytes);
	return 0;
}

static int end_find_parcel(struct il_region *region, struct il_item *item, struct il_parcel **out)
{
	struct il_place place;
	const int err = il_item_locate(region, item, &place);

	if (err)
		return err;
	*out = il_region_parcel(region, &place);
	return *out ? 0 : il_world_no_memory();
}

/* Queues @item on the parcel of the chunk where it now stands, and works out its packed size. */
static int end_address(struct il_region *region, struct il_item *item)
{
	const struct il_world_type *const type = il_item_type(region, item);
	struct il_parcel *parcel = item->home;
	int err;

	if (!il_item_locate_at_home(item, region->world->options.chunk_size) &&
	    (err = end_find_parcel(region, item, &parcel)))
		return err;
	item->packed = NULL;
	item->payload = (uint16_t)item->record.size;
	if (type->pack && (err = end_run_hook(region, item)))
		return err;
	parcel->bytes += end_entry_bytes(type, item);
	end_queue_add(parcel == item->home ? &parcel->staying : &parcel->arriving, item);
	return 0;
}

/* Packs the items of @queue into parcel->fresh. */
static int end_write_queue(const struct il_region *region, struct il_parcel *parcel,
			   const struct il_item_queue *queue)
{
	struct il_world *const world = region->world;
	const struct il_world_type *const types = world->types;

	for (const struct il_item *item = queue->first; item; item = item->next_in_parcel) {
		const struct il_world_type *const type = &types[item->record.type];
		const size_t bytes = end_entry_bytes(type, item);
		unsigned char *at = il_chain_append(world, &parcel->fresh, bytes, parcel->bytes);

		if (!at)
			return il_world_no_memory();
		parcel->bytes -= bytes;

		const struct il_entry entry = {
			.id = item->record.id.value,
			.offset = { item->new_offset[0], item->new_offset[1], item->new_offset[2] },
			.type = item->record.type,
			.version = (uint16_t)type->version,
			.payload = item->payload,
			.tail = (uint16_t)(item->record.size - type->size),
		};

		at = il_entry_write(&entry, at);
		if (item->packed)
			memcpy(at, item->packed, item->payload);
		else
			il_type_copy(type, at, item->record.data, item->payload);
	}
	return 0;
}

static int end_build(struct il_region *region)
{
	struct il_parcel *parcel;
	struct il_item *item;
	int err;

	il_list_for_each_entry(item, &region->items, link) {
		if (item->record.live_ && (err = end_address(region, item)))
			return err;
	}
	il_list_for_each_entry(parcel, &region->parcels, link) {
		if ((err = end_write_queue(region, parcel, &parcel->staying)) ||
		    (err = end_write_queue(region, parcel, &parcel->arriving)))
			return err;

		/*
		 * With a store, compare the bytes, to avoid saving a chunk that has not changed.
		 * Without one, comparing would cost more than swapping the blocks.
		 */
		parcel->changed = region->world->options.store ?
					  !il_chain_equals(&parcel->fresh, parcel->first_read,
							   parcel->nr_read) :
					  parcel->fresh.count || parcel->nr_read;
	}
	return 0;
}

/* Notes for the index that @item is going @to a chunk, or with NULL that it is gone. */
static int end_plan_change(struct il_region *region, const struct il_item *item,
			   const struct il_place *to)
{
	if (!region->world->type_states[item->record.type].indexed)
		return 0;

	const struct il_place place = il_index_place(item->record.id.value);
	struct il_parcel *const page = il_region_parcel(region, &place);
	struct il_index_change *const change = il_arena_new(&region->arena, struct il_index_change);

	if (!page || !change)
		return il_world_no_memory();
	*change = (struct il_index_change){ page->index_changes, item->record.id.value, to };
	page->index_changes = change;
	page->changed = true;
	return 0;
}

/* Adds a parcel for each page of the index that must change. */
static int end_plan_index(struct il_region *region)
{
	const struct il_parcel *parcel;
	const struct il_item *item;
	int err;

	if (!region->world->has_index)
		return 0;
	il_list_for_each_entry(item, &region->items, link) {
		if (!item->record.live_ && item->home &&
		    (err = end_plan_change(region, item, NULL)))
			return err;
	}
	il_list_for_each_entry(parcel, &region->parcels, link) {
		for (item = parcel->arriving.first; item; item = item->next_in_parcel) {
			if ((err = end_plan_change(region, item, &parcel->place)))
				return err;
		}
	}
	return 0;
}

/*
 * Builds the new pages of the index. No region leases such a page, so world->lock must be held from
 * here until end_swap(), or another region's change to it could be lost.
 */
static int end_build_index(struct il_region *region)
{
	struct il_parcel *page;
	int err = 0;

	il_list_for_each_entry(page, &region->parcels, link) {
		if (page->index_changes &&
		    (err = il_index_apply(region->world, page->chunk, page->index_changes,
					  &page->fresh)))
			break;
	}
	return err;
}

/* Pins each chunk that will change. Needs world->lock, and drops it to load one. */
static int end_take_destinations(struct il_region *region)
{
	struct il_parcel *parcel;
	int err = 0;

	il_list_for_each_entry(parcel, &region->parcels, link) {
		if (parcel->changed && !parcel->chunk &&
		    (err = il_chunk_get(region->world, &parcel->place, true, &parcel->chunk)))
			break;
	}
	return err;
}

static void end_swap(struct il_region *region)
{
	struct il_parcel *parcel;

	il_list_for_each_entry(parcel, &region->parcels, link) {
		if (parcel->changed) {
			const size_t replaced = parcel->index_changes ? parcel->chunk->chain.count :
									parcel->nr_read;

			il_chunk_replace(region->world, parcel->chunk, replaced, &parcel->fresh);
			il_chunk_set_dirty(region->world, parcel->chunk, true);
		}
	}
}

/*
 * Calls the deleted and moved hooks. Needs world->lock: without it, another region could move the
 * same record again and report that first.
 */
static void end_notify(const struct il_region *region)
{
	const struct il_world_options *const options = &region->world->options;
	const struct il_parcel *parcel;
	const struct il_item *item;

	if (options->deleted) {
		il_list_for_each_entry(item, &region->items, link) {
			if (!item->record.live_ && item->home)
				options->deleted(&item->record, options->arg);
		}
	}
	if (options->moved) {
		il_list_for_each_entry(parcel, &region->parcels, link) {
			const struct il_world_chunk to = il_place_chunk(&parcel->place);

			for (item = parcel->arriving.first; item; item = item->next_in_parcel)
				options->moved(&item->record, item->record.placed ? &to : NULL,
					       options->arg);
		}
	}
}

/* Leaves the parcels ready for another attempt. */
static void end_tidy(struct il_region *region)
{
	struct il_parcel *parcel;

	il_list_for_each_entry(parcel, &region->parcels, link) {
		il_chain_drop(region->world, &parcel->fresh, parcel->fresh.count);
		parcel->staying.first = NULL;
		parcel->arriving.first = NULL;
		parcel->index_changes = NULL;
		parcel->bytes = 0;
	}
}

int il_region_end(struct il_region *region)
{
	if (region->read_only) {
		il_region_abort(region);
		return 0;
	}

	int err = end_build(region);

	if (!err)
		err = end_plan_index(region);
	il_world_lock(region->world);
	if (!err && !(err = end_take_destinations(region)) && !(err = end_build_index(region))) {
		end_swap(region);
		end_notify(region);
	}
	end_tidy(region);
	if (err)
		il_world_unlock(region->world);
	else
		il_region_close(region);
	return err;
}
