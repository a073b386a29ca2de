// SPDX-License-Identifier: MIT
/* Creating and destroying a world, and its statistics. internal.h explains how a world works. */
#include "header.h"
#include "ledger.h"
#include "region.h"

#include <stdio.h>

static int world_check(const struct il_world_type *types, size_t nr_types,
		       const struct il_world_options *options)
{
	static const struct il_world_options zero;
	int err = 0;

	if (!types || !nr_types || nr_types > IL_WORLD_MAX_TYPES)
		return il_world_fail(-EINVAL, "a world has 1 to %u types", IL_WORLD_MAX_TYPES);
	if (options->chunk_size != 0 && !il_chunk_size_is_valid(options->chunk_size))
		return il_world_fail(-EINVAL, "the chunk size %g is not from 1e-6 to 1e9",
				     (double)options->chunk_size);
	if (options->flags & ~(uintptr_t)IL_WORLD_REPAIR ||
	    memcmp(options->reserved_, zero.reserved_, sizeof(zero.reserved_)) != 0)
		return il_world_fail(-EINVAL,
				     "the options have an unknown flag or a reserved word set");
	if (options->budget && !options->store)
		return il_world_fail(-EINVAL, "a memory budget needs a store");
	if (options->store)
		err = il_store_check(options->store);
	for (size_t i = 0; !err && i < nr_types; i++)
		err = il_type_check(&types[i], i);
	return err;
}

static int world_create_caches(struct il_world *world)
{
	world->chunk_cache = il_cache_create("world chunk", sizeof(struct il_chunk), 0, NULL);
	if (!world->chunk_cache)
		return il_world_no_memory();
	for (unsigned i = 0; i < IL_BLOCK_CLASSES; i++) {
		char name[48];

		snprintf(name, sizeof(name), "world block %zu", il_block_size(i));
		world->block_caches[i] =
			il_cache_create(name, il_block_size(i), _Alignof(struct il_block), NULL);
		if (!world->block_caches[i])
			return il_world_no_memory();
	}
	return 0;
}

/* The states of the types follow the world, in the same block. */
static size_t world_size(size_t nr_types)
{
	return sizeof(struct il_world) + nr_types * sizeof(struct il_type_state);
}

struct il_world *il_world_create(const struct il_world_type *types, size_t nr_types,
				 const struct il_world_options *options)
{
	static const struct il_world_options defaults;

	if (!options)
		options = &defaults;

	int err = world_check(types, nr_types, options);

	if (err)
		return il_world_null(err);

	struct il_world *const world = il_allocator_alloc(options->allocator, world_size(nr_types),
							  _Alignof(struct il_world));

	if (!world)
		return il_world_null(il_world_no_memory());
	*world = (struct il_world){
		.types = types,
		.nr_types = nr_types,
		.options = *options,
		.store_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	world->type_states = memset(world + 1, 0, nr_types * sizeof(struct il_type_state));
	il_leases_init(world);
	il_ledger_init(&world->ledger, options->allocator);
	for (size_t i = 0; i < nr_types; i++)
		world->has_refs |= types[i].nr_refs || types[i].flags & IL_WORLD_TAIL_REFS;
	il_htable_init(&world->chunks,
		       &(struct il_htable_options){ .allocator = options->allocator });
	il_world_lock_store(world);
	if (!(err = world_create_caches(world)))
		err = il_world_attach(world);
	il_world_unlock_store(world);
	if (err) {
		il_world_destroy(world);
		return il_world_null(err);
	}
	return world;
}

int il_world_destroy(struct il_world *world)
{
	struct il_region *spare;

	if (!world)
		return 0;
	if (!il_list_empty(&world->regions) || !il_list_empty(&world->waiters))
		return il_world_fail(-EBUSY, "a region is still open");
	while ((spare = il_list_pop_entry(&world->spare_regions, struct il_region, link)))
		il_region_destroy(spare);
	il_chunks_destroy(world);
	il_htable_destroy(&world->chunks);
	il_cache_destroy(world->chunk_cache);
	for (unsigned i = 0; i < IL_BLOCK_CLASSES; i++)
		il_cache_destroy(world->block_caches[i]);
	il_ledger_clear(&world->ledger);
	il_header_destroy(world);
	pthread_cond_destroy(&world->leases_changed);
	pthread_mutex_destroy(&world->lock);
	pthread_mutex_destroy(&world->store_lock);
	il_allocator_free(world->options.allocator, world, world_size(world->nr_types));
	return 0;
}

void il_world_stats(struct il_world *world, struct il_world_info *info)
{
	il_world_lock(world);
	*info = (struct il_world_info){
		.chunk_size = world->options.chunk_size,
		.chunks = il_htable_count(&world->chunks),
		.bytes = world->bytes,
		.regions = il_list_count_nodes(&world->regions),
	};
	il_world_unlock(world);
}
